"""Plans to the conditions that the denoiser reads."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from ..errors import GlosError
from ..language.any_language import normalised
from ..language.glosses import as_words
from ..model.folder import ModelInfo
from ..model.track import Track, build_track
from . import sampling
from .plan import Plan
from .sampling import Runtime


def sentence_texts(info: ModelInfo, text: str, glosses: Sequence[str]) -> list[str]:
    """What the model's kind of condition gives the text encoder for a sentence as a whole. It may be nothing."""
    return info.config.condition_kind.sentence_texts(normalised(text, info.spoken_language), as_words(glosses))


def _in_blocks(runtime: Runtime, track: Track, novel: np.ndarray) -> np.ndarray:
    def block_at(start: int) -> np.ndarray:
        return runtime.condition(Track(*(field[start : start + sampling.STEPS_A_BLOCK] for field in track)), novel)

    return sampling.in_blocks(runtime, block_at, len(track[0]), 1)


class Conditioner:
    """Makes each plan's condition. The text encoder is loaded only for what the model has no stored embedding of."""

    def __init__(self, info: ModelInfo, device: str) -> None:
        self.info, self.device = info, device

    def conditions(self, runtime: Runtime, plans: Sequence[Plan]) -> list[np.ndarray]:
        """For each plan, (steps, width)."""
        config, stored_rows = self.info.config, len(self.info.vocabulary.trained)
        plan_texts = [self._novel_texts(plan) for plan in plans]
        row_of = {text: row for row, text in enumerate(dict.fromkeys(chain.from_iterable(plan_texts)))}
        embeddings = self._encoder.embed(list(row_of)).numpy() if row_of else np.zeros((0, config.text_width), "f4")
        conditions = []
        for plan, texts in zip(plans, plan_texts, strict=True):
            track = config.condition_kind.sentence_track(build_track(plan.vocabulary, plan.segments), stored_rows)
            conditions.append(_in_blocks(runtime, track, embeddings[[row_of[text] for text in texts]]))
        return conditions

    def _novel_texts(self, plan: Plan) -> list[str]:
        """The texts whose embeddings follow the stored ones: the plan's sentence, or else its invented glosses."""
        if not self.info.config.condition_kind.needs_text_encoder:
            return []
        invented = list(plan.vocabulary.trained)[len(self.info.vocabulary.trained) :]
        sentence = sentence_texts(self.info, plan.text, [sign.gloss for sign in plan.signs])
        return sentence or [as_words([gloss]) for gloss in invented]

    @cached_property
    def _encoder(self) -> Any:
        try:
            from ..networks.runtime import choose_device
            from ..networks.text_encoder import TextEncoder
        except ModuleNotFoundError as error:
            raise GlosError("This needs the model's text encoder: install GLOS's 'torch' extra.") from error
        return TextEncoder(self.info.text_encoder, self.info.spoken_language, choose_device(self.device))
