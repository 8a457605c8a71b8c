"""A sign's tokens as text, which a client keeps so that the sign can stay while its neighbours are inpainted."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..model.config import ModelConfig
from ..motion.motion import Sign


def with_tokens(signs: Sequence[Sign], tokens: np.ndarray, config: ModelConfig) -> tuple[Sign, ...]:
    """tokens: (steps, digits), of the signs' whole plan."""
    packed = tokens.astype(_kind(config))
    return tuple(replace(own, tokens=base64.b64encode(packed[_steps(own, config)].tobytes()).decode()) for own in signs)


def known_tokens(signs: Sequence[Sign], frames: int, config: ModelConfig) -> np.ndarray:
    """(steps, digits), masked but for the signs that bring theirs. Any that do not fit are another model's."""
    tokens = np.full((frames // config.frames_per_step, sum(config.part_digits)), config.mask, np.int64)
    for sign in signs:
        if sign.tokens:
            with suppress(ValueError):
                place = tokens[_steps(sign, config)]
                given = np.frombuffer(base64.b64decode(sign.tokens), _kind(config)).reshape(place.shape)
                place[:] = np.where(given < (config.codes or config.levels), given, config.mask)
    return tokens


def _steps(sign: Sign, config: ModelConfig) -> slice:
    return slice(sign.start // config.frames_per_step, sign.end // config.frames_per_step)


def _kind(config: ModelConfig) -> np.dtype:
    return np.min_scalar_type(config.mask).newbyteorder("<")
