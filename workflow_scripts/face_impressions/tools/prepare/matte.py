"""Telling a person from the background of their photo, down to strands of hair."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import ndimage

from face_impressions.numerics.arrays import Array
from face_impressions.tools.prepare.motion import optical_flow
from face_impressions.tools.prepare.planes import (
    Box,
    differ,
    dilated,
    dot,
    length,
    mixture,
    resized,
)
from face_impressions.tools.prepare.trimap import Trimap

# Where person and background differ by about this many levels or less, the network decides.
ALIKE_ON_PLAIN, ALIKE_ON_BUSY = 20, 77
# `read_image` shows this level where a photo is transparent.
WHITE = 255


@dataclass(frozen=True)
class Matte:
    """`person` is the share of each of the `pixels` that shows the person, in their `colours`.

    If it `is_doubtful`, some background has probably been kept, or some of the person lost.
    """

    pixels: Array
    person: Array
    colours: Array
    is_doubtful: bool = False

    @classmethod
    def opaque(cls, pixels: Array) -> Self:
        """Take all of the pixels for the person."""
        return cls(pixels, np.ones(pixels.shape[:2], np.float32), pixels)

    def with_shares(self, where: Array, person: Array, behind: Array) -> Self:
        """Set the share of the pixels numbered `where`, to which the background adds `behind`."""
        shares, colours = self.person.copy(), self.colours.copy()
        shares.ravel()[where] = person
        own = (_at(self.pixels, where) - behind) / np.maximum(person, 1e-3)[:, None]
        colours.reshape(-1, 3)[where] = own.round().clip(0, 255)
        return replace(self, person=shares, colours=colours)

    def filled(self, region: Array) -> Self:
        """Take all of the region for the person."""
        colours = np.where(region[..., None], self.pixels, self.colours)
        return replace(self, person=np.maximum(self.person, region), colours=colours)

    def within(self, alpha: Array | None) -> Self:
        """Take out what the photo's own `alpha` makes transparent."""
        if alpha is None:
            return self
        where = np.flatnonzero(alpha < 1)
        opacity = _at(alpha, where)[:, None]
        behind = opacity * _at(self._behind(), where) + (1 - opacity) * WHITE
        return self.with_shares(where, _at(self.person * alpha, where), behind)

    def following(self, edited: Array, eye_distance: float) -> Self:
        """Return the matte of an edited copy of the pixels, moved as the edit has moved them."""
        changed = differ(edited, self.pixels)
        if not changed.any():
            return self
        colours = np.where(changed[..., None], edited, self.colours)
        still = replace(self, pixels=edited, colours=colours)
        if self.person.min() == 1:
            return still
        sources = np.nonzero(changed) + optical_flow(edited, self.pixels, eye_distance)[:, changed]
        nearest = tuple(sources.round().astype(int).clip(0, np.array(changed.shape)[:, None] - 1))
        is_edge = (dilated(self.person > 0, 1) & dilated(self.person < 1, 1))[nearest]
        planes = np.dstack([self.person, self._behind()])
        moved = planes[nearest]
        for plane in range(4):
            moved[is_edge, plane] = ndimage.map_coordinates(
                planes[..., plane], sources[:, is_edge], mode="nearest"
            )
        person = moved[:, 0].clip(0, 1).round(2)
        behind = moved[:, 1:] * (person < 1)[:, None]
        return still.with_shares(np.flatnonzero(changed), person, behind)

    def _behind(self) -> Array:
        return self.pixels - self.person[..., None] * self.colours


def find_matte(pixels: Array, trimap: Trimap, box: Box) -> Matte:
    """Separate the person in RGB `pixels`, which show the part `box` of the trimap's view.

    Each unsure pixel is read as a mixture of the backdrop's colour and the person's. The share is
    found by least squares, shrunk towards the network's answer.
    """
    size = pixels.shape[1], pixels.shape[0]
    solid, unsure = resized(trimap.solid, size, box), resized(trimap.unsure, size, box)
    edge = np.flatnonzero(unsure > 0.01)

    def at_edge(plane: Array) -> Array:
        return _at(resized(plane, size, box), edge).astype(np.float32)

    mask, backdrop = at_edge(trimap.mask), at_edge(trimap.backdrop)
    contrast, front = _at(pixels, edge) - backdrop, at_edge(trimap.front) - backdrop
    prior = (ALIKE_ON_BUSY if trimap.details is None else ALIKE_ON_PLAIN) ** 2
    weight = dot(front, front) + prior
    share = (dot(contrast, front) + prior * mask) / weight
    if trimap.details is None:
        share = _ramp(share, 0.15, 0.8)
    else:
        noise = np.minimum(0.02 + (10 - 4 * mask) / np.sqrt(weight), 0.4)
        share = _ramp(share, noise, 0.94 - noise)
        share = _with_strands(share, contrast, front, at_edge(trimap.details.hair) - backdrop, mask)
        share = np.maximum(share, _ramp(length(contrast) * at_edge(trimap.details.gain), 0.4, 0.8))
    person = (_at(solid, edge) + _at(unsure, edge) * share).round(2).clip(0, 1)
    if trimap.details is None:  # what a busy background adds to a pixel can only be guessed
        backdrop = _at(pixels, edge) - person[:, None] * front
    whole = Matte(pixels, solid.round(), pixels, trimap.is_doubtful)
    return whole.with_shares(edge, person, (1 - person[:, None]) * backdrop)


def _with_strands(share: Array, contrast: Array, front: Array, hair: Array, mask: Array) -> Array:
    """Read a pixel as hair, where that explains its colour better than the nearest `front` does."""
    front_miss, (hair_share, hair_miss) = mixture(contrast, front)[1], mixture(contrast, hair)
    front_cost, hair_cost = (np.square(miss**2 + 25) for miss in (front_miss, hair_miss))
    # Strands are likely in gaps and beyond the network's outline, and unlikely well within it.
    inside = _ramp(mask, 0.85, 1)
    odds = (3 - 2.8 * inside) * front_cost / hair_cost
    share = share + odds / (1 + odds) * (_ramp(hair_share, 0.04, 0.9) - share)
    # What neither explains, such as an earring or a collar, is left to the network.
    return np.maximum(share, inside * _ramp(np.minimum(front_miss, hair_miss), 14, 28))


def _at(image: Array, numbers: Array) -> Array:
    """Return the pixels with these numbers, which is much quicker than by rows and columns."""
    return image.reshape(-1, *image.shape[2:]).take(numbers, axis=0)


def _ramp(values: Array, low: Array | float, high: Array | float) -> Array:
    return ((values - low) / (high - low)).clip(0, 1)
