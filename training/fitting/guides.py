"""Guiding the fit of a recording by its sign's written description.

The recording keeps its timing, its path in the picture, its trunk and its face. The description supplies what one
camera cannot see: depth, handshape, contact, and where the hands lie beside the body's midline.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d
from scipy.spatial.transform import Rotation

from glos_core.motion.motion import Motion, sample
from glos_core.motion.skeleton import JOINT, SIDES, finger_joints, signer_skeleton
from glos_core.notation.form import Form
from glos_core.notation.player import perform

from ..kinematics import HAND_POINTS
from ..landmarks.front_view import places
from .targets import Targets

WORST_MISMATCH = 0.055  # metres. Only 3 in 100 takes come this near to another sign's description
PLACE_SHARE = 0.2  # of the distance between two hands' centres, in their mismatch
STEADY_SHARE = 0.35  # of an even pace in the alignment, as movement in depth gives the picture nothing to align by
ARM_SHARE = 0.3  # of the described arms' rotations, away from any contact
REPEATING_ARM_SHARE = 0.85  # likewise, for a repeated movement, which a tracker smooths until it cannot be seen
CONTACT_REACH = 3  # frames on either side of a contact, over which the described arms take over
FEWEST_FRAMES = 12  # that are left when a wind-up is cut
QUICKEST_LENGTH = 0.9  # of the description's
HELD_FRAMES = 2  # that are kept of a take's opening and closing pose


@dataclass(frozen=True)
class Guide:
    """A played description, aligned with a take.

    rotations: (played frames, 55, 3). hands: (played frames, 2, 21, 3), in metres. touching: (played frames,), 0 to 1.
    times: (take's frames,), the fractional played frame that each of the take's shows.
    frames: those of the take that are the sign, without its wind-up.
    used: (2,), whether each hand takes part. repeats: whether a movement is made more than once.
    mismatch: how far the take's hands are from the description's, in metres.
    """

    rotations: np.ndarray
    hands: np.ndarray
    touching: np.ndarray
    times: np.ndarray
    frames: slice
    used: np.ndarray
    repeats: bool
    mismatch: float

    @property
    def fits(self) -> bool:
        """Whether the take is the sign that the description says."""
        return self.mismatch <= WORST_MISMATCH


def guide_for(targets: Targets, form: Form) -> Guide:
    """Play `form`, and align it with a take's targets."""
    performance = perform(form)
    rotations = performance.motion.rotations
    hands = places(performance.motion, signer_skeleton(), HAND_POINTS).reshape(-1, 2, 21, 3)
    used = np.array([any(phrase.weak for phrase in form.phrases), True])
    seen = np.isfinite(targets.hands[0, :, 0, 0])
    distances = _distances(targets.hands[:, used & seen], hands[:, used & seen])
    matched = _least_path(distances)
    frames = _without_wind_up(matched, len(hands))
    times = _steadied(matched, frames, len(hands))
    mismatch = distances[np.arange(len(times)), times.round().astype(int)][frames].mean()
    keys = [key for phrase in form.phrases for key in (*phrase.strong, *phrase.weak)]
    counts = [*(phrase.repeats for phrase in form.phrases), *(move.count for key in keys for move in key.movements)]
    return Guide(
        rotations=rotations,
        hands=hands,
        touching=np.maximum(performance.strong.contact, performance.weak.contact),
        times=times,
        frames=frames,
        used=used,
        repeats=max(counts) > 1,
        mismatch=float(mismatch) if (used == seen).all() else np.inf,
    )


def guided_targets(targets: Targets, guide: Guide) -> Targets:
    """The take's targets with the description's depth, and moved to its place. That also undoes a signer's turn."""
    hands, described = targets.hands.copy(), sample(guide.hands, guide.times)
    hands[..., :2] += (described - hands)[guide.frames, ..., :2].mean((0, 2), keepdims=True)
    hands[..., 2] = np.where(guide.used[:, None], described[..., 2] - described[..., :1, 2], np.nan)
    return replace(
        targets,
        hands=hands,
        depth=described[:, :, 0, 2],
        depth_known=np.ones_like(targets.depth_known),
        elbows=np.full_like(targets.elbows, np.nan),
    )


def with_guide(fitted: Motion, guide: Guide) -> Motion:
    """The fit with the described fingers, and with the described arms and head wherever the hands touch something.

    Its wind-up is cut, and it is slowed if it would be much quicker than the description.
    """
    first, last = guide.frames.start, guide.frames.stop - 1
    length = max(last + 1 - first, round(QUICKEST_LENGTH * len(guide.rotations)))
    kept = np.linspace(first, last, length + length % 2)
    fitted = Motion.from_features(fitted.fps, sample(fitted.features(), kept), list(fitted.face))
    times = np.interp(kept, np.arange(len(guide.times)), guide.times)
    touching = maximum_filter1d(guide.touching, 2 * CONTACT_REACH + 1)
    touching = np.interp(times, np.arange(len(touching)), touching)
    near_contact = gaussian_filter1d(touching, CONTACT_REACH / 2, mode="nearest")
    arm_share = REPEATING_ARM_SHARE if guide.repeats else ARM_SHARE
    shares = np.zeros(fitted.rotations.shape[:2])
    shares[:, [JOINT["neck"], JOINT["head"]]] = near_contact.max()
    for side in np.array(SIDES)[guide.used]:
        arm = [JOINT[f"{side}_{joint}"] for joint in ("collar", "shoulder", "elbow", "wrist")]
        shares[:, arm] = (arm_share + (1 - arm_share) * near_contact)[:, None]
        shares[:, [JOINT[name] for name in finger_joints(side)]] = 1
    recorded = Rotation.from_rotvec(fitted.rotations.reshape(-1, 3))
    described = Rotation.from_rotvec(sample(guide.rotations, times).reshape(-1, 3))
    towards = Rotation.from_rotvec((recorded.inv() * described).as_rotvec() * shares.reshape(-1, 1))
    rotations = (recorded * towards).as_rotvec().reshape(fitted.rotations.shape).astype(np.float32)
    return replace(fitted, rotations=rotations)


def _distances(recorded: np.ndarray, described: np.ndarray) -> np.ndarray:
    """For each pair of frames, how far apart two sets of hands (frames, hands, 21, 3) are in the picture."""
    if not recorded.shape[1]:
        return np.ones((len(recorded), len(described)))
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


def _steadied(matched: np.ndarray, frames: slice, described_frames: int) -> np.ndarray:
    """The description's fractional frame for each of the take's, smoothed so that it does not jolt."""
    last = described_frames - 1
    even = np.interp(np.arange(len(matched)), [frames.start, frames.stop - 1], [0, last])
    times = gaussian_filter1d((1 - STEADY_SHARE) * matched + STEADY_SHARE * even, 1, mode="nearest")
    return np.asarray(np.interp(times, [times[frames.start], times[frames.stop - 1]], [0, last]))
