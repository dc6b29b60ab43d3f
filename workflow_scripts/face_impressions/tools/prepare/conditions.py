"""The design's columns of `stimuli.csv`.

That file is sent to participants' browsers, so it gets nothing else unless the user asks.
"""

import builtins
import keyword
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from face_impressions.errors import InputError, some_of
from face_impressions.photos.naming import printable, shareable_names
from face_impressions.tables.writing import is_formula
from face_impressions.tools.batch.face_list import CONDITION, FaceList, not_copied
from face_impressions.tools.edit.records import OWN_COLUMNS, SOURCE, Edit, is_edit_table

STIMULUS, FILE, ORIGINAL, EDITED, WARNING = "stimulus", "file", "original", "edited", "warning"
MEASURES = ["luminance_mean", "luminance_sd", "enlargement", "padding"]
SIGN_NAMES = {"+": "plus", "-": "minus", "=": "equals", "@": "at"}
READ_AS_MISSING = {"None", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan"}


@dataclass(frozen=True)
class Conditions:
    """`table` has a row for each face. `notices` tell the user what it leaves out or renames."""

    table: pd.DataFrame
    notices: list[str]


def conditions_of(faces: FaceList, edits: Sequence[Edit | None]) -> Conditions:
    """Return each face's condition, source, factors and edit."""
    conditions = [
        given or (edit.condition if edit else "" if faces.table else _folder_name(face.photo))
        for face, given, edit in zip(faces.faces, faces.conditions, edits, strict=True)
    ]
    table = pd.DataFrame({CONDITION: conditions, SOURCE: _paths(faces.labels)})
    if any(edits):
        table = table.join(_edit_columns(edits, faces.labels))
    notices = []
    if given := faces.table:
        taken = {STIMULUS, FILE, ORIGINAL, EDITED, *MEASURES, WARNING}
        for name in faces.factors:
            table[_variable_name(name, {*taken, *table})] = given.values(name)
        spent = OWN_COLUMNS if is_edit_table(given) else ()
        notices.append(not_copied(faces, "stimuli.csv, which participants can read", spent))
    renamed: dict[str, str] = {}
    for name in table.columns.difference([SOURCE, ORIGINAL]):
        if not pd.api.types.is_numeric_dtype(table[name]):
            renamed |= (names := _new_names(table[name].dropna().unique()))
            table[name] = table[name].replace(names)
    if renamed:
        pairs = some_of((f"{old!r} is now {new!r}" for old, new in renamed.items()), 20)
        notices.append(f"A spreadsheet or PsychoPy would run some names as code, so {pairs}.")
    if gaps := sorted({*conditions} & READ_AS_MISSING):
        notices.append(
            f"PsychoPy and pandas read the condition {some_of(map(repr, gaps))} as a missing "
            "value, although the file has it as typed."
        )
    if 0 < (blank := conditions.count("")) < len(conditions):
        notices.append(f"{blank:,} of the faces have no condition.")
    return Conditions(table, notices)


def as_path(path: str) -> str:
    """Return a path that no spreadsheet takes for a formula, and that still leads to its file."""
    return f"./{path}" if is_formula(path) else path


def _paths(labels: Sequence[str]) -> list[str]:
    return [*map(as_path, shareable_names(labels))]


def _folder_name(photo: Path) -> str:
    folder = photo.absolute().parent.resolve() if ".." in photo.parts else photo.absolute().parent
    return "" if folder == Path.home() else printable(folder.name)


def _edit_columns(edits: Sequence[Edit | None], labels: Sequence[str]) -> pd.DataFrame:
    """The trait is under `edited`, as `trait` in an experiment's data is what was rated."""
    rows = [
        (e.variant.trait, e.amount, ",".join(e.variant.hold), e.variant.method, e.variant.colour)
        if e
        else (None,) * 5
        for e in edits
    ]
    table = pd.DataFrame(rows, columns=[EDITED, "amount", "hold", "method", "colour"])
    originals = [edit.source if edit else label for edit, label in zip(edits, labels, strict=True)]
    table.insert(0, ORIGINAL, _paths(originals))
    return table


def _new_names(values: Collection[object]) -> dict[str, str]:
    """Rename the values that cannot both arrive as typed and stay text.

    A spreadsheet runs `+1 SD` as a formula, and PsychoPy runs `[a]` as Python.
    """
    names = {}
    for old in (value for value in values if isinstance(value, str)):
        if is_formula(old):
            names[old] = f"{SIGN_NAMES.get(old[0], '')} {old[1:].strip()}".strip()
        elif old.startswith("[") and old.endswith("]"):
            names[old] = f"({old[1:-1]})"
    for old, new in names.items():
        if new in values or [*names.values()].count(new) > 1:
            raise InputError(
                f"{old!r} would run as a formula, and {new!r} is taken; give it another name"
            )
    return names


def _variable_name(column: str, taken: Collection[str]) -> str:
    """Return a name that PsychoPy can make a variable of, and that is not `taken`."""
    name = re.sub(r"\W+", "_", column, flags=re.ASCII).strip("_")
    # As a variable, `list` or `set` would hide Python's own from the experiment's script.
    while not name[:1].isalpha() or keyword.iskeyword(name) or name in {*taken, *dir(builtins)}:
        name = f"table_{name}"
    return name
