"""Which image belongs to which stimulus: the file's name, less its extension, is the ID."""

from collections.abc import Collection, Container, Iterable
from pathlib import Path

from face_impressions.errors import InputError, some_of
from face_impressions.files.listing import list_files
from face_impressions.photos.listing import SUFFIXES, is_contact_sheet

# The most photos in a study, and in a folder whose photos are only looked up.
MAX_FACES, MAX_PHOTOS = 20_000, 200_000


def images_by_stimulus(
    files: Iterable[Path], folder: Path, limit: int = MAX_FACES
) -> dict[str, Path]:
    images: dict[str, Path] = {}
    for path in sorted(files):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith("."):
            stimulus = path.relative_to(folder).with_suffix("").as_posix()
            if stimulus in images:
                raise InputError(f"{images[stimulus]} and {path} are both stimulus {stimulus}")
            images[stimulus] = path
    if len(images) > limit:
        raise InputError(f"{folder}: over {limit:,} images")
    return images


def images_under(
    folder: Path, skipped: Collection[Path] = (), limit: int = MAX_FACES
) -> dict[str, Path]:
    """Return a folder's images by their IDs, which in a subfolder are as `subfolder/name`."""
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder")
    files = (file for file in list_files([folder], skipped) if not is_contact_sheet(file))
    if not (images := images_by_stimulus(files, folder, limit)):
        raise InputError(f"{folder}: no images in it")
    return images


def in_counting_order(stimuli: Iterable[str]) -> list[str]:
    """Sort IDs with numbers in counting order, so that the order of rows never moves a split."""
    return sorted(stimuli, key=lambda name: (len(name), name))


def require_images(stimuli: Iterable[str], available: Container[str], folder: object) -> None:
    if missing := [stimulus for stimulus in stimuli if stimulus not in available]:
        raise InputError(f"{folder}: no image for the rated stimulus {some_of(missing)}")
