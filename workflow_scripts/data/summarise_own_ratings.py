"""Summarise a lab's own ratings of the photos that show a face."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

from face_impressions.workflow.job import current_job, log

with current_job() as job:
    from face_impressions.config.own_data import OwnData
    from face_impressions.datasets.own_cells import StudyPhotos, own_cells
    from face_impressions.errors import InputError
    from face_impressions.photos.labels import PhotoIndex
    from face_impressions.ratings.cell_tables import write_cells
    from face_impressions.ratings.questions import Question
    from face_impressions.ratings.reader import ratings_of
    from face_impressions.ratings.result import note_lines, without_file_names
    from face_impressions.tables.listing import MAX_TABLES, table_files

    study, photos = OwnData.of(job.settings), StudyPhotos.load(job.input["features"])
    index = PhotoIndex(photos.all_stimuli(), Path(study.images))
    try:
        cells = own_cells(ratings_of(study.tables(), index, study), photos, study)
    except Question as question:
        raise InputError(f"{question}. These are options of `impressions init`") from question
    log.info("%s", "\n".join(note_lines(cells.notes, MAX_TABLES)))
    files = chain(*table_files(study.tables()))
    cells = replace(cells, notes=without_file_names(cells.notes, files))
    write_cells(cells, job.output["cells"], job.output["table"], job.output["ceilings"])
    for line in note_lines(cells.notes, 3):
        job.announce(line)
