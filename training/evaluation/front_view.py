"""Where a Motion puts the body, and what a camera in front of it sees of the hands."""

from collections.abc import Sequence

import numpy as np
import torch

from glos_core.motion.motion import Motion
from glos_core.motion.skeleton import Skeleton

from ..kinematics import HAND_POINTS, Kinematics
from ..landmarks.cutting import LOWEST_HAND


def places(motion: Motion, skeleton: Skeleton, points: Sequence[str]) -> np.ndarray:
    """(frames, points, 3), in metres."""
    return np.asarray(Kinematics(skeleton, points).from_rotvecs(torch.tensor(motion.rotations))[0].permute(2, 0, 1))


def hands_from_front(motion: Motion, skeleton: Skeleton) -> np.ndarray:
    return seen_from_front(places(motion, skeleton, HAND_POINTS), skeleton)


def seen_from_front(points: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """Points (frames, n, 3) that begin with HAND_POINTS -> (frames, 2, 21, 2), with y down.

    As in a recording, a hand that hangs below the picture is NaN.
    """
    hands = points[:, : len(HAND_POINTS), :2].reshape(-1, 2, 21, 2).copy()
    lowest = skeleton.position("left_shoulder")[1] + LOWEST_HAND * skeleton.shoulder_width
    hands[hands[..., 1].mean(-1) < lowest] = np.nan
    return np.asarray(hands * np.array([1, -1], np.float32))


def per_sign(motions: Sequence[Motion], frames: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Cut each motion's array (frames, ...) by its timeline."""
    return [own[sign.start : sign.end] for motion, own in zip(motions, frames, strict=True) for sign in motion.signs]
