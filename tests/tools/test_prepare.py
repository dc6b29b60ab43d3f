"""`impressions prepare`."""

import csv
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageOps

from face_impressions import InputError
from face_impressions.cli import main
from face_impressions.files.ownership import LEDGER
from face_impressions.tools.prepare.stimuli import prepare_stimuli
from face_impressions.vision.crops import search_photo

# The centres of the portrait's eyes, and a point on the top of its cap.
EYES, CAP = np.array([222 + 191j, 307 + 187j]), 262 + 25j


@pytest.fixture
def photos(portrait, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("photos/b").mkdir(parents=True)
    exif = Image.Exif()
    exif[315] = "Private Name"
    portrait.save("photos/=a.jpg", exif=exif, comment="Private Name")
    tilted = portrait.resize((900, 1055)).rotate(17, Image.Resampling.BICUBIC, expand=True)
    tilted.point(lambda level: 0.6 * level).save("photos/b/a.jpg")
    return Path("photos")


def prepare(arguments):
    main(["prepare", *arguments.split()])
    return pd.read_csv("stimuli/stimuli.csv", keep_default_na=False)


def test_photos_become_stimuli_with_a_conditions_file(photos, capsys):
    (photos / "notes.txt").write_text("text")
    table = prepare("photos --size 200 250 --format jpg")
    assert table.stimulus.tolist() == ["stimuli/_a.jpg", "stimuli/a.jpg"]
    assert table.condition.tolist() == ["photos", "b"]
    assert all(map(str.isidentifier, table))
    assert "1 left out: photos/notes.txt (not an image" in capsys.readouterr().out
    for file in table.stimulus:
        assert Image.open(file).size == (200, 250)
        assert b"Private" not in Path(file).read_bytes()
    methods = Path("stimuli/methods.txt").read_text()
    distance, row = map(int, re.search(r"(\d+) pixels apart and (\d+) pixels", methods).groups())
    assert 0 < row - distance * abs(CAP - EYES.mean()) / abs(EYES[1] - EYES[0]) < 60


def test_a_table_gives_the_face_its_condition_and_its_columns(portrait, photos):
    pair = Image.new("RGB", (1000, 600))
    pair.paste(portrait)
    pair.paste(ImageOps.scale(portrait.convert("L"), 0.8), (560, 50))
    pair.save(photos / "pair.png")
    boxes = [crop.box for crop in search_photo(photos / "pair.png").crops]
    sets = pd.DataFrame(boxes, columns=["box_left", "box_top", "box_right", "box_bottom"])
    sets = sets.assign(set=["high", "low"], file="photos/pair.png", face=[1, 2])
    sets = sets.assign(**{"Real age": [-1, 30], "class": ["001", "002"]})
    sets.to_csv("sets.csv", index=False)
    unnumbered = prepare_stimuli(sets.drop(columns="face"), "other", size=(100, 125)).table
    assert unnumbered.file.tolist() == ["pair.png", "pair_2.png"]
    for given in ("sets.csv", sets.drop(columns="box_left")):
        table = prepare_stimuli(given, "stimuli", size=(100, 125), keep="Real age,class").table
        assert table[["file", "condition", "real_age", "table_class"]].to_numpy().tolist() == [
            ["pair.png", "high", -1, "001"],
            ["pair_face2.png", "low", 30, "002"],
        ]
        is_grey = [
            not np.ptp(Image.open(file), axis=2)[40:90, 35:65].any() for file in table.stimulus
        ]
        assert is_grey == [False, True]


def test_no_file_of_the_user_is_replaced(photos):
    prepare("photos --size 64 80")
    Path("stimuli/methods.txt").write_text("my edits")
    before = Path("stimuli/a.png").read_bytes()
    with pytest.raises(SystemExit, match=r"methods\.txt: would be replaced"):
        prepare("photos --size 64 80")
    assert Path("stimuli/a.png").read_bytes() == before
    prepare("photos --size 80 100 --force")
    assert Image.open("stimuli/a.png").size == (80, 100)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("photos --size 10 9000", "each side takes 32 to 4096"),
        ("photos --background murky", "'murky' is not a colour"),
        ("photos --eyes 600 100", "--eyes: the distance takes"),
        ("photos --luminance 300 20", "--luminance: the mean lies"),
        ("photos --out photos", "it holds the photos"),
        ("lost.csv", r"cannot find the photos x\.jpg; give their folder with --images"),
        ("lost.csv photos", "give one table, or photos"),
        ("blank.png", r"no stimulus could be made: blank\.png \(no face"),
    ],
)
def test_a_mistake_is_explained(photos, arguments, message):
    Path("lost.csv").write_text("file,set\nx.jpg,high\n")
    Image.new("RGB", (50, 50)).save("blank.png")
    with pytest.raises(SystemExit, match=message):
        prepare(arguments)
    assert not Path("stimuli").exists()


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_later_run_adds_its_faces_in_the_same_framing_and_luminance(photos):
    prepare("photos/=a.jpg --size 64 80 --equalise")
    first = Path("stimuli/_a.png").read_bytes()
    table = prepare("photos/b --size 64 80 --equalise")
    assert table.condition.tolist() == ["photos", "b"]
    assert np.ptp(table.luminance_mean) < 1
    assert Path("stimuli/_a.png").read_bytes() == first
    assert "(N = 2)" in Path("stimuli/methods.txt").read_text()
    before = files_in("stimuli")
    prepare("photos/b --size 64 80 --equalise")
    assert files_in("stimuli") | {LEDGER: b""} == before | {LEDGER: b""}


def test_the_printed_options_make_the_same_stimuli_here_or_in_another_folder(photos, capsys):
    prepare("photos --size 64 80 --grey --equalise --background #808080")
    options = shlex.split(re.search("add: (.*)", capsys.readouterr().out)[1])
    for out in ("stimuli", "more"):
        main(["prepare", "photos/b", "--out", out, *options])
    assert Path("more/a.png").read_bytes() == Path("stimuli/a.png").read_bytes()
    assert len(pd.read_csv("stimuli/stimuli.csv")) == 2


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("photos/b/a.jpg,high", "--grey", "made with other options: --size 64 80 --eyes"),
        ("photos/b/a.jpg,high", "", r"it holds _a\.png, which this run would"),
        ("photos/=a.jpg,low", "", r"it holds _a\.png, which this run would"),
    ],
)
def test_another_style_or_design_is_refused_or_replaces_the_whole_set(
    photos, rows, options, message
):
    Path("sets.csv").write_text("file,set\nphotos/=a.jpg,high\n")
    prepare("sets.csv --size 64 80")
    Path("stimuli/mine.png").write_text("mine")
    before = files_in("stimuli")
    Path("sets.csv").write_text(f"file,set\n{rows}\n")
    with pytest.raises(SystemExit, match=message):
        prepare(f"sets.csv --size 64 80 {options}")
    assert files_in("stimuli") == before
    table = prepare(f"sets.csv --size 64 80 {options} --force")
    assert {p.name for p in Path("stimuli").glob("*.png")} == {*table.file, "sheet.png", "mine.png"}
    assert len(table) == 1
    assert (b"_a.png" in files_in("stimuli")[LEDGER]) == ("_a.png" in set(table.file))


def test_a_changed_table_is_not_added_to_and_a_moved_folder_knows_its_faces(photos):
    prepare("photos/b --size 64 80")
    Path("experiment").mkdir()
    Path("stimuli").rename("experiment/stimuli")
    assert len(prepare_stimuli("photos/b/a.jpg", "experiment/stimuli", size=(64, 80)).table) == 1
    with Path("experiment/stimuli/stimuli.csv").open("a") as file:
        file.write("mine\n")
    with pytest.raises(InputError, match=r"has been changed or moved.*delete all the stimuli"):
        prepare_stimuli("photos/=a.jpg", "experiment/stimuli", size=(64, 80))


def test_a_path_from_another_machine_and_a_column_called_edited(photos):
    table = pd.DataFrame({"file": ["C:\\Users\\jane\\b\\a.jpg"], "edited": ["yes"]})
    table = prepare_stimuli(table, "stimuli", size=(64, 80), images=photos, keep="edited").table
    assert table[["source", "table_edited"]].to_numpy().tolist() == [["photos/b/a.jpg", "yes"]]


def test_a_condition_arrives_as_typed_or_is_renamed_openly(photos, capsys):
    typed = ["None", "NA", "007", "-2", "+2", "20240103", "a, b", "+1 SD", "-1 SD", "=1+1", "[x]"]
    pd.DataFrame({"file": "photos/b/a.jpg", "condition": typed}).to_csv("t.csv", index=False)
    prepare("t.csv --size 64 80")
    with Path("stimuli/stimuli.csv").open(newline="") as file:
        arrived = [row["condition"] for row in csv.DictReader(file)]
    assert arrived == [*typed[:7], "plus 1 SD", "minus 1 SD", "equals 1+1", "(x)"]
    assert "'+1 SD' is now 'plus 1 SD'" in capsys.readouterr().out
    with pytest.raises(InputError, match="'plus x' is taken"):
        prepare_stimuli(pd.DataFrame({"file": "photos/b/a.jpg", "set": ["+x", "plus x"]}), "other")


def test_hidden_names_show_nothing_and_their_key_lies_outside(photos):
    Path("photos/b/a.jpg").rename("photos/b/anna_high.jpg")
    for given in ("photos/b", "photos/=a.jpg"):
        table = prepare(f"{given} --size 64 80 --hide-names")
    assert table.file.str.fullmatch(r"[a-z]{12}\.png").all()
    assert not any(b"anna" in content for content in files_in("stimuli").values())
    key = pd.read_csv("stimuli-key.csv")
    assert key.file.tolist() == table.file.tolist()
    assert key.source.tolist() == ["photos/b/anna_high.jpg", "photos/=a.jpg"]


def test_the_key_says_who_is_who_where_the_names_did(portrait, photos):
    Path("pairs").mkdir()
    for name in [f"{person}_{shot}" for person in range(8) for shot in "ab"]:
        ImageOps.scale(portrait, 0.4).save(f"pairs/{name}.jpg")
    assert "person" not in prepare("pairs --size 64 80 --hide-names")
    assert pd.read_csv("stimuli-key.csv").person.tolist() == [1 + n // 2 for n in range(16)]
    assert "person" not in prepare("photos/b --size 64 80 --hide-names")


def test_no_file_among_the_stimuli_names_the_home_folder(photos, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path / "jane.doe"))
    photos.rename(home)
    Path("lab").mkdir()
    monkeypatch.chdir("lab")
    for given in (home, "../jane.doe"):
        table = prepare_stimuli(given, "stimuli", size=(64, 80)).table
        assert table.source.tolist() == ["./=a.jpg", "b/a.jpg"]
        assert not any(b"jane.doe" in content for content in files_in("stimuli").values())


def test_ctrl_c_leaves_the_folder_as_it_was(photos, monkeypatch):
    prepare("photos/b --size 64 80")
    before = files_in("stimuli")

    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("face_impressions.tools.prepare.documents.contact_sheet", interrupted)
    with pytest.raises(SystemExit, match="130"):
        prepare("photos/=a.jpg --size 64 80")
    assert files_in("stimuli") == before
