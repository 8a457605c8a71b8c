"""Writing a Motion onto a rig, as a new action."""

from typing import Any

import bpy
import numpy as np

from glos_core.motion.motion import Motion

from .actions import OURS, curves_for, face_keys, new_action, play
from .rig import LAST_KEYED, bone_channels

LINEAR = 1  # Keyframe.interpolation, as foreach_set takes it
FACTORY_LAST_FRAME = 250
OUR_MARKERS, OUR_LAST_FRAME = "glos_markers", "glos_last_frame"  # scene properties


def scene_fps(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def key_motion(scene: bpy.types.Scene, rig: bpy.types.Object, motion: Motion, title: str) -> bpy.types.Action:
    """Key one frame of `motion` on each of the scene's, from its first. Earlier actions stay in the file."""
    frames = scene.frame_start + np.arange(len(motion))
    channels = bone_channels(rig, motion.rotations)
    action = new_action(title)
    curves = curves_for(action, "OBJECT", rig.name)
    for bone, (channel, values) in channels.items():
        group = curves.groups.new(bone)
        for index, column in enumerate(values.T):
            _add_curve(curves, f'pose.bones["{bone}"].{channel}', index, frames, column).group = group

    faces = face_keys(rig)
    shapes = {block.name for keys in faces for block in keys.key_blocks}
    if names := [name for name in motion.face if name in shapes]:
        curves = curves_for(action, "KEY", faces[0].name)
        for name in names:
            _add_curve(curves, f'key_blocks["{name}"].value', 0, frames, motion.face[name])
    play(action, rig)

    for sign in motion.signs:
        action.pose_markers.new(sign.gloss).frame = scene.frame_start + sign.start
    _show_on_timeline(scene, action)
    scene[LAST_KEYED] = rig.name
    scene.frame_set(scene.frame_start)
    return action


def _add_curve(curves: Any, path: str, index: int, frames: np.ndarray, values: np.ndarray) -> bpy.types.FCurve:
    keys = np.column_stack([frames, values]).astype(np.float32)
    if np.ptp(values) == 0:
        keys = keys[[0, -1]]
    curve = curves.fcurves.new(path, index=index)
    curve.keyframe_points.add(len(keys))
    curve.keyframe_points.foreach_set("co", keys.ravel())
    curve.keyframe_points.foreach_set("interpolation", np.full(len(keys), LINEAR, np.int32))
    curve.update()
    return curve


def _show_on_timeline(scene: bpy.types.Scene, action: bpy.types.Action) -> None:
    """Replace the markers that we put there before. A frame range that the user chose only ever grows."""
    ours = set(scene.get(OUR_MARKERS, "").splitlines())
    for marker in [marker for marker in scene.timeline_markers if f"{marker.frame} {marker.name}" in ours]:
        scene.timeline_markers.remove(marker)
    for sign in action.pose_markers:
        scene.timeline_markers.new(sign.name, frame=sign.frame).select = False
    scene[OUR_MARKERS] = "\n".join(f"{sign.frame} {sign.name}" for sign in action.pose_markers)
    playing = [own.animation_data.action for own in scene.objects if own.animation_data]
    last_frame = round(max(own.frame_range[1] for own in playing if own and OURS in own))
    if scene.frame_end in (FACTORY_LAST_FRAME, scene.get(OUR_LAST_FRAME)):
        scene.frame_end = scene[OUR_LAST_FRAME] = last_frame
    scene.frame_end = max(scene.frame_end, last_frame)
