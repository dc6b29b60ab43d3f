"""`impressions init`: a study's config from its files, and an account of what was understood."""

import json
import os
import shlex
from dataclasses import replace
from pathlib import Path

import pandas as pd

from face_impressions.config.own_data import STUDY_FILE, OwnData
from face_impressions.datasets.own_cells import StudyPhotos, own_cells, require_enough
from face_impressions.datasets.photo_groups import appearance, by_file_name, with_equal_keys
from face_impressions.files.ownership import Output, require_replaceable, written
from face_impressions.numerics.neighbours import group_numbers
from face_impressions.photos.ids import images_under
from face_impressions.photos.labels import PhotoIndex
from face_impressions.ratings.reader import ratings_of, validated
from face_impressions.ratings.result import Ratings
from face_impressions.report.pages.rendering import write_page
from face_impressions.tables.listing import own_files
from face_impressions.tables.writing import write_csv
from face_impressions.tools.init.photo_check import (
    identity_networks,
    look_at_photos,
    people_by_face,
)

PEOPLE_FILE = "people.csv"


def init_study(folder: Path, study: OwnData, face_models: Path | None, force: bool) -> str:
    """Write a study's config, after every check that its run will make of the ratings and photos.

    The paths in `study` start at the current folder. What is returned is to be shown to the user.
    """
    config, table = Output(folder / STUDY_FILE, "study"), Output(folder / PEOPLE_FILE, "people")
    inputs = own_files(study.tables(), study)
    require_replaceable([config], inputs, force)
    files = images_under(Path(study.images), skipped=[folder / "results"])
    ratings = ratings_of(study.tables(), PhotoIndex(files, Path(study.images)), study)
    require_enough(ratings, study, {})
    is_open = not (any(ratings.people) or study.different_people)
    if networks := identity_networks(face_models) if is_open else None:
        require_replaceable([table], inputs, force)
    photos = look_at_photos({name: files[name] for name in ratings.stimuli}, study.aligned)
    require_enough(ratings, study, photos.left_out)
    people = {}
    if networks and (found := people_by_face({n: files[n] for n in photos.stimuli}, networks)):
        people = _with_file_names(found, photos)
        ratings = replace(ratings, people=[people.get(name, "") for name in ratings.stimuli])
        changes = {"identities": str(table.path), "identity_column": "identity"}
        study = study.model_copy(update=changes)
    cells = own_cells(ratings, photos, study)
    values = _config_values(folder, study, ratings)
    if people:
        with written(table) as draft:
            write_csv(pd.DataFrame(people.items(), columns=["file", "identity"]), draft)
    with written(config) as draft:
        write_page(Path(__file__).with_name("study.yaml.j2"), values, draft)
    groups = cells.groups.max() + 1
    lines = [replace(ratings, notes=cells.notes).summary(), ""]
    lines.append(f"The study has {len(cells.stimuli):,} photos, taken to show {groups:,} people.")
    if people:
        lines.append(f"The identity model grouped them. Correct any mistake in {table.path}.")
    lines.append(f"Check {config.path}, then: impressions run {shlex.quote(str(folder))}")
    return "\n".join(lines)


def _with_file_names(people: dict[str, str], photos: StudyPhotos) -> dict[str, str]:
    """Join what the model and the file names say, as each finds pairs that the other misses."""
    links = with_equal_keys([people.get(name, "") for name in photos.stimuli])
    links += by_file_name(photos.stimuli, appearance(photos.thumbnails))
    numbers = group_numbers(links, len(photos.stimuli))
    return {
        name: f"person {n + 1}" for n, name in sorted(zip(numbers, photos.stimuli, strict=True))
    }


def _config_values(folder: Path, study: OwnData, ratings: Ratings) -> dict[str, str]:
    """Return each setting as JSON, which is YAML in which any name stays text."""
    scales = dict(zip(ratings.traits, map(tuple, ratings.scale.T.tolist()), strict=True))
    tables = [_from_study(folder, path) for path in study.tables()]
    settled = {
        "ratings": tables if len(tables) > 1 else tables[0],
        "scale": scales if len(set(scales.values())) > 1 else scales[ratings.traits[0]],
    }
    for key in ("images", "names", "identities"):
        settled[key] = (path := getattr(study, key)) and _from_study(folder, Path(path))
    settings = validated(OwnData, study.model_dump() | settled).model_dump()
    return {key: json.dumps(value, ensure_ascii=False) for key, value in settings.items()}


def _from_study(folder: Path, path: Path) -> str:
    """Return a path that starts at the study, so that the two can be moved or copied together.

    Files that share no project folder with the study stay where they are, and keep a full path.
    """
    start, target = Path(os.path.realpath(folder)), Path(os.path.abspath(path))  # noqa: PTH100
    if not target.is_relative_to(start.parent) or target.resolve() != path.resolve():
        target = (
            path.absolute().parent.resolve() / path.name if path.name != ".." else path.resolve()
        )
    shared = Path(os.path.commonpath([start, target]))
    is_apart = len(shared.parts) <= 2 or Path.home().is_relative_to(shared)
    if is_apart and not target.is_relative_to(start.parent):
        return str(target)
    return os.path.relpath(target, start)
