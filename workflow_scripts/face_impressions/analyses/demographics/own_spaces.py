"""A user's array of vectors, with a table of their labels."""

from pathlib import Path

import numpy as np

from face_impressions.analyses.demographics.labels import SMALLEST_CLASS, Label, LabelledVectors
from face_impressions.config.demographics import FEWEST_GROUPS
from face_impressions.datasets.photo_groups import with_equal_keys
from face_impressions.errors import InputError, some_of
from face_impressions.files.npy import read_numbers
from face_impressions.numerics.arrays import Array
from face_impressions.numerics.kernels import squared_distances
from face_impressions.numerics.neighbours import Pairs, group_numbers, near_pairs
from face_impressions.tables.reading import read_table
from face_impressions.tables.table import Table

MAX_VECTORS, MAX_SMALLER_SIDE, MAX_CLASSES = 50_000, 5_000, 100
# Two vectors this near, as a share of the usual distance, are one but for rounding.
SAME_VECTOR = 0.02
UNNAMED_SOURCE = "given"


def read_space(vector_file: Path, label_file: Path) -> LabelledVectors:
    """Read a `.npy` array of vectors, and the table of their labels.

    Copies of one vector share a group, and so do the rows of one `identity`.
    """
    vectors = read_numbers(vector_file)
    if vectors.ndim != 2 or len(vectors) > MAX_VECTORS or min(vectors.shape) > MAX_SMALLER_SIDE:
        raise InputError(
            f"{vector_file}: the shape {vectors.shape} is not vectors × dimensions, with at most "
            f"{MAX_VECTORS:,} vectors and one of the two at most {MAX_SMALLER_SIDE:,}"
        )
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        raise InputError(f"{vector_file}: vector {finite.argmin() + 1} is not all numbers")
    table = read_table(label_file, ["row"])
    rows = table.numbers("row", (0, len(vectors)))
    if sorted(rows - (rows.min() > 0)) != list(range(len(vectors))):
        raise InputError(
            f"{label_file}: `row` must number each of the {len(vectors):,} vectors once, "
            "from 0 or from 1"
        )
    table.keep(rows.argsort())
    labels, notes = [], []
    for name in [name for name in table.columns if name not in ("row", "identity")]:
        label = _label(table, name)
        rare = table.text(name)[np.isnan(label.values) & table.categories(name).notna()]
        if not label.varies:
            notes.append(f"{label_file}: {name} is left out, as it has no two usable values.")
            continue
        labels.append(label)
        if len(rare):
            notes.append(
                f"{label_file}: {name} counts as unknown in {len(rare):,} of the rows, whose class "
                f"has under {SMALLEST_CLASS} rows: {some_of(rare.unique())}."
            )
    if not labels:
        raise InputError(
            f"{label_file}: no column has numbers, or two classes of {SMALLEST_CLASS} rows"
        )
    pairs = _duplicates(vectors)
    if "identity" in table:
        pairs += with_equal_keys(table.identities("identity"))
    groups = group_numbers(pairs, len(vectors))
    if groups.max() + 1 < FEWEST_GROUPS:
        raise InputError(
            f"{vector_file}: {groups.max() + 1} distinct vectors or identities are too few; "
            f"{FEWEST_GROUPS} are needed"
        )
    return LabelledVectors(vectors, labels, groups, notes)


def _label(table: Table, name: str) -> Label:
    source, _, attribute = (part.strip() for part in name.rpartition(":"))
    source, classes = source or UNNAMED_SOURCE, table.categories(name)
    if 2 * np.isfinite(table.numbers_where_given(name)).sum() >= classes.count():
        return Label(source, attribute, table.numbers(name, may_lack=True))
    label = Label.of_classes(source, attribute, classes)
    if len(label.classes) > MAX_CLASSES:
        raise InputError(f"{table.name}: {name} has over {MAX_CLASSES} classes")
    return label


def _duplicates(vectors: Array) -> Pairs:
    centred = vectors - vectors.mean(axis=0)
    limit = SAME_VECTOR**2 * 2 * centred.var(axis=0).sum()

    def is_first_copy(rows: slice) -> Array:
        # Pairing each copy with the first alone keeps the pairs as few as the rows.
        firsts = (squared_distances(centred[rows], centred) <= limit).argmax(axis=1)
        return np.arange(len(centred)) == firsts[:, None]

    return near_pairs(len(centred), is_first_copy)
