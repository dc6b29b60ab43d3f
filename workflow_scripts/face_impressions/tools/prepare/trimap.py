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


class _Colours:
    """The pixels of a view, sorted by how their colour stands to a plain backdrop's and the hair's.

    Attributes
    ----------
    distance, strong, noise
        The size of each pixel's contrast, that of the head's strongest, and the backdrop's own.
    hair, share
        The nearest hair's colour, and how much of it each pixel holds.
    exact, clear
        The backdrop's colour, by a strict test and by a lax one.
    is_hair, locks, thin
        Any mixture of hair and backdrop, one that is dense, and one that is not.
    pale
        Something else that is near the backdrop's colour, such as skin or a shirt.
    """

    def __init__(self, view: View, backdrop: Array) -> None:
        behind = resized(backdrop, (PIXELS, PIXELS))
        contrast = view.pixels - behind
        self.distance = distance = length(contrast)
        self.strong = np.percentile(distance[view.person & (view.rows < COLLAR)], 90)
        self.noise = 2 * _grain(distance[view.surroundings()]) + 3
        # Of the colours nearby, the one furthest from the backdrop's has the least of it mixed in.
        may_be_hair = view.person & ~view.face & (distance > 0.3 * self.strong)
        purity = np.where(may_be_hair, np.square(distance**3), 0)
        self.hair = spread_colours(view.pixels, purity, decay=24)
        hair_contrast = resized(self.hair, (PIXELS, PIXELS)) - np.float32(behind)
        self.share, miss = mixture(contrast, hair_contrast)
        self.exact, self.clear = opened(distance < self.noise, 1), distance < self.noise + 6
        self.is_hair = miss < 7 + 0.08 * distance
        self.locks = self.is_hair & (distance > 0.4 * self.strong)
        self.thin = self.is_hair & (self.share < 0.7) | self.clear
        self.pale = ~self.thin & (self.share < 0.5)


def _on_plain(view: View, backdrop: Array) -> Trimap:
    person, colours = view.person, _Colours(view, backdrop)
    body, rim, distance = _body(view, colours), ~eroded(person, RIM), colours.distance
    # The shadows of a shirt come near the backdrop's colour, so there the test is stricter.
    bare = np.where(view.rows < COLLAR, ndimage.grey_opening(colours.clear, (2, 2)), colours.exact)
    gaps = _gaps(view, colours, body, bare)
    deep = gaps & ~rim

    # Colour decides around the gaps, along the outline, and where strays lie just beyond it.
    reach = dilated(deep, 4) & ~body | dilated(gaps | ~person, RIM)
    sure = ~reach | (body | view.face) & ~rim | _pale_shirt(view, colours, body)
    solid, near = ndimage.uniform_filter(np.float32(sure), 3), dilated(person, 2 * MARGIN)
    strays = near & dilated(distance > colours.noise, 1) & view.known

    # The person's colours are best taken away from the backdrop, and never from thin hair.
    purity = np.where(eroded(person & ~gaps, RIM), 1, 0.05)
    purity = eroded(person, 1) * purity * np.where(colours.thin & reach, 0.001, 1)
    pale = ndimage.grey_opening(colours.pale & (person | strays & (view.rows > COLLAR)), (2, 2))
    pallor = np.where(dilated(pale, 1), ndimage.maximum_filter(distance * pale, 3), np.inf)

    # What remains in doubt is backdrop that was kept, and parts of the person that were not.
    kept = np.where(body, opened(colours.exact, RIM), bare) & (solid > 0.5)
    lost = connected(opened(distance > 0.4 * colours.strong, RIM), person) & ~near
    return Trimap(
        mask=view.mask * ~(deep | dilated(deep, RIM) & colours.is_hair & ~body),
        solid=solid,
        unsure=(1 - solid) * (strays | dilated(person, 1)),
        front=spread_colours(view.pixels, purity),
        backdrop=backdrop,
        is_doubtful=view.area(kept & ~dilated(view.face, MARGIN) | lost) > MOST_PATCHES,
        details=Details(colours.hair, 1 / pallor),
    )


def _body(view: View, colours: _Colours) -> Array:
    """Return all that lies under the first cloth in each column, through which nothing shows."""
    low = view.person & (view.rows > COLLAR)
    chest = low & (view.rows > min(CHEST, view.rows[-2, 0]))
    like_backdrop = connected(low & colours.clear, chest & eroded(view.person, MARGIN))
    off_chin = opened(low & colours.pale & ~dilated(view.face, 14), 1)
    return np.logical_or.accumulate(off_chin | chest | like_backdrop) & view.person


def _pale_shirt(view: View, colours: _Colours, body: Array) -> Array:
    """Return a shirt so like the backdrop that colour would fray it. The network draws its edge."""
    cloth = body & colours.pale & (colours.share < 0.05) & (colours.distance < MOST_SHIRT_CONTRAST)
    shirt = dilated(opened(cloth, 1), 4) & view.person & (view.rows > COLLAR) & ~colours.locks
    return shirt & ~dilated(connected(colours.exact, ~view.person), 1)


def _gaps(view: View, colours: _Colours, body: Array, bare: Array) -> Array:
    """Return where backdrop shows, by growing the likeliest gaps through faint or sparse hair.

    Highlights lie on the crown and the neck, so there only `bare` backdrop can begin a gap.
    """
    rows, person, locks = view.rows, view.person, colours.locks
    columns = np.atleast_2d(view.face.any(axis=0))
    crown = (rows < TEMPLES) & dilated(columns, 8)
    neck = (rows >= TEMPLES) & np.where(rows < COLLAR, eroded(columns, 12), columns)
    by_locks = np.where(rows < COLLAR, dilated(locks, 3), ndimage.grey_closing(locks, (1, 13)))
    in_hair = by_locks & ~crown & ~neck & (rows < SHOULDERS)

    # A faint pixel is nearer to the backdrop than the skin is, even if that is pale.
    skin, thin = np.median(colours.distance[view.face]), colours.thin & ~body
    limit = min(0.35 * colours.strong, max(0.45 * skin, skin - 45))
    faint = thin & (colours.distance < limit) & ~view.face | colours.clear & ~eroded(person, RIM)
    faint &= ~(crown & eroded(view.mask > 0.97, MARGIN))
    sparse = thin & (colours.share < 0.55) & in_hair & (rows > TEMPLES)

    # What something thick shuts in is more often a highlight or a collar than a gap.
    is_open = connected(~opened(person & ~faint, 4), ~person)
    likely = in_hair & ((rows > TEMPLES) | ndimage.grey_opening(faint, (2, 2)))
    seeds = faint & (bare | likely | ~person) & is_open
    passable = faint & ((rows < COLLAR) | dilated(locks, 3)) | sparse & ~dilated(view.face, MARGIN)
    return ndimage.binary_dilation(seeds, np.ones((3, 3), bool), iterations=12, mask=passable)
