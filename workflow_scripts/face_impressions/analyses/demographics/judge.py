"""What our model, and a face embedding, make of a picture. No person judges here."""

from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.analyses.demographics.render_folders import list_renders
from face_impressions.arrays import Array
from face_impressions.bundle import read_manifest
from face_impressions.describing.model_files import face_model_files
from face_impressions.describing.networks import CROP_PIXELS, FaceNetworks
from face_impressions.digests import file_digest
from face_impressions.model import Model
from face_impressions.scoring.threads import in_parallel
from face_impressions.vision.crops import face_crops, largest
from face_impressions.vision.images import ImageSource


class Judge:
    def __init__(self, bundle: Path, face_models: Path | None = None) -> None:
        self._model = Model(bundle, read_manifest(bundle))
        self._networks = FaceNetworks(*face_model_files(face_models)) if face_models else None
        self.traits = self._model.traits

    def __call__(self, image: ImageSource) -> tuple[Array, Array]:
        """The largest face's scores, or NaN; and its embedding, or an empty one."""
        if not (crops := face_crops(image, CROP_PIXELS)):
            return np.full(len(self.traits), np.nan), np.empty(0)
        crop = largest(crops)
        scores = self._model.ratings(self._model.features(crop.image))[0]
        return scores, self._networks.measure(crop).embedding if self._networks else np.empty(0)


def judged_renders(folder: Path, judge: Judge) -> pd.DataFrame:
    """`list_renders`, with `scores` and `embedding`. Each series repeats its unedited portrait."""
    table = list_renders(folder, judge.traits)
    digests = [file_digest(folder / name) for name in table["file"]]
    distinct = {digest: folder / name for digest, name in zip(digests, table["file"], strict=True)}
    verdicts = dict(zip(distinct, in_parallel(judge, distinct.values()), strict=True))
    return table.join(
        pd.DataFrame([verdicts[each] for each in digests], columns=["scores", "embedding"])
    )
