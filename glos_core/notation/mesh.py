"""The signer's whole mesh, posed."""

from functools import cache

import numpy as np

from ..motion.rotations import rotated
from ..motion.signer import signer_arrays
from ..motion.skeleton import JOINT, JOINTS
from ..retargeting.body import rotvecs_to_world, signer_body
from .geometry import distances, over_quads

COLLAR_DROP = np.radians(8)  # from the rest pose, in which the arms are held out


@cache
def _rest_mesh() -> list[np.ndarray]:
    return signer_arrays("vertices", "quads", "weights")


def skinned_vertices(rotations: np.ndarray) -> np.ndarray:
    """One frame of a Motion's rotations (55, 3) -> the mesh's vertices (V, 3)."""
    vertices, _, weights = _rest_mesh()
    body, world_rotations = signer_body(), rotvecs_to_world(rotations[None])
    joints = body.posed(world_rotations)[: len(JOINTS), 0]
    shifts = joints - rotated(world_rotations[:, 0], body.points[: len(JOINTS)])
    blended = (weights @ world_rotations.reshape(len(JOINTS), 9)).reshape(-1, 3, 3)
    return np.asarray(rotated(blended, vertices) + weights @ shifts.astype(np.float32))


@cache
def quads_of(joints: tuple[str, ...]) -> np.ndarray:
    """The quads (F, 4) that have a corner which one of these joints moves most."""
    _, quads, weights = _rest_mesh()
    return np.asarray(quads[np.isin(weights.argmax(1), [JOINT[name] for name in joints])[quads].any(1)])


def standing_rotations() -> np.ndarray:
    """(55, 3), with the shoulders and the upper arms lowered as they are in signing."""
    rotations = np.zeros((len(JOINTS), 3))
    for side, sign in (("left", -1), ("right", 1)):
        rotations[JOINT[f"{side}_collar"], 2] = sign * COLLAR_DROP
        rotations[JOINT[f"{side}_shoulder"], 2] = sign * np.radians(55)
    return rotations


def mesh_gap(vertices: np.ndarray, quads: np.ndarray, other_quads: np.ndarray) -> float:
    """The least distance between two pieces of the posed mesh, to within about a millimetre."""
    pieces = [quads, other_quads]
    for across, kept, other_step in ((1, 300, 10), (1, 60, 1), (2, 16, 1)):
        for piece in (0, 1):
            points = over_quads(vertices, pieces[piece], across)
            other_points = over_quads(vertices, pieces[1 - piece][::other_step], across)
            nearness = distances(points, other_points).reshape(len(pieces[piece]), -1).min(1)
            pieces[piece] = pieces[piece][nearness.argsort()[:kept]]
    return float(distances(*(over_quads(vertices, piece, 5) for piece in pieces)).min())
