"""Arranging the NLA beneath a take: the user's animation, earlier takes, and the pose of what neither animates."""

from collections.abc import Mapping
from contextlib import suppress

import bpy
import numpy as np

from ..actions import FILLER_TRACK, OURS, USERS_ACTION, assign, playing_strips, set_value, slot_curves
from ..rigs.face import face_keys
from ..splicing import CurveName
from .fillers import add_steps, add_strip, remove_fillers
from .loops import continue_strip, stops_early

UNDER_TRACK, TAKES_TRACK = "Under the signing", "Earlier signing"
HELD = "pose"  # the filler that holds what only the take animates
Pose = dict[CurveName, float]


def users_animation(owner: bpy.types.ID) -> list[bpy.types.AnimData | bpy.types.NlaStrip]:
    """Return what plays the user's own actions on a rig or on shape keys: its animation data, and NLA strips."""
    if not (animation := owner.animation_data):
        return []
    players = [animation, *(strip for track, strip in playing_strips(animation) if not _is_silenced(animation, track))]
    players += [inner for player in players[1:] for inner in player.strips]  # those of a meta strip
    return [player for player in players if player.action and OURS not in player.action and slot_curves(player)]


def displaced_action(rig: bpy.types.Object) -> bpy.types.Action | None:
    """Return the user's action that a take would stop, if the take is not layered."""
    if rig.animation_data in users_animation(rig):
        return rig.animation_data.action
    return next((track.strips[0].action for track in _tracks(rig, UNDER_TRACK)), None)


def push_down(owner: bpy.types.ID) -> None:
    """Move the user's active action to a track of its own, where it plays as it did."""
    animation = owner.animation_data_create()
    animation.use_tweak_mode = False
    for track in [track for track in animation.nla_tracks if _is_silenced(animation, track)]:
        track.mute = True  # as the take needs the NLA on, and no track solo
    animation.use_nla, action = True, animation.action
    if not action or OURS in action or not slot_curves(animation):
        return
    if all(strip.action != action for track in _tracks(owner, UNDER_TRACK) for strip in track.strips):
        track = animation.nla_tracks.new()
        track.name = UNDER_TRACK
        strip = add_strip(track, action, getattr(animation, "action_slot", None))
        strip.extrapolation, strip.blend_type = animation.action_extrapolation, animation.action_blend_type
        if animation.action_influence < 1:
            strip.use_animated_influence, strip.influence = True, animation.action_influence
            strip.keyframe_insert("influence", frame=strip.frame_start)
    if owner.id_type == "KEY":
        owner[USERS_ACTION] = action
    assign(None, owner)


def fill_in(owner: bpy.types.ID, pose: Mapping[CurveName, float], until: float) -> None:
    """Loop the user's animation up to the frame `until`, and hold what it leaves of `pose`.

    Outside the take, Blender would put each value that only the take animates back to its default.
    """
    remove_fillers(owner)
    animation, players = owner.animation_data, users_animation(owner)
    tracks = [track for track in animation.nla_tracks if any(strip in players for strip in track.strips)]
    for track in tracks:
        continue_strip(owner, track, until, was_active=track.name.startswith(UNDER_TRACK))
    animated = {(curve.data_path, curve.array_index) for player in players for curve in slot_curves(player)}
    animated |= {(path, index) for path, _ in animated if path.endswith("quaternion") for index in range(4)}
    if held := {name: np.array([[0, value]]) for name, value in pose.items() if name not in animated}:
        add_steps(owner, HELD, next(iter(tracks), None), held)


def held_pose(owner: bpy.types.ID) -> Pose:
    """Return what `fill_in` last held."""
    curves = (curve for track in _tracks(owner, FILLER_TRACK + HELD) for curve in slot_curves(track.strips[0]))
    return {(curve.data_path, curve.array_index): curve.evaluate(0) for curve in curves}


def stopping_actions(rig: bpy.types.Object, until: float) -> list[str]:
    """Return the name of the user's last action, if it ends before the frame `until` and does not loop."""
    strips = [player for player in users_animation(rig) if isinstance(player, bpy.types.NlaStrip)]
    last = sorted(strips, key=lambda strip: strip.frame_end)[-1:]
    return [strip.action.name for strip in last if stops_early(strip, until)]


def earlier_takes(rig: bpy.types.Object) -> list[bpy.types.Action]:
    """Return the takes that go on playing beside the active one."""
    return [strip.action for track in _tracks(rig, TAKES_TRACK) for strip in track.strips if strip.action]


def make_room(rig: bpy.types.Object, frames: tuple[float, float], keep_active: bool, is_layered: bool) -> None:
    """Take off the earlier takes that overlap these frames. If `keep_active`, the active take becomes one of them."""
    animation, takes = rig.animation_data_create(), earlier_takes(rig)
    animation.use_tweak_mode = False
    if keep_active and animation.action and OURS in animation.action and animation.action not in takes:
        takes.append(animation.action)
    for track in _tracks(rig, TAKES_TRACK):
        animation.nla_tracks.remove(track)
    track, free_from = None, -np.inf
    for take in sorted(takes, key=lambda take: take.frame_range[0]):
        start, end = take.frame_range
        if start >= free_from and (end <= frames[0] or start >= frames[1]):
            extrapolation = "NOTHING" if is_layered else "HOLD_FORWARD" if track else "HOLD"
            track, free_from = track or animation.nla_tracks.new(), end
            track.name = TAKES_TRACK
            slots = [slot for slot in getattr(take, "slots", ()) if slot.target_id_type == "OBJECT"]
            add_strip(track, take, next(iter(slots), None)).extrapolation = extrapolation


def confine_take(rig: bpy.types.Object, is_layered: bool) -> None:
    """Let the active take play at full strength: within its own frames if anything lies beneath it, or else always."""
    for owner in (rig, *face_keys(rig)):
        if (animation := owner.animation_data) and (not animation.action or OURS in animation.action):
            animation.action_blend_type, animation.action_influence = "REPLACE", 1
            animation.action_extrapolation = "NOTHING" if is_layered or earlier_takes(rig) else "HOLD"


def clear_beneath(rig: bpy.types.Object) -> None:
    """Remove the tracks that layering added, and put back the pose and the settings that they kept."""
    for owner in (rig, *face_keys(rig)):
        if animation := owner.animation_data:
            pose = held_pose(owner)
            remove_fillers(owner)
            animation.action_extrapolation = "HOLD"
            for track in _tracks(owner, UNDER_TRACK):
                for strip in track.strips:
                    if strip.action and strip.action == animation.action:
                        animation.action_extrapolation = strip.extrapolation
                        animation.action_blend_type = strip.blend_type
                        animation.action_influence = strip.influence if strip.use_animated_influence else 1
                animation.nla_tracks.remove(track)
            for (path, index), value in pose.items():
                with suppress(ValueError, KeyError):  # the bone has been renamed since
                    set_value(owner, path, value, index)


def follow_user(rig: bpy.types.Object) -> None:
    """Once the user has given the rig an action of their own again, and no take plays, leave its NLA as it was."""
    animation = rig.animation_data
    if not (animation and animation.action) or OURS in animation.action or animation.use_tweak_mode:
        return
    is_arranged = any(track.name.startswith((UNDER_TRACK, FILLER_TRACK)) for track in animation.nla_tracks)
    strips = (strip for track in animation.nla_tracks for strip in track.strips)
    if is_arranged and not any(strip.action and OURS in strip.action for strip in strips):
        clear_beneath(rig)


def _tracks(owner: bpy.types.ID, name: str) -> list[bpy.types.NlaTrack]:
    """Return the tracks of this name, to which Blender may have added a number."""
    tracks = owner.animation_data.nla_tracks if owner.animation_data else ()
    return [track for track in tracks if track.name.startswith(name) and track.strips]


def _is_silenced(animation: bpy.types.AnimData, track: bpy.types.NlaTrack) -> bool:
    return not animation.use_nla or (not track.is_solo and any(other.is_solo for other in animation.nla_tracks))
