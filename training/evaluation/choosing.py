"""`glos choose`: which of a gloss's takes is its default. The recogniser only picks; it never changes a motion."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from glos_core.errors import GlosError
from glos_core.model.folder import ModelInfo
from glos_core.model.vocabulary import RECORDED
from glos_core.motion.spec import SignSpec
from glos_core.pipeline.generator import Generator
from glos_core.tables import read_rows

from ..importers.entry import gloss_fault, read_glosses
from ..landmarks.front_view import hands_from_front, per_sign
from .judges import Judges, read_hands
from .systems import delivered, random_sentences

SPELL = "spell"
ORDER_SEEDS = (1, 2)  # each take is judged in this many sentences, as its neighbours change it a little


def choose_defaults(generator: Generator, signers: Path | None, preferences: Path | None, epochs: int) -> ModelInfo:
    """Return the model's description with new default takes.

    A gloss keeps its present choice unless the other signers' takes or the preferences file have that gloss.
    """
    before = generator.info.vocabulary
    preferred = _read_preferences(preferences, generator.info) if preferences else {}
    choices = _by_agreement(generator, Judges(read_hands(signers), epochs)) if signers else {}
    # A borrowed take, or a word set to be spelled, was asked for outright, and the recogniser does not undo it.
    decided = {
        gloss: variants for gloss, variants in before.choices.items() if sorted(variants) != before.trained.get(gloss)
    }
    choices = before.choices | choices | decided
    for gloss, default in preferred.items():
        others = [variant for variant in choices.get(gloss) or before.trained.get(gloss, []) if variant != default]
        choices[gloss] = [] if default is None else [default, *others]
    changed = {gloss: variants for gloss, variants in choices.items() if variants != before.trained.get(gloss)}
    return replace(generator.info, vocabulary=before.choosing(changed))


def _by_agreement(generator: Generator, judges: Judges) -> dict[str, list[int]]:
    """Sort each gloss's variants by the probability that the recogniser gives to that gloss, highest first.

    The recogniser sees no depth or place. So a variant that agrees with a description comes before any that does not.
    """
    vocabulary = generator.info.vocabulary.choosing({})
    generator.info = replace(generator.info, vocabulary=vocabulary)
    columns = {word: column for column, word in enumerate(judges.words)}
    contested = {
        gloss: variants for gloss, variants in vocabulary.by_gloss.items() if len(variants) > 1 and gloss in columns
    }
    if not contested:
        return {}
    candidates = [
        SignSpec(gloss, variant=index + 1) for gloss, variants in contested.items() for index in range(len(variants))
    ]
    scores = np.zeros(len(vocabulary.variants))
    for seed in ORDER_SEEDS:
        sentences = random_sentences(candidates, length=8, seed=seed)
        motions = delivered(generator, sentences, seed)
        hands = per_sign(motions, [hands_from_front(motion, generator.info.skeleton) for motion in motions])
        specs = (spec for sentence in sentences for spec in sentence)
        for spec, row in zip(specs, judges.recogniser.log_probabilities(hands).numpy(), strict=True):
            scores[contested[spec.gloss][spec.variant - 1]] += row[columns[spec.gloss]]

    def rank(variant: int) -> tuple[bool, float]:
        return vocabulary.variants[variant].origin == RECORDED, -scores[variant]

    return {gloss: sorted(variants, key=rank) for gloss, variants in contested.items()}


def _read_preferences(path: Path, info: ModelInfo) -> dict[str, int | None]:
    """Return the number of each listed gloss's preferred variant, or None if the gloss is to be spelled.

    Each row has a gloss, then a take's name or 'spell', then any remark. The take may be another gloss's.
    """
    vocabulary = info.vocabulary
    by_source = {variant.source: number for number, variant in enumerate(vocabulary.variants) if number}
    preferred: dict[str, int | None] = {}
    for line, cells in read_rows(path):
        gloss, take = (*cells, "")[:2]
        if (gloss.lower(), take.lower()) == ("gloss", "take"):
            continue
        if len(gloss.split()) != 1 or (take not in by_source and take.lower() != SPELL):
            example = next(iter(by_source))
            raise GlosError(
                f"{path} line {line} needs a gloss, then '{SPELL}' or one of the model's takes, such as {example}."
            )
        (gloss,) = read_glosses(gloss)
        can_be_spelled = gloss in vocabulary.trained and not info.language.is_letter(gloss)
        if gloss_fault((gloss,)) or (take not in by_source and not can_be_spelled):
            raise GlosError(
                f"{path} line {line}: '{gloss}' cannot be given that. Check its spelling, or remove the row."
            )
        preferred[gloss] = by_source.get(take)
    return preferred
