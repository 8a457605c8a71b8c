"""Hands that lack a ring finger, or whose fingers have two bones, and the signs that suffer on them."""

from collections.abc import Collection

import numpy as np

from ..motion.motion import Motion
from ..motion.rotations import dot, swing, unit
from ..motion.skeleton import FINGERS, JOINT, SIDES
from .body import POINT, Body, rotvecs_to_world, signer_body

# Angles between the palm and the line from a finger's knuckle to its tip.
RAISED, CLEARLY_APART = np.radians(50), np.radians(45)
# A hook has its last joint bent by more than the first of these, and its knuckle by less than the second.
HOOKED_TIP, HOOKED_KNUCKLE = np.radians(35), np.radians(40)
SHORTEST_HANDSHAPE = 0.09  # seconds; anything briefer is the hand on its way
HANGING = 0.55  # of the arm's reach: a wrist this far below its shoulder is at rest


def aim_short_fingers(source: Body, source_rotations: np.ndarray, target: Body, world_rotations: np.ndarray) -> None:
    """Point the last bone of each two-boned finger at the source's fingertip, in the target's `world_rotations`.

    source_rotations and world_rotations: (55, frames, 3, 3).
    """
    for finger in _short_fingers(target.rigid):
        second, third, tip = f"{finger}2", f"{finger}3", f"{finger}_tip"
        wanted = source_rotations[JOINT[second]] @ (source[third] - source[second])
        wanted += source_rotations[JOINT[third]] @ (source[tip] - source[third])
        rotation = world_rotations[JOINT[second]]
        world_rotations[[JOINT[second], JOINT[third]]] = (
            swing(rotation @ (target[tip] - target[second]), wanted) @ rotation
        )


def signs_without_ring_finger(motion: Motion, lacking: Collection[str]) -> list[str]:
    """Return the glosses that look like other signs on a body that lacks these joints, for want of a ring finger.

    The ring finger is not missed while it closes with the middle finger, or goes with the little one. A number
    misses it whenever it is raised, as the fingers are counted.
    """
    sides = [side for side in SIDES if f"{side}_ring1" in lacking]
    if not sides:
        return []
    positions = signer_body().posed(rotvecs_to_world(motion.rotations))
    confusing, counted = np.zeros((2, len(motion)), bool)
    for side in sides:
        middle, ring, pinky = (_curl(positions, f"{side}_{finger}") for finger in ("middle", "ring", "pinky"))
        is_apart = (pinky - ring > CLEARLY_APART) | (ring - np.maximum(middle, pinky) > CLEARLY_APART)
        confusing |= is_apart & _is_signing(positions, side)
        counted |= (ring < RAISED) & _is_signing(positions, side) & (side == _higher_side(positions))
    numbers = [gloss for gloss in _glosses_during(motion, counted) if gloss[0].isdigit()]
    return list(dict.fromkeys([*_glosses_during(motion, confusing), *numbers]))


def signs_with_hooks(motion: Motion, lacking: Collection[str]) -> list[str]:
    """Return the glosses that hook a finger whose last joint is among those that a body lacks, as X and a claw do."""
    fingers = [finger for finger in _short_fingers(lacking) if not finger.endswith("thumb")]
    if not fingers:
        return []
    positions = signer_body().posed(rotvecs_to_world(motion.rotations))
    hooked = np.zeros(len(motion), bool)
    for finger in fingers:
        knuckle, tip = (np.linalg.norm(motion.rotations[:, JOINT[f"{finger}{joint}"]], axis=1) for joint in (1, 3))
        hooked |= (tip > HOOKED_TIP) & (knuckle < HOOKED_KNUCKLE) & _is_signing(positions, finger.partition("_")[0])
    return _glosses_during(motion, hooked)


def _short_fingers(lacking: Collection[str]) -> list[str]:
    fingers = (f"{side}_{finger}" for side in SIDES for finger in FINGERS)
    return [finger for finger in fingers if f"{finger}3" in lacking and f"{finger}2" not in lacking]


def _curl(positions: np.ndarray, finger: str) -> np.ndarray:
    """Return the angle, (frames,), between the palm and a finger, from positions as `Body.posed` returns them."""
    side = finger.partition("_")[0]
    palm = positions[POINT[f"{side}_middle1"]] - positions[POINT[f"{side}_wrist"]]
    chord = positions[POINT[f"{finger}_tip"]] - positions[POINT[f"{finger}1"]]
    return np.asarray(np.arccos(dot(unit(palm), unit(chord))[:, 0].clip(-1, 1)))


def _is_signing(positions: np.ndarray, side: str) -> np.ndarray:
    drop = positions[POINT[f"{side}_shoulder"], :, 1] - positions[POINT[f"{side}_wrist"], :, 1]
    return np.asarray(drop < HANGING * signer_body().reach)


def _higher_side(positions: np.ndarray) -> np.ndarray:
    """Return the side, (frames,), whose hand is the higher."""
    return np.where(positions[POINT["left_wrist"], :, 1] > positions[POINT["right_wrist"], :, 1], "left", "right")


def _glosses_during(motion: Motion, marked: np.ndarray) -> list[str]:
    """Return the glosses of the signs that have enough of the marked frames, (frames,), for a handshape to be seen."""
    fewest = SHORTEST_HANDSHAPE * motion.fps
    return list(dict.fromkeys(sign.gloss for sign in motion.signs if marked[sign.start : sign.end].sum() >= fewest))
