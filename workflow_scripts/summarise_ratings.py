"""Raw trials to cell statistics and noise ceilings."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    import pandas as pd

    from face_impressions.ratings.trials import cell_table, summarise_trials
    from face_impressions.spreadsheet import write_csv
    from face_impressions.stimuli import images_by_stimulus, require_images

    cells = summarise_trials(job.input["trials"], job.input["means"])
    # The learners check this too, but only after the features are made.
    images = job.input["images"]
    require_images(cells.stimuli, images_by_stimulus(images.iterdir()), images)
    cells.save(job.output["cells"])
    write_csv(cell_table(cells), job.output["table"])
    ceilings = pd.DataFrame({"trait": cells.traits, "ceiling_r2": cells.ceiling})
    write_csv(ceilings, job.output["ceilings"])
