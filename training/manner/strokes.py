"""Finding the straight strokes in a hand's movement, and how they ease and overshoot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.signal import find_peaks

from glos_core.errors import GlosError
from glos_core.notation.geometry import eased
from glos_core.notation.manner import Overshoot, easing_terms

from .takes import FPS

PROGRESS = np.linspace(0, 1, 21)
FRAMES_AFTER = 13  # in which a hand may settle
# As shares of a stroke's top speed: its speed along its way at its ends, and the most in any direction in a hold.
STOPPED, HELD = 0.04, 0.25
LEAST_STRAIGHTNESS = 0.9  # the distance between its ends, as a share of its path
SETTLED = 0.9  # of the way back from an overshoot


@dataclass(frozen=True)
class CapturedStroke:
    """Shares of a stroke's way: `during` it at each PROGRESS, and in the FRAMES_AFTER if a hold follows it."""

    during: np.ndarray
    after: np.ndarray | None


def find_strokes(path: np.ndarray, is_raised: np.ndarray, smallest: float) -> Iterator[CapturedStroke]:
    """The strokes from rest to rest along a path (frames, n), in the signing space and at least `smallest` long."""
    velocities = np.gradient(path, axis=0)
    speeds = np.linalg.norm(velocities, axis=1)
    for peak in find_peaks(speeds, prominence=4 * smallest / FPS)[0]:
        stops = np.flatnonzero(velocities @ velocities[peak] < STOPPED * speeds[peak] ** 2)
        start, end = stops[stops < peak].max(initial=0), stops[stops > peak].min(initial=len(path))
        if end + FRAMES_AFTER > len(path) or not is_raised[[start, end]].all():
            continue
        way = path[end] - path[start]
        is_straight = np.linalg.norm(way) >= max(smallest, LEAST_STRAIGHTNESS * speeds[start:end].sum())
        if is_straight and speeds[[start, end]].max() < HELD * speeds[peak]:
            shares, after = (path - path[start]) @ way / (way @ way), slice(end, end + FRAMES_AFTER)
            during = np.interp(start + PROGRESS * (end - start), np.arange(len(path)), shares)
            yield CapturedStroke(during, shares[after] if speeds[after].max() < HELD * speeds[peak] else None)


def learn_easing(strokes: Sequence[CapturedStroke]) -> np.ndarray:
    """The weights (2,) of `easing_terms` that give the median stroke."""
    departures = _median([stroke.during for stroke in strokes]) - eased(PROGRESS)
    return np.asarray(np.linalg.lstsq(easing_terms(PROGRESS), departures, rcond=None)[0])


def learn_overshoot(strokes: Sequence[CapturedStroke]) -> Overshoot:
    """How far the median held stroke comes back from its furthest point, and how soon."""
    retreats = 1 - _median([stroke.after for stroke in strokes if stroke.after is not None])
    frames = int(np.argmax(retreats >= SETTLED * retreats.max()))
    return Overshoot(round(float(retreats.max()), 4), round(max(frames, 1) / FPS, 3))


def _median(shares: Sequence[np.ndarray]) -> np.ndarray:
    if not shares:
        raise GlosError("No take has a straight stroke that ends in a hold: give more takes.")
    return np.asarray(np.median(shares, axis=0))
