"""What a rig plays, recorded to become the takes of a file."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

import bpy

from glos_core.motion.spec import Sign

from ..actions import OURS, USERS_ACTION, all_curves, assign, follow_rig, play, set_value
from ..layers.fillers import STEPS
from ..layers.tracks import held_pose
from ..rigs.face import face_keys
from ..rigs.rigify import is_rigify
from ..rigs.surface import carrying_bone, shown_meshes
from .sampling import Samples, keeping_the_pose, played_signs, sample
from .temporary import meanwhile

REST_VALUES = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}


class Recording(NamedTuple):
    """A take's name, the poses of the exported bones, and its signs, which count frames from its first."""

    name: str
    samples: Samples
    signs: list[Sign]


def record(context: bpy.types.Context, rig: bpy.types.Object, name: str) -> Recording:
    """Record all that the rig plays now."""
    return Recording(name, sample(context.scene, rig, exported_bones(context, rig)), played_signs(context.scene, rig))


def record_action(context: bpy.types.Context, rig: bpy.types.Object, action: bpy.types.Action, name: str) -> Recording:
    """Record one action, with its face, from its first frame to its last. The rig then plays what it did before."""
    first, last = map(round, action.frame_range)
    with keeping_the_pose(context, rig), _playing(rig, action):
        samples = sample(context.scene, rig, exported_bones(context, rig), range(first, last + 1))
    return Recording(name, samples, [sign.moved(-first) for sign in action.glos.as_keyed()])


def actions_for(rig: bpy.types.Object) -> list[bpy.types.Action]:
    """Return the file's actions that animate this rig's bones, but for those that were made for another rig."""
    other_rigs = {other.name for other in bpy.data.objects if other.type == "ARMATURE" and other != rig}
    paths = {bone.path_from_id() for bone in rig.pose.bones}

    def fits(action: bpy.types.Action) -> bool:
        owners = {slot.name_display for slot in getattr(action, "slots", ()) if slot.target_id_type == "OBJECT"}
        if STEPS in action or (owners and owners <= other_rigs and not _is_used_by(rig, action)):
            return False
        keyed = {curve.data_path.partition('"]')[0] + '"]' for curve in all_curves(action)}
        bones = {path for path in keyed if path.startswith("pose.bones")}
        return 2 * len(bones & paths) > len(bones)

    return list(filter(fits, bpy.data.actions))


def exported_meshes(context: bpy.types.Context, rig: bpy.types.Object) -> list[bpy.types.Object]:
    return [mesh for mesh in shown_meshes(rig) if mesh.name in context.view_layer.objects]


def deforming_bones(context: bpy.types.Context, rig: bpy.types.Object) -> set[bpy.types.Bone]:
    """Return the bones that move or carry a mesh, and Rigify's root."""
    bones = {bone for bone in rig.data.bones if bone.use_deform}
    bones |= {carrier.bone for mesh in exported_meshes(context, rig) if (carrier := carrying_bone(mesh, rig))}
    if is_rigify(rig) and "root" in rig.data.bones:
        bones.add(rig.data.bones["root"])
    return bones


def exported_bones(context: bpy.types.Context, rig: bpy.types.Object) -> list[str]:
    """Return the names of the deforming bones, and of those that they hang from."""
    return sorted({member.name for bone in deforming_bones(context, rig) for member in (bone, *bone.parent_recursive)})


def _is_used_by(rig: bpy.types.Object, action: bpy.types.Action) -> bool:
    animation = rig.animation_data
    strips = [strip for track in animation.nla_tracks for strip in track.strips] if animation else []
    return bool(animation) and action in (animation.action, *(strip.action for strip in strips))


@contextmanager
def _playing(rig: bpy.types.Object, action: bpy.types.Action) -> Iterator[None]:
    """Play this action in place of the active one. The user's own NLA strips stay under a generated action."""
    animation = rig.animation_data_create()
    with ExitStack() as stack:
        stack.enter_context(_without_following())
        stack.callback(follow_rig, rig)
        stack.enter_context(meanwhile(animation, "use_tweak_mode", False))
        for track in animation.nla_tracks:
            stack.enter_context(meanwhile(track, "is_solo", False))
            if OURS not in action or any(strip.action and OURS in strip.action for strip in track.strips):
                stack.enter_context(meanwhile(track, "mute", True))
        if animation.action != action:
            if animation.action:
                _clear_pose(rig, animation.action)
            for owner in (rig, *face_keys(rig)):
                stack.enter_context(_keeping_the_action(owner))
            play(action, rig)
        yield


@contextmanager
def _without_following() -> Iterator[None]:
    """Keep the add-on from taking a change of action for the user's, and rearranging the NLA to suit it."""
    handlers, addon = bpy.app.handlers.depsgraph_update_post, __package__.rpartition(".")[0]
    ours = [handler for handler in handlers if getattr(handler, "__module__", "") == addon]
    for handler in ours:
        handlers.remove(handler)
    try:
        yield
    finally:
        handlers.extend(ours)


@contextmanager
def _keeping_the_action(owner: bpy.types.ID) -> Iterator[None]:
    """Give a rig or a set of shape keys its active action back afterwards."""
    animation, users_action = owner.animation_data_create(), owner.get(USERS_ACTION)
    action, slot = animation.action, getattr(animation, "action_slot", None)
    try:
        yield
    finally:
        assign(action, owner)
        if slot:
            animation.action_slot = slot
        owner.pop(USERS_ACTION, None)
        if users_action:
            owner[USERS_ACTION] = users_action


def _clear_pose(rig: bpy.types.Object, action: bpy.types.Action) -> None:
    """Put at rest all that an action keys, so that its present frame does not linger under another.

    What the user had posed before a take was layered over it comes back.
    """
    keyed = {curve.data_path for curve in all_curves(action)}
    for bone in rig.pose.bones:
        for name, values in REST_VALUES.items():
            if bone.path_from_id(name) in keyed:
                setattr(bone, name, values)
    for shape in (shape for keys in face_keys(rig) for shape in keys.key_blocks):
        if shape.path_from_id("value") in keyed:
            shape.value = 0
    for (path, index), value in held_pose(rig).items():
        with suppress(ValueError, KeyError):  # the bone has been renamed since
            if path.rpartition(".")[2] in REST_VALUES:
                set_value(rig, path, value, index)
