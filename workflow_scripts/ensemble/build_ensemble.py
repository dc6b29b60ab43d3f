"""Choose and combine the candidates in each split, then predict its test faces."""

import json
from dataclasses import asdict

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.config.models import Ensemble
    from face_impressions.files.tensors import write_arrays
    from face_impressions.learners.ensemble import choose, read_candidates
    from face_impressions.learners.held_out import held_out_predictions, prediction_table
    from face_impressions.ratings.cells import Cells
    from face_impressions.ratings.splits import read_splits
    from face_impressions.tables.writing import write_csv

    cells, splits = Cells.load(job.input["cells"]), read_splits(job.input["splits"])
    validation, test = (read_candidates(job.input["fits"], role) for role in ("val", "test"))
    choices = {
        name: choose(
            validation, name, cells.mean[split.val], cells.scale, Ensemble.of(job.settings)
        )
        for name, split in splits.items()
    }
    predictions = held_out_predictions(test, choices, cells, splits)
    job.output["choices"].write_text(json.dumps(choices, default=asdict, indent=1))
    write_arrays(job.output["predictions"], predictions)
    table = prediction_table(predictions["cv/ensemble"], cells, splits)
    write_csv(table, job.output["table"], "%.4f")
