"""Kernel ridge regression with a penalty per trait, chosen by closed-form leave-one-out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from face_impressions.arrays import Array, Arrays
from face_impressions.kernels import joined, kernel_matrix, scaled
from face_impressions.learners.fits import Fit
from face_impressions.learners.scaling import fit_scaling, part_sizes
from face_impressions.ratings.splits import Split

PER_DECADE = 40


@dataclass(frozen=True)
class Solution:
    """Predictions are `kernel @ dual + intercept`."""

    dual: Array
    intercept: Array
    penalty: Array
    left_out: Array


def solve(kernel: Array, targets: Array, penalties: Array) -> Solution:
    """Fit (faces, traits) targets with an intercept that is not penalised.

    With G = (K + λI)⁻¹ and P = G − G11ᵀG / 1ᵀG1, the dual weights are Py, and the error on face i,
    were it left out, is (Py)ᵢ / Pᵢᵢ. One eigendecomposition of K serves every λ.
    """
    spectrum, basis = np.linalg.eigh(kernel)
    rotated, rotated_ones, squared_basis = basis.T @ targets, basis.sum(axis=0)[:, None], basis**2

    def fit(penalty: Array) -> Solution:
        """With one penalty for all traits, or one for each."""
        inverse = 1 / (spectrum.clip(min=0)[:, None] + penalty)
        ones = basis @ (inverse * rotated_ones)
        intercept = (ones * targets).sum(axis=0) / ones.sum(axis=0)
        dual = basis @ (inverse * rotated) - ones * intercept
        diagonal = squared_basis @ inverse - ones**2 / ones.sum(axis=0)
        return Solution(dual, intercept, penalty, left_out=targets - dual / diagonal)

    errors = [np.square(fit(one).left_out - targets).mean(axis=0) for one in penalties[:, None]]
    return fit(penalties[np.argmin(errors, axis=0)])


def penalty_grid(lowest: float, highest: float) -> Array:
    """Fine enough that a near tie between neighbours cannot move a prediction by much."""
    return np.geomspace(lowest, highest, 1 + math.ceil(PER_DECADE * math.log10(highest / lowest)))


def fit_kernel_ridge(parts: Arrays, means: Array, split: Split, settings: Mapping[str, Any]) -> Fit:
    """Fit on training and validation faces. Each validation face is predicted as if left out."""
    features, seen = joined(parts), len(split.seen)
    features = features[np.concatenate([split.seen, split.test])]
    scaling = fit_scaling(features[:seen], part_sizes(parts))
    features = scaled(features, scaling)
    kernel = kernel_matrix(features, features, settings["kernel"], settings["gamma"])
    penalties = penalty_grid(*settings["penalty_range"])
    solution = solve(kernel[:seen, :seen], means[split.seen], penalties)

    def weights() -> Arrays:
        shared = {**scaling, "intercept": solution.intercept, "penalty": solution.penalty}
        if settings["kernel"] == "linear":  # a weight for each feature is far smaller
            return shared | {"primal": (features[:seen].T @ solution.dual).astype(np.float32)}
        return shared | {"support": features[:seen].astype(np.float16), "dual": solution.dual}

    return Fit(
        val=solution.left_out[len(split.train) :],
        test=kernel[seen:, :seen] @ solution.dual + solution.intercept,
        weights=weights,
    )
