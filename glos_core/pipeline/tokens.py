"""A sign's tokens as text, which a client keeps so that the sign can stay while its neighbours are inpainted.

The text is the model's fingerprint, a colon, and the digits in base64. They mean nothing to another model's codec.
"""

import base64
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..model.config import ModelConfig
from ..motion.spec import Sign, SignSpec


@dataclass(frozen=True)
class TokenText:
    """Reads and writes the tokens of the model that has this `config` and `fingerprint`."""

    config: ModelConfig
    fingerprint: str

    def written_into(self, signs: Sequence[Sign], tokens: np.ndarray) -> tuple[Sign, ...]:
        """The signs, each with its part of `tokens`, which are (steps, digits) for their whole plan."""
        packed = tokens.astype(self._digit_type, copy=False)
        texts = (base64.b64encode(packed[self._steps(sign)].tobytes()).decode() for sign in signs)
        return tuple(
            replace(sign, tokens=f"{self.fingerprint}:{text}") for sign, text in zip(signs, texts, strict=True)
        )

    def known_tokens(self, signs: Sequence[Sign], frames: int) -> np.ndarray:
        """(steps, digits) for a plan, masked but for the signs that bring this model's tokens of the right length."""
        config = self.config
        tokens = np.full((frames // config.frames_per_step, sum(config.part_digits)), config.mask, self._digit_type)
        for sign in signs:
            if sign.tokens and not self.is_foreign(sign):
                with suppress(ValueError):
                    place = tokens[self._steps(sign)]
                    given = np.frombuffer(base64.b64decode(sign.tokens.partition(":")[2]), self._digit_type)
                    given = given.reshape(place.shape)
                    place[:] = np.where(given < (config.codes or config.levels), given, config.mask)
        return tokens

    def is_foreign(self, sign: SignSpec) -> bool:
        """Whether the sign brings tokens that name another model, or none."""
        return bool(sign.tokens) and not sign.tokens.startswith(f"{self.fingerprint}:")

    def _steps(self, sign: Sign) -> slice:
        return slice(sign.start // self.config.frames_per_step, sign.end // self.config.frames_per_step)

    @property
    def _digit_type(self) -> np.dtype:
        return np.min_scalar_type(self.config.mask).newbyteorder("<")
