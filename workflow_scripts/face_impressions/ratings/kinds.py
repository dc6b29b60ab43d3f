"""Noticing a column that splits one photo's ratings into kinds, which must not be averaged."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from face_impressions.errors import InputError, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.ratings import vocabulary as words
from face_impressions.ratings.export import FILE, Export
from face_impressions.ratings.layout import ABOUT_ONE_PHOTO, Layout, varies_within
from face_impressions.ratings.limits import MAX_TRAITS
from face_impressions.ratings.long_form import LongForm
from face_impressions.ratings.programs import qualtrics
from face_impressions.ratings.questions import Answer, Question
from face_impressions.ratings.repeats import REPEAT
from face_impressions.ratings.vocabulary import mentions
from face_impressions.tables.columns import Column
from face_impressions.tables.numbers import is_number

ENOUGH_RATINGS = 200_000
MOST_CODES = 12
# Kinds disagree if their true means would correlate under about 0.7, beyond all doubt.
DISAGREEMENT, P_VALUE = 0.4, 1e-6
_LIKELY_WANTED = r"end ?value|final|^response$|main|test|^faces?$|neutral"


@dataclass(frozen=True)
class _Sample:
    """All ratings of some of the photos. A `repeat` is one rater's ratings of one cell."""

    row: Array
    cell: Array
    trait: Array
    value: Array
    repeat: Array
    has_raters: bool


def refuse_mixed_kinds(
    export: Export, layout: Layout, form: LongForm, settled: Collection[str]
) -> None:
    """Ask about the first column that tells kinds apart, by its name, its values or the ratings.

    `settled` are the columns that the user has chosen rows by, or has said to ignore.
    """
    cell = form.cell
    if np.bincount(cell).max() < 2:
        return
    sample, rated = _sample(form, cell), {column.name for column in layout.columns}
    used = layout.used() - rated
    suspects = []
    for name in export.columns:
        if (
            name in used
            or name in settled
            or name == REPEAT
            or len(export.columns[name].labels) < 2
        ):
            continue
        if name in rated:
            # In a table without raters, a code for the kind can pass for a trait.
            if form.rater is None and _numbers_the_rows(export.columns[name], sample):
                suspects.append(name)
        elif layout.reasons.get(name) != ABOUT_ONE_PHOTO and (
            _splits(export, name, form, cell, sample, layout)
        ):
            suspects.append(name)
    if suspects:
        suspects.sort(key=lambda name: not _is_called_a_kind(export.spelt(name)))
        raise _which_kind(export, layout, form, suspects)
    if REPEAT in export.columns.keys() - used - set(settled):
        _refuse_unexplained_repeats(export, layout, form, sample)
    if form.rater is None:
        _refuse_repeated_means(export, form, cell, settled)


def _sample(form: LongForm, cell: Array) -> _Sample:
    kept = form.face % (len(cell) // ENOUGH_RATINGS + 1) == 0
    cells = pd.factorize(cell[kept])[0]
    repeat = cells
    if form.rater is not None:
        repeat = pd.factorize(cells * (int(form.rater.max()) + 1) + form.rater[kept])[0]
    by_trait = pd.Series(form.value[kept]).groupby(form.trait[kept])
    value = ((by_trait.obj - by_trait.transform("mean")) / by_trait.transform("std")).fillna(0)
    has_raters = form.rater is not None
    return _Sample(form.row[kept], cells, form.trait[kept], value.to_numpy(), repeat, has_raters)


def _splits(
    export: Export, name: str, form: LongForm, cell: Array, sample: _Sample, layout: Layout
) -> bool:
    column, spelt = export.labelled(name), export.spelt(name)
    if len(column.labels) > MAX_TRAITS and len(column.take(sample.row).labels) > MAX_TRAITS:
        return False
    kinds = column.take(sample.row)
    is_text = not all(map(is_number, filter(None, kinds.labels)))
    are_words = not any(re.search(r"\d", label) for label in kinds.labels)
    is_counter = mentions(spelt, words.COUNTER) and not are_words
    if name == FILE:
        is_one_each = (
            layout.rater_column
            and not varies_within(
                kinds.codes, export.columns[layout.rater_column].codes[sample.row]
            ).any()
        )
        is_plain = are_words and not (is_one_each or export.sessions)
    else:
        is_plain = (_is_called_a_kind(spelt) and (is_text or not words.trait_words(spelt))) or (
            export.program != qualtrics.PROGRAM and _has_values_of_kinds(kinds, spelt)
        )
    if is_plain and varies_within(cell, column.codes[form.row]).any():
        return True
    if len(kinds.labels) < 2 or (not is_text and len(kinds.labels) > MOST_CODES):
        return False
    is_about_raters = mentions(spelt, words.ABOUT_RATERS)
    could_explain = not is_counter and (sample.has_raters or not is_about_raters)
    if could_explain and _explains_repeats(kinds, sample):
        return True
    return not is_about_raters and _kinds_disagree(kinds.codes, sample)


def _is_called_a_kind(name: str) -> bool:
    is_kind = mentions(name, rf"({words.KIND})s?( ?(name|id|label|code))?$")
    return is_kind and not mentions(name, words.ABOUT_RATERS)


def _has_values_of_kinds(kinds: Column, name: str) -> bool:
    if mentions(name, words.ABOUT_RATERS) or len(kinds.labels) > MAX_TRAITS:
        return False
    short = [label for label in kinds.labels if len(label) < 40]
    known = sum(bool(mentions(x, words.KIND_VALUE) or words.trait_words(x)) for x in short)
    is_practice = any(mentions(x, "practice|training") for x in short)
    return is_practice or (known > 1 and 2 * known >= len(kinds.labels))


def _explains_repeats(kinds: Column, sample: _Sample) -> bool:
    """Say whether the column differs where one rater seems to rate one photo twice."""
    sizes = np.bincount(sample.repeat)
    if (sizes > 1).sum() < 3 or 3 * len(kinds.labels) > len(sample.row):
        return False
    if sample.has_raters:
        return bool(varies_within(sample.repeat, kinds.codes)[sizes > 1].mean() > 0.75)
    return len(np.unique(sample.repeat * len(kinds.labels) + kinds.codes)) == len(sample.row)


def _numbers_the_rows(column: Column, sample: _Sample) -> bool:
    kinds, sizes = column.take(sample.row), np.bincount(sample.repeat)
    is_few = len(kinds.labels) <= sizes.max() and len(sizes) >= 10
    return is_few and _explains_repeats(kinds, sample)


def _kinds_disagree(kind: Array, sample: _Sample) -> bool:
    """Test the interaction of photo and kind against the spread of raters within a kind."""
    table = pd.DataFrame(
        {"cell": sample.cell, "trait": sample.trait, "kind": kind, "y": sample.value}
    )
    if sample.has_raters:
        table = table[~pd.Series(sample.repeat * (kind.max() + 1) + kind).duplicated()]
    by_kind = table.groupby(["trait", "kind"])["y"]
    table = table.assign(y=table["y"] - by_kind.transform("mean"))
    parts, cells = table.groupby(["cell", "kind"])["y"], table.groupby("cell")["y"]
    part_mean, cell_mean = parts.transform("mean"), cells.transform("mean")
    df_within, df_between = len(table) - parts.ngroups, parts.ngroups - cells.ngroups
    if min(df_within, df_between) < 10:
        return False
    within = max(((table["y"] - part_mean) ** 2).sum() / df_within, 1e-9)
    between = ((part_mean - cell_mean) ** 2).sum() / df_between
    interaction = (between - within) * parts.ngroups / len(table)
    shared = cell_mean.var() - between * cells.ngroups / len(table)
    is_large = interaction > max(DISAGREEMENT * shared, 0.05)
    return bool(is_large and fdtrc(df_between, df_within, between / within) < P_VALUE)


def _which_kind(export: Export, layout: Layout, form: LongForm, suspects: list[str]) -> Question:
    name = suspects[0]
    kinds = export.labelled(name).take(form.row)
    counts = dict(zip(kinds.labels, np.bincount(kinds.codes).tolist(), strict=True))
    values = sorted(counts, key=lambda v: (not re.search(_LIKELY_WANTED, v.lower()), -counts[v]))
    answers = [
        Answer(f"to use only {value[:60]!r}", ["--where", f"{name}={value}"])
        for value in values[:6]
    ]
    if not layout.trait_column:
        as_traits = Answer("if each is a trait", ["--trait-column", name])
        are_traits = 2 * sum(bool(words.trait_words(value)) for value in values) >= len(values)
        answers.insert(0 if are_traits else len(answers), as_traits)
    if form.rater is None and form.sd is None:
        as_raters = Answer("if each is a rater", ["--rater-column", name])
        answers.insert(0 if len(values) > 6 else len(answers), as_raters)
    if layout.stimulus_column and len(values) > 2 and export.holds_numbers(name):
        rated = dict.fromkeys([*(column.name for column in layout.columns), name])
        answers.append(Answer("if it holds ratings", ["--rating-column", *rated]))
    if form.sd is None:
        twins = [
            other
            for other in suspects
            if not varies_within(kinds.codes, export.columns[other].codes[form.row]).any()
        ]
        answers.append(Answer("to average over it", ["--ignore", *twins]))
    what = "the file" if name == FILE else f"the column {name!r}"
    shown = some_of(repr(value[:40]) for value in values)
    return Question(f"{export.name}: {what} splits a photo's ratings into {shown}", answers)


def _refuse_unexplained_repeats(
    export: Export, layout: Layout, form: LongForm, sample: _Sample
) -> None:
    """A second rating is a repeat if a column such as `block` says so, or if it agrees.

    Programs that run experiments often leave the question out, so there agreement is not enough.
    """
    for name, column in export.columns.items():
        is_few = name not in (REPEAT, *layout.used()) and 1 < len(column.labels) <= MOST_CODES
        if is_few and _explains_repeats(column.take(sample.row), sample):
            return
    turn = export.columns[REPEAT].codes[sample.row]
    if (export.program and np.mean(turn > 0) > 0.25) or _kinds_disagree(turn, sample):
        answers = _which_kind(export, layout, form, [REPEAT]).answers
        raise Question(
            f"{export.name}: raters rate a photo more than once, and no column says whether they "
            f"were asked the same question. The column {REPEAT!r} numbers their turns",
            [answer for answer in answers if "--rating-column" not in answer.options],
        )


def _refuse_repeated_means(
    export: Export, form: LongForm, cell: Array, settled: Collection[str]
) -> None:
    """Where nearly every photo has one row, a second is a mistake and not another rater."""
    sizes = np.bincount(cell)
    has_sds = form.sd is not None and not np.isnan(form.sd).all()
    if has_sds or ((sizes == 1).sum() >= 0.9 * (sizes > 0).sum() and not settled):
        repeated = np.flatnonzero(cell == (sizes > 1).argmax())
        first, second = form.row[repeated[:2]]
        raise InputError(
            f"{export.place(second)}: {form.labels[form.face[repeated[0]]]!r} has a row already "
            f"({export.place(first)}). Remove one, or choose rows with --where"
        )
