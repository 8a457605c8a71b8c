"""Two ways to turn one part's latents (..., width) into digits (..., digits), and digits back into codes."""

import torch
from torch import Tensor, nn


def centred(levels: Tensor, count: int) -> Tensor:
    """Digits from 0 to count - 1 -> values from -2 to 2."""
    return levels * (4 / (count - 1)) - 2


class Grid(nn.Module):
    """Finite scalar quantisation: each of the latent's values is rounded to one of `levels`."""

    def __init__(self, digits: int, levels: int) -> None:
        super().__init__()
        self.width, self.levels = digits, levels

    def forward(self, latents: Tensor) -> Tensor:
        """The codes, with gradients passed straight through the rounding."""
        levels = self._levels(latents)
        return self.codes(levels + (levels.round() - levels).detach())

    def digits(self, latents: Tensor) -> Tensor:
        return self._levels(latents).round().long()

    def codes(self, digits: Tensor) -> Tensor:
        return centred(digits.float(), self.levels)

    def _levels(self, latents: Tensor) -> Tensor:
        return (latents.tanh() + 1) * (self.levels - 1) / 2


class Codebook(nn.Module):
    """The paper's equation 1: the nearest of `size` vectors."""

    vectors: Tensor

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.register_buffer("vectors", torch.zeros(size, width))

    def forward(self, latents: Tensor) -> Tensor:
        """The codes, with gradients passed straight through the lookup."""
        return latents + (self.codes(self.digits(latents)) - latents).detach()

    def digits(self, latents: Tensor) -> Tensor:
        with torch.autocast(latents.device.type, enabled=False):
            return (self.vectors.square().sum(1) - 2 * latents.detach() @ self.vectors.T).argmin(-1, keepdim=True)

    def codes(self, digits: Tensor) -> Tensor:
        return self.vectors[digits[..., 0]]
