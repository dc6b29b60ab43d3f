"""Fit kernel ridge regression with fewer faces, and with fewer raters."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.config.features import Features
    from face_impressions.config.models import Evaluation, RidgeSettings
    from face_impressions.evaluation.learning_curve import learning_curve
    from face_impressions.learners.ridge_model import RidgeModel
    from face_impressions.ratings.cells import Cells
    from face_impressions.ratings.splits import read_splits
    from face_impressions.tables.writing import write_csv
    from face_impressions.vision.feature_store import read_features

    cells, framing = Cells.load(job.input["cells"]), job.settings.get("framing")
    parts, splits = (
        read_features(job.input["features"], cells.stimuli),
        read_splits(job.input["splits"]),
    )
    model = RidgeModel(parts, RidgeSettings.of(job.settings), framing and Features.of(framing))
    curve = learning_curve(model.on, cells, splits, Evaluation.of(job.settings))
    write_csv(curve.assign(model=job.settings["model"]), job.output["curve"])
