"""How ASL joins clauses and lists: conditions first, reasons after WHY, pauses for 'and', and who spoke before what."""

from ...motion.spec import CONDITION, NEGATION, RHETORICAL, TOPIC
from ..english.tables import TIME_UNITS
from .draft import Draft, clause_of, conjuncts, is_clause, is_main, is_signed
from .words import Word, attach, word_at

CONDITIONS = ("if", "unless", "when", "whenever", "once", "after", "before")
ASKS_WHETHER = ("know", "ask", "see", "wonder", "check", "sure", "tell", "decide", "doubt", "remember", "find", "mind")
AVOIDING = ("avoid", "stop", "quit", "prevent", "forbid", "prohibit", "ban", "limit", "reduce", "skip")
QUANTIFIERS = ("all", "both", "every", "everyone", "some", "someone", "something", "any", "anyone", "only")
LONGEST_LEAP = 12  # words
LONGEST_REPORT = 8  # words, of 'she said softly'


def join_clauses(draft: Draft) -> None:
    for word in (word for word in draft.words if not word.is_from_glossary):
        if word.relation == "cc" and word.lower == "and" and word.head and word.glosses == ("AND",):
            _pause_for_and(word, word.head, draft)
        elif word.relation == "cc" and word.glosses == ("BUT",) and (at := draft.order.index(word)):
            draft.order[at - 1].ends_phrase = True
        elif word.glosses == ("BECAUSE",) and word.head:
            _give_reason(word, word.head, draft)
        elif word.glosses in (("IF",), ("WHEN",)) and word.head and (clause := word.dependent("advcl", "ccomp", "acl")):
            attach(clause, word.head, "advcl")  # in the tree, 'as soon as' heads its own clause
            attach(word, clause, "mark")
    for clause in draft.clauses:
        if clause.relation == "acl" and clause.has("if"):  # of one choice among several, so it stays beside that
            draft.set_apart(draft.span(clause), CONDITION)
        elif clause.head and clause.relation == "advcl":
            _inverted_as_if(clause, draft)
            _condition_first(clause, clause_of(clause.head), draft)
        if (
            (link := clause.dependent("mark"))
            and link.lower == "that"
            and clause.head
            and clause.head.has("so", "such")
        ):
            link.ends_phrase = True  # 'so hungry that'
    for word in draft.words:  # 'in case of fire'
        if word.glosses and word.glosses[0] == "IF" and CONDITION not in word.marks and word.relation != "mark":
            noun = word if word.tag == "NOUN" else word.head
            if noun and noun.head and not is_clause(noun):
                _condition_first(noun, clause_of(noun), draft)


def _pause_for_and(link: Word, conjunct: Word, draft: Draft) -> None:
    """A pause joins clauses and the items of a list. AND stays between numbers, and between two names."""
    first = conjunct.head or conjunct
    is_pair_of_names = first.is_name and conjunct.is_name and len(list(conjuncts(first))) == 1
    is_counted = conjunct.is_number or (first.has("between") and not is_clause(conjunct))
    # After a negated verb, a pause would settle whether the next is negated too, which the English leaves open.
    is_open = first.has("not", "never") and conjunct.form == "VB" and not conjunct.dependents("nsubj", "aux")
    # After a pause, the last of 'avoid alcohol and driving' would read as a command.
    is_avoided = first.relation in ("obj", "xcomp") and bool(first.head and first.head.lemma in AVOIDING)
    if not (is_pair_of_names or is_counted or is_open or is_avoided):
        link.glosses, link.ends_phrase = (), True


def _give_reason(link: Word, reason: Word, draft: Draft) -> None:
    """'X because Y' is X, WHY with raised brows, Y. A reason that comes first, or that is denied, keeps BECAUSE."""
    before = draft.order[: draft.order.index(link)]
    follows_claim = reason.head and reason.head.precedes(link) and is_signed(before) and is_main(clause_of(reason.head))
    is_qualified = bool(before) and before[-1].lower in ("not", "just", "only")
    if follows_claim and not is_qualified and "?" not in draft.words[-1].text and "WHY" in draft.signs:
        link.glosses = ("WHY",)
        link.marks.clear()
        draft.set_apart([link], RHETORICAL)


def _inverted_as_if(clause: Word, draft: Draft) -> None:
    """'Had I known' and 'should you need help' are conditions."""
    auxiliary, subject = clause.dependent("aux", "cop"), clause.dependent("nsubj")
    if auxiliary and subject and auxiliary.precedes(subject) and auxiliary.lower in ("had", "should", "were"):
        auxiliary.glosses = ("IF",)
        draft.move_before([auxiliary], draft.span(subject)[0])


def _condition_first(clause: Word, main: Word, draft: Draft) -> None:
    """A condition or a 'when' clause comes before what depends on it, with raised brows."""
    words = draft.span(clause)
    opening = [word for word in words[:4] if word.precedes(clause) and word.tag not in ("NOUN", "ADJ", "VERB")]
    link = next(
        (word for word in words[:4] if word.glosses and "IF" in word.glosses[:2] and word.lower != "unless"), None
    )
    link = link or next((word for word in opening if word.lower in CONDITIONS or word.glosses == ("WHEN",)), None)
    if not link:
        if clause.has("to") and clause.precedes(main) and is_main(main):  # 'To open it, press here'
            draft.set_apart(words, TOPIC)
        return
    if (
        link.lower == "if"
        and main.lemma in ASKS_WHETHER
        and main.precedes(clause)
        and not main.dependents("obj", "iobj")
    ):
        return
    if link.lower == "if" and clause.precedes(link):
        return  # 'to see if'
    if any(word.lower in ("as", "except") and word.precedes(link) for word in opening if word.glosses):
        return
    if link.lower == "unless" and (link.is_from_glossary or not _as_if_not(link, clause, main, draft)):
        draft.set_apart(words, CONDITION)
        return
    words = draft.span(clause)
    is_first = clause.precedes(main)
    if not is_first and _can_go_first(link, clause, main, draft):
        rest = (word for word in draft.body(main) if word not in words and not _sets_the_past(word))
        draft.move_before(words, next(rest, main))
    elif not is_first and "IF" not in (link.glosses or ()):
        return
    if link.glosses == ("WHEN",) and not (clause.has("only", "even") or link.is_from_glossary):
        link.glosses = ()
    draft.set_apart(draft.span(clause), CONDITION)


def _sets_the_past(word: Word) -> bool:
    return word.relation == "added" and word.glosses == ("PAST",)


def _can_go_first(link: Word, clause: Word, main: Word, draft: Draft) -> bool:
    """An 'if' always can. A time stays where it is if it is an afterthought, or if it would go a long way."""
    if not (is_main(main) or main.relation == "ccomp"):
        return False
    if "IF" in (link.glosses or ()):
        return True
    is_afterthought = word_at(draft.words, (link.position or 0) - 1).text == ","
    has_condition = any(CONDITION in word.marks for word in main.subtree())
    is_measured = main.lemma == "wait" or any(word.is_number and word.precedes(link) for word in clause.subtree())
    is_measured |= word_at(draft.words, (link.position or 0) - 1).lemma in TIME_UNITS  # 'an hour before you eat'
    return not (is_afterthought or has_condition or is_measured) and len(draft.body(main)) <= LONGEST_LEAP


def _as_if_not(link: Word, clause: Word, main: Word, draft: Draft) -> bool:
    """Make 'unless' IF ... NOT, if its clause is a simple one. Otherwise it stays where it is, as EXCEPT IF."""
    is_simple = not any(word.relation == "conj" or word.lower in QUANTIFIERS for word in clause.subtree())
    if not is_simple or main.dependents("conj") or any(NEGATION in word.marks for word in clause.subtree()):
        return False
    link.glosses = ("IF",)
    subject = clause.dependent("nsubj", "obl:agent")
    skipped = set(subject.subtree()) if subject and draft.order.index(subject) < draft.order.index(clause) else set()
    predicate = [word for word in draft.body(clause) if word not in skipped]
    negator = draft.add_before("", predicate[0], clause)
    negator.glosses, negator.english = ("NOT",), link.text
    for word in (negator, *predicate):
        word.marks.append(NEGATION)
    return True


def put_speaker_first(draft: Draft) -> None:
    """'"Run," she said' is IX SAY, RUN."""
    spoken = [word for word in draft.order if word.is_quoted and word.glosses]
    report = [word for word in draft.order if not word.is_quoted]
    verb = next((word for word in report if word.tag == "VERB"), None)
    if not (spoken and verb and spoken[0].precedes(verb)) or is_signed(draft.order[: draft.order.index(spoken[0])]):
        return
    if any(word.tag == "VERB" or word.tag == "INTJ" or is_clause(word) for word in spoken) and verb.dependents("nsubj"):
        report = report if len(report) <= LONGEST_REPORT else [word for word in draft.body(verb) if word in report]
        draft.move_before(report, next(word for word in draft.order if word not in report))
        draft.set_apart(report)
