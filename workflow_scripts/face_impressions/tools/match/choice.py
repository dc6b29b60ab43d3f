"""Filling the sets of a plan, or saying why that cannot be done."""

from itertools import product

import numpy as np

from face_impressions.errors import InputError
from face_impressions.numerics.arrays import Array
from face_impressions.tools.match.plan import Plan
from face_impressions.tools.match.problem import Problem
from face_impressions.tools.match.search import MOST_STEPS, even_out, search, within_reach
from face_impressions.tools.match.solver import Programme

# The levels are kept apart if they can be. Failing that, a face may lie this many SDs outside its
# level.
OVERLAPS = (0, 0.25, 0.75)
# The search ends once it has this share of the contrast that fractions of faces would give.
NEAR_ENOUGH = 0.98
TRIAL_STEPS = 2_000


class NoSets(InputError):
    """No sets meet a request. `reached` is the contrast of those that met all but its least."""

    def __init__(self, message: str, reached: float = -np.inf) -> None:
        super().__init__(message)
        self.reached = reached


def choose_faces(plan: Plan) -> tuple[Plan, Array]:
    """Return the plan that was met, and the number of each face's set, or −1 if it is not taken."""
    if plan.largest_size < plan.request.size:
        raise NoSets(_too_few(plan))
    attempts, least, reached = _attempts(plan), plan.least_contrast, -np.inf
    for attempt in attempts:
        bound, faces, problem = _shortlist(*attempt)
        if bound == -np.inf or (bound < least and attempt is not attempts[-1]):
            continue
        if not (found := search(problem, least, NEAR_ENOUGH * bound, MOST_STEPS)):
            continue
        reached = max(reached, found.contrast)
        if found.contrast >= least:
            if problem.lists > 1:
                traits = plan.list_traits(problem.cells, faces, found.sets >= 0)
                found = even_out(problem, found, traits, least)
            chosen = np.full(len(plan.group), -1)
            chosen[faces[found.sets >= 0]] = found.sets[found.sets >= 0]
            return attempt[0], chosen
    raise NoSets(_why_not(plan, reached), reached)


def can_be_met(plan: Plan) -> bool:
    """Say whether a short search finds sets. If it does, `choose_faces` is sure to find some.

    That is because this search is the beginning of the last one that `choose_faces` would make.
    """
    if plan.largest_size < plan.request.size:
        return False
    (bound, _, problem), least = _shortlist(*_attempts(plan)[-1]), plan.least_contrast
    if bound == -np.inf or bound < least:
        return False
    found = search(problem, least, least, TRIAL_STEPS)
    return found is not None and found.contrast >= least


def _attempts(plan: Plan) -> list[tuple[Plan, float]]:
    """List the plans and overlaps to try, from the strictest.

    If groups cannot be made alike on the held demographics, these are held within each group.
    """
    plans = [plan, plan.with_held_within()] if plan.by and plan.sets_per_group > 1 else [plan]
    return list(product(plans, OVERLAPS if plan.contrasts else OVERLAPS[:1]))


def _shortlist(plan: Plan, overlap: float) -> tuple[float, Array, Problem]:
    """Take the borders between levels that promise the largest contrast.

    Return that contrast, the faces that are worth searching among, and the problem for them.
    """
    options = []
    for cuts in plan.cut_points():
        cells, faces = plan.candidates(cuts, overlap)
        options.append((faces, Programme(plan.problem(cells, faces))))
    faces, programme = max(options, key=lambda option: option[1].best_possible)
    kept = within_reach(programme.problem, programme.ranking)
    return programme.best_possible, faces[kept], programme.problem.among(kept)


def _too_few(plan: Plan) -> str:
    sets, size = plan.sets_per_group, plan.request.size
    group = f" in the group {plan.groups[plan.people_counts.argmin()]!r}" if plan.by else ""
    cause = (
        f"{sets} {'sets' if sets > 1 else 'set'} of {size:,} would take {sets * size:,} different "
        f"people, and the table has {plan.people_counts.min():,}{group}."
    )
    return "\n".join([cause, *plan.pool.notes])


def _why_not(plan: Plan, reached: float) -> str:
    size, least = plan.request.size, plan.least_contrast
    lines = [f"no {len(plan.sets)} sets of {size:,} were found that are alike enough."]
    if np.isfinite(reached):
        lines = [
            f"matched sets of {size:,} differ by only {reached:z.2f} SD from one level to the "
            f"next, which is under --least-contrast {least:g}."
        ]
    for column, gap in plan.group_gaps().items():
        lines.append(
            f"The groups differ by {gap:.2f} SD in {plan.pool.label(column)}, so few faces are at "
            "comparable levels."
        )
    if len(plan.contrasts) > 1:
        r = np.corrcoef(plan.scores)[np.triu_indices(len(plan.scores), 1)]
        lines.append(f"The contrasts correlate at r = {r[abs(r).argmax()]:z.2f} among these faces.")
    return " ".join(lines)
