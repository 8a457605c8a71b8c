"""Putting new stretches into an action's curves. Every other frame keeps its value, whoever keyed it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Euler, Quaternion

from glos_core.errors import GlosError
from glos_core.motion.motion import Motion
from glos_core.motion.rotations import continuous, euler_near, unit

from ..actions import all_curves
from ..keyframes import LINEAR, mark_signs, motion_values, needed_keys
from ..rigs.bones import rotation_values
from ..rigs.humanoid import Humanoid
from .plan import Signing
from .revision import Revision, Splice

BLEND_SECONDS = 0.25  # over which a new stretch leaves and rejoins the curves as the user has edited them
LARGEST_STEP = 0.9  # of a rotation's value from frame to frame. A quaternion that changes sign takes at least 1
CONSTANT, FREE = 0, 0  # Keyframe.interpolation and handle types, as foreach_get gives them
_POINTS = ("co", "handle_left", "handle_right")
# What a new key has. Its handles are automatic and clamped.
_UNSET = {name: np.float32(0) for name in ("back", "amplitude", "period")} | {
    name: np.int32(own) for name, own in {"handle_left_type": 4, "handle_right_type": 4, "type": 0, "easing": 0}.items()
}
Keys = dict[str, np.ndarray]
CurveName = tuple[str, int]  # a data path, and an index


class _Fill(NamedTuple):
    """A curve's new values, and the interpolation of the last."""

    values: np.ndarray
    last_shape: int = LINEAR


def revision_of(signing: Signing, redo: int = -1) -> Revision:
    """`redo` is the index of a sign to make again, changed or not. The keys may have been moved as a whole."""
    state, signed = signing.stored()
    ranges = [curve.range()[:] for curve in all_curves(signing.id_data) if curve.keyframe_points]
    first, last = np.median(ranges or [(0, -1)], axis=0)
    shift = round(first) - state["frames"][0]
    if np.abs(np.subtract(state["frames"], (first - shift, last + 1 - shift))).max() > 0.01:
        raise GlosError(
            "This action's keys have been stretched or cut, so its signs cannot be found: use Sign Plan Anew."
        )
    state["frames"] = [frame + shift for frame in state["frames"]]
    numbers = [entry.number * (index != redo) for index, entry in enumerate(signing.signs)]
    return Revision(state, [own.moved(shift) for own in signed], [own.planned() for own in signing.signs], numbers)


def revise(
    scene: bpy.types.Scene, humanoid: Humanoid, signing: Signing, revision: Revision, motions: list[Motion]
) -> list[str]:
    """Returns what the user should be told."""
    action, state = signing.id_data, revision.state
    splices, signs, late = revision.outcome(motions)
    curves = [((curve.data_path, curve.array_index), curve) for curve in all_curves(action) if curve.keyframe_points]
    by_name = dict(curves)
    fills = [_fill(humanoid, own, by_name, state) for own in splices]
    for name, curve in curves:
        changes = [(own, fill.get(name)) for own, fill in zip(splices, fills, strict=True)]
        if changes := [(own, new) for own, new in changes if new is not None or own.growth]:
            _splice(curve, changes)
    ours = {(item.signed.gloss[:63], item.start - state["frames"][0]) for item in revision.old if item.signed}
    origin = signing.first_frame
    for marker in list(action.pose_markers):
        if (marker.name, marker.frame - origin) in ours or (marker.name, marker.frame - state["frames"][0]) in ours:
            action.pose_markers.remove(marker)
        else:
            marker.frame += int(_shifts(splices, np.array(marker.frame)))
    first, end = state["frames"]
    signing.store(state | {"due": revision.new_due()}, signs, (first, end + sum(own.growth for own in splices)))
    mark_signs(scene, action, [(sign.gloss, sign.start) for sign in signs])
    scene.frame_set(scene.frame_current)
    return [f"A later cue now starts {late / state['options']['fps']:.1f} s late."] if late else []


def _fill(
    humanoid: Humanoid, splice: Splice, curves: Mapping[CurveName, bpy.types.FCurve], state: dict
) -> dict[CurveName, _Fill]:
    """A splice's new values, eased into what the curves hold on either side of it."""
    if not splice.motion:
        return {}
    body, face = motion_values(humanoid, splice.motion, state["correctives"])
    if 2 * sum((path, 0) in curves for path in body) < len(body):
        raise GlosError("This action was made for other bones or rotation modes: use Sign Plan Anew.")
    frames = np.arange(splice.first - 1, splice.first + splice.frames + 1).clip(0, len(splice.motion) - 1)
    ramp = (1 - np.arange(1, splice.frames + 1) / min(BLEND_SECONDS * splice.motion.fps + 1, splice.frames + 1)).clip(0)
    ramp = (ramp * ramp * (3 - 2 * ramp))[:, None]
    fill: dict[CurveName, _Fill] = {}
    for path, values in (body | face).items():
        values = values[frames].astype(float)
        own = [curves.get((path, index)) for index in range(values.shape[1])]
        ends = np.array(
            [[_value(curve, frame) if curve else 0 for curve in own] for frame in (splice.start - 1, splice.end)]
        )
        if path.endswith(("euler", "axis_angle")):
            eased = _eased_as_quaternions(values, ends, ramp, humanoid.rig.path_resolve(path.rpartition(".")[0]))
        else:
            eased = (_eased_quaternions if path.endswith("quaternion") else _eased)(values, ends, ramp)
        # The keys that follow may write the same rotation in another way, and halfway to those lies a wrong one.
        rewritten = ".rotation_" in path and np.abs(eased[-1:] - ends[1]).max(initial=0) > LARGEST_STEP
        shape = CONSTANT if rewritten else LINEAR
        fill |= {(path, index): _Fill(column, shape) for index, column in enumerate(eased.T)}
    return fill


def _eased(values: np.ndarray, ends: np.ndarray, ramp: np.ndarray) -> np.ndarray:
    """(frames + 2, n) -> (frames, n): bent so that the first and the last, which are dropped, would meet `ends`."""
    return np.asarray(values[1:-1] + (ends[0] - values[0]) * ramp + (ends[1] - values[-1]) * ramp[::-1])


def _eased_quaternions(values: np.ndarray, ends: np.ndarray, ramp: np.ndarray) -> np.ndarray:
    values = values * np.copysign(1, ends[0] @ values[0])
    return _eased(values, np.array([ends[0], ends[1] * np.copysign(1, ends[1] @ values[-1])]), ramp)


def _eased_as_quaternions(
    values: np.ndarray, ends: np.ndarray, ramp: np.ndarray, bone: bpy.types.PoseBone
) -> np.ndarray:
    """Two sets of Euler angles, or two axes, can be far apart where their rotations are close."""
    order = bone.rotation_mode

    def quaternion(row: np.ndarray) -> Quaternion:
        if order != "AXIS_ANGLE":
            return Euler(row, order).to_quaternion()
        return Quaternion(np.r_[np.cos(row[0] / 2), np.sin(row[0] / 2) * unit(row[1:])])

    new, held = (np.array([quaternion(row) for row in own]) for own in (values, ends))
    _, eased = rotation_values(bone, unit(np.r_[held[:1], _eased_quaternions(continuous(new), held, ramp)]))
    return (eased if order == "AXIS_ANGLE" else euler_near(eased, ends[0], order))[1:]


def _value(curve: bpy.types.FCurve, frame: float) -> float:
    """Of its keys alone: its modifiers will act on the new keys too."""
    active = [own for own in curve.modifiers if not own.mute]
    for own in active:
        own.mute = True
    value = curve.evaluate(frame)
    for own in active:
        own.mute = False
    return float(value)


def _shifts(splices: Sequence[Splice], frames: np.ndarray) -> np.ndarray:
    moved = np.cumsum([0, *(own.growth for own in splices)])
    return np.asarray(moved[np.searchsorted([own.end for own in splices], frames, "right")])


def _splice(curve: bpy.types.FCurve, changes: Sequence[tuple[Splice, _Fill | None]]) -> None:
    """A change without values stretches what the curve has there."""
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
    for seam in (own for splice in splices for own in (splice.start - 1, splice.end)):
        before = int(np.searchsorted(frames, seam, "right")) - 1
        inside = 0 <= before < len(frames) - 1
        if before < 0 or frames[before] != seam:
            bent = inside and shapes[before] > LINEAR
            span = range(int(frames[before]) + 1, int(np.ceil(frames[before + 1]))) if bent else [seam]
            pinned |= dict.fromkeys(span, CONSTANT if inside and shapes[before] == CONSTANT else LINEAR)
            if before >= 0 and shapes[before] > LINEAR:
                keys["interpolation"][before] = LINEAR
    pinned = {at: own for at, own in pinned.items() if not any(one.start <= at < one.end for one in splices)}
    points = np.array([(frame, _value(curve, frame)) for frame in pinned]).reshape(-1, 2)
    pieces = [{name: own[kept] for name, own in keys.items()}, _plain_keys(points, list(pinned.values()))]
    for piece in pieces:
        shifts = _shifts(splices, piece["co"][:, 0])
        for name in _POINTS:
            piece[name][:, 0] += shifts

    shift = 0
    for splice, fill in changes:
        if fill is None:
            old = np.linspace(splice.start - 1, splice.end, splice.frames + 2)[1:-1]
            fill = _Fill(np.array([_value(curve, frame) for frame in old]))
        pieces.append(_plain_keys(needed_keys(splice.start + shift, fill.values), LINEAR))
        pieces[-1]["interpolation"][-1:] = fill.last_shape
        shift += splice.growth
    _write(curve, {name: np.concatenate([piece[name] for piece in pieces]) for name in keys})


def _plain_keys(points: np.ndarray, shapes: int | list[int]) -> Keys:
    keys = {name: points.astype(np.float32) for name in _POINTS}
    keys |= {name: np.full(len(points), own) for name, own in _UNSET.items()}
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
