"""Names for what is made from photos, and for photos in files that are passed on."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

# With the rest of an output's name, this is within the 255 bytes that file systems allow.
LONGEST_STEM_BYTES = 160


def printable(name: object) -> str:
    """Return a file's name as a table gives it, with escapes where it is not valid Unicode."""
    return str(name).encode(errors="backslashreplace").decode()


def short_stem(stem: str) -> str:
    return printable(stem).encode()[:LONGEST_STEM_BYTES].decode(errors="ignore")


def distinct_stems(photos: Iterable[Path]) -> dict[Path, str]:
    """Name each photo by its stem, or by as much of its path as sets it apart from the others."""
    paths = {photo: _absolute(photo) for photo in photos}
    start = len(Path(os.path.commonpath([path.parent for path in paths.values()])).parts)
    stems = {photo: path.stem for photo, path in paths.items()}
    longer = {k: "_".join([*path.parent.parts[start:], path.stem]) for k, path in paths.items()}
    fullest = {k: f"{longer[k]}_{path.suffix[1:]}" for k, path in paths.items()}
    for others in (longer, fullest):
        counts = Counter(map(str.casefold, stems.values()))
        stems = {k: others[k] if counts[stem.casefold()] > 1 else stem for k, stem in stems.items()}
    return {photo: short_stem(stem) for photo, stem in stems.items()}


def repeat_numbers(names: Iterable[str]) -> list[int]:
    """Return 1 for a name's first use, 2 for its second, and so on."""
    seen: Counter[str] = Counter()
    numbers = []
    for name in map(str.casefold, names):  # macOS and Windows do not tell names apart by case
        seen[name] += 1
        numbers.append(seen[name])
    return numbers


def shareable_names(labels: Sequence[str]) -> list[str]:
    """Return photos' paths without the folders above them, which may name the user.

    A path that is absolute, or that passes through the home folder, starts instead at the current
    folder or at the last folder that all such paths share.
    """
    home, here = Path.home(), Path.cwd()
    private = {
        label: _absolute(Path(label))
        for label in labels
        if Path(label).is_absolute() or home.name in Path(label).parts[:-1]
    }
    if not private:
        return list(labels)
    shared = Path(os.path.commonpath([path.parent for path in private.values()]))
    start = here if shared.is_relative_to(here) and len(here.parts) > 1 else shared.parent

    def shortened(path: Path) -> str:
        is_above_home = path.is_relative_to(home) and home.is_relative_to(start)
        return path.relative_to(home if is_above_home else start).as_posix()

    return [shortened(private[label]) if label in private else label for label in labels]


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100
