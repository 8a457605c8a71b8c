"""How much of its codebook each part uses. A codec whose codes collapse onto a few can still show a falling loss."""

import torch
from torch import Tensor

from glos_core.model.config import PARTS, ModelConfig


def codebook_usage(tokens: Tensor, config: ModelConfig) -> dict[str, float]:
    """Two figures for each part, from tokens of shape (..., digits).

    usage: the share of the codebook's entries that are chosen at least once.
    perplexity: the number of entries that, chosen evenly, would have the same entropy.

    On a grid, each digit is a codebook of its levels, and a part's figures are the means over its digits.
    """
    sizes = config.codes or [config.levels] * len(PARTS)
    parts = tokens.cpu().flatten(0, -2).split(config.part_digits, -1)
    figures = {}
    for name, size, digits in zip(PARTS, sizes, parts, strict=True):
        shares = torch.stack([column.bincount(minlength=size) for column in digits.T]) / len(digits)
        figures[f"{name}_usage"] = (shares > 0).float().mean().item()
        figures[f"{name}_perplexity"] = torch.special.entr(shares).sum(-1).exp().mean().item()
    return figures
