"""How far a face lies from the training faces, in the backbone's pooled output."""

import numpy as np

from face_impressions.arrays import Array, Arrays
from face_impressions.kernels import squared_distances

NEIGHBOURS = 5
# A real photo lies further from OMI's synthetic faces than they do from each other. This margin
# over their 99th percentile lets through the real identities among OMI's validation images.
MARGIN = 1.25


def fit_reference(pooled: Array) -> Arrays:
    reference = {"mean": pooled.mean(axis=0), "sd": pooled.std(axis=0).clip(min=1e-6)}
    faces = (pooled - reference["mean"]) / reference["sd"]
    own = _remoteness(faces, faces, skipped=1)
    return reference | {
        "faces": faces.astype(np.float16),
        "limit": np.array([MARGIN * np.quantile(own, 0.99)]),
    }


def is_far(pooled: Array, reference: Arrays) -> Array:
    faces = (pooled - reference["mean"]) / reference["sd"]
    return _remoteness(faces, reference["faces"], skipped=0) > reference["limit"]


def _remoteness(faces: Array, known: Array, skipped: int) -> Array:
    nearest = np.sort(squared_distances(faces, known))[:, skipped : skipped + NEIGHBOURS]
    return np.sqrt(nearest.clip(min=0)).mean(axis=1)
