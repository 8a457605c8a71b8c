"""Motion capture of single signs, as the manner is learnt from it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core.errors import GlosError
from glos_core.motion.motion import sample
from glos_core.space.arms import Arms

from ..importers.entry import Unusable
from ..importers.index import read_index
from ..importers.mocap import retargeting_mocap
from ..importers.smplx_motion import Conventions
from ..preparing.clips import whole_motion

FPS = 60
UNSETTLED = 0.25  # seconds at a take's start, in which the suit's sensors jump
TREMOR = 1.5  # frames of smoothing
LOWEST_WRIST = 1.05  # metres from the floor, under which a hand is at rest


@dataclass(frozen=True)
class CapturedTake:
    """rotations: (frames, 55, 3), at FPS."""

    gloss: str
    rotations: np.ndarray

    @cached_property
    def arms(self) -> Arms:
        return Arms.of(self.rotations, np.arange(len(self.rotations)))

    @property
    def is_raised(self) -> np.ndarray:
        """(frames, 2), whether each hand is in the signing space."""
        return self.arms.wrists[..., 1] > LOWEST_WRIST


def read_captured(folder: Path) -> list[CapturedTake]:
    """The usable takes of a folder that has an index.csv."""
    takes = []
    with retargeting_mocap(read_index(folder)) as entries:
        for entry in entries:
            with suppress(Unusable):
                motion = whole_motion(entry, Conventions(FPS, None, None))
                frames = np.arange(UNSETTLED * motion.fps, len(motion) - 1, motion.fps / FPS)
                rotations = gaussian_filter1d(sample(motion.rotations, frames), TREMOR, axis=0)
                takes.append(CapturedTake(entry.glosses[0], rotations))
    if not takes:
        raise GlosError(f"No take in {folder} can be read: check its index.csv, and that Blender runs.")
    return takes
