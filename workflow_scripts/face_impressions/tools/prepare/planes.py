"""Arithmetic on images that are arrays: planes of shares or truth values, and RGB levels."""

import numpy as np
from PIL import Image
from scipy import ndimage

from face_impressions.numerics.arrays import Array

Box = tuple[float, float, float, float]


def dilated(region: Array, pixels: int) -> Array:
    """Return the region grown by `pixels` in every direction."""
    grown = region.copy()
    for view in (grown, grown.T):
        for _ in range(pixels):
            view[1:] |= view[:-1]
            view[:-1] |= view[1:]
    return grown


def eroded(region: Array, pixels: int) -> Array:
    """Return the region less a rim of `pixels`."""
    return ~dilated(~region, pixels)


def opened(region: Array, pixels: int) -> Array:
    """Return the region without its parts that are no more than twice `pixels` wide."""
    return dilated(eroded(region, pixels), pixels)


def connected(region: Array, seeds: Array) -> Array:
    """Return the parts of the region that hold any of the `seeds`."""
    parts, count = ndimage.label(region)
    is_seeded = np.zeros(count + 1, bool)
    is_seeded[parts[seeds & region]] = True
    return is_seeded[parts]


def dot(first: Array, second: Array) -> Array:
    """Return the scalar product of each pixel's two colours."""
    return np.einsum("...c,...c->...", first, second)


def length(colours: Array) -> Array:
    """Return the Euclidean length of each pixel's colour."""
    return np.sqrt(dot(colours, colours))


def mixture(colours: Array, pure: Array) -> tuple[Array, Array]:
    """Return how much of the `pure` colour each pixel holds, and the length of what is left."""
    share = dot(colours, pure) / (dot(pure, pure) + 1)
    # The pure colour is itself a mean, so a pixel may hold somewhat more than all of it.
    return share, length(colours - share.clip(0, 1.3)[..., None] * pure)


def differ(first: Array, second: Array) -> Array:
    """Return which pixels of two RGB images are not the same."""
    red, green, blue = (first != second).transpose(2, 0, 1)
    return red | green | blue


def resized(values: Array, size: tuple[int, int], box: Box = (0, 0, 1, 1)) -> Array:
    """Resize RGB levels, or one plane of numbers. `box` is the part to take, in shares."""
    image = Image.fromarray(values if values.ndim == 3 else values.astype(np.float32))
    left, top, right, bottom = np.multiply(box, 2 * image.size)
    return np.array(image.resize(size, Image.Resampling.BILINEAR, (left, top, right, bottom)))


def spread_colours(pixels: Array, weights: Array, decay: float = 64) -> Array:
    """Fill an image of half the size with the weighted mean of the nearby colours.

    This is pull-push interpolation (Gortler et al., 1996). Each doubling of the distance divides a
    pixel's weight by `decay`. The image's side is a power of two.
    """
    weights = weights.astype(np.float32) + 1e-12
    levels = [np.stack([*(pixels[..., channel] * weights for channel in range(3)), weights])]
    while levels[-1].shape[1] > 1:
        rows = levels[-1][:, ::2] + levels[-1][:, 1::2]
        levels.append(rows[..., ::2] + rows[..., 1::2])
    total = levels.pop()
    for level in levels[:0:-1]:
        coarser = total.repeat(2, axis=1).repeat(2, axis=2)
        total = ndimage.uniform_filter(level + coarser / decay, 3, axes=(1, 2))
    return np.dstack([*total[:3] / total[3]]).round().astype(np.uint8)
