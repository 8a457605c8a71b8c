"""A Motion's face as the values of a rig's shape keys."""

import re
from collections.abc import Container
from functools import cache

import bpy
import numpy as np

from glos_core.motion.motion import EXPRESSIONS, Motion
from glos_core.motion.skeleton import JOINT, OPEN_JAW
from glos_core.retargeting.body import world_to_local

from .finding import meshes_of
from .names import Mapping, table
from .rigify import is_rigify

WIDEST_GLANCE = 0.5  # radians at a weight of 1
SMPLX_SLIDER = 5  # how far SMPL-X's weights reach to either side of 0
FACE_JOINTS = ("jaw", "left_eye_smplhf", "right_eye_smplhf")
LISTED_SHAPES = "glos_shapes"  # a property of shape keys: the shape for each channel, as their file listed them
_FACIAL = re.compile(r"(brow|eye|jaw|mouth)[a-z]+|exp\d{3}")
_CORRECTIVE = re.compile(r"Pose(\d{3})")
_ARKIT_ENDING = re.compile(
    r"(brow(innerup|outerup|down)|eye(blink|wide|squint|look[a-z]+)|jawopen|mouth[a-z]+)(left|right)?$"
)


@cache
def channel_of(shape: str) -> str:
    """Return the face channel that a shape key serves, in lower case: 'blendShape1.EyeBlink_L' gives 'eyeblinkleft'."""
    sided = re.sub(r"[_. ]([LR])$", lambda match: "Left" if match[1] == "L" else "Right", shape)
    plain = re.sub(r"[_ .]", "", sided).lower()
    alias = next((channel for name, channel in table("face_shapes").items() if plain.endswith(name)), None)
    return alias or (match[0] if (match := _ARKIT_ENDING.search(plain)) else plain)


def is_expression(shape: str) -> bool:
    """Tell whether signing may move a shape key. The others give the character its build."""
    return bool(_FACIAL.fullmatch(channel_of(shape)) or _CORRECTIVE.fullmatch(shape))


def face_keys(rig: bpy.types.Object) -> list[bpy.types.Key]:
    """Return the shape keys of those of the rig's meshes that have a face, and that can be animated in this file."""
    editable = dict.fromkeys(keys for mesh in meshes_of(rig) if (keys := mesh.data.shape_keys) and not keys.library)
    return [
        keys
        for keys in editable
        if LISTED_SHAPES in keys or any(is_expression(shape.name) for shape in keys.key_blocks)
    ]


def shapes_by_channel(keys: bpy.types.Key) -> dict[str, bpy.types.ShapeKey]:
    """Return the shape key for each channel. Where a mesh has both, ARKit's shape is taken and not VRoid's.

    A shape whose name tells nothing serves the channel for which its file lists it.
    """
    vroid_first = sorted(keys.key_blocks[1:], key=lambda shape: "Fcl_" not in shape.name)
    named = {channel_of(shape.name): shape for shape in vroid_first}
    taken = {shape.name for channel, shape in named.items() if is_expression(channel)}
    listed = keys.get(LISTED_SHAPES, {}).items()
    return {
        channel: keys.key_blocks[name] for channel, name in listed if name in keys.key_blocks and name not in taken
    } | named


def face_values(
    rig: bpy.types.Object, mapping: Mapping, motion: Motion, world_rotations: np.ndarray | None
) -> dict[str, np.ndarray]:
    """Return the shape keys' values, (frames, 1), by data path.

    With `world_rotations`, (55, frames, 3, 3), SMPL-X's pose correctives are among them.
    """
    boned_joints = [joint for joint in FACE_JOINTS if moves_skin(rig, mapping.get(joint))]
    face = motion.face | _in_place_of_bones(motion, boned_joints)
    channels = {name.lower(): weights for name, weights in face.items()}
    if world_rotations is not None:
        correctives = (world_to_local(world_rotations)[1:] - np.eye(3)).transpose(0, 2, 3, 1).reshape(-1, len(motion))
        channels |= {f"pose{number:03}": weights.round(6) for number, weights in enumerate(correctives)}
    values = {}
    for keys in face_keys(rig):
        for channel, shape in shapes_by_channel(keys).items():
            if channel in channels:
                values[shape.path_from_id("value")] = channels[channel][:, None]
                if shape.name in EXPRESSIONS or _CORRECTIVE.fullmatch(shape.name):  # or its values would be clipped
                    shape.slider_min = min(shape.slider_min, -SMPLX_SLIDER)
                    shape.slider_max = max(shape.slider_max, SMPLX_SLIDER)
    return values


def face_notes(rig: bpy.types.Object, motion: Motion, has_brow_bones: bool) -> list[str]:
    """Return a note if the motion moves brows that the rig lacks, as brows carry grammar."""
    moves_brows = any(name.startswith("brow") and weights.any() for name, weights in motion.face.items())
    if moves_brows and not has_brow_bones and not any(_can_raise_brows(keys) for keys in face_keys(rig)):
        return [f"'{rig.name}' has no brow shapes to key, such as ARKit's browInnerUp, so questions will not show."]
    return []


def _can_raise_brows(keys: bpy.types.Key) -> bool:
    driven = {driver.data_path for driver in keys.animation_data.drivers} if keys.animation_data else set()
    brows = (
        shape for name, shape in shapes_by_channel(keys).items() if name.startswith(("browinnerup", "browouterup"))
    )
    return any(shape.path_from_id("value") not in driven for shape in brows)


def moves_skin(rig: bpy.types.Object, name: str | None) -> bool:
    """Tell whether a bone moves any mesh. A Rigify control does, through other bones."""
    if not (bone := rig.data.bones.get(name or "")):
        return False
    names = {member.name for member in (bone, *bone.children_recursive)}
    return is_rigify(rig) or any(
        mesh.parent_bone in names or not names.isdisjoint(mesh.vertex_groups.keys()) for mesh in meshes_of(rig)
    )


def _in_place_of_bones(motion: Motion, boned_joints: Container[str]) -> dict[str, np.ndarray]:
    """Return ARKit weights, (frames,), for the jaw and the eyes where no bone moves them."""
    face = {} if "jaw" in boned_joints else {"jawOpen": motion.rotations[:, JOINT["jaw"], 0] / OPEN_JAW}
    for side, outwards in (("Left", 1), ("Right", -1)):
        if (eye := f"{side.lower()}_eye_smplhf") not in boned_joints:
            down, left = motion.rotations[:, JOINT[eye], :2].T / WIDEST_GLANCE
            glances = {"Down": down, "Up": -down, "Out": left * outwards, "In": -left * outwards}
            face |= {f"eyeLook{direction}{side}": weights for direction, weights in glances.items()}
    return {name: weights.clip(0, 1) for name, weights in face.items()}
