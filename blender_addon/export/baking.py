"""Turning a rig's sampled poses into the tracks of its stand-in's bones."""

import bpy
import numpy as np
from mathutils import Matrix

from glos_core.export.take import BoneTrack
from glos_core.motion.rotations import continuous, dot, matrix_to_quaternion, rotated

from .sampling import Samples

ROUNDING = 1e-4  # a relative change smaller than this is no movement


def standing_offset(rig: bpy.types.Object, samples: Samples) -> Matrix:
    """Return the move, in the armature's space, that takes the rest pose to where the character stands.

    Blender imports some files with a rest pose that lies far away, and a pose of the top bone that makes up for it.
    That pose carries the feet along. Hips that are lowered onto a chair leave the feet behind, and give no offset.
    """
    bones = [rig.data.bones[name] for name in samples.bones]
    top = max((bone for bone in bones if not bone.parent), key=lambda bone: len(bone.children_recursive), default=None)
    if not top:
        return Matrix.Identity(4)
    top_poses, top_rest = samples.poses[:, samples.bones.index(top.name)], np.array(top.matrix_local)
    heads = samples.poses[0, :, :, 3]  # (bones, 4)
    tolerance = ROUNDING * np.ptp(heads, axis=0).max()
    if np.ptp(top_poses[:, :3, 3], axis=0).max() > tolerance:  # it travels
        return Matrix.Identity(4)
    body = [number for number, bone in enumerate(bones) if bone == top or top in bone.parent_recursive]
    foot = min(body, key=lambda number: (samples.world[0] @ heads[number])[2])
    foot_at_rest = np.array([*bones[foot].head_local, 1])
    foot_carried = top_poses[0] @ np.linalg.inv(top_rest) @ foot_at_rest
    if np.linalg.norm(foot_carried - heads[foot]) + tolerance >= np.linalg.norm(foot_at_rest - heads[foot]):
        return Matrix.Identity(4)
    translation, rotation, _ = Matrix(top_poses[0]).decompose()
    return Matrix.LocRotScale(translation, rotation, None) @ top.matrix_local.inverted()


def bone_tracks(
    rig: bpy.types.Object, copy: bpy.types.Object, bones: list[str], samples: Samples, baked: Matrix, offset: Matrix
) -> dict[str, BoneTrack]:
    """Return the tracks under which the copy's bones deform its meshes as the rig's do.

    The copy's rest pose is the rig's under `baked @ offset`. The travel of the rig's object goes into the top bones.
    """
    travel = np.array(baked) @ np.linalg.inv(np.array(rig.matrix_world)) @ samples.world

    def rest(owner: bpy.types.Object, name: str) -> np.ndarray:
        return np.array(owner.data.bones[name].matrix_local)

    def pose(name: str) -> np.ndarray:
        into_copy = np.linalg.inv(np.array(baked @ offset) @ rest(rig, name)) @ rest(copy, name)
        return np.asarray(travel @ samples.poses[:, samples.bones.index(name)] @ into_copy)

    tracks = {}
    for name in bones:
        parent = copy.data.bones[name].parent
        from_rest = np.linalg.inv(rest(copy, name))
        if parent:
            from_rest = from_rest @ rest(copy, parent.name) @ _inverted(pose(parent.name))
        basis = from_rest @ pose(name)
        location, scale = basis[:, :3, 3], np.linalg.norm(basis[:, :3, :3], axis=1)
        size = np.abs(rest(copy, name)[:3, 3]).max() + copy.data.bones[name].length
        tracks[name] = BoneTrack(
            location if np.abs(location).max() > ROUNDING * size else None,
            continuous(matrix_to_quaternion(basis[:, :3, :3] / scale[:, None].clip(1e-9))).astype(np.float32),
            scale if np.abs(scale - 1).max() > ROUNDING else None,
        )
    return tracks


def _inverted(matrices: np.ndarray) -> np.ndarray:
    """Invert affine matrices, (frames, 4, 4). This is faster than `linalg.inv`, and allows a bone scaled to 0."""
    x, y, z, translation = np.moveaxis(matrices[:, :3], -1, 0)
    rows = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], 1)
    determinant = dot(rows[:, 0], x)[..., None]
    result = matrices.copy()
    result[:, :3, :3] = rows / np.where(determinant, determinant, 1)
    result[:, :3, 3] = -rotated(result[:, :3, :3], translation)
    return result
