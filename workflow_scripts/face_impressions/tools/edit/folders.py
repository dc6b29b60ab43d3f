"""Editing many photos into a folder, with a table of the scores reached."""

import warnings
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from face_impressions.errors import InputError, UnusableFile, some_of
from face_impressions.files.output_set import OutputSet, folder_lock, output_set
from face_impressions.files.ownership import Output, require_replaceable
from face_impressions.model.fitted import Model
from face_impressions.numerics.threads import in_parallel
from face_impressions.photos.listed_face import BOX, FACE, ListedFace
from face_impressions.photos.listing import EDIT
from face_impressions.photos.locating import PHOTO_PATH, checksum, path_from
from face_impressions.photos.naming import distinct_stems, printable
from face_impressions.ratings.perceived import MODEL_COLUMN, column_name, trait_numbers
from face_impressions.tools.batch.face_list import CONDITION, SET, FaceList, not_copied
from face_impressions.tools.edit.edit_table import EditTable
from face_impressions.tools.edit.files import marked
from face_impressions.tools.edit.methods import editing_paragraph
from face_impressions.tools.edit.portrait import Portrait
from face_impressions.tools.edit.recipe import Recipe
from face_impressions.tools.edit.records import (
    EDITOR,
    OWN_COLUMNS,
    SOURCE,
    SOURCE_CHECKSUM,
    SOURCE_PATH,
    TABLE,
    edits_of,
)
from face_impressions.vision.crops import search_photo

MOST_FILES = 100_000
FIRST_COLUMNS = [SOURCE, "file", "trait", "amount"]

Cells = dict[str, object]


class FolderEdit:
    """The files that an edit of many photos will write, checked before any work is done."""

    def __init__(
        self, faces: FaceList, folder: Path, recipe: Recipe, amounts: Iterable[float], force: bool
    ) -> None:
        self._faces, self._folder, self._recipe, self._force = faces, folder, recipe, force
        self._amounts = list(dict.fromkeys(float(amount) + 0.0 for amount in amounts))
        if len(faces.faces) * len(self._amounts) > MOST_FILES:
            raise InputError(f"{folder}: one run writes at most {MOST_FILES:,} edits; split it")
        self._earlier_edits = edits_of(faces)
        columns = faces.table.columns if faces.table else ()
        spent = [*OWN_COLUMNS, *(name for name in columns if name.startswith("perceived_"))]
        for notice in filter(None, [faces.notice, not_copied(faces, TABLE, spent)]):
            warnings.warn(notice, stacklevel=3)
        if faces.left_out:
            named = (f"{name} ({reason})" for name, reason in faces.left_out.items())
            warnings.warn(f"{len(faces.left_out):,} left out: {some_of(named)}.", stacklevel=3)
        stems = distinct_stems(face.photo for face in faces.faces)
        self._outputs = {
            face: [
                Output(
                    folder / recipe.file_name(stems[face.photo] + face.suffix, a), EDIT, face.photo
                )
                for a in self._amounts
            ]
            for face in faces.faces
        }
        self._table = EditTable(folder, force)
        pictures = (output for each in self._outputs.values() for output in each)
        require_replaceable([*self._table.outputs, *pictures], faces.files(), force)

    def run(self, model: Model, progress: bool) -> pd.DataFrame:
        """Write the edits, their table and their sheet, and return this run's rows."""
        trait_numbers(self._recipe.hold, model.traits, "the model that holds traits (--model)")
        if self._recipe.trait not in model.traits:
            warnings.warn(
                f"The model has no score for {self._recipe.trait}. To get one in {TABLE}, give "
                "the study's bundle as --model.",
                stacklevel=3,
            )
        planned, factors = self._planned(model)
        self._table.require_room_for(planned)
        with output_set(self._folder) as files:
            done = in_parallel(partial(self._edited, model, files), self._outputs)
            bar = tqdm(done, total=len(self._outputs), unit="photo", delay=2, disable=not progress)
            results = dict(zip(self._outputs, bar, strict=True))
            measured = [*map(column_name, model.traits), "share_applied", "reason"]
            rows = pd.DataFrame(
                [row for face in self._faces.faces for row in results[face]],
                columns=[*measured, *BOX, SOURCE_CHECKSUM],
            )
            planned["file"] = planned["file"].where(rows["reason"] == "", "")
            parts = planned[FIRST_COLUMNS], rows[measured], planned.drop(columns=FIRST_COLUMNS)
            table = pd.concat([*parts, rows.drop(columns=measured)], axis=1)
            if table["file"].eq("").all():
                raise InputError(f"no photo could be edited. {left_out(table)}")
            methods = self._faces.methods
            if earlier := [*filter(None, self._earlier_edits)]:
                methods = [*methods, editing_paragraph(earlier)]
            with folder_lock(self._folder):
                self._table.add(table, factors, methods, files)
                files.commit(self._force)
        table[PHOTO_PATH] = [name and str(self._folder.absolute() / name) for name in table["file"]]
        return table

    def _planned(self, model: Model) -> tuple[pd.DataFrame, list[str]]:
        """Return a row for each face and amount, with all that is known beforehand.

        Also return which columns come from the design by which the faces were chosen.
        """
        faces, recipe = self._faces, self._recipe
        sets = [
            condition or (edit.condition if edit else "")
            for condition, edit in zip(faces.conditions, self._earlier_edits, strict=True)
        ]
        rows = [
            {
                SOURCE: label,
                "file": printable(output.path.name),
                "trait": recipe.trait,
                "amount": amount,
                "hold": ",".join(recipe.hold),
                "method": recipe.method,
                "colour": recipe.colour,
                MODEL_COLUMN: model.version,
                EDITOR: recipe.directions.version,
                CONDITION: "_".join(filter(None, [own, recipe.condition(amount)])),
                SET: own,
                FACE: face.face,
                SOURCE_PATH: printable(path_from(self._folder, face.photo)),
            }
            for face, label, own in zip(faces.faces, faces.labels, sets, strict=True)
            for amount, output in zip(self._amounts, self._outputs[face], strict=True)
        ]
        table = pd.DataFrame(rows)
        factors, taken = [], {*table, *BOX, *OWN_COLUMNS, "reason", PHOTO_PATH}
        for name in faces.factors:
            assert faces.table
            is_taken = name in taken or name.startswith("perceived_")
            factors.append(f"table_{name}" if is_taken else name)
            table[factors[-1]] = faces.table.text(name).repeat(len(self._amounts)).to_numpy()
        return table, [SET, *factors] if any(sets) else factors

    def _edited(self, model: Model, files: OutputSet, face: ListedFace) -> list[Cells]:
        """Edit one face by every amount, and return what became of each edit."""
        try:
            portrait = Portrait.open(face.photo, self._recipe.directions.space, face.face, face.box)
        except UnusableFile as error:
            return [{"reason": error.reason}] * len(self._amounts)
        found = dict(zip(BOX, portrait.crop.box, strict=True), source_checksum=checksum(face.photo))
        recipe, rows = self._recipe.fitted_to(portrait, lambda: model), []
        for amount, output in zip(self._amounts, self._outputs[face], strict=True):
            try:
                picture = recipe.applied(portrait, amount)
                crop = search_photo(picture, model.ample_pixels // 3).meant(
                    picture, box=portrait.crop.box
                )
            except UnusableFile as error:
                rows.append({**found, "reason": error.reason})
                continue
            files.add(output, marked(picture, output.path.suffix, recipe.in_words([amount])))
            scores = model.ratings(model.features(crop.image))[0]
            row = dict(zip(map(column_name, model.traits), scores, strict=True))
            share = portrait.share_in_range(amount * recipe.step)
            rows.append({**found, **row, "share_applied": share, "reason": ""})
        return rows


def left_out(table: pd.DataFrame) -> str:
    """Name the photos in a table of edits that lack a file, with the reasons."""
    missing = table[table["file"].eq("")].groupby([SOURCE, "reason"], sort=False)["amount"]
    return some_of(
        f"{source} at {' and '.join(f'{each:g}' for each in amounts)} ({reason})"
        for (source, reason), amounts in missing
    )
