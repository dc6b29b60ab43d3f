"""Where the photos of a table are, and the paths by which our own tables lead back to them."""

import os
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from face_impressions.errors import InputError, some_of
from face_impressions.files.digests import file_digest
from face_impressions.files.ownership import Ledger
from face_impressions.photos.ids import MAX_PHOTOS, images_under
from face_impressions.photos.labels import PhotoIndex
from face_impressions.photos.spellings import is_image
from face_impressions.tables.table import ROW_NAMES, Table

# The way to the photo from the table's own folder, where the photo's label is not that already.
PHOTO_PATH = "photo_path"
# A table that may be saved anywhere, as the gallery's is, knows its photos by their content.
CHECKSUM = "photo_checksum"
PHOTO_COLUMNS = ("file", "filename", "stimulus", "image", "photo", "id")
_OWN_NAMES, _USUAL_NAMES = PHOTO_COLUMNS[:2], (*PHOTO_COLUMNS[2:], ROW_NAMES)
_OUR_COLUMNS = ({"face", "box_left"}, {PHOTO_PATH}, {"share_applied"})

Photos = list[Path | None]


def photo_column(table: Table) -> str:
    """Return the column that names the photos: `file`, one of image files, or a usual one."""
    with_images = [
        name
        for name, column in table.columns.items()
        if name != PHOTO_PATH
        and 2 * sum(map(is_image, column.labels[:50])) > len(column.labels[:50])
    ]
    own, usual = ([name for name in names if name in table] for names in (_OWN_NAMES, _USUAL_NAMES))
    found = own[:1] or [name for name in usual if name in with_images] or with_images or usual[:1]
    if len(found) != 1:
        problem = f"{some_of(found)} could name" if found else "no column names"
        raise InputError(f"{table.name}: {problem} the photos; call that column `file`")
    return found[0]


def locate_photos(table: Table, column: str, images: Path | None = None) -> Photos:
    """Return the photo of each row, or None where there is none.

    With a folder of `images`, the `column` holds labels of the photos in it. Otherwise it holds
    paths, or the column `photo_path` does. They all start at one place, by the table.
    """
    labels = table.text(column).tolist()
    if images:
        files = images_under(images, limit=MAX_PHOTOS)
        found = PhotoIndex(files, images).photos_of(labels, table.name)
        return [files[found[label]] if label in found else None for label in labels]
    folder, here = Path(os.path.realpath(table.path.parent if table.path else "")), Path.cwd()
    if CHECKSUM in table:
        return _with_checksums(table, column, [folder, here, *folder.parents, *here.parents])
    ways = [(PHOTO_PATH, folder)] if PHOTO_PATH in table else [(column, folder)]
    if table.path and Ledger(table.path.parent).origin(table.path):
        return found_from(table, *ways[0])
    if PHOTO_PATH in table:
        paths = table.text(PHOTO_PATH)
        if not table.path and not all(map(os.path.isabs, filter(None, paths))):
            ways = [(column, here)]  # a data frame has no folder for them to start at
        elif paths.str.replace(r"^(\.\./)+", "", regex=True).tolist() == labels:
            # It lay within the photos' project, and may since have been saved elsewhere in it.
            ways += [(column, folder), (column, folder.parent)]
    elif table.path:  # it may have been saved in a subfolder of the one where its paths start
        above = [each for each in folder.parents if each.is_relative_to(here)]
        ways += [(column, each) for each in dict.fromkeys([folder.parent, *above])]
    results = [found_from(table, *way) for way in ways]
    # Our own tables name photos as every project does, so the current folder proves nothing.
    is_ours = any(names <= table.columns.keys() for names in _OUR_COLUMNS)
    if not any(map(any, results)) and not is_ours:
        return found_from(table, column, here)
    best = max(results, key=lambda photos: sum(map(bool, photos)))
    _refuse_rivals(table, labels, best, results)
    if best is results[0] and ways[0][0] == PHOTO_PATH:
        _refuse_stale_paths(table, labels, best)
    return best


def path_from(folder: Path, photo: Path) -> str:
    """Return the way from a folder to a photo. It still holds if the two are moved together."""
    target = os.path.realpath(photo) if ".." in photo.parts else photo
    return Path(os.path.relpath(target, os.path.realpath(folder))).as_posix()


def checksum(photo: Path) -> str:
    """Return a short code for a photo's content, which no spreadsheet takes for a number."""
    return f"x{file_digest(photo)[:16]}"


def found_from(table: Table, column: str, folder: Path) -> Photos:
    """Return the file to which each path in a column leads from a folder, if there is one."""
    cells = table.labelled(column)
    files = [_file_at(folder, label) for label in cells.labels]
    return [files[code] for code in cells.codes]


def _with_checksums(table: Table, column: str, folders: Sequence[Path]) -> Photos:
    """A photo with the right content is the right one wherever it lies.

    A row that was added by hand has no checksum, and starts where the others do.
    """
    codes, most = table.text(CHECKSUM).tolist(), -1
    best: Photos = []
    for folder in dict.fromkeys(folders):
        photos = found_from(table, column, folder)
        proven = [
            bool(photo and code == checksum(photo))
            for photo, code in zip(photos, codes, strict=True)
        ]
        if sum(proven) > most:
            most = sum(proven)
            best = [
                photo if is_right or not code else None
                for photo, is_right, code in zip(photos, proven, codes, strict=True)
            ]
        if most == len(table):
            break
    return best


def _file_at(folder: Path, label: str) -> Path | None:
    # macOS may store an accent apart from its letter, where a table has the two as one.
    for name in (label, normalize("NFC", label), normalize("NFD", label), label.replace("\\", "/")):
        if os.path.isfile(path := folder / name):  # noqa: PTH113
            if os.path.isabs(name):  # noqa: PTH117
                return path
            short = Path(os.path.relpath(path))
            return short if short.is_file() and short.samefile(path) else path
    return None


def _refuse_rivals(
    table: Table, labels: Sequence[str], best: Photos, results: list[Photos]
) -> None:
    for photos in results:
        for label, one, other in zip(labels, best, photos, strict=True):
            if one and other and one != other and not one.samefile(other):
                raise InputError(
                    f"{table.name}: {label!r} could mean {one} or {other}; give the photos' folder "
                    "with --images"
                )


def _refuse_stale_paths(table: Table, labels: Sequence[str], photos: Photos) -> None:
    """Someone who puts another photo in a row may not think of changing its path."""
    fits = PhotoIndex(str(photo.absolute()) for photo in photos if photo).candidates(labels)
    for row, (label, photo) in enumerate(zip(labels, photos, strict=True)):
        is_named = is_image(label) or label in fits
        if (
            photo
            and is_named
            and Path(label).stem != photo.stem
            and str(photo.absolute()) not in fits.get(label, ())
        ):
            raise InputError(
                f"{table.place(row)}: the photo is {label!r}, but {PHOTO_PATH} leads to {photo}. "
                "Correct one of them, or give the photos' folder with --images"
            )
