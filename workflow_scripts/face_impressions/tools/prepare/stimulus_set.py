"""The stimuli that a folder holds already, to which a later run may add."""

import json
import shlex
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter

from face_impressions.errors import InputError, some_of
from face_impressions.files.ownership import Ledger, Output
from face_impressions.photos.listing import SHEET, SHEET_FILE, STIMULUS
from face_impressions.tables.reading import read_table
from face_impressions.tools.batch.face_list import CONDITION, displaced
from face_impressions.tools.edit.records import SOURCE
from face_impressions.tools.prepare.conditions import FILE, MEASURES
from face_impressions.tools.prepare.heads import Framing
from face_impressions.tools.prepare.style import Style

TABLE, METHODS, RECORD = "stimuli.csv", "methods.txt", ".stimuli.json"


@dataclass(frozen=True)
class Record:
    """How a folder's stimuli were made. It lies among them, so it holds no path.

    `stems` has each stimulus's name under the code of its face, and `codes` is for `codes_of`.
    `methods` are the paragraphs on how the faces were chosen.
    """

    style: Style
    framing: Framing
    hides_names: bool
    stems: dict[str, str]
    codes: dict[str, str]
    methods: list[str]

    def as_json(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    def allows(self, style: Style, hide_names: bool) -> bool:
        """Say whether these options mean the same. What they leave open is taken from here."""
        eyes, luminance = (self.framing.distance, self.framing.row), self.style.luminance
        if style.equalise and not style.luminance:
            style = replace(style, luminance=luminance)
        asked = replace(
            style, eyes=style.eyes or eyes, equalise=style.equalise or bool(style.luminance)
        )
        own = replace(self.style, eyes=eyes, equalise=bool(luminance))
        return asked == own and hide_names == self.hides_names

    def options(self) -> str:
        """Return the options that make more stimuli like these."""
        style, framing = self.style, self.framing
        words = ["--size {} {}".format(*style.size), f"--eyes {framing.distance:g} {framing.row:g}"]
        flags = {"--grey": style.grey, "--oval": style.oval, "--hide-names": self.hides_names}
        words += [flag for flag, is_set in flags.items() if is_set]
        if style.background:
            words.append(f"--background {shlex.quote(style.background)}")
        if style.luminance:
            words.append("--luminance {:g} {:g}".format(*style.luminance))
        if style.format != Style.format:
            words.append(f"--format {style.format}")
        return " ".join(words)


@dataclass(frozen=True)
class Earlier:
    """The record and the rows of the stimuli that are there."""

    record: Record
    rows: pd.DataFrame


class StimulusFolder:
    """The files of a set of stimuli, other than its pictures."""

    def __init__(self, out: Path) -> None:
        self.out, self._ledger = out, Ledger(out)
        self.table, self.methods = (
            Output(out / TABLE, "conditions"),
            Output(out / METHODS, "methods"),
        )
        self.sheet, self.record = Output(out / SHEET_FILE, SHEET), Output(out / RECORD, "record")
        whole = out if out.name not in ("", "..") else out.resolve()
        self.key = Output(whole.with_name(f"{whole.name}-key.csv"), "key")

    def documents(self, hide_names: bool) -> list[Output]:
        """Return the files that a run writes beside its pictures."""
        documents = [self.table, self.methods, self.sheet, self.record]
        return [*documents, self.key] if hide_names else documents

    def pictures(self) -> list[Path]:
        """Return the stimuli that are there and are as we wrote them."""
        paths = sorted(self.out.iterdir()) if self.out.is_dir() else []
        return [path for path in paths if (self._ledger.origin(path) or [""])[0] == STIMULUS]

    def to_extend(
        self,
        style: Style,
        hide_names: bool,
        new: Collection[tuple[str, str]],
        whole: Collection[str],
        force: bool,
    ) -> Earlier | None:
        """Return the set to which the `new` pairs of a face's code and condition are added.

        Return None if there is no set, or if `force` allows one that does not fit to be replaced.
        `whole` are the conditions of which the pairs are all the faces.
        """
        if not self.pictures():
            return None
        ways = "Give another folder with --out"
        if not self.earlier_record:
            problem = "it holds stimuli, but no record of how they were made"
        elif not (earlier := self._read(self.earlier_record)):
            changed = (
                self.key
                if self.earlier_record.hides_names and self._ledger.origin(self.table.path)
                else self.table
            )
            problem = f"nothing can be added, because {changed.path} has been changed or moved"
        elif not earlier.record.allows(style, hide_names):
            problem = f"its stimuli were made with other options: {earlier.record.options()}"
            ways = "Give those options to add to them, or another folder with --out"
        else:
            codes = {stem: code for code, stem in earlier.record.stems.items()}
            files, conditions = earlier.rows[FILE], earlier.rows[CONDITION]
            pairs = [(codes[Path(f).stem], c) for f, c in zip(files, conditions, strict=True)]
            if not len(lost := files[displaced(pairs, new, whole)]):
                return earlier
            problem = (
                f"it holds {some_of(lost, 3)}, which this run would put in another condition or "
                "leave out of theirs"
            )
        if force:
            return None
        raise InputError(
            f"{self.out}: {problem}. {ways}. With --force, this would delete all the stimuli "
            "there and start again."
        )

    @cached_property
    def earlier_record(self) -> Record | None:
        """The record that an earlier run left here, if any."""
        with suppress(OSError, ValueError):
            return TypeAdapter(Record).validate_json(self.record.path.read_bytes())
        return None

    def _read(self, record: Record) -> Earlier | None:
        """Leave out the rows whose pictures the user has deleted."""
        path = (self.key if record.hides_names else self.table).path
        if not (self._ledger.origin(self.table.path) and Ledger(path.parent).origin(path)):
            return None
        table, numbers = read_table(path), [*MEASURES, "amount"]
        shared = {SOURCE, *read_table(self.table.path).columns}
        rows = pd.DataFrame(
            {
                name: table.values(name) if name in numbers else table.text(name)
                for name in table.columns
                if name in shared
            }
        )
        return Earlier(record, rows[rows[FILE].map(lambda name: (self.out / name).is_file())])
