import csv
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from face_impressions.errors import InputError
from face_impressions.files.listing import list_files
from face_impressions.files.output_set import output_set
from face_impressions.files.ownership import LEDGER, Output, require_replaceable, written
from face_impressions.tables.writing import write_csv


def write(output, text="ours"):
    with written(output) as draft:
        draft.write_text(text)
    return output


def test_our_own_output_is_replaced_even_in_a_moved_project(tmp_path):
    write(Output(tmp_path / "a/out/face.png", "edit", tmp_path / "a/face.jpg"))
    with (tmp_path / "a/out" / LEDGER).open("a") as ledger:
        ledger.write('["cut short\n')
    shutil.move(tmp_path / "a", tmp_path / "b")
    again = Output(tmp_path / "b/out/face.png", "edit", tmp_path / "b/face.jpg")
    require_replaceable([again])
    assert write(again, "new").path.read_text() == "new"


@pytest.mark.parametrize("case", ["foreign", "edited", "read-only", "other kind", "other source"])
def test_any_other_file_needs_force(tmp_path, case):
    output = Output(tmp_path / "a.csv", "scores", tmp_path / "a.jpg")
    if case != "foreign":
        kind = "vectors" if case == "other kind" else output.kind
        write(
            Output(
                output.path, kind, tmp_path / "b.jpg" if case == "other source" else output.source
            )
        )
    if case in ("foreign", "edited"):
        output.path.write_text("mine")
    if case == "read-only":
        output.path.chmod(0o444)
    with pytest.raises(InputError, match=r"a\.csv: would be replaced.*--force"):
        require_replaceable([output])
    require_replaceable([output], force=True)


def test_force_never_replaces_an_input_or_another_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output = write(Output(tmp_path / "v.csv", "scores"))
    (tmp_path / "link.csv").hardlink_to(output.path)
    with pytest.raises(InputError, match="an input cannot also be an output"):
        require_replaceable([output], [tmp_path / "link.csv"], force=True)
    with pytest.raises(InputError, match="two outputs"):
        require_replaceable([output, Output(output.path.relative_to(tmp_path), "x")], force=True)


def test_a_carriage_return_splits_no_row(tmp_path):
    write_csv(pd.DataFrame({"file": ["a\rb", "c"], "n": [1, 2]}), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [["file", "n"], ["a\rb", "1"], ["c", "2"]]


def test_a_symlink_loop_is_listed_as_a_file_that_cannot_be_read(tmp_path):
    (loop := tmp_path / "loop").symlink_to("loop")
    (tmp_path / "Icon\r").touch()
    assert list(list_files([tmp_path])) == [loop]
    assert list(list_files([loop], skipped=[loop / "x"])) == [loop]


def test_a_killed_run_leaves_nothing_of_its_set(tmp_path):
    write(Output(tmp_path / "t.csv", "edits"))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    program = """
import os, sys, pathlib
from face_impressions.files.output_set import Output, output_set
folder = pathlib.Path(sys.argv[1])
with output_set(folder) as files:
    files.add(Output(folder / "a.png", "edit"), b"picture")
    files.add(Output(folder / "t.csv", "edits"), b"table")
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", program, tmp_path]).returncode == -9
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_set_spares_a_file_that_was_saved_while_it_was_made(tmp_path):
    with output_set(tmp_path) as files:
        for name in "abc":
            files.add(Output(tmp_path / name, "edit"), name.encode() * 3)
        (tmp_path / "b").write_text("mine")
        with pytest.raises(InputError, match="b: would be replaced"):
            files.commit(force=False)
        assert [path.name for path in tmp_path.iterdir()] == ["b"]
        files.commit(force=True)
    assert [(tmp_path / name).read_text() for name in "abc"] == ["aaa", "bbb", "ccc"]
