"""Choosing rows by `COLUMN=VALUE` and `COLUMN!=VALUE`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from face_impressions.errors import InputError, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.tables.columns import plain
from face_impressions.tables.numbers import as_number
from face_impressions.tables.table import Table, fits

NOT_SELECTED = "that --where does not select"
_TRUTH = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class Condition:
    """A column's value, in any letter case. `*` in the value stands for any text."""

    column: str
    value: str
    is_negated: bool

    @classmethod
    def parse(cls, text: str, table: Table) -> Self:
        name, _, value = text.partition("=")
        return cls(table.require(column_in(text)), _comparable(value), name.endswith("!"))

    def fits(self, cell: str) -> bool:
        cell = _comparable(cell)
        return fits(cell, self.value) or as_number(cell) == as_number(self.value)

    def rows(self, table: Table) -> Array:
        """Return which rows have the value. SPSS's codes and their labels both count."""
        rows = table.columns[self.column].where(self.fits)
        if self.column in table.value_labels:
            rows |= table.labelled(self.column).where(self.fits)
        if not rows.any():
            raise InputError(
                f"{table.name}: no row has {self.value!r} in the column {self.column!r}, which "
                f"holds {some_of(map(repr, table.labelled(self.column).labels), 8)}"
            )
        return rows


def column_in(condition: str) -> str:
    """Return the name of the column that a condition is about."""
    return condition.partition("=")[0].removesuffix("!").strip().lower()


def rows_where(table: Table, where: Sequence[str]) -> Array:
    """Return the rows with one of the wanted values in each column, and with no unwanted one."""
    selected = np.ones(len(table), bool)
    wanted: dict[str, Array] = {}
    for condition in (Condition.parse(text, table) for text in where):
        rows = condition.rows(table)
        if condition.is_negated:
            selected &= ~rows
        else:
            wanted[condition.column] = rows | wanted.get(condition.column, False)
    for rows in wanted.values():
        selected &= rows
    return selected


def _comparable(text: str) -> str:
    text = plain(text).replace("\\", "/")
    return _TRUTH.get(text, text)
