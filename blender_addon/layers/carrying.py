"""Carrying along with the chest those bones of the upper body that do not descend from it.

An exported Rigify rig has such bones: its arms hang from no other, and only their keyed locations keep them in place.
"""

from collections.abc import Collection

import bpy
import numpy as np

from glos_core.motion.rotations import continuous, dot, matrix_to_quaternion, quaternion_to_matrix, unit

from ..rigs.bones import Values, rotation_values
from ..rigs.humanoid import Humanoid
from ..rotation_modes import bone_quaternions, rotation_path
from .parts import SPINE, trunk_bones


class LooseBones:
    """The loose bones of a take that keys these data paths. `paths` are theirs, and `needed` their carriers'."""

    def __init__(self, humanoid: Humanoid, keyed: Collection[str]) -> None:
        bones, trunk = humanoid.rig.pose.bones, trunk_bones(humanoid)
        spine = [bones[humanoid.mapping[joint]] for joint in SPINE if joint in humanoid.mapping]
        placed = [bone for bone in bones if {bone.path_from_id("location"), rotation_path(bone)} <= set(keyed)]
        self._bones = [
            bone
            for bone in placed
            if spine
            and not rotation_path(bone).startswith(trunk)
            and not any(ancestor == spine[-1] or ancestor in placed for ancestor in bone.parent_recursive)
        ]
        self._chest = spine[-1] if self._bones else None
        self.paths = {path for bone in self._bones for path in _channels(bone)[:2]}
        carriers = {ancestor for bone in self._bones for ancestor in bone.parent_recursive}
        carriers |= {self._chest, *self._chest.parent_recursive} if self._chest else set()
        self.needed = {path for bone in carriers for path in _channels(bone)}

    def carried(self, signed: Values, played: Values) -> Values:
        """Return the values that keep each loose bone where the signing has it beside the chest.

        `signed` has the take's own values, and `played` has those of `needed` as they will play.
        """
        values: Values = {}
        for bone in self._bones:
            beside_chest = np.linalg.inv(_pose(self._chest, signed)) @ _pose(bone, signed)
            basis = np.linalg.inv(_without_basis(bone, played)) @ _pose(self._chest, played) @ beside_chest
            rotations = continuous(matrix_to_quaternion(unit(basis[:, :3, :3].swapaxes(1, 2)).swapaxes(1, 2)))
            before = bone_quaternions(bone, signed[rotation_path(bone)][:1])
            path, components = rotation_values(bone, rotations * np.copysign(1, dot(rotations[:1], before)))
            values |= {path: components, bone.path_from_id("location"): basis[:, :3, 3]}
        return values


def _channels(bone: bpy.types.PoseBone) -> tuple[str, str, str]:
    return bone.path_from_id("location"), rotation_path(bone), bone.path_from_id("scale")


def _pose(bone: bpy.types.PoseBone, values: Values) -> np.ndarray:
    """Return the bone's matrices in the armature's space, (frames or 1, 4, 4). What `values` lacks is at rest."""
    location, rotation, scale = map(values.get, _channels(bone))
    linear = np.eye(3)[None] if rotation is None else quaternion_to_matrix(bone_quaternions(bone, rotation))
    basis = np.tile(np.eye(4), (max(len(linear), 1 if location is None else len(location)), 1, 1))
    basis[:, :3, :3] = linear if scale is None else linear * scale[:, None]
    basis[:, :3, 3] = 0 if location is None or bone.bone.use_connect else location
    return np.asarray(_without_basis(bone, values) @ basis)


def _without_basis(bone: bpy.types.PoseBone, values: Values) -> np.ndarray:
    """Return the matrices, (frames or 1, 4, 4), to which the bone's ancestors alone would move it."""
    rest = np.array(bone.bone.matrix_local)
    if not bone.parent:
        return rest[None]
    return np.asarray(_pose(bone.parent, values) @ np.linalg.inv(np.array(bone.parent.bone.matrix_local)) @ rest)
