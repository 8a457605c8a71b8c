"""Finding a model's signs by what they mean. data/pages/search.js ranks its matches in the same order."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ..language.asl.tables import ANY_SENSE, LANGUAGE, parse_targets, sign_meanings, word_entries
from ..language.english.inventory import Inventory
from ..library.contents import NO_LIBRARY, Library
from ..model.language import SignedLanguage
from ..motion.spec import SPELLING_PREFIX
from ..word_tables import DATA, read_entries, read_table

WORD_CLASSES = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb", "name": "name", "x": "word"}
IDIOM, GRAMMAR_WORD, LIBRARY_WORD = "expression", "grammar word", "your word"
_ASIDES = re.compile(r"\(.*?\)")  # as in 'about (not approximately)'


@dataclass(frozen=True)
class Sense:
    """One way in which English leads to signs.

    glosses: one sign, or a paraphrase with spaces between its signs.
    is_usual: it is the first that the tables give for that word and class.
    """

    english: str
    word_class: str
    glosses: str
    is_usual: bool


@dataclass(frozen=True)
class Match:
    """glosses: as in a Sense. senses: those of the searched words that lead to it."""

    glosses: str
    senses: tuple[Sense, ...]


def meanings_of(language: SignedLanguage) -> Mapping[str, str]:
    """What each sign of the language means, as far as GLOS knows."""
    return sign_meanings() if language.grammar == "asl" else {}


def search_key(text: str) -> str:
    """A gloss or some words, as they are compared: in lower case, with single spaces and no other punctuation."""
    return " ".join(re.findall(r"[^\W_]+(?:'[^\W_]+)*", text.casefold().replace("’", "'")))


class Dictionary:
    """The signs of one model. `variants` has each gloss with its number of variants.

    library: the user's own signs among them, which bring their own words.
    """

    def __init__(self, variants: Mapping[str, int], language: SignedLanguage, library: Library = NO_LIBRARY) -> None:
        self.variants, self._has_tables, self._library = variants, bool(meanings_of(language)), library
        described = {sign.gloss: ", ".join(sign.words) for sign in library.signs if sign.words}
        self.meanings = {
            gloss: text for gloss, text in {**described, **meanings_of(language)}.items() if gloss in variants
        }

    @cached_property
    def senses(self) -> dict[str, list[Sense]]:
        """Those that the model can sign, by their English's search key."""
        senses = [Sense(word, LIBRARY_WORD, sign.gloss, True) for sign in self._library.signs for word in sign.words]
        if self._has_tables:
            senses += _table_senses()
        by_key: dict[str, list[Sense]] = {}
        for sense in dict.fromkeys(senses):
            glosses = sense.glosses.split()
            if all(gloss in self.variants or gloss.startswith(SPELLING_PREFIX) for gloss in glosses):
                by_key.setdefault(search_key(sense.english), []).append(sense)
        return by_key

    @cached_property
    def english_by_sign(self) -> dict[str, list[str]]:
        """The words and expressions that lead to each sign or paraphrase."""
        english: dict[str, dict[str, None]] = {}
        for senses in self.senses.values():
            for sense in senses:
                english.setdefault(sense.glosses, {})[sense.english] = None
        return {glosses: list(words) for glosses, words in english.items()}

    def search(self, text: str) -> list[Match]:
        """The best first: the signs that the words lead to, then those that have them in their name or meaning."""
        if not (key := search_key(text)):
            return []
        keys = list(dict.fromkeys(self._dictionary_forms(key)))
        found: dict[str, list[Sense]] = {}
        for form in keys:
            for sense in sorted(self.senses.get(form, ()), key=_rank):
                found.setdefault(sense.glosses, []).append(sense)
        names, meanings = self._keys
        named = [gloss for gloss, name in names.items() if name == f" {key} "]
        mentioned = [
            gloss
            for texts in (names, meanings)
            for gloss, words in texts.items()
            if any(f" {form} " in words for form in keys)
        ]
        return [
            Match(glosses, tuple(found.get(glosses, ()))) for glosses in dict.fromkeys([*named, *found, *mentioned])
        ]

    @cached_property
    def _keys(self) -> tuple[dict[str, str], dict[str, str]]:
        """Each sign's name and its meaning, as search keys between spaces."""
        names = {gloss: f" {search_key(gloss)} " for gloss in sorted(self.variants)}
        return names, {gloss: f" {search_key(_ASIDES.sub('', text))} " for gloss, text in self.meanings.items()}

    @cached_property
    def irregular_forms(self) -> dict[str, str]:
        """For a form such as 'went', its entries, as in an Inventory."""
        return read_table(DATA / "reader" / "irregular.txt") if self._has_tables else {}

    def _dictionary_forms(self, key: str) -> Iterator[str]:
        """The key, and then the entries of which it may be a form: 'give up' for 'gave up'."""
        yield key
        first, space, rest = key.partition(" ")
        for entry in Inventory({}, self.irregular_forms).possible_entries(first):
            form = entry.rpartition(".")[0] + space + rest
            if form in self.senses and (rest or entry in word_entries()):
                yield form


def _rank(sense: Sense) -> tuple[bool, bool]:
    """A word's usual signs come first, and then those that bear its name."""
    return not sense.is_usual, f" {search_key(sense.english)} " not in f" {search_key(sense.glosses)} "


def _table_senses() -> Iterator[Sense]:
    for word, line in read_table(LANGUAGE / "grammar-words.txt").items():
        yield from _senses_of_line(word, GRAMMAR_WORD, line)
    for entry, line in word_entries().items():
        word, _, word_class = entry.rpartition(".")
        yield from _senses_of_line(word.replace("_", " "), WORD_CLASSES[word_class], line)
    for path in sorted((LANGUAGE / "idioms").glob("*.txt")):
        for line in read_entries(path):
            pattern, _, target = line.partition(" -> ")
            words, has_conditions, _ = pattern.partition(" [")
            yield Sense(" ".join(words.replace("_ 's", "").replace("_", "").split()), IDIOM, target, not has_conditions)


def _senses_of_line(english: str, word_class: str, line: str) -> Iterator[Sense]:
    targets = parse_targets(line)
    for target in (targets[ANY_SENSE], *targets.values()):
        for glosses in target.split(" / "):
            yield Sense(english, word_class, glosses, target == targets[ANY_SENSE])
