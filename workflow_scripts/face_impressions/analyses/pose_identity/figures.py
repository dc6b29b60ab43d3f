"""The figures of the two vectors."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from face_impressions.analyses.pose_identity import gates, held_out
from face_impressions.analyses.pose_identity.impressions import SHARES
from face_impressions.numerics.arrays import Array
from face_impressions.report.pages.plots import contact_sheet, named_dots
from face_impressions.report.pages.style import CEILING, FAINT, MUTED, OURS, PUBLISHED, WIDTH
from face_impressions.vision.crops import largest_face
from face_impressions.vision.descriptors.pose import PoseEncoder

# Where each line of the drawing starts; from the eyes on, they are closed.
STROKES, FIRST_CLOSED = (0, 17, 22, 27, 31, 36, 42, 48, 60, 68), 36
SHOWN_AXES, SHOWN_FACES, PIXELS, STEPS = 6, 4, 160, (-1, 0, 1, 2)


def pose_figure(summary: pd.DataFrame) -> Figure:
    """Draw the three tests of the pose vector, beside the two vectors of whole shapes."""
    panels = {
        "Telling people apart (AUC)": (
            [held_out.AUC, held_out.SAME_VIEW, held_out.SAME_EXPRESSION],
            gates.MOST_IDENTITY_AUC,
        ),
        "Reading a smile (AUC)": ([held_out.SMILE, held_out.FRONTAL_SMILE], gates.LEAST_SMILE_AUC),
        "Yaw leak, as a share of 2-D Procrustes'": ([held_out.LEAK_SHARE], gates.MOST_LEAK),
    }
    looks = {
        held_out.POSE: ("Our pose vector", OURS, "o", -0.2),
        held_out.PUBLISHED: ("Frontalised PCA, the published method", PUBLISHED, "D", 0),
        held_out.PLAIN: ("2-D Procrustes", MUTED, "s", 0.2),
    }
    summary = summary[summary["vector"].isin(looks)]
    tables = {title: summary[summary["measure"].isin(each[0])] for title, each in panels.items()}
    tables = {title: table for title, table in tables.items() if len(table)}
    heights = [0.5 + len(table) / len(looks) for table in tables.values()]
    figure = Figure((WIDTH, 0.5 + 0.55 * len(tables) + 0.36 * sum(heights)))
    grid = figure.subplots(len(tables), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (title, table) in zip(grid, tables.items(), strict=True):
        for vector, (label, colour, marker, offset) in looks.items():
            rows = table[table["vector"] == vector]
            names = rows["set"] + rows["measure"].str.extract("AUC(, .*)")[0].fillna("")
            named_dots(
                axes, rows, "value", names, label, colour=colour, marker=marker, offset=offset
            )
        axes.axvline(panels[title][1], color=CEILING, linestyle=":", label="Target")
        axes.set_title(title, loc="left", weight="bold")
        axes.set_xlim((0.45, 1.01) if "AUC" in title and table["value"].min() > 0.45 else (0, None))
        axes.grid(axis="x")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def traversals_figure(encoder: PoseEncoder) -> Figure:
    """Draw the average shape along each of the pose vector's first dimensions."""
    count = min(SHOWN_AXES, encoder.dimensions)
    figure = Figure((WIDTH, 0.2 + 2 * count))
    panels = figure.subplots(count, len(STEPS), sharex=True, sharey=True, squeeze=False)
    for (axis, column), axes in np.ndenumerate(panels):
        shape = encoder.decode(STEPS[column] * np.eye(encoder.dimensions)[axis])
        for start, stop in pairwise(STROKES):
            line = shape[[*range(start, stop), *[start] * (start >= FIRST_CLOSED)]]
            axes.plot(line.real, -line.imag, color=OURS, linewidth=1.1)
        axes.set(title=f"pose_{axis + 1} = {STEPS[column]}".replace("-", "−"), aspect="equal")
        axes.set_axis_off()
    return figure


def verification_figure(summary: pd.DataFrame) -> Figure:
    """Draw the identity vector's AUC by its number of dimensions, with a panel a set."""
    sets = summary[summary["measure"] == held_out.AUC].groupby("set")
    figure = Figure((WIDTH, 3.6))
    looks = {held_out.IDENTITY: OURS, held_out.RANDOM: MUTED, held_out.EMBEDDING: CEILING}
    for axes, (name, rows) in zip(
        figure.subplots(1, len(sets), sharey=True, squeeze=False)[0], sets, strict=True
    ):
        for vector, colour in looks.items():
            _band(axes, rows[rows["vector"] == vector], vector, color=colour, marker=".")
        axes.axhline(0.5, color=CEILING, linestyle=":", label="chance")
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.set(title=name, xlabel="Dimensions", ylabel="Verification AUC")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure


def axes_figure(files: Sequence[str], vectors: Array) -> Figure:
    """Show the faces at both ends of the first identity axes."""

    def picture(row: int) -> Image.Image:
        return largest_face(files[row], PIXELS).image

    orders = vectors[:, :SHOWN_AXES].argsort(axis=0, kind="stable").T
    ends = [*range(SHOWN_FACES), *range(-SHOWN_FACES, 0)]
    rows = {
        f"identity_{axis + 1}": [*map(picture, order[ends])] for axis, order in enumerate(orders)
    }
    return contact_sheet(rows, ["lowest", *[""] * (len(ends) - 2), "highest"], PIXELS)


def shares_figure(table: pd.DataFrame) -> Figure:
    """Draw each trait's variance as a bar, split by what explains it."""
    table = pd.concat([table[:-1].sort_values("pose", ascending=False, kind="stable"), table[-1:]])
    figure = Figure((WIDTH, 1.1 + 0.19 * len(table)))
    axes, left = figure.subplots(), np.zeros(len(table))
    labels = ("Pose and expression alone", "Either", "Identity alone", "Neither")
    for name, label, colour in zip(
        SHARES, labels, (PUBLISHED, "#cc79a7", OURS, FAINT), strict=True
    ):
        widths = table[name].clip(lower=0).to_numpy()
        axes.barh(range(len(table)), widths, left=left, color=colour, label=label)
        left += widths
    axes.plot(table["ceiling"], range(len(table)), "|", color=CEILING, label="Noise ceiling")
    axes.set_yticks(
        range(len(table)), [*("perceived " + table["trait"][:-1]), table["trait"].iloc[-1]]
    )
    axes.set(
        xlim=(0, 1),
        ylim=(len(table) - 0.4, -0.6),
        xlabel="Cross-validated share of the ratings' variance",
    )
    figure.legend(loc="outside upper center", ncols=5)
    return figure


def changes_figure(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Draw the change in each trait with a `smile` and with a `turn`, whichever are given."""
    order = next(iter(tables.values())).sort_values("change", ascending=False, kind="stable").index
    figure = Figure((WIDTH, 1.1 + 0.19 * len(order)))
    axes = figure.subplots()
    looks = {"smile": ("A smile", OURS, "o"), "turn": ("A turn of the head", PUBLISHED, "D")}
    for name, table in tables.items():
        (label, colour, marker), rows = looks[name], table.loc[order]
        named_dots(axes, rows, "change", rows["trait"], label, colour=colour, marker=marker)
    axes.axvline(0, color=CEILING, linewidth=0.8)
    axes.set_xlabel("Change in the predicted rating from the neutral portrait, in points")
    axes.grid()
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _band(axes: Axes, rows: pd.DataFrame, label: str, **look: str) -> None:
    (line,) = axes.plot(rows["dimensions"], rows["value"], label=label, **look)  # type: ignore[arg-type]
    ends = rows["dimensions"], rows["value_low"], rows["value_high"]
    if len(rows) > 1:
        axes.fill_between(*ends, color=line.get_color(), alpha=0.2, linewidth=0)
    else:
        axes.vlines(*ends, color=line.get_color())
