"""From files, folders and images to rows, so that every input has one whatever becomes of it."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from face_impressions.errors import NoFace, UnusableFile
from face_impressions.numerics.threads import in_parallel
from face_impressions.photos.listing import without_earlier_outputs
from face_impressions.photos.naming import printable
from face_impressions.tools.batch.rows import NO_FACE, PROFILE, UNREADABLE, Row
from face_impressions.vision.crops import IN_PROFILE, NONE_FOUND, Crop, PhotoFaces
from face_impressions.vision.images import ImageSource, read_image

Pixels: TypeAlias = Path | Image.Image


def as_many(images: ImageSource | Iterable[ImageSource]) -> Iterable[ImageSource]:
    """Wrap a single image in a list, and leave a collection of images as it is."""
    is_one_array = isinstance(images, np.ndarray) and images.ndim < 4
    single = is_one_array or isinstance(images, str | os.PathLike | Image.Image)
    sources: Any = [images] if single else images
    return sources


def rows_by_photo(
    sources: Iterable[ImageSource], face_rows: Callable[[str, Pixels], list[Row]]
) -> Iterator[list[Row]]:
    """Yield the rows of each photo in order. `face_rows` takes a photo's name and its pixels."""

    def rows(photo: tuple[str, Pixels | UnusableFile]) -> list[Row]:
        name, source = photo
        try:
            if isinstance(source, UnusableFile):
                raise source
            return face_rows(name, source) or [Row(name, NO_FACE, NONE_FOUND)]
        except UnusableFile as error:
            return [Row(name, NO_FACE if isinstance(error, NoFace) else UNREADABLE, error.reason)]

    return in_parallel(rows, _photos(sources))


def rows_without_numbers(name: str, found: PhotoFaces[Crop]) -> list[Row]:
    """Return a row for each face in profile, or one for a photo with no face at all."""
    if not found.crops and not found.profiles:
        return [Row(name, NO_FACE, found.why_no_crop)]
    reason = "; ".join([IN_PROFILE, *found.doubts])
    return [Row(name, PROFILE, reason, box=box) for box in found.profiles]


def _photos(sources: Iterable[ImageSource]) -> Iterator[tuple[str, Pixels | UnusableFile]]:
    for position, source in enumerate(sources):
        if isinstance(source, str | os.PathLike):
            photos = without_earlier_outputs([Path(source)])
            if photos.left_out:
                warnings.warn(photos.notice(), stacklevel=1)
            yield from ((printable(file), file) for file in photos.files)
            continue
        name = printable(getattr(source, "filename", "") or f"image {position}")
        # Read at once: the caller may close the image or refill the array for the next one.
        try:
            yield name, read_image(source)[0]
        except UnusableFile as error:
            yield name, error
