"""The page of the demographic directions, for the rated faces or for a generator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from face_impressions.analyses.demographics import figures
from face_impressions.analyses.demographics.render_folders import adults_alone
from face_impressions.config.demographics import Decoding
from face_impressions.ratings.cells import Cells
from face_impressions.report.pages.folder import write_parts
from face_impressions.report.pages.rendering import write_page
from face_impressions.tools.edit.limits import METHODS

SPACE_TABLES = ("spaces", "heads", "angles", "removal")


@dataclass(frozen=True)
class Sources:
    """The names of the models behind a page, and whether its portraits may be shown.

    `years` is the generator's unit of strength.
    """

    zero_shot: str
    edit_judge: str
    show_photos: bool = False
    credit: str | None = None
    licence: str | None = None
    generator: str = ""
    years: float = 0


def read_space_tables(folders: Sequence[Path]) -> dict[str, pd.DataFrame]:
    """Join the tables that the rule `fit_subspace` wrote for each space."""
    return {
        name: pd.concat([pd.read_parquet(each / f"{name}.parquet") for each in folders])
        for name in SPACE_TABLES
    }


def read_judged(file: Path, folder: Path, prefix: str = "") -> pd.DataFrame:
    """Read the judged renders of one `folder`, with `prefix` before each method's name."""
    table = pd.read_parquet(file)
    return table.assign(
        file=[folder / name for name in table["file"]], method=prefix + table["method"]
    )


def write_demographics(
    tables: Mapping[str, pd.DataFrame],
    renders: pd.DataFrame,
    cells: Cells,
    sources: Sources,
    settings: Decoding,
    outputs: Mapping[str, Path],
) -> None:
    """Write the `page`, and its folders of `figures` and `tables`.

    A section appears if its table has rows, so the same page serves a generator.
    """
    drawn_from = (
        {**tables, "strips": adults_alone(renders, cells)} if sources.show_photos else tables
    )
    drawings = {
        name: partial(draw, drawn_from[name])
        for name, draw in figures.BY_TABLE.items()
        if len(drawn_from.get(name, ()))
    }
    context = write_parts(drawings, tables, outputs) | {"settings": settings, "sources": sources}
    context["shown_removal"] = figures.of_first_source(tables["removal"])
    context["editor_made_none"] = not (sources.generator or renders["method"].isin(METHODS).any())
    write_page(Path(__file__).with_name("page.html.j2"), context, outputs["page"])
