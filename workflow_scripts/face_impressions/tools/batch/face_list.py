"""The faces that `edit` and `prepare` work on: photos, or the rows of a table."""

import os
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd

from face_impressions.errors import InputError, some_of
from face_impressions.photos.listed_face import BOX, FACE, ListedFace, listed_faces
from face_impressions.photos.listing import list_photos
from face_impressions.photos.locating import CHECKSUM, PHOTO_PATH, locate_photos, photo_column
from face_impressions.photos.naming import printable
from face_impressions.ratings.perceived import MODEL_COLUMN
from face_impressions.tables.listing import is_table
from face_impressions.tables.reading import read_table
from face_impressions.tables.table import Table
from face_impressions.tools.batch.design_notes import DesignNotes, rows_digest

File: TypeAlias = str | os.PathLike[str]
Faces: TypeAlias = File | Iterable[File] | pd.DataFrame
Key = TypeVar("Key", bound=Hashable)

CONDITION, SET = "condition", "set"
UNKNOWN_CHOICE = "[Say here how the faces were chosen.]"
CHANGED_CHOICE = "[The list of faces was changed afterwards. Say here how.]"


@dataclass(frozen=True)
class FaceList:
    """Faces, each with the label by which it was named, and its condition or "".

    Attributes
    ----------
    inputs
        The files and folders that the user named.
    table
        The rows that the faces came from, if they came from a table.
    factors
        That table's columns which define the design, beside the condition.
    methods
        Paragraphs that say how the faces were chosen.
    left_out
        The reason for each row that names no photo.
    notice
        Anything else that the user should be told.
    """

    faces: list[ListedFace]
    labels: list[str]
    conditions: list[str]
    inputs: list[Path]
    table: Table | None = None
    factors: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=lambda: [UNKNOWN_CHOICE])
    left_out: dict[str, str] = field(default_factory=dict)
    notice: str = ""

    def files(self) -> list[Path]:
        """Return all that is read, and so must not be written."""
        return [*self.inputs, *(face.photo for face in self.faces)]


def read_faces(
    given: Faces, out: Path, images: File | None = None, keep: Sequence[str] = ()
) -> FaceList:
    """Read one table, or list the photos that are not in the folder `out`.

    The table's columns to `keep` count as factors of the design.
    """
    if isinstance(given, pd.DataFrame):
        return _from_table(given, [], images, keep)
    inputs = [*map(Path, [given] if isinstance(given, str | os.PathLike) else given)]
    if tables := [*filter(is_table, inputs)]:
        if len(inputs) > 1:
            raise InputError(f"{tables[0]}: give one table, or photos, but not more or both")
        return _from_table(tables[0], inputs, images, keep)
    if keep:
        raise InputError("--keep names columns of a table, but photos were given")
    if os.path.realpath(out) in map(os.path.realpath, inputs):
        raise InputError(f"{out}: it holds the photos; give another folder with --out")
    photos = list_photos(inputs, [out])
    files = list({os.path.abspath(file): file for file in photos.files}.values())  # noqa: PTH100
    faces, labels = [*map(ListedFace, files)], [*map(printable, files)]
    return FaceList(faces, labels, [""] * len(files), inputs, notice=photos.notice())


def displaced(
    earlier: Sequence[tuple[Key, str]], new: Collection[tuple[Key, str]], whole: Collection[str]
) -> list[bool]:
    """Say which earlier pairs of a face and its condition cannot stay beside the `new` ones.

    Those are the faces that now have another condition, and those missing from a condition that is
    now given `whole`. To keep either would mix two designs.
    """
    pairs, faces = set(new), {face for face, _ in new}
    return [pair not in pairs and (pair[0] in faces or pair[1] in whole) for pair in earlier]


def _from_table(
    source: Path | pd.DataFrame, inputs: list[Path], images: File | None, keep: Sequence[str]
) -> FaceList:
    table, notes = read_table(source), DesignNotes.of(source)
    column = photo_column(table)
    left_out = _drop_rows_without_photo(table, column)
    labels = table.text(column).tolist()
    photos = locate_photos(table, column, Path(images) if images else None)
    if any(photos) and table.columns.keys() >= {"source", "amount"}:  # a bad edit may be deleted
        left_out |= {
            k: "it has been deleted" for k, photo in zip(labels, photos, strict=True) if not photo
        }
        table.keep(np.array([*map(bool, photos)]))
        labels, photos = table.text(column).tolist(), [*filter(None, photos)]
    if missing := [label for label, photo in zip(labels, photos, strict=True) if not photo]:
        way_out = f"they are not in {images}" if images else "give their folder with --images"
        if CHECKSUM in table and not images:
            way_out = f"no photo here has the content that was selected, so {way_out}"
        raise InputError(
            f"{table.name}: cannot find the photos {some_of(dict.fromkeys(missing))}; {way_out}"
        )
    faces = [*filter(None, listed_faces(table, photos, column))]
    name = next((name for name in (CONDITION, SET) if name in table), None)
    conditions = table.text(name).tolist() if name else [""] * len(table)
    factors, methods = [], [_gallery_paragraph(table) or UNKNOWN_CHOICE]
    if notes:
        factors, methods = [name for name in notes.factors if name.lower() in table], notes.methods
        if notes.rows != rows_digest(labels, conditions):
            methods = [*methods, CHANGED_CHOICE]
    factors = [name.lower() for name in factors] + table.matching(map(str.lower, keep))
    factors = [name for name in dict.fromkeys(factors) if name not in (CONDITION, "file")]
    # A whole path may be another machine's, whose user it names.
    labels = [
        printable(face.photo) if PureWindowsPath(label).anchor else label
        for label, face in zip(labels, faces, strict=True)
    ]
    return FaceList(faces, labels, conditions, inputs, table, factors, methods, left_out)


def _drop_rows_without_photo(table: Table, column: str) -> dict[str, str]:
    """Such a row of `edits.csv` is an edit that was refused, and its `source` is no stand-in."""
    is_empty = (table.text(column) == "").to_numpy()
    if is_empty.all():
        raise InputError(f"{table.name}: its column {column!r} names no photo")
    left_out = {}
    for row in is_empty.nonzero()[0].tolist():
        cells = {name: cells[row] for name, cells in table.columns.items()}
        name = table.place(row)
        if cells.get("source") and cells.get("amount"):
            name = f"{cells['source']} at {cells.get(CONDITION) or cells['amount']}"
        left_out[name] = cells.get("reason") or "it names no photo"
    table.keep(~is_empty)
    return left_out


def _gallery_paragraph(table: Table) -> str:
    if not {CHECKSUM, CONDITION, MODEL_COLUMN} <= table.columns.keys():
        return ""
    return (
        "The faces were chosen by eye, in a gallery that showed their perceived traits as "
        f"predicted by face-impressions (model {some_of(table.columns[MODEL_COLUMN].labels)}). "
        "[Say here by what criteria.]"
    )


def not_copied(faces: FaceList, to: str, spent: Collection[str] = ()) -> str:
    """Return a sentence that names the user's columns which do not go on `to` an output, if any."""
    if not (table := faces.table):
        return ""
    ours = {photo_column(table), CONDITION, FACE, *BOX, PHOTO_PATH, CHECKSUM, "status", "reason"}
    ours |= {MODEL_COLUMN, *faces.factors, *spent}
    if CONDITION not in table:
        ours.add(SET)
    names = [table.spelt(name) for name in table.columns if name not in ours]
    if not names:
        return ""
    names.sort(key=lambda name: name.startswith("perceived_"))
    return f"Not copied to {to}: {some_of(names, 8)}. To copy a column, add --keep and its name."
