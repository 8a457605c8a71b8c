"""The denoiser's first and last layers, for each kind of token.

`embed`: tokens (batch, steps, digits) -> (parts, batch, steps, width). `predict`: that -> logits (..., digits, levels).
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..model.config import ModelConfig
from .layers import split_last
from .quantisers import centred

NO_SUCH_CODE = -1e4  # the logit that pads a part whose codebook is smaller than the largest


class DigitLayers:
    """Levels are ordered, so digits are embedded by value, and predicted as a centre and a sharpness."""

    def __init__(self, config: ModelConfig) -> None:
        self.levels, self.parts = config.levels, config.part_digits
        self.embeddings = nn.ModuleList(nn.Linear(digits + 1, config.width) for digits in self.parts)
        self.heads = nn.ModuleList(nn.Linear(config.width, 2 * digits) for digits in self.parts)

    def embed(self, tokens: Tensor) -> Tensor:
        masked = tokens == self.levels
        values = centred(tokens.float(), self.levels).masked_fill(masked, 0).split(self.parts, -1)
        parts = zip(self.embeddings, values, masked.float().split(self.parts, -1), strict=True)
        return torch.stack([embed(torch.cat([part, mask[..., :1]], -1)) for embed, part, mask in parts])

    def predict(self, x: Tensor) -> Tensor:
        outputs = [split_last(head(x[part]), -1, 2) for part, head in enumerate(self.heads)]
        centre, sharpness = torch.cat(outputs, -2).split(1, -1)
        squared = (centred(torch.arange(self.levels, device=x.device), self.levels) - centre).square()
        # Without the last term, a centre that strays past the levels has no gradient to bring it back.
        return -(squared + 0.01).sqrt() * (3 * (sharpness / 2).tanh() + 1.5).exp() - squared / 2


class CodeLayers:
    """A codebook's entries have no order: each has its own embedding and its own logit."""

    def __init__(self, config: ModelConfig) -> None:
        self.levels = config.mask
        self.embeddings = nn.ModuleList(nn.Embedding(config.mask + 1, config.width) for _ in config.codes)
        self.heads = nn.ModuleList(nn.Linear(config.width, size) for size in config.codes)

    def embed(self, tokens: Tensor) -> Tensor:
        return torch.stack([embed(tokens[..., part]) for part, embed in enumerate(self.embeddings)])

    def predict(self, x: Tensor) -> Tensor:
        logits = [head(x[part]) for part, head in enumerate(self.heads)]
        padded = [F.pad(part, (0, self.levels - int(part.shape[-1])), value=NO_SUCH_CODE) for part in logits]
        return torch.stack(padded, -2)
