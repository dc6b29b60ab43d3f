"""The names of stimuli, which are safe in a web address and in a spreadsheet."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from face_impressions.files.digests import value_digest
from face_impressions.photos.listed_face import ListedFace
from face_impressions.photos.listing import SHEET_FILE
from face_impressions.photos.locating import checksum, path_from
from face_impressions.photos.naming import distinct_stems
from face_impressions.tools.prepare.conditions import SIGN_NAMES

# Without vowels they spell no word, and without digits no number.
_LETTERS = str.maketrans("0123456789abcdef", "bcdfghjkmnpqrstv")


def codes_of(
    faces: Sequence[ListedFace], out: Path, earlier: Mapping[str, str]
) -> tuple[list[str], dict[str, str]]:
    """Return letters that stand for each face in every run into `out`, and tell nothing about it.

    They follow the way to the photo. Once `out` has moved, a face is known by its photo's content
    and name. So also return the codes under those, for the next run to give as `earlier`.
    """
    codes, by_content, known = [], dict(earlier), set(earlier.values())
    for face in faces:
        which, photo = face.face or face.box or 1, face.photo.absolute()
        own = code([path_from(out, face.photo), which])
        with suppress(OSError):  # such a file is left out later, with its reason
            content = code([checksum(photo), photo.parent.name, photo.name, which])
            own = own if own in known else earlier.get(content, own)
            by_content[content] = own
        codes.append(own)
    return codes, by_content


def code(value: object) -> str:
    return value_digest(value)[:12].translate(_LETTERS)


def stimulus_stems(faces: Mapping[str, ListedFace], earlier: Mapping[str, str]) -> dict[str, str]:
    """Name each face after its photo, under its code. One that was named `earlier` keeps that."""
    stems, names = distinct_stems(face.photo for face in faces.values()), {}
    taken = {name.casefold() for name in (*earlier.values(), Path(SHEET_FILE).stem)}
    for key, face in faces.items():
        candidates = _numbered(_safe(stems[face.photo]) + face.suffix)
        names[key] = earlier.get(key) or next(n for n in candidates if n.casefold() not in taken)
        taken.add(names[key].casefold())
    return names


def _safe(stem: str) -> str:
    stem = re.sub(r"[^\w.+-]+", "_", stem).lstrip(".")
    return re.sub(r"^[-+]", lambda sign: f"{SIGN_NAMES[sign[0]]}_", stem) or "face"


def _numbered(stem: str) -> Iterable[str]:
    yield stem
    yield from (f"{stem}_{number}" for number in count(2))
