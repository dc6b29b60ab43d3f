"""Where each head lies in its photo, and the framing that holds them all.

Places on a head are complex numbers, x + iy, from the point midway between the eyes. Their unit is
the distance between the eyes in space, which does not shrink when the head turns.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import map_coordinates
from scipy.spatial import ConvexHull

from face_impressions.numerics.arrays import Array
from face_impressions.photos.listed_face import ListedFace
from face_impressions.tools.prepare.luminance import mean_and_sd
from face_impressions.tools.prepare.style import Style
from face_impressions.tools.prepare.trimap import PIXELS, TEMPLES, person_mask
from face_impressions.vision.crops import SEARCH_PIXELS, FoundCrop, search_photo
from face_impressions.vision.face_networks import LEFT_EYE, RIGHT_EYE
from face_impressions.vision.frames import MIDDLE, Frame, Pyramid, unit_grid
from face_impressions.vision.images import read_image

# The oval runs from the upper forehead to the chin, and lies within a narrow face.
OVAL_CENTRE, OVAL_HALF_WIDTH, OVAL_HALF_HEIGHT = 0.33, 0.9, 1.44
# A turned head is moved sideways to fill the oval, for as long as the far eye stays well within it.
EYE_REACH, NOTABLE_SLIDE = 0.84, 0.1
# Between these rows, the oval is to lie on the face itself and not on hair or neck.
CHEEKS = -0.2, 0.8
# Hair is looked for in a square of this side around the eyes, and beside the head down to here.
SURVEY_SIDE, ABOVE_SHOULDERS = 6.4, 1.0
# The room that is left around the hair or the oval, and below the chin.
MARGIN, NECK = 0.25, 0.65
LEAST_TOP, LEAST_HALF_WIDTH = 1.7, 1.3
# The frame always makes room for hair and a chin that reach this far, however few heads do.
USUAL_TOP, USUAL_HALF_WIDTH, USUAL_CHIN = 2.5, 1.8, 2.2
# Beyond that, up to this share of the heads, and at least one, may be left out of the reckoning.
OUTLIERS = 0.05
# The landmarks' outline is drawn in by these factors, to measure the skin and to be sure of it.
INSET, CORE = 0.9, 0.8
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

    def holds(self, head: "Head") -> bool:
        """Return whether all of the head, with its hair, lies in the frame."""
        width, height = self.size
        reaches = np.array([head.top, head.half_width, head.outline.imag.max()]) * self.distance
        return bool((reaches <= [self.row, width / 2, height - self.row]).all())

    def within(self, outline: Array, factor: float) -> Array:
        """Return which pixels lie in the `outline`, once that is drawn in by `factor`."""
        inset = outline.mean() + factor * (outline - outline.mean())
        points, region = self.between_eyes + inset * self.distance, Image.new("1", self.size)
        ImageDraw.Draw(region).polygon([(point.real, point.imag) for point in points], 1)
        return np.asarray(region)


@dataclass(frozen=True)
class Head:
    """`eyes` is the unit square between the eyes, in the `photo`. The rest is in its units.

    If the head was moved to fill the oval, that square lies as far to one side.
    `top` and `half_width` are the reach of the hair, and `below` is that of the photo under the
    eyes. `luminance` is the face's mean and SD. `fills_oval` says that no background can show
    in the oval.
    """

    photo: Path
    eyes: Frame
    outline: Array
    top: float
    half_width: float
    below: float
    luminance: tuple[float, float]
    fills_oval: bool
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
    points, depths = crop.frame.points(crop.points), crop.depths * crop.frame.side
    left, right = points[LEFT_EYE].mean(), points[RIGHT_EYE].mean()
    turn = (depths[RIGHT_EYE].mean() - depths[LEFT_EYE].mean()) / abs(right - left)
    eyes = Frame((left + right) / 2, (right - left) * math.hypot(1, turn) / MESH_EYE_BIAS)
    face = eyes.inside(points) - MIDDLE
    hull = ConvexHull(np.c_[face.real, face.imag])
    outline = face[hull.vertices]

    # The back of a turned head lies far to one side of its eyes.
    side = SURVEY_SIDE if oval else SURVEY_SIDE + 2 * min(abs(turn), 1)
    photo, frame = open_photo(source.photo), Frame(eyes.centre, side * eyes.edge)
    view, places = photo.crop(frame, PIXELS), side * (unit_grid(PIXELS) - MIDDLE)
    beyond = beyond_photo(photo, eyes.points(places + MIDDLE))
    survey = Framing((PIXELS, PIXELS), PIXELS / side, PIXELS / 2)
    mask = person_mask(view, survey.within(outline, CORE))
    is_head = (mask > 0.5) & (places.imag < ABOVE_SHOULDERS)
    hair = places[is_head & ~beyond]
    if not oval and (is_head & beyond).sum() > 0.005 * is_head.sum():
        doubts.append("the photo cuts off the hair")
    slide, fills_oval = _slide(mask, hull, face[LEFT_EYE + RIGHT_EYE]) if oval else (0, False)
    if abs(slide) > NOTABLE_SLIDE:
        doubts.append("the head was moved sideways to fill the oval")
    region = survey.oval() == 1 if oval else survey.within(outline, INSET)
    region = np.roll(region, round(slide * survey.distance), axis=1)
    return Head(
        source.photo,
        Frame(eyes.centre + slide * eyes.edge, eyes.edge),
        outline - slide,
        top=np.max(-hair.imag, initial=0),
        half_width=np.max(abs(hair.real), initial=0),
        below=_room_below(photo, eyes),
        luminance=mean_and_sd(np.asarray(view)[region & (mask > 0.5)]),
        fills_oval=fills_oval,
        doubts=doubts,
    )


def common_framing(heads: Sequence[Head], style: Style) -> Framing:
    """Return the closest framing that holds the oval, or else all heads but outliers, with hair."""
    if style.eyes:
        return Framing(style.size, *style.eyes)
    if style.oval:
        top, bottom = (OVAL_HALF_HEIGHT + MARGIN + side * OVAL_CENTRE for side in (-1, 1))
        half_width, lowest = OVAL_HALF_WIDTH + MARGIN, np.inf
    else:
        top = max(LEAST_TOP, _reach([head.top for head in heads], USUAL_TOP)) + MARGIN
        widths = [head.half_width for head in heads]
        half_width = max(LEAST_HALF_WIDTH, _reach(widths, USUAL_HALF_WIDTH)) + MARGIN
        # A blur shows more below the chin than above the hair, so the frame stops with the photos.
        chin = _reach([head.outline.imag.max() for head in heads], USUAL_CHIN)
        lowest = max(chin + MARGIN, min(head.below for head in heads))
        bottom = min(chin + NECK, lowest)
    width, height = style.size
    distance = math.floor(min(width / (2 * half_width), height / (top + bottom)))
    row = max((height + (top - bottom) * distance) / 2, height - lowest * distance)
    return Framing(style.size, distance, math.ceil(row))


def _room_below(photo: Pyramid, eyes: Frame) -> float:
    """Return how far the photo goes on under both sides of the face, within twice the survey."""
    places = np.array([[-1], [1]]) + 1j * np.linspace(0, 2 * SURVEY_SIDE, 2 * PIXELS)
    return np.min(places.imag[beyond_photo(photo, eyes.points(places + MIDDLE))], initial=np.inf)


def _reach(reaches: list[float], usual: float) -> float:
    """Return the longest reach, leaving out a few that are unusual and well beyond the rest."""
    rest = sorted(reaches)[: -math.ceil(OUTLIERS * len(reaches))] or reaches
    return max(reach for reach in reaches if reach <= max(usual, rest[-1] + MARGIN / 2))


def _slide(mask: Array, face: ConvexHull, eyes: Array) -> tuple[float, bool]:
    """Return the least step right that keeps most of the oval on the person, and if all is."""
    steps = np.linspace(-0.5, 0.5, 101)
    steps = steps[(abs(eyes.real - steps[:, None]).max(axis=1) < EYE_REACH) | (steps == 0)]
    circle = np.exp(2j * np.pi * np.arange(90) / 90)
    edge = OVAL_HALF_WIDTH * circle.real + 1j * (OVAL_CENTRE + OVAL_HALF_HEIGHT * circle.imag)
    x, y = np.broadcast_arrays(edge.real + steps[:, None], edge.imag)
    beyond_face = (np.dstack([x, y, np.ones_like(x)]) @ face.equations.T).max(axis=2) > 0
    off_person = (
        map_coordinates(mask, (np.array([y, x]) / SURVEY_SIDE + 0.5) * PIXELS - 0.5, order=1) < 0.8
    )
    misses = off_person | beyond_face & (CHEEKS[0] < y) & (y < CHEEKS[1])
    # A step sideways cannot mend the top of the oval.
    best = np.argmin((misses & (y > TEMPLES)).sum(axis=1) + abs(steps))
    return float(steps[best]), not misses[best].any()


def _meant_face(source: ListedFace) -> tuple[FoundCrop, list[str]]:
    """Take the face in the table's box, or else the one with its number, or else the largest."""
    found = search_photo(source.photo, size=64)
    crop = found.meant(source.photo, source.face, source.box)
    if len(found.crops) > 1 and not (source.face or source.box):
        return crop, [*crop.doubts, "the largest of several faces was taken"]
    return crop, crop.doubts
