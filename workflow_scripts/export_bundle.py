"""Write the primary split's ensemble as a bundle."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.learners.export import export_bundle
    from face_impressions.provenance import summarise, trace

    provenance = summarise(trace([job.input["summary"]]), job.settings)
    export_bundle(job.output["bundle"], job.input, provenance)
