"""Plans to the conditions that the denoiser reads."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import GlosError
from ..language.any_language import normalised
from ..language.glosses import as_words
from ..model.config import SENTENCE_TEXT
from ..model.folder import ModelInfo
from .plan import Plan
from .sampling import STEPS_A_BLOCK, Runtime
from .track import Track, build_track


def sentence_to_embed(info: ModelInfo, text: str, glosses: Sequence[str]) -> str:
    """What a sentence-level condition gives the text encoder."""
    return normalised(text, info.spoken_language) if info.config.condition == SENTENCE_TEXT else as_words(glosses)


def _in_blocks(runtime: Runtime, track: Track, novel: np.ndarray) -> np.ndarray:
    starts = range(0, len(track.knots), STEPS_A_BLOCK)
    return np.concatenate(
        [runtime.condition(Track(*(own[at : at + STEPS_A_BLOCK] for own in track)), novel) for at in starts]
    )


class Conditioner:
    """The text encoder is loaded only for what the model has no stored embedding of."""

    def __init__(self, info: ModelInfo, device: str) -> None:
        self.info, self.device = info, device

    def conditions(self, runtime: Runtime, plans: Sequence[Plan]) -> list[np.ndarray]:
        """For each plan, (steps, width)."""
        stored = len(self.info.vocabulary.trained)
        tracks = [build_track(plan.vocabulary, plan.segments) for plan in plans]
        if self.info.config.is_sentence_level:
            texts = [[sentence_to_embed(self.info, plan.text, [own.gloss for own in plan.signs])] for plan in plans]
            tracks = [track.all_of(stored) for track in tracks]
        else:
            texts = [[as_words([gloss]) for gloss in list(plan.vocabulary.trained)[stored:]] for plan in plans]
        row = {text: row for row, text in enumerate(dict.fromkeys(text for own in texts for text in own))}
        table = self._encoder.embed(list(row)).numpy() if row else np.zeros((0, self.info.config.text_width), "f4")
        return [
            _in_blocks(runtime, track, table[[row[text] for text in own]])
            for track, own in zip(tracks, texts, strict=True)
        ]

    @cached_property
    def _encoder(self) -> Any:
        try:
            from ..networks.runtime import choose_device
            from ..networks.text_encoder import TextEncoder
        except ModuleNotFoundError as error:
            raise GlosError("This needs the model's text encoder: install GLOS's 'torch' extra.") from error
        return TextEncoder(self.info.text_encoder, self.info.spoken_language, choose_device(self.device))
