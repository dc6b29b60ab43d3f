"""`impressions init`, the grouping of people, and a whole study of awkward data."""

import json
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image, ImageOps

from face_impressions import Predictor
from face_impressions.cli import main
from face_impressions.config.features import Features
from face_impressions.config.own_data import OwnData
from face_impressions.datasets.photo_groups import duplicates, group_photos
from face_impressions.errors import InputError
from face_impressions.photos.labels import PhotoIndex
from face_impressions.ratings.reader import ratings_of
from face_impressions.vision.features import FeatureExtractor
from face_impressions.vision.photo_features import photo_features
from toy import CONFIG, ROOT, SHARED, TINY_BACKBONE, impressions, merged, toy_image

IDS = [f"{number:03d}" for number in range(1, 41)]
INDEX = pd.MultiIndex.from_product([IDS, range(1, 6)], names=["face", "rater"])
TRIALS = pd.Series(np.random.default_rng(0).integers(1, 8, len(INDEX)), INDEX, name="kind")
TRIALS = TRIALS.reset_index()
LONDON, FACE_MODELS = SHARED / "data/london", ROOT / ".venv/face-models"


def portraits(people, each, seed=0):
    """Return thumbnails in which one person's photos are alike, but are no copies."""
    rng = np.random.default_rng(seed)
    looks = rng.normal(128, 30, (people, 1, 32, 32)) + rng.normal(0, 14, (people, each, 32, 32))
    return looks.reshape(-1, 32, 32).clip(0, 255).astype(np.uint8)


@pytest.fixture
def init(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("face_impressions.tools.init.photo_check.find_spec", lambda name: None)
    Path("photos").mkdir()
    for name, pixels in zip(IDS, portraits(40, 1), strict=True):
        Image.fromarray(pixels).save(f"photos/{name}_a.png")

    def run(table, *options):
        table.to_csv("r.csv", index=False)
        main(["init", "--images", "photos", "--ratings", "r.csv", "study", *options])
        return OwnData(**yaml.safe_load(Path("study/study.yaml").read_text())["own_data"])

    return run


def test_init_can_be_corrected_but_never_replaces_the_users_own_config(init, capsys):
    assert init(TRIALS, "--aligned").scale == (1, 7)
    assert "40 photos, taken to show 40 people" in capsys.readouterr().out
    study = init(TRIALS, "--aligned", "--scale", "0", "10")
    assert (study.scale, study.images, study.ratings) == ((0, 10), "../photos", "../r.csv")
    assert (study.show_photos, study.licence, study.credit) == (False, None, None)
    Path("study/study.yaml").write_text("# mine")
    with pytest.raises(SystemExit, match="--force"):
        init(TRIALS, "--aligned")
    assert Path("study/study.yaml").read_text() == "# mine"
    assert init(TRIALS, "--aligned", "--force").scale == (1, 7)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TRIALS.query("face < '020'"), [], "needs 30 rated photos, but kind has 19"),
        (TRIALS.assign(bold=TRIALS.kind.where(TRIALS.face < "010")), [], "bold has 9"),
        (TRIALS.assign(kind=TRIALS.rater), ["--rating-column", "kind"], "the same mean on kind"),
        (TRIALS, ["--trait", "fold"], "a trait cannot be called fold"),
        (TRIALS, ["--scale", "3", "3"], "two ends of a scale must differ"),
        (TRIALS, [], r"40 photos cannot be used \(001_a: no face"),
        (TRIALS.assign(person=TRIALS.face.str[-1]), ["--aligned"], "only 10 different people"),
    ],
)
def test_init_refuses_at_once_what_the_run_would(init, table, options, message):
    with pytest.raises(SystemExit, match=message):
        init(table, *options)
    assert not Path("study").exists()


def test_a_released_config_gives_the_means_that_it_gave():
    """The folder's config was written by version 0.2.0. Never write it anew."""
    folder = ROOT / "tests/study-v1"
    study = OwnData(**yaml.safe_load((folder / "study.yaml").read_text())["own_data"])
    assert study.tables() == [Path("/lab/project/ratings.csv")]
    ratings = ratings_of(
        [folder / "ratings.csv"], PhotoIndex(f"fc{n:02d}" for n in range(1, 33)), study
    )
    trials = pd.read_csv(folder / "ratings.csv", na_values=[-99])
    assert ratings.traits == ["beauty_mean", "realness"]
    np.testing.assert_allclose(ratings.mean, trials.groupby("stimulus")[ratings.traits].mean())


def groups_of(names, thumbnails, people=None, different=False):
    return group_photos(names, people or [""] * len(names), thumbnails, different).numbers


@pytest.mark.parametrize(
    "pattern", ["{kind}/{person:03d}_{shot}", "{kind}{person}", "CFD-{sex}-{number}-{photo}-{kind}"]
)
def test_file_names_group_the_photos_of_one_person(pattern):
    names = [
        pattern.format(
            person=n, kind=kind, shot=shot, sex="FM"[n % 2], number=n // 2, photo=n * 7 + shot
        )
        for n in range(80)
        for shot, kind in enumerate(["neutral", "smiling"])
    ]
    np.testing.assert_array_equal(groups_of(names, portraits(80, 2)), np.arange(160) // 2)


@pytest.mark.parametrize("pattern", ["{person}_{shot}", "{view}/{person}", "p{person}/{view}"])
def test_usual_names_group_photos_that_do_not_look_alike(pattern):
    views = list(enumerate(["front", "side"]))
    names = [pattern.format(person=n, shot=s, view=view) for n in range(40) for s, view in views]
    np.testing.assert_array_equal(groups_of(names, portraits(80, 1)), np.arange(80) // 2)


def test_names_that_merely_share_a_number_group_nobody():
    for seed, pattern in enumerate(["{}{:02d}", "{}/{:02d}", "A{}-{}"]):
        names = [pattern.format(sex, number) for number in range(40) for sex in "fm"]
        assert groups_of(names, portraits(80, 1, seed)).max() == 79


def test_people_who_repeat_under_unrelated_names_are_asked_about():
    names = [f"IMG_{number}" for number in np.random.default_rng(0).permutation(80)]
    thumbnails = portraits(40, 2)
    with pytest.raises(InputError, match=f"{min(names[:2])} and {max(names[:2])}.*--identities"):
        groups_of(names, thumbnails)
    assert groups_of(names, thumbnails, [f"p{row // 2}" for row in range(80)]).max() == 39
    assert groups_of(names, thumbnails, different=True).max() == 79


@pytest.mark.skipif(
    not (LONDON.exists() and FACE_MODELS.exists() and find_spec("dlib")),
    reason="needs the London Set and dlib",
)
def test_the_identity_model_groups_people_whom_names_do_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    neutral, smiling = (sorted((LONDON / f"{n}_front").iterdir()) for n in ("neutral", "smiling"))
    Path("photos").mkdir()
    for number, photo in enumerate(neutral[:32] + smiling[:4]):
        shutil.copy(photo, f"photos/{number}.jpg")
    pd.DataFrame({"photo": range(36), "kind": np.arange(36) / 9}).to_csv("r.csv", index=False)
    main(f"init s --images photos --ratings r.csv --face-models {FACE_MODELS}".split())
    people = pd.read_csv("s/people.csv", index_col="file").identity
    assert people.nunique() == 32
    assert list(people[[0, 1, 2, 3]]) == list(people[[32, 33, 34, 35]])


def test_photos_go_through_the_finder_and_copies_are_found(portrait, tmp_path):
    other = Image.new("RGB", portrait.size)
    other.paste(portrait.resize((512, 400)))
    photos = {"a": portrait, "blank": Image.new("RGB", (99, 99)), "squashed": other}
    photos |= {"small": portrait.reduce(2), "mirror": ImageOps.mirror(portrait)}
    for name, photo in photos.items():
        photo.save(tmp_path / f"{name}.jpg", quality=60)
    settings = {"image_size": 32, "crop": 1, "layer_pools": [], "precision": "float32"}
    files = {name: tmp_path / f"{name}.jpg" for name in photos}
    batches, found = photo_features(
        FeatureExtractor(TINY_BACKBONE, Features.of({"backbone": "-"} | settings)), files, False
    )
    assert found["left_out"] == {"blank": "no face was found"}
    pairs = duplicates(np.concatenate([batch["thumbnail"] for batch in batches]))
    assert {found["stimuli"][row] for pair in pairs for row in pair} == {"a", "small", "mirror"}


def test_a_whole_study_with_gaps_two_scales_people_and_duplicates(tmp_path):
    rng, rows = np.random.default_rng(0), []
    project = tmp_path / "project"
    (photos := project / "my photos/é").mkdir(parents=True)
    for number, colour in enumerate(rng.random((90, 3))):
        toy_image(colour, rng).save(photos / f"P{number:02d}.png")
        warm, years = 1.5 + 5 * colour[0], 20 + 60 * colour[1]
        ratings = rng.normal([warm, years], [0.5, 4], (5, 2)).round().clip(1, [7, 100])
        rows += [(f"p{number:02d}.png", f"person {number // 2}", *pair) for pair in ratings]
    shutil.copy(photos / "P00.png", photos / "P50.png")
    (photos / "P89.png").write_text("damaged")
    trials = pd.DataFrame(rows, columns=["Image", "Person", "Warm", "Years"])
    trials.loc[trials.Image < "p12", "Years"] = np.nan
    for rater in range(5):
        (project / f"data/prolific{rater}").mkdir(parents=True)
        trials[rater::5].to_excel(project / f"data/prolific{rater}/r.xlsx", index=False)
    shutil.copy(project / "data/prolific4/r.xlsx", project / "data/prolific4/again.xlsx")
    (project / "data/prolific5.csv").touch()
    (project / "data/prolific5.log").touch()
    (project / "data/prolific6.csv").write_text("Image,Person,Warm,Years\nlost.png,x,1,1\n")
    study = project / "study"
    sources = ["--images", photos.parent, "--ratings", project / "data"]
    main([*map(str, ["init", study, *sources, "--aligned"])])
    changes = {key: CONFIG[key] for key in ("splits", "features", "models", "jobs", "evaluation")}
    changes["ensemble"] = {"members": ["ridge", "heads"], "shares": "equal"}
    changes = merged(changes, {"features": {"tiny": {"backbone": str(TINY_BACKBONE)}}})
    (study / "tiny.yaml").write_text(yaml.safe_dump(changes))
    output = impressions("run", study, "--configfile", "tiny.yaml")
    assert "Photos that cannot be used (1): é/P89 (not an image" in output
    results = study / "results"
    folds = pd.read_csv(results / "cv/predictions.csv", index_col="stimulus").fold
    assert len(folds) == 89
    assert folds.groupby(np.arange(89) // 2).nunique().max() == 1
    assert folds["é/P00"] == folds["é/P50"]
    scores = pd.read_csv(results / "scores/traits.csv").query("protocol == 'cv'")
    assert scores.query("model != 'baseline'").r2.min() > 0.5
    assert json.loads((results / "bundle/manifest.json").read_text())["scale"] == [[1, 0], [7, 100]]
    colour = np.array([0.9, 0.1, 0.5])
    row = Predictor.load(results / "bundle").predict(toy_image(colour, rng), aligned=True).iloc[0]
    assert (row.perceived_warm, row.perceived_years / 10) == pytest.approx((6, 2.6), abs=1)
    page = (results / "report/index.html").read_text()
    assert "é/P00 = é/P50" in page
    assert "help most" in page
    assert "Empty files (1)</summary>file " in page
    passed_on = [results / "provenance.json", *results.glob("report/*"), *results.glob("bundle/*")]
    assert [p for p in passed_on if p.is_file() and b"prolific" in p.read_bytes()] == []
    assert "prolific5.csv" in next(study.rglob("summarise_ratings.log")).read_text()
    assert "nan" not in (results / "report/methods.md").read_text().split()

    copy = shutil.copytree(project, tmp_path / "elsewhere/copy")
    shutil.rmtree(project)
    dry_run = ["run", copy / "study", "--configfile", "tiny.yaml", "-n"]
    assert "Nothing to be done" in impressions(*dry_run)
    trials[::5].assign(Warm=1).to_excel(copy / "data/prolific0/r.xlsx", index=False)
    planned = impressions(*dry_run)
    assert "summarise_ratings" in planned
    assert "extract_features" not in planned
