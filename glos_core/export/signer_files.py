"""The built-in signers as FBX and GLB, without Blender.

tools/export_signers.py has had Blender export each of them at rest. Here they get their colours and their takes.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..motion.looks import FOLDER as SIGNERS_FOLDER
from ..motion.motion import Motion
from ..motion.rotations import continuous, rotvec_to_quaternion
from ..motion.signer import Signer
from ..motion.skeleton import JOINTS
from .delivery import Delivery
from .fbx_animation import write_fbx
from .fbx_document import FbxDocument, change_property, name_of
from .glb_animation import add_takes
from .gltf_document import GltfDocument
from .take import BoneTrack, Take

FOLDER = SIGNERS_FOLDER / "exported"
RIG = "rig.json"  # each bone's axes at rest, (3, 3) in the body's, and each mesh's morphs
MATERIAL_PREFIX = "Signer "
FBX_COLOURS = ("DiffuseColor", "SpecularColor", "ReflectionColor")  # Blender writes the base colour as each


def character_name(signer: str, suffix: str, delivery: Delivery) -> str:
    """Return the name of the file that holds the character. Those without the meshes serve every signer."""
    contents = signer
    if delivery.animation_only:
        contents = "face" if delivery.face_curves else "bones"
    return f"{contents}-{delivery.engine}.fbx" if suffix == ".fbx" else f"{contents}.glb"


def write_signer(path: Path, motions: Mapping[str, Motion], signer: Signer, delivery: Delivery) -> None:
    """Write an FBX or a GLB, by `path`'s suffix, with a take for each of the named motions."""
    if path.suffix.lower() == ".glb":
        signer_glb(motions, signer, delivery).write_glb(path)
        return
    document, colours = FbxDocument(FOLDER / character_name(signer.name, ".fbx", delivery)), _colours(signer)
    for material in document.find("Material"):
        for name in FBX_COLOURS:
            change_property(material, name, *colours[name_of(material)])
    write_fbx(document, _takes(motions, delivery), path)


def signer_glb(
    motions: Mapping[str, Motion], signer: Signer | None = None, delivery: Delivery | None = None
) -> GltfDocument:
    """Return the signer with an animation for each of the named motions, if any. `glb_bytes` gives the file."""
    signer, delivery = signer or Signer(), delivery or Delivery()
    document, colours = GltfDocument.read(FOLDER / character_name(signer.name, ".glb", delivery)), _colours(signer)
    for material in document.content.get("materials", ()):
        material["pbrMetallicRoughness"]["baseColorFactor"] = [*colours[material["name"]], 1]
    if motions:
        add_takes(document, _takes(motions, delivery))
    return document


def signer_take(name: str, motion: Motion, face_curves: bool = True) -> Take:
    """Return a motion as the signers' bones and morphs play it. They have SMPL-X's joints, with axes of their own."""
    bones = {}
    for number, joint in enumerate(JOINTS):
        in_bone_axes = motion.rotations[:, number] @ np.array(_rig()["axes"][joint], np.float32)
        bones[joint] = BoneTrack(None, continuous(rotvec_to_quaternion(in_bone_axes)).astype(np.float32), None)
    face = {shape: weights.clip(0, 1) for shape, weights in motion.face.items() if face_curves and weights.any()}
    shapes = {
        mesh: {shape: face[shape] for shape in names if shape in face} for mesh, names in _rig()["morphs"].items()
    }
    return Take(name, motion.fps, bones, shapes, motion.signs)


def _takes(motions: Mapping[str, Motion], delivery: Delivery) -> list[Take]:
    return [signer_take(name, motion, delivery.face_curves) for name, motion in motions.items()]


def _colours(signer: Signer) -> dict[str, tuple[float, ...]]:
    return {MATERIAL_PREFIX + name: (look.red, look.green, look.blue) for name, look in signer.looks().items()}


@cache
def _rig() -> dict[str, Any]:
    return dict(json.loads((FOLDER / RIG).read_bytes()))
