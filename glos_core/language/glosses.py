"""Glosses, and reading them as a person types them."""

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..errors import GlosError
from ..motion.marks import NEGATION, PHRASE_END, QUESTION_SIGNS, WH, YES_NO, is_negative
from ..motion.motion import SPELLING_PREFIX
from .text import clean_text, spellable


@dataclass(frozen=True)
class Gloss:
    """`name` is HELLO, THANK-YOU or fs-ANA; `variant` counts a sign's variants from 0. The rest is as in `Sign`."""

    name: str
    words: str = ""
    substituted: bool = False
    marks: tuple[str, ...] = ()
    variant: int = 0
    length: float = 1
    pause: float = 0
    tokens: str = ""


Sentence = list[Gloss]


class _AnySign:
    def __contains__(self, gloss: object) -> bool:
        return "#" not in str(gloss)


ANY_SIGN = _AnySign()  # a vocabulary that leaves nothing to be spelled


def as_words(glosses: Iterable[str]) -> str:
    """For a text encoder."""
    return " ".join(glosses).replace("-", " ").lower()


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
    text = clean_text(text)
    if number := re.search(r"(?<!\S)[^\s#]*\d[.,:/]\d\S*", text):
        raise GlosError(f"'{number[0]}' is not a gloss: type its signs, as in THREE POINT FIVE.")
    sentences = []
    for body, ending in re.findall(r"([^.?!\n]+)([.?!]*)", text):
        phrases = [[read_gloss(typed, signs) for typed in phrase.split()] for phrase in body.split(",")]
        if sentence := marked(phrases, [question_mark(own) * ("?" in ending) for own in phrases]):
            sentences.append(sentence)
    return sentences


def planned_sentences(plan: Iterable[Mapping[str, Any]], signs: Container[str]) -> list[Sentence]:
    """From a request's `signs`."""
    sentences: list[Sentence] = [[]]
    for sign in plan:
        gloss = read_gloss(clean_text(sign["gloss"]).strip(), signs)
        given = {key: sign[key] for key in ("words", "substituted", "length", "pause", "tokens") if key in sign}
        variant = gloss.variant or sign.get("variant", 1) - 1
        sentences[-1].append(replace(gloss, **given, marks=tuple(sign.get("marks", ())), variant=variant))
        sentences += [[]] if sign.get("ends_sentence") else []
    return [sentence for sentence in sentences if sentence]


def question_mark(phrase: list[Gloss]) -> str:
    """What the face would say, if these glosses were a question."""
    return WH if any(gloss.name in QUESTION_SIGNS for gloss in phrase) else YES_NO


def marked(phrases: list[list[Gloss]], questions: list[str]) -> Sentence:
    """Join a sentence's phrases, each WH, YES_NO or "". The head shakes over a negative and the next sign."""
    sentence = []
    for phrase, question in zip(phrases, questions, strict=True):
        for position, gloss in enumerate(phrase):
            negated = any(is_negative(own.name) for own in phrase[max(position - 1, 0) : position + 1])
            ends = position == len(phrase) - 1 or PHRASE_END in gloss.marks
            sentence.append(
                replace(gloss, marks=tuple(filter(None, (question, NEGATION * negated, PHRASE_END * ends))))
            )
    return sentence


def written(sentence: Sentence) -> str:
    return " ".join(gloss.name + (f"#{gloss.variant + 1}" if gloss.variant else "") for gloss in sentence)
