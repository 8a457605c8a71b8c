"""Ties between two sets of points, which are far stronger the nearer the points are."""

import numpy as np

from ..motion.rotations import dot

SOFTNESS = 0.015  # of the arm's reach; nearer than this, all ties are equally strong


def tie_strengths(ours: np.ndarray, theirs: np.ndarray, reach: float) -> np.ndarray:
    """(frames, n, 3) and (frames, m, 3) -> (frames, n, m)."""
    origin = ours[:, :1]
    ours, theirs = (((own - origin) / (SOFTNESS * reach)).astype(np.float32) for own in (ours, theirs))
    closeness = 1 / (1 + dot(ours, ours) + dot(theirs, theirs).swapaxes(1, 2) - 2 * ours @ theirs.swapaxes(1, 2))
    return np.asarray(closeness * closeness * closeness)


def weighted(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(frames, n, 3) by (frames, n) -> (frames, 3)."""
    return np.asarray((weights[:, None] @ points)[:, 0])
