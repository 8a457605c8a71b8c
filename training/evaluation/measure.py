"""Where legibility is lost: the recogniser's score on the same takes at each stage, from landmarks to generation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from glos_core.language.glosses import Gloss
from glos_core.motion.motion import Motion
from glos_core.networks.runtime import load_networks
from glos_core.pipeline.generator import Generator
from glos_core.pipeline.face import with_face_marks
from glos_core.pipeline.plan import Plan, make_plan

from ..corpus.store import Corpus
from ..stages.composer import Composer
from .front_view import hands_from_front

SIGNS_A_SENTENCE = 8


def random_sentences(generator: Generator, variants: Sequence[int], seed: int) -> Plan:
    """Each of the variants once, in sentences of random words. `words` holds each sign's variant number."""
    vocabulary = generator.info.vocabulary
    glosses = []
    for number in np.random.default_rng(seed).permutation(variants).tolist():
        name = vocabulary.variants[number].gloss
        glosses.append(Gloss(name, str(number), variant=vocabulary.by_gloss[name].index(number)))
    sentences = [glosses[start : start + SIGNS_A_SENTENCE] for start in range(0, len(glosses), SIGNS_A_SENTENCE)]
    return make_plan(sentences, generator.info)


def stages(generator: Generator, corpus: Corpus, plan: Plan, seed: int) -> dict[str, Motion]:
    """The plan as stitched takes, as the codec rebuilds those, and as the model generates it."""
    stitched = Composer(corpus, generator.info).features(plan.segments)
    codec = load_networks(generator.folder, generator.info).codec
    with torch.no_grad():
        rebuilt = codec.decode(codec.encode(torch.from_numpy(stitched)[None]))[0].numpy()
    return {
        "fitted": Motion.from_features(corpus.fps, stitched, corpus.face_channels, plan.signs),
        "codec": Motion.from_features(corpus.fps, rebuilt, corpus.face_channels, plan.signs),
        "generated": generator.perform(plan, seed),
    }


def cut_signs(motion: Motion, corpus: Corpus) -> list[np.ndarray]:
    hands = hands_from_front(motion, corpus.skeleton)
    return [hands[sign.start : sign.end] for sign in motion.signs]
