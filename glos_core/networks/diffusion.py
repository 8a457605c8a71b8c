"""VQ-Diffusion's mask-and-replace process (paper, section 3.2).

A digit has `levels` values, and the value `levels` is the mask. From time s to time t it is kept with probability
alpha, drawn afresh with probability levels * beta, and masked for good with probability gamma. Times are (batch,)
whole numbers, digits are (batch, steps, digits), and distributions add a last axis.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

TINY = 1e-30


@dataclass(frozen=True)
class MaskAndReplace:
    levels: int
    steps: int
    replace_rate: float

    def rates(self, s: Tensor, t: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """alpha, beta and gamma from s to t, each (batch, 1, 1, 1). Since time 0, gamma grows linearly to 1."""
        s, t = (time.reshape(-1, 1, 1, 1) / self.steps for time in (s, t))
        gamma = (t - s) / (1 - s)
        replaced = self.replace_rate * (t - s) / (1 - self.replace_rate * s)
        return (1 - gamma) * (1 - replaced), (1 - gamma) * replaced / self.levels, gamma

    def likelihood(self, noisy: Tensor, s: Tensor, t: Tensor) -> Tensor:
        """q(k_t = noisy | k_s = each level), (..., levels)."""
        alpha, beta, gamma = self.rates(s, t)
        same = noisy[..., None] == torch.arange(self.levels, device=noisy.device)
        return torch.where(same, alpha + beta, torch.where(noisy[..., None] == self.levels, gamma, beta))

    def corrupt(self, clean: Tensor, t: Tensor, mask_noise: Tensor) -> Tensor:
        """A draw from q(k_t | k_0). Digits that share their uniform `mask_noise` are masked together."""
        alpha, beta, gamma = (rate[..., 0] for rate in self.rates(torch.zeros_like(t), t))
        replaced = torch.rand_like(mask_noise) * (alpha + self.levels * beta) > alpha
        digits = torch.where(replaced, torch.randint_like(clean, self.levels), clean)
        return digits.masked_fill(mask_noise < gamma, self.levels)

    def posterior(self, clean: Tensor, noisy: Tensor, s: Tensor, t: Tensor) -> Tensor:
        """Equation 4: the sum over k_0 of q(k_s | k_t, k_0) clean(k_0). (..., levels) -> (..., levels + 1)."""
        start = torch.zeros_like(t)
        alpha, beta, gamma = self.rates(start, s)
        weights = clean / self.likelihood(noisy, start, t).clamp(min=TINY)
        total = weights.sum(-1, keepdim=True)
        unmasked = self.likelihood(noisy, s, t) * (alpha * weights + beta * total)
        return torch.cat([unmasked, gamma * total * (noisy[..., None] == self.levels)], -1)

    def belief(self, logits: Tensor, noisy: Tensor, t: Tensor, temperature: float = 1) -> Tensor:
        """p(k_0 | k_t): the denoiser's logits, weighed by the digit that shows, so it need not learn to copy."""
        scores = (logits + self.likelihood(noisy, torch.zeros_like(t), t).clamp(min=TINY).log()) / temperature
        # Odds below e^-50 become denormal numbers, which are very slow. The floor passes gradients unchanged.
        scores = scores + (scores.amax(-1, keepdim=True) - 50 - scores).clamp(min=0).detach()
        return scores.softmax(-1)

    def variational_bound(self, belief: Tensor, clean: Tensor, noisy: Tensor, t: Tensor) -> Tensor:
        """Each digit's term of the bound at time t, times `steps`: over uniform t, its mean is the whole bound.

        At t = 1 the divergence is -log p(k_0 | k_1), and the prior's term is 0, as every digit ends masked.
        """
        true = self.posterior(F.one_hot(clean, self.levels).to(belief.dtype), noisy, t - 1, t)
        predicted = self.posterior(belief, noisy, t - 1, t)
        return self.steps * (true * ((true + TINY).log() - (predicted + TINY).log())).sum(-1)

    def draw(self, distribution: Tensor, mask_noise: Tensor, value_noise: Tensor) -> Tensor:
        """One value from each distribution (..., levels + 1), by two uniform numbers."""
        cumulative = distribution[..., :-1].cumsum(-1)
        digits = (cumulative <= value_noise[..., None] * cumulative[..., -1:]).sum(-1).clamp(max=self.levels - 1)
        return digits.masked_fill(mask_noise < distribution[..., -1], self.levels)
