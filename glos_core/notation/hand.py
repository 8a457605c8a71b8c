"""The signer's right hand: its bones, its skin, and the spheres that stand for it in collisions.

Points are in metres from the wrist, in the rest pose's axes: the fingers point along -X, the palm faces -Y, and the
thumb is toward +Z. The left hand is its mirror image.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..motion.rotations import inverse, matrix_to_rotvec, unit
from ..motion.signer import signer_arrays
from ..motion.skeleton import FINGERS, JOINT, finger_joints, signer_skeleton
from .geometry import X, Y, Z, axis_rotations, distances, over_quads, thinned, vertex_normals

ALONG_FINGERS, OUT_OF_PALM, TOWARD_THUMB = -X, -Y, Z
BONES = ("palm", *(name.removeprefix("right_") for name in finger_joints("right")))
BONE = {name: number for number, name in enumerate(BONES)}
LONG_FINGERS = ("index", "middle", "ring", "pinky")
FINGER_ANGLES = ("knuckle", "middle", "end", "spread")
THUMB_ANGLES = ("out", "round", "roll", "knuckle", "end")
# A handshape is these 21 angles, in radians.
ANGLES = (
    *((finger, angle) for finger in LONG_FINGERS for angle in FINGER_ANGLES),
    *(("thumb", angle) for angle in THUMB_ANGLES),
)
ANGLE = {name: number for number, name in enumerate(ANGLES)}
TOGETHER = {"index": -3, "middle": 0, "ring": 3, "pinky": 5}  # degrees toward the thumb, at which fingers lie together
CUFF = 0.004  # how far the sleeve reaches beyond the wrist
SPHERES = 130
SPHERE_TOLERANCE = 0.0012  # skin this near a sphere counts as covered by it; on the palm, twice as far does


@dataclass(frozen=True)
class SkinnedPoints:
    """Points that follow the hand's bones. rest: (n, 3). weights: (n, 16), for BONES."""

    rest: np.ndarray
    weights: np.ndarray

    @property
    def bones(self) -> np.ndarray:
        """(n,), the bone that moves each point most."""
        return np.asarray(self.weights.argmax(1))

    def posed(self, transforms: np.ndarray) -> np.ndarray:
        """`bone_transforms` (..., 16, 3, 4) -> (..., n, 3)."""
        blend = self.weights[:, :, None] * np.c_[self.rest, np.ones(len(self.rest))][:, None]
        stacked = transforms.swapaxes(-1, -2).reshape(*transforms.shape[:-3], -1, 3)
        return np.asarray(blend.reshape(len(blend), -1) @ stacked)


@cache
def bone_ends(bone: str) -> tuple[np.ndarray, np.ndarray]:
    """Where a finger's bone starts and ends, at rest."""
    skeleton, finger, segment = signer_skeleton(), bone[:-1], int(bone[-1])
    end = f"right_{finger}{segment + 1}" if segment < 3 else f"right_{finger}_tip"
    wrist = skeleton.position("right_wrist")
    return skeleton.position(f"right_{bone}") - wrist, skeleton.position(end) - wrist


@cache
def bone_axes(bone: str) -> np.ndarray:
    """Rows, at rest: along the bone, out of its pad, and toward the thumb's side, about which it bends."""
    if bone == "palm":
        return np.array([ALONG_FINGERS, OUT_OF_PALM, TOWARD_THUMB])
    start, end = bone_ends(bone)
    along = unit(end - start)
    side = unit(np.cross(along, _thumb_pad_direction() if bone.startswith("thumb") else OUT_OF_PALM))
    return np.array([along, np.cross(side, along), side])


@cache
def _thumb_pad_direction() -> np.ndarray:
    """Away from its nail."""
    vertices, quads, materials, names = signer_arrays("vertices", "quads", "quad_materials", "material_names")
    nails = np.unique(quads[materials == list(names).index("nails")])
    nail = nails[np.linalg.norm(vertices[nails] - signer_skeleton().position("right_thumb_tip"), axis=1) < 0.025]
    return -unit(vertex_normals(vertices, quads)[nail].mean(0))


def finger_rotations(angles: np.ndarray) -> np.ndarray:
    """A handshape's ANGLES (..., 21) -> each finger joint's local rotation (..., 15, 3, 3), in the skeleton's order."""

    def about(axis: np.ndarray, finger: str, angle: str, offset: float = 0) -> np.ndarray:
        return axis_rotations(axis, angles[..., ANGLE[finger, angle]] + offset)

    rotations = []
    for finger in FINGERS:
        along, rest_spread = bone_axes(f"{finger}1")[0], _rest_spread(finger)
        if finger == "thumb":
            base = about(X, finger, "round") @ about(Y, finger, "out", -rest_spread) @ about(along, finger, "roll")
            bends = ("knuckle", "end")
        else:
            base = about(Z, finger, "knuckle") @ about(Y, finger, "spread", np.radians(TOGETHER[finger]) - rest_spread)
            bends = ("middle", "end")
        rotations += [base, *(about(bone_axes(f"{finger}{n}")[2], finger, bend) for n, bend in enumerate(bends, 2))]
    return np.stack(rotations, -3)


def finger_angles(rotations: np.ndarray) -> np.ndarray:
    """The inverse of `finger_rotations`. Whatever a joint does beyond its ANGLES is dropped."""
    angles = np.empty((*rotations.shape[:-3], len(ANGLES)))
    for number, finger in enumerate(FINGERS):
        base, along = rotations[..., 3 * number, :, :], bone_axes(f"{finger}1")[0]
        if finger == "thumb":
            x, y, z = np.moveaxis(base @ along, -1, 0)
            lean = np.arcsin((along[1] / np.hypot(y, z)).clip(-1, 1))  # the bone lies a little off the palm's plane
            out, around = np.arctan2(np.hypot(y, z) * np.cos(lean), -x), lean - np.arctan2(y, z)
            rolled = inverse(axis_rotations(X, around) @ axis_rotations(Y, out - _rest_spread(finger))) @ base
            found, bends = {"out": out, "round": around, "roll": matrix_to_rotvec(rolled) @ along}, ("knuckle", "end")
        else:
            spread = np.arctan2(-base[..., 2, 0], base[..., 2, 2]) + _rest_spread(finger) - np.radians(TOGETHER[finger])
            found = {"knuckle": np.arctan2(-base[..., 0, 1], base[..., 1, 1]), "spread": spread}
            bends = ("middle", "end")
        for joint, bend in enumerate(bends, 1):
            rotvecs = matrix_to_rotvec(rotations[..., 3 * number + joint, :, :])
            found[bend] = rotvecs @ bone_axes(f"{finger}{joint + 1}")[2]
        for name, values in found.items():
            angles[..., ANGLE[finger, name]] = values
    return angles


@cache
def _rest_spread(finger: str) -> float:
    along = bone_axes(f"{finger}1")[0]
    return float(np.arctan2(along @ TOWARD_THUMB, along @ ALONG_FINGERS))


def bone_transforms(angles: np.ndarray) -> np.ndarray:
    """A handshape's ANGLES (..., 21) -> (..., 16, 3, 4): for each of BONES, the rotation and the shift from rest."""
    batch = angles.shape[:-1]
    rotations = finger_rotations(angles).reshape(*batch, 5, 3, 3, 3)
    pivots = np.array([bone_ends(bone)[0] for bone in BONES[1:]]).reshape(5, 3, 3, 1)
    transforms = np.concatenate([rotations, pivots - rotations @ pivots], -1)
    for segment in (1, 2):
        parent = transforms[..., segment - 1, :, :]
        transforms[..., segment, :, :] = parent[..., :3] @ transforms[..., segment, :, :]
        transforms[..., segment, :, 3] += parent[..., 3]
    palm = np.broadcast_to(np.eye(3, 4), (*batch, 1, 3, 4))
    return np.concatenate([palm, transforms.reshape(*batch, 15, 3, 4)], -3)


@cache
def hand_skin() -> tuple[SkinnedPoints, np.ndarray]:
    """Points about 4 mm apart all over the hand's mesh, and their normals (n, 3) at rest."""
    vertices, quads, weights = signer_arrays("vertices", "quads", "weights")
    weights = weights[:, [JOINT[name] for name in ("right_wrist", *finger_joints("right"))]]
    values = np.c_[vertices - signer_skeleton().position("right_wrist"), vertex_normals(vertices, quads), weights]
    samples = over_quads(values, quads[(weights.sum(1) > 0.2)[quads].any(1)], 3)
    samples = samples[samples[:, :3] @ ALONG_FINGERS > CUFF]
    points, normals, weights = np.split(samples[thinned(samples[:, :3], 0.004)], [3, 6], axis=1)
    weights[:, 0] += 1 - weights.sum(1)  # the forearm's share
    return SkinnedPoints(points, weights), unit(normals)


@cache
def hand_spheres() -> tuple[SkinnedPoints, np.ndarray]:
    """The centres and the radii (n,) of spheres that fill the hand from within, and together reach most of its skin."""
    skin, normals = hand_skin()
    points, seeds = skin.rest.astype(np.float32), thinned(skin.rest, 0.006)
    # The largest sphere under each seed that holds no other point, but for wrinkles.
    depths = (points[seeds] * normals[seeds]).sum(1, keepdims=True) - normals[seeds] @ points.T
    largest = np.where(depths > 0.003, distances(points[seeds], points) ** 2 / (2 * depths.clip(1e-6)), np.inf).min(1)
    radii = largest.clip(max=0.025) + 0.0003
    centres = points[seeds] - normals[seeds] * largest.clip(max=0.025)[:, None]
    on_palm = skin.bones == BONE["palm"]
    covers = distances(centres, skin.rest) < radii[:, None] + SPHERE_TOLERANCE * np.where(on_palm, 2, 1)
    uncovered, chosen = np.where(on_palm, 0.5, 1).astype(np.float32), []
    cover_counts = covers.astype(np.float32)
    for _ in range(SPHERES):
        chosen.append(int((cover_counts @ uncovered).argmax()))
        uncovered[covers[chosen[-1]]] = 0
    weights = cover_counts[chosen] @ skin.weights
    return SkinnedPoints(centres[chosen], weights / weights.sum(1, keepdims=True)), radii[chosen]
