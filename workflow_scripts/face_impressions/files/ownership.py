"""The rule for every output: replace a file only if we can tell that we wrote it.

Each folder that a command writes to gets a hidden ledger, with the SHA-256 of each file written
there. A file that is not in the ledger, or that has changed since, is the user's.
"""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from face_impressions.errors import InputError, some_of
from face_impressions.files.atomic import staged
from face_impressions.files.digests import file_digest

LEDGER = ".impressions-outputs.jsonl"


@dataclass(frozen=True)
class Output:
    """A file that a command will write.

    `kind` says what it holds, such as "scores" or "crop". `source` is the photo that it is made
    from, if there is one. An earlier output is replaced only if both are the same.
    """

    path: Path
    kind: str
    source: Path | None = None

    def origin(self) -> tuple[str, str]:
        """The source is relative to the output, so that a moved project keeps its outputs."""
        folder = os.path.realpath(self.path.parent)
        source = os.path.relpath(os.path.realpath(self.source), folder) if self.source else ""
        return self.kind, source


class Ledger:
    """What the commands have written in one folder."""

    def __init__(self, folder: Path) -> None:
        self._origins: dict[str, dict[str, tuple[str, str]]] = {}
        with suppress(OSError):
            for line in (folder / LEDGER).read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # a damaged line vouches for nothing
                    name, digest, kind, source = json.loads(line)
                    self._origins.setdefault(name, {})[digest] = kind, source

    def origin(self, path: Path) -> tuple[str, str] | None:
        """Return the kind and source of a file that is as we wrote it, and otherwise None."""
        if path.name in self._origins and path.is_file():
            with suppress(OSError):
                return self._origins[path.name].get(file_digest(path))
        return None


def require_replaceable(
    outputs: Iterable[Output], inputs: Iterable[Path] = (), force: bool = False
) -> None:
    """Stop, before any work, if writing `outputs` could lose a file.

    `force` allows a user's file to be replaced, but never an input or another of the outputs.
    """
    ledger, read = cache(Ledger), cache(lambda: set(map(_file_number, inputs)))
    places, foreign = set(), []
    for output in outputs:
        path = output.path
        # Without case, because macOS and Windows take two such names for one file.
        if (place := os.path.realpath(path).casefold()) in places:
            raise InputError(
                f"{path}: two outputs would be written to this file; give each its own"
            )
        places.add(place)
        if not os.path.lexists(path):
            _require_folder(path.parent)
        elif path.is_dir():
            raise InputError(f"{path}: this is a folder, where a file must be written")
        elif path.exists() and _file_number(path) in read():
            raise InputError(f"{path}: an input cannot also be an output; choose another name")
        elif not force and (
            path.is_symlink()
            or not path.stat().st_mode & 0o200
            or ledger(path.parent).origin(path) != output.origin()
        ):
            foreign.append(path)
    if foreign:
        raise InputError(
            f"{some_of(foreign)}: would be replaced, but is read-only, was not written by this "
            "command from the same source, or has changed since. Choose another name, or add "
            "--force to replace it."
        )


@contextmanager
def written(output: Output, tidy: bool = True) -> Iterator[Path]:
    """Yield a draft that becomes the output, whole, and is entered in its folder's ledger."""
    path = output.path
    with staged(path, tidy=tidy and output.source is None) as draft:
        yield draft
        # Entered first, so that a kill between the two steps leaves no file of ours unlisted.
        with (path.parent / LEDGER).open("a") as ledger:
            ledger.write(json.dumps([path.name, file_digest(draft), *output.origin()]) + "\n")


def remove_outputs(paths: Collection[Path]) -> None:
    """Delete files of ours, and their names from the ledgers."""
    for path in paths:
        path.unlink(missing_ok=True)
    for folder in {path.parent for path in paths}:
        starts = {json.dumps([path.name])[:-1] for path in paths if path.parent == folder}
        lines = (folder / LEDGER).read_text(errors="replace").splitlines(keepends=True)
        kept = (line for line in lines if line.partition('", "')[0] + '"' not in starts)
        with staged(folder / LEDGER) as draft:
            draft.write_text("".join(kept))


def _require_folder(folder: Path) -> None:
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise InputError(f"{nearest}: this is not a folder, so nothing can be written in it")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest}: you have no permission to write here; choose another folder")


def _file_number(path: Path) -> tuple[int, int] | None:
    """Return what identifies a file under all of its names."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
