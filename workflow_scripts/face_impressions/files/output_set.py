"""Pictures and the table that lists them, which appear together or not at all."""

import os
import re
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import psutil
from filelock import FileLock

from face_impressions.files.digests import value_digest
from face_impressions.files.ownership import Output, remove_outputs, require_replaceable, written


class OutputSet:
    """Files that wait in one nameless file, so that not even a kill leaves a part of them."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool, self._lock = spool, threading.Lock()
        self._waiting: dict[Path, tuple[Output, int, int]] = {}
        self._outdated: list[Path] = []

    def add(self, output: Output, content: bytes) -> None:
        """Keep a file for later. Files appear in this order, so add a table after its pictures."""
        with self._lock:
            self._waiting[output.path] = output, self._spool.seek(0, os.SEEK_END), len(content)
            self._spool.write(content)

    def remove(self, path: Path) -> None:
        """Have an earlier output deleted, unless the set brings a file of that name."""
        self._outdated.append(path)

    def read(self, path: Path) -> bytes:
        """Return a file as it will be."""
        if path not in self._waiting:
            return path.read_bytes()
        with self._lock:
            _, start, size = self._waiting[path]
            self._spool.seek(start)
            return self._spool.read(size)

    def commit(self, force: bool) -> None:
        """Put all the files in their places."""
        # The user may have saved something there while the work went on.
        require_replaceable([output for output, *_ in self._waiting.values()], force=force)
        # Ctrl-C stops only the main thread, which then waits for this one.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(self._write).result()

    def _write(self) -> None:
        for folder in {path.parent for path in self._waiting}:
            _remove_abandoned_drafts(folder)
        with ExitStack() as drafts:
            for path, (output, start, _) in reversed(self._waiting.items()):
                drafts.enter_context(written(output, tidy=False)).write_bytes(self.read(path))
                self._spool.truncate(start)  # so that the disk never holds the set twice
        remove_outputs([path for path in self._outdated if path not in self._waiting])


@contextmanager
def output_set(folder: Path) -> Iterator[OutputSet]:
    """Yield an empty set for a folder, which need not exist yet."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.is_dir())
    with tempfile.TemporaryFile(dir=nearest) as spool:
        yield OutputSet(spool)


def folder_lock(folder: Path) -> FileLock:
    """Return the lock under which commands on this machine take turns at a folder's table."""
    name = value_digest([str(Path.home()), os.path.realpath(folder)])[:16]
    return FileLock(Path(tempfile.gettempdir(), f"face-impressions-{name}.lock"))


def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(".partial-*"):
        owner = re.match(r"\.partial-(\d+)~", draft.name)
        if owner and draft.is_file() and not psutil.pid_exists(int(owner[1])):
            draft.unlink()
