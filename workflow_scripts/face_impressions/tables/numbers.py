"""Numbers in text cells, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from face_impressions.numerics.arrays import Array

_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")
_UNUSUAL = re.compile(r"[^-0-9.]")
# As in 1,200, 1 200 or 1.200.000,5. The group is the mark between the thousands.
GROUPED = re.compile(
    r"^[-+−]?[1-9]\d{0,2}([., \xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?$", re.MULTILINE
)
_WITH_A_MARK = re.compile(r"^[-+−]?\d*([.,])\d+$", re.MULTILINE)
_NOT_GROUPED = re.compile(r"^[-+−]?(?![1-9]\d{0,2}[.,]\d{3}$)\d*([.,])\d+$", re.MULTILINE)


def as_number(cell: str) -> float:
    """Read a number with a decimal point or a decimal comma. Anything else gives NaN."""
    return float(cell.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(cell) else np.nan


def as_numbers(cells: Sequence[str]) -> Array:
    """Read each cell as `as_number` does."""
    if not _UNUSUAL.search("".join(cells)):
        with suppress(ValueError):  # such as a lone dash
            return np.array([cell or "nan" for cell in cells], float)
    return np.fromiter(map(as_number, cells), float, len(cells))


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def as_whole_number(cell: str) -> str:
    """Return `7` for `7.0`, which is how programs that hold IDs as floats write it."""
    return re.sub(r"^(\d+)[.,]0$", r"\1", cell)


def decimal_marks(cells: Iterable[str], separator: str) -> set[str]:
    """Return the marks that some cells show to be decimal ones, as the comma of `4,5` is.

    `1,200` shows nothing by itself, but programs that write decimal commas separate cells with
    semicolons, and those that separate them with commas write decimal points.
    """
    text = "\n".join(cells)
    usual = {";": {","}, ",": {"."}}.get(separator, set())
    return set(_NOT_GROUPED.findall(text)) | usual.intersection(_WITH_A_MARK.findall(text))


def ungrouped(cell: str, marks: set[str]) -> str | None:
    """Remove the marks between thousands, given the decimal `marks` of the cells around it.

    Return None where they leave that open.
    """
    if not (found := GROUPED.fullmatch(cell)):
        return cell
    mark = found[1]
    if not is_number(cell) or (marks and mark not in marks):
        return cell.replace(mark, "")
    return cell if (marks or {"."}) == {mark} else None
