"""Kernel ridge regression with a penalty per trait, chosen by closed-form leave-one-out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from face_impressions.arrays import Array, Arrays
from face_impressions.kernels import joined, kernel_matrix, scaled
from face_impressions.learners.fits import Fit
from face_impressions.learners.scaling import fit_scaling, part_sizes
from face_impressions.ratings.splits import Split


@dataclass(frozen=True)
class Solution:
    """Predictions are `kernel @ dual + intercept`."""

    dual: Array
    intercept: Array
    penalty: Array
    left_out: Array


def solve(kernel: Array, targets: Array, penalties: Sequence[float]) -> Solution:
    """Fit (faces, traits) targets with an intercept that is not penalised.

    With G = (K + λI)⁻¹ and P = G − G11ᵀG / 1ᵀG1, the dual weights are Py, and the error on face i,
    were it left out, is (Py)ᵢ / Pᵢᵢ. One eigendecomposition of K serves every λ.
    """
    spectrum, basis = np.linalg.eigh(kernel)
    rotated = basis.T @ np.column_stack([targets, np.ones(len(targets))])
    squared_basis = basis**2
    duals, intercepts, errors = [], [], []
    for penalty in penalties:
        inverse = 1 / (spectrum.clip(min=0) + penalty)
        solved = basis @ (inverse[:, None] * rotated)
        ones = solved[:, -1]
        intercepts.append(ones @ targets / ones.sum())
        duals.append(solved[:, :-1] - np.outer(ones, intercepts[-1]))
        errors.append(duals[-1] / (squared_basis @ inverse - ones**2 / ones.sum())[:, None])
    best = np.square(errors).mean(axis=1).argmin(axis=0)
    return Solution(
        dual=np.choose(best, duals),
        intercept=np.choose(best, intercepts),
        penalty=np.asarray(penalties)[best],
        left_out=targets - np.choose(best, errors),
    )


def fit_kernel_ridge(parts: Arrays, means: Array, split: Split, settings: Mapping[str, Any]) -> Fit:
    """Fit on training and validation faces. Each validation face is predicted as if left out."""
    features, seen = joined(parts), len(split.seen)
    features = features[np.concatenate([split.seen, split.test])]
    scaling = fit_scaling(features[:seen], part_sizes(parts))
    features = scaled(features, scaling)
    kernel = kernel_matrix(features, features, settings["kernel"], settings["gamma"])
    solution = solve(kernel[:seen, :seen], means[split.seen], settings["penalties"])
    return Fit(
        val=solution.left_out[len(split.train) :],
        test=kernel[seen:, :seen] @ solution.dual + solution.intercept,
        weights=lambda: {
            **scaling,
            "support": features[:seen].astype(np.float16),
            "dual": solution.dual,
            "intercept": solution.intercept,
            "penalty": solution.penalty,
        },
    )
