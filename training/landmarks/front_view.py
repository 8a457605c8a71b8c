"""Where a Motion puts the body, and what a camera in front of it would see."""

from collections.abc import Sequence

import numpy as np
import torch

from glos_core.motion.motion import Motion
from glos_core.motion.skeleton import SIDES, Skeleton

from ..kinematics import HAND_POINTS, Kinematics
from .cutting import LOWEST_HAND
from .take import ARM_POINTS, FACE_POINTS, Take

_ARM_JOINTS = tuple(f"{side}_{point.lower()}" for side in SIDES for point in ARM_POINTS)


def places(motion: Motion, skeleton: Skeleton, points: Sequence[str]) -> np.ndarray:
    """Return the positions (frames, points, 3) of the named joints and markers, in metres."""
    positions, _ = Kinematics(skeleton, points).from_rotvecs(torch.tensor(motion.rotations))
    return np.asarray(positions.permute(2, 0, 1))


def hands_from_front(motion: Motion, skeleton: Skeleton) -> np.ndarray:
    """Return both hands (frames, 2, 21, 2), as `seen_from_front` does."""
    return seen_from_front(places(motion, skeleton, HAND_POINTS), skeleton)


def seen_from_front(points: np.ndarray, skeleton: Skeleton) -> np.ndarray:
    """Project positions (frames, n, 3) that begin with HAND_POINTS to both hands (frames, 2, 21, 2), with y down.

    As in a recording, a hand that hangs below the picture is NaN.
    """
    hands = points[:, : len(HAND_POINTS), :2].reshape(-1, 2, 21, 2).copy()
    lowest = skeleton.position("left_shoulder")[1] + LOWEST_HAND * skeleton.shoulder_width
    hands[hands[..., 1].mean(-1) < lowest] = np.nan
    return np.asarray(hands * np.array([1, -1], np.float32))


def take_from_front(motion: Motion, skeleton: Skeleton) -> Take:
    """Return the arms and hands that a perfect tracker would give, at one pixel a metre. The face is unseen."""
    points = places(motion, skeleton, [*HAND_POINTS, *_ARM_JOINTS]) * np.array([1, -1, -1], np.float32)
    hands = points[:, : len(HAND_POINTS)].reshape(len(motion), 2, 21, 3)
    hands = hands - hands[:, :, :1] * np.array([0, 0, 1], np.float32)
    arms = points[:, len(HAND_POINTS) :].reshape(len(motion), 2, len(ARM_POINTS), 3)
    return Take(motion.fps, arms, hands, face=np.full((len(motion), len(FACE_POINTS), 3), np.nan, np.float32))


def per_sign(motions: Sequence[Motion], values: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Cut each motion's array of values (frames, ...) into one array for each of its signs."""
    return [
        motion_values[sign.start : sign.end]
        for motion, motion_values in zip(motions, values, strict=True)
        for sign in motion.signs
    ]
