"""The photos that the workflow scores: the London Set, and a user's large folder."""

import math
import zlib
from functools import cached_property
from pathlib import Path

from face_impressions.bundle import BUILT_IN, MANIFEST
from face_impressions.config import Config
from face_impressions.digests import file_digest, file_stamp, value_digest
from face_impressions.errors import InputError
from face_impressions.scoring.listing import list_files
from face_impressions.workflow.fingerprints import content_digests
from face_impressions.workflow.study import DIGEST_CACHE, Study

LONDON_FILES = {
    "photos": "neutral_front",
    "info": "london_info.csv",
    "ratings": "london_faces_ratings.csv",
}


class LondonSet:
    def __init__(self, study: Study) -> None:
        self._folders = study.config.london.folders
        self._folder = next((Path(name) for name in self._folders if Path(name).is_dir()), None)
        self._is_omi = study.data.is_omi()
        self.is_usable = self._is_omi and self._folder is not None

    def files(self) -> dict[str, Path]:
        if not self._is_omi:
            raise InputError("the London Set checks only models of OMI's ratings")
        folder = self._folder or Path(*self._folders[:1])
        files = {key: folder / name for key, name in LONDON_FILES.items()}
        if missing := [path.name for path in files.values() if not path.exists()]:
            raise InputError(
                f"{folder} lacks {', '.join(missing)} of the London Set; see `london.folders` and "
                "docs/workflow.md"
            )
        return files

    def digests(self) -> dict[str, str]:
        digests = content_digests(list_files(self.files().values()), DIGEST_CACHE)
        return {path.name: digest for path, digest in digests.items()}


class PhotoFolder:
    """It is listed only when a job needs it."""

    def __init__(self, config: Config, results: str) -> None:
        self._photos, self._per_chunk = config.scoring.photos, config.jobs.photos_per_chunk
        self._own_files = [Path(results), Path(config.feature_store)]
        self.options = config.scoring.model_dump(exclude={"photos", "model", "format"})
        self.model = Path(config.scoring.model or BUILT_IN)

    @cached_property
    def chunks(self) -> dict[str, list[Path]]:
        """By a hash of the name, so that a new photo leaves the other chunks as they were."""
        if not self._photos or not Path(self._photos).is_dir():
            raise InputError(f"config: scoring.photos: {self._photos or 'null'} is not a folder")
        files = list(list_files([Path(self._photos)], skipped=self._own_files))
        if not files:
            raise InputError(f"config: scoring.photos: no files in {self._photos}")
        count = 2 ** max(0, math.ceil(math.log2(len(files) / self._per_chunk)))
        chunks: dict[str, list[Path]] = {}
        for file in files:
            chunks.setdefault(f"{zlib.crc32(bytes(file)) % count:04d}", []).append(file)
        return dict(sorted(chunks.items()))

    def stamps(self, chunk: str) -> dict[str, str]:
        """Size and times stand for content, as reading so many photos would slow each dry run."""
        return {str(file): value_digest(file_stamp(file)[1:])[:12] for file in self.chunks[chunk]}

    def model_digest(self) -> str:
        """Empty for a bundle that this run has still to make."""
        return file_digest(self.model / MANIFEST) if (self.model / MANIFEST).exists() else ""
