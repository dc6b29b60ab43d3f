"""Joining a lab's table to photos, where it has a row for each photo or for each person."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from face_impressions.errors import InputError, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.photos.labels import MOST, Matches, PhotoIndex
from face_impressions.photos.listed_face import FACE
from face_impressions.photos.locating import PHOTO_COLUMNS
from face_impressions.photos.spellings import is_image, parts_of, words_of
from face_impressions.tables.numbers import is_number
from face_impressions.tables.table import ROW_NAMES, Table

IDENTITY = "identity"
# A column that names under this share of the photos that another names does so by chance.
BY_CHANCE = 0.1
# Folders with such names hold further photos of the same people.
VIEWS = re.compile(
    r"(?<![a-z])(neutral|smil[a-z]+|happy|angry|sad|fear[a-z]*|faces?|bod(y|ies)|upright|inverted|"
    r"(un)?masked|front[a-z]*|profile|original|morph[a-z]*|left|right|side|quarter|view|pose|"
    r"deg(rees)?)(?![a-z])",
    re.IGNORECASE,
)
_VIEW_WITH_ANGLE = re.compile(rf"(\d+\W?)?(?:{VIEWS.pattern})([\W_]*\d+)?", re.IGNORECASE)
_IN_FOLDER = re.compile(r"[^\W\d][/\\]\w*\d")


class SeveralKeys(InputError):
    """More than one column could name the photos."""

    def __init__(self, table: str, columns: list[str]) -> None:
        super().__init__(f"{table}: {some_of(columns)} could name the photos")
        self.columns = columns


@dataclass(frozen=True)
class Join:
    """`rows` has each photo's row in the table, or −1. `key` is the column that names them."""

    key: str
    rows: Array


def join_to_photos(
    table: Table,
    photos: Sequence[str],
    keys: Sequence[str],
    wanted: Sequence[str],
    faces: Array | None = None,
) -> Join:
    """Find each photo's row, by whichever of the columns `keys` names the photos.

    Several rows for one photo count as one if they agree on the `wanted` columns. `faces` has the
    number of each face within its photo, for a table that has a row a face.
    """
    index = PhotoIndex(photos)
    fits = {key: index.candidates(table.columns[key].labels) for key in keys}
    most = max(map(len, fits.values()), default=0)
    likely = [key for key in keys if len(fits[key]) > BY_CHANCE * most]
    # Any column of whole numbers fits some photos that are numbered, so it is no stand-in for a
    # column that names other photos.
    named = [key for key in keys if _names_files(table, key)]
    if named and not any(fits[key] for key in named):
        likely = [key for key in likely if not _are_numbers(fits[key])]
    if not likely:
        held = f"; {named[0]} holds {some_of(table.columns[named[0]].labels, 3)}" if named else ""
        raise InputError(
            f"{table.name}: no column names the photos, such as {some_of(photos, 3)}{held}. If "
            "one does, write the names in it as the photos have them"
        )
    joins, faults = {}, {}
    for key in likely:
        try:
            joins[key] = _rows(table, key, fits[key], photos, wanted, faces)
        except InputError as error:
            faults[key] = error
    # Ages repeat and so are no key, but a column that names about as many photos as any may be.
    most = max((len(fits[key]) for key in joins), default=most)
    likely = [key for key in likely if key in joins or len(fits[key]) > MOST * most]
    most_by_text = max((len(fits[key]) for key in likely if not _are_numbers(fits[key])), default=0)
    likely = [k for k in likely if not _are_numbers(fits[k]) or len(fits[k]) > MOST * most_by_text]
    likely = [key for key in likely if key != ROW_NAMES] or likely
    best = max(likely, key=lambda key: (len(fits[key]), key in joins))
    if best in faults and not joins.keys() & set(likely):
        raise faults[best]
    if best in faults or not all(_agree(joins[best], joins.get(key)) for key in likely):
        raise SeveralKeys(table.name, likely)
    return Join(best, joins[best])


def _names_files(table: Table, name: str) -> bool:
    labels = table.columns[name].labels[:50]
    are_paths = 2 * sum(bool(is_image(x) or _IN_FOLDER.search(x)) for x in labels) > len(labels)
    return name in PHOTO_COLUMNS or (are_paths and len(labels) > 1)


def _are_numbers(labels: Matches) -> bool:
    return all(map(is_number, labels))


def _agree(rows: Array, other: Array | None) -> bool:
    return other is not None and bool(((other == rows) | (other < 0)).all())


def _rows(
    table: Table,
    key: str,
    fits: Matches,
    photos: Sequence[str],
    wanted: Sequence[str],
    faces: Array | None,
) -> Array:
    _refuse_namesakes(table, key, fits)
    column = table.columns[key]
    rows = pd.DataFrame({"row": range(len(table)), "label": column.series()})
    content = pd.DataFrame({name: table.columns[name].codes for name in {key, *wanted}})
    pairs = [(label, photo) for label, each in fits.items() for photo in each]
    asked = pd.DataFrame({"photo": photos})
    if faces is not None and key != FACE and FACE in table and table.is_numeric(FACE):
        rows[FACE], asked[FACE] = table.numbers_where_given(FACE), faces
    rows = rows[~content.duplicated()].merge(pd.DataFrame(pairs, columns=["label", "photo"]))
    if len(twice := rows[rows.duplicated(list(asked), keep=False)]):
        photo = twice["photo"].iloc[0]
        lines = table.lines[twice["row"][twice["photo"] == photo]]
        raise InputError(
            f"{table.name}: the photo {photo!r} has several rows (lines {some_of(lines)}); give "
            "each photo one"
        )
    return asked.merge(rows, "left")["row"].fillna(-1).to_numpy(int)


def _refuse_namesakes(table: Table, key: str, fits: Matches) -> None:
    """`007` is one person in `front/007` and `side/007`, but two in `f_007` and `m_007`."""
    for label, photos in fits.items() if key != IDENTITY else ():
        if len(photos) > 1 and len({_lead_in(label, photo) for photo in photos}) > 1:
            raise InputError(
                f"{table.name}: {label!r} could mean the photo {some_of(photos)}. Write each "
                "photo's whole name with its folder or, if these show one person, call the column "
                f"{IDENTITY!r}"
            )


def _lead_in(label: str, photo: str) -> tuple[str, ...]:
    """Return the words of a photo's path that come before the label, less those for a view."""
    *folders, name = parts_of(photo)
    words, start = words_of(name), words_of(parts_of(label)[-1])[:1]
    before = words[: words.index(start[0])] if start and start[0] in words else ()
    without_views = (_VIEW_WITH_ANGLE.sub(" ", part) for part in (*folders, " ".join(before)))
    return tuple(word for part in without_views for word in words_of(part))
