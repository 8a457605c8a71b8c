"""The model and what it is measured against, each signing the same sentences of random words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import torch

from glos_core.motion.motion import Motion
from glos_core.motion.spec import PHRASE_END, Sentence, Sign, SignSpec
from glos_core.networks.runtime import load_networks
from glos_core.pipeline.generator import Generator
from glos_core.pipeline.plan import make_plan
from glos_core.pipeline.request import Request

from ..corpus.store import Corpus
from ..stages.composer import Composer
from ..stages.vocabulary import corpus_vocabulary

REAL, CODEC, STITCHED, MEAN, MODEL = "real motion", "codec", "look up and stitch", "mean pose", "model"
NETWORKS = "networks alone"
Item = TypeVar("Item")


def random_sentences(items: Sequence[Item], length: int, seed: int) -> list[list[Item]]:
    """Shuffle the items into sentences of `length`, using each item once. The last may be shorter."""
    shuffled = [items[number] for number in np.random.default_rng(seed).permutation(len(items))]
    return [shuffled[start : start + length] for start in range(0, len(shuffled), length)]


def generated(generator: Generator, sentences: list[Sentence], seed: int) -> list[Motion]:
    """What the networks make of each sentence: at the pace of their takes, and with no rule laid over it."""
    return generator.perform([make_plan([sentence], generator.info) for sentence in sentences], seed)


def delivered(generator: Generator, sentences: list[Sentence], seed: int) -> list[Motion]:
    """Each sentence as a user gets it by default, with its pace, its waiting weak hand and its sway."""
    ended = ([*body, replace(last, marks=(*last.marks, PHRASE_END))] for *body, last in sentences)
    requests = [Request(signs=signs, seed=seed, fps=generator.info.fps) for signs in ended]
    return generator.answer_all(requests)


def systems(
    generator: Generator, corpus: Corpus, sentences: list[Sentence], seed: int
) -> Iterator[tuple[str, list[Motion]]]:
    """Yield each system's name and its motion for each sentence. Real motion comes first.

    A sign's real motion is the take that the model learnt. If the corpus lacks that take, it is the gloss's first.
    """
    info, learnt = generator.info, generator.info.vocabulary
    takes = corpus_vocabulary(corpus, info.config)
    by_source = {variant.source: number for number, variant in enumerate(takes.variants)}

    def real_take(spec: SignSpec) -> int:
        variant = learnt.variants[learnt.by_gloss[spec.gloss][spec.variant - 1]]
        return by_source.get(variant.source) or takes.trained[spec.gloss][0]

    choices = {spec.gloss: [real_take(spec)] for sentence in sentences for spec in sentence}
    lookup = replace(info, vocabulary=takes.choosing(choices))
    composer = Composer([clip.motion.with_channels(info.face_channels) for clip in corpus.takes()], lookup)
    plans = [make_plan([[SignSpec(spec.gloss) for spec in sentence]], lookup) for sentence in sentences]
    codec = load_networks(generator.folder, info).codec
    mean_pose = codec.mean.numpy()

    def motion(features: np.ndarray, signs: tuple[Sign, ...]) -> Motion:
        return Motion.from_features(corpus.fps, features, info.face_channels, signs)

    real, reconstructed, stitched = [], [], []
    for plan in plans:
        pieces = [composer.take(segment) for segment in plan.segments]
        ends = np.cumsum([0] + [len(piece) for piece in pieces[1:-1]]).tolist()
        spans = tuple(map(Sign, (sign.gloss for sign in plan.signs), ends, ends[1:]))
        real.append(motion(np.concatenate(pieces[1:-1]), spans))
        joined = pieces[:1]
        for piece, segment in zip(pieces[1:], plan.segments[1:], strict=True):
            transition_frames = segment.lead_in * composer.stride
            transition = np.linspace(joined[-1][-1], piece[0], transition_frames + 2, dtype=np.float32)[1:-1]
            joined += [transition, piece]
        stitched.append(motion(np.concatenate(joined), plan.signs))
        with torch.no_grad():
            tokens = codec.encode(torch.from_numpy(composer.features(plan.segments))[None])
            reconstructed.append(motion(codec.decode(tokens)[0].numpy(), plan.signs))
    yield from ((REAL, real), (CODEC, reconstructed), (STITCHED, stitched))
    yield MEAN, [motion(np.tile(mean_pose, (plan.frames, 1)), plan.signs) for plan in plans]
    yield NETWORKS, generated(generator, sentences, seed)
    yield MODEL, delivered(generator, sentences, seed)
