"""What signers' movement loses as it quickens: corners between signs, distinct letters, and repetitions.

Each function changes the rotations that it is given.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ..model.track import Segment
from ..motion.motion import Motion, sample
from ..motion.rotations import inverse, matrix_to_rotvec, rotvec_to_matrix
from ..motion.skeleton import BOTH_HANDS_FINGERS, JOINT, SIDES
from ..space.arms import ARM_JOINTS, STRONG, WEAK, WRIST, Arms
from ..space.clearance import CLEAR, body_clearance, gap
from ..space.weak_hand import is_waiting

_ARMS = [JOINT[f"{side}_{joint}"] for side in SIDES for joint in ("collar", "shoulder", "elbow")]
_WRISTS = [JOINT[f"{side}_wrist"] for side in SIDES]

# The arms are smoothed by diffusion. These bring their jerk within the range of recorded sentences.
SMOOTHING_RATE, SMOOTHING_PASSES = 30, 16  # frames a second, at a speed of 1
# The share of each neighbouring frame, in one pass.
SMOOTHING_IN_SIGNS, SMOOTHING_IN_HURRIED_SIGNS, SMOOTHING_AT_JOINS = 0.018, 0.078, 0.25
WAITING_JOIN = 0.1  # how far the weak arm's way to or from its waiting pose counts as a join
# What smoothing would take from a contact is given back, and is spread over the frames around it by this share.
CONTACT_SPREAD, FADING_CONTACT = 0.4, 0.02
CONTACT_SOFTNESS = 0.008  # metres
FRAMES_AT_ONCE = 2048  # so that the memory for working stays flat
_JOIN_EDGE = np.array([1, 4, 6, 4, 1]) / 16

FROM_NEXT_LETTER, FROM_LAST_LETTER = 0.08, 0.04  # shares of a letter's handshape

SHORTEST_CYCLE = 6  # frames
SMALLEST_SWING = 0.1  # radians, over all of a cycle's joints
LARGEST_MISMATCH = 0.3  # between one cycle and the next, as a share of the swing
FINGER_WEIGHT = 0.3  # of a finger's joint in those, beside an arm's
_CYCLE_JOINTS = [*_ARMS, *_WRISTS, *BOTH_HANDS_FINGERS]
_CYCLE_WEIGHTS = np.where(np.isin(_CYCLE_JOINTS, BOTH_HANDS_FINGERS), FINGER_WEIGHT, 1).astype(np.float32)[:, None]


def round_joins(motion: Motion, speed: float, hurries: Sequence[float]) -> None:
    """Round the arms' path between signs, and a little within them. It is the same path at any speed or frame rate.

    hurries: each sign's, from 0 to 1. A hurried movement is smaller, but it still makes its contacts.
    """
    step = motion.fps / (SMOOTHING_RATE * speed)
    times = np.arange(0, len(motion) - 1 + step, step)
    if len(times) < len(_JOIN_EDGE):
        return
    frames = times.round().astype(int).clip(max=len(motion) - 1)
    arms = motion.rotations[:, _ARMS]
    arms = (arms if step == 1 else sample(arms, times)).reshape(len(times), len(SIDES), -1)
    change = _diffused(arms, _smoothing_shares(motion, hurries, times)) - arms
    touching = _touching(motion, frames)[:, None, None]
    spread = _diffused(np.concatenate([touching * change, touching.repeat(len(SIDES), 1)], -1), CONTACT_SPREAD)
    change -= spread[..., :-1] / (spread[..., -1:] + FADING_CONTACT)
    change = change.reshape(len(times), -1, 3)
    _move_arms(motion.rotations, change if step == 1 else sample(change, np.arange(len(motion)) / step))


def _move_arms(rotations: np.ndarray, change: np.ndarray) -> None:
    """Add a change (frames, 6, 3) to the arms' joints. The wrists make up for it, so the hands face as they did."""
    for start in range(0, len(rotations), FRAMES_AT_ONCE):
        block = rotations[start : start + FRAMES_AT_ONCE]
        hands = _chained(block[:, ARM_JOINTS])
        block[:, _ARMS] += change[start : start + FRAMES_AT_ONCE]
        block[:, _WRISTS] = matrix_to_rotvec(inverse(_chained(block[:, ARM_JOINTS[:, :WRIST]])) @ hands)


def _chained(rotvecs: np.ndarray) -> np.ndarray:
    """(frames, 2, joints, 3), from the collar outward -> the last joint's world rotation, (frames, 2, 3, 3)."""
    return reduce(np.matmul, np.moveaxis(rotvec_to_matrix(rotvecs), 2, 0))


def _smoothing_shares(motion: Motion, hurries: Sequence[float], times: np.ndarray) -> np.ndarray:
    """(times, 2, 1), for each arm. The weak arm goes straight to where it waits, so that it is there in time."""
    is_between, hurry = np.zeros((2, len(motion), len(SIDES)))
    for sign, following, sign_hurry in zip(motion.signs, [*motion.signs[1:], None], hurries, strict=False):
        # Only the upper half of a rise or a fall counts, so that the hands still come to rest.
        end = following.start if following and not sign.rests else sign.end + sign.fall // 2
        is_between[sign.start - sign.rise // 2 : sign.start] = is_between[sign.end : end] = 1
        hurry[sign.start - sign.rise : end] = sign_hurry
        if is_waiting(sign):
            hurry[sign.start : sign.end, WEAK] = 0
        if following and not sign.rests and (is_waiting(sign) or is_waiting(following)):
            is_between[sign.end : end, WEAK], hurry[sign.end : end, WEAK] = WAITING_JOIN, 0

    def softened(values: np.ndarray) -> np.ndarray:
        at_times = (np.interp(times, np.arange(len(motion)), arm) for arm in values.T)
        return np.stack([np.convolve(arm, _JOIN_EDGE, "same") for arm in at_times], 1)[..., None]

    in_signs = SMOOTHING_IN_SIGNS + (SMOOTHING_IN_HURRIED_SIGNS - SMOOTHING_IN_SIGNS) * softened(hurry)
    return (in_signs + (SMOOTHING_AT_JOINS - in_signs) * softened(is_between)).astype(np.float32)


def _diffused(values: np.ndarray, shares: np.ndarray | float) -> np.ndarray:
    """Smooth values (frames, 2, n) but for their two ends. `shares` is one number, or (frames, 2, 1)."""
    smooth, inner_shares = values.copy(), shares[1:-1] if isinstance(shares, np.ndarray) else shares
    for _ in range(SMOOTHING_PASSES):
        steps = smooth[1:] - smooth[:-1]
        smooth[1:-1] += inner_shares * (steps[1:] - steps[:-1])
    return smooth


def _touching(motion: Motion, frames: np.ndarray) -> np.ndarray:
    """(frames,): 1 where a sign's strong hand touches the body or the other hand, and 0 where it is clear of both."""
    in_sign, touching = np.zeros(len(motion), bool), np.zeros(len(frames), np.float32)
    for sign in motion.signs:
        in_sign[sign.start : sign.end] = not sign.spelled
    rows = np.flatnonzero(in_sign[frames])
    for block in np.split(rows, range(FRAMES_AT_ONCE, len(rows), FRAMES_AT_ONCE)):
        points = Arms.of(motion.rotations, frames[block]).points
        clearances = np.minimum(body_clearance(points[:, STRONG]), gap(points[:, WEAK], points[:, STRONG]))
        touching[block] = np.exp((CLEAR - clearances).clip(max=0) / CONTACT_SOFTNESS)
    return touching


def shape_letters(rotations: np.ndarray, letters: Sequence[Segment]) -> None:
    """Lean each letter's handshape towards its neighbours'. `rotations` are one spelled word's: (frames, 55, 3)."""
    steps = np.array([letter.steps for letter in letters])
    ends = np.cumsum([letter.lead_in for letter in letters] + steps)
    middles = ((ends - steps / 2) * len(rotations) / ends[-1]).astype(int)
    shapes = rotations[middles][:, BOTH_HANDS_FINGERS]
    leans = np.zeros((len(letters) + 2, *shapes.shape[1:]), rotations.dtype)  # the word's two ends do not move
    leans[1:-2] += FROM_NEXT_LETTER * (shapes[1:] - shapes[:-1])
    leans[2:-1] += FROM_LAST_LETTER * (shapes[:-1] - shapes[1:])
    places = np.interp(np.arange(len(rotations)), [-1, *middles, len(rotations)], np.arange(len(leans)))
    rotations[:, BOTH_HANDS_FINGERS] += sample(leans, places)


def drop_repetitions(rotations: np.ndarray) -> None:
    """Leave one cycle out of a sign that has three or more, and spread the others over its frames: (frames, 55, 3).

    Two always stay, since one movement in place of two may be another word, as SIT is beside CHAIR.
    """
    if not (cycle := _spare_cycle(rotations)):
        return
    start, length = cycle
    times = np.linspace(0, len(rotations) - 1 - length, len(rotations))
    later_share = ((times - start) / length).clip(0, 1).astype(rotations.dtype)[:, None, None]
    earlier, later = sample(rotations, times), sample(rotations, times + length)
    rotations[:] = earlier + later_share * (later - earlier)


def _spare_cycle(rotations: np.ndarray) -> tuple[int, int] | None:
    """The first frame and the length of a cycle that comes two and a half times, as in three taps; or None."""
    poses = (rotations[:, _CYCLE_JOINTS] * _CYCLE_WEIGHTS).reshape(len(rotations), -1)
    products = poses @ poses.T
    squared_distances = products.diagonal() + products.diagonal()[:, None] - 2 * products
    best, least_mismatch = None, LARGEST_MISMATCH**2
    for length in range(SHORTEST_CYCLE, int(len(poses) / 2.5) + 1):
        window = np.full(length * 3 // 2, 1 / (length * 3 // 2))
        mismatch = np.convolve(squared_distances.diagonal(length), window, "valid")
        swing = np.convolve(squared_distances.diagonal(length // 2), window, "valid")[: len(mismatch)]
        shares = np.where(swing > SMALLEST_SWING**2, mismatch / swing.clip(1e-9), np.inf)
        if shares.min() < least_mismatch:
            best, least_mismatch = (int(shares.argmin()), length), shares.min()
    return best
