"""`impressions predict` and `snakemake score` on folders, with a tiny bundle."""

import os
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageOps
from sklearn.linear_model import LinearRegression

from face_impressions import Predictor
from face_impressions.cli import main
from face_impressions.files.ownership import LEDGER
from face_impressions.tools.batch import table_files
from face_impressions.tools.batch.journal import Journal
from toy import toy_image

BUNDLE = Path(__file__).parents[1] / "bundle-v2"
FILES = ["2.png", "10.PNG", "<i>&.png", "empty.jpg", "notes.txt", "sub é/2.png", "sub é/cut.png"]
STATUSES = ["ok"] * 3 + ["unreadable"] * 2 + ["ok", "unreadable"]


def add_photos(folder, names, seed=0):
    rng = np.random.default_rng(seed)
    folder.mkdir(exist_ok=True)
    for name in names:
        toy_image(rng.random(3), rng).save(folder / name, "PNG")


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = Path("photos")
    (folder / "sub é").mkdir(parents=True)
    add_photos(folder, [*FILES, ".DS_Store", "sub é/._2.png"])
    (folder / "empty.jpg").write_text("")
    (folder / "notes.txt").write_text("text")
    os.truncate(folder / "sub é/cut.png", 500)
    (folder / "sub é/loop").symlink_to("..")
    return folder


@pytest.fixture
def predict(photos):
    def run(*arguments, out="x.csv", folder="photos"):
        main(["predict", folder, *arguments, "--model", str(BUNDLE), "--aligned", "--out", out])
        return pd.read_csv(out) if out.endswith(".csv") else pd.read_parquet(out)

    return run


def test_every_file_has_a_row_and_bad_ones_a_reason(predict, capsys):
    table = predict("missing.jpg")
    assert table.file.tolist() == [f"photos/{name}" for name in FILES] + ["missing.jpg"]
    assert table.status.tolist() == [*STATUSES, "unreadable"]
    causes = ["is empty", "not an image", "truncated", "No such file"]
    assert all(map(str.__contains__, table.reason.dropna(), causes))
    assert (table.perceived_warm.isna() == (table.status == "unreadable")).all()
    assert "8 files: 4 ok, 0 unusual, 0 no_face, 4 unreadable." in capsys.readouterr().err


def test_parquet_and_the_library_agree_with_csv(predict, monkeypatch):
    monkeypatch.setattr(table_files, "BLOCK_ROWS", 3)
    flags = "--intervals", "--embeddings"
    parquet, csv = predict(*flags, out="x.parquet"), predict(*flags)
    predictor = Predictor.load(BUNDLE)
    library = predictor.predict("photos", aligned=True, intervals=True, embeddings=True)
    pd.testing.assert_frame_equal(parquet, library)
    numbers = "perceived|embedding"
    np.testing.assert_allclose(csv.filter(regex=numbers), library.filter(regex=numbers), atol=1e-4)
    scored = library.query("status == 'ok'")
    assert scored.perceived_warm.between(
        scored.perceived_warm_low, scored.perceived_warm_high
    ).all()
    assert len(scored.filter(like="embedding_").columns) == 16


def test_mirror_averages_the_two_views(portrait):
    predictor = Predictor.load(BUNDLE)
    views = predictor.predict([portrait, ImageOps.mirror(portrait)], aligned=True).perceived_warm
    both = predictor.predict(portrait, aligned=True, mirror=True).perceived_warm
    assert views[0] != views[1]
    assert both.item() == pytest.approx(views.mean())


def test_each_face_gets_its_pictures_and_a_rerun_replaces_them(predict):
    flags = "--save-crops", "photos/crops", "--figures", "figures", "--gallery", "photos/all.html"
    first = predict(*flags, "--intervals", out="photos/x.csv")
    pd.testing.assert_frame_equal(predict(*flags, "--intervals", out="photos/x.csv"), first)
    names = {"2_face1", "2_face1~2", "10_face1", "<i>&_face1"}
    assert {path.stem for path in Path("photos/crops").glob("*.png")} == names
    assert {path.stem for path in Path("figures").glob("*.png")} == {
        f"{n}_perceived" for n in names
    }
    np.testing.assert_array_equal(
        Image.open("photos/crops/10_face1.png"), Image.open("photos/10.PNG")
    )


def test_earlier_outputs_are_counted_not_scored_unless_asked_for(predict, capsys):
    first = predict("--save-crops", "photos/sub é", "--figures", "photos/f", out="photos/old.csv")
    assert ("photos/" + first.pop("photo_path") == first.file).all()
    pd.testing.assert_frame_equal(predict(), first)
    assert "9 left out as earlier outputs" in capsys.readouterr().err
    with pytest.warns(UserWarning, match="9 left out"):
        assert len(Predictor.load(BUNDLE).predict("photos", aligned=True)) == len(first)
    assert predict(folder="photos/f").status.tolist() == ["ok"] * 4
    assert predict(folder="photos/sub é/10_face1.png").status.tolist() == ["ok"]


@pytest.mark.parametrize(
    ("mine", "arguments"),
    [
        ("x.csv", []),
        ("page.html", ["--gallery", "page.html"]),
        ("crops/10_face1.png", ["--save-crops", "crops"]),
        ("crops/10_face2.png", ["--save-crops", "crops"]),
        ("crops/10_face1_perceived.png", ["--figures", "crops"]),
    ],
)
def test_a_file_of_the_user_is_replaced_only_by_force(predict, monkeypatch, mine, arguments):
    Path("crops").mkdir()
    Path(mine).write_text("mine")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=f"{mine}: .*--force"):
        patch.delattr(Predictor, "columns")  # no work may start
        predict(*arguments)
    assert Path(mine).read_text() == "mine"
    predict(*arguments, "--force")
    assert (Path(mine).read_bytes() == b"mine") == ("face2" in mine)


def test_a_crop_replaces_neither_a_photo_nor_the_crop_of_another(predict, photos):
    add_photos(photos / "set", ["10_face1.png"])
    with pytest.raises(SystemExit, match="an input cannot also be an output"):
        predict("--save-crops", "photos/set", "--force")
    predict("--save-crops", "crops", folder="photos/2.png")
    with pytest.raises(SystemExit, match=r"2_face1\.png: would be replaced"):
        predict("--save-crops", "crops", folder="photos/sub é/2.png")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["photos", "--save-crops", "photos/2.png"], "this is not a folder"),
        (["photos", "--gallery", "photos/2.png"], r"must end in \.html"),
        (["photos/x.csv", "photos/2.png", "--out", "photos/x.csv"], "an input cannot also be"),
        (["fotos"], "no such file or folder: fotos"),
        (["photos", "--device", "abacus"], "abacus"),
        (["photos", "--traits", "warmth"], "no trait 'warmth'.*nearest: warm.*impressions init"),
        (["photos", "--traits", "friendliness"], "nearest: warm"),
    ],
)
def test_a_mistake_is_refused_before_any_work(photos, arguments, message):
    (photos / "x.csv").write_text("ratings")
    with pytest.raises(SystemExit, match=message):
        main(["predict", *arguments, "--model", str(BUNDLE)])


def test_only_the_traits_asked_for_are_given_with_the_version(predict):
    table = predict("--traits", "looks like you", "--traits", "Warm", "--intervals")
    traits = ["perceived_looks_like_you", "perceived_warm"]
    ends = [trait + end for end in ("_low", "_high") for trait in traits]
    assert list(table)[8:] == [*traits, *ends, "model"]
    pd.testing.assert_frame_equal(table, predict("--intervals")[list(table)])
    assert set(table.model) == {Predictor.load(BUNDLE).version}


def test_adjusted_scores_are_the_residuals_among_the_scored_faces(predict, photos, monkeypatch):
    monkeypatch.setattr(table_files, "BLOCK_ROWS", 7)
    add_photos(photos, [f"more{n}.png" for n in range(30)], seed=1)
    table = predict("--adjust-for", "looks-like-you", "--adjust-for", "<b>$cool$", out="x.parquet")
    held = ["perceived_looks_like_you", "perceived__b_cool_"]
    scored = table.dropna(subset=held)
    fit = LinearRegression().fit(scored[held], scored.perceived_warm)
    expected = scored.perceived_warm - fit.predict(scored[held]) + scored.perceived_warm.mean()
    np.testing.assert_allclose(scored.perceived_warm_adjusted, expected)
    library = Predictor.load(BUNDLE).predict(photos, aligned=True, adjust_for=held, traits="warm")
    pd.testing.assert_frame_equal(library, table[list(library)])


def test_a_batch_too_small_to_adjust_says_so(predict, photos, capsys):
    message = "takes at least 30 different faces, and this batch has 4"
    for copy in range(30):
        shutil.copy(photos / "2.png", photos / f"copy{copy}.png")
    assert list(predict("--adjust-for", "warm")) == list(predict())
    assert message in capsys.readouterr().err
    with pytest.warns(UserWarning, match=message):
        table = Predictor.load(BUNDLE).predict(photos, aligned=True, adjust_for="warm")
    assert table.filter(like="adjusted").columns.empty


def interrupt(predict, monkeypatch, after):
    add, added = Journal.add, []

    def add_some(*arguments):
        if len(added) == after:
            raise KeyboardInterrupt
        added.append(add(*arguments))

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Journal, "add", add_some)
        predict()


def test_an_interrupted_batch_resumes_and_notices_a_changed_photo(predict, monkeypatch, capsys):
    interrupt(predict, monkeypatch, after=3)
    assert not Path("x.csv").exists()
    shutil.copy2("photos/sub é/2.png", "photos/2.png")
    resumed = predict()
    assert "Resuming: 2 of 7 files" in capsys.readouterr().err
    assert {path.name for path in Path().iterdir()} == {"photos", "x.csv", LEDGER}
    pd.testing.assert_frame_equal(resumed, predict())


def test_other_options_do_not_resume(predict, monkeypatch, capsys):
    interrupt(predict, monkeypatch, after=3)
    predict("--mirror")
    assert "Resuming" not in capsys.readouterr().err


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"not a database" * 99,
        lambda content: content[:5000],
        lambda content: content.replace(b'"ok"', b'"no"'),
    ],
)
def test_a_damaged_resume_file_is_named_and_never_used(predict, monkeypatch, damage):
    expected, resume = predict(), Path(".x.csv.resume")
    interrupt(predict, monkeypatch, after=3)
    resume.write_bytes(damage(resume.read_bytes()))
    with pytest.raises(SystemExit, match=r"\.x\.csv\.resume: .* is damaged\. Delete it"):
        predict()
    pd.testing.assert_frame_equal(predict("--force"), expected)


def test_two_runs_never_share_an_output(predict):
    other = sqlite3.connect(".x.csv.resume")
    other.execute("BEGIN EXCLUSIVE")
    with pytest.raises(SystemExit, match="another run is writing it"):
        predict()
    other.close()


def test_the_workflow_scores_in_chunks_what_the_command_scores(fresh, photos, predict, tmp_path):
    add_photos(photos, [f"more{n}.png" for n in range(30)], seed=1)
    flags = "--intervals", "--traits", "warm", "--adjust-for", "looks-like-you"
    expected = predict(*flags, "--save-crops", "photos/crops")
    assert "perceived_warm_adjusted" in expected
    photos.rename(fresh.folder / "photos")
    shutil.copytree(BUNDLE, fresh.folder / "bundle")
    scoring = {"photos": "photos", "model": "bundle", "aligned": True, "intervals": True}
    scoring |= {"traits": ["warm"], "adjust_for": ["looks-like-you"]}
    fresh.configure(scoring=scoring, jobs={"photos_per_chunk": 20})
    assert "34 ok, 0 unusual, 0 no_face, 3 unreadable" in fresh.run("score")
    scores = pd.read_csv(fresh.results / "photos/scores.csv")
    assert (scores.pop("photo_path") == "../../" + scores.file).all()
    pd.testing.assert_frame_equal(scores, expected)

    # In a copy of the project, with other traits, only the chunk of a new photo is scored again.
    copy = fresh.copy(tmp_path / "copy")
    shutil.copy(copy.folder / "photos/2.png", copy.folder / "photos/3.png")
    copy.configure(scoring=scoring | {"traits": []}, jobs={"photos_per_chunk": 20})
    assert copy.planned("score") == {"score_photos": 1, "gather_photo_scores": 1, "score": 1}
    (copy.folder / "bundle/manifest.json").write_text((BUNDLE / "manifest.json").read_text() + "\n")
    assert copy.planned("score")["score_photos"] == 2


def test_a_target_without_its_photos_says_so(fresh):
    assert fresh.error("score") == "config: scoring.photos: null is not a folder"
    assert "only models of OMI" in fresh.error("london")
