"""Giving each column of an export its role, and leaving out the rows that are no ratings."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from face_impressions.config.own_data import Reading
from face_impressions.errors import InputError, some_of
from face_impressions.photos.labels import PhotoIndex
from face_impressions.photos.spellings import image_in, is_image
from face_impressions.ratings import long_layout, wide_layout
from face_impressions.ratings import vocabulary as words
from face_impressions.ratings.export import FILE, Export, rating_in
from face_impressions.ratings.implied_photos import implied_photos
from face_impressions.ratings.layout import (
    ABOUT_ONE_PHOTO,
    FEWEST_MATCHES,
    Layout,
    find_rater_column,
    find_trait_column,
    names_traits_by_file,
    varies_within,
)
from face_impressions.ratings.perceived import column_name
from face_impressions.ratings.programs import qualtrics
from face_impressions.ratings.questions import Answer, Question
from face_impressions.ratings.stimulus_column import find_stimulus_column, join_photo_columns
from face_impressions.tables.columns import Column, is_blank
from face_impressions.tables.numbers import is_number

WITHOUT_PHOTO = "Rated, but without a photo"


def find_layout(
    export: Export, index: PhotoIndex | None, reading: Reading, wanted: Sequence[str]
) -> Layout:
    """Work out whatever `reading` leaves open. Rows that hold no ratings leave the export."""
    unwanted = export.matching(reading.ignored_columns)
    ignored = [*unwanted, *export.copied]
    joined = join_photo_columns(export, [name for name in export.columns if name not in ignored])
    # Given beside a table of identities, the column's name is one of that table's.
    identity = None if reading.identities else reading.identity_column
    given = reading.stimulus_column, reading.trait_column, reading.rater_column, identity
    stimulus, trait, rater, identity = (name and export.require(name) for name in given)
    layout = Layout({}, stimulus, trait, rater, identity)
    chosen = export.matching(reading.rating_columns)
    layout.reasons |= dict.fromkeys(export.copied, "copied from stimuli.csv")
    layout.reasons |= dict.fromkeys(unwanted, "--ignore") | dict.fromkeys(joined, ABOUT_ONE_PHOTO)
    names = [name for name in export.columns if name not in layout.reasons]
    if export.copied and not layout.stimulus_column and "stimulus" in names:
        layout.stimulus_column = _copied_photo_column(export, index)
    if index is None:
        free = [name for name in names if name != layout.trait_column]
        stimuli, layout.stimulus_column = implied_photos(
            export, free, layout.stimulus_column, layout.rater_column
        )
        index = PhotoIndex(stimuli)
    names = [name for name in names if name not in layout.used()]
    in_header = [] if layout.stimulus_column else _photos_in_header(export, names, index, layout)
    if layout.stimulus_column:
        _lay_out_long(export, layout, index, reading, ignored, chosen, wanted)
    else:
        in_header = [column for column in in_header if not chosen or column.name in chosen]
        _lay_out_wide(export, layout, in_header, reading, ignored)
    is_unnamed = all(
        not column.trait or words.is_called(column.trait, words.RATING) for column in layout.columns
    )
    is_free = FILE not in {*ignored, *layout.used()} and not (layout.trait_column or reading.trait)
    if is_unnamed and is_free and names_traits_by_file(export):
        layout.trait_column = FILE
    return layout


def _copied_photo_column(export: Export, index: PhotoIndex | None) -> str:
    """Our conditions file names each stimulus and its photo, and either may be in the folder."""
    names = [name for name in ("stimulus", "source") if name in export]
    return max(names, key=lambda n: len(index.candidates(export.columns[n].labels)) if index else 0)


def _photos_in_header(
    export: Export, names: list[str], index: PhotoIndex, layout: Layout
) -> list[wide_layout.PhotoColumn]:
    """Return the columns that are photos, or else give the layout the column that names them."""
    in_header = wide_layout.photo_columns(export, names, index) if export.has_header else []
    count = len({column.label for column in in_header})
    others = [name for name in names if name not in {column.name for column in in_header}]
    is_survey = export.program == qualtrics.PROGRAM and count >= FEWEST_MATCHES
    found = None if is_survey else find_stimulus_column(export, others, index)
    if found and count >= FEWEST_MATCHES:
        name, matches = found
        is_plain = words.mentions(export.spelt(name), words.STIMULUS) or not export.holds_numbers(
            name
        )
        if not is_plain and count / 2 < matches < 2 * count and not layout.rater_column:
            raise Question(
                f"{export.name}: both the header and the column {name!r} could name the photos",
                [
                    Answer("if the column names photos", ["--stimulus-column", name]),
                    Answer("if it names raters", ["--rater-column", name]),
                ],
            )
        found = found if matches > count / 2 else None
    if found:
        layout.stimulus_column = found[0]
    elif count < FEWEST_MATCHES:
        sheets = [names for reason, names in export.notes.items() if reason.startswith("Sheets")]
        raise InputError(
            f"{export.name}: neither a column nor the header names the photos, such as "
            f"{some_of(index.photos, 3)}. Name the column with --stimulus-column, or give a "
            "table of each label and its photo as --names"
            + "".join(f", or choose a --sheet from {some_of(each)}" for each in sheets)
        )
    return in_header


def _lay_out_wide(
    export: Export,
    layout: Layout,
    found: Sequence[wide_layout.PhotoColumn],
    reading: Reading,
    ignored: Sequence[str],
) -> None:
    layout.matches = {column.label: column.photos for column in found}
    taken = layout.used() | {column.name for column in found}
    names = [name for name in export.columns if name not in taken]
    layout.columns = wide_layout.rating_columns(export, found, layout, bool(reading.rating_columns))
    rated = [column.name for column in layout.columns]
    if not rated:
        raise InputError(f"{export.name}: none of the columns that name a photo holds ratings")
    is_text = np.logical_and.reduce([np.isnan([rating_in(export.columns[n][0])]) for n in rated])
    is_filled = all(not is_blank(export.columns[name][0]) for name in rated)
    if is_text and is_filled and export.holds_numbers(*rated):
        export.leave_out(np.arange(len(export)) == 0, "that is a second header")
    _find_traits_and_raters(export, layout, names, reading, ignored, None)
    if not reading.names and all(is_number(column.photo or "") for column in layout.columns):
        _refuse_other_orders(export, [name for name in names if name not in ignored])
    wide_layout.drop_computed_rows(export, rated)
    shapes = {re.sub(r"\d+", "#", name) for name in rated}
    for name in names:
        if name not in layout.reasons and re.sub(r"\d+", "#", name) in shapes:
            layout.reasons[name] = WITHOUT_PHOTO


def _refuse_other_orders(export: Export, names: Sequence[str]) -> None:
    """A loop's number is not its photo's if the survey records which photo each loop showed."""
    if len(shown := [n for n in names if any(map(is_image, export.sample(n)))]) >= FEWEST_MATCHES:
        raise Question(
            f"{export.name}: the ratings' columns are numbered, but {some_of(shown, 3)} name "
            "photos too, so number 1 may not be photo 1",
            [
                Answer("to give a table of each number and its photo", ["--names", "FILE"]),
                Answer("if number 1 is photo 1", ["--ignore", *shown]),
            ],
        )


def _lay_out_long(
    export: Export,
    layout: Layout,
    index: PhotoIndex,
    reading: Reading,
    ignored: Sequence[str],
    chosen: Sequence[str],
    wanted: Sequence[str],
) -> None:
    name = layout.stimulus_column or ""
    labels = export.columns[name] = export.labelled(name).relabelled(image_in)
    export.value_labels.pop(name, None)
    layout.matches = index.candidates(labels.labels)
    if not layout.matches:
        raise InputError(
            f"{export.name}: the column {name!r} holds {some_of(map(repr, labels.labels), 3)}, and "
            f"names no photo such as {some_of(index.photos, 3)}"
        )
    is_other = ~labels.where(layout.matches.__contains__)
    others = {each: column.take(is_other) for each, column in export.columns.items()}
    export.leave_out(is_other, "that name no photo")
    names = [each for each in export.columns if each not in {*layout.used(), *chosen}]
    keys = {column_name(each.lower().removeprefix("perceived_")) for each in wanted}
    wanted = [each for each in names if {column_name(each), each} & keys]
    names = [each for each in names if each not in wanted]
    if not reading.identity_column:
        free = [each for each in names if each not in ignored]
        photos = export.columns[name].codes
        layout.identity_column = long_layout.find_identity_column(export, free, photos)
    _find_traits_and_raters(export, layout, names, reading, ignored, name)
    names = [each for each in names if each not in {*layout.used(), *ignored, FILE}]
    layout.columns = long_layout.rating_columns(
        export, names, layout, chosen, wanted, bool(reading.trait)
    )
    is_rated = np.any([others[column.name].where(is_number) for column in layout.columns], axis=0)
    unmatched = others[name].take(is_rated).labels
    blank = (is_rated & others[name].where(is_blank)).sum()
    if blank > len(export) and not export.program:
        raise InputError(
            f"{export.name}: {name} is empty on {blank:,} rows with a rating. If its cells are "
            f"merged, fill them down; if those rows are not wanted, give --where '{name}!='"
        )
    export.note(
        WITHOUT_PHOTO,
        (
            label
            for label in unmatched
            if not (is_blank(label) or "<" in label or re.fullmatch(words.TOTAL, label.lower()))
        ),
    )


def _find_traits_and_raters(
    export: Export,
    layout: Layout,
    names: Sequence[str],
    reading: Reading,
    ignored: Sequence[str],
    stimulus_column: str | None,
) -> None:
    """An ignored column holds no ratings, but may still tell the raters apart."""
    names = [name for name in names if name not in layout.used() and name != FILE]
    if not layout.trait_column and not reading.trait:
        layout.trait_column = find_trait_column(export, [n for n in names if n not in ignored])
    photos = export.columns[stimulus_column].codes if stimulus_column else None
    layout.rater_column = layout.rater_column or find_rater_column(export, names, photos)
    first = next(iter(export.columns))
    for name in {layout.rater_column, first} & {layout.rater_column, *names}:
        if name and name != layout.trait_column:
            _drop_totals(export, export.columns[name], name == layout.rater_column)


def _drop_totals(export: Export, column: Column, names_raters: bool) -> None:
    """`mean` on many rows is a trait, unless the column is known to name raters."""
    counts = dict(zip(column.labels, np.bincount(column.codes).tolist(), strict=True))
    totals = {
        label
        for label, count in counts.items()
        if len(label) < 20
        and re.fullmatch(words.TOTAL, label.lower().strip(" :"))
        and (len(label) > 2 or label.lower() == "sd")
        and (names_raters or count <= len(export.files.labels))
    }
    if totals:
        export.leave_out(
            column.where(totals.__contains__), f"of totals, marked {some_of(sorted(totals))}"
        )


def files_are_raters(export: Export, layout: Layout) -> bool:
    """Say whether each file holds one rater, where no column gives their IDs."""
    if layout.rater_column or not layout.stimulus_column or FILE not in export.columns:
        return False
    if any(c.rater or c.sd or c.count for c in layout.columns):
        return False
    cell = export.columns[layout.stimulus_column].codes.astype(np.int64)
    if layout.trait_column:
        traits = export.columns[layout.trait_column]
        cell = cell * len(traits.labels) + traits.codes
    first = export.files.codes == 0
    is_once = np.median(np.unique(cell[first], return_counts=True)[1]) <= 2
    return bool(is_once and varies_within(cell, export.files.codes).any())


def note_unused_columns(export: Export, layout: Layout) -> None:
    by_reason = defaultdict(list)
    used = layout.used()
    for name in export.columns:
        # The columns that we add ourselves have no spelling.
        if name not in used and (name in export.spellings or name in export.responses):
            reason = layout.reasons.get(name) or _plain_reason(export, name, layout)
            heading = reason if reason == WITHOUT_PHOTO else f"Columns left out: {reason}"
            by_reason[heading].append(export.spelt(name))
    for heading, names in by_reason.items():
        export.note(heading, names)


def _plain_reason(export: Export, name: str, layout: Layout) -> str:
    if not export.sample(name):
        return "empty in the rows that are used"
    if not layout.stimulus_column:
        return "they name no photo"
    return "other numbers" if export.holds_numbers(name) else "text"
