"""What `impressions match` takes from a lab's own tables, and from the names of the photos."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from face_impressions import InputError, match_faces
from face_impressions.cli import main

TRAITS = ["warm", "attractive", *(f"other{n}" for n in range(20))]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scores_of(names, each=1, seed=0):
    """Photos come in runs of `each`, which show one person and so score alike."""
    rng = np.random.default_rng(seed)
    people = rng.normal(size=(len(names) // each, len(TRAITS))).repeat(each, axis=0)
    scores = pd.DataFrame(people + rng.normal(0, 0.4, people.shape), columns=TRAITS)
    return scores.add_prefix("perceived_").assign(file=names, face=1, status="ok")


def test_a_labs_own_values_reach_the_sets_as_typed():
    scores = scores_of([f"photos/{sex}/{n:03}.jpg" for sex in ("men", "women") for n in range(20)])
    info = pd.DataFrame({"photo": scores.file.str[7:-4], "sex": ["M"] * 20 + ["F"] * 20})
    info = info.assign(code=20240103 + info.index, glasses=["None", "Round"] * 20, room="007")
    info.assign(weight=0.123456789, raters="1,200").to_csv("info.csv", index=False)
    scores.to_csv("scores.csv", index=False)
    main(["match", "scores.csv", "--contrast", "warm", "--with", "info.csv", "-n", "8"])
    sets = pd.read_csv("matched/sets.csv", dtype=str, keep_default_na=False)
    expected = info.astype(str).set_index(scores.file).loc[sets.file].drop(columns="photo")
    assert sets[list(expected)].to_numpy().tolist() == expected.to_numpy().tolist()
    assert (set(sets.weight), set(sets.raters)) == ({"0.123456789"}, {"1200"})
    with pytest.raises(InputError, match="no column names the photos"):
        match_faces(scores[20:], "warm", n=3, with_tables=info[:20].assign(order=range(20)))


@pytest.mark.parametrize("traits", [["attractive"], ["attractive", "kind"]])
def test_a_labs_means_go_before_the_models_scores(traits):
    scores = scores_of([f"photos/f{n}.jpg" for n in range(120)])
    index = pd.MultiIndex.from_product(
        [[f"f{n}" for n in range(120)], traits], names=["stimulus", "trait"]
    )
    means = pd.DataFrame({"mean": np.random.default_rng(1).normal(4, 1, len(index)), "n": 9}, index)
    design = match_faces(scores, "warm", match="attractive", n=8, with_tables=means.reset_index())
    own = means["mean"].xs("attractive", level="trait")
    chosen = own[design.sets.file.str[7:-4]].groupby(design.sets.set.to_numpy()).mean()
    assert np.ptp(chosen) <= 0.0501 * own.std()
    assert "From --with: attractive." in design.summary()
    assert "as --with has no such column: perceived warm." in design.summary()


@pytest.mark.parametrize("people", [16, 60])
@pytest.mark.parametrize("pattern", ["{n:03}_0{shot}.jpg", "{view}/{n}.jpg", "{view}-{n}.jpg"])
def test_file_names_keep_a_person_out_of_a_second_set(pattern, people):
    views = list(enumerate(["neutral", "smiling"]))
    names = [pattern.format(n=n, shot=s, view=v) for n in range(people) for s, v in views]
    scores = scores_of(names, each=2).assign(perceived_warm=[0, 1] * people)
    design = match_faces(scores, "warm", n=people // 2)
    assert len({names.index(name) // 2 for name in design.sets.file}) == people
    assert f"these photos show {people} people" in design.summary()
    assert len(match_faces(scores, "warm", n=people, different_people=True).sets) == 2 * people


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("pattern", ["{sex}{n:02}.jpg", "{sex}/{n}.jpg"])
def test_a_number_that_two_people_share_links_nobody(pattern, seed):
    names = [pattern.format(sex=sex, n=n) for n in range(40) for sex in "fm"]
    assert "By their names" not in match_faces(scores_of(names, seed=seed), "warm", n=3).summary()


def test_gaps_between_groups_and_from_the_pool_are_named():
    scores = scores_of([f"{n}.jpg" for n in range(120)]).assign(lab=["a", "b"] * 60)
    scores["perceived_attractive"] += 3 * (scores.lab == "a")
    summary = match_faces(scores, "warm", by="lab", n=6).summary()
    assert "The groups differ most in perceived attractive (" in summary
    # Only one lab has old faces, so sets that are alike in age take none.
    scores["perceived_age"] = 20 + 40 * (scores.index % 4 == 0) + scores.perceived_other0
    summary = match_faces(scores, "warm", by="lab", n=6).summary()
    assert "differ from the pool in perceived age (-" in summary


def test_the_sets_lead_back_to_the_photos_of_their_own_project(monkeypatch):
    scores = scores_of([f"photos/{n}.jpg" for n in range(12)])
    for project in "AB":
        Path(project, "photos").mkdir(parents=True)
        for name in scores.file:
            Path(project, name).write_text(project)
    scores.assign(box_left=0).to_csv("A/scores.csv", index=False)
    monkeypatch.chdir("B")
    main(["match", "../A/scores.csv", "--contrast", "warm", "-n", "3"])
    sets = pd.read_csv("matched/sets.csv")
    assert sets.photo_path.tolist() == ("../../A/" + sets.file).tolist()
