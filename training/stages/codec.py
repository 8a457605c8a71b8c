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
from ..running.loop import VALIDATION_BATCHES, Losses, Stage, mean_figures
from ..running.presets import Schedule
from ..running.process_group import ProcessGroup
from .batches import Batches
from .codebook_usage import codebook_usage
from .codebooks import CodebookLearner
from .composer import Performed

FRAMES_PER_WINDOW = 96
LEAST_SPREAD = 0.15  # radians; a joint that hardly moves is not magnified
COMMITMENT = 0.02  # equation 2's beta


def codec_stage(
    codec: PVQVAE,
    batches: Batches,
    held_out: Batches,
    schedule: Schedule,
    group: ProcessGroup,
    is_trained: bool = False,
) -> Stage:
    """`is_trained`: the codec comes from another model, and so keeps the scaling that it learnt with."""
    kinematics = Kinematics(batches.info.skeleton, HAND_POINTS).to(group.device)
    codebooks = [quantiser for quantiser in codec.quantisers if isinstance(quantiser, Codebook)]
    learners = [CodebookLearner(codebook, group) for codebook in codebooks]
    steps = max(3, FRAMES_PER_WINDOW // codec.config.frames_per_step)

    def hand_points(features: Tensor) -> Tensor:
        """The positions of each hand's 21 points, (2, 21, 3, batch, frames), in centimetres."""
        points, _ = kinematics.from_rotvecs(features.flatten(0, 1)[:, :ROTATION_FEATURES].unflatten(1, (-1, 3)))
        return 100 * points.view(2, 21, 3, *features.shape[:2])

    def loss(random: np.random.Generator, size: int, source: Batches = batches) -> tuple[Tensor, Losses]:
        """Small errors of rotation add up along an arm, so the hands' places and shapes are judged too."""
        features = source.windows(size, steps, random).features
        latents = codec.latents(features)
        rebuilt = codec.rebuild(latents)
        with full_precision(group.device):
            rotation_error = (rebuilt - features) / codec.spread
            point_error = hand_points(rebuilt) - hand_points(features)
            place_error = point_error.mean(1, keepdim=True)
            errors = {
                "rotation": _smooth_l1(rotation_error, 0.05),
                "place_cm": _smooth_l1(place_error, 0.1),
                "shape_cm": _smooth_l1(point_error - place_error, 0.1),
            }
            total = 4 * errors["rotation"] + 0.3 * errors["place_cm"] + errors["shape_cm"]
            total = total + 2 * _smooth_l1(rotation_error.diff(dim=1), 0.05)  # of the joints' velocity
            total = total + 0.4 * _smooth_l1(place_error.diff(n=2), 0.1)  # of the hands' acceleration
            if learners and codec.training:  # validation judges the reconstruction alone
                for learner, latent in zip(learners, latents, strict=True):
                    total = total + COMMITMENT * F.mse_loss(latent, learner.codebook(latent).detach())
                    learner.learn(latent.flatten(0, 1))
        return total, errors

    def validate() -> dict[str, float]:
        random = np.random.default_rng(0)
        drawn = (held_out.windows(schedule.batch, steps, random) for _ in range(VALIDATION_BATCHES))
        usage = codebook_usage(torch.cat([codec.encode(batch.features) for batch in drawn]), codec.config)
        return mean_figures(lambda random: loss(random, schedule.batch, held_out)) | usage

    return Stage(
        "codec",
        schedule,
        nn.ModuleList([codec, *learners]),
        loss,
        validate,
        lambda: _set_feature_statistics(
            codec, [*batches.composer.takes.values(), *batches.sentences], batches.composer.rest, is_trained
        ),
    )


def _set_feature_statistics(codec: PVQVAE, clips: Iterable[Performed], rest: np.ndarray, range_only: bool) -> None:
    """Give the codec each feature's mean, spread and range. Clips are read one at a time, to spare memory."""
    count, total, squares, lowest, highest = 0, 0.0, 0.0, rest[0], rest[0]
    for clip in clips:
        frames = clip.features().astype(np.float64)
        count, total, squares = count + len(frames), total + frames.sum(0), squares + np.square(frames).sum(0)
        lowest, highest = np.minimum(lowest, frames.min(0)), np.maximum(highest, frames.max(0))
    spread = np.sqrt(np.maximum(squares / count - np.square(total / count), LEAST_SPREAD**2))
    scaling = {} if range_only else {"mean": total / count, "spread": spread}
    for name, values in (scaling | {"lowest": lowest, "highest": highest}).items():
        getattr(codec, name).copy_(torch.tensor(values))


def _smooth_l1(errors: Tensor, beta: float) -> Tensor:
    return F.smooth_l1_loss(errors, torch.zeros_like(errors), beta=beta)
