"""A word recogniser that watches the two hands from the front. It only ever judges motion."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from glos_core.export.pose import HAND_PARENTS

from ..precision import autocast
from ..reading.optimise import optimise
from ..reading.temporal_block import TemporalBlock

STORED_FRAMES = 64  # takes are kept at this length, and crops of SEEN_FRAMES are drawn from them
SEEN_FRAMES = 20


def standard_length(hands: np.ndarray) -> Tensor:
    """Pick STORED_FRAMES, evenly, from the frames of hands (frames, 2, 21, 2) in which either is not NaN."""
    seen = np.flatnonzero(np.isfinite(hands[:, :, 0, 0]).any(1))
    if not len(seen):
        return torch.full((STORED_FRAMES, 2, 21, 2), torch.nan)
    return torch.from_numpy(hands[seen[np.linspace(0, len(seen) - 1, STORED_FRAMES).round().astype(int)]]).float()


def hand_features(hands: Tensor) -> tuple[Tensor, Tensor]:
    """Describe hands (batch, frames, 2, 21, 2) by shapes (batch, frames, 2, 80) and places (batch, frames, 2, 11).

    Neither depends on where the picture was cropped, or on its scale.
    """
    seen = hands[..., 0, :1].isfinite().float()
    hands = hands.nan_to_num()
    count = seen.sum((1, 2), keepdim=True).clamp(min=1)
    bones = hands[..., 1:, :] - hands[..., HAND_PARENTS, :]
    size = (bones.norm(dim=-1).mean(-1, keepdim=True).sum((1, 2), keepdim=True) / count).clamp(min=1e-6)
    centre = hands.mean(-2)
    local = (hands - centre[..., None, :])[..., 1:, :]
    shapes = torch.cat([local.flatten(-2) / (2 * size), bones.flatten(-2) / size], -1)
    place = (centre - centre.sum((1, 2), keepdim=True) / count) / (4 * size) * seen
    step = F.pad(place.diff(dim=1) * seen[:, 1:] * seen[:, :-1], (0, 0, 0, 0, 1, 0)) * 4
    tips = hands[..., [0, 4, 8], :].flatten(-2)
    between = (tips - centre.flip(2).repeat(1, 1, 1, 3)) / (6 * size) * seen * seen.flip(2)
    return shapes, torch.cat([place, step, between, seen], -1).clamp(-5, 5)


class Recogniser(nn.Module):
    def __init__(self, words: Sequence[str], width: int = 224) -> None:
        super().__init__()
        self.words = list(words)
        self.handshape = nn.Sequential(nn.Linear(80, 192), nn.GELU(), nn.Linear(192, 128), nn.GELU())
        self.merge = nn.Linear(2 * (128 + 11), width)
        self.blocks = nn.Sequential(*(TemporalBlock(width, reach) for reach in (1, 2, 4)), nn.LayerNorm(width))
        self.summary = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * width, 256), nn.BatchNorm1d(256))
        self.prototypes = nn.Parameter(torch.randn(len(words), 256) * 0.05)

    def forward(self, hands: Tensor) -> Tensor:
        """Return logits (batch, words) for hands (batch, SEEN_FRAMES, 2, 21, 2)."""
        states = self.watch(hands)
        return self.name(self.summary(torch.cat([states.mean(1), states.amax(1)], -1)))

    def watch(self, hands: Tensor) -> Tensor:
        """Encode hands (batch, frames, 2, 21, 2) as states (batch, frames, width)."""
        shapes, places = hand_features(hands)
        return self.blocks(self.merge(torch.cat([self.handshape(shapes) * places[..., -1:], places], -1).flatten(2)))

    def name(self, summaries: Tensor) -> Tensor:
        """Return logits (..., words): the scaled cosine between summaries (..., 256) and each word's prototype."""
        return 16 * F.normalize(summaries.float()) @ F.normalize(self.prototypes).T

    @torch.no_grad()
    def log_probabilities(self, takes: Sequence[np.ndarray]) -> Tensor:
        """Score the words (takes, words) for each take (frames, 2, 21, 2), averaging it with its mirror image."""
        self.eval()
        frames = torch.linspace(0, STORED_FRAMES - 1, SEEN_FRAMES).round().long()
        hands = torch.stack([standard_length(take)[frames] for take in takes])
        return torch.cat([((self(part) + self(_mirror(part))) / 2).log_softmax(-1) for part in hands.split(256)])

    def ranks(self, takes: Sequence[np.ndarray], words: Sequence[str]) -> np.ndarray:
        """Count the words (takes,) that the recogniser prefers to each take's true word. Below 5 is a top-5 hit."""
        scores = self.log_probabilities(takes)
        true_scores = scores[range(len(words)), [self.words.index(word) for word in words]]
        return (scores > true_scores[:, None]).sum(1).numpy()


def _mirror(hands: Tensor) -> Tensor:
    return hands.flip(2) * torch.tensor([-1.0, 1.0])


def augment(hands: Tensor, length: int = SEEN_FRAMES) -> Tensor:
    """Crop hands (batch, STORED_FRAMES, 2, 21, 2) to `length` frames at an uneven pace, and vary the camera."""
    batch = len(hands)
    start, end = torch.rand(batch, 1) * 0.25, 1 - torch.rand(batch, 1) * 0.25
    pace = torch.linspace(0, 1, length) ** (torch.randn(batch, 1) * 0.25).exp()
    frames = ((start + (end - start) * pace) * (STORED_FRAMES - 1)).round().long()
    hands = hands[torch.arange(batch)[:, None], frames]
    hands = torch.where(torch.rand(batch, 1, 1, 1, 1) < 0.25, _mirror(hands), hands)
    centre = hands.mean(-2, keepdim=True)
    size = (hands - centre).norm(dim=-1).nanmean((1, 2, 3))[:, None, None, None, None]
    local = (hands - centre).flatten(1, 3) @ (torch.eye(2) + torch.randn(batch, 2, 2) * 0.1)
    hands = centre * (torch.randn(batch, 1, 1, 1, 2) * 0.18).exp() + local.view_as(hands)
    hands = hands + size * (torch.randn(batch, 1, 2, 21, 2) * 0.05 + torch.randn(batch, 1, 2, 1, 2) * 0.2)
    return hands.masked_fill(torch.rand(batch, length, 2, 1, 1) < 0.05, torch.nan)


def train_recogniser(recogniser: Recogniser, hands: Tensor, labels: Tensor, epochs: int) -> None:
    """Train on hands (takes, STORED_FRAMES, 2, 21, 2), and the numbers of their words (takes,)."""

    def loss(batch: Tensor) -> Tensor:
        seen = augment(hands[batch])
        with autocast(hands.device):
            logits = recogniser(seen)
        return F.cross_entropy(logits.float(), labels[batch], label_smoothing=0.1)

    optimise(recogniser, loss, len(labels), epochs, 3e-3)
