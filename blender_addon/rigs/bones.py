"""A body's turns as the values of a rig's bones. Its rest pose and rotation modes are never changed."""

import bpy
import numpy as np
from mathutils import Quaternion

from glos_core.motion.rotations import (
    continuous,
    inverse,
    matrix_to_euler,
    matrix_to_quaternion,
    quaternion_to_matrix,
    rotvec_to_matrix,
    turned,
    twist_angle,
    unit,
)
from glos_core.motion.skeleton import FINGERS, JOINT, SIDES

from .humanoid import Humanoid
from .mapping import parent_joint
from .recognition import is_named, is_rigify, is_rigify_skeleton

STANDING = ("pelvis", "left_hip", "right_hip")  # measured, but left as the user posed them, so a character can sit
OVERRIDING_CONSTRAINTS = ("IK", "COPY_ROTATION", "COPY_TRANSFORMS", "DAMPED_TRACK", "TRACK_TO")
_RIGIFY_SWITCHES = {"torso": {"neck_follow": 1, "head_follow": 1}} | {
    f"upper_arm_parent.{side}": {"IK_FK": 1, "FK_limb_follow": 0} for side in "LR"
}
Values = dict[str, np.ndarray]  # by data path: (frames, n)


def bone_values(humanoid: Humanoid, turns: np.ndarray) -> Values:
    rig, mapping, frames = humanoid.rig, humanoid.mapping, turns.shape[1]
    keyed = {own: turns[JOINT[joint]] for joint, own in mapping.items() if humanoid.is_smplx or joint not in STANDING}
    if is_rigify(rig):  # its controls follow each other through constraints, and it shares out twist by itself
        parents = {own: mapping.get(parent_joint(joint, mapping) or "") for joint, own in mapping.items()}
        still = [f"{'f_' * (own != 'thumb')}{own}.01_master.{side}" for own in FINGERS for side in "LR"]
        still = [name for name in (*still, "palm.L", "palm.R") if name in rig.pose.bones]
    else:
        for side in SIDES:
            keyed |= _with_twist_bones(humanoid, turns, side)
        followed = _loose_bones(humanoid) if is_rigify_skeleton(rig) else {}
        keyed |= {name: turns[JOINT[joint]] for name, joint in followed.items()}
        lines = {name: [own.name for own in rig.data.bones[name].parent_recursive] for name in keyed}
        parents = {name: next((own for own in line if own in keyed), None) for name, line in lines.items()}
        still = [own for name, line in lines.items() if parents[name] for own in line[: line.index(parents[name])]]

    values = dict(rotation_values(rig.pose.bones[name], np.tile([1.0, 0, 0, 0], (frames, 1))) for name in still)
    values |= {rig.pose.bones[own].path_from_id("scale"): np.ones((frames, 3)) for own in still if "_master" in own}
    if is_rigify_skeleton(rig):
        values |= _locations(humanoid, turns, keyed, parents, followed)
    for name, turn in keyed.items():
        bone, rest = rig.pose.bones[name], humanoid.rest_frame(name).astype(np.float32)
        if parents[name] in keyed and bone.bone.use_inherit_rotation:
            turn = inverse(keyed[parents[name] or ""]) @ turn
        path, own = rotation_values(bone, continuous(matrix_to_quaternion(rest.T @ turn @ rest)))
        values[path] = own.round(6)  # so that a still bone is seen to be still
    return values


def _loose_bones(humanoid: Humanoid) -> dict[str, str]:
    """The face's and the chest's bones that hang from no mapped one, each with the joint that it must follow."""
    mapped = {name for joint, name in humanoid.mapping.items() if joint not in STANDING}
    loose = {}
    for bone in humanoid.rig.data.bones:
        line = [own.name for own in (bone, *bone.parent_recursive)]
        if bone.name.startswith("DEF-") and mapped.isdisjoint(line) and not any(own in loose for own in line):
            height = np.array(bone.head_local) @ humanoid.axes[:, 1]
            if height > humanoid.body["spine2"][1]:
                loose[bone.name] = "head" if height > humanoid.body["neck"][1] else "spine3"
    return loose


def _locations(
    humanoid: Humanoid, turns: np.ndarray, keyed: Values, parents: dict[str, str | None], followed: dict[str, str]
) -> Values:
    """For each bone that its parent does not carry to its place."""
    body, joints = humanoid.body, {name: joint for joint, name in humanoid.mapping.items()} | followed
    places, values = body.posed(turns), {}
    for name, joint in joints.items():
        if name in keyed and (parent := parents[name] or "") not in (
            humanoid.mapping.get(parent_joint(joint, humanoid.mapping) or ""),
            *keyed.keys() - joints,
        ):
            bone = humanoid.rig.pose.bones[name]
            head = np.array(bone.bone.head_local) @ humanoid.axes
            wanted, carried = (
                places[JOINT[own]] + turned(turns[JOINT[own]], head - body[own]) if own else head
                for own in (joint, joints.get(parent))
            )
            move = turned(inverse(keyed[parent]), wanted - carried) if parent else wanted - carried
            values[bone.path_from_id("location")] = move @ humanoid.rest_frame(name)
    return values


def switches(humanoid: Humanoid) -> dict[str, float]:
    """The settings, by data path, without which something else would move the keyed bones."""
    bones = humanoid.rig.pose.bones
    if is_rigify(humanoid.rig):
        return {
            f'{bones[name].path_from_id()}["{setting}"]': value
            for name, settings in _RIGIFY_SWITCHES.items()
            for setting, value in settings.items()
            if setting in bones.get(name, ())
        }
    keyed = [bones[name] for joint, name in humanoid.mapping.items() if joint not in STANDING]
    constraints = (own for bone in keyed for own in bone.constraints if own.type in OVERRIDING_CONSTRAINTS)
    return {own.path_from_id("influence"): 0 for own in constraints}


def rotation_values(bone: bpy.types.PoseBone, quaternions: np.ndarray) -> tuple[str, np.ndarray]:
    """Changing a bone's mode would break its other actions, so the values follow the mode."""
    if bone.rotation_mode == "QUATERNION":
        return bone.path_from_id("rotation_quaternion"), quaternions
    if bone.rotation_mode == "AXIS_ANGLE":
        turns = map(Quaternion, quaternions.tolist())
        return bone.path_from_id("rotation_axis_angle"), np.array([(turn.angle, *turn.axis) for turn in turns])
    return bone.path_from_id("rotation_euler"), matrix_to_euler(quaternion_to_matrix(quaternions), bone.rotation_mode)


def _with_twist_bones(humanoid: Humanoid, turns: np.ndarray, side: str) -> dict[str, np.ndarray]:
    """Each twist bone takes the share of its limb's twist that its place along the limb gives it."""
    collar, upper, lower, hand = (turns[JOINT[f"{side}_{own}"]] for own in ("collar", "shoulder", "elbow", "wrist"))
    result = {}
    for start, end in (("shoulder", "elbow"), ("elbow", "wrist")):
        limb, next_limb = (humanoid.rig.data.bones[humanoid.mapping[f"{side}_{own}"]] for own in (start, end))
        beyond = {next_limb, *next_limb.children_recursive}
        chained = set(next_limb.parent_recursive) if start == "elbow" else set()
        helpers = [
            own
            for own in limb.children_recursive
            if own not in beyond and (own in chained or is_named(own, "twist|roll"))
        ]
        helpers = [own for own in helpers if not humanoid.rig.pose.bones[own.name].constraints]
        if not helpers:
            continue
        line = np.array(next_limb.head_local - limb.head_local)
        axis = unit(line @ humanoid.axes)
        own_twist = twist_angle(inverse(upper) @ lower if start == "elbow" else inverse(collar) @ upper, axis)
        whole = own_twist + (twist_angle(inverse(lower) @ hand, axis) if start == "elbow" else 0)
        untwisted = (lower if start == "elbow" else upper) @ rotvec_to_matrix(-own_twist[:, None] * axis)
        if start == "elbow":
            result[limb.name] = untwisted
        for own in helpers:
            share = np.clip(np.array(own.head_local - limb.head_local) @ line / (line @ line), 0, 1)
            result[own.name] = untwisted @ rotvec_to_matrix(share * whole[:, None] * axis)
    return result
