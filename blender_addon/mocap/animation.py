"""Finding the take among a file's animations, which may include still poses and copies."""

from collections.abc import Iterable

import bpy
import numpy as np

from glos_core.errors import GlosError

from ..actions import all_curves, assign
from ..rigs.face import face_keys

STILL = 1e-3  # a curve whose values span no more than this does not move
Ranges = dict[tuple[str, int], float]  # how far each curve's values span, by its data path and index


def play_take(rig: bpy.types.Object, bones: Iterable[str]) -> None:
    """Play the animation that moves these of the rig's bones, and the face's animation that goes with it."""
    ranges = {action: _curve_ranges(action) for action in bpy.data.actions}
    takes = _moving(ranges, [rig.pose.bones[name] for name in bones])
    if not takes:
        raise GlosError("it has no animation that moves its skeleton: export it with its animation")
    take = max(takes, key=lambda action: action.frame_range[1] - action.frame_range[0])
    if not all(_is_copy(ranges[action], ranges[take]) for action in takes):
        names = ", ".join(repr(action.name) for action in takes[:3])
        raise GlosError(f"it has {len(takes)} animations, such as {names}: export one take to a file")
    assign(take, rig)
    for keys in face_keys(rig):
        faces = _moving(ranges, keys.key_blocks)
        if take in faces:
            assign(take, keys)
        elif faces and not (keys.animation_data and keys.animation_data.action in faces):
            assign(min(faces, key=lambda action: (action.frame_range - take.frame_range).length), keys)


def _curve_ranges(action: bpy.types.Action) -> Ranges:
    ranges = {}
    for curve in all_curves(action):
        keys = np.zeros((len(curve.keyframe_points), 2), np.float32)
        curve.keyframe_points.foreach_get("co", keys.ravel())
        if len(keys) and (span := float(np.ptp(keys[:, 1]))) > STILL:
            ranges[curve.data_path, curve.array_index] = span
    return ranges


def _moving(ranges: dict[bpy.types.Action, Ranges], parts: Iterable[bpy.types.bpy_struct]) -> list[bpy.types.Action]:
    """Return the actions that move any of these bones or shape keys."""
    paths = {part.path_from_id() for part in parts}
    return [action for action, curves in ranges.items() if any(path.rpartition(".")[0] in paths for path, _ in curves)]


def _is_copy(first: Ranges, second: Ranges) -> bool:
    """Tell whether two actions move alike, as when an exporter writes both an action and its strip."""
    return all(abs(first.get(curve, 0) - second.get(curve, 0)) < 10 * STILL for curve in first | second)
