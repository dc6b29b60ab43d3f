"""CSV output in which users' text stays text."""

import io
from pathlib import Path
from typing import IO, Any

import pandas as pd

from face_impressions.tables.numbers import is_number

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# These keep every digit that a user typed.
EXACT = "%.15g"


def write_csv(
    table: pd.DataFrame,
    destination: Path | IO[str],
    float_format: str | None = None,
    header: bool = True,
) -> None:
    """Write a table. By default, a number keeps six digits, and all of those before its point."""
    text_columns = table.select_dtypes(exclude=["number", "bool"])
    table = table.assign(**{str(name): cells.map(_inert) for name, cells in text_columns.items()})
    texts = [table.columns, *(cells for _, cells in text_columns.items())]
    # Python quotes a carriage return only where that is part of the line ending.
    has_return = any(isinstance(cell, str) and "\r" in cell for cells in texts for cell in cells)
    table.rename(columns=_inert).to_csv(
        destination,
        lineterminator="\r\n" if has_return else "\n",
        header=header,
        index=False,
        float_format=float_format or _rounded,
        errors="backslashreplace",
    )


def csv_bytes(table: pd.DataFrame, float_format: str | None = None) -> bytes:
    """Return the file that `write_csv` would write."""
    write_csv(table, text := io.StringIO(), float_format)
    return text.getvalue().encode(errors="backslashreplace")


def read_own_csv(path: Path) -> pd.DataFrame:
    """Read a table that `write_csv` wrote. A name stays text, even if it is `NA` or a number."""
    text = dict.fromkeys(("model", "trait", "candidate", "group"), str)
    return pd.read_csv(path, dtype=text, keep_default_na=False, na_values=[""])


def is_formula(cell: str) -> bool:
    """Say whether a spreadsheet would run the cell. It takes `-2` for the number that it is."""
    return cell.startswith(FORMULA_STARTS) and not is_number(cell)


def _inert(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    if isinstance(cell, str) and (is_formula(cell) or original_text(cell) != cell):
        return f"'{cell}"
    return cell


def _rounded(value: Any) -> str:
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"


def original_text(cell: str) -> str:
    """Return a cell as it was before `write_csv`."""
    return (
        cell[1:] if cell.startswith("'") and cell.lstrip("'").startswith(FORMULA_STARTS) else cell
    )
