"""The jaw and the lips, from a take's lip landmarks."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..landmarks.cutting import CutSign
from ..landmarks.take import Take
from .targets import BodyMap

FACE_CHANNELS = ("mouthPucker", "mouthSmileLeft", "mouthSmileRight", "mouthUpperUpLeft", "mouthUpperUpRight")
JAW_LENGTH = 0.095  # metres from the jaw's hinge to the lips
WIDEST_JAW = 0.2  # radians


def _lip_distance(take: Take, first: str, second: str) -> np.ndarray:
    return np.asarray(np.linalg.norm((take.face_point(first) - take.face_point(second))[:, :2], axis=-1))


def fit_mouth(sign: CutSign) -> tuple[np.ndarray, np.ndarray]:
    """The jaw's angle (frames,) and the weights (frames, len(FACE_CHANNELS)): at rest, if no lips are seen."""
    corners = ("left_lip_corner", "right_lip_corner")
    widths = _lip_distance(sign.whole, *corners)
    widths = widths[widths > 0]
    usual_width = np.median(widths) if len(widths) else np.nan
    gap = _lip_distance(sign.take, "upper_lip", "lower_lip") * BodyMap(sign.whole).face_scale
    wider = _lip_distance(sign.take, *corners) / usual_width - 1
    gap, wider = (gaussian_filter1d(np.nan_to_num(values), 0.7, mode="nearest") for values in (gap, wider))
    gap = (gap - 0.0015).clip(0)
    pucker, smile, upper = (
        (-wider * 3.5 - 0.1).clip(0, 0.8),
        (wider * 2.5 - 0.05).clip(0, 0.5),
        (gap * 20).clip(0, 0.25),
    )
    return (0.55 * gap / JAW_LENGTH).clip(0, WIDEST_JAW), np.stack([pucker, smile, smile, upper, upper], axis=1)
