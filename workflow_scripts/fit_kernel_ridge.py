"""Kernel ridge on every split."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.feature_files import read_features
    from face_impressions.learners.fits import write_fits
    from face_impressions.learners.kernel_ridge import fit_kernel_ridge
    from face_impressions.ratings.cells import Cells
    from face_impressions.ratings.splits import read_splits

    cells = Cells.load(job.input["cells"])
    parts = read_features(job.input["features"], cells.stimuli)
    write_fits(
        job.output["fits"],
        read_splits(job.input["splits"]),
        lambda _, split: fit_kernel_ridge(parts, cells.mean, split, job.settings),
        model=job.settings["model"],
        candidate="kernel_ridge",
    )
