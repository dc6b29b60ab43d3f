"""Changes to a request that are known to give sets, as options that can be pasted.

Nothing is advised before it has been solved. The trials are few and short, so a change that is not
advised may still work.
"""

import math
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

from face_impressions.errors import InputError, in_a_series
from face_impressions.ratings.perceived import listed
from face_impressions.tools.match.choice import can_be_met
from face_impressions.tools.match.plan import Plan
from face_impressions.tools.match.pool import Pool, as_text
from face_impressions.tools.match.roles import DEMOGRAPHICS, HELD, Request, demographic_of

# Other sizes are these multiples of the largest one below the request's. Some are larger, since
# larger sets can be easier to balance.
SIZE_FACTORS = (1, 0.95, 0.9, 0.8, 0.65, 0.5, 1.4, 2, 0.3)
WIDER_TOLERANCES = (0.1, 0.25)
# So many columns are tried in turn, to take one out of --match or to add one.
MOST_COLUMNS = 3

Conditions = tuple[str, ...]


def ways_out(plan: Plan, reached: float, read: Callable[[Conditions], Pool]) -> list[str]:
    """Return the lines of advice for a plan that found no sets.

    `reached` is the contrast of the best sets that were balanced, and `read` returns the pool with
    further conditions of `--where`. Several things are changed at once only if no one change helps.
    """
    narrowed = dict(_without_small_groups(plan, read))
    ways = [
        _describe(plan, changed)
        for requests in _single_changes(plan, reached)
        if (changed := _first_that_works(plan, (r for r in requests if r != plan.request)))
    ]
    ways += [_describe(p, p.request, where) for where, p in narrowed.items() if can_be_met(p)][:1]
    for where, each in [*narrowed.items(), ((), plan)]:
        if not ways and (changed := _first_that_works(each, _combined_changes(each))):
            ways = [_describe(each, changed, where)]
    if not ways:
        return ["A short search with other sizes and looser limits found none either."]
    return ["Each change below was tried, and gives sets.", *ways]


def closing_a_gap(plan: Plan, columns: Sequence[str]) -> str:
    """Return the advice to match the first of some columns that can be matched too."""
    request, pool, columns = plan.request, plan.whole_pool, columns[:MOST_COLUMNS]
    for column in columns:
        name = _name(pool, column)
        if _first_that_works(plan, [replace(request, match=(*request.match, *listed(name)))]):
            cost = ", which can cost much of the contrast" if plan.contrasts else ""
            words = f"To close the gap in {pool.label(column)}{cost}, add"
            return _with_options(words, ["--match", name])
    names = " or ".join(map(pool.label, columns))
    return f"A short search found no sets that also match {names}."


def _first_that_works(plan: Plan, requests: Iterable[Request]) -> Request | None:
    for request in dict.fromkeys(requests):
        with suppress(InputError):
            if can_be_met(Plan(plan.whole_pool, request)):
                return request
    return None


def _single_changes(plan: Plan, reached: float) -> Iterator[list[Request]]:
    """Yield each kind of change, as requests that go from the mildest to the strongest."""
    request, kinds = plan.request, _held_kinds(plan)
    yield _resized(plan, request)
    if request.match:
        yield [replace(request, tolerance=t) for t in WIDER_TOLERANCES if t > request.tolerance]
    yield [_with_relative_levels(plan)]
    yield [_freeing(request, each) for each in (*([kind] for kind in kinds), kinds)]
    unwanted = request.match[::-1][:MOST_COLUMNS]
    fewer = [tuple(name for name in request.match if name != each) for each in unwanted]
    yield [replace(request, match=each) for each in (*fewer, ())]
    if reached >= 0.1:
        yield [replace(request, least_contrast=math.floor(reached * 10) / 10)]


def _combined_changes(plan: Plan) -> Iterator[Request]:
    """Give up more and more, and try each stage at a few sizes."""
    relative = _with_relative_levels(plan)
    unheld = _freeing(relative, _held_kinds(plan))
    for stage in (relative, unheld, replace(relative, match=()), replace(unheld, match=())):
        yield from (stage, *_resized(plan, stage)[::2])


def _resized(plan: Plan, request: Request) -> list[Request]:
    next_size = min(request.size - 1, plan.largest_size)
    sizes = [min(round(next_size * factor), plan.largest_size) for factor in SIZE_FACTORS]
    return [replace(request, size=size) for size in sizes if size >= 2]


def _held_kinds(plan: Plan) -> list[str]:
    return [kind for kind in DEMOGRAPHICS if kind in map(demographic_of, plan.columns(HELD))]


def _with_relative_levels(plan: Plan) -> Request:
    return _freeing(plan.request, [_name(plan.pool, column) for column in plan.group_gaps()])


def _freeing(request: Request, names: Sequence[str]) -> Request:
    return replace(request, free=(*request.free, *listed(",".join(names))))


def _without_small_groups(
    plan: Plan, read: Callable[[Conditions], Pool]
) -> Iterator[tuple[Conditions, Plan]]:
    """Leave out the groups that cannot fill their sets, or sets twice as large, or sets of 3."""
    size, seen = plan.request.size, set()
    for least, column in product((size, 2 * size, 3), plan.by):
        values = plan.pool.columns[column]
        is_small = plan.people_counts < least * plan.sets_per_group
        small = sorted(values[is_small[plan.group]].unique())
        where = tuple(f"{column}!={as_text(value)}" for value in small)
        if 0 < len(small) < values.nunique() - 1 and where not in seen:
            seen.add(where)
            with suppress(InputError):
                yield where, Plan(read(where), plan.request)


def _name(pool: Pool, column: str) -> str:
    """Return the shortest name by which an option means this column."""
    trait = pool.perceived.get(column, column)
    return trait if pool.find(trait) == [column] else column


def _describe(plan: Plan, changed: Request, where: Conditions = ()) -> str:
    """Say what a change to the plan's request gives up, and which options make it."""
    request, aims = plan.request, ["leave out the smallest groups"] if where else []
    options = [word for condition in where for word in ("--where", condition)]
    if changed.size != request.size:
        aims.append(f"take {changed.size:,} faces a set")
        options += ["-n", str(changed.size)]
    if changed.tolerance != request.tolerance:
        aims.append("match less closely")
        options += ["--tolerance", f"{changed.tolerance:g}"]
    if changed.least_contrast != request.least_contrast:
        aims.append("accept a smaller contrast")
        options += ["--least-contrast", f"{changed.least_contrast:g}"]
    if freed := changed.free[len(request.free) :]:
        contrasts = [_name(plan.pool, column) for column in plan.contrasts]
        if set(freed) & set(contrasts):
            aims.append(
                "let high and low mean only high and low for that group (one group's high faces "
                "may then score below another's low ones)"
            )
        if kinds := [name for name in freed if name not in contrasts]:
            aims.append(f"let the sets differ by any amount in {in_a_series(kinds)}")
        options += ["--free", ",".join(freed)]
    action = "add"
    if dropped := [name for name in request.match if name not in changed.match]:
        aims.append(f"stop matching {in_a_series(dropped)}")
        options += ["--match", ",".join(changed.match)] if changed.match else []
        action = "take out your --match and add"
        if not options:
            action, options = "take out", ["--match", ",".join(dropped)]
    return _with_options(f"To {in_a_series(aims)}, {action}", options)


def _with_options(words: str, options: Sequence[str]) -> str:
    return f"{words}:\n  {shlex.join(options)}"
