"""Keeping a handshape on a hand of other proportions, whose fingers already point as the source's do."""

import numpy as np

from ..motion.rotations import swing, turned
from .body import HANDS, Body
from .ties import tie_strengths, weighted


def keep_handshapes(source: Body, seen: np.ndarray, target: Body, turns: np.ndarray) -> None:
    """Changes `turns`, the target's. seen: the source's points, as `Body.posed` gives them."""
    places = target.posed(turns)
    for hand in HANDS:
        _keep_thumb(seen[hand].swapaxes(0, 1), places[hand].swapaxes(0, 1), source, target, turns, hand)


def _keep_thumb(
    seen: np.ndarray, places: np.ndarray, source: Body, target: Body, turns: np.ndarray, hand: list[int]
) -> None:
    """Where the thumb's tip is by a finger, as in F or O, bring it there. seen, places: each hand, (frames, 21, 3)."""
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
