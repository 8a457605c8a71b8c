"""The built-in signer's mesh, as tools/build_signer.py stores it."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from .skeleton import DATA


@dataclass(frozen=True)
class SignerMesh:
    """The mesh, in the rest pose and the coordinates of `signer_skeleton()`.

    vertices: (V, 3). quads: (F, 4) vertex numbers. quad_materials: (F,) material numbers.
    material_names: (M,). material_looks: (M, 4), linear RGB and roughness.
    weights: (V, 55). shape_names: (52,), ARKit's. shapes: (52, V, 3) offsets.
    """

    vertices: np.ndarray
    quads: np.ndarray
    quad_materials: np.ndarray
    material_names: np.ndarray
    material_looks: np.ndarray
    weights: np.ndarray
    shape_names: np.ndarray
    shapes: np.ndarray

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **vars(self))


def signer_arrays(*names: str) -> list[np.ndarray]:
    """Return these of SignerMesh's fields, without unpacking the others."""
    with np.load(DATA / "signer.npz") as stored:
        return [stored[name] for name in names]


def signer_mesh() -> SignerMesh:
    return SignerMesh(*signer_arrays(*(field.name for field in fields(SignerMesh))))
