"""What a camera in front of the signer sees of a Motion's hands."""

import numpy as np
import torch

from glos_core.motion.motion import Motion
from glos_core.motion.skeleton import Skeleton

from ..kinematics import HAND_POINTS, Kinematics
from ..landmarks.cutting import LOWEST_HAND


def hands_from_front(motion: Motion, skeleton: Skeleton) -> np.ndarray:
    """(frames, 2, 21, 2) with y down. As in a recording, a hand that hangs below the picture is NaN."""
    points, _ = Kinematics(skeleton, HAND_POINTS).from_rotvecs(torch.tensor(motion.rotations))
    hands = points.permute(2, 0, 1).unflatten(1, (2, 21))[..., :2].numpy()
    left, right = skeleton.position("left_shoulder"), skeleton.position("right_shoulder")
    hands[hands[..., 1].mean(-1) < left[1] + LOWEST_HAND * (left[0] - right[0])] = np.nan
    return np.asarray(hands * np.array([1, -1], np.float32))
