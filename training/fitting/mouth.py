"""The jaw and the lips, from a take's lip landmarks."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..landmarks.cutting import CutSign
from ..landmarks.take import Take
from .targets import BodyMap

FACE_CHANNELS = ("mouthPucker", "mouthSmileLeft", "mouthSmileRight", "mouthUpperUpLeft", "mouthUpperUpRight")
JAW_LENGTH = 0.095  # metres from the jaw's hinge to the lips
WIDEST_JAW = 0.2  # radians
CLOSED_LIPS = 0.0015  # metres that the tracker leaves between them


def _lip_distance(take: Take, first: str, second: str) -> np.ndarray:
    return np.asarray(np.linalg.norm((take.face_point(first) - take.face_point(second))[:, :2], axis=-1))


def fit_mouth(sign: CutSign) -> tuple[np.ndarray, np.ndarray]:
    """Return the jaw's angle (frames,) and the lips' weights (frames, len(FACE_CHANNELS)). Unseen lips are at rest."""
    corners = ("left_lip_corner", "right_lip_corner")
    widths = _lip_distance(sign.whole, *corners)
    widths = widths[widths > 0]
    usual_width = np.median(widths) if len(widths) else np.nan
    opening = _smoothed(_lip_distance(sign.take, "upper_lip", "lower_lip") * BodyMap(sign.whole).face_scale)
    opening = (opening - CLOSED_LIPS).clip(0)
    widening = _smoothed(_lip_distance(sign.take, *corners) / usual_width - 1)
    pucker = (-widening * 3.5 - 0.1).clip(0, 0.8)
    smile = (widening * 2.5 - 0.05).clip(0, 0.5)
    upper_lip_raise = (opening * 20).clip(0, 0.25)
    jaw = (0.55 * opening / JAW_LENGTH).clip(0, WIDEST_JAW)
    return jaw, np.stack([pucker, smile, smile, upper_lip_raise, upper_lip_raise], axis=1)


def _smoothed(values: np.ndarray) -> np.ndarray:
    return np.asarray(gaussian_filter1d(np.nan_to_num(values), 0.7, mode="nearest"))
