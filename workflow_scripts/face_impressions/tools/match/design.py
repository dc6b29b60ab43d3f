"""Choosing matched sets of faces, and writing them with their balance and a contact sheet."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.config.own_data import Reading
from face_impressions.errors import some_of
from face_impressions.numerics.arrays import Array
from face_impressions.photos.listed_face import BOX
from face_impressions.photos.locating import PHOTO_PATH
from face_impressions.ratings.perceived import MODEL_COLUMN, listed
from face_impressions.ratings.reader import validated
from face_impressions.tables.listing import own_files
from face_impressions.tables.reading import TableSource
from face_impressions.tools.batch.design_notes import DesignNotes, rows_digest
from face_impressions.tools.match.balance import balance_table, overlapping_contrasts
from face_impressions.tools.match.choice import choose_faces
from face_impressions.tools.match.outputs import safe_outputs, write_design
from face_impressions.tools.match.plan import HELD_TOLERANCE, LEVEL_NAMES, Plan
from face_impressions.tools.match.reading import read_pool
from face_impressions.tools.match.roles import (
    DEMOGRAPHICS,
    FREE,
    HELD,
    Request,
    assign_roles,
    demographic_of,
)

File = str | os.PathLike[str]
Names = str | Iterable[str]

# So many gaps are printed, if they reach this many SDs.
GAPS_SHOWN, SMALL_GAP = 5, 0.1
# The sets' means are printed if their names fit in this many characters.
ROOM_FOR_MEANS = 48


class Design:
    """Matched sets of faces, as `match_faces` returns them.

    Attributes
    ----------
    sets : pandas.DataFrame
        A row for each chosen face, with the name of its set in the column ``set``.
    balance : pandas.DataFrame
        A row for every trait and category, with each set's mean and the difference between them.

    Examples
    --------
    >>> design = match_faces("scores.csv", contrast="trustworthy", n=10)
    >>> print(design.summary())
    >>> design.save("matched")
    """

    def __init__(self, plan: Plan, chosen: Array, inputs: Sequence[Path]) -> None:
        self._plan, self._chosen, self._inputs = plan, chosen, inputs
        self.sets, self.balance = _sets_table(plan, chosen), balance_table(plan, chosen)
        self._name = str(plan.pool.labels.columns[0])
        if MODEL_COLUMN in plan.pool.labels.columns[1:]:
            self.balance[MODEL_COLUMN] = self.sets[MODEL_COLUMN].iloc[0]
        self.factors, self.methods = (), ""
        labels = self.sets[self._name].tolist()
        if any(photos := plan.pool.locate(labels)):
            self.sets[PHOTO_PATH] = [str(photo.absolute()) if photo else "" for photo in photos]
        rows = rows_digest(labels, self.sets["set"])
        self._notes = DesignNotes([*self.factors], [self.methods], rows)
        self._notes.attach(self.sets)

    def summary(self) -> str:
        """Return the balance of the controlled traits, and the largest gaps that remain."""
        plan, balance = self._plan, self.balance
        means = {f"{name}_mean": name for name in plan.set_names()}
        means = means if len("  ".join(means.values())) <= ROOM_FOR_MEANS else {}
        columns = ["trait", "role", *means, "difference", "unmatched", "between_groups"]
        shown = balance[balance["role"] != FREE].reindex(columns=columns).rename(columns=means)
        shown = shown.dropna(axis=1, how="all")
        lines = [*plan.pool.notes, f"Chose {len(plan.cells)} sets of {plan.request.size:,} faces."]
        if len(shown):
            lines += [
                "",
                shown.to_string(index=False, float_format="{:z.2f}".format, na_rep=""),
                "",
            ]
        lines.append(f"Differences are in SDs of the {len(self._chosen):,} faces to choose from.")
        if plan.contrasts:
            lines.append("`unmatched` is what simply taking the most extreme faces would give.")
        if plan.columns(HELD):
            lines.append(f"`held` traits stay within {HELD_TOLERANCE} SD unless --free names them.")
        if lacking := set(DEMOGRAPHICS).difference(map(demographic_of, plan.roles)):
            lines.append(
                f"The table has no {' or '.join(sorted(lacking))}, so the sets may differ there."
            )
        if plan.held_within:
            lines.append("The groups could not be made alike, so see `between_groups`.")
        if overlapping := overlapping_contrasts(plan, self._chosen):
            lines.append(f"To balance the sets, their ranges of {some_of(overlapping)} overlap.")
        free = balance[(balance["role"] == FREE) & (balance["difference"].abs() >= SMALL_GAP)]
        free = free.sort_values("difference", key=abs, ascending=False)
        is_perceived = free["trait"].isin(list(map(plan.pool.label, plan.pool.perceived)))
        for where, rows in (("", free[is_perceived]), (" in your columns", free[~is_perceived])):
            gaps = [f"{row.trait} ({row.difference:+z.2f})" for row in rows.itertuples()]
            if gaps:
                lines.append(
                    f"The largest gaps that remain{where}: {', '.join(gaps[:GAPS_SHOWN])}."
                )
        if len(free):
            lines.append("To close a gap, add its column to --match.")
        return "\n".join(lines)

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
            f"Sets by {' and '.join(map(plan.pool.label, [*plan.by, *plan.contrasts]))}",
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
    free: Names = (),
    with_tables: TableSource | Sequence[TableSource] = (),
    with_key: str | None = None,
    tolerance: float = Request.tolerance,
    least_contrast: float = Request.least_contrast,
    images: File | None = None,
    different_people: bool = False,
    **reading: object,
) -> Design:
    """Choose sets of faces that differ on some traits, and are alike on others.

    Perceived age, gender and ethnicity are held within 0.25 SD, unless they are the contrast.

    Parameters
    ----------
    table : path or pandas.DataFrame
        Scores from `Predictor.predict`, or ratings in any layout that `read_ratings` takes.
    contrast : str or list of str
        The trait on which the sets differ. Several traits are crossed.
    n : int
        The number of faces in each set.
    match : str or list of str, optional
        Numbers whose means are to agree, and categories whose counts are to be equal.
    levels : int
        The number of evenly spaced levels of each contrast.
    by : str or list of str, optional
        A column of categories, such as sex. Each gets its own sets, at comparable levels.
    free : str or list of str, optional
        What not to hold: ``"age"``, ``"gender"``, ``"ethnicity"``, ``"demographics"`` or a column.
        Naming a contrast gives each group of `by` its own levels of it.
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
    **reading
        The options of `read_ratings`, such as ``where="sex=female"``.

    Returns
    -------
    Design
        The sets and their balance.

    Raises
    ------
    InputError
        If no such sets are found. The message says which requirement costs most.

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
    )
    others = (
        [with_tables] if isinstance(with_tables, str | os.PathLike | pd.DataFrame) else with_tables
    )
    folder = Path(images) if images else None
    return design_of(
        table, others, with_key, validated(Reading, reading), request, folder, different_people
    )


def design_of(
    table: TableSource,
    own_tables: Sequence[TableSource],
    key: str | None,
    reading: Reading,
    request: Request,
    images: Path | None,
    different_people: bool,
) -> Design:
    """Read the tables and choose the faces. `key` is the column that joins `own_tables`."""
    named = [*request.contrast, *request.match, *request.by]
    pool = read_pool(table, own_tables, key, reading, named, images, different_people)
    plan = Plan(pool, assign_roles(pool, request), request)
    files = [Path(each) for each in (table, *own_tables) if not isinstance(each, pd.DataFrame)]
    return Design(*choose_faces(plan), own_files(files, reading) if files else [])


def _sets_table(plan: Plan, chosen: Array) -> pd.DataFrame:
    """List the chosen faces by set, from the highest score on the first contrast."""
    pool, order = plan.pool, np.lexsort((*-plan.scores[:1], chosen))
    order = order[chosen[order] >= 0]
    factors = {"set": np.array(plan.set_names())[chosen[order]]}
    if len(plan.shape) > 2 or plan.by:
        for column, levels in zip(plan.contrasts, plan.cells.T[1:], strict=True):
            names = np.array(LEVEL_NAMES[plan.request.levels])
            factors[f"{pool.perceived.get(column, column)}_level"] = names[levels[chosen[order]]]
    kept = [c for c, role in plan.roles.items() if role != FREE or c not in pool.perceived]
    faces = (
        pool.labels.join(pool.columns.assign(**pool.as_typed)[kept])
        .iloc[order]
        .reset_index(drop=True)
    )
    for column in faces.columns[1:].intersection(["face", *BOX]):
        faces[column] = faces[column].convert_dtypes()
    if MODEL_COLUMN in faces.columns[1:]:
        faces[MODEL_COLUMN] = faces.pop(MODEL_COLUMN)
    return pd.DataFrame(factors).join(faces.drop(columns=list(factors), errors="ignore"))
