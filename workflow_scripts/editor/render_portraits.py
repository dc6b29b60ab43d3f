"""Edit held-out portraits of adults by each method, trait and amount."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.analyses.demographics.rendering import render_portraits
    from face_impressions.datasets.photo_set import PhotoSet
    from face_impressions.files.tensors import read_arrays
    from face_impressions.ratings.cells import Cells
    from face_impressions.ratings.splits import PRIMARY, read_splits
    from face_impressions.tools.edit.editor import Editor
    from face_impressions.tools.edit.rated_faces import adult_photos

    settings, test = job.settings, read_splits(job.input["splits"])[PRIMARY].test
    rated, cells = PhotoSet.load(job.input["table"]), Cells.load(job.input["cells"])
    adults = read_arrays(job.input["face_space"])["adults"]
    photos = adult_photos(rated, cells, test, adults, settings["seed"])[: settings["portraits"]]
    editor = Editor.load(job.input["directions"], job.input.get("bundle"))
    edited = [trait for trait in settings["edited_traits"] if trait in cells.traits]
    made = render_portraits(editor, photos, job.output["renders"], edited, settings["held_traits"])
    if not photos:
        job.announce("No portrait could be edited, because no held-out photo shows an adult.")
    elif made < len(photos):
        job.announce(
            f"{len(photos) - made} of {len(photos)} held-out portraits could not be edited, "
            "because the edits would leave the range of real faces."
        )
