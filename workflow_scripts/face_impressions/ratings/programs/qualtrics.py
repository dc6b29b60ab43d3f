"""Qualtrics: a row a response, below two or three rows of headers."""

import re
from collections.abc import Callable, Collection

import numpy as np

from face_impressions.numerics.arrays import Array
from face_impressions.ratings.export import FILE, Export
from face_impressions.tables.numbers import as_number, is_number

PROGRAM = "Qualtrics"
# Qualtrics's own fields, in lower case and without spaces or punctuation.
_FIELDS = re.compile(
    r"(start|end|recorded)date|status|ipaddress|progress|durationinseconds|finished|responseid|"
    r"responseset|recipient\w+|external(data)?reference|location\w+|distributionchannel|"
    r"userlanguage|emailaddress|q(recaptcha|relevantid|url|totalduration|ballotbox)\w*"
)
# The codes of a preview, a test, spam, and their offline and imported forms.
_NOT_REAL = re.compile(r"1|2|8|9|12|17|256|.*(preview|test|spam|synthetic).*", re.IGNORECASE)


def recognises(export: Export) -> bool:
    first_row = [column[0] for column in export.columns.values()]
    is_legacy = "v1" in export.columns and "ResponseID" in first_row
    has_ids = any(
        column[min(1, len(export) - 1)].startswith('{"ImportId"')
        for column in export.columns.values()
    )
    return is_legacy or has_ids or sum(map(is_field, export.columns)) >= 3


def is_field(name: str) -> bool:
    return bool(_FIELDS.fullmatch(re.sub(r"[\W_]", "", name)))


def tidy(export: Export, chosen_columns: Collection[str]) -> None:
    """Take the questions from the second header, and drop responses that are not real or whole.

    A column that the user chooses rows by is left to that choice.
    """
    export.program = PROGRAM
    _take_headers(export)

    def rows(name: str, holds: Callable[[str], object]) -> Array:
        column = export.find(name)
        if not column or column in chosen_columns:
            return np.zeros(len(export), bool)
        return export.columns[column].where(holds)

    if not {export.find("status"), export.find("distributionchannel")} & set(chosen_columns):
        is_trial_run = rows("distributionchannel", lambda cell: cell.lower() in ("preview", "test"))
        export.leave_out(
            rows("status", _NOT_REAL.fullmatch) | is_trial_run, "that are previews, tests or spam"
        )
    if export.find("progress") not in chosen_columns:
        name = "finished" if export.find("finished") else "progress"
        least = 1 if name == "finished" else 100
        export.leave_out(
            rows(name, lambda cell: cell.lower() == "false" or as_number(cell) < least),
            f"that are unfinished, which --where '{name}=*' would keep",
        )


def _take_headers(export: Export) -> None:
    """Each file starts with its questions, which hold no numbers where the responses do."""
    names = [name for name in export.columns if name != FILE]
    is_header = np.zeros(len(export), bool)
    for name in names[:3]:
        is_header |= export.columns[name].where(lambda cell: cell.startswith('{"ImportId"'))
    starts = np.flatnonzero(np.diff(export.files.codes, prepend=-1))
    for row in np.union1d(starts, np.flatnonzero(is_header[1:])).tolist():
        cells = {name: export.columns[name][row] for name in names}
        fields = [cell for name, cell in cells.items() if is_field(name) or name == "v1"]
        is_followed = row + 1 < len(export) and is_header[row + 1]
        if is_header[row] or not (is_followed or any(is_field(cell.lower()) for cell in fields)):
            continue
        is_header[row] = True
        export.questions |= {
            name: cell for name, cell in cells.items() if not is_number(cell) and cell
        }
    export.leave_out(is_header, "that are Qualtrics's further headers")
    # The legacy format calls its fields V1 to V10, and names them in the second row.
    for name in [name for name in names if re.fullmatch(r"v\d+", name)]:
        if is_field(field := export.questions.get(name, "").lower()):
            export.columns[field] = export.columns.pop(name)
            export.spellings[field] = export.questions[name]
