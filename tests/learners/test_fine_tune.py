"""The fine-tune against `transformers` and PyTorch's own optimiser and schedule."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers
from benchmarks.plain_fine_tune import PlainFineTune

from face_impressions.config.models import FineTune
from face_impressions.learners import snapshots
from face_impressions.learners.fine_tune import Network, fine_tune, train
from face_impressions.learners.mlp import Draws
from face_impressions.learners.snapshots import Snapshots
from face_impressions.numerics.dense import FULL
from face_impressions.ratings.scale import per_trait
from face_impressions.ratings.splits import Split
from face_impressions.vision.checkpoint import Checkpoint
from face_impressions.vision.last_block import LastBlock
from face_impressions.vision.transformer import VisionTransformer
from toy import randomised

SHAPE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "patch_size": 8}
RECIPE = FineTune(features="x", learner="fine_tune", hidden=24, batch_size=8, max_epochs=5)
RECIPE = RECIPE.model_copy(update={"block_learning_rate": 1e-3})
PIXELS = torch.randn(30, 32, 32, 3, generator=torch.Generator().manual_seed(0))
TARGETS = PIXELS[:, :8, :8].mean(dim=(1, 2)).numpy() * 5
SPLIT = Split(np.arange(20), np.arange(20, 26), np.arange(26, 30))
CELLS = SimpleNamespace(mean=TARGETS, scale=per_trait((-3, 3), 3))
CPU = torch.device("cpu")


@pytest.fixture(params=["dinov2", "swiglu", "siglip"])
def backbone(request, tmp_path):
    if request.param == "siglip":
        config = transformers.SiglipVisionConfig(**SHAPE, intermediate_size=48, image_size=32)
    else:
        gated = request.param == "swiglu"
        config = transformers.Dinov2Config(**SHAPE, image_size=32, use_swiglu_ffn=gated)
    randomised(config, tmp_path)
    return tmp_path


def block_and_tokens(backbone):
    checkpoint = Checkpoint(backbone, CPU)
    _, _, tokens = VisionTransformer(checkpoint, 32, FULL, 1)(PIXELS, [])
    return LastBlock.pretrained(checkpoint), tokens.numpy()


def both_sides(backbone):
    block, tokens = block_and_tokens(backbone)
    ours, plain = Network(block, 3, RECIPE, Draws([0])), PlainFineTune(backbone, 3, RECIPE)
    first, second, bias = ours.groups["learning_rate"]
    plain.first.load_state_dict({"weight": first[:-1].T, "bias": first[-1]})
    plain.second.load_state_dict({"weight": second, "bias": bias})
    return ours, plain, tokens


def plain_step(plain, rows, kept):
    mask = kept / (1 - RECIPE.dropout)
    plain.step(PIXELS[rows].permute(0, 3, 1, 2), torch.from_numpy(TARGETS[rows]), mask)


def test_every_gradient_equals_the_plain_loops(backbone):
    ours, plain, tokens = both_sides(backbone)
    # The two sides name and join their tensors differently, so match each number by its value.
    values = torch.cat([each.detach().flatten() for each in plain.block.parameters()])
    rows, kept = np.arange(8), Draws([1]).kept(8, 24, 0.2)
    ours.backward(tokens[rows], TARGETS[rows], kept)
    plain_step(plain, rows, kept)
    gradients = torch.cat([each.grad.flatten() for each in plain.block.parameters()])
    group = ours.groups["block_learning_rate"]
    our_values = torch.cat([each.detach().flatten() for each in group])
    our_gradients = torch.cat([each.grad.flatten() for each in group])
    shared = torch.isin(values, our_values)
    assert (~shared).sum() == 32  # the key bias
    assert gradients[~shared].abs().max() < 1e-7 < gradients[shared].abs().median()

    def by_value(keys, numbers):
        return numbers[np.lexsort([numbers, keys])]

    expected = by_value(values[shared], gradients[shared])
    np.testing.assert_allclose(by_value(our_values, our_gradients), expected, atol=1e-6)
    first, second, _ = ours.groups["learning_rate"]
    np.testing.assert_allclose(first.grad[:-1].T, plain.first.weight.grad, atol=1e-6)
    np.testing.assert_allclose(second.grad, plain.second.weight.grad, atol=1e-6)


def test_a_whole_run_equals_the_plain_loops(backbone):
    ours, plain, tokens = both_sides(backbone)
    train(ours, tokens, TARGETS, SPLIT, RECIPE, lambda n: Draws([n]), Snapshots(backbone / "s", ""))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(plain.optimiser, 5, eta_min=1e-5)
    epochs = []
    for draws in (Draws([epoch]) for epoch in range(5)):
        for rows in draws.order(20).split(8):
            plain_step(plain, rows.numpy(), draws.kept(len(rows), 24, 0.2))
        schedule.step()
        epochs.append(plain.eval()(PIXELS.permute(0, 3, 1, 2)).detach().numpy())
    r = [np.diag(np.corrcoef(each[SPLIT.val].T, TARGETS[SPLIT.val].T), 3).mean() for each in epochs]
    np.testing.assert_allclose(ours.predict(tokens, np.arange(30)), epochs[np.argmax(r)], atol=1e-3)


def test_a_killed_run_resumes_to_the_same_result(backbone, monkeypatch, caplog):
    def run(name, identity="job"):
        saved = Snapshots(backbone / name, identity)
        return fine_tune(*block_and_tokens(backbone), CELLS, SPLIT, RECIPE, "primary", saved).test

    monkeypatch.setattr(snapshots, "WORK_PER_SAVE", 0)
    unbroken, backward, steps = run("a"), Network.backward, iter(range(7))
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(Network, "backward", lambda *given: (next(steps), backward(*given)))
        run("b")
    caplog.set_level("INFO")
    np.testing.assert_array_equal(run("b"), unbroken)
    assert caplog.text.count("resumed after epoch 2") == 1
    run("b", "another job")
    assert caplog.text.count("resumed") == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-5],
        lambda content: content[:-1] + bytes([content[-1] ^ 1]),
        lambda content: content.replace(b"identity", b"identify"),
        lambda content: content.replace(b"description", b"descriptiom"),
    ],
)
def test_a_damaged_resume_file_is_named_and_training_starts_afresh(tmp_path, damage):
    path, messages, state = tmp_path / "resume", [], [torch.zeros(3), torch.zeros(2, 2)]
    saved = Snapshots(path, "job", messages.append)
    saved.save_if_due([each + 1 for each in state])
    path.write_bytes(damage(path.read_bytes()))
    assert not saved.restore(state)
    assert not any(each.any() for each in state)
    assert messages[0].startswith(f"{path}: this resume file is damaged")
