"""The image sets of the audit of social perception: those at hand, and those in the config."""

import math
from functools import cache
from pathlib import Path
from typing import Any

from face_impressions.digests import file_stamp, value_digest
from face_impressions.errors import InputError
from face_impressions.listing import list_files
from face_impressions.workflow.download import VALIDATION_FILES
from face_impressions.workflow.photo_sets import digests_by_name
from face_impressions.workflow.study import Study


class ImageSets:
    def __init__(self, study: Study) -> None:
        config = study.config
        self._per_chunk = config.jobs.photos_per_chunk
        london = [name for name in config.london.folders if Path(name, "smiling_front").is_dir()]
        edits = study.data.folder / VALIDATION_FILES[0]
        self.settings: dict[str, dict[str, Any]] = {}
        if london:
            self.settings["london"] = {"kind": "london", "images": london[0], "aligned": False}
            self.settings["london"]["protected"] = ["gender", "ethnicity"]
        if edits.is_dir():
            self.settings["omi-edits"] = {"kind": "edits", "images": str(edits), "aligned": True}
            self.settings["omi-edits"]["protected"] = ["age edit", "gender edit"]
        for name, own in config.social_perception.sets.items():
            self.settings[name] = {"kind": "table", **own.model_dump()}
        self.settings = dict(sorted(self.settings.items()))

    def content(self, name: str) -> dict[str, str]:
        """Size and times stand for the images' content."""
        table = self.settings[name].get("table")
        stamps = [(str(file), file_stamp(file)[1:]) for file in self._files(name)]
        return digests_by_name([Path(table)] if table else []) | {"images": value_digest(stamps)}

    def chunks(self, name: str) -> int:
        """At least two, for the two cores that any machine has."""
        return max(2, math.ceil(len(self._files(name)) / self._per_chunk))

    def _files(self, name: str) -> list[Path]:
        if not (folder := Path(self.settings[name]["images"])).is_dir():
            raise InputError(f"config: social_perception.sets.{name}.images: {folder} is no folder")
        return _listed(folder)


@cache
def _listed(folder: Path) -> list[Path]:
    return list(list_files([folder]))
