"""Photos that must share a fold: those of one person, and copies of one image."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from face_impressions.errors import some_of
from face_impressions.numerics.arrays import Array
from face_impressions.numerics.axes import unit_rows
from face_impressions.numerics.neighbours import Pairs, group_numbers, near_pairs
from face_impressions.photos.joins import VIEWS
from face_impressions.photos.spellings import spans
from face_impressions.ratings.limits import FEWEST_FACES
from face_impressions.ratings.questions import Answer, Question
from face_impressions.ratings.vocabulary import spaced

# The r between two thumbnails' edges. Copies that were resized or recompressed lie above it, and
# different people in one studio far below.
DUPLICATE_R = 0.93
# A photo has a twin if its nearest neighbour is this much nearer than its further neighbours.
TWIN_RATIO = 0.45
# A set seems to repeat people if at least this share of its photos have a twin.
TWIN_SHARE = 0.04
SAMPLED_PHOTOS = 1_000
# How many standard errors more alike than chance the photos that share part of a name must be.
EVIDENCE = 4
LONGEST_NAME, FEW_PHOTOS = 8, 7


@dataclass(frozen=True)
class PhotoGroups:
    """Photos with the same number share a fold. `notes` names them, under the reason."""

    numbers: Array
    notes: dict[str, list[str]]

    def __len__(self) -> int:
        return int(self.numbers.max()) + 1


def group_photos(
    stimuli: Sequence[str],
    people: Sequence[str],
    thumbnails: Array,
    different_people: bool,
    originals: Sequence[str] = (),
) -> PhotoGroups:
    """Group photos by the `people` in a table ("" if unknown), by file name, and as copies.

    Edits that share one of the `originals` are grouped too.

    Raises a `Question` if photos in different groups still seem to show one person, unless the user
    has said that the photos are of `different_people`.
    """
    links = {"People with several photos, by the table": with_equal_keys(people)}
    links["Edits of one photo"] = with_equal_keys(originals)
    is_open = np.array([not person and not different_people for person in people])
    looks = appearance(thumbnails) if is_open.any() else None
    if looks is not None:
        links["People with several photos, by file name"] = by_file_name(stimuli, looks)
    pairs = [pair for each in links.values() for pair in each]
    persons = group_numbers(pairs, len(stimuli))
    copies = [(a, b) for a, b in duplicates(thumbnails) if persons[a] != persons[b]]
    links["Duplicates, kept in one fold"] = copies
    numbers = group_numbers(pairs + copies, len(stimuli))
    if looks is not None:
        _refuse_twins(stimuli, numbers, is_open, looks)
    notes = {reason: _named(stimuli, pairs) for reason, pairs in links.items() if pairs}
    return PhotoGroups(numbers, notes)


def duplicates(thumbnails: Array) -> Pairs:
    """Return each pair of images in which one copies the other or its mirror image."""
    edges, mirrored = unit_rows(_edges(thumbnails)), unit_rows(_edges(thumbnails[:, :, ::-1]))
    return near_pairs(
        len(edges),
        lambda rows: np.maximum(edges[rows] @ edges.T, mirrored[rows] @ edges.T) > DUPLICATE_R,
    )


def appearance(thumbnails: Array) -> Array:
    """Return unit vectors that are close for one person's hair, clothes and face in one pose."""
    edges = _edges(thumbnails)
    softened = np.sign(edges) * np.sqrt(np.abs(edges))
    return unit_rows(softened - softened.mean(axis=0))


def by_file_name(stimuli: Sequence[str], looks: Array, small_groups: bool = False) -> Pairs:
    """Link photos that share the part of their names which best predicts that they look alike.

    The `001` of `001_03` and `001_08` passes that test, and the `01` of `f01` and `m01` does not.
    With `small_groups`, there may be fewer people than a study needs, if each has few photos.
    """
    sample = looks[:: len(looks) // SAMPLED_PHOTOS + 1]
    chance = (sample @ sample.T)[np.triu_indices(len(sample), 1)]
    candidates = []
    for keys in _parts_of_names(stimuli):
        sizes = np.bincount(keys)
        members = sparse.csr_array((np.ones(len(keys), np.float32), (keys, np.arange(len(keys)))))
        pairs = (sizes * (sizes - 1)).sum() / 2
        similarity = (((members @ looks) ** 2).sum(dtype=float) - (looks**2).sum(dtype=float)) / 2
        excess = (similarity - pairs * chance.mean()) / (chance.std() or 1)
        # A few large groups that look somewhat alike are sexes or poses, and not people.
        is_plausible = len(sizes) >= FEWEST_FACES or excess > 2.5 * pairs
        is_plausible |= small_groups and sizes.max() <= FEW_PHOTOS
        if pairs and is_plausible and excess > EVIDENCE * np.sqrt(pairs):
            candidates.append((pairs, excess, keys))
    best: tuple[float, float, Array | None] = 0, 0, None
    for pairs, excess, keys in sorted(candidates, key=lambda each: (each[0], -each[1])):
        # Larger groups must be borne out by the pairs that they add.
        if pairs > best[0] and excess - best[1] > EVIDENCE * np.sqrt(pairs - best[0]):
            best = pairs, excess, keys
    links = [] if best[2] is None else with_equal_keys([str(key) for key in best[2]])
    return links or by_convention(stimuli, small_groups)


def by_convention(stimuli: Sequence[str], small_groups: bool) -> Pairs:
    """Link photos by how their names start, as photos from different sides do not look alike.

    Linking two people by mistake costs little, so long as enough groups are left for the folds.
    """
    folders, _, files = zip(*(stimulus.rpartition("/") for stimulus in stimuli), strict=True)
    names = [_pieces(file) for file in files]
    ways = [[str(name[:end]) for name in names] for end in range(1, LONGEST_NAME)]
    # One name in two folders is two people in `women` and `men`, but one in `front` and `side`.
    if len(set(files)) < len(files) and not any(
        VIEWS.search(spaced(each)) for each in set(folders)
    ):
        ways = []
    for keys in [list(folders), *ways]:
        sizes = Counter(keys)
        are_small = small_groups and len(sizes) > FEW_PHOTOS >= max(sizes.values())
        if (are_small or len(sizes) >= FEWEST_FACES) and len(sizes) <= 0.75 * len(keys):
            return with_equal_keys(keys)
    return []


def _refuse_twins(stimuli: Sequence[str], groups: Array, is_open: Array, looks: Array) -> None:
    """Ask if many photos whose person `is_open` have a twin in another group."""
    rows = np.flatnonzero(is_open)
    rows = rows[:: len(rows) // SAMPLED_PHOTOS + 1]
    distances = np.where(groups[rows, None] == groups, np.inf, 1 - looks[rows] @ looks.T)
    # Past the photos of any one person, in a set with enough people for a study.
    further = min(max(5, len(groups) // FEWEST_FACES), len(groups) - 1)
    usual = np.partition(distances, further, axis=1)[:, further]
    has_twin = np.isfinite(usual) & (distances.min(axis=1) < TWIN_RATIO * usual)
    if has_twin.sum() >= max(4, TWIN_SHARE * len(rows)):
        pairs = zip(rows[has_twin], distances[has_twin].argmin(axis=1), strict=True)
        examples = dict.fromkeys(" and ".join(sorted((stimuli[a], stimuli[b]))) for a, b in pairs)
        raise Question(
            f"Some photos seem to show the same person, such as {some_of(examples, 3)}. A model "
            "that is tested on people whom it was trained on scores too well",
            [
                Answer("to give a table of each photo and its person", ["--identities", "FILE"]),
                Answer("to group them with dlib's models in a folder", ["--face-models", "FOLDER"]),
                Answer("if every photo shows a different person", ["--different-people"]),
            ],
        )


def _parts_of_names(stimuli: Sequence[str]) -> list[Array]:
    """Number the photos by each run of words in their paths, counted from either end."""
    names = [_pieces(stimulus) for stimulus in stimuli]
    runs = spans(min(LONGEST_NAME, max(map(len, names))), LONGEST_NAME)
    parts = [[name[a:b] or name for name in names] for a, b in runs]
    parts += [[name[::-1][a:b] or name for name in names] for a, b in runs]
    parts.append([tuple(stimulus.split("/")[:-1]) for stimulus in stimuli])
    parts.append([tuple(stimulus.split("/")[-1:]) for stimulus in stimuli])
    numbered = (pd.factorize(pd.Series(keys))[0] for keys in parts)
    return list({keys.tobytes(): keys for keys in numbered}.values())


def _pieces(name: str) -> tuple[str, ...]:
    """Split a name into letters and digits. In `12.3`, the 12 may well be the person."""
    return tuple(piece.lstrip("0") or "0" for piece in re.findall(r"\d+|[^\W\d_]+", name.lower()))


def with_equal_keys(keys: Sequence[str]) -> Pairs:
    """Link each row to the first that has its key. An empty key links nothing."""
    first: dict[str, int] = {}
    pairs = ((first.setdefault(key, row), row) for row, key in enumerate(keys) if key)
    return [(one, other) for one, other in pairs if one != other]


def _named(stimuli: Sequence[str], pairs: Pairs) -> list[str]:
    groups = pd.Series(stimuli).groupby(group_numbers(pairs, len(stimuli)))
    return sorted(" = ".join(sorted(names)) for _, names in groups if len(names) > 1)


def _edges(thumbnails: Array) -> Array:
    """All aligned faces share their broad shading, so it is left out."""
    steps = [np.diff(thumbnails.astype(np.float32), axis=axis) for axis in (1, 2)]
    return np.hstack([each.reshape(len(thumbnails), -1) for each in steps])
