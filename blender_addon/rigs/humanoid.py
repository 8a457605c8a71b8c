"""A rig as the retargeter sees it: a `Body`, whose world rotations go to and from the rig's bones."""

from dataclasses import replace
from functools import cached_property

import bpy
import numpy as np

from glos_core.motion.motion import Motion
from glos_core.motion.rotations import frame, unit
from glos_core.motion.skeleton import JOINT, JOINTS, PARENTS
from glos_core.pipeline.library_signs.retargeted import with_library_signs_alone
from glos_core.retargeting.body import TIPS, Body, completed_body, rotvecs_to_world, signer_body, world_to_rotvecs
from glos_core.retargeting.retarget import retarget
from glos_core.retargeting.skin import HEAD_JOINTS, TRUNK_JOINTS, signer_with_skin, with_skin

from .mapping import checked_mapping, lowest_bone
from .recognition import smplx_bones
from .surface import Surface, rest_vertices, shown_meshes, surface_of

SNAP = np.cos(np.radians(15))  # a body that lies this nearly along an axis of its armature is taken to lie along it
_measured: dict[int, tuple[object, Body]] = {}  # by rig, as reading a mesh's weights is slow


class Humanoid:
    """A rig that can sign.

    axes: (3, 3), whose columns are the body's left, up and front in the armature's space.
    is_signer: whether it has the built-in signer's joints, and so needs no retargeting.
    """

    def __init__(self, rig: bpy.types.Object) -> None:
        if rig.mode == "EDIT":
            rig.update_from_editmode()
        self.rig, self.mapping = rig, checked_mapping(rig)
        self.is_smplx = bool(smplx_bones(rig))
        heads = {joint: np.array(rig.data.bones[name].head_local) for joint, name in self.mapping.items()}
        left = heads["left_shoulder"] - heads["right_shoulder"]
        up = heads["head"] - np.array(rig.data.bones[lowest_bone(self.mapping)].head_local)
        self.axes = frame(_snapped(left), _snapped(up - (up @ unit(left)) * unit(left)))
        self._joints = {joint: head @ self.axes for joint, head in heads.items()}
        self._skeleton = completed_body(self._joints)
        self.is_signer = self._skeleton.is_like(signer_body())

    @cached_property
    def body(self) -> Body:
        """The rig's joints, fingertips and skin, in the body's axes."""
        if self.is_signer:
            scale = self._skeleton.reach / signer_body().reach
            return Body((signer_body().points - signer_body()["pelvis"]) * scale + self._skeleton["pelvis"])
        mesh_sums = [rest_vertices(mesh, self.rig).sum(0).round(2).tolist() for mesh in shown_meshes(self.rig)]
        state = self.mapping, self._skeleton.points.tolist(), mesh_sums
        if _measured.get(self.rig.session_uid, (None,))[0] != state:
            _measured[self.rig.session_uid] = state, self._measure()
        return _measured[self.rig.session_uid][1]

    def world_rotations_for(self, motion: Motion) -> np.ndarray:
        """Return the world rotations, (55, frames, 3, 3), with which this body performs the motion."""
        if self.is_signer:
            return rotvecs_to_world(motion.rotations)
        return with_library_signs_alone(
            motion, lambda rotations: retarget(rotvecs_to_world(rotations), signer_with_skin(), self.body, motion.fps)
        )

    def motion_rotations(self, world_rotations: np.ndarray, fps: float) -> np.ndarray:
        """Return a Motion's rotations, (frames, 55, 3), for this body's world rotations, (55, frames, 3, 3).

        They are retargeted to the built-in signer, unless the rig is SMPL-X.
        """
        if not self.is_smplx:
            world_rotations = retarget(world_rotations, self.body, signer_with_skin(), fps)
        return world_to_rotvecs(world_rotations)

    def rest_frame(self, bone: str) -> np.ndarray:
        """Return the rotation, (3, 3), from a bone's axes at rest to the body's."""
        return np.asarray(self.axes.T @ np.array(self.rig.data.bones[bone].matrix_local.to_3x3().normalized()))

    def world_rotations_of_poses(self, poses: np.ndarray) -> np.ndarray:
        """Return the world rotations, (55, frames, 3, 3), relative to the pelvis.

        poses: (frames, bones, 4, 4), the mapped bones' matrices in the mapping's order.
        """
        posed = dict(zip(self.mapping, poses[..., :3, :3].swapaxes(0, 1), strict=True))
        rotations: list[np.ndarray] = []
        for joint, parent in zip(JOINTS, PARENTS, strict=True):
            if joint in posed:
                unscaled = posed[joint] / np.linalg.norm(posed[joint], axis=1, keepdims=True)
                rotations.append(self.axes.T @ unscaled @ self.rest_frame(self.mapping[joint]).T)
            elif "_ring" in joint and f"{joint[:-1]}1" not in posed:  # it moves as the middle finger does
                rotations.append(rotations[JOINT[joint.replace("ring", "middle")]])
            else:
                rotations.append(rotations[parent] if rotations else np.tile(np.eye(3), (len(poses), 1, 1)))
        return np.asarray(rotations[0].swapaxes(1, 2) @ np.array(rotations), np.float32)

    def _measure(self) -> Body:
        surface = surface_of(self.rig, self.mapping)
        surface = replace(surface, vertices=surface.vertices @ self.axes)
        tips = {name: tip for name in TIPS if (tip := self._tip(name.removesuffix("_tip"), surface)) is not None}
        return with_skin(
            completed_body(self._joints | tips), surface.corners(HEAD_JOINTS), surface.corners(TRUNK_JOINTS)
        )

    def _tip(self, finger: str, surface: Surface) -> np.ndarray | None:
        """Return where a finger ends, (3,): at the end of its mesh, or else of its bones.

        An end is taken only if it continues the finger at a likely length, as importers invent the tails of bones.
        """
        joints = [f"{finger}{number}" for number in (1, 2, 3) if f"{finger}{number}" in self.mapping]
        if not joints:
            return None
        knuckle, bone = self._joints[joints[-1]], self.rig.data.bones[self.mapping[joints[-1]]]
        middle_phalanx = knuckle - self._joints[joints[-2]]
        bone_ends = (*(child.head_local for child in bone.children), bone.tail_local)
        candidates = [np.array(end) @ self.axes - knuckle for end in bone_ends]
        if len(flesh := surface.vertices[surface.moved_by(joints[-1])] - knuckle) >= 4:
            along = flesh @ unit(flesh.mean(0))
            candidates.insert(0, unit(flesh[along >= 0.7 * along.max()].mean(0)) * 0.95 * along.max())
        for last_phalanx in candidates:
            length_ratio = np.linalg.norm(last_phalanx) / np.linalg.norm(middle_phalanx)
            if unit(last_phalanx) @ unit(middle_phalanx) > 0.6 and 0.4 < length_ratio < (
                1.8 if len(joints) == 3 else 2.5
            ):
                return np.asarray(knuckle + last_phalanx)
        return None


def _snapped(direction: np.ndarray) -> np.ndarray:
    """Return the axis, (3,), that a direction nearly lies along, or else the direction at unit length."""
    direction = unit(direction)
    if np.abs(direction).max() <= SNAP:
        return direction
    return np.where(np.abs(direction) > SNAP, np.sign(direction), 0.0)
