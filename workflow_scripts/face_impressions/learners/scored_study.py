"""A study whose models have been scored: the settings that it used, and its held-out results."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd
from pydantic import BaseModel

from face_impressions.config.data import Splits, Weighting
from face_impressions.config.models import Ensemble, Evaluation, ModelSettings
from face_impressions.files.tensors import read_arrays
from face_impressions.learners.ensemble import Choices, read_choices
from face_impressions.model.manifest import FeatureSet
from face_impressions.numerics.arrays import Array
from face_impressions.ratings.cells import Cells
from face_impressions.ratings.splits import Split, read_splits
from face_impressions.tables.writing import read_own_csv


class DataTerms(BaseModel):
    """The licence and credit of the data, if any, and whether a report may show its photos."""

    licence: str | None = None
    credit: str | None = None
    show_photos: bool = False


class StudySettings(BaseModel):
    """The part of the config that a study's results depend on. Its bundle records it."""

    data: DataTerms
    splits: Splits
    evaluation: Evaluation
    weighting: Weighting | None = None
    features: dict[str, FeatureSet]
    models: dict[str, ModelSettings]
    ensemble: Ensemble


@dataclass(frozen=True)
class ScoredStudy:
    """The ratings and splits of a study, with what its ensemble chose, predicted and scored.

    Attributes
    ----------
    out_of_fold : array of shape (faces, traits)
        The ensemble's prediction of each face, from the fold that held it out.
    summary, traits : DataFrame
        The tables `scores/summary.csv` and `scores/traits.csv`.
    """

    cells: Cells
    splits: Mapping[str, Split]
    choices: Choices
    out_of_fold: Array
    summary: pd.DataFrame
    traits: pd.DataFrame

    @classmethod
    def read(cls, files: Mapping[str, Path]) -> Self:
        """Read the files `cells`, `splits`, `choices`, `predictions`, `summary` and `traits`."""
        return cls(
            Cells.load(files["cells"]),
            read_splits(files["splits"]),
            read_choices(files["choices"]),
            read_arrays(files["predictions"], "cv/")["ensemble"],
            read_own_csv(files["summary"]),
            read_own_csv(files["traits"]),
        )

    def score(
        self, protocol: str, metric: str, model: str = "ensemble", statistic: str = "mean"
    ) -> "pd.Series[Any]":
        """Return one row of the summary, such as `score("cv", "r2")`."""
        keys = self.summary[["protocol", "metric", "model", "statistic"]]
        return self.summary[(keys == [protocol, metric, model, statistic]).all(axis=1)].iloc[0]

    def by_trait(self, protocol: str, model: str = "ensemble") -> pd.DataFrame:
        """Return one model's scores, in the order of `cells.traits`."""
        rows = (self.traits["protocol"] == protocol) & (self.traits["model"] == model)
        return self.traits[rows].assign(trait=self.cells.traits).reset_index(drop=True)
