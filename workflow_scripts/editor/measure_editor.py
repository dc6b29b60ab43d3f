"""Judge each trait's edit, and write the editor with the verdicts in it."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.config.data import Location
    from face_impressions.config.features import Features
    from face_impressions.config.models import Evaluation
    from face_impressions.datasets.locations import locate_set
    from face_impressions.datasets.london import read_london
    from face_impressions.datasets.photo_set import FRONT, NEUTRAL, PhotoSet
    from face_impressions.files.tensors import read_arrays
    from face_impressions.ratings.cells import Cells
    from face_impressions.ratings.splits import PRIMARY, read_splits
    from face_impressions.tables.writing import write_csv
    from face_impressions.tools.edit.directions import Directions
    from face_impressions.tools.edit.judge import Judge
    from face_impressions.tools.edit.measuring import measure_directions, summary
    from face_impressions.tools.edit.rated_faces import adult_photos

    count, evaluation = job.settings["judged_faces"], Evaluation.of(job.settings)
    if london := locate_set(Location.of(job.settings["london"])):
        photos = [*read_london(london).where(expression=NEUTRAL, view=FRONT).paths.values()]
    else:
        rated, cells = PhotoSet.load(job.input["table"]), Cells.load(job.input["cells"])
        split = read_splits(job.input["splits"])[PRIMARY]
        adults = read_arrays(job.input["face_space"])["adults"]
        held_out, training = (
            adult_photos(rated, cells, rows, adults, evaluation.seed)
            for rows in (split.test, split.seen)
        )
        photos = held_out + training[: max(0, count - len(held_out))]
    features = Features.of(job.settings["judge_features"])
    judge = Judge(job.input["judge"], job.input["backbone"][0].parent, features)
    directions = Directions.load(job.input["directions"])
    measured, table = measure_directions(directions, judge, photos, count, evaluation)
    measured.save(job.output["editor"])
    write_csv(table, job.output["strength"])
    job.announce(summary(table))
