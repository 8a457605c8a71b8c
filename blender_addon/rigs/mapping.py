"""A rig's mapping: what was recognised, as the user has corrected it, and whether it can sign."""

from pathlib import Path

import bpy

from glos_core.errors import GlosError
from glos_core.files import read_versioned_json, write_json
from glos_core.motion.skeleton import FINGERS, JOINT, JOINTS, PARENTS, SIDES, finger_joints

from .names import Mapping, table
from .recognition import recognise
from .rigify import is_rigify, is_rigify_skeleton

VERSION = 1
TRUNK = ["pelvis", "spine1", "spine2", "spine3", "neck", "head", "jaw", "left_eye_smplhf", "right_eye_smplhf"]
ARMS = {side: [f"{side}_{joint}" for joint in ("collar", "shoulder", "elbow", "wrist")] for side in SIDES}
GROUPS = {"TRUNK": [*TRUNK, "left_hip", "right_hip"]} | {
    side.upper(): ARMS[side] + finger_joints(side) for side in SIDES
}
OUTER_FINGERS = ("middle", "ring", "pinky")  # of which a hand may lack one
NEEDED_FINGER_JOINTS = [
    f"{side}_{finger}{knuckle}" for side in SIDES for finger in FINGERS if finger != "ring" for knuckle in (1, 2)
]
NEEDED_JOINTS = [*NEEDED_FINGER_JOINTS, *ARMS["left"][1:], *ARMS["right"][1:], "head"]
_recognised: dict[int, tuple[object, Mapping]] = {}  # by armature, as the panel asks at every redraw


def label(joint: str) -> str:
    """Return what users call the bone that starts at a joint: 'left_elbow' gives 'left forearm'."""
    side, _, part = joint.partition("_")
    return f"{side} {table('joint_labels').get(part, part)}".strip()


def mapping_of(rig: bpy.types.Object) -> Mapping:
    """Return the recognised bones, with the user's choices in their place."""
    tree = [(bone.name, bone.parent and bone.parent.name) for bone in rig.data.bones]
    if _recognised.get(rig.data.session_uid, (None,))[0] != tree:
        _recognised[rig.data.session_uid] = tree, recognise(rig)
    corrections = {choice.name: choice.bone for choice in getattr(rig, "glos_bones", ()) if choice.name in JOINT}
    return {joint: bone for joint, bone in (_recognised[rig.data.session_uid][1] | corrections).items() if bone}


def parent_joint(joint: str, mapping: Mapping) -> str | None:
    """Return the nearest joint above this one that the rig has."""
    parent = PARENTS[JOINT[joint]]
    while parent >= 0 and JOINTS[parent] not in mapping:
        parent = PARENTS[parent]
    return JOINTS[parent] if parent >= 0 else None


def lowest_bone(mapping: Mapping) -> str:
    """Return the pelvis's bone, or else the lowest mapped bone from which the head lies upwards."""
    return next(mapping[joint] for joint in ("pelvis", "spine1", "spine2", "spine3", "left_wrist") if joint in mapping)


def fault_of(rig: bpy.types.Object, mapping: Mapping) -> str | None:
    """Return the reason why the rig cannot sign with this mapping, or None if it can."""
    bones, mapping = rig.data.bones, _with_outer_fingers_in_place(mapping)
    if lost := next((name for name in mapping.values() if name not in bones), None):
        return f"it has no bone '{lost}'"
    if not any(joint in mapping for joint in NEEDED_FINGER_JOINTS):
        return "no finger bones were found, and signs are made with the fingers"
    rings = [f"{joint[:-1]}{knuckle}" for joint in mapping if "_ring" in joint for knuckle in (1, 2)]
    if missing := next((joint for joint in (*NEEDED_JOINTS, *rings) if joint not in mapping), None):
        if missing[-1].isdigit():
            return f"no bone was found for its {label(missing)}, and signs need a thumb and three fingers of two bones"
        return f"no bone was found for its {label(missing)}"
    is_one_tree = not (is_rigify(rig) or is_rigify_skeleton(rig))
    for joint, name in mapping.items():
        if twin := next((other for other, bone in mapping.items() if bone == name and other != joint), None):
            return f"'{name}' is both its {label(joint)} and its {label(twin)}"
        parent = parent_joint(joint, mapping)
        if parent and joint.endswith("thumb1"):  # it may hang from the forearm
            parent = parent_joint(parent, mapping)
        if parent and is_one_tree and bones[mapping[parent]] not in bones[name].parent_recursive:
            return f"its {label(joint)}, '{name}', does not descend from its {label(parent)}, '{mapping[parent]}'"
    return None


def checked_mapping(rig: bpy.types.Object) -> Mapping:
    """Return the rig's mapping, as it signs, or raise a GlosError if it cannot sign."""
    mapping = mapping_of(rig)
    if fault := fault_of(rig, mapping):
        raise GlosError(
            f"'{rig.name}' cannot sign, as {fault}. If it has those bones, name them under Character or with --mapping."
        )
    return _with_outer_fingers_in_place(mapping)


def _with_outer_fingers_in_place(mapping: Mapping) -> Mapping:
    """Let a hand of three fingers, whatever their names, lack the ring finger, which signs use least."""
    renamed: dict[str, str] = {}
    for side in SIDES:
        present = [f"{side}_{finger}" for finger in OUTER_FINGERS if f"{side}_{finger}1" in mapping]
        if len(present) == 2:
            for finger, role in zip(present, ("middle", "pinky"), strict=True):
                renamed |= {f"{finger}{knuckle}": f"{side}_{role}{knuckle}" for knuckle in (1, 2, 3)}
    return {renamed.get(joint, joint): bone for joint, bone in mapping.items()}


def loose_thumbs(rig: bpy.types.Object, mapping: Mapping) -> list[str]:
    """Return the first joints of the thumbs that hang from a forearm, and not from the hand."""
    if is_rigify(rig) or is_rigify_skeleton(rig):
        return []
    bones = rig.data.bones
    return [
        f"{side}_thumb1"
        for side in SIDES
        if bones[mapping[f"{side}_wrist"]] not in bones[mapping[f"{side}_thumb1"]].parent_recursive
    ]


def set_mapping(rig: bpy.types.Object, mapping: Mapping) -> None:
    """Give every joint a choice, which the panel can then edit. The choices are saved with the rig."""
    for joint in (joint for group in GROUPS.values() for joint in group):
        choice = rig.glos_bones.get(joint) or rig.glos_bones.add()
        choice.name, choice.bone = joint, mapping.get(joint, "")


def apply_mapping(rig: bpy.types.Object, given: Mapping) -> None:
    """Add a partial mapping to the rig's present one, or replace that by a whole mapping.

    A whole mapping names every joint that signing needs, and every finger that was found. The joints that it leaves out
    are those that the rig lacks.
    """
    kept = {joint: bone for joint, bone in mapping_of(rig).items() if bone not in given.values()}
    knuckles = {f"{side}_{finger}1" for side in SIDES for finger in OUTER_FINGERS}.intersection(kept)
    is_whole = _with_outer_fingers_in_place(given).keys() >= set(NEEDED_JOINTS) and given.keys() >= knuckles
    set_mapping(rig, given if is_whole else kept | given)


def save_mapping(rig: bpy.types.Object, path: Path) -> None:
    write_json(path, {"format": "glos-mapping", "version": VERSION, "bones": mapping_of(rig)})


def read_mapping(path: Path) -> Mapping:
    bones = read_versioned_json(path, "mapping", VERSION).get("bones")
    if not isinstance(bones, dict) or not all(
        joint in JOINT and isinstance(bone, str) for joint, bone in bones.items()
    ):
        raise GlosError(f"The 'bones' of {path.name} must give SMPL-X's joints their bones' names: mend it.")
    return bones
