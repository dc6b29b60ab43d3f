"""Stop before the long run unless the judges can read the generator's pictures."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    import pandas as pd

    from face_impressions.analyses.demographics.generator.agreement import (
        agreement_table,
        gate_table,
    )
    from face_impressions.analyses.demographics.generator.grid import (
        grid_labels,
        require_age_in_years,
    )
    from face_impressions.config.demographics import Decoding, Labelling
    from face_impressions.config.generator import Generator
    from face_impressions.errors import InputError
    from face_impressions.evaluation.prompts import read_texts
    from face_impressions.ratings.cells import Cells
    from face_impressions.tables.writing import write_csv

    cells, labelling = Cells.load(job.input["cells"]), Labelling.of(job.settings)
    require_age_in_years(cells, labelling)
    renders = pd.read_parquet(job.input["judged"])
    faces = renders[renders["left_out"] == ""]
    labels = grid_labels(faces, cells.traits, read_texts(job.input["texts"]), labelling)
    agreement = agreement_table(labels, faces["prompt"].to_numpy(), Decoding.of(job.settings))
    gate = gate_table(len(faces) / len(renders), labels, agreement, Generator.of(job.settings))
    if failed := gate[~gate["passes"]].to_dict("records"):
        causes = (
            f"the {row['check']} is {row['value']:.2f}, under {row['least']:g}" for row in failed
        )
        raise InputError(
            f"the generator failed its gate: {'; '.join(causes)}. Look at the pictures in "
            f"{job.input['pictures']}, and change `template` or `sampling` under "
            "`demographics.generator`"
        )
    write_csv(gate, job.output["table"])
    job.output["passed"].write_text("The gate was passed.\n")
