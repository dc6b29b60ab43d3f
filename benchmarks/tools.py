"""Matching as the pool grows, and the commands that work on photos."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.photos import write_photos
from benchmarks.processes import IMPRESSIONS, cost
from benchmarks.scenes import CONFIG, MEANS
from face_impressions.model.bundle import BUILT_IN, load_manifest
from face_impressions.photos.listed_face import BOX
from face_impressions.ratings.perceived import column_name

TEST_MODELS = ".venv/face-models"


def as_predicted(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the scores in a table such as `predict` writes."""
    labels = pd.DataFrame({"file": [f"photos/{number}.jpg" for number in scores.index]})
    labels = labels.assign(face=1, status="ok", **dict.fromkeys(BOX, 0), reason="")
    return labels.join(scores.rename(columns=column_name)).assign(
        model=load_manifest(BUILT_IN).version
    )


def tools(scratch: Path) -> None:
    rng = np.random.default_rng(0)

    def show(label: str, *arguments: object) -> None:
        print(
            "  {:40}{:5.1f} s  {:.1f} GB".format(label, *cost(IMPRESSIONS, *arguments)), flush=True
        )

    means = pd.DataFrame(MEANS).drop(columns="stimulus").astype(float)
    for count in (1_000, 10_000, 100_000):
        scores = means.sample(count, replace=True, random_state=0) + rng.normal(0, 4, (count, 34))
        scores = scores.reset_index(drop=True)
        scores.to_csv(scratch / "ratings.csv", index_label="file")
        as_predicted(scores).to_csv(scratch / "scores.csv", index=False, float_format="%.4f")
        request = "--contrast", "trustworthy,dominant", "--match", "attractive", "-n", 20
        for kind in ("scores", "ratings"):
            table, out = scratch / f"{kind}.csv", scratch / "matched"
            show(f"match 2 × 2, {kind} of {count:,} faces", "match", table, *request, "--out", out)
    hundred = write_photos(scratch / "hundred", 100, 500, (800, 1000))
    for number, style in enumerate(("", "--grey --oval --equalise", "--background=grey")):
        out = scratch / f"stimuli{number}"
        show(f"prepare 100 {style}", "prepare", hundred, *style.split(), "--out", out)
    portraits = write_photos(scratch / "portraits", 200, 500, (800, 1000))
    large = write_photos(scratch / "large", 1, 1800, (3000, 4000))
    edit = "--trait", "trustworthy", "--out", scratch / "edited.jpg", "--force"
    show("edit, a portrait", "edit", portraits / "0.jpg", *edit)
    show("edit, with two traits held", "edit", portraits / "0.jpg", *edit, "--hold", "age,gender")
    show("edit, 12 megapixels", "edit", large / "0.jpg", *edit)
    models = [
        f"--face-models={folder}"
        for folder in (CONFIG.face_models.folder, TEST_MODELS)
        if folder and Path(folder).is_dir()
    ]
    show("describe, 200 portraits", "describe", portraits, *models[:1])
