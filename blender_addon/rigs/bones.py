"""A body's world rotations as the values of a rig's bones. Its rest pose and rotation modes are never changed."""

import bpy
import numpy as np
from mathutils import Quaternion

from glos_core.motion.rotations import (
    continuous,
    inverse,
    matrix_to_euler,
    matrix_to_quaternion,
    quaternion_to_matrix,
    rotated,
    rotvec_to_matrix,
    twist_angle,
    unit,
)
from glos_core.motion.skeleton import JOINT, SIDES

from .humanoid import Humanoid
from .mapping import loose_thumbs, parent_joint
from .names import is_named
from .rigify import is_rigify, is_rigify_skeleton, rigify_switches, still_controls

STANDING = ("pelvis", "left_hip", "right_hip")  # measured, but left as the user posed them, so a character can sit
OVERRIDING_CONSTRAINTS = ("IK", "COPY_ROTATION", "COPY_TRANSFORMS", "DAMPED_TRACK", "TRACK_TO")
CARRYING_CONSTRAINTS = ("CHILD_OF", "ARMATURE", "COPY_LOCATION")
Values = dict[str, np.ndarray]  # by data path: (frames, components)
BoneRotations = dict[str, np.ndarray]  # world rotations by bone name: (frames, 3, 3)


def bone_values(humanoid: Humanoid, world_rotations: np.ndarray) -> Values:
    """Return the values to key, for the joints' world rotations, (55, frames, 3, 3)."""
    rig, mapping, frames = humanoid.rig, humanoid.mapping, world_rotations.shape[1]
    keyed = {
        name: world_rotations[JOINT[joint]]
        for joint, name in mapping.items()
        if humanoid.is_smplx or joint not in STANDING
    }
    if is_rigify(rig):  # its controls follow each other through constraints, and it shares out twist by itself
        parents = {name: mapping.get(parent_joint(joint, mapping) or "") for joint, name in mapping.items()}
        still = still_controls(rig)
    else:
        for side in SIDES:
            keyed |= _twist_bones(humanoid, world_rotations, side)
        loose = _loose_bones(humanoid) if is_rigify_skeleton(rig) else {}
        keyed |= {name: world_rotations[JOINT[joint]] for name, joint in loose.items()}
        parents, still = _keyed_parents(rig, keyed)

    values = dict(rotation_values(rig.pose.bones[name], np.tile([1.0, 0, 0, 0], (frames, 1))) for name in still)
    values |= {rig.pose.bones[name].path_from_id("scale"): np.ones((frames, 3)) for name in still if "_master" in name}
    if is_rigify_skeleton(rig):
        values |= _locations(humanoid, world_rotations, keyed, parents, loose)
    for joint in loose_thumbs(rig, mapping):
        values |= _thumb_location(humanoid, world_rotations, joint, keyed, parents[mapping[joint]] or "")
    for name, rotation in keyed.items():
        bone, rest = rig.pose.bones[name], humanoid.rest_frame(name).astype(np.float32)
        if parents[name] in keyed and bone.bone.use_inherit_rotation:
            rotation = inverse(keyed[parents[name] or ""]) @ rotation
        path, components = rotation_values(bone, continuous(matrix_to_quaternion(rest.T @ rotation @ rest)))
        values[path] = components.round(6)  # so that a still bone is seen to be still
    return values


def switches(humanoid: Humanoid) -> dict[str, float]:
    """Return the settings, by data path, without which something else would move the keyed bones."""
    if is_rigify(humanoid.rig):
        return rigify_switches(humanoid.rig)
    keyed = [humanoid.rig.pose.bones[name] for joint, name in humanoid.mapping.items() if joint not in STANDING]
    thumbs = [humanoid.mapping[joint] for joint in loose_thumbs(humanoid.rig, humanoid.mapping)]
    return {
        constraint.path_from_id("influence"): 0
        for bone in keyed
        for constraint in bone.constraints
        if constraint.type in OVERRIDING_CONSTRAINTS
        or (bone.name in thumbs and constraint.type in CARRYING_CONSTRAINTS)
    }


def rotation_values(bone: bpy.types.PoseBone, quaternions: np.ndarray) -> tuple[str, np.ndarray]:
    """Return the data path and the values, (frames, 3 or 4), of quaternions (frames, 4) in the bone's rotation mode.

    Changing the mode would break the bone's other actions.
    """
    if bone.rotation_mode == "QUATERNION":
        return bone.path_from_id("rotation_quaternion"), quaternions
    if bone.rotation_mode == "AXIS_ANGLE":
        axis_angles = [(rotation.angle, *rotation.axis) for rotation in map(Quaternion, quaternions.tolist())]
        return bone.path_from_id("rotation_axis_angle"), np.array(axis_angles)
    return bone.path_from_id("rotation_euler"), matrix_to_euler(quaternion_to_matrix(quaternions), bone.rotation_mode)


def _keyed_parents(rig: bpy.types.Object, keyed: BoneRotations) -> tuple[dict[str, str | None], list[str]]:
    """Return each keyed bone's nearest keyed ancestor, and the bones between the two, which must be held at rest."""
    parents, between = {}, []
    for name in keyed:
        lineage = [ancestor.name for ancestor in rig.data.bones[name].parent_recursive]
        parents[name] = next((ancestor for ancestor in lineage if ancestor in keyed), None)
        if parents[name]:
            between += lineage[: lineage.index(parents[name])]
    return parents, between


def _loose_bones(humanoid: Humanoid) -> dict[str, str]:
    """Return the face's and the chest's bones that hang from no mapped one, each with the joint that it must follow."""
    mapped = {name for joint, name in humanoid.mapping.items() if joint not in STANDING}
    loose: dict[str, str] = {}
    for bone in humanoid.rig.data.bones:
        lineage = [member.name for member in (bone, *bone.parent_recursive)]
        if bone.name.startswith("DEF-") and mapped.isdisjoint(lineage) and loose.keys().isdisjoint(lineage):
            height = np.array(bone.head_local) @ humanoid.axes[:, 1]
            if height > humanoid.body["spine2"][1]:
                loose[bone.name] = "head" if height > humanoid.body["neck"][1] else "spine3"
    return loose


def _locations(
    humanoid: Humanoid,
    world_rotations: np.ndarray,
    keyed: BoneRotations,
    parents: dict[str, str | None],
    loose: dict[str, str],
) -> Values:
    """Return the location, (frames, 3), of each keyed bone that its parent does not carry to its place."""
    body, mapping = humanoid.body, humanoid.mapping
    joints = {name: joint for joint, name in mapping.items()} | loose
    positions, twist_bones, values = body.posed(world_rotations), keyed.keys() - joints, {}

    def carried_by(joint: str | None, point: np.ndarray) -> np.ndarray:
        if not joint:
            return point
        return np.asarray(positions[JOINT[joint]] + rotated(world_rotations[JOINT[joint]], point - body[joint]))

    for name, joint in joints.items():
        if name not in keyed:
            continue
        parent = parents[name] or ""
        if parent != mapping.get(parent_joint(joint, mapping) or "") and parent not in twist_bones:
            bone = humanoid.rig.pose.bones[name]
            head = np.array(bone.bone.head_local) @ humanoid.axes
            move = carried_by(joint, head) - carried_by(joints.get(parent), head)
            if parent:
                move = rotated(inverse(keyed[parent]), move)
            values[bone.path_from_id("location")] = move @ humanoid.rest_frame(name)
    return values


def _thumb_location(
    humanoid: Humanoid, world_rotations: np.ndarray, joint: str, keyed: BoneRotations, parent: str
) -> Values:
    """Return the location, (frames, 3), that keeps a thumb on its hand, though `parent`, in the forearm, carries it."""
    body, name = humanoid.body, humanoid.mapping[joint]
    elbow, wrist = (joint.replace("thumb1", part) for part in ("elbow", "wrist"))
    pivot = np.array(humanoid.rig.data.bones[parent].head_local) @ humanoid.axes
    from_pivot = world_rotations[JOINT[elbow]] @ (body[wrist] - pivot)
    from_pivot += world_rotations[JOINT[wrist]] @ (body[joint] - body[wrist])
    move = rotated(inverse(keyed[parent]), from_pivot) - (body[joint] - pivot)
    return {humanoid.rig.pose.bones[name].path_from_id("location"): move @ humanoid.rest_frame(name)}


def _twist_bones(humanoid: Humanoid, world_rotations: np.ndarray, side: str) -> BoneRotations:
    """Give each of an arm's twist bones the share of its limb's twist that its place along the limb calls for."""
    collar, upper_arm, forearm, hand = (
        world_rotations[JOINT[f"{side}_{joint}"]] for joint in ("collar", "shoulder", "elbow", "wrist")
    )
    result = {}
    for start, end, above, rotation in (
        ("shoulder", "elbow", collar, upper_arm),
        ("elbow", "wrist", upper_arm, forearm),
    ):
        limb, next_limb = (humanoid.rig.data.bones[humanoid.mapping[f"{side}_{joint}"]] for joint in (start, end))
        is_forearm = start == "elbow"
        beyond = {next_limb, *next_limb.children_recursive}
        in_chain = set(next_limb.parent_recursive) if is_forearm else set()
        twist_bones = [
            bone
            for bone in limb.children_recursive
            if bone not in beyond
            and (bone in in_chain or is_named(bone, "twist"))
            and not humanoid.rig.pose.bones[bone.name].constraints
        ]
        if not twist_bones:
            continue
        along = np.array(next_limb.head_local - limb.head_local)
        axis = unit(along @ humanoid.axes)
        twist = twist_angle(inverse(above) @ rotation, axis)
        untwisted = rotation @ rotvec_to_matrix(-twist[:, None] * axis)
        if is_forearm:  # an elbow cannot twist, so the twist bones take its twist as well as the wrist's
            twist = twist + twist_angle(inverse(forearm) @ hand, axis)
            result[limb.name] = untwisted
        for bone in twist_bones:
            share = np.clip(np.array(bone.head_local - limb.head_local) @ along / (along @ along), 0, 1)
            result[bone.name] = untwisted @ rotvec_to_matrix(share * twist[:, None] * axis)
    return result
