"""The error that users can act on."""

import errno
from collections.abc import Iterable

WAYS_OUT = {
    errno.ENOSPC: "; free some space and run the same command again",
    errno.EDQUOT: "; free some space and run the same command again",
    errno.EACCES: "; change its permissions, or choose another place",
    errno.EROFS: "; choose another place",
    errno.ELOOP: "; a link there points to itself, so remove that link",
}


class InputError(Exception):
    """A file or a setting is at fault. The message names it and the cause, on one line."""


class UnusableFile(InputError):
    """One file among many cannot be used. A batch names it with its `reason`, and goes on."""

    def __init__(self, source: object, reason: str) -> None:
        super().__init__(f"{source}: {reason}")
        self.reason = reason


class NoFace(UnusableFile):
    """The photo can be read, but it shows no face that can be used."""


def some_of(items: Iterable[object], limit: int = 5) -> str:
    """List the first few items, and count the rest."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def in_a_series(items: Iterable[object]) -> str:
    """Return "a, b and c"."""
    words = list(map(str, items))
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def explained(error: InputError | OSError | MemoryError) -> str:
    """Say on one line what went wrong and, where the cause is the machine's, the way out."""
    if isinstance(error, MemoryError):
        return "Cannot allocate memory; close other programs, or ask for more on a cluster"
    if isinstance(error, InputError) or not error.strerror:
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror}{WAYS_OUT.get(error.errno or 0, '')}"
