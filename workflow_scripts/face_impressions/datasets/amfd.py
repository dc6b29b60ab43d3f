"""The American Multiracial Faces Database, AMFD (Chen, Norman & Nam, 2021).

Its volunteers agreed to research use. No page may show these faces, and no file that we ship may
hold their vectors.
"""

import re
from pathlib import Path

import pandas as pd

from face_impressions.datasets.photo_set import FRONT, NEUTRAL, SMILING, MeanRatings, PhotoSet
from face_impressions.errors import InputError, some_of
from face_impressions.photos.ids import images_under
from face_impressions.tables.reading import read_table
from face_impressions.tables.table import Table

NORMS, SCALE = "AMFD_norms.csv", (1, 7)
FILE_NAME = re.compile(r"([NS])([FM])-([0-9]+)", re.IGNORECASE)
# Each trait's column of means. Where OMI asks much the same question, the name is OMI's.
TRAITS = {
    "attractive": "attract_mean",
    "dominant": "dominant_mean",
    "smart": "smart_mean",
    "trustworthy": "trust_mean",
    "happy": "express_mean",
    "gender": "fem_mean",
    "asian": "raceprot_as",
    "black": "raceprot_bl",
    "hispanic": "raceprot_lat",
    "middle-eastern": "raceprot_mid",
    "white": "raceprot_wh",
    "warm": "warm_mean",
    "genuine-smile": "smile_mean",
    "racially-ambiguous": "amb_mean",
    "multiracial": "raceprot_mult",
}
# The share of raters who put a photo in each category.
CATEGORIES = {
    "asian": "prop_as",
    "black": "prop_bl",
    "hispanic": "prop_lat",
    "middle eastern": "prop_mid",
    "multiracial": "prop_mult",
    "white": "prop_wh",
}


def read_amfd(folder: Path) -> PhotoSet:
    """Read the photos in and below `folder` that have a row in its `AMFD_norms.csv`.

    The table has `file`, `identity`, `sex`, `ethnicity`, `expression` and `view`. Everyone in the
    set is multiracial, so `ethnicity` is the category that raters most often chose for a person.
    The ratings are those of `TRAITS`. `happy` is the rated expression, and `gender` is rated
    femininity reversed, so that it rises with masculinity as in OMI.
    """
    if not (path := folder / NORMS).is_file():
        raise InputError(f"{folder} lacks {NORMS}; see `amfd.folders` and docs/workflow.md")
    norms = read_table(path, ["photoid", "ftype"])
    stems = [column.removesuffix("_mean") for column in TRAITS.values()]
    columns = [[*TRAITS.values()], *([f"{stem}_{end}" for stem in stems] for end in ("sd", "nu"))]
    needed = [name for names in (*columns, CATEGORIES.values()) for name in names]
    if missing := [name for name in needed if name not in norms]:
        raise InputError(f"{path}: no column {some_of(missing)}")

    def read(names: list[str], labels: list[str], scale: tuple[float, float]) -> pd.DataFrame:
        values = (norms.numbers(name, scale, may_lack=True) for name in names)
        return pd.DataFrame(dict(zip(labels, values, strict=True)))

    scales = SCALE, (0, SCALE[1]), (0, 1e6)
    mean, sd, count = (read(c, [*TRAITS], s) for c, s in zip(columns, scales, strict=True))
    mean["gender"] = sum(SCALE) - mean["gender"]
    table = _photos(folder, norms)
    shares = read([*CATEGORIES.values()], [*CATEGORIES], (0, 1)).fillna(0)
    table.insert(3, "ethnicity", shares.groupby(table["identity"]).transform("sum").idxmax(axis=1))
    counts = count.where(mean.notna()).fillna(0).astype(int)
    return PhotoSet(
        "amfd", table, MeanRatings(mean, sd, counts, SCALE), protected=("sex", "ethnicity")
    )


def _photos(folder: Path, norms: Table) -> pd.DataFrame:
    """Return the photo of each row of the norms."""
    files: dict[tuple[int, bool], tuple[str, str]] = {}
    for file in images_under(folder).values():
        if match := FILE_NAME.fullmatch(file.stem.upper()):
            if (key := (int(match[3]), match[1] == "S")) in files:
                raise InputError(f"{files[key][0]} and {file} are the same photo; keep one")
            files[key] = str(file), "female" if match[2] == "F" else "male"
    people = norms.numbers("photoid", (0, 1e6)).astype(int).tolist()
    smiles = (norms.numbers("ftype", (0, 1)) == 1).tolist()
    rows = []
    for row, (person, smiling) in enumerate(zip(people, smiles, strict=True)):
        expression = SMILING if smiling else NEUTRAL
        if (person, smiling) not in files:
            raise InputError(
                f"{norms.place(row)}: {folder} has no {expression} photo of {person}, or an "
                "earlier line took it. Photos are named as NF-1001.jpg."
            )
        photo, sex = files.pop((person, smiling))
        rows.append((photo, str(person), sex, expression, FRONT))
    return pd.DataFrame(rows, columns=["file", "identity", "sex", "expression", "view"])
