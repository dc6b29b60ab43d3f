"""`impressions predict`: from files and folders to a table and pictures, with resumption."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

from tqdm import tqdm

from face_impressions.predictor import Predictor
from face_impressions.scoring.journal import journal_for
from face_impressions.scoring.outputs import Outputs
from face_impressions.scoring.rows import Options, Row, summary
from face_impressions.scoring.table_files import write_table


@dataclass(frozen=True)
class Batch:
    files: Sequence[Path]
    outputs: Outputs
    options: Options

    def run(self, predictor: Predictor) -> str:
        """Returns the count of each status."""
        columns = predictor.columns(self.options)
        settings = [version("face-impressions"), predictor.manifest, asdict(self.options)]
        with journal_for(self.outputs.table, settings) as journal:
            keys = [journal.key(file) for file in self.files]
            files = dict(zip(keys, self.files, strict=True))
            left = {key: file for key, file in files.items() if key not in journal}
            if done := len(files) - len(left):
                print(f"Resuming: {done:,} of {len(files):,} files are done.", file=sys.stderr)
            scored = predictor.score(left.values(), self.options)
            bar = tqdm(scored, total=len(files), initial=done, unit="file", delay=2, disable=None)
            for rows, key in zip(bar, left, strict=True):
                journal.add(key, rows)

            def all_rows() -> Iterator[Row]:
                return journal.rows(keys)

            write_table(all_rows(), columns, self.outputs.table)
            if self.options.keep_crops:
                from face_impressions.scoring.pictures import write_pictures

                write_pictures(
                    all_rows,
                    predictor.traits,
                    predictor.scale,
                    self.options.intervals,
                    self.outputs,
                )
            return summary(row.status for row in all_rows())
