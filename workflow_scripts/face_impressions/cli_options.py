"""The options of each subcommand of `impressions`."""

import argparse
import math
from pathlib import Path
from typing import Any

from face_impressions.perceived import listed


def for_predict(parser: argparse.ArgumentParser) -> None:
    _photos_and_table(parser)
    for flag, metavar, text in (
        ("--save-crops", "FOLDER", "write the crop that was scored for each face"),
        ("--figures", "FOLDER", "write a figure for each face"),
        ("--gallery", "FILE", "write one .html page of all the faces"),
    ):
        parser.add_argument(flag, type=Path, metavar=metavar, help=text)
    for flag, text in (
        ("--aligned", "score each image as it is, without looking for faces"),
        ("--mirror", "average over the mirror image too, in twice the time"),
        ("--intervals", "add a 90%% interval for each score"),
        ("--embeddings", "add the backbone's embedding of each face"),
    ):
        parser.add_argument(flag, action="store_true", help=text)
    _traits(parser, "--adjust-for", "add each score less the part that follows from these")


def for_init(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a folder for the study")
    parser.add_argument("--images", required=True, type=Path, metavar="FOLDER")
    text = "CSV, TSV or xlsx: a row a trial, a row a rater, or means alone"
    parser.add_argument("--ratings", required=True, type=Path, metavar="FILE", help=text)
    for flag, text in (
        ("--trait", "what was rated, if the table does not say"),
        ("--stimulus-column", "the column that names the photos"),
        ("--trait-column", "the column that names the traits"),
        ("--identity-column", "the column that names the person in each photo"),
    ):
        parser.add_argument(flag, type=str.lower, metavar="NAME", help=text)
    text = "a table with the photos and the identity column, if the ratings lack it"
    parser.add_argument("--identities", type=Path, metavar="FILE", help=text)
    many: dict[str, Any] = {"nargs": "+", "default": [], "action": "extend"}
    text = "columns to leave out"
    parser.add_argument(
        "--ignore", dest="ignored_columns", type=str.lower, metavar="NAME", help=text, **many
    )
    parser.add_argument("--missing", type=float, metavar="CODE", help="means no answer", **many)
    parser.add_argument("--scale", type=float, nargs=2, metavar=("LOWEST", "HIGHEST"))
    parser.add_argument("--aligned", action="store_true", help="do not look for faces")


def for_describe(parser: argparse.ArgumentParser) -> None:
    _photos_and_table(parser)
    for flag, metavar, text in (
        ("--same-person", "FILE", "write a table that groups photos which seem to show one person"),
        ("--encoder", "FILE", "from `snakemake pose_identity` (default: the built-in one)"),
        ("--face-models", "FOLDER", "where dlib's models are (default: download them once)"),
        ("--embedding", "FILE", "the ONNX model that the encoder was fitted with, if it has moved"),
    ):
        parser.add_argument(flag, type=Path, metavar=metavar, help=text)


def for_edit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photo", type=Path, metavar="PHOTO")
    parser.add_argument("--trait", required=True, help="the perceived trait to change")
    text = "in SDs of faces along the trait, from -3 to 3 (default: 1); several give a strip"
    amounts = parser.add_mutually_exclusive_group()
    amounts.add_argument("--amount", type=_number, nargs="+", default=[1.0], help=text)
    sweep: dict[str, Any] = {"action": "store_const", "const": [-2.0, -1.0, 0.0, 1.0, 2.0]}
    amounts.add_argument("--sweep", dest="amount", help="a strip from -2 to 2", **sweep)
    _traits(parser, "--hold", "keep these as they are")
    text = "a .png, .jpg, .tif or .webp file (default: a name after the edit, in this folder)"
    parser.add_argument("--out", type=Path, metavar="FILE", help=text)
    parser.add_argument("--face", type=int, help="its number from the left (default: the largest)")
    parser.add_argument("--method", choices=["prototype", "ridge"], default="prototype")
    text = "from `snakemake demographics` (default: the built-in one)"
    parser.add_argument("--editor", type=Path, metavar="FILE", help=text)


def for_match(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scores", type=Path, metavar="SCORES", help="a table with a row a face")
    text = "the trait on which the two sets differ"
    parser.add_argument("--contrast", required=True, metavar="TRAIT", help=text)
    _traits(parser, "--match", "balance the sets on these")
    parser.add_argument("-n", type=int, required=True, dest="size", help="the faces in each set")
    for flag, default, text in (
        ("--tolerance", 0.05, "the most that the sets may differ on a matched trait"),
        ("--least-contrast", 0.5, "the least contrast that is worth having"),
    ):
        text += " (default: %(default)s)"
        parser.add_argument(flag, type=_number, default=default, metavar="SD", help=text)
    text = "where the photos are, if the table's paths do not say"
    parser.add_argument("--images", type=Path, metavar="FOLDER", help=text)
    text = "for the sets, the balance table and the contact sheet (default: matched)"
    parser.add_argument("--out", type=Path, default="matched", metavar="FOLDER", help=text)


def _photos_and_table(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", nargs="+", type=Path, metavar="PHOTO", help="a file or a folder")
    text = "a .csv or .parquet file (default: CSV on standard output)"
    parser.add_argument("--out", type=Path, metavar="FILE", help=text)


def _traits(parser: argparse.ArgumentParser, flag: str, text: str) -> None:
    text += ": traits with commas between them, or 'demographics'"
    parser.add_argument(flag, type=listed, default=(), metavar="TRAITS", help=text)


def _number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number")
