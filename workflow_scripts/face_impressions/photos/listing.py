"""The files that a command takes as photos. Nothing heavy is imported, so a dry run can ask."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from face_impressions.errors import InputError, some_of
from face_impressions.files.listing import list_files
from face_impressions.files.ownership import Ledger

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".ppm"}
SUFFIXES |= {".avif", ".heic", ".heif"}
# These kinds of output show a face again, so they would pass for further photos of it.
PICTURE_KINDS = "crop", "figure", "sheet", "edit", "stimulus"
CROP, FIGURE, SHEET, EDIT, STIMULUS = PICTURE_KINDS
SHEET_FILE = "sheet.png"


@dataclass(frozen=True)
class PhotoList:
    """`files` are to be worked on. `left_out` are earlier outputs that lie among them."""

    files: list[Path]
    left_out: list[Path]

    def notice(self) -> str:
        """Return a sentence that names the files left out, or nothing if there are none."""
        if not self.left_out:
            return ""
        return (
            f"{len(self.left_out):,} left out as earlier outputs, not photos: "
            f"{some_of(self.left_out, 3)}. To use them, name them or a folder of their own."
        )

    def summary(self, counts: str) -> str:
        """Return the last lines of a command, given the count of each status."""
        files = f"{len(self.files):,} file{'s' * (len(self.files) != 1)}"
        return f"{files}: {counts}.\n{self.notice()}".strip()


def list_photos(inputs: Sequence[Path], outputs: Iterable[Path | None] = ()) -> PhotoList:
    """List the files under `inputs`, of which there must be some, less this run's `outputs`."""
    if not any(map(os.path.lexists, inputs)):
        raise InputError(f"no such file or folder: {some_of(inputs)}")
    photos = without_earlier_outputs(inputs, [*filter(None, outputs)])
    if not photos.files:
        raise InputError(f"no photos in {some_of(inputs)}. {photos.notice()}".strip())
    return photos


def without_earlier_outputs(inputs: Iterable[Path], skipped: Sequence[Path] = ()) -> PhotoList:
    """List the files under `inputs`, less the pictures and tables that a command wrote.

    Such a picture is kept if it is named itself, or if a folder is named that holds no other image.
    """
    ledger, photos = cache(Ledger), PhotoList([], [])

    def is_earlier_output(file: Path) -> bool:
        origin = ledger(file.parent).origin(file)
        return origin is not None and (origin[0] in PICTURE_KINDS or not _is_image(file))

    for path in inputs:
        files = list(list_files([path], skipped))
        ours = {file for file in files if file != path and is_earlier_output(file)}
        if not any(_is_image(file) for file in files if file not in ours):
            ours = {file for file in ours if not _is_image(file) or is_contact_sheet(file)}
        for file in files:
            (photos.left_out if file in ours else photos.files).append(file)
    return photos


def is_contact_sheet(file: Path) -> bool:
    """Say whether a file is the overview that lies among a command's pictures."""
    return file.name == SHEET_FILE and Ledger(file.parent).origin(file) == (SHEET, "")


def _is_image(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES
