"""Which photo a label means, and the joins that rest on it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from face_impressions import InputError, read_ratings
from face_impressions.photos.joins import join_to_photos
from face_impressions.photos.labels import PhotoIndex
from face_impressions.tables.reading import read_table


def photos_of(labels, photos, folder=None):
    return PhotoIndex(photos, folder).photos_of(labels, "t.csv")


@pytest.mark.parametrize(
    ("label", "photo"),
    [
        ("a.PNG", "a"),
        ("a", "x/a.jpg"),
        ("y/a.jpg", "photos/y/a.jpg"),
        ("C:\\exp\\stimuli\\a.jpg", "a"),
        ("https://x.org/img/a%20b.png?v=2", "a b"),
        ("e\u0301", "é"),
        ("ANNA", "anna"),
        ("7", "007"),
        ("7.0", "007"),
        ("X007", "007_a"),
        ("a.b", "a-b"),
        ("CFD.AF.203.077.N", "CFD-AF-203-077-N"),
        ("AF203", "CFD-AF-203-077-N"),
        ("morph 0,5", "morph_0.5"),
        ("A_−2", "a_-2"),
        ("men/7", "men/007_a"),
    ],
)
def test_a_label_finds_its_photo_however_it_was_respelt(label, photo):
    assert photos_of([label], [photo, "other"]) == {label: photo}


@pytest.mark.parametrize(
    ("label", "photos"),
    [
        ("a_-2", ["a_+2"]),
        ("a_2", ["a_-2"]),
        ("a_.2", ["a_2"]),
        ("a-2", ["a+2"]),
        ("a2", ["a-2", "a+2"]),
        ("-2", ["2"]),
        ("2", ["-2_a"]),
        ("trust-", ["trust+"]),
        ("morph_0.05", ["morph_0.5"]),
        ("morph_0", ["morph_0.5"]),
        ("5", ["0.5"]),
        ("men/007", ["women/007"]),
        ("men/7", ["women/007_a"]),
        ("AF-20", ["CFD-AF-203-077-N"]),
    ],
)
def test_no_sign_decimal_point_or_folder_is_dropped(label, photos):
    assert photos_of([label], photos) == {}


def test_the_same_path_and_the_same_extension_go_first():
    labels = {"a": "a.jpg", "x/a": "x/a.jpg", "b.png": "b.png", "b.jpg": "b.jpg", "01": "01.jpg"}
    assert photos_of(labels, [*labels.values(), "1.jpg"]) == labels


def test_a_label_whose_photo_is_missing_takes_no_other():
    assert [*photos_of(["anna", "ben", "cy"], ["anna", "ben_smiling", "cy"])] == ["anna", "cy"]
    assert [*photos_of(["01", "001", "03"], ["01", "001", "003"])] == ["01", "001"]
    labels = ["women/1.jpg", "men/2.jpg"]
    assert [*photos_of(labels, ["1", "2"], Path("photos/women"))] == ["women/1.jpg"]


@pytest.mark.parametrize(
    ("labels", "photos", "message"),
    [
        (["c"], ["x/c", "y/c"], "'c' could mean the photo x/c, y/c"),
        (["7"], ["7_front", "7_side"], "could mean the photo"),
        (["1", "01"], ["1"], "'1' and '01' both fit"),
        (["men/1", "women/1"], ["1"], "both fit"),
        (["a.jpg", "a.png"], ["a"], "both fit"),
    ],
)
def test_labels_and_photos_that_do_not_pair_off_are_refused(labels, photos, message):
    with pytest.raises(InputError, match=message):
        photos_of(labels, photos)


def test_ratings_merge_a_file_that_lost_its_zeros_but_ask_within_one_file(tmp_path):
    (tmp_path / "photos").mkdir()
    for number in range(1, 6):
        (tmp_path / f"photos/{number:03}.jpg").touch()
    padded, bare = (
        "".join(f"{n:0{width}},p{width},{n}\n" for n in range(1, 6)) for width in (3, 1)
    )
    files = [tmp_path / name for name in ("p1.csv", "p2.csv", "both.csv")]
    for file, rows in zip(files, (padded, bare, padded + bare), strict=True):
        file.write_text("photo,rater,warm\n" + rows)
    merged = read_ratings(files[:2], tmp_path / "photos", rater_column="rater")
    assert merged.count.ravel().tolist() == [2] * 5
    with pytest.raises(InputError, match=r"'001', '1' all fit '001'.*--where 'photo=\*'"):
        read_ratings(files[2], tmp_path / "photos")
    assert read_ratings(files[2], tmp_path / "photos", where="photo=*").count.min() == 2


def joined(frame, photos):
    table = read_table(frame)
    rows = join_to_photos(table, photos, list(table.columns), list(table.columns)).rows
    return [table.text("truth")[row] if row >= 0 else None for row in rows]


@pytest.mark.parametrize(
    "photos",
    [
        ["front/007.jpg", "side/007.jpg"],
        ["neutral_front/007_03.jpg", "smiling_left_3quarter/007_08.jpg"],
        ["neutral_007.jpg", "smiling_007.jpg"],
    ],
)
def test_an_id_fits_several_views_of_one_person(photos):
    assert joined(pd.DataFrame({"id": ["007"], "truth": ["m"]}), photos) == ["m", "m"]


@pytest.mark.parametrize(
    "pattern",
    ["{}/007.jpg", "{}_faces/007.jpg", "{}/neutral/007.jpg", "{}_007.jpg", "{0}/007_{0}.jpg"],
)
def test_an_id_that_may_be_two_people_is_refused_unless_it_is_an_identity(pattern):
    frame, photos = pd.DataFrame({"id": ["007"], "truth": ["x"]}), [*map(pattern.format, "fm")]
    with pytest.raises(InputError, match="'007' could mean the photo f"):
        joined(frame, photos)
    assert joined(frame.rename(columns={"id": "identity"}), photos) == ["x", "x"]
    assert joined(frame.assign(id=photos[0]), photos) == ["x", None]


def test_a_folder_beside_the_photos_is_not_taken_for_theirs(tmp_path):
    for folder, content in (("women", "a"), ("copy", "a"), ("men", "b")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "007.jpg").write_text(content)
    index = PhotoIndex.of_folder(tmp_path / "women")
    labels = [f"{folder}/007.jpg" for folder in ("men", "copy", "elsewhere")]
    assert [bool(index.candidates([label])) for label in labels] == [False, True, True]
    with pytest.raises(InputError, match="both fit"):
        index.photos_of(["women/007.jpg", "elsewhere/007.jpg"], "t.csv")


# How a photo is named, and how a table may call it.
NAMINGS = [
    ("photos/{sex}/{n:03}.jpg", "{sex}/{n:03}"),
    ("photos/{sex}/{n:03}.jpg", "{sex}\\{n}.JPG"),
    ("{n:03}_a.jpg", "{n}"),
    ("f{n}_{amount:+}.png", "F{n}_{amount:+}"),
    ("morph_{share}.png", "Morph {share}"),
    ("CFD-{sex}-{n}-N.jpg", "{sex}-{n}"),
]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(("photo", "label"), NAMINGS)
@pytest.mark.parametrize("unrelated", ["rows", "files", "column", "foil"])
def test_anything_unrelated_changes_no_join_or_else_stops_it(photo, label, unrelated, seed):
    """The unrelated rows and files are the nearest misses: another sign, folder or decimal."""
    rng = np.random.default_rng(seed)
    shares = [f"0.{n}" for n in range(1, 10)] + [f"0.0{n}" for n in range(1, 10)]
    cases = [
        {"n": n, "sex": sex, "amount": amount, "share": shares[(2 * n + (amount > 0)) % 18]}
        for n in range(1, 41)
        for sex, amount in (("men", -2), ("women", 2))
    ]
    pairs = list({photo.format(**case): label.format(**case) for case in cases}.items())
    pairs = [pairs[at] for at in rng.permutation(len(pairs))]
    shared, others = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
    photos = [name for name, _ in shared]
    frame = pd.DataFrame(
        {
            "key": [text for _, text in shared],
            "truth": [f"is {n} ?" for n in range(1000, 1000 + len(shared))],
        }
    )
    expected = frame.truth.tolist()
    assert joined(frame, photos) == expected
    if unrelated == "rows":
        frame = pd.concat([frame, pd.DataFrame({"key": [t for _, t in others], "truth": "other"})])
    if unrelated in ("files", "column"):
        photos, expected = photos + [name for name, _ in others], expected + [None] * len(others)
    if unrelated == "column":
        numbers = rng.permutation(60)[: len(frame)] + 1
        frame.insert(seed % 3, rng.choice(["id", "age", "order"]), numbers)
    if unrelated == "foil":
        foils = pd.Series(np.roll(photos, 1)).where(rng.random(len(photos)) < rng.uniform(0.2, 1.2))
        frame.insert(seed % 3, "foil", foils)
    frame = frame.sample(frac=1, random_state=seed).reset_index(drop=True)
    try:
        result = joined(frame, photos)
    except InputError as error:
        assert unrelated in ("column", "foil")
        assert "could name the photos" in str(error)
    else:
        assert result == expected
