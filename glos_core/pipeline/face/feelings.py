"""Moods, the faces that signs of feeling carry, and the tension of an intense sign."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from ...model.language import SignedLanguage, language_table
from ...motion.motion import Motion
from ...motion.spec import INTENSE, MOODS, NEGATION, Sign
from ...space.grammar import spatial_grammar
from .curves import held, phrase_numbers
from .shapes import EXPRESSION_TABLE, Face, mixed, shape_table

Feeling = tuple[str, float]  # a mood, and its strength
HAPPY = "happy"
SMILELESS = ("sad", "angry", "afraid", "stern")
NOT_HAPPY, NO_FEELING = ("sad", 0.5), ("stern", 0.0)
NEGATION_REACH = 3  # signs after a negative one, as in NOT FEEL VERY HAPPY
FADE_SECONDS, LONGEST_GAP_SECONDS = 0.25, 1


def carried_feelings(signs: Sequence[Sign], language: SignedLanguage) -> list[Feeling | None]:
    """The face that each sign has by its meaning. A denied feeling is not shown, and denied joy is a little sad."""
    table, phrases = _feelings(language.code), phrase_numbers(signs)
    feelings = [table.get(sign.gloss) for sign in signs]
    for number, (sign, feeling) in enumerate(zip(signs, feelings, strict=True)):
        if feeling and not language.is_negative(sign.gloss):
            before = range(max(number - NEGATION_REACH, 0), number)
            is_next_last = number + 1 < len(signs) and phrases[number] not in phrases[number + 2 : number + 3]
            near = [*before, number + 1] if is_next_last else before
            glosses = (signs[other].gloss for other in near if phrases[other] == phrases[number])
            if NEGATION in sign.marks or any(map(language.is_negative, glosses)):
                feelings[number] = NOT_HAPPY if feeling[0] == HAPPY else NO_FEELING
    return feelings


def expression(motion: Motion, language: SignedLanguage, take_mood: Feeling | None) -> tuple[Face, np.ndarray]:
    """The face of the moods, and how far a recorded smile must give way to it, (frames,).

    A sign's own mood comes first, then the feeling that it carries, then the take's mood, which lasts through rests.
    A pointing sign that has none of those keeps the feeling of the sign before it, as in HATE YOU.
    """
    signs, carried = motion.signs, carried_feelings(motion.signs, language)
    strengths, has_feeling = np.zeros((len(signs), len(MOODS))), np.zeros(len(signs), bool)
    for number, sign in enumerate(signs):
        if feeling := (sign.mood, sign.mood_strength) if sign.mood else carried[number]:
            is_heightened = sign.inflection == INTENSE and not sign.mood and feeling[1]
            strengths[number, MOODS.index(feeling[0])] = 1 if is_heightened else feeling[1]
            has_feeling[number] = True
    phrases, pronouns = phrase_numbers(signs), spatial_grammar(language.code).points
    for number, (before, sign) in enumerate(pairwise(signs), 1):
        goes_on = phrases[number - 1] == phrases[number] and sign.gloss in pronouns
        if goes_on and carried[number - 1] and not (before.mood or has_feeling[number] or take_mood):
            strengths[number] = strengths[number - 1]
    is_happy = strengths[:, MOODS.index(HAPPY)] > 0
    is_unhappy = strengths[:, [MOODS.index(mood) for mood in SMILELESS]].any(1)
    is_smileless = np.isin(phrases, phrases[is_unhappy]) & ~is_happy
    is_intense = [sign.inflection == INTENSE for sign in signs]
    columns = np.column_stack([strengths, is_intense, has_feeling, is_smileless])
    *weights, overridden, smileless = held(motion, columns, FADE_SECONDS, LONGEST_GAP_SECONDS).T
    if take_mood:
        mood, strength = take_mood
        kept = 1 - (np.maximum(overridden, smileless) if mood == HAPPY else overridden)
        weights[MOODS.index(mood)] += strength * kept
        if mood in SMILELESS and strength:
            smileless = np.maximum(smileless, kept)
    faces = shape_table(EXPRESSION_TABLE)
    return mixed([faces[name] for name in (*MOODS, INTENSE)], np.stack(weights, 1)), smileless


@cache
def _feelings(code: str) -> dict[str, Feeling]:
    return {gloss: (mood, float(strength)) for gloss, (mood, strength) in language_table(code, "feelings.txt").items()}
