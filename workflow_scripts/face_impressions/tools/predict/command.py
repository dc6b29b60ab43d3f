"""`impressions predict`: from files to a table and pictures."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from face_impressions.files.ownership import require_replaceable
from face_impressions.photos.listing import CROP, FIGURE, list_photos
from face_impressions.tools.batch.rows import summary
from face_impressions.tools.batch.run import batch
from face_impressions.tools.batch.table_files import (
    row_blocks,
    save_table,
    table_output,
    with_photo_paths,
)
from face_impressions.tools.predict.gallery import gallery_output, require_room, write_gallery
from face_impressions.tools.predict.pictures import PictureFolder, save_crops, save_figures
from face_impressions.tools.predict.predictor import Predictor, Scoring
from face_impressions.tools.predict.score_table import ScoreTable


@dataclass(frozen=True)
class Destinations:
    """With no `table`, CSV goes to standard output. `crops` and `figures` are folders."""

    table: Path | None = None
    gallery: Path | None = None
    crops: Path | None = None
    figures: Path | None = None
    force: bool = False


def predict_files(
    inputs: Sequence[Path],
    to: Destinations,
    load: Callable[[], Predictor],
    scoring: Scoring,
    traits: Sequence[str] = (),
    adjust_for: Sequence[str] = (),
) -> str:
    """Score the photos under `inputs`, write every output, and return what to tell the user.

    `load` is called only once the outputs are known to be safe, because it may start a download.
    """
    table = table_output(to.table, "scores")
    page = gallery_output(to.gallery) if to.gallery else None
    photos = list_photos(inputs, [to.table, to.gallery])
    crops = PictureFolder(to.crops, CROP, photos.files) if to.crops else None
    figures = PictureFolder(to.figures, FIGURE, photos.files) if to.figures else None
    pictures = [output for folder in (crops, figures) if folder for output in folder.at_risk()]
    require_replaceable(filter(None, [table, page, *pictures]), photos.files, to.force)
    if page:
        require_room(page, len(photos.files))
    if pictures or page:
        scoring = replace(scoring, picture="crop" if pictures else "thumbnail")

    predictor = load()
    layout = ScoreTable.of(
        predictor.traits, predictor.version, traits, adjust_for, scoring.intervals
    )
    columns, score = predictor.columns(scoring), partial(predictor.score, scoring=scoring)
    settings = [predictor.manifest, asdict(scoring)]
    with batch(photos.files, score, to.table, settings, to.force) as rows:
        blocks, shortfall = layout.finish(lambda: row_blocks(rows(), columns))
        if to.table:
            blocks = with_photo_paths(blocks, photos.files, to.table.parent)
        save_table(blocks, table)
        if crops:
            save_crops(rows(), crops)
        if figures:
            save_figures(rows(), figures, predictor.model, layout)
        if page:
            write_gallery(rows, predictor.model, layout, page)
        return f"{photos.summary(summary(row.status for row in rows()))}\n{shortfall}".strip()
