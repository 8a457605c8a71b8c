"""Stage one: the PVQ-VAE learns to reconstruct composed sentences."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from glos_core.motion.motion import ROTATION_FEATURES
from glos_core.motion.skeleton import Skeleton
from glos_core.networks.pvqvae import PVQVAE

from ..kinematics import HAND_POINTS, Kinematics
from ..precision import autocast
from .composer import Composer
from .loop import Stage
from .presets import Schedule

STEPS_A_WINDOW = 48
LEAST_SPREAD = 0.15  # radians; a joint that hardly moves is not magnified


def codec_stage(codec: PVQVAE, composer: Composer, skeleton: Skeleton, schedule: Schedule) -> Stage:
    device = codec.mean.device
    kinematics = Kinematics(skeleton, HAND_POINTS).to(device)

    def begin() -> None:
        frames = torch.from_numpy(np.concatenate(composer.takes))
        codec.mean.copy_(frames.mean(0))
        codec.spread.copy_(frames.std(0).clamp(min=LEAST_SPREAD))
        codec.lowest.copy_(frames.amin(0))
        codec.highest.copy_(frames.amax(0))

    def hands(features: Tensor) -> Tensor:
        """(2, 21, 3, batch, frames), in centimetres."""
        points, _ = kinematics.from_rotvecs(features.flatten(0, 1)[:, :ROTATION_FEATURES].unflatten(1, (-1, 3)))
        return 100 * points.view(2, 21, 3, *features.shape[:2])

    def loss(random: np.random.Generator) -> tuple[Tensor, dict[str, Tensor]]:
        """Small errors of rotation add up along an arm, so the hands' places and shapes are judged too."""
        features = composer.batch(schedule.batch, STEPS_A_WINDOW, random, device).features
        with autocast(device):
            rebuilt = codec(features)
        turned = (rebuilt - features) / codec.spread
        moved = hands(rebuilt) - hands(features)
        place = moved.mean(1, keepdim=True)
        errors = {"rotation": _size(turned, 0.05), "place_cm": _size(place, 0.1), "shape_cm": _size(moved - place, 0.1)}
        shake = 2 * _size(turned.diff(dim=1), 0.05) + 0.4 * _size(place.diff(n=2), 0.1)
        return 4 * errors["rotation"] + 0.3 * errors["place_cm"] + errors["shape_cm"] + shake, errors

    return Stage("codec", schedule, list(codec.parameters()), begin, loss)


def _size(errors: Tensor, rounding: float) -> Tensor:
    return F.smooth_l1_loss(errors, torch.zeros_like(errors), beta=rounding)
