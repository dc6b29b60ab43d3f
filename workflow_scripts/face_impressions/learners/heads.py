"""One configuration of the grid on one split, from ratings to ratings."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from face_impressions.arrays import Array, Arrays
from face_impressions.digests import value_digest
from face_impressions.learners.fits import Fit
from face_impressions.learners.mlp import Draws, TrainingData, train_head
from face_impressions.ratings.splits import Split
from face_impressions.scale import HIGHEST

SEEDED_BY = ("hidden", "dropout", "learning_rate", "weight_decay", "seed")


def draws_for(recipe: Mapping[str, Any], split_name: str) -> Draws:
    """Seeded by the head and the split, so that no result depends on what else a job trains."""
    return Draws([int(value_digest([split_name, *(recipe[key] for key in SEEDED_BY)]), 16)])


def target_scaling(train_means: Array, standardise: bool) -> tuple[Array, Array]:
    """The offset and unit of each trait: z-scores, or the published share of the scale."""
    if not standardise:
        return np.zeros(train_means.shape[1]), np.full(train_means.shape[1], HIGHEST)
    return train_means.mean(axis=0), train_means.std(axis=0).clip(min=1e-6)


def fit_head(
    inputs: Array,
    means: Array,
    loss_weights: Array | None,
    split: Split,
    settings: Mapping[str, Any],
    draws: Draws,
) -> Fit:
    """`inputs` and `means` have a row for every face, `loss_weights` for each training face."""
    offset, unit = target_scaling(means[split.train], settings["standardise"])
    targets = (means[split.train] - offset) / unit
    weights = np.ones_like(targets) if loss_weights is None else loss_weights
    data = TrainingData(inputs[split.train], targets, weights, inputs[split.val], means[split.val])
    head = train_head(data, settings["recipe"], draws)
    val, test = (head.predict(inputs[rows]) * unit + offset for rows in (split.val, split.test))
    return Fit(val, test, lambda: head_on_rating_scale(head.arrays(), offset, unit))


def head_on_rating_scale(arrays: Arrays, offset: Array, unit: Array) -> Arrays:
    weight, bias = (
        ("primal", "intercept") if "primal" in arrays else ("output_weight", "output_bias")
    )
    arrays = arrays | {weight: arrays[weight] * unit, bias: arrays[bias] * unit + offset}
    return {name: array.astype(np.float32) for name, array in arrays.items()}
