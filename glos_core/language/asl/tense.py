"""English tense as ASL's markers: WILL, FINISH for what is done, and PAST for past states and what did not happen."""

from dataclasses import replace

from .clauses import Verbs, find_verbs
from .order import TIME
from .tables import (
    AFTER_AUXILIARY,
    GUESSED_VERBS,
    NEGATIVES,
    SAYS_WHEN,
    STATES,
    STATIVE_PARTICIPLES,
    SUBJECTS,
    TIME_UNITS,
)
from .tagging import Word, word_at

PAST_TAGS = ("VVD", "VBD", "VDD", "VHD")


class Tense:
    """Follows one sentence's clauses, and marks a time only where it changes."""

    def __init__(self) -> None:
        self._past = self._dated = False
        self._joined_by = ""

    def marked(self, clause: list[Word]) -> list[Word]:
        """The clause with its marker, and with 'do' and 'have' left out where they only serve another verb."""
        verbs = find_verbs(clause)
        self._dated |= any(word.tag == TIME or word.lower in SAYS_WHEN for word in clause)
        if not verbs.chain:
            self._joined_by = clause[-1].lower
            return clause
        words = [_as_asl(clause, position, verbs) for position in range(len(clause))]
        past, first = _is_past(clause, verbs), clause[verbs.chain[0]]
        if self._dated or self._joined_by == "if":
            self._past = past and self._joined_by != "if"
        elif past and not self._past:
            self._past = True
            done = _is_completed_act(clause, verbs)
            words.insert(verbs.chain[-1] if done else 0, _marker("FINISH" if done else "PAST"))
        elif self._past and not past and first.tag[-1] in "BZ" and self._joined_by in ("and", "but") and verbs.subject:
            self._past = False
            words.insert(0, _marker("NOW"))
        self._dated, self._joined_by = False, ""
        return words


def _marker(gloss: str) -> Word:
    return Word("", "", "TENSE", (gloss,))


def _is_past(clause: list[Word], verbs: Verbs) -> bool:
    chain = [clause[position] for position in verbs.chain]
    first, main = chain[0], chain[-1]
    perfect = any(verb.is_a("VH") for verb in chain[:-1]) and main.lower != "got" and not main.tag.endswith("G")
    lasting = any(word.lower == "since" or word.lemma in TIME_UNITS for word in clause) and any(
        word.lower in ("for", "since") for word in clause
    )
    if first.is_a("VM"):
        could_not = first.lower.startswith("could not") and verbs.subject.stop <= verbs.chain[0]
        return (perfect and first.lemma != "will") or could_not or first.lower == "had to"
    return first.is_a(*PAST_TAGS) or (perfect and main.lemma != "be" and not lasting)


def _is_completed_act(clause: list[Word], verbs: Verbs) -> bool:
    first, main = clause[verbs.chain[0]], clause[verbs.chain[-1]]
    negated = any(word.is_a("XX0") or {word.lemma, word.lower} & NEGATIVES for word in clause)
    state = main.lemma in STATES or (first.lemma == "be" and main.lower in STATIVE_PARTICIPLES)
    return not (negated or state or first.is_a("VM") or main.lemma == "finish")


def _as_asl(clause: list[Word], position: int, verbs: Verbs) -> Word:
    word, after = clause[position], word_at(clause, position + 1)
    if word.glosses is not None:
        return word
    serves = position in verbs.chain[:-1] or (word.is_a("VH") and after.is_a("VVN", "VBN"))
    asks = verbs.chain == [position] and verbs.subject.start > position and word.lower != "do"
    stands_in = word.is_a("VD") and (asks or after.is_a("XX0") or after.lower in SUBJECTS - {"it"})
    if stands_in or (serves and word.is_a("VD", "VH")):
        return replace(word, glosses=())
    if word.lower == "going" and after.tag == "TO0":
        return replace(word, glosses=("PLAN",) if clause[verbs.chain[0]].is_a("VBD") else ("WILL",))
    if word.lower == "may" and word.is_a("VM"):
        addressed = word_at(clause, position - 1).lower == "you" and clause[verbs.chain[-1]].lemma not in GUESSED_VERBS
        return replace(word, glosses=("CAN",) if addressed or after.lower in SUBJECTS else ("MAYBE",))
    if position == verbs.chain[-1] and len(verbs.chain) > 1:
        auxiliary = clause[verbs.chain[-2]].lemma
        if glosses := AFTER_AUXILIARY.get(f"{auxiliary} {word.lower}"):
            return replace(word, glosses=glosses)
    if word.lower == "would" and word_at(clause, position + 1 + after.is_a("XX0")).is_a("VH"):
        return replace(word, glosses=("fs-WOULD",))  # WILL would promise what never happened
    return word
