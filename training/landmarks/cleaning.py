"""Removing hands that the tracker got wrong."""

from dataclasses import replace

import numpy as np

from ..importers.entry import Unusable
from .take import LEFT, RIGHT, SHOULDER, WRIST, Take

STRAY_DISTANCE = 0.4  # shoulder widths between a hand's wrist and its arm's
FROZEN_DISTANCE = 0.15  # the same, for a hand whose points do not move at all
FROZEN_FRAMES = 3


def shoulder_width(take: Take) -> float:
    """Return the median distance between the shoulders, in pixels."""
    widths = np.linalg.norm(take.arms[:, LEFT, SHOULDER, :2] - take.arms[:, RIGHT, SHOULDER, :2], axis=-1)
    widths = widths[widths > 0]
    if not len(widths):
        raise Unusable("the shoulders are never seen")
    return float(np.median(widths))


def without_lost_hands(take: Take) -> Take:
    """Mark a hand as unseen where it has left its arm's wrist, and throughout a run in which it froze away from it."""
    distances = np.linalg.norm(take.hands[:, :, 0, :2] - take.arms[:, :, WRIST, :2], axis=-1) / shoulder_width(take)
    lost = distances > STRAY_DISTANCE
    repeats_last_frame = np.zeros_like(lost)
    repeats_last_frame[1:] = (take.hands[1:, :, :, :2] == take.hands[:-1, :, :, :2]).all((2, 3))
    for side in (LEFT, RIGHT):
        run_of_frame = np.cumsum(~repeats_last_frame[:, side])
        frozen = np.bincount(run_of_frame)[run_of_frame] >= FROZEN_FRAMES
        lost[:, side] |= frozen & np.isin(run_of_frame, run_of_frame[distances[:, side] > FROZEN_DISTANCE])
    return replace(take, hands=np.where(lost[:, :, None, None], np.nan, take.hands))
