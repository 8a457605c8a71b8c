"""The gloss-level condition in time: which sign, and how far through it, at every step. Training shares it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..model.vocabulary import REST, Vocabulary

SHORTEST_TRANSITION = 2  # steps
TRANSITION_STEPS_A_METRE = 6.3
PHASE_FEATURES = 6


@dataclass(frozen=True)
class Segment:
    """A variant held for `steps`, after a transition of `lead_in` steps from the segment before."""

    variant: int
    steps: int
    lead_in: int


class Track(NamedTuple):
    """Each step lies between two knots: neighbours within a sign, or the ends of two signs in a transition.

    knots, glosses: (steps, 2) row numbers. blend: (steps, 1), the second's share. phase: (steps, PHASE_FEATURES).
    """

    knots: np.ndarray
    glosses: np.ndarray
    blend: np.ndarray
    phase: np.ndarray


def transition_steps(vocabulary: Vocabulary, before: int, after: int) -> int:
    """The further a wrist has to travel, the longer it gets."""
    travel = np.subtract(vocabulary.variants[after].enter, vocabulary.variants[before].leave).reshape(2, 3)
    return round(SHORTEST_TRANSITION + TRANSITION_STEPS_A_METRE * float(np.linalg.norm(travel, axis=1).max()))


def is_repeat(before: Segment, after: Segment) -> bool:
    """A doubled letter or digit must be seen twice, so the hand lets go in between."""
    return before.variant == after.variant != REST


def build_track(vocabulary: Vocabulary, segments: Sequence[Segment]) -> Track:
    """The first segment's `lead_in` must be 0."""
    rows: list[tuple[float, ...]] = []
    before = segments[0]
    for segment in segments:
        first, knots = vocabulary.first_knot[segment.variant], vocabulary.variants[segment.variant].steps
        text, text_before = vocabulary.text_row[segment.variant], vocabulary.text_row[before.variant]
        last_before = vocabulary.first_knot[before.variant + 1] - 1
        for step in range(segment.lead_in):
            through = (step + 0.5) / segment.lead_in
            eased = through * through * (3 - 2 * through)
            arch = 4 * through * (1 - through)
            phase = (1, 2 * through - 1, arch, segment.lead_in / 4 - 1, arch * is_repeat(before, segment), 0)
            rows.append((last_before, first, text_before, text, eased, *phase))
        for step in range(segment.steps):
            along = min(max((step + 0.5) * knots / segment.steps - 0.5, 0), knots - 1)
            knot, haste = int(along), 0 if segment.variant == REST else knots / segment.steps - 1
            rows.append(
                (first + knot, first + min(knot + 1, knots - 1), text, text, along - knot, 0, 0, 0, 0, 0, haste)
            )
        before = segment
    table = np.array(rows)
    return Track(
        table[:, :2].astype(np.int64),
        table[:, 2:4].astype(np.int64),
        table[:, 4:5].astype(np.float32),
        table[:, 5:].astype(np.float32),
    )
