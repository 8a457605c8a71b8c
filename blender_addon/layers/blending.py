"""Blending a take's keys with the animation beneath it, and taking that blend out again.

The arms, the head and the face fade in as the hands rise, and out as they fall. The trunk's movement is added to the
user's, so the character still leans and turns, and carries the hands and the head along.
"""

import json
from collections import defaultdict
from collections.abc import Sequence

import bpy
import numpy as np

from glos_core.motion.rotations import dot, euler_near, matrix_to_quaternion, quaternion_to_matrix, unit
from glos_core.motion.spec import Sign

from ..actions import all_curves
from ..rigs.bones import rotation_values
from ..rigs.humanoid import Humanoid
from ..rotation_modes import bone_quaternions
from ..splicing import Cut, Fill, keyed_values, splice_curve
from .beneath import owner_of, values_beneath
from .carrying import LooseBones
from .parts import trunk_bones

BLEND = "glos_blend"  # an action's property: what blending added to each curve
FADE_SECONDS = 0.4  # at least, where the take has the frames for it
NO_ROTATION = np.array([1.0, 0, 0, 0])


def is_layered(action: bpy.types.Action) -> bool:
    return BLEND in action


def signing_weights(signs: Sequence[Sign], frames: tuple[int, int], fps: float) -> np.ndarray:
    """Return how much the take counts, (frames,): 1 from a passage's first sign to its last, and 0 in a long rest."""
    first, end = frames
    at, weights = np.arange(first, end), np.zeros(end - first)
    openers = [sign for before, sign in zip([None, *signs], signs, strict=False) if not before or before.rests]
    closers = [sign for sign in signs if sign.rests or sign is signs[-1]]
    for opener, closer in zip(openers, closers, strict=True):
        rises = max(opener.start - max(opener.rise, FADE_SECONDS * fps), first - (opener.start == first))
        falls = min(closer.end - 1 + max(closer.fall, FADE_SECONDS * fps), max(end - 1, closer.end))
        weights = np.maximum(weights, np.interp(at, (rises, opener.start, closer.end - 1, falls), (0, 1, 1, 0)))
    return np.asarray(weights * weights * (3 - 2 * weights))


def blend(humanoid: Humanoid, action: bpy.types.Action, weights: np.ndarray, first_frame: int) -> None:
    """Blend the rig's active take, whose `weights`, (frames,), begin at `first_frame`."""
    rig, trunk = humanoid.rig, trunk_bones(humanoid)
    curves: dict[str, dict[int, bpy.types.FCurve]] = defaultdict(dict)
    for curve in all_curves(action):
        curves[curve.data_path][curve.array_index] = curve
    fading, whole = np.flatnonzero(weights < 1), np.arange(len(weights))
    paths = [path for path in json.loads(action[BLEND]["paths"]) if path in curves and owner_of(rig, path)]
    loose = LooseBones(humanoid, paths)
    of_trunk = {path for path in paths if path.startswith(trunk) and ".rotation_" in path}
    throughout = of_trunk | loose.paths | loose.needed
    rows = {path: whole if path in throughout else fading for path in (*paths, *loose.needed)}
    beneath = values_beneath(rig, {path: first_frame + of_path for path, of_path in rows.items()})
    signed = {path: beneath[path].copy() for path in paths}
    for path in paths:
        for index, curve in curves[path].items():
            signed[path][:, index] = keyed_values(curve, first_frame + rows[path])

    def mixed(path: str, ours: np.ndarray) -> np.ndarray:
        weight = weights[rows[path], None]
        if ".rotation_" not in path:
            return np.asarray(beneath[path] + weight * (ours - beneath[path]))
        bone = rig.path_resolve(path.rpartition(".")[0])
        return _blended_rotations(bone, ours, beneath[path], weight, is_trunk=path in of_trunk)

    blended = {path: mixed(path, signed[path]) for path in paths if path not in loose.paths}
    blended |= {path: mixed(path, ours) for path, ours in loose.carried(signed, beneath | blended).items()}
    layout, additions = [], [np.zeros(0)]
    for path in paths:
        for index, curve in curves[path].items():
            if np.abs(added := blended[path][:, index] - signed[path][:, index]).max(initial=0) > 1e-7:
                _set_frames(curve, first_frame + rows[path], blended[path][:, index].round(6))
                layout.append((path, index, path in throughout))
                additions.append(added)
    record = {"curves": layout, "fading": fading.tolist(), "frames": len(weights)}
    action[BLEND].pop("added", None)  # Blender would write a longer array over the end of this one
    action[BLEND].update({"layout": json.dumps(record), "added": np.concatenate(additions).astype(np.float32)})


def mark_layered(action: bpy.types.Action) -> None:
    """Note the curves of a new take, so that those which the user adds later are never blended."""
    action[BLEND] = {"paths": json.dumps(list(dict.fromkeys(curve.data_path for curve in all_curves(action))))}


def unblend(action: bpy.types.Action, first_frame: int) -> None:
    """Take out what `blend` added, and leave the signing alone, with any edits to its keys."""
    record, added = json.loads(action[BLEND]["layout"]), np.array(action[BLEND]["added"])
    curves = {(curve.data_path, curve.array_index): curve for curve in all_curves(action) if curve.keyframe_points}
    for path, index, is_whole in record["curves"]:
        frames = first_frame + (np.arange(record["frames"]) if is_whole else np.array(record["fading"]))
        if curve := curves.get((path, index)):
            _set_frames(curve, frames, (keyed_values(curve, frames) - added[: len(frames)]).round(6))
        added = added[len(frames) :]


def _blended_rotations(
    bone: bpy.types.PoseBone, signed: np.ndarray, beneath: np.ndarray, weight: np.ndarray, is_trunk: bool
) -> np.ndarray:
    """All three are (frames, n), and the rotations are in the bone's rotation mode."""
    ours, theirs = bone_quaternions(bone, signed), bone_quaternions(bone, beneath)
    if is_trunk:
        faded = unit(NO_ROTATION + weight * (ours * np.copysign(1, ours[:, :1]) - NO_ROTATION))
        mixed = matrix_to_quaternion(quaternion_to_matrix(theirs) @ quaternion_to_matrix(faded))
    else:
        mixed = unit(weight * ours + (1 - weight) * theirs * np.copysign(1, dot(ours, theirs)))
    _, values = rotation_values(bone, mixed * np.copysign(1, dot(mixed, ours)))
    if len(bone.rotation_mode) == 3:  # each stretch starts from the Euler angles that the take has there
        starts = np.flatnonzero(np.abs(np.diff(signed - values, axis=0)).max(1) > np.pi / 2) + 1
        stretches = zip(np.split(values, starts), signed[[0, *starts]], strict=True)
        return np.concatenate([euler_near(stretch, near, bone.rotation_mode) for stretch, near in stretches])
    return values


def _set_frames(curve: bpy.types.FCurve, frames: np.ndarray, values: np.ndarray) -> None:
    """Key the values at these frames, which rise and may have gaps."""
    starts = np.flatnonzero(np.diff(frames) > 1) + 1
    runs = zip(np.split(frames, starts), np.split(values, starts), strict=True)
    changes = [(Cut(int(run[0]), int(run[-1]) + 1, len(run)), Fill(of_run)) for run, of_run in runs]
    splice_curve(curve, changes, pin_ends=False)
