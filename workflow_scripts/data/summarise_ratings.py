"""Raw trials to cell statistics and noise ceilings."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.photos.ids import images_by_stimulus, require_images
    from face_impressions.ratings.cell_tables import write_cells
    from face_impressions.ratings.trials import summarise_trials

    cells = summarise_trials(job.input["trials"], job.input["means"])
    # The learners check this too, but only after the features are made.
    images = job.input["images"]
    require_images(cells.stimuli, images_by_stimulus(images.iterdir(), images), images)
    write_cells(cells, job.output["cells"], job.output["table"], job.output["ceilings"])
