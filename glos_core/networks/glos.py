"""The whole model: the PVQ-VAE, the gloss-level condition, the denoiser and its diffusion process."""

import torch
from torch import Tensor, nn

from ..model.folder import ModelInfo
from .condition import EncodedCondition, GlossLevelCondition, LearnedCondition
from .denoiser import Denoiser
from .diffusion import MaskAndReplace
from .pvqvae import PVQVAE


class GLOS(nn.Module):
    def __init__(self, info: ModelInfo) -> None:
        super().__init__()
        self.config = config = info.config
        self.codec = PVQVAE(config, len(info.face_channels))
        glosses, vectors = len(info.vocabulary.trained), info.vocabulary.vector_count
        self.condition: EncodedCondition | LearnedCondition | GlossLevelCondition
        if config.condition_kind.encodes_signs:
            self.condition = EncodedCondition(config, vectors, sum(part.width for part in self.codec.quantisers))
        elif config.condition_kind.has_sign_vectors:
            self.condition = LearnedCondition(config, glosses, vectors)
        else:
            self.condition = GlossLevelCondition(config, glosses)
        self.denoiser = Denoiser(config)
        self.process = MaskAndReplace(config.mask, config.diffusion_steps, config.replace_rate)

    def per_digit(self, per_part: Tensor) -> Tensor:
        """Repeat each part's value for all of its digits: (batch, steps, parts) -> (batch, steps, digits)."""
        parts = zip(per_part.split(1, -1), self.config.part_digits, strict=True)
        return torch.cat([values.expand(-1, -1, digits) for values, digits in parts], -1)

    def step(self, tokens: Tensor, condition: Tensor, valid: Tensor, times: Tensor, noise: Tensor) -> Tensor:
        """One reverse step, from times[0] to times[1]. Returns tokens of the same shape.

        tokens: (batch, steps, digits). condition: (batch, steps, width). valid: (batch, steps), False in padding.
        noise: (batch, steps, parts + digits), uniform. A part's digits share the number that unmasks them.
        """
        t, s = times[:, None].expand(2, tokens.shape[0]).unbind()
        belief = self.process.belief(self.denoiser(tokens, t, condition, valid), tokens, t, self.config.temperature)
        posterior = self.process.posterior(belief, tokens, s, t)
        parts = len(self.config.part_digits)
        return self.process.draw(posterior, self.per_digit(noise[..., :parts]), noise[..., parts:])

    def loss(
        self,
        clean: Tensor,
        condition: Tensor,
        t: Tensor,
        mask_noise: Tensor,
        valid: Tensor | None = None,
        ignored: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """The variational bound, and the cross-entropy of the clean digits, in nats for each digit.

        mask_noise: (batch, steps, parts), uniform. ignored: (batch, steps), True where a step is seen but not learnt.
        """
        noisy = self.process.corrupt(clean, t, self.per_digit(mask_noise))
        belief = self.process.belief(self.denoiser(noisy, t, condition, valid), noisy, t)
        cross_entropy = -torch.log(belief.gather(-1, clean[..., None])[..., 0] + 1e-30).mean(-1)
        bound = self.process.variational_bound(belief, clean, noisy, t).mean(-1)
        weights = torch.ones_like(bound) if valid is None else valid.float()
        if ignored is not None:
            weights = weights * ~ignored
        return (bound * weights).sum() / weights.sum(), (cross_entropy * weights).sum() / weights.sum()
