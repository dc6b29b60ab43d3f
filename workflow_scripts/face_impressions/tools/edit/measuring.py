"""Measuring each trait's edit with a judge, beside edits in random directions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.config.models import Evaluation
from face_impressions.errors import InputError, some_of
from face_impressions.evaluation.metrics import mean_estimate
from face_impressions.numerics.arrays import Array
from face_impressions.numerics.threads import in_parallel
from face_impressions.tools.edit.directions import SKIN, Directions, kin_of, plausible, shape_step
from face_impressions.tools.edit.judge import Judge
from face_impressions.tools.edit.portrait import OutOfRange, Portrait
from face_impressions.tools.edit.strength import JUDGED_AMOUNT, NOT_MEASURED, Strength
from face_impressions.vision.crops import largest_face
from face_impressions.vision.photo_loop import for_each_photo

RANDOM_DIRECTIONS, FEWEST_JUDGED = 8, 2
# A judge whose scores correlate less than this with held-out ratings gives no verdict.
LEAST_ACCURACY = 0.3
SIDE_EFFECTS = ("age", "gender", SKIN)


def measure_directions(
    directions: Directions, judge: Judge, photos: Sequence[Path], count: int, settings: Evaluation
) -> tuple[Directions, pd.DataFrame]:
    """Edit photos of adults from −2 to +2 on each trait, by the default method, and judge them.

    Parameters
    ----------
    directions, judge
        What is measured, and the model that measures it.
    photos, count
        Photos of adults. All of them give each trait's SD, and `count` of them,
        evenly spaced, are edited.
    settings
        The bootstrap's resamples and seed.

    Returns
    -------
    The directions with their `strengths`, and a table with a row a trait.

    Examples
    --------
    >>> measured, table = measure_directions(Directions.load(), judge, photos, 40, evaluation)
    >>> table.set_index("trait").loc["dominant", "verdict"]
    """
    crops = [*for_each_photo(largest_face, dict(enumerate(photos))).results.values()]
    if len(crops) < FEWEST_JUDGED:
        raise InputError(
            f"edits are judged on at least {FEWEST_JUDGED} adults' faces, not {len(crops)}"
        )
    weights = judge.weights
    sd = np.std([*in_parallel(lambda crop: judge(crop.image)[0], crops)], axis=0, ddof=1)
    traits = [trait for trait in directions.traits if trait in weights.traits]
    steps = directions.steps[[*map(directions.traits.index, traits)]]
    steps = np.vstack([steps, random_steps(directions, RANDOM_DIRECTIONS, settings.seed)])
    chosen = np.unique(np.linspace(0, len(crops) - 1, count).round().astype(int))
    portraits = (Portrait.of_crop(crops[index], directions.space) for index in chosen)
    changes = np.array([*in_parallel(lambda each: _changes(each, steps, judge), portraits)])
    rows, strengths = [], {}
    for number, trait in enumerate(traits):
        column = weights.traits.index(trait)
        own = changes[~np.isnan(changes[:, number, column]), number]
        row: dict[str, object] = {"trait": trait, "verdict": NOT_MEASURED, "faces": len(own)}
        row |= {"out_of_range": len(changes) - len(own), "judge_r": weights.accuracy[column]}
        if len(own) >= FEWEST_JUDGED and sd[column] > 0:
            points = 100 * own.mean(axis=0) / np.ptp(weights.scale, axis=0)
            moved = dict(zip(weights.traits, points, strict=True))
            side = max(abs(moved.get(name, 0)) for name in {*SIDE_EFFECTS} - kin_of(trait))
            rises = mean_estimate("rises", own[:, column] > 0, settings)
            effect = mean_estimate("effect", own[:, column] / sd[column], settings)
            row |= rises | effect | _null(changes[:, len(traits) :, column] / sd[column])
            row |= {"points": moved[trait]}
            row |= {f"points_{name}": moved.get(name) for name in (*SIDE_EFFECTS, "happy")}
            if weights.accuracy[column] >= LEAST_ACCURACY:
                share = float(side / max(abs(moved[trait]), 1e-6))
                strengths[trait] = Strength(rises["rises"], effect["effect"], share)
                row["verdict"] = strengths[trait].verdict
        rows.append(row)
    return replace(directions, strengths=strengths), pd.DataFrame(rows)


def summary(table: pd.DataFrame) -> str:
    """Name the traits of each verdict in the table that `measure_directions` gives."""
    groups = (f"{verdict}: {some_of(each)}" for verdict, each in table.groupby("verdict")["trait"])
    text = f"The edits of perceived traits, by the judge's verdict. {'; '.join(groups)}."
    if unedited := table["trait"][table["faces"] < FEWEST_JUDGED].tolist():
        text += (
            f" The edits of {some_of(unedited)} leave the range of real faces too often to judge."
        )
    return text


def random_steps(directions: Directions, count: int, seed: int) -> Array:
    """Return steps made as a trait's is, but from noise in place of a model's response."""
    space, slopes = directions.space, directions.nuisance_slopes
    noise = np.random.default_rng(seed).normal(size=(count, len(slopes))) @ plausible(space)
    return np.array([shape_step(each, space, slopes, ()) for each in noise])


def _changes(portrait: Portrait, steps: Array, judge: Judge) -> Array:
    """Return (steps, traits): the scores at +2 less those at −2, or NaN where one is refused."""
    changes = np.full((len(steps), len(judge.weights.traits)), np.nan)
    for number, step in enumerate(steps):
        try:
            up, down = (portrait.edited(sign * JUDGED_AMOUNT * step) for sign in (1, -1))
        except OutOfRange:
            continue
        changes[number] = judge(up)[0] - judge(down)[0]
    return changes


def _null(changes: Array) -> dict[str, float]:
    """Summarise (faces, random directions) changes, each direction taken the way that it rises."""
    table = pd.DataFrame(changes)
    means = table.mean()
    rises = (table * np.sign(means) > 0).sum() / table.count()
    return {"random_rises": rises.mean(), "random_effect": means.abs().mean()}
