"""Rotations in NumPy alone, as Blender has no SciPy.

Matrices are (..., 3, 3). Quaternions are (..., 4), in the order w, x, y, z. Rotation vectors are (..., 3), in radians.
"""

import numpy as np

FULL_TURN = 2 * np.pi


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale vectors, (..., n), to a length of 1. A zero vector stays zero."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the dot products, (..., 1), of vectors (..., n)."""
    return np.asarray(np.einsum("...i,...i->...", a, b))[..., None]


def rotated(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Rotate vectors, (..., 3), by matrices, (..., 3, 3)."""
    return np.asarray(np.einsum("...ij,...j->...i", matrices, vectors))


def inverse(matrices: np.ndarray) -> np.ndarray:
    return matrices.swapaxes(-1, -2)


def rotvec_to_quaternion(rotvecs: np.ndarray) -> np.ndarray:
    half = np.linalg.norm(rotvecs, axis=-1, keepdims=True) / 2
    return np.concatenate([np.cos(half), rotvecs * np.sinc(half / np.pi) / 2], -1)


def quaternion_to_matrix(quaternions: np.ndarray) -> np.ndarray:
    w, x, y, z = np.moveaxis(quaternions * 2**0.5, -1, 0)
    xx, yy, zz, xy, xz, yz, wx, wy, wz = x * x, y * y, z * z, x * y, x * z, y * z, w * x, w * y, w * z
    entries = [1 - yy - zz, xy - wz, xz + wy, xy + wz, 1 - xx - zz, yz - wx, xz - wy, yz + wx, 1 - xx - yy]
    return np.stack(entries, -1).reshape(*w.shape, 3, 3)


def rotvec_to_matrix(rotvecs: np.ndarray) -> np.ndarray:
    return quaternion_to_matrix(rotvec_to_quaternion(rotvecs))


def matrix_to_quaternion(matrices: np.ndarray) -> np.ndarray:
    """Return the quaternions that have w >= 0."""
    a, b, c, d, e, f, g, h, i = np.moveaxis(matrices.reshape(*matrices.shape[:-2], 9), -1, 0)
    # Each row is the quaternion times one of its own components, and the longest row is the most exact.
    rows = np.array(
        [
            [1 + a + e + i, h - f, c - g, d - b],
            [h - f, 1 + a - e - i, b + d, c + g],
            [c - g, b + d, 1 - a + e - i, f + h],
            [d - b, c + g, f + h, 1 - a - e + i],
        ]
    )
    best = np.einsum("ii...->i...", rows).argmax(0)
    quaternions = unit(np.moveaxis(np.take_along_axis(rows, best[None, None], 0)[0], 0, -1))
    return np.where(quaternions[..., :1] < 0, -quaternions, quaternions)


def matrix_to_rotvec(matrices: np.ndarray) -> np.ndarray:
    quaternions = matrix_to_quaternion(matrices)
    half = np.arctan2(np.linalg.norm(quaternions[..., 1:], axis=-1, keepdims=True), quaternions[..., :1])
    return np.asarray(2 * quaternions[..., 1:] / np.sinc(half / np.pi))


def matrix_to_euler(matrices: np.ndarray, order: str) -> np.ndarray:
    """Return Euler angles, (frames, 3), for matrices, (frames, 3, 3).

    The angles are about X, Y and Z, and are applied in `order`, such as 'ZXY'. Each frame's are nearest to the last's.
    """
    axes = ["XYZ".index(axis) for axis in order]
    reordered = np.moveaxis(matrices, 0, -1)[axes][:, axes].astype(float)
    last = np.arctan2(reordered[1, 0], reordered[0, 0])
    cos, sin = np.cos(last), np.sin(last)  # the others are found from this one, and so are exact in gimbal lock too
    first = np.arctan2(sin * reordered[0, 2] - cos * reordered[1, 2], cos * reordered[1, 1] - sin * reordered[0, 1])
    angles = np.stack([first, np.arctan2(-reordered[2, 0], cos * reordered[0, 0] + sin * reordered[1, 0]), last], 1)
    angles = angles[:, np.argsort(axes)] * (1 if order in ("XYZ", "YZX", "ZXY") else -1)
    others = _other_euler(angles, order)
    steps = [np.abs((solution[1:] - angles[:-1] + np.pi) % FULL_TURN - np.pi).sum(1) for solution in (angles, others)]
    crossed = np.r_[0, np.cumsum(steps[1] < steps[0])][:, None] % 2
    return euler_near(np.unwrap(np.where(crossed, others, angles), axis=0), np.zeros(3), order)


def euler_near(angles: np.ndarray, near: np.ndarray, order: str) -> np.ndarray:
    """Return the same rotations, (frames, 3), as the Euler angles that start nearest to `near`, (3,)."""
    solutions = angles, _other_euler(angles, order)
    unwound = [solution + FULL_TURN * np.round((near - solution[0]) / FULL_TURN) for solution in solutions]
    return np.asarray(min(unwound, key=lambda solution: float(np.abs(solution[0] - near).sum())))


def _other_euler(angles: np.ndarray, order: str) -> np.ndarray:
    """Return the second set of Euler angles, (frames, 3), that gives the same rotations."""
    return np.asarray(np.pi + angles * [-1 if axis == order[1] else 1 for axis in "XYZ"])


def continuous(quaternions: np.ndarray) -> np.ndarray:
    """Flip the signs of quaternions, (frames, 4), so that nothing spins the long way from one to the next."""
    flips = np.where(dot(quaternions[1:], quaternions[:-1]) < 0, -1, 1)
    return np.concatenate([quaternions[:1], quaternions[1:] * np.cumprod(flips, 0)])


def swing(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Return the least rotations, (..., 3, 3), that take directions `start` to `end`, both (..., 3)."""
    start, end = unit(start), unit(end)
    return quaternion_to_matrix(unit(np.concatenate([1 + 1e-9 + dot(start, end), np.cross(start, end)], -1)))


def twist_angle(matrices: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """Return how far each rotation, (frames, 3, 3), twists about the unit `axis`, in radians, (frames,)."""
    quaternions = continuous(matrix_to_quaternion(matrices))
    return np.asarray(2 * np.arctan2(quaternions[:, 1:] @ axis, quaternions[:, 0]))


def frame(along: np.ndarray, towards: np.ndarray) -> np.ndarray:
    """Return the rotations whose X axis lies `along`, and whose Y axis is as near to `towards` as that allows."""
    x = unit(along)
    z = unit(np.cross(x, towards))
    return np.stack([x, np.cross(z, x), z], -1)
