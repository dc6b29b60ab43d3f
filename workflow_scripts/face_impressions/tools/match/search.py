"""Choosing whole faces by tabu search, which swaps one face at a time.

A swap may break a constraint, at a penalty. Each penalty grows while its constraint is broken and
shrinks while it is met, so the search runs along the edge of what is allowed.

One rounding error can send the search down another path. So it leaves no inexact sum to the BLAS,
whose order of adding depends on the processor, and it breaks ties by the candidates' order.
"""

from dataclasses import dataclass

import numpy as np

from face_impressions.numerics.arrays import Array
from face_impressions.tools.match.problem import WEIGHT_OF_SUM, Problem

# Limits on steps, not on time, give the same sets on any machine.
MOST_STEPS, PATIENCE, EVENING_STEPS = 14_000, 6_000, 3_000
# Each step estimates about this many swaps, and works the best few of them out exactly.
ESTIMATED, WORKED_OUT = 12_000, 48
MOST_LEAVING = 12
GROWTH, DECAY = 1.01, 0.997
SMALLEST_PENALTY, LARGEST_PENALTY, PENALTY_RANGE = 1e-6, 0.3, 15
TABU_STEPS = (2, 10)
# Two whole numbers of so many bits have a product that floats hold, and 2,000 of those a sum.
EXACT_BITS = 21


@dataclass(frozen=True)
class Selection:
    """The number of each candidate's set, or −1 if it is not taken, and the smallest contrast."""

    sets: Array
    contrast: float


def within_reach(problem: Problem, ranking: Array) -> Array:
    """Return the part of a ranking that the search would ever look at, in its order."""
    count = ESTIMATED // min(problem.size, MOST_LEAVING) + problem.cell_count * problem.cell_size
    is_kept = np.isin(ranking, problem.leading(ranking, count))
    return ranking[is_kept | (_first_of_each_cell(problem.among(ranking)) >= 0)]


def search(problem: Problem, least: float, good_enough: float, steps: int) -> Selection | None:
    """Return the best choice that was found, or None if none met the constraints.

    The search starts from the first candidates, and ends early once the smallest contrast is
    `good_enough`. Whether it reaches the `least` contrast counts before all else. A longer search
    begins as a shorter one does, so it reaches that contrast whenever the shorter one does.
    """
    start = _first_of_each_cell(problem)
    if (start >= 0).sum() < problem.cell_count * problem.cell_size:
        return None
    return _State(problem, start, np.zeros((len(start), 0))).run(least, good_enough, steps)


def even_out(problem: Problem, start: Selection, traits: Array, least: float) -> Selection:
    """Make the lists of each cell more alike on `traits`, (candidates, traits), within the limits.

    The mean square by which the lists' means differ from their cell's is a cost, in SDs of
    contrast. So the scale of a trait says how much it matters.
    """
    return _State(problem, start.sets, traits).run(least, None, EVENING_STEPS) or start


def _first_of_each_cell(problem: Problem) -> Array:
    """Deal each cell's first candidates out to its lists."""
    sets, sizes, seen = np.full(len(problem.cells), -1), [0] * problem.cell_count, set()
    for candidate, (cell, person) in enumerate(zip(problem.cells, problem.people, strict=True)):
        if sizes[cell] < problem.cell_size and person not in seen:
            sets[candidate] = cell * problem.lists + sizes[cell] % problem.lists
            sizes[cell] += 1
            seen.add(person)
            if min(sizes) == problem.cell_size:
                break
    return sets


class _State:
    """The faces taken so far.

    `_residuals` are (sets, constraints + traits). A constraint's are in units of half its
    tolerance, and a trait's are scaled so that their squares are its cost.
    """

    def __init__(self, problem: Problem, sets: Array, traits: Array) -> None:
        self._problem, self._sets, self._rng = problem, sets.copy(), np.random.default_rng(0)
        constraints, cells = problem.constraints, range(problem.cell_count)
        cell_of_set = np.repeat(cells, problem.lists)
        self._members = [np.flatnonzero(problem.cells == cell) for cell in cells]
        limited = [2 * each.values / each.tolerance for each in constraints]
        self._values = np.column_stack([*limited, traits / len(cell_of_set) ** 0.5]) / problem.size
        terms = np.column_stack([self._values, self._values**2, problem.gains.T])
        self._units = _unit(terms, axis=0)
        self._whole_terms = np.rint(terms / self._units)
        # What a unit more in one set's mean adds to every residual: (sets, sets, residuals).
        patterns = [each.pattern for each in constraints] + [np.eye(len(cells))] * traits.shape[1]
        hats = [each[cell_of_set] @ np.linalg.pinv(each[cell_of_set]) for each in patterns]
        self._effects = np.eye(len(cell_of_set))[..., None] - np.dstack(hats).round(12)
        self._limits = len(constraints)
        self._prices = np.array([each.price for each in constraints])
        self._penalties = np.full(len(constraints), 0.02)
        self._tabu_until = np.zeros(len(sets))
        self._is_used = np.bincount(problem.people, sets >= 0) > 0
        sums = np.array([self._values[sets == n].sum(axis=0) for n in range(len(cell_of_set))])
        self._residuals = (self._effects * sums).sum(axis=1)
        self._contrasts = problem.gains[:, sets >= 0].sum(axis=1)

    def run(self, least: float, good_enough: float | None, steps: int) -> Selection | None:
        """Swap in each set in turn, and return the best choice that met the constraints."""
        best, best_merit, last_step = None, (False, -np.inf), steps
        for step in range(steps):
            if self._check():
                contrast = float(self._contrasts.min(initial=np.inf))
                if good_enough is not None and contrast >= max(least, good_enough):
                    return Selection(self._sets, contrast)
                value = float(self._value(self._contrasts, self._residuals))
                if (contrast >= least, value - 1e-9) > best_merit:
                    best = Selection(self._sets.copy(), contrast)
                    best_merit, last_step = (contrast >= least, value), step + PATIENCE
            if step > last_step:
                break
            self._swap_in_set(step % len(self._residuals), step)
        return best

    def _check(self) -> bool:
        """Say whether every constraint is met, and adapt the penalties."""
        broken = np.ptp(self._residuals[:, : self._limits], axis=0) > 2
        self._penalties *= np.where(broken, GROWTH, DECAY if broken.any() else 0.7)
        self._penalties *= min(1, LARGEST_PENALTY / self._penalties.max())
        floor = max(SMALLEST_PENALTY, self._penalties.max() / PENALTY_RANGE)
        self._penalties = np.maximum(self._penalties, floor)
        return not broken.any()

    def _value(self, contrasts: Array, residuals: Array) -> Array:
        """Return the objective of one state, or of many along the second axis of both arrays."""
        least = contrasts.min(axis=0) if len(contrasts) else 0
        used = np.ptp(residuals[..., : self._limits], axis=0) / 2
        unlike = (residuals[..., self._limits :] ** 2).sum(axis=(0, -1))
        cost = (used * self._prices).sum(axis=-1) + unlike
        return least + WEIGHT_OF_SUM * contrasts.sum(axis=0) - cost

    def _swap_in_set(self, number: int, step: int) -> None:
        """Make the best swap that does not undo a recent one.

        The new face is one that is not yet taken, or else it comes from another list of the cell.
        """
        problem, rng, count = self._problem, self._rng, len(self._residuals)
        cell, own_list = divmod(number, problem.lists)
        members = self._members[cell]
        members = members[self._tabu_until[members] <= step]
        leaving = rng.permutation(members[self._sets[members] == number])[:MOST_LEAVING]
        joining, source = members[~self._is_used[problem.people[members]]], -1
        if problem.lists > 1 and (not len(joining) or rng.integers(2)):
            other_list = (own_list + int(rng.integers(1, problem.lists))) % problem.lists
            source = cell * problem.lists + other_list
            joining = rng.permutation(members[self._sets[members] == source])
        if not len(leaving) or not len(joining):
            return
        out, into = self._promising(number, source, leaving, joining[: ESTIMATED // len(leaving)])
        effect, gains = self._effects[number], problem.gains[:, into] - problem.gains[:, out]
        if source >= 0:
            effect, gains = effect - self._effects[source], np.zeros_like(gains)
        change = self._values[into] - self._values[out]
        residuals = self._residuals[:, None] + effect[:, None] * change
        contrasts = self._contrasts[:, None] + gains
        penalty = (_excess(residuals[..., : self._limits]) * self._penalties).sum(axis=1)
        best = np.argmax(self._value(contrasts, residuals) - penalty)
        self._residuals, self._contrasts = residuals[:, best], contrasts[:, best]
        for candidate, place in ((out[best], source), (into[best], number)):
            self._sets[candidate], self._is_used[problem.people[candidate]] = place, place >= 0
        self._tabu_until[out[best]] = step + rng.integers(*TABU_STEPS) * count
        self._tabu_until[into[best]] = step + rng.integers(1, 3) * count

    def _promising(
        self, number: int, source: int, leaving: Array, joining: Array
    ) -> tuple[Array, Array]:
        """Rank all swaps by a quadratic stand-in for the penalty, which is one matrix product."""
        weights = np.ones(self._values.shape[1])
        weights[: self._limits] = (self._penalties + self._prices) / 4
        curvature = weights * self._effects[number, number]
        slope = 2 * weights * self._residuals[number]
        worth = WEIGHT_OF_SUM + (self._contrasts == self._contrasts.min(initial=np.inf))
        if source >= 0:
            curvature, worth = 2 * weights, np.zeros_like(worth)
            slope -= 2 * weights * self._residuals[source]
        old, width = self._values[leaving], len(weights)
        factors = np.empty((len(leaving), len(self._units)))
        factors[:, :width] = slope - 2 * curvature * old
        factors[:, width:] = np.concatenate([curvature, -worth])
        factors *= self._units
        unit = _unit(factors)
        costs = np.rint(factors / unit) @ self._whole_terms[joining].T
        of_leaving = (old * (curvature * old - slope)).sum(axis=1)
        of_leaving += (worth[:, None] * self._problem.gains[:, leaving]).sum(axis=0)
        costs = (costs + (of_leaving / unit)[:, None]).ravel()
        few = min(WORKED_OUT, costs.size)
        limit = np.partition(costs, few - 1)[few - 1]
        swaps = np.flatnonzero(costs <= limit)
        swaps = swaps[costs[swaps].argsort(kind="stable")[:few]]
        return leaving[swaps // len(joining)], joining[swaps % len(joining)]


def _unit(values: Array, axis: int | None = None) -> Array:
    """Return the power of two in which the largest of some values has `EXACT_BITS` bits."""
    return np.ldexp(1.0, np.frexp(abs(values).max(axis=axis))[1] - EXACT_BITS)


def _excess(residuals: Array) -> Array:
    """Return how far the sets lie outside each constraint's tolerance, summed over the sets."""
    middle = (residuals.max(axis=0) + residuals.min(axis=0)) / 2
    return np.maximum(abs(residuals - middle) - 1, 0).sum(axis=0)
