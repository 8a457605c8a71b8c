"""The gloss-level condition (paper, section 4.2)."""

import torch
from torch import Tensor, nn

from ..model.config import ModelConfig
from ..pipeline.track import PHASE_FEATURES

TEXT_FEATURES = 16


class GlossLevelCondition(nn.Module):
    """Each gloss's pretrained text embedding, repeated over its steps, beside learned vectors that vary along the sign.

    The repeated embedding alone says nothing of when, within a sign, each thing happens, and learns a large
    vocabulary slowly.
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

    def forward(self, knots: Tensor, glosses: Tensor, blend: Tensor, phase: Tensor) -> Tensor:
        """A Track's fields, each (..., steps, n) -> S, (..., steps, width)."""
        text = self.from_text(torch.lerp(self.text[glosses[..., 0]], self.text[glosses[..., 1]], blend))
        earlier, later = nn.functional.embedding(knots, self.learned).unbind(-2)
        features = torch.cat([text, torch.lerp(earlier, later, blend), phase], -1)
        return self.direct(features) + self.mix(torch.cat([features, later - earlier], -1))
