"""A model's typed glosses as signs, with the words that they stand for and the marks that their form implies."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from ...errors import GlosError
from ...motion.spec import (
    BROW_MARKS,
    CONDITION,
    NEGATION,
    PHRASE_END,
    QUESTION_MARKS,
    RHETORICAL,
    SPELLING_PREFIX,
    TOPIC,
    WH,
    YES_NO,
    Sentence,
    SignSpec,
)
from ..asl.meanings import is_named_for
from ..glosses import question_mark, read_typed
from .prompt import LONGEST_ANSWER
from .source import Source, is_number

CONDITION_SIGNS = ("IF", "SUPPOSE")
BEFORE_CONDITION = ("AND", "BUT", "EXCEPT", "ONLY", "NO-MATTER")
NO_ANSWER, UNKNOWN_SIGN, WRONG_LENGTH = "no answer", "an unknown sign", "too long or too short"

Phrase = list[SignSpec]


class Rejected(Exception):
    """An answer cannot be used. The message says why, in a few words that do not quote it."""


def read_answer(answer: str, source: Source) -> list[Sentence]:
    if len(answer) > LONGEST_ANSWER:
        raise Rejected(WRONG_LENGTH)
    try:
        typed_sentences = read_typed(answer, source.lexicon.language)
    except GlosError:
        raise Rejected(UNKNOWN_SIGN) from None
    if not typed_sentences:
        raise Rejected(NO_ANSWER)
    typed = [_known(sign, source) for sentence in typed_sentences for sign in sentence]
    places = _places_in_draft(typed, source)
    signs = [_explained(sign, place, source) for sign, place in zip(typed, places, strict=True)]
    # A pause inside a number belongs to that number, and ends no phrase.
    is_inside_number = [*(_is_one_number(first, second, source) for first, second in pairwise(places)), False]
    remaining = zip(typed, signs, is_inside_number, strict=True)
    sentences = []
    for typed_sentence in typed_sentences:
        phrases: list[Phrase] = [[]]
        for typed_sign, sign, is_inside in islice(remaining, len(typed_sentence)):
            if _opens_condition(sign, phrases[-1], source):
                phrases.append([])
            phrases[-1].append(sign if is_inside else _without_pause(sign))
            if PHRASE_END in typed_sign.marks and not is_inside:
                phrases.append([])
        is_asked = has_mark(typed_sentence, *QUESTION_MARKS)
        if typed_sentence is typed_sentences[-1] and "?" not in answer:
            is_asked = has_mark(source.signs[-1:], *QUESTION_MARKS)
        is_last = typed_sentence is typed_sentences[-1]
        sentences.append(_marked([phrase for phrase in phrases if phrase], is_asked, is_last, source))
    return sentences


def has_mark(signs: Sequence[SignSpec], *marks: str) -> bool:
    return any(mark in sign.marks for sign in signs for mark in marks)


def _known(sign: SignSpec, source: Source) -> SignSpec:
    """The sign as the model of motion has it. A gloss without a sign is spelled only if the draft spells it too."""
    lexicon = source.lexicon
    resolved = lexicon.resolved(sign)
    is_drafted = any(resolved.gloss == drafted.gloss for drafted in source.signs)
    if lexicon.fault(resolved) or not (is_drafted or sign.spelled or lexicon.has_word_sign(resolved.gloss)):
        raise Rejected(UNKNOWN_SIGN)
    return resolved


def _places_in_draft(signs: Sequence[SignSpec], source: Source) -> list[int | None]:
    """For each sign, the position of the draft's first sign of that gloss that no earlier one has taken."""
    free: dict[str, list[int]] = {}
    for place, drafted in enumerate(source.signs):
        free.setdefault(drafted.gloss, []).append(place)
    return [free[sign.gloss].pop(0) if free.get(sign.gloss) else None for sign in signs]


def _explained(sign: SignSpec, place: int | None, source: Source) -> SignSpec:
    """A sign that the draft has keeps all that the draft knows of it. One that no word leads to is doubtful."""
    if place is not None:
        return replace(source.signs[place], variant=sign.variant, ends_sentence=False)
    words = source.candidates.get(sign.gloss) or source.spellings.get(sign.gloss, "")
    drafted = " ".join(drafted.typed() for drafted in source.signs if words and drafted.words == words)
    return SignSpec(
        sign.gloss,
        variant=sign.variant,
        words=words,
        substituted=bool(words) and not is_named_for(sign.gloss.removeprefix(SPELLING_PREFIX), words.lower()),
        doubtful=not words and sign.gloss not in source.candidates,
        other_senses=(drafted,) if drafted else (),
    )


def _is_one_number(first: int | None, second: int | None, source: Source) -> bool:
    """Whether these positions in the draft are neighbours within one number."""
    if first is None or second != first + 1:
        return False
    pair = source.signs[first : first + 2]
    return pair[0].words == pair[1].words and all(is_number(sign.gloss) for sign in pair)


def _without_pause(sign: SignSpec) -> SignSpec:
    return replace(sign, marks=tuple(mark for mark in sign.marks if mark != PHRASE_END))


def _opens_condition(sign: SignSpec, phrase_so_far: Phrase, source: Source) -> bool:
    """An IF within a phrase opens a new one, unless the draft has no condition and so it means 'whether'."""
    is_within = bool(phrase_so_far) and phrase_so_far[-1].gloss not in BEFORE_CONDITION
    return sign.gloss in CONDITION_SIGNS and is_within and has_mark(source.signs, CONDITION)


def _marked(phrases: Sequence[Phrase], is_asked: bool, is_last_sentence: bool, source: Source) -> Sentence:
    """One sentence from phrases whose signs still have the draft's marks."""
    language, signs = source.lexicon.language, []
    asked = [sign for phrase in phrases if not _is_condition(phrase, source) for sign in phrase]
    question = question_mark(asked, language) if is_asked else None
    if question == WH and has_mark(source.signs, YES_NO) and not has_mark(source.signs, WH):
        question = YES_NO  # 'Do you know where he is?'
    if question == WH and not is_last_sentence and not has_mark(source.signs, *QUESTION_MARKS):
        question = RHETORICAL
    for phrase, brows in zip(phrases, _brows(phrases, question, source), strict=True):
        negatives = [at for at, sign in enumerate(phrase) if language.is_negative(sign.gloss)]
        # The head shakes from a negative sign to its phrase's end, or over all of a phrase that ends with it.
        shake_start = 0 if negatives[:1] == [len(phrase) - 1] else min(negatives, default=len(phrase))
        for at, sign in enumerate(phrase):
            marks = [brows] if brows else []
            if at >= shake_start:
                marks.append(NEGATION)
            if at == len(phrase) - 1 or PHRASE_END in sign.marks:
                marks.append(PHRASE_END)
            signs.append(replace(sign, marks=tuple(marks)))
    return [*signs[:-1], replace(signs[-1], ends_sentence=True)]


def _is_condition(phrase: Phrase, source: Source) -> bool:
    opening = next((sign.gloss for sign in phrase if sign.gloss not in BEFORE_CONDITION), "")
    return opening in CONDITION_SIGNS or _drafted_brows(phrase, source) == {CONDITION}


def _drafted_brows(phrase: Phrase, source: Source) -> set[str | None]:
    """The brows that the draft has over those of the phrase's signs that it shares. None stands for level brows."""
    drafted = {sign.gloss for sign in source.signs}
    shared = (sign for sign in phrase if sign.gloss in drafted)
    return {next((mark for mark in sign.marks if mark in BROW_MARKS), None) for sign in shared}


def _brows(phrases: Sequence[Phrase], question: str | None, source: Source) -> Iterator[str | None]:
    """Each phrase's mark. Typed glosses cannot show a topic, a 'when' clause or a tag question, so the draft does."""
    for phrase in phrases:
        is_last, drafted = phrase is phrases[-1], _drafted_brows(phrase, source)
        if _is_condition(phrase, source) and not (question and len(phrases) == 1):
            yield CONDITION
        elif is_last:
            yield question
        elif drafted in ({TOPIC}, {RHETORICAL}) or (question and drafted == {None}):
            yield drafted.pop()
        elif not question and len(phrase) == 1 and phrase[0].gloss in source.lexicon.language.question_signs:
            yield RHETORICAL
        else:
            yield question
