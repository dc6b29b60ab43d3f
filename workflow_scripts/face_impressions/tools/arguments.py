"""The options that several subcommands share. Nothing heavy is imported, so `--help` is quick."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from face_impressions.model.location import BUILT_IN
from face_impressions.ratings.perceived import NOTICE, listed

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None], summary: str
) -> argparse.ArgumentParser:
    description = f"{summary[0].upper()}{summary[1:]}. {NOTICE}"
    parser = commands.add_parser(name, help=summary, description=description)
    parser.set_defaults(run=run)
    return parser


def add_model(parser: argparse.ArgumentParser) -> None:
    text = "a trained model, such as results/bundle (default: the built-in model)"
    parser.add_argument("--model", type=Path, default=BUILT_IN, metavar="FOLDER", help=text)


def add_device(parser: argparse.ArgumentParser) -> None:
    text = "where the network runs: auto (default), cpu, cuda, cuda:N or mps"
    parser.add_argument("--device", default="auto", help=text)


def add_force(parser: argparse.ArgumentParser) -> None:
    text = "replace existing files even if this command did not write them"
    parser.add_argument("--force", action="store_true", help=text)


def add_trait_list(parser: argparse.ArgumentParser, flag: str, text: str) -> None:
    """Add an option that takes traits with commas between them, and may be given again."""
    text += ": traits with commas between them, or 'demographics'"
    parser.add_argument(flag, type=listed, action="extend", default=[], metavar="TRAITS", help=text)


def add_photos_and_table(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", nargs="+", type=Path, metavar="PHOTO", help="a file or a folder")
    text = "a .csv or .parquet file (default: CSV on standard output)"
    parser.add_argument("--out", type=Path, metavar="FILE", help=text)


def add_faces(parser: argparse.ArgumentParser) -> None:
    text = "a photo or a folder, or one table that names photos, such as sets.csv"
    parser.add_argument("photos", nargs="+", type=Path, metavar="PHOTO", help=text)
    add_images(parser)
    text = "copy these columns of that table as well as the design's, with commas between them"
    parser.add_argument(
        "--keep", type=listed, action="extend", default=[], metavar="COLUMNS", help=text
    )


def add_images(parser: argparse.ArgumentParser) -> None:
    text = "where the photos are, if the table's names do not lead to them"
    parser.add_argument("--images", type=Path, metavar="FOLDER", help=text)


def finite_number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number")
