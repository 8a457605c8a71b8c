"""A curve's keys as a NumPy table.

`foreach_get` and `foreach_set` call a function for each key, and a long take has millions. So the table lies over
Blender's own array of keys. A Blender that lays its keys out in another way gets the slower calls.
"""

import ctypes
from functools import cache
from typing import Any

import bpy
import numpy as np

from .actions import curves_for

CONSTANT, LINEAR = 0, 1  # values of a key's interpolation
FREE, AUTO_CLAMPED = 0, 4  # values of a handle's type
POINTS = ("handle_left", "co", "handle_right")  # each is a frame and a value
_BYTES = {"interpolation": 48, "handle_left_type": 49, "handle_right_type": 50, "type": 54, "easing": 55}
_FLAGS = {"select_left_handle": 51, "select_control_point": 52, "select_right_handle": 53}
_FLOATS = {"back": 56, "amplitude": 60, "period": 64}
_FIELDS: dict[str, Any] = {name: ("2f4", 12 * number) for number, name in enumerate(POINTS)}
_FIELDS |= {name: ("u1", offset) for name, offset in (_BYTES | _FLAGS).items()}
_FIELDS |= {name: ("f4", offset) for name, offset in _FLOATS.items()}
_LAYOUT: Any = _FIELDS | {"padding": ("u4", 68)}
KEY = np.dtype(_LAYOUT)  # Blender's BezTriple
_RAW = np.dtype((np.void, KEY.itemsize))  # which NumPy copies whole, and not field by field


def needed_keys(first_frame: float, values: np.ndarray) -> np.ndarray:
    """Return a frame and a value, (keys, 2), for each of `values`, (frames,), that is not within a still stretch."""
    changes, needed = values[1:] != values[:-1], np.ones(len(values), bool)
    needed[1:-1] = changes[1:] | changes[:-1]
    return np.stack([first_frame + np.flatnonzero(needed), values[needed]], 1, dtype=np.float32)


def new_keys(points: np.ndarray, interpolation: int | list[int] = LINEAR) -> np.ndarray:
    """Return the table of keys at `points`, (keys, 2). Their handles are automatic, and have no length yet."""
    template = np.zeros(1, KEY)
    template["handle_left_type"] = template["handle_right_type"] = AUTO_CLAMPED
    keys = np.repeat(template.view(_RAW), len(points)).view(KEY)
    pairs = np.ascontiguousarray(points, np.float32).view(np.uint64).ravel()
    for name in POINTS:
        keys.getfield(np.uint64, _FIELDS[name][1])[:] = pairs
    keys["interpolation"] = interpolation
    return keys


def joined_keys(tables: list[np.ndarray], order: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Return a copy of the tables' keys, one table after another, or those that `order` picks from them."""
    return np.asarray(np.concatenate([table.view(_RAW) for table in tables])[order].view(KEY))


def read_keys(curve: bpy.types.FCurve) -> np.ndarray:
    """Return the curve's keys. The table must not be changed, nor used once the curve has changed."""
    if has_known_layout():
        return _in_memory(curve)
    keys = np.zeros(len(curve.keyframe_points), KEY)
    for name in _FIELDS:
        curve.keyframe_points.foreach_get(name, (column := _column(keys, name)).ravel())
        keys[name] = column
    return keys


def replace_keys(curve: bpy.types.FCurve, start: int, end: int, keys: np.ndarray, shift: float = 0) -> None:
    """Put `keys` in place of the curve's from index `start` to before `end`. Later keys move by `shift` frames."""
    points, count = curve.keyframe_points, len(curve.keyframe_points)
    later = slice(start + len(keys), count + len(keys) - (end - start))
    if not has_known_layout():
        table = joined_keys([(old := read_keys(curve))[:start], keys, old[end:]])
        _move(table[later], shift)
        points.clear()
        points.add(len(table))
        for name in _FIELDS:
            points.foreach_set(name, _column(table, name).ravel())
        return
    if later.stop > count:
        points.add(later.stop - count)
    table = _in_memory(curve)
    if later.start != end:
        ctypes.memmove(table[later].ctypes.data, table[end:count].ctypes.data, table[end:count].nbytes)
    table.view(_RAW)[start : later.start] = keys.view(_RAW)
    _move(table[later], shift)
    for _ in range(count - later.stop):
        points.remove(points[-1], fast=True)
    curve.id_data.update_tag()


@cache
def has_known_layout() -> bool:
    """Tell whether this Blender's keys lie in memory as KEY has them, by trying two keys."""
    action = bpy.data.actions.new("GLOS probe")
    try:
        curve = curves_for(action, "OBJECT", "Probe").fcurves.new("location")
        (points := curve.keyframe_points).add(2)
        if points[1].as_pointer() - points[0].as_pointer() != KEY.itemsize:
            return False
        wanted = np.zeros(2, KEY)
        for number, name in enumerate((*POINTS, *_FLOATS)):
            wanted[name] = number + np.arange(wanted[name].size).reshape(wanted[name].shape) / 4
        for name, values in zip(_BYTES, ((0, 1), (1, 2), (2, 3), (3, 0), (2, 1)), strict=True):
            wanted[name] = values
        wanted["select_left_handle"][0] = wanted["select_right_handle"][1] = wanted["select_control_point"] = 1
        for name in _FIELDS:
            points.foreach_set(name, _column(wanted, name).ravel())
        return all(np.array_equal(_in_memory(curve)[name], wanted[name]) for name in _FIELDS)
    finally:
        bpy.data.actions.remove(action)


def _in_memory(curve: bpy.types.FCurve) -> np.ndarray:
    if not (points := curve.keyframe_points):
        return np.zeros(0, KEY)
    address = ctypes.cast(points[0].as_pointer(), ctypes.POINTER(ctypes.c_char * 2**40))
    return np.frombuffer(memoryview(address.contents), KEY, len(points))


def _column(keys: np.ndarray, name: str) -> np.ndarray:
    """Return a copy of one field, of the type that `foreach_get` and `foreach_set` take."""
    return np.array(keys[name], bool if name in _FLAGS else np.int32 if name in _BYTES else np.float32)


def _move(keys: np.ndarray, frames: float) -> None:
    if frames:
        for name in POINTS:
            keys[name][:, 0] += np.float32(frames)
