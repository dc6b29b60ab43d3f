"""How far an edit has moved each pixel of a picture, by the method of Lucas and Kanade (1981)."""

import numpy as np
from scipy import ndimage

from face_impressions.numerics.arrays import Array
from face_impressions.tools.prepare.planes import dot, resized

# The search starts in copies with no more than the first number of pixels between the eyes. It
# ends at half the picture's size, or at the second number if that is more.
COARSEST, FINEST = 12, 64
ROUNDS, WINDOW = 2, 7
# Where levels change by about this much a pixel or less, the coarser answer stands.
FLAT = 2


def optical_flow(edited: Array, original: Array, eye_distance: float) -> Array:
    """Return the (2, height, width) rows and columns from each edited pixel to its original."""
    shape, flow = np.array(edited.shape[:2]), np.zeros((2, 1, 1), np.float32)
    scales = [min(max(FINEST / eye_distance, 0.5), 1)]
    while scales[0] * eye_distance > COARSEST:
        scales.insert(0, scales[0] / 2)
    for scale in scales:
        height, width = np.maximum(shape * scale, 2).astype(int)
        after, before = (resized(each, (width, height)) for each in (edited, original))
        flow = _enlarged(flow, height, width)
        for _ in range(ROUNDS):
            flow = flow + _correction(after.astype(np.float32), _warped(before, flow))
    return _enlarged(flow, *shape)


def _correction(after: Array, before: Array) -> Array:
    """Solve, in each pixel's window, for the step that best explains the difference."""
    down, across = np.gradient((after + before) / 2, axis=(0, 1))
    change = after - before
    pairs = (down, down), (down, across), (across, across), (down, change), (across, change)
    yy, xy, xx, y, x = (ndimage.uniform_filter(dot(*pair), WINDOW) for pair in pairs)
    yy, xx = yy + 3 * FLAT**2, xx + 3 * FLAT**2
    step = np.stack([xx * y - xy * x, yy * x - xy * y]) / (xx * yy - xy**2)
    return ndimage.uniform_filter(step.clip(-1, 1), 3, axes=(1, 2))


def _warped(image: Array, flow: Array) -> Array:
    places = np.indices(flow.shape[1:]) + flow
    planes = image.transpose(2, 0, 1)
    return np.dstack(
        [ndimage.map_coordinates(each, places, np.float32, 1, "nearest") for each in planes]
    )


def _enlarged(flow: Array, height: int, width: int) -> Array:
    down, across = (resized(part, (width, height)) for part in flow)
    return np.stack([down * float(height / flow.shape[1]), across * float(width / flow.shape[2])])
