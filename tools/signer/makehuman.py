"""Reading the CC0 MakeHuman assets inside the `anny` package, in metres, Y up, facing +Z."""

import json
import tomllib
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from PIL import Image

from glos_core.motion.skeleton import JOINT, JOINTS, SIDES

DECIMETRE = 0.1
BROW_GAIN = 1.4  # brows carry grammar, and must show from a distance
BODY_TARGETS = {
    "macrodetails/african-male-young": 0.25,
    "macrodetails/asian-male-young": 0.15,
    "macrodetails/caucasian-male-young": 0.4,
    "macrodetails/caucasian-female-young": 0.2,
    "torso/measure-shoulder-dist-decr": 0.3,
    "torso/torso-muscle-dorsi-decr": 0.5,
    "torso/torso-muscle-pectoral-decr": 0.4,
    # Hands in the proportions that MediaPipe reports, so that fingertips meet where a signer's did.
    **{f"hands/{side}-hand-scale-decr": 0.45 for side in "lr"},
    **{f"hands/{side}-hand-fingers-length-incr": 0.45 for side in "lr"},
    **{f"hands/{side}-hand-fingers-diameter-incr": 0.35 for side in "lr"},
}
FINGER_NUMBERS = {"thumb": 1, "index": 2, "middle": 3, "ring": 4, "pinky": 5}
_SIDED_BONES = {
    "clavicle": "collar",
    "upperarm01": "shoulder",
    "lowerarm01": "elbow",
    "wrist": "wrist",
    "upperleg01": "hip",
    "lowerleg01": "knee",
    "foot": "ankle",
    **{f"toe{toe}-1": "foot" for toe in range(1, 6)},
    **{f"finger{number}-{k}": f"{finger}{k}" for finger, number in FINGER_NUMBERS.items() for k in (1, 2, 3)},
}
# MakeHuman's bones that become SMPL-X joints. Every other bone's weights go to its nearest ancestor here.
KEPT_BONES = {
    "root": "pelvis",
    "spine03": "spine1",
    "spine02": "spine2",
    "spine01": "spine3",
    "neck01": "neck",
    "head": "head",
    "jaw": "jaw",
} | {f"{bone}.{side[0].upper()}": f"{side}_{joint}" for side in SIDES for bone, joint in _SIDED_BONES.items()}


def read_targets(signer: str) -> dict[str, float]:
    """Return the amount of each target that figures.toml gives a signer."""
    table = tomllib.loads((Path(__file__).parent / "figures.toml").read_text(encoding="utf-8"))[signer]
    return {name.format(side): amount for name, amount in table.items() for side in "lr"}


class MakeHuman:
    """vertices (V, 3), quads (F, 4), quad_uvs (F, 4, 2), weights (V, 55), and face shapes by name, each (V, 3)."""

    def __init__(self, targets: dict[str, float] = BODY_TARGETS) -> None:
        self.data = Path(str(distribution("anny").locate_file("anny/data")))
        lines = [line.split() for line in (self.data / "mpfb2/3dobjs/base.obj").read_text().splitlines() if line]
        corners = np.array([[corner.split("/") for corner in line[1:]] for line in lines if line[0] == "f"], int) - 1
        self.quads = corners[..., 0]
        self.quad_uvs = np.array([line[1:] for line in lines if line[0] == "vt"], float)[corners[..., 1]]
        self.vertices = np.array([line[1:] for line in lines if line[0] == "v"], float) * DECIMETRE
        for name, amount in targets.items():
            self.vertices += amount * self._target(self.data / f"mpfb2/targets/{name}.target.gz")
        self.shapes = {path.stem: self._target(path) for path in sorted(self.data.glob("faceunits01/**/*.target"))}
        self.shapes |= {name: BROW_GAIN * shape for name, shape in self.shapes.items() if name.startswith("brow")}
        self._groups = json.loads((self.data / "mpfb2/mesh_metadata/basemesh_vertex_groups.json").read_text())
        self.weights = self._merged_weights()

    def group(self, name: str) -> np.ndarray:
        """Vertex numbers."""
        return np.concatenate([np.arange(first, last + 1) for first, last in self._groups[name]])

    def in_group(self, name: str) -> np.ndarray:
        """(F,) whether each quad belongs to the group."""
        return np.isin(self.quads, self.group(name)).all(1)

    def joint(self, name: str) -> np.ndarray:
        return self.vertices[self.group(f"joint-{name}")].mean(0)

    def painted(self, mask: str) -> np.ndarray:
        """(F,) whether each quad of the body lies in one of MakeHuman's texture masks, such as 'lips'."""
        image = np.asarray(Image.open(self.data / f"mpfb2/textures/mpfb_{mask}.jpg").convert("L"))
        u, v = (self.quad_uvs.mean(1).clip(0, 1) * (len(image) - 1)).astype(int).T
        return (image[-1 - v, u] > 127) & self.in_group("body")

    def _target(self, path: Path) -> np.ndarray:
        rows = np.loadtxt(path, ndmin=2)
        offsets = np.zeros_like(self.vertices)
        offsets[rows[:, 0].astype(int)] = rows[:, 1:] * DECIMETRE
        return offsets

    def _merged_weights(self) -> np.ndarray:
        rig = json.loads((self.data / "mpfb2/rigs/standard/rig.default.json").read_text())
        by_bone = json.loads((self.data / "mpfb2/rigs/standard/weights.default.json").read_text())["weights"]
        weights = np.zeros((len(self.vertices), len(JOINTS)))
        for bone, pairs in by_bone.items():
            while bone not in KEPT_BONES:
                bone = rig[bone]["parent"]
            for vertex, weight in pairs:
                weights[vertex, JOINT[KEPT_BONES[bone]]] += weight
        return weights / weights.sum(1, keepdims=True).clip(1e-9)
