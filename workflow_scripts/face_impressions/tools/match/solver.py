"""Solving the problem with fractions of faces, by linear programming."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from face_impressions.numerics.arrays import Array
from face_impressions.tools.match.problem import WEIGHT_OF_SUM, Problem

# Each round adds up to this many candidates to a cell, or a quarter of its size if that is more.
BATCH = 200
# Blank faces fill what real ones cannot, so every round has a solution. A cell of them costs this
# many SDs of contrast.
BLANK_COST = 1e4
# The solver's results are compared to so many decimals, which leaves out its rounding errors.
DECIMALS = 7


class Programme:
    """The best choice if faces could be split. A cell's lists can then be the same, and are one.

    The simplex method's time grows faster than the pool, and few faces matter. So the programme is
    solved on a shortlist, which gains the candidates whose reduced cost is negative until there
    are none (column generation). That is the optimum of the whole pool.

    Attributes
    ----------
    best_possible : float
        The smallest contrast at the optimum, or −inf if the constraints cannot be met.
    ranking : array
        The candidates, from the most promising.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, count = problem, len(problem.cells)
        lots = np.random.default_rng(0).random(count)
        self._costs = -WEIGHT_OF_SUM * problem.gains.sum(axis=0)
        if not len(problem.gains):  # any faces would do, so they are drawn by lot
            self._costs = lots / problem.cell_size
        batch, is_listed = max(BATCH, problem.cell_size // 4), np.zeros(count, bool)
        for order in (self._costs, lots):
            is_listed[problem.leading(order.argsort(kind="stable"), problem.cell_size + batch)] = 1
        while True:
            result, costs = self._solve(np.flatnonzero(is_listed))
            wanted = np.flatnonzero((costs < 0) & ~is_listed)
            if not len(wanted):
                break
            is_listed[problem.leading(wanted[costs[wanted].argsort(kind="stable")], batch)] = True
        shares, solution = np.zeros(count), result.x.round(DECIMALS)
        shares[is_listed] = solution[: is_listed.sum()]
        has_blanks = solution[is_listed.sum() :][: problem.cell_count].any()
        self.best_possible = -np.inf if has_blanks else float(solution[-1])
        self.ranking = np.lexsort((costs, -shares))

    def _solve(self, shortlist: Array) -> tuple[Any, Array]:
        """Return the solution on a shortlist, and the reduced costs of all the candidates.

        The variables are the share of each face that is taken, each cell's blank faces, the share
        of each tolerance that is used, the patterns' terms, and last the smallest contrast.
        """
        problem, faces = self.problem.among(shortlist), len(shortlist)
        constraints, cells, size = problem.constraints, problem.cell_count, problem.cell_size
        contrasts, places = len(problem.gains), (np.ones(faces), np.arange(faces))
        member = sparse.csr_array((places[0], (problem.cells, places[1])), (cells, faces))
        repeated = np.flatnonzero(np.bincount(problem.people) > 1)
        person = sparse.csr_array((places[0], (problem.people, places[1])), (faces + 1, faces))
        sums = sparse.vstack([member * each.values for each in constraints])
        terms: Any = sparse.block_diag([each.pattern for each in constraints])
        room = np.kron(np.diag([size * c.tolerance / 2 for c in constraints]), np.ones((cells, 1)))
        rows: Any = [
            [sums, None, -room, terms, None],
            [-sums, None, -room, -terms, None],
            [-problem.gains, None, None, None, np.ones((contrasts, 1))],
            [person[repeated], None, None, None, None],
            [member, np.eye(cells), None, None, None],
        ]
        matrix = sparse.csr_array(sparse.block_array(rows))
        costs = np.r_[
            self._costs[shortlist],
            np.full(cells, BLANK_COST / size),
            [each.price if contrasts else 0 for each in constraints],
            np.zeros(terms.shape[1]),
            -1 if contrasts else 0,
        ]
        kinds = [(0, 1), (0, size), (0, 1), (-np.inf, np.inf)]
        result = linprog(  # type: ignore[call-overload]  # the stubs lack sparse matrices
            costs,
            matrix[:-cells],
            np.r_[np.zeros(2 * len(room) + contrasts), np.ones(len(repeated))],
            matrix[-cells:],
            np.full(cells, size),
            bounds=np.repeat(kinds, [faces, cells, len(constraints), terms.shape[1] + 1], axis=0),
        )
        above, below, of_contrasts, of_repeated = np.split(
            result.ineqlin.marginals, np.cumsum([len(room), len(room), contrasts])
        )
        whole = self.problem
        of_people = np.zeros(whole.people.max(initial=0) + 1)
        one_each = shortlist[np.unique(problem.people, return_index=True)[1]]
        of_people[whole.people[one_each[repeated]]] = of_repeated
        reduced = self._costs - result.eqlin.marginals[whole.cells] - of_people[whole.people]
        reduced += (of_contrasts[:, None] * whole.gains).sum(axis=0)
        for each, prices in zip(whole.constraints, (above - below).reshape(-1, cells), strict=True):
            reduced -= prices[whole.cells] * each.values
        return result, reduced.round(DECIMALS + 2)
