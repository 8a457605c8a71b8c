"""How the trunk and the head go with the hands."""

from collections.abc import Sequence

import numpy as np

from glos_core.motion.skeleton import JOINT, SPINE
from glos_core.notation.geometry import MIRROR

from ..fitting.trunk import HEAD, hand_movement
from .takes import FPS, CapturedTake

RIDGE = 1e-3  # for each frame, so that hands that always move together do not get large, opposed weights


def learn_body(takes: Sequence[CapturedTake]) -> np.ndarray:
    """The weights (12, 6) from `hand_movement` to the turns of the trunk and the head, by ridge regression."""
    movements, turns = _examples(takes)
    penalty = RIDGE * len(movements) * np.eye(movements.shape[1])
    return np.asarray(np.linalg.solve(movements.T @ movements + penalty, movements.T @ turns))


def explained_share(takes: Sequence[CapturedTake]) -> float:
    """How much of the body's variance in every second take is explained by what the others teach."""
    movements, turns = _examples(takes[1::2])
    return float(1 - (turns - movements @ learn_body(takes[::2])).var(0).sum() / turns.var(0).sum())


def _examples(takes: Sequence[CapturedTake]) -> tuple[np.ndarray, np.ndarray]:
    """Movements (frames, 12) and turns (frames, 6). Each take comes mirrored too, so that neither side is favoured."""
    movements, turns = [], []
    for take in takes:
        centres = take.arms.points.mean(2)
        body = np.stack([take.rotations[:, joints].sum(1) for joints in ([JOINT["pelvis"], *SPINE], HEAD)], 1)
        body -= body.mean(0)
        movements += [hand_movement(centres, FPS), hand_movement(centres[:, ::-1] * MIRROR, FPS)]
        turns += [body, -body * MIRROR]
    return np.concatenate(movements), np.concatenate(turns).reshape(-1, 6)
