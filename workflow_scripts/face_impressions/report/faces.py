"""Per-face panels: what raters perceived, beside what the model predicted."""

import numpy as np
from matplotlib.figure import Figure

from face_impressions.report.results import Results
from face_impressions.report.style import CEILING, FAINT, OURS, WIDTH
from face_impressions.scale import SCALE
from face_impressions.vision.images import square_pixels

# Picked by their error, never by eye.
QUANTILES = {"Least": 0, "Low": 0.25, "Median": 0.5, "High": 0.75, "Greatest": 1}


def faces_figure(results: Results) -> Figure:
    cells, predicted = results.cells, results.out_of_fold
    errors = np.sqrt(((predicted - cells.mean) ** 2).mean(axis=1))
    rows, profile_height = np.arange(len(cells.traits)), 0.5 + 0.15 * len(cells.traits)
    figure = Figure((WIDTH, 2.7 + profile_height))
    panels = figure.subplots(2, len(QUANTILES), height_ratios=[1.7, profile_height])
    for (label, quantile), (photo, profile) in zip(QUANTILES.items(), panels.T, strict=True):
        face = errors.argsort()[round(quantile * (len(errors) - 1))]
        stimulus, rated = cells.stimuli[face], cells.mean[face]
        photo.imshow(square_pixels(results.images[stimulus], 256, 1.0, "bicubic"))
        photo.set_title(f"{label} error: RMSE {errors[face]:.1f}\nstimulus {stimulus}")
        photo.set_axis_off()
        profile.hlines(rows, rated, predicted[face], color=FAINT, linewidth=3)
        profile.plot(rated, rows, "|", color=CEILING, mew=1.5, label="Raters' mean")
        profile.plot(predicted[face], rows, "o", color=OURS, ms=3, label="Predicted, out of fold")
        profile.set(xlim=(SCALE[0] - 3, SCALE[1] + 3), ylim=(len(rows) - 0.5, -0.5), yticks=[])
        profile.set_xlabel("Perceived, 0–100")
    panels[1, 0].set_yticks(rows, [f"perceived {trait}" for trait in cells.traits], size=7.5)
    figure.legend(*profile.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
