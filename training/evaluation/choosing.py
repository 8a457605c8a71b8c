"""`glos choose`: which of a gloss's takes is its default. The recogniser only picks; it never changes a motion."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from glos_core.errors import GlosError
from glos_core.model.folder import ModelInfo
from glos_core.model.vocabulary import Vocabulary, is_letter
from glos_core.motion.spec import SignSpec
from glos_core.pipeline.generator import Generator
from glos_core.tables import read_rows

from ..importers.entry import gloss_fault, read_glosses
from ..landmarks.front_view import hands_from_front, per_sign
from .judges import Judges, read_hands
from .systems import generated, random_sentences

SPELL = "spell"


def choose_defaults(generator: Generator, signers: Path | None, preferences: Path | None, epochs: int) -> ModelInfo:
    """The model's description with new choices. Glosses that neither source speaks of keep theirs."""
    before = generator.info.vocabulary
    preferred = _read_preferences(preferences, before) if preferences else {}
    choices = _by_agreement(generator, Judges(read_hands(signers), epochs)) if signers else {}
    # A borrowed take, or a word set to be spelled, was asked for outright, and the recogniser does not undo it.
    decided = {gloss: own for gloss, own in before.choices.items() if sorted(own) != before.trained.get(gloss)}
    choices = before.choices | choices | decided
    for gloss, variant in preferred.items():
        others = [own for own in choices.get(gloss) or before.trained.get(gloss, []) if own != variant]
        choices[gloss] = [] if variant is None else [variant, *others]
    changed = {gloss: own for gloss, own in choices.items() if own != before.trained.get(gloss)}
    return replace(generator.info, vocabulary=before.choosing(changed))


def _by_agreement(generator: Generator, judges: Judges) -> dict[str, list[int]]:
    """Each gloss's variants, led by the one that other signers' recogniser finds most like that word."""
    vocabulary = generator.info.vocabulary.choosing({})
    generator.info = replace(generator.info, vocabulary=vocabulary)
    column = {word: number for number, word in enumerate(judges.words)}
    contested = {gloss: own for gloss, own in vocabulary.by_gloss.items() if len(own) > 1 and gloss in column}
    if not contested:
        return {}
    sentences = random_sentences(
        [SignSpec(name, variant=n + 1) for name, own in contested.items() for n in range(len(own))], 8, 1
    )
    motions = generated(generator, sentences, seed=1)
    signs = per_sign(motions, [hands_from_front(motion, generator.info.skeleton) for motion in motions])
    scores = judges.recogniser.log_probabilities(signs).numpy()
    glosses = [gloss for sentence in sentences for gloss in sentence]
    score = {
        contested[own.name][own.variant - 1]: row[column[own.name]] for own, row in zip(glosses, scores, strict=True)
    }
    return {
        gloss: [own[n] for n in np.argsort([-score[v] for v in own], kind="stable")] for gloss, own in contested.items()
    }


def _read_preferences(path: Path, vocabulary: Vocabulary) -> dict[str, int | None]:
    """Rows of a gloss, then a take's name or 'spell', then any remark. The take may be another gloss's."""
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
        if gloss_fault((gloss,)) or (take not in by_source and (is_letter(gloss) or gloss not in vocabulary.trained)):
            raise GlosError(
                f"{path} line {line}: '{gloss}' cannot be given that. Check its spelling, or remove the row."
            )
        preferred[gloss] = by_source.get(take)
    return preferred
