"""Tables in which a column names the photos: a row a trial, or a row a photo."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from face_impressions.errors import InputError, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.ratings import vocabulary as words
from face_impressions.ratings.export import FILE, Export, rating_in
from face_impressions.ratings.layout import FEWEST_MATCHES, Layout, RatingColumn, varies_within
from face_impressions.ratings.questions import Answer, Question
from face_impressions.ratings.vocabulary import is_called, mentions, spaced
from face_impressions.tables.columns import is_blank
from face_impressions.tables.numbers import as_number

_STATISTICS = {"sd": words.SD, "standard_error": words.STANDARD_ERROR, "count": words.COUNT}
# Above this, the numbers of a trial are milliseconds or pixels.
LARGEST = 150
_PARTS_OF_COMPONENTS = rf"{words.RATING}|slider|keys?|kb|keyboard|scale|button|pressed|press"


def find_identity_column(export: Export, names: Sequence[str], photos: Array) -> str | None:
    found = [
        name
        for name in names
        if is_called(name, words.IDENTITY)
        and len(export.sample(name)) > 1  # a `model` that never changes is the one that scored them
        and not varies_within(photos, export.columns[name].codes).any()
    ]
    return found[0] if len(found) == 1 else None


def rating_columns(
    export: Export,
    names: Sequence[str],
    layout: Layout,
    chosen: Sequence[str],
    wanted: Sequence[str],
    is_one_trait: bool,
) -> list[RatingColumn]:
    """Return the `chosen` columns or else those that seem to hold ratings, and the `wanted` ones.

    The layout is given a reason for each column of numbers that is passed over.
    """
    numeric = [
        name
        for name in names
        if export.holds_numbers(
            name, dressed=name in export.responses or is_called(name, words.RATING)
        )
    ]
    described = {
        name: _with_statistics(export, name, numeric) for name in [*numeric, *chosen, *wanted]
    }
    beside = {n for c in described.values() for n in (c.sd, c.standard_error, c.count)}
    candidates = [described[name] for name in numeric if name not in beside]
    if chosen:
        columns = [described[name] for name in chosen if name not in beside]
        columns = _by_rater(export, columns, layout) or columns
    elif wanted and not layout.trait_column:
        columns = []
    else:
        columns = _likely_ratings(export, candidates, layout)
    columns += [described[name] for name in wanted if name not in {c.name for c in columns}]
    if not columns:
        raise InputError(
            f"{export.name}: no column of ratings was found on the rows that name a photo; its "
            f"numbers are in {some_of(numeric) or 'no column'}. Name one with --rating-column"
        )
    traits = {column.trait for column in columns if column.name not in wanted}
    if layout.trait_column and len(traits) > 1 and not chosen:
        filled = [~export.columns[column.name].where(is_blank) for column in columns]
        if np.sum(filled, axis=0).max() > 1:
            raise _which_column(export, columns)
        columns = [replace(column, trait="") for column in columns]  # one column for each loop
    elif not (chosen or wanted):
        columns = _unless_raters(export, columns, layout, is_one_trait)
    return _with_shared_statistics(columns, numeric)


def _likely_ratings(
    export: Export, columns: list[RatingColumn], layout: Layout
) -> list[RatingColumn]:
    def drop(unlikely: Sequence[RatingColumn], reason: str) -> None:
        """The last candidates are never dropped, as something must be the ratings."""
        if len(unlikely) < len(columns):
            for column in unlikely:
                layout.reasons[column.name] = reason
                columns.remove(column)

    drop([c for c in columns if len(export.sample(c.name)) == 1], "the same number throughout")
    if responses := [column for column in columns if column.name in export.responses]:
        # An experiment may work out the rating from the response, and save both.
        own = [c for c in columns if c not in responses and is_called(c.name, words.RATING)]
        if own and len(rivals := _without_copies(export, own + responses)) > 1:
            raise _which_column(export, rivals)
        return _named_after_components(own[:1] or responses)
    if by_rater := _by_rater(export, columns, layout):
        means = [c for c in columns if is_called(c.trait, words.MEAN)]
        if means and not _has_row_means(
            export, [*means[:1], *(replace(c, trait="") for c in by_rater)]
        ):
            raise _which_column(export, [*means, *by_rater])  # they may count each step's raters
        return by_rater
    if not export.has_header and len(columns) > 1:
        raise _which_column(export, columns)
    for column in [column for column in columns if _is_bookkeeping(export, column.name)]:
        layout.reasons[column.name] = "IDs, times, counts or codes"
        columns.remove(column)
    plain = _without_copies(export, [c for c in columns if is_called(c.trait, words.RATING)])
    has_bare_sd = any(is_called(name, words.SD) for name in export.columns)
    if not plain and (has_bare_sd or layout.trait_column or _has_row_means(export, columns)):
        plain = [c for c in columns if is_called(c.trait, words.MEAN)]
    if len(plain) > 1:
        raise _which_column(export, plain)
    if plain:
        drop([c for c in columns if c not in plain], f"numbers beside {plain[0].name!r}")
    if sum(bool(column.sd or column.standard_error) for column in columns) > 1:
        bare = [c for c in columns if not (c.sd or c.standard_error) and c.trait == c.name]
        drop(bare, "no SD, where other columns have one")
    assert layout.stimulus_column
    photos = export.columns[layout.stimulus_column].codes
    if len(export) >= 2 * (photos.max() + 1):
        drop(_constant_within(export, columns, photos), "the same in all rows of a photo")
        drop([c for c in columns if _typical(export, c) > LARGEST], "too large to be ratings")
    raters = export.columns.get(layout.rater_column or FILE)
    if raters and len(export) >= FEWEST_MATCHES * len(raters.labels):
        drop(_constant_within(export, columns, raters.codes), "the same in all rows of a rater")
    generic = rf"(({_PARTS_OF_COMPONENTS}|{words.MEAN})s? ?)+"
    if len(columns) == 1 and (
        not export.has_header or re.fullmatch(generic, spaced(columns[0].trait))
    ):
        return [replace(columns[0], trait="")]
    return columns


def _unless_raters(
    export: Export, columns: list[RatingColumn], layout: Layout, is_one_trait: bool
) -> list[RatingColumn]:
    """In a row a photo, whole numbers under names such as `anna` and `ben` are no mean ratings."""
    assert layout.stimulus_column
    names = [column.name for column in columns]
    if (
        len(names) < 3
        or len(export) > len(export.columns[layout.stimulus_column].labels)
        or any(column.rater or words.trait_words(column.name) for column in columns)
        or not all(_are_whole(export, name) for name in names)
    ):
        return columns
    if is_one_trait:
        return [RatingColumn(name, rater=name) for name in names]
    raise Question(
        f"{export.name}: the columns {some_of(names)} could be raters or traits",
        [
            Answer("if each is a rater", ["--trait", "rating"]),
            Answer("if each is a trait", ["--rating-column", *names]),
        ],
    )


def _without_copies(export: Export, columns: Sequence[RatingColumn]) -> list[RatingColumn]:
    def content(column: RatingColumn) -> bytes:
        cells = export.columns[column.name]
        return np.array([*map(rating_in, cells.labels)])[cells.codes].tobytes()

    if len(columns) < 2:
        return list(columns)
    return list({content(column): column for column in reversed(columns)}.values())[::-1]


def _typical(export: Export, column: RatingColumn) -> float:
    return float(np.nanmedian([*map(rating_in, export.sample(column.name))]))


def _are_whole(export: Export, name: str) -> bool:
    return not any(as_number(label) % 1 > 0 for label in export.sample(name))


def _is_bookkeeping(export: Export, name: str) -> bool:
    spelt = export.spelt(name)
    if mentions(spelt, rf"({words.RATING}|{words.MEAN})$") and not mentions(spelt, words.COUNTER):
        return False
    is_code = is_called(spelt, f"{words.KIND}|{words.STIMULUS}") and not words.trait_words(spelt)
    return mentions(spelt, words.BOOKKEEPING) or (is_code and _are_whole(export, name))


def _constant_within(
    export: Export, columns: Sequence[RatingColumn], groups: Array
) -> list[RatingColumn]:
    return [c for c in columns if not varies_within(groups, export.columns[c.name].codes).any()]


def _has_row_means(export: Export, columns: Sequence[RatingColumn]) -> bool:
    """Say whether a column called `mean` is the mean of the others, rather than meanness."""
    is_mean = np.array([is_called(column.trait, words.MEAN) for column in columns], bool)
    if is_mean.sum() != 1 or len(columns) < 3:
        return False
    cells = [[export.columns[c.name][row] for c in columns] for row in range(min(200, len(export)))]
    values = np.ma.masked_invalid([[*map(as_number, row)] for row in cells])
    return bool((abs(values[:, ~is_mean].mean(axis=1) - values[:, is_mean][:, 0]) <= 0.051).all())


def _with_statistics(export: Export, name: str, numeric: Sequence[str]) -> RatingColumn:
    """Find `warm_sd` and `warm_n` beside `warm` or `warm_mean`."""
    whole = spaced(export.spelt(name))
    stem = re.sub(rf"^({words.MEAN}) | ({words.MEAN})$", "", whole, count=1)
    others = {spaced(export.spelt(other)): other for other in numeric if other != name}
    found = {
        role: next(
            (
                other
                for text, other in others.items()
                if stem in text and re.fullmatch(f"({ends}) {stem}|({stem}|{whole}) ({ends})", text)
            ),
            None,
        )
        for role, ends in _STATISTICS.items()
    }
    # Without an SD beside it, the `m` of `warm_m` may well stand for male raters.
    is_mean = stem != whole and (found["sd"] or not mentions(whole, "m"))
    affix = rf"[\W_]*({words.MEAN})\W*$" if whole.startswith(stem) else rf"^({words.MEAN})[\W_]*"
    trait = re.sub(affix, "", name) if is_mean else name
    return RatingColumn(name, trait, **found)


def _with_shared_statistics(
    columns: list[RatingColumn], numeric: Sequence[str]
) -> list[RatingColumn]:
    """A bare `n` counts the raters of every trait, but a bare `sd` fits only a lone column."""
    for role, ends in _STATISTICS.items():
        bare = [name for name in numeric if re.fullmatch(ends, spaced(name))]
        if len(bare) == 1 and (role == "count" or len(columns) == 1):
            columns = [
                c if getattr(c, role) or c.rater else replace(c, **{role: bare[0]}) for c in columns
            ]
    return columns


def _by_rater(
    export: Export, columns: Sequence[RatingColumn], layout: Layout
) -> list[RatingColumn]:
    """Return the columns numbered by rater, as `R1`, `rater_1` or `warm_rater_1`, if any are."""
    if layout.rater_column:
        return []
    named = rf"(?:(.*) )?(?:{words.RATER}|r) (\d+)(?: (.*))?"
    numbered = rf"(?:({words.RATING}|{words.TRAIT_WORD}) |[a-pr-z] )?(\d+)"
    found = []
    for column in columns:
        text = spaced(export.spelt(column.name))
        if parts := re.fullmatch(named, text):
            trait = " ".join(filter(None, [parts[1], parts.groups()[-1]]))
            if not mentions(trait, words.BOOKKEEPING):
                found.append(RatingColumn(column.name, trait, rater=parts.groups()[-2]))
        elif parts := re.fullmatch(numbered, text):
            found.append(RatingColumn(column.name, parts[1] or "", rater=parts.groups()[-1]))
    sizes = Counter(column.trait for column in found)
    is_plain = any(mentions(column.name, words.RATER) for column in found)
    return found if found and min(sizes.values()) >= (2 if is_plain else 3) else []


def _named_after_components(columns: Sequence[RatingColumn]) -> list[RatingColumn]:
    """`warm_slider.response` holds ratings of `warm`."""
    short = [
        "_".join(
            w for w in re.split(r"[\W_]+", c.name) if not re.fullmatch(_PARTS_OF_COMPONENTS, w)
        )
        for c in columns
    ]
    if len(columns) == 1:
        return [replace(columns[0], trait="" if re.fullmatch(r"q?\d*", short[0]) else short[0])]
    if all(map(str.isidentifier, short)) and len(set(short)) == len(short):
        return [replace(column, trait=name) for column, name in zip(columns, short, strict=True)]
    return list(columns)


def _which_column(export: Export, columns: Sequence[RatingColumn]) -> Question:
    names = [column.name for column in columns]
    answers = [Answer(f"if it is {name}", ["--rating-column", name]) for name in names[:6]]
    answers.append(Answer("to read each as a trait of its own", ["--rating-column", *names]))
    if not export.has_header:
        pooled = ["--rating-column", *names, "--trait", "rating"]
        answers.insert(0 if len(names) > 2 else len(answers), Answer("if each is a rater", pooled))
    return Question(f"{export.name}: {some_of(names)} could hold the ratings", answers)
