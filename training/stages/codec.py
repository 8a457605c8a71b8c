"""Stage one: the PVQ-VAE learns to reconstruct sentences."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from glos_core.motion.motion import ROTATION_FEATURES
from glos_core.networks.pvqvae import PVQVAE
from glos_core.networks.quantisers import Codebook

from ..kinematics import HAND_POINTS, Kinematics
from ..precision import full_precision
from ..running.loop import Losses, Stage, mean_figures
from ..running.presets import Schedule
from ..running.team import Team
from .batches import Batches
from .codebooks import CodebookLearner
from .composer import Performed

FRAMES_A_WINDOW = 96
LEAST_SPREAD = 0.15  # radians; a joint that hardly moves is not magnified
COMMITMENT = 0.02  # equation 2's beta


def codec_stage(codec: PVQVAE, batches: Batches, held_out: Batches, schedule: Schedule, team: Team) -> Stage:
    kinematics = Kinematics(batches.info.skeleton, HAND_POINTS).to(team.device)
    learners = [CodebookLearner(own, team) for own in codec.quantisers if isinstance(own, Codebook)]
    steps = max(3, FRAMES_A_WINDOW // codec.config.frames_per_step)

    def hands(features: Tensor) -> Tensor:
        """(2, 21, 3, batch, frames), in centimetres."""
        points, _ = kinematics.from_rotvecs(features.flatten(0, 1)[:, :ROTATION_FEATURES].unflatten(1, (-1, 3)))
        return 100 * points.view(2, 21, 3, *features.shape[:2])

    def loss(random: np.random.Generator, size: int, source: Batches = batches) -> tuple[Tensor, Losses]:
        """Small errors of rotation add up along an arm, so the hands' places and shapes are judged too."""
        features = source.windows(size, steps, random).features
        latents = codec.latents(features)
        rebuilt = codec.rebuild(latents)
        with full_precision(team.device):
            turned = (rebuilt - features) / codec.spread
            moved = hands(rebuilt) - hands(features)
            place = moved.mean(1, keepdim=True)
            errors = {
                "rotation": _size(turned, 0.05),
                "place_cm": _size(place, 0.1),
                "shape_cm": _size(moved - place, 0.1),
            }
            total = 4 * errors["rotation"] + 0.3 * errors["place_cm"] + errors["shape_cm"]
            total = total + 2 * _size(turned.diff(dim=1), 0.05) + 0.4 * _size(place.diff(n=2), 0.1)
            for learner, own in zip(learners, latents, strict=False):
                if codec.training:  # validation judges the reconstruction alone
                    total = total + COMMITMENT * F.mse_loss(own, learner.codebook(own).detach())
                    learner.learn(own.flatten(0, 1))
        return total, errors

    return Stage(
        "codec",
        schedule,
        nn.ModuleList([codec, *learners]),
        loss,
        lambda: mean_figures(lambda random: loss(random, schedule.batch, held_out)),
        lambda: _measure(codec, [*batches.composer.takes.values(), *batches.sentences], batches.composer.rest),
    )


def _measure(codec: PVQVAE, clips: Iterable[Performed], rest: np.ndarray) -> None:
    """Give the codec each feature's mean, spread and range, a clip at a time."""
    count, total, squares, lowest, highest = 0, 0.0, 0.0, rest[0], rest[0]
    for clip in clips:
        frames = clip.features().astype(np.float64)
        count, total, squares = count + len(frames), total + frames.sum(0), squares + np.square(frames).sum(0)
        lowest, highest = np.minimum(lowest, frames.min(0)), np.maximum(highest, frames.max(0))
    spread = np.sqrt(np.maximum(squares / count - np.square(total / count), LEAST_SPREAD**2))
    for name, values in (("mean", total / count), ("spread", spread), ("lowest", lowest), ("highest", highest)):
        getattr(codec, name).copy_(torch.tensor(values))


def _size(errors: Tensor, rounding: float) -> Tensor:
    return F.smooth_l1_loss(errors, torch.zeros_like(errors), beta=rounding)
