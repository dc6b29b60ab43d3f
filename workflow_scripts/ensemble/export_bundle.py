"""Write the primary split's ensemble as a bundle, and the provenance of all that led to it."""

import json

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.files.provenance import shareable, summarise, trace
    from face_impressions.learners.export import export_bundle
    from face_impressions.learners.scored_study import ScoredStudy, StudySettings
    from face_impressions.learners.trained_members import read_member
    from face_impressions.ratings.splits import PRIMARY

    study, settings = ScoredStudy.read(job.input), StudySettings(**job.settings["config"])
    files = [*job.input["head_inputs"], *job.input["fits"]]
    members = {
        name: read_member(name, settings.models[name], choice.chosen, files, choice.share)
        for name, choice in study.choices[PRIMARY].items()
        if choice.share > 0
    }
    features = dict(zip(sorted(settings.features), job.input["features"], strict=True))
    jobs = trace([job.input["summary"]])
    provenance = summarise([*jobs, job.record], job.settings["config"])
    export_bundle(
        job.output["bundle"], members, study, features, provenance, job.settings["is_omi"]
    )
    provenance |= {
        "folder": str(job.output["provenance"].parent),
        "has_report": job.settings["has_report"],
        "jobs": list(map(shareable, jobs)),
    }
    job.output["provenance"].write_text(json.dumps(provenance, indent=1) + "\n")
