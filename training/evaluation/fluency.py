"""How the dominant wrist moves in the front view, which recordings and motion can both show."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core.errors import GlosError
from glos_core.motion.motion import sample
from glos_core.motion.skeleton import Skeleton

from ..importers.entry import Unusable
from ..importers.index import read_index
from ..landmarks.cleaning import shoulder_width
from ..landmarks.take import RIGHT, WRIST, read_take

DYNAMICS = ("speed", "acceleration", "jerk")
RATE = 24  # everything is measured at one frame rate, as differences depend on it
SMOOTHING_FRAMES = 1.0  # removes a tracker's jitter; motion gets the same


def wrist_dynamics(wrist: np.ndarray, fps: float) -> np.ndarray:
    """Return the speed, acceleration and jerk (frames, 3) of a wrist, in metres and seconds.

    wrist: (frames, 2), its position in metres, or NaN where it is unseen.
    """
    values = sample(wrist.astype(float), np.arange(0, len(wrist) + 1, fps / RATE))
    values = gaussian_filter1d(values, SMOOTHING_FRAMES, axis=0, mode="nearest")
    magnitudes = []
    for _ in DYNAMICS:
        values = np.gradient(values, axis=0) * RATE
        magnitudes.append(np.linalg.norm(values, axis=1))
    return np.stack(magnitudes, axis=1)[(np.arange(len(wrist)) * RATE / fps).round().astype(int)]


def fluent_range(folder: Path, skeleton: Skeleton) -> dict[str, list[float]]:
    """Return the 5th, 50th and 95th percentiles of the recorded sentences' mean speed, acceleration and jerk.

    A sentence shorter than a second is left out.
    """
    means = []
    for entry in read_index(folder):
        with suppress(Unusable):
            take = read_take(entry)
            if len(take) >= take.fps:
                wrist = take.arms[:, RIGHT, WRIST, :2] * skeleton.shoulder_width / shoulder_width(take)
                dynamics = wrist_dynamics(wrist, take.fps)
                dynamics = dynamics[np.isfinite(dynamics).all(1)]
                if len(dynamics):
                    means.append(dynamics.mean(0))
    if not means:
        raise GlosError(f"No recording in {folder} shows a wrist for a second: give a folder of sentences.")
    return dict(zip(DYNAMICS, np.percentile(means, [5, 50, 95], axis=0).T.tolist(), strict=True))
