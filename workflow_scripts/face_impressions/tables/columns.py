"""A column of text cells, stored so that millions of rows and thousands of columns stay cheap."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from face_impressions.numerics.arrays import Array

# In lower case.
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-", "–", "—", "[]", "undefined")


@dataclass(frozen=True)
class Column:
    """Row i holds `labels[codes[i]]`. The labels are distinct, and each is in some row."""

    codes: Array
    labels: list[str]

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        codes, labels = pd.factorize(
            cells if isinstance(cells, pd.Series) else np.fromiter(cells, object)
        )
        return cls(codes.astype(np.int32), labels.tolist())

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        merged = cls.of(label for part in parts for label in part.labels)
        starts = np.cumsum([0, *(len(part.labels) for part in parts)])
        codes = [merged.codes[at + part.codes] for at, part in zip(starts, parts, strict=False)]
        return cls(np.concatenate(codes), merged.labels)

    @classmethod
    def constant(cls, label: str, rows: int) -> Self:
        return cls(np.zeros(rows, np.int32), [label])

    def __getitem__(self, row: int) -> str:
        return self.labels[self.codes[row]]

    def take(self, rows: Array | slice) -> Self:
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.labels)) > 0
        if used.all():
            return type(self)(codes, self.labels)
        labels = [self.labels[code] for code in np.flatnonzero(used).tolist()]
        return type(self)((np.cumsum(used, dtype=np.int32) - 1)[codes], labels)

    def relabelled(self, rename: Callable[[str], str]) -> Self:
        """Return the column with each label renamed. Labels that become equal merge."""
        if (labels := list(map(rename, self.labels))) == self.labels:
            return self
        merged = self.of(labels)
        return type(self)(merged.codes[self.codes], merged.labels)

    def series(self) -> pd.Series:
        return pd.Series(pd.array(self.labels, dtype="str").take(self.codes))

    def where(self, holds: Callable[[str], object]) -> Array:
        """Return for each row whether `holds` is true of its cell."""
        return np.array([bool(holds(label)) for label in self.labels], bool)[self.codes]


def is_blank(cell: str) -> bool:
    """Say whether the cell is empty, or one of the ways to write that there is no value."""
    return cell.lower() in MISSING


def plain(name: str) -> str:
    """Return a form in which names that were only typed differently are equal."""
    return re.sub(r"(?<=\w)\.$", "", " ".join(unicodedata.normalize("NFKC", name).lower().split()))
