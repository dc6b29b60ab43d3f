"""A lab's files of ratings as one table, with an account of all that is left out of it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from os.path import commonpath
from pathlib import Path

import numpy as np

from face_impressions.errors import InputError, some_of
from face_impressions.files.digests import file_digest
from face_impressions.numerics.arrays import Array
from face_impressions.ratings import vocabulary
from face_impressions.ratings.questions import Answer, Question
from face_impressions.tables.columns import Column, is_blank
from face_impressions.tables.listing import SUFFIXES, table_files
from face_impressions.tables.numbers import as_number, is_number
from face_impressions.tables.reading import NoRows, SeveralSheets, read_tables
from face_impressions.tables.selection import NOT_SELECTED, rows_where
from face_impressions.tables.table import ROW_NAMES, Table
from face_impressions.tables.workbooks import ERROR_CELL

# A column that is added where there are several files or sheets.
FILE = "(file)"
ROWS_LEFT_OUT = "Rows left out"
NOT_TABLES, EMPTY_FILES = "Files that are not tables of ratings", "Empty files"
COPIES = "Copies of another file"
SAMPLED_ROWS = 5_000
_NAME_THE_FILES = "If it holds no ratings, name only the files that do, as in data/*.csv"
_MONTHS = r"(?!(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\W*\d*$)"
# A key, as `['5']` or `num_5`, or a step with its label, as `7 - Very much` or `Not at all (1)`.
_DRESSED = re.compile(
    rf"""\[?["']?(?:num_?|numpad|digit)?([-+−]?[\d.]+)["']?\]?"""
    rf"|([-+−]?\d{{1,3}})(?:\s+|\s*[-–=:.(]\s*){_MONTHS}\(?[^\W\d_]\D*"
    rf"|{_MONTHS}[^\W\d_]\D*?(?:\s|\()([-+−]?\d{{1,3}})\)?",
    re.IGNORECASE,
)


@dataclass(kw_only=True)
class Export(Table):
    """The tables of one or more files, stacked, with the file of each row.

    `responses` are the columns that the program which wrote the files keeps answers in, if known.
    `copied` are those that it copied from our own conditions file, which are never guessed to have
    a role. `unclear` says, for a column, why its numbers cannot be read. `notes` names what was
    left out, under the reason.
    """

    files: Column
    program: str = ""
    responses: list[str] = field(default_factory=list)
    copied: list[str] = field(default_factory=list)
    unclear: dict[str, InputError] = field(default_factory=dict)
    sessions: Column | None = None
    missing_cells: int = 0
    notes: dict[str, list[str]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def place(self, row: int) -> str:
        return f"{self.files[row]}, line {self.lines[row]}"

    def note(self, reason: str, names: Iterable[str]) -> None:
        if names := list(names):
            self.notes.setdefault(reason, []).extend(names)

    def leave_out(self, rows: Array, reason: str) -> None:
        """Drop the rows where `rows` is true, and count them under the reason."""
        if rows.all():
            raise InputError(f"{self.name}: no row is left without those {reason}")
        if rows.any():
            self.note_rows(rows, reason)
            self.keep(~rows)

    def note_rows(self, rows: Array, reason: str) -> None:
        if rows.any():
            first = int(rows.argmax())
            where = self.place(first) if len(self.files.labels) > 1 else f"line {self.lines[first]}"
            start = "from " if rows.sum() > 1 else ""
            self.note(ROWS_LEFT_OUT, [f"{rows.sum():,} {reason} ({start}{where})"])

    def keep(self, rows: Array) -> None:
        super().keep(rows)
        self.files = self.files.take(rows)
        self.sessions = self.sessions and self.sessions.take(rows)

    def select(self, where: Sequence[str]) -> None:
        """Leave out the rows that do not meet the conditions."""
        self.leave_out(~rows_where(self, where), NOT_SELECTED)

    def sample(self, name: str) -> Counter[str]:
        """Count the cells that are not blank, in rows drawn from the whole table."""
        column = self.columns[name]
        if len(column.labels) > SAMPLED_ROWS:
            column = column.take(np.random.default_rng(0).integers(len(self), size=SAMPLED_ROWS))
        counts = zip(column.labels, np.bincount(column.codes).tolist(), strict=True)
        return Counter({label: count for label, count in counts if not is_no_answer(label)})

    def holds_numbers(self, *names: str, dressed: bool = False) -> bool:
        """Say whether most cells are numbers, so that a stray word is refused with its line."""
        numbers = total = 0
        for name in names:
            for label, count in self.sample(name).items():
                total += count
                numbers += count * (not np.isnan(rating_in(label)) if dressed else is_number(label))
        return 2 * numbers > total


def is_no_answer(cell: str) -> bool:
    return is_blank(cell) or bool(ERROR_CELL.fullmatch(cell))


def rating_in(cell: str) -> float:
    """Return the number that a cell holds, even as a key or beside its label, or else NaN."""
    if not is_number(cell) and len(cell) < 200 and (found := _DRESSED.fullmatch(cell)):
        cell = found[1] or found[2] or found[5]
    return as_number(cell)


def read_export(paths: Sequence[Path], titles: Sequence[str]) -> Export:
    """Read the tables of files and folders as one."""
    files, others = table_files(paths)
    notes = {NOT_TABLES: list(map(str, others))}
    if not (parts := list(_parts(files, titles, notes))):
        raise InputError(f"{some_of(paths)}: every file is empty")
    return stacked(parts, some_of(paths, 2), notes)


def stacked(parts: Sequence[Table], title: str, notes: dict[str, list[str]]) -> Export:
    """Stack tables, which lose their columns. One that a table lacks is empty in its rows."""
    if len({part.has_header for part in parts}) > 1:
        bare = some_of(part.name for part in parts if not part.has_header)
        raise InputError(f"{bare}: no header, where the other files have one. {_NAME_THE_FILES}")
    unclear = {name: error for part in parts for name, error in _ungroup(part)}
    spellings = {name: part.spelt(name) for part in parts for name in part.columns}
    columns = {
        name: Column.stacked(
            [
                part.columns.pop(name) if name in part else Column.constant("", len(part))
                for part in parts
            ]
        )
        for name in spellings
    }
    labels, sizes = [part.name for part in parts], list(map(len, parts))
    sources = Column(np.repeat(np.arange(len(parts), dtype=np.int32), sizes), labels)
    export = Export(
        title,
        columns,
        np.concatenate([part.lines for part in parts]),
        spellings,
        has_header=parts[0].has_header,
        questions={name: text for part in parts for name, text in part.questions.items()},
        value_labels={name: each for part in parts for name, each in part.value_labels.items()},
        files=sources,
        unclear=unclear,
        notes={reason: names for reason, names in notes.items() if names},
    )
    if len(parts) > 1:
        short = dict(zip(labels, _short_names(labels), strict=True))
        export.columns[FILE] = sources.relabelled(short.__getitem__)
    _drop_repeated_headers(export)
    return export


def _ungroup(table: Table) -> Iterator[tuple[str, InputError]]:
    """Remove the marks between thousands while the file's decimal mark is still known.

    Yield each column that is left unclear, which matters only if it turns out to hold ratings.
    """
    for name in table.columns:
        try:
            table.columns[name] = table.ungrouped(name)
        except InputError as error:
            yield name, error


def _parts(
    files: Sequence[Path], titles: Sequence[str], notes: dict[str, list[str]]
) -> Iterator[Table]:
    seen: dict[str, Path] = {}
    for file in files:
        try:
            tables = read_tables(file, titles=titles)
        except NoRows:
            if len(files) == 1:
                raise
            notes.setdefault(EMPTY_FILES, []).append(str(file))
            continue
        except SeveralSheets as error:
            raise Question(
                f"{file}: the sheets {some_of(error.names, 12)} could each hold the ratings",
                [Answer(f"to read {name}", ["--sheet", name]) for name in error.names[:12]],
            ) from error
        except InputError as error:
            if len(files) == 1:
                raise
            raise InputError(f"{error}. {_NAME_THE_FILES}") from error
        if len(files) > 1 and (digest := file_digest(file)) in seen:
            notes.setdefault(COPIES, []).append(f"{file} = {seen[digest]}")
            continue
        if len(files) > 1:
            seen[digest] = file
        unread = notes.setdefault("Sheets that were not read (see --sheet)", [])
        unread += [title for title in tables[0].other_sheets if title not in unread]
        yield from tables


def _short_names(labels: Sequence[str]) -> list[str]:
    """Return what tells the files apart, which is the same from whichever folder they are named."""
    paths = [Path(label).absolute() for label in labels]
    shared = commonpath(paths)
    endings = "|".join(map(re.escape, SUFFIXES))
    names = [str(path.relative_to(shared)) for path in paths]
    stems = [re.sub(rf"({endings})(, sheet|$)", " ", name, flags=re.I).strip() for name in names]
    return vocabulary.distinguishing(stems) if len(set(stems)) == len(names) else names


def _drop_repeated_headers(export: Export) -> None:
    """Files that were joined end to end keep their headers."""
    is_header = np.ones(len(export), bool)
    names = [name for name in export.columns if name not in (FILE, ROW_NAMES)][:4]
    for name in names:
        column, spelt = export.columns[name], export.spelt(name)
        is_header &= column.codes == column.labels.index(spelt) if spelt in column.labels else False
    # In a survey's second row, most questions differ from their columns' names.
    is_header[0] = False
    if not any(map(is_number, names)):
        export.leave_out(is_header, "that repeat the header")
