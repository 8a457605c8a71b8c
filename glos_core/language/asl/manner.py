"""What ASL says by how a sign is made: aspect, plurals, 'very', mouth shapes and classifiers."""

from ...motion.spec import CONTINUING, INTENSE, NEGATION, PLURAL, REPEATED, SWEEP, TOPIC
from ...word_tables import word_set, word_table
from .draft import Draft, subject_of
from .words import Word

HABITUAL = ("always", "often", "usually", "frequently", "regularly", "repeatedly", "constantly")
INTENSIFIERS = ("VERY", "REALLY")
CONNECTIVES = ("THEN", "SO")
POSSESSIVES = ("MY", "YOUR", "HIS", "HER", "OUR", "THEIR")


def show_manner(draft: Draft) -> None:
    for word in draft.words:
        if not word.glosses:
            continue
        _classify(word, draft)
        possible = word_table("languages/ase/inflections.txt").get(word.glosses[-1], ()) if word.glosses else ()
        word.inflection = word.inflection or next((kind for kind in _inflections(word) if kind in possible), None)
        word.mouth = next(iter(word_table("languages/ase/mouth-shapes.txt").get(" ".join(word.glosses), ())), None)
        if word.glosses[0] in INTENSIFIERS and word.head and word.head.tag in ("ADJ", "ADV") and word.head.glosses:
            if NEGATION not in word.marks:  # 'not very good' is milder, and no larger
                word.head.inflection, word.optional = INTENSE, True
        word.optional |= _is_understood(word)


def _inflections(word: Word) -> tuple[str, ...]:
    """Those that would say what the English says, the best first."""
    if word.form == "NNS" and not (word.dependents("nummod") or word.has("no", "two", "both", "few")):
        return PLURAL, SWEEP
    if word.tag != "VERB" or NEGATION in word.marks:
        return ()
    times = [child for child in word.children if child.kind == "time"]
    if word.has(*HABITUAL) or any(time.has("every", "each") for time in times):
        return (REPEATED,)
    is_kept_up = word.relation == "xcomp" and word.head and word.head.lemma in ("keep", "continue")
    return (CONTINUING,) if is_kept_up or any(time.has("for", "all", "since") for time in times) else ()


def _is_understood(word: Word) -> bool:
    """Whether a viewer would supply it: a mere link, or a possessive of the clause's own subject."""
    if word.glosses and word.glosses[0] in POSSESSIVES and word.head and word.head.head:
        return bool(word.referent) and word.referent == word.head.head.subject
    return word.relation in ("advmod", "cc") and " ".join(word.glosses or ()) in CONNECTIVES


def _classify(verb: Word, draft: Draft) -> None:
    """A vehicle or a person that moves, or a thing that is put somewhere, is named and then shown by a handshape."""
    classifiers = word_table("languages/ase/classifiers.txt")
    subject, thing = subject_of(verb), verb.dependent("obj")
    if verb.tag != "VERB" or verb.is_from_glossary or NEGATION in verb.marks or verb.dependents("aux:pass", "xcomp"):
        return
    if subject and subject.tag == "NOUN" and not thing:
        mover = "vehicle" if subject.lemma in word_set("english/vehicles.txt") else subject.kind
        (gloss,) = classifiers.get(f"{mover} {' '.join(verb.glosses or ())}", ("",))
        if gloss in draft.signs and subject.form == "NN":
            verb.glosses, verb.substituted = (gloss,), False
    elif thing and thing.tag == "NOUN" and verb.glosses == ("PUT",) and len(verb.dependents("obl")) == 1:
        (ground,) = verb.dependents("obl")
        link = next((link for link in ground.dependents("case") if link.glosses), None)
        (gloss,) = classifiers.get(f"thing {' '.join(link.glosses or ())}", ("",)) if link else ("",)
        if link and gloss in draft.signs and ground.tag == "NOUN":  # TABLE, BOOK PUT CL-THING-ON
            link.glosses = (gloss,)
            named = [word for word in draft.span(ground) if word is not link]
            draft.move_before(named, verb)
            draft.move_before(draft.span(thing), verb)
            draft.set_apart(named, TOPIC)
