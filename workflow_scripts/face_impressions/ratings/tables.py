"""Delimited text as people save it, to a table of text cells."""

import csv
import io
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from face_impressions.arrays import Array
from face_impressions.errors import InputError

MAX_BYTES = 2**30
HEADER_SEARCH_LINES = 50
SEPARATORS = ",;\t|"


def read_table(path: Path, required: Sequence[str]) -> pd.DataFrame:
    """Read a CSV, or a zip that holds one, into categorical text columns indexed by line number.

    The header is the first line with every `required` name. Names come back in lower case and
    cells without surrounding spaces. Empty rows and empty unnamed columns are dropped.
    """
    try:
        content = _read_bytes(path)
        header_line, separator, names = _find_header(content, required, path)
        lines = _lines(content)
        for _ in range(header_line - 1):
            lines.readline()
        table = pd.read_csv(
            lines,
            sep=separator,
            # The header is read as a row, so that pandas refuses any row that is longer.
            header=None,
            dtype="category",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        ).iloc[1:]
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from error
    except (OSError, zipfile.BadZipFile, zlib.error, csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"{path}: cannot read the table ({str(error).strip()})") from error
    table.index += header_line
    columns: dict[str, pd.Series] = {}
    for position, name in enumerate(names):
        column = relabelled(table[position], table[position].cat.categories.str.strip())
        if name in columns:
            raise InputError(f"{path}: the column {name!r} appears twice")
        if name:
            columns[name] = column
        elif position and (column != "").any():  # the first holds row names, in R's files
            raise InputError(f"{path}: column {position + 1} has values but no name")
    table = pd.DataFrame(columns)
    table = table[(table != "").any(axis=1)]
    if table.empty:
        raise InputError(f"{path}: there are no rows below the header")
    return table


def relabelled(column: pd.Series, labels: pd.Index) -> pd.Series:
    """A categorical column with a new label for each category; equal labels merge."""
    codes, merged = pd.factorize(labels)
    return pd.Series(pd.Categorical.from_codes(codes[column.cat.codes], merged), column.index)


def numbers(table: pd.DataFrame, name: str, scale: tuple[float, float], path: Path) -> Array:
    """A column as numbers on `scale`, with a decimal point or a decimal comma."""
    column = table[name]
    distinct = pd.to_numeric(list(column.cat.categories.str.replace(",", ".")), errors="coerce")
    values = np.asarray(distinct, dtype=float)[column.cat.codes]
    wrong = ~((values >= scale[0]) & (values <= scale[1]))
    if wrong.any():
        line = table.index[wrong][0]
        more = f" ({wrong.sum():,} such lines)" if wrong.sum() > 1 else ""
        raise InputError(
            f"{path}, line {line}: {name} is {column[line]!r}, "
            f"not a number from {scale[0]:g} to {scale[1]:g}{more}"
        )
    return values


def _read_bytes(path: Path) -> bytes:
    too_large = InputError(f"{path}: a table may hold at most {MAX_BYTES:,} bytes of text")
    if path.suffix.lower() != ".zip":
        if path.stat().st_size > MAX_BYTES:
            raise too_large
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        # macOS adds hidden companions to the archives it makes.
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
        ]
        if len(members) != 1:
            raise InputError(f"{path}: expected one table in the archive, found {len(members)}")
        if members[0].file_size > MAX_BYTES:
            raise too_large
        return archive.read(members[0])


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig")


def _find_header(content: bytes, required: Sequence[str], path: Path) -> tuple[int, str, list[str]]:
    for number, line in zip(range(1, HEADER_SEARCH_LINES + 1), _lines(content), strict=False):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            names = [cell.strip().lower() for cell in cells]
            if len(names) > 1 and set(required) <= set(names):
                return number, separator, names
    raise InputError(
        f"{path}: no header with the columns {', '.join(required)} "
        f"in the first {HEADER_SEARCH_LINES} lines"
    )
