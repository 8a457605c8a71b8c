"""Mending a captured skeleton, once its animation has been sampled, so that it can be retargeted.

The samples are in the armature's space, so they stay true whatever happens to the rest pose's tree and places.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from mathutils import Vector

from glos_core.motion.skeleton import SIDES

from ..export.sampling import Samples
from ..rigs.mapping import loose_thumbs
from ..rigs.names import Mapping


def hang_thumbs_from_hands(rig: bpy.types.Object, mapping: Mapping) -> None:
    """Give the hand a thumb that hangs from the forearm, as where a constraint once made it follow the hand."""
    joints = loose_thumbs(rig, mapping)
    with _editing(rig) as bones:
        for joint in joints:
            thumb = bones[mapping[joint]]
            thumb.use_connect, thumb.parent = False, bones[mapping[joint.replace("thumb1", "wrist")]]


def settle_arms(rig: bpy.types.Object, mapping: Mapping, samples: Samples) -> None:
    """Move each bone below the shoulders to where the animation usually has it on its parent.

    A file with no mesh has no bind pose, and the places that stand in for one may not be those that are played.
    """
    poses = dict(zip(samples.bones, samples.poses.swapaxes(0, 1), strict=True))
    with _editing(rig) as bones:
        for bone in bones:
            bone.use_connect = False
        arms = [bone for side in SIDES for bone in bones[mapping[f"{side}_shoulder"]].children_recursive]
        for bone in sorted(arms, key=lambda bone: len(bone.parent_recursive)):
            on_parent = np.linalg.pinv(poses[bone.parent.name]) @ poses[bone.name]
            move = bone.parent.matrix @ Vector(np.median(on_parent[:, :3, 3], axis=0)) - bone.head
            bone.head, bone.tail = bone.head + move, bone.tail + move


@contextmanager
def _editing(rig: bpy.types.Object) -> Iterator[bpy.types.ArmatureEditBones]:
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        yield rig.data.edit_bones
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")
