"""The tables that a list of files and folders stands for. Nothing heavy is imported."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from face_impressions.config.own_data import STUDY_FILE, Reading
from face_impressions.errors import InputError, some_of
from face_impressions.files.listing import list_files
from face_impressions.files.ownership import Ledger

MAX_TABLES = 50_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SPSS = (".sav", ".zsav")
SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".dat",
    ".json",
    ".jsonl",
    ".parquet",
    ".zip",
    *SPSS,
    *WORKBOOKS,
)


def is_table(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def table_files(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Return the files that are read, and the other files in the folders.

    Our own outputs in a folder are not read, so that no mean is counted as a rating.
    """
    tables: list[Path] = []
    others: list[Path] = []
    ledger = cache(Ledger)
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        results = [study.with_name("results") for study in path.rglob(STUDY_FILE)]
        for file in list_files([path], results):
            is_data = is_table(file) and not file.name.startswith("~$")
            is_read = file == path or (is_data and not ledger(file.parent).origin(file))
            (tables if is_read else others).append(file)
    if not 0 < len(tables) <= MAX_TABLES:
        raise InputError(
            f"{some_of(paths)}: {len(tables):,} tables, where 1 to {MAX_TABLES:,} can be read"
        )
    return tables, others


def own_files(paths: Sequence[Path], reading: Reading) -> list[Path]:
    """Return every file that reading these ratings opens."""
    return [*table_files(paths)[0], *map(Path, filter(None, [reading.names, reading.identities]))]
