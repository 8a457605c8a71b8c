"""An English sentence as the built-in translator has read it: its candidate signs, and what any translation keeps."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from itertools import groupby

from ...motion.spec import SPELLING_PREFIX, Sentence, SignSpec
from ...word_tables import word_set
from ..asl.tables import NOTHING, SPELL, parse_targets, word_entries
from ..english.reader import english_reader
from ..english.tables import CURRENCIES, MEASURES, NUMBER_WORDS, TIME_UNITS, UNIT_SYMBOLS
from ..letters import folded
from ..lexicon import Lexicon

MOST_CANDIDATES = 6  # for one word
LIMITS = ("ONLY", "EXCEPT", "MAXIMUM", "MINIMUM", "AT-LEAST")
_NUMBER_SIGNS = {words[0].upper() for words in NUMBER_WORDS.values()} | {
    *(ordinal.upper() for words in NUMBER_WORDS.values() for ordinal in words[1:]),
    *("HUNDRED", "THOUSAND", "MILLION", "BILLION", "TRILLION", "HALF", "TWICE"),
}
_UNITS = MEASURES | TIME_UNITS | UNIT_SYMBOLS | {"percent", "second", *(name for name, *_ in CURRENCIES.values())}

Run = tuple[str, ...]  # typed glosses that stand together


class Source:
    """One utterance. draft: its built-in translation. glossary_runs: the signs of each entry of the user's glossary."""

    def __init__(self, text: str, draft: list[Sentence], lexicon: Lexicon, glossary_runs: Collection[Run]) -> None:
        self.text, self.draft, self.lexicon, self._glossary_runs = text, draft, lexicon, glossary_runs
        self.signs = [sign for sentence in draft for sign in sentence]
        self.words = re.findall(r"[^\W_]+", text)

    @cached_property
    def candidates(self) -> dict[str, str]:
        """The glosses that some sense of a word leads to, each with that word."""
        found = {sign.gloss: sign.words for sign in self.signs}
        for sign in self.signs:
            for gloss in " ".join(sign.other_senses).split():
                found.setdefault(gloss, sign.words)
        for word in self.words:
            usable = [gloss for gloss in dict.fromkeys(_glosses_of(folded(word))) if self._can_sign(gloss)]
            for gloss in usable[:MOST_CANDIDATES]:
                found.setdefault(gloss, word)
        return found

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The gloss that spells each word, with that word."""
        return {self.lexicon.spelled(word): word for word in self.words}

    @cached_property
    def names(self) -> list[Run]:
        """The signs of each name, acronym or address, whether it is spelled or has a sign."""
        return [_typed(signs) for words, signs in self._by_words() if self._is_name(words, signs)]

    @cached_property
    def numbers(self) -> list[Run]:
        """The signs of each number, with a MORE THAN or a LESS THAN before it and a unit after it."""
        runs, end = [], 0
        for _, signs in self._by_words():
            start, end = end, end + len(signs)
            if any(is_number(sign.gloss) for sign in signs):
                is_bounded = _typed(self.signs[max(start - 2, 0) : start]) in (("MORE", "THAN"), ("LESS", "THAN"))
                has_unit = any(map(_is_unit, self.signs[end : end + 1])) and not signs[-1].ends_sentence
                runs.append(_typed(self.signs[start - 2 if is_bounded else start : end + 1 if has_unit else end]))
        return runs

    @cached_property
    def limits(self) -> list[Run]:
        return [(sign.gloss,) for sign in self.signs if sign.gloss in LIMITS]

    @cached_property
    def glossary_entries(self) -> list[Run]:
        """The entries whose signs the draft has. No other entry is sent to the server."""
        typed = _typed(self.signs)
        lengths = sorted({len(run) for run in self._glossary_runs})
        runs = (typed[start : start + length] for start in range(len(typed)) for length in lengths)
        return [run for run in runs if run in self._glossary_runs]

    @property
    def kept_runs(self) -> list[Run]:
        return list(dict.fromkeys([*self.glossary_entries, *self.names, *self.numbers, *self.limits]))

    def _by_words(self) -> Iterator[tuple[str, list[SignSpec]]]:
        return ((words, list(signs)) for words, signs in groupby(self.signs, lambda sign: sign.words))

    def _can_sign(self, gloss: str) -> bool:
        if gloss.startswith(SPELLING_PREFIX):
            return not self.lexicon.fault(SignSpec(gloss))
        return self.lexicon.has_word_sign(gloss)

    def _is_name(self, words: str, signs: Sequence[SignSpec]) -> bool:
        """Capitals tell. In a text that has none, any spelled word that the tables lack may be a name."""
        lower = folded(words)
        if not all(sign.spelled for sign in signs):
            return words != words.lower() and f"{lower.replace('.', '')}.name" in word_entries()
        is_unknown = self.text.islower() and not any(_table_lines(lower))
        return (
            words != words.lower() or not words.isalpha() or lower in word_set("english/given-names.txt") or is_unknown
        )


def is_number(gloss: str) -> bool:
    return gloss in _NUMBER_SIGNS or gloss.removeprefix(SPELLING_PREFIX)[:1].isdigit()


@cache
def name_signs() -> frozenset[str]:
    """The signs of places, months and other proper nouns."""
    return frozenset(target for entry, target in word_entries().items() if entry.endswith(".name"))


def _typed(signs: Sequence[SignSpec]) -> Run:
    return tuple(sign.typed() for sign in signs)


def _is_unit(sign: SignSpec) -> bool:
    word = sign.words.lower()
    return not _UNITS.isdisjoint((word, word.removesuffix("s"), sign.gloss.removeprefix(SPELLING_PREFIX).lower()))


def _table_lines(word: str) -> Iterator[str]:
    entries = (*english_reader().inventory.possible_entries(word), f"{word}.x", f"{word}.name")
    return (word_entries()[entry] for entry in entries if entry in word_entries())


def _glosses_of(word: str) -> Iterator[str]:
    """The glosses of all a lower-case word's senses. Each word class's usual ones come first."""
    by_class = [list(reversed(parse_targets(line).values())) for line in _table_lines(word)]
    for target in [*(targets[0] for targets in by_class), *(target for targets in by_class for target in targets)]:
        if target not in (SPELL, NOTHING):
            yield from target.split()
