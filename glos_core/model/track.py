"""The gloss-level condition in time: which sign is being made at every step, and how far through it the step lies.

Signing and training build their tracks with the same code.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .vocabulary import REST, Vocabulary


@dataclass(frozen=True)
class Segment:
    """A variant held for `steps`, after a transition of `lead_in` steps from the segment before."""

    variant: int
    steps: int
    lead_in: int


class Phase(NamedTuple):
    """The columns of `Track.phase`, in the order that trained models read them. Each is (steps,)."""

    in_transition: np.ndarray  # 1 between two signs, and 0 within one
    transition_progress: np.ndarray  # from -1 as a transition begins to 1 as it ends
    transition_arch: np.ndarray  # 0 at a transition's ends, and 1 at its middle
    transition_length: np.ndarray  # 0 for 4 steps, and 1 for 8
    release: np.ndarray  # the arch, where the two signs are the same and the hand must let go between them
    speed_up: np.ndarray  # within a sign: 0 at its usual length, and 1 at half of that


PHASE_FEATURES = len(Phase._fields)


class Track(NamedTuple):
    """Each step's condition is a blend of an earlier and a later row of the model's tables.

    Within a sign, they are two neighbours among its learned vectors. In a transition, they are the last vector of one
    sign and the first of the next.
    """

    vector_rows: np.ndarray  # (steps, 2), in the table of learned vectors
    text_rows: np.ndarray  # (steps, 2), in the table of text embeddings
    blend: np.ndarray  # (steps, 1), the later row's share
    phase: np.ndarray  # (steps, PHASE_FEATURES)

    @property
    def steps(self) -> int:
        return len(self.blend)

    def with_one_embedding(self, text_row: int) -> "Track":
        """The same track with one text embedding at every step, as a sentence-level condition has."""
        return self._replace(text_rows=np.full_like(self.text_rows, text_row))


def is_repeat(before: Segment, after: Segment) -> bool:
    """Whether a sign follows itself. A doubled letter or digit must be seen twice, so the hand lets go in between."""
    return before.variant == after.variant != REST


def build_track(vocabulary: Vocabulary, segments: Sequence[Segment]) -> Track:
    """The track of segments laid end to end. The first segment's `lead_in` must be 0."""
    variants, lengths, lead_ins = np.array([(each.variant, each.steps, each.lead_in) for each in segments]).T
    sign_starts = np.cumsum(lead_ins + lengths) - lengths

    # From here on, every array has one value for each step.
    segment = np.repeat(np.arange(len(segments)), lead_ins + lengths)
    variant, previous_variant = variants[segment], variants[(segment - 1).clip(0)]
    length, lead_in = lengths[segment].clip(1), lead_ins[segment]
    step_in_sign = np.arange(len(segment)) - sign_starts[segment]
    in_transition = step_in_sign < 0

    # Within a sign, its vectors are spread evenly over the steps that it is given.
    first_vector, usual_length = vocabulary.first_vector[variant], np.diff(vocabulary.first_vector)[variant]
    position = ((step_in_sign + 0.5) * usual_length / length - 0.5).clip(0, usual_length - 1)
    earlier = position.astype(int)
    later = np.minimum(earlier + 1, usual_length - 1)
    vectors_in_sign = (first_vector + earlier, first_vector + later)

    # A transition eases from the last vector of the sign before.
    progress = (step_in_sign + lead_in + 0.5) / lead_in.clip(1)
    eased, arch = progress * progress * (3 - 2 * progress), 4 * progress * (1 - progress)
    vectors_in_transition = (vocabulary.first_vector[previous_variant + 1] - 1, first_vector)
    repeats = (previous_variant == variant) & (variant != REST)

    phase = Phase(
        in_transition=in_transition,
        transition_progress=np.where(in_transition, 2 * progress - 1, 0),
        transition_arch=np.where(in_transition, arch, 0),
        transition_length=np.where(in_transition, lead_in / 4 - 1, 0),
        release=np.where(in_transition & repeats, arch, 0),
        speed_up=np.where(in_transition | (variant == REST), 0, usual_length / length - 1),
    )
    earlier_variant = np.where(in_transition, previous_variant, variant)
    return Track(
        vector_rows=np.where(in_transition, vectors_in_transition, vectors_in_sign).T.astype(np.int64, order="C"),
        text_rows=vocabulary.text_row[np.stack([earlier_variant, variant], axis=1)].astype(np.int64),
        blend=np.where(in_transition, eased, position - earlier)[:, None].astype(np.float32),
        phase=np.stack(phase, axis=1).astype(np.float32),
    )
