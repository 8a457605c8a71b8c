"""Removing hands that the tracker got wrong."""

from dataclasses import replace

import numpy as np

from ..importers.entry import Unusable
from .take import Take

STRAY_DISTANCE = 0.4  # shoulder widths between a hand's wrist and its arm's
FROZEN_DISTANCE = 0.15  # the same, for a hand whose points do not move at all


def shoulder_width(take: Take) -> float:
    """In pixels."""
    widths = np.linalg.norm(take.arms[:, 0, 0, :2] - take.arms[:, 1, 0, :2], axis=-1)
    widths = widths[widths > 0]
    if not len(widths):
        raise Unusable("the shoulders are never seen")
    return float(np.median(widths))


def without_lost_hands(take: Take) -> Take:
    """Unsee each hand that has left its arm's wrist, and each run of frames in which it was frozen away from it."""
    apart = np.linalg.norm(take.hands[:, :, 0, :2] - take.arms[:, :, 2, :2], axis=-1) / shoulder_width(take)
    lost = apart > STRAY_DISTANCE
    repeated = np.zeros_like(lost)
    repeated[1:] = (take.hands[1:, :, :, :2] == take.hands[:-1, :, :, :2]).all((2, 3))
    for side in range(2):
        runs = np.cumsum(~repeated[:, side])
        frozen = np.bincount(runs)[runs] >= 3
        lost[:, side] |= frozen & np.isin(runs, runs[apart[:, side] > FROZEN_DISTANCE])
    return replace(take, hands=np.where(lost[:, :, None, None], np.nan, take.hands))
