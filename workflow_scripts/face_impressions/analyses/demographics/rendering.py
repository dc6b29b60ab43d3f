"""Scaling each direction on training faces, and editing held-out ones into a folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from face_impressions.analyses.demographics.judge import Judge
from face_impressions.analyses.demographics.render_folders import AMOUNTS, HELD, render_path
from face_impressions.arrays import Array
from face_impressions.editing.canvas import Canvas
from face_impressions.editing.editor import METHODS, Editor
from face_impressions.editing.files import save_edited
from face_impressions.scoring.threads import in_parallel
from face_impressions.vision.crops import face_crops, largest

PIXELS, MOST_TRAITS_BY_DEFAULT = 384, 4


def calibrated(editor: Editor, photos: Sequence[Path], judge: Judge, sd: Array) -> Editor:
    """Faces go up and down each direction by turns, so that its curvature cancels."""
    canvases, signs = _canvases(editor, photos), (-1.0) ** np.arange(len(photos))

    def scores(step: Array) -> Array:
        pairs = zip(canvases, signs, strict=True)
        return np.array([sign * judge(canvas.edited(sign * step))[0] for canvas, sign in pairs])

    before, responses = scores(0 * editor.directions[METHODS[0]][0]), {}
    for method, steps in editor.directions.items():
        changes = np.array(list(in_parallel(scores, steps))) - before
        responses[method] = np.nan_to_num(np.nanmean(changes, axis=1) / sd)
    return replace(editor, responses=responses)


def render_portraits(
    editor: Editor, photos: Sequence[Path], folder: Path, settings: Mapping[str, Any]
) -> None:
    traits = [trait for trait in settings["edited_traits"] if trait in editor.traits]
    jobs: list[tuple[str, str, Array, Sequence[float]]] = []
    for method, trait in product(METHODS, traits or editor.traits[:MOST_TRAITS_BY_DEFAULT]):
        jobs.append((method, trait, editor.change(trait, [], method)[0], AMOUNTS))
        if held := [
            each for each in settings["held_traits"] if each in editor.traits and each != trait
        ]:
            jobs.append((method + HELD, trait, editor.change(trait, held, method)[0], (-1, 0, 1)))

    def render(numbered: tuple[int, Canvas]) -> None:
        for method, trait, change, amounts in jobs:
            for amount in amounts:
                path = render_path(folder, method, trait, numbered[0], amount)
                save_edited(
                    numbered[1].edited(amount * change),
                    path,
                    f"perceived {trait} {amount:+g} SD" * bool(amount),
                )

    folder.mkdir()
    list(in_parallel(render, enumerate(_canvases(editor, photos), start=1)))


def _canvases(editor: Editor, photos: Sequence[Path]) -> list[Canvas]:
    return [editor.canvas(largest(face_crops(photo, PIXELS)).image) for photo in photos]
