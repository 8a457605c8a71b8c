"""Readying continuous signing for the fit. Nothing is cut, so its frames keep their times."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core.motion.motion import sample

from ..importers.entry import Unusable
from .cleaning import without_lost_hands
from .cutting import CutSign, fill_gaps
from .take import LEFT, RIGHT, Take

LEFT_HANDED = 1.4  # the left wrist's path, beside the right's


def whole_sentence(take: Take, fps: float) -> CutSign:
    """A left-handed signer is mirrored. An unseen hand follows its arm, and eases between the shapes that were seen."""
    if np.isnan(take.hands).all():
        raise Unusable("no hand is seen")
    take = without_lost_hands(take)
    seen, arms = np.isfinite(take.hands[:, :, 0, 0]), fill_gaps(take.arms)
    if not seen.any():
        raise Unusable("no hand is seen at its arm's wrist")
    wrists = np.nan_to_num(arms[:, :, 2:] * [1, 1, 0])
    whole = replace(take, hands=fill_gaps(take.hands - wrists) + wrists)
    times = np.arange(0, len(take) - 1 + 1e-6, take.fps / fps)

    def resampled(values: np.ndarray) -> np.ndarray:
        return sample(gaussian_filter1d(values, max(0.4 * take.fps / fps, 0.5), axis=0, mode="nearest"), times)

    sentence = Take(fps, resampled(arms), resampled(whole.hands), resampled(fill_gaps(take.face)))
    trust = resampled(seen.astype(np.float32)).clip(0, 1)
    steps = np.diff(gaussian_filter1d(wrists[:, :, 0], take.fps / 15, axis=0, mode="nearest"), axis=0)
    travel = (np.linalg.norm(steps, axis=-1) * seen[1:]).sum(0)
    if travel[LEFT] > LEFT_HANDED * travel[RIGHT]:
        return CutSign(sentence.mirrored(), whole.mirrored(), trust[:, ::-1], True)
    return CutSign(sentence, whole, trust, False)
