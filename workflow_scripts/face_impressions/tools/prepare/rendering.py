"""From a head in its photo to the pixels of its stimulus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from face_impressions.numerics.arrays import Array
from face_impressions.tools.prepare.heads import Framing, Head, beyond_photo, open_photo
from face_impressions.tools.prepare.luminance import equalising_table, mean_and_sd
from face_impressions.tools.prepare.matte import PLAIN_SD, matte
from face_impressions.tools.prepare.style import Style
from face_impressions.vision.frames import Frame, Pyramid

# Hair hangs loose from the eyes to this many eye distances below them, where clothes begin.
LOOSE_HAIR = np.array([0, 2.2])
# Past these, a stimulus gets a warning. The last two are in grey levels.
MOST_ENLARGEMENT, MOST_PADDING, MOST_MISS, MOST_SHIFT = 2, 0.02, 1, 30


@dataclass(frozen=True)
class Rendered:
    """A stimulus, the mean and SD of its face, and the share of it that lay beyond the photo.

    `enlargement` is the factor by which the photo was scaled. `warnings` are reasons to look at it.
    """

    image: Image.Image
    luminance: tuple[float, float]
    enlargement: float
    padding: float
    warnings: list[str]


def render_versions(
    head: Head, versions: Sequence[Path], framing: Framing, style: Style
) -> Iterator[Rendered]:
    """Yield the stimulus of each version of the head's photo, which may be that photo itself."""
    return (_render(open_photo(version), head, framing, style) for version in versions)


def _render(photo: Pyramid, head: Head, framing: Framing, style: Style) -> Rendered:
    """Align the head, and apply `style`, whose `luminance` is the target if it has one."""
    (width, height), side = framing.size, max(framing.size)
    left, top = (side - width) // 2, (side - height) // 2
    to_centre = complex(side, side) / 2 - complex(left, top) - framing.between_eyes
    pixel = head.eyes.edge / framing.distance
    frame = Frame(head.eyes.centre + to_centre * pixel, side * pixel)
    square, window = photo.crop(frame, side), np.s_[top : top + height, left : left + width]

    def channels(colours: Array) -> Array:
        part = colours[window]
        return np.asarray(Image.fromarray(part).convert("L"))[..., None] if style.grey else part

    pixels, backdrop = channels(np.asarray(square)), style.backdrop()
    region, seen = framing.face_region(head.outline, style.oval), np.ones((height, width), bool)
    table = equalising_table(pixels[region], style.luminance) if style.luminance else None
    if style.oval:
        share, behind = framing.oval()[..., None], pixels
        seen = region
    elif backdrop or style.luminance:
        face = np.zeros((side, side), bool)
        face[window] = region
        cut = matte(square, face, (top + framing.row + LOOSE_HAIR * framing.distance) / side)
        share = cut.person[window][..., None]
        behind = np.where(share > 0, channels(cut.behind), pixels)
    if backdrop or style.luminance:
        new_behind = np.array(backdrop, np.float32) if backdrop else behind
        if table is not None:
            pixels, behind = table[pixels], table[behind]
        # What showed of the old background in each pixel is exchanged, so hair keeps no halo.
        mixed = pixels + (1 - share) * (new_behind - behind.astype(np.float32))
        pixels = mixed.round().clip(0, 255).astype(np.uint8)
    rows, columns = np.nonzero(seen[::4, ::4])
    places = frame.points((left + 4 * columns + 1j * (top + 4 * rows)) / side)
    beyond = beyond_photo(photo, places)
    padded = pixels[4 * rows[beyond], 4 * columns[beyond]]
    luminance, enlargement = mean_and_sd(pixels[region]), framing.distance / head.eyes.side
    shows_padding = beyond.mean() > MOST_PADDING and mean_and_sd(padded)[1] > PLAIN_SD
    miss = abs(np.subtract(luminance, style.luminance or luminance)).max()
    shift = abs(luminance[0] - head.luminance[0])
    checks = {
        "it was more than doubled in size": enlargement > MOST_ENLARGEMENT,
        "a blur fills the frame beyond the photo": shows_padding,
        "its luminance is off the target": miss > MOST_MISS,
        "equalising made the skin much lighter or darker": shift > MOST_SHIFT,
    }
    warnings = [*head.doubts, *(warning for warning, holds in checks.items() if holds)]
    image = Image.fromarray(pixels.squeeze())
    return Rendered(image, luminance, enlargement, float(beyond.mean()), warnings)
