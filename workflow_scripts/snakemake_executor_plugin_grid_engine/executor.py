"""Submitting, watching and cancelling jobs."""

import ctypes
import math
import os
import re
import shlex
import signal
import threading
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.executors.remote import RemoteExecutor

from snakemake_executor_plugin_grid_engine.failures import diagnose
from snakemake_executor_plugin_grid_engine.requests import Request

PROFILE = "profiles/sge/config.yaml"
LOGS = Path(".snakemake/grid-engine")
# Not `-V`: other users can read a job's environment with qstat, tokens and all.
PASSED_ON = re.compile(
    r"PATH|LD_LIBRARY_PATH|PYTHONPATH|(OPENBLAS|MKL|ONEDNN)_\w+|CUDA_VISIBLE_DEVICES|MPLCONFIGDIR"
    r"|(HF|TORCH|XDG_CACHE)_HOME|(HF|HUGGINGFACE)_\w+_CACHE|HF_HUB_OFFLINE"
)
# The pauses, in seconds, before each new attempt while Grid Engine says "try later".
PAUSES = (1, 2, 4, 8, 15, 30, *[60] * 29)
THREAD_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Grid Engine then carries the script to the node, which may not yet see it on the shared disk.
AS_SCRIPT = "-b no -shell yes -S /bin/sh"
SECONDS_TO_STOP = 3
NO_USAGE = "code 24"


def load_drmaa() -> Any:
    """Keep libdrmaa's allocator to itself.

    Debian's brings jemalloc, with its own C++ `new`. If other libraries took that up, one that
    Snakemake loads later, as Arrow is for a local job, would free memory with the wrong allocator.
    """
    import_module("numpy")  # binds the C++ library first
    with patch("ctypes.RTLD_GLOBAL", ctypes.RTLD_LOCAL):
        return import_module("drmaa")


class Executor(RemoteExecutor):
    # The thread that checks on the jobs reads these before `__post_init__` has run.
    stopped, interrupted_at = False, math.inf

    def __post_init__(self) -> None:
        self.site: Any = self.workflow.executor_settings
        self.submitting = threading.Lock()
        try:
            drmaa = load_drmaa()
        except (OSError, RuntimeError) as error:
            raise WorkflowError(
                f"Cannot load libdrmaa ({error}). Set DRMAA_LIBRARY_PATH to it; it is usually "
                "$SGE_ROOT/lib/<arch>/libdrmaa.so. If the cause is a static TLS block, set "
                "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=8192."
            ) from error
        self.drmaa, self.session = drmaa, drmaa.Session()
        try:
            self.session.initialize()
        except drmaa.errors.DrmaaException as error:
            raise WorkflowError(
                f"Cannot reach Grid Engine ({error}). Run this on a submit host, with SGE_ROOT and "
                "SGE_CELL set as for qsub."
            ) from error
        LOGS.mkdir(exist_ok=True)
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, self._interrupt)

    def _interrupt(self, *_: object) -> None:
        self.interrupted_at = time.monotonic()
        raise KeyboardInterrupt

    def get_job_exec_prefix(self, job: Any) -> str:
        pools = " ".join(f"{name}={job.threads}" for name in THREAD_POOLS)
        return f"cd {shlex.quote(str(self.workflow.workdir_init))} && export {pools}"

    def run_job(self, job: Any) -> None:
        script, resources = self.get_jobscript(job), job.resources
        self.write_jobscript(job, script)
        seconds, wants_gpu = 60 * resources.get("runtime", 60), bool(resources.get("backbones"))
        request = Request(job.threads, resources.mem_mb, seconds, wants_gpu).within(self.site)
        submitted = SubmittedJobInfo(job, aux={"script": script})
        if self._submit(submitted, request):
            self.report_job_submission(submitted)

    def _submit(self, submitted: Any, request: Request) -> bool:
        options = request.options(self.site)
        template = self.session.createJobTemplate()
        try:
            template.remoteCommand = submitted.aux["script"]
            template.jobName = submitted.job.name
            template.nativeSpecification = f"{AS_SCRIPT} {options}"
            template.jobEnvironment = {
                k: v for k, v in os.environ.items() if PASSED_ON.fullmatch(k)
            }
            template.outputPath, template.joinFiles = f":{LOGS.resolve()}/$JOB_ID.log", True
            if (job_id := self._accepted(template)) is None:
                return False
        except self.drmaa.errors.DrmaaException as error:
            advice = f"Set the queue, project and resource names of your site in {PROFILE}."
            self.report_job_error(
                submitted, f"Grid Engine rejected `{options}`: {error}. {advice} "
            )
            return False
        finally:
            self.session.deleteJobTemplate(template)
        submitted.external_jobid, submitted.aux["request"] = job_id, request
        self.logger.info(f"Submitted {submitted.job.name} as Grid Engine job {job_id}: {options}")
        return True

    def _accepted(self, template: Any) -> str | None:
        """Return the job's ID, or None if the run was stopped. A busy master is asked again."""
        pauses = iter(PAUSES)
        while True:
            try:
                with self.submitting:
                    return None if self.stopped else self.session.runJob(template)
            except self.drmaa.errors.TryLaterException as error:
                if (pause := next(pauses, None)) is None:
                    raise
                self.logger.warning(f"Grid Engine is busy ({error}); trying again in {pause} s.")
                time.sleep(pause)

    async def check_active_jobs(
        self, active_jobs: list[SubmittedJobInfo]
    ) -> AsyncIterator[SubmittedJobInfo]:
        started = time.monotonic()
        # Python drops a Ctrl-C that arrives during a finaliser, and the jobs would then run on.
        if not self.stopped and started > self.interrupted_at + SECONDS_TO_STOP:
            self.interrupted_at = started
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        for submitted in active_jobs:
            if not self.stopped and self._still_active(submitted, started):
                yield submitted

    def _still_active(self, submitted: Any, sweep_started: float) -> bool:
        job_id, request = submitted.external_jobid, submitted.aux["request"]
        try:
            # Answered from the session's own event queue, so it puts no load on the master.
            ending = self.session.wait(job_id, self.session.TIMEOUT_NO_WAIT)
        except (self.drmaa.ExitTimeoutException, self.drmaa.DrmCommunicationException):
            return True
        except Exception as error:  # the drmaa package has no class for this one
            if not str(error).startswith(NO_USAGE):
                raise
            ending = None
        log = LOGS / f"{job_id}.log"
        failure = diagnose(ending, request, log, sweep_started)
        if not failure:
            log.unlink(missing_ok=True)
            self.report_job_success(submitted)
            return False
        message = f"Grid Engine job {job_id} {failure.cause}."
        if larger := request.with_more(failure.lacking, self.site):
            self.logger.warning(f"{message} Retrying with more {failure.lacking}. Its log: {log}")
            return self._submit(submitted, larger)
        self.report_job_error(submitted, f"{message} ", aux_logs=[str(log)] if log.exists() else [])
        return False

    def cancel_jobs(self, active_jobs: list[SubmittedJobInfo]) -> None:
        """Ends the whole session's jobs: `active_jobs` is empty during a status sweep."""
        with self.submitting, suppress(self.drmaa.InvalidJobException):
            self.stopped = True
            session = self.session
            session.control(session.JOB_IDS_SESSION_ALL, self.drmaa.JobControlAction.TERMINATE)

    def shutdown(self) -> None:
        self.cancel_jobs([])
        super().shutdown()
        self.session.exit()
