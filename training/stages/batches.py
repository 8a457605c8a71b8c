"""Training batches, from a corpus's recorded sentences and from sentences composed of its takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from glos_core.model.folder import ModelInfo
from glos_core.model.track import Segment, build_track
from glos_core.model.vocabulary import REST
from glos_core.pipeline.plan import REST_STEPS

from ..corpus.store import Clip
from .composer import Composer
from .vocabulary import sentence_segments

STEPS_PER_COMPOSED_RUN = 60  # among recorded sentences, about as long as one of them
TAKES_PER_COMPOSED_RUN = 4  # roughly


class Batch(NamedTuple):
    """features: (batch, frames, features). track: a Track's fields, each with a batch axis.

    novel: the sentences' embeddings, for a sentence-level condition. valid: (batch, steps), if any step is padding.
    """

    features: Tensor
    track: list[Tensor]
    novel: Tensor
    valid: Tensor | None = None


@dataclass(frozen=True)
class Signing:
    """Motion from rest to rest. features: (frames, features), with a step's frames for each step of the segments."""

    features: np.ndarray
    segments: list[Segment]


class Batches:
    """Draws batches at random.

    embeddings: (sentences, text_width), for a sentence-level condition.
    composing: whether sentences composed of takes are drawn beside the recorded ones.
    """

    def __init__(
        self,
        info: ModelInfo,
        composer: Composer,
        device: torch.device,
        sentences: Sequence[Clip] = (),
        embeddings: Tensor | None = None,
        composing: bool = True,
    ) -> None:
        self.info, self.composer, self.device = info, composer, device
        self.sentences, self.embeddings = sentences, embeddings
        takes = len(composer.takes) if composing and info.config.condition_kind.learns_from_takes else 0
        self.recorded_share = len(sentences) / (len(sentences) + takes / TAKES_PER_COMPOSED_RUN)

    def windows(self, size: int, steps: int, random: np.random.Generator) -> Batch:
        """`size` windows of `steps` each, cut from one long run of sentences without regard to their ends."""
        signings: list[Signing] = []
        start = int(random.integers(steps)) if self.sentences else 0
        end = missing = start + size * steps
        while missing > 0:
            if random.random() < self.recorded_share:
                signing = self.recorded(self.sentences[random.integers(len(self.sentences))], random)
            else:
                signing = self._composed(min(missing, STEPS_PER_COMPOSED_RUN) if self.sentences else missing, random)
            signings.append(signing)
            missing -= len(signing.features) // self.composer.stride
        features = np.concatenate([signing.features for signing in signings])
        track = build_track(self.info.vocabulary, [segment for signing in signings for segment in signing.segments])
        fields = (self._by_step(features), *track)
        return self._batch([field[start:end].reshape(size, steps, *field.shape[1:]) for field in fields])

    def whole_sentences(self, size: int, random: np.random.Generator) -> Batch:
        """One sentence in each window, padded to the longest. A sentence that outlasts a window is cut at random."""
        config, stored_rows = self.info.config, len(self.info.vocabulary.trained)
        examples, sentence_numbers, lengths = [], [], np.zeros(size, int)
        for row in range(size):
            if random.random() < self.recorded_share:
                sentence_numbers.append(int(random.integers(len(self.sentences))))
                signing = self.recorded(self.sentences[sentence_numbers[-1]])
            else:
                signing = self._composed(int(random.integers(2, config.window * 2 // 3)), random, REST_STEPS)
            track = build_track(self.info.vocabulary, signing.segments)
            track = config.condition_kind.sentence_track(track, stored_rows + row)
            lengths[row] = min(track.steps, config.window)
            start = int(random.integers(track.steps - lengths[row] + 1))
            examples.append(
                [field[start : start + lengths[row]] for field in (self._by_step(signing.features), *track)]
            )
        batch = self._batch([_stacked(field, lengths.max()) for field in zip(*examples, strict=True)])
        valid = torch.from_numpy(np.arange(lengths.max()) < lengths[:, None]).to(self.device)
        novel = batch.novel if self.embeddings is None else self.embeddings[sentence_numbers].to(self.device)
        return batch._replace(valid=valid, novel=novel)

    def recorded(self, clip: Clip, random: np.random.Generator | None = None) -> Signing:
        """The clip's frames from its first sign to its last, between a rise from rest and a fall back to it."""
        vocabulary, composer, stride = self.info.vocabulary, self.composer, self.composer.stride
        signs = sentence_segments(clip, vocabulary, self.info.config)
        signs[0] = replace(signs[0], steps=max(1, signs[0].steps))
        steps = sum(segment.lead_in + segment.steps for segment in signs)
        signed = clip.features()[(clip.signs[0].start + np.arange(steps * stride)).clip(max=clip.frames - 1)]
        rise = vocabulary.transition_steps(REST, signs[0].variant)
        fall = vocabulary.transition_steps(signs[-1].variant, REST)
        rest_before, rest_after = random.integers(1, 4, 2).tolist() if random else (REST_STEPS, REST_STEPS)
        pieces = [
            composer.rest.repeat(rest_before * stride, 0),
            composer.transition(composer.rest, signed, rise * stride),
            signed,
            composer.transition(signed, composer.rest, fall * stride),
            composer.rest.repeat(rest_after * stride, 0),
        ]
        signs[0] = replace(signs[0], lead_in=rise)
        return Signing(np.concatenate(pieces), [Segment(REST, rest_before, 0), *signs, Segment(REST, rest_after, fall)])

    def _composed(self, steps: int, random: np.random.Generator, rest: int = 1) -> Signing:
        """At least `steps` of takes in random order, with `rest` steps of the resting pose at each end."""
        segments = [Segment(REST, rest, 0), *self.composer.random_segments(steps, random)[1:]]
        segments.append(Segment(REST, rest, self.info.vocabulary.transition_steps(segments[-1].variant, REST)))
        return Signing(self.composer.features(segments), segments)

    def _by_step(self, features: np.ndarray) -> np.ndarray:
        """(frames, features) -> (steps, frames in a step, features)."""
        return features.reshape(-1, self.composer.stride, features.shape[1])

    def _batch(self, fields: list[np.ndarray]) -> Batch:
        """fields: the features and then a Track's fields, each (batch, steps, ...)."""
        features, *track = (torch.from_numpy(field).to(self.device, non_blocking=True) for field in fields)
        return Batch(features.flatten(1, 2), track, features.new_zeros(0, self.info.config.text_width))


def _stacked(arrays: Sequence[np.ndarray], steps: int) -> np.ndarray:
    """(arrays, steps, ...). Each array is padded to `steps` by repeating its last step."""
    return np.stack([array[np.arange(steps).clip(max=len(array) - 1)] for array in arrays])
