"""Where each head lies in its photo, and the framing that holds them all.

Places on a head are complex numbers, x + iy, from the point midway between the eyes. Their unit is
the distance between the eyes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial import ConvexHull

from face_impressions.numerics.arrays import Array
from face_impressions.photos.listed_face import ListedFace
from face_impressions.tools.prepare.luminance import mean_and_sd
from face_impressions.tools.prepare.matte import PIXELS, person_mask
from face_impressions.tools.prepare.style import Style
from face_impressions.vision.crops import SEARCH_PIXELS, FoundCrop, search_photo
from face_impressions.vision.face_networks import LEFT_EYE, RIGHT_EYE
from face_impressions.vision.frames import MIDDLE, Frame, Pyramid, unit_grid
from face_impressions.vision.images import read_image

# The oval runs from the upper forehead to the chin, and leaves out the ears.
OVAL_CENTRE, OVAL_HALF_WIDTH, OVAL_HALF_HEIGHT = 0.38, 0.94, 1.42
# Hair is looked for in a square of this side around the eyes, and beside the head down to here.
SURVEY_SIDE, ABOVE_SHOULDERS = 6.4, 1.0
# The room that is left around the hair or the oval, and below the chin.
MARGIN, NECK = 0.25, 0.65
LEAST_TOP, LEAST_HALF_WIDTH = 1.7, 1.3
# The landmarks' outline is drawn in by this factor, so that it holds no background.
INSET = 0.9
# The mesh puts the eyes this much further apart than the pupils are, in the London Set's mean face.
MESH_EYE_BIAS = 1.022


@dataclass(frozen=True)
class Framing:
    """The stimuli's `size`, the `distance` between the eyes, and their `row`, all in pixels."""

    size: tuple[int, int]
    distance: float
    row: float

    @property
    def between_eyes(self) -> complex:
        """The point midway between the eyes, from the top left corner of a stimulus."""
        return complex(self.size[0] / 2, self.row)

    def oval(self) -> Array:
        """Return the share of each pixel that lies in the oval."""
        x, y = (np.arange(side, dtype=np.float32) + 0.5 for side in self.size)
        across = (x - self.size[0] / 2) / self.distance / OVAL_HALF_WIDTH
        down = ((y - self.row) / self.distance - OVAL_CENTRE) / OVAL_HALF_HEIGHT
        return (0.5 + (1 - np.hypot(across, down[:, None])) * self.distance).clip(0, 1)

    def face_region(self, outline: Array, oval: bool) -> Array:
        """Return which pixels count as the face: those in the oval, or else in its `outline`."""
        if oval:
            return self.oval() == 1
        points, region = self.between_eyes + outline * self.distance, Image.new("1", self.size)
        ImageDraw.Draw(region).polygon([(point.real, point.imag) for point in points], 1)
        return np.asarray(region)


@dataclass(frozen=True)
class Head:
    """`eyes` is the unit square between the eyes, in the `photo`. The rest is in its units.

    `top` and `half_width` are the reach of the hair, and `below` is that of the photo under the
    eyes. `luminance` is the face's mean and SD.
    """

    photo: Path
    eyes: Frame
    outline: Array
    top: float
    half_width: float
    below: float
    luminance: tuple[float, float]
    doubts: list[str]


def open_photo(path: Path) -> Pyramid:
    """Open a photo, whose full resolution is decoded when a region needs it."""
    return Pyramid(*read_image(path, SEARCH_PIXELS), lambda pixels: read_image(path, pixels)[0])


def beyond_photo(photo: Pyramid, points: Array) -> Array:
    """Return which points lie outside the photo."""
    return (abs(points.real / photo.size[0] - 0.5) > 0.5) | (
        abs(points.imag / photo.size[1] - 0.5) > 0.5
    )


def find_head(source: ListedFace, oval: bool) -> Head:
    """Find the face that `source` means, and measure its hair and its luminance."""
    crop, doubts = _meant_face(source)
    points = crop.frame.points(crop.points)
    left, right = points[LEFT_EYE].mean(), points[RIGHT_EYE].mean()
    eyes = Frame((left + right) / 2, (right - left) / MESH_EYE_BIAS)
    face = eyes.inside(points) - MIDDLE
    hull = face[ConvexHull(np.c_[face.real, face.imag]).vertices]
    outline = face.mean() + INSET * (hull - face.mean())

    photo, frame = open_photo(source.photo), Frame(eyes.centre, SURVEY_SIDE * eyes.edge)
    view, places = photo.crop(frame, PIXELS), SURVEY_SIDE * (unit_grid(PIXELS) - MIDDLE)
    beyond = beyond_photo(photo, eyes.points(places + MIDDLE))
    is_head = (person_mask(view) > 0.5) & (places.imag < ABOVE_SHOULDERS)
    hair = places[is_head & ~beyond]
    if not oval and (is_head & beyond).sum() > 0.005 * is_head.sum():
        doubts.append("the photo cuts off the hair")
    survey = Framing((PIXELS, PIXELS), PIXELS / SURVEY_SIDE, PIXELS / 2)
    return Head(
        source.photo,
        eyes,
        outline,
        top=np.max(-hair.imag, initial=LEAST_TOP),
        half_width=np.max(abs(hair.real), initial=LEAST_HALF_WIDTH),
        below=np.min(
            places.imag[beyond & (places.imag > 0) & (abs(places.real) < 1)], initial=np.inf
        ),
        luminance=mean_and_sd(np.asarray(view)[survey.face_region(outline, oval)]),
        doubts=doubts,
    )


def common_framing(heads: Sequence[Head], style: Style) -> Framing:
    """Return the closest framing that holds the oval, or else every head with its hair."""
    if style.eyes:
        return Framing(style.size, *style.eyes)
    if style.oval:
        top, bottom = (OVAL_HALF_HEIGHT + MARGIN + side * OVAL_CENTRE for side in (-1, 1))
        half_width, lowest = OVAL_HALF_WIDTH + MARGIN, np.inf
    else:
        top = max(head.top for head in heads) + MARGIN
        half_width = max(head.half_width for head in heads) + MARGIN
        # A blur shows more below the chin than above the hair, so the frame stops with the photos.
        chin = max(head.outline.imag.max() for head in heads)
        lowest = max(chin + MARGIN, min(head.below for head in heads))
        bottom = min(chin + NECK, lowest)
    width, height = style.size
    distance = math.floor(min(width / (2 * half_width), height / (top + bottom)))
    row = max((height + (top - bottom) * distance) / 2, height - lowest * distance)
    return Framing(style.size, distance, math.ceil(row))


def _meant_face(source: ListedFace) -> tuple[FoundCrop, list[str]]:
    """Take the face in the table's box, or else the one with its number, or else the largest."""
    found = search_photo(source.photo, size=64)
    crop = found.meant(source.photo, source.face, source.box)
    if len(found.crops) > 1 and not (source.face or source.box):
        return crop, [*crop.doubts, "the largest of several faces was taken"]
    return crop, crop.doubts
