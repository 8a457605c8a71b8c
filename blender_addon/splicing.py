"""Putting new stretches into a curve. Every other frame keeps its value, whoever keyed it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import bpy
import numpy as np

from .keys import CONSTANT, FREE, LINEAR, POINTS, joined_keys, needed_keys, new_keys, read_keys, replace_keys

CurveName = tuple[str, int]  # a data path, and an index


@dataclass(frozen=True)
class Cut:
    """The frames from `start` to before `end` become `frames` long."""

    start: int
    end: int
    frames: int

    @property
    def growth(self) -> int:
        """The frames by which all that follows it moves."""
        return self.frames - (self.end - self.start)


class Fill(NamedTuple):
    """A curve's new values, and the interpolation of the last."""

    values: np.ndarray
    last_shape: int = LINEAR


def keyed_values(curve: bpy.types.FCurve, frames: Sequence[float] | np.ndarray) -> np.ndarray:
    """A curve's values from its keys alone. Its modifiers are left out, as they will act on the new keys too."""
    active = [modifier for modifier in curve.modifiers if not modifier.mute]
    for modifier in active:
        modifier.mute = True
    values = np.fromiter(map(curve.evaluate, np.asarray(frames, float).tolist()), float)
    for modifier in active:
        modifier.mute = False
    return values


def frame_shifts(cuts: Sequence[Cut], frames: np.ndarray) -> np.ndarray:
    """How far the cuts move each of `frames`."""
    moved = np.cumsum([0, *(cut.growth for cut in cuts)])
    return np.asarray(moved[np.searchsorted([cut.end for cut in cuts], frames, "right")])


def splice_curve(curve: bpy.types.FCurve, changes: Sequence[tuple[Cut, Fill | None]], pin_ends: bool = True) -> None:
    """Make each change to the curve. One without values stretches what the curve has there.

    Unless `pin_ends`, no key is added before the curve's first or after its last.
    """
    all_keys, cuts = read_keys(curve), [cut for cut, _ in changes]
    first, last = 0, len(all_keys)
    # A smooth key's handles depend on all the others. Without any, only the keys around the cuts need be read.
    if is_straight := all_keys["interpolation"].max() <= LINEAR:
        first = max(bisect_left(all_keys["co"][:, 0], cuts[0].start - 1) - 1, 0)
        last = min(bisect_left(all_keys["co"][:, 0], cuts[-1].end) + 2, last)
    keys = joined_keys([all_keys[first:last]])
    frames, shapes = keys["co"][:, 0].copy(), keys["interpolation"].copy()
    # Automatic handles depend on their neighbours, so those that shape a curve between frames are frozen.
    curved = np.flatnonzero((shapes[:-1] > LINEAR) & (np.diff(frames) > 1))
    for side in ("left", "right"):
        keys[f"handle_{side}_type"][curved] = keys[f"handle_{side}_type"][curved + 1] = FREE
    kept = np.ones(len(frames), bool)
    for cut in cuts:
        kept &= (frames <= cut.start - 1) | (frames >= cut.end)

    pinned: dict[int, int] = {}  # frames that get a key, so that the curve holds up to each cut, and their shapes
    for seam in (frame for cut in cuts for frame in (cut.start - 1, cut.end)):
        before = int(np.searchsorted(frames, seam, "right")) - 1
        inside = 0 <= before < len(frames) - 1
        if (before < 0 or frames[before] != seam) and (inside or pin_ends):
            bent = inside and shapes[before] > LINEAR
            span = range(int(frames[before]) + 1, int(np.ceil(frames[before + 1]))) if bent else [seam]
            pinned |= dict.fromkeys(span, CONSTANT if inside and shapes[before] == CONSTANT else LINEAR)
            if before >= 0 and shapes[before] > LINEAR:
                keys["interpolation"][before] = LINEAR
    pinned = {at: shape for at, shape in pinned.items() if not any(cut.start <= at < cut.end for cut in cuts)}
    points = np.stack([list(pinned), keyed_values(curve, list(pinned))], 1)
    stay = joined_keys([joined_keys([keys], kept), new_keys(points, list(pinned.values()))])
    shifts = frame_shifts(cuts, stay["co"][:, 0])
    for name in POINTS:
        stay[name][:, 0] += shifts

    pieces, shift = [stay], 0
    for cut, fill in changes:
        if fill is None:
            fill = Fill(keyed_values(curve, np.linspace(cut.start - 1, cut.end, cut.frames + 2)[1:-1]))
        pieces.append(new_keys(needed_keys(cut.start + shift, fill.values)))
        pieces[-1]["interpolation"][-1:] = fill.last_shape
        shift += cut.growth
    order = np.unique(np.concatenate([piece["co"][:, 0] for piece in pieces]), return_index=True)[1]
    replace_keys(curve, first, last, joined_keys(pieces, order), shift)
    if not is_straight:
        curve.update()
