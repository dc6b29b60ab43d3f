"""Where a table starts, and what separates its cells, judged from its first rows."""

import csv
import re
from collections.abc import Sequence
from itertools import groupby, islice, zip_longest

from face_impressions.tables.columns import is_blank
from face_impressions.tables.numbers import is_number

SEARCHED_ROWS = 50
# The comma comes last, as it may be a decimal one.
SEPARATORS = "\t;|,"
_SPACED_NUMBERS = re.compile(r"[^\s,;]+( +-?\d+([.,]\d+)?)+\s*")
_FILE_STEM = re.compile(r"^.*(?=\.[a-z]{3,4}$)")

Rows = Sequence[Sequence[str]]

# A survey's questions, with their HTML, can pass the default limit on one cell.
csv.field_size_limit(2**30)


def first_rows(lines: Sequence[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Return the first rows' cells, and the number of lines that precede each row."""
    text = map(str.strip, lines) if separator == " " else lines
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    rows, starts = [], [0]
    for row in islice(reader, SEARCHED_ROWS):
        rows.append([cell.strip() for cell in row])
        starts.append(reader.line_num)
    return rows, starts


def find_separator(lines: Sequence[str]) -> str:
    """Return the separator that divides the longest run of rows.

    A display order with bars in one cell divides every row but the header, and so loses.
    """
    if all(_SPACED_NUMBERS.fullmatch(line) for line in lines[1:SEARCHED_ROWS] if line.strip()):
        return " " if len(lines) > 1 else ","

    text = "".join(lines)

    def longest_run(separator: str) -> int:
        rows = first_rows(lines, separator)[0] if separator in text else []
        divided = (len(row) > 1 for row in rows if any(row))
        return max((len(list(run)) for holds, run in groupby(divided) if holds), default=0)

    runs = {separator: longest_run(separator) for separator in SEPARATORS}
    best = max(runs, key=runs.__getitem__)
    return " " if 2 * runs[best] < longest_run(" ") and runs[best] < 3 else best


def find_header(rows: Rows, required: Sequence[str]) -> tuple[int, list[str] | None] | None:
    """Return the number of the table's first row, and its names, or None for a row of data.

    The header is the first row with every `required` name. With none required, it is the first
    row that is not a title.
    """
    if required:
        found = (n for n, row in enumerate(rows) if set(required) <= {c.lower() for c in row})
        return next(((number, list(rows[number])) for number in found), None)
    filled = [sum(map(bool, row)) for row in rows]
    # R leaves the name of the first column out.
    full = [
        number
        for number, row in enumerate(rows)
        if len(row) > 1 and 2 * (filled[number] + (not row[0])) > max(filled) and filled[number]
    ]
    if not full:
        return None
    has_numbers = [any(map(is_number, row)) for row in rows]
    while len(full) > 2 and not has_numbers[full[1]] and any(has_numbers[full[2] :]):
        title, below = filled[full[0]], filled[full[1]]
        is_data = _is_like_data(rows[full[1]], [rows[number] for number in full[2:]])
        if is_data or below < title or (below == title and below > 3):
            break
        del full[0]
    first = full[0]
    if _is_data(rows[first], [rows[number] for number in full[1:]]):
        return first, None
    return first, _with_group_names(rows[first], rows[first - 1] if first else [])


def _is_like_data(row: Sequence[str], below: Rows) -> bool:
    """Tell a row of data that has no number, such as `anna.jpg,NA`, from a header."""
    shapes = {_shape(cell) for other in below for cell in other if cell}
    return any(cell and (is_blank(cell) or _shape(cell) in shapes) for cell in row)


def _is_data(row: Sequence[str], below: Rows) -> bool:
    """Tell a first row of data from a header, whose names may be numbers too."""
    if not (numbers := [cell for cell in row if is_number(cell)]) or not below:
        return False
    resembles_those_below = False
    for cell, *others in zip_longest(row, *below, fillvalue=""):
        given = [other for other in others if not is_blank(other)]
        if is_blank(cell) or is_number(cell) or not given:
            continue
        if 2 * sum(map(is_number, given)) > len(given):
            return False
        resembles_those_below |= _shape(cell) in map(_shape, given)
    if resembles_those_below or not all(map(str.isdecimal, numbers)):
        return True
    values = list(map(int, numbers))
    is_counting = values == sorted(values) and len(row) > 3
    return len(set(values)) < len(values) or not (is_counting or len(values) >= 8 or not row[0])


def _shape(cell: str) -> str:
    """Return what the cells of one column tend to share: a file's extension, or all but digits."""
    return re.sub(r"\d+", "#", _FILE_STEM.sub("", cell.lower()))


def _with_group_names(names: Sequence[str], above: Sequence[str]) -> list[str]:
    """Join `M, SD, M, SD` to the traits in the merged cells above them."""
    given = [name for name in names if name]
    if len(set(given)) == len(given) or sum(map(bool, above)) < 2:
        return list(names)
    joined, group = [], ""
    for name, heading in zip_longest(names, above[: len(names)], fillvalue=""):
        group = heading or group
        joined.append(f"{group if name else heading} {name}".strip())
    return joined
