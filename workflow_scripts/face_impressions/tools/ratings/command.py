"""`impressions ratings`: from a lab's files to a table of means."""

import sys
from collections.abc import Sequence
from pathlib import Path

from face_impressions.config.own_data import Reading
from face_impressions.errors import InputError
from face_impressions.files.ownership import Output, require_replaceable, written
from face_impressions.photos.labels import PhotoIndex
from face_impressions.ratings.reader import ratings_of
from face_impressions.tables.listing import own_files
from face_impressions.tables.writing import write_csv


def write_means(
    tables: Sequence[Path],
    images: Path | None,
    reading: Reading,
    out: Path | None,
    reliability: Path | None,
    force: bool,
) -> str:
    """Write the means to `out` or to standard output, and return what to tell the user."""
    paths = {"mean ratings": out, "reliability": reliability}
    outputs = {kind: Output(path, kind) for kind, path in paths.items() if path}
    for output in outputs.values():
        if output.path.suffix.lower() != ".csv":
            raise InputError(f"{output.path}: the table is CSV, so its name must end in .csv")
    photos = PhotoIndex.of_folder(images) if images else None
    require_replaceable(outputs.values(), own_files(tables, reading), force)
    ratings = ratings_of(tables, photos, reading)
    results = {"mean ratings": ratings.means(), "reliability": ratings.reliability()}
    for kind, output in outputs.items():
        with written(output) as draft:
            write_csv(results[kind], draft)
    if not out:
        write_csv(results["mean ratings"], sys.stdout)
    return "\n".join([ratings.summary(), *(f"Wrote {each.path}." for each in outputs.values())])
