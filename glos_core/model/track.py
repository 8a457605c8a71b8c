"""The gloss-level condition in time: which sign, and how far through it, at every step. Training shares it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .vocabulary import REST, Vocabulary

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

    def all_of(self, row: int) -> "Track":
        """With one embedding at every step, as a sentence-level condition has."""
        return self._replace(glosses=np.full_like(self.glosses, row))


def is_repeat(before: Segment, after: Segment) -> bool:
    """A doubled letter or digit must be seen twice, so the hand lets go in between."""
    return before.variant == after.variant != REST


def build_track(vocabulary: Vocabulary, segments: Sequence[Segment]) -> Track:
    """The first segment's `lead_in` must be 0."""
    variant, steps, lead_in = np.array([(own.variant, own.steps, own.lead_in) for own in segments]).T
    owner = np.repeat(np.arange(len(segments)), lead_in + steps)
    step = np.arange(len(owner)) - (np.cumsum(lead_in + steps) - steps)[owner]  # below 0 in the transition
    before, variant, steps, lead_in = variant[(owner - 1).clip(0)], variant[owner], steps[owner], lead_in[owner]
    first, knots = vocabulary.first_knot[variant], np.diff(vocabulary.first_knot)[variant]
    text, zero = vocabulary.text_row, np.zeros(len(owner))

    through = (step + lead_in + 0.5) / lead_in.clip(1)
    eased, arch = through * through * (3 - 2 * through), 4 * through * (1 - through)
    repeat = (before == variant) & (variant != REST)
    between = [vocabulary.first_knot[before + 1] - 1, first, text[before], text[variant], eased]
    between += [zero + 1, 2 * through - 1, arch, lead_in / 4 - 1, arch * repeat, zero]

    along = ((step + 0.5) * knots / steps.clip(1) - 0.5).clip(0, knots - 1)
    knot, haste = along.astype(int), (knots / steps.clip(1) - 1) * (variant != REST)
    within = [first + knot, first + np.minimum(knot + 1, knots - 1), text[variant], text[variant], along - knot]
    table = np.where(step < 0, between, [*within, zero, zero, zero, zero, zero, haste]).T
    return Track(
        table[:, :2].astype(np.int64, order="C"),
        table[:, 2:4].astype(np.int64, order="C"),
        table[:, 4:5].astype(np.float32, order="C"),
        table[:, 5:].astype(np.float32, order="C"),
    )
