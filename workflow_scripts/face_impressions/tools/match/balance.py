"""How far the chosen sets differ on every column of the pool."""

import numpy as np
import pandas as pd

from face_impressions.errors import InputError
from face_impressions.numerics.arrays import Array
from face_impressions.tools.match.plan import Plan
from face_impressions.tools.match.pool import Variable


def balance_table(plan: Plan, chosen: Array) -> pd.DataFrame:
    """Return a row for each trait and category, with each set's mean and SD, by the pool's column.

    `difference` is in SDs of the pool. For a contrast it is the highest level less the lowest, and
    for anything else the largest gap between two sets that are compared. `unmatched` is the same
    for the faces that are simply the most extreme on the contrasts. `between_groups` is the largest
    gap between the groups of `--by`, and `between_lists` that between two lists of one cell.
    """
    names, extremes, lists = plan.set_names(), _extremes(plan), plan.request.lists
    rows, columns = [], []
    for column, role in plan.roles.items():
        for variable in plan.compared_variables(column):
            row: dict[str, object] = {"trait": variable.label, "role": role}
            values = pd.Series(variable.values)
            for number, name in enumerate(names):
                own = values[chosen == number]
                row |= {f"{name}_mean": own.mean(), f"{name}_sd": own.std()}
            means = _means(variable, chosen, len(names))
            unmatched = _means(variable, extremes, len(plan.cells)).repeat(lists)
            row["difference"] = _difference(plan, column, means)
            row["unmatched"] = _difference(plan, column, unmatched)
            if plan.by:
                groups = _means(variable, np.where(chosen < 0, -1, plan.group), len(plan.groups))
                row["between_groups"] = pd.Series(groups).max() - pd.Series(groups).min()
            if lists > 1 and len(plan.cells) > 1:
                row["between_lists"] = np.ptp(means.reshape(-1, lists), axis=1).max()
            rows.append(row)
            columns.append(column)
    if not rows:
        raise InputError(f"{plan.pool.source}: no column holds a trait to compare the sets on")
    return pd.DataFrame(rows, columns)


def closest_levels(plan: Plan, chosen: Array, column: str) -> tuple[str, str, float]:
    """Return the two sets at different levels of a contrast whose means are least apart.

    The first is at the higher level. Their gap, in SDs, is negative if it lies below the second.
    """
    names, levels = plan.set_names(), plan.sets[:, 1 + plan.contrasts.index(column)]
    means = _means(plan.pool.number(column), chosen, len(names))
    gaps = np.where(levels[:, None] < levels, means[:, None] - means, np.inf)
    higher, lower = divmod(int(gaps.argmin()), len(names))
    return names[higher], names[lower], float(gaps.min())


def overlapping_contrasts(plan: Plan, chosen: Array) -> list[str]:
    """Return the contrasts on which some face scores above a face of a higher level."""
    taken, overlapping = chosen >= 0, []
    for column, scores, levels in zip(plan.contrasts, plan.scores, plan.sets.T[1:], strict=True):
        ends = pd.Series(scores[taken]).groupby(levels[chosen[taken]]).agg(["min", "max"])
        if (ends["max"].shift(-1) > ends["min"]).any():
            overlapping.append(plan.pool.label(column))
    return overlapping


def _means(variable: Variable, numbers: Array, count: int) -> Array:
    """Return the mean, in SDs, of the faces with each number from 0."""
    is_taken = numbers >= 0
    means = pd.Series(variable.values[is_taken]).groupby(numbers[is_taken]).mean()
    return means.reindex(range(count)).to_numpy() / variable.sd


def _difference(plan: Plan, column: str, means: Array) -> float:
    if column in plan.contrasts:
        levels = plan.sets[:, 1 + plan.contrasts.index(column)]
        return float(means[levels == 0].mean() - means[levels == levels.max()].mean())
    blocks = plan.sets[:, 0] if plan.is_compared_within_groups(column) else np.zeros(len(means))
    gaps = (means[:, None] - means)[np.triu(blocks[:, None] == blocks, 1)]
    gaps = gaps[~np.isnan(gaps)]
    return float(gaps[abs(gaps).argmax()]) if len(gaps) else np.nan


def _extremes(plan: Plan) -> Array:
    """Fill each cell with the faces that best fit its levels, with no regard to balance."""
    chosen, last = np.full(len(plan.group), -1), plan.request.levels - 1
    size = plan.request.size * plan.request.lists
    ranks = pd.DataFrame(plan.scores.T).rank(pct=True).to_numpy()
    for number, (group, *levels) in enumerate(plan.cells if plan.contrasts else []):
        free = np.flatnonzero((plan.group == group) & (chosen < 0))
        distances = ((ranks[free] - (1 - np.array(levels) / last)) ** 2).sum(axis=1)
        chosen[free[distances.argsort(kind="stable")[:size]]] = number
    return chosen
