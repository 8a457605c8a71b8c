"""How a signer holds the wrist and the elbow, and how the hand rides on the forearm."""

from collections.abc import Sequence

import numpy as np

from glos_core.errors import GlosError
from glos_core.motion.rotations import dot, inverse, matrix_to_rotvec, unit
from glos_core.notation.posing import HIGH_WRIST
from glos_core.space.arms import ELBOW, OUTWARD

from .takes import CapturedTake

SWING_FRAMES = 6
SMALLEST_SWING = 0.05  # radians in those frames


def learn_wrist(takes: Sequence[CapturedTake]) -> np.ndarray:
    """(3, 3): the 10th, 50th and 90th percentiles of a raised hand's twist, bend and tilt, in degrees."""
    angles = np.concatenate([take.arms.wrist_angles[take.is_raised] for take in takes])
    return np.asarray(np.degrees(np.percentile(angles, [10, 50, 90], axis=0)))


def learn_elbow_side(takes: Sequence[CapturedTake]) -> float:
    """An elbow's median distance from the midline, while its hand is before the trunk."""
    sides = [
        (take.arms.joints[:, :, ELBOW, 0] * OUTWARD)[take.is_raised & (take.arms.wrists[..., 1] < HIGH_WRIST)]
        for take in takes
    ]
    if not any(map(len, sides)):
        raise GlosError("No take has a hand before the trunk: give more takes.")
    return float(np.median(np.concatenate(sides)))


def learn_riding(takes: Sequence[CapturedTake]) -> float:
    """The median share of a forearm's swing by which its hand turns the same way."""
    shares, earlier, later = [], slice(-SWING_FRAMES), slice(SWING_FRAMES, None)
    for take in takes:
        forearms, hands = unit(take.arms.wrists - take.arms.joints[:, :, ELBOW]), take.arms.hands
        swings, turns = (
            np.cross(forearms[earlier], forearms[later]),
            matrix_to_rotvec(hands[later] @ inverse(hands[earlier])),
        )
        counted = take.is_raised[earlier] & take.is_raised[later] & (np.linalg.norm(swings, axis=-1) > SMALLEST_SWING)
        shares.append(dot(swings, turns)[counted] / dot(swings, swings)[counted])
    return float(np.median(np.concatenate(shares)))
