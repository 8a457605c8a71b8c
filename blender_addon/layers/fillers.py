"""The NLA strips that fill in beneath a take. They hold nothing of the user's, and are made anew with each take."""

from collections.abc import Mapping

import bpy
import numpy as np

from ..actions import FILLER_TRACK, curves_for
from ..keys import CONSTANT, new_keys, replace_keys
from ..splicing import CurveName

STEPS = "glos_steps"  # an action's property: it is a filler's own


def filler_track(owner: bpy.types.ID, name: str, above: bpy.types.NlaTrack | None) -> bpy.types.NlaTrack:
    """Add a track just above another, or else at the top."""
    track = owner.animation_data.nla_tracks.new(prev=above)
    track.name, track.select = FILLER_TRACK + name, False
    return track


def add_strip(track: bpy.types.NlaTrack, action: bpy.types.Action, slot: object = None) -> bpy.types.NlaStrip:
    """Add a strip that plays the action at its own frames."""
    start, end = action.frame_range
    strip = track.strips.new(action.name, int(start), action)
    if slot:
        strip.action_slot = slot
    strip.action_frame_start, strip.action_frame_end = start, max(end, start + 1)
    strip.frame_start_ui, strip.select = start, False
    return strip


def add_steps(
    owner: bpy.types.ID, name: str, above: bpy.types.NlaTrack | None, steps: Mapping[CurveName, np.ndarray]
) -> bpy.types.NlaStrip:
    """Add a track on which each curve steps through its frames and values, (keys, 2)."""
    action = bpy.data.actions.new(f".{FILLER_TRACK}{name}")  # the dot keeps it out of Blender's menus
    action[STEPS], has_slots = True, hasattr(action, "slots")
    curves = curves_for(action, owner.id_type if has_slots else "OBJECT", owner.name)
    for (path, index), points in steps.items():
        replace_keys(curves.fcurves.new(path, index=index), 0, 0, new_keys(points, CONSTANT))
    return add_strip(filler_track(owner, name, above), action, action.slots[0] if has_slots else None)


def remove_fillers(owner: bpy.types.ID) -> None:
    tracks = owner.animation_data.nla_tracks
    for track in [track for track in tracks if track.name.startswith(FILLER_TRACK)]:
        actions = [strip.action for strip in track.strips if strip.action and STEPS in strip.action]
        tracks.remove(track)
        for action in actions:
            if not action.users:
                bpy.data.actions.remove(action)
