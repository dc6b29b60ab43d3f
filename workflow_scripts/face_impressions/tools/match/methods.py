"""A paragraph for a paper on how the faces were chosen. It names columns, never their values."""

from collections.abc import Iterator

import pandas as pd

from face_impressions import __version__
from face_impressions.errors import in_a_series
from face_impressions.numerics.arrays import Array
from face_impressions.tools.match.accuracy import Accuracy
from face_impressions.tools.match.balance import closest_levels, overlapping_contrasts
from face_impressions.tools.match.plan import Plan
from face_impressions.tools.match.roles import FREE, HELD, MATCHED


def methods_of(plan: Plan, chosen: Array, balance: pd.DataFrame, accuracy: Accuracy) -> str:
    """Describe a design. The index of `balance` names the pool's column behind each row."""
    request, people = plan.request, len(set(plan.pool.people))
    pool = f"{len(chosen):,} faces" + (f" of {people:,} people" if people < len(chosen) else "")
    factors = (
        [f"{len(plan.groups)} groups by {in_a_series(_labels(plan, plan.by))}"] if plan.by else []
    )
    factors += [f"{request.levels} levels of {label}" for label in _labels(plan, plan.contrasts)]
    if request.lists > 1:
        factors.append(f"{request.lists} equivalent lists")
    sentences = [
        f"From a pool of {pool}, {len(plan.sets)} sets of {request.size:,} faces "
        f"({' × '.join(factors)}) were chosen with face-impressions {__version__}.",
        *_source(plan, accuracy),
        "Differences are given in standard deviations (SD) of the pool.",
        *_contrasts(plan, chosen, balance),
        *_likeness(plan, balance),
        *_largest_gap(plan, balance),
        _algorithm(plan),
    ]
    return " ".join(sentences)


def _labels(plan: Plan, columns: list[str]) -> list[str]:
    return [plan.pool.label(column) for column in columns]


def _source(plan: Plan, accuracy: Accuracy) -> Iterator[str]:
    if plan.pool.perceived and accuracy.is_predicted:
        model = f"the model {accuracy.version}" if accuracy.version else "a model"
        yield f"Perceived traits were predictions of raters' mean impressions, made by {model}."
    elif plan.pool.perceived:
        yield "[Say here whose ratings the perceived traits were.]"


def _contrasts(plan: Plan, chosen: Array, balance: pd.DataFrame) -> Iterator[str]:
    ends = "high and low" if plan.request.levels == 2 else "highest and lowest"
    for column, label in zip(plan.contrasts, _labels(plan, plan.contrasts), strict=True):
        yield f"The {ends} sets differed by {balance['difference'][column]:z.2f} SD in {label}."
        if column in plan.relative_contrasts:
            yield "These levels were relative to each group's own mean."
        if (gap := closest_levels(plan, chosen, column)[2]) < 0:
            yield f"One set's mean lay {-gap:.2f} SD below that of a set at a lower level."
    if overlapping := overlapping_contrasts(plan, chosen):
        yield f"The levels' ranges of {in_a_series(overlapping)} overlapped."


def _likeness(plan: Plan, balance: pd.DataFrame) -> Iterator[str]:
    """Give the largest gap that was reached on the matched columns, and on the held ones."""
    balance = balance.dropna(subset="difference")  # a group's only set has none to compare with
    for role, verb in ((MATCHED, "matched on"), (HELD, "held alike on")):
        compared = [column for column in plan.columns(role) if column in balance.index]
        for is_within, sets in ((False, "The sets"), (True, "Within each group, the sets")):
            columns = [c for c in compared if plan.is_compared_within_groups(c) == is_within]
            counted = [c for c in columns if role == MATCHED and plan.variables(c)[0].is_category]
            if numbers := [column for column in columns if column not in counted]:
                gap = balance.loc[numbers, "difference"].abs().max()
                yield (
                    f"{sets} were {verb} {in_a_series(_labels(plan, numbers))} (largest difference "
                    f"between two sets' means: {gap:.2f} SD)."
                )
            if counted:
                yield f"{sets} had equal numbers in each category of {in_a_series(counted)}."


def _largest_gap(plan: Plan, balance: pd.DataFrame) -> Iterator[str]:
    free = balance[(balance["role"] == FREE) & balance.index.isin(list(plan.pool.perceived))]
    if len(gaps := free.set_index("trait")["difference"].abs().dropna()):
        yield f"The largest gap on another trait was {gaps.max():.2f} SD, in {gaps.idxmax()}."


def _algorithm(plan: Plan) -> str:
    aims = []
    if plan.contrasts:
        aims.append("the largest contrast")
    if plan.request.lists > 1:
        aims.append("lists that were alike on all traits")
    aim = f"sought {in_a_series(aims)} within those limits" if aims else "met those limits"
    return (
        f"Linear programming shortlisted the faces, and a tabu search among them {aim}, taking no "
        "person twice."
    )
