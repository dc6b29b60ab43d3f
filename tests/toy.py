"""A small generated study: images whose colours drive their ratings, and a tiny backbone."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from PIL import Image

from face_impressions.files.digests import file_digest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
TINY_BACKBONE = Path(__file__).parent / "bundle-v1/backbones/tiny"
FACE_MODELS = ROOT / ".venv/face-models"
needs_dlib = pytest.mark.skipif(not FACE_MODELS.is_dir(), reason="tests/face-models has not run")
TRAITS = ["warm", "looks-like-you", "<b>$cool$"]
FACES = 60
CONFIG = {
    "results": "results",
    "data": {"folders": ["data"], "url": None, "credit": "Toy <i>data</i>", "licence": "CC0"},
    "splits": {"folds": 3},
    "features": {"tiny": {"backbone": "backbone", "image_size": 32, "layer_pools": [-2, -1]}},
    "models": {
        "ridge": {"features": "tiny"},
        "heads": {
            "features": "tiny",
            "components": 8,
            "batch_size": 16,
            "max_epochs": 40,
            "patience": 10,
            "grid": [
                {"hidden": [16, 32], "dropout": 0.1, "learning_rate": 0.01, "weight_decay": 1e-4}
            ],
        },
    },
    "ensemble": {"top_k": 2},
    "evaluation": {"resamples": 200},
    "jobs": {"feature_chunks": 2},
}


def toy_image(colour, rng):
    return Image.fromarray((40 + 170 * colour + rng.normal(0, 8, (48, 48, 3))).astype(np.uint8))


def randomised(config, folder):
    """Every weight matters: by default, biases start at 0 and scales at 1."""
    from transformers import AutoModel  # slow to import

    torch.manual_seed(0)  # before the model is built, which draws its first weights
    model = AutoModel.from_config(config)
    for parameter in model.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    model.eval().save_pretrained(folder)
    return model


def write_ratings(folder, trials):
    with zipfile.ZipFile(folder / "attribute_ratings.zip", "w") as archive:
        undated = zipfile.ZipInfo("attribute_ratings.csv")
        archive.writestr(undated, trials.to_csv(index=False))
    means = trials.pivot_table("rating", "stimulus", "attribute", sort=False)
    means.to_csv(folder / "attribute_means.csv")


def write_data(folder):
    rng = np.random.default_rng(0)
    (folder / "images").mkdir(parents=True)
    rows = []
    for stimulus, colour in enumerate(rng.random((FACES, 3)), start=1):
        toy_image(colour, rng).save(folder / f"images/{stimulus}.png")
        for trait, level in zip(TRAITS, colour, strict=True):
            ratings = rng.normal(20 + 60 * level, rng.uniform(3, 12), 8).round().clip(0, 100)
            kinds = ["normal"] * 6 + ["fill-in", "repeat"]
            rows += [(r, trait, kind, stimulus) for r, kind in zip(ratings, kinds, strict=True)]
    columns = ["rating", "attribute", "rating_type", "stimulus"]
    write_ratings(folder, pd.DataFrame(rows, columns=columns))


def merged(base, changes):
    result = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both else value
    return result


def finish(process, succeeds):
    output, _ = process.communicate(timeout=600)
    assert (process.returncode == 0) == succeeds, output
    return output


def impressions(*arguments):
    command = [Path(sys.executable).with_name("impressions"), *arguments]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return finish(subprocess.Popen(command, **output), succeeds=True)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class ToyStudy:
    """A working folder in which to run Snakemake as a user would."""

    def __init__(self, folder, root=ROOT):
        self.folder, self.root, self.config_file = folder, root, "study.yaml"
        self.data, self.results = folder / "data", folder / "results"

    @classmethod
    def create(cls, folder):
        study = cls(folder)
        write_data(study.data)
        shutil.copytree(TINY_BACKBONE, folder / "backbone")
        study.configure()
        return study

    def copy(self, folder):
        shutil.copytree(self.folder, folder, symlinks=True)
        return ToyStudy(folder)

    def configure(self, **changes):
        text = yaml.safe_dump(merged(CONFIG, changes), sort_keys=False)
        (self.folder / self.config_file).write_text(text)

    def start(self, *arguments, **environment):
        """Snakemake, running as the leader of a process group."""
        options = ["--snakefile", self.root / "Snakefile", "--configfile", self.config_file]
        return subprocess.Popen(
            [sys.executable, "-m", "snakemake", *arguments, *options],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.root / "workflow_scripts")} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # A suite that was started in the background would hand on its deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def run(self, *arguments, succeeds=True, **environment):
        return finish(self.start(*arguments, **environment), succeeds)

    def error(self, *arguments, **environment):
        """The one line that a failed run gives as its cause."""
        output = self.run(*arguments, succeeds=False, **environment)
        (line,) = set(re.findall(r"^Error: (.*)$", output, re.MULTILINE))
        return line

    def planned(self, *arguments):
        """The number of jobs that a dry run shows for each rule."""
        counts = re.findall(r"^(\w+) +(\d+)$", self.run("-n", *arguments), re.MULTILINE)
        return {rule: int(count) for rule, count in counts if rule not in ("all", "total")}

    def use_own_code(self):
        """Run from a copy of the workflow, whose files a test may edit."""
        self.root = self.folder.parent / "code"
        for name in ("rules", "workflow_scripts", "profiles", "envs"):
            skipped = shutil.ignore_patterns("__pycache__")
            shutil.copytree(
                ROOT / name, self.root / name, ignore=skipped, copy_function=shutil.copy
            )
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / name, self.root)

    def edit(self, name, old, new):
        path = self.root / name
        assert self.root != ROOT
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def digests(self):
        """The SHA-256 of every file that went into the bundle, and of the bundle's own."""
        jobs = json.loads((self.results / "provenance.json").read_text())["jobs"]
        files = [self.folder / name for job in jobs for name in job["files"]]
        files += [*(self.results / "bundle").glob("[!.]*.*"), self.results / "provenance.json"]
        return {path.relative_to(self.folder): file_digest(path) for path in files}

    def trials(self):
        return pd.read_csv(self.data / "attribute_ratings.zip")

    def predictions(self, scope=""):
        return pd.read_csv(self.results / scope / "cv/predictions.csv", index_col="stimulus")


def varied(portrait, colour, rng):
    """One real face, in another shape and tint.

    The editor refuses to take a face out of the range of real ones. This face lies near the
    widest of them, so it is narrowed by about a tenth, which leaves room in every direction.
    """
    width, left = rng.integers(132, 141), rng.integers(90, 110)
    face = portrait.crop((left, 30, left + 330, 400)).resize((width, 170)).rotate(rng.normal(0, 4))
    return Image.fromarray((np.asarray(face) * (0.55 + 0.45 * colour)).astype(np.uint8))
