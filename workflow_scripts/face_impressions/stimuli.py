"""Which image belongs to which stimulus: the file's name, less its extension, is the ID."""

from collections.abc import Container, Iterable
from pathlib import Path

from face_impressions.errors import InputError, some_of

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".ppm"}
SUFFIXES |= {".avif", ".heic", ".heif"}


def images_by_stimulus(files: Iterable[Path]) -> dict[str, Path]:
    images: dict[str, Path] = {}
    for path in sorted(files):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith("."):
            if path.stem in images:
                raise InputError(f"{images[path.stem]} and {path} are both stimulus {path.stem}")
            images[path.stem] = path
    return images


def require_images(stimuli: Iterable[str], available: Container[str], folder: object) -> None:
    if missing := [stimulus for stimulus in stimuli if stimulus not in available]:
        raise InputError(f"{folder}: no image for the rated stimulus {some_of(missing)}")
