"""A face as a table lists it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from face_impressions.numerics.arrays import Array
from face_impressions.tables.table import Table

FACE = "face"
BOX = ["box_left", "box_top", "box_right", "box_bottom"]


@dataclass(frozen=True)
class ListedFace:
    """A photo, with the number and the box of the face that is meant, where they are known."""

    photo: Path
    face: int | None = None
    box: tuple[float, ...] | None = None

    @property
    def suffix(self) -> str:
        """What tells the outputs of a photo's further faces from those of its first."""
        return f"_face{self.face}" if self.face and self.face > 1 else ""


def listed_faces(table: Table, photos: list[Path | None], column: str) -> list[ListedFace | None]:
    """Return the face of each row that has one of the `photos`, which the `column` names."""

    def numbers(name: str) -> Array:
        is_given = name in table and name != column
        return table.numbers_where_given(name) if is_given else np.full(len(table), np.nan)

    boxes = np.column_stack([*map(numbers, BOX)])
    return [
        ListedFace(photo, int(face) if face >= 1 else None, _box(box)) if photo else None
        for photo, face, box in zip(photos, numbers(FACE), boxes, strict=True)
    ]


def _box(edges: Array) -> tuple[float, ...] | None:
    return None if np.isnan(edges).any() else tuple(edges.tolist())
