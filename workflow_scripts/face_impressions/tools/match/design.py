"""Choosing matched sets of faces, and writing them with their balance and a contact sheet."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.config.own_data import Reading
from face_impressions.errors import InputError
from face_impressions.numerics.arrays import Array
from face_impressions.photos.listed_face import BOX
from face_impressions.photos.locating import PHOTO_PATH
from face_impressions.ratings.perceived import MODEL_COLUMN, listed
from face_impressions.ratings.reader import validated
from face_impressions.tables.listing import own_files
from face_impressions.tables.reading import TableSource
from face_impressions.tools.batch.design_notes import DesignNotes, rows_digest
from face_impressions.tools.match.accuracy import Accuracy, accuracy_of, gaps_for_raters
from face_impressions.tools.match.advice import ways_out
from face_impressions.tools.match.balance import balance_table
from face_impressions.tools.match.choice import NoSets, choose_faces
from face_impressions.tools.match.methods import methods_of
from face_impressions.tools.match.outputs import safe_outputs, write_design
from face_impressions.tools.match.plan import LEVEL_NAMES, LIST, Plan
from face_impressions.tools.match.pool import Pool
from face_impressions.tools.match.reading import read_pool
from face_impressions.tools.match.roles import FREE, Request
from face_impressions.tools.match.summary import summary_of

File = str | os.PathLike[str]
Names = str | Iterable[str]


class Design:
    """Matched sets of faces, as `match_faces` returns them.

    Attributes
    ----------
    sets : pandas.DataFrame
        A row for each chosen face, with the name of its set in the column ``set``.
    balance : pandas.DataFrame
        A row for every trait and category, with each set's mean and the difference between them.
    factors : tuple of str
        The columns of `sets`, other than ``set``, that define the design: those of `by`, the
        contrasts' levels, and ``list``.
    methods : str
        A paragraph for a paper, on how the faces were chosen.

    Examples
    --------
    >>> design = match_faces("scores.csv", contrast="trustworthy", n=10)
    >>> print(design.summary())
    >>> design.save("matched")
    """

    def __init__(
        self, plan: Plan, chosen: Array, accuracy: Accuracy, inputs: Sequence[Path]
    ) -> None:
        self._plan, self._chosen, self._accuracy, self._inputs = plan, chosen, accuracy, inputs
        factors, balance = _factors_of_sets(plan), balance_table(plan, chosen)
        if accuracy.checked_on:
            balance = pd.concat([balance, gaps_for_raters(plan, balance, accuracy)], axis=1)
        self._balance, self.balance = balance, balance.reset_index(drop=True)
        self.sets = _sets_table(plan, chosen, factors)
        self.factors = tuple(name for name in (*plan.by, *factors) if name != "set")
        self.methods = methods_of(plan, chosen, balance, accuracy)
        self._name = str(plan.pool.labels.columns[0])
        if MODEL_COLUMN in plan.pool.labels.columns[1:]:
            self.balance[MODEL_COLUMN] = self.sets[MODEL_COLUMN].iloc[0]
        labels = self.sets[self._name].tolist()
        if any(photos := plan.pool.locate(labels)):
            self.sets[PHOTO_PATH] = [str(photo.absolute()) if photo else "" for photo in photos]
        rows = rows_digest(labels, self.sets["set"])
        self._notes = DesignNotes([*self.factors], [self.methods], rows)
        self._notes.attach(self.sets)

    def summary(self) -> str:
        """Return the balance, what raters can be expected to see, and the gaps that remain."""
        return summary_of(self._plan, self._chosen, self._balance, self._accuracy)

    def save(self, folder: File, force: bool = False) -> str:
        """Write ``sets.csv``, ``balance.csv`` and ``sheet.png``.

        Parameters
        ----------
        folder : path
            Where to write them.
        force : bool
            Replace files of those names even if they are not an earlier design's.

        Returns
        -------
        str
            What was written, and which photos the sheet lacks.

        Examples
        --------
        >>> match_faces("scores.csv", contrast="dominant", n=10).save("matched")
        """
        outputs = safe_outputs(Path(folder), self._inputs, force)
        plan, balance = self._plan, self.balance
        models = balance[MODEL_COLUMN].tolist()[:1] if MODEL_COLUMN in balance else []
        title = [
            f"Sets by {' and '.join(map(plan.pool.label, [*plan.by, *plan.contrasts])) or LIST}",
            "Perceived traits are impressions, not facts about these people."
            + "".join(f" Model: {version}." for version in models),
        ]
        return write_design(outputs, self.sets, balance, self._name, self._notes, title, force)


def match_faces(
    table: TableSource,
    contrast: Names = (),
    *,
    n: int,
    match: Names = (),
    levels: int = Request.levels,
    by: Names = (),
    lists: int = Request.lists,
    free: Names = (),
    with_tables: TableSource | Sequence[TableSource] = (),
    with_key: str | None = None,
    tolerance: float = Request.tolerance,
    least_contrast: float = Request.least_contrast,
    images: File | None = None,
    different_people: bool = False,
    model: File | None = None,
    **reading: object,
) -> Design:
    """Choose sets of faces that differ on some traits, and are alike on others.

    Perceived age, gender and ethnicity are held within 0.25 SD, unless they are the contrast.

    Parameters
    ----------
    table : path or pandas.DataFrame
        Scores from `Predictor.predict`, or ratings in any layout that `read_ratings` takes.
    contrast : str or list of str, optional
        The trait on which the sets differ. Several traits are crossed.
    n : int
        The number of faces in each set, and so in each list.
    match : str or list of str, optional
        Numbers whose means are to agree, and categories whose counts are to be equal.
    levels : int
        The number of evenly spaced levels of each contrast.
    by : str or list of str, optional
        A column of categories, such as sex. Each gets its own sets, at comparable levels.
    lists : int
        The number of equivalent lists, for counterbalancing. With `contrast` or `by`, each level
        and group gets so many.
    free : str or list of str, optional
        What not to hold: ``"age"``, ``"gender"``, ``"ethnicity"``, ``"demographics"`` or a column.
        Naming a contrast makes its levels relative to each group of `by`, so that one group's high
        faces may score below another's low ones.
    with_tables : path or pandas.DataFrame, or a list of them, optional
        Your own columns, in tables with a row for each photo or person.
    with_key : str, optional
        The column of those tables that names the photos, if several could.
    tolerance : float
        The most that the sets' means may differ on a matched number, in SDs.
    least_contrast : float
        The smallest step from one level to the next that is worth having, in SDs.
    images : path, optional
        The folder of the photos, if the table's names do not lead to them.
    different_people : bool
        Every photo shows another person, whatever the names of the files suggest.
    model : path, optional
        The folder of the model that gave the scores, for its accuracy. The built-in one needs none.
    **reading
        The options of `read_ratings`, such as ``where="sex=female"``.

    Returns
    -------
    Design
        The sets and their balance.

    Raises
    ------
    InputError
        If no such sets are found. The message lists changes that were tried and give sets.

    Examples
    --------
    >>> design = match_faces(scores, "trustworthy", n=8, match="age", by="sex", with_tables=info)
    >>> design.sets.groupby("set").size()
    """
    request = Request(
        listed(contrast),
        n,
        listed(match),
        levels,
        listed(by),
        listed(free),
        tolerance,
        least_contrast,
        lists,
    )
    others = (
        [with_tables] if isinstance(with_tables, str | os.PathLike | pd.DataFrame) else with_tables
    )
    folder, bundle = (Path(each) if each else None for each in (images, model))
    options = validated(Reading, reading)
    return design_of(table, others, with_key, options, request, folder, different_people, bundle)


def design_of(
    table: TableSource,
    own_tables: Sequence[TableSource],
    key: str | None,
    reading: Reading,
    request: Request,
    images: Path | None,
    different_people: bool,
    model: Path | None,
) -> Design:
    """Read the tables and choose the faces. `key` is the column that joins `own_tables`."""
    named = [*request.contrast, *request.match, *request.by]

    def read(where: Sequence[str]) -> Pool:
        narrowed = reading.model_copy(update={"where": [*reading.where, *where]})
        return read_pool(table, own_tables, key, narrowed, named, images, different_people)

    plan = Plan(read(()), request)
    accuracy = accuracy_of(plan.pool, model)
    try:
        plan, chosen = choose_faces(plan)
    except NoSets as error:
        raise InputError("\n".join([str(error), *ways_out(plan, error.reached, read)])) from None
    files = [Path(each) for each in (table, *own_tables) if not isinstance(each, pd.DataFrame)]
    return Design(plan, chosen, accuracy, own_files(files, reading) if files else [])


def _factors_of_sets(plan: Plan) -> dict[str, Array]:
    """Return each set's name and, where that says more than one thing, its levels and its list."""
    request, factors = plan.request, {"set": np.array(plan.set_names())}
    if len(plan.sets) > request.levels:
        for column, levels in zip(plan.contrasts, plan.sets.T[1:], strict=True):
            names = np.array(LEVEL_NAMES[request.levels])
            factors[f"{plan.pool.perceived.get(column, column)}_level"] = names[levels]
    if request.lists > 1:
        factors[LIST] = np.arange(len(plan.sets)) % request.lists + 1
    return factors


def _sets_table(plan: Plan, chosen: Array, of_sets: Mapping[str, Array]) -> pd.DataFrame:
    """List the chosen faces by set, from the highest score on the first contrast."""
    pool, order = plan.pool, np.lexsort((*-plan.scores[:1], chosen))
    order = order[chosen[order] >= 0]
    factors = {name: values[chosen[order]] for name, values in of_sets.items()}
    kept = [c for c, role in plan.roles.items() if role != FREE or c not in pool.perceived]
    columns = pool.columns.assign(**pool.as_typed)[kept]
    for column in plan.by:  # `F` and `f` are one group, and an analysis must find them so
        columns[column] = columns[column].groupby(pool.columns[column]).transform("first")
    faces = pool.labels.join(columns).iloc[order].reset_index(drop=True)
    for column in faces.columns[1:].intersection(["face", *BOX]):
        faces[column] = faces[column].convert_dtypes()
    if MODEL_COLUMN in faces.columns[1:]:
        faces[MODEL_COLUMN] = faces.pop(MODEL_COLUMN)
    return pd.DataFrame(factors).join(faces.drop(columns=list(factors), errors="ignore"))
