"""Finding where each gloss lies in a sentence, by CTC forced alignment.

Plain CTC marks a gloss with one spike, anywhere in it. Here the marks are as wide as the signs, because the reader sees
only a few frames at once, each class's score is discounted by its frequency, which takes away the blank's advantage,
and the blank is taught to mean a transition.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from glos_core.motion.motion import Sign
from glos_core.networks.runtime import choose_device

from ..corpus.store import TRAIN, Clip
from ..evaluation.recogniser import optimise
from ..precision import autocast
from .reader import BLANK, IGNORED, GlossReader, padded, rotations_of

BATCH, EPOCHS, FEWEST_UPDATES, MOST_UPDATES = 8, 15, 200, 12_000
WIDTH, REACHES = 128, (1, 1)
PRIOR_WEIGHT = 0.4
GUIDED_SHARE = 0.2  # of the updates, which also take each sentence's signs to be evenly spaced
TRAVELS, TRAVEL_WEIGHT, TRAVEL_CONTEXT = 24, 7.0, 4
SHORTEST_SIGN = 3  # frames
EVEN_PACE_WEIGHT = 0.1  # what a frame costs for lying a sign's length from where an even pace would put it
UNSEEN_GLOSS_COST = 3


def with_spans(clips: Sequence[Clip], device: str = "auto") -> list[Clip]:
    """Align the sentences whose signs have no spans yet. The reader learns from the training split, if there is one."""
    if all(map(_has_spans, clips)):
        return list(clips)
    torch.manual_seed(0)
    aligner = _Aligner([clip for clip in clips if clip.split == TRAIN] or clips, choose_device(device))
    return [clip if _has_spans(clip) else aligner.align(clip) for clip in clips]


def _has_spans(clip: Clip) -> bool:
    return clip.signs[-1].end > 0


class _Aligner:
    def __init__(self, clips: Sequence[Clip], device: torch.device) -> None:
        self.clips, self.device = clips, device
        self.reader = GlossReader(clips, WIDTH, REACHES).to(device)
        counts = np.bincount([self.reader.classes[gloss] for clip in clips for gloss in clip.glosses])
        self.prior = torch.tensor(np.r_[0.5, 0.5 * counts[1:] / counts.sum()], device=device).float()
        batches = max(1, len(clips) // BATCH)
        epochs = -(-int(np.clip(EPOCHS * batches, FEWEST_UPDATES, MOST_UPDATES)) // batches)
        self.guided_updates = GUIDED_SHARE * epochs * batches
        optimise(self.reader, self._loss, len(clips), epochs, 4e-3, BATCH, "aligning")

    @torch.no_grad()
    def align(self, clip: Clip) -> Clip:
        scores = self._scores(self.reader(padded([rotations_of(clip)], self.device)[0]))[0, : clip.frames].cpu()
        # A gloss that training never saw is taken to lie wherever the others fit badly.
        scores = torch.cat([scores, scores.amax(1, keepdim=True) - UNSEEN_GLOSS_COST], 1)
        own = scores[:, [self.reader.classes.get(gloss, -1) for gloss in clip.glosses]].numpy()
        even = np.arange(clip.frames)[:, None] * len(clip.signs) / clip.frames - np.arange(len(clip.signs)) - 0.5
        spans = best_spans(own - EVEN_PACE_WEIGHT * even**2, scores[:, BLANK].numpy())
        signs = tuple(Sign(gloss, *span) for gloss, span in zip(clip.glosses, spans, strict=True))
        return replace(clip, signs=signs, aligned=True)

    def _scores(self, read: Tensor) -> Tensor:
        return read - PRIOR_WEIGHT * self.prior.clamp(min=1e-7).log()

    def _loss(self, numbers: Tensor) -> Tensor:
        clips = [self.clips[number] for number in numbers]
        rotations, frames = padded([rotations_of(clip) for clip in clips], self.device)
        with autocast(self.device):
            read = self.reader(rotations)
        present = (torch.arange(read.shape[1]) < frames[:, None]).to(self.device)
        self.prior.lerp_(read.detach()[present].exp().mean(0), 0.02)
        scores, labels = self._scores(read), torch.stack([self._labels(clip, read.shape[1]) for clip in clips])
        told = F.cross_entropy(scores.flatten(0, 1), labels.flatten().to(self.device), reduction="sum")
        self.guided_updates -= 1
        return (
            self.reader.ctc_loss(scores, frames, [clip.glosses for clip in clips])
            + told / sum(len(clip.signs) for clip in clips)
            + TRAVEL_WEIGHT * self._travel_loss(rotations[present])
        )

    def _labels(self, clip: Clip, frames: int) -> Tensor:
        """(frames,). Spans that the corpus gives teach its own idea of where a sign ends."""
        labels, share = torch.full((frames,), IGNORED), clip.frames / len(clip.signs)
        if _has_spans(clip):
            labels[: clip.frames] = BLANK
        for number, sign in enumerate(clip.signs):
            if _has_spans(clip):
                labels[sign.start : sign.end] = self.reader.classes[sign.gloss]
            elif self.guided_updates > 0:
                labels[round((number + 0.25) * share) : round((number + 0.75) * share)] = self.reader.classes[
                    sign.gloss
                ]
        return labels

    def _travel_loss(self, frames: Tensor) -> Tensor:
        """Going straight from one pose to an unrelated one is no sign. frames: (n, 165), in their order."""
        stretches = torch.randint(len(frames), (2, TRAVELS, 1)) + torch.arange(TRAVEL_CONTEXT)
        leaving, entering = frames[stretches.clamp(max=len(frames) - 1)]
        share = torch.linspace(0, 1, int(torch.randint(6, 15, ())), device=frames.device)[1:-1, None]
        eased = share.lerp(share * share * (3 - 2 * share), torch.rand_like(leaving[:, :1]))
        with autocast(self.device):
            read = self.reader(torch.cat([leaving, leaving[:, -1:].lerp(entering[:, :1], eased), entering], 1))
        return -read[:, TRAVEL_CONTEXT:-TRAVEL_CONTEXT, BLANK].mean()


def best_spans(glosses: np.ndarray, blank: np.ndarray) -> list[tuple[int, int]]:
    """Viterbi's path through the scores of a sentence's glosses (frames, glosses) and of the blank (frames,).

    Each gloss is a chain of states that only its last may repeat, and a blank may lie between any two.
    """
    frames, count = glosses.shape
    chain = min(SHORTEST_SIGN, frames // count)
    owners = np.r_[np.c_[np.full(count, count), np.arange(count)[:, None].repeat(chain, 1)].ravel(), count]
    scores, place = np.c_[glosses, blank][:, owners], np.arange(len(owners)) % (chain + 1)
    allowed = np.where([(place == 0) | (place == chain), np.full(len(place), True), place == 1], 0, -np.inf)
    totals, moves = np.r_[0, np.full(len(owners) - 1, -np.inf)], np.zeros(scores.shape, np.int8)
    for frame, row in enumerate(scores):
        before = np.r_[-np.inf, -np.inf, totals]
        ways = np.stack([before[2:], before[1:-1], before[:-2]]) + allowed
        moves[frame], totals = ways.argmax(0), ways.max(0) + row
    state, path = len(owners) - 1 - int(totals[-2] > totals[-1]), np.zeros(frames, int)
    for frame in reversed(range(frames)):
        path[frame], state = owners[state], state - int(moves[frame, state])
    return [(int(own[0]), int(own[-1]) + 1) for own in (np.flatnonzero(path == gloss) for gloss in range(count))]
