"""A Motion's face as the values of a rig's shape keys."""

import re
from collections.abc import Container
from functools import cache

import bpy
import numpy as np

from glos_core.motion.motion import EXPRESSIONS, Motion
from glos_core.motion.skeleton import JOINT
from glos_core.retargeting.body import local_turns

from .finding import meshes_of

OPEN_JAW, WIDEST_GLANCE = 0.4, 0.5  # radians at a weight of 1
SMPLX_SLIDER = 5
_FACIAL = re.compile(r"(brow|eye|jaw|mouth)[a-z]+|exp\d{3}")
_CORRECTIVE = re.compile(r"Pose(\d{3})")
# For a VRoid face without ARKit's shapes.
_VROID = {"Fcl_BRW_Surprised": "browinnerup", "Fcl_BRW_Angry": "browdownleft", "Fcl_MTH_A": "jawopen"}
_VROID |= {"Fcl_MTH_U": "mouthpucker", "Fcl_EYE_Close_L": "eyeblinkleft", "Fcl_EYE_Close_R": "eyeblinkright"}


@cache
def channel_of(shape: str) -> str:
    """In lower case. 'blendShape1.EyeBlink_L' is 'eyeblinkleft'."""
    if vroid := next((channel for name, channel in _VROID.items() if shape.endswith(name)), None):
        return vroid
    sided = re.sub(r"[_. ]([LR])$", lambda match: "Left" if match[1] == "L" else "Right", shape)
    return sided.rpartition(".")[2].replace("_", "").lower()


def is_expression(shape: str) -> bool:
    """Whether signing may move it."""
    return bool(_FACIAL.fullmatch(channel_of(shape)) or _CORRECTIVE.fullmatch(shape))


def face_keys(rig: bpy.types.Object) -> list[bpy.types.Key]:
    """The shape keys of those of the rig's meshes that have a face, and that can be animated in this file."""
    found = dict.fromkeys(mesh.data.shape_keys for mesh in meshes_of(rig))
    return [
        keys for keys in found if keys and not keys.library and any(is_expression(own.name) for own in keys.key_blocks)
    ]


def shapes_by_channel(keys: bpy.types.Key) -> dict[str, bpy.types.ShapeKey]:
    """Where a mesh has both, ARKit's shape is taken and not VRoid's."""
    return {channel_of(own.name): own for own in sorted(keys.key_blocks[1:], key=lambda own: "Fcl_" not in own.name)}


def face_values(
    rig: bpy.types.Object, joints: Container[str], motion: Motion, turns: np.ndarray | None
) -> dict[str, np.ndarray]:
    """By data path, (frames, 1). `joints` have bones. With `turns`, SMPL-X's pose correctives follow them."""
    channels = {name.lower(): own for name, own in (motion.face | _in_place_of_bones(motion, joints)).items()}
    if turns is not None:
        entries = (local_turns(turns)[1:] - np.eye(3)).transpose(0, 2, 3, 1).reshape(-1, len(motion))
        channels |= {f"pose{number:03}": own.round(6) for number, own in enumerate(entries)}
    values = {}
    for keys in face_keys(rig):
        for channel, shape in shapes_by_channel(keys).items():
            if channel in channels:
                values[shape.path_from_id("value")] = channels[channel][:, None]
                if shape.name in EXPRESSIONS or _CORRECTIVE.fullmatch(shape.name):  # or its values would be clipped
                    shape.slider_min = min(shape.slider_min, -SMPLX_SLIDER)
                    shape.slider_max = max(shape.slider_max, SMPLX_SLIDER)
    return values


def face_notes(rig: bpy.types.Object, motion: Motion) -> list[str]:
    """Brows carry grammar, so their loss is reported."""
    asks = any(name.startswith("brow") and weights.any() for name, weights in motion.face.items())
    if asks and not any(own.startswith("brow") for keys in face_keys(rig) for own in shapes_by_channel(keys)):
        return [f"'{rig.name}' has no brow shapes to key, such as ARKit's browInnerUp, so questions will not show."]
    return []


def _in_place_of_bones(motion: Motion, joints: Container[str]) -> dict[str, np.ndarray]:
    """A bone and a shape move the same vertices, so a shape is keyed only where the bone is lacking."""
    weights = {} if "jaw" in joints else {"jawOpen": motion.rotations[:, JOINT["jaw"], 0] / OPEN_JAW}
    for side, outwards in (("Left", 1), ("Right", -1)):
        if (eye := f"{side.lower()}_eye_smplhf") not in joints:
            down, left = motion.rotations[:, JOINT[eye], :2].T / WIDEST_GLANCE
            glances = {"Down": down, "Up": -down, "Out": left * outwards, "In": -left * outwards}
            weights |= {f"eyeLook{way}{side}": own for way, own in glances.items()}
    return {name: own.clip(0, 1) for name, own in weights.items()}
