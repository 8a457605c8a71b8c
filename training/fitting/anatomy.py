"""The body's degrees of freedom, with their human limits.

Angles are measured from an exact T: arms and fingers straight along X, palms down. SMPL-X's zero pose is a few
degrees off that, differently on each side, so `Anatomy` converts.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor

from glos_core.motion.skeleton import FINGERS, JOINT, JOINTS, PARENTS, SIDES, Skeleton

from ..kinematics import multiply, rotvec_to_matrix

Axis = tuple[float, float, float]
JointAxes = dict[str, tuple[Axis, float]]
X, Y, Z = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
DOWN, FORWARD = (0.0, 0.0, -1.0), (0.0, -1.0, 0.0)  # the axes that swing a left limb those ways
THUMB_ALONG, THUMB_ACROSS, THUMB_DOWN = (0.66, 0.0, 0.75), (0.0, 1.0, 0.0), (0.75, 0.0, -0.66)
THUMB_CURL, THUMB_SIDEWAYS = (0.39, 0.85, -0.35), (0.64, -0.52, -0.56)
FOREARM_TWIST_SHARE = 0.55


@dataclass(frozen=True)
class Freedom:
    """One degree of freedom: an angle from `low` to `high`, in degrees.

    usual: its value in signing, to which `stiffness` draws it. rest: its value in an idle arm.
    first, second: for each joint that it rotates, the axis and the joint's share of the angle. A joint's rotation is
    exp(sum of its first rotation vectors) exp(sum of its second ones), as a swing and then a twist are.
    """

    name: str
    low: float
    high: float
    usual: float
    rest: float
    stiffness: float
    first: JointAxes
    second: JointAxes


def _swing(name: str, axis: Axis, *, low: float, high: float, usual: float, rest: float, stiffness: float) -> Freedom:
    """Make a first rotation of the one joint that the name begins with."""
    return Freedom(name, low, high, usual, rest, stiffness, first={name.split(".")[0]: (axis, 1)}, second={})


def _twist(name: str, axis: Axis, *, low: float, high: float, usual: float, rest: float, stiffness: float) -> Freedom:
    """Make a second rotation of the one joint that the name begins with."""
    return Freedom(name, low, high, usual, rest, stiffness, first={}, second={name.split(".")[0]: (axis, 1)})


def _left_arm() -> list[Freedom]:
    forearm_twist = replace(
        _twist("forearm.twist", X, low=-105, high=105, usual=0, rest=12, stiffness=0.25),
        first={"wrist": (X, 1 - FOREARM_TWIST_SHARE)},
        second={"elbow": (X, FOREARM_TWIST_SHARE)},
    )
    return [
        _swing("collar.lower", DOWN, low=-18, high=16, usual=8, rest=11, stiffness=60),
        _swing("collar.forward", FORWARD, low=-8, high=22, usual=3, rest=1, stiffness=40),
        _swing("shoulder.lower", DOWN, low=-35, high=88, usual=58, rest=68, stiffness=2.5),
        _swing("shoulder.forward", FORWARD, low=-22, high=100, usual=24, rest=2, stiffness=2.5),
        _twist("shoulder.twist", X, low=-110, high=90, usual=15, rest=14, stiffness=0.3),
        _swing("elbow.bend", FORWARD, low=4, high=148, usual=105, rest=26, stiffness=0.3),
        forearm_twist,
        _twist("wrist.bend", DOWN, low=-68, high=72, usual=-8, rest=4, stiffness=1.2),
        _twist("wrist.tilt", FORWARD, low=-38, high=24, usual=-4, rest=-4, stiffness=4),
        _swing("thumb1.across", THUMB_ACROSS, low=-32, high=55, usual=10, rest=16, stiffness=0.4),
        _swing("thumb1.down", THUMB_DOWN, low=-18, high=65, usual=18, rest=18, stiffness=0.5),
        _twist("thumb1.twist", THUMB_ALONG, low=-40, high=30, usual=0, rest=0, stiffness=1.5),
        _swing("thumb2.curl", THUMB_CURL, low=-12, high=65, usual=12, rest=14, stiffness=0.4),
        _swing("thumb2.across", THUMB_SIDEWAYS, low=-15, high=15, usual=0, rest=0, stiffness=3),
        _swing("thumb3.curl", THUMB_CURL, low=-15, high=85, usual=10, rest=12, stiffness=0.3),
        *_left_finger("index", rest_curl=14, spread=0, least_spread=-24, most_spread=28),
        *_left_finger("middle", rest_curl=19, spread=0, least_spread=-18, most_spread=24),
        *_left_finger("ring", rest_curl=23, spread=0, least_spread=-24, most_spread=14),
        *_left_finger("pinky", rest_curl=26, spread=-2, least_spread=-42, most_spread=14),
    ]


def _left_finger(name: str, rest_curl: float, spread: float, least_spread: float, most_spread: float) -> list[Freedom]:
    return [
        _swing(f"{name}1.curl", DOWN, low=-14, high=95, usual=25, rest=rest_curl, stiffness=0.1),
        _swing(f"{name}1.spread", FORWARD, low=least_spread, high=most_spread, usual=spread, rest=spread, stiffness=4),
        _swing(f"{name}2.curl", DOWN, low=0, high=108, usual=15, rest=rest_curl + 10, stiffness=0.1),
        _swing(f"{name}3.curl", DOWN, low=0, high=80, usual=8, rest=rest_curl - 4, stiffness=0.1),
    ]


def _sided(freedom: Freedom, side: str) -> Freedom:
    """Give a freedom of the left arm to that side."""
    flip = 1 if side == "left" else -1

    def sided(axes: JointAxes) -> JointAxes:
        return {f"{side}_{joint}": ((x, flip * y, flip * z), share) for joint, ((x, y, z), share) in axes.items()}

    return replace(freedom, name=f"{side}_{freedom.name}", first=sided(freedom.first), second=sided(freedom.second))


def _shared(name: str, axis: Axis, shares: dict[str, float], *, limit: float, stiffness: float) -> Freedom:
    """Make a freedom that several joints share, and that goes as far as `limit` either way."""
    first = {joint: (axis, share) for joint, share in shares.items()}
    return Freedom(name, low=-limit, high=limit, usual=0, rest=0, stiffness=stiffness, first=first, second={})


_SPINE = {"spine1": 0.3, "spine2": 0.35, "spine3": 0.35}
_NECK = {"neck": 0.45, "head": 0.55}
FREEDOMS = (
    _shared("spine.bow", X, _SPINE, limit=12, stiffness=400),
    _shared("spine.turn", Y, _SPINE, limit=20, stiffness=120),
    _shared("spine.lean", Z, _SPINE, limit=12, stiffness=60),
    _shared("head.nod", X, _NECK, limit=25, stiffness=25),
    _shared("head.turn", Y, _NECK, limit=35, stiffness=15),
    _shared("head.tilt", Z, _NECK, limit=25, stiffness=10),
    *(_sided(freedom, side) for side in SIDES for freedom in _left_arm()),
)
FREEDOM = {freedom.name: index for index, freedom in enumerate(FREEDOMS)}


def per_freedom(attribute: str) -> Tensor:
    """Return every freedom's `low`, `high`, `usual` or `rest` angle (freedoms, 1), in radians."""
    return torch.tensor([[float(getattr(freedom, attribute))] for freedom in FREEDOMS]).deg2rad()


class Anatomy:
    """Converts angles (freedoms, frames), in radians, to joint rotations. t_pose: the skeleton in an exact T."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._straightening = _straightening_rotations(skeleton)
        self.t_pose = _posed(skeleton, self._straightening)
        # For the first and the second rotation of each joint: its rotation vector for one radian of each freedom.
        self._axes = torch.zeros(2, len(JOINTS), 3, len(FREEDOMS))
        for column, freedom in enumerate(FREEDOMS):
            for order, axes in enumerate((freedom.first, freedom.second)):
                for joint, (axis, share) in axes.items():
                    self._axes[order, JOINT[joint], :, column] = torch.tensor(axis) * share

    def matrices(self, angles: Tensor, joints: list[str]) -> Tensor:
        """Return those joints' local rotations (len(joints), 3, 3, frames) on `t_pose`."""
        first, second = self._axes[:, [JOINT[name] for name in joints]]
        twisting_joints = second.flatten(1).any(1).nonzero()[:, 0]
        swings = rotvec_to_matrix(first @ angles)
        twisted = multiply(swings.index_select(0, twisting_joints), rotvec_to_matrix(second[twisting_joints] @ angles))
        return swings.index_copy(0, twisting_joints, twisted)

    def smplx_rotations(self, angles: Tensor) -> np.ndarray:
        """Return axis-angle rotations (frames, 55, 3) from SMPL-X's zero pose."""
        matrices = self.matrices(angles.detach(), list(JOINTS)).permute(0, 3, 1, 2).numpy()
        rotations = [
            self._straightening[max(parent, 0)].inv() * Rotation.from_matrix(joint_matrices) * straightening
            for joint_matrices, parent, straightening in zip(matrices, PARENTS, self._straightening, strict=True)
        ]
        return np.stack([rotation.as_rotvec() for rotation in rotations], axis=1).astype(np.float32)

    def rest_rotations(self) -> np.ndarray:
        """Return the axis-angle rotations (55, 3) of standing with both arms idle."""
        return np.asarray(self.smplx_rotations(per_freedom("rest"))[0])


def _straightening_rotations(skeleton: Skeleton) -> list[Rotation]:
    """Return each joint's world rotation in an exact T, in which the arms and the four fingers lie along X."""
    rotations = [Rotation.identity()] * len(JOINTS)
    limbs = [["shoulder", "elbow", "wrist"]]
    limbs += [[f"{finger}{part}" for part in (1, 2, 3, "_tip")] for finger in FINGERS if finger != "thumb"]
    for side, outward in zip(SIDES, (1, -1), strict=True):
        for limb in limbs:
            for joint, child in pairwise(limb):
                bone = skeleton.position(f"{side}_{child}") - skeleton.position(f"{side}_{joint}")
                rotations[JOINT[f"{side}_{joint}"]] = Rotation.align_vectors([[outward, 0, 0]], [bone])[0]
    return rotations


def _posed(skeleton: Skeleton, world_rotations: list[Rotation]) -> Skeleton:
    joints = skeleton.joints.copy()
    for joint, parent in enumerate(PARENTS[1:], start=1):
        bone = skeleton.joints[joint] - skeleton.joints[parent]
        joints[joint] = joints[parent] + world_rotations[parent].apply(bone)
    markers = {}
    for name, (carrier, position) in skeleton.markers.items():
        offset = world_rotations[JOINT[carrier]].apply(position - skeleton.position(carrier))
        markers[name] = (carrier, joints[JOINT[carrier]] + offset)
    return Skeleton(joints, markers)
