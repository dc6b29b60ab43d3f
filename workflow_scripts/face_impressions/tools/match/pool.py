"""The faces to choose from, with their perceived traits and a lab's own columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from face_impressions.errors import InputError, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.photos.locating import Photos
from face_impressions.ratings.perceived import trait_numbers

# A text column with more values than this holds names or notes.
MOST_CATEGORIES = 20
# An own column of so few whole numbers is taken for codes, such as 1 to 5 for five ethnicities.
MOST_CODES = 8


@dataclass(frozen=True)
class Variable:
    """A number for each face: a trait, a measurement, or 1 for the faces in one category."""

    label: str
    values: Array
    is_category: bool = False

    @property
    def sd(self) -> float:
        """The SD among the pool's faces, which is the unit of every difference."""
        return float(pd.Series(self.values).std()) or 1

    def standardised(self) -> Array:
        """Return the values as z-scores."""
        return (self.values - np.nanmean(self.values)) / self.sd


@dataclass(frozen=True)
class Pool:
    """The frames have a row for each face, and `people` is equal for photos of one person.

    `labels` start with the column that names the photos. `columns` hold the perceived traits, whose
    names are in `perceived`, and the lab's own numbers and categories, which `as_typed` has as
    the lab wrote them. `locate` finds the photos of some labels. `notes` are for the user.
    """

    source: str
    labels: pd.DataFrame
    columns: pd.DataFrame
    perceived: Mapping[str, str]
    people: Array
    as_typed: pd.DataFrame
    locate: Callable[[Sequence[str]], Photos]
    notes: Sequence[str] = field(default=())

    @property
    def names(self) -> list[str]:
        """The names of the `columns`."""
        return list(self.columns.columns)

    def without(self, unwanted: Array, reason: str) -> "Pool":
        """Leave some faces out, and add a note that counts and names them."""
        if not unwanted.any():
            return self
        note = f"{unwanted.sum():,} left out {reason}: {some_of(self.labels.iloc[unwanted, 0], 3)}."
        frames = self.labels, self.columns, self.as_typed
        labels, columns, as_typed = (each[~unwanted].reset_index(drop=True) for each in frames)
        people, notes = self.people[~unwanted], [*self.notes, note]
        return replace(
            self, labels=labels, columns=columns, people=people, as_typed=as_typed, notes=notes
        )

    def find(self, name: str) -> list[str]:
        """Return the columns that a user means. A lab's own column goes before a perceived one."""
        if (own := name.strip().lower()) in self.columns:
            return [own]
        known = [*(each for each in self.names if each not in self.perceived), *self.perceived]
        return [known[index] for index in trait_numbers([name], known, self.source)]

    def label(self, column: str) -> str:
        """Return how a column is called wherever it is shown."""
        return f"perceived {self.perceived[column]}" if column in self.perceived else column

    def number(self, column: str) -> Variable:
        """Return a column of numbers."""
        return Variable(self.label(column), self.columns[column].to_numpy(float))

    def variables(self, column: str) -> list[Variable]:
        """Return a column's numbers, or each of its categories; nothing for one or too many."""
        cells = self.columns[column]
        values = np.sort(cells.dropna().unique().astype(object))
        if pd.api.types.is_numeric_dtype(cells):
            are_codes = len(values) <= MOST_CODES and not (cells % 1).any()
            if column in self.perceived or column.endswith("age") or not are_codes:
                return [self.number(column)]
        indicators = ((cells == value).astype(float).where(cells.notna()) for value in values)
        return [
            Variable(f"{column} = {as_text(value)}", indicator.to_numpy(), is_category=True)
            for value, indicator in zip(values, indicators, strict=True)
            if 1 < len(values) <= MOST_CATEGORIES
        ]

    def require_few_values(self, column: str, way_out: str) -> None:
        """Refuse a column that cannot stand for categories."""
        if len(values := self.columns[column].dropna().unique()) > MOST_CATEGORIES:
            odd_first = sorted(map(as_text, values), key=lambda text: text[:1].isdigit())
            raise InputError(
                f"{self.source}: {self.label(column)} has {len(values):,} different values, such "
                f"as {some_of(odd_first, 3)}; {way_out}"
            )


def as_text(value: object) -> str:
    """Return a category's name, without the decimals of a code."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)
