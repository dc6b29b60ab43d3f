"""Edit held-out portraits by each method, trait and amount."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.analyses.demographics.rated_faces import sample_photos
    from face_impressions.analyses.demographics.rendering import render_portraits
    from face_impressions.editing.editor import Editor

    photos = sample_photos(job.input, "test", job.settings["portraits"], job.settings["seed"])
    render_portraits(Editor.load(job.input["editor"]), photos, job.output["renders"], job.settings)
