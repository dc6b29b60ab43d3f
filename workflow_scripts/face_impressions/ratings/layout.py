"""What the columns of a table of ratings are, and the roles that every layout shares."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from face_impressions.numerics.arrays import Array
from face_impressions.photos.labels import Matches
from face_impressions.ratings import vocabulary as words
from face_impressions.ratings.export import FILE, Export
from face_impressions.ratings.limits import MAX_TRAITS
from face_impressions.ratings.programs import qualtrics
from face_impressions.ratings.vocabulary import is_called, mentions
from face_impressions.tables.numbers import is_number

UNNAMED_TRAIT = "rating"
FEWEST_MATCHES = 3
# Why a column is unused that cannot tell kinds of rating apart either.
ABOUT_ONE_PHOTO = "names, times or orders of photos"


@dataclass(frozen=True)
class RatingColumn:
    """A column of ratings, with whatever its name says about them.

    `sd`, `standard_error` and `count` name the columns beside it, if it holds published means.
    """

    name: str
    trait: str = ""
    photo: str | None = None
    rater: str | None = None
    sd: str | None = None
    standard_error: str | None = None
    count: str | None = None


@dataclass
class Layout:
    """`matches` has the photos that each label could mean, and `reasons` why a column is unused.

    Without a `stimulus_column`, each column of ratings is a photo.
    """

    matches: Matches
    stimulus_column: str | None = None
    trait_column: str | None = None
    rater_column: str | None = None
    identity_column: str | None = None
    columns: list[RatingColumn] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)

    def used(self) -> set[str]:
        roles = self.stimulus_column, self.trait_column, self.rater_column, self.identity_column
        parts = (n for c in self.columns for n in (c.name, c.sd, c.standard_error, c.count))
        return {name for name in (*roles, *parts) if name}


def varies_within(groups: Array, values: Array) -> Array:
    """Return, for each group number, whether its rows hold more than one value."""
    one = np.zeros(groups.max() + 1, values.dtype)
    one[groups] = values
    return np.bincount(groups, values != one[groups]) > 0


def find_trait_column(export: Export, names: Sequence[str]) -> str | None:
    """Return the one column that is named as a column of traits is, if there is exactly one."""
    usable = [
        name
        for name in names
        if mentions(export.spelt(name), words.TRAIT)
        and not mentions(export.spelt(name), words.BOOKKEEPING)
        and 0 < len(export.sample(name)) <= MAX_TRAITS
    ]
    exact = [name for name in usable if is_called(name, words.TRAIT)]
    texts = [
        name
        for name in (exact if export.program == qualtrics.PROGRAM else usable)
        if not any(map(is_number, export.labelled(name).labels))
    ]
    coded = [name for name in exact if is_called(name, "trait|attribute|dimension|question")]
    found = [name for name in texts if name in exact] or texts or coded
    # A trait's name and its question divide the rows alike.
    found.sort(key=lambda name: max(map(len, export.columns[name].labels)))
    codes = [export.columns[name].codes for name in found]
    if not found or any(varies_within(codes[0], other).any() for other in codes[1:]):
        return None
    return found[0]


def names_traits_by_file(export: Export) -> bool:
    """Say whether each file is called after a common trait, as in `p1_warm.csv`."""
    if FILE not in export.columns:
        return False
    found = [tuple(words.trait_words(label)) for label in export.columns[FILE].labels]
    return all(len(each) == 1 for each in found) and len(set(found)) > 1


def find_rater_column(export: Export, names: Sequence[str], photos: Array | None) -> str | None:
    """Return the column of rater IDs. `photos` numbers each row's photo, if rows are trials."""
    if own := export.find("participant private id", "responseid"):
        return own
    for called in (rf"({words.RATER})( (public|private|pid))?", "run|session|id|person|name"):
        found = [
            name
            for name in names
            if is_called(export.spelt(name), called)
            and len(export.columns[name].labels) > 1
            and (photos is None or _could_be_raters(export.columns[name].codes, photos))
        ]
        if found := [name for name in found if name not in ("run", "session")]:
            return max(found, key=lambda name: len(export.sample(name)))
    return None


def _could_be_raters(codes: Array, photos: Array) -> bool:
    """A rater rates several photos, and a photo has several raters."""
    return bool(varies_within(photos, codes).any() and varies_within(codes, photos).any())
