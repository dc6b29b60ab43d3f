"""From a head in its photo to the pixels of its stimulus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from face_impressions.numerics.arrays import Array
from face_impressions.tools.prepare.aligned import AlignedPhoto
from face_impressions.tools.prepare.heads import INSET, Framing, Head
from face_impressions.tools.prepare.luminance import equalising_table, mean_and_sd
from face_impressions.tools.prepare.matte import Matte
from face_impressions.tools.prepare.planes import dilated
from face_impressions.tools.prepare.style import Style
from face_impressions.tools.prepare.trimap import COLLAR

# Past these, a stimulus gets a warning. Those of the last line are in grey levels.
MOST_ENLARGEMENT, MOST_PADDING, MOST_UNFILLED = 2, 0.02, 0.001
MOST_CLIPPED_FACE, MOST_CLIPPED_HEAD = 0.01, 0.02
MOST_MISS, MOST_SHIFT, PLAIN_SD = 1, 30, 15
# A version's own equalising fades into the photo's over this many eye distances around the face.
FADE = 0.1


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
    """Yield the stimulus of each version of the head's photo, which may be that photo itself.

    The transform and the matte come from the head's photo, so a stimulus does not depend on which
    other versions there are. `style.luminance` is the target, if any.
    """
    return map(_Renderer(head, framing, style).render, versions)


class _Renderer:
    """What the versions of one photo share."""

    def __init__(self, head: Head, framing: Framing, style: Style) -> None:
        self._head, self._framing, self._style = head, framing, style
        self._photo = AlignedPhoto(head, framing)
        self._oval = framing.oval() if style.oval else None
        self._face = framing.within(head.outline, INSET) if self._oval is None else self._oval == 1

    def render(self, version: Path) -> Rendered:
        """Return the stimulus of one version."""
        matte, style = self._matte_of(self._photo.version(version)), self._style
        colours, skin = self._channels(matte.colours), self._skin(matte)
        levels = self._equalised(matte, colours, style.luminance) if style.luminance else colours
        share = matte.person if self._oval is None else np.minimum(matte.person, self._oval)
        if backdrop := style.backdrop():
            pixels = _over(levels, backdrop, share)
        elif style.luminance:
            pixels = self._channels(matte.pixels) + share[..., None] * (levels - np.int16(colours))
            pixels = pixels.round().clip(0, 255).astype(np.uint8)
        else:
            pixels = levels

        luminance, (padding, shows_padding) = mean_and_sd(pixels[skin]), self._padding(pixels)
        enlargement = self._framing.distance / self._head.eyes.side
        warnings = list(self._head.doubts)
        if enlargement > MOST_ENLARGEMENT:
            warnings.append("it was more than doubled in size")
        if shows_padding:
            warnings.append("a blur fills the frame beyond the photo")
        warnings += self._outline_warnings(matte, share)
        if style.luminance:
            if abs(np.subtract(luminance, style.luminance)).max() > MOST_MISS:
                warnings.append("its luminance is off the target")
            if abs(luminance[0] - self._head.luminance[0]) > MOST_SHIFT:
                warnings.append("equalising made the skin much lighter or darker")
            if self._clips(colours, levels, skin, share):
                warnings.append("equalising clipped pixels to black or white")
        image = Image.fromarray(pixels.squeeze())
        return Rendered(image, luminance, enlargement, padding, warnings)

    def _matte_of(self, pixels: Array) -> Matte:
        if not np.array_equal(pixels, self._photo.pixels):
            return self._matte.following(pixels, self._framing.distance)
        if self._style.oval and self._head.fills_oval:  # then there is no background to look for
            return Matte.opaque(pixels).within(self._photo.alpha)
        return self._matte

    @cached_property
    def _matte(self) -> Matte:
        """The matte of the head's own photo."""
        if not (self._style.backdrop() or self._style.luminance):
            return Matte.opaque(self._photo.pixels)
        matte = self._photo.separated()
        if self._oval is not None:
            # Only true gaps may change the oval's outline, and not the matte's doubts about hair.
            gaps = dilated(matte.person < 0.2, 2)
            matte = matte.filled((self._oval > 0) & (self._head.fills_oval | ~gaps))
        return matte.within(self._photo.alpha)

    def _skin(self, matte: Matte) -> Array:
        """Return where luminance is measured: the face, less any background that shows there."""
        skin = self._face & (matte.person > 0.9)
        return skin if skin.any() else self._face

    def _channels(self, colours: Array) -> Array:
        if self._style.grey:
            return np.asarray(Image.fromarray(colours).convert("L"))[..., None]
        return colours

    def _equalised(self, matte: Matte, colours: Array, target: tuple[float, float]) -> Array:
        """Bring the face to the target. Hair and clothes change as they do in the head's photo."""
        table = equalising_table(colours[self._skin(matte)], target)
        if self._style.oval or matte is self._matte:
            return table[colours]
        unedited = self._channels(self._matte.colours)[self._skin(self._matte)]
        shared, reach = equalising_table(unedited, target), round(FADE * self._framing.distance / 2)
        near = ndimage.uniform_filter(np.float32(dilated(self._face, reach)), 2 * reach + 1)
        own = near[..., None] * (table - shared.astype(np.int16))[colours]
        return (shared[colours] + own).round().astype(np.uint8)

    def _outline_warnings(self, matte: Matte, share: Array) -> Iterator[str]:
        if self._oval is not None:
            if 1 - share.sum() / self._oval.sum() > MOST_UNFILLED:
                yield "the head does not fill the oval"
            return
        if not self._framing.holds(self._head):
            yield "the frame cuts off part of the head"
        if self._style.backdrop() and matte.is_doubtful:
            yield "the person may not be cleanly cut from the background"

    def _clips(self, before: Array, after: Array, skin: Array, share: Array) -> bool:
        """Return whether much of the skin, or of the head, has lost a channel's detail."""
        is_lost = (after != before) & ((after == 0) | (after == 255))
        clipped = np.logical_or.reduce(is_lost.transpose(2, 0, 1))
        head = share > 0.9
        head[round(self._framing.row + COLLAR * self._framing.distance) :] = False
        parts = (skin, MOST_CLIPPED_FACE), (head, MOST_CLIPPED_HEAD)
        return any((clipped & part).sum() > most * part.sum() for part, most in parts)

    def _padding(self, pixels: Array) -> tuple[float, bool]:
        """Return the share of what is seen that lay beyond the photo, and whether that shows."""
        seen = np.ones(pixels.shape[:2]) if self._oval is None else self._oval
        rows, columns = 4 * np.array(np.nonzero(seen[::4, ::4]))
        beyond = self._photo.beyond_photo(rows, columns)
        share, padded = float(beyond.mean()), pixels[rows[beyond], columns[beyond]]
        return share, share > MOST_PADDING and mean_and_sd(padded)[1] > PLAIN_SD


def _over(colours: Array, backdrop: tuple[int, ...], share: Array) -> Array:
    """Lay the colours over a uniform backdrop."""
    person = Image.fromarray(colours.squeeze())
    opacity = Image.fromarray((255 * share).round().astype(np.uint8))
    image = Image.composite(person, Image.new(person.mode, person.size, backdrop), opacity)
    return np.asarray(image).reshape(colours.shape)
