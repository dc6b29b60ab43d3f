"""Everything that a study's report shows, read back from its results."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import pandas as pd

from face_impressions.files.provenance import Record, trace
from face_impressions.learners.scored_study import ScoredStudy, StudySettings
from face_impressions.model.bundle import load_manifest
from face_impressions.model.manifest import Manifest
from face_impressions.photos.ids import images_under
from face_impressions.ratings.splits import PRIMARY
from face_impressions.tables.writing import read_own_csv


@dataclass(frozen=True)
class StudyResults:
    """A finished study.

    Attributes
    ----------
    study, settings, manifest
        Its scores, the config behind them, and the description of its bundle.
    grid : DataFrame
        The table `scores/grid.csv`.
    jobs : list of dict
        The records of the jobs that made the bundle.
    is_omi : bool
        Whether the ratings are those of One Million Impressions.
    photos : mapping of Path
        Each stimulus's photo. It is empty unless the settings allow photos to be shown.
    curve, published_rows : DataFrame or None
        The learning curve and the comparisons' table `rows`, if the study has them.
    london : mapping of DataFrame
        The tables of the check on the London Set, if it was run.
    """

    study: ScoredStudy
    settings: StudySettings
    manifest: Manifest
    grid: pd.DataFrame
    jobs: list[Record]
    is_omi: bool = False
    photos: Mapping[str, Path] = field(default_factory=dict)
    curve: pd.DataFrame | None = None
    published_rows: pd.DataFrame | None = None
    london: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    @classmethod
    def read(
        cls, files: Mapping[str, Path], london: Iterable[Path] = (), is_omi: bool = False
    ) -> Self:
        """Read the files of `ScoredStudy.read`, with `grid` and the folders `bundle` and `images`.

        `files` may also name the learning `curve` and the folder of the `comparisons`' tables.
        """
        manifest = load_manifest(files["bundle"])
        settings = StudySettings.model_validate(manifest.provenance["config"])
        curve, compared = files.get("curve"), files.get("comparisons")
        return cls(
            ScoredStudy.read(files),
            settings,
            manifest,
            read_own_csv(files["grid"]),
            trace([files["bundle"]]),
            is_omi,
            images_under(files["images"]) if settings.data.show_photos else {},
            read_own_csv(curve) if curve else None,
            read_own_csv(compared / "rows.csv") if compared else None,
            {path.stem: read_own_csv(path) for path in london},
        )

    @property
    def models(self) -> list[str]:
        """The ensemble, its members and the baseline. A lone member is the ensemble itself."""
        members = list(self.settings.models)
        return ["ensemble", *(members if len(members) > 1 else ()), "baseline"]

    @property
    def has_published(self) -> bool:
        """Whether there are published scores on the same ratings and splits."""
        return bool(self.study.summary["published"].notna().any())

    @property
    def are_images_aligned(self) -> bool:
        """Whether the images were taken as they are, without looking for the face."""
        return all(each.aligned for each in self.settings.features.values())

    @property
    def is_prior_set_aside(self) -> bool:
        """Whether borrowing was dropped because the built-in model knows these faces."""
        return any(job.get("prior_set_aside") for job in self.jobs)

    def shares(self) -> pd.DataFrame:
        """Return each member's share of the bundle, and the range of its shares over the folds."""
        shares = pd.DataFrame(
            {
                split: {member: choice.share for member, choice in members.items()}
                for split, members in self.study.choices.items()
            }
        )
        folds = shares.drop(columns=PRIMARY)
        columns = {"bundle": shares[PRIMARY], "lowest": folds.min(axis=1)}
        return pd.DataFrame(columns | {"highest": folds.max(axis=1)}).reset_index(names="member")

    def cost(self) -> pd.DataFrame:
        """Return the time and memory of each stage of the workflow."""
        jobs = pd.DataFrame([{"stage": job["rule"], **job["cost"]} for job in self.jobs])
        stages = jobs.groupby("stage", sort=False).agg(
            jobs=("seconds", "size"),
            job_seconds=("seconds", "sum"),
            cpu_seconds=("cpu_seconds", "sum"),
            longest_job_seconds=("seconds", "max"),
            peak_mb=("peak_mb", "max"),
        )
        return stages.reset_index()
