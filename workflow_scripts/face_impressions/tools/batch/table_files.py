"""Rows to a CSV or Parquet file, a block at a time."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from face_impressions.errors import InputError
from face_impressions.files.listing import counting_order
from face_impressions.files.ownership import Output, written
from face_impressions.photos.locating import PHOTO_PATH, path_from
from face_impressions.tables.writing import write_csv
from face_impressions.tools.batch.rows import Row, as_table

BLOCK_ROWS = 2_000
TABLE_SUFFIXES = (".csv", ".parquet")


def table_output(path: Path | None, kind: str) -> Output | None:
    """Describe a table to be written, whose name must say its format. None is standard output."""
    if path and path.suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"{path}: the name must end in {' or '.join(TABLE_SUFFIXES)}")
    return Output(path, kind) if path else None


def save_table(blocks: Iterable[pd.DataFrame], output: Output | None) -> None:
    """Write a command's table whole, and enter it in its folder's ledger."""
    with written(output) if output else nullcontext() as draft:
        write_blocks(iter(blocks), draft)


def with_photo_paths(
    blocks: Iterable[pd.DataFrame], files: Iterable[str | Path], folder: Path
) -> Iterator[pd.DataFrame]:
    """Add the way to each photo from the table's `folder`, unless the `files` are that already."""
    if os.path.realpath(folder) == os.getcwd() or all(map(os.path.isabs, files)):  # noqa: PTH109
        yield from blocks
        return
    for block in blocks:
        paths = [path_from(folder, Path(file)) for file in block["file"]]
        block.insert(len(block.columns) - 1, PHOTO_PATH, paths)
        yield block


def write_blocks(blocks: Iterator[pd.DataFrame], path: Path | None) -> None:
    """Write one or more blocks as one table. With no path, CSV goes to standard output."""
    if path and path.suffix.lower() == ".parquet":
        _write_parquet(blocks, path)
        return
    with path.open("w", encoding="utf-8", newline="") if path else nullcontext(sys.stdout) as file:
        for number, block in enumerate(blocks):
            write_csv(block, file, "%.4f", header=not number)


def row_blocks(rows: Iterable[Row], columns: list[str]) -> Iterator[pd.DataFrame]:
    """Turn rows into tables of a few thousand each, so that memory does not grow with a batch."""
    remaining = iter(rows)
    for first in remaining:
        yield as_table(chain([first], islice(remaining, BLOCK_ROWS - 1)), columns)


def blocks_in_file_order(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Cut a table into blocks, with its files in the order in which a folder lists them."""
    places = [list(map(counting_order, Path(file).parts)) for file in table["file"]]
    order = sorted(range(len(table)), key=places.__getitem__)
    return (table.iloc[order[at : at + BLOCK_ROWS]] for at in range(0, len(table), BLOCK_ROWS))


def _write_parquet(blocks: Iterator[pd.DataFrame], path: Path) -> None:
    from pyarrow import Table, parquet

    tables = (Table.from_pandas(block, preserve_index=False) for block in blocks)
    first = next(tables)
    with parquet.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
