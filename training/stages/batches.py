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

STEPS_A_COMPOSED_RUN = 60  # among recorded sentences, about as long as one of them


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
    """From rest to rest. features: (frames, features), a step's worth for each step of the segments."""

    features: np.ndarray
    segments: list[Segment]


class Batches:
    """embeddings: (sentences, text_width), for a sentence-level condition."""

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
        takes = len(composer.takes) * (composing and embeddings is None)
        self.recorded_share = len(sentences) / (len(sentences) + takes / 4)  # a composed run has about 4 takes

    def windows(self, size: int, steps: int, random: np.random.Generator) -> Batch:
        """Cut from one long run of sentences, wherever they fall."""
        run: list[Signing] = []
        skipped = int(random.integers(steps)) if self.sentences else 0
        while (missing := skipped + size * steps - sum(len(own.features) for own in run) // self.composer.stride) > 0:
            if random.random() < self.recorded_share:
                run.append(self.recorded(self.sentences[random.integers(len(self.sentences))], random))
            else:
                run.append(self._composed(min(missing, STEPS_A_COMPOSED_RUN) if self.sentences else missing, random))
        features = np.concatenate([own.features for own in run])
        fields = [features.reshape(-1, self.composer.stride, features.shape[1])]
        fields += build_track(self.info.vocabulary, [segment for own in run for segment in own.segments])
        return self._batch(
            [own[skipped : skipped + size * steps].reshape(size, steps, *own.shape[1:]) for own in fields]
        )

    def whole_sentences(self, size: int, random: np.random.Generator) -> Batch:
        """One in each window, padded to the longest. Of one that outlasts a window, any stretch is taken."""
        rows, numbers, window = [], [], self.info.config.window
        for row in range(size):
            if random.random() < self.recorded_share:
                numbers.append(int(random.integers(len(self.sentences))))
                signing = self.recorded(self.sentences[numbers[-1]])
            else:
                signing = self._composed(int(random.integers(2, window * 2 // 3)), random, REST_STEPS)
            track = build_track(self.info.vocabulary, signing.segments)
            track = self.info.config.condition_kind.sentence_track(track, len(self.info.vocabulary.trained) + row)
            start = int(random.integers(max(len(track.knots) - window, 0) + 1))
            fields = [signing.features.reshape(len(track.knots), self.composer.stride, -1), *track]
            rows.append([own[start : start + window] for own in fields])
        lengths = np.array([len(row[0]) for row in rows])
        steps = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
        batch = self._batch(
            [np.stack([own[at] for own, at in zip(field, steps, strict=True)]) for field in zip(*rows, strict=True)]
        )
        valid = torch.from_numpy(np.arange(lengths.max()) < lengths[:, None]).to(self.device)
        novel = batch.novel if self.embeddings is None else self.embeddings[numbers].to(self.device)
        return batch._replace(valid=valid, novel=novel)

    def recorded(self, clip: Clip, random: np.random.Generator | None = None) -> Signing:
        """The clip's own frames from its first sign to its last, between a rise from rest and a fall."""
        vocabulary, composer, stride = self.info.vocabulary, self.composer, self.composer.stride
        first, *others = sentence_segments(clip, vocabulary, self.info.config)
        first = replace(first, steps=max(1, first.steps))
        steps = sum(own.lead_in + own.steps for own in (first, *others))
        signed = clip.features()[(clip.signs[0].start + np.arange(steps * stride)).clip(max=clip.frames - 1)]
        rise = vocabulary.transition_steps(REST, first.variant)
        fall = vocabulary.transition_steps((first, *others)[-1].variant, REST)
        rests = random.integers(1, 4, 2).tolist() if random else (REST_STEPS, REST_STEPS)
        pieces = [
            composer.rest.repeat(rests[0] * stride, 0),
            composer.transition(composer.rest, signed, rise * stride),
            signed,
            composer.transition(signed, composer.rest, fall * stride),
            composer.rest.repeat(rests[1] * stride, 0),
        ]
        segments = [Segment(REST, rests[0], 0), replace(first, lead_in=rise), *others, Segment(REST, rests[1], fall)]
        return Signing(np.concatenate(pieces), segments)

    def _composed(self, steps: int, random: np.random.Generator, rest: int = 1) -> Signing:
        segments = [Segment(REST, rest, 0), *self.composer.random_segments(steps, random)[1:]]
        segments.append(Segment(REST, rest, self.info.vocabulary.transition_steps(segments[-1].variant, REST)))
        return Signing(self.composer.features(segments), segments)

    def _batch(self, fields: list[np.ndarray]) -> Batch:
        features, *track = (torch.from_numpy(own).to(self.device, non_blocking=True) for own in fields)
        return Batch(features.flatten(1, 2), track, features.new_zeros(0, self.info.config.text_width))
