"""DTW-JPE: the joint position error between two motions, after dynamic time warping."""

import numpy as np

from glos_core.motion.skeleton import SIDES

from ..kinematics import HAND_POINTS

BODY_POINTS = (
    "spine3",
    "neck",
    "head",
    *(f"{side}_{joint}" for side in SIDES for joint in ("shoulder", "elbow", "wrist")),
)
POINTS = (*HAND_POINTS, *BODY_POINTS)


def dtw_jpe(motion: np.ndarray, reference: np.ndarray) -> dict[str, float]:
    """Return the DTW-JPE in cm of "body", "hands" and "all", for two motions' POINTS (frames, points, 3) in metres.

    It is the mean error of the points, summed along the best alignment and divided by the reference's frames. The
    hands are measured from their wrists, and the rest from the pelvis.
    """

    def parts(points: np.ndarray) -> dict[str, np.ndarray]:
        hands = points[:, : len(HAND_POINTS)].reshape(len(points), 2, 21, 3)
        from_wrists = (hands[:, :, 1:] - hands[:, :, :1]).reshape(len(points), -1, 3)
        return {"body": points[:, len(HAND_POINTS) :], "hands": from_wrists, "all": points}

    reference_parts, errors = parts(reference), {}
    for part, points in parts(motion).items():
        costs = np.linalg.norm(points[:, None] - reference_parts[part], axis=-1).mean(-1)
        errors[part] = 100 * least_path(costs) / len(reference)
    return errors


def least_path(costs: np.ndarray) -> float:
    """Return the least sum of costs (rows, columns) from corner to corner, by steps right, down or both."""
    running = np.cumsum(costs, axis=1, dtype=float)
    totals = running[0]
    for row, cumulative in zip(costs[1:], running[1:], strict=True):
        entering = np.minimum(totals, np.r_[np.inf, totals[:-1]])
        totals = cumulative + np.minimum.accumulate(entering - cumulative + row)
    return float(totals[-1])
