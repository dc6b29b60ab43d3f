"""Features on disk, always found by stimulus ID and never by position."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from face_impressions.errors import InputError, some_of
from face_impressions.files.tensors import read_arrays, read_description, write_arrays
from face_impressions.numerics.arrays import Array, Arrays
from face_impressions.numerics.feature_parts import NOT_VECTORS, TOKENS
from face_impressions.photos.ids import require_images


def stacked(batches: Sequence[Arrays]) -> Arrays:
    """Join batches of named arrays along their rows. Empty batches are passed over."""
    filled = [batch for batch in batches if batch]
    names = filled[0] if filled else ()
    return {part: np.concatenate([batch[part] for batch in filled]) for part in names}


def gather_chunks(chunks: Sequence[Path], destination: Path) -> list[str]:
    """Join the chunks into one file, and return what the user should know about them."""
    descriptions = [read_description(chunk) for chunk in chunks]
    for chunk, description in zip(chunks, descriptions, strict=True):
        if description["precision"] != descriptions[0]["precision"]:
            raise InputError(
                f"{chunk} and {chunks[0]} differ in precision; remake them with "
                "`--forcerun extract_features`"
            )
    stimuli = [stimulus for description in descriptions for stimulus in description["stimuli"]]
    hardware = sorted({description["computed_on"] for description in descriptions})
    left_out, doubtful = (
        dict(item for each in descriptions for item in each.get(key, {}).items())
        for key in ("left_out", "doubtful")
    )
    write_arrays(
        destination,
        stacked([read_arrays(chunk) for chunk in chunks]),
        stimuli=stimuli,
        left_out=left_out,
        crowded=[stimulus for each in descriptions for stimulus in each.get("crowded", [])],
        **{key: descriptions[0][key] for key in ("image_folder", "preprocessing", "precision")},
        computed_on=hardware,
    )
    remarks = []
    if len(hardware) > 1:
        remarks.append(
            f"The chunks share one precision but were computed on {', '.join(hardware)}."
        )
    if doubtful:
        named = some_of(f"{name} ({reason})" for name, reason in sorted(doubtful.items()))
        remarks.append(f"Unusual photos, which are used all the same: {named}.")
    return remarks


def read_features(path: Path, stimuli: Sequence[str], with_tokens: bool = False) -> Arrays:
    """Return each part, with a row for each of `stimuli` in that order."""
    rows, unwanted = _rows(path, stimuli), () if with_tokens else NOT_VECTORS
    return {name: part[rows] for name, part in read_arrays(path, without=unwanted).items()}


def read_tokens(path: Path, stimuli: Sequence[str]) -> Array:
    """Return the tokens that a fine-tune takes, (stimuli, tokens, width)."""
    return read_arrays(path, TOKENS)[""][_rows(path, stimuli)]


def _rows(path: Path, stimuli: Sequence[str]) -> list[int]:
    description = read_description(path)
    row_of = {stimulus: row for row, stimulus in enumerate(description["stimuli"])}
    require_images(stimuli, row_of, description["image_folder"])
    return [row_of[stimulus] for stimulus in stimuli]
