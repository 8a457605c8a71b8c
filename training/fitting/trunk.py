"""The trunk and the head of a described sign."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core.motion.skeleton import JOINT, SPINE, signer_skeleton
from glos_core.notation.geometry import eased

from ..landmarks.take import LEFT, RIGHT

HEAD = [JOINT["neck"], JOINT["head"]]
AT_HEAD, CLEAR_OF_HEAD = 0.13, 0.22  # metres from the head's middle
HEAD_MIDDLE = np.array([0, 0.02, 0.04])  # from its joint
# Radians of bow, turn and lean for each metre that a hand moves.
TRUNK_SWAY, HEAD_SWAY = np.array([0.05, 0.14, 0.05]), np.array([0.16, 0.1, 0.08])
SWAY_LAG = 2.0  # frames of smoothing, as a trunk is heavier than a hand


def head_freedom(hands: np.ndarray) -> float:
    """From 0 to 1, how far the head may move: not at all if the hands (frames, 2, 21, 3) come to it."""
    nearest = np.linalg.norm(hands - signer_skeleton().position("head") - HEAD_MIDDLE, axis=-1).min()
    return float(eased((nearest - AT_HEAD) / (CLEAR_OF_HEAD - AT_HEAD)))


def with_sway(rotations: np.ndarray, hands: np.ndarray) -> np.ndarray:
    """Rotations (frames, 55, 3) in which the trunk and the head go a little way with the hands (frames, 2, 21, 3).

    The spine carries the head and both arms alike, so their contacts hold.
    """
    centres = gaussian_filter1d(hands.mean(2), SWAY_LAG, axis=0, mode="nearest")
    moved = centres - centres.mean(0)
    leftward, up, out = moved.sum(1).T
    _, left_higher, left_further = (moved[:, LEFT] - moved[:, RIGHT]).T
    trunk = np.stack([out - up, leftward - left_further, left_higher - leftward], 1) * TRUNK_SWAY
    head = np.stack([out - up, leftward + left_further, -left_higher], 1) * HEAD_SWAY * head_freedom(hands)
    rotations = rotations.copy()
    rotations[:, SPINE] += trunk[:, None] / len(SPINE)
    rotations[:, HEAD] += head[:, None] / len(HEAD)
    return rotations
