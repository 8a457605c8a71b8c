"""An object of the scene as the one whom a rig signs to."""

from contextlib import suppress

import bpy
import numpy as np

from glos_core.errors import GlosError
from glos_core.motion.skeleton import signer_skeleton

from ..placing import clear_spot
from ..signer import SMPLX_TO_BLENDER
from .humanoid import Humanoid
from .mapping import checked_mapping


def viewer_direction(scene: bpy.types.Scene, rig: bpy.types.Object | None, viewer: bpy.types.Object) -> list[float]:
    """Return the direction from the rig's head to the viewer, as the rig's left, up and forward.

    Without a rig, it is from the signer that will be added. A character is looked in the face.
    """
    if viewer == rig:
        raise GlosError("The viewer is the signer itself: choose another object, or none.")
    target = viewer.matrix_world.translation
    if viewer.type == "ARMATURE":
        with suppress(GlosError):  # one that is no humanoid is looked at like any object
            target = viewer.matrix_world @ viewer.pose.bones[checked_mapping(viewer)["head"]].head
    if not rig:
        units = scene.unit_settings
        metres = np.array(target - clear_spot(bpy.context)) * (1 if units.system == "NONE" else units.scale_length)
        return (metres @ SMPLX_TO_BLENDER - signer_skeleton().position("head")).tolist()
    humanoid = Humanoid(rig)
    head = rig.data.bones[humanoid.mapping["head"]].head_local
    return (np.array(rig.matrix_world.inverted_safe() @ target - head) @ humanoid.axes).tolist()
