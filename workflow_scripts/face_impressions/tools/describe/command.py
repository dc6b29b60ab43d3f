"""`impressions describe`: from files to a table of vectors, and to one of who recurs."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.errors import InputError
from face_impressions.files.digests import file_digest
from face_impressions.files.ownership import require_replaceable
from face_impressions.photos.ids import MAX_FACES
from face_impressions.photos.listing import list_photos
from face_impressions.tools.batch.rows import Row, summary
from face_impressions.tools.batch.run import batch
from face_impressions.tools.batch.table_files import row_blocks, save_table, table_output
from face_impressions.tools.describe.describer import Describer
from face_impressions.vision.descriptors.same_person import same_person_table


def describe_files(
    inputs: Sequence[Path],
    load: Callable[[], Describer],
    out: Path | None,
    same_person: Path | None = None,
    force: bool = False,
) -> str:
    """Describe the files under `inputs`, write both tables, and return what to tell the user.

    `load` is called only once the outputs are known to be safe.
    """
    table, groups = table_output(out, "descriptions"), table_output(same_person, "same person")
    photos = list_photos(inputs, [out, same_person])
    require_replaceable(filter(None, [table, groups]), photos.files, force)
    if groups and len(photos.files) > MAX_FACES:
        raise InputError(f"--same-person takes at most {MAX_FACES:,} files; split the folder")
    describer = load()
    if groups and describer.why_no_identity:
        raise InputError(
            f"--same-person needs the identity vector, but {describer.why_no_identity}"
        )
    settings = [file_digest(describer.path), describer.why_no_identity]
    with batch(photos.files, describer.rows, out, settings, force) as rows:
        save_table(row_blocks(rows(), describer.columns), table)
        if groups:
            save_table([_same_person(rows(), describer)], groups)
        counts = photos.summary(summary(row.status for row in rows()))
    return f"{counts}\n{describer.notice()}".strip()


def _same_person(rows: Iterable[Row], describer: Describer) -> pd.DataFrame:
    """Group the photos whose rows carry an embedding, which is that of their largest face."""
    start, identity = len(describer.columns), describer.encoder.identity
    faces = {row.file: row.numbers[start:] for row in rows if len(row.numbers) > start}
    embeddings = np.reshape(list(faces.values()), (-1, len(identity.mean)))
    return same_person_table(list(faces), embeddings, identity)
