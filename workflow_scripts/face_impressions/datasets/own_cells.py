"""A lab's ratings and the photos that can be used, to the cells of a study."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from face_impressions.config.own_data import OwnData
from face_impressions.datasets.photo_groups import group_photos
from face_impressions.errors import InputError, some_of
from face_impressions.files.tensors import read_arrays, read_description
from face_impressions.numerics.arrays import Array
from face_impressions.numerics.feature_parts import THUMBNAIL
from face_impressions.photos.ids import in_counting_order
from face_impressions.ratings.cells import Cells
from face_impressions.ratings.columns_in_use import WITHOUT_PHOTO
from face_impressions.ratings.limits import FEWEST_FACES, check_trait_names
from face_impressions.ratings.result import Ratings


@dataclass(frozen=True)
class StudyPhotos:
    """The photos that show a face, with their (photos, 32, 32) thumbnails.

    `left_out` has the reason for each of the others, and `notes` anything else to report.
    """

    stimuli: list[str]
    thumbnails: Array
    left_out: Mapping[str, str]
    notes: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def load(cls, features: Path) -> Self:
        """Read them from the file of a study's features."""
        account = read_description(features)
        thumbnails = read_arrays(features, THUMBNAIL).get("", np.empty((0, 32, 32)))
        doubts = sorted(account.get("doubtful", {}).items())
        notes = {
            "Photos with several faces, of which the largest is used": sorted(account["crowded"]),
            "Unusual photos, which are used": [f"{name} ({why})" for name, why in doubts],
        }
        return cls(account["stimuli"], thumbnails, account["left_out"], notes)

    def all_stimuli(self) -> list[str]:
        return in_counting_order([*self.stimuli, *self.left_out])


def own_cells(ratings: Ratings, photos: StudyPhotos, study: OwnData) -> Cells:
    """Return the cells of the rated photos that can be used, or refuse a study that is too small.

    The `notes` name each row, column and photo that is left out or grouped, under the reason.
    """
    rows = pd.Index(photos.stimuli).get_indexer(pd.Index(ratings.stimuli))
    kept = np.flatnonzero(rows >= 0)
    require_enough(ratings, study, photos.left_out)
    stimuli, people, originals = (
        [each[row] for row in kept] for each in (ratings.stimuli, ratings.people, ratings.originals)
    )
    thumbnails = photos.thumbnails[rows[kept]]
    groups = group_photos(stimuli, people, thumbnails, study.different_people, originals)
    if len(groups) < FEWEST_FACES:
        linked = some_of((name for names in groups.notes.values() for name in names), 2)
        raise InputError(
            f"{study.images}: {len(stimuli):,} rated photos show only {len(groups):,} different "
            f"people, where {FEWEST_FACES} are needed ({linked[:300]})"
        )
    mean, sd = ratings.mean[kept], ratings.sd[kept]
    count = np.where(np.isnan(mean), 0, np.nan_to_num(ratings.count[kept], nan=1))
    noise = np.array([each.noise for each in ratings.agreement])
    naive_noise = pd.DataFrame(ratings.sd**2 / ratings.count).mean().replace(0, np.nan).to_numpy()
    unusable = [f"{name} ({why})" for name, why in sorted(photos.left_out.items())]
    notes = ratings.notes | {"Photos that cannot be used": unusable} | photos.notes | groups.notes
    return Cells(
        stimuli,
        ratings.traits,
        mean,
        sd,
        count,
        1 - noise / np.nanvar(mean, axis=0, ddof=1),
        ratings.scale,
        groups.numbers,
        {reason: names for reason, names in notes.items() if names},
        np.nan_to_num(noise / naive_noise, nan=1),
    )


def require_enough(ratings: Ratings, study: OwnData, left_out: Mapping[str, str]) -> None:
    """Refuse traits that cannot be modelled once the photos that are `left_out` are gone."""
    source = some_of(study.tables(), 2)
    check_trait_names(ratings.traits, source)
    mean = ratings.mean[[stimulus not in left_out for stimulus in ratings.stimuli]]
    faces = dict(zip(ratings.traits, (~np.isnan(mean)).sum(axis=0), strict=True))
    if sparse := [f"{trait} has {n}" for trait, n in faces.items() if n < FEWEST_FACES]:
        hints = [f"{source}: a trait needs {FEWEST_FACES} rated photos, but {some_of(sparse)}"]
        if unmatched := ratings.notes.get(WITHOUT_PHOTO):
            hints.append(f"there is no photo for {some_of(unmatched)}")
        if left_out:
            reasons = some_of((f"{name}: {why}" for name, why in left_out.items()), 2)
            hints.append(f"{len(left_out):,} photos cannot be used ({reasons})")
        if len(sparse) < len(faces):
            hints.append("leave such traits out with --ignore or --where")
        raise InputError("; ".join(hints))
    is_constant = np.nanmin(mean, axis=0) == np.nanmax(mean, axis=0)
    if constant := np.array(ratings.traits)[is_constant].tolist():
        raise InputError(
            f"{source}: every photo has the same mean on {some_of(constant)}; leave such traits "
            "out with --ignore or --where"
        )
