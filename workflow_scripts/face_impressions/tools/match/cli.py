"""The options of `impressions match`."""

import argparse
from pathlib import Path

from face_impressions.ratings.perceived import NOTICE, listed
from face_impressions.tools.arguments import (
    Commands,
    add_command,
    add_force,
    add_images,
    finite_number,
)
from face_impressions.tools.ratings.options import add_reading_options, explained, reading_of


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "match", _match, "choose sets of faces that differ on chosen traits alone"
    )
    text = "scores from `impressions predict`, or your own ratings"
    parser.add_argument("scores", type=Path, metavar="TABLE", help=text)
    parser.add_argument("-n", type=int, required=True, dest="size", help="the faces in each set")
    for flag, metavar, text in (
        (
            "--contrast",
            "TRAITS",
            "the trait on which the sets differ; two, with a comma, are crossed",
        ),
        ("--match", "TRAITS", "traits or categories on which the sets must agree, with commas"),
        ("--by", "COLUMN", "give each category of this column, such as sex, its own sets"),
        ("--free", "TRAITS", "let age, gender or ethnicity differ by more than 0.25 SD"),
    ):
        parser.add_argument(
            flag, type=listed, action="extend", default=[], metavar=metavar, help=text
        )
    parser.add_argument("--levels", type=int, default=2, help="of each contrast (default: 2)")
    text = "add your own columns from a table with a row for each photo or person"
    parser.add_argument(
        "--with",
        dest="own_tables",
        type=Path,
        action="append",
        default=[],
        metavar="TABLE",
        help=text,
    )
    text = "the column of that table that names the photos, if several could"
    parser.add_argument("--with-key", metavar="COLUMN", help=text)
    for flag, default, text in (
        ("--tolerance", 0.05, "the most that the sets may differ on a matched trait"),
        ("--least-contrast", 0.5, "the smallest step between levels that is worth having"),
    ):
        text += " (default: %(default)s)"
        parser.add_argument(flag, type=finite_number, default=default, metavar="SD", help=text)
    text = "every photo shows a different person, whatever the names of the files suggest"
    parser.add_argument("--different-people", action="store_true", help=text)
    add_images(parser)
    text = "for the sets, the balance table and the contact sheet (default: matched)"
    parser.add_argument("--out", type=Path, default="matched", metavar="FOLDER", help=text)
    add_force(parser)
    add_reading_options(parser)


def _match(options: argparse.Namespace) -> None:
    from face_impressions.tools.match.design import design_of
    from face_impressions.tools.match.outputs import safe_outputs
    from face_impressions.tools.match.roles import Request

    request = Request(
        tuple(options.contrast),
        options.size,
        tuple(options.match),
        options.levels,
        tuple(options.by),
        tuple(options.free),
        options.tolerance,
        options.least_contrast,
    )
    table, own = options.scores, options.own_tables
    safe_outputs(options.out, [table, *own], options.force)
    with explained(options):
        design = design_of(
            table,
            own,
            options.with_key,
            reading_of(options),
            request,
            options.images,
            options.different_people,
        )
    print(design.summary(), design.save(options.out, options.force), NOTICE, sep="\n")
