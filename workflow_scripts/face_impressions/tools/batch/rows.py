"""What became of each face, and the table of it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from face_impressions.numerics.arrays import Array
from face_impressions.photos.listed_face import BOX

STATUSES = "ok", "unusual", "profile", "no_face", "unreadable"
OK, UNUSUAL, PROFILE, NO_FACE, UNREADABLE = STATUSES
LABELS = {"file": "str", "face": "Int64", "status": "str"} | dict.fromkeys(BOX, "Int64")
LABELS |= {"reason": "str"}


@dataclass(frozen=True)
class Row:
    """One face, or a file without one. Only a face that has numbers is counted in `face`.

    `numbers` start with those of the table's columns, and `crop` is an image file's bytes.
    """

    file: str
    status: str
    reason: str = ""
    face: int | None = None
    box: Sequence[int | None] = (None,) * 4
    numbers: Array = field(default_factory=lambda: np.empty(0))
    crop: bytes = b""


def as_table(rows: Iterable[Row], columns: list[str]) -> pd.DataFrame:
    """Return the rows' labels, and their first numbers under the names in `columns`."""
    labels, numbers, blank = [], [], np.full(len(columns), np.nan)
    for row in rows:
        labels.append((row.file, row.face, row.status, *row.box, row.reason or None))
        numbers.append(row.numbers[: len(columns)] if row.face else blank)
    scores = pd.DataFrame(np.reshape(numbers, (-1, len(columns))), columns=columns)
    return pd.DataFrame(labels, columns=list(LABELS)).astype(LABELS).join(scores)


def summary(statuses: Iterable[str]) -> str:
    """Return the count of each status, as a phrase."""
    counts = Counter(statuses)
    shown = (status for status in STATUSES if counts[status] or status != PROFILE)
    return ", ".join(f"{counts[status]:,} {status}" for status in shown)
