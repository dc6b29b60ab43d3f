"""Feature scaling and kernels, shared by training and prediction."""

import numpy as np

from face_impressions.arrays import Array, Arrays


def joined(parts: Arrays) -> Array:
    """The parts of a feature set side by side, in the order of their names."""
    return np.concatenate([parts[name] for name in sorted(parts)], axis=1)


def scaled(features: Array, scaling: Arrays) -> Array:
    centred = features - scaling["feature_mean"]
    centred *= scaling["feature_scale"]
    return centred


def kernel_matrix(left: Array, right: Array, kernel: str, gamma: float) -> Array:
    """x · y for `linear`, exp(−gamma ‖x − y‖²) for `rbf`."""
    products = (left @ right.T).astype(np.float64)
    if kernel == "linear":
        return products
    left_norms, right_norms = (np.einsum("ij,ij->i", rows, rows) for rows in (left, right))
    return np.exp(-gamma * (left_norms[:, None] - 2 * products + right_norms))
