"""The whole way from photos to a study of the ratings that their stimuli got."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageOps

from face_impressions.cli import main
from toy import ROOT

# Every second name differs from the one before it by a sign, a decimal or a folder alone.
NAMES = ["a_-2", "a_+2", "morph_0.05", "morph_0.5", "men/007", "women/007", "=sum", "Zoë O'Neil"]
MODEL = ROOT / "tests/bundle-v3"


def run(*arguments):
    main([*map(str, arguments)])


def rows_of(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def colour_of(name):
    return (30 * NAMES.index(name) + 15, 250 - 30 * NAMES.index(name), 90)


def write_project(folder, portrait, names):
    """A patch on the chest says whose photo it is, in every picture that is made from it."""
    for name, shown in zip(NAMES, names, strict=True):
        photo = ImageOps.scale(portrait, 0.5)
        photo.paste(colour_of(shown), (0, 185, 256, 300))
        (path := folder / "photos" / f"{name}.png").parent.mkdir(parents=True, exist_ok=True)
        photo.save(path)


def person_in(picture):
    with Image.open(picture) as image:
        pixel = image.convert("RGB").getpixel((image.width // 2, image.height - 2))
    return min(NAMES, key=lambda name: np.abs(np.subtract(pixel, colour_of(name))).sum())


def run_psychopy(conditions, truth):
    """Write data as Builder does, with every column of the conditions on every trial."""
    rows = rows_of(conditions)
    Path("data").mkdir()
    for participant, offset in enumerate((-1, 0, 1)):
        order = np.random.default_rng(participant).permutation(len(rows))
        trials = pd.DataFrame(rows).iloc[order]
        trials = trials.assign(**{"trials.thisN": range(len(rows)), "trials.thisIndex": order})
        trials["warm_slider.response"] = trials.stimulus.map(truth) + offset
        trials = trials.assign(participant=f"5f3a{participant}", psychopyVersion="2024.2.4")
        trials.to_csv(f"data/5f3a{participant}.csv", index=False)


@pytest.mark.filterwarnings("ignore")
def test_the_whole_chain_on_awkward_names_from_another_folder(
    portrait, tmp_path, monkeypatch, capsys
):
    ours, other = tmp_path / "jane.doe/A", tmp_path / "jane.doe/B"
    write_project(ours, portrait, NAMES)
    write_project(other, portrait, NAMES[::-1])
    Image.new("RGB", (99, 99)).save(ours / "photos/blank.png")
    monkeypatch.setenv("HOME", str(ours.parent))
    monkeypatch.chdir(ours)
    run("predict", "photos", "--model", MODEL, "--out", "out/scores.csv")
    scores = pd.read_csv("out/scores.csv")
    # To a model with random weights every face may be unusual.
    scores.replace({"status": {"unusual": "ok"}}).to_csv("out/checked.csv", index=False)
    info = pd.DataFrame({"photo": NAMES, "tone": ["+1 SD", "None"] * 4, "born": 19990101})
    info.assign(email=[f"{n}@private.org" for n in range(8)]).to_csv("info.csv", index=False)

    monkeypatch.chdir(other)
    run("match", "../A/out/checked.csv", "--with", "../A/info.csv", "--by", "tone", "-n", 4,
        "--free", "demographics", "--different-people")  # fmt: skip
    tone = dict(zip(NAMES, ["+1 sd", "none"] * 4, strict=True))
    sets = rows_of("matched/sets.csv")
    assert {row["file"][7:-4]: row["set"].lstrip("'") for row in sets} == tone
    assert {row["born"] for row in sets} == {"19990101"}

    shutil.copy(ours / "photos/blank.png", ours / "photos/=sum.png")
    edit = ["edit", "matched/sets.csv", "--trait", "dominant", "--model", MODEL, "--out", "edits"]
    run(*edit, "--amount", -1, 0, 1)
    run(*edit, "--amount", -1, 1, "--colour")
    assert "=sum.png at -1 and 1 (no face" in capsys.readouterr().out

    (tmp_path / "experiment").mkdir()
    monkeypatch.chdir(tmp_path / "experiment")
    run("prepare", other / "edits/edits.csv", "--size", 80, 120, "--eyes", 18, 40, "--hide-names")
    assert "5 left out: photos/=sum.png at" in capsys.readouterr().out
    stimuli, key = rows_of("stimuli/stimuli.csv"), rows_of("stimuli-key.csv")
    edits = ["-1", "0", "1", "-1_colour", "1_colour"]
    assert sorted((person_in(row["stimulus"]), row["condition"]) for row in stimuli) == sorted(
        (name, f"{tone[name].replace('+', 'plus ')}_dominant_{each}")
        for name in NAMES
        for each in edits
        if name != "=sum"
    )
    assert all(row["original"] == f"photos/{person_in(row['stimulus'])}.png" for row in key)
    for path in Path("stimuli").iterdir():
        assert not any(word in path.read_bytes() for word in (b"jane", b"private.org", b"19990101"))
    methods = Path("stimuli/methods.txt").read_text()
    assert all(
        part in methods for part in ("were chosen", "by -1, 0 and +1 in 7", "colour was changed")
    )
    assert "[" not in methods

    truth = {row["stimulus"]: 2 + number % 5 for number, row in enumerate(stimuli)}
    run_psychopy("stimuli/stimuli.csv", truth)
    run("ratings", "data", "--images", "stimuli", "--out", "means.csv")
    means = pd.read_csv("means.csv")
    assert set(means.trait) == {"warm"}
    assert dict(zip("stimuli/" + means.stimulus + ".png", means["mean"], strict=True)) == truth

    run(
        "ratings",
        "data",
        "--images",
        other / "edits",
        "--names",
        "stimuli-key.csv",
        "--out",
        "by_edit.csv",
    )
    by_edit = pd.read_csv("by_edit.csv", index_col="stimulus")["mean"]
    assert [by_edit[row["source"].removeprefix("./")[:-4]] for row in key] == [*truth.values()]

    # Now that no two stimuli look alike, only the data can tell which come from one photo.
    for seed, row in enumerate(stimuli):
        noise = np.random.default_rng(seed).integers(0, 256, (32, 32), np.uint8)
        Image.fromarray(noise).save(row["stimulus"])
    init = ["init", "study", "--images", "stimuli", "--ratings", "data", "--aligned"]
    with pytest.raises(SystemExit, match="35 rated photos show only 7 different"):
        run(*init)
    for file in Path("data").iterdir():
        pd.read_csv(file).drop(columns="original").to_csv(file, index=False)
    run(*init)
    assert "The study has 35 photos, taken to show 35 people" in capsys.readouterr().out


def test_data_with_an_edits_trait_and_model_keeps_its_own_trait_and_people(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    conditions = pd.DataFrame({"stimulus": [f"stimuli/f{n}.png" for n in range(6)]})
    conditions = conditions.assign(trait="dominant", amount=[-2, 2] * 3, model="built-in-2")
    conditions.assign(luminance_mean=120.5, enlargement=1.1).to_csv("stimuli.csv", index=False)
    run_psychopy("stimuli.csv", dict(zip(conditions.stimulus, [2, 3, 4, 5, 6, 4], strict=True)))
    run("ratings", "data", "--out", "means.csv")
    assert set(pd.read_csv("means.csv").trait) == {"warm"}
    assert "People in the photos" not in capsys.readouterr().out


def test_data_finds_the_photos_behind_its_stimuli_and_never_by_a_time(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    numbers = range(1, 21)
    for number in numbers:
        Path("photos/front").mkdir(parents=True, exist_ok=True)
        Path(f"photos/front/{number:03}_a.jpg").touch()
    conditions = pd.DataFrame({"stimulus": [f"stimuli/s{'x' * n}.png" for n in numbers]})
    conditions["source"] = [f"photos/front/{n:03}_a.jpg" for n in numbers]
    conditions["image.started"] = [round(20 - 0.75 * n, 2) for n in numbers]
    conditions.assign(luminance_mean=120.5, enlargement=1.1).to_csv("stimuli.csv", index=False)
    run_psychopy("stimuli.csv", {name: 2 + n % 5 for n, name in enumerate(conditions.stimulus)})
    run("ratings", "data", "--images", "photos", "--out", "means.csv")
    assert pd.read_csv("means.csv")["mean"].tolist() == [2, 3, 4, 5, 6] * 4
    for file in Path("data").iterdir():
        pd.read_csv(file).drop(columns=["source", "enlargement"]).to_csv(file, index=False)
    with pytest.raises(SystemExit, match="neither a column nor the header names the photos"):
        run("ratings", "data", "--images", "photos", "--out", "means.csv")
