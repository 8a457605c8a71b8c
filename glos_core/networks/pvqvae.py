"""The PVQ-VAE (paper, section 4.1): a separate convolutional codec for the body, each hand and the face.

A part's quantiser is a learned codebook, as in the paper, or a grid, which can tell 2,000 signs apart.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..model.config import ModelConfig
from ..motion.motion import ROTATION_FEATURES
from ..motion.skeleton import JOINT, JOINTS, SIDES, finger_joints
from .layers import neighbourhoods, split_last
from .quantisers import Codebook, Grid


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
        self.direct = nn.Linear(inputs, outputs)
        self.enter = nn.Linear(inputs, width)
        self.leave = nn.Linear(width, outputs)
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
    by_part: Tensor
    by_column: Tensor

    def __init__(self, config: ModelConfig, face_channels: int) -> None:
        super().__init__()
        self.config = config
        self.columns = part_columns(face_channels)
        by_part = torch.tensor([column for part in self.columns for column in part])
        self.register_buffer("by_part", by_part, persistent=False)
        self.register_buffer("by_column", by_part.argsort(), persistent=False)
        self.quantisers: list[Grid | Codebook] = [Grid(digits, config.levels) for digits in config.digits]
        if config.codes:
            self.quantisers = [Codebook(size, config.codec_width) for size in config.codes]
            self.codebooks = nn.ModuleList(self.quantisers)
        sizes = [
            (len(columns) * config.frames_per_step, quantiser.width)
            for columns, quantiser in zip(self.columns, self.quantisers, strict=True)
        ]
        # A token that depends little on its neighbours is easier to generate, so only the decoders look far.
        near, far = [3] + [1] * (config.codec_blocks - 1), [3] * config.codec_blocks
        self.encoders = nn.ModuleList(ConvNet(size, code, config.codec_width, near) for size, code in sizes)
        self.decoders = nn.ModuleList(ConvNet(code, size, config.codec_width, far) for size, code in sizes)
        for name, value in (("mean", 0), ("spread", 1), ("lowest", -4), ("highest", 4)):
            self.register_buffer(name, torch.full((ROTATION_FEATURES + face_channels,), float(value)))

    def forward(self, features: Tensor, valid: Tensor | None = None) -> Tensor:
        return self.rebuild(self.latents(features, valid), valid)

    def encode(self, features: Tensor, valid: Tensor | None = None) -> Tensor:
        parts = zip(self.quantisers, self.latents(features, valid), strict=True)
        return torch.cat([quantiser.digits(latent) for quantiser, latent in parts], -1)

    def decode(self, tokens: Tensor, valid: Tensor | None = None) -> Tensor:
        """The features of these tokens, kept within the range that the corpus showed."""
        return self._features(self.codes(tokens), valid).clamp(self.lowest, self.highest)

    def latents(self, features: Tensor, valid: Tensor | None = None) -> list[Tensor]:
        """Each part's encoder's output, (batch, steps, n)."""
        scaled = ((features - self.mean) / self.spread).unflatten(1, (-1, self.config.frames_per_step))
        parts = scaled.index_select(-1, self.by_part).split([len(columns) for columns in self.columns], -1)
        return [encoder(part.flatten(2), valid) for encoder, part in zip(self.encoders, parts, strict=True)]

    def codes(self, tokens: Tensor) -> list[Tensor]:
        """Each part's decoder's input, (batch, steps, n)."""
        parts = zip(self.quantisers, tokens.split(self.config.part_digits, -1), strict=True)
        return [quantiser.codes(digits) for quantiser, digits in parts]

    def rebuild(self, latents: list[Tensor], valid: Tensor | None = None) -> Tensor:
        """The reconstruction, with gradients passed straight through the quantisers."""
        codes = [quantiser(latent) for quantiser, latent in zip(self.quantisers, latents, strict=True)]
        return self._features(codes, valid)

    def _features(self, codes: list[Tensor], valid: Tensor | None) -> Tensor:
        stride = self.config.frames_per_step
        decoded = [decoder(part_codes, valid) for decoder, part_codes in zip(self.decoders, codes, strict=True)]
        parts = [split_last(part, stride, -1) for part in decoded]
        scaled = torch.cat(parts, -1).flatten(1, 2).index_select(-1, self.by_column)
        # A 1-2-1 filter removes the ripple that a step's frames would otherwise leave in a still pose.
        if valid is None:
            present = torch.ones_like(scaled[..., :1])
        else:
            present = valid.repeat_interleave(stride, 1)[..., None].float()
        return _blur(scaled * present) / _blur(present).clamp(min=1) * self.spread + self.mean


def _blur(x: Tensor) -> Tensor:
    padded = F.pad(x, (0, 0, 1, 1))
    return padded[:, :-2] + 2 * x + padded[:, 2:]
