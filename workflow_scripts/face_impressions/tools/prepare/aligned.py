"""A head's photo, its edited versions and its matte, each as it lies in the stimulus."""

from functools import cached_property
from pathlib import Path

import numpy as np

from face_impressions.errors import UnusableFile
from face_impressions.numerics.arrays import Array
from face_impressions.tools.prepare.heads import CORE, Framing, Head, beyond_photo, open_photo
from face_impressions.tools.prepare.matte import Matte, find_matte
from face_impressions.tools.prepare.planes import differ
from face_impressions.tools.prepare.trimap import COLLAR, PIXELS, View, find_trimap, person_mask
from face_impressions.vision.frames import MIDDLE, Frame, Pyramid, unit_grid
from face_impressions.vision.images import read_alpha, read_image

# The network needs to see at least this many eye distances around the head.
LEAST_VIEW = 5
# A photo's alpha is the person's outline if less than this share of what surrounds them is opaque.
CUT_OUT = 0.2
GRID = unit_grid(PIXELS)


class AlignedPhoto:
    """The one transform from a head's photo to its stimulus. `pixels` are the photo's, in RGB."""

    def __init__(self, head: Head, framing: Framing) -> None:
        self._head, self._framing, self._photo = head, framing, open_photo(head.photo)
        self.pixels = self._crop(self._photo)

    @cached_property
    def alpha(self) -> Array | None:
        """The photo's own opacity from 0 to 1, if any. Hair is not continued beyond the photo."""
        if not self._alpha:
            return None
        alpha, framing = self._crop(self._alpha) / np.float32(255), self._framing
        rows, columns = np.nonzero(alpha)
        is_hat = self.beyond_photo(rows, columns) & (rows < framing.row + COLLAR * framing.distance)
        alpha[rows[is_hat], columns[is_hat]] = 0
        return alpha

    def version(self, path: Path) -> Array:
        """Return the pixels of an edited version, which equal the photo's where the files do."""
        if path == self._head.photo:
            return self.pixels
        image, size = read_image(path)
        if size != self._photo.size:
            reason = f"it is not the size of {self._head.photo}, so the two cannot be aligned alike"
            raise UnusableFile(path, f"{reason}; move it to another folder to prepare it by itself")
        pixels = self._crop(Pyramid(image))
        changed = differ(pixels, self._decoded_whole)
        # The blur beyond the photo draws on all of it, and must not tell the versions apart.
        changed[changed] = ~self.beyond_photo(*np.nonzero(changed))
        return np.where(changed[..., None], pixels, self.pixels)

    def beyond_photo(self, rows: Array, columns: Array) -> Array:
        """Return which of these pixels of the stimulus lie outside the photo."""
        return beyond_photo(self._photo, self._in_photo(columns + 1j * rows + MIDDLE))

    def separated(self) -> Matte:
        """Find the background, unless the photo's `alpha` already leaves it out."""
        (width, height), distance = self._framing.size, self._framing.distance
        side = max(width, height, LEAST_VIEW * distance)
        left, top, scale = (side - width) / 2, (side - height) / 2, PIXELS / side
        frame = self._square(complex(-left, -top), side)
        guide = Framing((PIXELS, PIXELS), distance * scale, (top + self._framing.row) * scale)
        image, face = self._photo.crop(frame, PIXELS), guide.within(self._head.outline, CORE)
        rows = (np.arange(PIXELS)[:, None] + 0.5 - guide.row) / guide.distance
        known = ~beyond_photo(self._photo, frame.points(GRID))
        seen = (abs(GRID.real - 0.5) < width / side / 2) & (
            abs(GRID.imag - 0.5) < height / side / 2
        )
        # Beyond the photo, a blur may continue the clothes, but the hair would look like a hat.
        mask = person_mask(image, face) * (known | (rows > COLLAR))
        view = View(np.asarray(image, np.float32), mask, face, rows, known, seen)
        if self._alpha:
            around = np.asarray(self._alpha.glance(frame, PIXELS))[view.surroundings()]
            if np.count_nonzero(around > 127) <= CUT_OUT * around.size:
                return Matte.opaque(self.pixels)
        box = left / side, top / side, 1 - left / side, 1 - top / side
        return find_matte(self.pixels, find_trimap(view), box)

    @cached_property
    def _alpha(self) -> Pyramid | None:
        return Pyramid(image) if (image := read_alpha(self._head.photo)) else None

    @cached_property
    def _decoded_whole(self) -> Array:
        """A large JPEG is decoded at a reduced size, which gives other levels than a PNG of it."""
        return self._crop(Pyramid(read_image(self._head.photo)[0]))

    def _crop(self, photo: Pyramid) -> Array:
        (width, height), side = self._framing.size, max(self._framing.size)
        left, top = (side - width) // 2, (side - height) // 2
        square = photo.crop(self._square(complex(-left, -top), side), side)
        return np.asarray(square.crop((left, top, left + width, top + height)))

    def _square(self, corner: complex, side: float) -> Frame:
        """Return where a square of the stimulus lies in the photo."""
        centre = self._in_photo(np.array(corner + complex(side, side) / 2))
        return Frame(complex(centre), side * self._head.eyes.edge / self._framing.distance)

    def _in_photo(self, points: Array) -> Array:
        eyes, framing = self._head.eyes, self._framing
        return eyes.centre + (points - framing.between_eyes) * eyes.edge / framing.distance
