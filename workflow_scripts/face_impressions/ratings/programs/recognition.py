"""Telling which program wrote an export, and where that program keeps its answers."""

import re
from collections.abc import Collection

import numpy as np

from face_impressions.numerics.arrays import Array
from face_impressions.ratings.export import Export, is_no_answer, rating_in
from face_impressions.ratings.programs import jspsych, qualtrics
from face_impressions.tables.columns import Column

PSYCHOPY, GORILLA = "PsychoPy", "Gorilla"
LOOP = "(loop)"
# The columns that say what sort of screen or event a row is, in jsPsych and in Gorilla.
_EVENT_TYPES = ("trial_type", "zone type", "response type", "component name")
_CONDITIONS = re.compile(
    r"file|condition|(table_)?source|original|edited|amount|hold|method|colour|share_applied|"
    r"luminance_(mean|sd)|enlargement|padding|warning"
)


def tidy_export(export: Export, stimulus_column: str | None, chosen: Collection[str]) -> None:
    """Bring an export to the form of a plain table. `chosen` are the columns that select rows."""
    jspsych.spread_json(export)
    export.copied = _copied_conditions(export)
    if qualtrics.recognises(export):
        qualtrics.tidy(export, chosen)
    elif jspsych.recognises(export):
        jspsych.tidy(export, stimulus_column)
    elif export.find("participant private id", "zone type") and export.find("response"):
        export.program = GORILLA
        export.responses.append("response")
    elif export.find("psychopyversion", "framerate") or any(
        re.search(r"\.this(rep|trial)?n$", name) for name in export.columns
    ):
        _tidy_psychopy(export)


def _copied_conditions(export: Export) -> list[str]:
    """Return the columns of `prepare`'s conditions file, which an experiment copies into its data.

    They describe the stimulus, so none of them is the trait that was rated, or a rating.
    """
    if not {"stimulus", "luminance_mean", "enlargement"} <= export.columns.keys():
        return []
    copied = [name for name in export.columns if _CONDITIONS.fullmatch(name)]
    # Beside an amount, as in `edits.csv`, it is the trait that was edited, unless `edited` differs.
    if "trait" in export and "amount" in export:
        edited = export.text("edited" if "edited" in export else "trait")
        if edited.equals(export.text("trait")):
            copied.append("trait")
    return copied


def _tidy_psychopy(export: Export) -> None:
    """Builder names a column after its component, and counts the trials of each loop."""
    export.program = PSYCHOPY
    export.responses += [n for n in export.columns if re.search(r"\.(response|keys|rating)$", n)]
    counters = [name for name in export.columns if name.endswith(".thisn")]
    if len(counters) > 1:
        # The innermost loop that is running is the one that runs on the fewest rows.
        running = {name: ~export.columns[name].where(is_no_answer) for name in counters}
        counters.sort(key=lambda name: running[name].sum())
        innermost = np.argmax([*(running[name] for name in counters), np.ones(len(export))], axis=0)
        names = [name.removesuffix(".thisn") for name in counters]
        export.columns[LOOP] = Column(innermost, [*names, ""]).take(slice(None))


def drop_other_events(export: Export) -> None:
    """Drop the sorts of row whose responses are words, such as a press of "Continue"."""
    if export.program not in (jspsych.PROGRAM, GORILLA) or "response" not in export.columns:
        return
    for name in filter(None, map(export.find, _EVENT_TYPES)):
        types, responses = export.columns[name], export.columns["response"]
        is_number = responses.where(lambda cell: not np.isnan(rating_in(cell)))
        is_word = ~is_number & ~responses.where(is_no_answer)
        is_wordy = np.bincount(types.codes, is_word) > np.bincount(types.codes, is_number)
        if is_number.any():
            export.leave_out(is_word & is_wordy[types.codes], "whose response is not a rating")


def remark_on_counting(export: Export, rows: Array) -> None:
    """Say so if the ratings are positions, which jsPsych counts from 0 whatever their labels."""
    if export.program == jspsych.PROGRAM:
        types = export.columns["trial_type"].take(rows).labels
        if any("likert" in each or "button" in each for each in types):
            export.remarks.append(
                "jsPsych stores the position of a button or a Likert step, counted from 0, so a "
                "scale labelled 1 to 7 is read as 0 to 6."
            )
