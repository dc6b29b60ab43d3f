"""Small tables beside the ratings: the photo of each label, and the person in each photo."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from face_impressions.errors import InputError
from face_impressions.photos.joins import SeveralKeys, join_to_photos
from face_impressions.photos.labels import PhotoIndex
from face_impressions.photos.spellings import is_image, without_suffix
from face_impressions.ratings import vocabulary as words
from face_impressions.ratings.export import read_export
from face_impressions.tables.table import Table


def photos_of_labels(path: Path, index: PhotoIndex | None) -> dict[str, str]:
    """Read a table of two columns: a label that the ratings use, and the photo that it means."""
    table = read_export([path], [])
    if table.columns.keys() >= {"stimulus", "source"}:  # `prepare`'s key has a row a condition
        table.keep(np.unique(table.columns["stimulus"].codes, return_index=True)[1])
        labels, photos = table.columns["stimulus"], table.columns["source"]
    elif len(table.columns) == 2:
        labels, photos = table.columns.values()
        if sum(map(is_image, labels.labels)) > sum(map(is_image, photos.labels)):
            labels, photos = photos, labels
    else:
        raise InputError(f"{path}: it must have two columns, a label and its photo")
    if len(labels.labels) < len(table):
        raise InputError(f"{path}: a label has more than one row")
    index = index or PhotoIndex(map(without_suffix, photos.labels))
    if not (known := index.photos_of(photos.labels, path)):
        raise InputError(f"{path}: its second column names none of the photos")
    return {labels[row]: known[photos[row]] for row in range(len(table)) if photos[row] in known}


def people_in_table(path: Path, column: str | None, photos: Sequence[str]) -> list[str]:
    """Return the person in each photo, or "". A label such as `001` may fit several photos."""
    table = read_export([path], [])
    name = table.require(column) if column else _identity_column(table)
    keys = [other for other in table.columns if other != name]
    try:
        rows = join_to_photos(table, photos, keys, [name]).rows
    except SeveralKeys as error:
        raise InputError(f"{error}; keep only one of them") from error
    people = [*table.identities(name), ""]
    return [people[row] for row in rows]


def _identity_column(table: Table) -> str:
    names = [name for name in table.columns if words.is_called(name, words.IDENTITY)]
    if len(names) != 1:
        raise InputError(f"{table.name}: name its column of people with --identity-column")
    return names[0]
