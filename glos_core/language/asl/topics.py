"""Who does what, in the order that ASL says it: passives, a dummy 'it', owners, and subjects that need no repeating."""

from ...motion.spec import TOPIC
from ..english.tables import STATIVE_PARTICIPLES, WEATHER_AND_TIME
from .draft import Draft, clause_of, conjuncts, is_main, is_signed
from .referents import ANIMATE
from .words import Word, attach

# After these kinds of verb, a subject is not mistaken for the one who acts.
UNDERGONE = ("verb.emotion", "verb.stative", "verb.change", "verb.body", "verb.cognition", "verb.creation")
LONGEST_TOPIC = 9  # words


def arrange_participants(draft: Draft) -> None:
    for word in draft.words:
        if word.lower == "it" and word.glosses == ("IX",) and not word.is_from_glossary:
            _point_or_not(word, draft)
        elif word.lower == "there" and word.relation == "expl" and word.head:
            _there_is(word, word.head, draft)
        elif word.relation == "nmod" and word.head and _is_owner(word, word.head):
            draft.move_before(draft.span(word), draft.span(word.head)[0] if word.head.relation != "root" else word.head)
    for clause in draft.clauses:
        _subject_first(clause, draft)
        if clause.form == "VBN" and (clause.dependents("aux:pass") or clause.dependents("obl:agent")):
            _recast_passive(clause, draft)
        elif (subject := clause.dependent("nsubj")) and is_main(clause) and subject.dependents("acl:relcl"):
            if subject.precedes(clause):  # the brows show where its relative clause ends
                draft.set_apart(draft.span(subject), TOPIC)
        elif (idea := _extraposed(clause)) and idea.has("to") and len(draft.span(idea)) <= LONGEST_TOPIC:
            topic = draft.span(idea)  # 'It is dangerous to swim here' is SWIM HERE, DANGEROUS
            draft.move_before(topic, draft.body(clause)[0])
            draft.set_apart(topic, TOPIC)


def drop_understood_pronouns(draft: Draft) -> None:
    """A subject that goes on from the clause before needs no pronoun, and nor does what it owns."""
    previous = None
    for word in draft.order:
        if word.relation == "nsubj" and word.glosses:
            goes_on = previous and previous.referent == word.referent and previous.is_quoted == word.is_quoted
            if goes_on and word.referent and word.tag == "PRON" and not (word.children or word.is_from_glossary):
                word.glosses = ()
            previous = word
        elif word.relation in ("obj", "iobj") and word.kind == "person":
            previous = None
        elif word.form == "PRP$" and word.referent and (owned := word.head) and owned.relation in ("obj", "obl"):
            is_plain = owned.kind not in ANIMATE and not owned.has("own", "not") and word.text.islower()
            if is_plain and owned.head and owned.head.subject == word.referent and len(word.glosses or ()) == 1:
                word.glosses = ()


def _point_or_not(word: Word, draft: Draft) -> None:
    """A point reads as 'he' or 'she'. So 'it' is a point only for a creature, and THAT where a thing must be shown."""
    clause, noun = clause_of(word), word.antecedent
    is_extraposed = word.relation == "nsubj" and _extraposed(clause)
    is_weather = word.relation == "nsubj" and (clause.lemma in WEATHER_AND_TIME or clause.kind == "time")
    if word.relation == "expl" or is_extraposed or is_weather:
        word.glosses, word.referent = (), None
    elif noun and noun.kind in ANIMATE:
        return
    elif is_signed(word.dependents("case")) or (noun and word.relation == "nsubj" and noun.relation != "nsubj"):
        word.glosses = ("THAT",) if "THAT" in draft.signs else word.glosses
    else:
        word.glosses = ()


def _there_is(there: Word, verb: Word, draft: Draft) -> None:
    """'There is' is HAVE, which NONE makes needless."""
    things = verb.dependents("nsubj") or [verb]
    is_none = any(word.lower in ("no", "none", "nothing", "nobody") for word in things[0].subtree())
    be = verb if verb.lemma == "be" else verb.dependent("cop")
    if be and not be.glosses and not is_none and "HAVE" in draft.signs:
        be.glosses, be.english = ("HAVE",), f"{there.text} {be.text}"
        draft.move_before([word for word in verb.children if word.lower in ("not", "never")], be)


def _extraposed(clause: Word) -> Word | None:
    """The true subject of 'It is dangerous to swim', for which 'it' only holds the place."""
    if not (clause.has("it") and clause.dependents("cop")) or (clause.form == "JJR" and clause.has("the")):
        return None
    ideas = clause.dependents("csubj", "xcomp", "ccomp") + [
        part for part in clause.dependents("advcl") if part.has("to")
    ]
    return next(iter(ideas), None) if clause.tag == "ADJ" or clause.dependents("expl") else None


def _is_owner(word: Word, owned: Word) -> bool:
    """As in 'the father of my friend', and not in 'a group of children' or 'a picture of Ana'."""
    is_had = owned.kind in ("person", "body", "possession") or owned.lemma in ("name", "house", "home")
    return word.has("of") and word.kind in ANIMATE and is_had and owned.has("the") and not word.dependents("acl")


def _subject_first(clause: Word, draft: Draft) -> None:
    """Undo the inversion of a question or a report: 'can you' is YOU CAN, and 'said Tom' is fs-TOM SAY."""
    if not (subject := clause.dependent("nsubj")) or clause.dependents("expl"):
        return
    verbs = clause.dependents("aux", "cop") + [child for child in clause.children if child.lower == "not"]
    verbs += [clause] if clause.kind == "verb.communication" or clause.has('"') or clause.dependents("ccomp") else []
    if early := [verb for verb in verbs if verb.precedes(subject)]:
        draft.move_after(early, draft.span(subject)[-1])


def _recast_passive(verb: Word, draft: Draft) -> None:
    """With an agent, it is turned round. Without one, it is a topic and a comment."""
    patient, agent = verb.dependent("nsubj"), verb.dependent("obl:agent")
    if patient:
        _deny_the_verb(patient, verb, draft)
    if agent and (agent.kind in ("time", "quantity") or agent.is_number):  # 'delayed by two hours'
        agent = None
    if agent:
        for link in agent.dependents("case"):
            link.glosses = ()
        is_relative = verb.relation.startswith("acl") or not patient or not patient.glosses
        helpers = [word for word in verb.dependents("aux", "advmod") if word.precedes(verb) and not word.is_a("W")]
        draft.move_before(draft.span(agent), draft.in_order([verb, *helpers])[0])
        if patient and not is_relative and not verb.dependents("conj") and not verb.has("must", "should"):
            draft.move_after(draft.span(patient), verb)
        elif patient and not is_relative:
            draft.set_apart(draft.span(patient), TOPIC)
        return
    if not patient or not is_signed(patient.subtree()) or not verb.glosses:
        return
    is_done_to = verb.kind not in UNDERGONE and verb.lower not in STATIVE_PARTICIPLES and patient.kind in ANIMATE
    if is_main(verb) and (patient.tag != "PRON" or is_done_to):
        draft.set_apart(draft.span(patient), TOPIC)
    if is_done_to:  # ME ROB alone would make me the robber
        pronoun = patient.glosses if patient.form == "PRP" else None
        point = draft.add_after(pronoun[0] if pronoun else "THEY" if patient.form == "NNS" else "IX", verb, verb)
        point.referent, point.tag = patient.referent, "PRON"
        if pronoun and not is_main(verb):  # with no topic's brows, IX TRICK IX would be 'he tricked himself'
            patient.glosses, patient.referent = ("SOMEONE",) if "SOMEONE" in draft.signs else (), None


def _deny_the_verb(patient: Word, verb: Word, draft: Draft) -> None:
    """'No ticket is needed' is TICKET, NOT NEED. 'Neither A nor B is allowed' is A OR B, NOT ALLOW."""
    for denial in patient.dependents("det", "cc:preconj"):
        if denial.glosses in (("NONE",), ("NOT",)):
            denial.glosses = ("NOT",)
            attach(denial, verb, "advmod")
            draft.move_before([denial], verb)
            for link in (link for other in conjuncts(patient) for link in other.dependents("cc")):
                link.glosses = ("OR",) if link.lower == "nor" else link.glosses
