"""Questions: which words are asked, under which brows, and where the wh-phrase goes."""

import re

from ...motion.spec import CONDITION, RHETORICAL, TOPIC, WH, YES_NO
from ..english.tables import QUESTION_WORDS
from .draft import Draft, clause_of, is_main, is_signed
from .words import Word

LONGEST_MOVE = 8  # signs. A wh-phrase that would go further stays first
CHOOSING = ("want", "like", "prefer", "rather")
_AUXILIARY = "am|is|are|was|were|do|does|did|have|has|had|can|could|will|would|shall|should|must"
_TAG = re.compile(
    rf", (?:(?:{_AUXILIARY}) (?:not )?(?:i|you|he|she|it|we|they|there)(?: not)?|right|ok|okay|huh|eh) \?$"
)


def split_tag(tokens: list[str]) -> tuple[list[str], Word | None]:
    """'It is cold, isn't it?' is a statement, and then the one sign RIGHT under raised brows."""
    tag = _TAG.search(" ".join(tokens[-6:]).lower())
    if not tag or len(tokens) == len(tag[0].split()):
        return tokens, None
    statement, asked = tokens[: -len(tag[0].split())], tokens[1 - len(tag[0].split()) : -1]
    is_contrast = statement[0].lower() in ("i", "we") and "you" in tag[0]  # 'I am ready, are you?' asks something new
    if is_contrast or statement[0].lower() in QUESTION_WORDS or len(statement) < 2:
        return tokens, None
    gloss = "OK" if asked[0].lower() in ("ok", "okay", "will", "would", "shall") else "RIGHT"
    return [*statement, "."], Word(" ".join(asked), glosses=(gloss,), marks=[YES_NO])


def mark_questions(draft: Draft) -> None:
    for clause, words in _questions(draft):
        asked = [word for word in words if CONDITION not in word.marks and RHETORICAL not in word.marks]
        asked = [word for word in asked if word.relation not in ("vocative", "discourse") or word.lower == "please"]
        wh_word = next((word for word in words if _asks(word, clause, draft)), None)
        choice = None if wh_word else _offer_choice(clause, words, draft)
        if wh_word:
            _move_wh_phrase(wh_word, clause, draft)
        for word in filter(None, [*(asked if is_signed(asked) else words), choice]):
            word.marks = [*(mark for mark in word.marks if mark != TOPIC), WH if wh_word or choice else YES_NO]


def _questions(draft: Draft) -> list[tuple[Word, list[Word]]]:
    """Each clause that asks, with its words. Without any final punctuation, an inverted clause asks."""
    question_mark = next((word for word in reversed(draft.words) if word.text.startswith(("?", "!?"))), None)
    if not question_mark and draft.words[-1].text[0] in '.!"':
        return []
    words = [word for word in draft.order if not question_mark or word.is_quoted == question_mark.is_quoted]
    clauses = [clause for clause in draft.clauses if clause in words]
    tops = [clause for clause in clauses if is_main(clause) or clause.head not in words]
    inverted = [clause for clause in tops if _is_inverted(clause) or clause.has(*QUESTION_WORDS)]
    if not question_mark:
        inverted = [clause for clause in inverted if _is_inverted(clause)]
    elif not inverted:
        return [(tops[-1] if tops else draft.root, words)]
    # A clause that is joined to a question is asked too.
    highest = [clause for clause in inverted if not any(above in inverted for above in clause.ancestors())]
    return [(clause, [word for word in draft.span(clause) if word in words]) for clause in highest]


def _is_inverted(clause: Word) -> bool:
    subject, auxiliary = clause.dependent("expl") or clause.dependent("nsubj"), clause.dependent("aux", "cop")
    auxiliary = auxiliary or (clause if clause.lemma == "be" else None)
    return bool(subject and auxiliary and auxiliary.precedes(subject))


def _asks(word: Word, clause: Word, draft: Draft) -> bool:
    """Whether it is the question's own wh-word, as the one in 'Do you know where he is?' is not."""
    if not QUESTION_WORDS.intersection((word.english or word.text).lower().split()) or CONDITION in word.marks:
        return False
    is_opening = all(
        other.tag in ("ADP", "CCONJ", "INTJ", "PUNCT", "ADV") for other in _before_in_clause(word, clause, draft)
    )
    is_embedded = word.head is not clause and word.relation == "obj" and word.head and word.head.relation == "xcomp"
    is_in_place = clause_of(word) is clause and not (is_embedded or _is_free(word) or _is_inverted(clause))
    return bool(word.glosses) and (is_opening or is_in_place)


def _before_in_clause(word: Word, clause: Word, draft: Draft) -> list[Word]:
    return [other for other in draft.body(clause) if other.position is not None and other.precedes(word)]


def _is_free(word: Word) -> bool:
    """As 'what' is in 'Is this what you want?'."""
    return bool(word.dependents("acl:relcl", "advcl:relcl"))


def _move_wh_phrase(wh_word: Word, clause: Word, draft: Draft) -> None:
    """To the clause's end, unless it is the subject, or the question is HOW YOU."""
    following = draft.words[wh_word.position :][:5]
    length = next((at for at, word in enumerate(following) if word.tag in ("AUX", "VERB", "PUNCT") and at), 0)
    phrase = following[:length]
    subject = clause.dependent("nsubj")
    if not phrase or not subject or subject in phrase or subject.precedes(wh_word):
        return
    rest = [word for word in draft.body(clause) if word not in phrase]
    is_greeting = wh_word is clause and wh_word.lower == "how" and subject.tag == "PRON"
    ends_in_relative = any(word.relation == "acl:relcl" for word in rest)  # it would then seem to ask about that clause
    if 0 < sum(len(word.glosses or ()) for word in rest) <= LONGEST_MOVE and not (is_greeting or ends_in_relative):
        draft.move_after(phrase, rest[-1])


def _offer_choice(clause: Word, words: list[Word], draft: Draft) -> Word | None:
    """'Tea or coffee?' ends with WHICH."""
    links = [word for word in words if word.glosses == ("OR",) and word.head and word.head.relation == "conj"]
    is_offer = clause.lemma in CHOOSING or not clause.dependents("nsubj") or bool(clause.dependents("cop"))
    if links and is_offer and not any(word.lower.startswith(("any", "some")) for word in words):
        return draft.add_after("WHICH", words[-1], clause)
    return None
