"""The sheets of a workbook as rows of text."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook

from face_impressions.errors import InputError

UNCALCULATED = "#UNCALCULATED!"
ERROR_CELL = re.compile(r"#(N/A|NAME\?|[A-Z/0_]+!)|Err:\d+", re.IGNORECASE)
# A cell of the type "error", or a formula that was saved without its value.
_FAULTY = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?:[^>]*? t="e"[^>]*>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>([^<]+)</v>'
    rb'|(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>)'
)


def read_workbook(path: Path, max_bytes: int) -> dict[str, list[list[str]]]:
    """Return the rows of each sheet, from cell A1. An error cell holds its code, as `#DIV/0!`."""
    faults = []
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > max_bytes:
                raise InputError(
                    f"{path}: a workbook may hold at most {max_bytes:,} bytes, unpacked"
                )
            faults = list(_error_cells(archive))
    with CalamineWorkbook.from_path(path) as book:
        sheets = {
            name: [
                list(map(cell_text, row))
                for row in book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            ]
            for name in book.sheet_names
        }
    for name, row, column, code in faults:
        rows = sheets[name]
        rows += [[] for _ in range(row + 1 - len(rows))]
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = code
    return sheets


def cell_text(value: object) -> str:
    """Write a value as a spreadsheet shows it, so that the number 7.0 is `7`."""
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


def _error_cells(archive: zipfile.ZipFile) -> Iterator[tuple[str, int, int, str]]:
    """Calamine reads these cells as empty ones, so they are looked up in the sheets' XML."""
    if "xl/workbook.xml" not in archive.namelist():
        return
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): PurePosixPath("/xl", link.get("Target", "")) for link in links}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        for letters, row, code in _FAULTY.findall(archive.read(str(parts[link])[1:])):
            column = sum((letter - 64) * 26**n for n, letter in enumerate(letters[::-1]))
            yield sheet.attrib["name"], int(row) - 1, column - 1, code.decode() or UNCALCULATED
