"""Making pieces from pieces: subdividing one, and laying a new one on another's surface."""

import numpy as np
from scipy import sparse

from glos_core.motion.skeleton import JOINT, JOINTS

from .pieces import Piece

RAYS_AT_ONCE = 128


def smoothstep(values: np.ndarray, zero: float, one: float) -> np.ndarray:
    """Rise smoothly from 0 to 1 as the values go from `zero` to `one`."""
    share = ((values - zero) / (one - zero)).clip(0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def blended(piece: Piece, blend: sparse.csr_array, quads: np.ndarray, materials: np.ndarray | str) -> Piece:
    """Return a piece whose vertices, weights and shapes are sums of this one's, by `blend` (new V, V)."""
    shapes = np.stack([blend @ shape for shape in piece.shapes])
    names = np.full(len(quads), materials, object) if isinstance(materials, str) else materials
    return Piece(blend @ piece.vertices, quads, names, blend @ piece.weights, shapes)


def rigid(vertices: np.ndarray, quads: np.ndarray, materials: np.ndarray | str, joint: str, like: Piece) -> Piece:
    """Return a piece that one joint carries, and that none of `like`'s face shapes moves."""
    vertices = vertices.reshape(-1, 3)
    weights = np.zeros((len(vertices), len(JOINTS)))
    weights[:, JOINT[joint]] = 1
    names = np.broadcast_to(np.array(materials, object), len(quads)).copy()
    return Piece(vertices, quads, names, weights, np.zeros((len(like.shapes), len(vertices), 3)))


def subdivided(piece: Piece) -> Piece:
    """Split each quad in four. The old vertices stay where they are, so the surface is rounded and does not shrink."""
    count = len(piece.vertices)
    edges, edge_numbers = np.unique(np.sort(piece.edges()), axis=0, return_inverse=True)
    blend = sparse.csr_array(sparse.vstack([sparse.eye_array(count), _means(edges, count), _means(piece.quads, count)]))
    after = count + edge_numbers.reshape(-1, 4)
    centres = np.broadcast_to(count + len(edges) + np.arange(len(piece.quads))[:, None], after.shape)
    quads = np.stack([piece.quads, after, centres, np.roll(after, 1, 1)], -1).reshape(-1, 4)
    fine = blended(piece, blend, quads, np.repeat(piece.materials, 4))
    # Phong tessellation: each new vertex goes halfway to the tangent planes of the corners that it lies between.
    rows, corners = blend.nonzero()
    normals = piece.normals()[corners]
    heights = ((piece.vertices[corners] - fine.vertices[rows]) * normals).sum(1) * blend[rows, corners]
    np.add.at(fine.vertices, rows, 0.5 * heights[:, None] * normals)
    return fine


def _means(groups: np.ndarray, count: int) -> sparse.csr_array:
    """Return the matrix, (n, count), that averages each group of vertex numbers, (n, size)."""
    rows = np.repeat(np.arange(len(groups)), groups.shape[1])
    return sparse.csr_array((np.full(groups.size, 1 / groups.shape[1]), (rows, groups.ravel())), (len(groups), count))


def ray_hits(piece: Piece, origins: np.ndarray, directions: np.ndarray) -> sparse.csr_array:
    """Return where each ray first meets the piece, as a blend of its vertices, (rays, V). Rays are (..., 3)."""
    origins, directions = (array.reshape(-1, 3) for array in np.broadcast_arrays(origins, directions))
    triangles = piece.quads[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3)
    first, second, third = piece.vertices[triangles].swapaxes(0, 1)
    normals = np.cross(second - first, third - first)
    hit_triangles, hit_shares = [], []
    for start in range(0, len(origins), RAYS_AT_ONCE):
        origin, direction = origins[start : start + RAYS_AT_ONCE], directions[start : start + RAYS_AT_ONCE]
        # The side on which a ray passes each edge, in Plücker's coordinates, is the opposite corner's share.
        moment, opposite = np.cross(origin, direction), ((second, third), (third, first), (first, second))
        shares = np.stack([direction @ np.cross(a, b).T + moment @ (b - a).T for a, b in opposite], -1)
        with np.errstate(divide="ignore", invalid="ignore"):
            shares /= shares.sum(-1, keepdims=True)
            distances = ((first * normals).sum(1) - origin @ normals.T) / (direction @ normals.T)
        distances[~((shares >= -1e-6).all(-1) & (distances > 0))] = np.inf
        assert np.isfinite(distances.min(1)).all(), "a ray misses the piece"
        nearest = distances.argmin(1)
        hit_triangles.append(triangles[nearest])
        hit_shares.append(shares[np.arange(len(nearest)), nearest])
    places = np.repeat(np.arange(len(origins)), 3), np.concatenate(hit_triangles).ravel()
    return sparse.csr_array((np.concatenate(hit_shares).ravel(), places), (len(origins), len(piece.vertices)))


def smoothed(piece: Piece, rounds: int, strength: np.ndarray | float = 1.0) -> Piece:
    """Smooth by Taubin's method, which does not shrink. `strength` is from 0 to 1, for all vertices or each (V, 1)."""
    averaging, vertices = piece.averaging(), piece.vertices
    for amount in (0.5, -0.52) * rounds:
        vertices = vertices + amount * strength * (averaging @ vertices - vertices)
    return piece.moved(vertices)


def spanned(piece: Piece, rounds: int, strength: np.ndarray | float = 1.0) -> Piece:
    """Fill the hollows, by smoothing that moves vertices outwards only. `strength` is as `smoothed` takes it."""
    averaging = piece.averaging()
    for _ in range(rounds):
        step = (averaging @ piece.vertices - piece.vertices) * 0.5 * strength
        normals = piece.normals()
        piece = piece.moved(piece.vertices + normals * (step * normals).sum(1, keepdims=True).clip(0))
    return piece


def sphere(polar_degrees: np.ndarray, columns: int) -> np.ndarray:
    """Return rings of unit vectors, (rings, columns, 3), at these angles from +Z."""
    around = np.linspace(0, 2 * np.pi, columns, endpoint=False)
    polar, around = np.meshgrid(np.radians(polar_degrees), around, indexing="ij")
    return np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)], -1)
