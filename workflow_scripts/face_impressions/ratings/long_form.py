"""Any layout of ratings in long form, with one entry for each rating."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations, starmap

import numpy as np
import pandas as pd

from face_impressions.config.own_data import Reading
from face_impressions.errors import InputError, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.photos.labels import are_one_name
from face_impressions.photos.spellings import parts_of, words_of
from face_impressions.ratings import vocabulary as words
from face_impressions.ratings.export import FILE, Export, is_no_answer, rating_in
from face_impressions.ratings.layout import (
    UNNAMED_TRAIT,
    Layout,
    RatingColumn,
    names_traits_by_file,
    varies_within,
)
from face_impressions.ratings.photo_patterns import fits_pattern, telling_patterns
from face_impressions.ratings.questions import Answer, Question
from face_impressions.tables.columns import Column, is_blank, plain
from face_impressions.tables.numbers import as_number
from face_impressions.tables.selection import Condition
from face_impressions.tables.workbooks import ERROR_CELL


@dataclass(frozen=True)
class LongForm:
    """Arrays with an entry a rating. `row` is its row in the export.

    `face` counts along `stimuli` and `trait` along `traits`. `rater` is None without rater IDs.
    `sd` and `count` are None unless the values are published means.
    """

    stimuli: list[str]
    labels: list[str]
    traits: list[str]
    face: Array
    trait: Array
    rater: Array | None
    value: Array
    row: Array
    sd: Array | None
    count: Array | None

    @property
    def cell(self) -> Array:
        return self.face.astype(np.int64) * len(self.traits) + self.trait


def long_form(export: Export, layout: Layout, reading: Reading) -> LongForm:
    """Read each column of ratings, and give each rating its photo, trait and rater."""
    values = [_numbers(export, column.name, reading.missing) for column in layout.columns]
    rows = [np.flatnonzero(~np.isnan(each)).astype(np.int32) for each in values]
    if not any(map(len, rows)):
        raise InputError(f"{export.name}: no cell of {some_of(layout.used())} holds a rating")
    parts = [(c, kept) for c, kept in zip(layout.columns, rows, strict=True) if len(kept)]
    row = np.concatenate(rows)
    value = np.concatenate([each[kept] for each, kept in zip(values, rows, strict=True)])
    if layout.stimulus_column:
        labels = export.labelled(layout.stimulus_column).take(row)
    else:
        labels = Column.stacked([Column.constant(c.photo or "", len(kept)) for c, kept in parts])
    rules = [text for text in reading.photos if re.search("=.*:", text)]
    photos = _photos(export, layout, labels, row, rules)
    _refuse_two_labels(export, layout, reading, labels, photos, row)
    first_label = np.zeros(len(photos.labels), np.int32)
    first_label[photos.codes] = labels.codes
    traits = _traits(export, layout, reading, parts)
    raters = _raters(export, layout, parts, row)
    sd = count = None
    if any(column.sd or column.standard_error or column.count for column, _ in parts):
        sd, count = np.concatenate([_statistics(export, c)[:, kept] for c, kept in parts], axis=1)
    return LongForm(
        photos.labels,
        [labels.labels[code] for code in first_label],
        traits.labels,
        photos.codes,
        traits.codes,
        raters,
        value,
        row,
        sd,
        count,
    )


def _numbers(export: Export, name: str, missing: Sequence[str] = ()) -> Array:
    """Return a column as numbers, with NaN for no answer. Any other text is refused."""
    if name in export.unclear:
        raise export.unclear[name]
    column, codes = export.columns[name], {code.lower() for code in missing}
    numbers = np.array([*map(rating_in, column.labels)])
    is_code = np.isin(numbers, [*map(as_number, codes)])
    is_error = np.zeros(len(numbers), bool)
    for at in np.flatnonzero(~(np.abs(numbers) < 1e12)):
        label = column.labels[at]
        is_code[at], is_error[at] = label.lower() in codes, bool(ERROR_CELL.fullmatch(label))
        if not (is_code[at] or is_no_answer(label)):
            place = export.place(int((column.codes == at).argmax()))
            problem = f"{place}: {name} is {label[:80]!r}, not a number"
            if not export.holds_numbers(name, dressed=True) and export.program:
                raise InputError(f"{problem}. Export the data with numeric values, not choice text")
            raise Question(problem, [Answer("if it means no answer", [f"--missing={label}"])])
    for at in np.flatnonzero(is_error):
        places = map(export.place, np.flatnonzero(column.codes == at).tolist())
        export.note("Error cells", (f"{column.labels[at]} in {name} ({each})" for each in places))
    if is_code.any():
        export.missing_cells += int(is_code[column.codes].sum())
    return np.where(is_code, np.nan, numbers)[column.codes]


def _statistics(export: Export, column: RatingColumn) -> Array:
    """Return the SD and the number of raters in each row, or NaN where they are not given."""
    sd, error, count = (
        _numbers(export, name) if name else np.full(len(export), np.nan)
        for name in (column.sd, column.standard_error, column.count)
    )
    if len(wrong := np.flatnonzero((sd < 0) | (error < 0) | (count < 1))):
        raise InputError(
            f"{export.place(wrong[0])}: the SD of {column.name} is negative, or it has no raters"
        )
    return np.array([sd if column.sd else error * np.sqrt(count), count])


def _photos(
    export: Export, layout: Layout, labels: Column, row: Array, rules: Sequence[str]
) -> Column:
    """Return each rating's photo, where its row may narrow down the photos that a label fits."""
    patterns, rule_of_row = ["*"], np.zeros(len(export), np.int32)
    for rule in rules:
        condition, _, pattern = rule.rpartition(":")
        rule_of_row[Condition.parse(condition, export).rows(export)] = len(patterns)
        patterns.append(pattern)
    pairs = labels.codes * len(patterns) + rule_of_row[row]
    chosen = [""] * (len(labels.labels) * len(patterns))
    unsure = {}
    for pair in np.flatnonzero(np.bincount(pairs)).tolist():
        label, pattern = labels.labels[pair // len(patterns)], patterns[pair % len(patterns)]
        photos = [
            each for each in layout.matches[label] if not rules or fits_pattern(each, pattern)
        ]
        if not photos:
            place = export.place(row[(pairs == pair).argmax()])
            raise InputError(f"{place}: no photo of {label!r} fits the pattern {pattern!r}")
        chosen[pair] = photos[0]
        if len(photos) > 1:
            unsure[label] = photos
    if unsure:
        raise _which_photo(export, layout, unsure)
    names = Column.of(chosen)
    return Column(names.codes[pairs], names.labels).take(slice(None))


def _which_photo(
    export: Export, layout: Layout, unsure: dict[str, list[str]]
) -> Question | InputError:
    label, photos = next(iter(unsure.items()))
    problem = f"{export.name}: {label!r} could mean the photo {some_of(photos)}"
    if not (patterns := telling_patterns(list(unsure.values()))) or len(patterns) > 12:
        return InputError(f"{problem}. Choose with --photos PATTERN, or give a table as --names")
    answers = [Answer(f"to use only the photos {each}", ["--photos", each]) for each in patterns]
    return Question(problem, [*_pairings(export, layout, patterns), *answers])


def _pairings(export: Export, layout: Layout, patterns: list[str]) -> list[Answer]:
    """Offer each way to pair two or three sorts of photo with the values of a column."""
    if not layout.stimulus_column or len(patterns) > 3:
        return []
    labels, ranked = export.labelled(layout.stimulus_column), []
    for name in export.columns.keys() - layout.used():
        column = export.columns[name]
        if len(column.labels) != len(patterns) or not words.mentions(name, f"({words.KIND})$"):
            continue
        if varies_within(labels.codes, column.codes).mean() < 0.5:
            continue
        seen = {(labels[row], column[row]) for row in range(min(len(export), 20_000))}
        for order in permutations(patterns):
            pattern_of = dict(zip(column.labels, order, strict=True))
            fits = sum(
                any(fits_pattern(photo, pattern_of[value]) for photo in layout.matches[label])
                for label, value in seen
            )
            rules = [f"{name}={value}:{pattern}" for value, pattern in pattern_of.items()]
            meaning = " and ".join(f"{name} {v} means {p}" for v, p in pattern_of.items())
            if fits == len(seen):
                ranked.append(Answer(f"if {meaning}", ["--photos", *rules]))
    return ranked[:6]


def _labels_of_one_photo(
    export: Export, labels: Column, photos: Column, row: Array
) -> dict[str, list[str]]:
    """Return the photos that have several labels, which may then be meant for different photos.

    A file that passed through a spreadsheet has `7` where the others have `007`, and that is no
    doubt unless one file has both.
    """
    is_shared = varies_within(photos.codes, labels.codes)[photos.codes]
    seen = pd.DataFrame(
        {
            "photo": photos.codes[is_shared],
            "label": labels.codes[is_shared],
            "file": export.files.codes[row[is_shared]],
        }
    )
    shared = {}
    for _, uses in seen.drop_duplicates().groupby("photo"):
        names = [labels.labels[code] for code in uses["label"].unique()]
        paths = {tuple(map(words_of, parts_of(name))) for name in names}
        is_respelt = len(paths) == 1 and uses["file"].is_unique
        if not is_respelt and not all(starmap(are_one_name, combinations(names, 2))):
            shared[photos.labels[uses["photo"].iloc[0]]] = names
    return shared


def _refuse_two_labels(
    export: Export, layout: Layout, reading: Reading, labels: Column, photos: Column, row: Array
) -> None:
    if not (shared := _labels_of_one_photo(export, labels, photos, row)):
        return
    sets = list(shared.values())[:50]
    problem = f"{export.name}: {some_of(map(repr, sets[0]))} all fit {next(iter(shared))!r}"
    patterns = telling_patterns(sets)[:8]
    if not (name := layout.stimulus_column):
        answers = [
            Answer(f"to leave out {each}", ["--ignore", f"{each.rstrip('*')}*"])
            for each in patterns
        ]
    else:
        chosen = [Condition.parse(text, export) for text in reading.where]
        chosen = [each for each in chosen if each.column == name and not each.is_negated]
        first_fits = (
            {next((c for c in chosen if c.fits(label)), None) for label in s} for s in sets
        )
        if any(each.value == "*" for each in chosen) or all(
            len(fits) == len(each) for fits, each in zip(first_fits, sets, strict=True)
        ):
            return  # each spelling was asked for by name
        patterns = patterns or sets[0]
        wheres = [["--where", f"{name}={each}"] for each in patterns]
        answers = [Answer(f"to use {p}", where) for p, where in zip(patterns, wheres, strict=True)]
        answers.append(Answer("to average them", ["--where", f"{name}=*"]))
    raise Question(problem, answers)


def _traits(
    export: Export, layout: Layout, reading: Reading, parts: Sequence[tuple[RatingColumn, Array]]
) -> Column:
    own = sorted({column.trait for column, _ in parts})
    if not (name := layout.trait_column):
        if reading.trait and len(own) > 1 and not reading.rating_columns:
            raise InputError(
                f"{export.name}: --trait names one trait, but the table has {some_of(own)}. Choose "
                "its columns with --rating-column"
            )
        names = [plain(reading.trait or c.trait or UNNAMED_TRAIT) for c, _ in parts]
        return Column.stacked(
            [Column.constant(n, len(p[1])) for n, p in zip(names, parts, strict=True)]
        )
    column = export.labelled(name)
    labels = [label for label in column.labels if not is_blank(label)]
    if name == FILE and names_traits_by_file(export):
        names = [words.trait_words(label)[0] for label in labels]
    else:
        names = words.trait_names(labels)
    short = dict(zip(labels, names, strict=True))
    column, found = column.relabelled(lambda label: short.get(label, "")), []
    for rated, rows in parts:
        part = column.take(rows)
        if "" in part.labels:
            raise Question(
                f"{export.place(rows[part.where(is_blank).argmax()])}: {name} is empty",
                [Answer("to leave out such rows", ["--where", f"{name}!="])],
            )
        if len(own) > 1 and rated.trait and not re.fullmatch(words.RATING, rated.trait):
            part = Column(part.codes, [f"{label} {rated.trait}" for label in part.labels])
        found.append(part)
    return Column.stacked(found)


def _raters(
    export: Export, layout: Layout, parts: Sequence[tuple[RatingColumn, Array]], row: Array
) -> Array | None:
    if layout.rater_column:
        column = export.columns[layout.rater_column].relabelled(plain)
        # A participant whose ID was left empty is still the only one in their file.
        unknown = len(column.labels) + (export.sessions or export.files).codes
        if not layout.stimulus_column:
            unknown = len(column.labels) + np.arange(len(export), dtype=np.int32)
        return np.where(column.where(is_blank), unknown, column.codes)[row]
    if not layout.stimulus_column:
        return row
    if any(column.rater for column, _ in parts) or len(parts) > len({c.trait for c, _ in parts}):
        return Column.stacked([Column.constant(c.rater or c.name, len(r)) for c, r in parts]).codes
    if export.sessions and len(export.sessions.labels) > 1:
        return export.sessions.codes[row]
    return None
