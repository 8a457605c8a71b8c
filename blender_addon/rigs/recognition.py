"""Finding which of an armature's bones is which SMPL-X joint."""

from collections.abc import Callable

import bpy

from glos_core.motion.skeleton import JOINTS

from .guessing import guess_bones
from .names import Mapping
from .rigify import rigify_bones


def smplx_bones(rig: bpy.types.Object) -> Mapping | None:
    """Return the mapping of a rig that has all of SMPL-X's joints by name, or None for another rig."""
    bones = rig.data.bones
    # Meshcapade's rig names its eyes without the suffix.
    mapping = {joint: joint if joint in bones else joint.removesuffix("_smplhf") for joint in JOINTS}
    return mapping if all(name in bones for name in mapping.values()) else None


# One function for each kind of rig whose bones have fixed names. Each returns None for a rig of another kind.
RECOGNISERS: tuple[Callable[[bpy.types.Object], Mapping | None], ...] = (smplx_bones, rigify_bones)


def recognise(rig: bpy.types.Object) -> Mapping:
    """Return the bones of a known kind of rig, or else as many as can be guessed."""
    for recogniser in RECOGNISERS:
        if mapping := recogniser(rig):
            return mapping
    return guess_bones(rig)
