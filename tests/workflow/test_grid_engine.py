"""Against a real Grid Engine. `tests/grid-engine` starts one; .ci/run shows how."""

import json
import os
import re
import signal
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from face_impressions import Predictor
from snakemake_executor_plugin_grid_engine.requests import Request
from toy import ROOT, finish, wait_until

# The variable alone could be a real cluster's, whose jobs these tests must not touch.
needs_test_cluster = pytest.mark.skipif(
    not os.path.exists(f"{os.environ.get('SGE_ROOT')}/loopback-only.so"),  # noqa: PTH110
    reason="tests/grid-engine is not running",
)
SGE = ("--profile", ROOT / "sge")
SITE = SimpleNamespace(
    queue="long.q",
    project="lab",
    parallel_environment="smp",
    memory_resource="mem_free",
    memory_per="slot",
    time_resource="h_rt",
    max_minutes=3,
    retries=2,
    gpu_request="gpu,cuda=1",
    extra="-l highp",
)


def queued():
    listing = subprocess.check_output(["qstat"], text=True)
    return dict(re.findall(r"^ *(\d+) +\S+ +\S+ +\S+ +(\w+)", listing, re.MULTILINE))


@pytest.fixture
def probe(fresh):
    """Turns the study into a workflow of one rule, which runs a shell command."""

    def write(command, resources="mem_mb=600, runtime=5", threads=1, jobs=1):
        fresh.root = fresh.folder
        (fresh.root / "Snakefile").write_text(
            f"rule all:\n  input: expand('out{{n}}', n=range({jobs}))\n"
            f"rule probe:\n  output: 'out{{n}}'\n  threads: {threads}\n"
            f"  resources: {resources}\n  shell: {command!r}\n"
        )
        return fresh

    return write


def test_site_settings_become_qsub_options():
    assert Request(4, 1001, 60, wants_gpu=True).options(SITE) == (
        "-w e -pe smp 4 -l mem_free=251M -l h_rt=60 -l gpu,cuda=1 -q long.q -P lab -l highp"
    )
    per_job = SimpleNamespace(**vars(SITE) | {"memory_per": "job"})
    assert "mem_free=1001M" in Request(4, 1001, 60, wants_gpu=False).options(per_job)
    assert "gpu" not in Request(4, 1001, 60, wants_gpu=False).options(SITE)


def test_retries_end_at_the_sites_limits():
    first = Request(1, 100, 120, wants_gpu=False)
    assert first.with_more("time", SITE).seconds == 180
    assert first.with_more("time", SITE).with_more("time", SITE) is None
    third = first.with_more("memory", SITE).with_more("memory", SITE)
    assert (third.mem_mb, third.with_more("memory", SITE)) == (400, None)
    assert first.with_more(None, SITE) is None


def test_requests_follow_the_backbone(fresh):
    def request(image_size, **shape):
        (fresh.folder / "backbone/config.json").write_text(json.dumps(shape))
        fresh.configure(features={"tiny": {"image_size": image_size}})
        job = fresh.run("-n").split("rule extract_features:")[1]
        return [int(re.search(rf"\b{name}=(\d+)", job)[1]) for name in ("mem_mb", "runtime")]

    base = request(224, model_type="siglip")
    giant = request(518, hidden_size=1536, num_hidden_layers=40, patch_size=14)
    assert base[0] < 3000 < 4 * 1100 < giant[0]
    assert giant[1] > 5 * base[1]


def test_a_missing_libdrmaa_says_what_to_set(probe):
    output = probe("true").run(*SGE, succeeds=False, DRMAA_LIBRARY_PATH="absent.so")
    assert "Set DRMAA_LIBRARY_PATH" in output


@needs_test_cluster
def test_arrow_can_be_loaded_after_libdrmaa():
    code = "import snakemake_executor_plugin_grid_engine.executor as e; e.load_drmaa(); "
    code += "import pandas; print(pandas.Series(['a']).str.upper()[0])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "A\n"


@needs_test_cluster
def test_the_study_gives_the_same_files_as_a_local_run(finished, fresh):
    output = fresh.run(*SGE)
    assert fresh.digests() == finished.digests()
    local = set(re.findall(r"^localrule (\w+):", output, re.MULTILINE))
    assert local == {"choose_precision", "make_splits", "weigh_cells"}
    assert "Retrying" not in output
    assert fresh.planned() == {}


@needs_test_cluster
def test_score_gives_the_same_table_as_the_library(rerun):
    scoring = {"photos": "data/images", "model": "results/bundle", "aligned": True}
    rerun.configure(scoring=scoring, jobs={"photos_per_chunk": 30})
    assert rerun.run("score", *SGE).count("Submitted score_photos") == 2
    scored = pd.read_csv(rerun.results / "photos/scores.csv").filter(like="perceived_")
    expected = Predictor.load(rerun.results / "bundle").predict(rerun.data / "images", aligned=True)
    np.testing.assert_allclose(scored, expected.filter(like="perceived_"), atol=1e-3)


@needs_test_cluster
def test_a_job_gets_its_slots_and_no_secrets(probe):
    passed = {"HF_HOME": "/cache", "HF_HUB_CACHE": "/hub", "CUDA_VISIBLE_DEVICES": "1"}
    shown = "$NSLOTS $OMP_NUM_THREADS $(ulimit -d) ${{HF_TOKEN:-}} $" + " $".join(passed)
    study = probe(f"echo {shown} > {{output}}", threads=2)
    output = study.run(*SGE, HF_TOKEN="secret", **passed)
    assert "-pe shared 2 -l h_data=300M -l h_rt=300" in output
    expected = ["2", "2", str(600 * 1024), *passed.values()]
    assert (study.folder / "out0").read_text().split() == expected


@needs_test_cluster
def test_a_job_that_is_told_to_try_later_is_submitted_again(probe):
    """With one job allowed for each user, Grid Engine gives that answer to the second."""
    study = probe("sleep 3; touch {output}", jobs=2)
    limit = ["qconf", "-mconf"]
    edit = "sed -i 's/^max_u_jobs.*/max_u_jobs {}/' \"$1\"; touch -d '+2 seconds' \"$1\""
    editor = study.folder / "editor"
    editor.touch(0o755)

    def allow(jobs):
        editor.write_text(f"#!/bin/sh\n{edit.format(jobs)}\n")
        subprocess.run(limit, env=os.environ | {"EDITOR": str(editor)}, check=True)

    allow(1)
    try:
        assert "Grid Engine is busy" in study.run(*SGE)
    finally:
        allow(0)
    assert (study.folder / "out0").exists() and (study.folder / "out1").exists()


@needs_test_cluster
def test_a_failure_is_reported_with_its_cause_and_log_and_not_retried(probe):
    study = probe("touch {output}; echo 'Error: bad input' >&2; exit 3")
    output = study.run(*SGE, succeeds=False)
    assert "failed with exit status 1: bad input" in output
    assert (
        "bad input" in (study.folder / re.search(r"\S+grid-engine/\d+.log", output)[0]).read_text()
    )
    assert output.count("Submitted") == 1
    assert not (study.folder / "out0").exists()


@needs_test_cluster
def test_a_job_out_of_memory_is_retried_with_more(probe):
    output = probe("python -c 'bytearray(800 * 2**20)'; touch {output}").run(*SGE)
    assert "ran out of memory (600 MB). Retrying with more memory" in output
    assert "h_data=1200M" in output


@needs_test_cluster
def test_a_job_out_of_time_is_retried_with_more_and_its_partial_output_dropped(probe):
    command = "echo part >> {output}; [ -e tried ] || {{ touch tried; sleep 999; }}"
    study = probe(command, "mem_mb=600, runtime=1")
    output = study.run(*SGE)
    assert "ran out of time (60 s). Retrying with more time" in output
    assert "h_rt=120" in output
    assert (study.folder / "out0").read_text() == "part\n"


@needs_test_cluster
def test_a_job_deleted_while_it_runs(probe):
    study = probe("touch {output}; sleep 999")
    process = study.start(*SGE)
    wait_until((study.folder / "out0").exists)
    subprocess.run(["qdel", *queued()], check=True)
    assert "was deleted while it ran" in finish(process, succeeds=False)
    assert not (study.folder / "out0").exists()


@needs_test_cluster
def test_a_job_deleted_while_it_waits(probe):
    process = probe("true").start(*SGE, "--grid-engine-extra=-h")
    subprocess.run(["qdel", *wait_until(queued)], check=True)
    assert "was deleted before it started" in finish(process, succeeds=False)


@needs_test_cluster
def test_a_job_waits_for_files_that_reach_its_node_late(probe):
    study = probe("touch {output}")
    process = study.start(*SGE, "--grid-engine-extra=-h")
    held = wait_until(queued)
    (scripts,) = (study.folder / ".snakemake").glob("tmp.*")
    in_transit = scripts.rename(study.folder / "in-transit")
    subprocess.run(["qrls", *held], check=True)
    logs = study.folder / ".snakemake/grid-engine"
    wait_until(lambda: any("Waiting at most" in log.read_text() for log in logs.iterdir()))
    in_transit.rename(scripts)
    finish(process, succeeds=True)


@needs_test_cluster
def test_a_job_in_the_error_state(probe):
    output = probe("true").run(*SGE, "--grid-engine-extra=-wd /no/such/folder", succeeds=False)
    assert "error state Eqw (changing into working directory)" in output
    assert not queued()


@needs_test_cluster
def test_a_rejected_submission_says_what_to_set(probe):
    output = probe("true").run(*SGE, "--grid-engine-queue", "nope", succeeds=False)
    assert 'unknown queue "nope"' in output
    assert "profiles/sge/config.yaml" in output
    assert "Traceback" not in output


@needs_test_cluster
@pytest.mark.parametrize("submitted", [1, 30])
def test_ctrl_c_leaves_no_job_behind(probe, submitted):
    process = probe("sleep 999", jobs=30).start(*SGE, "--seconds-between-status-checks", "0")
    wait_until(lambda: len(queued()) >= submitted)
    os.killpg(process.pid, signal.SIGINT)
    finish(process, succeeds=False)
    assert wait_until(lambda: not queued(), seconds=30)


@needs_test_cluster
def test_a_ctrl_c_that_python_drops_still_stops_the_jobs(probe):
    study = probe("sleep 999", jobs=2)
    with (study.root / "Snakefile").open("a") as file:
        file.write(
            "import signal\n"
            "from snakemake_executor_plugin_grid_engine.executor import Executor\n"
            "class Finaliser:\n"
            "  def __del__(self): signal.raise_signal(signal.SIGINT)\n"
            "Executor.get_job_exec_prefix = lambda *_: Finaliser() and 'true'\n"
        )
    output = study.run(*SGE, "--seconds-between-status-checks", "0", succeeds=False)
    assert "Exception ignored" in output
    assert wait_until(lambda: not queued(), seconds=30)
