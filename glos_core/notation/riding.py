"""A hand rides on its forearm: where a description turns it no new way, it turns as the forearm swings."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from ..motion.rotations import matrix_to_rotvec, rotvec_to_matrix, swing, unit
from .arm import HAND, SLEEVE, TWIST
from .manner import manner
from .posing import COMFORTABLE, Pose

WIDEST_RIDE = np.radians(15)  # from what the arm made of the written directions, which must still be read


def riding(poses: list[Pose]) -> list[Pose]:
    """One hand's poses in a phrase. Those that are placed on something keep their facing, and the others ride."""
    runs = groupby(poses, lambda pose: (pose.key.fingers, pose.key.palm))
    return [pose for _, run in runs for pose in _riding_run(list(run))]


def _riding_run(poses: list[Pose]) -> list[Pose]:
    """Poses that are written with one facing. They swing about those that are placed, or else about their mean."""
    anchors = [pose for pose in poses if pose.key.is_anchored] or poses
    forearm = unit(np.mean([_forearm(pose) for pose in anchors], 0))
    first = _hand(anchors[0])
    hand = rotvec_to_matrix(np.mean([matrix_to_rotvec(_hand(pose) @ first.T) for pose in anchors], 0)) @ first
    return [pose if pose.key.is_anchored or len(poses) == 1 else _ridden(pose, forearm, hand) for pose in poses]


def _ridden(pose: Pose, forearm: np.ndarray, hand: np.ndarray) -> Pose:
    """The pose, for a hand that has the rotation `hand` (3, 3) when its forearm points along `forearm` (3,)."""
    carried = rotvec_to_matrix(manner().riding * matrix_to_rotvec(swing(forearm, _forearm(pose)))) @ hand
    turn = matrix_to_rotvec(carried @ _hand(pose).T)
    turn *= WIDEST_RIDE / max(float(np.linalg.norm(turn)), WIDEST_RIDE)
    posture, angles = pose.arm.turned(pose.posture, rotvec_to_matrix(turn) @ _hand(pose)), pose.posture[TWIST:]
    posture[TWIST:] = posture[TWIST:].clip(np.minimum(angles, COMFORTABLE[0]), np.maximum(angles, COMFORTABLE[1]))
    target = pose.arm.links(posture).point(pose.spot.link, pose.spot.offset) - pose.point + pose.target
    return replace(pose, posture=posture, target=target)


def _forearm(pose: Pose) -> np.ndarray:
    return unit(pose.links.origins[HAND] - pose.links.origins[SLEEVE])


def _hand(pose: Pose) -> np.ndarray:
    return np.asarray(pose.links.rotations[HAND])
