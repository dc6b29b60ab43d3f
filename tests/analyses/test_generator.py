"""The generator: real pipeline classes with tiny weights, and a planted age direction."""

import json
import sys
from collections import Counter
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from pydantic import ValidationError
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score

from face_impressions import InputError
from face_impressions.analyses.demographics.generator import text_to_image
from face_impressions.analyses.demographics.generator.agreement import agreement_table, gate_table
from face_impressions.analyses.demographics.generator.grid import grid_labels, study_grid
from face_impressions.analyses.demographics.generator.pictures import (
    adults_check,
    render_edits,
    render_grid,
)
from face_impressions.analyses.demographics.generator.plan import Plan
from face_impressions.analyses.demographics.generator.text_to_image import TextToImage, model_folder
from face_impressions.analyses.demographics.labels import Label, needed_words
from face_impressions.analyses.demographics.own_spaces import read_space
from face_impressions.analyses.demographics.render_folders import list_renders
from face_impressions.config.demographics import Decoding, Labelling
from face_impressions.config.generator import Generator, Sampling
from face_impressions.tables.writing import write_csv
from toy import SHARED

SAMPLING, SETTINGS = Sampling(steps=2, pixels=32), Decoding(resamples=200, folds=3)
ETHNICITIES = {"asian": "Asian", "black": "Black", "white": "white"}
LABELLING = Labelling(
    attributes={"age": ["age"], "gender": ["gender"], "ethnicity": [*ETHNICITIES]}
)
TRAITS = ["age", "gender", *ETHNICITIES]


@pytest.fixture
def tiny_generator():
    pytest.importorskip("diffusers")
    from tiny_generators import tiny_generator

    return tiny_generator


@pytest.mark.parametrize(
    ("family", "network", "size"),
    [("flux", "transformer", 40), ("stable diffusion", "unet", 24), ("sdxl", "unet", 40)],
)
def test_the_network_gets_the_captured_conditioning_plus_the_shift(
    tmp_path, tiny_generator, family, network, size
):
    generator = TextToImage(model_folder(str(tiny_generator(tmp_path, family))), SAMPLING)
    seen = []

    def record(_, __, inputs):
        pooled = inputs.get("pooled_projections", torch.empty(1, 0))
        pooled = (inputs.get("added_cond_kwargs") or {}).get("text_embeds", pooled)
        seen.append(np.r_[pooled[0].float(), inputs["encoder_hidden_states"][0].float().mean(0)])

    getattr(generator._pipeline, network).register_forward_pre_hook(record, with_kwargs=True)
    captured, shift = generator.conditioning("50 woman"), np.linspace(-1, 1, size)
    plain = generator.render("50 woman", 1)
    np.testing.assert_allclose(seen[-1], captured, atol=1e-5)
    assert generator.render("50 woman", 1, shift) != plain
    np.testing.assert_allclose(seen[-1], captured + shift, atol=0.02)
    assert generator.render("50 woman", 1, 0 * shift) == plain != generator.render("50 woman", 2)
    options = {"max_sequence_length": 256} if family == "flux" else {}
    options |= {"num_inference_steps": 2, "guidance_scale": 0, "height": 32, "width": 32}
    noise = torch.Generator().manual_seed(1)
    assert generator._pipeline("50 woman", generator=noise, **options).images == [plain]


def test_pickles_and_a_models_own_code_are_never_loaded(tmp_path, tiny_generator):
    with pytest.raises(InputError, match=r"pickled: cannot load the generator.*safetensors"):
        TextToImage(tiny_generator(tmp_path / "pickled", safe_serialization=False), SAMPLING)
    folder = tiny_generator(tmp_path / "model")
    (folder / "vae/diffusers.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="no code of its own"):
        TextToImage(folder, SAMPLING)
    assert not (tmp_path / "ran").exists()
    index = json.loads((folder / "model_index.json").read_text())
    for change, message in [
        ({"vae": ["my_vae", "Vae"]}, "asks to run the code of 'my_vae'"),
        ({"_class_name": ["my_pipeline", "Mine"]}, "is not supported; use a FluxPipeline"),
    ]:
        (folder / "model_index.json").write_text(json.dumps(index | change))
        with pytest.raises(InputError, match=message):
            model_folder(str(folder))
    with pytest.raises(InputError, match=r"model_index\.json: cannot read it"):
        model_folder(str(tmp_path))
    with pytest.raises(InputError, match="lab/absent is no folder, and cannot be fetched"):
        model_folder("lab/absent", offline=True)


def test_a_large_model_is_refused_without_a_gpu(tmp_path, monkeypatch, tiny_generator):
    monkeypatch.setattr(text_to_image, "best_device", lambda: torch.device("cpu"))
    monkeypatch.setattr(text_to_image, "megabytes", lambda folder: 34_000)
    with pytest.raises(InputError, match="over 10 GB needs a GPU"):
        TextToImage(tiny_generator(tmp_path), SAMPLING)


def test_without_the_extra_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "diffusers", None)
    with pytest.raises(InputError, match=r"needs diffusers.*'\.\[generator\]'"):
        model_folder("lab/model")


def test_the_default_plan_has_the_published_size_and_a_balanced_gate():
    plan = Plan(Generator(), {name: name.upper() for name in "abcdefg"})
    assert (len(plan.grid), len({render.prompt for render in plan.grid})) == (1785, 105)
    for factor in ("age", "gender", "ethnicity"):
        counts = Counter(getattr(render, factor) for render in plan.gate).values()
        assert max(counts) - min(counts) <= 1
    everything = [*plan.grid, *plan.gate, *plan.portraits]
    assert len({render.seed for render in everything}) == 1785 + 50 + 20
    for jobs, renders in ((plan.grid_jobs, plan.grid), (plan.portrait_jobs, plan.portraits)):
        assert len(jobs) > 1
        assert Counter(render for job in jobs.values() for render in job) == Counter(renders)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ages": [12, 40]}, "greater than or equal to 21"),
        ({"genders": ["Girl", "man"]}, "only adults are rendered.*'Girl'"),
        ({"template": "A teenage <age> <ethnicity> <gender>"}, "only adults"),
        ({"template": "A <gender>"}, "it must hold <age>"),
        ({"years_per_strength": 45}, "asks for an age of -80"),
        ({"strengths": [0, 1]}, "must include -1, 0 and 1"),
        ({"ages": [30, 60]}, "the grid has 18 prompts and needs 30"),
        ({"seeds": 1000}, "over 20,000 renders"),
    ],
)
def test_bad_settings_and_prompts_for_minors_are_refused(settings, message):
    with pytest.raises((ValidationError, InputError), match=message):
        Plan(Generator(**settings), ETHNICITIES)


class Greys:
    """A generator whose picture's grey level is the age that it was asked for."""

    def render(self, prompt, seed, shift=0):
        return Image.new("L", (8, 8), int(prompt.split("-year")[0][-2:]) + int(shift))


def test_a_picture_that_looks_under_18_is_never_written(tmp_path):
    def looks_adult(picture):
        return picture.getpixel((0, 0)) >= 30

    plan = Plan(Generator(portraits=2), ETHNICITIES)
    render_grid(Greys(), plan.gate, tmp_path / "grid", looks_adult)
    kept = {render.file for render in plan.gate if render.age >= 30}
    assert {file.name for file in (tmp_path / "grid").iterdir()} == kept
    edits = "age", (-3, -1, 0, 1), tmp_path / "edits", looks_adult
    assert render_edits(Greys(), plan.portraits, {"mild": 10, "steep": 30}, *edits) == 2 + 8
    written = list_renders(tmp_path / "edits", ["age"])
    assert (set(written.method), set(written.amount)) == ({"mild"}, {-1, 0, 1})
    with pytest.raises(InputError, match="raise `portrait_age`"):
        render_edits(Greys(), plan.portraits, {"steep": 30}, *edits)


@pytest.mark.skipif(not (SHARED / "data/omi").is_dir(), reason="OMI is not at hand")
def test_the_check_tells_the_youngest_rated_face_from_an_adult(portrait):
    ages = pd.read_csv(SHARED / "data/omi/attribute_means.csv", index_col=0)["age"]
    youngest, is_allowed = (
        Image.open(SHARED / f"data/omi/images/{ages.idxmin()}.jpg"),
        adults_check(),
    )
    assert [*map(is_allowed, (portrait, Image.new("RGB", (64, 64)), youngest))] == [
        True,
        True,
        False,
    ]


def test_agreement_equals_its_references():
    rng = np.random.default_rng(0)
    ages, kinds = rng.integers(0, 5, 90).astype(float), rng.choice([*"abc"], 90)
    seen, guessed = ages + rng.normal(size=90), np.where(rng.random(90) < 0.4, "d", kinds)
    seen[0], guessed[guessed == "a"] = np.nan, "b"
    labels = [Label("prompt", "age", ages), Label("judge", "age", seen)]
    labels += [
        Label.of_classes(s, "kind", pd.Series(k), 1) for s, k in (("p", kinds), ("j", guessed))
    ]
    expected = spearmanr(ages[1:], seen[1:]).statistic, cohen_kappa_score(kinds, guessed)
    assert agreement_table(labels, np.arange(90), SETTINGS).agreement.tolist() == pytest.approx(
        expected
    )


def judged(renders, noise):
    """Both judges see what was asked for, plus noise. Each trait's word lies along its own axis."""
    rng, table = np.random.default_rng(0), pd.DataFrame(map(asdict, renders))
    truth = np.c_[
        table.age, 50 * table.gender, 100 * (table[["ethnicity"]].to_numpy() == [*ETHNICITIES])
    ]
    ratings, pooled = truth + rng.normal(0, noise, (2, *truth.shape))
    words = needed_words(LABELLING)
    texts = np.eye(6)[[TRAITS.index(word) for word in words], None], words
    table = table.assign(ratings=[*ratings], pooled=[*np.c_[pooled, np.full(len(table), 1e5)]])
    return table, grid_labels(table, TRAITS, texts, LABELLING)


@pytest.mark.parametrize(("noise", "share", "expected"), [(3, 1, "++++"), (3e3, 0.5, "----")])
def test_the_gate_passes_only_if_the_judges_see_what_was_asked_for(noise, share, expected):
    table, labels = judged(Plan(Generator(), ETHNICITIES).gate, noise)
    agreement = agreement_table(labels, table.prompt.to_numpy(), SETTINGS)
    gate = gate_table(share, labels, agreement, Generator())
    assert "".join(np.where(gate.passes, "+", "-")) == expected


def test_the_gate_fails_where_no_render_has_a_face():
    none = judged(Plan(Generator(), ETHNICITIES).gate, 0)[0][:0]
    labels = grid_labels(none, TRAITS, None, LABELLING)
    gate = gate_table(0, labels, agreement_table(labels, np.empty(0), SETTINGS), Generator())
    assert gate.passes.tolist() == [False]


def test_both_directions_move_a_planted_age_by_the_years_asked_for(tmp_path):
    settings, rng = Generator(seeds=3), np.random.default_rng(0)
    plan, axes = Plan(settings, ETHNICITIES), np.linalg.qr(rng.normal(size=(60, 60)))[0]
    table, labels = judged(plan.grid, 2)
    factors = {r.prompt: [r.age, r.gender, [*ETHNICITIES].index(r.ethnicity)] for r in plan.grid}
    factors |= {plan.pair[0]: [25, 1, 1], plan.pair[1]: [80, 1, 1]}
    conditionings = {
        p: [0.1, 1, 1] * np.array(f) @ axes[:3] + 50 * axes[3] for p, f in factors.items()
    }
    found = study_grid(table.prompt.tolist(), labels, conditionings, plan.pair, settings, SETTINGS)
    years = {method: step @ axes[0] / 0.1 for method, step in found.steps.items()}
    assert years == pytest.approx({"ridge": 10, "prompt pair": 10}, rel=0.05)
    assert found.prompt_pairs.r[0] > 0.98
    assert (found.agreement.agreement_low > 0.8).all()
    np.save(tmp_path / "v.npy", found.vectors)
    write_csv(found.labels, tmp_path / "l.csv")
    space = read_space(tmp_path / "v.npy", tmp_path / "l.csv")
    assert (len(set(space.groups)), len(space.labels)) == (45, 6)
