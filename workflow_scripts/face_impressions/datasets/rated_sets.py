"""The rated sets behind the built-in model, each as photos with mean ratings and a `fold`."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.config.built_in import OMI, RealSet
from face_impressions.config.data import Splits
from face_impressions.datasets.amfd import read_amfd
from face_impressions.datasets.london import read_london
from face_impressions.datasets.photo_groups import group_photos
from face_impressions.datasets.photo_set import MeanRatings, PhotoSet
from face_impressions.errors import InputError, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.photos.ids import images_under
from face_impressions.photos.labels import PhotoIndex
from face_impressions.ratings.cells import Cells
from face_impressions.ratings.questions import Question
from face_impressions.ratings.reader import ratings_of
from face_impressions.ratings.result import Ratings, note_lines
from face_impressions.ratings.splits import PRIMARY, Split, make_splits
from face_impressions.vision.crops import largest_face
from face_impressions.vision.images import thumbnail
from face_impressions.vision.photo_loop import for_each_photo

log = logging.getLogger(__name__)

READERS = {"amfd": read_amfd, "london": read_london}


def omi_set(cells: Cells, splits: Mapping[str, Split], images: Path) -> PhotoSet:
    """Return the study's faces in the study's own folds."""
    if np.isnan(cells.mean).any() or np.ptp(cells.scale, axis=1).any():
        raise InputError("the built-in model needs every face rated on every trait, as in OMI")
    files = images_under(images)
    table = pd.DataFrame(
        {
            "file": [str(files[stimulus]) for stimulus in cells.stimuli],
            "identity": cells.stimuli,
            "fold": _folds(splits, len(cells.stimuli)),
        }
    )
    return PhotoSet(OMI, table, _mean_ratings(cells, cells.scale[:, 0].tolist()), aligned=True)


def real_set(name: str, settings: RealSet, folder: Path, splits: Splits) -> PhotoSet:
    """Return a set's rated photos, with all those of one person in one fold.

    An `age` column of its table counts as a rating that is free of noise.
    """
    photos = _own_set(name, settings, folder) if settings.ratings else READERS[name](folder)
    assert photos.ratings
    photos = photos.take(photos.ratings.mean.notna().any(axis=1).to_numpy())
    table, ratings = photos.table, photos.ratings
    assert ratings
    mean, sd, count = (
        each.rename(columns=settings.rename) for each in (ratings.mean, ratings.sd, ratings.count)
    )
    if "age" in table:
        mean, sd, count = mean.assign(age=table["age"]), sd.assign(age=0.0), count.assign(age=1)
    for trait in {*settings.learned, *settings.anchored} - {*mean}:
        raise InputError(
            f"config: built_in.sets.{name}: its ratings have no {trait!r}, only "
            f"{some_of(mean, 40)}; `rename` can give one of them that name"
        )
    people = pd.factorize(table["identity"], sort=True)[0]
    try:
        folds = _folds(make_splits(people, splits.folds, splits.seed), len(table))
    except InputError as error:
        raise InputError(f"config: built_in.sets.{name}: {error}") from error
    ratings = replace(ratings, mean=mean, sd=sd, count=count)
    return PhotoSet(name, table.assign(fold=folds), ratings)


def _own_set(name: str, settings: RealSet, folder: Path) -> PhotoSet:
    """Read a lab's set as `impressions init` would, and find the photos of each person."""
    files = images_under(folder)
    try:
        ratings = ratings_of([Path(settings.ratings or "")], PhotoIndex(files, folder), settings)
        rated = dict(enumerate(files[stimulus] for stimulus in ratings.stimuli))
        found = for_each_photo(lambda photo: thumbnail(largest_face(photo).image), rated)
        if not (rows := [*found.results]):
            raise InputError(f"{folder}: none of the rated photos shows a face")
        stimuli, people = ([each[r] for r in rows] for each in (ratings.stimuli, ratings.people))
        thumbnails = np.stack([*found.results.values()])
        groups = group_photos(stimuli, people, thumbnails, settings.different_people)
    except Question as question:
        raise InputError(
            f"config: built_in.sets.{name}: {question}. Give that as a key of the set; "
            "docs/built-in-model.md lists them"
        ) from question
    log.info("%s\n%s", ratings.summary(), "\n".join(note_lines(groups.notes, limit=50)))
    # A photo without a face stays, so that it is counted with those that cannot be used.
    identities = np.zeros(len(rated), int)
    identities[rows] = groups.numbers
    table = pd.DataFrame({"file": [*map(str, rated.values())], "identity": identities.astype(str)})
    scale = ratings.scale.min(), ratings.scale.max()
    return PhotoSet(name, table, _mean_ratings(ratings, scale))


def _mean_ratings(source: Cells | Ratings, scale: Sequence[float]) -> MeanRatings:
    arrays = source.mean, source.sd, source.count
    mean, sd, count = (pd.DataFrame(each, columns=source.traits) for each in arrays)
    return MeanRatings(mean, sd, count, (float(scale[0]), float(scale[1])))


def _folds(splits: Mapping[str, Split], faces: int) -> Array:
    folds = np.zeros(faces, int)
    for number, name in enumerate(name for name in splits if name != PRIMARY):
        folds[splits[name].test] = number
    return folds
