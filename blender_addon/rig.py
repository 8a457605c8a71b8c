"""Finding the SMPL-X armature to key, and turning SMPL-X rotations into its bones' own."""

import bpy
import numpy as np
from mathutils import Euler, Quaternion

from glos_core.errors import GlosError
from glos_core.motion.skeleton import JOINTS

LAST_KEYED = "glos_last_keyed"  # a scene property: the name of the rig that was keyed last


def bone_name(rig: bpy.types.Object, joint: str) -> str | None:
    """Meshcapade's rig names its eyes without the suffix."""
    return next((name for name in (joint, joint.removesuffix("_smplhf")) if name in rig.data.bones), None)


def missing_joints(rig: bpy.types.Object) -> list[str]:
    return [joint for joint in JOINTS if bone_name(rig, joint) is None]


def find_rig(context: bpy.types.Context) -> bpy.types.Object | None:
    """The selected armature, or that of the selected mesh; failing that the one keyed last, or the only SMPL-X one."""
    objects = context.view_layer.objects
    selected = sorted(objects.selected, key=lambda own: own != objects.active)
    armatures = [own if own.type == "ARMATURE" else own.find_armature() for own in selected]
    if rig := next((armature for armature in armatures if armature), None):
        if missing := missing_joints(rig):
            raise GlosError(
                f"'{rig.name}' is not an SMPL-X armature (it has no bone '{missing[0]}'): select one, or Add Signer."
            )
        return rig
    rigs = [own for own in objects if own.type == "ARMATURE" and not missing_joints(own)]
    if len(rigs) > 1:
        rigs = [rig for rig in rigs if rig.name == context.scene.get(LAST_KEYED)]
        if not rigs:
            raise GlosError("The scene has several SMPL-X armatures: select the one that should sign.")
    return rigs[0] if rigs else None


def meshes_of(rig: bpy.types.Object) -> list[bpy.types.Object]:
    return [own for own in bpy.data.objects if own.type == "MESH" and rig in (own.parent, own.find_armature())]


def bone_channels(rig: bpy.types.Object, rotations: np.ndarray) -> dict[str, tuple[str, np.ndarray]]:
    """SMPL-X rotations (frames, 55, 3) -> for each bone, the property of its rotation mode and values (frames, n)."""
    to_armature = _smplx_axes(rig)
    channels = {}
    for joint, rotvecs in zip(JOINTS, rotations.transpose(1, 0, 2), strict=True):
        bone = rig.pose.bones[bone_name(rig, joint)]
        rotvecs = rotvecs @ to_armature.T @ np.array(bone.bone.matrix_local.to_3x3())
        channels[bone.name] = _in_mode(bone.rotation_mode, continuous_quaternions(rotvecs))
    return channels


def continuous_quaternions(rotvecs: np.ndarray) -> np.ndarray:
    """(frames, 3) -> (frames, 4) as w, x, y, z, each on the same side as the one before it."""
    half = np.linalg.norm(rotvecs, axis=1, keepdims=True) / 2
    quaternions = np.hstack([np.cos(half), rotvecs * np.sinc(half / np.pi) / 2])
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(1) < 0, -1, 1)
    quaternions[1:] *= np.cumprod(flips)[:, None]
    return quaternions


def _in_mode(mode: str, quaternions: np.ndarray) -> tuple[str, np.ndarray]:
    """Changing a bone's mode would break its other actions, so the keys follow the mode."""
    if mode == "QUATERNION":
        return "rotation_quaternion", quaternions
    turns = [Quaternion(row) for row in quaternions.tolist()]
    if mode == "AXIS_ANGLE":
        return "rotation_axis_angle", np.array([(turn.angle, *turn.axis) for turn in turns])
    eulers = [Euler((0, 0, 0), mode)]
    for turn in turns:
        eulers.append(turn.to_euler(mode, eulers[-1]))
    return "rotation_euler", np.array(eulers[1:])


def _smplx_axes(rig: bpy.types.Object) -> np.ndarray:
    """(3, 3) whose columns are the body's left, up and front in the armature's space, which may be Z up or Y up."""

    def nearest_axis(start: str, end: str) -> np.ndarray:
        along = np.array(rig.data.bones[end].head_local - rig.data.bones[start].head_local)
        return np.asarray(np.sign(along) * (np.arange(3) == np.abs(along).argmax()))

    left, up = nearest_axis("right_shoulder", "left_shoulder"), nearest_axis("pelvis", "neck")
    return np.column_stack([left, up, np.cross(left, up)])
