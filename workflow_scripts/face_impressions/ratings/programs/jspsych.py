"""jsPsych: a row a screen, so a photo and its ratings may be on different rows."""

import json
import re
from collections import defaultdict
from contextlib import suppress

import numpy as np

from face_impressions.numerics.arrays import Array
from face_impressions.photos.spellings import image_in, is_image
from face_impressions.ratings.export import Export
from face_impressions.tables.columns import Column
from face_impressions.tables.numbers import as_number, is_number
from face_impressions.tables.reading import json_text

PROGRAM = "jsPsych"
PROMPT = "(prompt)"
# A screen belongs to the photo before it if it follows at least this share of all photos.
REGULAR_SHARE = 0.1


def recognises(export: Export) -> bool:
    return "trial_type" in export.columns and bool(
        export.find("trial_index", "time_elapsed", "internal_node_id")
    )


def tidy(export: Export, stimulus_column: str | None) -> None:
    """Give each row of answers the photo that it is about."""
    export.program = PROGRAM
    if "key_press" in export.columns:  # before version 6.3, a key is stored as its code
        export.columns["key_press"] = export.columns["key_press"].relabelled(_digit_of_key)
    plain = ["response", "button_pressed", "key_press"]
    export.responses += [name for name in plain if name in export.columns]
    starts = np.diff(export.files.codes, prepend=-1) != 0
    if index := export.columns.get("trial_index"):
        starts |= np.diff(np.array([*map(as_number, index.labels)])[index.codes], prepend=0) < 0
    session = np.cumsum(starts, dtype=np.int32) - 1
    export.sessions = Column(session, [str(number + 1) for number in range(session[-1] + 1)])
    if name := export.find(stimulus_column or "stimulus"):
        if name == "stimulus":
            export.columns[PROMPT] = export.columns[name].relabelled(_text_on_screen)
        _carry_photos(export, name, session)


def spread_json(export: Export) -> None:
    """Make a column of each answer in cells such as `{"warm": 5, "bold": 2}`."""
    for name in [name for name in ("response", "responses") if name in export.columns]:
        column = export.columns[name]
        answers: dict[str, dict[int, str]] = defaultdict(dict)
        for code, label in enumerate(column.labels):
            for key, answer in _answers_in(label).items():
                answers[key][code] = answer
        for key, by_code in answers.items():
            spread = key.lower() if key.lower() not in export.columns else f"{name}.{key.lower()}"
            cells, codes = (
                Column.of(["", *by_code.values()]),
                np.zeros(len(column.labels), np.int32),
            )
            codes[list(by_code)] = cells.codes[1:]
            export.columns[spread] = Column(codes[column.codes], cells.labels).take(slice(None))
            export.responses.append(spread)
        if answers:
            export.columns[name] = column.relabelled(lambda cell: "" if _answers_in(cell) else cell)


def _answers_in(cell: str) -> dict[str, str]:
    if cell.startswith("{"):
        with suppress(ValueError, RecursionError):
            return _flattened(json.loads(cell))
    return {}


def _flattened(answers: dict[str, object]) -> dict[str, str]:
    """A matrix question nests its items inside its own name."""
    flat: dict[str, str] = {}
    for key, value in answers.items():
        flat |= _flattened(value) if isinstance(value, dict) else {key: json_text(value)}
    return flat


def _carry_photos(export: Export, name: str, session: Array) -> None:
    column = export.columns[name].relabelled(image_in)
    is_photo = np.array(
        [is_image(cell) if name == "stimulus" else bool(cell) for cell in column.labels]
    )
    counts = np.bincount(column.codes) * is_photo
    if not counts.any():
        return
    # A mask or a fixation cross is shown far more often than any face.
    is_photo &= (counts <= 3 * np.median(counts[is_photo])) | (counts < 0.2 * counts.sum())
    shows_photo, rows = is_photo[column.codes], np.arange(len(export))
    last = np.maximum.accumulate(np.where(shows_photo, rows, 0))
    follows = np.zeros(len(export), bool)
    for response in export.responses:
        follows |= export.columns[response].where(is_number)
    follows &= ~shows_photo & shows_photo[last] & (session[last] == session)
    # A questionnaire after the last photo follows one photo, and a rating screen follows many.
    types = export.columns["trial_type"]
    screens = ((rows - last) * len(types.labels) + types.codes)[follows]
    _, screen, count = np.unique(screens, return_inverse=True, return_counts=True)
    least = max(REGULAR_SHARE * shows_photo.sum(), 2 * len(np.unique(session[follows])))
    follows[follows] = (count > least)[screen]
    export.columns[name] = column.take(np.where(follows, last, rows))
    if follows.any():
        export.remarks.append("A screen of answers is taken to be about the last photo before it.")


def _text_on_screen(cell: str) -> str:
    text = re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", cell)
    return "" if is_image(text.strip()) else " ".join(text.split())


def _digit_of_key(code: str) -> str:
    """The digits have the codes 48 to 57, and 96 to 105 on the keypad."""
    if not code.isdecimal():
        return code
    return str(int(code) % 48) if 48 <= int(code) < 106 and int(code) % 48 < 10 else f"key_{code}"
