# Judge params by the records beside the outputs, not by Snakemake's own metadata. A dry run then
# names the one thing that changed, and deleting .snakemake/ cannot pass off old results as new.
from snakemake.persistence import ParamsChange, PersistenceBase

from face_impressions.workflow.reruns import changes, clear_stale_locks


def params_changed(persistence, job, file=None):
    # A download is pinned by its checksums or its revision, and leaves no record.
    if not job.output or not job.params.task["settings"].get("recorded", True):
        return ParamsChange()
    before, now = changes([*map(Path, job.output)], job.params.task, job.input)
    return ParamsChange(before, now, set(job.output) if before or now else set())


PersistenceBase.params_changed = params_changed
PersistenceBase.has_metadata = lambda persistence, job: True
PersistenceBase.has_outdated_metadata = lambda persistence, job: False

if workflow.is_main_process:
    LIVE_RUN = clear_stale_locks(Path(".snakemake"))
