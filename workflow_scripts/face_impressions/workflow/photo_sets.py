"""The photos that the workflow scores: the London Set, OMI's validation images, a user's folder."""

import os
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from face_impressions.datasets.locations import locate_set, require_set
from face_impressions.datasets.omi_download import VALIDATION_FILES
from face_impressions.errors import InputError
from face_impressions.files.chunks import chunk_count, chunk_of
from face_impressions.files.digest_cache import content_digests
from face_impressions.files.digests import file_digest
from face_impressions.files.listing import list_files
from face_impressions.model.bundle import MANIFEST
from face_impressions.model.location import BUILT_IN
from face_impressions.photos.listing import list_photos
from face_impressions.workflow.study import DIGEST_CACHE, Study

LONDON_FILES = {
    "photos": "neutral_front",
    "info": "london_info.csv",
    "ratings": "london_faces_ratings.csv",
}


class LondonSet:
    def __init__(self, study: Study) -> None:
        self._location = study.config.london
        self._is_omi = study.data.is_omi()
        self.is_usable = self._is_omi and locate_set(self._location) is not None

    def files(self) -> dict[str, Path]:
        if not self._is_omi:
            raise InputError("the London Set checks only models of OMI's ratings")
        folder = require_set("london", self._location)
        files = {key: folder / name for key, name in LONDON_FILES.items()}
        if missing := [path.name for path in files.values() if not path.exists()]:
            raise InputError(
                f"{folder} lacks {', '.join(missing)} of the London Set; see `london.folders` and "
                "docs/workflow.md"
            )
        return files

    def digests(self) -> dict[str, str]:
        return digests_by_name(list_files(self.files().values()))


def digests_by_name(files: Iterable[Path]) -> dict[str, str]:
    return {path.name: digest for path, digest in content_digests(files, DIGEST_CACHE).items()}


def validation_ratings(data: Path) -> Path:
    if missing := [name for name in VALIDATION_FILES if not (data / name).exists()]:
        raise InputError(
            f"{data} lacks {' and '.join(missing)}. They come with the download of a first "
            "`snakemake quick`, or from https://github.com/jcpeterson/omi"
        )
    return data / VALIDATION_FILES[1]


def make_photo_folders(study: Study, results: str) -> dict[str, "PhotoFolder"]:
    config = study.config

    def bundle(name: str | None) -> Path:
        return BUILT_IN if name == "built_in" else Path(name or f"{results}/bundle")

    options = config.scoring.model_dump(exclude={"photos", "model", "format"})
    sizes = config.jobs.photos_per_chunk, [Path(results), Path(config.feature_store)]
    validation = str(study.data.folder / VALIDATION_FILES[0])
    london = str(locate_set(config.london) or "")
    return {
        "photos": PhotoFolder(config.scoring.photos, bundle(config.scoring.model), options, *sizes),
        "editor": PhotoFolder(None, BUILT_IN, {}, *sizes),  # only its model is fetched
        "monotonicity": PhotoFolder(
            validation,
            bundle(config.monotonicity.model),
            {"aligned": True, "embeddings": True},
            *sizes,
        ),
        "smiles": PhotoFolder(london, bundle(config.pose_identity.model), {}, *sizes),
    }


@dataclass
class PhotoFolder:
    """A folder to score, listed only when a job needs it. `options` go to `Predictor.predict`."""

    folder: str | None
    model: Path
    options: dict[str, Any]
    per_chunk: int
    skipped: list[Path]

    @cached_property
    def chunks(self) -> dict[str, list[Path]]:
        """Return the files of each chunk that has any."""
        if not self.folder or not Path(self.folder).is_dir():
            raise InputError(f"config: scoring.photos: {self.folder or 'null'} is not a folder")
        photos = list_photos([Path(self.folder)], self.skipped)
        if photos.left_out:
            print(photos.notice(), file=sys.stderr)
        files = photos.files
        count = chunk_count(len(files), self.per_chunk)
        chunks: dict[str, list[Path]] = {}
        for file in files:
            chunks.setdefault(f"{chunk_of(file, count):04d}", []).append(file)
        return dict(sorted(chunks.items()))

    def stamps(self, chunk: str) -> dict[str, str]:
        """Return a short digest of each file. One that cannot be read still gets its row."""
        files = self.chunks[chunk]
        readable = (file for file in files if os.path.isfile(file) and os.access(file, os.R_OK))  # noqa: PTH113
        digests = content_digests(readable, DIGEST_CACHE)
        return {str(file): digests.get(file, "unreadable")[:12] for file in files}

    def crops_at_most(self, chunk: str) -> int:
        """Estimate the work for a time request, allowing two faces in each photo."""
        return 2 * len(self.chunks[chunk]) * (1 + self.options.get("mirror", False))

    def model_digest(self) -> str:
        """Return the digest of the manifest, or nothing if this run has still to make it."""
        return file_digest(self.model / MANIFEST) if (self.model / MANIFEST).exists() else ""
