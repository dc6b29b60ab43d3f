"""Dense layers on the fastest kernel at hand.

PyTorch's default float32 product (MKL) runs at half the speed of its oneDNN one on AMD processors.
oneDNN also keeps weights in its own layout and fuses the activation.
"""

import platform

import torch
from torch import Tensor
from torch.nn import functional

ONEDNN = torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None, gelu: str = "") -> Tensor:
    """`inputs @ weight.T + bias`, then GELU if `gelu` names its approximation (none or tanh)."""
    if ONEDNN and inputs.is_cpu:
        activation = "gelu" if gelu else "none"
        return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, activation, [], gelu)
    outputs = functional.linear(inputs, weight, bias)
    return functional.gelu(outputs, approximate=gelu) if gelu else outputs


class FrozenLinear:
    """A dense layer whose weights are laid out once for inference."""

    def __init__(self, weight: Tensor, bias: Tensor, dtype: torch.dtype, rows: int) -> None:
        self.weight, self.bias = weight.to(dtype), bias.to(dtype)
        if ONEDNN and weight.is_cpu:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, rows)

    def __call__(self, inputs: Tensor, gelu: str = "") -> Tensor:
        return linear(inputs.to(self.bias.dtype), self.weight, self.bias, gelu)
