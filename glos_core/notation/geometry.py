"""Small pieces of geometry that the hand, the body and the player share."""

from functools import cache

import numpy as np

from ..motion.rotations import unit

X, Y, Z = np.eye(3)
MIRROR = np.array([-1.0, 1.0, 1.0])  # times a point, gives its twin on the body's other side
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def axis_rotations(axis: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """A unit axis (3,) and angles (...) in radians -> (..., 3, 3)."""
    along, sine_part, cosine_part = _rotation_parts(np.asarray(axis, float).tobytes())
    angles = np.asarray(angles)[..., None, None]
    return np.asarray(along + np.sin(angles) * sine_part + np.cos(angles) * cosine_part)


@cache
def _rotation_parts(axis_bytes: bytes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The three matrices of Rodrigues's formula."""
    axis = np.frombuffer(axis_bytes)
    along = np.outer(axis, axis)
    return along, np.cross(np.eye(3), axis), np.eye(3) - along


def cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`np.cross` for (..., 3), without the overhead that would be most of the player's time."""
    return np.asarray(first[..., _NEXT] * second[..., _LAST] - first[..., _LAST] * second[..., _NEXT])


def distances(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(..., n, 3) and (..., m, 3) -> (..., n, m)."""
    squares = points @ (-2 * others).swapaxes(-1, -2)
    squares += (points**2).sum(-1)[..., :, None]
    squares += (others**2).sum(-1)[..., None, :]
    return np.asarray(np.sqrt(np.maximum(squares, 0, out=squares), out=squares))


def vertex_normals(vertices: np.ndarray, quads: np.ndarray) -> np.ndarray:
    """(V, 3) and (F, 4) -> (V, 3)."""
    corners = vertices[quads]
    areas = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
    return unit(np.stack([np.bincount(quads.ravel(), part.repeat(4), len(vertices)) for part in areas.T], 1))


def over_quads(values: np.ndarray, quads: np.ndarray, across: int) -> np.ndarray:
    """Vertex values (V, n) at a grid of `across` by `across` points in each quad -> (F * across**2, n)."""
    steps = (np.arange(across) + 0.5) / across
    u, v = (grid.ravel() for grid in np.meshgrid(steps, steps))
    shares = np.stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v], 1)
    return np.asarray(shares @ values[quads]).reshape(-1, values.shape[1])


def thinned(points: np.ndarray, spacing: float) -> np.ndarray:
    """The numbers of some of the points (n, 3): one in each cube of that size."""
    return np.asarray(np.unique(np.floor(points / spacing).astype(np.int64) @ [1, 1 << 12, 1 << 24], True)[1])


def eased(progress: np.ndarray) -> np.ndarray:
    """The minimum-jerk curve from 0 to 1, which a reaching hand follows. It is flat outside that range."""
    t = np.minimum(np.maximum(progress, 0), 1)
    return np.asarray(t * t * t * (10 + t * (6 * t - 15)))
