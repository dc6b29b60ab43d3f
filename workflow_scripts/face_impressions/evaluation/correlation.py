"""Pearson's r by column. Learners choose by it, so it needs NumPy alone."""

import numpy as np

from face_impressions.arrays import Array


def pearson_r(predicted: Array, observed: Array) -> Array:
    """r per trait of (faces, traits) arrays; 0 where either side is constant."""
    varies = (np.ptp(predicted, axis=0) > 0) & (np.ptp(observed, axis=0) > 0)
    predicted, observed = predicted - predicted.mean(axis=0), observed - observed.mean(axis=0)
    norms = np.linalg.norm(predicted, axis=0) * np.linalg.norm(observed, axis=0)
    products = (predicted * observed).sum(axis=0)
    return np.divide(products, norms, out=np.zeros_like(products), where=varies)
