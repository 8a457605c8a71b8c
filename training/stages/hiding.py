"""Transitions that are learnt from continuous signing without glosses, by hiding stretches of it.

What is shown on either side of a hidden stretch stands for two signs, and the stretch for the transition between them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from glos_core.model.folder import ModelInfo
from glos_core.model.track import Phase, Segment, Track, build_track
from glos_core.model.vocabulary import REST, Variant, Vocabulary
from glos_core.networks.condition import EncodedCondition
from glos_core.networks.glos import GLOS

from ..corpus.store import Clip
from .composer import stretched

SLOWING = 1.5  # brings a signer's pace to that of a dictionary's takes, at which the networks work
SHOWN_STEPS, HIDDEN_STEPS = (4, 9), (2, 6)  # the least and the most, as in composed sentences


@dataclass(frozen=True)
class PartlyHidden:
    """features: (frames, features). Each segment is a shown piece, and its lead-in is the hidden stretch before it.

    The pieces are the variants 1, 2, and so on, of `vocabulary`.
    """

    features: np.ndarray
    segments: list[Segment]
    stride: int

    @property
    def vocabulary(self) -> Vocabulary:
        nowhere = [0.0] * 6
        lengths = [1, *(segment.steps for segment in self.segments)]
        return Vocabulary([Variant("", steps, nowhere, nowhere) for steps in lengths])

    @property
    def track(self) -> Track:
        return build_track(self.vocabulary, self.segments)

    @property
    def pieces(self) -> list[np.ndarray]:
        """The shown pieces, each (frames, features)."""
        borders = np.cumsum([(segment.lead_in, segment.steps) for segment in self.segments]) * self.stride
        return np.split(self.features, borders[:-1])[1::2]

    def condition(self, networks: GLOS) -> Tensor:
        """(steps, width). Each piece is encoded as a sign is, held at its ends, so that nothing hidden is seen."""
        assert isinstance(networks.condition, EncodedCondition)
        device, track = networks.codec.mean.device, self.track
        held = [np.pad(piece, ((self.stride, self.stride), (0, 0)), "edge") for piece in self.pieces]
        is_shown = np.concatenate([np.pad(np.ones(segment.steps, bool), 1) for segment in self.segments])
        with torch.no_grad(), torch.autocast(device.type, enabled=False):
            tokens = networks.codec.encode(torch.from_numpy(np.concatenate(held))[None].to(device))
            codes = torch.cat(networks.codec.codes(tokens), -1)[0]
        rows = np.flatnonzero(is_shown)[track.vector_rows - 1]  # less the resting pose's row
        rows, blend, phase = (torch.from_numpy(field).to(device) for field in (rows, track.blend, track.phase))
        earlier, later = codes[rows].unbind(-2)
        return networks.condition.between(earlier, later, blend, phase)


def partly_hidden(sentences: Sequence[np.ndarray], stride: int, random: np.random.Generator) -> PartlyHidden:
    """Lay sentences, each (frames, features), end to end. No stretch is hidden across the cut between two."""
    kept, segments = [], list[Segment]()
    for features in sentences:
        steps = max(1, round(len(features) * SLOWING / stride))
        used, hidden_steps = 0, 0
        while used + hidden_steps < steps:
            shown_steps = min(int(random.integers(*SHOWN_STEPS, endpoint=True)), steps - used - hidden_steps)
            segments.append(Segment(len(segments) + 1, shown_steps, hidden_steps))
            used += hidden_steps + shown_steps
            hidden_steps = int(random.integers(*HIDDEN_STEPS, endpoint=True))
        kept.append(stretched(features, steps * stride)[: used * stride])
    return PartlyHidden(np.concatenate(kept), segments, stride)


class HiddenStretches:
    """Draws windows of continuous signing at random, with stretches of them hidden."""

    def __init__(self, sentences: Sequence[Clip], info: ModelInfo) -> None:
        self.sentences, self.info = sentences, info
        frames = np.array([clip.frames for clip in sentences])
        self.chances = frames / frames.sum()

    def windows(self, networks: GLOS, size: int, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        """The features (size, frames, features) and the condition (size, steps, width) of `size` windows."""
        config, parts = self.info.config, []
        stride, steps = config.frames_per_step, size * config.window
        frames_a_part = round(config.window * stride / SLOWING)
        # Each part may lose its last stretch, which has no piece after it.
        missing = steps
        while missing > 0:
            clip = self.sentences[random.choice(len(self.sentences), p=self.chances)]
            start = random.integers(max(1, clip.frames - frames_a_part + 1))
            parts.append(clip.motion.with_channels(self.info.face_channels).features()[start : start + frames_a_part])
            missing -= max(1, round(len(parts[-1]) * SLOWING / stride) - HIDDEN_STEPS[1])
        signing = partly_hidden(parts, stride, random)
        condition = signing.condition(networks)[:steps]
        features = torch.from_numpy(signing.features[: steps * stride]).to(condition.device)
        return features.unflatten(0, (size, -1)), condition.unflatten(0, (size, -1))


def is_between_signs(track: Sequence[Tensor]) -> Tensor:
    """(batch, steps), for a batch's track: the transitions of which continuous signing has its own examples.

    It has none for a rise from rest or a fall to it, and none for letting go between two equal signs.
    """
    vector_rows, _, _, phase = track
    phases = Phase(*phase.unbind(-1))  # type: ignore[arg-type]
    return (vector_rows != REST).all(-1) & (phases.in_transition > 0) & (phases.release == 0)
