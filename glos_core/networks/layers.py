"""Layers that the codec and the denoiser share."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def neighbourhoods(x: Tensor, kernel: int, valid: Tensor | None) -> Tensor:
    """Each step beside its neighbours: (..., batch, steps, width) -> (..., batch, steps, kernel * width).

    Steps that are not `valid` count as zeros. A linear layer on the result is a 1D convolution, and is faster on a CPU
    than Conv1d.
    """
    if valid is not None:
        x = x * valid[..., None]
    padded = F.pad(x, (0, 0, kernel // 2, kernel // 2))
    return torch.cat([padded[..., shift : shift + 1 - kernel or None, :] for shift in range(kernel)], -1)


class PartLinear(nn.Module):
    """A separate linear layer for each part, in one product: (parts, batch, steps, inputs) -> (..., outputs)."""

    def __init__(self, parts: int, inputs: int, outputs: int, gain: float = 1) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(parts, inputs, outputs) * gain / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(parts, 1, outputs))

    def forward(self, x: Tensor) -> Tensor:
        if torch.jit.is_tracing():  # the same, without the reshaping that a graph would have to work out at each call
            return x @ self.weight[:, None] + self.bias[:, None]
        return torch.baddbmm(self.bias, x.flatten(1, -2), self.weight).unflatten(1, x.shape[1:-1])


def split_last(x: Tensor, *sizes: int) -> Tensor:
    """Split the last axis into `sizes`. The ONNX exporter would fix `unflatten` at its example's lengths."""
    return x.reshape(*x.shape[:-1], *sizes)


def normalise(x: Tensor) -> Tensor:
    """Layer normalisation over the last axis, with no weights."""
    return F.layer_norm(x, [int(x.shape[-1])])


def sinusoids(like: Tensor) -> Tensor:
    """Sinusoidal position encodings, (steps, width), to add to `like`, (..., steps, width)."""
    rates = 200 ** -torch.linspace(0, 1, int(like.shape[-1]) // 2, device=like.device)
    angles = torch.arange(like.shape[-2], device=like.device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], -1).to(like.dtype)
