"""Where the photos of a table are looked for."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from face_impressions import InputError
from face_impressions.files.ownership import Output, written
from face_impressions.photos.locating import checksum, locate_photos, photo_column
from face_impressions.photos.naming import shareable_names
from face_impressions.tables.reading import read_table

SCORES = "file,face,box_left\nphotos/1.jpg,1,0\n"


@pytest.fixture(autouse=True)
def two_projects(tmp_path, monkeypatch):
    """The projects A and B each have a `photos/1.jpg`, and B is the current folder."""
    for project in "AB":
        (tmp_path / project / "photos").mkdir(parents=True)
        (tmp_path / project / "photos/1.jpg").write_text(project)
    monkeypatch.chdir(tmp_path / "B")


def project_of(path, text, is_ours=False):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    if is_ours:
        with written(Output(Path(path), "scores")) as draft:
            draft.write_text(text)
    else:
        Path(path).write_text(text)
    (photo,) = locate_photos(read_table(path), "file")
    return photo and photo.read_text()


@pytest.mark.parametrize("is_ours", [True, False])
def test_paths_start_at_the_table_and_never_at_the_current_folder(is_ours):
    assert project_of("../A/scores.csv", SCORES, is_ours) == "A"
    with_path = "file,face,box_left,photo_path\nphotos/1.jpg,1,0,../../photos/1.jpg\n"
    assert project_of("../A/out/deep/sets.csv", with_path, is_ours) == "A"
    shutil.rmtree("../A/photos")
    assert project_of("../A/scores.csv", SCORES, is_ours) is None


def test_a_table_that_was_saved_again_in_another_folder_still_finds_its_photos():
    assert project_of("../A/tables/best.csv", SCORES) == "A"
    assert project_of("../A/best.csv", "file,photo_path\nphotos/1.jpg,../photos/1.jpg\n") == "A"
    assert project_of("results/deep/scores.csv", SCORES) == "B"
    assert project_of("../Desktop/mine.csv", "file,condition\nphotos\\1.jpg,high\n") == "B"


def test_a_changed_table_whose_photos_are_gone_takes_no_others():
    sets = "file,photo_path\nphotos/1.jpg,../../A/photos/1.jpg\n"
    assert project_of("matched/sets.csv", sets) == "A"
    shutil.rmtree("../A")
    assert project_of("matched/sets.csv", sets) is None


def test_a_doubt_between_two_places_stops_the_command():
    shutil.copytree("../A/photos", "pilot/photos")
    assert project_of("pilot/scores.csv", SCORES, is_ours=True) == "A"
    with pytest.raises(InputError, match=r"could mean pilot/photos/1\.jpg or photos/1\.jpg"):
        project_of("pilot/edited.csv", SCORES)
    with pytest.raises(InputError, match=r"the photo is '2\.jpg', but photo_path leads to"):
        project_of("out/sets.csv", "file,photo_path\n2.jpg,../photos/1.jpg\n")


def test_a_selection_finds_its_photos_by_their_content():
    def selection(project):
        code = checksum(Path(f"../{project}/photos/1.jpg"))
        return f"file,face,box_left,photo_checksum\nphotos/1.jpg,1,0,{code}\n"

    assert project_of("../Downloads/selection.csv", selection("B")) == "B"
    assert project_of("../Downloads/selection.csv", selection("A")) is None
    assert project_of("../A/selection.csv", selection("B")) == "B"


def test_the_column_of_photos_is_not_guessed_among_several():
    assert photo_column(read_table(pd.DataFrame({"mask": ["m.png"], "file": ["7"]}))) == "file"
    with pytest.raises(InputError, match="left, right could name the photos"):
        photo_column(read_table(pd.DataFrame({"left": ["a.png"], "right": ["b.png"]})))


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["photos/a.jpg", "../other/b.jpg"], ["photos/a.jpg", "../other/b.jpg"]),
        (["/home/jane/lab/x/a.jpg", "/home/jane/lab/y/a.jpg"], ["lab/x/a.jpg", "lab/y/a.jpg"]),
        (["/home/jane/a.jpg", "/data/b.jpg"], ["a.jpg", "data/b.jpg"]),
    ],
)
def test_names_that_are_passed_on_do_not_name_the_user(labels, names, monkeypatch):
    monkeypatch.setenv("HOME", "/home/jane")
    assert shareable_names(labels) == names
