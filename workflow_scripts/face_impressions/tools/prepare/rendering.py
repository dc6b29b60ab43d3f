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

    The transform, the matte and the measured region all come from the head's photo, so a stimulus
    does not depend on which other versions there are. `style.luminance` is the target, if any.
    """
    return map(_Renderer(head, framing, style).render, versions)


class _Renderer:
    """What the versions of one photo share."""

    def __init__(self, head: Head, framing: Framing, style: Style) -> None:
        self._head, self._framing, self._style = head, framing, style
        self._photo = photo = AlignedPhoto(head, framing)
        self._oval = framing.oval() if style.oval else None
        self._is_cut = bool(style.backdrop() or style.luminance)
        if style.oval and head.fills_oval:  # then only an edit can bring background into view
            self._unedited = Matte.opaque(photo.pixels).within(photo.alpha)
        else:
            self._unedited = self._matte
        face = framing.within(head.outline, INSET) if self._oval is None else self._oval == 1
        opaque = face & (self._unedited.person > 0.9)
        self._region = opaque if opaque.any() else face

    def render(self, version: Path) -> Rendered:
        """Return the stimulus of one version."""
        photo, matte = self._photo.version(version), self._unedited
        if not np.array_equal(photo, matte.pixels):
            matte = self._matte.following(photo, self._framing.distance)
        target, backdrop = self._style.luminance, self._style.backdrop()
        colours = self._channels(matte.colours)
        levels = self._equalised(colours, target) if target else colours
        share = matte.person if self._oval is None else np.minimum(matte.person, self._oval)
        if backdrop:
            pixels = _over(levels, backdrop, share)
        elif target:
            pixels = self._channels(photo) + share[..., None] * (levels - np.int16(colours))
            pixels = pixels.round().clip(0, 255).astype(np.uint8)
        else:
            pixels = levels

        head, framing, luminance = self._head, self._framing, mean_and_sd(pixels[self._region])
        enlargement = framing.distance / head.eyes.side
        padding, shows_padding = self._padding(pixels)
        checks = {
            "it was more than doubled in size": enlargement > MOST_ENLARGEMENT,
            "a blur fills the frame beyond the photo": shows_padding,
        }
        if self._oval is not None:
            unfilled = 1 - share.sum() / self._oval.sum()
            checks["the head does not fill the oval"] = unfilled > MOST_UNFILLED
        else:
            checks["the frame cuts off part of the head"] = not framing.holds(head)
            is_unclean = bool(backdrop) and matte.is_doubtful
            checks["the person may not be cleanly cut from the background"] = is_unclean
        if target:
            miss, shift = (
                abs(np.subtract(luminance, target)).max(),
                luminance[0] - head.luminance[0],
            )
            checks["its luminance is off the target"] = miss > MOST_MISS
            checks["equalising made the skin much lighter or darker"] = abs(shift) > MOST_SHIFT
            checks["equalising clipped pixels to black or white"] = self._clips(
                colours, levels, share
            )
        warnings = [*head.doubts, *(warning for warning, holds in checks.items() if holds)]
        return Rendered(
            Image.fromarray(pixels.squeeze()), luminance, enlargement, padding, warnings
        )

    @cached_property
    def _matte(self) -> Matte:
        if not self._is_cut:
            return Matte.opaque(self._photo.pixels)
        matte = self._photo.separated()
        if self._oval is not None:
            # Only true gaps may change the oval's outline, and not the matte's doubts about hair.
            gaps = dilated(matte.person < 0.2, 2) & ~self._framing.within(self._head.outline, INSET)
            matte = matte.filled((self._oval > 0) & (self._head.fills_oval | ~gaps))
        return matte.within(self._photo.alpha)

    def _channels(self, colours: Array) -> Array:
        if self._style.grey:
            return np.asarray(Image.fromarray(colours).convert("L"))[..., None]
        return colours

    def _equalised(self, colours: Array, target: tuple[float, float]) -> Array:
        """Bring the face to the target. Hair and clothes change as they do in the photo."""
        table = equalising_table(colours[self._region], target)
        if self._oval is not None:
            return table[colours]
        shared = equalising_table(self._channels(self._matte.colours)[self._region], target)
        if (shared == table).all():
            return table[colours]
        reach = round(FADE * self._framing.distance / 2)
        near = ndimage.uniform_filter(np.float32(dilated(self._region, reach)), 2 * reach + 1)
        own = near[..., None] * (table - shared.astype(np.int16))[colours]
        return (shared[colours] + own).round().astype(np.uint8)

    def _clips(self, before: Array, after: Array, share: Array) -> bool:
        """Return whether much of the face, or of the head, has lost a channel's detail."""
        is_lost = (after != before) & ((after == 0) | (after == 255))
        clipped = np.logical_or.reduce(is_lost.transpose(2, 0, 1))
        head = share > 0.9
        head[round(self._framing.row + COLLAR * self._framing.distance) :] = False
        parts = (self._region, MOST_CLIPPED_FACE), (head, MOST_CLIPPED_HEAD)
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
