"""Which photo a label means. Every command asks here.

A label means the photo whose path is the label or ends with it, with or without the extension.
A looser spelling counts only if it tells apart the photos that the other labels have found, and it
never drops a sign or a decimal point, nor takes one folder for another.
"""

import filecmp
import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from face_impressions.errors import InputError, some_of
from face_impressions.files.ownership import Ledger
from face_impressions.photos.ids import MAX_PHOTOS, images_under
from face_impressions.photos.spellings import (
    Parts,
    Words,
    as_in_r,
    folded,
    image_in,
    is_image,
    parts_of,
    spans,
    words_of,
)

# The share of the labels, or of the photos, that bare numbers must fit inside longer names.
MOST = 0.8
LONGEST_LABEL, LONGEST_ID = 500, 6
# From the closest spelling to the loosest.
SPELLINGS = str, folded, as_in_r, words_of

Matches = dict[str, list[str]]
Spelling = Callable[[str], Hashable]


class PhotoIndex:
    """Photos, looked up by the labels that tables give them.

    Parameters
    ----------
    photos
        Their paths, with or without the extension.
    folder
        The folder at which those paths start, if it is known.
    """

    def __init__(self, photos: Iterable[str], folder: Path | None = None) -> None:
        self.photos = list(dict.fromkeys(photos))
        self.folder = folder
        # Beside `a+2`, the hyphen of `a-2` is a minus sign.
        self._has_signs = bool(re.search(r"[^\W_]\+\d", "\n".join(self.photos)))
        self._paths = {photo: parts_of(photo) for photo in self.photos}
        self._depth = max(map(len, self._paths.values()), default=1)
        self._by_ending = cache(self._grouped_by_ending)

    @classmethod
    def of_folder(cls, folder: Path) -> Self:
        """Index the photos in and below a folder, by their IDs."""
        return cls(images_under(folder, limit=MAX_PHOTOS), folder)

    def photos_of(self, labels: Iterable[str], table: object) -> dict[str, str]:
        """Return the photo of each label that has one, or refuse if the two do not pair off.

        `table` is what the message calls the labels' table.
        """
        found = self.candidates(labels)
        for label, photos in found.items():
            if len(photos) > 1:
                raise InputError(
                    f"{table}: {label!r} could mean the photo {some_of(photos)}; write its whole "
                    "name, with its folder"
                )
        first: dict[str, str] = {}
        for label, (photo,) in found.items():
            if not are_one_name(other := first.setdefault(photo, label), label):
                raise InputError(
                    f"{table}: {other!r} and {label!r} both fit the photo {photo!r}; write each "
                    "photo's name as its file has it"
                )
        return {label: photos[0] for label, photos in found.items()}

    def candidates(self, labels: Iterable[str], numbers_inside: bool = True) -> Matches:
        """Return the photos that each label could mean, for a caller that can settle a doubt.

        A label may also be an ID inside a longer name. A bare number is looked for at one place in
        the names: the first, or with `numbers_inside` the one where most labels fit.
        """
        texts = {label: image_in(label) for label in dict.fromkeys(labels)}
        paths = {k: parts_of(text) for k, text in texts.items() if len(text) <= LONGEST_LABEL}
        paths = self._within_folder({label: path for label, path in paths.items() if path}, texts)
        found: Matches = {}
        # A label may start above the photos' own folder. Such a fit is the last resort.
        for may_be_longer in (False, True):
            for spelling in SPELLINGS:

                def fits(
                    path: Parts, by: Spelling = spelling, longer: bool = may_be_longer
                ) -> list[str]:
                    return self._ending_with(path, by, longer)

                new = {
                    k: fit for k, path in paths.items() if k not in found and (fit := fits(path))
                }
                if spelling is str:
                    found |= {k: self._closest(texts[k], fit) for k, fit in new.items()}
                elif new:
                    found = _extended(found, new, {label: fits(paths[label]) for label in found})
        if 2 * len(found) <= len(paths):
            inside = self._inside(paths, numbers_inside)
            new = {label: fit for label, fit in inside.items() if label not in found}
            # Beside labels that are whole names, one that is not has more likely lost its photo.
            if len(new) >= len(found):
                found = _extended(found, new, {k: inside.get(k, []) for k in found})
        return found

    def _within_folder(self, paths: dict[str, Parts], texts: dict[str, str]) -> dict[str, Parts]:
        """Leave out the labels that lead into another folder of photos than this one.

        A label's folder may well be only what an experiment called this one. It is another if it
        lies beside this one with another photo of that name, or if other labels lead into this one
        and name other photos. Where they name the same ones, the caller must ask.
        """
        if not self.folder:
            return paths
        home = Path(os.path.abspath(self.folder))  # noqa: PTH100
        own = folded(home.name)
        known = {own, *(folded(each) for path in self._paths.values() for each in path[:-1])}
        folders = {label: set(map(folded, path[:-1])) for label, path in paths.items()}
        outside = {label for label, each in folders.items() if each and not each & known}
        names = {paths[label][-1] for label, each in folders.items() if own in each}
        if not names or any(paths[label][-1] in names for label in outside):
            ledger = cache(Ledger)

            def is_another(label: str) -> bool:
                name = re.split(r"[/\\]", texts[label])[-1]
                ours, other = home / name, home.parent / paths[label][-2] / name
                if not (os.path.isfile(ours) and os.path.isfile(other)):  # noqa: PTH113
                    return False
                return not (filecmp.cmp(ours, other, False) or ledger(other.parent).origin(other))

            outside = set(filter(is_another, outside))
        return {label: path for label, path in paths.items() if label not in outside}

    def _ending_with(self, path: Parts, spelling: Spelling, may_be_longer: bool) -> list[str]:
        """Return the photos whose paths end with this one, or with which it ends."""
        depth = min(len(path), self._depth)
        if depth < len(path) and not may_be_longer:
            return []
        known, key = self._by_ending(spelling, depth), self._key(path[-depth:], spelling)
        endings = (key[start:] for start in range(depth if may_be_longer else 1))
        return next(filter(None, map(known.get, endings)), [])

    def _grouped_by_ending(self, spelling: Spelling, depth: int) -> dict[Hashable, list[str]]:
        return _grouped(
            (self._key(path[-depth:], spelling), photo) for photo, path in self._paths.items()
        )

    def _key(self, path: Parts, spelling: Spelling) -> tuple[Hashable, ...]:
        """A name of which a spelling leaves nothing stays as it is."""
        if spelling in (as_in_r, words_of):
            path = tuple(map(self._signed, path))
        return tuple(spelling(part) or part for part in path)

    def _signed(self, name: str) -> str:
        return re.sub(r"-(?=\d)", "_-", name) if self._has_signs else name

    def _closest(self, label: str, photos: list[str]) -> list[str]:
        """The same path goes before a longer one, and the same extension before another."""
        if len(photos) > 1:
            path = parts_of(label)
            photos = [photo for photo in photos if self._paths[photo] == path] or photos
            if is_image(label):
                photos = [each for each in photos if each.endswith(Path(label).suffix)] or photos
        return photos

    def _inside(self, paths: Mapping[str, Parts], numbers_inside: bool) -> Matches:
        """Look for each label as an ID inside the names, in the label's folder if it has one."""
        found, numbers = {}, {}
        for label, path in paths.items():
            words = words_of(self._signed(path[-1]))
            if len(words) == 1 and words[0].isdecimal():
                numbers[label] = words[0]
            elif photos := self._by_run.get(words):
                # A common word, such as the N of every name, is no ID.
                has_digits = any(word[-1].isdecimal() for word in words)
                if has_digits or len(photos) <= max(2, len(self.photos) // 10):
                    found[label] = photos
        # Beside labels that are spelt out, a bare number is more likely a stray than a photo.
        if len(numbers) > len(found):
            found |= self._numbered(numbers, numbers_inside)
        near = {k: [p for p in fit if self._agrees(paths[k], p)] for k, fit in found.items()}
        return {label: photos for label, photos in near.items() if photos}

    def _agrees(self, path: Parts, photo: str) -> bool:
        pairs = zip(path[-2::-1], self._paths[photo][-2::-1], strict=False)
        return all(folded(one) == folded(other) for one, other in pairs)

    def _numbered(self, numbers: dict[str, str], inside: bool) -> Matches:
        best: Matches = {}
        for place, known in self._by_place.items() if inside else [(0, self._by_place[0])]:
            fits = {label: known[number] for label, number in numbers.items() if number in known}
            enough = MOST * min(len(numbers), len(self.photos))
            if len(fits) > len(best) and (place == 0 or len(fits) >= enough):
                best = fits
        return best

    @cached_property
    def _words(self) -> dict[str, Words]:
        return {k: words_of(self._signed(path[-1])) for k, path in self._paths.items() if path}

    @cached_property
    def _by_run(self) -> dict[Hashable, list[str]]:
        return _grouped(
            (run, photo)
            for photo, words in self._words.items()
            for run in {words[start:end] for start, end in spans(len(words), LONGEST_ID)}
        )

    @cached_property
    def _by_place(self) -> dict[int, dict[Hashable, list[str]]]:
        return {
            place: _grouped(
                (words[place], photo)
                for photo, words in self._words.items()
                if -len(words) <= place < len(words)
            )
            for place in (0, 1, 2, 3, 4, -1, -2, -3)
        }


def are_one_name(one: str, other: str) -> bool:
    """Say whether two labels differ only in letter case, or in how much of a path they give."""
    names = [folded(image_in(label)) for label in (one, other)]
    if len({Path(name).suffix for name in names if is_image(name)}) > 1:
        return False
    paths = (parts_of(name)[::-1] for name in names)
    return all(a == b for a, b in zip(*paths, strict=False))


def _extended(found: Matches, new: Matches, loosely: Matches) -> Matches:
    """Add the `new` labels of a looser spelling, by which those `found` fit `loosely`.

    If that spelling confuses the photos of the labels found, it proves nothing about a few others.
    Where most labels need it, the doubt is passed on, so that the command stops.
    """
    confused = {label: fit for label, fit in loosely.items() if len(fit) > len(found[label])}
    return found if confused and len(new) < len(found) else found | confused | new


def _grouped(pairs: Iterable[tuple[Hashable, str]]) -> dict[Hashable, list[str]]:
    groups = defaultdict(list)
    for key, photo in pairs:
        groups[key].append(photo)
    return groups
