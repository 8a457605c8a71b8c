"""A glossary's phrases, and the names that a library has signs for."""

from collections.abc import Mapping

from .meanings import Meanings
from .phrases import PhraseMatcher
from .words import Word, settle_together

Phrases = Mapping[tuple[str, ...], tuple[str, ...]]


class NameSignMatcher(PhraseMatcher):
    """A name sign for 'Rose' or 'Will' leaves 'the sun rose' and 'Will you come?' alone. `names` have one word each."""

    def __init__(self, phrases: Phrases, names: Phrases) -> None:
        super().__init__(phrases)
        self._names = names

    def settle(self, words: list[Word], meanings: Meanings) -> None:
        super().settle(words, meanings)
        for word in words if self._names else ():
            if word.glosses is None and _may_be_name(word, meanings):
                if name := next((lemma for lemma in meanings.lemmas(word) if (lemma,) in self._names), None):
                    settle_together([word], self._names[name,])


def _may_be_name(word: Word, meanings: Meanings) -> bool:
    is_unknown = word.tag in ("NOUN", "PROPN", "VERB", "ADJ", "X") and not (word.senses or meanings.knows(word.lower))
    return word.is_name or is_unknown or (word.text.istitle() and word.tag in ("PROPN", "NOUN") and word.position != 0)
