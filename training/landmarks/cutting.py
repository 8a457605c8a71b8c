"""Finding the sign inside a dictionary take: which hands make it, and when."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core.model.vocabulary import is_letter
from glos_core.motion.motion import sample

from ..importers.entry import Unusable
from .cleaning import shoulder_width, without_lost_hands
from .take import LEFT, RIGHT, Take

FPS = 30
SIGN_FRAMES = (12, 26)
STILL_LETTER_FRAMES, MOVING_LETTER_FRAMES = 6, 16
MOVING_LETTERS = ("J", "Z")
SQUEEZE = 0.6  # a sign's length beside the take's, once its holds are gone
HOLD_WEIGHT = 0.12
# Distances are in shoulder widths, and speeds in shoulder widths a second.
LOWEST_HAND = -1.25
HIDDEN_HAND_HEIGHT = -0.7
MOVING_SPEED = 0.55


@dataclass(frozen=True)
class CutSign:
    """A right-handed sign at FPS. `whole` is the take it came from, mirrored alike. An idle hand is unseen throughout.

    trust: (frames, 2), 1 where a hand was seen, falling to 0 where it was filled in.
    """

    take: Take
    whole: Take
    trust: np.ndarray
    mirrored: bool


def cut_sign(take: Take, gloss: str) -> CutSign:
    """Mirror a left-handed take, drop the rise, the fall and the holds, and squeeze what is left."""
    if np.isnan(take.hands).all():
        raise Unusable("no hand is seen")
    take = without_lost_hands(take)
    width = shoulder_width(take)
    seen = np.isfinite(take.hands[:, :, 0, 0])
    hands = fill_gaps(take.hands)
    shoulder_line = np.nanmedian(take.arms[:, :, 0, 1])
    height = np.where(seen, (shoulder_line - hands[..., 1].mean(-1)) / width, -np.inf)
    if (height.max(1) > LOWEST_HAND).sum() < 3:
        raise Unusable("no raised hand is seen for as long as 3 frames")

    start, end = _between_rise_and_fall(hands[..., :2].mean(2) / width, height, take.fps)
    arms = fill_gaps(take.arms)
    wrist_height = np.nan_to_num(np.median(shoulder_line - arms[start:end, :, 2, 1], axis=0) / width, nan=-9)
    forearm_span = np.abs(np.median(arms[start:end, :, 2, 0] - arms[start:end, :, 1, 0], axis=0)) / width
    active = _active_hands(hands[start:end, :, :, :2] / width, height[start:end], wrist_height, forearm_span)
    speed = _point_speeds(hands[start:end], width, take.fps) * active
    travel = speed.sum(0)
    mirrored = bool(not active[RIGHT] or travel[LEFT] > 1.5 * travel[RIGHT])

    if is_letter(gloss) and gloss not in MOVING_LETTERS:
        times = np.full(STILL_LETTER_FRAMES, _steadiest(speed.max(1) + ~seen[start:end, int(not mirrored)], take.fps))
    else:
        times = _squeezed_times(speed.max(1), take.fps, MOVING_LETTER_FRAMES if is_letter(gloss) else None)
    for side in np.flatnonzero(~seen.any(0) & (wrist_height > HIDDEN_HAND_HEIGHT)):
        # The arm is up, so its hand is hidden behind the other, whose mirror image is the best guess at it.
        hands[:, side] = (hands[:, 1 - side] - hands[:, 1 - side, :1]) * [-1, 1, 1] + arms[:, side, 2:] * [1, 1, 0]
        active[side] = True
    hands[:, ~active] = np.nan
    blur = max(0.4 * float(np.median(np.diff(times))), 0.5) if times[-1] > times[0] else 2.0

    def resampled(values: np.ndarray) -> np.ndarray:
        return sample(gaussian_filter1d(values[start:end], blur, axis=0, mode="nearest"), times)

    sign = Take(FPS, resampled(arms), resampled(hands), resampled(fill_gaps(take.face)))
    trust = resampled(seen.astype(np.float32)).clip(0, 1) * active
    whole = replace(take, hands=hands)
    if mirrored:
        sign, whole, trust = sign.mirrored(), whole.mirrored(), trust[:, ::-1]
    return CutSign(sign, whole, trust, mirrored)


def fill_gaps(values: np.ndarray) -> np.ndarray:
    """(frames, groups, ...): interpolate each group through the frames in which it is unseen, if it is ever seen."""
    filled = values.copy()
    frames = np.arange(len(values))
    for group in range(values.shape[1]):
        seen = np.isfinite(values[:, group]).reshape(len(values), -1).all(1)
        if seen.any() and not seen.all():
            known = values[seen, group]
            position = np.interp(frames, frames[seen], np.arange(len(known)))
            share = (position % 1).reshape(-1, *[1] * (known.ndim - 1))
            filled[:, group] = known[position.astype(int)] * (1 - share) + known[np.ceil(position).astype(int)] * share
    return filled


def _between_rise_and_fall(centres: np.ndarray, height: np.ndarray, fps: float) -> tuple[int, int]:
    """Hand centres (frames, 2, 2) and heights (frames, 2) -> the first frame of the sign and the one after its last."""
    top = height.max(1)
    peak = np.percentile(top[np.isfinite(top)], 90)
    raised = np.flatnonzero(top > max(min(LOWEST_HAND + 0.25, peak - 0.2), peak - 1.5))
    first, last = raised[0], raised[-1]
    leading = int(np.maximum(height[first : last + 1], -2).mean(0).argmax())
    upward = -np.gradient(gaussian_filter1d(centres[:, leading, 1], fps / 30, mode="nearest")) * fps

    def lift_frames(speeds: np.ndarray) -> int:
        """How long a lift that is under way at the first of `speeds` lasts, to where it has all but stopped."""
        fastest = np.maximum.accumulate(speeds)
        ended = (speeds < np.maximum(0.3 * fastest, 0.5)) & (np.arange(len(speeds)) >= speeds[:3].argmax())
        return int(ended.argmax()) if ended.any() and speeds[:3].max() > 0.5 else 0

    # A take that opens or closes with its hands up has no rise or fall there, and that movement is the sign's own.
    rise = lift_frames(upward[first : last + 1]) if first > 0 else 0
    fall = lift_frames(-upward[first : last + 1][::-1]) if last < len(top) - 1 else 0
    spare = last + 1 - first - 0.3 * fps
    if rise + fall > max(spare, 0):
        rise, fall = (int(frames * max(spare, 0) / (rise + fall)) for frames in (rise, fall))
    return first + rise, last + 1 - fall


def _active_hands(
    hands: np.ndarray, height: np.ndarray, wrist_height: np.ndarray, forearm_span: np.ndarray
) -> np.ndarray:
    """(2,): whether each hand takes part. A low one does if the other works by it, or its arm lies across."""
    ever = np.isfinite(hands[0, :, 0, 0])
    level = np.sort(height, axis=0)[int(0.7 * (len(height) - 1))]
    level = np.where(np.isfinite(level), level, wrist_height - 0.15)
    level = np.where(ever, level, -9)
    gap = np.linalg.norm(hands[:, LEFT, :, None] - hands[:, RIGHT, None], axis=-1).min((1, 2))
    together = np.mean((gap < 0.25) & np.isfinite(height).all(1)) > 0.2
    across = (wrist_height > -0.95) & (forearm_span > 0.5)
    return np.asarray(
        ever & ((level > -0.92) | across | (level > level.max() - 0.25) | (together & (level > LOWEST_HAND)))
    )


def _point_speeds(hands: np.ndarray, width: float, fps: float) -> np.ndarray:
    """(frames, 2): the speed of each hand's fastest few points, so that moving fingers count."""
    smooth = gaussian_filter1d(np.nan_to_num(hands[..., :2]), fps / 30, axis=0, mode="nearest")
    speeds = np.linalg.norm(np.diff(smooth, axis=0, append=smooth[-1:]), axis=-1) * fps / width
    return np.asarray(np.sort(speeds, axis=-1)[..., -6:].mean(-1))


def _steadiest(speed: np.ndarray, fps: float) -> float:
    """The stillest frame, near the middle where several are as still."""
    off_centre = np.linspace(-1, 1, len(speed)) ** 2
    return float((gaussian_filter1d(speed, fps / 10, mode="nearest") + 0.3 * off_centre).argmin())


def _squeezed_times(speed: np.ndarray, fps: float, frames: int | None) -> np.ndarray:
    """Fractional frame numbers that hurry through the holds. A small sign is judged against its own speed."""
    moving = min(MOVING_SPEED, max(float(np.percentile(speed, 90)) * 0.7, 0.2))
    weights = np.maximum(gaussian_filter1d(np.minimum(speed / moving, 1) ** 2, fps / 25, mode="nearest"), HOLD_WEIGHT)
    clock = np.r_[0, np.cumsum(weights[:-1])] / fps
    frames = frames or int(np.clip(2 * round(clock[-1] * SQUEEZE * FPS / 2), *SIGN_FRAMES))
    return np.asarray(np.interp(np.linspace(0, clock[-1], frames), clock, np.arange(len(clock))))
