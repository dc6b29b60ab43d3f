"""The reader of labs' exports: each layout, each program, and each question that it asks."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from face_impressions.cli import main
from face_impressions.config.own_data import Reading
from face_impressions.errors import InputError
from face_impressions.photos.labels import PhotoIndex
from face_impressions.ratings.export import rating_in
from face_impressions.ratings.reader import ratings_of, read_ratings
from face_impressions.ratings.scale_guessing import narrowest_scale
from toy import SHARED

EXPORTS = Path(__file__).with_name("exports")
AMFD = SHARED / "data/amfd"
# The options that the first answer to each case's question adds.
ASKED = {
    "faces-and-bodies-pooled": ["--where", "type=face"],
    "gorilla": ["--where", "zone type=response_slider_endValue"],
    "missing-code-nine": ["--missing=9"],
    "norms-with-counts": ["--where", "ftype=0"],
    "two-folders-one-name": ["--where", "photo=neutral/*"],
}
IDS = [f"{number:03d}" for number in range(1, 41)]
PHOTOS = [f"{name}_a" for name in IDS]
INDEX = pd.MultiIndex.from_product(
    [IDS, range(1, 13), ["bold", "kind"]], names=["face", "rater", "trait"]
)
rng = np.random.default_rng(0)
TRUTH = np.broadcast_to(rng.normal(4, 1.2, (40, 1, 2)), (40, 12, 2)).ravel()
TRIALS = pd.Series(rng.normal(TRUTH).round().clip(1, 7).astype(int), INDEX, name="rating")
TRIALS = TRIALS.reset_index()
MEANS = TRIALS.pivot_table("rating", "face", "trait")
SDS = TRIALS.pivot_table("rating", "face", "trait", "std")
KIND = TRIALS.query("trait == 'kind'").drop(columns="trait")
WIDE = KIND.pivot_table("rating", "rater", "face").astype(int)


def spread(name, index=("rater",), columns=("face", "trait")):
    table = TRIALS.pivot_table("rating", list(index), list(columns))
    return table.set_axis([name.format(*each) for each in table.columns], axis=1).reset_index()


LAYOUTS = {
    "trials": TRIALS.assign(rt=rng.integers(1, 900, len(TRIALS)), rater_sex="f"),
    "numbers for IDs": TRIALS.assign(face=TRIALS.face.astype(float)),
    "file names": TRIALS.assign(face="stimuli\\" + TRIALS.face + "_A.JPG"),
    "tags": TRIALS.assign(face='<img src="https://x.org/' + TRIALS.face + '_a.png?v=2">'),
    "questions": TRIALS.assign(trait="How " + TRIALS.trait + " does this person look?"),
    "a column a trait": TRIALS.pivot_table("rating", ["rater", "face"], "trait")
    .reset_index()
    .assign(age=lambda table: table.rater + 20, width=lambda table: table.face.astype(int) * 3),
    "a row a rater": TRIALS.pivot_table("rating", ["rater", "trait"], "face")
    .add_prefix("X")
    .reset_index(),
    "trait after photo": spread("{}_a_{}"),
    "trait before photo": spread("{1}.{0}_a"),
    "a column a rater": TRIALS.pivot_table("rating", ["face", "trait"], "rater")
    .add_prefix("R")
    .reset_index(),
    "rater and trait": spread("{}_rater{}", ["face"], ["trait", "rater"]),
    "means": MEANS.assign(n=40, kind_sd=2.0).reset_index(),
    "means with row names": MEANS.reset_index(names=""),
    "long means": MEANS.stack().reset_index(name="mean"),
    "norms": MEANS.add_suffix("Mean").join(SDS.add_suffix("SD")).assign(N=12).reset_index(),
}
SAVED = {
    "r.csv": lambda table, path: table.to_csv(path, index=False),
    "r.txt": lambda table, path: table.to_csv(path, sep=";", decimal=",", index=False),
    "r.tsv": lambda table, path: table.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "r.xlsx": lambda table, path: table.to_excel(path, index=False, startrow=2),
    "r.json": lambda table, path: table.to_json(path, orient="records"),
    "r.parquet": lambda table, path: table.to_parquet(path),
}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(table, name="r.csv", photos=PHOTOS, **options):
    """`table` is a data frame, text, or a mapping from file names to those."""
    files = table if isinstance(table, dict) else {name: table}
    for file, each in files.items():
        Path(file).parent.mkdir(exist_ok=True)
        if isinstance(each, str):
            Path(file).write_text(each)
        else:
            SAVED["r" + Path(file).suffix](each, file)
    return ratings_of([*map(Path, files)], photos and PhotoIndex(photos), Reading(**options))


def assert_means(ratings, *traits, names=None):
    assert ratings.traits == (names or list(traits))
    np.testing.assert_allclose(ratings.mean, MEANS[list(traits)])


@pytest.mark.parametrize("case", sorted(path.name for path in EXPORTS.iterdir()))
def test_each_export_gives_its_true_means_or_the_command_that_does(case):
    for name in (EXPORTS / case / "images.txt").read_text().split():
        Path("photos", name).parent.mkdir(parents=True, exist_ok=True)
        Path("photos", name).touch()
    table = next((EXPORTS / case).glob("ratings.*"))
    command = ["ratings", str(table), "--images", "photos", "--out", "means.csv"]
    if case in ASKED:
        with pytest.raises(SystemExit) as stop:
            main(command)
        command += ASKED[case]
        assert shlex.split(str(stop.value).splitlines()[2]) == ["impressions", *command]
        assert not Path("means.csv").exists()
    main(command)
    means = pd.read_csv("means.csv").sort_values("trait", kind="stable")
    expected = pd.read_csv(EXPORTS / case / "expected.csv").sort_values("trait", kind="stable")
    assert list(means) == ["stimulus", "trait", "mean", "sd", "n"]
    assert list(means.trait) == list(expected.trait)
    np.testing.assert_allclose(means["mean"], expected["mean"], atol=1e-4)
    # Our own table is a table of norms.
    pd.testing.assert_frame_equal(
        read_ratings("means.csv").means(), read_ratings("means.csv", "photos").means()
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_means_with_or_without_photos(layout):
    assert_means(read(LAYOUTS[layout]), "bold", "kind")
    assert_means(read(LAYOUTS[layout], photos=None), "bold", "kind")


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("layout", ["numbers for IDs", "a row a rater", "norms"])
def test_every_format_gives_the_same_means(layout, name):
    assert_means(read(LAYOUTS[layout], name), "bold", "kind")


def test_norms_give_the_sds_counts_and_ceiling_of_their_trials():
    trials, norms = read(TRIALS.drop(columns="rater")), read(LAYOUTS["norms"])
    for figure in ("sd", "count", "ceiling"):
        np.testing.assert_allclose(getattr(norms, figure), getattr(trials, figure))
    errors = MEANS.join((SDS / 12**0.5).add_suffix("_se")).assign(n=12)
    np.testing.assert_allclose(read(errors.reset_index()).sd, SDS)
    two_rows = pd.concat({"M": MEANS, "SD": SDS}, axis=1).swaplevel(axis=1).sort_index(axis=1)
    body = two_rows.to_csv(header=False)
    np.testing.assert_allclose(read("Photo,Bold,,Kind,\n,M,SD,M,SD\n" + body).sd, SDS)


def test_two_scales_of_one_width_stay_apart():
    scale = read_ratings(EXPORTS / "two-scales-same-width/ratings.csv").scale
    assert scale.T.tolist() == [[0, 6], [-3, 3]]


def test_a_folder_of_participants_leaves_out_and_names_what_is_no_participant():
    files = {f"d/p{n}.csv": each.drop(columns="rater") for n, each in TRIALS.groupby("rater")}
    read(files)
    Path("d/p13.csv").write_text("face,trait,rating\n")
    Path("d/p1 copy.csv").write_bytes(Path("d/p1.csv").read_bytes())
    Path("d/p1.log").touch()
    for _ in range(2):  # the second time, our own output lies among them
        main(["ratings", "d", "--out", "d/means.csv"])
    ratings = read_ratings("d")
    assert_means(ratings, "bold", "kind")
    assert list(ratings.reliability().raters) == [12, 12]
    assert all(name in ratings.summary() for name in ("p13.csv", "p1 copy.csv", "p1.log"))
    stacked, apart = (read_ratings(EXPORTS / "psychopy" / n) for n in ("ratings.csv", "data"))
    pd.testing.assert_frame_equal(stacked.reliability(), apart.reliability())


def test_files_or_sheets_may_be_traits():
    by_trait = {trait: each.drop(columns="trait") for trait, each in TRIALS.groupby("trait")}
    assert_means(read({f"study1_{t}.csv": each for t, each in by_trait.items()}), "bold", "kind")
    unknown = {"mutig.csv": by_trait["bold"], "nett.csv": by_trait["kind"]}
    with pytest.raises(InputError, match=r"the file splits.*--trait-column '\(file\)'"):
        read(unknown)
    assert_means(read(unknown, trait_column="(file)"), "bold", "kind", names=["mutig", "nett"])
    with pd.ExcelWriter("r.xlsx") as book:
        for trait, each in by_trait.items():
            each.to_excel(book, sheet_name=trait.title(), index=False)
    with pytest.raises(InputError, match="give --sheet Bold"):
        read_ratings("r.xlsx")
    assert_means(read_ratings("r.xlsx", sheets="kind", trait="kind"), "kind")
    assert_means(read_ratings("r.xlsx", sheets=["bold", "kind"]), "bold", "kind")


def qualtrics(names, questions, values):
    """Add a preview, an unfinished response and a questionnaire to twelve whole responses."""
    fields = {"StartDate": "Start Date", "Status": "Response Type", "Finished": "Finished"}
    fields |= {"ResponseId": "Response ID"} | {
        f"bfi_{n}": f"I am - {'ab' * n}" for n in range(1, 45)
    }
    rows = [["2024-01-01", "IP Address", "True", f"R_{n}", *[3] * 44] for n in range(14)]
    rows[12][1], rows[13][2] = "Survey Preview", "False"
    answers = [*np.asarray(values).tolist(), *[[1] * len(names)] * 2]
    header = [*fields, *names]
    ids = [json.dumps({"ImportId": name}) for name in header]
    body = [row + each for row, each in zip(rows, answers, strict=True)]
    return pd.DataFrame([[*fields.values(), *questions], ids, *body], columns=header)


def test_qualtrics_loops_are_named_by_their_questions_and_timers_are_left_out():
    values = TRIALS.pivot_table("rating", "rater", ["face", "trait"]).astype(int)
    # The loop's number is not the photo's.
    names = [f"{41 - int(face)}_Q{3 + (trait == 'kind')}" for face, trait in values.columns]
    questions = [f"{face}_a.jpg - How {trait} is this face?" for face, trait in values.columns]
    names += [f"{n}_Q9_Page Submit" for n in range(1, 41)]
    questions += [f"{face}_a.jpg - Timing - Page Submit" for face in IDS]
    cells = np.hstack([values.replace({1: "1 - Not at all", 7: "Very (7)"}), np.ones((12, 40))])
    for photos in (PHOTOS, None):
        ratings = read(qualtrics(names, questions, cells), photos=photos)
        assert_means(ratings, "bold", "kind")
    assert "1 that are previews" in ratings.summary()
    assert read(qualtrics(names, questions, cells), where="finished=*").count.max() == 13


def test_qualtrics_questions_that_name_no_photo_need_a_table_of_names():
    table = qualtrics([f"Q{n}" for n in range(3, 43)], ["How kind?"] * 40, WIDE)
    with pytest.raises(InputError, match="--names"):
        read(table, photos=[f"face-{name}" for name in IDS])
    key = pd.DataFrame({"question": [f"Q{n}" for n in range(3, 43)], "photo": PHOTOS})
    key.to_csv("key.csv", index=False)
    assert_means(read(table, names="key.csv", trait="kind"), "kind")


def test_qualtrics_legacy_headers_and_choice_text():
    table = qualtrics(PHOTOS, ["How kind?"] * 40, WIDE).drop(index=1)
    table.iloc[0, :4] = ["StartDate", "Status", "Finished", "ResponseID"]
    table.columns = ["V8", "V7", "V10", "V1", *table.columns[4:]]
    assert_means(read(table, trait="kind"), "kind")
    worded = qualtrics(PHOTOS, ["How kind?"] * 40, WIDE.map(lambda n: "Very" if n > 3 else "Not"))
    with pytest.raises(InputError, match="numeric values, not choice text"):
        read(worded)


def jspsych_session(trials, rater):
    """The mask is an image, photo 099 is not in the folder, and a questionnaire comes last."""
    screens = [{"trial_type": "html-button-response", "stimulus": "Welcome", "response": 0}]
    rated = trials.query(f"rater == {rater}").pivot_table("rating", "face", "trait")
    rated.loc["099"] = 7
    for face, row in rated.sample(frac=1, random_state=rater).iterrows():
        screens += [
            {"trial_type": "html-keyboard-response", "stimulus": f"<img src='i/{face}_a.jpg'>"},
            {"trial_type": "image-keyboard-response", "stimulus": "i/mask.png", "response": None},
            {"trial_type": "survey-likert", "response": {"Q0": row.bold, "Q1": row.kind}},
        ]
    screens.append({"trial_type": "survey-likert", "response": {"Q0": 1, "age": 30}})
    return [each | {"trial_index": number} for number, each in enumerate(screens)]


def test_jspsych_ratings_go_to_the_photo_before_them_and_to_no_other():
    sessions = [json.dumps(jspsych_session(TRIALS, rater)) for rater in range(1, 13)]
    ratings = read("\n".join(sessions), "results.txt")
    assert_means(ratings, "bold", "kind", names=["q0", "q1"])
    assert ratings.notes["Rated, but without a photo"] == ["i/099_a.jpg"]
    assert list(ratings.reliability().raters) == [12, 12]
    assert "counted from 0" in ratings.summary()


def test_jspsych_prompts_and_key_codes():
    table = TRIALS.assign(
        trial_type="html-keyboard-response",
        trial_index=range(len(TRIALS)),
        stimulus="<img src='" + TRIALS.face + "_a.jpg'><p>How " + TRIALS.trait + " is this?</p>",
        key_press=TRIALS.rating + 48,
    ).drop(columns=["face", "trait", "rating"])
    with pytest.raises(InputError, match=r"If each is a trait, give --trait-column '\(prompt\)'"):
        read(table)
    assert_means(read(table, trait_column="(prompt)"), "bold", "kind")


def test_two_questions_that_the_export_does_not_name_are_told_apart_by_their_order():
    with pytest.raises(InputError, match=r"more than once.*--trait-column '\(repeat\)'"):
        read(table := TRIALS.drop(columns="trait"))
    assert_means(read(table, trait_column="(repeat)"), "bold", "kind", names=["1", "2"])
    assert_means(read(table, where="(repeat)=2", trait="kind"), "kind")
    assert read(table, ignored_columns="(repeat)").count.min() == 24
    assert_means(read(pd.concat([KIND, KIND]), trait="kind"), "kind")


def test_psychopy_components_name_the_traits():
    table = LAYOUTS["a column a trait"].rename(columns={"bold": "bold_slider.response"})
    table["kind_key.keys"] = "['num_" + table.pop("kind").astype(int).astype(str) + "']"
    table = table.assign(
        **{"trials.thisN": range(len(table)), "go.keys": "space", "iti": table.index}
    )
    assert_means(read(table), "bold", "kind")


def test_psychopy_loops_may_each_have_their_own_columns():
    def loop(name, rows):
        columns = {f"{name}_photo": rows.face + "_a.jpg", f"{name}_slider.response": rows.rating}
        return pd.DataFrame(columns | {f"{name}.thisN": rows.index, "participant": rows.rater})

    loops = [loop(trait, rows) for trait, rows in TRIALS.groupby("trait")]
    assert_means(read(pd.concat(loops)), "bold", "kind")
    practice = loops[1][:5].rename(columns={"kind.thisN": "warmup.thisN"})
    with pytest.raises(InputError, match=r"'\(loop\)' splits .* 'warmup'"):
        read(pd.concat([practice, *loops]))
    assert_means(read(pd.concat([practice, *loops]), where="(loop)!=warmup"), "bold", "kind")


def test_a_loop_number_is_no_photo_where_the_survey_suggests_otherwise():
    names = [f"{number}_Q{block}" for block in (5, 9) for number in range(1, 21)]
    with pytest.raises(InputError, match="same question in different loops"):
        read(qualtrics(names, ["How kind?"] * 40, WIDE))
    names = [f"{n}_Q5" for n in range(1, 41)] + [f"shown{n}" for n in range(1, 41)]
    cells = np.hstack([WIDE, [[f"{name}.jpg" for name in PHOTOS[::-1]]] * 12])
    with pytest.raises(InputError, match="number 1 may not be photo 1"):
        read(qualtrics(names, ["How kind?"] * 80, cells))


def test_columns_named_after_raters_are_asked_about():
    table = WIDE.T.set_axis([f"{letter}na" for letter in "abcdefghijkl"], axis=1).reset_index()
    with pytest.raises(InputError, match="could be raters or traits"):
        read(table)
    assert_means(read(table, trait="kind"), "kind")


@pytest.mark.parametrize(
    "text",
    [
        '"bold" "kind"\n' + MEANS.to_csv(sep=" ", header=False, quoting=2),
        "Norms,,\n,,\n,R001,R002\nModel,Bold,Kind\n,12,12\n" + MEANS.to_csv(header=False),
        "face,bold,kind\n099,NA,NA\n" + MEANS.to_csv(header=False),
        MEANS[:20].to_csv() + MEANS[20:].to_csv(),
    ],
    ids=["R's write.table", "titles and codes", "no numbers at first", "joined files"],
)
def test_the_header_is_found_among_other_rows(text):
    assert_means(read(text), "bold", "kind")


def test_gorilla_task_builder_2_asks_about_moves_of_the_slider():
    names = {"rater": "Participant Private ID", "rating": "Response", "face": "Spreadsheet: image"}
    final = TRIALS.rename(columns=names | {"trait": "Spreadsheet: trait"})
    kinds = {"action": final.assign(Response=4), "response": final}
    kinds["continue"] = final.assign(Response="Next")
    table = pd.concat(kinds, names=["Response Type"]).reset_index(0)
    with pytest.raises(InputError, match="To use only 'response'"):
        read(table)
    assert_means(read(table, where="Response.Type=response"), "bold", "kind")


def test_spss_labels_and_declared_missing_values():
    table = pd.concat([TRIALS, TRIALS.assign(rating=9, rater=99)])
    table["trait"] = table.trait.map({"bold": 1, "kind": 2})
    labels = {"trait": {1: "Bold", 2: "Kind"}, "rating": {1: "Not at all", 7: "Very"}}
    pyreadstat.write_sav(
        table, "r.sav", variable_value_labels=labels, missing_ranges={"rating": [9]}
    )
    assert_means(read_ratings("r.sav"), "bold", "kind")
    assert_means(read_ratings("r.sav", where="trait=kind"), "kind")


def test_an_error_cell_in_a_workbook_is_reported():
    table = KIND.astype(object)
    table.iloc[3, 2], table.iloc[5, 2] = "#DIV/0!", "=1+1"
    ratings = read(table, "r.xlsx")
    assert ratings.notes["Error cells"] == [
        "#DIV/0! in rating (r.xlsx, line 7)",
        "#UNCALCULATED! in rating (r.xlsx, line 9)",
    ]
    assert ratings.count[0, 0] == 10


@pytest.mark.parametrize("label", ["Mean", "Total", "", "Mittelwert"])
def test_a_row_of_totals_is_no_rater(label):
    table = WIDE.rename(index="p{}".format).astype(float)
    table.loc[label] = WIDE.mean().round(2)
    assert_means(read(table.reset_index(), trait="kind"), "kind")


def test_what_is_left_out_is_counted_and_named():
    wide = WIDE.add_prefix("X").drop(columns="X007").assign(X099=4, rater_age=30).astype(object)
    wide.iloc[0, :4] = ["NA", "", "-99", "skipped"]
    said = read(wide.reset_index(), missing=[-99, "Skipped"]).summary()
    assert "Read 464 ratings of 39 photos" in said
    assert "2 cells hold a --missing code" in said
    assert "Rated, but without a photo (1): X099." in said
    assert "Photos without a rating (1): 007_a." in said
    assert "they name no photo (1): rater_age." in said


def test_repeats_and_raters_of_two_sexes_are_averaged_without_a_question():
    table = pd.concat([TRIALS.assign(block=1), TRIALS.assign(block=2)])
    ratings = read(table.assign(sex=table.rater % 2, list=table.rater % 3))
    assert_means(ratings, "bold", "kind")
    assert "960 ratings repeat" in ratings.summary()
    np.testing.assert_allclose(ratings.ceiling, read(TRIALS).ceiling)


BY_OTHER_RATERS = TRIALS.assign(rater=TRIALS.rater + 100 * (TRIALS.trait == "kind"))


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (TRIALS.replace({"rating": {3: -99}}), {}, "-99 lies far from the other ratings"),
        (TRIALS.replace({"rating": {3: 33}}), {}, "33 lies far"),
        (TRIALS.replace({"rating": {3: "tree"}}), {}, r"line \d+: rating is 'tree', not a number"),
        (TRIALS, {"scale": (1, 5)}, r"line \d+: \w+ is 6, outside the scale of 1 to 5"),
        (TRIALS.rename(columns={"trait": "task"}), {}, "give --trait-column task"),
        (
            BY_OTHER_RATERS.assign(x=1 * (TRIALS.trait == "kind")).drop(columns="trait"),
            {},
            "the column 'x' splits",
        ),
        (pd.concat([KIND.assign(x="a"), KIND[:24].assign(x="practice")]), {}, "'x' splits"),
        (pd.concat([MEANS.assign(x=0), MEANS.assign(x=1)]).reset_index(), {}, "'x' splits"),
        (pd.concat([MEANS, MEANS[:1] + 1]).reset_index(), {}, "line 42: '001' has a row already"),
        (
            TRIALS.assign(left=TRIALS.face + "_a", right=TRIALS.face[::-1].values + "_a"),
            {},
            "could name the photos",
        ),
        (TRIALS.assign(face="q" + TRIALS.face), {}, "neither a column nor the header"),
        (
            WIDE.add_prefix("m").reset_index(),
            {"photos": [f"f{n}" for n in IDS]},
            "neither a column",
        ),
        (TRIALS.assign(score=TRIALS.rating + 1), {}, "rating, score could hold the ratings"),
        (TRIALS.assign(face=TRIALS.face.mask(TRIALS.face.duplicated())), {}, "cells are merged"),
        (WIDE.T.assign(mean=MEANS.bold).reset_index(), {}, "mean, 1, 2, .* could hold the ratings"),
        (TRIALS, {"identity_column": "who"}, "no column 'who'"),
        (TRIALS, {"identity_column": "rater"}, "gives several people for the photo"),
        (TRIALS, {"where": "trait=warm"}, "no row has 'warm'.*'bold', 'kind'"),
        (TRIALS.replace({"trait": {"kind": ""}}), {}, "line 3: trait is empty"),
        (MEANS.reset_index(), {"trait": "warm"}, "--trait names one trait"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(table, options, message):
    with pytest.raises(InputError, match=rf"r\.csv.*{message}"):
        read(table, **options)


def test_photos_are_chosen_by_a_pattern_or_paired_with_a_column():
    photos = [f"{kind}{'FM'[name > '020']}-{name}" for kind in "NS" for name in IDS]
    table = pd.concat([MEANS.assign(FType=0), (MEANS + 1).assign(FType=1)]).reset_index()
    with pytest.raises(InputError, match=r"--photos 'ftype=0:N\*' 'ftype=1:S\*'"):
        read(table, photos=photos)
    both = ratings_of(
        [Path("r.csv")], PhotoIndex(photos), Reading(photos=["ftype=0:N*", "ftype=1:S*"])
    )
    np.testing.assert_allclose(both.mean, np.vstack([MEANS, MEANS + 1]))
    neutral = ratings_of([Path("r.csv")], PhotoIndex(photos), Reading(photos="N*", where="ftype=0"))
    assert_means(neutral, "bold", "kind")


@pytest.mark.skipif(not AMFD.exists(), reason="needs the AMFD")
def test_the_amfd_norms_need_one_option():
    ratings = read_ratings(
        AMFD / "AMFD_norms.csv", AMFD / "images", photos=["ftype=0:N*", "ftype=1:S*"]
    )
    means = ratings.means().set_index(["stimulus", "trait"])
    assert (len(ratings.stimuli), len(ratings.traits)) == (219, 15)
    assert means.loc["NF-1001", "dominant"].tolist() == [3.27, 1.58, 51]


@pytest.mark.parametrize(
    ("cell", "number"),
    [("7 - Very much", 7), ("Not at all (1)", 1), ("−3", -3), ("4,5", 4.5), ("['5']", 5),
     ("Very\n7", 7), ("3 or 4", np.nan), ("4-May", np.nan), ("Mar 5", np.nan), ("f01", np.nan),
     ("inf", np.nan)],
)  # fmt: skip
def test_a_number_is_taken_from_its_label_only_where_it_is_plain(cell, number):
    np.testing.assert_equal(rating_in(cell), number)


@pytest.mark.parametrize(
    ("values", "scale"),
    [([1, 2, 3, 4, 5, 6], (1, 6)), ([2.5, 6.1], (1, 7)), ([-2.5, 1], (-3, 3)), ([18, 70], (0, 100)),
     ([400, 800], (300, 900))],
)  # fmt: skip
def test_scales(values, scale):
    assert narrowest_scale(np.array(values)) == scale


@pytest.mark.parametrize("name", ["r.xlsx", "r.sav", "r.parquet", "r.zip", "r.json", "r.csv"])
def test_a_damaged_file_is_named(name):
    Path(name).write_bytes(b'[{"a": \x00\x81 PK')
    with pytest.raises(InputError, match=name):
        read_ratings(name)


def test_the_command_replaces_only_its_own_output():
    read(TRIALS)
    Path("mine.csv").write_text("mine")
    for out, message in (("mine.csv", "--force"), ("r.csv", "an input cannot")):
        with pytest.raises(SystemExit, match=message):
            main(["ratings", "r.csv", "--out", out])
    assert Path("mine.csv").read_text() == "mine"
    main(["ratings", "r.csv", "--out", "mine.csv", "--force", "--reliability", "icc.csv"])
    assert list(pd.read_csv("icc.csv").trait) == ["bold", "kind"]
