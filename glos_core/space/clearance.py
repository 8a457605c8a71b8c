"""How far hands are from the body and from each other. The body is three rounded boxes, which cost nothing to load."""

import numpy as np

from ..notation.geometry import distances

# The head, the neck and the trunk of the built-in signer, in metres.
_CENTRES = np.array([[0, 1.62, 0.06], [0, 1.46, 0.03], [0, 1.06, 0.02]], np.float32)
_HALF_SIZES = np.array([[0.085, 0.135, 0.105], [0.06, 0.08, 0.06], [0.18, 0.36, 0.14]], np.float32)
_ROUNDINGS = np.array([0.06, 0.05, 0.1], np.float32)
CLEAR = 0.025  # metres from a hand's joints to the body or to the other hand's joints, at which nothing touches


def body_clearance(points: np.ndarray) -> np.ndarray:
    """(..., n, 3) -> (...), how far outside the body the nearest of the points is. Inside it is below 0."""
    squares = np.zeros((len(_CENTRES), *points.shape[:-1]), np.float32)
    boxes = (slice(None), *[None] * (points.ndim - 1))
    for axis in range(3):
        beyond = np.abs(points[..., axis] - _CENTRES[:, axis][boxes]) - (_HALF_SIZES[:, axis] - _ROUNDINGS)[boxes]
        squares += np.maximum(beyond, 0) ** 2
    return np.asarray((np.sqrt(squares.min(-1)) - _ROUNDINGS[boxes[:-1]]).min(0))


def gap(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(..., n, 3) and (..., m, 3) -> (...), the least distance between the two sets."""
    return np.asarray(distances(points, others).min((-1, -2)))
