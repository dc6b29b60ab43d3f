# Snakemake sets a new wake-up timer at each wake-up and ends none, so every finished job adds a round
# of scheduling a second. After 200 jobs that takes a quarter of a core. One timer is enough.
from threading import Timer

from snakemake.scheduling.job_scheduler import JobScheduler


def wake_once(scheduler, delay):
    if earlier := getattr(scheduler, "wake_up", None):
        earlier.cancel()
    scheduler.wake_up = Timer(delay, scheduler._open_jobs.release)
    scheduler.wake_up.daemon = True
    scheduler.wake_up.start()


JobScheduler._schedule_reevalutation = wake_once
