"""Values over a take's frames, from values that belong to its signs."""

from collections.abc import Sequence

import numpy as np

from ...motion.motion import Motion
from ...motion.spec import PHRASE_END, Sign


def smoothstep(shares: np.ndarray) -> np.ndarray:
    """Clip to the range from 0 to 1, and ease into both ends."""
    shares = shares.clip(0, 1)
    return np.asarray(shares * shares * (3 - 2 * shares))


def smoothed(values: np.ndarray, seconds: float, fps: float) -> np.ndarray:
    """Average (frames,) over a bell that is `seconds` wide. A step then takes that long."""
    reach = round(seconds * fps / 2)
    if not (reach and values.any()):
        return values
    bell = np.hanning(2 * reach + 3)[1:-1]
    padded = np.concatenate([np.full(reach, values[0]), values, np.full(reach, values[-1])])
    return np.convolve(padded, bell / bell.sum(), "valid")


def phrase_numbers(signs: Sequence[Sign]) -> np.ndarray:
    """Each sign's phrase, (signs,), from 0."""
    return np.cumsum([0, *(PHRASE_END in sign.marks or sign.ends_sentence for sign in signs)])[:-1]


def envelope(motion: Motion, spans: np.ndarray, rise: float, lead: float, fall: float) -> np.ndarray:
    """A weight, (frames,), that is 1 over each span, (n, 2), of a first and a last frame. Spans are in order.

    In seconds: it takes `rise` to reach 1, does so `lead` before a span, and takes `fall` to return to 0.
    Both are hurried where the take begins or ends too soon for them.
    """
    frames, weights = np.arange(len(motion)), np.zeros(len(motion))
    if not len(spans):
        return weights
    firsts, lasts = spans.T
    hurry = np.minimum(1, firsts / max((rise + lead) * motion.fps, 1e-6))
    full, rise_frames = firsts - lead * motion.fps * hurry, (rise * motion.fps * hurry).clip(1e-6)
    fall_frames = np.minimum(fall * motion.fps, len(motion) - 1 - lasts).clip(1e-6)
    latest = np.searchsorted(firsts, frames, "right") - 1
    for span in (latest.clip(0), (latest + 1).clip(0, len(spans) - 1)):
        rising, falling = (frames - full[span]) / rise_frames[span], (lasts[span] - frames) / fall_frames[span]
        weights = np.maximum(weights, 1 + np.minimum(rising, falling))
    return smoothstep(weights)


def held(motion: Motion, values: np.ndarray, fade: float, longest_gap: float) -> np.ndarray:
    """Hold each sign's values, (signs, n), over its frames, and pass to the next sign's. Returns (frames, n).

    In seconds: a change takes at least `fade`, and the values return to 0 in a gap of over `longest_gap`.
    """
    result = np.zeros((len(motion), values.shape[1]), np.float32)
    if not values.any():
        return result
    firsts, lasts = np.array([(sign.start, sign.end - 1) for sign in motion.signs], float).T
    is_long_gap = np.r_[True, firsts[1:] - lasts[:-1] > max(longest_gap, 2 * fade) * motion.fps, True]
    rises = np.maximum(firsts[is_long_gap[:-1]] - fade * motion.fps, -0.5)
    falls = np.minimum(lasts[is_long_gap[1:]] + fade * motion.fps, len(motion) - 0.5)
    knots = np.concatenate([firsts, lasts, rises, falls])
    order, frames = np.argsort(knots, kind="stable"), np.arange(len(motion))
    for column in np.flatnonzero(values.any(0)):
        heights = np.concatenate([values[:, column], values[:, column], np.zeros(len(rises) + len(falls))])
        result[:, column] = smoothed(np.interp(frames, knots[order], heights[order]), fade, motion.fps)
    return result * away_from_ends(motion, fade)[:, None].astype(np.float32)


def away_from_ends(motion: Motion, seconds: float) -> np.ndarray:
    """A weight, (frames,), that is 0 on the first and the last frame, so that clips join, and 1 after `seconds`."""
    frames = np.arange(len(motion))
    return smoothstep(np.minimum(frames, frames[::-1]) / (seconds * motion.fps))
