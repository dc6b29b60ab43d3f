"""90% prediction intervals, from the errors on faces that a model never saw.

Errors are smaller near the ends of the scale, so a trait's half-width follows its prediction: the
mean absolute error at a few knots, scaled by the conformal quantile of the errors relative to it.
"""

import math

import numpy as np

from face_impressions.arrays import Array, Arrays
from face_impressions.scale import SCALE

COVERAGE = 0.9
FACES_PER_KNOT, MAX_KNOTS = 150, 6


def fit_intervals(predicted: Array, observed: Array) -> Arrays:
    """`knots` and `half_widths`, each (knots, traits), from (faces, traits) arrays."""
    faces, errors = len(predicted), np.abs(predicted - observed)
    count = min(max(1, faces // FACES_PER_KNOT), MAX_KNOTS)
    bins = np.array_split(predicted.argsort(axis=0), count)
    knots, typical = (
        np.array([np.take_along_axis(values, rows, axis=0).mean(axis=0) for rows in bins])
        for values in (predicted, errors.clip(min=1e-6))
    )
    relative = np.sort(errors / _at(predicted, knots, typical), axis=0)
    rank = min(faces, math.ceil((faces + 1) * COVERAGE))
    return {"knots": knots, "half_widths": typical * relative[rank - 1]}


def interval_ends(predicted: Array, intervals: Arrays) -> tuple[Array, Array]:
    half_width = _at(predicted, intervals["knots"], intervals["half_widths"])
    return (predicted - half_width).clip(*SCALE), (predicted + half_width).clip(*SCALE)


def _at(predicted: Array, knots: Array, values: Array) -> Array:
    columns = zip(predicted.T, knots.T, values.T, strict=True)
    return np.column_stack([np.interp(*trait) for trait in columns])
