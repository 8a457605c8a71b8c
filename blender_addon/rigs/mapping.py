"""A rig's mapping: what was recognised, as the user has corrected it, and whether it can sign."""

from pathlib import Path

import bpy

from glos_core.errors import GlosError
from glos_core.files import read_versioned_json, write_json
from glos_core.motion.skeleton import FINGERS, JOINT, JOINTS, PARENTS, SIDES, finger_joints

from .recognition import Mapping, is_rigify, is_rigify_skeleton, recognise

VERSION = 1
TRUNK = ["pelvis", "spine1", "spine2", "spine3", "neck", "head", "jaw", "left_eye_smplhf", "right_eye_smplhf"]
ARMS = {side: [f"{side}_{joint}" for joint in ("collar", "shoulder", "elbow", "wrist")] for side in SIDES}
GROUPS = {"TRUNK": [*TRUNK, "left_hip", "right_hip"]} | {
    side.upper(): ARMS[side] + finger_joints(side) for side in SIDES
}
_LABELS = {"shoulder": "upper arm", "elbow": "forearm", "wrist": "hand", "eye_smplhf": "eye", "hip": "thigh"}
_recognised: dict[int, tuple[object, Mapping]] = {}  # by armature; the panel asks at every redraw


def label(joint: str) -> str:
    side, _, part = joint.partition("_")
    return f"{side} {_LABELS.get(part, part)}".strip()


def mapping_of(rig: bpy.types.Object) -> Mapping:
    tree = [(bone.name, bone.parent and bone.parent.name) for bone in rig.data.bones]
    if _recognised.get(rig.data.session_uid, (None,))[0] != tree:
        _recognised[rig.data.session_uid] = tree, recognise(rig)
    corrections = {choice.name: choice.bone for choice in getattr(rig, "glos_bones", ()) if choice.name in JOINT}
    return {joint: bone for joint, bone in (_recognised[rig.data.session_uid][1] | corrections).items() if bone}


def parent_joint(joint: str, mapping: Mapping) -> str | None:
    """The nearest above it that the rig has."""
    parent = PARENTS[JOINT[joint]]
    return (
        None if parent < 0 else JOINTS[parent] if JOINTS[parent] in mapping else parent_joint(JOINTS[parent], mapping)
    )


def fault_of(rig: bpy.types.Object, mapping: Mapping) -> str | None:
    """Why it cannot sign."""
    bones = rig.data.bones
    if lost := next((name for name in mapping.values() if name not in bones), None):
        return f"it has no bone '{lost}'"
    arms = [joint for side in SIDES for joint in ARMS[side][1:]]
    fingers = [f"{side}_{finger}{knuckle}" for side in SIDES for finger in FINGERS for knuckle in (1, 2)]
    if not any(joint in mapping for joint in fingers):
        return "no finger bones were found, and signs are made with the fingers"
    if missing := next((joint for joint in (*fingers, *arms, "head") if joint not in mapping), None):
        return f"no bone was found for its {label(missing)}" + ", and signs need all five fingers" * (
            missing in fingers
        )
    is_one_tree = not (is_rigify(rig) or is_rigify_skeleton(rig))
    for joint, name in mapping.items():
        if other := next((own for own, bone in mapping.items() if bone == name and own != joint), None):
            return f"'{name}' is both its {label(joint)} and its {label(other)}"
        parent = parent_joint(joint, mapping)
        if parent and is_one_tree and bones[mapping[parent]] not in bones[name].parent_recursive:
            return f"its {label(joint)}, '{name}', does not descend from its {label(parent)}, '{mapping[parent]}'"
    return None


def checked_mapping(rig: bpy.types.Object) -> Mapping:
    mapping = mapping_of(rig)
    if fault := fault_of(rig, mapping):
        raise GlosError(
            f"'{rig.name}' cannot sign, as {fault}. If it has those bones, name them under Character or with --mapping."
        )
    return mapping


def set_mapping(rig: bpy.types.Object, mapping: Mapping) -> None:
    """Every joint gets a choice, which the panel can then edit. It is saved with the rig."""
    for joint in (joint for group in GROUPS.values() for joint in group):
        choice = rig.glos_bones.get(joint) or rig.glos_bones.add()
        choice.name, choice.bone = joint, mapping.get(joint, "")


def save_mapping(rig: bpy.types.Object, path: Path) -> None:
    write_json(path, {"format": "glos-mapping", "version": VERSION, "bones": mapping_of(rig)})


def read_mapping(path: Path) -> Mapping:
    bones = read_versioned_json(path, "mapping", VERSION).get("bones")
    if not isinstance(bones, dict) or not all(joint in JOINT and isinstance(own, str) for joint, own in bones.items()):
        raise GlosError(f"The 'bones' of {path.name} must give SMPL-X's joints their bones' names: mend it.")
    return bones
