"""The reader's loss on a batch of sentences, each of which is labelled in its own way."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from glos_core.language.english.inventory import Inventory, entry_of
from glos_core.language.english.pieces import WordPieces

from .corpora import Labelled
from .network import Labels, ReaderNetwork, Scores, SenseVectors

UNLABELLED = -100
LOWER_CASE_SHARE, CAPITALS_SHARE = 0.08, 0.07
KIND_WEIGHT, SENSE_WEIGHT = 0.5, 1.5


def batches(sentences: list[Labelled], words: int, generator: random.Random) -> Iterator[list[Labelled]]:
    """Endless batches of about that many words. Their sentences are alike in length, which saves padding."""
    while True:
        groups: list[list[Labelled]] = [[]]
        for sentence in sorted(sentences, key=lambda sentence: len(sentence.words) + 2 * generator.random()):
            if groups[-1] and (len(groups[-1]) + 0.5) * (len(sentence.words) + 2) > words:
                groups.append([])
            groups[-1].append(sentence)
        generator.shuffle(groups)
        yield from groups


@dataclass(frozen=True)
class Objective:
    network: ReaderNetwork
    senses: SenseVectors
    labels: Labels
    inventory: Inventory
    word_pieces: WordPieces

    def loss(self, batch: list[Labelled], generator: random.Random) -> Tensor:
        """Summed over the batch's labels."""
        pieces = [self.word_pieces.of_sentence(_as_typed(sentence.words, generator)) for sentence in batch]
        numbers, cases, first, last = (_padded(column, 0) for column in zip(*pieces, strict=True))
        scores = self.network(numbers, cases, first, last, numbers > 0)
        kinds = [
            [
                self.labels.kinds.index(sentence.kinds[position]) if position in sentence.kinds else UNLABELLED
                for position in range(len(sentence.words))
            ]
            for sentence in batch
        ]
        loss = KIND_WEIGHT * _summed(scores.kinds, _padded(kinds)) + SENSE_WEIGHT * self._sense_loss(scores, batch)
        return loss + self._tree_loss(scores, batch, first > 0) if batch[0].heads else loss

    def _tree_loss(self, scores: Scores, batch: list[Labelled], is_word: Tensor) -> Tensor:
        def numbered(name: str) -> Tensor:
            return _padded([list(map(getattr(self.labels, name).index, getattr(sentence, name))) for sentence in batch])

        heads = _padded([sentence.heads for sentence in batch])
        can_be_head = torch.cat([is_word[:, :1], is_word], 1)
        as_head = scores.as_head[torch.arange(len(batch))[:, None], heads.clamp(min=0)]
        return (
            _summed(scores.tags, numbered("tags")) / 2
            + _summed(scores.forms, numbered("forms")) / 2
            + _summed(scores.arcs.masked_fill(~can_be_head[:, None], -1e4), heads)
            + _summed(self.network.relations(scores.as_dependent + as_head), numbered("relations"))
        )

    def _sense_loss(self, scores: Scores, batch: list[Labelled]) -> Tensor:
        """Each word chooses among the senses of all its dictionary forms. Any of the right ones will do."""
        contexts, rows, is_right = [], [], []
        for number, sentence in enumerate(batch):
            for position, right in sentence.senses.items():
                candidates = self.inventory.senses(sentence.words[position].lower())
                verdicts = [sense in right or entry_of(sense) in right for sense in candidates]
                if any(verdicts) and not all(verdicts):
                    contexts.append((number, position))
                    rows.append(list(candidates.values()))
                    is_right.append(verdicts)
        if not contexts:
            return torch.zeros(())
        padded_rows = _padded(rows, -1)
        is_candidate = padded_rows >= 0
        vectors, biases = self.senses(padded_rows[is_candidate])
        context_vectors = scores.contexts[tuple(torch.tensor(contexts).T)][is_candidate.nonzero()[:, 0]]
        logits = torch.full(padded_rows.shape, -1e4).masked_scatter(
            is_candidate, (context_vectors * vectors).sum(-1) + biases
        )
        return (logits.logsumexp(1) - logits.masked_fill(_padded(is_right, 0) == 0, -1e4).logsumexp(1)).sum()


def _as_typed(words: list[str], generator: random.Random) -> list[str]:
    """Sometimes all in lower case or in capitals, as notices and captions are."""
    draw = generator.random()
    if draw < LOWER_CASE_SHARE:
        return [word.lower() for word in words]
    return [word.upper() for word in words] if draw < LOWER_CASE_SHARE + CAPITALS_SHARE else words


def _padded(rows: list | tuple, padding: int = UNLABELLED) -> Tensor:
    return pad_sequence([torch.as_tensor(row).long() for row in rows], batch_first=True, padding_value=padding)


def _summed(logits: Tensor, targets: Tensor) -> Tensor:
    return cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="sum")
