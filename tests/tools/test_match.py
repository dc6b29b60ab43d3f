"""`impressions match`."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw
from scipy.optimize import linprog

from face_impressions import InputError
from face_impressions.cli import main
from face_impressions.model.bundle import BUILT_IN, load_manifest
from face_impressions.tools.match import choice, solver
from face_impressions.tools.match.design import match_faces
from face_impressions.tools.match.problem import Constraint, Problem
from face_impressions.tools.match.search import search

FACES = 300
STUDY = Path(__file__).parents[1] / "bundle-v2"


@pytest.fixture
def scores(tmp_path, monkeypatch):
    """Warmth goes with age, with looking white and with looking happy."""
    monkeypatch.chdir(tmp_path)
    warm, age, white, twin, happy, bold = np.random.default_rng(0).normal(size=(6, FACES))
    warm = warm + 0.7 * age + 0.7 * white
    traits = {"warm": warm, "age": age, "white": white, "twin": warm + 0.02 * twin}
    traits |= {"happy": warm + happy, "bold": bold - 0.3 * warm}
    table = pd.DataFrame(
        {"file": [f"{n:03}_a.png" for n in range(FACES)], "face": 1, "status": "ok"}
    )
    table = table.join(pd.DataFrame(traits).round(4).add_prefix("perceived_")).assign(model="v7")
    table.loc[:1, ["status", "perceived_warm"]] = [["unusual", 99], ["no_face", np.nan]]
    table.to_csv("scores.csv", index=False)
    return table


@pytest.fixture
def info(scores):
    """A lab's own table, in which women look warmer and `age` also fits some of the photos."""
    rng = np.random.default_rng(1)
    is_woman = scores.perceived_warm + rng.normal(0, 2, FACES) > 0
    table = pd.DataFrame({"Age": rng.integers(18, 60, FACES), "ID": range(FACES)})
    table = table.assign(sex=np.where(is_woman, rng.choice(["F", "f"], FACES), "m"))
    table = table.assign(site=rng.integers(1, 4, FACES)).sample(frac=1, random_state=0)
    table.to_csv("info.csv", index=False)
    return table


def match(arguments):
    main(["match", *shlex.split(arguments)])
    return pd.read_csv("matched/sets.csv")


def z_means(sets, scores, trait):
    column = f"perceived_{trait}"
    return sets.groupby("set")[column].mean() / scores[column][2:].std()


@pytest.mark.parametrize("seed", range(3))
def test_the_solver_finds_the_best_of_all_choices(seed):
    contrast, other = np.random.default_rng(seed).normal(size=(2, 10))
    sets, faces = np.divmod(np.arange(20), 10)
    gains = (1 - 2 * sets) * contrast[faces]
    balance = Constraint(other[faces], np.ones((2, 1)), 0.2)
    taken = search(Problem(sets, faces, 2, gains[None], [balance]), 0, np.inf, 500).sets >= 0
    best = max(
        (contrast[high] - contrast[low]).sum()
        for high in map(list, combinations(range(10), 2))
        for low in map(list, combinations(set(range(10)) - set(high), 2))
        if abs((other[high] - other[low]).mean()) <= 0.2
    )
    assert gains @ taken == pytest.approx(best, rel=0.02)


@pytest.mark.parametrize("tolerance", [0.05, 1])
@pytest.mark.parametrize("shift", [0, 5.5, 20], ids=["easy", "few faces fit", "impossible"])
def test_a_shortlist_reaches_the_optimum_of_the_whole_pool(monkeypatch, shift, tolerance):
    monkeypatch.setattr(solver, "BATCH", 3)
    rng, cells = np.random.default_rng(0), np.arange(600) % 2
    (contrast, other), people = rng.normal(size=(2, 600)), rng.integers(60, size=600)
    gains, other = (1 - 2 * cells) * contrast / 5, other + contrast + shift * cells
    balance = Constraint(other, np.ones((2, 1)), tolerance)
    gap = (1 - 2 * cells) * other / 5
    limits = np.vstack([gap, -gap, people == np.arange(60)[:, None]]), [tolerance] * 2 + [1] * 60
    whole = linprog(-gains, *limits, [1 - cells, cells], [5, 5])
    found = solver.Programme(Problem(cells, people, 5, gains[None], [balance])).best_possible
    assert whole.success == (shift < 20)
    assert found == pytest.approx(-whole.fun if whole.success else -np.inf, abs=1e-6)


def test_an_older_processor_gives_the_same_sets_and_no_pytorch_is_needed(scores):
    """Whole-number scores make ties. A setting that a machine does not know is ignored."""
    scores.round().assign(model=load_manifest(BUILT_IN).version).to_csv("ties.csv", index=False)
    request = "ties.csv --lists 2 -n 8"
    optional = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    plain = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": " ".join(optional)}
    code = f"import sys, face_impressions.cli as c; c.main({['match', *request.split()]})"
    code += "; assert 'torch' not in sys.modules"
    # NumPy refuses to be told both what to enable and what to disable.
    inherited = {k: v for k, v in os.environ.items() if k != "NPY_ENABLE_CPU_FEATURES"}
    subprocess.run([sys.executable, "-c", code], env=inherited | plain, check=True)
    pd.testing.assert_frame_equal(pd.read_csv("matched/sets.csv"), match(request))


def test_the_sets_differ_are_balanced_and_are_shown_by_name(scores, capsys, monkeypatch):
    for name in scores.file:
        Image.new("RGB", (8, 8), "red").save(name)
    written, text = [], ImageDraw.ImageDraw.text
    monkeypatch.setattr(ImageDraw.ImageDraw, "text", lambda *a: written.append(a[2]) or text(*a))
    sets = match("scores.csv --contrast Warm --match age --match bold -n 20")
    assert sets.groupby("set").file.nunique().tolist() == [20, 20]
    assert sets.file.is_unique
    assert "000_a.png" not in set(sets.file)
    assert sets.perceived_warm[:20].min() > sets.perceived_warm[20:].max()
    balance = pd.read_csv("matched/balance.csv", index_col="trait")
    everything = scores.merge(sets[["file", "set"]])
    for trait in ("warm", "age", "bold", "white", "twin", "happy"):
        high, low = z_means(everything, scores, trait)
        assert balance.difference[f"perceived {trait}"] == pytest.approx(high - low, abs=1e-4)
    assert balance.role.tolist() == ["contrast", "matched", "matched", "held", "free", "free"]
    assert (balance.difference.abs()[1:4] < [0.0501, 0.0501, 0.2501]).all()
    assert balance.difference.iloc[0] > 1.5
    assert balance.unmatched["perceived age"] > 1
    assert set(sets.model) == set(balance.model) == {"v7"}
    assert (np.asarray(Image.open("matched/sheet.png")) == [255, 0, 0]).all(axis=2).mean() > 0.5
    assert set(sets.file) < set(written)
    printed = capsys.readouterr().out
    assert "2 left out for a status other than ok: 000_a.png, 001_a.png" in printed
    assert "The table has no gender, so the sets may differ there" in printed
    assert "The largest gaps that remain: perceived twin" in printed


@pytest.mark.parametrize(
    ("options", "held"),
    [
        ({}, {"age", "white"}),
        ({"free": "ethnicity"}, {"age"}),
        ({"free": "age"}, {"white"}),
        ({"free": "demographics"}, set()),
    ],
)
def test_demographics_are_held_unless_freed(scores, options, held):
    sets = match_faces(scores, "warm", n=15, **options).sets[["file", "set"]].merge(scores)
    assert {t for t in ("age", "white") if np.ptp(z_means(sets, scores, t)) < 0.2501} == held


def test_a_contrast_of_one_ethnicity_frees_the_others(scores):
    table = scores.assign(perceived_black=-scores.perceived_white)
    roles = match_faces(table, "black", n=10).balance.set_index("trait").role
    assert roles[["perceived white", "perceived age"]].tolist() == ["free", "held"]


def test_three_levels_are_evenly_spaced_and_apart(scores):
    sets = match("scores.csv --contrast warm --levels 3 -n 10")
    high, low, mid = z_means(sets, scores, "warm")
    assert abs(mid - (high + low) / 2) < 0.1001 < 0.5 < high - mid
    assert sets.perceived_warm.is_monotonic_decreasing
    assert np.ptp(z_means(sets, scores, "white")) < 0.2501


def test_two_contrasts_are_crossed_without_a_confound(scores):
    sets = match("scores.csv --contrast warm --contrast bold -n 8")
    assert pd.crosstab(sets.warm_level, sets.bold_level).to_numpy().tolist() == [[8, 8], [8, 8]]
    warm, bold = (
        z_means(sets, scores, trait).to_numpy().reshape(2, 2) for trait in ("warm", "bold")
    )
    for means in (warm, bold.T):
        assert np.ptp(means, axis=1).max() < 0.1001
        assert (means[0] - means[1]).min() > 1


def test_groups_get_equal_sets_at_comparable_levels_from_a_labs_columns(scores, info):
    sets = match("scores.csv --contrast warm --with info.csv --by sex --match site,age -n 6")
    own = info.set_index("ID").loc[sets.file.str[:3].astype(int)]
    assert sets.age.tolist() == own.Age.tolist()
    assert sets.set.str[0].tolist() == own.sex.str.lower().tolist() == ["f"] * 12 + ["m"] * 12
    assert np.ptp(z_means(sets, scores, "warm").to_numpy().reshape(2, 2), axis=0).max() < 0.1001
    assert (pd.crosstab(sets.set, sets.site).nunique() == 1).all()
    roles = pd.read_csv("matched/balance.csv", index_col="trait").role
    assert roles[["age", "site = 2", "perceived age"]].tolist() == ["matched", "matched", "held"]


def test_groups_far_apart_need_their_own_levels(scores):
    table = scores.assign(
        lab=np.arange(FACES) % 2, perceived_bold=scores.perceived_bold + np.arange(FACES) % 2 * 9
    )
    with pytest.raises(InputError, match=r"high and low for that group .*, add:\n  --free bold"):
        match_faces(table, "bold", by="lab", n=5)
    design = match_faces(table, "bold", by="lab", free="bold", n=5)
    assert design.balance.between_groups[0] > 1.5
    means = z_means(design.sets, table, "bold")
    gap = means["1_low"] - means["0_high"]
    assert f"Warning: the set 0_high lies {gap:.2f} SD below the set 1_low" in design.summary()
    assert f"lay {gap:.2f} SD below" in design.methods
    alike = table.assign(perceived_bold=scores.perceived_bold)
    assert "Warning" not in match_faces(alike, "bold", by="lab", free="bold", n=5).summary()


def test_a_group_keeps_its_long_number(scores):
    table = scores.assign(session=np.where(np.arange(FACES) % 2, 20240103, 20250104))
    match_faces(table, by="session", n=5).save("matched")
    written = pd.read_csv("matched/sets.csv", dtype=str)
    assert written.session.tolist() == ["20240103"] * 5 + ["20250104"] * 5


def test_groups_alone_are_a_design_and_where_selects(scores, info):
    design = match_faces(scores, by="sex", match="warm", n=8, with_tables=info, where="site!=2")
    assert design.sets.set.tolist() == ["f"] * 8 + ["m"] * 8
    assert set(design.sets.site) == {1, 3}
    assert abs(design.balance.difference[0]) < 0.0501


def test_a_person_comes_once(scores, info):
    assert match_faces(
        scores.assign(identity=np.arange(FACES) % 25), "warm", n=10
    ).sets.identity.is_unique
    twice = pd.concat([scores, scores.assign(file=scores.file.str.replace("_a", "_b"))])
    assert match_faces(twice, "warm", n=10, with_tables=info).sets.file.str[:3].is_unique


def test_other_forms_of_the_scores_give_the_same_sets(scores):
    request = "--contrast warm --match age -n 10"
    expected = match(f"scores.csv {request}")
    scores.to_parquet("a.parquet")
    scores.rename(columns=str.upper).to_csv("b.csv", sep=";", decimal=",", index=False)
    for name in ("a.parquet", "b.csv"):
        pd.testing.assert_frame_equal(match(f"{name} {request}"), expected)


def as_trials(means):
    steps = {"a": 9, "b": -9}
    ratings = means.set_index("stimulus")
    return pd.concat(
        [(ratings + steps[rater]).assign(rater=rater) for rater in steps]
    ).reset_index()


@pytest.mark.parametrize(
    "form",
    [
        lambda means: pd.concat([means, means.sum().to_frame().T.assign(stimulus="Total")]),
        lambda means: means.assign(status=means.happy[::-1].to_numpy()),
        lambda means: (
            means.assign(hair=["short", "long"] * 30)
            .iloc[:, ::-1]
            .rename(columns={"stimulus": "filename"})
        ),
        lambda means: means.set_index("stimulus").rename_axis("file"),
        as_trials,
    ],
    ids=["total row", "trait named status", "names last", "names as index", "a row a trial"],
)
def test_a_labs_ratings_are_read_in_any_form(tmp_path, form):
    ratings = np.random.default_rng(0).normal(50, 10, (60, 3)).round(1)
    means = pd.DataFrame(ratings, columns=["warm", "age", "happy"])
    means.insert(0, "stimulus", [f"f{n}.jpg" for n in range(60)])
    table = form(means)
    if table.index.name:
        table.to_parquet(path := tmp_path / "a.parquet")
    else:
        table.to_csv(path := tmp_path / "a.csv", index=False)
    design, expected = (match_faces(each, "warm", n=5) for each in (path, means))
    assert design.sets.iloc[:, 1].tolist() == expected.sets.stimulus.tolist()
    np.testing.assert_allclose(design.balance.difference[:3], expected.balance.difference)
    assert ("perceived status" in set(design.balance.trait)) == ("status" in table)


def test_no_file_of_the_user_is_replaced(scores):
    request = "scores.csv --contrast warm -n 5"
    pd.testing.assert_frame_equal(match(request), match(request))
    Path("matched/sets.csv").write_text("mine")
    with pytest.raises(SystemExit, match=r"sets\.csv: would be replaced"):
        match(request)
    assert Path("matched/sets.csv").read_text() == "mine"
    assert len(match(f"{request} --force")) == 10
    with pytest.raises(SystemExit, match="an input cannot also be an output"):
        match("matched/sets.csv --contrast warm -n 2 --force")


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("--match age,twin -n 20", "stop matching twin, .*:\n  --match age$"),
        ("--match happy,age -n 145", "faces a set, add:\n  -n 1[0-9]+"),
        ("-n 150", "take 300 different people, and the table has 298"),
        ("--match warm -n 5", "in only one of --contrast, --by and --match"),
        ("--match hapy -n 5", r"scores\.csv: no trait 'hapy'; it has .* The nearest: happy"),
        ("--by age -n 5", "--by takes categories"),
        ("--with info.csv --contrast sex -n 5", "'sex' holds text"),
        ("--with info.csv --with-key age -n 5", "has several rows"),
        ("--with info.csv --with info.csv -n 5", "another table has the column age"),
        ("--levels 9 -n 5", "2 to 5 levels"),
        ("--lists 19 -n 2", "38 sets; the most is 36"),
        ("--lists 0 -n 2", "--lists takes the number"),
        ("-n 0", "at least 2 faces"),
    ],
)
def test_a_request_that_cannot_be_met_is_explained(info, request_, message):
    with pytest.raises(SystemExit, match=message):
        match(f"scores.csv --contrast warm {request_}")
    assert not Path("matched").exists()


def test_scores_of_two_models_are_not_mixed(scores):
    with pytest.raises(InputError, match="the data frame: its scores come from the models v7, v8"):
        match_faces(scores.assign(model=["v7", "v8"] * 150), "warm", n=5)


def advice_in(text):
    """Return each piece of advice as what to do, and the options to do it with."""
    return re.findall(r"^To .*, (.+):\n  (.+)$", text, re.MULTILINE)


def outcome(arguments, capsys):
    try:
        main(["match", *shlex.split(arguments)])
    except SystemExit as error:
        return False, str(error)
    return True, capsys.readouterr().out


def hard_request(scores, seed):
    """Write a small and uneven pool. Return a request, and apart from it the option --match."""
    rng = np.random.default_rng(seed)
    table = scores.sample(rng.integers(50, 120), random_state=seed)
    site = rng.choice(["north", "south", "St. Mary's"], len(table), p=[0.47, 0.47, 0.06])
    table["perceived_warm"] += (site == "north") * rng.uniform(0, 4)
    table.assign(site=site, hair=rng.choice(list("abc"), len(table))).to_csv("t.csv", index=False)
    design = ["--contrast warm --by site", "--contrast warm,bold", "--contrast warm --lists 2"]
    matched = rng.choice(["twin", "happy", "hair", "age"], rng.integers(1, 3), replace=False)
    return f"t.csv {design[seed % 3]} -n {rng.integers(4, 16)}", f"--match {','.join(matched)}"


def test_all_advice_works_when_it_is_followed(scores, capsys, monkeypatch):
    # Shorter searches make this quick. A trial is still the beginning of a whole search.
    monkeypatch.setattr(choice, "MOST_STEPS", 100)
    monkeypatch.setattr(choice, "TRIAL_STEPS", 60)
    monkeypatch.setattr("face_impressions.tools.match.search.EVENING_STEPS", 10)
    monkeypatch.setattr("face_impressions.tools.match.design.Design.save", lambda *_: "")
    followed = set()
    for seed in range(8):
        request, matched = hard_request(scores, seed)
        worked, printed = outcome(f"{request} {matched}", capsys)
        assert worked or advice_in(printed), printed
        for action, options in advice_in(printed):
            assert action != "take out" or options == matched
            changed = {"add": f"{matched} {options}", "take out": ""}.get(action, options)
            worked, printed = outcome(f"{request} {changed}", capsys)
            assert worked, printed
            followed |= {action[:8], *shlex.split(options)}
            for _, more in advice_in(printed):
                assert outcome(f"{request} {changed} {more}", capsys)[0]
                followed.add("closing a gap")
    assert followed >= {"-n", "--tolerance", "--free", "--where", "take out", "closing a gap"}


def test_a_small_group_is_left_out_only_if_groups_remain(scores, capsys):
    sites = ["St. Mary's"] * 6 + ["north", "south"] * 147
    scores.assign(site=sites, is_new=np.arange(FACES) < 6).to_csv("t.csv", index=False)
    ((_, options),) = advice_in(outcome("t.csv --contrast warm --by site -n 20", capsys)[1])[-1:]
    assert set(match(f"t.csv --contrast warm --by site -n 20 {options}").site) == {"north", "south"}
    assert "--where" not in outcome("t.csv --contrast warm --by is_new -n 20", capsys)[1]


def test_advice_to_close_a_gap_skips_what_cannot_be_matched_and_names_the_score(scores):
    own = pd.DataFrame({"file": scores.file, "happy": np.random.default_rng(0).normal(size=FACES)})
    summary = match_faces(scores, "warm", n=10, with_tables=own).summary()
    assert "remain: perceived twin" in summary
    assert advice_in(summary) == [("add", "--match perceived_happy")]


def test_the_gaps_for_raters_are_those_of_simulated_raters(scores):
    manifest = load_manifest(BUILT_IN)
    table = scores.rename(columns={"perceived_bold": "perceived_attractive"})
    table = table.assign(model=manifest.version, height=np.arange(FACES) % 50)
    design = match_faces(table, "warm", match="attractive,happy,height", free="age", n=12)
    balance, rng = design.balance.set_index("trait"), np.random.default_rng(0)
    for trait in ("warm", "attractive"):
        r = min(each.r_low for each in manifest.real_scores if each.trait == trait)
        z = design.sets[f"perceived_{trait}"] / table[f"perceived_{trait}"][2:].std()
        ratings = r * z.to_numpy() + rng.normal(0, (1 - r**2) ** 0.5, (20_000, 24))
        gaps, row = (
            ratings[:, :12].mean(1) - ratings[:, 12:].mean(1),
            balance.loc[f"perceived {trait}"],
        )
        assert row.for_raters == pytest.approx(gaps.mean(), abs=0.01)
        beyond = (
            gaps < row.for_raters_limit if trait == "warm" else abs(gaps) > row.for_raters_limit
        )
        assert 0.02 < beyond.mean() < (0.03 if trait == "warm" else 0.055)
    summary = design.summary()
    assert f"about {balance.for_raters['perceived warm']:.1f} SD in perceived warm" in summary
    assert f"up to {row.for_raters_limit:.1f} SD in perceived attractive" in summary
    assert "does not apply to your own height" in summary


def test_nothing_is_promised_between_groups_on_a_trait_that_defines_them(scores):
    table = scores.assign(sex=["f", "m"] * 150, model=load_manifest(BUILT_IN).version)
    table["perceived_gender"] = np.arange(FACES) % 2 * 9 + scores.perceived_bold
    table = table.drop(columns=["perceived_twin", "perceived_happy", "perceived_white"])
    assert "Two sets of one group may" in match_faces(table, "warm", by="sex", n=25).summary()
    groups_alone = match_faces(table, by="sex", n=25)
    assert "Two sets may" in groups_alone.summary()
    assert not re.search("gender|nan", groups_alone.methods)


def test_an_unknown_error_is_called_unknown(scores):
    def said(table, trait="warm", **options):
        design = match_faces(table, trait, n=5, **options)
        return design.summary() + design.methods

    assert "unknown, since the accuracy of the model v7 is not at hand" in said(scores)
    unchecked = said(scores.assign(model=load_manifest(BUILT_IN).version), "bold")
    assert "unknown for perceived bold, where the model was never checked on real" in unchecked
    assert "Expect" not in unchecked
    means = scores.drop(columns=["face", "status", "model"])[2:]
    assert re.search("error does not apply.*Say here whose ratings", said(means), re.DOTALL)
    Path("cv").mkdir()
    means.to_csv("cv/predictions.csv", index=False)
    assert "own ratings" not in said("cv/predictions.csv")


def test_a_studys_model_gives_its_own_accuracy_unless_its_faces_were_synthetic(scores):
    manifest = load_manifest(STUDY)
    with pytest.raises(SystemExit, match=f"the model v7, but .* holds {manifest.version}"):
        match(f"scores.csv --contrast warm -n 5 --model {shlex.quote(str(STUDY))}")
    table = scores.assign(model=manifest.version)
    r = match_faces(table, "warm", n=5, model=STUDY).balance.model_r[0]
    assert r**2 == pytest.approx(manifest.trait_scores[0].r2_low)
    path = Path(shutil.copytree(STUDY, "of-omi"), "manifest.json")
    omi = {"provenance": load_manifest(BUILT_IN).provenance}
    path.write_text(json.dumps(json.loads(path.read_text()) | omi))
    summary = match_faces(table, "warm", n=5, model="of-omi").summary()
    assert "never checked on real photos" in summary


def test_lists_of_a_whole_pool_are_more_alike_than_lists_drawn_by_lot(scores):
    table = scores[2:62]
    design = match_faces(table, lists=3, match="warm", n=20)
    assert design.factors == ("list",)
    assert design.sets.set.tolist() == [f"list{number}" for number in design.sets.list]
    assert sorted(design.sets.file) == table.file.tolist()
    z = table.filter(like="perceived").transform(lambda column: column / column.std())
    lists = design.sets.set_index("file").list[table.file].to_numpy()

    def gaps(lists):
        means, sds = (np.ptp(z.groupby(lists).agg(each), axis=0) for each in ("mean", "std"))
        return np.r_[means[:3].mean(), sds[:3].mean(), means[3:].mean()]

    by_lot = [gaps(np.random.default_rng(seed).permutation(lists)) for seed in range(100)]
    assert (gaps(lists) < np.quantile(by_lot, 0.05, axis=0)).all()
    assert abs(design.balance.difference[0]) < 0.0501


def test_each_level_and_group_gets_equivalent_lists(scores, info):
    design = match_faces(scores, "warm", by="sex", lists=2, match="site", n=9, with_tables=info)
    sets = design.sets
    assert design.factors == ("sex", "warm_level", "list")
    assert sets.groupby([*design.factors]).file.nunique().tolist() == [9] * 8
    names = sets.sex.str.lower() + "_" + sets.warm_level + "_list" + sets.list.astype(str)
    assert sets.set.tolist() == names.tolist()
    assert sets.file.is_unique
    assert (pd.crosstab(sets.set, sets.site).nunique() == 1).all()
    warm = z_means(sets, scores, "warm").to_numpy().reshape(2, 2, 2)
    assert np.ptp(warm, axis=(0, 2)).max() < 0.1001 < 1 < (warm[:, 0] - warm[:, 1]).min()
    assert design.balance.between_lists[0] == pytest.approx(np.ptp(warm, axis=2).max())


def test_lists_are_drawn_from_the_whole_table(scores, info):
    sets = match("scores.csv --with info.csv --by sex --lists 2 -n 15")
    assert sets.set.unique().tolist() == ["f_list1", "f_list2", "m_list1", "m_list2"]
    assert np.bincount(sets.file.str[:3].astype(int) // 100).min() > 10


def test_the_methods_give_the_figures_but_no_path_or_private_value(scores, tmp_path):
    table = scores.assign(file=f"{tmp_path}/" + scores.file, clinic=["Ward A", "Ward B"] * 150)
    design = match_faces(table, "warm", match="bold", by="clinic", n=10)
    gaps = design.balance.groupby("role").difference.agg(lambda each: each.abs().max())
    for part in (
        "From a pool of 298 faces, 4 sets of 10 faces",
        "(2 groups by clinic × 2 levels of perceived warm) were chosen",
        "made by the model v7",
        f"differed by {gaps.contrast:.2f} SD in perceived warm",
        f"on perceived bold (largest difference between two sets' means: {gaps.matched:.2f} SD)",
        f"perceived white (largest difference between two sets' means: {gaps.held:.2f} SD)",
        "tabu search",
    ):
        assert part in design.methods
    assert not re.search(r"ward|/|\.csv|\.png", design.methods, re.IGNORECASE)
    assert match_faces(scores, "warm", n=5).factors == ()
