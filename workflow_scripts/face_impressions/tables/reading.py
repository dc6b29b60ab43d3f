"""Tables from delimited text, workbooks, JSON, SPSS, Parquet and data frames."""

import csv
import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path, PurePosixPath
from typing import TypeAlias
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit
from python_calamine import CalamineError

from face_impressions.errors import InputError, UnusableFile, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.tables.columns import Column
from face_impressions.tables.headers import SEARCHED_ROWS, find_header, find_separator, first_rows
from face_impressions.tables.listing import SPSS, WORKBOOKS
from face_impressions.tables.numbers import is_number
from face_impressions.tables.table import ROW_NAMES, Table
from face_impressions.tables.workbooks import cell_text, read_workbook
from face_impressions.tables.writing import original_text

MAX_BYTES = 2**30
ENCODINGS = ["utf-8", "cp1252"]
# Above this many bytes, pandas is quicker with categories than with plain text, in a column whose
# cells repeat. In any other it is many times slower, as it sorts them.
LARGE = 2**22
SEARCHED_LINES = 2_000
DATA_FRAME = "the data frame"

TableSource: TypeAlias = str | os.PathLike[str] | pd.DataFrame


class NoRows(UnusableFile):
    """The file holds no data, as when a participant left before the first trial."""


class SeveralSheets(InputError):
    """More than one sheet of a workbook could be the table."""

    def __init__(self, path: Path, names: list[str]) -> None:
        super().__init__(f"{path}: expected one sheet with a table, found {some_of(names)}")
        self.names = names


def read_table(source: TableSource, required: Sequence[str] = ()) -> Table:
    """Read a table whose columns each have a name of their own, among them the `required` ones."""
    (table,) = read_tables(source, required)
    if not table.has_header:
        raise InputError(
            f"{table.name}: it starts with data; add a first row that names the columns"
        )
    if missing := set(required).difference(table.columns):
        raise InputError(f"{table.name}: no column {', '.join(sorted(missing))}")
    if required:
        table.columns.pop(ROW_NAMES, None)
    for name in table.renamed:
        if name.startswith("unnamed"):
            raise InputError(f"{table.name}: column {name.split()[-1]} has values but no name")
        raise InputError(f"{table.name}: the column {name.rpartition(' (')[0]!r} appears twice")
    return table


def read_tables(
    source: TableSource, required: Sequence[str] = (), titles: Sequence[str] = ()
) -> list[Table]:
    """Read the table in a file or a data frame, or a workbook's sheets that have these `titles`.

    The header is the first row with every `required` name or, with none, the first that is not a
    title. Cells lose their surrounding spaces, and empty rows are dropped.
    """
    if isinstance(source, pd.DataFrame):
        return [_from_frame(source, None)]
    path = Path(source)
    suffix = path.suffix.lower()
    with _reading(path):
        if path.stat().st_size > MAX_BYTES:
            raise _too_large(path)
        if suffix in WORKBOOKS:
            return _from_workbook(path, required, titles)
        if suffix in SPSS:
            return [_from_spss(path)]
        if suffix == ".parquet":
            return [_from_parquet(path)]
        content = _read_text(path)
        is_json = re.match(rb'\s*(\[\s*)*\{\s*"', content)
        return [_from_json(content, path) if is_json else _from_text(content, required, path)]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    faults = OSError, ValueError, KeyError, RecursionError, ParseError, csv.Error, zlib.error
    try:
        yield
    except (*faults, zipfile.BadZipFile, CalamineError) as error:
        cause = error.strerror if isinstance(error, OSError) else None
        raise InputError(
            f"{path}: cannot read the table ({cause or str(error).strip()})"
        ) from error


def _too_large(path: Path) -> InputError:
    return InputError(f"{path}: a table may hold at most {MAX_BYTES:,} bytes of text")


def _read_text(path: Path) -> bytes:
    """Return UTF-8. A byte order mark decides, or else the first of `ENCODINGS` that fits."""
    content = _unzipped(path) if path.suffix.lower() == ".zip" else path.read_bytes()
    text = UnicodeDammit(content or b"\n", user_encodings=ENCODINGS).unicode_markup
    return (text or "").encode()


def _unzipped(path: Path) -> bytes:
    with zipfile.ZipFile(path) as archive:
        # macOS adds hidden companions to the archives it makes.
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
        ]
        if len(members) != 1:
            raise InputError(
                f"{path}: expected one table in the archive, found {len(members)}; unpack it first"
            )
        if members[0].file_size > MAX_BYTES:
            raise _too_large(path)
        return archive.read(members[0])


def _header(
    rows: Sequence[Sequence[str]], required: Sequence[str], path: Path
) -> tuple[int, list[str] | None]:
    if found := find_header(rows, required):
        return found
    if not required and not any(map(any, rows)):
        raise NoRows(path, "the file is empty")
    wanted = f"with the columns {', '.join(required)}" if required else "of two or more columns"
    raise InputError(f"{path}: no header {wanted} in the first {SEARCHED_ROWS} lines")


def _from_text(content: bytes, required: Sequence[str], path: Path) -> Table:
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig")
    lines = list(islice(text, SEARCHED_LINES))
    separator = find_separator(lines)
    rows, starts = first_rows(lines, separator)
    first, names = _header(rows, required, path)
    below = [row for row in rows[first + 1 :] if any(row)]
    width = len(names) if names else max(map(len, rows[first:]))
    if names and len(below) > 1 and all(len(row) == width + 1 for row in below):
        if not any(row[-1] for row in below):
            names = [*names, ""]
        elif separator != "," or lines[starts[first + 1]].startswith('"'):
            names = ["", *names]  # R's write.table gives its row names no cell in the header
        width = len(names)
    text.seek(0)
    for _ in range(starts[first]):
        text.readline()
    table = pd.read_csv(
        text,
        sep=r"\s+" if separator == " " else separator,
        # The header is read as a row, so that pandas refuses any row that is longer.
        header=None,
        names=range(width),
        dtype=_column_types(lines[starts[first] :], separator, width, len(content)),
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    ).iloc[1 if names else 0 :]
    columns = [Column.of(cells).relabelled(str.strip) for _, cells in table.items()]
    if b"'" in content:
        names = names and [*map(original_text, names)]
        columns = [column.relabelled(original_text) for column in columns]
    numbers = np.arange(len(table)) + starts[first + bool(names)] + 1
    return replace(_assembled(path, names, columns, numbers), separator=separator)


def _column_types(lines: Sequence[str], separator: str, width: int, size: int) -> dict[int, str]:
    types = dict.fromkeys(range(width), "object")
    if size > LARGE:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for number, cells in zip(types, zip_longest(*rows), strict=False):
            if 2 * len(set(cells)) < len(cells):
                types[number] = "category"
    return types


def _from_workbook(path: Path, required: Sequence[str], titles: Sequence[str]) -> list[Table]:
    book = read_workbook(path, MAX_BYTES)
    known = {title.strip().lower(): title for title in book}
    if unknown := [title for title in titles if title.strip().lower() not in known]:
        raise InputError(f"{path}: no sheet {some_of(unknown)}; it has {some_of(book, 12)}")
    chosen = [known[title.strip().lower()] for title in titles] or [_main_sheet(book, path)]
    others = [title for title in book if title not in chosen and any(map(any, book[title]))]
    tables = []
    for title in chosen:
        rows = book[title]
        first, names = _header(rows[:SEARCHED_ROWS], required, path)
        start = first + bool(names)
        cells = zip_longest(*rows[first:], fillvalue="")
        columns = [Column.of(column[bool(names) :]) for column in cells]
        names = names and names + [""] * (len(columns) - len(names))
        table = _assembled(path, names, columns, np.arange(start, len(rows)) + 1)
        name = f"{path}, sheet {title}" if len(chosen) > 1 else str(path)
        tables.append(replace(table, name=name, other_sheets=others))
    return tables


def _main_sheet(book: dict[str, list[list[str]]], path: Path) -> str:
    """Sheets with few numbers, beside one with many, are notes and legends."""
    sizes = {title: sum(sum(map(is_number, row)) for row in rows) for title, rows in book.items()}
    if not any(sizes.values()):
        sizes = {title: sum(map(any, rows)) for title, rows in book.items()}
    titles = [title for title, size in sizes.items() if 4 * size > max(sizes.values())]
    if len(titles) > 1:
        raise SeveralSheets(path, titles)
    if not titles:
        raise NoRows(path, "the workbook is empty")
    return titles[0]


def _from_json(content: bytes, path: Path) -> Table:
    """Each object is a row. A server may have appended one array after another."""
    text, records, end = content.decode("utf-8-sig").strip(), [], 0
    decoder, gap = json.JSONDecoder(), re.compile(r"\s*")
    while end < len(text):
        value, end = decoder.raw_decode(text, gap.match(text, end).end())  # type: ignore[union-attr]
        records += _records(value)
    names = list(dict.fromkeys(key for record in records for key in record))
    columns = [Column.of(json_text(record.get(name)) for record in records) for name in names]
    return _assembled(path, names, columns, np.arange(len(records)) + 1)


def _records(value: object) -> list[dict[str, object]]:
    if isinstance(value, list):
        return [record for item in value for record in _records(item)]
    if not isinstance(value, dict):
        return []
    # As in {"participant": 7, "trials": [...]}.
    shared = {key: item for key, item in value.items() if not isinstance(item, list | dict)}
    lists = [item for item in value.values() if isinstance(item, list) and _records(item[:1])]
    if len(lists) == 1 and "trial_type" not in value:
        return [shared | record for record in _records(lists[0])]
    return [value]


def json_text(value: object) -> str:
    """Write a JSON value as the cell that a CSV export would hold."""
    return json.dumps(value) if isinstance(value, list | dict | bool) else cell_text(value)


def _from_spss(path: Path) -> Table:
    """Values that the file declares as missing come back empty."""
    import pyreadstat

    try:
        frame, about = pyreadstat.read_sav(path)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(error) from error
    table = _from_frame(frame, path)
    questions = about.column_names_to_labels.items()
    table.questions = {name.lower(): text for name, text in questions if text}
    for name, labels in about.variable_value_labels.items():
        table.value_labels[name.lower()] = {cell_text(code): text for code, text in labels.items()}
    return table


def _from_parquet(path: Path) -> Table:
    import pyarrow.parquet

    # Hundreds of embedding columns from `predict` would take long to turn into text.
    names = pyarrow.parquet.read_schema(path).names
    frame = pd.read_parquet(path, columns=[n for n in names if not n.startswith("embedding_")])
    return _from_frame(frame, path)


def _from_frame(frame: pd.DataFrame, path: Path | None) -> Table:
    """An index that is more than row numbers becomes the first column."""

    def text(cells: pd.Series) -> pd.Series:
        strings = cells.astype(str).fillna("").str.strip()
        return strings.str.removesuffix(".0") if cells.dtype.kind == "f" else strings

    if frame.index.dtype.kind != "i" or frame.index.name:
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    columns = [Column.of(text(cells)) for _, cells in frame.items()]
    return _assembled(path, list(map(str, frame.columns)), columns, np.arange(len(frame)) + 1)


def _assembled(
    path: Path | None, names: list[str] | None, columns: list[Column], lines: Array
) -> Table:
    """Name each column that has no name, number each whose name is taken, and drop empty rows."""
    table = Table(str(path or DATA_FRAME), {}, lines, path=path, has_header=names is not None)
    is_empty = np.ones(len(lines), bool)
    for position, column in enumerate(columns):
        if names is None:
            name = f"column {position + 1}"
        elif not (name := names[position]):
            if column.labels == [""]:
                continue
            name = f"unnamed {position + 1}" if table.columns else ROW_NAMES
        spelt, copies = name, 1
        while spelt.lower() in table:
            copies += 1
            spelt = f"{name} ({copies})"
        table.columns[spelt.lower()], table.spellings[spelt.lower()] = column, spelt
        if names and spelt not in (names[position], ROW_NAMES):
            table.renamed.append(spelt.lower())
        if is_empty.any():
            is_empty &= column.codes == column.labels.index("") if "" in column.labels else False
    if is_empty.all():
        raise NoRows(table.name, "there are no rows below the header")
    if is_empty.any():
        table.keep(~is_empty)
    return table
