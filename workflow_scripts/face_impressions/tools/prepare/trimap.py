"""A coarse map of where a person surely is, where they may be, and the colours on either side.

A network outlines the person, but fills the gaps in loose hair. On a plain backdrop, colour finds
those gaps. Highlights, pale skin and shirts can have the backdrop's colour too, so a gap must also
have a likely place and shape. Lengths are in the network's pixels, of which about 45 lie between
the eyes. A contrast is a colour less the backdrop's, and its size is a distance in RGB levels.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from face_impressions.numerics.arrays import Array
from face_impressions.tools.prepare.planes import (
    connected,
    dilated,
    eroded,
    length,
    mixture,
    opened,
    resized,
    spread_colours,
)
from face_impressions.vision.face_networks import Network

PIXELS = 256
# The network's outline is usually off by no more than the first, and seldom by the second.
RIM, MARGIN = 2, 5
# Colour finds gaps if the backdrop's grain is below the first, and hair and skin stand out so far.
MOST_GRAIN, LEAST_HAIR_CONTRAST, LEAST_SKIN_CONTRAST = 8, 45, 25
# The shadows in hair look like a backdrop whose brightest channel is below this level.
DARKEST_BACKDROP = 90
# Cloth that stands out less than this has shadows of the backdrop's colour.
MOST_SHIRT_CONTRAST = 90
# These rows are in eye distances below the eyes.
TEMPLES, COLLAR, SHOULDERS, CHEST = -0.5, 1.5, 2.3, 3
# These areas, in squared eye distances, are the most that may be in doubt without a warning.
MOST_HAZE, MOST_PATCHES = 0.3, 0.01

_segmenter = Network("selfie_segmentation.tflite")


@dataclass(frozen=True)
class View:
    """A square around a head, with its `person_mask` and a region that is surely the `face`.

    `rows` is a column of each pixel's eye distances below the eyes. The photo covers the `known`
    pixels, and the stimulus shows the `seen` ones.
    """

    pixels: Array
    mask: Array
    face: Array
    rows: Array
    known: Array
    seen: Array

    @property
    def person(self) -> Array:
        """The network's answer."""
        return self.mask > 0.5

    def surroundings(self) -> Array:
        """Return the band of the photo's background that lies around the person."""
        return dilated(self.person, 6 * MARGIN) & ~dilated(self.person, MARGIN) & self.known

    def area(self, region: Array) -> float:
        """Return how much of the region is seen, in squared eye distances."""
        return (region & self.known & self.seen).sum() * (self.rows[1, 0] - self.rows[0, 0]) ** 2


@dataclass(frozen=True)
class Details:
    """What is too thin to be the nearest colour, such as a strand or the edge of a collar.

    `hair` is the nearest hair's colour. `gain` scales the contrast of pale skin or cloth to 1, and
    is 0 away from them.
    """

    hair: Array
    gain: Array


@dataclass(frozen=True)
class Trimap:
    """Planes of shares, and RGB images, that cover a view.

    `mask` is the belief that a pixel shows the person. `solid` pixels surely do, and colour has to
    decide the `unsure` ones. `front` and `backdrop` are the nearest colours of each. There are
    `details` if the backdrop is plain and unlike the head.
    """

    mask: Array
    solid: Array
    unsure: Array
    front: Array
    backdrop: Array
    is_doubtful: bool
    details: Details | None = None


def person_mask(view: Image.Image, face: Array) -> Array:
    """Return the probability that each pixel of a (256, 256) view shows the owner of `face`."""
    mask = np.maximum(_segmenter(np.asarray(view, np.float32) / 255)[0][..., 0], face)
    return mask * dilated(connected(mask > 0.5, face), MARGIN)


def find_trimap(view: View) -> Trimap:
    """Map a view, by colour too where the backdrop allows it."""
    pixels, person = view.pixels, view.person
    inside, outside = eroded(person, MARGIN) | view.face, ~dilated(person, MARGIN)
    if (backdrop := _plain_backdrop(view, inside)) is not None:
        return _on_plain(view, backdrop)
    front, backdrop = (spread_colours(pixels, sure) for sure in (inside, outside))
    unsure = ~inside & ~outside & (view.known | person)
    # The network is hazy over a wide area where it has taken in, or left out, the wrong thing.
    haze = view.area(opened(abs(view.mask - 0.5) < 0.4, RIM))
    return Trimap(view.mask, inside, unsure, front, backdrop, haze > MOST_HAZE)


def _plain_backdrop(view: View, inside: Array) -> Array | None:
    """Return the backdrop's colours, if it is evenly lit, not dark, and unlike hair and skin."""
    around, hair = view.surroundings(), inside & ~view.face & (view.rows < 0)
    if not (around.any() and hair.any() and view.face.any()):
        return None
    distance = length(view.pixels - _quadratic(view.pixels, around))
    grain = _grain(distance[around])
    if (
        grain > MOST_GRAIN
        or view.pixels[around].mean(axis=0).max() < DARKEST_BACKDROP
        or np.percentile(distance[hair], 20) < LEAST_HAIR_CONTRAST
        or np.percentile(distance[view.face], 10) < LEAST_SKIN_CONTRAST
    ):
        return None
    calm = view.known & ~dilated(view.person, RIM) & eroded(distance < 2 * grain + 6, 1)
    return spread_colours(view.pixels, calm)


def _quadratic(pixels: Array, sample: Array) -> Array:
    """Fit a smooth surface to the colours of the `sample`, less the fifth that fits worst."""
    y, x = np.indices(sample.shape, np.float32) / PIXELS - 0.5
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    design, colours = terms[:, sample].T[::4], pixels[sample][::4]
    misses = length(colours - design @ np.linalg.lstsq(design, colours)[0])
    best = misses <= np.percentile(misses, 80)
    return np.tensordot(terms, np.linalg.lstsq(design[best], colours[best])[0], (0, 0))


def _grain(distances: Array) -> float:
    return float(np.percentile(distances, 70))  # the largest may be stray hair


def _on_plain(view: View, backdrop: Array) -> Trimap:
    person, face, behind = view.person, view.face, resized(backdrop, (PIXELS, PIXELS))
    contrast, rim = view.pixels - behind, ~eroded(person, RIM)
    distance = length(contrast)
    grain = _grain(distance[view.surroundings()])
    strong = np.percentile(distance[person & (view.rows < COLLAR)], 90)
    skin = np.median(distance[face])
    # Of the colours nearby, the one furthest from the backdrop's has the least of it mixed in.
    purity = np.where(person & ~face & (distance > 0.3 * strong), np.square(distance**3), 0)
    hair = spread_colours(view.pixels, purity, decay=24)
    share, miss = mixture(contrast, resized(hair, (PIXELS, PIXELS)) - np.float32(behind))

    is_hair, clear = miss < 7 + 0.08 * distance, distance < 2 * grain + 9
    thin, locks = is_hair & (share < 0.7) | clear, is_hair & (distance > 0.4 * strong)
    pale = ~thin & (share < 0.5)
    body = _body(view, pale, clear)
    # A faint pixel is nearer to the backdrop than the skin is, even if that is pale.
    faint = thin & (distance < min(0.35 * strong, max(0.45 * skin, skin - 45))) & ~face & ~body
    # The shadows of a shirt come near the backdrop's colour, so there the test is stricter.
    exact = opened(distance < 2 * grain + 3, 1)
    bare = np.where(view.rows < COLLAR, ndimage.grey_opening(clear, 2), exact)
    gaps = _gaps(view, faint | clear & rim, thin & (share < 0.55) & ~body, bare, locks)

    reach = dilated(gaps & ~rim, 4) & ~body | dilated(gaps | ~person, RIM)
    # Colour would fray the edge of a shirt that is much like the backdrop, so the network draws it.
    shirt = opened(body & pale & (share < 0.05) & (distance < MOST_SHIRT_CONTRAST), 1)
    shirt = dilated(shirt, 4) & person & (view.rows > COLLAR) & ~locks
    shirt &= ~dilated(connected(exact, ~person), 1)
    solid = ndimage.uniform_filter(np.float32(~reach | (body | face) & ~rim | shirt), 3)
    near = dilated(person, 2 * MARGIN)
    strays = near & dilated(distance > 2 * grain + 3, 1) & view.known
    purity = np.where(thin & reach, 0.001, 1) * np.where(eroded(person & ~gaps, RIM), 1, 0.05)
    pale = ndimage.grey_opening(pale & (person | strays & (view.rows > COLLAR)), 2)
    pallor = np.where(dilated(pale, 1), ndimage.maximum_filter(distance * pale, 3), np.inf)
    patches = np.where(body, opened(exact, RIM), bare) & (solid > 0.5) & ~dilated(face, MARGIN)
    lost = connected(opened(distance > 0.4 * strong, RIM), person) & ~near
    return Trimap(
        view.mask * ~(gaps & ~rim | dilated(gaps & ~rim, RIM) & is_hair & ~body),
        solid,
        (1 - solid) * (strays | dilated(person, 1)),
        spread_colours(view.pixels, eroded(person, 1) * purity),
        backdrop,
        view.area(patches | lost) > MOST_PATCHES,
        Details(hair, 1 / pallor),
    )


def _body(view: View, cloth: Array, clear: Array) -> Array:
    """Return all that lies under the first `cloth` in each column, through which nothing shows."""
    low = view.person & (view.rows > COLLAR)
    chest = low & (view.rows > min(CHEST, view.rows[-2, 0]))
    like_backdrop = connected(low & clear, chest & eroded(view.person, MARGIN))
    off_chin = opened(low & cloth & ~dilated(view.face, 14), 1)
    return np.logical_or.accumulate(off_chin | chest | like_backdrop) & view.person


def _gaps(view: View, faint: Array, sparse: Array, bare: Array, locks: Array) -> Array:
    """Return the `faint` pixels that lie near `bare` backdrop, and `sparse` hair beside the head.

    Highlights lie on the crown and the neck, so only elsewhere is a light patch likely to be a gap.
    """
    columns, rows, person = view.face.any(axis=0, keepdims=True), view.rows, view.person
    crown = (rows < TEMPLES) & dilated(columns, 8)
    neck = (rows >= TEMPLES) & np.where(rows < COLLAR, eroded(columns, 12), columns)
    faint = faint & ~(crown & eroded(view.mask > 0.97, MARGIN))
    by_locks = np.where(rows < COLLAR, dilated(locks, 3), ndimage.grey_closing(locks, (1, 13)))
    in_hair = by_locks & ~crown & ~neck & (rows < SHOULDERS)
    # What something thick shuts in is more often a highlight or a collar than a gap.
    is_open = connected(~opened(person & ~faint, 4), ~person)
    likely = in_hair & ((rows > TEMPLES) | ndimage.grey_opening(faint, 2))
    seeds = faint & (bare | likely | ~person) & is_open
    passable = faint & ((rows < COLLAR) | dilated(locks, 3))
    passable |= sparse & in_hair & (rows > TEMPLES) & ~dilated(view.face, MARGIN)
    return ndimage.binary_dilation(seeds, np.ones((3, 3)), iterations=12, mask=passable)
