"""Finding the description that a take shows, if any does, and aligning the two in time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core.notation.geometry import X

from ..landmarks.cutting import CutSign
from .descriptions import Description
from .targets import sign_targets

WORST_MISMATCH = 0.065  # metres. About 1 take in 7 comes this near to a random other sign's description
PLACE_SHARE = 0.2  # of the distance between two hands' centres, in their mismatch
STEADY_SHARE = 0.35  # of an even pace in the alignment, as movement in depth gives the picture nothing to align by
CYCLING_STEADY_SHARE = 0.8  # likewise, so that no circle or repeat is hurried over
LEFT_HANDED_MARGIN = 0.015  # metres by which a left-handed reading must be nearer, if the take did not look like one
FEWEST_FRAMES = 12  # that are left when a wind-up is cut
HELD_FRAMES = 2  # that are kept of a take's opening and closing pose


@dataclass(frozen=True)
class Guide:
    """A description, aligned with a take.

    sign: the take, mirrored if the description shows that its signer is left-handed.
    times: (take's frames,), the fractional played frame that each of the take's shows.
    frames: those of the take that are the sign, without its wind-up.
    mismatch: how far the take's hands are from the description's, in metres.
    """

    description: Description
    sign: CutSign
    times: np.ndarray
    frames: slice
    mismatch: float


def nearest_guide(sign: CutSign, descriptions: Sequence[Description]) -> Guide | None:
    """The variant that the take or its mirror image is nearest to, or None if it is some other sign."""
    guides: list[tuple[float, Guide]] = []
    for reading in (sign, sign.mirror_image()) if descriptions else ():
        if candidates := [description for description in descriptions if (description.used == reading.active).all()]:
            hands = sign_targets(reading, spelling=False).hands
            margin = LEFT_HANDED_MARGIN if reading.mirrored and not sign.mirrored else 0
            aligned = (_aligned(reading, hands, description) for description in candidates)
            guides += [(guide.mismatch + margin, guide) for guide in aligned]
    mismatch, nearest = min(guides, key=lambda scored: scored[0], default=(np.inf, None))
    return nearest if mismatch <= WORST_MISMATCH else None


def _aligned(sign: CutSign, hands: np.ndarray, description: Description) -> Guide:
    """hands: the take's (frames, 2, 21, 3), on the signer's body."""
    recorded, described = hands[:, description.used], description.hands[:, description.used]
    if description.is_off_the_body:  # a signer who is turned away makes the whole sign to one side
        recorded = recorded - X * (recorded[..., 0].mean() - described[..., 0].mean())
    distances = _distances(recorded, described)
    matched, length = _least_path(distances), len(description.hands)
    frames = _without_wind_up(matched, length)
    times = _steadied(matched, frames, length, STEADY_SHARE)
    mismatch = distances[np.arange(len(times)), times.round().astype(int)][frames].mean()
    if description.has_cycles:
        times = _steadied(matched, frames, length, CYCLING_STEADY_SHARE)
    return Guide(description, sign, times, frames, float(mismatch))


def _distances(recorded: np.ndarray, described: np.ndarray) -> np.ndarray:
    """For each pair of frames, how far apart two sets of hands (frames, hands, 21, 3) are in the picture."""
    apart = recorded[:, None, ..., :2] - described[..., :2]
    centres_apart = apart.mean(-2, keepdims=True)
    shapes = np.linalg.norm(apart - centres_apart, axis=-1).mean((-1, -2))
    return np.asarray(shapes + PLACE_SHARE * np.linalg.norm(centres_apart, axis=-1).mean((-1, -2)))


def _least_path(distances: np.ndarray) -> np.ndarray:
    """For each row, the column that dynamic time warping gives it. The path runs from corner to corner."""
    rows, columns = distances.shape
    longest_step = max(3, int(np.ceil(2 * columns / rows)))
    totals = np.where(np.arange(columns) == 0, distances[0], np.inf)
    steps = np.zeros((rows, columns), int)
    for row in range(1, rows):
        padded = np.r_[np.full(longest_step, np.inf), totals]
        before = np.stack([padded[longest_step - step :][:columns] for step in range(longest_step + 1)])
        steps[row], totals = before.argmin(0), before.min(0) + distances[row]
    path = np.full(rows, columns - 1)
    for row in range(rows - 1, 0, -1):
        path[row - 1] = path[row] - steps[row, path[row]]
    return path


def _without_wind_up(matched: np.ndarray, described_frames: int) -> slice:
    """The take's frames but for those that come before its description's first pose, or after its last."""
    before = max(int((matched == 0).sum()) - HELD_FRAMES, 0)
    after = max(int((matched == described_frames - 1).sum()) - HELD_FRAMES, 0)
    spare = max(len(matched) - max(FEWEST_FRAMES, int(0.8 * described_frames)), 0)
    share = min(1, spare / max(before + after, 1))
    return slice(int(before * share), len(matched) - int(after * share))


def _steadied(matched: np.ndarray, frames: slice, described_frames: int, steady_share: float) -> np.ndarray:
    """The description's fractional frame for each of the take's, smoothed so that it does not jolt."""
    last = described_frames - 1
    even = np.interp(np.arange(len(matched)), [frames.start, frames.stop - 1], [0, last])
    times = gaussian_filter1d((1 - steady_share) * matched + steady_share * even, 1, mode="nearest")
    return np.asarray(np.interp(times, [times[frames.start], times[frames.stop - 1]], [0, last]))
