"""The weak hand, which waits in signing space from a passage's first two-handed sign until the hands rest."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..motion.skeleton import JOINTS
from ..motion.spec import Sign
from . import arms as arm_model
from .arms import ARM_JOINTS, SHOULDER, STRONG, WEAK, Arms
from .clearance import gap
from .grammar import spatial_grammar
from .spans import Spans

HANGING_HEIGHT = 1.0  # metres: a wrist that stays below this takes no part in a sign
# How the hand waits. Each ends the sign's tokens, so that an edit beside it can tell. Base64 decoding skips them.
READY, ASIDE = MARKS = ("~", "^")
CROWDED = 0.1  # metres from the strong hand, within which the weak one keeps aside
COLLAR_DROP = 0.15  # radians


def raised(rotations: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(signs,), whether the weak hand takes part in each."""
    frames = np.stack([starts, (starts + ends) // 2, ends - 1])
    heights = arm_model.posed(rotations, frames.ravel())[1][:, WEAK, arm_model.WRIST, 1]
    return np.asarray(heights.reshape(frames.shape).max(0) > HANGING_HEIGHT)


def is_waiting(sign: Sign) -> bool:
    """Whether the weak hand waited through a sign that has been made."""
    return sign.tokens.endswith(MARKS)


def waiting(signs: Sequence[Sign], two_handed: np.ndarray, inpaint: bool) -> np.ndarray:
    """(signs,), whether the weak hand waits through each. The neighbours of an edit do as they did."""
    waits, is_up = [], False
    for sign, takes_part in zip(signs, two_handed.tolist(), strict=True):
        if inpaint and sign.tokens:
            is_up = is_waiting(sign)
        waits.append(is_up and not takes_part)
        is_up = (is_up or takes_part) and not sign.fall
    return np.array(waits, bool)


def wait(rotations: np.ndarray, signs: Sequence[Sign], language_code: str, inpaint: bool) -> list[str]:
    """Hold the weak arm through these signs, and return the mark of each. It keeps aside if the strong hand is near."""
    spans = Spans(*np.array([(sign.start, sign.end) for sign in signs]).T)
    poses, ready_points = _waiting_poses(language_code)
    hands, wrists = (values[:, STRONG, arm_model.WRIST] for values in arm_model.posed(rotations, spans.frames))
    along_hand = wrists[:, None] - hands[:, None, :, 0] * np.array([0, 0.09, 0.17])[:, None]
    crowded = spans.least(gap(along_hand, ready_points)) < CROWDED
    choices = [
        int(sign.tokens.endswith(ASIDE) if inpaint and sign.tokens else is_crowded)
        for sign, is_crowded in zip(signs, crowded.tolist(), strict=True)
    ]
    rotations[spans.frames[:, None], ARM_JOINTS[WEAK]] = poses[choices][spans.span]
    return [MARKS[choice] for choice in choices]


@cache
def _waiting_poses(language_code: str) -> tuple[np.ndarray, np.ndarray]:
    """The weak arm's rotation vectors (2, 4, 3) when it is ready and when aside, and its hand's points when ready."""
    table = spatial_grammar(language_code).waiting_hand
    values = np.array([table["ready"], table["aside"]], float)[:, None].repeat(2, 1)
    wrists, angles = values[..., :3] / 100, np.radians(values[..., 3:])
    wrists[..., 0] *= arm_model.OUTWARD
    standing = np.zeros((2, len(JOINTS), 3))
    standing[:, ARM_JOINTS[:, arm_model.COLLAR], 2] = -COLLAR_DROP * arm_model.OUTWARD
    standing[:, ARM_JOINTS[:, arm_model.ELBOW], 1] = -arm_model.OUTWARD
    arms = Arms.of(standing, np.arange(2))
    arms = arms.reaching(wrists, arms.hands, angles[..., 0])
    straight = arm_model.straight_hands(*np.moveaxis(arms.joints[:, :, SHOULDER:], 2, 0))
    arms = arms.reaching(wrists, arm_model.turned_hands(straight, angles[..., 1:]), angles[..., 0])
    return arms.rotvecs()[:, WEAK], arms.points[0, WEAK]
