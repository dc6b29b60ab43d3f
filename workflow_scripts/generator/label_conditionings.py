"""The grid as vectors with labels, the judges' agreement, and the two directions for age."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    import numpy as np
    import pandas as pd

    from face_impressions.analyses.demographics.generator.grid import grid_labels, study_grid
    from face_impressions.config.demographics import Decoding, Labelling
    from face_impressions.config.generator import Generator
    from face_impressions.evaluation.prompts import read_texts
    from face_impressions.files.tensors import read_arrays, read_description, write_arrays
    from face_impressions.ratings.cells import Cells
    from face_impressions.tables.writing import write_csv

    renders = pd.concat(map(pd.read_parquet, job.input["judged"])).sort_values("number")
    for reason, count in renders["left_out"].value_counts().drop("", errors="ignore").items():
        job.announce(f"{count} of the grid's {len(renders)} renders are left out: {reason}.")
    faces, traits = renders[renders["left_out"] == ""], Cells.load(job.input["cells"]).traits
    labels = grid_labels(faces, traits, read_texts(job.input["texts"]), Labelling.of(job.settings))
    file = job.input["conditionings"]
    captured = dict(
        zip(read_description(file)["prompts"], read_arrays(file)["vectors"], strict=True)
    )
    found = study_grid(
        faces["prompt"].tolist(),
        labels,
        captured,
        job.settings["pair"],
        Generator.of(job.settings),
        Decoding.of(job.settings),
    )
    np.save(job.output["vectors"], found.vectors)
    write_csv(found.labels, job.output["labels"])
    write_arrays(job.output["steps"], found.steps)
    found.agreement.to_parquet(job.output["agreement"])
    found.prompt_pairs.to_parquet(job.output["prompt_pairs"])
