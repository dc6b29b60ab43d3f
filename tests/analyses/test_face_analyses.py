"""The targets `pose_identity` and `demographics`, on one real photo in many shapes and colours."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageFilter

from face_impressions import Describer, Editor
from face_impressions.tools.edit.directions import Directions
from toy import FACE_MODELS, ToyStudy, needs_dlib, varied
from two_towers import tiny_model

pytestmark = needs_dlib
DEMOGRAPHICS = {
    "features": "clip",
    "attributes": {"age": ["looks-like-you"], "kind": ["warm", "looks-like-you"]},
    "prompt_pairs": {"warm": ["poor", "warm"]},
    "folds": 2,
    "edited_traits": "warm",
    "held_traits": "looks-like-you",
    "portraits": 2,
    "spaces": {"mine": {"vectors": "v.npy", "labels": "l.csv"}},
    "renders": {"other": "renders"},
}


def on_skin_colour(portrait):
    """Keep the detail alone, so that no change of shape moves the mean colour of a region."""
    detail = np.asarray(portrait, float) - portrait.filter(ImageFilter.GaussianBlur(20))
    return Image.fromarray(np.add(detail, (190, 140, 115)).clip(0, 255).astype(np.uint8))


def write_colour_model(folder):
    """Write a CLIP model that sees only the mean colour of each patch."""
    model, _ = tiny_model("clip", folder)
    weights = model.vision_model.embeddings.patch_embedding.weight.data
    weights[:] = weights.mean(dim=(2, 3), keepdim=True)
    model.save_pretrained(folder)


@pytest.fixture(scope="module")
def study(tmp_path_factory, portrait):
    portrait = on_skin_colour(portrait)
    study, rng = ToyStudy.create(tmp_path_factory.mktemp("faces")), np.random.default_rng(0)
    folder, means = study.folder, pd.read_csv(study.data / "attribute_means.csv", index_col=0)
    for stimulus, ratings in means[1:].iterrows():
        varied(portrait, (ratings.to_numpy() - 10) / 80, rng).save(
            study.data / f"images/{stimulus}.png"
        )
    people = pd.DataFrame(
        {"file": range(2, 38), "identity": np.arange(36) // 3, "shoot": [*"abc"] * 12}
    )
    people.to_csv(folder / "people.csv", index=False)
    np.save(folder / "v.npy", vectors := rng.normal(size=(80, 6)))
    pd.DataFrame({"row": range(80), "<i>age": vectors[:, 0]}).to_csv(folder / "l.csv", index=False)
    (folder / "renders/redder/warm").mkdir(parents=True)
    for amount in (-1, 0, 1):
        render = varied(
            portrait, np.array([0.5 + 0.3 * amount, 0.5, 0.5]), np.random.default_rng(0)
        )
        render.save(folder / f"renders/redder/warm/a_{amount}.png")
    shutil.copy(study.data / "images/1.png", folder / "renders/redder/warm/a_2.png")
    write_colour_model(folder / "clip")
    study.settings = {
        "features": {"clip": {"backbone": "clip", "image_size": 32, "layer_pools": [-1]}},
        "models": {"ridge": {"features": "clip"}},
        "built_in": {"members": ["ridge"]},
        "face_models": {"folder": str(FACE_MODELS)},
        "pose_identity": {"sets": {"mine": {"table": "people.csv", "images": "data/images"}}},
        "demographics": DEMOGRAPHICS,
        "editor": {"judge": "clip", "guide_faces": 1, "judged_faces": 3},
        "london": {"folders": ["none"]},
        "jobs": {"feature_chunks": 1},
    }
    study.configure(**study.settings)
    study.run("pose_identity", "demographics")
    return study


def test_pose_identity_says_what_it_lacks_and_its_encoder_describes(study, portrait):
    folder = study.results / "pose_identity"
    page = " ".join((folder / "index.html").read_text().split())
    assert "too few for 64 dimensions: the identity vector has 11" in page
    assert "compared across shoots alone" in page
    assert "could not be used" in page
    assert "<b>$cool" not in page
    assert len(pd.read_csv(folder / "tables/gates.csv")) == 4
    table = Describer(folder / "encoder.safetensors", FACE_MODELS).describe(portrait)
    assert table.filter(like="identity_").notna().sum(axis=1).item() == 11


def test_demographics_covers_each_space_and_generator_and_its_editor_edits(study, portrait):
    folder = study.results / "demographics"
    heads = pd.read_csv(folder / "tables/heads.csv")
    assert set(heads.space) == {"pooled+output", "shape+colour", "mine"}
    assert heads.query("source in ('raters', 'given') and space != 'pooled+output'").is_kept.all()
    edits = pd.read_csv(folder / "tables/edits.csv", index_col="method")
    assert {"response", "prototype", "ridge"} <= set(edits.index)
    assert (edits.portraits[["response", "prototype", "ridge"]] == 2).all()
    assert edits.rises["other: redder"] == 1
    assert edits.without_a_face["other: redder"] == 1
    page = (folder / "index.html").read_text()
    assert 3 <= page.partition("</section>")[0].count("<li>") <= 5
    assert "a model, not people" in page
    assert "<i>age" not in page
    assert "could not edit" not in page
    editor = Editor.load(folder / "editor.safetensors")
    assert editor.describe().verdict["warm"] == "refused"  # here it is colour, not shape
    with pytest.warns(UserWarning, match="weak"):
        less, more = (editor.edit(portrait, "warm", amount, colour=True) for amount in (-1, 1))
    gain = (np.asarray(more, float) - np.asarray(less)).mean(axis=(0, 1))
    assert gain[0] > max(0, *gain[1:])


def test_a_study_in_which_no_edit_can_be_made_says_so_and_finishes(study, tmp_path):
    study, settings = study.copy(tmp_path / "study"), study.settings
    study.configure(**settings | {"demographics": DEMOGRAPHICS | {"renders": {}}})
    folder = study.results / "demographics"
    directions = Directions.load(file := folder / "unmeasured_editor.safetensors")
    # The lowest values lie above the highest, so no face has room to move either way.
    limits = directions.space.limits + np.array([[1000], [-1000]])
    replace(directions, space=replace(directions.space, limits=limits)).save(file)
    output = study.run("demographics")
    assert "2 of 2 held-out portraits could not be edited" in output
    assert "leave the range of real faces too often" in output
    assert "could not edit any held-out portrait" in (folder / "index.html").read_text()
    assert set(Editor.load(folder / "editor.safetensors").describe().verdict) == {"not measured"}


def test_a_setting_reruns_only_what_it_touches(study):
    study.settings["demographics"]["least_r2"] = 0.5
    study.settings["pose_identity"]["folds"] = 3
    study.configure(**study.settings)
    rules = {"fit_subspace", "report_demographics", "report_pose_identity"}
    assert set(study.planned("pose_identity", "demographics")) == rules | {
        "pose_identity",
        "demographics",
    }
