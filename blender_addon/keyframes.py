"""Writing a Motion onto a rig, as a new action."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from glos_core.motion.motion import Motion

from .actions import OURS, curves_for, new_action, play, remember_switches
from .rigs.bones import Values, bone_values, switches
from .rigs.face import face_keys, face_values
from .rigs.face_bones import face_bone_values
from .rigs.finding import LAST_KEYED
from .rigs.humanoid import Humanoid

LINEAR = 1  # Keyframe.interpolation, as foreach_set takes it
FACTORY_LAST_FRAME = 250
OUR_MARKERS, OUR_LAST_FRAME = "glos_markers", "glos_last_frame"  # scene properties


def scene_fps(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def motion_values(humanoid: Humanoid, motion: Motion, correctives: bool) -> tuple[Values, Values]:
    """Return the values to key on the rig, and those to key on its face."""
    world_rotations = humanoid.world_rotations_for(motion)
    switch_values = {path: np.full((len(motion), 1), value) for path, value in switches(humanoid).items()}
    for_correctives = world_rotations if correctives and humanoid.is_smplx else None
    face = face_values(humanoid.rig, humanoid.mapping, motion, for_correctives)
    body = bone_values(humanoid, world_rotations)
    body |= {path: body.get(path, 0) + location for path, location in face_bone_values(humanoid, motion).items()}
    return body | switch_values, face


def key_motion(
    scene: bpy.types.Scene, humanoid: Humanoid, motion: Motion, title: str, correctives: bool = False
) -> bpy.types.Action:
    """Key `motion` as a new action, a frame on each of the scene's from its first. Earlier actions stay in the file."""
    rig, (body, face) = humanoid.rig, motion_values(humanoid, motion, correctives)
    action = new_action(title)
    add_curves(curves_for(action, "OBJECT", rig.name), body, scene.frame_start)
    if face:
        add_curves(curves_for(action, "KEY", face_keys(rig)[0].name), face, scene.frame_start)
    remember_switches(action, rig, switches(humanoid))
    play(action, rig)
    mark_signs(scene, action, [(sign.gloss, scene.frame_start + sign.start) for sign in motion.signs])
    scene[LAST_KEYED] = rig.name
    scene.frame_set(scene.frame_start)
    return action


def add_curves(curves: Any, values: Values, first_frame: int) -> None:
    """Add a linear curve for each component of `values`, to what `curves_for` returned."""
    for path, columns in values.items():
        name = bpy.utils.unescape_identifier(path.partition('["')[2].partition('"]')[0])
        group = path.startswith("pose") and (curves.groups.get(name) or curves.groups.new(name))
        for index, column in enumerate(columns.T):
            keys, curve = needed_keys(first_frame, column), curves.fcurves.new(path, index=index)
            curve.keyframe_points.add(len(keys))
            curve.keyframe_points.foreach_set("co", keys.ravel())
            curve.keyframe_points.foreach_set("interpolation", np.full(len(keys), LINEAR, np.int32))
            curve.update()
            if group:
                curve.group = group


def needed_keys(first_frame: int, values: np.ndarray) -> np.ndarray:
    """Return a frame and a value, (keys, 2), for each of `values`, (frames,), that is not within a still stretch."""
    changes, needed = values[1:] != values[:-1], np.ones(len(values), bool)
    needed[1:-1] = changes[1:] | changes[:-1]
    return np.stack([first_frame + np.flatnonzero(needed), values[needed]], 1, dtype=np.float32)


def mark_signs(scene: bpy.types.Scene, action: bpy.types.Action, markers: Iterable[tuple[str, int]]) -> None:
    """Replace the timeline's markers that we put there before. A frame range that the user chose only ever grows."""
    ours = set(scene.get(OUR_MARKERS, "").splitlines())
    for marker in [marker for marker in scene.timeline_markers if f"{marker.frame} {marker.name}" in ours]:
        scene.timeline_markers.remove(marker)
    added = []
    for name, frame in markers:
        action.pose_markers.new(name).frame = frame
        added.append(scene.timeline_markers.new(name, frame=frame))
        added[-1].select = False
    scene[OUR_MARKERS] = "\n".join(f"{marker.frame} {marker.name}" for marker in added)
    playing = [owner.animation_data.action for owner in scene.objects if owner.animation_data]
    generated = [candidate for candidate in (action, *playing) if candidate and OURS in candidate]
    last_frame = round(max(signing.frame_range[1] for signing in generated))
    if scene.frame_end in (FACTORY_LAST_FRAME, scene.get(OUR_LAST_FRAME)):
        scene.frame_end = scene[OUR_LAST_FRAME] = last_frame
    scene.frame_end = max(scene.frame_end, last_frame)
