"""Ties between two sets of points, which are far stronger the nearer the points are."""

import numpy as np

from ..motion.rotations import dot

SOFTNESS = 0.015  # of the arm's reach; nearer than this, all ties are equally strong


def tie_strengths(first: np.ndarray, second: np.ndarray, reach: float) -> np.ndarray:
    """Return (1 + distance²)⁻³, (frames, n, m), between points (frames, n, 3) and (frames, m, 3).

    The unit of distance is SOFTNESS times `reach`.
    """
    origin = first[:, :1]
    first, second = (((points - origin) / (SOFTNESS * reach)).astype(np.float32) for points in (first, second))
    # 1 + |a - b|² = -2a·b + (1 + |a|²) + |b|², which is a single product of matrices.
    left = np.concatenate([-2 * first, 1 + dot(first, first), np.ones_like(first[..., :1])], -1)
    right = np.concatenate([second, np.ones_like(second[..., :1]), dot(second, second)], -1)
    weakness = left @ right.swapaxes(1, 2)
    weakness *= weakness * weakness
    return np.asarray(np.reciprocal(weakness, out=weakness))


def weighted_sum(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the sum, (frames, 3), of points (frames, n, 3) under weights (frames, n)."""
    return np.asarray((weights[:, None] @ points)[:, 0])
