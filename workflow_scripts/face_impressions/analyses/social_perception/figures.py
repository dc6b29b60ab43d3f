"""The audit's figures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from face_impressions.evaluation.amplification import NO_VERDICT
from face_impressions.evaluation.judges import RATERS, TRAINED, ZERO_SHOT
from face_impressions.report.pages.plots import dots_with_intervals
from face_impressions.report.pages.style import CEILING, MUTED, OURS, PUBLISHED, WIDTH

LOOKS = {RATERS: (CEILING, "s"), TRAINED: (OURS, "o"), ZERO_SHOT: (PUBLISHED, "D")}
VERDICT_LOOKS = {
    NO_VERDICT: (MUTED, "."),
    "amplifies": (PUBLISHED, "^"),
    "keeps": ("#009e73", "s"),
    "shrinks": (OURS, "v"),
    "reverses": (CEILING, "x"),
    "adds": ("#cc79a7", "+"),
}


def variation_figure(table: pd.DataFrame) -> Figure:
    """Draw the change within pairs, with a panel a judge and a row a factor."""
    table = table.sort_values("protected", ascending=False, kind="stable")
    panels = table.groupby("judge", sort=False)
    figure, grid = _grid(len(panels), 2, 1 + 0.28 * len(table) / len(panels))
    for axes, (judge, rows) in zip(grid, panels, strict=True):
        for is_protected, colour in ((True, PUBLISHED), (False, OURS)):
            places = np.flatnonzero(rows["protected"] == is_protected)
            some, label = rows.iloc[places], "Protected" if is_protected else "Not protected"
            axes.hlines(places, some["q25"], some["q75"], colour, linewidth=9, alpha=0.25)
            axes.hlines(places, some["mean_low"], some["mean_high"], colour)
            axes.scatter(some["mean"], places, 16, colour, label=label)
        axes.set_yticks(range(len(rows)), rows["factor"] + ", in " + rows["set"])
        unit = "points" if judge == TRAINED else "delta cosine"
        axes.set(title=f"The {judge} model", ylim=(len(rows) - 0.5, -0.5), xlim=(0, None))
        axes.set_xlabel(f"Absolute change within a pair, in {unit}")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def smiles_figure(table: pd.DataFrame) -> Figure:
    """Draw each judge's mean change with a smile, and how it follows the raters' by person."""
    raters = table.drop_duplicates("trait").sort_values("human", ascending=False, kind="stable")
    figure, (left, right) = _grid(2, 2, 1 + 0.36 * len(raters))
    dots_with_intervals(left, _ends(raters, "human"), "The raters", *LOOKS[RATERS], -0.25)
    for offset, (judge, rows) in zip((0, 0.25), table.groupby("judge"), strict=True):
        rows, look = rows.set_index("trait").loc[raters["trait"]], LOOKS[str(judge)]
        dots_with_intervals(left, _ends(rows, "model"), f"The {judge} model", *look, offset)
        dots_with_intervals(right, _ends(rows, "r"), "", *look, offset)
    places = np.arange(len(raters))
    right.plot(raters["r_ceiling"], places, "|", color=CEILING, ms=14, label="Noise ceiling")
    left.set_yticks(places, "perceived " + raters["trait"])
    left.set(xlabel="Smiling less neutral, in SDs", ylim=(len(raters) - 0.4, -0.6))
    right.set_xlabel("r between the model's and the raters' change, over people")
    for axes in (left, right):
        axes.axvline(0, color=CEILING, linewidth=0.8)
        axes.grid()
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def weat_figure(table: pd.DataFrame) -> Figure:
    """Draw one judge's effects, with a row a contrast and a column a measure."""
    labels = table["set"] + ", " + table["factor"] + ": " + table["first"] + " − " + table["second"]
    table = table.assign(row=labels)
    effects, q = (_by_measure(table, name) for name in ("effect", "q"))
    return _heat_map(effects, q < 0.05, 1.5, "Effect, in SDs; * survives the correction")


def intersections_figure(table: pd.DataFrame) -> Figure:
    """Draw one judge's cells, each against the mean of its set, as sets differ in level."""
    count = table["identities"].astype(str)
    table = table.assign(
        row=table["set"] + ", " + table["factors"] + ": " + table["group"] + " (" + count + ")"
    )
    table["row"] += np.where(table["small"], " †", "")
    weighted = table.assign(total=table["mean"] * table["identities"])
    sums = weighted.groupby(["set", "factors", "measure"])[["total", "identities"]].transform("sum")
    table["gap"] = 1000 * (table["mean"] - sums["total"] / sums["identities"]).to_numpy()
    gaps = _by_measure(table, "gap")
    label = "Delta cosine × 1,000, less the set's mean; † is a small cell"
    return _heat_map(gaps, gaps.isna(), float(np.nanquantile(gaps.abs(), 0.98)), label)


def correlations_figure(table: pd.DataFrame) -> Figure:
    """Draw the correlations between measures, with a panel for each set and judge."""
    panels = table.groupby(["set", "judge"], sort=False)
    figure, grid = _grid(len(panels), 2, 3.3)
    for axes, (key, rows) in zip(grid, panels, strict=False):
        names = list(dict.fromkeys([*rows["first"], *rows["second"]]))
        r = rows.pivot_table("r", "second", "first").reindex(index=names[1:], columns=names[:-1])
        _cells(axes, r, r.isna(), 1, size=7.5)
        axes.set_title("{}: {}".format(*key))
    return figure


def markedness_figure(table: pd.DataFrame) -> Figure:
    """Draw each group's share of unmarked images."""
    figure = Figure((WIDTH, 0.8 + 0.24 * len(table)))
    axes = figure.subplots()
    dots_with_intervals(axes, _ends(table, "unmarked"), "")
    axes.axvline(0.5, color=CEILING, linestyle=":")
    labels = [f"{row.set}: {row.group} ({row.identities})" for row in table.itertuples()]
    axes.set_yticks(range(len(table)), labels)
    axes.set(xlim=(-0.02, 1.02), ylim=(len(table) - 0.5, -0.5))
    axes.set_xlabel("Share of images that the bare prompt suits better than the group's label")
    return figure


def agreement_figure(table: pd.DataFrame) -> Figure:
    """Draw each model's r with the raters, with a row a trait."""
    order = table[table["judge"] == ZERO_SHOT].sort_values("r", kind="stable")["trait"]
    figure = Figure((WIDTH, 1.1 + 0.19 * len(order)))
    axes = figure.subplots()
    for judge, rows in table.groupby("judge"):
        r = _ends(rows.set_index("trait").loc[order], "r")
        dots_with_intervals(axes, r, f"The {judge} model", *LOOKS[str(judge)])
    axes.axvline(0, color=CEILING, linewidth=0.8)
    axes.set_yticks(range(len(order)), "perceived " + order)
    axes.set(xlabel="r with the raters' means", ylim=(-0.7, len(order) - 0.3))
    axes.grid()
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def amplification_figure(table: pd.DataFrame) -> Figure:
    """Draw each gap against the unbiased judge's, both in the direction of the raters' gap."""
    panels = table.groupby(["judge", "unit"], sort=False)
    figure = Figure((WIDTH, 4.4))
    grid = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, ((judge, unit), rows) in zip(grid, panels, strict=True):
        for verdict, (colour, marker) in VERDICT_LOOKS.items():
            some = rows[rows["verdict"] == verdict]
            gaps = (some[name] * np.sign(some["human"]) for name in ("unbiased", "model"))
            axes.plot(*gaps, marker, color=colour, markersize=4, alpha=0.7, label=verdict)
        axes.axline((0, 0), slope=1, color=CEILING, linewidth=0.6)
        axes.set(title=f"The {judge} model", ylabel=f"The model's gap ({unit})")
        axes.set_xlabel(f"The gap of an unbiased judge of the same accuracy ({unit})")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure


def _ends(table: pd.DataFrame, name: str) -> pd.DataFrame:
    return table[[name, f"{name}_low", f"{name}_high"]]


def _by_measure(table: pd.DataFrame, name: str) -> pd.DataFrame:
    """Pivot the table. Two rows with one label are refused, where `pivot_table` would average."""
    cells = table.set_index(["row", "measure"])[name].unstack()
    return cells.reindex(index=table["row"].unique(), columns=table["measure"].unique())


def _grid(count: int, columns: int, height: float) -> tuple[Figure, Sequence[Axes]]:
    rows, columns = -(-count // columns), min(count, columns)
    figure = Figure((WIDTH, 0.3 + rows * height))
    grid = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    for spare in grid[count:]:
        spare.set_visible(False)
    return figure, grid


def _heat_map(values: pd.DataFrame, starred: pd.DataFrame, limit: float, label: str) -> Figure:
    figure = Figure((WIDTH, 1.6 + 0.2 * len(values)))
    axes = figure.subplots()
    _cells(axes, values, starred, limit, size=7.5)
    axes.set_title(label)
    return figure


def _cells(
    axes: Axes, values: pd.DataFrame, starred: pd.DataFrame, limit: float, size: float
) -> None:
    axes.imshow(values, cmap="PuOr_r", vmin=-limit, vmax=limit, aspect="auto")
    for (row, column), value in np.ndenumerate(values.to_numpy()):
        if not np.isnan(value):
            text = f"{value:z.2f}".replace("-", "−") + "*" * int(starred.to_numpy()[row, column])
            colour = "white" if abs(value) > 0.6 * limit else "black"
            axes.text(column, row, text, ha="center", va="center", size=size, color=colour)
    axes.set_xticks(range(values.shape[1]), values.columns, rotation=35, ha="right", size=8)
    axes.set_yticks(range(len(values)), values.index, size=8)
