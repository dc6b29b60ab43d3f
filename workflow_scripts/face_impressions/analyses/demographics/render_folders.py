"""A folder of renders from any generator: `<method>/<trait>/<portrait>_<amount>.<extension>`."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from face_impressions.errors import InputError
from face_impressions.photos.ids import images_under
from face_impressions.ratings.cells import Cells
from face_impressions.ratings.perceived import ADULT_AGE, column_name, trait_numbers

HELD = "+hold"
# A scale of age that reaches this far is taken to be in years.
LEAST_TOP_AGE = 60
KEYS = ["method", "trait", "portrait", "amount"]
NAME = re.compile(r"([^/]+)/([^/]+)/([^/]+)_([+-]?\d+(?:[.,]\d+)?)")


def render_path(folder: Path, method: str, trait: str, portrait: int, amount: float) -> Path:
    """Return where a render belongs, so that `list_renders` finds it."""
    return folder / method / column_name(trait) / f"{portrait}_{amount:+g}.jpg"


def list_renders(folder: Path, traits: Sequence[str], may_be_empty: bool = False) -> pd.DataFrame:
    """Return a row for each render, with `KEYS` and its `file` within the folder.

    Every series must have its unedited portrait, and a step either way.
    """
    has_no_method = not any(folder.glob("*/"))
    files = {} if may_be_empty and has_no_method else images_under(folder)
    rows = []
    for name, file in files.items():
        if not (match := NAME.fullmatch(name.replace("−", "-"))):
            raise InputError(f"{file}: not named <method>/<trait>/<portrait>_<amount>")
        trait = traits[trait_numbers([match[2]], traits, file)[0]]
        rows.append(
            (
                match[1],
                trait,
                match[3],
                float(match[4].replace(",", ".")),
                str(file.relative_to(folder)),
            )
        )
    table = pd.DataFrame(rows, columns=[*KEYS, "file"]).sort_values(KEYS, ignore_index=True)
    if (twice := table.duplicated(KEYS)).any():
        raise InputError(
            f"{folder / table['file'][twice].iloc[0]}: another file has the same amount"
        )
    for _, series in table.groupby(KEYS[:-1]):
        if not {-1, 0, 1} <= set(series["amount"]):
            raise InputError(
                f"{folder / series['file'].iloc[0]}: its series needs the amounts -1, 0 and 1"
            )
    return table.astype({"amount": float})  # even if there is no row


def is_in_years(trait: str, cells: Cells) -> bool:
    """Return whether the study rates the trait on a scale that can be years of age."""
    return trait in cells.traits and cells.scale[1, cells.traits.index(trait)] >= LEAST_TOP_AGE


def adults_alone(judged: pd.DataFrame, cells: Cells) -> pd.DataFrame:
    """Drop the renders whose perceived age is under 18, if the study rates age in years."""
    if not is_in_years("age", cells):
        return judged
    place = cells.traits.index("age")
    return judged.loc[[not scores[place] < ADULT_AGE for scores in judged["scores"]]]
