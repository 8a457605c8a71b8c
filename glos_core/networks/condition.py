"""The gloss-level condition (paper, section 4.2).

Both kinds map a Track's fields, each (..., steps, n), to S, (..., steps, width). `novel`, (rows, text_width), carries
on where the stored embeddings end: it holds those of whole sentences, or of glosses that training never saw.
"""

import torch
from torch import Tensor, nn

from ..model.config import ModelConfig
from ..model.track import PHASE_FEATURES

TEXT_FEATURES = 16


def _embeddings(stored: Tensor, novel: Tensor, glosses: Tensor, blend: Tensor) -> Tensor:
    earlier, later = torch.cat([stored, novel])[glosses].unbind(-2)
    return earlier + (later - earlier) * blend


class GlossLevelCondition(nn.Module):
    """The paper's: each gloss's pretrained text embedding, repeated over its steps."""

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

    def forward(self, knots: Tensor, glosses: Tensor, blend: Tensor, phase: Tensor, novel: Tensor) -> Tensor:
        return self.mix((_embeddings(self.text, novel, glosses, blend) - self.centre) / self.spread)


class LearnedCondition(nn.Module):
    """The repeated embedding, beside learned vectors that vary along the sign.

    The embedding alone says nothing of when, within a sign, each thing happens, and learns a large vocabulary slowly.
    """

    text: Tensor

    def __init__(self, config: ModelConfig, glosses: int, knots: int) -> None:
        super().__init__()
        self.register_buffer("text", torch.zeros(glosses, config.text_width))
        self.learned = nn.Parameter(torch.zeros(knots, config.learned_width))
        self.from_text = nn.Linear(config.text_width, TEXT_FEATURES)
        inputs = TEXT_FEATURES + config.learned_width + PHASE_FEATURES
        self.direct = nn.Linear(inputs, config.width)
        self.mix = nn.Sequential(
            nn.Linear(inputs + config.learned_width, 2 * config.width),
            nn.GELU(),
            nn.Linear(2 * config.width, config.width),
        )

    def forward(self, knots: Tensor, glosses: Tensor, blend: Tensor, phase: Tensor, novel: Tensor) -> Tensor:
        text = self.from_text(_embeddings(self.text, novel, glosses, blend))
        earlier, later = nn.functional.embedding(knots, self.learned).unbind(-2)
        features = torch.cat([text, earlier + (later - earlier) * blend, phase], -1)
        return self.direct(features) + self.mix(torch.cat([features, later - earlier], -1))
