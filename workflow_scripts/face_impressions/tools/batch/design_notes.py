"""What a table of faces cannot say itself: which columns are its design, and how it came about."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from face_impressions.files.digests import value_digest
from face_impressions.files.ownership import Output
from face_impressions.tables.reading import TableSource

_KEY = "design_notes"


@dataclass(frozen=True)
class DesignNotes:
    """They lie beside `sets.csv` as `sets.json`, and go with a data frame in its `attrs`.

    Attributes
    ----------
    factors
        The columns that define the design, beside the condition.
    methods
        Paragraphs that say how the faces were chosen.
    rows
        The `rows_digest` of the table that they describe.
    """

    factors: list[str]
    methods: list[str]
    rows: str

    @classmethod
    def of(cls, table: TableSource) -> Self | None:
        """Return a table's notes, if it has any."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            if isinstance(table, pd.DataFrame):
                return cls(**table.attrs[_KEY])
            return cls(**json.loads(notes_output(Path(table)).path.read_bytes()))
        return None

    def attach(self, table: pd.DataFrame) -> None:
        table.attrs[_KEY] = asdict(self)

    def as_json(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()


def notes_output(table: Path) -> Output:
    return Output(table.with_suffix(".json"), "design notes")


def rows_digest(labels: Iterable[str], conditions: Iterable[str]) -> str:
    """Return a digest of which photo is in which condition, in whatever order they are listed."""
    pairs = zip(map(str, labels), map(str, conditions), strict=True)
    return value_digest(sorted(pair for pair in pairs if pair[0]))
