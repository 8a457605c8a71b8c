"""Keeping a handshape on a hand of other proportions, whose fingers already point as the source's do."""

import numpy as np

from ..motion.rotations import rotated, swing
from .body import HANDS, Body
from .ties import tie_strengths, weighted_sum

THUMB_TIP = 4  # among a hand's 21 points. The wrist and the thumb's three joints come before it, and the fingers after
FINGER_POINTS = slice(THUMB_TIP + 1, None)
TOUCHING = 0.13  # of the hand's length. At twice this distance from the fingers, a thumb is left alone


def keep_handshapes(source: Body, source_positions: np.ndarray, target: Body, world_rotations: np.ndarray) -> None:
    """Bend the target's thumbs, in its `world_rotations`, to meet the fingers that the source's meet, as in F or O.

    source_positions: (len(POINTS), frames, 3), as `Body.posed` returns them.
    """
    positions = target.posed(world_rotations)
    for hand in HANDS:
        points = positions[hand].swapaxes(0, 1)
        goal = _thumb_goal(source, source_positions[hand].swapaxes(0, 1), target, points)
        for knuckle in (1, 2, 1):  # cyclic coordinate descent
            pivot = points[:, knuckle].copy()
            rotation = swing(points[:, THUMB_TIP] - pivot, goal - pivot)
            world_rotations[hand[knuckle:THUMB_TIP]] = rotation @ world_rotations[hand[knuckle:THUMB_TIP]]
            moved = slice(knuckle, THUMB_TIP + 1)
            points[:, moved] = pivot[:, None] + rotated(rotation[:, None], points[:, moved] - pivot[:, None])


def _thumb_goal(source: Body, source_hand: np.ndarray, target: Body, target_hand: np.ndarray) -> np.ndarray:
    """Return where the target's thumb should end, (frames, 3). Each hand is (frames, 21, 3)."""
    source_tip, target_tip = source_hand[:, THUMB_TIP], target_hand[:, THUMB_TIP]
    strengths = tie_strengths(source_tip[:, None], source_hand[:, FINGER_POINTS], source.reach)[:, 0]
    strengths /= strengths.sum(1, keepdims=True)
    offset = source_tip - weighted_sum(source_hand[:, FINGER_POINTS], strengths)
    nearness = (2 - np.linalg.norm(offset, axis=1, keepdims=True) / (TOUCHING * source.hand_size)).clip(0, 1)
    goal = weighted_sum(target_hand[:, FINGER_POINTS], strengths) + offset * (target.hand_size / source.hand_size)
    return np.asarray(target_tip + (goal - target_tip) * nearness)
