"""Runs of words that are signed as someone has asked: a user's glossary, and taught signs of several words."""

from collections.abc import Mapping

from ..letters import folded
from .meanings import Meanings
from .words import Word, settle_together


def phrase_key(token: str) -> str:
    """'Dr.' and 'dr' are the same word."""
    return folded(token).rstrip(".")


class PhraseMatcher:
    """A phrase matches wherever its words stand together, in any inflection."""

    def __init__(self, phrases: Mapping[tuple[str, ...], tuple[str, ...]]) -> None:
        self._phrases = phrases
        self._by_first_word: dict[str, list[tuple[str, ...]]] = {}
        for phrase in sorted(phrases):
            self._by_first_word.setdefault(phrase[0], []).append(phrase)

    def settle(self, words: list[Word], meanings: Meanings) -> None:
        """Settle the longest match at each word, from the left."""
        if not self._phrases:
            return
        keys = [meanings.lemmas(word) for word in words]

        def matches(phrase: tuple[str, ...], start: int) -> bool:
            end = start + len(phrase)
            if end > len(words) or any(word.glosses is not None for word in words[start:end]):
                return False
            return all(key in lemmas for key, lemmas in zip(phrase, keys[start:end], strict=True))

        for start, lemmas in enumerate(keys):
            candidates = (phrase for key in lemmas for phrase in self._by_first_word.get(key, ()))
            if phrase := max((phrase for phrase in candidates if matches(phrase, start)), key=len, default=()):
                settle_together(words[start : start + len(phrase)], self._phrases[phrase])
