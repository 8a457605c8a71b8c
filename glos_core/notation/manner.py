"""How a person moves, as far as a description does not say. `glos_training.manner` learns it from motion capture."""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from .geometry import eased
from .tables import TABLES

MANNER_FILE = "manner.json"


@dataclass(frozen=True)
class Overshoot:
    """share: of a stroke's size, by which it passes its end. settling: the seconds in which it comes back."""

    share: float
    settling: float

    def shares(self, seconds: np.ndarray, stroke_seconds: float) -> np.ndarray:
        """How far beyond the plain stroke it is, at `seconds` (n,) after that stroke's end."""
        return self.share * (eased(1 + 2 * seconds / stroke_seconds) - eased(seconds / self.settling))


@dataclass(frozen=True)
class Manner:
    """easing: (2,), the weights of `easing_terms`. travel, turn: how a hand overshoots its place, and its facing.

    wrist: (3, 3), the 10th, 50th and 90th percentiles of its twist, bend and tilt, in degrees.
    elbow_side: metres from the midline. riding: the share of its forearm's swing by which a hand turns.
    body: (12, 6). From both hands' places and velocities to the trunk's and the head's turns, in radians.
    """

    easing: np.ndarray
    travel: Overshoot
    turn: Overshoot
    wrist: np.ndarray
    elbow_side: float
    riding: float
    body: np.ndarray

    def eased(self, progress: np.ndarray) -> np.ndarray:
        """The share of a stroke's way (n,) that is covered at each share of its time."""
        return np.asarray(eased(progress) + easing_terms(progress) @ self.easing)


def easing_terms(progress: np.ndarray) -> np.ndarray:
    """(n, 2): two departures from the minimum-jerk curve, an earlier peak of speed and a sharper one."""
    bell = (progress * (1 - progress)) ** 2
    return np.stack([bell, bell * (2 * progress - 1)], -1)


@cache
def manner() -> Manner:
    learnt = json.loads((TABLES / MANNER_FILE).read_bytes())
    learnt |= {name: Overshoot(**learnt[name]) for name in ("travel", "turn")}
    learnt |= {name: np.array(value) for name, value in learnt.items() if isinstance(value, list)}
    return Manner(**learnt)
