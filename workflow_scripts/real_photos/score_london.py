"""A bundle on the London Set's real photos."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.config.models import Evaluation
    from face_impressions.datasets.london import read_london
    from face_impressions.evaluation.london import london_tables, score_portraits
    from face_impressions.model.fitted import Model
    from face_impressions.tables.writing import write_csv

    faces = score_portraits(read_london(job.input["info"].parent), Model.load(job.input["bundle"]))
    if missing := faces["perceived_age"].isna().sum():
        job.announce(f"{missing} London photos could not be scored; london/faces.csv says why.")
    tables = london_tables(faces, Evaluation.of(job.settings))
    for name, table in tables.items():
        write_csv(table, job.output[name])
    for row in tables["agreement"].query("group == 'within sex'").itertuples():
        job.announce(
            f"London Set, perceived {row.trait} within sex: r {row.r:.2f} "
            f"(95% interval {row.r_low:.2f} to {row.r_high:.2f}; no relation gives 0)."
        )
