"""Every command and target, with whatever versions `pip install .` takes today.

`make unpinned` makes that install. The target `london` is left out, as it takes only OMI's ratings.
"""

import os
import shutil
import subprocess
import sysconfig

import numpy as np
import pandas as pd
import pytest

from tiny_generators import tiny_generator
from toy import FACE_MODELS, ROOT, ToyStudy, needs_dlib, varied, write_data
from two_towers import tiny_model

UNPINNED = ROOT / ".venv/unpinned"
pytestmark = pytest.mark.skipif(not UNPINNED.is_dir(), reason="`make unpinned` has not run")
CONFIG = {
    "features": {"clip": {"backbone": "clip", "image_size": 32, "layer_pools": [-1]}},
    "built_in": {"members": ["ridge"], "copies": 1},
    "comparisons": {"rows": [{"name": "Ridge", "members": ["ridge"]}], "top_k": [1]},
    "scoring": {"photos": "data/images", "model": "results/bundle"},
    "social_perception": {
        "features": "clip",
        "shown_traits": ["warm"],
        "rater_groups": {"colour": {"blue": ["warm", 0, 50], "red": ["warm", 50, 101]}},
    },
    "face_models": {"folder": str(FACE_MODELS)},
    "pose_identity": {"sets": {"mine": {"table": "people.csv", "images": "data/images"}}},
    "editor": {"judge": "clip", "guide_faces": 1, "judged_faces": 3},
    "demographics": {
        "features": "clip",
        "attributes": {"age": ["looks-like-you"]},
        "prompt_pairs": {"warm": ["poor", "warm"]},
        "folds": 2,
        "edited_traits": "warm",
        "held_traits": "looks-like-you",
        "portraits": 2,
        "generator": {
            "model": "flux",
            "sampling": {"steps": 1, "pixels": 32},
            "seeds": 1,
            "gate_renders": 12,
            "aligned": True,
            "least_agreement": -1,
            "portraits": 2,
            "strengths": [-1, 0, 1],
            "renders_per_job": 500,
        },
    },
    "jobs": {"feature_chunks": 1},
}


@pytest.fixture(scope="module")
def study(tmp_path_factory, portrait):
    study, rng = ToyStudy.create(tmp_path_factory.mktemp("unpinned")), np.random.default_rng(0)
    means = pd.read_csv(study.data / "attribute_means.csv", index_col=0)
    for stimulus, ratings in means.iterrows():
        face = varied(portrait, (ratings.to_numpy() - 10) / 80, rng)
        face.save(study.data / f"images/{stimulus}.png")
    people = pd.DataFrame({"file": range(1, 37), "identity": np.arange(36) // 3})
    people.to_csv(study.folder / "people.csv", index=False)
    (edits := study.data / "validation_images/real").mkdir(parents=True)
    ratings = []
    for identity, level in np.ndindex(6, 3):
        face = varied(portrait, np.array([0.2 + 0.3 * level, identity / 6, 0.5]), rng)
        for trait in ("warm", "age"):
            face.save(edits / f"a_{identity}_{trait}_{level}.png")
        ratings.append((level, "warm", "real", identity, 50 + 7 * level + identity))
    columns = ["stimulus_level", "condition", "stimulus_type", "anon_id", "response"]
    pd.DataFrame(ratings, columns=columns).to_csv(study.data / "processed_validation_data.csv")
    tiny_model("clip", study.folder / "clip")
    tiny_generator(study.folder / "flux")
    study.configure(**CONFIG)
    return study


def impressions(study, line, install=UNPINNED, **environment):
    inherited = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(
        [install / "bin/impressions", *line.split()],
        cwd=study.folder, env=inherited | environment, capture_output=True, text=True,
    )  # fmt: skip
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_every_command(study, portrait):
    folder = study.folder
    portrait.save(folder / "a.jpg")
    assert "works offline" in impressions(study, "download")
    assert "perceived_warm" in impressions(study, "traits")
    impressions(study, "predict data/images --out s.csv --gallery g.html", HF_HUB_OFFLINE="1")
    assert pd.read_csv(folder / "s.csv").perceived_age.median() > 40
    impressions(study, "match s.csv --contrast happy -n 3 --free demographics")
    impressions(study, "prepare matched/sets.csv --grey --oval --equalise")
    assert len(pd.read_csv(folder / "stimuli/stimuli.csv")) == 6
    impressions(study, "edit a.jpg --trait trustworthy --amount -1 1 --out edited")
    assert pd.read_csv(folder / "edited/edits.csv").amount.tolist() == [-1, 1]
    impressions(study, "describe a.jpg --out pose.csv")
    assert abs(pd.read_csv(folder / "pose.csv").yaw.item()) < 20
    study.trials().query("rating_type == 'normal'").to_csv(folder / "trials.csv", index=False)
    impressions(study, "ratings trials.csv --images data/images --out means.csv")
    assert (pd.read_csv(folder / "means.csv").n == 6).all()
    write_data(folder / "plain")  # the portraits above would count as copies of one photo
    impressions(study, "init own --images plain/images --ratings trials.csv --aligned")
    assert "summarise_ratings" in impressions(study, "run -n own")


@needs_dlib
def test_every_target(study, tmp_path):
    # dlib is the `describe` extra, which pip would take minutes to compile.
    shutil.copy(f"{sysconfig.get_path('purelib')}/dlib.pth", tmp_path)
    (tmp_path / "sitecustomize.py").write_text(f"import site; site.addsitedir({str(tmp_path)!r})")
    pages = ["comparisons", "monotonicity", "social_perception", "pose_identity", "demographics"]
    targets = " ".join(["all quick score built_in editor", *pages])
    assert "Cross-validated" in impressions(study, f"run {targets}", PYTHONPATH=str(tmp_path))
    assert "files match" in impressions(study, "verify .")
    with_extra = UNPINNED.with_name("unpinned-generator")
    impressions(study, "run generator", with_extra, PYTHONPATH=str(tmp_path))
    for page in ("report", "generator", *pages):
        assert "perceived" in (study.results / page / "index.html").read_text()
    assert len(pd.read_csv(study.results / "photos/scores.csv")) == 60
    edits = pd.read_csv(study.results / "demographics/tables/edits.csv")
    assert set(edits.method) == {"response", "prototype", "ridge"}
