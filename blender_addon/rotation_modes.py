"""Reading a bone's keyed rotations, whatever its rotation mode."""

import bpy
import numpy as np
from mathutils import Euler

from glos_core.motion.rotations import rotvec_to_quaternion, unit


def rotation_path(bone: bpy.types.PoseBone) -> str:
    """Return the data path of the rotation that the bone's mode uses."""
    name = {"QUATERNION": "quaternion", "AXIS_ANGLE": "axis_angle"}.get(bone.rotation_mode, "euler")
    return str(bone.path_from_id(f"rotation_{name}"))


def bone_quaternions(bone: bpy.types.PoseBone, values: np.ndarray) -> np.ndarray:
    """Return the unit quaternions, (frames, 4), of values, (frames, 3 or 4), in the bone's rotation mode."""
    if bone.rotation_mode == "QUATERNION":
        return unit(values)
    if bone.rotation_mode == "AXIS_ANGLE":
        return rotvec_to_quaternion(values[:, :1] * unit(values[:, 1:]))
    return np.array([Euler(row, bone.rotation_mode).to_quaternion() for row in values.tolist()])
