"""Putting new stretches into a curve. Every other frame keeps its value, whoever keyed it."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ..keyframes import LINEAR, needed_keys
from .revision import Splice

CONSTANT, FREE = 0, 0  # Keyframe.interpolation and handle types, as foreach_get gives them
_POINTS = ("co", "handle_left", "handle_right")
# What a new key has. Its handles are automatic and clamped.
_UNSET = {name: np.float32(0) for name in ("back", "amplitude", "period")} | {
    name: np.int32(value)
    for name, value in {"handle_left_type": 4, "handle_right_type": 4, "type": 0, "easing": 0}.items()
}
Keys = dict[str, np.ndarray]  # a column for each property of a curve's keys


class Fill(NamedTuple):
    """A curve's new values, and the interpolation of the last."""

    values: np.ndarray
    last_shape: int = LINEAR


def keyed_value(curve: bpy.types.FCurve, frame: float) -> float:
    """A curve's value from its keys alone. Its modifiers are left out, as they will act on the new keys too."""
    active = [modifier for modifier in curve.modifiers if not modifier.mute]
    for modifier in active:
        modifier.mute = True
    value = curve.evaluate(frame)
    for modifier in active:
        modifier.mute = False
    return float(value)


def frame_shifts(splices: Sequence[Splice], frames: np.ndarray) -> np.ndarray:
    """How far the splices move each of `frames`."""
    moved = np.cumsum([0, *(splice.growth for splice in splices)])
    return np.asarray(moved[np.searchsorted([splice.end for splice in splices], frames, "right")])


def splice_curve(curve: bpy.types.FCurve, changes: Sequence[tuple[Splice, Fill | None]]) -> None:
    """Make each change to the curve. One without values stretches what the curve has there."""
    keys, splices = _read(curve), [splice for splice, _ in changes]
    frames, shapes = keys["co"][:, 0].copy(), keys["interpolation"].copy()
    # Automatic handles depend on their neighbours, so those that shape a curve between frames are frozen.
    curved = (shapes[:-1] > LINEAR) & (np.diff(frames) > 1)
    for side in ("left", "right"):
        keys[f"handle_{side}_type"][np.r_[curved, False] | np.r_[False, curved]] = FREE
    kept = np.ones(len(frames), bool)
    for splice in splices:
        kept &= (frames <= splice.start - 1) | (frames >= splice.end)

    pinned: dict[int, int] = {}  # frames that get a key, so that the curve holds up to each splice, and their shapes
    for seam in (frame for splice in splices for frame in (splice.start - 1, splice.end)):
        before = int(np.searchsorted(frames, seam, "right")) - 1
        inside = 0 <= before < len(frames) - 1
        if before < 0 or frames[before] != seam:
            bent = inside and shapes[before] > LINEAR
            span = range(int(frames[before]) + 1, int(np.ceil(frames[before + 1]))) if bent else [seam]
            pinned |= dict.fromkeys(span, CONSTANT if inside and shapes[before] == CONSTANT else LINEAR)
            if before >= 0 and shapes[before] > LINEAR:
                keys["interpolation"][before] = LINEAR
    pinned = {at: shape for at, shape in pinned.items() if not any(cut.start <= at < cut.end for cut in splices)}
    points = np.array([(frame, keyed_value(curve, frame)) for frame in pinned]).reshape(-1, 2)
    pieces = [{name: column[kept] for name, column in keys.items()}, _plain_keys(points, list(pinned.values()))]
    for piece in pieces:
        shifts = frame_shifts(splices, piece["co"][:, 0])
        for name in _POINTS:
            piece[name][:, 0] += shifts

    shift = 0
    for splice, fill in changes:
        if fill is None:
            old = np.linspace(splice.start - 1, splice.end, splice.frames + 2)[1:-1]
            fill = Fill(np.array([keyed_value(curve, frame) for frame in old]))
        pieces.append(_plain_keys(needed_keys(splice.start + shift, fill.values), LINEAR))
        pieces[-1]["interpolation"][-1:] = fill.last_shape
        shift += splice.growth
    _write(curve, {name: np.concatenate([piece[name] for piece in pieces]) for name in keys})


def _plain_keys(points: np.ndarray, shapes: int | list[int]) -> Keys:
    keys = {name: points.astype(np.float32) for name in _POINTS}
    keys |= {name: np.full(len(points), value) for name, value in _UNSET.items()}
    return keys | {"interpolation": np.full(len(points), shapes, np.int32)}


def _read(curve: bpy.types.FCurve) -> Keys:
    keys = _plain_keys(np.zeros((len(curve.keyframe_points), 2)), LINEAR)
    for name, values in keys.items():
        curve.keyframe_points.foreach_get(name, values.ravel())
    return keys


def _write(curve: bpy.types.FCurve, keys: Keys) -> None:
    order = np.unique(keys["co"][:, 0], return_index=True)[1]
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(order))
    for name, values in keys.items():
        if name not in _UNSET or (values != _UNSET[name]).any():
            curve.keyframe_points.foreach_set(name, values[order].ravel())
    curve.update()
