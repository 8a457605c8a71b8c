"""Finding where each gloss lies in a sentence, by CTC forced alignment.

Plain CTC marks a gloss with one spike, anywhere in it. Here the marks are as wide as the signs, because the reader sees
only a few frames at once, each class's score is discounted by its frequency, which takes away the blank's advantage,
and the blank is taught to mean a transition.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from glos_core.motion.spec import Sign
from glos_core.networks.runtime import choose_device

from ..corpus.store import TRAIN, Clip
from ..precision import autocast
from .optimise import optimise
from .reader import BLANK, IGNORED, GlossReader, padded, rotations_of

BATCH, EPOCHS, FEWEST_UPDATES, MOST_UPDATES = 8, 15, 200, 12_000
WIDTH, REACHES = 128, (1, 1)
PRIOR_WEIGHT = 0.4
GUIDED_SHARE = 0.2  # of the updates, which also take each sentence's signs to be evenly spaced
# Made-up transitions: how many a batch, the weight of their loss, and the real frames at either end of each.
TRANSITIONS, TRANSITION_WEIGHT, TRANSITION_CONTEXT = 24, 7.0, 4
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
    return not clip.signs or clip.signs[-1].end > 0


class _Aligner:
    """A GlossReader that is trained on the clips as it is made. prior: (classes,), each class's share of frames."""

    def __init__(self, clips: Sequence[Clip], device: torch.device) -> None:
        self.clips, self.device = clips, device
        self.reader = GlossReader(clips, WIDTH, REACHES).to(device)
        counts = np.bincount([self.reader.classes[gloss] for clip in clips for gloss in clip.glosses])
        self.prior = torch.tensor(np.r_[0.5, 0.5 * counts[1:] / counts.sum()], device=device).float()
        batches = max(1, len(clips) // BATCH)
        epochs = ceil(np.clip(EPOCHS * batches, FEWEST_UPDATES, MOST_UPDATES) / batches)
        self.guided_updates = GUIDED_SHARE * epochs * batches
        optimise(self.reader, self._loss, len(clips), epochs, 4e-3, BATCH, "aligning")

    @torch.no_grad()
    def align(self, clip: Clip) -> Clip:
        rotations, _ = padded([rotations_of(clip)], self.device)
        scores = self._discounted(self.reader(rotations))[0, : clip.frames].cpu()
        # A gloss that training never saw is taken to lie wherever the others fit badly. Its score is the last column.
        scores = torch.cat([scores, scores.amax(1, keepdim=True) - UNSEEN_GLOSS_COST], 1)
        gloss_scores = scores[:, [self.reader.classes.get(gloss, -1) for gloss in clip.glosses]].numpy()
        signs_so_far = np.arange(clip.frames)[:, None] * len(clip.signs) / clip.frames
        off_even_pace = signs_so_far - np.arange(len(clip.signs)) - 0.5
        spans = best_spans(gloss_scores - EVEN_PACE_WEIGHT * off_even_pace**2, scores[:, BLANK].numpy())
        signs = tuple(Sign(gloss, *span) for gloss, span in zip(clip.glosses, spans, strict=True))
        return replace(clip, signs=signs, aligned=True)

    def _discounted(self, log_probabilities: Tensor) -> Tensor:
        """Lower each class's score (..., classes) by how frequent the class is."""
        return log_probabilities - PRIOR_WEIGHT * self.prior.clamp(min=1e-7).log()

    def _loss(self, clip_numbers: Tensor) -> Tensor:
        clips = [self.clips[number] for number in clip_numbers]
        rotations, frames = padded([rotations_of(clip) for clip in clips], self.device)
        with autocast(self.device):
            log_probabilities = self.reader(rotations)
        most_frames = log_probabilities.shape[1]
        present = (torch.arange(most_frames) < frames[:, None]).to(self.device)
        self.prior.lerp_(log_probabilities.detach()[present].exp().mean(0), 0.02)
        scores = self._discounted(log_probabilities)
        labels = torch.stack([self._frame_labels(clip, most_frames) for clip in clips])
        label_loss = F.cross_entropy(scores.flatten(0, 1), labels.flatten().to(self.device), reduction="sum")
        self.guided_updates -= 1
        return (
            self.reader.ctc_loss(scores, frames, [clip.glosses for clip in clips])
            + label_loss / sum(len(clip.signs) for clip in clips)
            + TRANSITION_WEIGHT * self._transition_loss(rotations[present])
        )

    def _frame_labels(self, clip: Clip, frames: int) -> Tensor:
        """Return each frame's class (frames,), as far as it is known. The rest are IGNORED.

        Spans that the corpus gives teach its idea of where a sign ends. Without them, the first updates take the middle
        half of each sign's even share of the sentence to be that sign.
        """
        labels = torch.full((frames,), IGNORED)
        if _has_spans(clip):
            labels[: clip.frames] = BLANK
            for sign in clip.signs:
                labels[sign.start : sign.end] = self.reader.classes[sign.gloss]
        elif self.guided_updates > 0:
            frames_a_sign = clip.frames / len(clip.signs)
            for number, gloss in enumerate(clip.glosses):
                start, end = round((number + 0.25) * frames_a_sign), round((number + 0.75) * frames_a_sign)
                labels[start:end] = self.reader.classes[gloss]
        return labels

    def _transition_loss(self, rotations: Tensor) -> Tensor:
        """Teach that going straight between two unrelated poses is the blank. rotations: (frames, 165), in order."""
        stretches = torch.randint(len(rotations), (2, TRANSITIONS, 1)) + torch.arange(TRANSITION_CONTEXT)
        leaving, entering = rotations[stretches.clamp(max=len(rotations) - 1)]
        progress = torch.linspace(0, 1, int(torch.randint(6, 15, ())), device=rotations.device)[1:-1, None]
        eased = progress.lerp(progress * progress * (3 - 2 * progress), torch.rand_like(leaving[:, :1]))
        transitions = torch.cat([leaving, leaving[:, -1:].lerp(entering[:, :1], eased), entering], 1)
        with autocast(self.device):
            log_probabilities = self.reader(transitions)
        return -log_probabilities[:, TRANSITION_CONTEXT:-TRANSITION_CONTEXT, BLANK].mean()


def best_spans(gloss_scores: np.ndarray, blank_scores: np.ndarray) -> list[tuple[int, int]]:
    """Return each gloss's span on Viterbi's path through a sentence's scores: (frames, glosses) and (frames,).

    Each gloss is a chain of states, of which only the last may repeat. A blank may lie before or after any chain.
    """
    frames, glosses = gloss_scores.shape
    chain, blank = min(SHORTEST_SIGN, frames // glosses), glosses
    class_of_state = np.array([blank, *(state for gloss in range(glosses) for state in (*[gloss] * chain, blank))])
    states = len(class_of_state)
    scores = np.c_[gloss_scores, blank_scores][:, class_of_state]
    # A state is reached by advancing 0, 1 or 2 states. Advancing 2 skips a blank.
    link = np.arange(states) % (chain + 1)  # 0 for a blank, and from 1 along a chain
    may_stay, may_advance, may_skip = (link == 0) | (link == chain), np.full(states, True), link == 1
    advance_costs = np.where([may_stay, may_advance, may_skip], 0, -np.inf)

    totals = np.r_[0, np.full(states - 1, -np.inf)]
    advances = np.zeros(scores.shape, np.int8)
    for frame, frame_scores in enumerate(scores):
        shifted = np.r_[-np.inf, -np.inf, totals]
        candidates = np.stack([shifted[2:], shifted[1:-1], shifted[:-2]]) + advance_costs
        advances[frame], totals = candidates.argmax(0), candidates.max(0) + frame_scores

    state = states - 2 if totals[-2] > totals[-1] else states - 1
    path = np.zeros(frames, int)
    for frame in reversed(range(frames)):
        path[frame] = class_of_state[state]
        state -= int(advances[frame, state])
    frames_by_gloss = (np.flatnonzero(path == gloss) for gloss in range(glosses))
    return [(int(gloss_frames[0]), int(gloss_frames[-1]) + 1) for gloss_frames in frames_by_gloss]
