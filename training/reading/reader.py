"""A network that reads glosses from continuous signing, frame by frame, as CTC needs."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from glos_core.motion.motion import ROTATION_FEATURES

from ..corpus.store import Clip
from .temporal_block import TemporalBlock

BLANK = 0  # a gloss's class is its place in `glosses`, plus one
IGNORED = -100  # a label that PyTorch's losses skip
LEAST_SPREAD = 0.1  # radians
CLIPS_MEASURED = 500


class GlossReader(nn.Module):
    """Scores every gloss of the clips, and the blank, at each frame. It sees sum(reaches) + 1 frames either way."""

    mean: Tensor
    spread: Tensor

    def __init__(self, clips: Sequence[Clip], width: int, reaches: Sequence[int]) -> None:
        super().__init__()
        self.glosses = sorted({gloss for clip in clips for gloss in clip.glosses})
        self.classes = {gloss: number for number, gloss in enumerate(self.glosses, start=1)}
        measured = np.concatenate([rotations_of(clip) for clip in clips[:: len(clips) // CLIPS_MEASURED + 1]])
        self.register_buffer("mean", torch.from_numpy(measured.mean(0)))
        self.register_buffer("spread", torch.from_numpy(measured.std(0).clip(LEAST_SPREAD)))
        self.enter = nn.Linear(2 * ROTATION_FEATURES, width)
        self.blocks = nn.Sequential(*(TemporalBlock(width, reach) for reach in reaches), nn.LayerNorm(width))
        self.name = nn.Linear(width, len(self.glosses) + 1)

    def forward(self, rotations: Tensor) -> Tensor:
        """Return log-probabilities (batch, frames, glosses + 1) for rotations (batch, frames, 165)."""
        return self.name(self.encode(rotations)).float().log_softmax(-1)

    def encode(self, rotations: Tensor) -> Tensor:
        """Return states (batch, frames, width) for rotations (batch, frames, 165). Training adds noise to them."""
        poses = (rotations - self.mean) / self.spread
        velocities = 4 * F.pad(poses[:, 2:] - poses[:, :-2], (0, 0, 1, 1))
        if self.training:
            poses = poses + 0.2 * torch.randn_like(poses[:, :1])
        return self.blocks(F.dropout(self.enter(torch.cat([poses, velocities], -1)), 0.1, self.training))

    def ctc_loss(self, scores: Tensor, frames: Tensor, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Return the mean CTC loss a gloss.

        scores: (batch, most frames, classes), which need not be normalised. frames: (batch,), each sentence's count.
        """
        labels = torch.tensor([self.classes[gloss] for sentence in sentences for gloss in sentence])
        counts = torch.tensor([len(sentence) for sentence in sentences])
        present = (torch.arange(scores.shape[1]) < frames[:, None]).to(scores.device)
        normalised = scores.log_softmax(-1).transpose(0, 1)
        loss = F.ctc_loss(normalised, labels.to(scores.device), frames, counts, BLANK, "sum", zero_infinity=True)
        return (loss - (scores.logsumexp(-1) * present).sum()) / len(labels)


def rotations_of(clip: Clip) -> np.ndarray:
    """Return the clip's rotations (frames, 165)."""
    return clip.features()[:, :ROTATION_FEATURES]


def padded(sentences: Sequence[np.ndarray], device: torch.device) -> tuple[Tensor, Tensor]:
    """Stack sentences (frames, n) as (batch, most frames, n), holding last frames. Also return their lengths."""
    frames = [len(sentence) for sentence in sentences]
    rows = [sentence[np.arange(max(*frames, 3)).clip(max=len(sentence) - 1)] for sentence in sentences]
    return torch.from_numpy(np.stack(rows)).to(device), torch.tensor(frames)
