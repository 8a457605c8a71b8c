"""Telling a word's senses apart by the words around it. The first lines of sense-cues.txt explain its table."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from itertools import takewhile

from ...word_tables import word_table
from .tagging import NAME, Word, word_at

NEAR = 7  # words on either side
OBJECT_TAGS = ("AT0", "DPS", "DT0", "AJ", "NN", "NP0", "PN", "POS", "PRF", "ORD", "CRD", NAME)


def _object(sentence: list[Word], verb: int) -> list[Word]:
    """The noun phrase after a verb, without its owners: 'miss her birthday' does not take 'her'."""
    words = list(takewhile(lambda word: word.is_a(*OBJECT_TAGS), sentence[verb + 1 : verb + 1 + NEAR]))
    return [word for at, word in enumerate(words) if not word.is_a("DPS") and not word_at(words, at + 1).is_a("POS")]


PLACES: dict[str, Callable[[list[Word], int], list[Word]]] = {
    "follows": lambda sentence, at: [word_at(sentence, at - 1)],
    "precedes": lambda sentence, at: [word_at(sentence, at + 1)],
    "takes": _object,
    "near": lambda sentence, at: sentence[max(at - NEAR, 0) : at] + sentence[at + 1 : at + 1 + NEAR],
}


@dataclass(frozen=True)
class Cues:
    """Words and tags, of which one must stand in a place around the word."""

    place: str
    words: frozenset[str]
    tags: tuple[str, ...]

    def are_found(self, sentence: list[Word], position: int) -> bool:
        return any(
            word.lower in self.words or word.lemma in self.words or word.is_a(*self.tags)
            for word in PLACES[self.place](sentence, position)
        )


@dataclass(frozen=True)
class Sense:
    """One line of the table. `choices` are its ways to be signed, best first."""

    tag: str
    word: str
    conditions: tuple[Cues, ...]
    choices: tuple[tuple[str, ...], ...]

    def fits(self, sentence: list[Word], position: int) -> bool:
        return sentence[position].is_a(self.tag) and all(cues.are_found(sentence, position) for cues in self.conditions)


@dataclass(frozen=True)
class CuedWord(Word):
    """A word whose sense was read in English order, before the grammar moved its neighbours."""

    sense: Sense = field(kw_only=True)


def alternatives(values: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    """A table's values, cut at each '|'."""
    return tuple(tuple(part.split()) for part in " ".join(values).split("|") if part)


def _read_cues(condition: str) -> Cues:
    place, *cues = condition.split()
    tags = tuple(filter(str.isupper, cues))
    return Cues(place, frozenset(cues).difference(tags), tags)


def _read_senses() -> dict[str, list[Sense]]:
    senses: dict[str, list[Sense]] = {}
    for key, glosses in word_table("languages/ase/sense-cues.txt").items():
        head, _, conditions = key.partition(": ")
        tag, word = head.split(maxsplit=1)
        cues = tuple(_read_cues(condition) for condition in conditions.split(";") if condition)
        senses.setdefault(word, []).append(Sense(tag.strip("*"), word, cues, alternatives(glosses)))
    return senses


SENSES = _read_senses()


def with_senses(sentence: list[Word], phrase_positions: Container[int]) -> list[Word]:
    """Each word that a line fits, with that sense. Names and settled words are kept, except the built-in phrases."""
    cued = list(sentence)
    for position, word in enumerate(sentence):
        if word.tag == NAME or (word.glosses is not None and position not in phrase_positions):
            continue
        senses = (sense for form in (word.text, word.lower, word.lemma) for sense in SENSES.get(form, ()))
        if sense := next((sense for sense in senses if sense.fits(sentence, position)), None):
            cued[position] = CuedWord(word.text, word.lemma, word.tag, sense=sense)
    return cued
