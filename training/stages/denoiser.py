"""Stage two: the denoiser and the condition learn the frozen codec's tokens."""

import numpy as np
import torch
from torch import Tensor

from glos_core.networks.glos import GLOS
from glos_core.networks.pvqvae import centred
from glos_core.pipeline.track import Segment

from ..precision import autocast
from .composer import Composer
from .loop import Stage
from .presets import Schedule

CROSS_ENTROPY_WEIGHT = 2.0  # beside the bound's 1. It stresses the first reverse steps, which decide the sign


def denoiser_stage(networks: GLOS, composer: Composer, schedule: Schedule) -> Stage:
    config, device = networks.config, networks.codec.mean.device

    @torch.no_grad()
    def begin() -> None:
        """Start each sign's learned vectors at the principal components of its tokens: a rare word gets few updates."""
        segments = [Segment(number, own.steps, 0) for number, own in enumerate(composer.vocabulary.variants)]
        margin = config.frames_per_step
        takes = [np.pad(composer.features([own]), ((margin, margin), (0, 0)), "edge") for own in segments]
        tokens = [networks.codec.encode(torch.from_numpy(take)[None].to(device))[0, 1:-1] for take in takes]
        codes = centred(torch.cat(tokens), config.levels)
        codes = codes - codes.mean(0)
        axes = torch.linalg.eigh(codes.T @ codes).eigenvectors.flip(1)[:, : config.learned_width]
        networks.condition.learned[:, : axes.shape[1]] = codes @ axes

    def loss(random: np.random.Generator) -> tuple[Tensor, dict[str, Tensor]]:
        batch = composer.batch(schedule.batch, config.window, random, device)
        with torch.no_grad():
            clean = networks.codec.encode(batch.features)
        # Times are spread evenly over the batch, which steadies the estimate of the bound.
        spread = (torch.arange(schedule.batch, device=device) + random.random()) / schedule.batch
        t = (spread * config.diffusion_steps).long().clamp(max=config.diffusion_steps - 1) + 1
        mask_noise = torch.rand(*clean.shape[:2], len(config.digits), device=device)
        with autocast(device):
            bound, cross_entropy = networks.loss(clean, networks.condition(*batch.track), t, mask_noise)
        return bound + CROSS_ENTROPY_WEIGHT * cross_entropy, {"bound": bound, "cross_entropy": cross_entropy}

    parameters = [*networks.condition.parameters(), *networks.denoiser.parameters()]
    return Stage("denoiser", schedule, parameters, begin, loss)
