"""Readying continuous signing for the fit. Nothing is cut, so its frames keep their times."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core.motion.motion import sample

from ..gaps import fill_gaps
from ..importers.entry import Unusable
from .cleaning import without_lost_hands
from .cutting import CutSign
from .take import LEFT, RIGHT, WRIST, Take

LEFT_HANDED = 1.4  # how many times as far as the right wrist the left must travel, for a sentence to be mirrored


def whole_sentence(take: Take, fps: float) -> CutSign:
    """Resample a sentence to `fps`, and mirror a left-handed signer.

    An unseen hand follows its arm, and eases between the shapes that were seen.
    """
    if np.isnan(take.hands).all():
        raise Unusable("no hand is seen")
    take = without_lost_hands(take)
    seen, arms = take.hands_seen(), fill_gaps(take.arms)
    if not seen.any():
        raise Unusable("no hand is seen at its arm's wrist")
    wrists = np.nan_to_num(arms[:, :, WRIST, None] * [1, 1, 0])
    whole = replace(take, hands=fill_gaps(take.hands - wrists) + wrists)
    times = np.arange(0, len(take) - 1 + 1e-6, take.fps / fps)

    def resample(values: np.ndarray) -> np.ndarray:
        return sample(gaussian_filter1d(values, max(0.4 * take.fps / fps, 0.5), axis=0, mode="nearest"), times)

    sentence = CutSign(
        take=Take(fps, resample(arms), resample(whole.hands), resample(fill_gaps(take.face))),
        whole=whole,
        trust=resample(seen.astype(np.float32)).clip(0, 1),
    )
    return sentence.mirror_image() if _is_left_handed(wrists[:, :, 0, :2], seen, take.fps) else sentence


def _is_left_handed(wrists: np.ndarray, seen: np.ndarray, fps: float) -> bool:
    """Judge a sentence by how far each wrist (frames, 2, 2) travels while its hand is seen (frames, 2)."""
    steps = np.diff(gaussian_filter1d(wrists, fps / 15, axis=0, mode="nearest"), axis=0)
    travel = (np.linalg.norm(steps, axis=-1) * seen[1:]).sum(0)
    return bool(travel[LEFT] > LEFT_HANDED * travel[RIGHT])
