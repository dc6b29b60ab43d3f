"""Scoring a folder of renders with the judge and a face embedding."""

from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.analyses.demographics.render_folders import list_renders
from face_impressions.errors import NoFace
from face_impressions.files.digests import file_digest
from face_impressions.numerics.arrays import Array
from face_impressions.numerics.threads import in_parallel
from face_impressions.tools.edit.judge import Judge
from face_impressions.vision.crops import largest_face
from face_impressions.vision.descriptors.model_files import face_model_files
from face_impressions.vision.descriptors.networks import FaceNetworks


def judge_renders(
    folder: Path, judge: Judge, face_models: Path | None, may_be_empty: bool = False
) -> pd.DataFrame:
    """Return `list_renders` with the judge's `scores` and `features`, and the face's `embedding`.

    A render without a face has NaN scores and empty vectors. The embedding is also empty if no
    `face_models` are given. Files with the same content are judged once.
    """
    networks = FaceNetworks(*face_model_files(face_models)) if face_models else None
    traits, nothing = judge.weights.traits, np.empty(0, np.float32)

    def verdict(file: Path) -> tuple[Array, Array, Array]:
        try:
            crop = largest_face(file)
        except NoFace:
            return np.full(len(traits), np.nan), nothing, nothing
        embedding = networks.measure(crop).embedding if networks else nothing
        return *judge(crop.image), embedding.astype(np.float32)

    table = list_renders(folder, traits, may_be_empty)
    digests = [file_digest(folder / name) for name in table["file"]]
    distinct = {digest: folder / name for digest, name in zip(digests, table["file"], strict=True)}
    verdicts = dict(zip(distinct, in_parallel(verdict, distinct.values()), strict=True))
    columns = ["scores", "features", "embedding"]
    return table.join(pd.DataFrame([verdicts[each] for each in digests], columns=columns))
