"""Pronouns, prepositions, conjunctions and the like, whose signs depend on their place in the tree."""

from functools import cache

from ...word_tables import read_table
from .draft import clause_of, subject_of
from .meanings import Meanings
from .numerals import is_year
from .tables import ANY_SENSE, LANGUAGE, parse_targets
from .words import Word, word_at

CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ")
HOURS = [(str(hour),) for hour in range(1, 13)]
BY_SENSE = "sense"  # a target that leaves the word to the table of senses


@cache
def grammar_words() -> dict[str, str]:
    return read_table(LANGUAGE / "grammar-words.txt")


def settle_grammar_word(word: Word, words: list[Word], meanings: Meanings) -> None:
    """Settle the word by the first of its line's conditions that holds. Any other word is left as it is."""
    is_auxiliary = word.tag == "AUX" or word.lemma == "be" or word.relation == "aux:pass"
    key = word.lemma if is_auxiliary or (word.tag == "VERB" and word.lower not in grammar_words()) else word.lower
    is_content = word.tag in CONTENT_TAGS and word.senses and not is_auxiliary
    if not (line := grammar_words().get(key)) or (is_content and "<any-class>" not in line):
        return
    targets = parse_targets(line)
    facts = _facts(word, words) if len(targets) > 1 else {ANY_SENSE}
    target = next(target for condition, target in targets.items() if facts.issuperset(condition.split("+")))
    if target != BY_SENSE:
        likeliest, *others = target.split(" / ")
        meanings.give(word, likeliest)
        word.substituted, word.other_senses, word.doubtful = False, tuple(others), bool(others)


def _facts(word: Word, words: list[Word]) -> set[str]:
    """What conditions may ask of a word. grammar-words.txt explains each."""
    head, clause, position = word.head or word, clause_of(word), word.position or 0
    before, after = word_at(words, position - 1), word_at(words, position + 1)
    governor = head.head if word.relation in ("case", "mark") and head.head else head
    subject = subject_of(clause)
    holds = {
        "number": after.is_number or after.tag == "NUM" or (word.relation == "case" and _is_counted(head)),
        "after-number": before.is_number or (word.relation == "case" and _is_counted(governor)),
        "rate": head.kind == "time"
        and not head.dependents("case")
        and any(map(_is_counted, words[max(position - 3, 0) : position])),
        "name": head.is_name,
        "predicate": bool(head.dependents("cop")),
        "modifier": head.relation == "nmod",
        "complement": head.relation in ("ccomp", "xcomp"),
        "relative": clause.relation == "acl:relcl" and (subject is word or word.precedes(subject or clause)),
        "adjective": head.tag in ("ADJ", "ADV") and head is after,
        "gerund": head.lower.endswith("ing"),
        "fragment": not head.head and not head.dependents("cop", "nsubj", "aux"),
        "particle": word.relation not in ("case", "mark", "fixed"),
        "negated": _is_denied(clause),
        "question": words[-1].text.startswith("?"),
        "passive": bool(head.dependents("aux:pass")),
        "by-person": bool(subject and subject.kind in ("person", "group")),
        "by-us": bool(subject and subject.lower in ("i", "we", "you")),
        "by-pronoun": bool(subject and subject.tag == "PRON"),
        "after-too": governor.has("too") and governor.precedes(word) and not _is_denied(governor),
        "of-plural": governor.form == "NNS",
        "opening": position == 0,
        "transitive": bool(governor.dependents("obj", "nsubj:pass")),
        "participle": any(verb.form == "VBN" for verb in word.dependents("xcomp")),
        "plural": head.form == "NNS",
        "has-object": bool(word.dependents("obj")),
        "exclaimed": words[-1].text.startswith("!"),
        "completed": any(part.tag != "VERB" for part in word.dependents("xcomp", "obl", "advmod")),
        "year": is_year(words, head.position or 0),
        "after-noun": before.tag in ("NOUN", "NUM") or before.lower in ("nothing", "none", "any", "much", "many"),
        "hour": head.is_number and head.glosses in HOURS and word_at(words, position + 2).tag in ("EDGE", "PUNCT"),
        "perfect": head.has("have"),
        "from": any(other.lower == "from" for other in words[max(position - 6, 0) : position]),
        "first": before.tag in ("EDGE", "PUNCT", "CCONJ"),
        "last": after.tag in ("EDGE", "PUNCT"),
    }
    names = [name for name, is_so in holds.items() if is_so]
    names += [word.relation.replace(":", "-"), word.form, head.kind, governor.kind.replace("verb.", "to-"), "any-class"]
    nearby = {f">{head.lemma}", f">{after.lower}", *(f"~{other.lemma}" for other in words)}
    return {ANY_SENSE, governor.lemma, *nearby, *(f"<{name}>" for name in names)}


def _is_denied(clause: Word) -> bool:
    """As in 'may not enter', 'never too late' and 'nobody may enter'."""
    subject = clause.dependent("nsubj")
    is_subject_denied = bool(subject and (subject.lower in ("nobody", "none", "nothing") or subject.has("no")))
    return is_subject_denied or any(part.has("not", "never") for part in (clause, *clause.dependents("advmod")))


def _is_counted(word: Word) -> bool:
    return word.is_number or word.tag == "NUM" or bool(word.dependents("nummod")) or word.lower in ("once", "twice")
