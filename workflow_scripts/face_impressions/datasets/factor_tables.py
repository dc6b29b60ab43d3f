"""Reading any set of the analyses: London, AMFD, OMI's edited faces, or a lab's own."""

import re
from pathlib import Path

import pandas as pd

from face_impressions.config.photo_sets import SetSource
from face_impressions.datasets.amfd import read_amfd
from face_impressions.datasets.london import read_london
from face_impressions.datasets.photo_set import PhotoSet
from face_impressions.errors import InputError, some_of
from face_impressions.photos.ids import MAX_PHOTOS, images_under
from face_impressions.photos.labels import PhotoIndex
from face_impressions.tables.columns import plain
from face_impressions.tables.reading import read_table
from face_impressions.tables.table import Table

KEYS = ["file", "identity"]
# A table of people may have these columns too.
ABOUT_A_PHOTO = ["shoot", "expression", "view"]
# What a sentence calls the sets that are not a lab's own.
TITLES = {"london": "the London Set", "amfd": "AMFD", "omi-edits": "OMI's edited faces"}
MAX_LEVELS = 30


def read_set(source: SetSource) -> PhotoSet:
    """Read and check a set.

    London's profiles are left out: a face is found in few of them, and those few are not typical.
    """
    folder = Path(source.images)
    if source.kind == "amfd":
        return read_amfd(folder)
    if source.kind == "london":
        london = read_london(folder)
        return london.take(~london.table["view"].str.endswith("profile").to_numpy())
    protected = tuple(source.protected)
    if source.kind == "edits":
        table = _edits(folder, [*source.protected, *source.other])
        protected = tuple(name for trait in protected if (name := f"{trait} edit") in table)
    elif source.kind == "folder":
        images = images_under(folder, [*map(Path, source.skipped)])
        table = pd.DataFrame({"file": map(str, images.values()), "identity": list(images)})
    else:
        table = _own(folder, source)
    table = table.astype(str).fillna("").reset_index(drop=True)
    return PhotoSet(source.name, table, aligned=source.aligned, protected=protected)


def _edits(folder: Path, traits: list[str]) -> pd.DataFrame:
    """Give each image a level on its own trait alone, as the middle level differs between them."""
    pattern = re.compile(rf"(.+)_({'|'.join(traits) or '[^_/]+'})_([012])")
    matches = ((pattern.fullmatch(name), file) for name, file in images_under(folder).items())
    rows = [
        {"file": str(file), "identity": match[1], f"{match[2]} edit": f"level {match[3]}"}
        for match, file in matches
        if match
    ]
    if not rows:
        raise InputError(f"{folder}: no image is named as OMI's are, such as 1300_age_0.jpg")
    return pd.DataFrame(rows)


def _own(folder: Path, source: SetSource) -> pd.DataFrame:
    path, of_people = Path(source.table), source.kind == "people"
    table = read_table(path, KEYS if of_people else ["file"])
    factors = [*source.protected, *source.other]
    if missing := [name for name in factors if name not in table]:
        raise InputError(
            f"{path}: no column {some_of(missing)}; it has {some_of(table.columns, 12)}"
        )
    labels = [name for name in ["identity", *ABOUT_A_PHOTO * of_people] if name in table]
    table.require_values(["file", *labels])
    images, listed = images_under(folder, limit=MAX_PHOTOS), table.text("file")
    stimuli = listed.map(PhotoIndex(images, folder).photos_of(listed, path))
    faults = (stimuli.isna(), f"is not in {folder}"), (stimuli.duplicated(), "is listed twice")
    for rows, cause in faults:
        if rows.any():
            row = int(rows.argmax())
            raise InputError(f"{table.place(row)}: the image {listed[row]!r} {cause}")
    files = stimuli.map(images).map(str)
    columns = {"file": files, "identity": files} | {n: table.text(n).map(plain) for n in labels}
    return pd.DataFrame(columns | {name: _levels(table, name) for name in factors})


def _levels(table: Table, name: str) -> pd.Series:
    text = table.categories(name).fillna("").str.replace("_", " ")
    values = pd.Series(table.numbers_where_given(name))
    levels = values.map("{:.12g}".format).where(values.notna(), text)
    if len(distinct := levels[levels != ""].drop_duplicates()) > MAX_LEVELS:
        raise InputError(
            f"{table.place(int(distinct.index[MAX_LEVELS]))}: {name} has over {MAX_LEVELS} levels, "
            f"with {distinct.iloc[MAX_LEVELS]!r}; put its values into bands"
        )
    return levels
