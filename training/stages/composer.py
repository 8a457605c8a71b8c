"""Training sentences, composed afresh from single signs."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core.model.folder import ModelInfo
from glos_core.model.track import Segment, is_repeat
from glos_core.model.vocabulary import REST
from glos_core.motion.motion import sample
from glos_core.motion.skeleton import JOINT, SIDES, finger_joints

FINGER_COLUMNS = [3 * JOINT[name] + axis for side in SIDES for name in finger_joints(side) for axis in range(3)]
ELBOW_COLUMNS = [3 * JOINT[f"{side}_elbow"] + axis for side in SIDES for axis in range(3)]
ARM_COLUMNS = list(range(3 * JOINT["left_wrist"]))  # the trunk and arms, as far as the elbows
# These bring squeezed dictionary takes to the acceleration and jerk of fluent signing. Smoothing is in frames.
SIGN_SMOOTHING, JOIN_SMOOTHING = 0.6, 1.7
CHANCE_OF_REST = 0.12
CHANCE_OF_SPELLING = 0.04
CHANCE_OF_DOUBLED_LETTER = 0.15
CHANCE_OF_REPEAT = 0.02
CHANCE_OF_NEW_LENGTH = 0.4


class Performed(Protocol):
    def features(self) -> np.ndarray: ...


class Composer:
    """Joins takes into sentences.

    `takes` are those of the vocabulary's variants 1, 2, and so on. A variant whose take is None is never drawn.
    """

    def __init__(self, takes: Sequence[Performed | None], info: ModelInfo) -> None:
        self.vocabulary, self.stride = info.vocabulary, info.config.frames_per_step
        self.rest = np.r_[info.rest.ravel(), np.zeros(len(info.face_channels))].astype(np.float32)[None]
        self.takes = {number: take for number, take in enumerate(takes, start=1) if take is not None}
        self.drawn = list(self.takes)  # a variant may be listed often, to be drawn often
        self.letters = [
            number for number in self.takes if info.language.is_letter(self.vocabulary.variants[number].gloss)
        ]

    def random_segments(self, steps: int, random: np.random.Generator) -> list[Segment]:
        """Random signs, spelled words and rests, which start at rest and last at least `steps`."""
        segments, total = [Segment(REST, 1, 0)], 1
        while total < steps:
            for variant in self._random_word(segments[-1].variant, random):
                length = self.vocabulary.variants[variant].steps
                lead_in = self.vocabulary.transition_steps(segments[-1].variant, variant)
                if variant == REST:
                    length = int(random.integers(1, 7))
                elif random.random() < CHANCE_OF_NEW_LENGTH:
                    length = max(2, round(length * random.uniform(0.75, 1.3)))
                    lead_in = max(1, min(lead_in, 2), lead_in + int(random.integers(-1, 2)))
                segments.append(Segment(variant, length, lead_in))
                total += length + lead_in
        return segments

    def _random_word(self, last: int, random: np.random.Generator) -> list[int]:
        if last != REST and random.random() < CHANCE_OF_REST:
            return [REST]
        if self.letters and random.random() < CHANCE_OF_SPELLING:
            letters = random.choice(self.letters, random.integers(2, 7))
            doubled = random.random(len(letters)) < CHANCE_OF_DOUBLED_LETTER
            return [int(letter) for letter in letters.repeat(np.where(doubled, 2, 1))]
        variant = self.drawn[random.integers(len(self.drawn))]
        return [variant, variant] if random.random() < CHANCE_OF_REPEAT else [variant]

    def take(self, segment: Segment) -> np.ndarray:
        """The segment's take, (frames, features), stretched to the segment's length."""
        take = self.rest if segment.variant == REST else self.takes[segment.variant].features()
        return stretched(take, segment.steps * self.stride)

    def features(self, segments: list[Segment]) -> np.ndarray:
        """(frames, features): the segments' takes, with a transition before each."""
        pieces: list[np.ndarray] = []
        for before, segment in zip([segments[0], *segments], segments, strict=False):
            sign = self.take(segment)
            if segment.lead_in:
                pieces.append(
                    self.transition(pieces[-1], sign, segment.lead_in * self.stride, is_repeat(before, segment))
                )
            pieces.append(sign)
        features = np.concatenate(pieces)
        between = [step < segment.lead_in for segment in segments for step in range(segment.lead_in + segment.steps)]
        joining = (2 * _smoothed(np.repeat(between, self.stride).astype(np.float32), JOIN_SMOOTHING)).clip(max=1)
        in_signs = _smoothed(features[:, ARM_COLUMNS], SIGN_SMOOTHING)
        at_joins = _smoothed(features[:, ARM_COLUMNS], JOIN_SMOOTHING)
        features[:, ARM_COLUMNS] = in_signs + (at_joins - in_signs) * joining[:, None]
        return features

    def transition(self, before: np.ndarray, after: np.ndarray, frames: int, repeat: bool = False) -> np.ndarray:
        """(frames, features), from the last frame of `before` to the first of `after`.

        The hands ease from shape to shape. The arms travel at an even pace, as a fluent signer's do. With
        `repeat`, the hands let go on the way, so that the same sign is seen twice.
        """
        t = (np.arange(1, frames + 1, dtype=np.float32) / (frames + 1))[:, None]
        easing = np.ones(before.shape[1], np.float32)
        easing[ARM_COLUMNS] = 0
        curve = before[-1] + (after[0] - before[-1]) * (t + easing * (t * t * (3 - 2 * t) - t))
        if repeat:
            release = (self.rest - curve) * np.sin(np.pi * t) ** 2
            curve[:, FINGER_COLUMNS] += 0.3 * release[:, FINGER_COLUMNS]
            curve[:, ELBOW_COLUMNS] += 0.06 * release[:, ELBOW_COLUMNS]
        return np.asarray(curve, np.float32)


def stretched(take: np.ndarray, frames: int) -> np.ndarray:
    return take if frames == len(take) else sample(take, (np.arange(frames) + 0.5) * len(take) / frames - 0.5)


def _smoothed(values: np.ndarray, frames: float) -> np.ndarray:
    return np.asarray(gaussian_filter1d(values, frames, axis=0, mode="nearest"))
