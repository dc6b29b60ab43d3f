"""Score every model on its held-out faces."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.config.models import Evaluation
    from face_impressions.evaluation.score_tables import grid_table, headline, score_tables
    from face_impressions.files.tensors import read_arrays
    from face_impressions.learners.ensemble import read_choices
    from face_impressions.ratings.cells import Cells
    from face_impressions.ratings.splits import read_splits
    from face_impressions.tables.writing import write_csv

    cells, source = Cells.load(job.input["cells"]), job.input["predictions"]
    predictions = {protocol: read_arrays(source, f"{protocol}/") for protocol in ("cv", "primary")}
    splits, settings = read_splits(job.input["splits"]), Evaluation.of(job.settings)
    tables = score_tables(predictions, cells, splits, settings, job.settings["published"])
    choices = read_choices(job.input["choices"])
    tables["grid"] = grid_table(read_arrays(source, "candidates/"), choices, cells)
    for name, table in tables.items():
        write_csv(table, job.output[name])
    job.announce(headline(tables["summary"], len(cells.traits)))
