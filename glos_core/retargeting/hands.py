"""Keeping a handshape on a hand of other proportions, whose fingers already point as the source's do."""

import numpy as np

from ..motion.rotations import dot, rotated, swing, unit
from .body import HANDS, POINTS, Body
from .ties import tie_strengths, weighted_sum

THUMB_TIP = 4  # among a hand's 21 points. The wrist and the thumb's three joints come before it, and the fingers after
FINGER_POINTS = slice(THUMB_TIP + 1, None)
FINGERTIPS = slice(3, None, 4)  # among FINGER_POINTS
PINCH_SHARES = (0.3, 0.8)  # of a thumb's ties that go to fingertips: where a pinch begins, and where it is whole
KNUCKLES = (5, 9, 13, 17)
TOUCHING = 0.09  # of the hand's length. At twice this distance from the fingers, a thumb is left alone
FINGER_PULL = 0.5  # the share of the way that a finger's joint goes towards its place on the source's hand
MOST_PULL = np.tan(np.radians(10))  # so that a straight finger stays straight


def keep_handshapes(source: Body, source_positions: np.ndarray, target: Body, world_rotations: np.ndarray) -> None:
    """Bend the target's fingers and thumbs, in its `world_rotations`, towards the source's handshapes.

    A thumb meets the fingers that the source's meets, as in F or O.
    source_positions: (len(POINTS), frames, 3), as `Body.posed` returns them.
    """
    positions = target.posed(world_rotations)
    for hand in HANDS:
        points = positions[hand].swapaxes(0, 1)
        source_points = source_positions[hand].swapaxes(0, 1)
        goals = points[:, :1] + (source_points - source_points[:, :1]) * (target.hand_size / source.hand_size)
        _pull_fingers(target, hand, points, goals, world_rotations)
        goal, pinches = _thumb_goal(source, source_points, target, points)
        _reach(world_rotations, hand, points, slice(None), THUMB_TIP, (1, 2, 1), goal)
        for knuckle, pinch in zip(KNUCKLES, pinches.T, strict=True):  # a finger goes where a short thumb cannot
            frames, tip = np.flatnonzero(pinch), knuckle + 3
            if not len(frames):
                continue
            meeting = points[frames, tip] + pinch[frames, None] * (points[frames, THUMB_TIP] - goal[frames])
            _reach(world_rotations, hand, points, frames, tip, (knuckle, knuckle + 1, knuckle), meeting)


def _reach(
    world_rotations: np.ndarray,
    hand: list[int],
    points: np.ndarray,
    frames: np.ndarray | slice,
    tip: int,
    pivots: tuple[int, ...],
    goal: np.ndarray,
) -> None:
    """Bring a digit's tip towards `goal`, (frames, 3), by cyclic coordinate descent about these of its points.

    hand: one of HANDS. Its `points`, (all frames, 21, 3), and the world rotations are changed at `frames`.
    """
    for start in pivots:
        pivot, moved = points[frames, start][:, None].copy(), slice(start, tip + 1)
        rotation = swing(points[frames, tip] - pivot[:, 0], goal - pivot[:, 0])
        for joint in hand[start:tip]:
            world_rotations[joint, frames] = rotation @ world_rotations[joint, frames]
        points[frames, moved] = pivot + rotated(rotation[:, None], points[frames, moved] - pivot)


def _pull_fingers(
    body: Body, hand: list[int], points: np.ndarray, goals: np.ndarray, world_rotations: np.ndarray
) -> None:
    """Turn each bone of the fingers a little towards its end's goal, which makes up for bones of other lengths.

    hand: one of HANDS. points, goals: (frames, 21, 3). The points and the world rotations are changed.
    """
    knuckles = np.array([point for point in KNUCKLES if POINTS[hand[point + 2]] not in body.rigid], int)
    bones = np.diff(points, axis=1)
    for starts in (knuckles, knuckles + 1, knuckles + 2):
        bone, joints = bones[:, starts], np.array(hand)[starts]
        pull, direction = FINGER_PULL * (goals[:, starts + 1] - points[:, starts] - bone), unit(bone)
        sideways = pull - direction * dot(pull, direction)
        sideways /= np.sqrt(dot(sideways, sideways) / dot(bone, bone).clip(1e-24)).clip(MOST_PULL) / MOST_PULL
        rotation = swing(bone, bone + sideways)
        world_rotations[joints] = rotation.swapaxes(0, 1) @ world_rotations[joints]
        points[:, starts + 1] = points[:, starts] + rotated(rotation, bone)


def _thumb_goal(
    source: Body, source_hand: np.ndarray, target: Body, target_hand: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return where the target's thumb should end, (frames, 3), and how far each finger pinches it, (frames, 4).

    Each hand is (frames, 21, 3).
    """
    source_tip, target_tip = source_hand[:, THUMB_TIP], target_hand[:, THUMB_TIP]
    strengths = tie_strengths(source_tip[:, None], source_hand[:, FINGER_POINTS], source.reach)[:, 0]
    strengths /= strengths.sum(1, keepdims=True)
    offset = source_tip - weighted_sum(source_hand[:, FINGER_POINTS], strengths)
    nearness = (2 - np.linalg.norm(offset, axis=1, keepdims=True) / (TOUCHING * source.hand_size)).clip(0, 1)
    goal = weighted_sum(target_hand[:, FINGER_POINTS], strengths) + offset * (target.hand_size / source.hand_size)
    # A thumb must meet a fingertip exactly. One that only lies on the fingers, as in a fist, may slide along them.
    pinching = np.interp(strengths[:, FINGERTIPS].sum(1, keepdims=True), PINCH_SHARES, (0, 1))
    move, direction = goal - target_tip, unit(offset)
    closing = direction * dot(move, direction)
    goal = target_tip + (closing + pinching * (move - closing)) * nearness
    shares = strengths[:, FINGERTIPS] / strengths[:, FINGERTIPS].max(1, keepdims=True)
    return goal, pinching * nearness * np.interp(shares, (0.02, 0.3), (0, 1))
