import numpy as np
import pandas as pd
import pytest

from face_impressions.errors import InputError
from face_impressions.ratings.splits import make_splits
from face_impressions.ratings.trials import summarise_trials
from face_impressions.ratings.weights import rater_sd_weights
from face_impressions.tables import reading
from toy import TRAITS

TRIALS = """rating,attribute,rating_type,stimulus
10.5,warm,normal,2
20.5,warm,normal,2
29,warm,repeat,2
70,warm,normal,10
5,warm,normal,99
"""
MEANS = "stimulus,warm\n10,70\n2,20.0\n"


def summarise(folder, trials=TRIALS, means=MEANS, encoding="utf-8"):
    (folder / "trials.csv").write_bytes(trials.encode(encoding))
    (folder / "means.csv").write_bytes(means.encode(encoding))
    return summarise_trials(folder / "trials.csv", folder / "means.csv")


def test_cell_statistics_match_pandas(fresh):
    cells = summarise_trials(
        fresh.data / "attribute_ratings.zip", fresh.data / "attribute_means.csv"
    )
    trials = fresh.trials()

    def table(rows, statistic):
        return rows.pivot_table("rating", "stimulus", "attribute", statistic)[TRAITS]

    for ours, statistic in ((cells.mean, "mean"), (cells.sd, "std"), (cells.count, "count")):
        np.testing.assert_allclose(ours, table(trials, statistic))
    first = trials.query("rating_type != 'repeat'")
    expected = 1 - (table(first, "sem") ** 2).mean() / table(first, "mean").var()
    np.testing.assert_allclose(cells.ceiling, expected)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " , "),
        lambda text: text.upper(),
        lambda text: '"A title\non two lines",,\n' + text,
        lambda text: text.replace("\n", ",remark\n"),
        lambda text: text.replace(",2\n", ",2.0\n").replace("\n10,", "\n10.0,"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "Study 1, exported today\n\n" + text,
        lambda text: text.replace("\n", "\n\n,\n"),
        lambda text: text.replace("\n", ",,\n"),
        lambda text: "".join(f"{n or ''},{line}\n" for n, line in enumerate(text.splitlines())),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, saved):
    cells = summarise(tmp_path, saved(TRIALS), saved(MEANS))
    assert (cells.stimuli, cells.traits) == (["2", "10"], ["warm"])
    np.testing.assert_array_equal(cells.mean, [[20], [70]])
    np.testing.assert_array_equal(cells.count, [[3], [1]])
    assert np.isnan(cells.sd[1, 0])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"trials": TRIALS.replace("70", "170")}, "trials.csv, line 5: rating is '170'"),
        ({"trials": "title\n\n" + TRIALS.replace("70", "")}, "trials.csv, line 7: rating is ''"),
        ({"trials": TRIALS.replace("repeat", "again")}, "line 4: rating_type is 'again'"),
        ({"trials": TRIALS.replace("10.5", "10,5")}, "trials.csv: .*line 2, saw 5"),
        ({"trials": TRIALS.replace("normal,99", "normal,")}, "line 6: stimulus is empty"),
        ({"trials": ""}, "trials.csv: no header with the columns stimulus, attribute, rating"),
        ({"means": MEANS.replace("70", "71")}, r"stimulus 10 on warm \(71.00 against 70.00\)"),
        ({"means": MEANS + "3,5\n"}, r"stimulus 3 on warm \(5.00 against no trials\)"),
        ({"means": MEANS + "2,20\n"}, "more than one row for stimulus 2"),
        ({"means": "stimulus,warm,Warm\n2,1,1\n"}, "'warm' appears twice"),
        ({"means": "stimulus,a-b,a b\n2,1,1\n"}, "differ only in punctuation"),
        ({"means": "stimulus,warm\n"}, "means.csv: there are no rows"),
        ({"means": "stimulus,warm\n" + "1,1\n" * 20_001}, "at most 20,000"),
    ],
)
def test_a_bad_table_is_named_with_its_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        summarise(tmp_path, **files)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    texts = (text.replace("warm", "agréable") for text in (TRIALS, MEANS))
    assert summarise(tmp_path, *texts, encoding).traits == ["agréable"]


def test_an_archive_past_the_limit_is_refused_unopened(tmp_path, monkeypatch):
    pd.DataFrame({"a": [1] * 1000, "b": 1}).to_csv(tmp_path / "big.zip")
    monkeypatch.setattr(reading, "MAX_BYTES", 3000)
    with pytest.raises(InputError, match="at most 3,000 bytes"):
        reading.read_table(tmp_path / "big.zip", ["a"])


def test_weights_follow_the_published_formula():
    sd = np.random.default_rng(0).uniform(1, 30, (50, 4))
    expected = np.median(sd) / (sd + 1e-6)
    np.testing.assert_allclose(rater_sd_weights(sd, 0, 1e-6), expected / expected.mean())


def test_no_cell_swamps_the_loss():
    weights = rater_sd_weights(np.array([0, np.nan, 20, 20, 20, 40]), 0.25, 1e-6)
    np.testing.assert_allclose(weights / weights[2], [4, 0.5, 1, 1, 1, 0.5], rtol=1e-5)
    np.testing.assert_array_equal(rater_sd_weights(np.array([0, np.nan]), 0.25, 1e-6), [1, 1])


@pytest.mark.parametrize("seed", range(10))
def test_splits_partition_the_faces(seed):
    rng = np.random.default_rng(seed)
    faces, folds = rng.integers([80, 2], [500, 12])
    groups = np.unique(rng.integers(0, faces, faces), return_inverse=True)[1]
    splits = make_splits(groups, folds, seed)
    for split in splits.values():
        assert not set(groups[split.test]) & set(groups[split.seen])
        assert not set(groups[split.val]) & set(groups[split.train])
        assert sorted([*split.train, *split.val, *split.test]) == list(range(faces))
    tested = np.concatenate([splits[f"fold_{fold}"].test for fold in range(folds)])
    assert sorted(tested) == list(range(faces))


def test_too_few_faces_are_refused():
    with pytest.raises(InputError, match="10 folds need 30 faces; there are 29"):
        make_splits(np.arange(29), 10, 0)
