"""Learning the codebooks as moving averages of the latents that choose them, in place of equation 2's second term."""

import torch
from torch import Tensor, nn

from glos_core.networks.quantisers import Codebook

from ..running.process_group import ProcessGroup

DECAY = 0.99
LEAST_USE = 0.03  # of an even share. A code that is chosen less is moved onto one of the batch's latents


class CodebookLearner(nn.Module):
    """Updates one codebook. Its sums are over all the processes, so each holds the same codebook."""

    counts: Tensor
    sums: Tensor

    def __init__(self, codebook: Codebook, group: ProcessGroup) -> None:
        super().__init__()
        self.codebook, self.group = codebook, group
        self.register_buffer("counts", codebook.vectors.new_zeros(len(codebook.vectors)))
        self.register_buffer("sums", torch.zeros_like(codebook.vectors))

    @torch.no_grad()
    def learn(self, latents: Tensor) -> None:
        """Move each code toward the latents, (n, width), that chose it, and restart the codes that have died."""
        size = len(self.counts)
        chosen = (self.codebook.digits(latents) == torch.arange(size, device=latents.device)).float()
        # Each process offers its own latents for a share of the codes.
        mine = torch.arange(size, device=latents.device) % self.group.size == self.group.rank
        offered = latents[torch.randint(len(latents), (size,), device=latents.device)] * mine[:, None]
        totals = self.group.sum(torch.cat([chosen.sum(0)[:, None], chosen.T @ latents, offered], 1))
        counts, sums, offered = totals.split([1, latents.shape[1], latents.shape[1]], 1)
        even_share = counts.mean()
        self.counts.lerp_(counts[:, 0], 1 - DECAY)
        self.sums.lerp_(sums, 1 - DECAY)
        dead = self.counts < LEAST_USE * even_share
        self.counts.copy_(torch.where(dead, 2 * LEAST_USE * even_share, self.counts))
        self.sums.copy_(torch.where(dead[:, None], offered * self.counts[:, None], self.sums))
        self.codebook.vectors.copy_(self.sums / self.counts[:, None])
