"""Time. It comes first in its clause, and is set once for a passage. FINISH is for 'have done' and 'already'."""

from ...word_tables import word_set
from ..english.tables import MONTHS
from .draft import Draft, is_main
from .words import Word

TIME_SIGNS = word_set("languages/ase/time-signs.txt")
STATES = ("verb.stative", "verb.emotion", "verb.cognition")
PRESENT_CLAUSES = 3  # in a row, after which a passage is no longer set in the past
WHEN_LINKS = (
    "at",
    "on",
    "in",
    "last",
    "next",
    "this",
)  # and not 'for', 'until' or the like, which stay with their verb


class PassageTime:
    """Whether the passage is set in the past, and how many clauses have been in the present since."""

    def __init__(self) -> None:
        self._is_past, self._present_clauses = False, 0

    def set_time(self, draft: Draft) -> None:
        has_future = has_past_state = False
        for clause in draft.clauses:
            times = [child for child in clause.children if _says_when(child)]
            time_phrases = [time for time in times if time.relation != "advcl"]
            if (is_main(clause) or clause.is_quoted) and not clause.has("only"):
                _put_first(time_phrases, clause, draft)
            _mark_perfect(clause, draft)
            for will in (word for word in clause.dependents("aux") if word.glosses == ("WILL",)):
                if (has_future or time_phrases) and not will.is_from_glossary:
                    will.glosses = ()
                has_future = True
            shares_tense = clause.relation == "conj" and not clause.dependents("nsubj", "aux", "cop")
            if not is_main(clause) or clause.is_quoted or shares_tense:
                continue
            tense, is_state = _finite_form(clause), bool(clause.dependents("cop")) or clause.kind in STATES
            if tense == "VBD":
                is_set = self._is_past and not (is_state and self._present_clauses)
                is_said = bool(time_phrases) or clause.has("never", "just", "already")
                if not (is_set or is_said or _has_time_sign(clause, draft)):
                    opening = [*draft.body(clause), *(word for time in times for word in time.subtree())]
                    draft.add_before("PAST", draft.in_order(opening)[0], clause)
                self._is_past, self._present_clauses, has_past_state = True, 0, is_state
            elif tense in ("VBP", "VBZ", "MD"):
                if has_past_state and clause.dependents("cop") and not times:  # 'I was ill, and I am well'
                    draft.add_before("NOW", draft.body(clause)[0], clause)
                self._present_clauses, has_past_state = self._present_clauses + 1, False
                self._is_past &= self._present_clauses < PRESENT_CLAUSES


def _finite_form(clause: Word) -> str:
    """'should have gone' counts as past."""
    if [(word.form, word.lemma) for word in clause.dependents("aux")][1:2] == [("VB", "have")]:
        return "MD" if clause.has("will") else "VBD"
    verb = clause.dependent("aux", "cop") or clause
    # A command, 'we split', 'I got this' and 'you had better' only look past.
    looks_past = not clause.dependents("nsubj", "expl", "csubj") or verb.lower == verb.lemma
    looks_past |= verb.lower in ("got", "had") and verb.english not in ("", verb.text) and verb.kind != "verb.motion"
    return "VB" if verb.form == "VBD" and looks_past else verb.form


def _has_time_sign(clause: Word, draft: Draft) -> bool:
    return any(gloss in TIME_SIGNS for word in draft.body(clause) for gloss in word.glosses or ())


def _says_when(word: Word) -> bool:
    """Whether a verb's dependent is a point in time, and not a length or a frequency."""
    if word.relation == "advcl":
        return word.has("when", "after", "before", "while")
    if word.relation not in ("obl", "obl:unmarked", "advmod"):
        return False
    links = word.dependents("case")
    if any(link.lower not in WHEN_LINKS for link in links) or word.has("every", "each", "all", "a", "per", "until"):
        return False
    glosses = [gloss for part in word.subtree() for gloss in part.glosses or ()]
    if "NOT" in glosses:  # 'no longer' stays with its verb
        return False
    if any(gloss in TIME_SIGNS or gloss.endswith("O'CLOCK") for gloss in glosses):
        return True
    is_year = word.is_number and word.has("in") and len(word.text) == 4 and word.text.isdigit()
    is_measure = any(part.is_number for part in word.subtree()) and word.lower not in MONTHS
    return is_year or (bool(links) and word.kind == "time" and not is_measure)


def _put_first(times: list[Word], clause: Word, draft: Draft) -> None:
    moved = [word for time in times for word in time.subtree()]
    rest = [word for word in draft.body(clause) if word not in moved]
    # A verb that only says when, as in 'starts at nine', keeps its time after it.
    if moved and any(word.glosses for word in rest):
        draft.move_before([word for word in moved if rest[0].precedes(word)], rest[0])


def _mark_perfect(clause: Word, draft: Draft) -> None:
    """'have done' is FINISH for an act that is over. A state, a stretch of time and a denial get none."""
    auxiliaries = [word for word in clause.dependents("aux") if word.lemma != "to"]
    if [word.lemma for word in auxiliaries] != ["have"] or auxiliaries[0].form not in ("VBP", "VBZ"):
        return
    lasts = any(part.has("since") or (part.has("for") and part.kind == "time") for part in clause.children)
    is_act = clause.form == "VBN" and clause.kind not in STATES and clause.lemma not in ("get", "finish")
    is_qualified = clause.has("not", "never", "already", "just", "always", "no") or clause.relation == "advcl"
    if is_act and not (lasts or is_qualified) and clause.glosses:
        draft.add_before("FINISH", clause, clause).english = auxiliaries[0].text
