"""The options of `impressions edit`."""

import argparse
import sys
import warnings
from pathlib import Path

from face_impressions.ratings.perceived import NOTICE
from face_impressions.tools.arguments import (
    Commands,
    add_command,
    add_device,
    add_faces,
    add_force,
    add_model,
    add_trait_list,
    finite_number,
)
from face_impressions.tools.edit.limits import LARGEST_AMOUNT, METHODS, SWEEP


def add_commands(commands: Commands) -> None:
    """Add `edit` to the subcommands."""
    parser = add_command(commands, "edit", _edit, "reshape faces to change one perceived trait")
    add_faces(parser)
    parser.add_argument("--trait", required=True, help="the perceived trait to change")
    amounts = parser.add_mutually_exclusive_group()
    text = f"one or more, from -{LARGEST_AMOUNT} to {LARGEST_AMOUNT} (default: 1)"
    amounts.add_argument("--amount", type=finite_number, nargs="+", action="extend", help=text)
    text = "the same as --amount -2 -1 0 1 2"
    amounts.add_argument("--sweep", dest="amount", action="store_const", const=SWEEP, help=text)
    text = (
        "a folder, which gets a file for each photo and amount, edits.csv and a contact sheet. "
        "For one photo it "
        "may be a .png, .jpg, .tif or .webp file, which shows several amounts side by side "
        "(default for one photo: such a file, in the current folder)"
    )
    parser.add_argument("--out", type=Path, metavar="PATH", help=text)
    add_trait_list(parser, "--hold", "keep the model's scores of these unchanged in each face")
    text = "also change the skin's colour, but never that of the lips, teeth or eyes"
    parser.add_argument("--colour", "--color", action="store_true", help=text)
    text = "in one photo, the face's number from the left (default: the largest face)"
    parser.add_argument("--face", type=int, metavar="N", help=text)
    text = "how the direction was learnt (default: response, the only one that is measured)"
    parser.add_argument("--method", choices=METHODS, help=text)
    text = "your study's directions, from `impressions run STUDY editor` (default: built-in)"
    parser.add_argument("--editor", type=Path, metavar="FILE", help=text)
    add_model(parser)
    add_device(parser)
    add_force(parser)


def _edit(options: argparse.Namespace) -> None:
    from face_impressions.tools.edit.command import edit_many, edit_one, is_one_picture
    from face_impressions.tools.edit.editor import Editor
    from face_impressions.tools.edit.recipe import Recipe, require_amounts

    require_amounts(amounts := options.amount or [1.0])
    editor = Editor.load(options.editor, options.model, options.device)
    choices = options.trait, options.hold, options.method, options.colour
    recipe = Recipe.choose(editor.directions, *choices)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
        if caution := recipe.caution():
            print(caution, file=sys.stderr)
        photos, out, face = options.photos, options.out, options.face
        if is_one_picture(photos, out, face):
            result = edit_one(editor, recipe, photos[0], amounts, out, face, options.force)
        else:
            result = edit_many(
                editor, recipe, photos, amounts, out, options.images, options.keep, options.force
            )
    print(f"{result}\n{NOTICE}")
