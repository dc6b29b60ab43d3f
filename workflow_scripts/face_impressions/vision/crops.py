"""From a photo to the square crops that a backbone sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from PIL import Image

from face_impressions.errors import NoFace
from face_impressions.numerics.arrays import Array
from face_impressions.vision.faces import Face, FaceSearch
from face_impressions.vision.frames import Frame, Pyramid
from face_impressions.vision.images import (
    ImageSource,
    central_square,
    enough_memory,
    read_image,
    reading_doubts,
    source_name,
)
from face_impressions.vision.pixel_checks import pixel_doubts

# A JPEG is first decoded at a reduced size, of no less than this.
SEARCH_PIXELS = 700
# A crop with detail enough for landmarks, and for a backbone of 224 pixels.
CROP_PIXELS = 320
# Past these, a face is unlike the training faces however the backbone sees it.
NARROWEST_PIXELS, WIDEST_TURN_DEGREES, LEAST_IN_PHOTO = 48, 40, 0.45
NONE_FOUND = "no face was found"
IN_PROFILE = "the face is in profile; both eyes must be in view"
TURNED_FAR = "the head is turned far to one side"


@dataclass(frozen=True)
class Crop:
    """The picture of one face, with the reasons, written for users, to doubt its scores.

    `box` is the face's left, top, right and bottom in the upright photo.
    """

    image: Image.Image
    box: tuple[int, ...]
    doubts: list[str]


@dataclass(frozen=True)
class FoundCrop(Crop):
    """The crop of a face that was looked for, with its landmarks.

    `frame` lies in the full-size photo. `points` and `depths` take the crop's side as their unit.
    """

    frame: Frame
    points: Array
    depths: Array


AnyCrop = TypeVar("AnyCrop", bound=Crop, covariant=True)


@dataclass(frozen=True)
class PhotoFaces(Generic[AnyCrop]):
    """What one photo shows, from left to right.

    `profiles` are the boxes of faces that are seen from the side, which cannot be framed. `doubts`
    are about the file as a whole, and each crop repeats them.
    """

    crops: Sequence[AnyCrop]
    profiles: Sequence[tuple[int, ...]]
    doubts: Sequence[str]

    @property
    def why_no_crop(self) -> str:
        """The reason to give for a photo that has no crop."""
        return "; ".join([IN_PROFILE if self.profiles else NONE_FOUND, *self.doubts])

    def main(self, source: ImageSource) -> AnyCrop:
        """Return the widest crop, or raise `NoFace` with the name of `source` and the reason."""
        if not self.crops:
            raise NoFace(source_name(source), self.why_no_crop)
        return largest(self.crops)

    def meant(
        self, source: ImageSource, face: int | None = None, box: Sequence[float] | None = None
    ) -> AnyCrop:
        """Return the face in a table's `box`, or else the one with its number, or the widest."""
        crop = self.main(source)
        if box:
            (left, top, right, bottom), boxes = box, np.array([each.box for each in self.crops])
            x, y = (boxes[:, :2] + boxes[:, 2:]).T / 2
            within = (left <= x) & (x <= right) & (top <= y) & (y <= bottom)
            if within.any():
                return self.crops[
                    int(np.where(within, abs(boxes - box).sum(axis=1), np.inf).argmin())
                ]
            if len(boxes) > 1:
                raise NoFace(source_name(source), "none of its faces lies in the table's box")
        elif face is not None:
            if not 1 <= face <= len(self.crops):
                raise NoFace(
                    source_name(source), f"there is no face {face}; it has {len(self.crops)}"
                )
            return self.crops[face - 1]
        return crop


def search_photo(source: ImageSource, size: int = CROP_PIXELS) -> PhotoFaces[FoundCrop]:
    """Find each face, and crop it to `size` pixels, level and framed as in training."""
    image, full_size = read_image(source, SEARCH_PIXELS)
    photo = Pyramid(image, full_size, lambda at_least: read_image(source, at_least)[0])
    doubts = reading_doubts(image)
    with enough_memory(source):
        search = FaceSearch(photo)
        crops = [_found_crop(photo, face, size, doubts) for face in search.faces]
    return PhotoFaces(crops, [tuple(map(round, box)) for box in search.profiles], doubts)


def photo_faces(source: ImageSource, ample_pixels: int, aligned: bool) -> PhotoFaces[Crop]:
    """Return what a backbone sees of a photo: its faces, or the middle of an aligned one.

    The backbone gains nothing from an image of over `ample_pixels` a side.
    """
    if not aligned:
        return search_photo(source, ample_pixels // 3)
    image, full_size = read_image(source, ample_pixels)
    box, doubts = tuple(map(round, central_square(*full_size))), reading_doubts(image)
    return PhotoFaces([Crop(image, box, doubts)], [], doubts)


def largest(crops: Sequence[AnyCrop]) -> AnyCrop:
    """Return the crop of the widest face."""
    return max(crops, key=lambda crop: crop.box[2] - crop.box[0])


def largest_face(source: ImageSource, size: int = CROP_PIXELS) -> FoundCrop:
    """Return the widest face, which stands for its photo wherever a photo has one row.

    Raises `NoFace` if there is none, and `UnusableFile` if the photo cannot be read.
    """
    return search_photo(source, size).main(source)


def main_crop(source: ImageSource, ample_pixels: int, aligned: bool) -> Crop:
    """Return the widest of `photo_faces`, or raise as `largest_face` does."""
    return photo_faces(source, ample_pixels, aligned).main(source)


def _found_crop(photo: Pyramid, face: Face, size: int, file_doubts: list[str]) -> FoundCrop:
    frame, box = face.frame, tuple(map(round, face.box))
    image, width = photo.crop(frame, size), box[2] - box[0]
    checks = {
        f"the face is only {width} pixels wide": width < NARROWEST_PIXELS,
        TURNED_FAR: abs(face.yaw_degrees) > WIDEST_TURN_DEGREES,
        "the photo cuts off much of the head": photo.share_inside(frame) < LEAST_IN_PHOTO,
    }
    doubts = [doubt for doubt, holds in checks.items() if holds] + pixel_doubts(image) + file_doubts
    points, depths = frame.inside(face.mesh.points), face.mesh.depths / frame.side
    return FoundCrop(image, box, doubts, frame, points, depths)
