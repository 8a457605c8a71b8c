"""Sentences of glosses as a person types them, and the marks that their punctuation and their signs imply."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..errors import GlosError
from ..model.language import SignedLanguage
from ..motion.spec import (
    BROW_MARKS,
    INFLECTIONS,
    LEFT,
    MOODS,
    MOUTH_SHAPES,
    NEGATION,
    PHRASE_END,
    PLACES,
    QUESTION_MARKS,
    RIGHT,
    WH,
    YES_NO,
    Sentence,
    SignSpec,
    number_fault,
)

TYPED_MARKS = tuple(mark for mark in BROW_MARKS if mark not in QUESTION_MARKS)
_MANNERS: dict[str, dict[str, Any]] = {
    **{name: {"inflection": name} for name in INFLECTIONS},
    **{name: {"mouth": name} for name in MOUTH_SHAPES},
    **{f"as-{side}": {"role": side} for side in (LEFT, RIGHT)},
}
_PUNCTUATION = str.maketrans({"。": ".", "…": ",", "—": ",", "、": ",", ";": ","})


def read_typed(text: str, language: SignedLanguage) -> list[Sentence]:
    """As in 'HELLO , MY NAME fs-ANA . YOU DEAF#2 ?'. The glosses are not yet looked up in any vocabulary.

    A full stop, '?', '!' or a line's end closes a sentence, and a comma closes a phrase.
    """
    text = unicodedata.normalize("NFKC", text.translate(_PUNCTUATION).replace("´", "'"))
    if fault := next(filter(None, map(number_fault, text.split())), ""):
        raise GlosError(fault)
    sentences = []
    for body, ending in re.findall(r"([^.?!\n]+)([.?!]*)", text):
        phrases = [[_read_sign(word) for word in _words(phrase)] for phrase in body.split(",")]
        questions = [question_mark(phrase, language) if "?" in ending else None for phrase in phrases]
        if sentence := marked(phrases, questions, language):
            sentences.append(sentence)
    return sentences


def write_typed(signs: Iterable[SignSpec]) -> str:
    """The inverse of `read_typed`, as far as punctuation can show marks. A last full stop is left off."""
    words = []
    for sign in signs:
        words.append("+".join([sign.typed(), *_manners(sign)]))
        if sign.ends_sentence:
            words.append("?" if any(mark in QUESTION_MARKS for mark in sign.marks) else ".")
        elif PHRASE_END in sign.marks:
            words.append(",")
    return " ".join(words).removesuffix(" .")


def as_words(glosses: Iterable[str]) -> str:
    """Glosses as a text encoder reads them: 'thank you' for THANK-YOU."""
    return " ".join(glosses).replace("-", " ").lower()


def question_mark(phrase: Sequence[SignSpec], language: SignedLanguage) -> str:
    """The mark that these signs would have as a question."""
    return WH if any(sign.gloss in language.question_signs for sign in phrase) else YES_NO


def is_under_negation(phrase_so_far: Sequence[str], language: SignedLanguage) -> bool:
    """Whether the head shakes over the last of these glosses. It does over a negative sign and the next one."""
    return any(map(language.is_negative, phrase_so_far[-2:]))


def marked(
    phrases: Sequence[Sequence[SignSpec]], questions: Sequence[str | None], language: SignedLanguage
) -> Sentence:
    """One sentence from its phrases, each with its question's mark if it has one."""
    sentence = []
    for phrase, question in zip(phrases, questions, strict=True):
        for position, sign in enumerate(phrase):
            marks = [mark for mark in sign.marks if mark in TYPED_MARKS] or ([question] if question else [])
            if is_under_negation([near.gloss for near in phrase[max(position - 1, 0) : position + 1]], language):
                marks.append(NEGATION)
            if position == len(phrase) - 1 or PHRASE_END in sign.marks:
                marks.append(PHRASE_END)
            sentence.append(replace(sign, marks=tuple(marks)))
    return [*sentence[:-1], replace(sentence[-1], ends_sentence=True)] if sentence else []


def _manners(sign: SignSpec) -> list[str]:
    """What follows a gloss, each after a '+': what neither the gloss nor punctuation shows."""
    strength = "" if sign.mood_strength == 1 else f":{round(100 * sign.mood_strength)}"
    marks = (mark for mark in sign.marks if mark in TYPED_MARKS)
    manners = (*marks, sign.inflection, sign.mouth, sign.mood and sign.mood + strength, sign.role and f"as-{sign.role}")
    return list(filter(None, manners))


def _read_sign(typed: str) -> SignSpec:
    """As in WORK+continuing, GATE+topic or GO+as-left+angry:60. A manner is in lower case: corpora have '+' too."""
    gloss, _, manner = typed.rpartition("+")
    name, _, percent = manner.partition(":")
    values: dict[str, Any]
    if not gloss or not name.islower():
        sign = SignSpec.from_typed(typed)
        if "@" in sign.gloss.strip("@") and not sign.spelled:
            raise GlosError(f"'{typed[:40]}' names no place: after '@' use {', '.join(PLACES)}, as in GIVE@me>left.")
        return sign
    sign = _read_sign(gloss)
    if name in MOODS and (not percent or (percent.isdecimal() and len(percent) < 4 and int(percent) <= 100)):
        values = {"mood": name, "mood_strength": int(percent) / 100 if percent else 1}
    elif manner in TYPED_MARKS:
        values = {"marks": (*sign.marks, manner)}
    elif manner in _MANNERS:
        values = _MANNERS[manner]
    elif gloss.islower():  # all of it is in lower case, so it may be one gloss
        return SignSpec.from_typed(typed)
    else:
        choices = ", ".join([*TYPED_MARKS, *_MANNERS, *MOODS])
        raise GlosError(f"'+{manner[:20]}' cannot follow a gloss: use one of {choices}, with :0 to :100 for a mood.")
    return replace(sign, **values)


def _words(phrase: str) -> list[str]:
    """Without the quotation marks and brackets around them, and without punctuation that stands alone."""
    words = (word.strip('"“”«»') for word in phrase.split())
    return [word for word in words if not all(unicodedata.category(c).startswith("P") for c in word)]
