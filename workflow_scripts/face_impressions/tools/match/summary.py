"""What `impressions match` prints about the sets that it chose."""

from collections.abc import Iterator
from typing import cast

import pandas as pd

from face_impressions.errors import in_a_series, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.tools.match.accuracy import Accuracy
from face_impressions.tools.match.advice import closing_a_gap
from face_impressions.tools.match.balance import closest_levels, overlapping_contrasts
from face_impressions.tools.match.plan import HELD_TOLERANCE, Plan
from face_impressions.tools.match.roles import (
    CONTRAST,
    DEMOGRAPHICS,
    FREE,
    HELD,
    demographic_of,
)

# So many gaps are printed, if they reach this many SDs.
GAPS_SHOWN, SMALL_GAP = 5, 0.1
# The sets' means are printed if their names fit in this many characters.
ROOM_FOR_MEANS = 48
DIFFERENCES = ("difference", "unmatched", "between_groups", "between_lists")


def summary_of(plan: Plan, chosen: Array, balance: pd.DataFrame, accuracy: Accuracy) -> str:
    """Describe a design. The index of `balance` names the pool's column behind each row."""
    controlled = balance[balance["role"] != FREE]
    paragraphs = [
        [*plan.pool.notes, f"Chose {len(plan.sets)} sets of {plan.request.size:,} faces."],
        [_table(plan, controlled)] if len(controlled) else [],
        _legend(plan, chosen),
        _inverted_levels(plan, chosen),
        _for_raters(plan, controlled, accuracy),
        _unlike_the_pool(plan, chosen),
        _remaining_gaps(plan, balance[balance["role"] == FREE]),
    ]
    return "\n\n".join(filter(None, map("\n".join, paragraphs)))


def _table(plan: Plan, rows: pd.DataFrame) -> str:
    means = {f"{name}_mean": name for name in plan.set_names()}
    means = means if len("  ".join(means.values())) <= ROOM_FOR_MEANS else {}
    shown = rows.reindex(columns=["trait", "role", *means, *DIFFERENCES]).rename(columns=means)
    shown = shown.dropna(axis=1, how="all")
    return shown.to_string(index=False, float_format="{:z.2f}".format, na_rep="")


def _legend(plan: Plan, chosen: Array) -> Iterator[str]:
    yield f"Differences are in SDs of the {len(chosen):,} faces to choose from."
    if plan.contrasts:
        yield "`unmatched` is what simply taking the most extreme faces would give."
    if plan.columns(HELD):
        yield f"`held` traits stay within {HELD_TOLERANCE} SD unless --free names them."
    if lacking := set(DEMOGRAPHICS).difference(map(demographic_of, plan.roles)):
        yield f"The table has no {' or '.join(sorted(lacking))}, so the sets may differ there."
    if plan.held_within:
        yield "The groups could not be made alike, so see `between_groups`."
    if overlapping := overlapping_contrasts(plan, chosen):
        yield f"To balance the sets, their ranges of {some_of(overlapping)} overlap."


def _inverted_levels(plan: Plan, chosen: Array) -> Iterator[str]:
    """Warn of levels that are the wrong way round, or no further apart than a held trait may be."""
    for column in plan.contrasts:
        higher, lower, gap = closest_levels(plan, chosen, column)
        if gap < HELD_TOLERANCE:
            place = f"{-gap:.2f} SD below" if gap < 0 else f"only {gap:.2f} SD above"
            advice = "Do not treat those as a higher and a lower level."
            if column in plan.relative_contrasts:
                advice = (
                    "Each level is relative to its group, so compare levels within a group only."
                )
            yield (
                f"Warning: the set {higher} lies {place} the set {lower} in "
                f"{plan.pool.label(column)}. {advice}"
            )


def _for_raters(plan: Plan, controlled: pd.DataFrame, accuracy: Accuracy) -> Iterator[str]:
    """Say what the model's error does to the gaps, or why that cannot be said."""
    is_perceived = controlled.index.isin(list(plan.pool.perceived))
    rows, own = controlled[is_perceived], controlled[~is_perceived]
    if len(rows) and not accuracy.is_predicted:
        yield (
            "The table names no model, so its scores are taken for your own ratings, to which a "
            "model's error does not apply. New raters will still see somewhat smaller contrasts "
            "and looser matches."
        )
    elif len(rows) and not accuracy.checked_on:
        model = f"the model {accuracy.version}" if accuracy.version else "the table's model"
        yield (
            f"What raters will see is unknown, since the accuracy of {model} is not at hand. "
            "--model takes the folder of a study's model."
        )
    elif len(rows):
        yield from _expected_gaps(plan, rows.dropna(subset="for_raters"), accuracy)
        if len(unknown := rows["trait"][rows["model_r"].isna()]):
            yield (
                f"What raters will see is unknown for {in_a_series(unknown)}, where the model was "
                f"never checked on {accuracy.checked_on}."
            )
    if accuracy.is_predicted and len(named := own.index[own["role"] != HELD].unique()):
        yield f"The model's error does not apply to your own {in_a_series(named)}."


def _expected_gaps(plan: Plan, rows: pd.DataFrame, accuracy: Accuracy) -> Iterator[str]:
    if not len(rows):
        return
    yield f"A cautious guide to what raters will see, from the errors on {accuracy.checked_on}:"
    for row in rows[rows["role"] == CONTRAST].itertuples():
        least = f"and probably no less than {row.for_raters_limit:z.1f}"
        if cast(float, row.for_raters_limit) < 0.05:
            least = "but with so few faces it may vanish or reverse"
        yield f"  Expect a gap of about {row.for_raters:z.1f} SD in {row.trait}, {least}."
    alike = rows[rows["role"] != CONTRAST]
    traits = alike["trait"].mask(alike["role"] == HELD, "a held trait")
    for trait, limits in alike["for_raters_limit"].groupby(traits.to_numpy(), sort=False):
        is_within = any(map(plan.is_compared_within_groups, limits.index))
        sets = "Two sets of one group" if is_within else "Two sets"
        yield f"  {sets} may differ by up to {limits.max():.1f} SD in {trait}."


def _unlike_the_pool(plan: Plan, chosen: Array) -> Iterator[str]:
    """Sets are easiest to make alike without the faces of small groups."""
    shifts = {
        variable.label: float(variable.standardised()[chosen >= 0].mean())
        for column in plan.columns(HELD)
        for variable in plan.variables(column)
    }
    largest = sorted(shifts, key=lambda label: -abs(shifts[label]))[:GAPS_SHOWN]
    if named := [f"{k} ({shifts[k]:+.2f})" for k in largest if abs(shifts[k]) > HELD_TOLERANCE]:
        yield f"As a whole, the chosen faces differ from the pool in {in_a_series(named)}."


def _remaining_gaps(plan: Plan, free: pd.DataFrame) -> Iterator[str]:
    if plan.by and plan.sets_per_group > 1:  # the other gaps are then within the groups
        apart = free[free["between_groups"] >= HELD_TOLERANCE].nlargest(
            GAPS_SHOWN, "between_groups"
        )
        if gaps := [f"{row.trait} ({row.between_groups:.2f})" for row in apart.itertuples()]:
            yield f"The groups differ most in {', '.join(gaps)}."
    free = free[free["difference"].abs() >= SMALL_GAP]
    free = free.sort_values("difference", key=abs, ascending=False, kind="stable")
    is_perceived = free.index.isin(list(plan.pool.perceived))
    for where, rows in (("", free[is_perceived]), (" in your columns", free[~is_perceived])):
        if gaps := [f"{row.trait} ({row.difference:+z.2f})" for row in rows.itertuples()]:
            yield f"The largest gaps that remain{where}: {', '.join(gaps[:GAPS_SHOWN])}."
    if len(free):
        yield closing_a_gap(plan, list(free.index.unique()))
