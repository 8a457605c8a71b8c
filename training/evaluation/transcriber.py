"""Back-translation: a CTC recogniser that reads whole sentences, with no knowledge of where their signs lie."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..precision import autocast
from ..reading.optimise import optimise
from .recogniser import Recogniser, augment

SIGNS_A_SENTENCE = 4
WINDOW, STRIDE = 17, 4  # frames at 30 a second
SURELY_BLANK = 0.85  # doubt is spread over many words, so the single likeliest class is too often the blank


class Transcriber(nn.Module):
    """A word recogniser slid along the sentence, with a blank as its last class."""

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self.recogniser = Recogniser(words)
        self.blank = nn.Linear(self.recogniser.prototypes.shape[1], 1)

    def forward(self, hands: Tensor) -> Tensor:
        """Return log-probabilities (batch, steps, words + 1) for hands (batch, frames, 2, 21, 2)."""
        states = self.recogniser.watch(hands).transpose(1, 2)
        pooled = torch.cat([pool(states, WINDOW, STRIDE, WINDOW // 2) for pool in (F.avg_pool1d, F.max_pool1d)], 1)
        summaries = self.recogniser.summary(pooled.transpose(1, 2).flatten(0, 1))
        logits = torch.cat([self.recogniser.name(summaries), 10 + self.blank(summaries).float()], -1)
        return logits.log_softmax(-1).unflatten(0, (len(hands), -1))

    @torch.no_grad()
    def transcribe(self, hands: np.ndarray) -> list[str]:
        """Read hands (frames, 2, 21, 2) as words: the likeliest of each run of steps that are not surely blank."""
        steps = self(torch.from_numpy(hands).float()[None])[0].exp().numpy()
        runs = [
            np.sum(list(run), 0) for signing, run in groupby(steps, lambda step: step[-1] < SURELY_BLANK) if signing
        ]
        return [word for word, _ in groupby(self.recogniser.words[int(run[:-1].argmax())] for run in runs)]


def _sentences(hands: Tensor) -> Tensor:
    """Join takes (batch, signs, STORED_FRAMES, 2, 21, 2) into sentences (batch, frames, 2, 21, 2).

    The takes are scaled to one size, and a few frames are interpolated between them.
    """
    pieces: list[Tensor] = []
    for takes in hands.unbind(1):
        sign = augment(takes, int(torch.randint(12, 27, ())))
        size = (sign - sign.mean(-2, keepdim=True)).norm(dim=-1, keepdim=True).nanmean((1, 2, 3), keepdim=True)
        sign = (sign - sign.nanmean((1, 2, 3), keepdim=True)) / size + 2 * torch.randn(len(sign), 1, 1, 1, 2)
        if pieces:
            weights = torch.linspace(0, 1, int(torch.randint(2, 16, ())))[1:-1, None, None, None]
            pieces.append(pieces[-1][:, -1:].lerp(sign[:, :1], weights))
        pieces.append(sign)
    return torch.cat(pieces, 1)


def train_transcriber(transcriber: Transcriber, hands: Tensor, labels: Tensor, epochs: int) -> None:
    """Train on hands (takes, STORED_FRAMES, 2, 21, 2), joined at random, and the numbers of their words (takes,)."""

    def loss(batch: Tensor) -> Tensor:
        padding = torch.randint(len(labels), (-len(batch) % SIGNS_A_SENTENCE,))
        batch = torch.cat([batch, padding]).view(-1, SIGNS_A_SENTENCE)
        seen = _sentences(hands[batch])
        with autocast(hands.device):
            scores = transcriber(seen).transpose(0, 1)
        steps, signs = (torch.full((len(batch),), count) for count in (len(scores), SIGNS_A_SENTENCE))
        return F.ctc_loss(scores, labels[batch], steps, signs, blank=scores.shape[-1] - 1)

    optimise(transcriber, loss, len(labels), epochs, 1e-3)
