"""Reading the pool from a table of scores or of ratings."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.config.own_data import Reading
from face_impressions.errors import InputError, some_of
from face_impressions.photos.ids import MAX_PHOTOS, images_under
from face_impressions.photos.joins import IDENTITY
from face_impressions.photos.labels import PhotoIndex
from face_impressions.photos.listed_face import BOX, FACE
from face_impressions.photos.locating import (
    CHECKSUM,
    PHOTO_PATH,
    Photos,
    locate_photos,
    photo_column,
)
from face_impressions.ratings.export import read_export, stacked
from face_impressions.ratings.perceived import MODEL_COLUMN, column_name
from face_impressions.ratings.photo_tables import people_in_table
from face_impressions.ratings.reader import ratings_in
from face_impressions.ratings.result import Ratings, note_lines
from face_impressions.tables.columns import Column
from face_impressions.tables.reading import DATA_FRAME, TableSource, read_table, read_tables
from face_impressions.tables.selection import NOT_SELECTED, column_in, rows_where
from face_impressions.tables.table import ROW_NAMES, Table
from face_impressions.tools.batch.rows import OK, STATUSES
from face_impressions.tools.match.own_tables import joined, own_columns, read_own_table
from face_impressions.tools.match.people import with_people
from face_impressions.tools.match.pool import Pool
from face_impressions.tools.match.roles import demographic_of

PERCEIVED = "perceived_"
# These options also apply to a table that `predict` wrote.
SCORE_OPTIONS = {"where", "stimulus_column", "identity_column", "identities"}


def read_pool(
    source: TableSource,
    own_sources: Sequence[TableSource],
    key: str | None,
    reading: Reading,
    named: Sequence[str],
    images: Path | None,
    different_people: bool = False,
) -> Pool:
    """Read the faces in `source`, and join the lab's tables by their column `key` or one that fits.

    `named` are the columns that the user has asked for, which are kept whatever they look like.
    """
    own_tables = [*map(read_own_table, own_sources)]
    own = {name for table in own_tables for name in table.columns}
    where = reading.where
    changes: dict[str, object] = {"where": [text for text in where if column_in(text) not in own]}
    if (identity := reading.identity_column) in own:
        changes["identity_column"] = None
    reading = reading.model_copy(update=changes)
    asked = [name.strip().lower() for name in named]
    table = None
    with suppress(InputError):  # the reader of ratings takes more layouts, or says why not
        table = read_table(source)
    if table and _holds_scores(table, reading):
        pool = _score_pool(table, reading, [name for name in asked if name not in own], images)
    else:
        pool = _rating_pool(source, table, reading, [n for n in asked if n not in own], images)
    for each in own_tables:
        pool = joined(
            pool, each, key, [text for text in where if column_in(text) in each], identity
        )
    if own_tables:
        pool = replace(pool, notes=[*pool.notes, *_whose_values(pool, asked)])
    return with_people(pool, different_people)


def _whose_values(pool: Pool, asked: Sequence[str]) -> list[str]:
    """Say which of the named columns are the lab's own, as both tables may have the trait."""
    columns = [column for name in asked if name in pool.columns for column in pool.find(name)]
    own = [column for column in columns if column not in pool.perceived]
    scored = [
        name
        for name in asked
        if name not in own and column_name(name.removeprefix(PERCEIVED)) in pool.perceived
    ]
    lines = [f"From --with: {some_of(own, 12)}."] if own else []
    if scored:
        names = (f"perceived {name.removeprefix(PERCEIVED)}" for name in scored)
        lines.append(f"From {pool.source}, as --with has no such column: {some_of(names, 12)}.")
    return lines


def _is_ours(table: Table) -> bool:
    return table.columns.keys() >= {"file", FACE, "status"}


def _holds_scores(table: Table, reading: Reading) -> bool:
    """Say whether it has `perceived_` columns and a row a face, as `predict`'s table has."""
    if not any(name.startswith(PERCEIVED) for name in table.columns):
        return False
    if reading.model_dump(exclude_defaults=True).keys() - SCORE_OPTIONS:
        return False
    if _is_ours(table):
        return True
    keys = [key for key in (reading.stimulus_column or photo_column(table), FACE) if key in table]
    return not pd.DataFrame({key: table.columns[key].codes for key in keys}).duplicated().any()


def _score_pool(table: Table, reading: Reading, named: Sequence[str], images: Path | None) -> Pool:
    if len(table) > MAX_PHOTOS:
        raise InputError(f"{table.name}: over {MAX_PHOTOS:,} faces; choose among a part of them")
    name = (
        table.require(reading.stimulus_column) if reading.stimulus_column else photo_column(table)
    )
    identity = (
        table.require(reading.identity_column)
        if reading.identity_column and not reading.identities
        else IDENTITY
    )
    labels = pd.DataFrame({name: table.text(name)})
    for label, column in [(FACE, FACE), (IDENTITY, identity), *zip(BOX, BOX, strict=True)]:
        if column in table and column != name:
            labels[label] = table.values(column)
    if reading.identities:
        path, photos = Path(reading.identities), labels[name].tolist()
        labels[IDENTITY] = people_in_table(path, reading.identity_column, photos)
    if MODEL_COLUMN in table and name != MODEL_COLUMN:
        if len(versions := {*table.identities(MODEL_COLUMN)} - {""}) == 1:
            labels[MODEL_COLUMN] = table.text(MODEL_COLUMN)
        elif versions and _is_ours(table):  # in a lab's table, it may well name the person
            raise InputError(
                f"{table.name}: its scores come from the models {some_of(sorted(versions))}, and "
                "cannot be compared; score all the photos with one model"
            )

    statuses = table.categories("status") if "status" in table else pd.Series()
    spent = {*labels, identity, ROW_NAMES, PHOTO_PATH, CHECKSUM}
    if has_status := statuses.isin(STATUSES).any():
        spent |= {"status", "reason"}
    asked, kept = {column_name(each.removeprefix(PERCEIVED)) for each in named}, []
    for column in table.columns:
        base = re.sub("_(low|high|adjusted)$", "", column)
        is_extra = column.startswith("embedding_") or (base != column and base in table)
        if column not in spent and (column in asked or not is_extra):
            kept.append(column)
    perceived = {each: each.removeprefix(PERCEIVED) for each in kept if each.startswith(PERCEIVED)}
    own, as_typed = own_columns(table, [column for column in kept if column not in perceived])
    scores = pd.DataFrame({each: table.numbers(each, may_lack=True) for each in perceived})
    faces = labels.groupby([each for each in (name, FACE) if each in labels], dropna=False).ngroup()
    locate = partial(_photos, table, name, images)
    pool = Pool(
        table.name, labels, scores.join(own)[kept], perceived, faces.to_numpy(), as_typed, locate
    )
    selected = rows_where(table, reading.where)
    pool = pool.without(~selected, NOT_SELECTED)
    if has_status:
        pool = pool.without((statuses != OK).to_numpy()[selected], "for a status other than ok")
    return pool


def _rating_pool(
    source: TableSource,
    table: Table | None,
    reading: Reading,
    named: Sequence[str],
    images: Path | None,
) -> Pool:
    """Average the ratings. Columns that describe the photos come along as the lab's own."""
    files = images_under(images, limit=MAX_PHOTOS) if images else {}
    index = PhotoIndex(files, images) if files else None

    def read(wanted: Sequence[str] = ()) -> Ratings:
        if isinstance(source, pd.DataFrame):
            return ratings_in(stacked(read_tables(source), DATA_FRAME, {}), index, reading, wanted)
        return ratings_in(read_export([Path(source)], reading.sheets), index, reading, wanted)

    wanted = [name for name in named if table and name in table and table.is_numeric(name)]
    try:
        ratings = read()
    except InputError:
        if not wanted:
            raise
        ratings = read(wanted)
    if not set(wanted) <= set(ratings.traits):  # a trait can look like bookkeeping
        ratings = read([*ratings.traits, *wanted])
    traits = [trait.removeprefix(PERCEIVED) for trait in ratings.traits]
    perceived = {column_name(trait): trait for trait in traits}
    key = ratings.stimulus_column or ""
    labels = pd.DataFrame({key if key.isidentifier() else "stimulus": ratings.labels})
    if any(ratings.people):
        labels[IDENTITY] = [person or None for person in ratings.people]
    own = as_typed = pd.DataFrame(index=labels.index)
    if table and key in table:
        own, as_typed = _columns_about_photos(table, key, ratings, named)
    columns = pd.DataFrame(ratings.mean, columns=list(perceived)).join(own)
    unused = {
        why: [n for n in each if n.lower() not in columns] for why, each in ratings.notes.items()
    }
    left_out = note_lines({why: each for why, each in unused.items() if each}, 3)
    path, rated = None if isinstance(source, pd.DataFrame) else Path(source), ratings.labels
    names = Table(
        str(path or DATA_FRAME), {"file": Column.of(rated)}, np.arange(len(rated)), path=path
    )
    photos = dict(zip(rated, map(files.get, ratings.stimuli), strict=True))
    locate = (
        (lambda chosen: [*map(photos.get, chosen)])
        if files
        else partial(_photos, names, "file", None)
    )
    notes = [*ratings.understood, *left_out]
    return Pool(
        names.name, labels, columns, perceived, np.arange(len(labels)), as_typed, locate, notes
    )


def _columns_about_photos(
    table: Table, key: str, ratings: Ratings, named: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return `own_columns` for each rated photo, of those that are the same in all its rows."""
    photo = pd.Index(ratings.labels).get_indexer(pd.Index(table.text(key)))
    names = [
        name
        for name in table.columns
        if name not in (key, IDENTITY, *ratings.traits)
        and (name in named or demographic_of(name) or not table.is_numeric(name))
    ]
    own, as_typed = own_columns(table, names)
    counts = own[photo >= 0].groupby(photo[photo >= 0]).nunique().max()
    kept, rows = [name for name in names if counts[name] == 1], range(len(ratings.labels))
    own, as_typed = (
        each.where(own.notna())[kept].groupby(photo).first().reindex(rows)
        for each in (own, as_typed)
    )
    return own, as_typed


def _photos(table: Table, column: str, images: Path | None, labels: Sequence[str]) -> Photos:
    """Find the photos of a few of the table's labels. Only a folder is searched for them all."""
    if not images:
        table = replace(table)
        table.keep(table.columns[column].where(set(labels).__contains__))
    found = dict(zip(table.text(column), locate_photos(table, column, images), strict=True))
    return [found[label] for label in labels]
