"""The figures of the demographic directions and of the edits, one for each question."""

from collections.abc import Callable
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from face_impressions.analyses.demographics.prompt_pairs import PROMPT_PAIR, RANDOM, RIDGE
from face_impressions.analyses.demographics.removal import PROBES, STAGES
from face_impressions.analyses.demographics.render_folders import HELD
from face_impressions.report.pages.plots import contact_sheet, named_dots
from face_impressions.report.pages.style import CEILING, FAINT, MUTED, OURS, PUBLISHED, WIDTH
from face_impressions.vision.images import square_pixels

PIXELS, MOST_STRIPS, MOST_CLASSES, PANELS_ACROSS = 150, 20, 12, 4
COLOURS = (OURS, PUBLISHED, "#009e73", "#cc79a7", CEILING)


def of_first_source(removal: pd.DataFrame) -> pd.DataFrame:
    """Keep each attribute's first source, which is the raters wherever they gave a label."""
    first = removal.groupby(["space", "attribute"], sort=False)["source"].transform("first")
    return removal[(removal["source"] == first).to_numpy()]


def explained_figure(table: pd.DataFrame) -> Figure:
    """Draw the share of each trait that perceived demographics explain."""
    table = table.sort_values("r2", ascending=False, kind="stable")
    figure = Figure((WIDTH, 1.1 + 0.19 * len(table)))
    axes = figure.subplots()
    named_dots(axes, table, "r2", "perceived " + table["trait"], "From perceived demographics")
    axes.plot(table["ceiling"], range(len(table)), "|", color=CEILING, label="Noise ceiling")
    axes.plot(table["null"], range(len(table)), "x", color=MUTED, label="Predicting the mean")
    axes.set_xlabel("Share of the ratings' variance (cross-validated R²)")
    axes.grid()
    return _with_legend(figure)


def agreement_figure(table: pd.DataFrame) -> Figure:
    """Draw the agreement between each two sources of a label."""
    figure = Figure((WIDTH, 0.9 + 0.25 * len(table)))
    axes = figure.subplots()
    names = table["attribute"] + ": " + table["first"] + " and " + table["second"]
    named_dots(axes, table, "agreement", names + " (" + table["measure"] + ")")
    axes.axvline(0, color=MUTED, linewidth=0.7)
    axes.set(xlabel="Agreement: 0 is chance, and 1 is perfect", xlim=(None, 1.02))
    axes.grid()
    return figure


def removal_figure(table: pd.DataFrame) -> Figure:
    """Draw each probe's score at each stage, with a row of panels for each space."""
    table = of_first_source(table)
    places = table.groupby(["space", "attribute", "stage", "probe"]).cumcount()
    spaces = table[(places <= MOST_CLASSES).to_numpy()].groupby("space", sort=False)
    heights = [0.5 + 0.42 * len(rows) / len(STAGES) / len(PROBES) for _, rows in spaces]
    figure = Figure((WIDTH, 0.8 + sum(heights)))
    grid = figure.subplots(
        len(spaces), len(PROBES), sharex=True, sharey="row", squeeze=False, height_ratios=heights
    )
    looks = [*zip(STAGES, (CEILING, PUBLISHED, OURS, MUTED), "sDox", strict=True)]
    for panels, (space, rows) in zip(grid, spaces, strict=True):
        for axes, probe in zip(panels, PROBES, strict=True):
            for place, (stage, colour, marker) in enumerate(looks):
                own = rows[(rows["stage"] == stage) & (rows["probe"] == probe)]
                what = own["class"].where(own["class"] != "", own["attribute"])
                names, offset = (
                    "perceived " + what + " (" + own["measure"] + ")",
                    0.19 * place - 0.28,
                )
                named_dots(
                    axes, own, "score", names, stage, colour=colour, marker=marker, offset=offset
                )
            axes.plot(own["null"], range(len(own)), "|", color=MUTED, ms=24, label="chance")
            axes.set_title(f"{space}: {probe} probe")
            axes.hlines(
                np.arange(1, len(own)) - 0.5, 0, 1, FAINT, transform=axes.get_yaxis_transform()
            )
    figure.supxlabel("Score on faces that had no part in finding the subspace", fontsize="medium")
    return _with_legend(figure)


def prompt_pairs_figure(table: pd.DataFrame) -> Figure:
    """Draw how well each direction follows its trait, and how unusual a step along it is."""
    figure = Figure((WIDTH, 1.2 + 0.15 * len(table)))
    panels = figure.subplots(1, 2, sharey=True)
    looks = [*zip((RIDGE, PROMPT_PAIR, RANDOM), (OURS, PUBLISHED, MUTED), "oDx", strict=True)]
    for axes, name in zip(panels, ("r", "ratio"), strict=True):
        for place, (direction, colour, marker) in enumerate(looks):
            own, offset = table[table["direction"] == direction], 0.22 * (place - 1)
            names = "perceived " + own["trait"]
            named_dots(
                axes, own, name, names, direction, colour=colour, marker=marker, offset=offset
            )
        axes.grid()
    panels[0].set_xlabel("Correlation with held-out labels (higher is better)")
    panels[1].set(xlabel="Mahalanobis ratio (lower stays among the data)", xlim=(0, None))
    return _with_legend(figure)


def curves_figure(table: pd.DataFrame) -> Figure:
    """Draw the change in each edited trait against the amount."""
    traits = table.groupby("trait")
    colours = dict(zip(table["method"].unique(), cycle(COLOURS)))
    across = min(len(traits), PANELS_ACROSS)
    down = -(-len(traits) // across)
    figure = Figure((WIDTH, 0.5 + 2.6 * down))
    for place, (trait, rows) in enumerate(traits, start=1):
        first: Axes | None = figure.axes[0] if figure.axes else None
        axes = figure.add_subplot(down, across, place, sharey=first)
        axes.axhline(0, color=MUTED, linewidth=0.7)
        for method, own in rows.groupby("method"):
            axes.plot(own["amount"], own["change"], ".-", color=colours[method], label=str(method))
            band = own["amount"], own["change_low"], own["change_high"]
            axes.fill_between(*band, color=colours[method], alpha=0.2, lw=0)
        axes.set(title=f"perceived {trait}", xlabel="Amount")
    figure.supylabel("Predicted change, in SDs of the ratings", fontsize="medium")
    return _with_legend(figure)


def strips_figure(renders: pd.DataFrame) -> Figure:
    """Draw a portrait at each amount. Each trait takes the next one, so none is picked by eye."""
    renders, rows = renders[~renders["method"].str.endswith(HELD)], {}
    amounts = sorted(renders["amount"].unique())
    for number, (trait, of_trait) in enumerate(renders.groupby("trait")):
        for method, series in of_trait.groupby("method"):
            portraits = sorted(series["portrait"].unique())
            shown = series[series["portrait"] == portraits[number % len(portraits)]]
            files = dict(zip(shown["amount"], shown["file"], strict=True))
            rows[f"perceived\n{trait},\n{method}"] = [files.get(amount) for amount in amounts]
    pictures = {name: [*map(_picture, files)] for name, files in [*rows.items()][:MOST_STRIPS]}
    return contact_sheet(pictures, [f"{each:+g}" if each else "0" for each in amounts], PIXELS)


def _picture(file: Path | None) -> Image.Image:
    if file is None:
        return Image.new("RGB", (PIXELS, PIXELS), "white")
    return Image.fromarray(square_pixels(file, PIXELS, 1, "bicubic"))


def _with_legend(figure: Figure) -> Figure:
    entries = {
        label: line
        for axes in figure.axes
        for line, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries, loc="outside upper center", ncols=5)
    return figure


# Each figure has the name of the table that it is drawn from.
BY_TABLE: dict[str, Callable[[pd.DataFrame], Figure]] = {
    "explained": explained_figure,
    "agreement": agreement_figure,
    "removal": removal_figure,
    "prompt_pairs": prompt_pairs_figure,
    "curves": curves_figure,
    "strips": strips_figure,
}
