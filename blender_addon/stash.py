"""Keeping the faces of generated actions where Blender's own glTF exporter finds them.

It takes all of a rig's actions, but of shape keys only the active one and those on NLA tracks. So each face that does
not play waits on a muted track. One that plays has none, or it would be exported twice.
"""

import traceback
from collections.abc import Collection

import bpy

STASH_PREFIX = "GLOS stash: "


def is_exporting_gltf() -> bool:
    """Tell whether Blender's glTF exporter is the caller. It plays each face in turn, and nothing may undo that.

    Its own hooks will not do, as the last of them is skipped when an export fails.
    """
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
    return any(name.startswith("io_scene_gltf2") for name in modules)


def restash(keys: bpy.types.Key, faces: Collection[bpy.types.Action]) -> None:
    """Bring the stash up to date for these actions, each of which has just begun or ceased to play."""
    animation = keys.animation_data
    present = {animation.action}
    for track in list(animation.nla_tracks):
        actions = {strip.action for strip in track.strips} - {None}  # the user may have deleted it
        if track.name.startswith(STASH_PREFIX) and actions.issubset(faces):
            animation.nla_tracks.remove(track)
        else:
            present |= actions
    for face in dict.fromkeys(face for face in faces if face not in present):
        track = animation.nla_tracks.new()
        track.name, track.mute, track.select = STASH_PREFIX + face.name, True, False
        strip = track.strips.new(face.name, round(face.frame_range[0]), face)
        if slots := [slot for slot in getattr(face, "slots", ()) if slot.target_id_type == "KEY"]:
            strip.action_slot = slots[0]
