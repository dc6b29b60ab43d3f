"""Finding the column that names the photos."""

from collections.abc import Sequence

import numpy as np

from face_impressions.errors import some_of
from face_impressions.photos.labels import Matches, PhotoIndex
from face_impressions.photos.spellings import is_image
from face_impressions.ratings import vocabulary as words
from face_impressions.ratings.export import FILE, Export
from face_impressions.ratings.layout import FEWEST_MATCHES
from face_impressions.ratings.questions import Answer, Question
from face_impressions.ratings.vocabulary import mentions
from face_impressions.tables.columns import Column, is_blank
from face_impressions.tables.numbers import as_number, is_number
from face_impressions.tables.table import ROW_NAMES

JOINED = "(photo)"


def join_photo_columns(export: Export, names: Sequence[str]) -> list[str]:
    """Join columns of image files that are never filled in together, and return their names.

    Each loop of an experiment may keep its photos in a column of its own.
    """
    found = [name for name in names if sum(map(is_image, export.sample(name))) >= FEWEST_MATCHES]
    if len(found) < 2:
        return []
    filled = np.array([~export.columns[name].where(is_blank) for name in found])
    if filled.sum(axis=0).max() > 1:
        return []
    cells = Column.stacked([export.columns[name] for name in found])
    export.columns[JOINED] = cells.take(
        filled.argmax(axis=0) * len(export) + np.arange(len(export))
    )
    return found


def find_stimulus_column(
    export: Export, names: Sequence[str], index: PhotoIndex
) -> tuple[str, int] | None:
    """Return the column that names the photos, and how many of them it was seen to name.

    Raters and trials are often numbered like the photos, so a column's name counts too.
    """
    matches: dict[str, Matches] = {}
    for name in names:
        spelt, labels = export.spelt(name), export.labelled(name).labels[:20_000]
        is_named = mentions(spelt, words.STIMULUS) and not mentions(spelt, words.RATER)
        is_other = mentions(spelt, f"{words.RATER}|{words.RATING}|{words.COUNTER}|age|mean")
        if name == FILE or (is_other and not is_named and export.holds_numbers(name)):
            continue
        found = index.candidates(labels) if len(labels) >= FEWEST_MATCHES else {}
        # Ratings from 1 to 7 also fit the photos 1 to 7.
        is_full = 2 * len(found) >= max(
            len(labels), 0 if mentions(spelt, "id") else len(index.photos)
        )
        # A column such as `image.started` holds times, of which a few are whole.
        is_measure = 2 * len(found) < len(labels) and any(as_number(x) % 1 > 0 for x in labels)
        is_likely = (is_named and not is_measure) or is_full or not all(map(is_number, found))
        if len(found) >= FEWEST_MATCHES and is_likely:
            matches[name] = found

    def strength(name: str) -> tuple[bool, bool, bool]:
        spelt = export.spelt(name)
        is_text = not all(map(is_number, matches[name])) and not mentions(spelt, words.RATER)
        return is_text, is_text or mentions(spelt, words.STIMULUS), is_text or name != ROW_NAMES

    likely = [name for name in matches if strength(name) == max(map(strength, matches))]
    if not likely:
        return None
    most = max(len(matches[name]) for name in likely)
    likely = [name for name in likely if len(matches[name]) > 0.8 * most]
    # The best leaves no doubt between photos, and is filled in on the most rows.
    likely.sort(
        key=lambda name: (
            any(len(photos) > 1 for photos in matches[name].values()),
            -export.labelled(name).where(matches[name].__contains__).sum(),
        )
    )
    if rivals := [name for name in likely[1:] if not _agree(export, likely[0], name, matches)]:
        raise Question(
            f"{export.name}: {some_of([likely[0], *rivals])} could name the photos",
            [Answer(f"if it is {n}", ["--stimulus-column", n]) for n in [likely[0], *rivals[:5]]],
        )
    return likely[0], most


def _agree(export: Export, one: str, other: str, matches: dict[str, Matches]) -> bool:
    """Say whether the second column names no photo on any row but that which the first names."""
    first, second = export.labelled(one), export.labelled(other)
    pairs = {(first[row], second[row]) for row in range(0, len(export), len(export) // 5_000 + 1)}
    return all(
        set(matches[one].get(a, ())) & set(matches[other][b])
        for a, b in pairs
        if b in matches[other]
    )
