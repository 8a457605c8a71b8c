"""A rig's poses straight from its action's curves. That is far quicker than playing each frame."""

from collections.abc import Sequence

import bpy
import numpy as np

from glos_core.motion.rotations import quaternion_to_matrix, rotvec_to_matrix, unit

from ..actions import playing_strips, slot_curves
from ..keys import LINEAR


def follows_curves_alone(rig: bpy.types.Object, shape_keys: Sequence[bpy.types.Key]) -> bool:
    """Tell whether the active actions are all that moves the bones and the shape keys, and the rig stands still."""
    if not all(map(_plays_plainly, (rig, rig.data, *shape_keys))) or rig.constraints:
        return False
    if any(not path.startswith("pose.bones") for path, _ in _Curves(rig, range(0)).by_channel):
        return False
    holder = rig
    while holder := holder.parent:
        if holder.type != "EMPTY" or holder.animation_data or holder.constraints:
            return False
    return all(
        bone.bone.use_inherit_rotation
        and bone.bone.inherit_scale == "FULL"
        and bone.bone.use_local_location
        and not any(constraint.enabled for constraint in bone.constraints)
        for bone in rig.pose.bones
    )


def _plays_plainly(owner: bpy.types.ID) -> bool:
    if not (animation := owner.animation_data):
        return True
    is_blended = animation.action_influence != 1 or animation.action_blend_type != "REPLACE"
    return not (is_blended or animation.use_tweak_mode or animation.drivers or playing_strips(animation))


def read_poses(rig: bpy.types.Object, bones: Sequence[str], frames: range, poses: np.ndarray) -> None:
    """Fill `poses`, (frames, bones, 4, 4), with the bones' matrices in the armature's space."""
    curves, columns = _Curves(rig, frames), {name: column for column, name in enumerate(bones)}
    needed = {
        member.name for name in bones for member in (rig.data.bones[name], *rig.data.bones[name].parent_recursive)
    }

    def visit(bone: bpy.types.PoseBone, from_parent: np.ndarray) -> None:
        """`from_parent` takes the armature's rest pose to the parent's pose."""
        rest = np.array(bone.bone.matrix_local)
        pose = from_parent @ rest.astype(np.float32) @ _basis(bone, curves)
        if bone.name in columns:
            poses[:, columns[bone.name]] = pose
        if children := [child for child in bone.children if child.name in needed]:
            to_children = pose @ np.linalg.inv(rest).astype(np.float32)
            for child in children:
                visit(child, to_children)

    for top in rig.pose.bones:
        if not top.parent and top.name in needed:
            visit(top, np.eye(4, dtype=np.float32))


def read_weights(keys: bpy.types.Key, frames: range, weights: np.ndarray) -> None:
    """Fill `weights`, (frames, shape keys)."""
    curves = _Curves(keys, frames)
    for column, shape in enumerate(keys.key_blocks):
        values = curves.values(shape.path_from_id("value"), [shape.value])
        weights[:, column] = values[:, 0].clip(shape.slider_min, shape.slider_max)


def _basis(bone: bpy.types.PoseBone, curves: "_Curves") -> np.ndarray:
    """Return the bone's movement from its rest pose, (frames or 1, 4, 4)."""

    def values(name: str) -> np.ndarray:
        return curves.values(bone.path_from_id(name), getattr(bone, name))

    if bone.rotation_mode == "QUATERNION":
        rotations = quaternion_to_matrix(unit(values("rotation_quaternion")))
    elif bone.rotation_mode == "AXIS_ANGLE":
        angles, axes = np.hsplit(values("rotation_axis_angle"), [1])
        rotations = rotvec_to_matrix(angles * unit(axes))
    else:
        about_each_axis = rotvec_to_matrix(values("rotation_euler")[:, :, None] * np.eye(3))
        first, second, last = (about_each_axis[:, "XYZ".index(axis)] for axis in bone.rotation_mode)
        rotations = last @ second @ first
    linear = rotations * values("scale")[:, None]
    location = np.zeros((1, 3)) if bone.bone.use_connect else values("location")
    basis = np.zeros((max(len(linear), len(location)), 4, 4), np.float32)
    basis[:, :3, :3], basis[:, :3, 3], basis[:, 3, 3] = linear, location, 1
    return basis


class _Curves:
    """The curves that a rig or a set of shape keys plays."""

    def __init__(self, owner: bpy.types.ID, frames: range) -> None:
        self.frames, animation = np.array(frames), owner.animation_data
        self.by_channel = {
            (curve.data_path, curve.array_index): curve
            for curve in (slot_curves(animation) if animation and animation.action else ())
            if not (curve.mute or curve.is_empty or (curve.group and getattr(curve.group, "mute", False)))
        }

    def values(self, path: str, unkeyed: Sequence[float]) -> np.ndarray:
        """Return a property's values, (frames, components), or (1, components) if it has no curve."""
        curves = [self.by_channel.get((path, index)) for index in range(len(unkeyed))]
        values = np.tile(np.array(unkeyed, np.float32), (len(self.frames) if any(curves) else 1, 1))
        for index, curve in enumerate(curves):
            if curve:
                values[:, index] = self._evaluated(curve)
        return values

    def _evaluated(self, curve: bpy.types.FCurve) -> np.ndarray:
        points = curve.keyframe_points
        interpolations, keys = np.empty(len(points), np.int32), np.empty((len(points), 2), np.float32)
        points.foreach_get("interpolation", interpolations)
        if not points or curve.modifiers or curve.extrapolation != "CONSTANT" or (interpolations != LINEAR).any():
            return np.array([curve.evaluate(frame) for frame in self.frames.tolist()])
        points.foreach_get("co", keys.ravel())
        return np.asarray(np.interp(self.frames, *keys.T))
