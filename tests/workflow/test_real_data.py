"""Against OMI and the published splits and scores, where they lie beside the checkout."""

import numpy as np
import pandas as pd
import pytest
import yaml

from face_impressions import Predictor
from face_impressions.datasets.omi_download import read_checksums
from face_impressions.datasets.study_data import OMI_CHECKSUMS
from face_impressions.files.digests import file_digest
from face_impressions.files.tensors import read_arrays
from toy import SHARED, ToyStudy, impressions

OMI = SHARED / "data/omi"
pytestmark = pytest.mark.skipif(not OMI.is_dir(), reason="the real data is not here")


def omi_image(stimulus):
    return OMI / f"images/{stimulus}.jpg"


def scores(predictor, images, **options):
    return predictor.predict(images, **options).filter(like="perceived_").to_numpy()


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The default study at a quarter of its cost: one view, int8, and one head of its grid."""
    study = ToyStudy(tmp_path_factory.mktemp("omi"))
    grid = [{"hidden": 512, "dropout": 0.2, "learning_rate": 1e-3, "weight_decay": 1e-4}]
    config = {
        "results": "results",
        "data": {"folders": [str(OMI)]},
        "features": {"siglip2-base": {"close_up": None, "precision": "int8"}},
        "jobs": {"feature_chunks": 2},
        "london": {"folders": [str(SHARED / "data/london")]},
        "models": {"heads": {"grid": grid}},
    }
    (study.folder / "study.yaml").write_text(yaml.safe_dump(config))
    study.run()
    return study.results


def test_the_pinned_checksums_are_those_of_omi():
    checksums = read_checksums(OMI_CHECKSUMS)
    assert len(checksums) == 1007
    assert all(file_digest(OMI / name) == digest for name, digest in checksums.items())


def test_the_splits_are_the_published_ones(results):
    expected = pd.read_csv(SHARED / "reference/splits.csv")
    pd.testing.assert_frame_equal(pd.read_csv(results / "splits.csv"), expected)


def test_every_trait_is_ahead_of_its_published_score_and_under_its_ceiling(results):
    ours = pd.read_csv(results / "scores/traits.csv", index_col="trait")
    ours = ours.query("protocol == 'cv' and model == 'ensemble'")
    reference = pd.read_csv(SHARED / "reference/cv_per_attribute.csv", index_col="attribute")
    np.testing.assert_allclose(ours.ceiling_r2, reference.noise_ceiling_r2, atol=1e-4)
    columns = ["published_r", "published_r2"]
    np.testing.assert_array_equal(ours[columns], reference[columns])
    assert ((ours.r2 > ours.published_r2) & (ours.r2 < ours.ceiling_r2)).all()


def test_the_accuracy_targets_hold(results):
    summary = pd.read_csv(results / "scores/summary.csv").query("statistic == 'mean'")
    score = summary.set_index(["protocol", "metric", "model"])["value"].sort_index()
    assert score["cv", "r2", "ensemble"] >= max(0.81, score["cv", "r2"].max() - 0.002)
    assert score["primary", "r", "ensemble"] >= 0.885


def test_the_bundle_repeats_its_test_predictions(results):
    stimuli = pd.read_csv(results / "splits.csv").query("primary == 'test'").stimulus[:10]
    scored = scores(Predictor.load(results / "bundle"), map(omi_image, stimuli), aligned=True)
    expected = read_arrays(results / "ensemble/predictions.safetensors")["primary/ensemble"]
    np.testing.assert_allclose(scored, expected[:10], atol=0.3)


def test_the_intervals_cover_nine_in_ten_held_out_means(results):
    traits = pd.read_csv(results / "scores/traits.csv")
    coverage = traits.query("protocol == 'cv' and model == 'ensemble'").coverage
    assert 0.88 <= coverage.mean() <= 0.92
    assert (coverage - 0.9).abs().max() < 3 * np.sqrt(0.9 * 0.1 / 1004)


def test_the_report_shows_the_check_on_real_photos(results):
    agreement = pd.read_csv(results / "london/agreement.csv").query("group == 'within sex'")
    assert agreement.faces.tolist() == [102, 100]
    assert (agreement.r > [0.70, 0.83]).all()
    page = (results / "report/index.html").read_text()
    assert "perceived age, east asian" in page
    assert page.count("<img") == 9


def test_a_small_study_of_london_borrows_strength(tmp_path):
    london = SHARED / "data/london"
    files = "--images", london / "neutral_front", "--ratings", london / "london_faces_ratings.csv"
    said = impressions("init", tmp_path, *files, "--trait", "attractive")
    assert "attractive 1 to 7 3.019" in said
    impressions("run", tmp_path, "--config", "jobs={feature_chunks: 2}")
    summary = pd.read_csv(tmp_path / "results/scores/summary.csv", index_col="model")
    r = summary.query("protocol == 'cv' and statistic == 'mean' and metric == 'r'")
    assert r.value["ensemble"] > 0.7
    assert (r.lead_high[["own_alone", "omi_alone"]] > 0).all()
    test = pd.read_csv(tmp_path / "results/splits.csv").query("primary == 'test'").stimulus
    photos = [london / f"neutral_front/{name}.jpg" for name in test]
    expected = read_arrays(tmp_path / "results/ensemble/predictions.safetensors")
    predicted = scores(Predictor.load(tmp_path / "results/bundle"), photos)
    np.testing.assert_allclose(predicted, expected["primary/ensemble"], atol=0.01)


def test_sets_matched_on_predictions_are_matched_for_the_raters(results, tmp_path):
    """With sets of 100, the limit on a matched trait is three standard errors of its gap."""
    request = "--contrast", "trustworthy", "--match", "age,gender,attractive", "-n", "100"
    impressions("match", results / "cv/predictions.csv", *request, "--out", tmp_path)
    sets = pd.read_csv(tmp_path / "sets.csv", index_col="stimulus").set
    means = pd.read_csv(OMI / "attribute_means.csv", index_col="stimulus")
    gaps = -means.groupby(sets).mean().diff().loc["low"] / means.std()
    assert gaps.trustworthy >= 1
    assert (gaps[["age", "gender", "attractive"]].abs() <= 0.2).all()
