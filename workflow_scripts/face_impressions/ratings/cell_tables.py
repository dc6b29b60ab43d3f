"""Cells on disk: for the learners, and as tables for people."""

from pathlib import Path

import pandas as pd

from face_impressions.ratings.cells import Cells
from face_impressions.tables.writing import write_csv


def write_cells(cells: Cells, arrays: Path, table: Path, ceilings: Path) -> None:
    cells.save(arrays)
    index = pd.MultiIndex.from_product([cells.stimuli, cells.traits], names=["stimulus", "trait"])
    columns = {name: getattr(cells, name).ravel() for name in ("mean", "sd", "count")}
    write_csv(pd.DataFrame(columns, index).reset_index(), table)
    write_csv(pd.DataFrame({"trait": cells.traits, "ceiling_r2": cells.ceiling}), ceilings)
