"""Stage two: the denoiser and the condition learn the frozen codec's tokens."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from glos_core.model.config import PARTS
from glos_core.model.track import Segment
from glos_core.networks.condition import GlossLevelCondition
from glos_core.networks.glos import GLOS

from ..precision import full_precision
from ..running.loop import Losses, Stage, mean_figures
from ..running.presets import DenoiserSchedule
from .batches import Batches
from .composer import stretched
from .hiding import HiddenStretches, is_between_signs
from .vocabulary import uses_of

USES_AVERAGED = 12  # of a gloss in recorded sentences, for the first values of its learned vectors


def denoiser_stage(
    networks: GLOS,
    batches: Batches,
    held_out: Batches,
    schedule: DenoiserSchedule,
    hidden: HiddenStretches | None = None,
    hidden_held_out: HiddenStretches | None = None,
) -> Stage:
    """With `hidden`, half of each batch is drawn from there, and the other half teaches no transition between signs."""
    config, device = networks.config, batches.device

    def denoising_losses(
        random: np.random.Generator,
        features: Tensor,
        condition: Tensor,
        valid: Tensor | None = None,
        ignored: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        with torch.no_grad(), full_precision(device):
            clean = networks.codec.encode(features, valid)
        # Times are spread evenly over the batch, which steadies the estimate of the bound.
        spread = (torch.arange(len(clean), device=device) + random.random()) / len(clean)
        t = (spread * config.diffusion_steps).long().clamp(max=config.diffusion_steps - 1) + 1
        mask_noise = torch.rand(*clean.shape[:2], len(PARTS), device=device)
        return networks.loss(clean, condition, t, mask_noise, valid, ignored)

    def loss(
        random: np.random.Generator, size: int, source: Batches = batches, stretches: HiddenStretches | None = hidden
    ) -> tuple[Tensor, Losses]:
        size = math.ceil(size / 2) if stretches else size
        if config.whole_sentences:
            batch = source.whole_sentences(size, random)
        else:
            batch = source.windows(size, config.window, random)
        condition = networks.condition(*batch.track, batch.novel)
        ignored = is_between_signs(batch.track) if stretches else None
        bound, cross_entropy = denoising_losses(random, batch.features, condition, batch.valid, ignored)
        if stretches:
            hidden_bound, hidden_cross_entropy = denoising_losses(random, *stretches.windows(networks, size, random))
            bound, cross_entropy = (bound + hidden_bound) / 2, (cross_entropy + hidden_cross_entropy) / 2
        return bound + schedule.cross_entropy_weight * cross_entropy, {"bound": bound, "cross_entropy": cross_entropy}

    return Stage(
        "denoiser",
        schedule,
        nn.ModuleList([networks.condition, networks.denoiser]),
        loss,
        lambda: mean_figures(lambda random: loss(random, schedule.batch, held_out, hidden_held_out or hidden)),
        lambda: _initialise_condition(networks, batches),
    )


@torch.no_grad()
def sign_codes(networks: GLOS, performances: Sequence[np.ndarray]) -> Tensor:
    """A sign's performances, each (frames, features) at its usual length -> their mean codes, (steps, n)."""
    margin = networks.config.frames_per_step
    held = torch.from_numpy(np.pad(np.stack(performances), ((0, 0), (margin, margin), (0, 0)), "edge"))
    tokens = networks.codec.encode(held.to(networks.codec.mean.device))[:, 1:-1]
    return torch.cat(networks.codec.codes(tokens), -1).mean(0)


def _initialise_condition(networks: GLOS, batches: Batches) -> None:
    if isinstance(networks.condition, GlossLevelCondition):
        networks.condition.standardise(batches.embeddings)
    else:
        networks.condition.start_from_codes(_vocabulary_codes(networks, batches))


def _vocabulary_codes(networks: GLOS, batches: Batches) -> Tensor:
    """The codes of every step of every variant, (learned vectors, n)."""
    composer, uses, signs = batches.composer, uses_of(batches.sentences, networks.config), []
    for number, variant in enumerate(composer.vocabulary.variants):
        if number <= len(composer.takes):
            performances = [composer.features([Segment(number, variant.steps, 0)])]
        else:
            spans = (clip.features()[sign.start : sign.end] for clip, sign in uses[variant.gloss][:USES_AVERAGED])
            performances = [stretched(span, variant.steps * composer.stride) for span in spans]
        signs.append(sign_codes(networks, performances))
    return torch.cat(signs)
