"""Text to glosses with a model's own sequence-to-sequence glosser."""

from collections.abc import Container, Mapping
from pathlib import Path

from ..errors import GlosError
from ..limits import LONGEST_TRANSLATED_SENTENCE
from .any_language import normalised, sentences_of, words_of
from .glosses import Sentence, question_mark, read_gloss, read_sentences
from .glosses import marked as with_marks


class TrainedGlosser:
    def __init__(self, folder: Path, device: str) -> None:
        try:
            from ..networks.runtime import choose_device
            from ..networks.translator import Translator
        except ModuleNotFoundError as error:
            raise GlosError(
                "This model's glosser needs PyTorch: use a GLOS that has the 'torch' extra, or type glosses."
            ) from error
        self.translator = Translator.load(folder).to(choose_device(device))
        self._words = frozenset(self.translator.lexicon.words)

    def gloss(self, text: str, signs: Container[str], glossary: Mapping[str, str]) -> list[Sentence]:
        """It reads a sentence as a whole, so a glossary's entry must be a whole sentence too."""
        language = self.translator.lexicon.language
        own = {normalised(words, language): glosses for words, glosses in glossary.items()}
        texts = sentences_of(text)
        unsettled = [sentence for sentence in texts if normalised(sentence, language) not in own]
        for sentence in unsettled:
            self._check(sentence, own)
        translated = dict(zip(unsettled, self.translator.translate(unsettled), strict=True))
        sentences = []
        for sentence in texts:
            if sentence in translated:
                glosses = [read_gloss(name, signs) for name in translated[sentence]]
            else:
                glosses = [one for read in read_sentences(own[normalised(sentence, language)], signs) for one in read]
            sentences.append(with_marks([glosses], [question_mark(glosses) * sentence.endswith("?")]))
        return sentences

    def unknown_words(self, text: str) -> list[str]:
        """Those that its training text never had, and which it has probably left out."""
        return [word for word in dict.fromkeys(self._words_of(text)) if word not in self._words]

    def _words_of(self, text: str) -> list[str]:
        return words_of(normalised(text, self.translator.lexicon.language))

    def _check(self, sentence: str, glossary: Mapping[str, str]) -> None:
        words, shown = self._words_of(sentence), sentence[:40] + "..." * (len(sentence) > 40)
        if len(words) > LONGEST_TRANSLATED_SENTENCE:
            raise GlosError(f"'{shown}' has over {LONGEST_TRANSLATED_SENTENCE} words: split it with full stops.")
        if phrase := next((own for own in glossary if f" {' '.join(words_of(own))} " in f" {' '.join(words)} "), None):
            raise GlosError(
                f"This model glosses whole sentences, so the glossary's '{phrase}' cannot apply: remove it."
            )
        if 2 * sum(word in self._words for word in words) < len(words):
            raise GlosError(
                f"This model never learnt most of the words in '{shown}': keep to its language and subject, "
                "or type glosses."
            )
