"""The layer that every reader of motion is built from."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class TemporalBlock(nn.Module):
    """A residual block that mixes each frame with the ones `reach` frames before and after it."""

    def __init__(self, width: int, reach: int) -> None:
        super().__init__()
        self.reach = reach
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Sequential(nn.Linear(3 * width, width), nn.GELU(), nn.Linear(width, width))

    def forward(self, states: Tensor) -> Tensor:
        """Return new states of the same shape (batch, frames, width)."""
        padded = F.pad(self.norm(states), (0, 0, self.reach, self.reach))
        neighbours = [padded[:, shift:][:, : states.shape[1]] for shift in (0, self.reach, 2 * self.reach)]
        return states + self.mix(torch.cat(neighbours, -1))
