"""Join the chunks of scores into the table that `impressions predict` would write."""

import json

from face_impressions.workflow.job import current_job

with current_job() as job:
    import pandas as pd

    from face_impressions.ratings.perceived import NOTICE
    from face_impressions.tools.batch.rows import summary
    from face_impressions.tools.batch.table_files import (
        blocks_in_file_order,
        with_photo_paths,
        write_blocks,
    )
    from face_impressions.tools.predict.score_table import ScoreTable

    model, asked = json.loads(job.input["model"].read_bytes()), job.settings
    layout = ScoreTable.of(
        model["traits"], model["version"], asked["traits"], asked["adjust_for"], asked["intervals"]
    )
    table = pd.concat(map(pd.read_parquet, job.input["chunks"]), ignore_index=True)
    blocks, shortfall = layout.finish(lambda: blocks_in_file_order(table))
    scores = job.output["scores"]
    write_blocks(with_photo_paths(blocks, table["file"], scores.parent), scores)
    job.announce(" ".join(filter(None, [f"{summary(table['status'])}.", shortfall, NOTICE])))
