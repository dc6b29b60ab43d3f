"""One offline page on which to sort, filter and choose the scored faces."""

import io
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from face_impressions.errors import InputError
from face_impressions.files.ownership import Output, written
from face_impressions.model.fitted import Model
from face_impressions.photos.locating import checksum
from face_impressions.photos.naming import shareable_names
from face_impressions.ratings.perceived import column_name
from face_impressions.report.pages.rendering import data_url, write_page
from face_impressions.tools.batch.rows import Row, summary
from face_impressions.tools.predict.score_table import ScoreTable

# A browser holds the whole page at once.
MAX_FILES = 5_000
THUMBNAIL_PIXELS = 192
# The page opens on these traits. Any other is shown only when the reader asks for it.
CORE_TRAITS = ("trustworthy", "dominant", "attractive", "age")


def gallery_output(path: Path) -> Output:
    """Describe the page to be written."""
    if path.suffix.lower() != ".html":
        raise InputError(f"{path}: the name must end in .html")
    return Output(path, "gallery")


def require_room(page: Output, files: int) -> None:
    """Refuse more files than a browser handles well."""
    if files > MAX_FILES:
        raise InputError(
            f"{page.path}: a gallery takes at most {MAX_FILES:,} files, and there are {files:,}; "
            "make one for each part of them"
        )


def thumbnail(image: Image.Image) -> bytes:
    """Return a small JPEG file of a square crop."""
    file = io.BytesIO()
    small = image.resize((THUMBNAIL_PIXELS, THUMBNAIL_PIXELS), reducing_gap=2)
    small.save(file, "JPEG", quality=75)
    return file.getvalue()


def write_gallery(
    rows: Callable[[], Iterable[Row]], model: Model, layout: ScoreTable, page: Output
) -> None:
    """Write the page. Each call of `rows` gives all the rows of the batch, with their pictures."""
    require_room(page, len({row.file for row in rows()}))
    names = [layout.traits[index] for index in layout.shown]
    core = [names.index(trait) for trait in CORE_TRAITS if trait in names]
    if len(names) < len(layout.traits) or len(core) < 2:
        core = list(range(min(len(names), len(CORE_TRAITS))))
    traits = [
        {
            "name": name,
            "column": column_name(name),
            "scale": model.scale[:, index].tolist(),
            "ends": model.scale_ends[index],
        }
        for name, index in zip(names, layout.shown, strict=True)
    ]
    files = list(dict.fromkeys(row.file for row in rows()))
    shown = dict(zip(files, shareable_names(files), strict=True))
    context = {
        "settings": {"traits": traits, "core": core, "model": layout.version},
        "faces": (_face(row, shown[row.file], layout) for row in rows() if row.face),
        "unscored": [replace(row, file=shown[row.file]) for row in rows() if not row.face],
        "summary": summary(row.status for row in rows()),
    }
    with written(page) as draft:
        write_page(Path(__file__).with_name("gallery.html.j2"), context, draft)


def _face(row: Row, name: str, layout: ScoreTable) -> dict[str, object]:
    with Image.open(io.BytesIO(row.crop)) as image:
        jpeg = row.crop if image.format == "JPEG" else thumbnail(image)
    scores, *ends = np.round(layout.profile(row), 4).T.tolist()
    return {
        "file": name,
        "checksum": checksum(Path(row.file)) if os.path.isfile(row.file) else "",  # noqa: PTH113
        "face": row.face,
        "box": row.box,
        "doubt": row.reason,
        "scores": scores,
        "interval": ends,
        "picture": data_url(jpeg, "image/jpeg"),
    }
