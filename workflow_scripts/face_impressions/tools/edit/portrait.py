"""One face in a photo, whose proportions can be changed within the range of real faces."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from PIL import Image

from face_impressions.errors import UnusableFile, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.tools.edit.canvas import Canvas
from face_impressions.tools.edit.proportions import EYE_OPENING, PROPORTIONS, FaceSpace, mesh_of
from face_impressions.vision.crops import TURNED_FAR, FoundCrop, search_photo
from face_impressions.vision.frames import MIDDLE, Frame
from face_impressions.vision.images import ImageSource, read_image

# An edit is refused if less than this share of it fits within the range of real faces.
LEAST_SHARE = 0.5


class OutOfRange(UnusableFile):
    """The edit would give this face proportions that real faces do not have."""


class Portrait:
    """A face, with the photo in which it will be edited.

    Parameters
    ----------
    photo
        An RGB image.
    crop
        The face, as found in that photo.
    space
        The proportions and their range.
    name
        What messages call the photo.
    """

    def __init__(
        self, photo: Image.Image, crop: FoundCrop, space: FaceSpace, name: object = "image"
    ) -> None:
        self.crop, self._space, self._name, self._mesh = crop, space, name, mesh_of(crop)
        self.canvas = Canvas(photo, crop.frame.points(crop.points))
        self._own = space.proportions(self._mesh[None])[0]
        # Narrow eyes change in proportion to their opening, so that no edit closes them.
        usual = space.proportions(space.template[None])[0, EYE_OPENING]
        self._factors = np.ones(len(PROPORTIONS))
        self._factors[EYE_OPENING] = np.clip(self._own[EYE_OPENING] / usual, 0, 1) ** 2

    @classmethod
    def open(
        cls,
        image: ImageSource,
        space: FaceSpace,
        face: int | None = None,
        box: Sequence[float] | None = None,
    ) -> Self:
        """Read a photo and take its largest face, or the one with this number or in this box."""
        name = image if isinstance(image, str | os.PathLike) else "image"
        crop = search_photo(image).meant(image, face, box)
        if TURNED_FAR in crop.doubts:
            raise UnusableFile(name, f"{TURNED_FAR}; use a photo taken from nearer the front")
        return cls(read_image(image)[0], crop, space, name)

    @classmethod
    def of_crop(cls, crop: FoundCrop, space: FaceSpace) -> Self:
        """Take the crop itself as the photo, which is quick and is all that a model sees."""
        side = crop.image.width
        return cls(crop.image, replace(crop, frame=Frame(side * MIDDLE, side)), space)

    def edited(self, change: Array, gains: Array | None = None) -> Image.Image:
        """Return the photo with `change` added to the proportions, and `gains` as for `Canvas`.

        A proportion stops at the end of the range of real faces. Raises `OutOfRange` if that
        takes away much of the edit.
        """
        asked = change * self._factors
        allowed = self._space.within_limits(self._own, asked)
        if self.share_in_range(change) < LEAST_SHARE:
            names = np.array([*PROPORTIONS])[np.abs(asked - allowed) > 1e-9]
            reason = f"its {some_of(names)} would leave the range of real faces"
            raise OutOfRange(self._name, f"{reason}; use a smaller amount")
        return self._drawn(allowed, gains)

    def share_in_range(self, change: Array) -> float:
        """Return how much of `change` this face can take, from 0 to 1."""
        asked = change * self._factors
        allowed = self._space.within_limits(self._own, asked)
        return float(allowed @ asked / (asked @ asked)) if asked.any() else 1.0

    def probed(self, change: Array) -> Image.Image:
        """Return the photo with all of `change`, to measure a model's response and never show."""
        return self._drawn(change * self._factors, None)

    def _drawn(self, change: Array, gains: Array | None) -> Image.Image:
        moves = self._space.moves(self._mesh, change) * self.crop.frame.edge
        return self.canvas.edited(moves, gains)
