"""The parts of an English sentence: phrases, clauses, and each clause's subject and verbs."""

import unicodedata
from dataclasses import dataclass

from .tables import MONTHS, QUESTION_WORDS, SUBJECTS
from .tagging import NAME, NUMBER, Word, word_at

AUXILIARIES = ("VB", "VD", "VH", "VM")
NOUN_PHRASE = ("AT0", "DPS", "DT0", "AJ", "NN", "NP0", "PNP", "PNI", "POS", "ORD", "CRD", NUMBER, NAME)


@dataclass(frozen=True)
class Verbs:
    """Positions in a clause: its first run of verbs, such as 'has', 'been', 'told', and their subject."""

    chain: list[int]
    subject: range


def split_phrases(words: list[Word]) -> list[list[Word]]:
    """A sentence's phrases, cut at commas and the like. Other punctuation is dropped."""
    phrases: list[list[Word]] = [[]]
    for position, word in enumerate(words):
        in_date = word_at(words, position - 2).lower in MONTHS and word_at(words, position + 1).tag == NUMBER
        if word.glosses is None and word.text in (",", ";", ":", "(", ")", "-"):
            if not in_date:
                phrases.append([])
        elif word.glosses is not None or not _is_punctuation(word.text):
            phrases[-1].append(word)
    return [phrase for phrase in phrases if phrase]


def _is_punctuation(token: str) -> bool:
    return token != "@" and all(c == "|" or unicodedata.category(c).startswith("P") for c in token)


def split_clauses(phrase: list[Word]) -> list[list[Word]]:
    """A phrase's clauses. A conjunction between two verbs stands alone, so that nothing moves across it."""
    verbs = [position for position, word in enumerate(phrase) if word.is_a("V")] or [0]
    clauses: list[list[Word]] = [[]]
    for position, word in enumerate(phrase):
        inside = verbs[0] < position < verbs[-1]
        if word.is_a("CJ", "AVQ", "PNQ", "DTQ") and (position == 0 or inside):
            clauses += [[word], []]
            continue
        inverted = word_at(phrase, position - 1).is_a(*AUXILIARIES, "XX0")
        resumes = word.is_a("VBD", "VBZ") and word_at(phrase, position - 1).is_a("VV")
        if inside and (resumes or (word.lower in SUBJECTS - {"it", "you"} and not inverted)):
            clauses.append([])  # 'I think he left', 'the book I read was sold'
        clauses[-1].append(word)
    return [clause for clause in clauses if clause]


def run_end(words: list[Word], start: int, *tags: str) -> int:
    """Where the run of such words from `start` ends."""
    while word_at(words, start).is_a(*tags):
        start += 1
    return start


def find_verbs(clause: list[Word]) -> Verbs:
    first = next((position for position, word in enumerate(clause) if word.is_a("V")), None)
    if first is None:
        return Verbs([], range(0))
    end = first
    while word_at(clause, end - 1).is_a("AV0", "XX0"):
        end -= 1
    start = end
    while word_at(clause, start - 1).is_a(*NOUN_PHRASE, "PRF", "CJC"):
        start -= 1
    chain, position = [first], run_end(clause, first + 1, "XX0")
    if start == end and clause[first].is_a(*AUXILIARIES):  # a question: 'did your mother call'
        start, end = position, run_end(clause, position, *NOUN_PHRASE)
        position = end
    while clause[chain[-1]].is_a(*AUXILIARIES):
        position = run_end(clause, position, "XX0", "AV0")
        if not word_at(clause, position).is_a("V"):
            break
        chain.append(position)
        position += 1
    return Verbs(chain, range(start, end))


def question_phrase_length(phrase: list[Word]) -> int:
    """'what' is 1; 'to whom', 'what time' and 'how old' are 2; 'how many books' is 3."""
    start = int(word_at(phrase, 0).is_a("PR", "TO0"))
    asked = word_at(phrase, start).lower
    if asked not in QUESTION_WORDS:
        return 0
    length = start + 1 + (asked == "how" and word_at(phrase, start + 1).is_a("AJ", "AV0", "DT0"))
    if asked in ("what", "which", "whose") or word_at(phrase, start + 1).lower in ("many", "much"):
        length = run_end(phrase, length, "NN", "AJ", "PRF", NUMBER)
    return length


def asks(phrase: list[Word]) -> bool:
    """Whether the phrase has the form of a question: 'where is', 'how many ... do', 'are you'."""
    length = question_phrase_length(phrase)
    verb, after = word_at(phrase, length), word_at(phrase, run_end(phrase, length + 1, "XX0"))
    command = verb.lower in ("do", "have") and after.lower == "it"
    return verb.is_a(*AUXILIARIES) and (length > 0 or (after.lower in SUBJECTS and not command))


def asks_wh(phrase: list[Word]) -> bool:
    """Whether a question asks who, what or the like. 'Do you know where he is?' wants a yes or a no."""
    return not word_at(phrase, 0).is_a(*AUXILIARIES) and any(
        word.lemma.partition(" ")[0] in QUESTION_WORDS for word in phrase
    )
