"""Keeping a handshape on a hand of other proportions, whose fingers already point as the source's do."""

import numpy as np

from ..motion.rotations import swing, turned, unit
from .body import HANDS, Body
from .ties import tie_strengths, weighted

GRIP_GAIN = 3  # radians at the knuckles, for a palm that is longer by a whole hand. Set by legibility


def keep_handshapes(source: Body, seen: np.ndarray, target: Body, turns: np.ndarray) -> None:
    """Changes `turns`, the target's. seen: the source's points, as `Body.posed` gives them."""
    for hand in HANDS:
        _keep_grip(seen[hand].swapaxes(0, 1), source, target, turns, hand)
        _keep_thumb(seen[hand].swapaxes(0, 1), source, target, turns, hand)


def _keep_grip(seen: np.ndarray, source: Body, target: Body, turns: np.ndarray, hand: list[int]) -> None:
    """Short fingers on a long palm leave a fist loose, so that palm tilts back from its bent fingers."""
    source_share, share = (own.length("right_wrist", "right_middle1") / own.hand_size for own in (source, target))
    palm, fingers = unit(seen[:, 5::4].mean(1) - seen[:, 0]), unit(seen[:, 6::4] - seen[:, 5::4]).mean(1)
    turns[hand[0]] = (
        swing(palm, palm - GRIP_GAIN * np.clip(share - source_share, -0.08, 0.08) * fingers) @ turns[hand[0]]
    )


def _keep_thumb(seen: np.ndarray, source: Body, target: Body, turns: np.ndarray, hand: list[int]) -> None:
    """Where the thumb's tip is by a finger, as in F or O, bring it there. seen: (frames, 21, 3), the source's hand."""
    places = target.posed(turns)[hand].swapaxes(0, 1)
    strengths = tie_strengths(seen[:, 4:5], seen[:, 5:], source.reach)[:, 0]
    strengths /= strengths.sum(1, keepdims=True)
    offset = seen[:, 4] - weighted(seen[:, 5:], strengths)
    nearness = (2 - np.linalg.norm(offset, axis=1, keepdims=True) / (0.13 * source.hand_size)).clip(0, 1)
    goal = weighted(places[:, 5:], strengths) + offset * (target.hand_size / source.hand_size)
    goal = places[:, 4] + (goal - places[:, 4]) * nearness
    for knuckle in (1, 2, 1):
        pivot = places[:, knuckle].copy()
        turn = swing(places[:, 4] - pivot, goal - pivot)
        turns[hand[knuckle:4]] = turn @ turns[hand[knuckle:4]]
        places[:, knuckle:5] = pivot[:, None] + turned(turn[:, None], places[:, knuckle:5] - pivot[:, None])
