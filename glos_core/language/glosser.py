"""What every glosser does, and the simplest one."""

from collections.abc import Container, Iterable, Sequence
from typing import Protocol

from ..motion.spec import Sentence
from .glossary import Glossary
from .glosses import read_typed
from .lexicon import Lexicon


class Glosser(Protocol):
    """Turns utterances into signs. A word that cannot be signed is reported if `leaves_words_out`, or else refused."""

    leaves_words_out: bool

    def gloss(
        self, texts: Sequence[str], lexicon: Lexicon, glossary: Glossary, passage_starts: Container[int] = ()
    ) -> Iterable[list[Sentence]]:
        """The sentences of each of `texts`, which are usually one each. Their signs are resolved in `lexicon`.

        `passage_starts` has the index of each text that begins a new passage, such as a paragraph.
        """

    def notes(self, texts: Sequence[str]) -> list[str]:
        """What the user should be told about how these texts are glossed."""


class TypedGlosser:
    """For text that is glosses already."""

    leaves_words_out = False

    def gloss(
        self, texts: Sequence[str], lexicon: Lexicon, glossary: Glossary, passage_starts: Container[int] = ()
    ) -> Iterable[list[Sentence]]:
        return (typed_sentences(text, lexicon) for text in texts)

    def notes(self, texts: Sequence[str]) -> list[str]:
        return []


def typed_sentences(text: str, lexicon: Lexicon) -> list[Sentence]:
    return [list(map(lexicon.resolved, sentence)) for sentence in read_typed(text, lexicon.language)]
