"""Assign each face its role in the primary split and in each fold."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    import pandas as pd

    from face_impressions.ratings.cells import Cells
    from face_impressions.ratings.splits import make_splits, role_columns
    from face_impressions.tables.writing import write_csv

    cells = Cells.load(job.input["cells"])
    roles = role_columns(make_splits(cells.groups, **job.settings), len(cells.stimuli))
    write_csv(pd.DataFrame({"stimulus": cells.stimuli, **roles}), job.output["splits"])
