"""Keeping a folder's `edits.csv` and contact sheet in step with its pictures, run after run."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from face_impressions.errors import InputError, some_of
from face_impressions.files.output_set import OutputSet
from face_impressions.files.ownership import Ledger, Output
from face_impressions.photos.listed_face import FACE
from face_impressions.photos.listing import SHEET, SHEET_FILE
from face_impressions.ratings.perceived import MODEL_COLUMN
from face_impressions.tables.reading import read_table
from face_impressions.tables.writing import csv_bytes
from face_impressions.tools.batch.design_notes import DesignNotes, notes_output, rows_digest
from face_impressions.tools.batch.face_list import CONDITION, SET, displaced
from face_impressions.tools.edit.records import (
    EDITOR,
    SOURCE,
    SOURCE_PATH,
    TABLE,
    edits_in,
    is_edit_table,
)
from face_impressions.tools.edit.sheet import sheet_of_edits


class EditTable:
    """The table of a folder, to which each run adds its rows.

    An earlier edit gives way only to the same edit made again, or to `force`.
    """

    def __init__(self, folder: Path, force: bool) -> None:
        self._folder, self._force = folder, force
        self._table, self._sheet = (
            Output(folder / TABLE, "edits"),
            Output(folder / SHEET_FILE, SHEET),
        )
        self._notes = notes_output(self._table.path)
        self.outputs = [self._table, self._sheet, self._notes]

    def require_room_for(self, new: pd.DataFrame) -> None:
        """Refuse rows that would take the place of other edits."""
        self._split(new)

    def add(
        self, new: pd.DataFrame, factors: Sequence[str], methods: Sequence[str], files: OutputSet
    ) -> None:
        """Add the table, its notes and the sheet to the `files`, which hold the new pictures."""
        kept, outdated = self._split(new)
        ledger = Ledger(self._folder)
        for path in (self._folder / name for name in outdated):
            if ledger.origin(path):
                files.remove(path)
        if len(kept) and (earlier := DesignNotes.of(self._table.path)):
            factors, methods = [*earlier.factors, *factors], [*earlier.methods, *methods]
        whole = pd.concat([kept, new], ignore_index=True) if len(kept) else new
        notes = DesignNotes(
            list(dict.fromkeys(factors)),
            list(dict.fromkeys(methods)),
            rows_digest(whole["file"], whole[CONDITION]),
        )
        DesignNotes([*factors], [*methods], rows_digest(new["file"], new[CONDITION])).attach(new)
        files.add(self._sheet, sheet_of_edits(read_table(whole), self._folder, files))
        files.add(self._notes, notes.as_json())
        files.add(self._table, csv_bytes(whole))

    def _split(self, new: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
        """Return the earlier rows that stay, and the files of those that do not."""
        if (earlier := self._earlier(new)) is None:
            return new[:0], []
        keys, new_keys = _keys(earlier), _keys(new)
        pairs = list(zip(new_keys, new[CONDITION], strict=True))
        whole = set(new[CONDITION][new[SET] != ""])
        is_again = pd.Series(keys).isin(new_keys)
        is_lost = pd.Series(
            displaced(list(zip(keys, earlier[CONDITION], strict=True)), pairs, whole)
        )
        is_lost |= earlier["file"].isin({*new["file"]} - {""}) & ~is_again
        # Another editor makes other pictures, and so does another model where it holds traits.
        makers = [EDITOR, MODEL_COLUMN] if new["hold"][0] else [EDITOR]
        is_other = (earlier[makers].ne(new.loc[0, makers]) & earlier[makers].ne("")).any(axis=1)
        is_lost |= is_other & earlier[CONDITION].isin(new[CONDITION])
        lost = earlier["file"][is_lost & earlier["file"].ne("")]
        if len(lost) and not self._force:
            raise InputError(
                f"{self._table.path}: it lists {some_of(lost, 3)}, which came from other sets of "
                "faces, other options or another editor, and which this run would replace or mix "
                "with its own. Give another folder with --out, or add --force to delete them."
            )
        goes = is_lost | is_again
        return earlier[~goes], [*filter(None, earlier["file"][goes])]

    def _earlier(self, new: pd.DataFrame) -> pd.DataFrame | None:
        """Return the rows of earlier runs, less those whose pictures the user has deleted."""
        try:
            table = read_table(self._table.path)
        except InputError:  # there is none yet, or it is a file that only `force` replaces
            return None
        if not is_edit_table(table):
            return None
        rows = pd.DataFrame({table.spelt(name): table.text(name) for name in table.columns})
        rows = rows.reindex(columns=rows.columns.union(new.columns, sort=False), fill_value="")
        rows[CONDITION] = [edit.condition for edit in edits_in(table)]
        paths = dict(zip(new[SOURCE], new[SOURCE_PATH], strict=True))
        rows[SOURCE_PATH] = (
            rows[SOURCE_PATH].mask(rows[SOURCE_PATH] == "", rows[SOURCE].map(paths)).fillna("")
        )
        is_there = rows["file"].map(lambda name: not name or (self._folder / name).is_file())
        return rows[is_there].reset_index(drop=True) if is_there.any() else None


def _keys(rows: pd.DataFrame) -> list[tuple[str, int, str]]:
    """Return what makes two rows the same edit: the photo, its face, the options and the amount."""
    faces = pd.to_numeric(rows[FACE], errors="coerce").fillna(1).astype(int)
    names = (edit.variant.condition(edit.amount) for edit in edits_in(read_table(rows)))
    return list(
        zip(
            rows[SOURCE_PATH].mask(rows[SOURCE_PATH] == "", rows[SOURCE]), faces, names, strict=True
        )
    )
