"""The one reader of a lab's ratings, behind `ratings`, `init`, `match` and the workflow."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from pydantic import ValidationError

from face_impressions.config.own_data import Reading
from face_impressions.errors import InputError, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.photos.ids import MAX_PHOTOS, in_counting_order
from face_impressions.photos.labels import PhotoIndex
from face_impressions.ratings.columns_in_use import (
    files_are_raters,
    find_layout,
    note_unused_columns,
)
from face_impressions.ratings.export import FILE, Export, read_export
from face_impressions.ratings.kinds import refuse_mixed_kinds
from face_impressions.ratings.layout import UNNAMED_TRAIT, Layout, varies_within
from face_impressions.ratings.long_form import LongForm, long_form
from face_impressions.ratings.photo_patterns import fits_pattern
from face_impressions.ratings.photo_tables import people_in_table, photos_of_labels
from face_impressions.ratings.programs import recognition
from face_impressions.ratings.reliability import Reliability, one_way, two_way
from face_impressions.ratings.repeats import REPEAT, number_repeats, without_repeat_options
from face_impressions.ratings.result import Ratings
from face_impressions.ratings.scale_guessing import scales_of
from face_impressions.ratings.trials import moments
from face_impressions.tables.columns import is_blank, plain
from face_impressions.tables.selection import Condition, column_in

Settings = TypeVar("Settings", bound=Reading)
File = str | os.PathLike[str]
MAX_CELLS = 50_000_000


def read_ratings(
    tables: File | Iterable[File], images: File | None = None, **options: object
) -> Ratings:
    """Read ratings as a lab exported them, and average them for each photo and trait.

    Parameters
    ----------
    tables : path, or list of paths
        Files or folders: CSV and other delimited text, workbooks, JSON, SPSS or Parquet.
    images : path, optional
        The folder of photos. Without it, the photos are taken to be whatever the table names.
    **options
        The options of `impressions ratings`, under their keys in `study.yaml`: `where`, `sheets`,
        `photos`, `names`, `stimulus_column`, `trait_column`, `trait`, `rater_column`,
        `rating_columns`, `ignored_columns`, `scale`, `missing`, `identity_column`, `identities`.

    Returns
    -------
    Ratings
        Its `means()` and `reliability()` are data frames, and `summary()` says what was read.

    Raises
    ------
    InputError
        If the table cannot be read without a guess. The message names the option that settles it.

    Examples
    --------
    >>> ratings = read_ratings("data/", images="photos/", where="phase=main")
    >>> ratings.means().head()
    """
    paths = [Path(tables)] if isinstance(tables, str | os.PathLike) else [*map(Path, tables)]
    photos = PhotoIndex.of_folder(Path(images)) if images else None
    return ratings_of(paths, photos, validated(Reading, options))


def validated(section: type[Settings], options: dict[str, object]) -> Settings:
    """Build the settings from a user's options, and name the first that is wrong."""
    values = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in options.items()}
    values = {k: list(v) if isinstance(v, tuple | set) else v for k, v in values.items()}
    try:
        return section.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = problem.get("ctx", {}).get("error", problem["msg"])
        raise InputError(f"{problem['loc'][0]}: {cause}") from error


def ratings_of(paths: Sequence[Path], photos: PhotoIndex | None, reading: Reading) -> Ratings:
    """Read the ratings of the `photos`, or with None of whichever photos the tables name."""
    return ratings_in(read_export(paths, reading.sheets), photos, reading)


def ratings_in(
    export: Export, photos: PhotoIndex | None, reading: Reading, wanted: Sequence[str] = ()
) -> Ratings:
    """Do as `ratings_of` does with a table that has been read, which is changed on the way.

    Columns with the `wanted` names are read as traits, whatever they look like.
    """
    early = without_repeat_options(reading)
    selected = [export.find(name) or name for name in map(column_in, early.where)]
    recognition.tidy_export(export, early.stimulus_column, selected)
    conditions = [Condition.parse(text, export) for text in early.where]
    export.select(early.where)
    recognition.drop_other_events(export)

    if reading.photos:
        photos = _with_patterns(
            export, photos, [text.rpartition(":")[2] for text in reading.photos]
        )
    photo_of = photos_of_labels(Path(reading.names), photos) if reading.names else None
    layout = find_layout(export, PhotoIndex(photo_of) if photo_of else photos, early, wanted)
    if photo_of:
        layout.matches = {k: [photo_of[each] for each in v] for k, v in layout.matches.items()}
    if isinstance(scale := reading.scale, dict):  # a trait keeps the name that its scale is under
        layout.columns = [
            replace(c, trait=c.name) if c.name in scale else c for c in layout.columns
        ]
    if not export.sessions and files_are_raters(export, layout):
        export.sessions = export.files
    number_repeats(export, layout, reading)

    form = long_form(export, layout, reading)
    settled = {each.column for each in conditions if not each.is_negated and "*" not in each.value}
    settled |= set(export.matching(early.ignored_columns)) | {REPEAT} & {*reading.ignored_columns}
    refuse_mixed_kinds(export, layout, form, settled)
    return _summarised(export, layout, form, reading, photos.photos if photos else [])


def _with_patterns(export: Export, index: PhotoIndex | None, patterns: Sequence[str]) -> PhotoIndex:
    if index is None:
        raise InputError("--photos chooses among the photos in a folder; give that as --images")
    photos = index.photos
    for pattern in patterns:
        if not any(fits_pattern(photo, pattern) for photo in photos):
            raise InputError(f"--photos: no photo fits {pattern!r}; they are {some_of(photos, 3)}")
    chosen = [name for name in photos if any(fits_pattern(name, each) for each in patterns)]
    export.note("Photos that --photos does not select", sorted({*photos} - {*chosen}))
    return PhotoIndex(chosen, index.folder)


def _summarised(
    export: Export, layout: Layout, form: LongForm, reading: Reading, stimuli: Sequence[str]
) -> Ratings:
    shape = len(form.stimuli), len(form.traits)
    if shape[0] > MAX_PHOTOS or shape[0] * shape[1] > MAX_CELLS:
        raise InputError(
            f"{export.name}: {shape[0]:,} photos and {shape[1]:,} traits; the limits are "
            f"{MAX_PHOTOS:,} photos and {MAX_CELLS:,} means"
        )
    cell = form.cell
    mean, variance, count = moments(cell, form.value, shape)
    sd, count, are_means = np.sqrt(variance), count.astype(float), count.max() == 1
    if are_means:
        count[count > 0] = np.nan
        if form.sd is not None and form.count is not None:
            sd.flat[cell], count.flat[cell] = form.sd, form.count
    else:
        layout.columns = [replace(column, count=None) for column in layout.columns]
    order = np.argsort(form.trait.astype(np.min_scalar_type(shape[1])), kind="stable")
    entries = dict(
        zip(form.traits, np.split(order, np.cumsum(np.bincount(form.trait))[:-1]), strict=True)
    )

    def place(trait: str, value: float) -> str:
        return export.place(
            form.row[entries[trait][(form.value[entries[trait]] == value).argmax()]]
        )

    scale = scales_of({t: form.value[at] for t, at in entries.items()}, reading.scale, place)
    agreement = [
        _two_way(form, at) or one_way(mean[:, trait], sd[:, trait], count[:, trait])
        for trait, at in enumerate(entries.values())
    ]
    people, originals = _people(export, layout, form, reading), _originals(export, form)
    export.note_rows(np.bincount(form.row, minlength=len(export)) == 0, "that hold no rating")
    note_unused_columns(export, layout)
    export.note("Photos without a rating", in_counting_order(set(stimuli).difference(form.stimuli)))
    recognition.remark_on_counting(export, form.row)
    position = {stimulus: at for at, stimulus in enumerate(form.stimuli)}
    faces = [position[stimulus] for stimulus in in_counting_order(form.stimuli)]
    traits = sorted(range(shape[1]), key=form.traits.__getitem__)
    return Ratings(
        [form.stimuli[at] for at in faces],
        [form.labels[at] for at in faces],
        [form.traits[at] for at in traits],
        mean[np.ix_(faces, traits)],
        sd[np.ix_(faces, traits)],
        count[np.ix_(faces, traits)],
        scale=scale[:, traits],
        people=[people[at] for at in faces],
        originals=[originals[at] for at in faces],
        stimulus_column=layout.stimulus_column,
        understood=_understood(export, layout, form, are_means, agreement),
        notes=export.notes,
        agreement=[agreement[at] for at in traits],
    )


def _two_way(form: LongForm, entries: Array) -> Reliability | None:
    if form.rater is None:
        return None
    return two_way(form.face[entries], form.rater[entries], form.value[entries])


def _people(export: Export, layout: Layout, form: LongForm, reading: Reading) -> list[str]:
    if reading.identities:
        return people_in_table(Path(reading.identities), reading.identity_column, form.stimuli)
    people = [""] * len(form.stimuli)
    if name := layout.identity_column:
        column = export.columns[name].relabelled(plain).take(form.row)
        known = ~column.where(is_blank)
        face, column = form.face[known], column.take(known)
        if known.any() and (mixed := varies_within(face, column.codes)).any():
            raise InputError(
                f"{export.name}: the column {name!r} gives several people for the photo "
                f"{form.labels[mixed.argmax()]!r}, so it cannot be the --identity-column"
            )
        for at, code in dict(zip(face.tolist(), column.codes.tolist(), strict=True)).items():
            people[at] = column.labels[code]
    return people


def _originals(export: Export, form: LongForm) -> list[str]:
    if "original" not in export.copied:
        return [""] * len(form.stimuli)
    rows = np.zeros(len(form.stimuli), int)
    rows[form.face] = form.row
    return [export.columns["original"][row] for row in rows]


def _understood(
    export: Export, layout: Layout, form: LongForm, are_means: bool, agreement: list[Reliability]
) -> list[str]:
    def called(name: str) -> str:
        return "each file's name" if name == FILE else f"the column {export.spelt(name)!r}"

    rows, files = np.count_nonzero(np.bincount(form.row)), len(export.files.labels)
    source = f"{export.program} " * bool(export.program) + ("file" if files == 1 else "files")
    lines = [
        f"Read {len(form.value):,} {'means' if are_means else 'ratings'} of {len(form.stimuli):,} "
        f"photos from {rows:,} rows of {files:,} {source}."
    ]
    example = f"{form.labels[0]!r} is the photo {form.stimuli[0]!r}"
    names = some_of(export.spelt(column.name) for column in layout.columns)
    if layout.stimulus_column:
        lines.append(f"Photos: {called(layout.stimulus_column)}, where {example}.")
        lines.append(f"Ratings: {names}.")
    else:
        lines.append(f"Photos: the columns {names}, where {example}.")
    beside = {n: None for c in layout.columns for n in (c.sd, c.standard_error, c.count) if n}
    if beside:
        lines.append(f"SDs and counts: {some_of(map(export.spelt, beside))}.")
    if layout.trait_column:
        lines.append(f"Traits: {called(layout.trait_column)}.")
    elif form.traits == [UNNAMED_TRAIT]:
        lines.append("Trait: the table does not name it. To give it a name, add --trait NAME.")
    if form.rater is not None and not are_means:
        ways = {
            called(layout.rater_column or ""): layout.rater_column,
            "each row": not layout.stimulus_column,
            "each session or file": export.sessions,
            "each column": True,
        }
        raters = np.count_nonzero(np.bincount(form.rater))
        lines.append(f"Raters: {next(way for way in ways if ways[way])} ({raters:,} of them).")
        if repeats := sum(each.repeats for each in agreement):
            lines.append(f"{repeats:,} ratings repeat one by the same rater, and are in the means.")
    if layout.identity_column:
        lines.append(f"People in the photos: {called(layout.identity_column)}.")
    if export.missing_cells:
        lines.append(f"{export.missing_cells:,} cells hold a --missing code, and are left out.")
    return lines + export.remarks
