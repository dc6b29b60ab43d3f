"""The error that users can act on."""

from collections.abc import Iterable


class InputError(Exception):
    """A file or a setting is at fault. The message names it and the cause, on one line."""


class UnreadableImage(InputError):
    def __init__(self, source: object, reason: str) -> None:
        super().__init__(f"{source}: {reason}")
        self.reason = reason


def some_of(items: Iterable[object], limit: int = 5) -> str:
    """List the first few items, and count the rest."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
