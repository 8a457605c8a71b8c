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
from .recognition import Mapping, is_rigify

OPEN_JAW, WIDEST_GLANCE = 0.4, 0.5  # radians at a weight of 1
SMPLX_SLIDER = 5
_FACIAL = re.compile(r"(brow|eye|jaw|mouth)[a-z]+|exp\d{3}")
_CORRECTIVE = re.compile(r"Pose(\d{3})")
_ARKIT_ENDING = re.compile(
    r"(brow(innerup|outerup|down)|eye(blink|wide|squint|look[a-z]+)|jawopen|mouth[a-z]+)(left|right)?$"
)
# VRoid's and Character Creator's own shapes, for a face without ARKit's.
_ALIASES = {
    "fclbrwsurprised": "browinnerup",
    "fclbrwangry": "browdownleft",
    "fclmtha": "jawopen",
    "fclmthu": "mouthpucker",
}
for _side in ("left", "right"):
    _ALIASES |= {f"fcleyeclose{_side}": f"eyeblink{_side}", f"browdrop{_side}": f"browdown{_side}"}
    _ALIASES |= {f"browraiseouter{_side}": f"browouterup{_side}"}


@cache
def channel_of(shape: str) -> str:
    """In lower case. 'blendShape1.EyeBlink_L' is 'eyeblinkleft'."""
    sided = re.sub(r"[_. ]([LR])$", lambda match: "Left" if match[1] == "L" else "Right", shape)
    plain = re.sub(r"[_ .]", "", sided).lower()
    alias = next((channel for name, channel in _ALIASES.items() if plain.endswith(name)), None)
    return alias or (match[0] if (match := _ARKIT_ENDING.search(plain)) else plain)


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
    rig: bpy.types.Object, mapping: Mapping, motion: Motion, turns: np.ndarray | None
) -> dict[str, np.ndarray]:
    """By data path, (frames, 1). With `turns`, SMPL-X's pose correctives follow them."""
    joints = [own for own in ("jaw", "left_eye_smplhf", "right_eye_smplhf") if _moves_skin(rig, mapping.get(own))]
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
    if asks and not any(_can_raise_brows(keys) for keys in face_keys(rig)):
        return [f"'{rig.name}' has no brow shapes to key, such as ARKit's browInnerUp, so questions will not show."]
    return []


def _can_raise_brows(keys: bpy.types.Key) -> bool:
    driven = {own.data_path for own in keys.animation_data.drivers} if keys.animation_data else set()
    brows = (
        shape for name, shape in shapes_by_channel(keys).items() if name.startswith(("browinnerup", "browouterup"))
    )
    return any(shape.path_from_id("value") not in driven for shape in brows)


def _moves_skin(rig: bpy.types.Object, name: str | None) -> bool:
    """A Rigify control does, through other bones. A bone that only marks a joint does not."""
    if not (bone := rig.data.bones.get(name or "")):
        return False
    names, meshes = {own.name for own in (bone, *bone.children_recursive)}, meshes_of(rig)
    return is_rigify(rig) or any(
        own.parent_bone in names or not names.isdisjoint(own.vertex_groups.keys()) for own in meshes
    )


def _in_place_of_bones(motion: Motion, joints: Container[str]) -> dict[str, np.ndarray]:
    """A bone and a shape move the same vertices, so a shape is keyed only where the bone is lacking."""
    weights = {} if "jaw" in joints else {"jawOpen": motion.rotations[:, JOINT["jaw"], 0] / OPEN_JAW}
    for side, outwards in (("Left", 1), ("Right", -1)):
        if (eye := f"{side.lower()}_eye_smplhf") not in joints:
            down, left = motion.rotations[:, JOINT[eye], :2].T / WIDEST_GLANCE
            glances = {"Down": down, "Up": -down, "Out": left * outwards, "In": -left * outwards}
            weights |= {f"eyeLook{way}{side}": own for way, own in glances.items()}
    return {name: own.clip(0, 1) for name, own in weights.items()}
