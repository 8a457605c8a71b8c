"""The gloss-level condition (paper, section 4.2).

Each network maps a Track's fields, each (..., steps, n), to the paper's S, (..., steps, width). `novel`, of shape
(rows, text_width), holds the text embeddings that the model does not store: those of whole sentences, or of glosses
that training never saw. Its rows are numbered after the stored ones.
"""

import torch
from torch import Tensor, nn

from ..model.config import ModelConfig
from ..model.track import PHASE_FEATURES

TEXT_FEATURES = 16


def _embeddings(stored: Tensor, novel: Tensor, text_rows: Tensor, blend: Tensor) -> Tensor:
    """Each step's text embedding, (..., steps, text_width)."""
    earlier, later = torch.cat([stored, novel])[text_rows].unbind(-2)
    return earlier + (later - earlier) * blend


class GlossLevelCondition(nn.Module):
    """The paper's condition: each gloss's pretrained text embedding, repeated over its steps."""

    text: Tensor
    centre: Tensor
    spread: Tensor

    def __init__(self, config: ModelConfig, glosses: int) -> None:
        super().__init__()
        self.register_buffer("text", torch.zeros(glosses, config.text_width))
        # An encoder's embeddings share most of their length, which would hide how they differ.
        self.register_buffer("centre", torch.zeros(config.text_width))
        self.register_buffer("spread", torch.ones(()))
        self.mix = nn.Sequential(
            nn.Linear(config.text_width, 2 * config.width), nn.GELU(), nn.Linear(2 * config.width, config.width)
        )

    def forward(self, vector_rows: Tensor, text_rows: Tensor, blend: Tensor, phase: Tensor, novel: Tensor) -> Tensor:
        return self.mix((_embeddings(self.text, novel, text_rows, blend) - self.centre) / self.spread)

    @torch.no_grad()
    def standardise(self, sentence_embeddings: Tensor | None) -> None:
        """Before training, measure the embeddings that will be read: the sentences' if given, or else the glosses'."""
        embeddings = self.text if sentence_embeddings is None else sentence_embeddings.to(self.text.device)
        self.centre.copy_(embeddings.mean(0))
        self.spread.copy_((embeddings - self.centre).std().clamp(min=1e-3))


class LearnedCondition(nn.Module):
    """The repeated embedding, beside learned vectors that vary along the sign.

    The embedding alone says nothing of when, within a sign, each thing happens, and learns a large vocabulary slowly.
    """

    text: Tensor

    def __init__(self, config: ModelConfig, glosses: int, vectors: int) -> None:
        super().__init__()
        self.register_buffer("text", torch.zeros(glosses, config.text_width))
        self.learned = nn.Parameter(torch.zeros(vectors, config.learned_width))
        self.from_text = nn.Linear(config.text_width, TEXT_FEATURES)
        inputs = TEXT_FEATURES + config.learned_width + PHASE_FEATURES
        self.direct = nn.Linear(inputs, config.width)
        self.mix = nn.Sequential(
            nn.Linear(inputs + config.learned_width, 2 * config.width),
            nn.GELU(),
            nn.Linear(2 * config.width, config.width),
        )

    def forward(self, vector_rows: Tensor, text_rows: Tensor, blend: Tensor, phase: Tensor, novel: Tensor) -> Tensor:
        text = self.from_text(_embeddings(self.text, novel, text_rows, blend))
        earlier, later = nn.functional.embedding(vector_rows, self.learned).unbind(-2)
        features = torch.cat([text, earlier + (later - earlier) * blend, phase], -1)
        return self.direct(features) + self.mix(torch.cat([features, later - earlier], -1))

    @torch.no_grad()
    def start_from_codes(self, codes: Tensor) -> None:
        """Before training, set the learned vectors to the principal components of their steps' codes, (vectors, n).

        A rare sign gets too few updates to learn its vectors from nothing.
        """
        codes = codes - codes.mean(0)
        axes = torch.linalg.eigh(codes.T @ codes).eigenvectors.flip(1)[:, : self.learned.shape[1]]
        components = codes @ axes
        self.learned[:, : axes.shape[1]] = components / components.std().clamp(min=1)


class EncodedCondition(nn.Module):
    """Each step of a sign as the codec's encoder gives it. So a new sign needs no training, and no text embedding."""

    codes: Tensor

    def __init__(self, config: ModelConfig, vectors: int, code_width: int) -> None:
        super().__init__()
        self.register_buffer("codes", torch.zeros(vectors, code_width))
        inputs = code_width + PHASE_FEATURES
        self.direct = nn.Linear(inputs, config.width)
        self.mix = nn.Sequential(
            nn.Linear(inputs + code_width, 2 * config.width), nn.GELU(), nn.Linear(2 * config.width, config.width)
        )

    def forward(self, vector_rows: Tensor, text_rows: Tensor, blend: Tensor, phase: Tensor, novel: Tensor) -> Tensor:
        earlier, later = nn.functional.embedding(vector_rows, self.codes).unbind(-2)
        return self.between(earlier, later, blend, phase)

    def between(self, earlier: Tensor, later: Tensor, blend: Tensor, phase: Tensor) -> Tensor:
        """The condition of steps that lie between these codes, each (..., steps, code_width)."""
        features = torch.cat([earlier + (later - earlier) * blend, phase], -1)
        return self.direct(features) + self.mix(torch.cat([features, later - earlier], -1))

    def start_from_codes(self, codes: Tensor) -> None:
        """Keep the codes of every step of every variant, (vectors, code_width). Training does not change them."""
        self.codes.copy_(codes)
