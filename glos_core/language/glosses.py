"""Sentences of glosses as a person types them, and the marks that their punctuation and their signs imply."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..errors import GlosError
from ..model.language import SignedLanguage
from ..motion.spec import NEGATION, PHRASE_END, QUESTION_MARKS, WH, YES_NO, Sentence, SignSpec, number_fault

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
        phrases = [[SignSpec.from_typed(word) for word in _words(phrase)] for phrase in body.split(",")]
        questions = [question_mark(phrase, language) if "?" in ending else None for phrase in phrases]
        if sentence := marked(phrases, questions, language):
            sentences.append(sentence)
    return sentences


def write_typed(signs: Iterable[SignSpec]) -> str:
    """The inverse of `read_typed`, as far as punctuation can show marks. A last full stop is left off."""
    words = []
    for sign in signs:
        words.append(sign.typed())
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
            marks = [question] if question else []
            if is_under_negation([near.gloss for near in phrase[max(position - 1, 0) : position + 1]], language):
                marks.append(NEGATION)
            if position == len(phrase) - 1 or PHRASE_END in sign.marks:
                marks.append(PHRASE_END)
            sentence.append(replace(sign, marks=tuple(marks)))
    return [*sentence[:-1], replace(sentence[-1], ends_sentence=True)] if sentence else []


def _words(phrase: str) -> list[str]:
    """Without the quotation marks and brackets around them, and without punctuation that stands alone."""
    words = (word.strip('"“”«»') for word in phrase.split())
    return [word for word in words if not all(unicodedata.category(c).startswith("P") for c in word)]
