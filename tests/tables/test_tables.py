"""Reading and writing tables, so that a user's own values stay as they were."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from face_impressions import InputError, read_ratings
from face_impressions.tables.reading import read_table
from face_impressions.tables.writing import write_csv


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table_of(text):
    Path("t.csv").write_text(text)
    return read_table("t.csv")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("蓖船粳扮", "utf-8"), ("zoë", "cp1252"), ("zoë", "utf-16"), ("é", "utf-8-sig")],
)
def test_text_comes_back_as_it_was_written(name, encoding):
    Path("t.csv").write_text("a,b\n" + f"Zoë,1\n{name},2\n" * 9, encoding=encoding)
    assert read_table("t.csv").text("a").tolist() == ["Zoë", name] * 9


def test_a_name_typed_in_other_ways_is_one_category_and_none_is_a_category():
    typed = ["gêné", "Ge\u0302ne\u0301", "gêné.", "\uff47êné", "None", "NA"]
    categories = read_table(pd.DataFrame({"a": typed})).categories("a")
    assert categories.fillna("?").tolist() == ["gêné"] * 4 + ["none", "?"]


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ('mean,n\n4.5,"1,200"\n3.125,850\n', [1200, 850]),
        ('mean,n\n4.125,"1,200"\n3.125,"2,000,000"\n', [1200, 2e6]),
        ("mean;n\n4,5;1.200\n3,125;850\n", [1200, 850]),
        ("mean\tn\n4.5\t1,200\n3\t1,200.5\n", [1200, 1200.5]),
        ("mean;n\n4,5;1 200\n3,125;1\u202f200,5\n", [1200, 1200.5]),
        ("mean;n\n4,125;1,200\n3,125;8,500\n", [1.2, 8.5]),
        ("mean;n\n4.125;1.200\n3.125;8.500\n", [1.2, 8.5]),
        ('mean,n\n"4,5","1,200"\n3,"8,5"\n', [1.2, 8.5]),
        ('choices,n\n"1,3",1.200\n"2,4",8.500\n', [1.2, 8.5]),
    ],
)
def test_a_file_has_one_decimal_mark(text, counts):
    assert table_of(text).numbers("n").tolist() == counts


@pytest.mark.parametrize("text", ['mean,n\n4,"1,200"\n3,850\n', "mean;n\n4.5;1,200\n3;850\n"])
def test_a_mark_that_the_file_leaves_open_is_refused(text):
    with pytest.raises(InputError, match="line 2: n is '1,200', which could be 1200 or a fraction"):
        table_of(text).numbers("n")


def test_a_list_of_choices_does_not_make_thousands_of_means():
    with pytest.raises(InputError, match="which could be 4548 or a fraction"):
        table_of("mean\tchoices\n4.548\t1,2\n3.125\t3\n").numbers("mean")


def test_norms_with_over_a_thousand_raters_keep_their_count():
    rows = "".join(f'f{n}.jpg,{n}.5,1.25,"1,200"\n' for n in range(1, 6))
    Path("r.csv").write_text("file,warm_mean,warm_sd,warm_n\n" + rows)
    assert read_ratings("r.csv").means().n.tolist() == [1200] * 5


@pytest.mark.parametrize("first", ["anna.jpg,NA", "anna.jpg,unknown", "anna,NA", "anna,-"])
def test_a_first_row_without_a_number_is_no_header(first):
    table = table_of(f"file,warm\n{first}\nben.jpg,3\ncy.jpg,4\ndee.jpg,5\n")
    assert (list(table.columns), len(table)) == (["file", "warm"], 4)


@pytest.mark.parametrize(
    "cells",
    [["20240103", "1"], ["001", "2"], ["1.1", "1.10"], ["12E3", "4"], ["None", "1"],
     ["9" * 19, "1"], ["0.123456789", "-1"], ["+1 SD", "'=a"]],
)  # fmt: skip
def test_values_pass_through_unchanged(cells):
    write_csv(pd.DataFrame({"key": ["a", "b"], "v": cells}), Path("t.csv"))
    write_csv(
        pd.DataFrame({"key": ["a", "b"], "v": read_table("t.csv").values("v")}),
        Path("u.csv"),
        "%.15g",
    )
    assert Path("u.csv").read_text() == Path("t.csv").read_text()
    assert read_table("u.csv", ["v"]).text("v").tolist() == cells


def test_a_large_number_keeps_its_digits():
    write_csv(pd.DataFrame({"n": [20240103.0, 1 / 3]}), Path("t.csv"))
    assert Path("t.csv").read_text().split() == ["n", "20240103", "0.333333"]


@pytest.mark.parametrize("seed", range(3))
def test_a_data_frame_gives_the_numbers_that_it_holds(seed):
    rng = np.random.default_rng(seed)
    numbers = np.r_[rng.normal(size=50) * 10.0 ** rng.integers(-9, 9, 50), 1.125, np.nan]
    table = read_table(pd.DataFrame({"x": numbers, "text": "4,5"}))
    np.testing.assert_array_equal(table.numbers("x", may_lack=True), numbers)
