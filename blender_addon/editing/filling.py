"""The values that a splice puts into each curve, eased into those on either side of it."""

from collections.abc import Mapping

import bpy
import numpy as np

from glos_core.motion.rotations import continuous, euler_near, unit

from ..keys import CONSTANT, LINEAR
from ..rigs.bones import Values, rotation_values
from ..rotation_modes import bone_quaternions
from ..splicing import CurveName, Fill, keyed_values
from .revision import Splice

BLEND_SECONDS = 0.25  # over which a new stretch leaves and rejoins the curves as the user has edited them
LARGEST_STEP = 0.9  # of a rotation's value from frame to frame. A quaternion that changes sign takes at least 1


def fills_of(
    rig: bpy.types.Object, splice: Splice, new_values: Values, curves: Mapping[CurveName, bpy.types.FCurve]
) -> dict[CurveName, Fill]:
    """`new_values` has (frames, n) for each data path, for the whole of the splice's motion."""
    assert splice.motion
    frames = np.arange(splice.first - 1, splice.first + splice.frames + 1).clip(0, len(splice.motion) - 1)
    ramp = (1 - np.arange(1, splice.frames + 1) / min(BLEND_SECONDS * splice.motion.fps + 1, splice.frames + 1)).clip(0)
    ramp = (ramp * ramp * (3 - 2 * ramp))[:, None]
    fills: dict[CurveName, Fill] = {}
    for path, values in new_values.items():
        values = values[frames].astype(float)
        channels = [curves.get((path, index)) for index in range(values.shape[1])]
        seams = (splice.start - 1, splice.end)
        ends = np.array([keyed_values(curve, seams) if curve else (0, 0) for curve in channels]).T
        if path.endswith(("euler", "axis_angle")):
            eased = _eased_as_quaternions(values, ends, ramp, rig.path_resolve(path.rpartition(".")[0]))
        else:
            eased = (_eased_quaternions if path.endswith("quaternion") else _eased)(values, ends, ramp)
        # The keys that follow may write the same rotation in another way, and halfway to those lies a wrong one.
        rewritten = ".rotation_" in path and np.abs(eased[-1:] - ends[1]).max(initial=0) > LARGEST_STEP
        shape = CONSTANT if rewritten else LINEAR
        fills |= {(path, index): Fill(column, shape) for index, column in enumerate(eased.T)}
    return fills


def _eased(values: np.ndarray, ends: np.ndarray, ramp: np.ndarray) -> np.ndarray:
    """(frames + 2, n) -> (frames, n): bent so that the first and the last, which are dropped, would meet `ends`."""
    return np.asarray(values[1:-1] + (ends[0] - values[0]) * ramp + (ends[1] - values[-1]) * ramp[::-1])


def _eased_quaternions(values: np.ndarray, ends: np.ndarray, ramp: np.ndarray) -> np.ndarray:
    values = values * np.copysign(1, ends[0] @ values[0])
    return _eased(values, np.array([ends[0], ends[1] * np.copysign(1, ends[1] @ values[-1])]), ramp)


def _eased_as_quaternions(
    values: np.ndarray, ends: np.ndarray, ramp: np.ndarray, bone: bpy.types.PoseBone
) -> np.ndarray:
    """Ease Euler or axis-angle values as quaternions: two sets can be far apart where their rotations are close."""
    order, new, held = bone.rotation_mode, bone_quaternions(bone, values), bone_quaternions(bone, ends)
    _, eased = rotation_values(bone, unit(np.r_[held[:1], _eased_quaternions(continuous(new), held, ramp)]))
    return (eased if order == "AXIS_ANGLE" else euler_near(eased, ends[0], order))[1:]
