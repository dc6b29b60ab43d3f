"""A column that says whether a rater rates a photo for the first time, the second, and so on.

Many exports do not record the question, and then only their order tells two traits apart.
"""

import numpy as np
import pandas as pd

from face_impressions.config.own_data import Reading
from face_impressions.errors import InputError
from face_impressions.ratings.export import Export, is_no_answer
from face_impressions.ratings.layout import Layout
from face_impressions.tables.columns import Column

REPEAT = "(repeat)"


def without_repeat_options(reading: Reading) -> Reading:
    """Return the options that can be followed before the layout, and so the column, is known."""
    changes = {
        "where": [text for text in reading.where if not text.startswith(REPEAT)],
        "ignored_columns": [name for name in reading.ignored_columns if name != REPEAT],
        "trait_column": None if reading.trait_column == REPEAT else reading.trait_column,
    }
    return reading.model_copy(update=changes)


def number_repeats(export: Export, layout: Layout, reading: Reading) -> None:
    """Add the column if any rater rates a photo twice, and follow the options that name it."""
    raters = export.columns[layout.rater_column] if layout.rater_column else export.sessions
    if raters:
        key = np.zeros(len(export), np.int64)
        for name in filter(None, [layout.stimulus_column, layout.trait_column]):
            key = key * len(export.columns[name].labels) + export.columns[name].codes
        key = key * len(raters.labels) + raters.codes
        # Rows that fill in different columns do not repeat each other.
        blank = np.array([export.columns[c.name].where(is_no_answer) for c in layout.columns])
        key = key * len(blank) + blank.argmin(axis=0)
        is_rated = ~blank.all(axis=0) & ~raters.where(is_no_answer)
        if (np.diff(np.sort(key[is_rated])) == 0).any():
            turn = np.zeros(len(export), np.int32)
            turn[is_rated] = pd.Series(key[is_rated]).groupby(key[is_rated]).cumcount()
            export.columns[REPEAT] = Column(turn, [str(n + 1) for n in range(turn.max() + 1)])
    if reading.trait_column == REPEAT:
        if layout.trait_column:
            raise InputError(f"{export.name}: {layout.trait_column!r} names the traits already")
        layout.trait_column = export.require(REPEAT)
    chosen = [text for text in reading.where if text.startswith(REPEAT)]
    export.select(chosen)
