"""The parts of a photo's name, and the ways in which people and programs respell it."""

import re
import unicodedata
from urllib.parse import unquote

from face_impressions.photos.listing import SUFFIXES

_ENDINGS = "|".join(map(re.escape, sorted(SUFFIXES)))
IMAGE_SUFFIX = re.compile(rf"(?:{_ENDINGS})(?![a-z0-9])", re.IGNORECASE)
_FINAL_SUFFIX = re.compile(f"(?:{_ENDINGS})$", re.IGNORECASE)
_EMBEDDED = re.compile(
    rf"""(?:src\s*=|url\(|\[)\s*\\?["']?([^"'<>]*?(?:{_ENDINGS}))(?![a-z0-9])""", re.IGNORECASE
)
# A hyphen between two words or numbers only joins them. Anywhere else it is a minus sign.
_JOINING_HYPHEN = re.compile(r"(?<=[^\W_])-(?=[^\W_])|(?<= )-(?= )")
_WORD = re.compile(r"([-+]?)(\d+|(?<![^\W_])(?=\.\d))([.,]\d+)?|([^\W\d_]+|[-+])")

Parts = tuple[str, ...]
Words = tuple[str, ...]


def image_in(cell: str) -> str:
    """Return the image's path in an `<img>` tag, a style or a URL, and any other cell as it is."""
    if len(embedded := set(_EMBEDDED.findall(cell))) == 1:
        cell = embedded.pop()
    return unquote(cell.partition("?")[0]) if "://" in cell and IMAGE_SUFFIX.search(cell) else cell


def is_image(label: str) -> bool:
    return bool(_FINAL_SUFFIX.search(label))


def without_suffix(label: str) -> str:
    return _FINAL_SUFFIX.sub("", label)


def parts_of(path: str) -> Parts:
    """Return a path's folders, and then its name without the extension."""
    # macOS may store an accent apart from its letter, where a table has the two as one.
    text = unicodedata.normalize("NFC", without_suffix(path)).replace("\\", "/")
    return tuple(part for part in text.split("/") if part not in ("", ".", ".."))


def folded(name: str) -> str:
    """Return a name in any letter case."""
    return unicodedata.normalize("NFKC", name).casefold().replace("−", "-")


def as_in_r(name: str) -> str:
    """Return a name as R makes a column of it, with dots between its words. Signs are kept."""
    return re.sub(r"(?<=[^\W_])[- ](?=[^\W_])", ".", _without_x(folded(name)))


def words_of(name: str) -> Words:
    """Split a name into words and numbers, without leading zeros, a float's .0 or R's X.

    A number keeps its sign and its decimals.
    """
    text = re.sub(r"(?<=\d)[.,]0$", "", _without_x(folded(name)))
    return tuple(
        word or sign + (whole.lstrip("0") or "0") + decimals.replace(",", ".")
        for sign, whole, decimals, word in _WORD.findall(_JOINING_HYPHEN.sub(" ", text))
    )


def spans(count: int, longest: int) -> list[tuple[int, int]]:
    """Return the start and end of every run of at most `longest` among `count` words."""
    return [(a, b) for a in range(count) for b in range(a + 1, min(count, a + longest) + 1)]


def _without_x(name: str) -> str:
    return name[1:] if name[:1] == "x" and name[1:2].isdecimal() else name
