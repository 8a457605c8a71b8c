"""A signer's mesh and its frames, as compact JSON. data/pages/unpacking.js reads them back."""

import base64
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..motion.motion import Motion
from ..motion.provenance import Credit
from ..motion.signer import SignerMesh
from ..motion.skeleton import JOINTS, PARENTS, signer_skeleton

METRES_A_STEP = 5e-5
FEATURE_STEP = 1 / 512  # of a radian, or of a face shape's weight. It moves a fingertip by about a millimetre
JOINTS_A_VERTEX = 4
WEIGHT_STEPS = 1024


def packed(values: np.ndarray, step: float = 1) -> dict[str, Any]:
    """A table, (rows, columns), rounded to multiples of `step` and compressed.

    Each column is stored as the differences between its rows, folded so that small ones of either sign have small
    codes. The codes' low bytes all come first and then their higher ones, as that compresses best.
    """
    differences = np.diff(np.rint(values.T / step).astype(np.int32), prepend=np.int32(0))
    codes = ((differences << 1) ^ (differences >> 31)).ravel()
    byte_count = max(1, (int(codes.max(initial=0)).bit_length() + 7) // 8)
    planes = b"".join((codes >> 8 * plane).astype(np.uint8).tobytes() for plane in range(byte_count))
    rows, columns = values.shape
    return {"rows": rows, "columns": columns, "step": step, "codes": base64.b64encode(zlib.compress(planes)).decode()}


def packed_signer(mesh: SignerMesh, face_channels: Sequence[str]) -> dict[str, Any]:
    """The mesh and its skeleton, with a shape for each of `face_channels`. One that the mesh lacks moves nothing."""
    by_material = np.argsort(mesh.quad_materials, kind="stable")
    joints = np.argsort(-mesh.weights, axis=1, kind="stable")[:, :JOINTS_A_VERTEX]
    offsets_by_name = dict(zip(mesh.shape_names.tolist(), mesh.shapes, strict=True))
    shapes = []
    for name in face_channels:
        offsets = offsets_by_name.get(name, np.zeros((0, 3)))
        moved = np.flatnonzero(np.abs(offsets).max(1) > METRES_A_STEP / 2)
        shapes.append({"vertices": packed(moved[:, None]), "offsets": packed(offsets[moved], METRES_A_STEP)})
    quad_counts = np.bincount(mesh.quad_materials, minlength=len(mesh.material_names))
    return {
        "jointNames": JOINTS,
        "parents": PARENTS,
        "joints": signer_skeleton().joints.round(5).tolist(),
        "vertices": packed(mesh.vertices, METRES_A_STEP),
        "quads": packed(mesh.quads[by_material]),
        "vertexJoints": packed(joints),
        "vertexWeights": packed(np.take_along_axis(mesh.weights, joints, 1), 1 / WEIGHT_STEPS),
        "materials": [
            {"look": look, "quads": count}
            for look, count in zip(
                mesh.material_looks.astype(float).round(4).tolist(), quad_counts.tolist(), strict=True
            )
        ],
        "shapes": shapes,
    }


class Footage:
    """All the frames that a page can play, end to end."""

    def __init__(self) -> None:
        self._motions: list[Motion] = []
        self._frame_count = 0

    def add(self, motion: Motion) -> int:
        """Add a motion, and return the number of its first frame."""
        self._motions.append(motion)
        self._frame_count += len(motion)
        return self._frame_count - len(motion)

    @property
    def credits(self) -> list[Credit]:
        """The models that its motions come from."""
        return [credit for motion in self._motions for credit in motion.provenance.credits]

    def packed_with(self, mesh: SignerMesh) -> dict[str, Any]:
        """The frames, each a row of `Motion.features()`, and the signer who plays them."""
        used = (name for motion in self._motions for name, weights in motion.face.items() if weights.any())
        face_channels = list(dict.fromkeys(used))
        features = np.concatenate([motion.with_channels(face_channels).features() for motion in self._motions])
        return {
            "fps": self._motions[0].fps,
            "frames": packed(np.nan_to_num(features, copy=False), FEATURE_STEP),
            "signer": packed_signer(mesh, face_channels),
        }
