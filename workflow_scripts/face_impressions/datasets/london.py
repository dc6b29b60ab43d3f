"""The Face Research Lab London Set (DeBruine & Jones, 2017)."""

from pathlib import Path

import pandas as pd

from face_impressions.datasets.photo_set import FRONT, NEUTRAL, SMILING, MeanRatings, PhotoSet
from face_impressions.errors import InputError, some_of
from face_impressions.photos.ids import images_under
from face_impressions.tables.reading import read_table

INFO, RATINGS, SCALE = "london_info.csv", "london_faces_ratings.csv", (1, 7)
VIEWS = (FRONT, "left 3quarter", "right 3quarter", "left profile", "right profile")


def read_london(folder: Path) -> PhotoSet:
    """Read every view and expression of the London Set that is in `folder`.

    The table has `file`, `identity`, `sex`, `ethnicity`, `age`, `expression` and `view`, which is
    one of `VIEWS`. Only the neutral photos from the front were rated, and only on `attractive`.
    """
    needed = (f"{NEUTRAL}_{FRONT}", INFO, RATINGS)
    if missing := [name for name in needed if not (folder / name).exists()]:
        raise InputError(
            f"{folder} lacks {', '.join(missing)} of the London Set; see `london.folders` and "
            "docs/workflow.md"
        )
    people = _read_info(folder / INFO)
    rows = [
        (str(file), int(number), expression, view)
        for expression in (NEUTRAL, SMILING)
        for view in VIEWS
        if (photos := folder / f"{expression} {view}".replace(" ", "_")).is_dir()
        for name, file in images_under(photos).items()
        if (number := name.partition("_")[0]).isdecimal() and int(number) in people.index
    ]
    table = pd.DataFrame(rows, columns=["file", "number", "expression", "view"])
    was_rated = (table["expression"] == NEUTRAL) & (table["view"] == FRONT)
    if len(unseen := people.index.difference(table["number"][was_rated].tolist())):
        raise InputError(f"{folder / needed[0]}: no photo of face {some_of(unseen)}")
    if (twice := table.duplicated(["number", "expression", "view"], keep=False)).any():
        raise InputError(f"{some_of(table['file'][twice], 2)} are the same view of one face")
    rated = table.join(_read_ratings(folder / RATINGS, people.index), on="number").where(was_rated)
    mean, sd, count = (rated[name].to_frame("attractive") for name in ("mean", "std", "count"))
    table = table.join(people, on="number")
    columns = ["file", "identity", "sex", "ethnicity", "age", "expression", "view"]
    ratings = MeanRatings(mean, sd, count.fillna(0).astype(int), SCALE)
    return PhotoSet("london", table[columns], ratings, protected=("sex", "ethnicity"))


def _read_info(path: Path) -> pd.DataFrame:
    table = read_table(path, ["face_id", "face_age", "face_gender", "face_eth"])
    faces = table.numbers("face_id", (0, 1e6)).astype(int)
    people = pd.DataFrame(
        {
            "identity": [f"{face:03d}" for face in faces],
            "sex": table.categories("face_gender").fillna(""),
            "ethnicity": table.categories("face_eth").fillna("").str.replace("_", " "),
            "age": table.numbers("face_age", (0, 120), may_lack=True),
        }
    ).set_axis(faces)
    if people.index.has_duplicates:
        repeated = some_of(people.index[people.index.duplicated()])
        raise InputError(f"{path}: more than one row for face {repeated}")
    return people


def _read_ratings(path: Path, faces: pd.Index) -> pd.DataFrame:
    columns = {face: f"x{face:03d}" for face in faces}
    table = read_table(path, [columns[faces[0]]])
    if missing := [name.upper() for name in columns.values() if name not in table]:
        raise InputError(f"{path}: no column {some_of(missing)}")
    ratings = {face: table.numbers(name, SCALE, may_lack=True) for face, name in columns.items()}
    return pd.DataFrame(ratings).agg(["mean", "std", "count"]).T
