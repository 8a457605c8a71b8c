"""Writing a Motion onto a rig, as a new action."""

from typing import Any

import bpy
import numpy as np

from glos_core.motion.motion import Motion

from .rig import LAST_KEYED, bone_channels, meshes_of

LINEAR = 1  # Keyframe.interpolation, as foreach_set takes it
FACTORY_LAST_FRAME = 250
OUR_MARKERS, OUR_LAST_FRAME = "glos_markers", "glos_last_frame"  # scene properties


def scene_fps(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def key_motion(scene: bpy.types.Scene, rig: bpy.types.Object, motion: Motion, title: str) -> bpy.types.Action:
    """Key one frame of `motion` on each of the scene's, from its first. Earlier actions stay in the file."""
    frames = scene.frame_start + np.arange(len(motion))
    channels = bone_channels(rig, motion.rotations)
    action = _new_action(title)
    curves = _assign(action, rig)
    for bone, (channel, values) in channels.items():
        group = curves.groups.new(bone)
        for index, column in enumerate(values.T):
            _add_curve(curves, f'pose.bones["{bone}"].{channel}', index, frames, column).group = group

    for keys in {mesh.data.shape_keys for mesh in meshes_of(rig)} - {None}:
        if names := [name for name in motion.face if name in keys.key_blocks]:
            # Before 4.4 an action has no slots, and animates one thing only.
            curves = _assign(action if hasattr(action, "slots") else _new_action(f"{title} (face)"), keys)
            for name in names:
                _add_curve(curves, f'key_blocks["{name}"].value', 0, frames, motion.face[name])

    for sign in motion.signs:
        action.pose_markers.new(sign.gloss).frame = scene.frame_start + sign.start
    _show_on_timeline(scene, action, int(frames[-1]))
    scene[LAST_KEYED] = rig.name
    scene.frame_set(scene.frame_start)
    return action


def _new_action(title: str) -> bpy.types.Action:
    action = bpy.data.actions.new(" ".join(title.split())[:48])
    action.use_fake_user = True
    return action


def _assign(action: bpy.types.Action, owner: bpy.types.ID) -> Any:
    """Make `action` the owner's active one. Returns what holds its `fcurves` and `groups`."""
    animation = owner.animation_data_create()
    animation.use_tweak_mode = False
    if animation.action:
        animation.action.use_fake_user = True  # or Blender would drop it on saving
    animation.action = action
    if not hasattr(action, "slots"):
        return action
    animation.action_slot = action.slots.new(owner.id_type, owner.name)
    if not action.layers:
        action.layers.new("Layer").strips.new(type="KEYFRAME")
    return action.layers[0].strips[0].channelbag(animation.action_slot, ensure=True)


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


def _show_on_timeline(scene: bpy.types.Scene, action: bpy.types.Action, last_frame: int) -> None:
    """Replace the markers that we put there before. A frame range that the user chose only ever grows."""
    ours = set(scene.get(OUR_MARKERS, "").splitlines())
    for marker in [marker for marker in scene.timeline_markers if f"{marker.frame} {marker.name}" in ours]:
        scene.timeline_markers.remove(marker)
    for sign in action.pose_markers:
        scene.timeline_markers.new(sign.name, frame=sign.frame).select = False
    scene[OUR_MARKERS] = "\n".join(f"{sign.frame} {sign.name}" for sign in action.pose_markers)
    if scene.frame_end in (FACTORY_LAST_FRAME, scene.get(OUR_LAST_FRAME)):
        scene.frame_end = scene[OUR_LAST_FRAME] = last_frame
    scene.frame_end = max(scene.frame_end, last_frame)
