"""Raw trials to cell statistics and noise ceilings."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.errors import InputError, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.photos.ids import MAX_FACES, in_counting_order
from face_impressions.ratings.cells import Cells
from face_impressions.ratings.limits import check_trait_names
from face_impressions.ratings.reliability import one_way
from face_impressions.ratings.scale import OMI_SCALE, per_trait
from face_impressions.tables.columns import Column
from face_impressions.tables.numbers import as_whole_number, is_number
from face_impressions.tables.reading import read_table
from face_impressions.tables.table import Table

TRIAL_TYPES = ("normal", "repeat", "fill-in")
# Lets through means that a spreadsheet rounded to one decimal.
MEAN_TOLERANCE = 0.051

log = logging.getLogger(__name__)


def summarise_trials(trials_path: Path, means_path: Path) -> Cells:
    """Summarise the trials of the faces and traits that the table of means lists."""
    trials = read_table(trials_path, ["stimulus", "attribute", "rating"])
    trials.require_values(["stimulus", "attribute"])
    ratings, are_repeats = trials.numbers("rating", OMI_SCALE), _are_repeats(trials)
    attributes = trials.columns["attribute"].relabelled(str.lower)
    stated = _read_means(means_path, set(attributes.labels))
    face, trait = (
        labels.get_indexer(pd.Index(column.labels))[column.codes]
        for column, labels in ((_ids(trials), stated.index), (attributes, stated.columns))
    )
    listed = (face >= 0) & (trait >= 0)
    log.info("%d trials; %d are of faces or traits with no mean", len(listed), (~listed).sum())
    cell = (face * len(stated.columns) + trait)[listed]
    rating, independent = ratings[listed], ~are_repeats[listed]

    mean, variance, count = moments(cell, rating, stated.shape)
    _check_means(stated, mean, means_path, trials_path)
    by_trait = (each.T for each in moments(cell[independent], rating[independent], stated.shape))
    ceiling = np.array(
        [one_way(m, np.sqrt(v), n).ceiling for m, v, n in zip(*by_trait, strict=True)]
    )
    stimuli, traits = list(stated.index), list(stated.columns)
    scale, groups = per_trait(OMI_SCALE, len(traits)), np.arange(len(stimuli))
    return Cells(stimuli, traits, mean, np.sqrt(variance), count, ceiling, scale, groups)


def moments(cell: Array, rating: Array, shape: tuple[int, int]) -> tuple[Array, Array, Array]:
    """Return each cell's mean, variance and count. `cell` is a rating's flat index in `shape`."""
    size = shape[0] * shape[1]
    count = np.bincount(cell, minlength=size)
    with np.errstate(invalid="ignore"):
        mean = np.bincount(cell, rating, size) / count
        squares = np.bincount(cell, (rating - mean[cell]) ** 2, size)
        variance = squares / (count - 1).clip(min=0)
    return mean.reshape(shape), variance.reshape(shape), count.reshape(shape)


def _read_means(path: Path, rated_traits: set[str]) -> pd.DataFrame:
    table = read_table(path, ["stimulus"])
    if len(table) > MAX_FACES:
        raise InputError(f"{path}: {len(table):,} faces; a study may have at most {MAX_FACES:,}")
    table.require_values(["stimulus"])
    stimuli = pd.Index(_ids(table).series())
    if stimuli.has_duplicates:
        repeated = some_of(stimuli[stimuli.duplicated()].unique())
        raise InputError(f"{path}: more than one row for stimulus {repeated}")
    traits = [
        name
        for name, column in table.columns.items()
        if name != "stimulus" and (name in rated_traits or any(map(is_number, column.labels)))
    ]
    check_trait_names(traits, path)
    means = pd.DataFrame({trait: table.numbers(trait, OMI_SCALE) for trait in traits}, stimuli)
    if constant := list(means.columns[means.nunique() == 1]):
        raise InputError(f"{path}: every face has the same mean on {some_of(constant)}")
    return means.loc[in_counting_order(stimuli)]


def _are_repeats(trials: Table) -> Array:
    if "rating_type" not in trials:
        return np.zeros(len(trials), bool)
    kind = trials.columns["rating_type"].relabelled(str.lower)
    if len(unknown := np.flatnonzero(~kind.where(TRIAL_TYPES.__contains__))):
        raise InputError(
            f"{trials.place(unknown[0])}: rating_type is {kind[unknown[0]]!r}, "
            f"not one of {', '.join(TRIAL_TYPES)}"
        )
    return kind.where("repeat".__eq__)


def _ids(table: Table) -> Column:
    return table.columns["stimulus"].relabelled(as_whole_number)


def _check_means(stated: pd.DataFrame, mean: Array, means_path: Path, trials_path: Path) -> None:
    wrong = np.argwhere(~(np.abs(stated.to_numpy() - mean) <= MEAN_TOLERANCE))
    if len(wrong):
        cases = (
            f"stimulus {stated.index[face]} on {stated.columns[trait]} "
            f"({stated.values[face, trait]:.2f} against "
            + ("no trials)" if np.isnan(mean[face, trait]) else f"{mean[face, trait]:.2f})")
            for face, trait in wrong
        )
        raise InputError(f"{means_path} disagrees with {trials_path} for {some_of(cases, 3)}")
