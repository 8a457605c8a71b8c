"""The body's degrees of freedom, with their human limits.

Angles are measured from an exact T: arms and fingers straight along X, palms down. SMPL-X's zero pose is a few
degrees off that, differently on each side, so `Anatomy` converts.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor

from glos_core.motion.skeleton import FINGERS, JOINT, JOINTS, PARENTS, SIDES, Skeleton

from ..kinematics import multiply, rotvec_to_matrix

Axis = tuple[float, float, float]
X, Y, Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
DOWN, FORWARD = (0.0, 0.0, -1.0), (0.0, -1.0, 0.0)  # the axes that swing a left limb those ways
THUMB_ALONG, THUMB_ACROSS, THUMB_DOWN = (0.66, 0.0, 0.75), (0.0, 1.0, 0.0), (0.75, 0.0, -0.66)
THUMB_CURL = (0.39, 0.85, -0.35)
FOREARM_TWIST_SHARE = 0.55


@dataclass(frozen=True)
class Freedom:
    """One angle, in degrees. `usual` is its value in signing, to which `stiffness` draws it; `rest` is the idle one.

    A joint's rotation is exp(sum of its first turns) exp(sum of its second turns): a swing and a twist.
    """

    name: str
    low: float
    high: float
    usual: float
    rest: float
    stiffness: float
    first: dict[str, tuple[Axis, float]]
    second: dict[str, tuple[Axis, float]]


def _freedom(name: str, axis: Axis, span: tuple[float, float, float, float], stiffness: float) -> Freedom:
    """A first turn of the one joint that the name begins with."""
    return Freedom(name, *span, stiffness, {name.split(".")[0]: (axis, 1)}, {})


def _left_arm() -> list[Freedom]:
    twist = {"elbow": (X, FOREARM_TWIST_SHARE)}, {"wrist": (X, 1 - FOREARM_TWIST_SHARE)}
    arm = [
        _freedom("collar.lower", DOWN, (-18, 16, 8, 11), 60),
        _freedom("collar.forward", FORWARD, (-8, 22, 3, 1), 40),
        _freedom("shoulder.lower", DOWN, (-35, 88, 58, 68), 2.5),
        _freedom("shoulder.forward", FORWARD, (-22, 100, 24, 2), 2.5),
        Freedom("shoulder.twist", -110, 90, 15, 14, 0.3, {}, {"shoulder": (X, 1)}),
        _freedom("elbow.bend", FORWARD, (4, 148, 105, 26), 0.3),
        Freedom("forearm.twist", -105, 105, 0, 12, 0.25, first=twist[1], second=twist[0]),
        Freedom("wrist.bend", -68, 72, -8, 4, 1.2, {}, {"wrist": (DOWN, 1)}),
        Freedom("wrist.tilt", -38, 24, -4, -4, 4, {}, {"wrist": (FORWARD, 1)}),
        _freedom("thumb1.across", THUMB_ACROSS, (-32, 55, 10, 16), 0.4),
        _freedom("thumb1.down", THUMB_DOWN, (-18, 65, 18, 18), 0.5),
        Freedom("thumb1.twist", -40, 30, 0, 0, 1.5, {}, {"thumb1": (THUMB_ALONG, 1)}),
        _freedom("thumb2.curl", THUMB_CURL, (-12, 65, 12, 14), 0.4),
        _freedom("thumb2.across", (0.64, -0.52, -0.56), (-15, 15, 0, 0), 3),
        _freedom("thumb3.curl", THUMB_CURL, (-15, 85, 10, 12), 0.3),
    ]
    for finger, curl, spread, low, high in (
        ("index", 14, 0, -24, 28),
        ("middle", 19, 0, -18, 24),
        ("ring", 23, 0, -24, 14),
        ("pinky", 26, -2, -42, 14),
    ):
        arm += [
            _freedom(f"{finger}1.curl", DOWN, (-14, 95, 25, curl), 0.1),
            _freedom(f"{finger}1.spread", FORWARD, (low, high, spread, spread), 4),
            _freedom(f"{finger}2.curl", DOWN, (0, 108, 15, curl + 10), 0.1),
            _freedom(f"{finger}3.curl", DOWN, (0, 80, 8, curl - 4), 0.1),
        ]
    return arm


def _sided(freedom: Freedom, side: str) -> Freedom:
    sign = 1 if side == "left" else -1

    def turns(own: dict[str, tuple[Axis, float]]) -> dict[str, tuple[Axis, float]]:
        return {f"{side}_{joint}": ((x, sign * y, sign * z), share) for joint, ((x, y, z), share) in own.items()}

    return replace(freedom, name=f"{side}_{freedom.name}", first=turns(freedom.first), second=turns(freedom.second))


def _shared(name: str, axis: Axis, limit: float, stiffness: float, shares: dict[str, float]) -> Freedom:
    return Freedom(name, -limit, limit, 0, 0, stiffness, {joint: (axis, share) for joint, share in shares.items()}, {})


_SPINE, _NECK = {"spine1": 0.3, "spine2": 0.35, "spine3": 0.35}, {"neck": 0.45, "head": 0.55}
FREEDOMS = (
    _shared("spine.bow", X, 12, 400, _SPINE),
    _shared("spine.turn", Y, 20, 120, _SPINE),
    _shared("spine.lean", Z, 12, 60, _SPINE),
    _shared("head.nod", X, 25, 25, _NECK),
    _shared("head.turn", Y, 35, 15, _NECK),
    _shared("head.tilt", Z, 25, 10, _NECK),
    *(_sided(freedom, side) for side in SIDES for freedom in _left_arm()),
)
FREEDOM = {freedom.name: index for index, freedom in enumerate(FREEDOMS)}


def per_freedom(attribute: str) -> Tensor:
    """(freedoms, 1): `low`, `high`, `usual` or `rest`, in radians."""
    return torch.tensor([[float(getattr(freedom, attribute))] for freedom in FREEDOMS]).deg2rad()


class Anatomy:
    """Turns angles (freedoms, frames), in radians, into joint rotations."""

    def __init__(self, skeleton: Skeleton) -> None:
        straighten = [Rotation.identity()] * len(JOINTS)
        for side, sign in zip(SIDES, (1, -1), strict=True):
            limbs = [["shoulder", "elbow", "wrist"]]
            limbs += [[f"{finger}{part}" for part in (1, 2, 3, "_tip")] for finger in FINGERS if finger != "thumb"]
            for limb in limbs:
                for joint, child in zip(limb, limb[1:], strict=False):
                    bone = skeleton.position(f"{side}_{child}") - skeleton.position(f"{side}_{joint}")
                    straighten[JOINT[f"{side}_{joint}"]] = Rotation.align_vectors([[sign, 0, 0]], [bone])[0]
        self._straighten = straighten
        joints = skeleton.joints.copy()
        for index, parent in list(enumerate(PARENTS))[1:]:
            joints[index] = joints[parent] + straighten[parent].apply(skeleton.joints[index] - skeleton.joints[parent])
        markers = {
            name: (joint, joints[JOINT[joint]] + straighten[JOINT[joint]].apply(place - skeleton.position(joint)))
            for name, (joint, place) in skeleton.markers.items()
        }
        self.t_pose = Skeleton(joints, markers)
        self._axes = torch.zeros(2, len(JOINTS), 3, len(FREEDOMS))
        for column, freedom in enumerate(FREEDOMS):
            for order, turns in enumerate((freedom.first, freedom.second)):
                for joint, (axis, share) in turns.items():
                    self._axes[order, JOINT[joint], :, column] = torch.tensor(axis) * share

    def matrices(self, angles: Tensor, joints: list[str]) -> Tensor:
        """(len(joints), 3, 3, frames), on `t_pose`."""
        first, second = self._axes[:, [JOINT[name] for name in joints]]
        twisting = second.flatten(1).any(1).nonzero()[:, 0]
        swings = rotvec_to_matrix(first @ angles)
        both = multiply(swings.index_select(0, twisting), rotvec_to_matrix(second[twisting] @ angles))
        return swings.index_copy(0, twisting, both)

    def smplx_rotations(self, angles: Tensor) -> np.ndarray:
        """(frames, 55, 3) axis-angle vectors from SMPL-X's zero pose."""
        matrices = self.matrices(angles.detach(), list(JOINTS)).permute(0, 3, 1, 2).numpy()
        rotations = [
            self._straighten[max(parent, 0)].inv() * Rotation.from_matrix(own) * straighten
            for own, parent, straighten in zip(matrices, PARENTS, self._straighten, strict=True)
        ]
        return np.stack([rotation.as_rotvec() for rotation in rotations], axis=1).astype(np.float32)

    def rest_rotations(self) -> np.ndarray:
        """(55, 3): standing, with both arms idle."""
        return np.asarray(self.smplx_rotations(per_freedom("rest"))[0])
