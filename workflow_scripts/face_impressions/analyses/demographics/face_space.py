"""A study's faces in the shape and colour space, and each trait's direction there."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from face_impressions.arrays import Array, Arrays, prefixed
from face_impressions.editing.editor import PROTOTYPE, RIDGE
from face_impressions.editing.face_maps import CROP_PIXELS, SHAPE_SIZE, FaceMaps, coarse, mean_face
from face_impressions.errors import InputError
from face_impressions.learners.linear import fit_linear
from face_impressions.learners.scaling import landmark_rows
from face_impressions.ratings.cells import Cells
from face_impressions.scoring.threads import in_parallel
from face_impressions.vision.crops import FoundCrop, face_crops, largest

MEAN_FACE_OF, FEWEST_FACES = 200, 20
# A prototype is the mean of this share of the faces, from one end of a trait.
PROTOTYPE_SHARE = 0.25


def fit_face_space(images: Mapping[str, Path], cells: Cells, seen: Array) -> Arrays:
    """The `rows` with a face, their `coarse` vectors, and from the `seen` ones alone the
    `reference` face and the directions."""

    def crop_of(row: int) -> FoundCrop | None:
        crops = face_crops(images[cells.stimuli[row]], CROP_PIXELS)
        return largest(crops) if crops else None

    first = dict(zip(seen[:MEAN_FACE_OF], in_parallel(crop_of, seen[:MEAN_FACE_OF]), strict=True))
    if len(meshes := [crop.points for crop in first.values() if crop]) < FEWEST_FACES:
        raise InputError(f"a face was found in only {len(meshes)} of {len(first)} training images")
    maps, learnt = FaceMaps(mean_face(np.array(meshes))), set(seen[landmark_rows(len(seen))])

    def vector_of(row: int) -> Array | None:
        crop = first[row] if row in first else crop_of(row)
        return maps.vector(crop) if crop else None

    rough: dict[int, Array] = {}
    whole: dict[int, Array] = {}
    for row, vector in enumerate(in_parallel(vector_of, range(len(cells.stimuli)))):
        if vector is not None:
            rough[row] = coarse(vector)
            whole |= {row: vector} if row in learnt else {}
    rows = list(whole)
    found = directions(np.array([*whole.values()]), cells.mean[rows], cells.groups[rows])
    vectors = np.array([*rough.values()])
    arrays = {"rows": np.array([*rough]), "coarse": vectors[:, vectors.any(axis=0)]}
    arrays |= {"reference": maps.reference.view(float), "sd": np.nanstd(cells.mean[seen], axis=0)}
    return arrays | prefixed("directions/", found)


def directions(vectors: Array, ratings: Array, groups: Array) -> Arrays:
    """By method, (traits, dimensions): the step that a straight line takes for one SD."""
    parts = np.split(vectors - vectors.mean(axis=0), [SHAPE_SIZE], axis=1)
    # Shape and colour have no common unit, so each gets the same total variance.
    unit = np.repeat([np.linalg.norm(part) for part in parts], [part.shape[1] for part in parts])
    weights = fit_linear(vectors / unit, ratings, groups, standardise=False).weights.T
    sd = np.nanstd(ratings, axis=0)[:, None]
    ridge = weights * unit * sd / (weights**2).sum(axis=1, keepdims=True).clip(min=1e-300)
    contrasts = [_contrast(vectors, each) for each in ratings.T]
    return {PROTOTYPE: (contrasts * sd).astype(np.float32), RIDGE: ridge.astype(np.float32)}


def _contrast(vectors: Array, ratings: Array) -> Array:
    """The high prototype less the low one, for each point between their ratings."""
    order = np.argsort(ratings)[: np.isfinite(ratings).sum()]
    count = max(1, round(PROTOTYPE_SHARE * len(order)))
    high, low = order[-count:], order[:count]
    gap = (ratings[high] - ratings[low]).mean()
    return (vectors[high] - vectors[low]).mean(axis=0) / (gap if gap > 0 else np.inf)
