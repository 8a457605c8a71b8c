"""The 128 points of MediaPipe's face mesh that outline the face, the brows, the eyes and the lips."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..motion.skeleton import DATA
from ..retargeting.body import Body

FILE = DATA / "face_contours.npz"


@dataclass(frozen=True)
class FaceContours:
    """The points as they lie on the built-in signer's skin. tools/build_face_contours.py finds them.

    numbers: (128,), each point's number in the face mesh, ascending. lines: (L, 2), places in `numbers`.
    rest: (128, 3), in metres from between the eyes. jaw_weights: (128,), how far each follows the jaw and not the head.
    shape_names: (52,), ARKit's. shapes: (52, 128, 3), how far each shape moves each point.
    """

    numbers: np.ndarray
    lines: np.ndarray
    rest: np.ndarray
    jaw_weights: np.ndarray
    shape_names: np.ndarray
    shapes: np.ndarray

    def shaped(self, face: Mapping[str, np.ndarray], frames: int) -> np.ndarray:
        """Move the points by the shapes in `face`, whose weights are each (frames,). Returns (frames, 128, 3)."""
        names = self.shape_names.tolist()
        used = [number for number, name in enumerate(names) if name in face]
        weights = np.array([face[names[number]] for number in used], np.float32).reshape(len(used), frames)
        return np.asarray(self.rest + np.tensordot(weights.T, self.shapes[used], 1))


@cache
def face_contours() -> FaceContours:
    with np.load(FILE) as stored:
        return FaceContours(**stored)


def between_the_eyes(body: Body) -> np.ndarray:
    return (body["left_eye_smplhf"] + body["right_eye_smplhf"]) / 2
