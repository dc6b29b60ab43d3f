"""A picture for each face: the crop that was scored, or a figure of its scores."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from face_impressions.files.ownership import Output, written
from face_impressions.model.fitted import Model
from face_impressions.photos.listing import FIGURE
from face_impressions.photos.naming import printable, repeat_numbers, short_stem
from face_impressions.tools.batch.rows import Row
from face_impressions.tools.predict.score_table import ScoreTable


class PictureFolder:
    """Where each face's picture goes. The names are settled before any photo is read."""

    def __init__(self, folder: Path, kind: str, photos: Sequence[Path]) -> None:
        self._folder, self._kind = folder, kind
        stems = {photo: short_stem(photo.stem) for photo in photos}
        self._photos = {
            printable(photo): (photo, stem, f"~{use}" if use > 1 else "")
            for (photo, stem), use in zip(
                stems.items(), repeat_numbers(stems.values()), strict=True
            )
        }

    def at_risk(self) -> list[Output]:
        """Return each photo's first picture, and any file with the name of a further one."""
        further: dict[str, set[int]] = {}
        for path in self._folder.iterdir() if self._folder.is_dir() else []:
            if parts := re.fullmatch(r"(.*)_face([0-9]+)\D.*", path.name.casefold(), re.DOTALL):
                further.setdefault(parts[1], set()).add(int(parts[2]))
        return [
            self._output(file, face)
            for file, (_, stem, _) in self._photos.items()
            for face in sorted({1, *further.get(stem.casefold(), ())})
        ]

    def outputs(self, rows: Iterable[Row]) -> Iterator[tuple[Row, Output]]:
        """Pair each scored row with the file for its picture."""
        return ((row, self._output(row.file, row.face)) for row in rows if row.face)

    def _output(self, file: str, face: int) -> Output:
        photo, stem, repeat = self._photos[file]
        name = f"{stem}_face{face}{repeat}{'_perceived' * (self._kind == FIGURE)}.png"
        return Output(self._folder / name, self._kind, photo)


def save_crops(rows: Iterable[Row], folder: PictureFolder) -> None:
    """Write the crop that was scored for each face."""
    for row, output in folder.outputs(rows):
        with written(output) as draft:
            draft.write_bytes(row.crop)


def save_figures(
    rows: Iterable[Row], folder: PictureFolder, model: Model, layout: ScoreTable
) -> None:
    """Write a figure of each face beside its scores."""
    from face_impressions.tools.predict.face_figure import FaceFigure  # Matplotlib is slow to load

    figure = FaceFigure(model.scale, layout)
    for row, output in folder.outputs(rows):
        with written(output) as draft:
            figure.save(row, draft)
