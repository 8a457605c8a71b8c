"""Negation: its sign, the verbs that it reaches, and how far the head shakes."""

from collections.abc import Callable
from itertools import takewhile

from ...motion.spec import NEGATION
from .draft import Draft, clause_of, conjuncts, is_clause
from .words import Word


def negate(draft: Draft, is_negative: Callable[[str], bool]) -> None:
    for word in draft.words:
        is_negator = word.relation in ("advmod", "aux", "det", "nsubj", "obj", "case", "mark", "cc:preconj")
        is_negator &= word.tag not in ("NOUN", "PROPN")  # whose paraphrase may hold a negative
        if word.head and is_negator and (word.glosses == ("WITHOUT",) or any(map(is_negative, word.glosses or ()))):
            negator = _merged(word, word.head, draft) if word.glosses == ("NOT",) else word
            if word.relation in ("nsubj", "obj") or word.glosses != ("WITHOUT",):
                _shake(negator, word.head, draft)
            if word.relation not in ("nsubj", "obj"):
                _repeat(negator, word.head, draft)


def _merged(word: Word, verb: Word, draft: Draft) -> Word:
    """Make 'not' one sign with 'can', 'yet' or its verb, where ASL has one. Return the word that now negates."""
    modal = next((child for child in verb.dependents("aux") if child.glosses and child.precedes(word)), None)
    yet = next((other for other in draft.body(clause_of(verb)) if other.lower == "yet" and word.precedes(other)), None)
    if modal and modal.glosses == ("CAN",) and "CANNOT" in draft.signs:
        return _merge(modal, word, "CANNOT")
    if modal and modal.glosses == ("ALLOW",):  # 'may not'
        word.glosses, modal.glosses = (), ("NOT", "ALLOW")
        modal.english = f"{modal.text} {word.text}"
        return modal
    if yet and not modal and "NOT-YET" in draft.signs:
        return _merge(word, yet, "NOT-YET")
    is_active = verb.tag == "VERB" and verb.has("do") and word.precedes(verb)
    is_adjacent = all(not other.glosses for other in draft.order[draft.order.index(word) : draft.order.index(verb)][1:])
    if is_adjacent and verb.glosses == ("CAN",) and "CANNOT" in draft.signs:  # 'not able to'
        return _merge(verb, word, "CANNOT")
    if is_active and is_adjacent and verb.glosses and verb.dependents("nsubj") and len(verb.glosses) == 1:
        gloss = "DON'T-NEED" if verb.glosses == ("MUST",) else f"DON'T-{verb.glosses[0]}"
        if gloss in draft.signs:
            return _merge(verb, word, gloss)
    if verb.glosses == ("MUST",):  # 'not have to' is no prohibition
        verb.glosses = ("NEED",)
    return word


def _merge(bearer: Word, other: Word, gloss: str) -> Word:
    first, second = (bearer, other) if bearer.precedes(other) else (other, bearer)
    bearer.english = f"{first.english or first.text} {second.english or second.text}"
    bearer.glosses, bearer.other_senses, bearer.doubtful, other.glosses = (gloss,), (), False, ()
    return bearer


def _shake(negator: Word, head: Word, draft: Draft) -> None:
    """From the negative sign to the end of what it negates: a clause, or else a phrase."""
    is_of_clause = is_clause(head) or any(word.relation in ("nsubj", "obj") for word in (head, head.head or head))
    reach = draft.body(clause_of(head)) if is_of_clause else draft.body(head)
    reach = [word for word in reach if word.is_quoted == negator.is_quoted or word.position is None]
    for word in reach[reach.index(negator) :] if negator in reach else [negator]:
        word.marks.append(NEGATION)


def _repeat(negator: Word, head: Word, draft: Draft) -> None:
    """'Do not A, B or C' negates each. After 'and', only a bare verb is surely reached, as in 'drink and drive'."""
    listed = [word for word in conjuncts(head) if not word.dependents("nsubj", "aux", "cop", "discourse")]
    listed = [word for word in listed if not word.has("not", "never", "no", "just", "instead", "else")]
    listed.sort(key=lambda word: word.position or 0)
    if alternatives := list(takewhile(lambda word: not word.has("and", "but", "then"), listed)):
        listed = alternatives if any(word.has("or", "nor") for word in alternatives) else listed
    links = [link for word in listed for link in word.dependents("cc")]
    if links and all(link.lower in ("or", "nor") for link in links):
        gloss = (negator.glosses or ("NOT",))[-1]
        glosses = ("NOT",) if gloss.startswith("DON'T-") else negator.glosses
        for word in listed:
            repeated = draft.add_before("", draft.body(word)[0], word)
            repeated.glosses = glosses
            if gloss != "WITHOUT":
                _shake(repeated, word, draft)
        for link in links:
            link.glosses = ()
    elif [link.lower for link in links] == ["and"] and listed[0].position == (head.position or 0) + 2:
        links[0].glosses, links[0].relation = ("AND",), "fixed"
        for word in draft.span(listed[0]):
            word.marks.append(NEGATION)
