"""Ties between two sets of points, which are far stronger the nearer the points are."""

import numpy as np

from ..motion.rotations import dot

SOFTNESS = 0.015  # of the arm's reach; nearer than this, all ties are equally strong


def tie_strengths(ours: np.ndarray, theirs: np.ndarray, reach: float) -> np.ndarray:
    """(frames, n, 3) and (frames, m, 3) -> (frames, n, m)."""
    origin = ours[:, :1]
    ours, theirs = (((own - origin) / (SOFTNESS * reach)).astype(np.float32) for own in (ours, theirs))
    # One more than each squared distance, as a single product.
    left = np.concatenate([-2 * ours, 1 + dot(ours, ours), np.ones_like(ours[..., :1])], -1)
    right = np.concatenate([theirs, np.ones_like(theirs[..., :1]), dot(theirs, theirs)], -1)
    apart = left @ right.swapaxes(1, 2)
    apart *= apart * apart
    return np.asarray(np.reciprocal(apart, out=apart))


def weighted(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(frames, n, 3) by (frames, n) -> (frames, 3)."""
    return np.asarray((weights[:, None] @ points)[:, 0])
