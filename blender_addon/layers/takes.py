"""Playing a new take over a character's own animation, and keeping it blended as it is edited."""

import json
from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Matrix

from glos_core.motion.skeleton import SIDES
from glos_core.motion.spec import Sign

from ..actions import MIRRORED, OURS, SWITCHES, follow_rig, play, playing_strips, slot_curves
from ..rigs.bones import Values, switches
from ..rigs.face import face_keys
from ..rigs.humanoid import Humanoid
from ..rigs.mapping import mapping_of
from ..rigs.recognition import smplx_bones
from .blending import blend, is_layered, mark_layered, signing_weights
from .parts import SPINE, arm_bones
from .tracks import Pose, confine_take, fill_in, held_pose, make_room, push_down, stopping_actions, users_animation

SPREAD = np.sin(np.radians(25))  # of an arm's length, by which its wrist lies further out than its shoulder
UNBENT = np.cos(np.radians(10) / 2)  # the w of a joint's quaternion


def can_layer(rig: bpy.types.Object) -> bool:
    """Tell whether the rig has animation of the user's that a take can be put over."""
    return bool(users_animation(rig)) and not _has_only_a_t_pose(rig)


def lay_under(humanoid: Humanoid, action: bpy.types.Action, body: Values, face: Values) -> dict[bpy.types.ID, Pose]:
    """Move the user's animation beneath a new take that keys these values, before the take plays.

    Returns the pose that the rig and each face have outside the take, where the user's animation leaves them alone.
    """
    rig, poses = humanoid.rig, {}
    animation = rig.animation_data
    playing = [animation.action, *(strip.action for _, strip in playing_strips(animation))]
    is_signing = any(candidate and OURS in candidate for candidate in playing)
    resting = arm_bones(humanoid) if _has_idle_arms(humanoid) else ()  # they would stick out sideways
    for owner, values in ((rig, body), *((keys, face) for keys in face_keys(rig))):
        pose: Pose = {}
        for path, columns in values.items():
            if owner == rig or path.split('"')[1] in owner.key_blocks:
                present = columns[0] if is_signing or path.startswith(resting) else np.ravel(owner.path_resolve(path))
                pose |= {(path, index): float(value) for index, value in enumerate(present)}
        if owner == rig:
            pose |= {(path, 0): value for path, value in json.loads(action.get(SWITCHES, "{}")).items() if path in body}
        poses[owner] = pose | held_pose(owner)
        push_down(owner)
    mark_layered(action)
    return poses


def blend_take(
    scene: bpy.types.Scene,
    humanoid: Humanoid,
    signs: Sequence[Sign],
    frames: tuple[int, int],
    poses: dict[bpy.types.ID, Pose] | None = None,
) -> None:
    """Keep the user's animation going under the rig's active take, and blend the take with it.

    `signs` and `frames`, whose end is exclusive, are the take's. `poses` are from `lay_under`, for a new take.
    """
    rig, fps = humanoid.rig, scene.render.fps / scene.render.fps_base
    for owner in (rig, *face_keys(rig)):
        if owner.animation_data:
            fill_in(owner, poses[owner] if poses else held_pose(owner), max(frames[1], scene.frame_end))
    for keys in face_keys(rig):
        if MIRRORED in keys:
            keys[MIRRORED] = ""  # so that the other takes' faces are laid on top again
    follow_rig(rig)
    confine_take(rig, is_layered=True)
    blend(humanoid, rig.animation_data.action, signing_weights(signs, frames, fps), frames[0])


def switch_to(rig: bpy.types.Object, take: bpy.types.Action) -> None:
    """Make one of the rig's earlier takes the active one. The take that was active goes on playing."""
    make_room(rig, take.frame_range[:], keep_active=True, is_layered=is_layered(take))
    play(take, rig)
    confine_take(rig, is_layered(take))
    follow_rig(rig)


def layer_notes(rig: bpy.types.Object) -> list[str]:
    """Return what the user should be told about the animation beneath the rig's active take."""
    action = rig.animation_data.action
    if not is_layered(action):
        return []
    return [
        f"'{name}' does not loop, so {rig.name} stays in its last pose while the signing goes on."
        for name in stopping_actions(rig, action.frame_range[1])
    ]


def _has_only_a_t_pose(rig: bpy.types.Object) -> bool:
    """Tell whether its action stands straight and still, with its arms spread, as many imported files' do."""
    animation, mapping = rig.animation_data, mapping_of(rig)
    if users_animation(rig) != [animation] or any(bone.constraints for bone in rig.pose.bones):  # it has controls
        return False
    first, last = animation.action.frame_range
    frames = np.linspace(first, last, 8).tolist()
    if any(
        abs(curve.evaluate(at) - curve.evaluate(frames[0])) > 1e-3 for curve in slot_curves(animation) for at in frames
    ):
        return False
    bones = {joint: rig.pose.bones[name] for joint, name in mapping.items() if name in rig.pose.bones}
    if any(f"{side}_{joint}" not in bones for side in SIDES for joint in ("shoulder", "wrist")):
        return False
    outwards = (bones["left_shoulder"].head - bones["right_shoulder"].head).normalized()
    left, right = ((bones[f"{side}_wrist"].head - bones[f"{side}_shoulder"].head).normalized() for side in SIDES)
    # An importer may turn the pelvis to stand a character up. Only an SMPL-X one would be reset by the signing.
    straight = ("left_hip", "right_hip", *SPINE, *(["pelvis"] if smplx_bones(rig) else []))
    bends = (abs(bones[joint].matrix_basis.to_quaternion().w) for joint in straight if joint in bones)
    return bool(min(left @ outwards, -right @ outwards) > SPREAD and min(bends, default=1) > UNBENT)


def _has_idle_arms(humanoid: Humanoid) -> bool:
    """Tell whether the user has neither animated nor posed the arms."""
    rig, arms = humanoid.rig, arm_bones(humanoid)
    paths = (curve.data_path for player in users_animation(rig) for curve in slot_curves(player))
    bones = (bone for bone in rig.pose.bones if f"{bone.path_from_id()}." in arms)
    is_posed = any(bone.matrix_basis != Matrix.Identity(4) for bone in bones)
    return not (switches(humanoid) or is_posed or any(path.startswith(arms) for path in paths))
