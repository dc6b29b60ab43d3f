"""A table of text cells, which is what every reader returns and every command works on."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.errors import InputError, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.tables.columns import Column, is_blank, plain
from face_impressions.tables.numbers import GROUPED, as_numbers, decimal_marks, ungrouped

ANY_NUMBER = (-1e12, 1e12)
# The name of a first column that has none, as in R's files.
ROW_NAMES = "(first column)"
# As a number, such a cell would lose a leading zero, a letter or its last digits.
_CODE = re.compile(r"^0\d|\d[eE]\d|^\d{16}", re.MULTILINE)


@dataclass
class Table:
    """Columns of text under their names in lower case, with each row's line in its file.

    Attributes
    ----------
    name
        What messages call the table.
    spellings
        The columns' names as they were written.
    path
        The file that the table was read from. A data frame has none.
    separator
        What separated the cells. Formats that store numbers as numbers count as comma-separated.
    renamed
        The columns that the reader had to name, as they had no name or shared one.
    questions, value_labels
        The texts that a survey gives beside a column's name, and beside its codes.
    other_sheets
        The sheets of its workbook that were not read.
    """

    name: str
    columns: dict[str, Column]
    lines: Array
    spellings: dict[str, str] = field(default_factory=dict)
    path: Path | None = None
    separator: str = ","
    has_header: bool = True
    renamed: list[str] = field(default_factory=list)
    questions: dict[str, str] = field(default_factory=dict)
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)
    other_sheets: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: object) -> bool:
        return name in self.columns

    def place(self, row: int) -> str:
        """Say where a row is, for a message."""
        return f"{self.name}, line {self.lines[row]}"

    def spelt(self, name: str) -> str:
        return self.spellings.get(name, name)

    def keep(self, rows: Array) -> None:
        """Keep the rows of a mask, or put those at some positions in their order."""
        self.columns = {name: column.take(rows) for name, column in self.columns.items()}
        self.lines = self.lines[rows]

    def find(self, *names: str) -> str | None:
        """Return the first of these columns that is there, whatever its spaces and punctuation."""
        for name in names:
            if name in self.columns:
                return name
            bare = re.sub(r"[\W_]", "", name)
            alike = [each for each in self.columns if re.sub(r"[\W_]", "", each) == bare]
            if len(alike) == 1:
                return alike[0]
        return None

    def require(self, name: str) -> str:
        """Return the column that a user names."""
        if found := self.find(name.strip().lower()):
            return found
        raise InputError(f"{self.name}: no column {name!r}; it has {some_of(self.columns, 12)}")

    def matching(self, patterns: Iterable[str]) -> list[str]:
        """Return the columns with these names, in which `*` stands for any text."""
        found = []
        for pattern in patterns:
            fitting = [name for name in self.columns if "*" in pattern and fits(name, pattern)]
            found += fitting or [self.require(pattern)]
        return list(dict.fromkeys(found))

    def require_values(self, names: Sequence[str]) -> None:
        """Refuse an empty cell in any of these columns."""
        for name in names:
            if "" in (column := self.columns[name]).labels:
                row = int((column.codes == column.labels.index("")).argmax())
                raise InputError(f"{self.place(row)}: {name} is empty")

    def labelled(self, name: str) -> Column:
        """Return a column with SPSS's value labels in place of its codes."""
        labels = self.value_labels.get(name, {})
        return self.columns[name].relabelled(lambda code: labels.get(code, code))

    def text(self, name: str) -> pd.Series:
        """Return a column as it was typed."""
        return self.labelled(name).series()

    def categories(self, name: str) -> pd.Series:
        """Return a column in which `Female` and `female` are one, and `NA` is missing.

        Among categories, `none` is more likely one of them than a gap.
        """
        column = self.labelled(name).relabelled(plain)
        return column.series().mask(column.where(lambda cell: is_blank(cell) and cell != "none"))

    def identities(self, name: str) -> list[str]:
        """Return a column of IDs, which are equal however they were typed, or empty if missing."""
        column = self.columns[name].relabelled(lambda cell: "" if is_blank(cell) else plain(cell))
        return column.series().tolist()

    def ungrouped(self, name: str) -> Column:
        """Return a column without marks between thousands, so that `1,200` can be read rightly."""
        column = self.columns[name]
        if not GROUPED.search("\n".join(column.labels)):
            return column
        # With commas between its cells, a point is always a decimal one.
        own = decimal_marks(column.labels, "," if self.separator == "," else "")
        marks = own or self._decimal_marks
        # A list of choices, such as `1,2`, must not turn means of three decimals into thousands.
        if (
            not own
            and self.separator != ";"
            and marks == {","}
            and all(re.fullmatch(r"\d\.\d{3}", x) or is_blank(x) for x in column.labels)
        ):
            marks = {",", "."}

        def cleared(cell: str) -> str:
            if (number := ungrouped(cell, marks)) is None:
                raise InputError(
                    f"{self.place(int(column.where(cell.__eq__).argmax()))}: {name} is {cell!r}, "
                    f"which could be {re.sub('[.,]', '', cell)} or a fraction. Save the table "
                    "without marks between thousands, and with decimal points"
                )
            return number

        return column.relabelled(cleared)

    @cached_property
    def _decimal_marks(self) -> set[str]:
        cells = (label for column in self.columns.values() for label in column.labels)
        return decimal_marks(cells, self.separator)

    def numbers_where_given(self, name: str) -> Array:
        """Return a column as numbers, with NaN where a cell is no number."""
        column = self.ungrouped(name)
        return as_numbers(column.labels)[column.codes]

    def numbers(
        self, name: str, scale: tuple[float, float] = ANY_NUMBER, may_lack: bool = False
    ) -> Array:
        """Return a column as numbers on `scale`, and name the first line that is none.

        With `may_lack`, a blank cell gives NaN.
        """
        column, values = self.columns[name], self.numbers_where_given(name)
        wrong = ~((values >= scale[0]) & (values <= scale[1]))
        if may_lack and wrong.any():
            wrong[wrong] = ~column.take(wrong).where(is_blank)
        if wrong.any():
            row = int(wrong.argmax())
            more = f" ({wrong.sum():,} such lines)" if wrong.sum() > 1 else ""
            limits = f" from {scale[0]:g} to {scale[1]:g}" if scale != ANY_NUMBER else ""
            raise InputError(
                f"{self.place(row)}: {name} is {column[row]!r}, not a number{limits}{more}"
            )
        return values

    def is_numeric(self, name: str) -> bool:
        """Say whether a column holds only numbers and blanks. Codes such as `001` are text."""
        given = [label for label in self.columns[name].labels if not is_blank(label)]
        others = np.array(given, object)[np.isnan(as_numbers(given))]
        return all(map(GROUPED.fullmatch, others)) and not _CODE.search("\n".join(given))

    def values(self, name: str) -> pd.Series:
        """Return a column as numbers where that changes none of its values, or else as typed."""
        if self.is_numeric(name) and name not in self.value_labels:
            numbers, cells = pd.Series(self.numbers_where_given(name)), self.columns[name].labels
            # The IDs 1.1 and 1.10 are two, and the word `None` is more than a gap.
            words = {cell.lower() for cell in cells if is_blank(cell)}
            if numbers.nunique() + len(words) == len(cells) and "none" not in words:
                return numbers
        return self.text(name)


def fits(text: str, pattern: str) -> bool:
    """Say whether the text fits a pattern in which only `*` is special."""
    return fnmatchcase(text, re.sub(r"([\[?])", r"[\1]", pattern))
