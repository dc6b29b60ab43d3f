"""A folder of renders through our model and the face embedding."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.analyses.demographics.judge import Judge, judged_renders

    judge = Judge(job.input["bundle"], job.input["models"] or None)
    judged_renders(job.input["renders"], judge).to_parquet(job.output["judged"])
