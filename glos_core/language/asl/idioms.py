"""Idioms, phrasal verbs, light verbs and compounds, matched on the tree. docs/lexicon.md explains their lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, pairwise

from ...motion.spec import SPELLING_PREFIX
from ...word_tables import read_entries, word_table
from ..english.inventory import entry_of
from .draft import subject_of
from .grammar_words import grammar_words
from .meanings import Meanings
from .tables import ANY_SENSE, LANGUAGE, NOTHING, SPELL, parse_targets
from .words import Word, settle_together, word_at

LITERAL, GAP = "literal", "_"
ARTICLES = frozenset({"a", "an", "the"})
ANY_WORD = {"one's", "oneself", GAP}
LONGEST_GAP = 6  # words between two of an idiom's
CAUSATIVES = ("ALLOW", "LET", "MAKE", "CAUSE", "FORCE", "HELP", "BRING", "TELL", "CHANGE")  # whose object comes next
MEASURED = ("time", "quantity", "possession")
QUANTITIES = ("lot", "bit", "couple", "kind", "sort")
LINKS = ("case", "mark")  # a word in these relations hangs from its object, and not from its verb


@dataclass(frozen=True)
class Idiom:
    """conditions: such as ('object', {'music', '<person>'}), or ('no', {'object'})."""

    items: tuple[str, ...]
    conditions: tuple[tuple[str, frozenset[str]], ...]
    target: str


@dataclass(frozen=True)
class _Match:
    words: list[Word]
    object: Word | None
    following: Word


@lru_cache(maxsize=4096)
def parse_idiom(line: str) -> Idiom:
    pattern, target = line.split(" -> ")
    conditions = (condition.split() for condition in re.findall(r"\[(.*?)]", pattern))
    items = pattern.partition(" [")[0].replace("-", " ").split()
    return Idiom(tuple(items), tuple((name, frozenset(values)) for name, *values in conditions), target)


@cache
def idiom_lines() -> dict[str, list[str]]:
    """By their first words. Each is parsed only when a sentence has that word."""
    lines: dict[str, list[str]] = {}
    for path in sorted((LANGUAGE / "idioms").glob("*.txt")):
        for line in read_entries(path):
            lines.setdefault(line.partition(" ")[0], []).append(line)
    return lines


@cache
def _by_second_word(first_word: str) -> dict[str, list[str]]:
    lines: dict[str, list[str]] = {}
    for line in idiom_lines()[first_word]:
        second = line.split(" ", 2)[1]
        lines.setdefault(GAP if second == "->" or second[0] == "[" else second, []).append(line)
    return lines


def settle_idioms(words: list[Word], meanings: Meanings) -> None:
    """Settle the words of each idiom that is meant. Of two that share a word, the longer is taken."""
    keys = {word: _keys(word) for word in words}
    nearby = set().union(*keys.values())
    present = nearby | ARTICLES | ANY_WORD | {"'s"}
    found = []
    for word in words:
        by_second_word = (_by_second_word(key) for key in sorted(keys[word]) if key in idiom_lines())
        lines = (
            line for table in by_second_word for second in sorted(present.intersection(table)) for line in table[second]
        )
        possible = [idiom for idiom in map(parse_idiom, lines) if present.issuperset(idiom.items)]
        for items, group in groupby(sorted(possible, key=lambda idiom: idiom.items), lambda idiom: idiom.items):
            readings = [idiom for idiom in group if idiom.target == LITERAL or meanings.can_sign(idiom.target)]
            if match := _match(items, word, words, keys):
                if idiom := next((idiom for idiom in readings if _is_meant(idiom, match, nearby)), None):
                    found.append((match, idiom, readings))
    taken: set[Word] = set()
    for match, idiom, readings in sorted(found, key=lambda candidate: _rank(*candidate[:2]), reverse=True):
        if taken.isdisjoint(match.words) and all(map(_is_free, match.words)):
            taken.update(match.words)
            if idiom.target != LITERAL:
                _settle(match, idiom, readings)


def _rank(match: _Match, idiom: Idiom) -> tuple[int, bool, bool]:
    """The longer first. Then the very article and the very form: 'take the stand' is not 'take a stand'."""
    articles = {"a" if part.lower == "an" else part.lower for word in match.words for part in word.dependents("det")}
    has_article = articles & ARTICLES == {item.removesuffix("n") for item in idiom.items if item in ARTICLES}
    return len(match.words), has_article, match.words[0].lower == idiom.items[0]


def _is_free(word: Word) -> bool:
    """A number that is one word may yet be an idiom's, as in 'one by one'."""
    return word.glosses is None or (word.is_number and word.english == word.text and word.text.isalpha())


def _settle(match: _Match, idiom: Idiom, readings: list[Idiom]) -> None:
    def glosses_of(target: str) -> tuple[str, ...]:
        if target == SPELL:
            return tuple(SPELLING_PREFIX + word.text for word in match.words)
        return tuple(gloss for gloss in target.split() if gloss not in (NOTHING, GAP))

    glosses, first, last = glosses_of(idiom.target), match.words[0], match.words[-1]
    is_reworded = not any(word.lemma.upper() in idiom.target.replace("-", " ").split() for word in match.words)
    bearer = settle_together(match.words, glosses, is_reworded and idiom.target != SPELL)
    if first.relation == "nsubj" and (feeler := first.dependent("nmod:poss")) and feeler.form == "PRP$":
        _as_personal(feeler)  # 'her heart sank' is IX DISAPPOINT
    if first.tag == "VERB" and len(glosses) == 1:
        for owner in (child for word in match.words for child in word.dependents("nmod:poss")):
            if owner.tag == "PRON" and owner is not match.object:
                owner.glosses = owner.glosses or ()  # 'wash your clothes' is LAUNDRY
    if GAP in idiom.items and match.object and match.object.form == "PRP$":  # 'pull my leg' is TEASE ME
        _as_personal(match.object)
    if last is not bearer and (split := _split(match, glosses)):
        bearer.glosses, last.glosses, last.english = glosses[:split], glosses[split:], bearer.english
        return
    others = dict.fromkeys(other.target for other in readings if other.target not in (idiom.target, LITERAL, NOTHING))
    bearer.other_senses = tuple(" ".join(glosses_of(target)) for target in others)
    is_object_unknown = match.object and match.object.kind == "thing" and not match.object.antecedent
    bearer.doubtful = bool(others and is_object_unknown and not idiom.conditions)


def _as_personal(possessive: Word) -> None:
    (pronoun,) = word_table("english/pronouns.txt").get(possessive.lower, ("it",))
    if possessive.glosses is None:
        possessive.glosses, possessive.form = (parse_targets(grammar_words()[pronoun])[ANY_SENSE],), "PRP"


def _split(match: _Match, glosses: tuple[str, ...]) -> int:
    """How many signs come before the words in between, as in ALLOW YOU ENTER and PILL THIS MEDICINE; or 0 for all."""
    first, last = match.words[0], match.words[-1]
    if len(glosses) < 2:
        return 0
    objects = [thing for thing in first.dependents("obj") if thing not in match.words]
    link = next((word for word in match.words[1:] if word.relation == "case"), None)
    if link and link.lower.upper() in glosses and objects:  # 'take one tablet with food'
        return glosses.index(link.lower.upper())
    if glosses[0] == first.lemma.upper() and any(thing.precedes(last) for thing in objects):  # 'keep it out of reach'
        return 1
    if last.tag == "NOUN" and last.children and glosses[-1] == last.lemma.upper():
        return len(glosses) - 1
    return int(glosses[0] in CAUSATIVES and bool(match.object and match.object.precedes(last)))


def _keys(word: Word) -> set[str]:
    """The items that a word can stand for."""
    keys = {word.lower, word.lemma} | {entry_of(sense)[:-2] for sense, chance in word.senses.items() if chance > 0.1}
    if word.form == "PRP$":
        keys.add("one's")
    if word.lower.endswith(("self", "selves")):
        keys.add("oneself")
    return keys | {"a", "an"} if word.lower in ("a", "an") else keys


def _match(items: tuple[str, ...], first: Word, words: list[Word], keys: dict[Word, set[str]]) -> _Match | None:
    """The words for these items, from `first` on."""
    is_verb = first.tag == "VERB"
    articles = {noun: article for article, noun in pairwise(items) if article in ARTICLES}
    if is_verb:
        items = tuple(item for item in items if item not in ARTICLES)
    matched, gap = [first], []
    for previous, item in pairwise(items):
        if item == GAP:
            continue
        start = (matched[-1].position or 0) + 1
        reach = words[start : start + 1 + LONGEST_GAP * int(is_verb or previous == GAP)]
        if item == "'s" and previous == GAP:  # "Ana's leg", or 'my leg', whose owner is still to be signed
            if not (owner := next((word for word in reach if word.relation == "nmod:poss"), None)):
                return None
            gap, matched = [owner], [*matched, *owner.dependents("case")]
            continue
        is_before_verb = is_verb and len(items) == 2  # 'a decision was made'
        reach += first.dependents("nsubj:pass") if is_before_verb else []
        if not (word := next((word for word in reach if item in keys[word]), None)):
            return None
        if previous == GAP and not (gap := words[start : word.position]):
            return None
        if is_verb and item in articles and not _takes(articles[item], word):
            return None
        matched.append(word)
    if not _hold_together(matched, gap):
        return None
    in_gap = next((word for word in gap if word.head not in gap), None)
    return _Match(matched, in_gap or _object(matched), word_at(words, (matched[-1].position or 0) + 1))


def _takes(article: str, word: Word) -> bool:
    """'get cold' is not 'get a cold', nor 'do tricks' 'do the trick'. But 'made two decisions' is 'make a decision'."""
    if article == "the":
        return bool(word.dependents("det", "nmod:poss")) or word.relation in ("amod", "compound") or word.form == "NN"
    return word.tag != "ADJ" or word.relation == "amod" or word.has("a", "an")


def _hold_together(matched: list[Word], gap: list[Word]) -> bool:
    """Whether the tree joins the words to one another, so that they are not just neighbours."""
    first, last = matched[0], matched[-1]
    if first.tag == "VERB" and any(word.kind in MEASURED and word.dependents("nummod") for word in matched):
        return False  # 'wait 30 minutes' is not 'wait a minute'
    if first.tag == "ADP" and last.relation in ("amod", "compound") and last.head not in matched:
        return False  # 'for good grades' is not 'for good'
    is_adjacent = (last.position or 0) - (first.position or 0) == len(matched) - 1
    if is_adjacent and len(matched) > 2:
        return True
    if any(word.is_name for word in matched) and not all(word.text[0].isupper() for word in matched):
        return False
    if not is_adjacent and last.kind == "person" and last.has("the") and len(matched) == 2:
        return False  # 'hit the man' is no 'hit man'
    if len(matched) == 2 and last.tag in ("ADP", "ADV", "PART", "SCONJ") and not _is_phrasal(first, last, gap):
        return False
    tops = [word for word in matched if not _hangs_from(word, matched)]
    return len(tops) == 1 or (is_adjacent and (first.head is last.head or first.tag != "VERB" != last.tag))


def _is_phrasal(first: Word, last: Word, gap: list[Word]) -> bool:
    """Whether a word and a later particle or preposition belong together."""
    if first.tag == "NOUN" and first.dependents("det", "nmod:poss", "nummod") and first.lower not in QUANTITIES:
        return False  # 'a walk in the park' is not 'walk in'
    if last.lower == "by" and first.dependents("aux:pass"):
        return False  # 'was dropped by Ana' is not 'drop by'
    between = [word for word in first.children if first.precedes(word) and word.precedes(last) and word not in gap]
    if last.relation in LINKS:  # 'take him to school' is not 'take to'
        return all(word.lower.endswith("ly") or word is last.head for word in between)
    return not any(word.dependents("case") or word.relation == "punct" for word in between)


def _hangs_from(word: Word, matched: list[Word]) -> bool:
    head = word.head
    if head in matched:
        if any(link not in matched for link in word.dependents("case") if link.form == "IN" or link.form == "TO"):
            return False  # 'take him to a place' is not 'take place'
        return word.relation not in ("conj", "parataxis", "advcl", "nsubj") or word.tag != "VERB"
    return bool(head and word.relation in LINKS and head.head in matched)


def _object(matched: list[Word]) -> Word | None:
    last = matched[-1]
    if last.relation in LINKS and last.head not in matched:
        return last.head
    objects = (child for word in matched for child in word.dependents("obj", "nsubj:pass", "iobj", "xcomp", "ccomp"))
    return next((word for word in objects if word not in matched), None)


def _is_meant(idiom: Idiom, match: _Match, nearby: set[str]) -> bool:
    first, last = match.words[0], match.words[-1]
    is_when = match.object and (match.object.kind == "time" or match.object.is_number) and last.relation == "case"
    if is_when and first.tag == "VERB" and last.lower in ("on", "in", "at") and "object" not in dict(idiom.conditions):
        return False  # 'go on Monday' is not 'go on'
    subjects = (subject for word in match.words if (subject := subject_of(word)))
    described = {"object": set(_describing(match.object)), "subject": set(_describing(next(subjects, None)))}
    described["before"] = set(_describing(match.following))
    for name, values in idiom.conditions:
        if name == "no":
            holds = not match.object
        elif name == "unless":
            holds = values.isdisjoint(nearby)
        else:
            holds = not values.isdisjoint(described.get(name, nearby))
        if not holds:
            return False
    return True


def _describing(word: Word | None) -> Iterator[str]:
    """What a condition may call a word: by its dictionary form or its kind, or by those of its antecedent."""
    for noun in filter(None, (word, word and word.antecedent)):
        yield from (noun.lower, noun.lemma, f"<{noun.kind}>")
        shapes = {
            "<number>": noun.is_number or noun.tag == "NUM",
            "<infinitive>": noun.form == "VB" or any(link.form == "TO" for link in noun.dependents("mark")),
            "<gerund>": noun.form == "VBG",
        }
        yield from filter(shapes.__getitem__, shapes)
