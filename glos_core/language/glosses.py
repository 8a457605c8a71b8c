"""Glosses, and reading them as a person types them."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace

from ..motion.motion import SPELLING_PREFIX
from .text import clean_text, spellable

# What the face and head say over a sign.
YES_NO, WH, NEGATION, PHRASE_END = "yes-no", "wh", "negation", "phrase-end"
QUESTION_SIGNS = frozenset({"WHO", "WHAT", "WHEN", "WHERE", "WHY", "WHICH", "HOW"})
NEGATIVE_SIGNS = frozenset({"NOT", "NO", "NONE", "NEVER", "NOTHING", "CANNOT", "DON'T-WANT", "NOT-YET"})


@dataclass(frozen=True)
class Gloss:
    """`name` is HELLO, THANK-YOU or fs-ANA; `variant` counts a sign's variants from 0. The rest is as in `Sign`."""

    name: str
    words: str = ""
    substituted: bool = False
    marks: tuple[str, ...] = ()
    variant: int = 0


Sentence = list[Gloss]


def spelled(word: str) -> str:
    return SPELLING_PREFIX + spellable(word)


def read_gloss(typed: str, signs: Container[str]) -> Gloss:
    """HELLO, hello#2 for its second variant, or fs-Ana. A gloss with no sign is spelled."""
    if typed.lower().startswith(SPELLING_PREFIX):
        return Gloss(spelled(typed[len(SPELLING_PREFIX) :]), typed)
    name, variant = typed.upper(), 0
    if name not in signs and (numbered := re.fullmatch(r"(.+)#([1-9][0-9]?)", name)):
        name, variant = numbered[1], int(numbered[2]) - 1
    return Gloss(name, typed, variant=variant) if name in signs else Gloss(spelled(name), typed)


def read_sentences(text: str, signs: Container[str]) -> list[Sentence]:
    """Typed glosses. A full stop, a question mark or a line's end closes a sentence, and a comma a phrase."""
    sentences = []
    for body, ending in re.findall(r"([^.?!\n]+)([.?!]*)", clean_text(text)):
        phrases = [[read_gloss(typed, signs) for typed in phrase.split()] for phrase in body.split(",")]
        if sentence := marked(phrases, questions=["?" in ending] * len(phrases)):
            sentences.append(sentence)
    return sentences


def marked(phrases: list[list[Gloss]], questions: list[bool]) -> Sentence:
    """Join a sentence's phrases, with the marks of the face. The head shakes over a negative and the sign after it."""
    sentence = []
    for phrase, question in zip(phrases, questions, strict=True):
        names = [gloss.name for gloss in phrase]
        asks_wh = any(name in QUESTION_SIGNS for name in names[:1] + names[-3:])
        for position, gloss in enumerate(phrase):
            marks = {
                WH if asks_wh else YES_NO: question,
                NEGATION: gloss.name in NEGATIVE_SIGNS or (position > 0 and names[position - 1] in NEGATIVE_SIGNS),
                PHRASE_END: position == len(phrase) - 1 or PHRASE_END in gloss.marks,
            }
            sentence.append(replace(gloss, marks=tuple(mark for mark, holds in marks.items() if holds)))
    return sentence


def written(sentence: Sentence) -> str:
    return " ".join(gloss.name + (f"#{gloss.variant + 1}" if gloss.variant else "") for gloss in sentence)
