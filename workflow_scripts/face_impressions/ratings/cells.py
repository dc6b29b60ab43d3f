"""Statistics of each cell: all the ratings of one face on one trait."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from face_impressions.arrays import Array, read_arrays, read_description, write_arrays
from face_impressions.scale import SCALE


@dataclass(frozen=True)
class Cells:
    """`mean`, `sd` and `count` are (faces, traits); `ceiling` is (traits,).

    `sd` is NaN in a cell with one trial.
    """

    stimuli: list[str]
    traits: list[str]
    mean: Array
    sd: Array
    count: Array
    ceiling: Array

    @property
    def scale(self) -> tuple[float, float]:
        return SCALE

    def save(self, path: Path) -> None:
        arrays = {"mean": self.mean, "sd": self.sd, "count": self.count, "ceiling": self.ceiling}
        write_arrays(path, arrays, stimuli=self.stimuli, traits=self.traits)

    @classmethod
    def load(cls, path: Path) -> Self:
        labels = read_description(path)
        return cls(labels["stimuli"], labels["traits"], **read_arrays(path))
