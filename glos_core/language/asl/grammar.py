"""English grammar to ASL's: clauses are reordered, given their tense, and stripped of what ASL does not sign."""

from dataclasses import replace

from .clauses import question_phrase_length, split_clauses
from .order import active_voice, owner_first, time_first
from .tables import MOTION_VERBS, WEATHER_AND_TIME
from .tagging import EDGE, NAME, NUMBER, Word, word_at
from .tense import Tense


def in_asl_order(phrases: list[list[Word]], questions: list[bool]) -> list[list[Word]]:
    """Each phrase of a sentence, with time first and a direct question's wh-phrase last."""
    tense, ordered = Tense(), []
    for phrase, question in zip(phrases, questions, strict=True):
        phrase = [replace(word, glosses=()) if _is_left_out(phrase, at) else word for at, word in enumerate(phrase)]
        asked = _moving_question_words(phrase) if question else 0
        clauses = [time_first(active_voice(owner_first(clause))) for clause in split_clauses(phrase[asked:])]
        ordered.append([word for clause in clauses for word in _not_yet(tense.marked(clause))] + phrase[:asked])
    return ordered


def _moving_question_words(phrase: list[Word]) -> int:
    """How many words move to the question's end. None do in 'When you come, will you call?' or 'How are you?'."""
    length = question_phrase_length(phrase)
    greeting = [word.lemma for word in phrase[:3]] == ["how", "be", "you"]
    return length if word_at(phrase, length).is_a("V") and not greeting else 0


def _not_yet(clause: list[Word]) -> list[Word]:
    position = next((at for at, word in enumerate(clause) if word.lower == "not" and word.glosses is None), None)
    if position is None or clause[-1].lower != "yet" or clause[-1].glosses is not None:
        return clause
    return [*clause[:position], replace(clause[position], glosses=("NOT-YET",)), *clause[position + 1 : -1]]


def _is_left_out(words: list[Word], position: int) -> bool:
    word, before, after = words[position], word_at(words, position - 1), word_at(words, position + 1)
    if word.glosses is not None or word.tag == NAME:
        return False
    if word.lower in ("a", "an", "the"):
        is_letter = word.text == "A" and (
            (len(after.text) == 1 and after.text.isalpha()) or (position > 0 and not after.text.isupper())
        )
        return after is not EDGE and not is_letter
    if word.lower in ("so", "well", "um", "uh", "oh") and position == 0:  # a filler
        return after is EDGE or after.is_a("PNP", "EX0")
    if word.lower == "it":  # 'it is raining', 'what time is it'
        return "be" in (before.lemma, after.lemma) and any(other.lemma in WEATHER_AND_TIME for other in words)
    if word.lower == "to":
        lemmas = {earlier.lemma for earlier in words[max(position - 3, 0) : position]}
        moves = bool(lemmas & MOTION_VERBS) and "from" not in lemmas
        return before.tag != NUMBER and (word.tag == "TO0" or after.is_a("VV") or moves)
    return word.is_a("VB", "POS", "CJT") or word.lower in ("of", "at", "'s")
