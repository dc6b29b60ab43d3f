"""A request for sets, and the role that it gives to each column of the pool."""

import re
from dataclasses import dataclass

from face_impressions.errors import InputError
from face_impressions.ratings.perceived import ETHNICITIES, column_name
from face_impressions.tools.match.pool import Pool

CONTRAST, GROUPS, MATCHED, HELD, FREE = "contrast", "groups", "matched", "held", "free"
MOST_CONTRASTS, MOST_LEVELS = 3, 5
# Unless they are the contrast, these are held alike: as perceived, or else by a lab's own column.
DEMOGRAPHICS = {
    "age": ("age",),
    "gender": ("gender", "sex"),
    "ethnicity": ("ethnicity", "eth", "race", *ETHNICITIES),
}
_DEMOGRAPHIC_OF = {column_name(n): kind for kind, names in DEMOGRAPHICS.items() for n in names}
_PREFIX = re.compile(r"^(perceived|face|model|target|stim(ulus)?|real|actual|true|reported)[\W_]+")


@dataclass(frozen=True)
class Request:
    """The settings of `match_faces`, which describes each of them. `size` is its `n`."""

    contrast: tuple[str, ...]
    size: int
    match: tuple[str, ...] = ()
    levels: int = 2
    by: tuple[str, ...] = ()
    free: tuple[str, ...] = ()
    tolerance: float = 0.05
    least_contrast: float = 0.5
    lists: int = 1

    def __post_init__(self) -> None:
        if self.size < 2 or not self.tolerance > 0:
            raise InputError("a set takes at least 2 faces, and the tolerance must be above 0")
        if self.lists < 1:
            raise InputError("--lists takes the number of equivalent lists, such as 2")
        if not self.contrast and not self.by and self.lists == 1:
            raise InputError("say which sets you want, with --contrast, --by or --lists")
        if len(self.contrast) > MOST_CONTRASTS or not 2 <= self.levels <= MOST_LEVELS:
            raise InputError(
                f"a design takes up to {MOST_CONTRASTS} contrasts, with 2 to {MOST_LEVELS} levels"
            )


def demographic_of(column: str) -> str | None:
    """Return "age", "gender" or "ethnicity" for a column that measures it, and otherwise None."""
    return _DEMOGRAPHIC_OF.get(column_name(_PREFIX.sub("", column)))


def assign_roles(pool: Pool, request: Request) -> dict[str, str]:
    """Return the role of every column, with those that define the design first."""
    roles: dict[str, str] = {}
    for role, names in (
        (CONTRAST, request.contrast),
        (GROUPS, request.by),
        (MATCHED, request.match),
    ):
        for name in names:
            columns = _meant(pool, name) if role == MATCHED else pool.find(name)
            is_one = len(columns) == 1 and name.lower() != "demographics"
            if (is_one and roles.get(columns[0], role) != role) or (role != MATCHED and not is_one):
                raise InputError(
                    f"{name!r} must be one column, in only one of --contrast, --by and --match"
                )
            roles |= {column: role for column in columns if column not in roles}
    for column, role in roles.items():
        _require_fit(pool, column, role)
    freed = freed_columns(pool, request)
    contrasts = [column for column, role in roles.items() if role == CONTRAST]
    # Skin colour cannot vary while perceived ethnicity stays the same.
    varied = {"ethnicity" if "skin_colo" in each else demographic_of(each) for each in contrasts}
    perceived = set(map(demographic_of, pool.perceived))
    for column in pool.names:
        kind = demographic_of(column)
        stands_for_kind = column in pool.perceived or kind not in perceived
        if kind and kind not in varied and stands_for_kind and column not in freed:
            roles.setdefault(column, HELD if pool.variables(column) else FREE)
    return roles | {column: FREE for column in pool.names if column not in roles}


def freed_columns(pool: Pool, request: Request) -> set[str]:
    """Return the columns that `--free` names."""
    return {column for name in request.free for column in _meant(pool, name, may_lack=True)}


def _meant(pool: Pool, name: str, may_lack: bool = False) -> list[str]:
    """Return a name's columns. To `--free`, "gender" is every column that measures gender."""
    word = name.strip().lower()
    kinds = [kind for kind in DEMOGRAPHICS if word in (kind, "demographics")]
    columns = [column for column in pool.names if demographic_of(column) in kinds]
    if kinds and may_lack:
        return columns
    return (
        columns if word == "ethnicity" and word not in pool.columns and columns else pool.find(name)
    )


def _require_fit(pool: Pool, column: str, role: str) -> None:
    is_text = pool.columns[column].dtype != float
    if role == CONTRAST and is_text:
        raise InputError(f"{column!r} holds text, not numbers; for a set of each kind, use --by")
    if role == GROUPS:
        pool.require_few_values(
            column, "--by takes categories, which --with can add. A number can be a --contrast"
        )
    elif is_text:
        pool.require_few_values(column, "it must hold numbers only, or a few categories")
    if role != MATCHED and pool.columns[column].nunique() < 2:
        raise InputError(f"{pool.source}: every face has the same {pool.label(column)}")
