"""How the dominant wrist moves in the front view, which recordings and motion can both give."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

SMOOTHING_SECONDS = 0.04  # removes a tracker's jitter; motion gets the same, to be comparable


def wrist_dynamics(wrist: np.ndarray, fps: float) -> np.ndarray:
    """(frames, 2) in metres, NaN where unseen -> (frames, 3): speed, acceleration and jerk, in metres and seconds."""
    values = gaussian_filter1d(wrist.astype(float), SMOOTHING_SECONDS * fps, axis=0, mode="nearest")
    sizes = []
    for _ in range(3):
        values = np.gradient(values, axis=0) * fps
        sizes.append(np.linalg.norm(values, axis=1))
    return np.stack(sizes, axis=1)
