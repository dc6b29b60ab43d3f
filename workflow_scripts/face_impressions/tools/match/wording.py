"""Lists in running text."""

from collections.abc import Iterable


def in_a_series(items: Iterable[str]) -> str:
    """Return "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
