"""The options of `impressions prepare`."""

import argparse
from pathlib import Path

from face_impressions.tools.arguments import (
    Commands,
    add_command,
    add_faces,
    add_force,
    finite_number,
)


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands, "prepare", _prepare, "align and crop faces as stimuli, with a conditions file"
    )
    add_faces(parser)
    text = "for the stimuli, stimuli.csv, methods.txt and a contact sheet (default: stimuli)"
    parser.add_argument("--out", type=Path, default="stimuli", metavar="FOLDER", help=text)
    parser.add_argument(
        "--size",
        nargs=2,
        type=int,
        default=(512, 640),
        metavar=("WIDTH", "HEIGHT"),
        help="in pixels (default: 512 640)",
    )
    for flags, text in (
        (("--grey", "--gray", "--greyscale", "--grayscale"), "convert to greyscale"),
        (("--oval",), "show each face through the same oval, which hides the hair and the ears"),
        (("--equalise", "--equalize"), "give all the faces the same luminance and contrast"),
    ):
        parser.add_argument(*flags, action="store_true", help=text)
    text = "the colour behind the person or around the oval, such as white or '#808080'"
    parser.add_argument("--background", metavar="COLOUR", help=text)
    for flag, names, text in (
        ("--luminance", ("MEAN", "SD"), "equalise to these levels, from 0 to 255"),
        ("--eyes", ("DISTANCE", "ROW"), "place the eyes, in pixels (default: so that hair fits)"),
    ):
        parser.add_argument(flag, nargs=2, type=finite_number, metavar=names, help=text)
    parser.add_argument("--format", choices=("png", "jpg"), default="png", help="default: png")
    text = "name the files by codes, so that they show neither the person nor the condition"
    parser.add_argument("--hide-names", action="store_true", help=text)
    add_force(parser)


def _prepare(options: argparse.Namespace) -> None:
    from face_impressions.tools.prepare.stimuli import prepare_stimuli

    names = "size grey oval background equalise luminance eyes format images keep hide_names force"
    settings = {name: getattr(options, name) for name in names.split()}
    print(prepare_stimuli(options.photos, options.out, **settings).summary)
