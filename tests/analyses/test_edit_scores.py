"""The scores of edits, on a planted generator, and users' folders of renders."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from face_impressions import Editor, InputError
from face_impressions.analyses.demographics.edit_scores import edit_tables
from face_impressions.analyses.demographics.judging import judge_renders
from face_impressions.analyses.demographics.labels import Label, LabelledVectors
from face_impressions.analyses.demographics.page import Sources, read_judged, write_demographics
from face_impressions.analyses.demographics.render_folders import adults_alone, list_renders
from face_impressions.analyses.demographics.rendering import render_portraits
from face_impressions.analyses.demographics.space_study import study_space
from face_impressions.config.demographics import Decoding, EditScoring
from face_impressions.ratings.cells import Cells

AMOUNTS = (-3, -2, -1, -0.5, 0, 0.5, 1, 2, 3)
SETTINGS = EditScoring(attributes={"gender": ["gender"]}, held_traits=["gender"], resamples=100)


def cells(traits=("warm", "gender"), top=100):
    means = np.array([[40.0, 40], [60, 60]])
    return Cells(
        [], [*traits], means, means, means, means[0], np.array([[0, 0], [top, top]]), means[0]
    )


def planted(method="m", amounts=AMOUNTS, leak=0.2, portraits=2):
    """The trait rises 0.5 SD for each unit of amount within ±1, and 0.2 SD beyond."""
    rows = []
    for portrait, amount in [
        (portrait, amount) for portrait in range(portraits) for amount in amounts
    ]:
        level, turn = (
            0.2 * amount + 0.3 * np.clip(amount, -1, 1),
            portrait * np.pi / 2 + 0.2 * amount,
        )
        scores = np.array([50 + 10 * level, 48.5 + 10 * leak * level])
        rows.append((str(portrait), amount, scores, np.array([np.cos(turn), np.sin(turn)]), scores))
    table = pd.DataFrame(rows, columns=["portrait", "amount", "scores", "embedding", "features"])
    return table.assign(method=method, trait="warm")


def test_the_scores_of_a_planted_generator():
    renders = pd.concat([planted(), planted("m+hold", (-1, 0, 1), leak=0.05)])
    tables = edit_tables(renders, cells(), SETTINGS)
    expected = {"rises": 1, "slope": 0.5, "saturation": 0.4, "off_axis": 0.2}
    expected |= {"flips_1": 0, "flips_3": 0.5, "drift_1": 1 - np.cos(0.2)}
    expected["linearity"] = np.corrcoef(AMOUNTS, np.stack(renders.scores)[:9, 0])[0, 1] ** 2
    assert tables["edits"].loc[0, list(expected)].to_dict() == pytest.approx(expected)
    assert tables["holds"].left[0] == pytest.approx(0.25)
    steep = planted("steep").query("abs(amount) <= 2").eval("amount = amount / 2")
    both = edit_tables(pd.concat([renders, steep]), cells(), SETTINGS)["edits"]
    assert 1.3 * both.slope[0] < both.slope[1]
    assert both.drift_1[1] < 1 - np.cos(0.35)


def test_the_null_of_rising_is_a_half_for_straight_edits_and_a_sixth_for_noise():
    renders = planted(amounts=(-1, 0, 1), portraits=40)
    noisy = renders.assign(features=[*np.random.default_rng(0).normal(size=(120, 50))])
    nulls = [
        edit_tables(each, cells(), SETTINGS)["edits"].rises_null[0] for each in (renders, noisy)
    ]
    assert nulls == pytest.approx([1 / 2, 1 / 6], abs=0.05)


def test_a_render_that_was_not_made_is_no_lost_face():
    renders = planted(leak=0)
    absent = edit_tables(renders[:-1], cells(), SETTINGS)["edits"].loc[0]
    renders.at[len(renders) - 1, "scores"] = np.full(2, np.nan)
    lost = edit_tables(renders, cells(), SETTINGS)["edits"].loc[0]
    assert (absent.without_a_face, absent.flips_3, lost.without_a_face, lost.flips_3) == (
        0,
        0,
        1,
        0.25,
    )
    assert absent.saturation == lost.saturation == pytest.approx(0.4)


def test_no_render_that_looks_under_18_is_shown():
    renders = pd.DataFrame({"scores": [[17, 50], [18, 50], [np.nan, np.nan]]})
    assert adults_alone(renders, cells(("age", "gender"))).index.tolist() == [1, 2]
    assert len(adults_alone(renders, cells(("age", "gender"), top=20))) == 3


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["m/age/a_0", "m/age/a_1"], "needs the amounts -1, 0 and 1"),
        (["m/age/a_+1", "m/age/a_1.0"], "the same amount"),
        (["m/a_0"], "not named <method>"),
        (["m/kind/a_0"], "no trait 'kind'"),
    ],
)
def test_a_bad_folder_of_renders_is_named(tmp_path, names, message):
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / f"{name}.png").touch()
    with pytest.raises(InputError, match=message):
        list_renders(tmp_path, ["age"])


def test_with_no_adult_to_edit_other_renders_are_scored_and_a_users_empty_folder_is_named(tmp_path):
    folder = tmp_path / "renders"
    assert render_portraits(Editor.load(), [], folder, ["dominant"], []) == 0
    judge = SimpleNamespace(weights=SimpleNamespace(traits=cells().traits))
    judge_renders(folder, judge, None, may_be_empty=True).to_parquet(tmp_path / "judged")
    renders = pd.concat([read_judged(tmp_path / "judged", folder), planted()])
    found, expected = (edit_tables(each, cells(), SETTINGS) for each in (renders, planted()))
    pd.testing.assert_frame_equal(found["edits"], expected["edits"])
    with pytest.raises(InputError, match="no images in it"):
        judge_renders(folder, judge, None)


@pytest.mark.parametrize("show_photos", [False, True])
def test_the_page_shows_portraits_only_where_the_study_allows(tmp_path, portrait, show_photos):
    portrait.save(tmp_path / "a.jpg")
    renders, vectors = planted(amounts=(-1, 0, 1)).assign(file=tmp_path / "a.jpg"), np.eye(30)
    noise = LabelledVectors(vectors, [Label("a", "age", vectors[0])], np.arange(30))
    settings = Decoding(resamples=100, folds=2)
    found = study_space(noise, settings).tables
    tables = {name: table.assign(space="mine") for name, table in found.items()}
    tables |= edit_tables(renders, cells(), SETTINGS)
    outputs = {name: tmp_path / name for name in ("page", "figures", "tables")}
    write_demographics(
        tables, renders, cells(), Sources("a", "b", show_photos, "A lab", "CC0"), settings, outputs
    )
    assert (tmp_path / "figures/strips.png").exists() == show_photos
    page = " ".join(outputs["page"].read_text().split())
    assert ("edited from: A lab (CC0)" in page) == show_photos
    assert "can read 0 of 1 demographic measure " in page
    assert "rises steadily in 100% of portraits" in page
