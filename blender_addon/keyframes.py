"""Writing a Motion onto a rig, as a new action."""

from typing import Any

import bpy
import numpy as np

from glos_core.motion.motion import Motion

from .rig import LAST_KEYED, bone_channels, meshes_of

LINEAR = 1  # Keyframe.interpolation, as foreach_set takes it
FACTORY_LAST_FRAME = 250
OURS, FACE_ACTION = "glos_generated", "glos_face"  # action properties
OUR_MARKERS, OUR_LAST_FRAME = "glos_markers", "glos_last_frame"  # scene properties


def scene_fps(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def key_motion(scene: bpy.types.Scene, rig: bpy.types.Object, motion: Motion, title: str) -> bpy.types.Action:
    """Key one frame of `motion` on each of the scene's, from its first. Earlier actions stay in the file."""
    frames = scene.frame_start + np.arange(len(motion))
    channels = bone_channels(rig, motion.rotations)
    action = _new_action(title)
    curves = _curves(action, "OBJECT", rig.name)
    for bone, (channel, values) in channels.items():
        group = curves.groups.new(bone)
        for index, column in enumerate(values.T):
            _add_curve(curves, f'pose.bones["{bone}"].{channel}', index, frames, column).group = group

    shapes = {block.name for keys in _shape_keys(rig) for block in keys.key_blocks}
    if names := [name for name in motion.face if name in shapes]:
        if not hasattr(action, "slots"):  # before 4.4 an action animates one kind of thing only
            action[FACE_ACTION] = _new_action(f"{title} (face)")
        curves = _curves(action.get(FACE_ACTION, action), "KEY", "Face")
        for name in names:
            _add_curve(curves, f'key_blocks["{name}"].value', 0, frames, motion.face[name])
    _assign(action, rig)
    show_face(rig, over_any_action=True)

    for sign in motion.signs:
        action.pose_markers.new(sign.gloss).frame = scene.frame_start + sign.start
    _show_on_timeline(scene, action)
    scene[LAST_KEYED] = rig.name
    scene.frame_set(scene.frame_start)
    return action


def show_face(rig: bpy.types.Object, over_any_action: bool = False) -> None:
    """Give the rig's meshes the face that belongs to its action, unless they are playing an action of the user's."""
    action = rig.animation_data and rig.animation_data.action
    if not action or OURS not in action:
        return
    face = action.get(FACE_ACTION) or (action if len(getattr(action, "slots", ())) > 1 else None)
    for keys in _shape_keys(rig) if face else ():
        playing = keys.animation_data and keys.animation_data.action
        if playing != face and (over_any_action or (playing and OURS in playing)):
            _assign(face, keys)


def _shape_keys(rig: bpy.types.Object) -> list[bpy.types.Key]:
    """Those of the rig's meshes that have ARKit's face."""
    found = {mesh.data.shape_keys for mesh in meshes_of(rig)} - {None}
    return [
        keys for keys in found if any(block.name.startswith(("mouth", "brow", "eyeBlink")) for block in keys.key_blocks)
    ]


def _new_action(title: str) -> bpy.types.Action:
    action = bpy.data.actions.new(" ".join(title.split())[:48])
    action.use_fake_user = action[OURS] = True
    return action


def _curves(action: bpy.types.Action, id_type: str, name: str) -> Any:
    """What holds the action's `fcurves` and `groups` for one kind of data."""
    if not hasattr(action, "slots"):
        return action
    if not action.layers:
        action.layers.new("Layer").strips.new(type="KEYFRAME")
    return action.layers[0].strips[0].channelbag(action.slots.new(id_type, name), ensure=True)


def _assign(action: bpy.types.Action, owner: bpy.types.ID) -> None:
    animation = owner.animation_data_create()
    animation.use_tweak_mode = False
    for track in animation.nla_tracks:
        track.is_solo = False  # a solo track silences the active action
    if animation.action:
        animation.action.use_fake_user = True  # or Blender would drop it on saving
    animation.action = action
    if hasattr(action, "slots"):
        animation.action_slot = next(slot for slot in action.slots if slot.target_id_type == owner.id_type)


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
