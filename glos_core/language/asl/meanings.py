"""Choosing the signs of a single word, from the likelihood of each of its senses."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from itertools import chain

from ...motion.spec import SPELLING_PREFIX
from ...word_tables import word_table
from ..english.inventory import CLASS_OF_TAG, Inventory, entry_of
from ..english.tables import TIME_UNITS
from .tables import ANY_SENSE, NOTHING, SPELL, parse_targets, sign_meanings, word_entries
from .words import Word

SURE = 0.75  # the share of a word's probability that its signs need, or they are doubtful
USUAL_WEIGHT = 2.0  # of an entry's usual signs, as the written sentences make rare senses look common
MOST_OTHER_SENSES = 5
SHORTEST_ROOT = 4
DEGREES = {"JJR": "MORE", "RBR": "MORE", "JJS": "MOST", "RBS": "MOST"}


class Meanings:
    """Chooses the signs of words, among those that one model has.

    own_signs: the model's signs that the tables do not know, such as taught ones. Each is taken to mean its name.
    """

    def __init__(self, signs: Set[str], inventory: Inventory) -> None:
        self._signs, self._inventory, self._entries = signs, inventory, word_entries()
        self.own_signs = {sign for sign in signs - sign_meanings().keys() if not sign[0].isdigit()}

    def can_sign(self, target: str) -> bool:
        glosses = [] if target in (SPELL, NOTHING) else target.split()
        return all(gloss in self._signs or gloss.startswith(SPELLING_PREFIX) for gloss in self.stood_in(glosses))

    def stood_in(self, glosses: Iterable[str]) -> tuple[str, ...]:
        """With a stand-in for each sign that the model lacks, if the language has one."""
        stand_ins = word_table("languages/ase/stand-ins.txt")
        runs = ((gloss,) if gloss in self._signs else stand_ins.get(gloss, (gloss,)) for gloss in glosses)
        return tuple(chain.from_iterable(runs))

    def knows(self, text: str) -> bool:
        """Whether a lower-case word has a sign of its name, or a line in the tables."""
        return text.upper() in self.own_signs or any(self._entries_of(text))

    def name_target(self, text: str) -> str | None:
        """The signs of a proper noun that has any, such as a country or a month."""
        target = self._entries.get(f"{text}.name")
        return target if target and self.can_sign(target) else None

    def settle(self, word: Word) -> None:
        """Give a word the signs of its likeliest meaning, and note the others."""
        lemmas = self.lemmas(word)
        if own := next((lemma.upper() for lemma in lemmas if lemma.upper() in self.own_signs), None):
            word.glosses = (own,)
            return
        chances = self.chances(word)
        if len(chances) > 1 and chances[NOTHING] < SURE * chances.total():
            del chances[NOTHING]  # when in doubt, a word is signed
        (best, chance), *others = chances.most_common()
        usable = [target for target, _ in others if target != NOTHING and self.can_sign(target)]
        if not self.can_sign(best):
            # A sign of the word's own name will do, unless it may be that of another sense.
            best = next((lemma.upper() for lemma in lemmas if lemma.upper() in self._signs and not others), SPELL)
        self.give(word, best)
        word.other_senses = tuple(" ".join(self._glosses(word, target)) for target in usable[:MOST_OTHER_SENSES])
        word.doubtful = chance < SURE * chances.total() and bool(usable and word.glosses)

    def give(self, word: Word, target: str) -> None:
        word.glosses = self._glosses(word, target)
        word.substituted = target not in (SPELL, NOTHING) and not is_named_for(target, word.lemma, word.lower)

    def chances(self, word: Word) -> Counter[str]:
        """How likely each target is. The sum is not 1."""
        chances: Counter[str] = Counter()
        for sense, chance in word.senses.items():
            if line := self._entries.get(entry_of(sense)):
                targets = parse_targets(line)
                target = targets.get(sense.rpartition(".")[2], targets[ANY_SENSE])
                weight = USUAL_WEIGHT if target == targets[ANY_SENSE] else 1
                chances[target] += weight * chance  # type: ignore[assignment]
        word_class = CLASS_OF_TAG.get(word.tag, "x")
        if chances and f"{word.lemma}.{word_class}" in self._inventory.entries:
            return chances
        entries = sorted(self._entries_of(word.lower), key=lambda entry: entry[-1] != word_class)
        # The reader has no senses for a class that WordNet lacks, so there the tag decides.
        if entries and (not chances or (entries[0][-1] == word_class and entries[0] not in self._inventory.entries)):
            return Counter([parse_targets(self._entries[entries[0]])[ANY_SENSE]])
        if chances:
            return chances
        if named := next((lemma.upper() for lemma in self.lemmas(word) if lemma.upper() in self._signs), None):
            return Counter([named])
        if derived := next(self._derivations(word), None):
            return Counter({derived: 2, SPELL: 1})
        return Counter([self.name_target(word.lower) or SPELL])

    def lemmas(self, word: Word) -> list[str]:
        """The word as written and its dictionary form, or all that it could have if the reader does not know it."""
        guessed = [] if word.senses else [entry[:-2] for entry in self._inventory.possible_entries(word.lower)]
        return [word.lower.rstrip("."), word.lemma, *guessed]

    def _glosses(self, word: Word, target: str) -> tuple[str, ...]:
        if target == NOTHING:
            return ()
        if target == SPELL:
            return (SPELLING_PREFIX + (word.lemma if word.form == "NNS" or word.tag == "VERB" else word.text),)
        if word.form == "NNS" and target == word.lemma.upper() and word.lower in self._inventory.irregular:
            return (word.lower.upper() if word.lower.upper() in self._signs else target,)  # CHILDREN
        if word.form == "NNS" and word.lemma in TIME_UNITS and _lasts_long(word):
            return ("MANY", target)
        if word.form not in DEGREES or word.lemma == word.lower or target.startswith(("MORE", "MOST")):
            return tuple(target.split())
        own = word.lower.upper()  # BETTER, WORST
        return (own,) if own in self._signs else (DEGREES[word.form], *target.split())

    def _entries_of(self, text: str) -> Iterator[str]:
        possible = (*self._inventory.possible_entries(text), f"{text.replace('.', '')}.x")
        return (entry for entry in possible if entry in self._entries)

    def _derivations(self, word: Word) -> Iterator[str]:
        """The targets that a rare word gets from its root, as 'unhelpful' gets NOT HELP."""
        stems = dict.fromkeys(entry[:-2] for entry in self._inventory.possible_entries(word.lower))
        for affix, (restored, classes, *pattern) in word_table("languages/ase/affixes.txt").items():
            prefix, _, suffix = affix.partition("-")
            if "AGENT" in pattern and word.kind != "person":
                continue
            for stem in (stem for stem in stems if stem.startswith(prefix) and stem.endswith(suffix)):
                bare = stem.removeprefix(prefix).removesuffix(suffix)
                roots = [bare + ending.strip("-") for ending in restored.split("/")]
                for entry in (f"{root}.{c}" for root in roots for c in classes if len(root) >= SHORTEST_ROOT):
                    target = parse_targets(self._entries.get(entry, SPELL))[ANY_SENSE]
                    if target not in (SPELL, NOTHING):
                        yield " ".join(pattern).replace("_", target)


def _lasts_long(unit: Word) -> bool:
    """As in 'for months' and 'has not slept in days', and not in 'ready in days'."""
    links = [part.lower for part in unit.children]
    return links == ["for"] or (links == ["in"] and bool(unit.head and unit.head.has("not", "never")))


def is_named_for(target: str, *english: str) -> bool:
    """Whether a target is one sign that bears the name of one of these words, as CALL-NAME does of 'call'."""
    parts = target.lower().split("-")
    return " " not in target and any(word in parts or word == target.lower() for word in english)
