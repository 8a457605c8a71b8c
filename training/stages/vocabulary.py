"""A corpus's vocabulary, and a recorded sentence in its terms."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import torch

from glos_core.model.config import ModelConfig
from glos_core.model.track import Segment
from glos_core.model.vocabulary import (
    GUIDED,
    RECORDED,
    USUAL_STEP_RATE,
    USUAL_TRAVEL,
    WRITTEN,
    Travel,
    Variant,
    Vocabulary,
    wrist_travel,
)
from glos_core.motion.motion import ROTATION_FEATURES
from glos_core.motion.skeleton import Skeleton
from glos_core.motion.spec import Sign

from ..corpus.store import Clip, Corpus
from ..kinematics import Kinematics

IN_SENTENCES = "sentences"  # the source of a variant that stands for all of a gloss's uses
Use = tuple[Clip, Sign]


def spans_of(clip: Clip, config: ModelConfig) -> list[Sign]:
    """The clip's signs. If the condition has no transitions, each two neighbours share the gap between them."""
    if config.condition_kind.has_transitions:
        return list(clip.signs)
    middles = [(before.end + after.start) // 2 for before, after in pairwise(clip.signs)]
    borders = [clip.signs[0].start, *middles, clip.signs[-1].end]
    return [
        replace(sign, start=start, end=end) for sign, (start, end) in zip(clip.signs, pairwise(borders), strict=True)
    ]


def uses_of(sentences: Sequence[Clip], config: ModelConfig) -> dict[str, list[Use]]:
    """For each gloss, every place in the sentences where it is signed."""
    uses: dict[str, list[Use]] = {}
    for clip in sentences:
        for sign in spans_of(clip, config):
            if sign.end > sign.start:
                uses.setdefault(sign.gloss, []).append((clip, sign))
    return uses


def corpus_vocabulary(corpus: Corpus, config: ModelConfig, sentences: Sequence[Clip] = ()) -> Vocabulary:
    """The resting pose, then a variant for each take, then one for each gloss of the sentences.

    Two takes of a word may be different signs, so none are blended.
    """
    (resting,) = _wrists(corpus.skeleton, corpus.rest.reshape(1, -1)).tolist()
    variants = [Variant("", 1, resting, resting), *take_variants(corpus.takes(), corpus.skeleton, config)]
    pooled = {gloss: _variant(uses, corpus.skeleton, config) for gloss, uses in uses_of(sentences, config).items()}
    usual = np.multiply(USUAL_TRAVEL, corpus.fps / config.frames_per_step / USUAL_STEP_RATE).tolist()
    between_signs = usual if len(corpus.takes()) > len(sentences) else _fitted_travel(sentences, pooled, config)
    variants += [replace(variant, source=IN_SENTENCES) for variant in pooled.values()]
    vocabulary = Vocabulary(variants, {}, (between_signs, usual))
    return vocabulary.choosing(_described_first(vocabulary))


def _described_first(vocabulary: Vocabulary) -> dict[str, list[int]]:
    """The choices that put a gloss's guided takes first, then its written sign, and then the takes that disagree."""
    order = (GUIDED, WRITTEN, RECORDED)
    ranked = {
        gloss: sorted(numbers, key=lambda number: order.index(vocabulary.variants[number].origin))
        for gloss, numbers in vocabulary.trained.items()
    }
    return {gloss: numbers for gloss, numbers in ranked.items() if numbers != vocabulary.trained[gloss]}


def take_variants(takes: Sequence[Clip], skeleton: Skeleton, config: ModelConfig) -> list[Variant]:
    return [_variant([(clip, clip.signs[0])], skeleton, config) for clip in takes]


def sentence_segments(clip: Clip, vocabulary: Vocabulary, config: ModelConfig) -> list[Segment]:
    """The clip's signs in whole steps, from its first sign on. A sign under half a step long may get no step."""
    signs = spans_of(clip, config)
    borders = np.ravel([(sign.start, sign.end) for sign in signs]) - signs[0].start
    lengths = np.diff(np.floor(borders / config.frames_per_step + 0.5), prepend=0).astype(int).reshape(-1, 2).tolist()
    return [
        Segment(vocabulary.trained[sign.gloss][-1], steps, lead_in)
        for sign, (lead_in, steps) in zip(signs, lengths, strict=True)
    ]


def _variant(uses: Sequence[Use], skeleton: Skeleton, config: ModelConfig) -> Variant:
    """A variant with the mean length of these uses, and the mean wrist positions at the ends of up to 50."""
    steps = max(1, round(np.mean([sign.end - sign.start for _, sign in uses]) / config.frames_per_step))
    ends = [clip.file.read(clip.first + frame, 1) for clip, sign in uses[:50] for frame in (sign.start, sign.end - 1)]
    enter, leave = _wrists(skeleton, np.concatenate(ends)).reshape(-1, 2, 6).mean(0).round(2).tolist()
    first_clip, first_sign = uses[0]
    return Variant(first_sign.gloss, steps, enter, leave, first_clip.source, first_clip.origin)


def _wrists(skeleton: Skeleton, features: np.ndarray) -> np.ndarray:
    """The left and the right wrist's positions: (frames, features) -> (frames, 6)."""
    rotations = torch.tensor(features[:, :ROTATION_FEATURES]).unflatten(1, (-1, 3))
    wrists, _ = Kinematics(skeleton, ["left_wrist", "right_wrist"]).from_rotvecs(rotations)
    return np.asarray(wrists.permute(2, 0, 1).flatten(1).double().round(decimals=2))


def _fitted_travel(sentences: Sequence[Clip], variants: dict[str, Variant], config: ModelConfig) -> Travel:
    """Fit a line to the sentences' transitions: their steps against the metres that a wrist goes."""
    stride = config.frames_per_step
    rows = [
        (wrist_travel(variants[before.gloss], variants[after.gloss]), (after.start - before.end) / stride)
        for clip in sentences
        for before, after in pairwise(spans_of(clip, config))
        if before.gloss in variants and after.gloss in variants
    ]
    metres, steps = np.array(rows or [(0, 0)]).T
    per_metre = np.mean((metres - metres.mean()) * steps) / (metres.var() + 1e-4)
    per_metre = np.clip(per_metre, 0, steps.mean() / (metres.mean() + 1e-4))
    return round(steps.mean() - per_metre * metres.mean(), 2), round(per_metre, 2)
