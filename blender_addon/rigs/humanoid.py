"""A rig as the retargeter sees it: a `Body`, whose turns go to and from the rig's bones."""

from dataclasses import replace
from functools import cached_property

import bpy
import numpy as np

from glos_core.motion.motion import Motion
from glos_core.motion.rotations import frame, unit
from glos_core.motion.skeleton import JOINTS, PARENTS
from glos_core.retargeting.body import TIPS, Body, completed_body, rotations_to_turns, signer_body, turns_to_rotations
from glos_core.retargeting.retarget import retarget
from glos_core.retargeting.skin import HEAD_JOINTS, TRUNK_JOINTS, signer_with_skin, with_skin

from .mapping import checked_mapping
from .recognition import smplx_bones
from .surface import Surface, rest_vertices, shown_meshes, surface_of

SNAP = np.cos(np.radians(15))  # a body that nearly lies along an axis of its armature is taken to
_measured: dict[int, tuple[object, Body]] = {}  # by rig; reading a mesh's weights is slow


class Humanoid:
    """axes: (3, 3), whose columns are the body's left, up and front in the armature's space."""

    def __init__(self, rig: bpy.types.Object) -> None:
        if rig.mode == "EDIT":
            rig.update_from_editmode()
        self.rig, self.mapping = rig, checked_mapping(rig)
        self.is_smplx = bool(smplx_bones(rig.data.bones))
        heads = {joint: np.array(rig.data.bones[name].head_local) for joint, name in self.mapping.items()}
        lowest = next(heads[own] for own in ("pelvis", "spine1", "spine2", "spine3", "left_wrist") if own in heads)
        left, up = heads["left_shoulder"] - heads["right_shoulder"], heads["head"] - lowest
        self.axes = frame(_snapped(left), _snapped(up - (up @ unit(left)) * unit(left)))
        self._joints = {joint: head @ self.axes for joint, head in heads.items()}
        self._bare = completed_body(self._joints)
        self.is_signer = self._bare.is_like(signer_body())

    @cached_property
    def body(self) -> Body:
        if self.is_signer:
            scale = self._bare.reach / signer_body().reach
            return Body((signer_body().points - signer_body()["pelvis"]) * scale + self._bare["pelvis"])
        shapes = [rest_vertices(mesh, self.rig).sum(0).round(2).tolist() for mesh in shown_meshes(self.rig)]
        state = self.mapping, self._bare.points.tolist(), shapes
        if _measured.get(self.rig.session_uid, (None,))[0] != state:
            _measured[self.rig.session_uid] = state, self._measure()
        return _measured[self.rig.session_uid][1]

    def turns_for(self, motion: Motion) -> np.ndarray:
        """(55, frames, 3, 3), as `Body.posed` takes them."""
        turns = rotations_to_turns(motion.rotations)
        return turns if self.is_signer else retarget(turns, signer_with_skin(), self.body, motion.fps)

    def rotations_for(self, turns: np.ndarray, fps: float) -> np.ndarray:
        """The other way: a Motion's rotations. Those of an SMPL-X rig are its own."""
        return turns_to_rotations(turns if self.is_smplx else retarget(turns, self.body, signer_with_skin(), fps))

    def rest_frame(self, bone: str) -> np.ndarray:
        """(3, 3): from a bone's space to the body's."""
        return np.asarray(self.axes.T @ np.array(self.rig.data.bones[bone].matrix_local.to_3x3().normalized()))

    def turns_of(self, poses: np.ndarray) -> np.ndarray:
        """From the mapped bones' pose matrices, (frames, bones, 4, 4), in the mapping's order. The pelvis is still."""
        posed = dict(zip(self.mapping, poses[..., :3, :3].swapaxes(0, 1), strict=True))
        turns: list[np.ndarray] = []
        for joint, parent in zip(JOINTS, PARENTS, strict=True):
            if joint in posed:
                unscaled = posed[joint] / np.linalg.norm(posed[joint], axis=1, keepdims=True)
                turns.append(self.axes.T @ unscaled @ self.rest_frame(self.mapping[joint]).T)
            else:
                turns.append(turns[parent] if turns else np.tile(np.eye(3), (len(poses), 1, 1)))
        return np.asarray(turns[0].swapaxes(1, 2) @ np.array(turns), np.float32)

    def _measure(self) -> Body:
        surface = surface_of(self.rig, self.mapping)
        surface = replace(surface, vertices=surface.vertices @ self.axes)
        tips = {name: tip for name in TIPS if (tip := self._tip(name.removesuffix("_tip"), surface)) is not None}
        return with_skin(
            completed_body(self._joints | tips), surface.corners(HEAD_JOINTS), surface.corners(TRUNK_JOINTS)
        )

    def _tip(self, finger: str, surface: Surface) -> np.ndarray | None:
        """Where the mesh ends; or else the bones, as far as they are believable, since importers invent tails."""
        if f"{finger}3" not in self.mapping:
            return None
        start, bone = self._joints[f"{finger}3"], self.rig.data.bones[self.mapping[f"{finger}3"]]
        before = start - self._joints[f"{finger}2"]
        ends = [
            np.array(own) @ self.axes - start for own in (*(own.head_local for own in bone.children), bone.tail_local)
        ]
        if len(flesh := surface.vertices[surface.moved_by(f"{finger}3")] - start) >= 4:
            along = flesh @ unit(flesh.mean(0))
            ends.insert(0, unit(flesh[along >= 0.7 * along.max()].mean(0)) * 0.95 * along.max())
        size = np.linalg.norm(before)
        return next(
            (start + own for own in ends if unit(own) @ unit(before) > 0.6 and 0.4 < np.linalg.norm(own) / size < 1.8),
            None,
        )


def _snapped(direction: np.ndarray) -> np.ndarray:
    direction = unit(direction)
    return np.asarray(np.sign(direction) * (np.abs(direction) > SNAP) if np.abs(direction).max() > SNAP else direction)
