"""What every report has beside its page: a folder of figures and a folder of tables."""

from collections.abc import Callable, Mapping
from pathlib import Path

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from face_impressions.report.pages.rendering import data_url
from face_impressions.report.pages.style import STYLE
from face_impressions.tables.writing import write_csv


def write_parts(
    figures: Mapping[str, Callable[[], Figure]],
    tables: Mapping[str, pd.DataFrame],
    outputs: Mapping[str, Path],
) -> dict[str, object]:
    """Save the figures and tables. Return a template's `figures`, `tables` and `downloads`."""
    images, downloads = {}, {}
    outputs["figures"].mkdir()
    outputs["tables"].mkdir()
    with matplotlib.rc_context(STYLE):
        for name, draw in figures.items():
            draw().savefig(path := outputs["figures"] / f"{name}.png")
            images[name] = data_url(path.read_bytes(), "image/png")
    for name, table in tables.items():
        write_csv(table, path := outputs["tables"] / f"{name}.csv")
        downloads[name] = data_url(path.read_bytes(), "text/csv")
    return {"figures": images, "tables": tables, "downloads": downloads}
