"""Adding a lab's own tables to the pool, as `--with` does."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from face_impressions.errors import InputError, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.photos.joins import IDENTITY, SeveralKeys, join_to_photos
from face_impressions.photos.listed_face import FACE
from face_impressions.photos.locating import PHOTO_PATH
from face_impressions.ratings.questions import Answer, Question
from face_impressions.tables.reading import TableSource, read_table
from face_impressions.tables.selection import NOT_SELECTED, rows_where
from face_impressions.tables.table import ROW_NAMES, Table
from face_impressions.tools.match.people import same_people
from face_impressions.tools.match.pool import Pool

MEANS = ["stimulus", "trait", "mean"]


def read_own_table(source: TableSource) -> Table:
    """Read a table. In the means that `impressions ratings` writes, each trait becomes a column."""
    table = read_table(source)
    if not table.columns.keys() >= {*MEANS}:
        return table
    table.require_values(["trait"])
    stimuli, traits = table.text("stimulus"), table.text("trait").str.lower()
    if (twice := pd.concat([stimuli, traits], axis=1).duplicated()).any():
        row = int(twice.argmax())
        raise InputError(
            f"{table.place(row)}: {stimuli[row]!r} has a mean of {traits[row]} already"
        )
    means = pd.DataFrame({"stimulus": stimuli, "trait": traits})
    means["mean"] = table.numbers("mean", may_lack=True)
    wide = means.pivot(index="stimulus", columns="trait", values="mean")
    others = [name for name in table.columns if name not in (*MEANS, "sd", "n", *wide)]
    by_photo = pd.DataFrame({name: table.ungrouped(name).series() for name in others}).groupby(
        stimuli
    )
    if others:
        wide = wide.join(by_photo.first().loc[:, by_photo.nunique().max() == 1])
    return replace(
        read_table(wide),
        name=table.name,
        lines=table.lines[stimuli.drop_duplicates().sort_values().index],
    )


def own_columns(table: Table, names: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return some columns as numbers and categories to match on, and as they were typed."""
    rows = pd.RangeIndex(len(table))
    as_typed = pd.DataFrame({name: table.values(name) for name in names}, rows)
    values = {
        name: table.numbers_where_given(name)
        if _is_measure(table, name)
        else table.categories(name)
        for name in names
    }
    return pd.DataFrame(values, rows), as_typed


def _is_measure(table: Table, name: str) -> bool:
    return table.is_numeric(name) and name not in table.value_labels


def joined(
    pool: Pool, table: Table, key: str | None, where: Sequence[str], identity: str | None
) -> Pool:
    """Add the columns of a table with a row for each photo, or for each person."""
    labels, keys = pool.labels, [table.require(key)] if key else list(table.columns)
    has_numbers = FACE in labels.columns[1:] and pd.api.types.is_numeric_dtype(labels[FACE])
    faces = labels[FACE].to_numpy(float) if has_numbers else None
    try:
        wanted = [name for name in table.columns if name != ROW_NAMES]
        join = join_to_photos(table, labels.iloc[:, 0].tolist(), keys, wanted, faces)
    except SeveralKeys as error:
        answers = [Answer(f"if it is {name}", ["--with-key", name]) for name in error.columns[:6]]
        raise Question(str(error), answers) from error
    rows, identity = join.rows, identity or IDENTITY
    spent = {join.key, identity, ROW_NAMES, PHOTO_PATH, *labels, "set", "status", "reason"}
    own, as_typed = (
        each.reindex(rows).reset_index(drop=True)
        for each in own_columns(table, [name for name in table.columns if name not in spent])
    )
    if twice := own.columns.intersection(pool.columns.columns).tolist():
        raise InputError(
            f"{table.name}: another table has the column {some_of(twice)} too; rename it"
        )
    if identity in table:
        labels = labels.assign(**{IDENTITY: table.text(identity).reindex(rows).to_numpy()})
    pool = replace(
        pool,
        labels=labels,
        columns=pool.columns.join(own),
        as_typed=pool.as_typed.join(as_typed),
        notes=[*pool.notes, _account(table, join.key, rows)],
    )
    # Photos that share a row show one person, but the faces within one photo do not.
    is_alone = ~labels.iloc[:, 0].duplicated(keep=False) | (FACE in table)
    pool = same_people(pool, pd.Series(rows).where(is_alone & (rows >= 0)))
    if where:
        pool = pool.without((rows < 0) | ~rows_where(table, where)[rows], NOT_SELECTED)
    return pool


def _account(table: Table, key: str, rows: Array) -> str:
    labels = table.text(key)
    faces = np.sum(rows >= 0)
    note = f"Joined {table.name} by its column {key!r}, which has a row for {faces:,} faces."
    if len(unused := labels[~labels.isin(labels[rows[rows >= 0]])]):
        note += f" {len(unused):,} of its rows fit none of them: {some_of(unused, 3)}."
    return note
