"""The sets of a design, what must be alike among them, and the faces that may join each."""

from collections.abc import Iterator
from copy import copy
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from face_impressions.errors import InputError
from face_impressions.numerics.arrays import Array
from face_impressions.tools.match.pool import Pool, Variable, as_text
from face_impressions.tools.match.problem import Constraint, Problem
from face_impressions.tools.match.roles import (
    CONTRAST,
    FREE,
    GROUPS,
    HELD,
    MATCHED,
    Request,
    assign_roles,
    demographic_of,
    freed_columns,
)

MOST_SETS = 36
# The column of the chosen faces that numbers the lists.
LIST = "list"
# In SDs: how far the sets may differ on a demographic that is held by default, and on a contrast
# where they are at the same level of it.
HELD_TOLERANCE, LEVEL_TOLERANCE = 0.25, 0.1
# A held trait differs by its whole tolerance only where that buys this much contrast.
HELD_PRICE = 0.05
# Mean squares may differ this many times as much as means, so that the spreads are alike too.
SPREAD_TOLERANCE = 5
# Groups that explain this share of a trait's variance cannot be made alike on it.
DEFINING_SHARE = 0.5
# How much a gap between lists counts, for a trait that the design controls and for any other.
CONTROLLED_WEIGHT, FREE_WEIGHT = 1.0, 0.5
LEVEL_NAMES = {
    2: ("high", "low"),
    3: ("high", "mid", "low"),
    4: ("highest", "high", "low", "lowest"),
    5: ("highest", "high", "mid", "low", "lowest"),
}


class Plan:
    """A design with a cell for each group at each combination of the contrasts' levels.

    `cells` is (cells, 1 + contrasts): each cell's group, then its levels, where 0 is the highest.
    A cell has a set for each list, and `sets` has the same columns with a row for each of those.
    `pool` is the `whole_pool` less the faces that lack a value which the design needs.
    """

    def __init__(self, pool: Pool, request: Request) -> None:
        self.whole_pool, self.request, self.held_within = pool, request, False
        self.roles = roles = assign_roles(pool, request)
        for column in (column for column, role in roles.items() if role != FREE):
            pool = pool.without(
                pool.columns[column].isna().to_numpy(), f"for no {pool.label(column)}"
            )
        if not len(pool.people):
            raise InputError("\n".join([f"{pool.source}: no face is left to choose", *pool.notes]))
        self.pool, self.variables = pool, cache(pool.variables)
        self.contrasts, self.by = self.columns(CONTRAST), self.columns(GROUPS)
        self.group, self.groups = _groups(pool, self.by)
        self.people_counts = pd.Series(pool.people).groupby(self.group).nunique().to_numpy()
        shape = (len(self.groups), *[request.levels] * len(self.contrasts))
        if (count := np.prod(shape) * request.lists) > MOST_SETS:
            raise InputError(f"this design has {count} sets; the most is {MOST_SETS}")
        if request.lists > 1 and roles.get(LIST, FREE) != FREE:
            raise InputError(f"--lists writes a column {LIST!r}, so rename yours")
        self.cells = np.array([*np.ndindex(shape)])
        self.sets = np.repeat(self.cells, request.lists, axis=0)
        scores = [pool.number(column).standardised() for column in self.contrasts]
        freed = freed_columns(pool, request)
        self.relative_contrasts = [each for each in self.contrasts if each in freed and self.by]
        for column, own in zip(self.contrasts, scores, strict=True):
            if column in self.relative_contrasts:
                own -= self._group_means(own)[self.group]
        self.scores = np.reshape(scores, (-1, len(self.group)))
        defining = [column for column in roles if self._defines_groups(column)]
        kinds = set(map(demographic_of, defining)) - {None}
        self._within = {*defining, *(each for each in roles if demographic_of(each) in kinds)}

    @property
    def sets_per_group(self) -> int:
        """The number of sets in each group."""
        return len(self.sets) // len(self.groups)

    @property
    def largest_size(self) -> int:
        """The size of the sets that would take everyone in the smallest group."""
        return int(self.people_counts.min()) // self.sets_per_group

    @property
    def least_contrast(self) -> float:
        """The smallest step between levels that will do."""
        return self.request.least_contrast if self.contrasts else -np.inf

    def with_held_within(self) -> "Plan":
        """Return the plan with demographics held alike within each group, but not between groups.

        The groups' levels may then differ as much as a held trait.
        """
        plan = copy(self)
        plan.held_within = True
        return plan

    def columns(self, role: str) -> list[str]:
        """Return the columns that have a role."""
        return [column for column, own in self.roles.items() if own == role]

    def group_gaps(self) -> dict[str, float]:
        """Return the contrasts on which groups are more than a step apart, with that gap in SDs."""
        gaps = (float(np.ptp(self._group_means(scores))) for scores in self.scores)
        step = max(self.least_contrast, LEVEL_TOLERANCE)
        return {each: gap for each, gap in zip(self.contrasts, gaps, strict=True) if gap > step}

    def set_names(self) -> list[str]:
        """Return names such as `female_low`, `high_list2` or `high_trustworthy_low_dominant`."""
        traits = [self.pool.perceived.get(column, column) for column in self.contrasts]
        suffixes = [f"_{trait}" if len(traits) > 1 else "" for trait in traits]
        levels = [
            [level + suffix for level in LEVEL_NAMES[self.request.levels]] for suffix in suffixes
        ]
        count = self.request.lists
        lists = [f"{LIST}{number + 1}" if count > 1 else "" for number in range(count)]
        return ["_".join(filter(None, parts)) for parts in product(self.groups, *levels, lists)]

    def is_compared_within_groups(self, column: str) -> bool:
        """Say whether a column is compared only among the sets of one group."""
        role = self.roles[column]
        is_loose = role == FREE or (role == HELD and self.held_within)
        return column in self._within or (is_loose and self.sets_per_group > 1)

    def cut_points(self) -> Iterator[Array]:
        """Yield (contrasts, levels − 1) borders between levels: by count, and then by width."""
        shares = np.arange(self.request.levels - 1, 0, -1) / self.request.levels
        yield np.quantile(self.scores, shares, axis=1).T
        if self.contrasts:
            low, high = np.quantile(self.scores, [0.05, 0.95], axis=1)[..., None]
            yield low + shares * (high - low)

    def candidates(self, cuts: Array, overlap: float) -> tuple[Array, Array]:
        """Pair each cell with the faces of its group within `overlap` SDs of its levels."""
        may_join = self.cells[:, :1] == self.group
        for scores, borders, levels in zip(self.scores, cuts, self.cells.T[1:], strict=True):
            edges = np.r_[np.inf, borders, -np.inf][:, None]
            may_join &= (scores <= edges[levels] + overlap) & (
                scores >= edges[levels + 1] - overlap
            )
        cells, faces = np.nonzero(may_join)
        return cells, faces

    def problem(self, cells: Array, faces: Array) -> Problem:
        """State the choice among some candidates."""
        levels, tolerance, size = self.cells.T[1:], self.request.tolerance, self.request.size
        alike = HELD_TOLERANCE if self.held_within else LEVEL_TOLERANCE
        constraints = [
            Constraint(scores[faces], np.c_[np.ones(len(own)), own], max(tolerance, alike))
            for scores, own in zip(self.scores, levels, strict=True)
        ]
        for column in (*self.columns(MATCHED), *self.columns(HELD)):
            pattern = np.ones((len(self.cells), 1))
            if self.is_compared_within_groups(column):
                pattern = np.eye(len(self.groups))[self.cells[:, 0]]
            for variable in self.variables(column):
                values = variable.standardised()[faces]
                if self.roles[column] == HELD:
                    constraints.append(Constraint(values, pattern, HELD_TOLERANCE, HELD_PRICE))
                elif variable.is_category:
                    # Counts that differ by under half a face are equal.
                    constraints.append(Constraint(variable.values[faces], pattern, 0.4 / size))
                else:
                    constraints.append(Constraint(values, pattern, tolerance))
                    constraints.append(Constraint(values**2, pattern, SPREAD_TOLERANCE * tolerance))
        anything = Constraint(np.zeros(len(faces)), np.ones((len(self.cells), 1)), 1)
        # Each contrast is the mean step from one level to the next.
        last = self.request.levels - 1
        signs = (levels == 0) * 1.0 - (levels == last)
        per_level = size * len(self.sets) / self.request.levels
        gains = self.scores[:, faces] * signs[:, cells] / (per_level * last)
        people = self.pool.people[faces]
        return Problem(cells, people, size, gains, constraints or [anything], self.request.lists)

    def list_traits(self, cells: Array, faces: Array, is_taken: Array) -> Array:
        """Return the (candidates, traits) on which the lists of a cell are to be alike, weighted.

        A trait that the design controls comes twice, the second time as its squared deviation from
        the cell's mean, so that the lists have the same spread too.
        """
        traits = [np.zeros(len(faces))]
        for column, role in self.roles.items():
            for variable in self.compared_variables(column):
                values = np.nan_to_num(variable.standardised()[faces])
                traits.append(values * (FREE_WEIGHT if role == FREE else CONTROLLED_WEIGHT))
                if role != FREE and not variable.is_category:
                    means = pd.Series(values[is_taken]).groupby(cells[is_taken]).mean().to_numpy()
                    traits.append((values - means[cells]) ** 2 * CONTROLLED_WEIGHT / 2)
        # Without a contrast to lose, likeness can count for more.
        return np.column_stack(traits) * (1 if self.contrasts else 2)

    def compared_variables(self, column: str) -> list[Variable]:
        """Return the numbers on which sets are compared. A contrast is never taken for codes."""
        if self.roles[column] == CONTRAST:
            return [self.pool.number(column)]
        return [] if self.roles[column] == GROUPS else self.variables(column)

    def _group_means(self, values: Array) -> Array:
        return pd.Series(values).groupby(self.group).mean().to_numpy()

    def _defines_groups(self, column: str) -> bool:
        for variable in self.variables(column) if self.by else []:
            explained = pd.Series(self._group_means(variable.values)[self.group]).var()
            if explained > DEFINING_SHARE * variable.sd**2:
                return True
        return False


def _groups(pool: Pool, by: list[str]) -> tuple[Array, list[str]]:
    """Return the number of each face's group, and the groups' names."""
    if not by:
        return np.zeros(len(pool.people), int), [""]
    group = pool.columns.groupby(by, observed=True).ngroup().to_numpy()
    values = pool.columns[by].iloc[np.unique(group, return_index=True)[1]]
    return group, ["_".join(map(as_text, row)) for row in values.itertuples(index=False)]
