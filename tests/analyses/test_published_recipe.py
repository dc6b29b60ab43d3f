"""The presets, and the whole published recipe on tiny backbones of its architectures."""

import numpy as np
import pandas as pd
import pytest
import transformers
import yaml

from face_impressions import Predictor
from face_impressions.analyses.replication.monotonicity import monotonicity_tables, predicted_levels
from face_impressions.config.models import Evaluation
from face_impressions.errors import InputError
from face_impressions.numerics.correlation import pearson_r
from toy import CONFIG, ROOT, TRAITS, ToyStudy, merged, randomised, toy_image

SHAPE = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "image_size": 518}
GRID = {"hidden": 16, "dropout": 0.1, "learning_rate": 0.03, "weight_decay": 1e-4}


def preset(name):
    return yaml.safe_load((ROOT / f"presets/{name}.yaml").read_text())


@pytest.mark.parametrize(("name", "sweeps", "backbones"), [("paper", 3, 3), ("paper-large", 1, 2)])
def test_a_preset_plans_its_sweeps_and_620_fold_jobs(fresh, name, sweeps, backbones):
    config = preset(name) | {"data": CONFIG["data"]}
    (fresh.folder / fresh.config_file).write_text(yaml.safe_dump(config))
    plan = fresh.planned()
    # Beside the sweeps: the baseline, the probe, and two pairs of heads on eleven splits.
    assert plan["train_heads"] == 62 * sweeps + 620 + 2 + 44
    assert (plan["fine_tune"], plan["fetch_backbone"]) == (11, backbones)


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """presets/paper.yaml, with one tiny SwiGLU backbone for all, and less to train."""
    study = ToyStudy.create(tmp_path_factory.mktemp("paper"))
    config = transformers.Dinov2Config(**SHAPE, patch_size=14, use_swiglu_ffn=True)
    randomised(config, study.folder / "giant")
    recipe = preset("paper")
    for features in recipe["features"].values():
        features |= {"backbone": "giant", "revision": None}
    for name, model in recipe["models"].items():
        if model["learner"] == "mlp":
            seeds = [0, 1, 2] if name == "vit-g-518-heads" else 0
            grid = GRID | {"seed": seeds} | ({"hidden": 0} if "probe" in name else {})
            model |= {"grid": [grid], "max_epochs": 60, "batch_size": 16}
    changes = {
        "models": {"vit-l-fine-tune": {"hidden": 16, "learning_rate": 0.03}},
        "comparisons": {"top_k": [1, 2, 3]},
        "splits": {"folds": 2},
        "jobs": {"heads": "per_configuration", "feature_chunks": 1},
    }
    study.configure(**merged(recipe, changes))
    study.run()
    return study


def test_the_bundle_gives_the_shipped_rows_with_and_without_mirror_images(paper):
    rows = pd.read_csv(paper.results / "comparisons/tables/rows.csv", index_col="name")
    assert rows.r.notna().all()
    assert rows.r["ViT-B linear probe"] > 0.5
    stimuli = pd.read_csv(paper.results / "splits.csv").query("primary == 'test'").stimulus
    means = pd.read_csv(paper.data / "attribute_means.csv", index_col="stimulus").loc[stimuli]
    predictor = Predictor.load(paper.results / "bundle")
    assert predictor.manifest["features"]["vit-g-518"]["image_size"] == 518
    for name, mirror in (
        ("ViT-G 518 + fine-tune", False),
        ("ViT-G 518 + fine-tune + mirror images", True),
    ):
        images = [paper.data / f"images/{stimulus}.png" for stimulus in stimuli]
        scores = predictor.predict(images, aligned=True, mirror=mirror).filter(like="perceived_")
        r = pearson_r(scores.to_numpy(), means[TRAITS].to_numpy()).mean()
        assert rows.r[name] == pytest.approx(r, abs=2e-5)


def test_the_report_sets_each_published_figure_beside_ours(paper):
    page = (paper.results / "report/index.html").read_text()
    published = [row.get("published") for row in preset("paper")["comparisons"]["rows"]]
    assert all(f"{r:.4f}" in page for r in published if r)
    assert "last block" in (paper.results / "report/methods.md").read_text()
    assert (paper.results / "comparisons/index.html").read_text().count("<img") == 3
    assert 3 <= (paper.results / "comparisons/index.html").read_text().count("<li>") <= 5
    assert not list(paper.results.rglob("*.resume"))


def test_the_sweep_and_the_pairs_agree_with_the_other_tables(paper):
    names = "rows", "top_k", "pairs", "pairs_by_trait"
    rows, sweep, pairs, traits = (
        pd.read_csv(paper.results / f"comparisons/tables/{name}.csv") for name in names
    )
    assert len(sweep) == 6
    all_three = sweep.query("k == 3 and averaging == 'plain'").r.item()
    assert all_three == rows.set_index("name").r["ViT-G 518 top 10"]
    gain = pairs.second_r2.item() - pairs.first_r2.item()
    assert [pairs.gain.item(), traits.gain.mean()] == pytest.approx([gain, gain], abs=1e-5)
    assert pairs.faces.item() == 60


def test_monotonicity_finds_planted_edits(rerun):
    assert "lacks validation_images" in rerun.error("monotonicity")
    rng, ratings = np.random.default_rng(0), []
    for kind, step in (("real", 0.3), ("artificial", -0.3)):
        (folder := rerun.data / "validation_images" / kind).mkdir(parents=True)
        for identity, level in np.ndindex(6, 3):
            colour = np.array([0.5 + step * (level - 1), identity / 6, 0.5])
            toy_image(colour, rng).save(folder / f"a_{identity}_warm_{level}.png")
            ratings.append((level, "warm", kind, f"rater {identity}", 50 + 7 * level + identity))
    columns = ["stimulus_level", "condition", "stimulus_type", "anon_id", "response"]
    pd.DataFrame(ratings, columns=columns).to_csv(rerun.data / "processed_validation_data.csv")
    rerun.run("monotonicity")
    table = pd.read_csv(rerun.results / "monotonicity/tables/traits.csv", index_col="faces")
    assert table.rising.to_dict() == {"real": 1, "synthetic": 0}
    assert table.predicted.to_dict() == pytest.approx({"real": 36, "synthetic": -36}, abs=8)
    assert table.human.tolist() == [14, 14]
    assert table.chance.between(1 / 6, 1 / 2).all()
    page = (rerun.results / "monotonicity/index.html").read_text()
    assert "rose at both steps of the edit in\n  100% of 6 triples" in page


def test_a_score_that_ignores_the_edit_is_not_significant_though_it_rises_over_one_in_six():
    rng, rows = np.random.default_rng(0), []
    for trait in range(40):
        edit, judge = rng.normal(size=(2, 20))
        for identity, level in np.ndindex(20, 3):
            embedding = 4 * level * edit + rng.normal(size=20)
            rows.append(
                {"file": f"v/real/{identity}_t{trait}_{level}.jpg", "status": "ok"}
                | {f"perceived_t{trait}": embedding @ judge}
                | {f"embedding_{index}": value for index, value in enumerate(embedding)}
            )
    levels = predicted_levels(scored := pd.DataFrame(rows))
    tables = monotonicity_tables(levels, levels, Evaluation(resamples=200, seed=0))
    overall = tables["summary"].iloc[0]
    assert overall.rising_low > 1 / 6
    assert overall.rising == pytest.approx(overall.chance, abs=0.12)
    assert overall.p > 0.05
    assert (tables["traits"].p < 0.05).mean() <= 0.125
    assert predicted_levels(scored, {"t0": 5}).value[0] == pytest.approx(20 * levels.value[0])
    with pytest.raises(InputError, match="none of the edited traits: t0"):
        predicted_levels(scored.rename(columns=lambda name: name.replace("_t", "_u")))
