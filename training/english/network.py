"""The reader's network: a small pretrained encoder, with heads for tags, the dependency tree and senses."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModel

from glos_core.language.english.pieces import CASES

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ARC_WIDTH, RELATION_WIDTH, SENSE_WIDTH = 192, 128, 96
FARTHEST = 16  # words. Arcs that are longer share one bias
LAST_RANK = 12  # Senses of a later rank share one bias


@dataclass(frozen=True)
class Labels:
    """tags: universal parts of speech. forms: the Penn Treebank's. kinds: broad kinds of meaning."""

    tags: list[str]
    forms: list[str]
    relations: list[str]
    kinds: list[str]


class Scores(NamedTuple):
    """tags, forms, kinds: (batch, words, labels). arcs: (batch, words, 1 + words), of each head, the root first.

    as_dependent: (batch, words, width) and as_head: (batch, 1 + words, width), whose sums give relations.
    contexts: (batch, words, SENSE_WIDTH), to be held against senses' vectors.
    """

    tags: Tensor
    forms: Tensor
    kinds: Tensor
    arcs: Tensor
    as_dependent: Tensor
    as_head: Tensor
    contexts: Tensor


class ReaderNetwork(nn.Module):
    def __init__(self, labels: Labels, encoder: str = ENCODER) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            encoder, add_pooling_layer=False, attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.05
        )
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.cases = nn.Embedding(CASES, width)
        nn.init.zeros_(self.cases.weight)
        self.tags, self.forms, self.kinds = (
            nn.Linear(width, len(names)) for names in (labels.tags, labels.forms, labels.kinds)
        )
        self.arc_dependent = nn.Sequential(nn.Linear(width, ARC_WIDTH), nn.GELU(), nn.Linear(ARC_WIDTH, ARC_WIDTH))
        self.arc_head = nn.Sequential(nn.Linear(width, ARC_WIDTH), nn.GELU())
        self.distances = nn.Linear(width, 2 * FARTHEST + 2)  # the last is for the root
        self.as_dependent, self.as_head = nn.Linear(width, RELATION_WIDTH), nn.Linear(width, RELATION_WIDTH)
        self.relations = nn.Sequential(nn.ReLU(), nn.Linear(RELATION_WIDTH, len(labels.relations)))
        self.contexts = nn.Linear(width, SENSE_WIDTH)

    def forward(self, pieces: Tensor, cases: Tensor, first: Tensor, last: Tensor, mask: Tensor | None = None) -> Scores:
        """pieces, cases, mask: (batch, pieces). first, last: (batch, words), each word's first and last piece."""
        embeddings = self.encoder.embeddings
        states = embeddings(inputs_embeds=embeddings.word_embeddings(pieces) + self.cases(cases))
        bias = None if mask is None else (~mask)[:, None, None] * -1e4
        states = self.encoder.encoder(states, attention_mask=bias)[0]
        words = _at(states, first) + _at(states, last)
        heads = torch.cat([2 * states[:, :1], words], 1)
        arcs = self.arc_dependent(words) @ self.arc_head(heads).transpose(1, 2) / ARC_WIDTH**0.5
        positions = torch.arange(heads.shape[1])
        distances = (positions - positions[1:, None]).clamp(-FARTHEST, FARTHEST) + FARTHEST
        distances = torch.where(positions == 0, 2 * FARTHEST + 1, distances)
        arcs = arcs + self.distances(words).gather(2, distances.expand(words.shape[0], -1, -1))
        return Scores(
            self.tags(words),
            self.forms(words),
            self.kinds(words),
            arcs,
            self.as_dependent(words),
            self.as_head(heads),
            self.contexts(words),
        )


class SenseVectors(nn.Module):
    """A sense's vector is its definition's embedding, projected, plus vectors for its kind, its class and itself."""

    definitions: Tensor
    features: Tensor

    def __init__(self, definitions: Tensor, features: Tensor) -> None:
        """definitions: (senses, width). features: (senses, 4): the kind, the class, the rank and the count."""
        super().__init__()
        self.register_buffer("definitions", definitions, persistent=False)
        self.register_buffer("features", features, persistent=False)
        self.projection = nn.Linear(definitions.shape[1], SENSE_WIDTH, bias=False)
        self.kinds, self.classes = nn.Embedding(64, SENSE_WIDTH), nn.Embedding(4, SENSE_WIDTH)
        self.offsets = nn.Embedding(len(definitions), SENSE_WIDTH, sparse=True)
        self.ranks = nn.Parameter(-0.5 * torch.arange(LAST_RANK + 1.0).clamp(min=1).log())
        self.count_weight = nn.Parameter(torch.tensor(0.3))
        for embedding in (self.kinds, self.classes, self.offsets):
            nn.init.zeros_(embedding.weight)

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The vectors (rows, SENSE_WIDTH) and the biases (rows,) of these senses."""
        kind, word_class, rank, count = self.features[rows].unbind(-1)
        vectors = self.projection(self.definitions[rows]) + self.kinds(kind) + self.classes(word_class)
        biases = self.ranks[rank.clamp(max=LAST_RANK)] + self.count_weight * count.log1p()
        return (vectors + self.offsets(rows)) / 2, biases


def _at(states: Tensor, positions: Tensor) -> Tensor:
    return states.gather(1, positions[..., None].expand(-1, -1, states.shape[-1]))
