"""The reverse diffusion loop, over any number of motions of any length."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Protocol

import numpy as np

from ..model.config import PARTS, ModelConfig
from ..model.track import Track

Progress = Callable[[float], None]  # told the share that is done; may raise Cancelled
STEPS_A_BLOCK = 1024  # that the condition and the decoder take at once, so that their memory stays flat


class Runtime(Protocol):
    """The networks, as the pipeline reaches them. Shapes are those of `networks.glos.GLOS`."""

    windows_per_batch: int
    threads: int  # that may call it at once

    def condition(self, track: Track, novel: np.ndarray) -> np.ndarray: ...

    def step(
        self, tokens: np.ndarray, condition: np.ndarray, valid: np.ndarray, times: np.ndarray, noise: np.ndarray
    ) -> np.ndarray: ...

    def decode(self, tokens: np.ndarray) -> np.ndarray: ...


def sample_tokens(
    runtime: Runtime,
    config: ModelConfig,
    conditions: Sequence[np.ndarray],
    known: Sequence[np.ndarray],
    seed: int,
    progress: Progress,
) -> list[np.ndarray]:
    """Conditions (steps, width) -> tokens (steps, digits). Motions share batches, but none affects another.

    Only the digits that are masked in `known` are drawn: the others are held, which is inpainting.
    """
    lengths = [len(condition) for condition in conditions]
    positions, valid, kept = _windows(lengths, min(config.window, max(lengths)))
    condition = conditions[0] if len(conditions) == 1 else np.concatenate(conditions)
    randoms = [np.random.default_rng(seed) for _ in lengths]
    tokens = given = np.concatenate(known)
    times = np.linspace(config.diffusion_steps, 0, config.sampling_steps + 1).round().astype(np.int64)
    size = min(runtime.windows_per_batch, math.ceil(len(positions) / runtime.threads))
    batches = [slice(first, first + size) for first in range(0, len(positions), size)]

    def draw(tokens: np.ndarray, noise: np.ndarray, times: np.ndarray, batch: slice) -> np.ndarray:
        read = positions[batch]
        windows = runtime.step(tokens[read].astype(np.int64), condition[read], valid[batch], times, noise[read])
        return windows[kept[batch]].astype(given.dtype)

    with _workers(min(runtime.threads, len(batches))) as map_in_order:
        for step in range(config.sampling_steps):
            progress(step / config.sampling_steps)
            shapes = ((length, len(PARTS) + tokens.shape[1]) for length in lengths)
            noise = np.concatenate(
                [random.random(shape, np.float32) for random, shape in zip(randoms, shapes, strict=True)]
            )
            drawn = []
            for rows in map_in_order(partial(draw, tokens, noise, times[step : step + 2]), batches):
                drawn.append(rows)
                if len(drawn) < len(batches):
                    progress((step + len(drawn) / len(batches)) / config.sampling_steps)
            tokens = np.where(given == config.mask, np.concatenate(drawn), given)
    return np.split(tokens, np.cumsum(lengths)[:-1])


def decode(runtime: Runtime, config: ModelConfig, tokens: np.ndarray) -> np.ndarray:
    """(steps, digits) -> (frames, features). Each block is read with as much around it as the decoder can see."""
    reach, stride = config.codec_blocks + 1, config.frames_per_step

    def decode_block(start: int) -> np.ndarray:
        before = min(start, reach)
        features = runtime.decode(tokens[start - before : start + STEPS_A_BLOCK + reach].astype(np.int64))
        return features[before * stride : (before + STEPS_A_BLOCK) * stride]

    return in_blocks(runtime, decode_block, len(tokens), stride)


def in_blocks(runtime: Runtime, block_at: Callable[[int], np.ndarray], steps: int, rows_per_step: int) -> np.ndarray:
    """(steps * rows_per_step, width), from the block of STEPS_A_BLOCK steps that `block_at` gives for each start."""
    starts = range(0, steps, STEPS_A_BLOCK)
    with _workers(min(runtime.threads, len(starts))) as map_in_order:
        for start, block in zip(starts, map_in_order(block_at, starts), strict=True):
            if not start:
                result = np.empty((steps * rows_per_step, block.shape[1]), block.dtype)
            result[start * rows_per_step : (start + STEPS_A_BLOCK) * rows_per_step] = block
    return result


@contextmanager
def _workers(count: int) -> Iterator[Callable[..., Iterable[np.ndarray]]]:
    """Yield a `map` that runs on so many threads. If the block raises, the calls that have not begun are dropped."""
    if count == 1:
        yield map
        return
    pool = ThreadPoolExecutor(count)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


def _windows(lengths: Sequence[int], window: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Overlapping windows over motions laid end to end, as three arrays of shape (windows, window).

    positions: the steps that each window reads.
    valid: which of those are not padding.
    kept: which of those it draws. They are its middle ones, and every step is kept by exactly one window.
    """
    margin, positions, valid, kept = window // 8, [], [], []
    for offset, length in zip(np.cumsum([0, *lengths]), lengths, strict=False):
        starts = np.arange(0, max(length - 2 * margin, 1), window - 2 * margin)
        steps = starts[:, None] + np.arange(window)
        borders = np.r_[0, starts[1:] + margin, length][:, None]
        positions.append(offset + steps.clip(max=length - 1))
        valid.append(steps < length)
        kept.append((steps >= borders[:-1]) & (steps < borders[1:]))
    return np.concatenate(positions), np.concatenate(valid), np.concatenate(kept)
