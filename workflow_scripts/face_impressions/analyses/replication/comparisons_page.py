"""The page of the comparisons."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from face_impressions.report.pages.folder import write_parts
from face_impressions.report.pages.plots import dots_with_intervals
from face_impressions.report.pages.rendering import write_page
from face_impressions.report.pages.style import CEILING, OURS, PUBLISHED, WIDTH


def write_comparisons(tables: Mapping[str, pd.DataFrame], outputs: Mapping[str, Path]) -> None:
    """Write `Comparer.tables` as the `page` and the folders `figures` and `tables`."""
    drawings = {"rows": _rows_figure, "top_k": _top_k_figure, "pairs_by_trait": _pairs_figure}
    figures = {
        name: partial(draw, tables[name]) for name, draw in drawings.items() if len(tables[name])
    }
    context = write_parts(figures, tables, outputs)
    write_page(Path(__file__).with_name("comparisons.html.j2"), context, outputs["page"])


def _rows_figure(rows: pd.DataFrame) -> Figure:
    figure = Figure((WIDTH, 1.1 + 0.3 * len(rows)))
    axes = figure.subplots()
    dots_with_intervals(axes, rows[["r", "r_low", "r_high"]], "Ours, with its 95% interval")
    if rows["published_r"].count():
        axes.plot(rows["published_r"], rows.index, "D", color=PUBLISHED, ms=4, label="Published")
    axes.set_yticks(rows.index, rows["name"].where(rows["r"].notna(), rows["name"] + " (not run)"))
    axes.set(xlabel="Mean test r over perceived traits", ylim=(len(rows) - 0.5, -0.5))
    axes.grid()
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _top_k_figure(sweep: pd.DataFrame) -> Figure:
    figure = Figure((WIDTH, 3.4))
    panels = figure.subplots(1, sweep["model"].nunique(), sharey=True, squeeze=False)[0]
    for axes, (model, rows) in zip(panels, sweep.groupby("model"), strict=True):
        plain, weighted = (rows[rows["averaging"] == name] for name in ("plain", "validation"))
        axes.fill_between(plain["k"], plain["r_low"], plain["r_high"], color=OURS, alpha=0.12)
        axes.plot(
            plain["k"], plain["r"], "o-", color=OURS, label="Plain average, with 95% interval"
        )
        axes.plot(
            weighted["k"], weighted["r"], "x", color=CEILING, label="Weighted by validation r"
        )
        axes.set(title=model, xscale="log", xlabel="Heads averaged, k")
        axes.set_xticks(plain["k"], plain["k"])
        axes.minorticks_off()
    panels[0].set_ylabel("Mean test r over perceived traits")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def _pairs_figure(gains: pd.DataFrame) -> Figure:
    pairs = gains.sort_values("ceiling_r2", kind="stable").groupby("name")
    figure = Figure((WIDTH, 1.5 + 0.19 * gains["trait"].nunique()))
    panels = figure.subplots(1, len(pairs), sharey=True, squeeze=False)[0]
    for axes, (name, rows) in zip(panels, pairs, strict=True):
        axes.axvline(0, color=CEILING, linewidth=0.8)
        dots_with_intervals(axes, rows[["gain", "gain_low", "gain_high"]], "")
        labels = [f"{row.trait} ({row.ceiling_r2:.2f})" for row in rows.itertuples()]
        axes.set_yticks(range(len(rows)), labels)
        axes.set(title=name, xlabel="Gain in R², with its paired 95% interval")
        axes.grid()
    panels[0].set_ylabel("Perceived (ceiling)")
    return figure
