"""The reader of English: each word's part of speech, its place in the dependency tree, and its likely senses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ...errors import GlosError
from ...onnx_sessions import open_optimised_graph, usable_cores
from ...word_tables import DATA, read_table
from ..letters import folded
from .inventory import Inventory
from .pieces import Pieces, WordPieces

READER = DATA / "reader"
GRAPH, SENSE_VECTORS, SENSES, IRREGULAR, PIECES, LABELS = FILES = (
    "reader.onnx",
    "senses.npy",
    "senses.txt",
    "irregular.txt",
    "pieces.txt",
    "labels.txt",
)
OUTPUTS = ("tags", "forms", "kinds", "arcs", "relations", "contexts")
ROOT = -1
READ_AHEAD = 128  # sentences
REMEMBERED = 256  # sentences. Dialogue repeats its short ones
REMEMBERED_WORDS = 2048


@dataclass(frozen=True)
class ReadWord:
    """tag: its universal part of speech. form: its Penn Treebank tag.

    head: the position of the word that it depends on, or ROOT. relation: how, as Universal Dependencies names it.
    kind: its broad kind of meaning, such as 'person' or 'verb.motion', which holds for nouns and verbs.
    senses: the probability of each, over all the dictionary forms that the word could have. It may have none.
    """

    tag: str
    form: str
    head: int
    relation: str
    kind: str
    senses: dict[str, float]


class EnglishReader:
    """It reads each sentence alone, so that its neighbours in a batch can never change a reading."""

    def __init__(self, folder: Path = READER) -> None:
        try:
            self._session = open_optimised_graph(folder / GRAPH)
            self._sense_vectors = np.asarray(np.load(folder / SENSE_VECTORS, mmap_mode="r"))
            self._pieces = WordPieces((folder / PIECES).read_text(encoding="utf-8").split())
            self._labels = {name: labels.split() for name, labels in read_table(folder / LABELS).items()}
            self.inventory = Inventory(read_table(folder / SENSES), read_table(folder / IRREGULAR))
        except GlosError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            raise GlosError(f"The reader of English in {folder} is damaged: install GLOS again.") from error
        self.read = lru_cache(maxsize=REMEMBERED)(self._read)
        self._candidates = lru_cache(maxsize=REMEMBERED_WORDS)(self._find_candidates)

    def read_all(self, sentences: Sequence[tuple[str, ...]]) -> Iterator[list[ReadWord]]:
        """Each sentence's reading. The next ones are read on other cores while the caller uses one."""
        if len(sentences) < 3:
            yield from map(self.read, sentences)
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(usable_cores()) as pool:
            for start in range(0, len(sentences), READ_AHEAD):
                yield from pool.map(self.read, sentences[start : start + READ_AHEAD])

    def _read(self, words: Sequence[str]) -> list[ReadWord]:
        """`words` is a tuple of 1 to LONGEST_READING tokens."""
        pieces = self._pieces.of_sentence(words)
        feed = {name: column[None] for name, column in zip(Pieces._fields, pieces, strict=True)}
        tags, forms, kinds, arcs, relations, contexts = (output[0] for output in self._session.run(OUTPUTS, feed))
        return [
            ReadWord(
                tag=self._labels["tags"][tags[position]],
                form=self._labels["forms"][forms[position]],
                head=head,
                relation="root" if head == ROOT else self._labels["relations"][relations[position, head + 1]],
                kind=self._labels["kinds"][kinds[position]],
                senses=self._senses(words[position], contexts[position]),
            )
            for position, head in enumerate(best_tree(arcs))
        ]

    def _senses(self, word: str, context: np.ndarray) -> dict[str, float]:
        senses, vectors = self._candidates(folded(word))
        if not senses:
            return {}
        scores = vectors @ context
        odds = np.exp(scores - scores.max())
        return dict(zip(senses, (odds / odds.sum()).tolist(), strict=True))

    def _find_candidates(self, word: str) -> tuple[list[str], np.ndarray]:
        """The senses that a word may have, and their vectors (senses, width)."""
        rows = self.inventory.senses(word)
        return list(rows), self._sense_vectors[list(rows.values())]


@cache
def english_reader() -> EnglishReader:
    """The reader that comes with GLOS. All models share it."""
    return EnglishReader()


def best_tree(arcs: np.ndarray) -> list[int]:
    """Each word's head, from log probabilities (words, 1 + words) whose first column is the root's.

    The likeliest root comes first. The tree then grows by the likeliest arc that joins another word to it, which
    gives every word its own best head wherever those form a tree.
    """
    root = int(arcs[:, 0].argmax())
    regrets = arcs[:, 1:] - arcs.max(1, keepdims=True)
    heads, best = np.full(len(arcs), root), regrets[:, root].copy()
    is_waiting = np.arange(len(arcs)) != root
    for _ in range(len(arcs) - 1):
        joined = np.where(is_waiting, best, -np.inf).argmax()
        is_waiting[joined] = False
        is_better = is_waiting & (regrets[:, joined] > best)
        heads[is_better], best[is_better] = joined, regrets[is_better, joined]
    heads[root] = ROOT
    return list(heads.tolist())
