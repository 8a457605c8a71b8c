"""Keeping a walk or an idle going for as long as the signing over it lasts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ..actions import slot_curves
from ..splicing import CurveName
from .fillers import add_steps, add_strip, filler_track

SHORTEST_LOOP = 4  # frames
SEAM = 0.03  # by which a rotation's or a shape's values may differ between a loop's ends, beyond one frame's step
LEAST_SEAM_SPEED = 0.25  # of its mean speed, at which a character must still travel as a loop ends
MOST_REPEATS = 1000  # Blender's limit for one strip


@dataclass(frozen=True)
class Loop:
    """`frames` is its period. `travel` is how far each location moves in one period."""

    frames: float
    travel: dict[CurveName, float]


def loop_of(strip: bpy.types.NlaStrip) -> Loop | None:
    """Return how the strip's action goes on, or None if it does not end as it begins."""
    start, end = strip.action_frame_start, strip.action_frame_end
    if end - start < SHORTEST_LOOP or not (curves := slot_curves(strip)):
        return None
    names = [(curve.data_path, curve.array_index) for curve in curves]
    values = np.array([[curve.evaluate(frame) for curve in curves] for frame in (start, start + 1, end - 1, end)])
    _unwind(values, names)
    first, second, before_last, last = values
    gap, step = last - first, np.maximum(np.abs(second - first), np.abs(last - before_last))
    is_location = np.array([path.endswith("location") for path, _ in names])
    is_declared = strip.action.use_cyclic or strip.repeat > 1 or any(map(_cycles, curves))
    if not is_declared and (np.abs(gap) > SEAM + 1.5 * step)[~is_location].any():
        return None
    travels = is_location & (np.abs(gap) > 2 * step + 0.02 * np.abs(gap[is_location]).max(initial=0) + 1e-4)
    if travels.any() and not is_declared:
        furthest = np.abs(gap * travels).argmax()
        if step[furthest] < LEAST_SEAM_SPEED * abs(gap[furthest]) / (end - start):  # it arrives, and stops
            return None
    # A loop may end on its first pose, or on the frame before that.
    next_gap = gap + last - before_last
    ends_early = np.abs(next_gap[~is_location]).sum() < np.abs(gap[~is_location]).sum() and strip.repeat == 1
    travel = next_gap if ends_early else gap
    return Loop(end - start + bool(ends_early), {names[n]: float(travel[n]) for n in np.flatnonzero(travels)})


def continue_strip(owner: bpy.types.ID, track: bpy.types.NlaTrack, until: float, was_active: bool) -> None:
    """Carry the track's last strip on to the frame `until`, on tracks of our own, if it loops.

    `was_active`: it was the active action, whose modifiers and extrapolation acted beyond its keys.
    """
    strip = track.strips[-1]
    if not strip.action or strip.mute or strip.extrapolation == "NOTHING" or strip.blend_type != "REPLACE":
        return
    if strip.use_animated_time or strip.use_reverse or (strip.use_animated_influence and strip.influence < 1):
        return
    if was_active and any(_cycles(curve) or curve.extrapolation == "LINEAR" for curve in slot_curves(strip)):
        first_frame = min(strip.frame_start, bpy.context.scene.frame_start)
        _copy(owner, track, strip, (first_frame, max(until, strip.frame_end))).frame_start_ui = first_frame
    elif strip.frame_end < until and (loop := loop_of(strip)):
        period = loop.frames * strip.scale
        start = strip.frame_start + period * (np.ceil(strip.repeat) - 1)  # it takes over within the last cycle
        repeats = min(int(np.ceil((until - start) / period)), MOST_REPEATS)
        if loop.travel:
            cycles = np.arange(repeats)
            frames = start + period * cycles - 1e-3
            steps = {name: np.stack([frames, travel * cycles], 1) for name, travel in loop.travel.items()}
            add_steps(owner, "travel", track, steps).blend_type = "ADD"
        copy = _copy(owner, track, strip, (strip.action_frame_start, strip.action_frame_start + loop.frames))
        copy.scale, copy.repeat, copy.frame_start_ui = strip.scale, repeats, start


def stops_early(strip: bpy.types.NlaStrip, until: float) -> bool:
    """Tell whether a strip that moves will stand still before the frame `until`."""
    curves = slot_curves(strip) if strip.action else []
    lasts = strip.action_frame_end - strip.action_frame_start >= SHORTEST_LOOP
    goes_on = any(curve.extrapolation == "LINEAR" for curve in curves) or (curves and loop_of(strip))
    return bool(curves and lasts and strip.frame_end < until and not goes_on)


def _copy(
    owner: bpy.types.ID, track: bpy.types.NlaTrack, strip: bpy.types.NlaStrip, action_frames: tuple[float, float]
) -> bpy.types.NlaStrip:
    copy = add_strip(filler_track(owner, "loop", track), strip.action, getattr(strip, "action_slot", None))
    copy.use_sync_length, copy.extrapolation = False, "HOLD_FORWARD"
    copy.action_frame_start, copy.action_frame_end = action_frames
    return copy


def _cycles(curve: bpy.types.FCurve) -> bool:
    return any(modifier.type == "CYCLES" and not modifier.mute for modifier in curve.modifiers)


def _unwind(values: np.ndarray, names: Sequence[CurveName]) -> None:
    """Write the last two rows of `values`, (4, curves), as near to the first as their rotations allow."""
    columns = defaultdict(list)
    for column, (path, _) in enumerate(names):
        columns[path].append(column)
    for path, of_path in columns.items():
        first, last = values[0, of_path], values[-1, of_path]
        if path.endswith("quaternion") and len(of_path) == 4 and first @ last < 0:
            values[2:, of_path] *= -1
        elif path.endswith("euler"):
            values[2:, of_path] -= 2 * np.pi * np.round((last - first) / (2 * np.pi))
