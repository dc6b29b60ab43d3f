"""Reading `edits.csv` back: how each picture was edited, and from which photo."""

import os
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from face_impressions.photos.listed_face import ListedFace, listed_faces
from face_impressions.photos.locating import checksum, found_from
from face_impressions.ratings.perceived import listed
from face_impressions.tables.reading import read_table
from face_impressions.tables.table import Table
from face_impressions.tools.batch.face_list import CONDITION, FaceList
from face_impressions.tools.edit.limits import RESPONSE
from face_impressions.tools.edit.variants import Variant

TABLE = "edits.csv"
SOURCE, SOURCE_PATH, SOURCE_CHECKSUM, EDITOR = "source", "source_path", "source_checksum", "editor"
OWN_COLUMNS = [SOURCE, "trait", "amount", "hold", "method", "colour", "set"]
OWN_COLUMNS += [SOURCE_PATH, SOURCE_CHECKSUM, EDITOR, "share_applied"]


@dataclass(frozen=True)
class Edit:
    """One row of `edits.csv`.

    `source` is the label of the unedited photo. `original` is its face or, if that photo has moved
    or changed, the face in the least edited picture of it.
    """

    variant: Variant
    amount: float
    condition: str
    source: str
    original: ListedFace | None = None


def is_edit_table(table: Table) -> bool:
    return table.columns.keys() >= {SOURCE, "file", "trait", "amount"}


def edits_in(table: Table) -> list[Edit]:
    """Return the rows of a table of edits, without their originals."""

    def cells(name: str) -> list[str]:
        return table.text(name).tolist() if name in table else [""] * len(table)

    options = zip(*map(cells, ("trait", "hold", "method", "colour")), strict=True)
    variants = [
        Variant(trait, listed(hold), method or RESPONSE, colour.lower() in ("true", "1"))
        for trait, hold, method, colour in options
    ]
    rows = zip(
        variants, table.numbers("amount").tolist(), cells(CONDITION), cells(SOURCE), strict=True
    )
    return [
        Edit(variant, amount, condition or variant.condition(amount), source)
        for variant, amount, condition, source in rows
    ]


def edits_of(faces: FaceList) -> list[Edit | None]:
    """Say of each face how it was edited, by the `edits.csv` beside it or else by its own table."""
    in_folder = cache(_edits_in_folder)

    def edit_of(photo: Path) -> Edit | None:
        return in_folder(os.path.realpath(photo.parent)).get(photo.name)

    edits = [edit_of(face.photo) for face in faces.faces]
    if faces.table and is_edit_table(faces.table) and not all(edits):
        own = _with_originals(faces.table, [face.photo for face in faces.faces])
        edits = [edit or other for edit, other in zip(edits, own, strict=True)]

    def traced(edit: Edit | None, seen: frozenset[Path] = frozenset()) -> Edit | None:
        """An edit of an edit has the first one's original."""
        if not edit or not edit.original or (photo := edit.original.photo) in seen:
            return edit
        first = traced(edit_of(photo), seen | {photo})
        return replace(edit, source=first.source, original=first.original) if first else edit

    return list(map(traced, edits))


def _edits_in_folder(folder: str) -> dict[str, Edit]:
    if not (path := Path(folder, TABLE)).is_file():
        return {}
    table = read_table(path)
    if not is_edit_table(table):
        return {}
    names = table.text("file").tolist()
    pictures = [Path(folder, name) if Path(folder, name).is_file() else None for name in names]
    return dict(zip(names, _with_originals(table, pictures), strict=True))


def _with_originals(table: Table, pictures: list[Path | None]) -> list[Edit]:
    edits, code = edits_in(table), cache(checksum)
    folder = Path(os.path.realpath(table.path.parent if table.path else ""))
    codes = table.text(SOURCE_CHECKSUM).tolist() if SOURCE_CHECKSUM in table else [""] * len(table)
    photos = found_from(table, SOURCE_PATH if SOURCE_PATH in table else SOURCE, folder)
    faces = listed_faces(table, pictures, "file")
    versions = defaultdict(list)
    for row, face in enumerate(faces):
        if face:
            versions[codes[row] or edits[row].source, face.box].append((row, face))
    for rows in versions.values():
        _, original = min(rows, key=lambda each: abs(edits[each[0]].amount))
        for row, _ in rows:
            if (photo := photos[row]) and codes[row] and code(photo) == codes[row]:
                original = replace(original, photo=photo)
        for row, _ in rows:
            edits[row] = replace(edits[row], original=original)
    return edits
