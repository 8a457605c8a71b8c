"""Finding the sign inside a dictionary take: which hands make it, and when.

Distances are in shoulder widths, heights are above the shoulders, and speeds are in shoulder widths a second.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core.model.language import SignedLanguage
from glos_core.motion.motion import sample

from ..gaps import fill_gaps
from ..importers.entry import Unusable
from .cleaning import shoulder_width, without_lost_hands
from .take import ELBOW, LEFT, RIGHT, SHOULDER, WRIST, Take

FPS = 30
FEWEST_SIGN_FRAMES, MOST_SIGN_FRAMES = 12, 26
STILL_LETTER_FRAMES, MOVING_LETTER_FRAMES = 6, 16
SQUEEZE = 0.6  # a sign's length as a share of the take's, once its holds are gone
HOLD_WEIGHT = 0.12  # how much a frame of a hold counts, beside a moving one
LEFT_HANDED = 1.5  # how many times as far as the right hand the left must travel, for a take to be mirrored
LOWEST_HAND = -1.25
HIDDEN_HAND_HEIGHT = -0.7
UNSEEN_HEIGHT = -9
MOVING_SPEED = 0.55
PAUSE_SHARE = 0.55  # of the speeds before and after it, below which a slowing parts two strokes


@dataclass(frozen=True)
class SignInTake:
    """Where a sign lies in its take.

    frames: the take's frames between the rise from rest and the fall.
    times: (sign's frames,), the fractional frame among those that each frame of the sign shows, at FPS.
    active: (2,), whether each hand takes part.
    wrist_heights: (2,), each wrist's median height during the sign.
    left_handed: whether the left hand is the dominant one.
    """

    frames: slice
    times: np.ndarray
    active: np.ndarray
    wrist_heights: np.ndarray
    left_handed: bool

    def resample(self, values: np.ndarray) -> np.ndarray:
        """Take the sign's values (sign's frames, ...) from the take's (frames, ...), smoothed as frames are dropped."""
        is_still = self.times[-1] == self.times[0]
        blur = 2.0 if is_still else max(0.4 * float(np.median(np.diff(self.times))), 0.5)
        return sample(gaussian_filter1d(values[self.frames], blur, axis=0, mode="nearest"), self.times)


@dataclass(frozen=True)
class CutSign:
    """A right-handed sign or sentence, ready to be fitted.

    take: the frames to fit. An idle hand is unseen throughout.
    whole: the take that they came from, mirrored alike.
    trust: (frames, 2), 1 where a hand was seen, falling to 0 where it was filled in.
    """

    take: Take
    whole: Take
    trust: np.ndarray
    mirrored: bool = False

    @property
    def active(self) -> np.ndarray:
        """(2,), whether each hand takes part."""
        return np.asarray(self.take.hands_seen()[0])

    def mirror_image(self) -> "CutSign":
        return CutSign(self.take.mirrored(), self.whole.mirrored(), self.trust[:, ::-1], not self.mirrored)


def cut_sign(take: Take, gloss: str, language: SignedLanguage) -> CutSign:
    """Cut a tracked take down to its sign, fill in what the tracker missed, and mirror a left-handed signer."""
    if np.isnan(take.hands).all():
        raise Unusable("no hand is seen")
    take = without_lost_hands(take)
    found = find_sign(take, gloss, language)
    seen, active = take.hands_seen(), found.active.copy()
    arms, hands = fill_gaps(take.arms), fill_gaps(take.hands)
    for side in np.flatnonzero(~seen.any(0) & (found.wrist_heights > HIDDEN_HAND_HEIGHT)):
        # The arm is up, so its hand is hidden behind the other, whose mirror image is the best guess at it.
        other_hand = hands[:, 1 - side] - hands[:, 1 - side, :1]
        hands[:, side] = other_hand * [-1, 1, 1] + arms[:, side, WRIST, None] * [1, 1, 0]
        active[side] = True
    hands[:, ~active] = np.nan
    sign = CutSign(
        take=Take(FPS, found.resample(arms), found.resample(hands), found.resample(fill_gaps(take.face))),
        whole=replace(take, hands=hands),
        trust=found.resample(seen.astype(np.float32)).clip(0, 1) * active,
    )
    return sign.mirror_image() if found.left_handed else sign


def find_sign(take: Take, gloss: str, language: SignedLanguage) -> SignInTake:
    """Drop the rise, the fall and the holds, and squeeze what is left. A still letter is its steadiest frame."""
    width, seen = shoulder_width(take), take.hands_seen()
    arms, hands = fill_gaps(take.arms), fill_gaps(take.hands)[..., :2]
    shoulder_line = np.nanmedian(take.arms[:, :, SHOULDER, 1])
    heights = np.where(seen, (shoulder_line - hands[..., 1].mean(-1)) / width, -np.inf)
    if (heights.max(1) > LOWEST_HAND).sum() < 3:
        raise Unusable("no raised hand is seen for as long as 3 frames")

    frames = _between_rise_and_fall(hands.mean(2) / width, heights, take.fps)
    wrists, elbows = arms[frames, :, WRIST], arms[frames, :, ELBOW]
    wrist_heights = np.nan_to_num(np.median(shoulder_line - wrists[..., 1], axis=0) / width, nan=UNSEEN_HEIGHT)
    forearm_spans = np.abs(np.median(wrists[..., 0] - elbows[..., 0], axis=0)) / width
    active = _active_hands(hands[frames] / width, heights[frames], wrist_heights, forearm_spans)
    speeds = _hand_speeds(hands[frames], width, take.fps) * active
    travel = speeds.sum(0)
    left_handed = bool(not active[RIGHT] or travel[LEFT] > LEFT_HANDED * travel[RIGHT])

    is_letter = language.is_letter(gloss)
    if is_letter and gloss not in language.moving_letters:
        unseen_penalty = ~seen[frames, LEFT if left_handed else RIGHT]
        times = np.full(STILL_LETTER_FRAMES, _steadiest_frame(speeds.max(1) + unseen_penalty, take.fps))
    else:
        times = _squeezed_times(speeds.max(1), take.fps, MOVING_LETTER_FRAMES if is_letter else None)
    return SignInTake(frames, times, active, wrist_heights, left_handed)


def _between_rise_and_fall(centres: np.ndarray, heights: np.ndarray, fps: float) -> slice:
    """Return the sign's frames, from the hands' centres (frames, 2, 2) and heights (frames, 2)."""
    higher_hand = heights.max(1)
    peak = np.percentile(higher_hand[np.isfinite(higher_hand)], 90)
    raised = np.flatnonzero(higher_hand > max(min(LOWEST_HAND + 0.25, peak - 0.2), peak - 1.5))
    start, end = raised[0], raised[-1] + 1
    leading_side = int(np.maximum(heights[start:end], -2).mean(0).argmax())
    upward_speeds = -np.gradient(gaussian_filter1d(centres[:, leading_side, 1], fps / 30, mode="nearest")) * fps

    # A take that opens or closes with its hands up has no rise or fall there: that movement belongs to the sign.
    rise = _lift_frames(upward_speeds[start:end]) if start > 0 else 0
    fall = _lift_frames(-upward_speeds[start:end][::-1]) if end < len(heights) else 0
    spare_frames = max(end - start - 0.3 * fps, 0)  # at least 0.3 s of the sign are kept
    if rise + fall > spare_frames:
        rise, fall = (int(frames * spare_frames / (rise + fall)) for frames in (rise, fall))
    return slice(start + rise, end - fall)


def _lift_frames(upward_speeds: np.ndarray) -> int:
    """Count the frames until a lift that is under way at the first of the speeds (frames,) has all but stopped.

    A sign may go on in the lift's direction without stopping. The lift then ends where the hand is slowest between.
    """
    fastest_so_far = np.maximum.accumulate(upward_speeds)
    past_first_peak = np.arange(len(upward_speeds)) >= upward_speeds[:3].argmax()
    stopped = (upward_speeds < np.maximum(0.3 * fastest_so_far, 0.5)) & past_first_peak
    if not stopped.any() or upward_speeds[:3].max() <= 0.5:
        return 0
    lift = upward_speeds[: stopped.argmax()]
    fastest_to_come = np.maximum.accumulate(lift[::-1])[::-1]
    is_pause = (lift < PAUSE_SHARE * np.minimum(fastest_so_far[: len(lift)], fastest_to_come))[:-1] & (
        np.diff(lift) > 0
    )
    return int(is_pause.argmax()) if is_pause.any() else len(lift)


def _active_hands(
    hands: np.ndarray, heights: np.ndarray, wrist_heights: np.ndarray, forearm_spans: np.ndarray
) -> np.ndarray:
    """Tell whether each hand (2,) takes part. A low one does if the other works beside it, or its arm lies across.

    hands: (frames, 2, 21, 2). heights: (frames, 2). wrist_heights, forearm_spans: (2,), the latter from side to side.
    """
    ever_seen = np.isfinite(hands[0, :, 0, 0])
    levels = np.sort(heights, axis=0)[int(0.7 * (len(heights) - 1))]
    levels = np.where(np.isfinite(levels), levels, wrist_heights - 0.15)
    levels = np.where(ever_seen, levels, UNSEEN_HEIGHT)
    gaps = np.linalg.norm(hands[:, LEFT, :, None] - hands[:, RIGHT, None], axis=-1).min((1, 2))
    often_together = np.mean((gaps < 0.25) & np.isfinite(heights).all(1)) > 0.2
    is_high = (levels > -0.92) | (levels > levels.max() - 0.25)
    lies_across = (wrist_heights > -0.95) & (forearm_spans > 0.5)
    return np.asarray(ever_seen & (is_high | lies_across | (often_together & (levels > LOWEST_HAND))))


def _hand_speeds(hands: np.ndarray, width: float, fps: float) -> np.ndarray:
    """Return the speed (frames, 2) of the fastest few of each hand's points (frames, 2, 21, 2), so fingers count."""
    smoothed = gaussian_filter1d(np.nan_to_num(hands), fps / 30, axis=0, mode="nearest")
    speeds = np.linalg.norm(np.diff(smoothed, axis=0, append=smoothed[-1:]), axis=-1) * fps / width
    return np.asarray(np.sort(speeds, axis=-1)[..., -6:].mean(-1))


def _steadiest_frame(speeds: np.ndarray, fps: float) -> float:
    """Return the frame with the least speed (frames,), preferring the middle where several are as still."""
    off_centre = np.linspace(-1, 1, len(speeds)) ** 2
    return float((gaussian_filter1d(speeds, fps / 10, mode="nearest") + 0.3 * off_centre).argmin())


def _squeezed_times(speeds: np.ndarray, fps: float, frames: int | None) -> np.ndarray:
    """Return fractional frame numbers that hurry through the holds: `frames` of them, or as many as suit the sign."""
    moving_speed = min(MOVING_SPEED, max(float(np.percentile(speeds, 90)) * 0.7, 0.2))  # less for a small sign
    movement = gaussian_filter1d(np.minimum(speeds / moving_speed, 1) ** 2, fps / 25, mode="nearest")
    moving_seconds = np.r_[0, np.cumsum(np.maximum(movement, HOLD_WEIGHT)[:-1])] / fps
    if frames is None:
        even_frames = 2 * round(moving_seconds[-1] * SQUEEZE * FPS / 2)
        frames = int(np.clip(even_frames, FEWEST_SIGN_FRAMES, MOST_SIGN_FRAMES))
    return np.asarray(np.interp(np.linspace(0, moving_seconds[-1], frames), moving_seconds, np.arange(len(speeds))))
