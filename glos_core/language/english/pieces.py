"""Words as the reader's network takes them: WordPiece numbers, with capitals apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..letters import folded

MOST_PIECES = 4  # of one word: its first three and its last
LONGEST_READING = 120  # words, whose pieces always fit the encoder's 512 positions
LOWER, TITLE, UPPER, SHOUTED = range(4)  # SHOUTED: the whole sentence is in capitals, so they say nothing
CASES = 4


class Pieces(NamedTuple):
    """numbers, cases: (pieces,). first, last: (words,), where each word's pieces start and end."""

    numbers: np.ndarray
    cases: np.ndarray
    first: np.ndarray
    last: np.ndarray


class WordPieces:
    """BERT's splitting of words, longest piece first. The `tokenizers` package takes longer to load than a reading."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._numbers = dict(zip(vocabulary, range(len(vocabulary)), strict=True))

    def of_sentence(self, words: Sequence[str]) -> Pieces:
        shouted = " ".join(words).isupper()
        numbers, cases, first, last = [self._numbers["[CLS]"]], [LOWER], [], []
        for word in words:
            pieces = self.of_word(word)
            pieces[MOST_PIECES - 1 : -1] = []
            first.append(len(numbers))
            numbers += pieces
            cases += [SHOUTED if shouted else _case(word)] * len(pieces)
            last.append(len(numbers) - 1)
        columns = [*numbers, self._numbers["[SEP]"]], [*cases, LOWER], first, last
        return Pieces(*(np.array(column, np.int64) for column in columns))

    def of_word(self, word: str) -> list[int]:
        rest, numbers, prefix = folded(word)[:40], [], ""
        while rest:
            length = next((end for end in range(len(rest), 0, -1) if prefix + rest[:end] in self._numbers), 0)
            if not length:
                break
            numbers.append(self._numbers[prefix + rest[:length]])
            # A punctuation mark is a word of its own, and so begins another.
            prefix = "##" if rest[length - 1].isalnum() and rest[length : length + 1].isalnum() else ""
            rest = rest[length:]
        return numbers if numbers and not rest else [self._numbers["[UNK]"]]


def _case(word: str) -> int:
    if len(word) > 1 and word.isupper():
        return UPPER
    return TITLE if word[:1].isupper() else LOWER
