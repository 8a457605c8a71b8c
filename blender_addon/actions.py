"""Generated actions, across Blender's versions, and keeping each one's face with its body.

Bones and shape keys are animated apart: by two slots of one action, or before 4.4 by two actions.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import bpy

from .rigs.face import face_keys
from .stash import restash

OURS, FACE_ACTION, SWITCHES = "glos_generated", "glos_face", "glos_switches"  # action properties
MIRRORED = "glos_strips"  # a shape-key property: the strips that its tracks were last copied from
USERS_ACTION = "glos_theirs"  # a shape-key property: the user's own action, which plays again when the rig's does
TRACK_PREFIX = "GLOS: "
FILLER_TRACK = "GLOS fills in: "  # begins the name of a track that only keeps things going beneath a layered take
STRIP_SETTINGS = (
    "action_frame_start",
    "action_frame_end",
    "scale",
    "repeat",
    "blend_in",
    "blend_out",
    "extrapolation",
    "use_reverse",
)


def new_action(title: str) -> bpy.types.Action:
    action = bpy.data.actions.new(" ".join(title.split())[:48])
    action.use_fake_user = action[OURS] = True
    return action


def curves_for(action: bpy.types.Action, id_type: str, name: str) -> Any:
    """Return what holds the `fcurves` and `groups` for the rig ('OBJECT') or for the face ('KEY')."""
    if not hasattr(action, "slots"):
        if id_type == "KEY":
            action[FACE_ACTION] = new_action(f"{action.name} (face)")
        return action.get(FACE_ACTION, action)
    if not action.layers:
        action.layers.new("Layer").strips.new(type="KEYFRAME")
    slot = action.slots.new(id_type, name)  # Blender picks a slot by its owner's name
    return action.layers[0].strips[0].channelbag(slot, ensure=True)


def play(action: bpy.types.Action, rig: bpy.types.Object) -> None:
    """Make it the active action of the rig and of its face."""
    assign(action, rig)
    if face := _face_of(action):
        for keys in face_keys(rig):
            if (users_action := keys.animation_data and keys.animation_data.action) and OURS not in users_action:
                keys[USERS_ACTION] = users_action
            assign(face, keys)
    _restore_switches(rig, [action])


def follow_rig(rig: bpy.types.Object) -> None:
    """After the user has changed the rig's action or its NLA strips, do the same to the face.

    A face that plays an action of the user's own is left alone. Nothing is written unless it differs.
    """
    if not (animation := rig.animation_data) or animation.use_tweak_mode:
        return
    action = animation.action
    if action and OURS in action and hasattr(action, "slots") and not animation.action_slot:
        assign(action, rig)
    _restore_switches(rig, [action, *(strip.action for _, strip in playing_strips(animation))])
    strips = [(track, strip) for track, strip in playing_strips(animation) if _face_of(strip.action)]
    for _, strip in strips:
        if hasattr(strip, "action_slot") and not strip.action_slot:
            strip.action_slot = _slot(strip.action, "OBJECT")
            strip.action_frame_start, strip.action_frame_end = strip.action.frame_range
    for keys in face_keys(rig):
        playing = keys.animation_data and keys.animation_data.action
        if playing != _face_of(action) and (not playing or OURS in playing):
            plays_users_action = action and OURS not in action
            assign(keys.pop(USERS_ACTION, None) if plays_users_action else _face_of(action), keys)
        _mirror_strips(strips, keys)


def playing_strips(animation: bpy.types.AnimData) -> list[tuple[bpy.types.NlaTrack, bpy.types.NlaStrip]]:
    tracks = [track for track in animation.nla_tracks if not (track.mute or track.name.startswith(FILLER_TRACK))]
    return [(track, strip) for track in tracks for strip in track.strips if not strip.mute]


def all_curves(action: bpy.types.Action) -> list[bpy.types.FCurve]:
    """Return the curves of the rig and of its face. A file from before 4.4 keeps the face's in a second action."""
    face = action.get(FACE_ACTION)
    return _curves_of(action) + (_curves_of(face) if face else [])


def slot_curves(player: bpy.types.AnimData | bpy.types.NlaStrip) -> list[bpy.types.FCurve]:
    """Return the curves that an active action or a strip plays on its owner."""
    if not hasattr(player, "action_slot"):
        return list(player.action.fcurves)
    strips = (strip for layer in player.action.layers for strip in layer.strips)
    bags = (bag for strip in strips for bag in strip.channelbags if bag.slot == player.action_slot)
    return [curve for bag in bags for curve in bag.fcurves]


def set_value(owner: bpy.types.ID, path: str, value: float, index: int = 0) -> None:
    """Set what a curve of this data path and index would animate."""
    if path.endswith('"]'):
        holder, _, name = path[:-2].rpartition('["')
        owner.path_resolve(holder)[name] = type(owner.path_resolve(path))(value)
    elif isinstance(present := owner.path_resolve(path), float):
        holder, _, name = path.rpartition(".")
        setattr(owner.path_resolve(holder), name, value)
    else:
        present[index] = value


def _curves_of(action: bpy.types.Action) -> list[bpy.types.FCurve]:
    if not hasattr(action, "slots"):
        return list(action.fcurves)
    return [
        curve for layer in action.layers for strip in layer.strips for bag in strip.channelbags for curve in bag.fcurves
    ]


def remember_switches(action: bpy.types.Action, rig: bpy.types.Object, paths: Iterable[str]) -> None:
    """Store on the action the present values of the settings that it keys, such as IK or FK.

    The rig's other actions need those settings as they were.
    """
    if paths:
        earlier = rig.animation_data and rig.animation_data.action
        before = json.loads(earlier.get(SWITCHES, "{}")) if earlier else {}
        action[SWITCHES] = json.dumps({path: before.get(path, rig.path_resolve(path)) for path in paths})


def _restore_switches(rig: bpy.types.Object, playing: list[bpy.types.Action]) -> None:
    """Put the remembered settings back, once, when the last action that keys them has left the rig."""
    scene, pending = bpy.context.scene, f"{SWITCHES} {rig.name}"[:63]
    switches = next((action[SWITCHES] for action in playing if action and SWITCHES in action), None)
    if switches and scene.get(pending) != switches:
        scene[pending] = switches
    elif not switches and pending in scene:
        for path, value in json.loads(scene.pop(pending)).items():
            with suppress(ValueError, KeyError):  # the bone has been renamed since
                set_value(rig, path, value)
        rig.update_tag(refresh={"OBJECT", "DATA", "TIME"})


def _face_of(action: bpy.types.Action | None) -> bpy.types.Action | None:
    """Return the action that holds a generated action's face curves, if it has any."""
    if not action or OURS not in action:
        return None
    return action.get(FACE_ACTION) or (action if _slot(action, "KEY") else None)


def _slot(action: bpy.types.Action, id_type: str, name: str = "") -> Any:
    """Return the action's slot for a type of data, preferring the one with this name."""
    slots = [slot for slot in getattr(action, "slots", ()) if slot.target_id_type == id_type]
    return min(slots, key=lambda slot: slot.name_display != name, default=None)


def assign(action: bpy.types.Action | None, owner: bpy.types.ID) -> None:
    """Make it the active action of a rig or of shape keys, and keep the action that it replaces in the file."""
    animation = owner.animation_data_create()
    animation.use_tweak_mode = False
    if replaced := animation.action:
        replaced.use_fake_user = True  # or Blender would drop it on saving
    animation.action = action
    if owner.id_type == "KEY":
        restash(owner, [face for face in (replaced, action) if face and OURS in face])
    if action:
        for track in animation.nla_tracks:
            track.is_solo = False  # a solo track silences the active action
        if slot := _slot(action, owner.id_type, owner.name):
            animation.action_slot = slot


def _mirror_strips(strips: list[tuple[bpy.types.NlaTrack, bpy.types.NlaStrip]], keys: bpy.types.Key) -> None:
    """Give the shape keys a copy of each of the rig's NLA strips, unless they have those already."""
    layout = [
        (track.name, strip.action.name, strip.frame_start, *(getattr(strip, name) for name in STRIP_SETTINGS))
        for track, strip in strips
    ]
    if keys.get(MIRRORED, "[]") == repr(layout):
        return
    keys[MIRRORED] = repr(layout)
    tracks = keys.animation_data_create().nla_tracks
    faces = [_face_of(strip.action) for _, strip in strips]
    for track in [track for track in tracks if track.name.startswith(TRACK_PREFIX)]:
        faces += [strip.action for strip in track.strips if strip.action]
        tracks.remove(track)
    for _, strip in strips:  # a track each, as a copy has its full length until it is trimmed
        track = tracks.new()
        track.name = TRACK_PREFIX + strip.name
        copy = track.strips.new(strip.name, 0, _face_of(strip.action))
        if slot := _slot(copy.action, "KEY"):
            copy.action_slot = slot
        for name in STRIP_SETTINGS:
            setattr(copy, name, getattr(strip, name))
        copy.frame_start_ui = strip.frame_start
        if copy.extrapolation == "HOLD" and strip != strips[0][1]:
            copy.extrapolation = "HOLD_FORWARD"  # or, from its own track, it would cover the earlier strips
    restash(keys, faces)
