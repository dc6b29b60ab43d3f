"""Training one MLP head: Linear → GELU → Dropout → Linear, by AdamW on a weighted squared error.

A head is small, so autograd, the optimiser's wrapper and PyTorch's dropout would cost more than
its arithmetic. The gradients are written out; the tests hold them to a plain PyTorch loop.
"""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from face_impressions.arrays import Array, Arrays
from face_impressions.dense import linear
from face_impressions.errors import InputError
from face_impressions.evaluation.correlation import pearson_r

FINAL_RATE_SHARE = 0.01
ADAM = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingData:
    """Inputs are (faces, dimensions); targets and their loss weights are (faces, traits)."""

    inputs: Array
    targets: Array
    weights: Array
    val_inputs: Array
    val_targets: Array


class Draws:
    """Every random choice in training one head."""

    def __init__(self, seed: list[int]) -> None:
        self._generator = np.random.Generator(np.random.SFC64(seed))

    def initial(self, fan_in: int, *shape: int) -> Tensor:
        """The distribution that `torch.nn.Linear` starts from."""
        return torch.from_numpy(self._generator.uniform(-1, 1, shape) / math.sqrt(fan_in)).float()

    def order(self, faces: int) -> Tensor:
        return torch.from_numpy(self._generator.permutation(faces))

    def kept(self, faces: int, hidden: int, dropout: float) -> Tensor:
        """A dropout mask of zeros and ones, from 16 random bits a unit."""
        bits = self._generator.bit_generator.random_raw(math.ceil(faces * hidden / 4))
        mask = bits.view(np.uint16)[: faces * hidden] >= int(dropout * 2**16)
        return torch.from_numpy(mask.astype(np.float32).reshape(faces, hidden))


class Head:
    """`first` is (dimensions + 1, hidden), its last row the bias; `second` is (traits, hidden)."""

    def __init__(self, dimensions: int, hidden: int, traits: int, draws: Draws) -> None:
        self.first = draws.initial(dimensions, dimensions + 1, hidden)
        self.second = draws.initial(hidden, traits, hidden)
        self.bias = draws.initial(hidden, traits)
        self.parameters = [self.first, self.second, self.bias]

    def __call__(self, padded_inputs: Tensor) -> Array:
        hidden = linear(padded_inputs, self.first.T, gelu="none")
        return linear(hidden, self.second, self.bias).numpy()

    def predict(self, inputs: Array) -> Array:
        return self(_with_ones(inputs))

    def gradients(
        self, inputs: Tensor, targets: Tensor, weights: Tensor, kept: Tensor, dropout: float
    ) -> list[Tensor]:
        """Of mean(weights × (outputs − targets)²), for each of `parameters`."""
        before = linear(inputs, self.first.T)
        hidden = functional.gelu(before).mul_(kept)
        # Dropout's rescaling goes on the narrow side of the product.
        rescale = 1 / (1 - dropout)
        outputs = torch.add(self.bias, linear(hidden, self.second), alpha=rescale)
        d_outputs = outputs.sub_(targets).mul_(weights).mul_(2 / targets.numel())
        d_bias = d_outputs.sum(dim=0)
        d_outputs *= rescale
        d_hidden = linear(d_outputs, self.second.T).mul_(kept)
        d_before = torch.ops.aten.gelu_backward(d_hidden, before)
        return [linear(inputs.T, d_before.T), linear(d_outputs.T, hidden.T), d_bias]

    def arrays(self) -> Arrays:
        return {
            "hidden_weight": self.first[:-1].numpy(),
            "hidden_bias": self.first[-1].numpy(),
            "output_weight": self.second.T.numpy(),
            "output_bias": self.bias.numpy(),
        }


@torch.inference_mode()
def train_head(data: TrainingData, recipe: Mapping[str, Any], draws: Draws) -> Head:
    """Train under a cosine schedule; return the head as it was at its best validation mean r."""
    inputs, val_inputs = _with_ones(data.inputs), _with_ones(data.val_inputs)
    targets, weights = (torch.tensor(x, dtype=torch.float32) for x in (data.targets, data.weights))
    hidden, dropout, epochs = recipe["hidden"], recipe["dropout"], recipe["max_epochs"]
    head = Head(data.inputs.shape[1], hidden, targets.shape[1], draws)
    moments = [[torch.zeros_like(parameter) for parameter in head.parameters] for _ in range(2)]
    step = torch.zeros(())
    best_r, best_epoch, best = -math.inf, 0, []
    for epoch in range(epochs):
        cosine = (1 + math.cos(math.pi * epoch / epochs)) / 2
        rate = recipe["learning_rate"] * (FINAL_RATE_SHARE + (1 - FINAL_RATE_SHARE) * cosine)
        order = draws.order(len(inputs))
        batches = (rows[order].split(recipe["batch_size"]) for rows in (inputs, targets, weights))
        for batch_inputs, batch_targets, batch_weights in zip(*batches, strict=True):
            kept = draws.kept(len(batch_inputs), hidden, dropout)
            gradients = head.gradients(batch_inputs, batch_targets, batch_weights, kept, dropout)
            step += 1
            # The kernel behind `AdamW(fused=True)`, whose wrapper takes seconds to import.
            torch._fused_adamw_(
                *(head.parameters, gradients, *moments, [], [step] * len(gradients)),
                lr=rate,
                weight_decay=recipe["weight_decay"],
                **ADAM,
            )  # type: ignore[call-overload]
        predicted = head(val_inputs)
        if not np.isfinite(predicted).all():
            raise InputError(f"learning_rate {recipe['learning_rate']:g}: training diverged")
        r = pearson_r(predicted, data.val_targets).mean()
        if r > best_r:
            best_r, best_epoch, best = (
                r,
                epoch,
                [parameter.clone() for parameter in head.parameters],
            )
        elif epoch - best_epoch >= recipe["patience"]:
            break
    log.info("best validation r %.4f at epoch %d of %d", best_r, best_epoch + 1, epoch + 1)
    for parameter, value in zip(head.parameters, best, strict=True):
        parameter.copy_(value)
    return head


def _with_ones(inputs: Array) -> Tensor:
    return functional.pad(torch.tensor(inputs, dtype=torch.float32), (0, 1), value=1.0)
