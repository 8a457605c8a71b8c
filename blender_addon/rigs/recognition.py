"""Finding which of an armature's bones is which SMPL-X joint, from their names and from the shape of the tree."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from math import dist

import bpy
from bpy.types import Bone

from glos_core.motion.skeleton import FINGERS, JOINTS, SIDES

Mapping = dict[str, str]  # joints to bones' names

_FINGER_WORDS = {"thumb": "thumb", "index": "index", "middle": r"middle|\bmid\b", "ring": r"\bring|handring"}
_FINGER_WORDS["pinky"] = r"pink|little|\bsmall"
_HELPERS = r"twist|roll|\bik\b|\baim\b|share|half|bulge|\bside\b|corrective|\b[pd]ip\b|\bmcp\b|toe"
_ENDS = r"\b(end|tip|nub|top)\b"
_RIGIFY = {"pelvis": "ORG-spine", "spine2": "spine_fk.002", "spine3": "spine_fk.003", "neck": "neck", "head": "head"}
_RIGIFY["jaw"] = "jaw_master"
_RIGIFY_SPINE = {
    "pelvis": "spine",
    "spine2": "spine.002",
    "spine3": "spine.003",
    "neck": "spine.004",
    "head": "spine.006",
}
_RIGIFY_SIDED = {"hip": "ORG-thigh", "collar": "shoulder", "shoulder": "upper_arm_fk", "elbow": "forearm_fk"}
_RIGIFY_SIDED |= {"wrist": "hand_fk"} | {
    f"{finger}{knuckle}": f"{'f_' * (finger != 'thumb')}{finger}.0{knuckle}"
    for finger in FINGERS
    for knuckle in (1, 2, 3)
}


@cache
def words_of(name: str) -> str:
    """'mixamorig:LeftHandIndex1' -> 'left hand index 1'."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name.rpartition(":")[2])).lower()


def is_named(bone: Bone, pattern: str) -> bool:
    return bool(re.search(pattern, words_of(bone.name)))


def is_rigify(rig: bpy.types.Object) -> bool:
    switch = rig.pose.bones.get("upper_arm_parent.L")
    return bool(switch and "IK_FK" in switch)


def is_rigify_skeleton(rig: bpy.types.Object) -> bool:
    """What is left of a Rigify rig in an FBX or a GLB: bones that no longer follow one another."""
    return "DEF-upper_arm.L" in rig.data.bones and "DEF-spine.006" in rig.data.bones and not is_rigify(rig)


def smplx_bones(bones: bpy.types.bpy_prop_collection) -> Mapping | None:
    """Meshcapade's rig names its eyes without the suffix."""
    mapping = {joint: joint if joint in bones else joint.removesuffix("_smplhf") for joint in JOINTS}
    return mapping if all(name in bones for name in mapping.values()) else None


def recognise(rig: bpy.types.Object) -> Mapping:
    """As much as can be found."""
    bones = rig.data.bones
    if mapping := smplx_bones(bones):
        return mapping
    if "spine.006" in bones or is_rigify(rig) or is_rigify_skeleton(rig):
        sided = {
            f"{side}_{joint}": f"{own}.{side[0].upper()}" for side in SIDES for joint, own in _RIGIFY_SIDED.items()
        }
        names = _RIGIFY | sided
        if not is_rigify(rig):  # its metarig, or its deforming bones
            prefix = "DEF-" * is_rigify_skeleton(rig)
            names = {
                joint: prefix + own.replace("_fk", "").removeprefix("ORG-")
                for joint, own in (_RIGIFY_SPINE | sided).items()
            }
        if names["left_wrist"] in bones:
            return {joint: name for joint, name in names.items() if name in bones}
    found: dict[str, Bone] = {}
    for side in SIDES:
        fingers = _named_fingers(bones, side) or _fingers_by_shape(rig, side)
        found |= {f"{side}_{own}{n}": bone for own, chain in fingers.items() for n, bone in enumerate(chain, start=1)}
        palms = (
            bone
            for bone in bones
            if _side(bone) == side and is_named(bone, "hand|wrist") and not is_named(bone, _HELPERS)
        )
        if wrist := _common_ancestor([chain[0].parent for chain in fingers.values()]) if fingers else _highest(palms):
            found[f"{side}_wrist"] = wrist
    if chest := _common_ancestor([found.get(f"{side}_wrist") for side in SIDES]):
        for side in SIDES:
            found |= {f"{side}_{joint}": bone for joint, bone in _arm(_between(chest, found[f"{side}_wrist"])).items()}
        found |= _head(chest, list(found.values())) | _trunk(chest, bones)
    return {joint: found[joint].name for joint in JOINTS if joint in found}


def _side(bone: Bone) -> str | None:
    return next((side for side in SIDES if is_named(bone, rf"\b({side[0]}\b|{side})")), None)


def _highest(bones: Iterable[Bone]) -> Bone | None:
    return min(bones, key=lambda bone: len(bone.parent_recursive), default=None)


def _common_ancestor(bones: Sequence[Bone | None]) -> Bone | None:
    """It may be one of them."""
    if not bones or not all(bones):
        return None
    first, *others = ([bone, *bone.parent_recursive] for bone in bones if bone)
    return next((bone for bone in first if all(bone in own for own in others)), None)


def _between(ancestor: Bone, bone: Bone) -> list[Bone]:
    """From the ancestor's child to the bone's parent."""
    line = bone.parent_recursive
    return line[: line.index(ancestor)][::-1] if ancestor in line else []


def _longest_chain(bones: list[Bone]) -> list[Bone]:
    chains = ([own for own in bone.parent_recursive[::-1] if own in bones] + [bone] for bone in bones)
    return max(chains, key=len, default=[])


def _phalanges(chain: list[Bone], finger: str) -> list[Bone]:
    """Without a bone in the palm, which starts nearer to the wrist than to the knuckle, or one that marks the tip."""
    if finger != "thumb" and len(chain) > 2 and chain[0].parent:
        wrist, start, knuckle = (bone.head_local for bone in (chain[0].parent, *chain[:2]))
        chain = chain[dist(start, knuckle) > dist(wrist, start) :]
    return [bone for bone in chain if not is_named(bone, _ENDS)][:3]


def _named_fingers(bones: Iterable[Bone], side: str) -> dict[str, list[Bone]]:
    sided = [bone for bone in bones if _side(bone) == side and not is_named(bone, _HELPERS)]
    thumb = _longest_chain([bone for bone in sided if is_named(bone, "thumb")])
    if not (thumb and thumb[0].parent):
        return {}
    near = set((thumb[0].parent.parent or thumb[0].parent).children_recursive)
    chains = {
        own: _longest_chain([bone for bone in sided if bone in near and is_named(bone, words)])
        for own, words in _FINGER_WORDS.items()
    }
    fingers = {finger: own for finger, chain in chains.items() if (own := _phalanges(chain, finger))}
    return fingers if len(fingers) > 1 else {}


def _fingers_by_shape(rig: bpy.types.Object, side: str) -> dict[str, list[Bone]]:
    """A hand ends in five chains. Of several such on a side, it lies furthest out."""

    def chains(bone: Bone) -> list[list[Bone]]:
        ends = [own for own in bone.children_recursive if not own.children]
        return [line for end in ends if len(line := [*_between(bone, end), end]) > 1]

    def is_hand(bone: Bone) -> bool:
        five = len(bone.children) > 1 and len(bone.children_recursive) < 40 and len(chains(bone)) == 5
        lies = "left" if (rig.matrix_world.to_3x3() @ bone.head_local).x > 0 else "right"
        return five and (_side(bone) or lies) == side and not is_named(bone, "foot|ankle|toe|head|jaw")

    hands = list(filter(is_hand, rig.data.bones))
    if not hands:
        return {}
    hand = max(hands, key=lambda bone: abs((rig.matrix_world.to_3x3() @ bone.head_local).x))
    lines = chains(hand)
    lines = [[bone for bone in line if sum(bone in own for own in lines) == 1] for line in lines]
    thumb = min(lines, key=lambda line: dist(_phalanges(line, "")[0].head_local, hand.head_local))
    others = [_phalanges(line, "") for line in lines if line is not thumb]
    others.sort(key=lambda line: dist(line[0].head_local, thumb[min(1, len(thumb) - 1)].head_local))
    return dict(zip(("thumb", "index", "middle", "ring", "pinky"), [_phalanges(thumb, "thumb"), *others], strict=True))


def _arm(chain: list[Bone]) -> dict[str, Bone]:
    """From the bones between the chest and the wrist."""
    main = [bone for bone in chain if not is_named(bone, "twist|roll")]
    if len(main) < 2:
        return {}
    elbow = next(
        (bone for bone in main[1:] if is_named(bone, r"fore ?arm|lower ?arm|low arm|arm lower|elbow")), main[-1]
    )
    above = main[: main.index(elbow)]
    upper = next((bone for bone in above if is_named(bone, r"arm\b|shldr") and not is_named(bone, "clav")), above[-1])
    return {"shoulder": upper, "elbow": elbow} | ({"collar": above[0]} if above[0] != upper else {})


def _head(chest: Bone, arms: list[Bone]) -> dict[str, Bone]:
    off_the_arms = [bone for bone in chest.children_recursive if not set(arms) & {bone, *_between(chest, bone)}]
    head = _highest(bone for bone in off_the_arms if is_named(bone, r"\bhead\b") and not is_named(bone, _ENDS))
    if not head:  # the second bone of the largest branch that is no arm
        necks = [bone for bone in chest.children if bone in off_the_arms and bone.children and not _side(bone)]
        neck = max(necks, key=lambda bone: len(bone.children_recursive), default=None)
        if not (head := neck and max(neck.children, key=lambda bone: len(bone.children_recursive))):
            return {}
    face = head.children_recursive
    found = {"head": head, "neck": next(iter(_between(chest, head)), None)}
    found["jaw"] = _highest(bone for bone in face if is_named(bone, r"\bjaw\b") and not is_named(bone, "upper"))
    for side in SIDES:
        eyes = (bone for bone in face if _side(bone) == side and is_named(bone, r"\beye(ball)?\b"))
        found[f"{side}_eye_smplhf"] = _highest(own for own in eyes if not is_named(own, "lid|brow|lash|target"))
    return {joint: bone for joint, bone in found.items() if bone}


def _trunk(chest: Bone, bones: Iterable[Bone]) -> dict[str, Bone]:
    legs = [bone for bone in bones if is_named(bone, r"thigh|up(per)? ?leg|leg upper") and not is_named(bone, _HELPERS)]
    hips = {f"{side}_hip": _highest(bone for bone in legs if _side(bone) == side) for side in SIDES}
    named = (bone for bone in chest.parent_recursive if is_named(bone, r"hips?\b|pelvis"))
    pelvis = _common_ancestor([chest, *hips.values()]) or next(named, None) or [chest, *chest.parent_recursive][-1]
    spine = _between(pelvis, chest)
    found = dict(
        zip(
            ("spine2", "spine1"),
            spine[:-3:-1] if len(spine) < 3 else (spine[-1], spine[len(spine) // 2 - 1]),
            strict=False,
        )
    )
    found |= hips | {"spine3": chest, "pelvis": pelvis if pelvis != chest else None}
    return {joint: bone for joint, bone in found.items() if bone}
