"""The reverse diffusion loop, over motion of any length."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from ..model.config import ModelConfig
from .track import Track

Progress = Callable[[float], None]  # told the share that is done; may raise Cancelled
WINDOWS_A_BATCH = 16


class Runtime(Protocol):
    """The networks, as the pipeline reaches them. Shapes are those of `networks.glos.GLOS`."""

    def condition(self, track: Track) -> np.ndarray: ...

    def step(
        self, tokens: np.ndarray, condition: np.ndarray, valid: np.ndarray, times: np.ndarray, noise: np.ndarray
    ) -> np.ndarray: ...

    def decode(self, tokens: np.ndarray) -> np.ndarray: ...


def sample_tokens(runtime: Runtime, config: ModelConfig, track: Track, seed: int, progress: Progress) -> np.ndarray:
    """(steps, digits). Every reverse step reads all the tokens in overlapping windows, and keeps each one's middle."""
    condition = runtime.condition(track)
    length = len(condition)
    window = min(config.window, length)
    margin = window // 8 if length > window else 0
    kept = window - 2 * margin
    positions = np.arange(-margin, length - margin, kept)[:, None] + np.arange(window)
    valid = (positions >= 0) & (positions < length)
    positions = positions.clip(0, length - 1)

    random = np.random.default_rng(seed)
    tokens = np.full((length, sum(config.digits)), config.levels, np.int64)
    times = np.linspace(config.diffusion_steps, 0, config.sampling_steps + 1).round().astype(np.int64)
    for step in range(config.sampling_steps):
        noise = random.random((length, len(config.digits) + tokens.shape[1]), np.float32)
        middles = []
        for first in range(0, len(positions), WINDOWS_A_BATCH):
            progress((step + first / len(positions)) / config.sampling_steps)
            batch = slice(first, first + WINDOWS_A_BATCH)
            at = positions[batch]
            drawn = runtime.step(tokens[at], condition[at], valid[batch], times[step : step + 2], noise[at])
            middles.append(drawn[:, margin : margin + kept].reshape(-1, tokens.shape[1]))
        tokens = np.concatenate(middles)[:length]
    return tokens
