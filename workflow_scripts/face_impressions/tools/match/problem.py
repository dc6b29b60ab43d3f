"""The choice of faces as an optimisation problem."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from face_impressions.numerics.arrays import Array

# The smallest contrast is made as large as it can be. The sum of them all breaks ties.
WEIGHT_OF_SUM = 0.2


@dataclass(frozen=True)
class Constraint:
    """The sets' means of `values` must be linear in the columns of `pattern`, (cells, terms).

    Each mean may miss by half the `tolerance`. So a column of ones makes all the means agree within
    the tolerance, and a column for each group makes them agree within each group. Using up the
    whole tolerance has a `price` in SDs of contrast, so that it is not spent for a trifling gain.
    """

    values: Array
    pattern: Array
    tolerance: float
    price: float = 0


@dataclass(frozen=True)
class Problem:
    """Fill each cell of a design with `lists` sets of `size` faces, and take no person twice.

    A candidate is a face in one of the `cells` that it may join, so a face can come several times.
    A contrast is the sum of its row of `gains`, (contrasts, candidates), over the candidates taken.
    The sets are numbered cell by cell.
    """

    cells: Array
    people: Array
    size: int
    gains: Array
    constraints: Sequence[Constraint]
    lists: int = 1

    @property
    def cell_count(self) -> int:
        """The number of cells."""
        return len(self.constraints[0].pattern)

    @property
    def cell_size(self) -> int:
        """The number of faces in all the lists of one cell."""
        return self.size * self.lists

    def among(self, candidates: Array) -> "Problem":
        """Return the problem with these candidates alone, in their order."""
        return replace(
            self,
            cells=self.cells[candidates],
            people=pd.factorize(self.people[candidates])[0],
            gains=self.gains[:, candidates],
            constraints=[replace(c, values=c.values[candidates]) for c in self.constraints],
        )

    def leading(self, ranking: Array, count: int) -> Array:
        """Return the first `count` candidates of each cell in `ranking`."""
        cells = self.cells[ranking]
        return np.concatenate([ranking[cells == cell][:count] for cell in range(self.cell_count)])
