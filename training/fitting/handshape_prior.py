"""Drawing the fingers of a take that no description guides toward the table of handshapes.

A tracker leaves fists loose and never quite closes a thumb on a finger, but signers use few handshapes.
"""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import softmax

from glos_core.motion.motion import Motion
from glos_core.motion.skeleton import FINGERS, SIDES
from glos_core.notation.arm import signer_arm
from glos_core.notation.geometry import eased
from glos_core.notation.hand import ANGLES, BONES, SkinnedPoints, bone_ends, bone_transforms
from glos_core.notation.handshapes import handshape_angles, handshapes

from ..landmarks.take import RIGHT

SHARE = 0.25  # of the way to the likeliest handshapes
SPREAD = 0.005  # metres: a handshape that is this much further from the hand is a third as likely
NAMED_ADVANTAGE = 0.008  # metres, for the handshape that a lexicon gives
UNLIKE = (0.03, 0.045)  # metres from the nearest handshape, between which the pull fades out
CLOSING = (0.02, 0.035)  # metres between the thumb's tip and a finger's, between which they are less surely closed
SMOOTHING = 1.0  # frames
UNLIKELY = 0.03


def with_handshape_prior(motion: Motion, active: np.ndarray, named: str) -> Motion:
    """active: (2,), whether each hand takes part. named: the strong hand's handshape in a lexicon, or ''."""
    rotations = motion.rotations.copy()
    for side in np.flatnonzero(active):
        arm = signer_arm(SIDES[side])
        arm.write_fingers(rotations, _drawn(arm.read_fingers(rotations), named if side == RIGHT else ""))
    return replace(motion, rotations=rotations)


def _drawn(angles: np.ndarray, named: str) -> np.ndarray:
    """One hand's angles (frames, 21), nearer to the handshapes that they resemble."""
    names, table_points = _table()
    points = _bone_ends().posed(bone_transforms(angles))
    apart = np.sqrt(((points[:, None] - table_points) ** 2).sum(-1).mean(-1))
    apart = gaussian_filter1d(apart, SMOOTHING, axis=0, mode="nearest")
    advantages = [NAMED_ADVANTAGE if handshapes()[name] == handshapes().get(named) else 0 for name in names]
    chances = softmax((advantages - apart) / SPREAD, 1)
    likely = np.flatnonzero(chances.max(0) > UNLIKELY)
    tips = dict(zip(FINGERS, points[:, 2::3].swapaxes(0, 1), strict=True))
    drawn = angles + SHARE * _fading(apart.min(1), UNLIKE) * _pull(chances[:, likely], names[likely], angles)
    for finger in set(FINGERS) - {"thumb"}:
        if closed := [number for number in likely if _closes_on(names[number]) == finger]:
            closeness = _fading(np.linalg.norm(tips[finger] - tips["thumb"], axis=1), CLOSING)
            certainty = eased(chances[:, closed].sum(1, keepdims=True) / 0.25)
            # Halfway between two closed shapes the tips would part, so one stands for them all.
            name = names[closed][chances[:, closed].sum(0).argmax()]
            digits = ("thumb", *(touched for touched, _ in handshapes()[name].touches))
            columns = np.array([digit in digits for digit, _ in ANGLES])
            shares = gaussian_filter1d(closeness * certainty, SMOOTHING / 2, axis=0, mode="nearest")
            drawn += shares * columns * (handshape_angles(name) - drawn)
    return np.asarray(drawn)


def _pull(chances: np.ndarray, names: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """(frames, 21): from the angles toward the named handshapes, by their chances (frames, names)."""
    shapes = np.reshape([handshape_angles(name) for name in names], (len(names), len(ANGLES)))
    return np.asarray(chances @ shapes - chances.sum(1, keepdims=True) * angles)


def _fading(values: np.ndarray, span: tuple[float, float]) -> np.ndarray:
    """(frames, 1): 1 for the values (frames,) below the span, and 0 for those above it."""
    return 1 - eased((values[:, None] - span[0]) / (span[1] - span[0]))


def _closes_on(name: str) -> str | None:
    return next((finger for finger, spot in handshapes()[name].touches if spot in ("tip", "pad")), None)


@cache
def _bone_ends() -> SkinnedPoints:
    return SkinnedPoints(np.array([bone_ends(bone)[1] for bone in BONES[1:]]), np.eye(len(BONES))[1:])


@cache
def _table() -> tuple[np.ndarray, np.ndarray]:
    """One name for each handshape (n,), and the ends of its bones (n, 15, 3) at the table's own angles."""
    names = {shape: name for name, shape in handshapes().items()}
    angles = np.array([shape.angles for shape in names])
    return np.array(list(names.values())), _bone_ends().posed(bone_transforms(angles))
