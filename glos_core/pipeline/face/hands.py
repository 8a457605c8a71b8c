"""Where the hands are, as far as the head and the trunk need to know."""

import numpy as np

from ...motion.motion import Motion
from ...motion.rotations import rotvec_to_matrix
from ...motion.skeleton import JOINT, SIDES, signer_skeleton
from .curves import smoothed, smoothstep

FRAMES_AT_ONCE = 4096  # so that the memory for working stays flat
HEAD_CENTRE = np.array([0, 1.6, 0.06])
# Metres from the head's centre to a hand's middle knuckle. Within the first, some part of the hand may touch the head.
TOUCHING, CLEAR = 0.23, 0.3
YIELD_SECONDS = 0.3  # over which the head gives up its own motion, before a hand arrives


def knuckles_from_head(motion: Motion) -> np.ndarray:
    """Return each hand's middle knuckle, (2, frames, 3), from the head's centre and in the chest's axes."""
    skeleton = signer_skeleton()
    blocks = []
    for start in range(0, len(motion), FRAMES_AT_ONCE):
        rotations = motion.rotations[start : start + FRAMES_AT_ONCE]
        arms = [
            _carried(
                rotations,
                [f"{side}_{joint}" for joint in ("wrist", "elbow", "shoulder", "collar")],
                skeleton.position(f"{side}_middle1"),
            )
            for side in SIDES
        ]
        blocks.append(np.stack(arms) - _carried(rotations, ["head", "neck"], HEAD_CENTRE))
    return np.concatenate(blocks, 1)


def nearness_to_head(knuckles: np.ndarray, fps: float) -> np.ndarray:
    """A smooth weight, (frames,), that is 1 wherever a hand may touch the head, and 0 while both are clear of it."""
    nearness = smoothstep((CLEAR - np.linalg.norm(knuckles, axis=-1).min(0)) / (CLEAR - TOUCHING))
    widened = nearness.copy()
    for shift in range(1, round(YIELD_SECONDS * fps / 2) + 1):
        np.maximum(widened[shift:], nearness[:-shift], out=widened[shift:])
        np.maximum(widened[:-shift], nearness[shift:], out=widened[:-shift])
    return smoothed(widened, YIELD_SECONDS, fps)


def _carried(rotations: np.ndarray, chain: list[str], point: np.ndarray) -> np.ndarray:
    """Where the joints of `chain`, from the outermost, take a point of the zero pose, (3,). Returns (frames, 3)."""
    matrices = rotvec_to_matrix(rotations[:, [JOINT[name] for name in chain]].swapaxes(0, 1))
    for name, matrix in zip(chain, matrices, strict=True):
        pivot = signer_skeleton().position(name)
        point = pivot + (matrix @ (point - pivot)[..., None])[..., 0]
    return point
