"""The built-in signers' meshes, as tools/build_signer.py stores them.

`Signer("woman", "brown").mesh()` is a mesh to show or export. All signers have the skeleton `signer_skeleton()`.
`signer_mesh()` is the plain reference surface on which signs are fitted and contact is measured. It is never shown.
"""

from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from ..errors import GlosError
from .looks import DEFAULT_SIGNER, DEFAULT_SKIN, FOLDER, SIGNERS, SKINS, Look, looks_of
from .skeleton import DATA


@dataclass(frozen=True)
class SignerMesh:
    """A mesh, in the rest pose and the coordinates of `signer_skeleton()`.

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

    @classmethod
    def load(cls, path: Path) -> "SignerMesh":
        with np.load(path) as stored:
            return cls(*(stored[field.name] for field in fields(cls)))


@dataclass(frozen=True)
class Signer:
    """A built-in signer: one of SIGNERS, which chooses the mesh, in one of SKINS, which chooses only the colours.

    No vertex of its mesh follows more than four joints.
    """

    name: str = DEFAULT_SIGNER
    skin: str = DEFAULT_SKIN

    def __post_init__(self) -> None:
        for what, choice, allowed in (("signer", self.name, SIGNERS), ("skin", self.skin, SKINS)):
            if choice not in allowed:
                raise GlosError(f"There is no {what} {choice!r}: choose one of {', '.join(allowed)}.")

    @property
    def file(self) -> Path:
        """Where the mesh is stored."""
        return FOLDER / f"{self.name}.npz"

    def looks(self) -> dict[str, Look]:
        """Return each material's look, by its name. Blender and exported files call the material 'Signer NAME'."""
        return looks_of(self.name, self.skin)

    def mesh(self) -> SignerMesh:
        mesh, looks = SignerMesh.load(self.file), self.looks()
        return replace(mesh, material_looks=np.array([looks[name] for name in mesh.material_names], np.float32))


def signer_arrays(*names: str) -> list[np.ndarray]:
    """Return these fields of the reference surface's SignerMesh, without unpacking the others."""
    with np.load(DATA / "signer.npz") as stored:
        return [stored[name] for name in names]


def signer_mesh() -> SignerMesh:
    """Return the reference surface. To show a signer, use `Signer.mesh`."""
    return SignerMesh.load(DATA / "signer.npz")
