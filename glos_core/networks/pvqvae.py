"""The PVQ-VAE (paper, section 4.1): a separate convolutional codec for the body, each hand and the face.

Each part's codebook is a grid (finite scalar quantisation): a token is a row of digits. One learned codebook a
part, as in the paper, is too small to tell 2,000 signs apart.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..model.config import ModelConfig
from ..motion.motion import ROTATION_FEATURES
from ..motion.skeleton import JOINT, JOINTS, SIDES, finger_joints
from .layers import neighbourhoods


def part_columns(face_channels: int) -> list[list[int]]:
    """Each part's columns of `Motion.features()`, in the order of PARTS."""
    hands = [[f"{side}_wrist", *finger_joints(side)] for side in SIDES]
    face = ["jaw", "left_eye_smplhf", "right_eye_smplhf"]
    body = [name for name in JOINTS if name not in (*hands[0], *hands[1], *face)]
    columns = [[3 * JOINT[name] + axis for name in part for axis in range(3)] for part in (body, *hands, face)]
    columns[-1] += range(ROTATION_FEATURES, ROTATION_FEATURES + face_channels)
    return columns


class ConvNet(nn.Module):
    """(batch, steps, inputs) -> (batch, steps, outputs): a linear path beside residual blocks of the given kernels."""

    def __init__(self, inputs: int, outputs: int, width: int, kernels: list[int]) -> None:
        super().__init__()
        self.kernels = kernels
        self.direct, self.enter, self.leave = (
            nn.Linear(inputs, outputs),
            nn.Linear(inputs, width),
            nn.Linear(width, outputs),
        )
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(kernel * width, width), nn.GELU(), nn.Linear(width, width)) for kernel in kernels
        )

    def forward(self, x: Tensor, valid: Tensor | None) -> Tensor:
        hidden = self.enter(x)
        for kernel, block in zip(self.kernels, self.blocks, strict=True):
            hidden = hidden + block(neighbourhoods(hidden, kernel, valid))
        return self.direct(x).float() + self.leave(hidden).float()


class PVQVAE(nn.Module):
    """features: (batch, frames, features). tokens: (batch, steps, digits). valid: (batch, steps), False in padding."""

    mean: Tensor
    spread: Tensor
    lowest: Tensor
    highest: Tensor

    def __init__(self, config: ModelConfig, face_channels: int) -> None:
        super().__init__()
        self.config = config
        self.columns = part_columns(face_channels)
        self.column_order = torch.tensor([column for part in self.columns for column in part]).argsort().tolist()
        sizes = [
            (len(own) * config.frames_per_step, digits) for own, digits in zip(self.columns, config.digits, strict=True)
        ]
        # A token that depends little on its neighbours is easier to generate, so only the decoders look far.
        near, far = [3] + [1] * (config.codec_blocks - 1), [3] * config.codec_blocks
        self.encoders = nn.ModuleList(ConvNet(size, digits, config.codec_width, near) for size, digits in sizes)
        self.decoders = nn.ModuleList(ConvNet(digits, size, config.codec_width, far) for size, digits in sizes)
        for name, value in (("mean", 0), ("spread", 1), ("lowest", -4), ("highest", 4)):
            self.register_buffer(name, torch.full((ROTATION_FEATURES + face_channels,), float(value)))

    def forward(self, features: Tensor, valid: Tensor | None = None) -> Tensor:
        """The reconstruction, with gradients passed straight through the rounding."""
        levels = self._levels(features, valid)
        return self._features(levels + (levels.round() - levels).detach(), valid)

    def encode(self, features: Tensor, valid: Tensor | None = None) -> Tensor:
        return self._levels(features, valid).round().long()

    def decode(self, tokens: Tensor, valid: Tensor | None = None) -> Tensor:
        """No value leaves the range that the corpus showed."""
        return self._features(tokens.float(), valid).clamp(self.lowest, self.highest)

    def _levels(self, features: Tensor, valid: Tensor | None) -> Tensor:
        scaled = ((features - self.mean) / self.spread).unflatten(1, (-1, self.config.frames_per_step))
        parts = [
            encoder(scaled[..., own].flatten(2), valid)
            for encoder, own in zip(self.encoders, self.columns, strict=True)
        ]
        return (torch.cat(parts, -1).tanh() + 1) * (self.config.levels - 1) / 2

    def _features(self, levels: Tensor, valid: Tensor | None) -> Tensor:
        stride = self.config.frames_per_step
        codes = centred(levels, self.config.levels).split(list(self.config.digits), -1)
        parts = [
            decoder(own, valid).unflatten(2, (stride, -1)) for decoder, own in zip(self.decoders, codes, strict=True)
        ]
        scaled = torch.cat(parts, -1).flatten(1, 2)[..., self.column_order]
        # A 1-2-1 filter removes the ripple that a step's frames would otherwise leave in a still pose.
        present = (
            torch.ones_like(scaled[..., :1]) if valid is None else valid.repeat_interleave(stride, 1)[..., None].float()
        )
        return _blur(scaled * present) / _blur(present).clamp(min=1) * self.spread + self.mean


def centred(levels: Tensor, count: int) -> Tensor:
    """Digits from 0 to count - 1 -> values from -2 to 2."""
    return levels * (4 / (count - 1)) - 2


def _blur(x: Tensor) -> Tensor:
    padded = F.pad(x, (0, 0, 1, 1))
    return padded[:, :-2] + 2 * x + padded[:, 2:]
