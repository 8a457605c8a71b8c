"""Text to glosses with a model's own sequence-to-sequence glosser."""

import textwrap
from collections.abc import Collection, Container, Iterable, Sequence
from typing import Protocol

from ..errors import GlosError
from ..limits import LONGEST_TRANSLATED_SENTENCE
from ..motion.spec import Sentence, SignSpec
from .any_language import normalised, words_of
from .glossary import Glossary
from .glosser import typed_sentences
from .glosses import marked, question_mark
from .lexicon import Lexicon


class Translates(Protocol):
    def translate(self, texts: Sequence[str]) -> list[list[str]]: ...


class TrainedGlosser:
    """`words` are those of the text that `translator` learnt from, which is in `spoken_language`."""

    leaves_words_out = True

    def __init__(self, translator: Translates, spoken_language: str, words: Iterable[str]) -> None:
        self._translator, self._spoken_language, self._words = translator, spoken_language, frozenset(words)

    def gloss(
        self, texts: Sequence[str], lexicon: Lexicon, glossary: Glossary, passage_starts: Container[int] = ()
    ) -> Iterable[list[Sentence]]:
        """It reads a sentence as a whole, so a glossary's entry must be a whole sentence too."""
        entries = {self._plain(words): glosses for words, glosses in glossary.items()}
        untranslated = [text for text in texts if self._plain(text) not in entries]
        for text in untranslated:
            self._check(text, entries)
        translations = dict(zip(untranslated, self._translator.translate(untranslated), strict=True))
        glossed = []
        for text in texts:
            if text in translations:
                signs = [lexicon.resolved(SignSpec.from_typed(gloss)) for gloss in translations[text]]
            else:
                signs = [sign for sentence in typed_sentences(entries[self._plain(text)], lexicon) for sign in sentence]
            question = question_mark(signs, lexicon.language) if text.endswith("?") else None
            glossed.append([marked([signs], [question], lexicon.language)])
        return glossed

    def notes(self, texts: Sequence[str]) -> list[str]:
        words = dict.fromkeys(word for text in texts for word in words_of(self._plain(text)))
        if unknown := [word for word in words if word not in self._words]:
            return [f"The glosser never learnt these words, and may have left them out: {', '.join(unknown)}"]
        return []

    def _plain(self, text: str) -> str:
        return normalised(text, self._spoken_language)

    def _check(self, sentence: str, glossary_entries: Collection[str]) -> None:
        words, shown = words_of(self._plain(sentence)), textwrap.shorten(sentence[:80], 43, placeholder="...")
        if len(words) > LONGEST_TRANSLATED_SENTENCE:
            raise GlosError(f"'{shown}' has over {LONGEST_TRANSLATED_SENTENCE} words: split it with full stops.")
        for entry in glossary_entries:
            if f" {' '.join(words_of(entry))} " in f" {' '.join(words)} ":
                raise GlosError(
                    f"This model glosses whole sentences, so the glossary's '{entry}' cannot apply: remove it."
                )
        if 2 * sum(word in self._words for word in words) < len(words):
            raise GlosError(
                f"This model never learnt most of the words in '{shown}': keep to its language and subject, "
                "or type glosses."
            )
