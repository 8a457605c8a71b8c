"""The trunk and the head of a described sign."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core.motion.skeleton import JOINT, SPINE, signer_skeleton
from glos_core.notation.geometry import eased
from glos_core.notation.manner import manner
from glos_core.notation.player import FPS

HEAD = [JOINT["neck"], JOINT["head"]]
AT_HEAD, CLEAR_OF_HEAD = 0.13, 0.22  # metres from the head's middle
HEAD_MIDDLE = np.array([0, 0.02, 0.04])  # from its joint
SWAY_SMOOTHING = 0.1  # seconds, as a trunk is heavier than a hand


def head_freedom(hands: np.ndarray) -> float:
    """From 0 to 1, how far the head may move: not at all if the hands (frames, 2, 21, 3) come to it."""
    nearest = np.linalg.norm(hands - signer_skeleton().position("head") - HEAD_MIDDLE, axis=-1).min()
    return float(eased((nearest - AT_HEAD) / (CLEAR_OF_HEAD - AT_HEAD)))


def hand_movement(centres: np.ndarray, fps: float) -> np.ndarray:
    """The hands' centres (frames, 2, 3) -> (frames, 12): how far each is from its mean place, and its velocity."""
    smooth = gaussian_filter1d(centres, SWAY_SMOOTHING * fps, axis=0, mode="nearest").reshape(len(centres), -1)
    return np.hstack([smooth - smooth.mean(0), np.gradient(smooth, axis=0) * fps])


def with_sway(rotations: np.ndarray, hands: np.ndarray) -> np.ndarray:
    """Played rotations (frames, 55, 3) in which the trunk and the head go with the hands (frames, 2, 21, 3).

    The spine carries the head and both arms alike, so their contacts hold.
    """
    trunk, head = np.split(hand_movement(hands.mean(2), FPS) @ manner().body, 2, axis=1)
    rotations = rotations.copy()
    rotations[:, SPINE] += trunk[:, None] / len(SPINE)
    rotations[:, HEAD] += head_freedom(hands) * head[:, None] / len(HEAD)
    return rotations
