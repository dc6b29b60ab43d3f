"""Patterns such as `N*`, by which a user says which of several photos a label means."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from face_impressions.photos.spellings import folded, is_image, without_suffix


def fits_pattern(stimulus: str, pattern: str) -> bool:
    """Say whether a photo's ID, or its name without the folder, fits a pattern."""
    path, pattern = (
        folded(each).replace("\\", "/") for each in (stimulus, without_suffix(pattern))
    )
    return fnmatchcase(path, pattern) or fnmatchcase(path.rpartition("/")[2], pattern)


def telling_patterns(alternatives: Sequence[Sequence[str]]) -> list[str]:
    """Return the fewest patterns, such as `N*` and `S*`, that each pick one name of every set."""
    ways: list[Callable[[str], str]] = [
        lambda name: re.sub(r"[^/\\]*$", "*", name, count=1),
        lambda name: "*" + re.sub(r".*(?=[\W_])", "", without_suffix(name)) + "*" * is_image(name),
        lambda name: re.sub(r"(?<=[\W_]).*", "", name) + "*",
        lambda name: name[0] + "*",
        lambda name: "*" + without_suffix(name)[-1] + "*" * is_image(name),
    ]
    found = [
        sorted({way(name) for names in alternatives for name in names} - {"*"})
        for way in ways
        if all(len(set(map(way, names))) == len(names) for names in alternatives)
    ]
    return min(found, key=len, default=[])
