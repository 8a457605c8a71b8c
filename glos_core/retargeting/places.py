"""Keeping a sign's place on a body of other proportions.

Each point of a hand is tied to the skin and to the other arm, the more strongly the nearer it is on the source. The
hand is then moved so that those offsets hold on the target. So a contact is kept exactly, and open space roughly.
"""

from typing import NamedTuple

import numpy as np

from ..motion.rotations import dot, rotated, swing, unit
from ..motion.skeleton import JOINT, SIDES
from .body import HANDS, POINT, Body
from .hands import keep_handshapes
from .ties import tie_strengths, weighted_sum

SMOOTHING_SECONDS = 0.035
PASSES = 3
LONGEST_REACH = 0.995  # of a straight arm
HAND_SCALES = (0.75, 1.3)  # the limits of the scale between two hands, as shares of the arm's scale
# The least tie between two raised hands: that of hands some 20 cm apart. In open space it outweighs the ties to the
# skin, which would squeeze a sign on narrow shoulders.
OPEN_SPACE_TIE = 6.5e-6
FRAMES_PER_BLOCK = 64  # whose ties to the skin stay in the processor's cache
HAND_POINT_COUNT = len(HANDS[0])
_FOREARM_SHARES = np.linspace(0.25, 1, 4)[:, None]  # of the way from the wrist to the elbow


class _Posed(NamedTuple):
    """A body with its world rotations, (55, frames, 3, 3), and its points' positions, (len(POINTS), frames, 3)."""

    body: Body
    world_rotations: np.ndarray
    positions: np.ndarray

    def hand(self, points: list[int], frames: slice) -> np.ndarray:
        """Return the positions of one of HANDS, (frames, 21, 3)."""
        return self.positions[points, frames].swapaxes(0, 1)

    def skin(self, frames: slice) -> np.ndarray:
        """Return the positions of the places on the skin, (frames, places, 3)."""
        assert self.body.skin
        pieces = [
            self.positions[JOINT[joint], frames, None]
            + (places - self.body[joint]) @ self.world_rotations[JOINT[joint], frames].swapaxes(1, 2)
            for joint, places in self.body.skin.items()
        ]
        return np.concatenate(pieces, 1)


def context_frames(fps: float) -> int:
    """Return how many frames to either side of a frame its result depends on."""
    return PASSES * _kernel_radius(SMOOTHING_SECONDS * fps)


def keep_places(
    source: Body, source_rotations: np.ndarray, target: Body, world_rotations: np.ndarray, fps: float
) -> None:
    """Bend the target's thumbs and arms, in its `world_rotations`. The hands keep their directions.

    source_rotations and world_rotations: (55, frames, 3, 3).
    """
    source_positions = source.posed(source_rotations)
    keep_handshapes(source, source_positions, target, world_rotations)
    positions = target.posed(world_rotations)
    posed = _Posed(source, source_rotations, source_positions), _Posed(target, world_rotations, positions)
    (left_tie, right_tie), (left_move, right_move) = _ties_to_skin(*posed)

    between_arms = tie_strengths(*_arm_points(source_positions), source.reach)
    between_arms[:, HAND_POINT_COUNT:, HAND_POINT_COUNT:] = 0  # two forearms do not hold each other
    mutual_tie = between_arms.sum((1, 2))[:, None]
    left_shares, right_shares = between_arms.sum(2) / mutual_tie, between_arms.sum(1) / mutual_tie

    def separation(body_positions: np.ndarray) -> np.ndarray:
        left, right = _arm_points(body_positions)
        return np.asarray(weighted_sum(left, left_shares) - weighted_sum(right, right_shares))

    # The hands keep their distance in proportion to their own size, so that a two-handed sign keeps its shape.
    arm_scale = target.reach / source.reach
    hand_scale = arm_scale * np.clip(target.hand_size / source.hand_size / arm_scale, *HAND_SCALES)
    wanted_separation = separation(source_positions) * hand_scale
    left_hanging, right_hanging = (_hanging(source, source_positions, side) for side in SIDES)
    mutual_tie = mutual_tie + OPEN_SPACE_TIE * (1 - left_hanging) * (1 - right_hanging)
    # Three springs in a row: the skin to the left hand, that to the right hand, and that to the skin.
    pull = mutual_tie / (left_tie * right_tie + mutual_tie * (left_tie + right_tie))
    left_move = left_move * (1 - left_hanging * [0, 1, 0])
    right_move = right_move * (1 - right_hanging * [0, 1, 0])
    for number in range(PASSES):
        if number:
            positions = target.posed(world_rotations)
        error = wanted_separation - separation(positions) - (left_move - right_move)
        moves = left_move + error * pull * right_tie, right_move - error * pull * left_tie
        for side, move in zip(SIDES, moves, strict=True):
            _move_wrist(world_rotations, positions, side, _smoothed(move, SMOOTHING_SECONDS * fps))
        # After the first pass a hand stays where it got to, and only the contact between the two is mended.
        left_move = right_move = np.zeros_like(left_move)


def _arm_points(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the left and the right arm's points, each (frames, 25, 3): the hand's, and then the forearm's."""
    arms = []
    for side, points in zip(SIDES, HANDS, strict=True):
        hand, elbow = positions[points].swapaxes(0, 1), positions[JOINT[f"{side}_elbow"]][:, None]
        wrist = hand[:, :1]
        arms.append(np.concatenate([hand, wrist + (elbow - wrist) * _FOREARM_SHARES], 1))
    return arms[0], arms[1]


def _ties_to_skin(source: _Posed, target: _Posed) -> tuple[np.ndarray, np.ndarray]:
    """Return how strongly each hand is tied to the skin, (2, frames, 1), and the move asked for, (2, frames, 3)."""
    frames, scale = source.positions.shape[1], target.body.reach / source.body.reach
    totals, moves = np.empty((len(HANDS), frames, 1)), np.empty((len(HANDS), frames, 3))
    for start in range(0, frames, FRAMES_PER_BLOCK):
        block = slice(start, start + FRAMES_PER_BLOCK)
        source_skin, target_skin = source.skin(block), target.skin(block)
        for side, hand in enumerate(HANDS):
            source_hand = source.hand(hand, block)
            strengths = tie_strengths(source_hand, source_skin, source.body.reach)
            hand_weights, skin_weights = strengths.sum(2), strengths.sum(1)
            wanted = (weighted_sum(source_hand, hand_weights) - weighted_sum(source_skin, skin_weights)) * scale
            actual = weighted_sum(target.hand(hand, block), hand_weights) - weighted_sum(target_skin, skin_weights)
            totals[side, block] = hand_weights.sum(1, keepdims=True)
            moves[side, block] = (wanted - actual) / totals[side, block]
    return totals, moves


def _hanging(body: Body, positions: np.ndarray, side: str) -> np.ndarray:
    """Return a weight, (frames, 1), that is 1 for an arm at rest, which should hang at its own length."""
    drop = (positions[JOINT[f"{side}_shoulder"]] - positions[JOINT[f"{side}_wrist"]])[:, 1:2] / body.reach
    return np.asarray(((drop - 0.55) / 0.2).clip(0, 1))


def _move_wrist(world_rotations: np.ndarray, positions: np.ndarray, side: str, move: np.ndarray) -> None:
    """Move a wrist by `move`, (frames, 3), as far as its arm allows, by two-bone inverse kinematics.

    The elbow stays on its own side of the line from the shoulder to the wrist.
    """
    shoulder_joint, elbow_joint, wrist_joint = (POINT[f"{side}_{name}"] for name in ("shoulder", "elbow", "wrist"))
    shoulder, elbow, wrist = positions[[shoulder_joint, elbow_joint, wrist_joint]]
    to_goal = wrist + move - shoulder
    aim = swing(wrist - shoulder, to_goal)
    upper, lower = rotated(aim, elbow - shoulder), rotated(aim, wrist - elbow)
    upper_length, lower_length, distance, distance_before = (
        np.linalg.norm(vector, axis=1, keepdims=True) for vector in (upper, lower, to_goal, upper + lower)
    )
    nearest = np.abs(upper_length - lower_length) + 0.15 * lower_length
    distance = distance.clip(nearest, np.maximum(LONGEST_REACH * (upper_length + lower_length), distance_before))
    direction = unit(to_goal)
    along = (upper_length**2 - lower_length**2 + distance**2) / (2 * distance)  # by the law of cosines
    outwards = unit(upper - dot(upper, direction) * direction)
    bent_upper = along * direction + np.sqrt((upper_length**2 - along**2).clip(0)) * outwards
    world_rotations[shoulder_joint] = swing(upper, bent_upper) @ aim @ world_rotations[shoulder_joint]
    world_rotations[elbow_joint] = swing(lower, distance * direction - bent_upper) @ aim @ world_rotations[elbow_joint]


def _kernel_radius(sigma: float) -> int:
    return int(3 * sigma) + 1


def _smoothed(values: np.ndarray, sigma: float) -> np.ndarray:
    """Smooth (frames, n) along time by a Gaussian, whose standard deviation is `sigma` frames."""
    radius = _kernel_radius(sigma)
    kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    padded = np.pad(values, ((radius, radius), (0, 0)), "edge")
    return np.stack([np.convolve(column, kernel / kernel.sum(), "valid") for column in padded.T], 1)
