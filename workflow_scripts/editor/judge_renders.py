"""Score a folder of renders with the judge and the face embedding."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.analyses.demographics.judging import judge_renders
    from face_impressions.config.features import Features
    from face_impressions.tools.edit.judge import Judge

    features = Features.of(job.settings["judge_features"])
    judge = Judge(job.input["judge"], job.input["backbone"][0].parent, features)
    models, may_be_empty = job.input["models"] or None, job.settings["may_be_empty"]
    judged = judge_renders(job.input["renders"], judge, models, may_be_empty)
    judged.to_parquet(job.output["judged"])
