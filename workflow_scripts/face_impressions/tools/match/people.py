"""Which faces of the pool show one person, who may then be taken only once."""

from dataclasses import replace
from os.path import commonprefix

import numpy as np
import pandas as pd

from face_impressions.datasets.photo_groups import by_file_name, with_equal_keys
from face_impressions.errors import some_of
from face_impressions.numerics.axes import unit_rows
from face_impressions.numerics.neighbours import Pairs, group_numbers
from face_impressions.photos.joins import IDENTITY
from face_impressions.photos.spellings import parts_of
from face_impressions.tables.columns import is_blank, plain
from face_impressions.tools.match.pool import Pool

# A larger group of photos is a session or a category.
MOST_PHOTOS_OF_ONE = 100


def with_people(pool: Pool, different_people: bool) -> Pool:
    """Link the faces that share an `identity` or, where that is not known, part of their name."""
    is_known = pd.Series(False, pool.labels.index)
    if IDENTITY in pool.labels:
        names = pool.labels[IDENTITY].astype(str).fillna("").map(plain)
        is_known = ~names.map(is_blank)
        pool = same_people(pool, names.where(is_known))
    if different_people or is_known.all():
        return pool
    is_open = ~is_known.to_numpy()
    links = [(a, b) for a, b in _links_by_name(pool) if is_open[a] or is_open[b]]
    linked = _linked(pool, links)
    if new := [(a, b) for a, b in links if pool.people[a] != pool.people[b]]:
        labels = pool.labels.iloc[:, 0]
        note = (
            f"By their names, these photos show {linked.people.max() + 1:,} people: "
            f"{some_of((f'{labels[a]} = {labels[b]}' for a, b in new), 2)}. Each is taken once. "
            "If every photo shows another person, add --different-people."
        )
        return replace(linked, notes=[*pool.notes, note])
    return pool


def same_people(pool: Pool, names: pd.Series) -> Pool:
    """Merge the people who share one of the `names`, of which some may be missing."""
    return _linked(pool, with_equal_keys(names.astype(str).fillna("").tolist()))


def _linked(pool: Pool, links: Pairs) -> Pool:
    known = with_equal_keys([*map(str, pool.people.tolist())])
    return replace(pool, people=group_numbers(known + links, len(pool.people)))


def _links_by_name(pool: Pool) -> Pairs:
    """Group the names as a study does. The scores stand in for how alike two photos look."""
    rows = np.flatnonzero(~pool.labels.iloc[:, 0].duplicated(keep=False))  # photos of one face
    if len(rows) < 4:
        return []
    scores = pool.columns[list(pool.perceived)].iloc[rows]
    looks = unit_rows(((scores - scores.mean()) / scores.std()).fillna(0).to_numpy(np.float32))
    paths = [*map(parts_of, pool.labels.iloc[rows, 0])]
    shared = len(commonprefix([path[:-1] for path in paths]))  # noqa: RUF071
    links = by_file_name(["/".join(path[shared:]) for path in paths], looks, small_groups=True)
    groups = group_numbers(links, len(rows))
    is_person = np.bincount(groups)[groups] <= MOST_PHOTOS_OF_ONE
    return [(int(rows[a]), int(rows[b])) for a, b in links if is_person[a]]
