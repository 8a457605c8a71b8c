"""What signers' movement loses as it quickens: corners between signs, distinct letters, and repetitions.

Each function changes the rotations that it is given.
"""

from collections.abc import Sequence

import numpy as np

from ..model.track import Segment
from ..motion.motion import Motion, sample
from ..motion.skeleton import JOINT, SIDES, finger_joints

_ARMS = [JOINT[f"{side}_{joint}"] for side in SIDES for joint in ("collar", "shoulder", "elbow")]
_WRISTS = [JOINT[f"{side}_wrist"] for side in SIDES]
_FINGERS = [JOINT[name] for side in SIDES for name in finger_joints(side)]

# The arms are smoothed by diffusion. These bring their jerk within the range of recorded sentences.
SMOOTHING_RATE, SMOOTHING_PASSES = 30, 16  # frames a second, at a speed of 1
SMOOTHING_IN_SIGNS, SMOOTHING_AT_JOINS = 0.018, 0.25  # the share of each neighbouring frame, in one pass
_JOIN_EDGE = np.array([1, 4, 6, 4, 1]) / 16

FROM_NEXT_LETTER, FROM_LAST_LETTER = 0.08, 0.04  # shares of a letter's handshape

SHORTEST_CYCLE = 6  # frames
SMALLEST_SWING = 0.1  # radians, over all of a cycle's joints
LARGEST_MISMATCH = 0.3  # between one cycle and the next, as a share of the swing
FINGER_WEIGHT = 0.3  # of a finger's joint in those, beside an arm's
_CYCLE_JOINTS = [*_ARMS, *_WRISTS, *_FINGERS]
_CYCLE_WEIGHTS = np.where(np.isin(_CYCLE_JOINTS, _FINGERS), FINGER_WEIGHT, 1).astype(np.float32)[:, None]


def round_joins(motion: Motion, speed: float) -> None:
    """Round the arms' path between signs, and a little within them. It is the same path at any speed or frame rate."""
    step = motion.fps / (SMOOTHING_RATE * speed)
    times = np.arange(0, len(motion) - 1 + step, step)
    if len(times) < len(_JOIN_EDGE):
        return
    arms = motion.rotations[:, _ARMS]
    arms = arms if step == 1 else sample(arms, times)
    is_between = np.zeros(len(motion))
    for sign, following in zip(motion.signs, [*motion.signs[1:], None], strict=False):
        # Only the upper half of a rise or a fall counts, so that the hands still come to rest.
        is_between[sign.start - sign.rise // 2 : sign.start] = 1
        is_between[sign.end : following.start if following and not sign.rests else sign.end + sign.fall // 2] = 1
    at_join = np.convolve(np.interp(times, np.arange(len(motion)), is_between), _JOIN_EDGE, "same")
    shares = SMOOTHING_IN_SIGNS + (SMOOTHING_AT_JOINS - SMOOTHING_IN_SIGNS) * at_join[1:-1, None]
    smooth, shares = arms.reshape(len(arms), -1).copy(), shares.astype(arms.dtype)
    for _ in range(SMOOTHING_PASSES):
        steps = smooth[1:] - smooth[:-1]
        smooth[1:-1] += shares * (steps[1:] - steps[:-1])
    change = smooth.reshape(arms.shape) - arms
    motion.rotations[:, _ARMS] += change if step == 1 else sample(change, np.arange(len(motion)) / step)


def shape_letters(rotations: np.ndarray, letters: Sequence[Segment]) -> None:
    """Lean each letter's handshape towards its neighbours'. `rotations` are one spelled word's: (frames, 55, 3)."""
    steps = np.array([letter.steps for letter in letters])
    ends = np.cumsum([letter.lead_in for letter in letters] + steps)
    middles = ((ends - steps / 2) * len(rotations) / ends[-1]).astype(int)
    shapes = rotations[middles][:, _FINGERS]
    leans = np.zeros((len(letters) + 2, *shapes.shape[1:]), rotations.dtype)  # the word's two ends do not move
    leans[1:-2] += FROM_NEXT_LETTER * (shapes[1:] - shapes[:-1])
    leans[2:-1] += FROM_LAST_LETTER * (shapes[:-1] - shapes[1:])
    places = np.interp(np.arange(len(rotations)), [-1, *middles, len(rotations)], np.arange(len(leans)))
    rotations[:, _FINGERS] += sample(leans, places)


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
