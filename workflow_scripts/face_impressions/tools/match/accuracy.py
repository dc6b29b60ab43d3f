"""Where the scores come from, and the gaps that raters can be expected to see given their error."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.datasets.omi_download import read_checksums
from face_impressions.datasets.study_data import MEANS, OMI_CHECKSUMS
from face_impressions.errors import InputError
from face_impressions.model.bundle import BUILT_IN, load_manifest
from face_impressions.model.manifest import Manifest
from face_impressions.ratings.perceived import MODEL_COLUMN, column_name
from face_impressions.tools.match.plan import Plan
from face_impressions.tools.match.pool import Pool
from face_impressions.tools.match.roles import CONTRAST, FREE

# 95% of a normal distribution lies within so many SDs.
Z_95 = 1.96
HELD_OUT_PREDICTIONS = ("cv", "predictions.csv")


@dataclass(frozen=True)
class Accuracy:
    """What is known of a pool's perceived traits. Unless `is_predicted`, they are a lab's ratings.

    `r` has each checked column's correlation with raters, at the low end of its 95% interval. It
    was measured on the `checked_on` photos, which are None if the model's manifest is not at hand.
    """

    is_predicted: bool
    version: str | None = None
    checked_on: str | None = None
    r: Mapping[str, float] = field(default_factory=dict)


def accuracy_of(pool: Pool, model: Path | None) -> Accuracy:
    """Look up the model that the pool's table names: the one in `model`, or the built-in one."""
    labels = pool.labels.iloc[:, 1:]
    version = next(map(str, labels.reindex(columns=[MODEL_COLUMN])[MODEL_COLUMN].dropna()), None)
    if not version and not model:
        return Accuracy("face" in labels or Path(pool.source).parts[-2:] == HELD_OUT_PREDICTIONS)
    manifest = load_manifest(model or BUILT_IN)
    if version and version != manifest.version:
        if not model:
            return Accuracy(True, version)
        raise InputError(
            f"{pool.source}: its scores come from the model {version}, but {model} holds "
            f"{manifest.version}; give --model the folder that `predict` was given, or leave it out"
        )
    if manifest.real_scores or _is_of_synthetic_faces(manifest):
        lows, checked_on = [(s.trait, s.r_low) for s in manifest.real_scores], "real photos"
    else:
        # R² is never above r², and a study's manifest has an interval for R² alone.
        scores = [(s.trait, s.r2_low) for s in manifest.trait_scores]
        lows = [(trait, max(r2, 0) ** 0.5) for trait, r2 in scores if r2 is not None]
        checked_on = "its own study's photos"
    r: dict[str, float] = {}
    for trait, low in lows:
        if low is not None:
            column = column_name(trait).lower()
            r[column] = min(r.get(column, 1), max(low, 0))
    return Accuracy(True, manifest.version, checked_on, r)


def gaps_for_raters(plan: Plan, balance: pd.DataFrame, accuracy: Accuracy) -> pd.DataFrame:
    """Return each controlled trait's `difference` as raters would see it, and a 95% limit.

    In SDs, a face's mean rating is r × its score, plus an error of variance 1 − r². So a gap of d
    between two means of n faces is r × d for raters, with a variance of 2 (1 − r²) / n. The limit
    is the least that a contrast is likely to be, and the most that another gap is, either way.
    """
    r = pd.Series([accuracy.r.get(column, np.nan) for column in balance.index], balance.index)
    r, size = r.where(balance["role"] != FREE), plan.request.size
    is_contrast = balance["role"] == CONTRAST
    faces = np.where(is_contrast, size * len(plan.sets) / plan.request.levels, size)
    gap, margin = r * balance["difference"], Z_95 * np.sqrt(2 * (1 - r**2) / faces)
    limit = np.where(is_contrast, gap - margin, abs(gap) + margin)
    return pd.DataFrame({"model_r": r, "for_raters": gap, "for_raters_limit": limit})


def _is_of_synthetic_faces(manifest: Manifest) -> bool:
    data = manifest.provenance.get("data")
    return isinstance(data, dict) and read_checksums(OMI_CHECKSUMS)[MEANS] in data.values()
