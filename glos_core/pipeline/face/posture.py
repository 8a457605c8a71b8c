"""The trunk, the head and the eyes. Nothing below the spine moves, so the feet stay where they are.

The angles are small, so their rotation vectors add. A positive pitch bows, a positive yaw turns to the signer's left,
and a positive roll leans to the signer's right.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...model.language import SignedLanguage
from ...motion.motion import Motion
from ...motion.skeleton import JOINT, SPINE
from ...motion.spec import LEFT, RIGHT
from .curves import away_from_ends, envelope, held, smoothed
from .marks import Grammar

PITCH, YAW, ROLL = np.eye(3)
LEFTWARDS = {LEFT: 1, RIGHT: -1}
CARRY_THE_EYES = [JOINT["pelvis"], *SPINE, JOINT["neck"], JOINT["head"]]
EYES = [JOINT["left_eye_smplhf"], JOINT["right_eye_smplhf"]]
FARTHEST_GAZE = 0.5

# A role and a glance, to the left. The gaze's angles are from straight ahead, whatever the trunk and the head do.
ROLE_TRUNK, ROLE_HEAD, ROLE_GAZE = 0.24 * YAW - 0.04 * ROLL, 0.08 * YAW, 0.48 * YAW
ROLE_SECONDS, LONGEST_ROLE_GAP = 0.45, 1.5
GLANCE_HEAD, GLANCE_GAZE = 0.14 * YAW, 0.55 * YAW + 0.1 * PITCH
GLANCE_SHARE, GLANCE_SECONDS, GLANCE_TURN_SECONDS = 0.7, 0.1, 0.3
FARTHEST_VIEWER = np.array([0.6, 1.1, 0])
VIEWER_TRUNK_SHARES, VIEWER_HEAD_SHARES = np.array([0.1, 0.4, 0]), np.array([0.25, 0.2, 0])

# While a hand is at the head: the share of the head's motion that the trunk takes over, and that of a shake that stays.
TRUNK_TAKES, SHAKE_KEPT = 0.4, 0.35

# Waves, as radians and cycles a second. Their rates have no common beat, so the motion does not repeat.
BREATH = ((0.012, 0.27),)
WEIGHT_SHIFT = ((0.021, 0.17), (0.034, 0.47), (0.012, 0.79))
HEAD_DRIFT = ((0.02, 0.37), (0.012, 0.83))
RESTING_SHARE = 0.35  # of the sway, while nothing is signed
# Radians for each metre of the hands' motion: the trunk leans after them, and the head dips as they fall.
LEAN_WITH_HANDS, LEAN_FROM_RAISED_HAND, NOD_WITH_HANDS = 0.47, 0.11, 0.13
FOLLOW_SECONDS, SETTLE_SECONDS = 0.5, 2
HEAD_LEVELLING = 0.6  # the share of the trunk's sway that the neck undoes


@dataclass(frozen=True)
class Turns:
    """Rotation vectors, (frames, 3), that are added to the trunk and to the head, and the one that aims the gaze."""

    trunk: np.ndarray
    head: np.ndarray
    gaze: np.ndarray


def attention(motion: Motion, language: SignedLanguage, viewer: Sequence[float], mirrored: bool) -> Turns:
    """The turns to the viewer, to each role's side and to each place that a point sets up.

    viewer: its direction, as left, up and forward. mirrored: the motion will be mirrored, so the sides are swapped.
    """
    left, up, forward = viewer
    handedness = -1 if mirrored else 1
    to_viewer = -np.arctan2(up, np.hypot(left, forward)) * PITCH + handedness * np.arctan2(left, forward) * YAW
    to_viewer = to_viewer.clip(-FARTHEST_VIEWER, FARTHEST_VIEWER)
    sides = np.array([handedness * LEFTWARDS.get(sign.role or "", 0) for sign in motion.signs], float)
    role = held(motion, sides[:, None], ROLE_SECONDS, LONGEST_ROLE_GAP)
    trunk = VIEWER_TRUNK_SHARES * to_viewer + role * ROLE_TRUNK
    head = VIEWER_HEAD_SHARES * to_viewer + role * ROLE_HEAD
    gaze = to_viewer + role * ROLE_GAZE
    points = [sign for sign in motion.signs if sign.optional and sign.gloss in language.pointing_signs]
    for place, leftwards in LEFTWARDS.items():
        spans = [
            (sign.start, sign.start + GLANCE_SHARE * (sign.end - sign.start)) for sign in points if sign.place == place
        ]
        if spans:
            glance = envelope(motion, np.array(spans), GLANCE_SECONDS, GLANCE_SECONDS, GLANCE_SECONDS)
            to_side = np.array([1, handedness * leftwards, 1])
            head += smoothed(glance, GLANCE_TURN_SECONDS, motion.fps)[:, None] * to_side * GLANCE_HEAD
            gaze += glance[:, None] * (trunk + to_side * GLANCE_GAZE - gaze)
    return Turns(trunk, head, gaze)


def turn_trunk(rotations: np.ndarray, turn: np.ndarray) -> None:
    """Share a turn, (frames, 3), among the spine's joints in `rotations`, (frames, 55, 3)."""
    for joint in SPINE:
        rotations[:, joint] += turn / len(SPINE)


def sway(rotations: np.ndarray, motion: Motion, knuckles: np.ndarray) -> np.ndarray:
    """Make the trunk in `rotations` breathe, shift its weight and follow the hands.

    knuckles: (2, frames, 3), the left and the right hand's. Returns the head's part of the motion, (frames, 3).
    """
    seconds, inside = np.arange(len(motion)) / motion.fps, away_from_ends(motion, FOLLOW_SECONDS)
    signing = held(motion, np.ones((len(motion.signs), 1)), FOLLOW_SECONDS, SETTLE_SECONDS)[:, 0]
    liveliness = inside * (RESTING_SHARE + (1 - RESTING_SHARE) * signing)

    def waves(parts: Sequence[tuple[float, float]]) -> np.ndarray:
        return np.asarray(sum(radians * np.sin(2 * np.pi * rate * seconds) for radians, rate in parts))

    def followed(metres: np.ndarray) -> np.ndarray:
        """The hands' motion, without its quick strokes and without where they stay for long."""
        lasting = smoothed(metres, SETTLE_SECONDS, motion.fps)
        return np.asarray(inside * (smoothed(metres, FOLLOW_SECONDS, motion.fps) - lasting))

    across, heights = knuckles[..., 0], knuckles[..., 1]
    lean = followed(-LEAN_WITH_HANDS * across.mean(0) + LEAN_FROM_RAISED_HAND * (heights[0] - heights[1]))
    lean += liveliness * waves(WEIGHT_SHIFT)
    breath = inside * waves(BREATH)
    lower, middle, chest = SPINE
    rotations[:, lower] += np.outer(lean, ROLL)
    rotations[:, middle] -= np.outer(breath, PITCH)
    rotations[:, chest] += np.outer(breath / 2, PITCH)
    nod = followed(-NOD_WITH_HANDS * heights.max(0)) + breath / 2
    return np.outer(nod, PITCH) + np.outer(liveliness * waves(HEAD_DRIFT), YAW) - np.outer(HEAD_LEVELLING * lean, ROLL)


def move_head(
    rotations: np.ndarray, grammar: Grammar, turn: np.ndarray, idle: np.ndarray, nearness: np.ndarray
) -> None:
    """Add the marks, a `turn` and the `idle` motion, both (frames, 3), to the head in `rotations`.

    As a hand nears the head, the trunk takes over, for it carries the hand along.
    """
    free, near = 1 - nearness[:, None], nearness[:, None]
    meant = turn + np.outer(grammar.tilt, ROLL) - np.outer(grammar.lift, PITCH)
    thrust, shake = np.outer(grammar.thrust, PITCH), np.outer(grammar.shake, YAW)
    turn_trunk(rotations, TRUNK_TAKES * near * (meant + thrust + shake))
    rotations[:, JOINT["neck"]] += free * (thrust + idle / 2)
    rotations[:, JOINT["head"]] += free * (meant + idle / 2 - thrust) + (free + SHAKE_KEPT * near) * shake


def aim_eyes(rotations: np.ndarray, gaze: np.ndarray) -> None:
    """Turn the eyes in `rotations` so that they look along `gaze`, (frames, 3), wherever the head faces."""
    in_head = (gaze - rotations[:, CARRY_THE_EYES].sum(1)) * (PITCH + YAW)
    rotations[:, EYES] = in_head.clip(-FARTHEST_GAZE, FARTHEST_GAZE)[:, None]
