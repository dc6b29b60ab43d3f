"""The time and memory of a study of own ratings as it grows, on generated features and trials."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.processes import cost
from face_impressions.config.models import RidgeSettings
from face_impressions.config.own_data import OwnData
from face_impressions.datasets.own_cells import StudyPhotos, own_cells
from face_impressions.files.tensors import write_arrays
from face_impressions.learners.kernel_ridge import SplitKernel
from face_impressions.photos.labels import PhotoIndex
from face_impressions.ratings.cells import Cells
from face_impressions.ratings.reader import ratings_of
from face_impressions.ratings.splits import PRIMARY, make_splits
from face_impressions.vision.feature_store import read_features

# As wide as SigLIP2-base's.
PARTS = {"pooled": 768, "whole": 3072, "centre": 3072, "grid": 24576}
TRAITS, RATERS, CAUSES = 35, 40, 64


def large_study(scratch: Path) -> None:
    print(f"Own ratings: {TRAITS} traits, {RATERS} raters a cell")
    for faces in (1_000, 10_000):
        # In a process of its own too: a child's peak memory starts at its parent's.
        for stage in ("generate", "summarise", "ridge"):
            seconds, peak = cost(sys.executable, "-m", __name__, stage, scratch, faces)
            if stage != "generate":
                print(f"  {faces:6,} faces  {stage:10}{seconds:6.1f} s  {peak:.1f} GB", flush=True)


def generate(folder: Path, faces: int) -> None:
    rng = np.random.default_rng(0)
    causes, names = (
        rng.standard_normal((faces, CAUSES), np.float32),
        [f"f{n}" for n in range(faces)],
    )
    parts = {
        name: causes @ rng.standard_normal((CAUSES, size), np.float32)
        + 4 * rng.standard_normal((faces, size), np.float32)
        for name, size in PARTS.items()
    }
    parts["thumbnail"] = rng.integers(0, 256, (faces, 32, 32), np.uint8)
    found = {"stimuli": names, "left_out": {}, "crowded": [], "image_folder": ""}
    write_arrays(folder / "features", parts, **found)
    means = (50 + causes @ rng.normal(size=(CAUSES, TRAITS))).repeat(RATERS)
    index = pd.MultiIndex.from_product([names, [f"t{n}" for n in range(TRAITS)], range(RATERS)])
    trials = pd.Series(rng.normal(means, 15).clip(0, 100).astype(int), index, name="rating")
    trials.rename_axis(["face", "trait", "rater"]).to_csv(folder / "trials.csv")


def summarise(folder: Path, _: int) -> None:
    columns = {"stimulus_column": "face", "trait_column": "trait"}
    files = {"images": "none", "ratings": str(folder / "trials.csv")}
    settings = OwnData.model_validate({**files, **columns, "scale": (0, 100)})
    photos = StudyPhotos.load(folder / "features")
    ratings = ratings_of(settings.tables(), PhotoIndex(photos.all_stimuli()), settings)
    own_cells(ratings, photos, settings).save(folder / "cells")


def ridge(folder: Path, _: int) -> None:
    """Fit one of the eleven splits, with the kernel that a study of own ratings gets."""
    cells = Cells.load(folder / "cells")
    settings = RidgeSettings(kernel="linear", logit=True, across_traits=True)
    parts = read_features(folder / "features", cells.stimuli)
    SplitKernel(parts, make_splits(cells.groups, 10, 0)[PRIMARY], settings).fit(cells).weights()


if __name__ == "__main__":
    stages = {"generate": generate, "summarise": summarise, "ridge": ridge}
    stages[sys.argv[1]](Path(sys.argv[2]), int(sys.argv[3]))
