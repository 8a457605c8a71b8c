"""Making a rig file's own animation ready to be signed over. It is changed freely, as the file is never saved."""

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from glos_core.errors import GlosError

from .actions import all_curves, assign
from .export.recording import actions_for
from .keyframes import scene_fps
from .layers.takes import can_layer
from .layers.tracks import users_animation
from .rigs.source import source_of

MOST_NAMED = 12  # animations, in a message
Played = tuple[bpy.types.Action, Any]  # with its slot, from Blender 4.4


def play_own_animation(scene: bpy.types.Scene, rig: bpy.types.Object, name: str, fps: float) -> list[str]:
    """Play the file's animation of this name from frame 0, at its own speed under the frame rate `fps`.

    Without a name, it is what a .blend file plays, or else an idle, or else the first. Returns notes for the user.
    """
    is_imported, notes = bool(source_of(rig, "fbx") or source_of(rig, "gltf")), []
    without_any = f"'{rig.name}' has no animation of its own, so it signs as it would without --layer."
    if name or is_imported or not users_animation(rig):
        names = list(_animations(rig, rig))
        listed = ", ".join(repr(known) for known in names[:MOST_NAMED]) or "none"
        meant = [name] if name in names else [known for known in names if _bare(known) == _bare(name)]
        if name and len(meant) != 1:
            raise GlosError(f"'{rig.name}' has no animation {name!r}. It has {listed}.")
        if not names:
            return [without_any]
        chosen = meant[0] if name else min(names, key=lambda known: "idle" not in known.lower())
        if len(names) > 1 and not name:
            notes.append(f"The signing is over {chosen!r}. --layer-over chooses among {listed}.")
        _play(rig, chosen, [*bpy.data.objects, *bpy.data.shape_keys] if is_imported else [rig])
        scene.frame_start = round(rig.animation_data.action.frame_range[0])
    if not can_layer(rig):
        return [without_any]
    first_frame, ratio = scene.frame_start, fps / scene_fps(scene)
    _retime(lambda frames: (frames - first_frame) * ratio)
    scene.frame_start = 0
    scene.frame_set(0)
    return notes


def _bare(name: str) -> str:
    """Return 'walk' for 'Armature|Walk', which is how Blender names the takes of an FBX."""
    return name.rpartition("|")[2].casefold()


def _animations(rig: bpy.types.Object, owner: bpy.types.ID) -> dict[str, Played]:
    """Return what each of the file's animations plays on the rig, or on another object or a set of shape keys."""
    if source_of(rig, "gltf"):  # its importer makes a track for each
        tracks = owner.animation_data.nla_tracks if owner.animation_data else ()
        return {
            track.name: (strip.action, getattr(strip, "action_slot", None))
            for track in tracks
            for strip in track.strips
        }
    if source_of(rig, "fbx"):  # its importer names an action OWNER|TAKE, or OWNER|TAKE|LAYER
        names = {action: action.name.removeprefix(f"{owner.name}|") for action in bpy.data.actions}
        return {
            name.removesuffix("|Layer0").removesuffix("|BaseLayer").removesuffix("|Base Layer"): (action, None)
            for action, name in names.items()
            if name != action.name and all_curves(action)
        }
    return {action.name: (action, None) for action in actions_for(rig)}


def _play(rig: bpy.types.Object, name: str, owners: list[bpy.types.ID]) -> None:
    for owner in owners:
        action, slot = _animations(rig, owner).get(name, (None, None))
        if action or owner.animation_data:
            assign(action, owner)
            if slot:
                owner.animation_data.action_slot = slot
            for track in owner.animation_data.nla_tracks:
                track.mute = True


def _retime(moved: Callable[[Any], Any]) -> None:
    """Move every key and every NLA strip of the file to the frames that `moved` gives for its own."""
    owners = (owner for owner in (*bpy.data.objects, *bpy.data.shape_keys) if owner.animation_data)
    strips = [strip for owner in owners for track in owner.animation_data.nla_tracks for strip in track.strips]
    curves = [curve for action in bpy.data.actions for curve in all_curves(action)]
    for curve in dict.fromkeys([*curves, *(curve for strip in strips for curve in strip.fcurves)]):
        points = np.empty((len(curve.keyframe_points), 2), np.float32)
        for part in ("co", "handle_left", "handle_right"):
            curve.keyframe_points.foreach_get(part, points.ravel())
            points[:, 0] = moved(points[:, 0])
            curve.keyframe_points.foreach_set(part, points.ravel())
    for action in bpy.data.actions:
        if action.use_frame_range:
            action.frame_range = moved(action.frame_start), moved(action.frame_end)
        action.update_tag()
    for strip in strips:
        start, end, blend_in, blend_out = strip.frame_start, strip.frame_end, strip.blend_in, strip.blend_out
        action_start, action_end = moved(strip.action_frame_start), moved(strip.action_frame_end)
        strip.action_frame_end = max(action_end, strip.action_frame_end)  # each end is kept from passing the other
        strip.action_frame_start, strip.action_frame_end = action_start, action_end
        strip.frame_start_raw, strip.frame_end_raw = moved(start), moved(end)
        strip.blend_in, strip.blend_out = moved(blend_in) - moved(0), moved(blend_out) - moved(0)
