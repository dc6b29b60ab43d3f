"""Measure what each direction does to every predicted trait, on training faces."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.analyses.demographics.judge import Judge
    from face_impressions.analyses.demographics.rated_faces import sample_photos
    from face_impressions.analyses.demographics.rendering import calibrated
    from face_impressions.arrays import read_arrays
    from face_impressions.editing.editor import Editor
    from face_impressions.editing.face_maps import FaceMaps

    judge, space = Judge(job.input["bundle"]), read_arrays(job.input["face_space"])
    directions = read_arrays(job.input["face_space"], "directions/")
    editor = Editor(judge.traits, FaceMaps(space["reference"].view(complex)), directions, {})
    photos = sample_photos(job.input, "train", **job.settings)
    calibrated(editor, photos, judge, space["sd"]).save(job.output["editor"])
