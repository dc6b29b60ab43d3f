"""The built-in model's card, written from its measured results."""

from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.evaluation.metrics import face_weights, with_interval
from face_impressions.report.rendering import write_page
from face_impressions.report.results import Results

# A trait, and the range of its mean rating.
GROUPS = {
    "feminine": ("gender", 0, 50),
    "masculine": ("gender", 50, 101),
    "under 18": ("age", 0, 18),
    "18 to 50": ("age", 18, 50),
    "over 50": ("age", 50, 101),
    "White": ("white", 50, 101),
    "Black": ("black", 50, 101),
    "Asian": ("asian", 50, 101),
    "Hispanic": ("hispanic", 50, 101),
    "Middle Eastern": ("middle-eastern", 50, 101),
}


def write_model_card(results: Results, path: Path) -> None:
    context = {"results": results, "config": results.config, "groups": _errors_by_group(results)}
    write_page(Path(__file__).with_name("model_card.md.j2"), context, path)


def _errors_by_group(results: Results) -> pd.DataFrame:
    means, traits = results.cells.mean, results.cells.traits
    errors, null = (
        np.abs(guess - means).mean(axis=1) for guess in (results.out_of_fold, means.mean(axis=0))
    )
    rows = []
    for group, (trait, low, high) in GROUPS.items():
        rated = means[:, traits.index(trait)] if trait in traits else np.empty(0)
        if len(faces := np.flatnonzero((rated >= low) & (rated < high))):
            weights = face_weights(len(faces), **results.config["evaluation"])
            estimate = map(float, with_interval(weights @ errors[faces]))
            rows.append((group, len(faces), *estimate, null[faces].mean()))
    return pd.DataFrame(rows, columns=["group", "faces", "value", "low", "high", "null"])
