"""Guessing the joints of an unknown rig, from the words in its bones' names and from the shape of its tree.

The fingers are found first. Each wrist is where its fingers meet, and the chest is where the two arms meet.
"""

from collections.abc import Iterable, Sequence
from math import dist

import bpy
from bpy.types import Bone

from glos_core.motion.skeleton import JOINTS, SIDES

from .names import Mapping, is_named, named_side

Chain = list[Bone]  # each bone descends from the one before it
FINGERS_FROM_THUMB = ("thumb", "index", "middle", "ring", "pinky")
MOST_BONES_IN_A_HAND = 39


def guess_bones(rig: bpy.types.Object) -> Mapping:
    """Return as many joints as can be found."""
    found: dict[str, Bone] = {}
    for side in SIDES:
        found |= {f"{side}_{joint}": bone for joint, bone in _hand(rig, side).items()}
    if chest := _common_ancestor([found.get(f"{side}_wrist") for side in SIDES]):
        for side in SIDES:
            found |= {f"{side}_{joint}": bone for joint, bone in _arm(_between(chest, found[f"{side}_wrist"])).items()}
        found |= _head(chest, list(found.values())) | _trunk(chest, rig.data.bones)
    return {joint: found[joint].name for joint in JOINTS if joint in found}


def _hand(rig: bpy.types.Object, side: str) -> dict[str, Bone]:
    """Return a side's wrist and finger bones, by joint without the side."""
    on_side = [bone for bone in rig.data.bones if named_side(bone) == side and not is_named(bone, "twist", "helper")]
    fingers = _fingers_by_name(on_side) or _fingers_by_shape(rig, side)
    found = {f"{finger}{knuckle}": bone for finger, chain in fingers.items() for knuckle, bone in enumerate(chain, 1)}
    if fingers:
        wrist = _common_ancestor([chain[0].parent for chain in fingers.values()])
        # A thumb may hang from the forearm, and leave the hand to the other fingers.
        palm = _common_ancestor([chain[0].parent for finger, chain in fingers.items() if finger != "thumb"])
        if wrist and palm and (not is_named(wrist, "hand") or is_named(wrist, "forearm", "twist")):
            wrist = _highest(bone for bone in (*_between(wrist, palm), palm) if _is_hand_by_name(bone)) or wrist
    else:
        wrist = _highest(bone for bone in on_side if is_named(bone, "hand"))
    return found | {"wrist": wrist} if wrist else found


def _is_hand_by_name(bone: Bone) -> bool:
    return is_named(bone, "hand") and not is_named(bone, "twist", "forearm", *FINGERS_FROM_THUMB)


def _fingers_by_name(bones: list[Bone]) -> dict[str, Chain]:
    """Return the fingers that are named near the thumb, among one side's bones."""
    thumb = _longest_chain([bone for bone in bones if is_named(bone, "thumb")])
    if not (thumb and thumb[0].parent):
        return {}
    near = set((thumb[0].parent.parent or thumb[0].parent).children_recursive)
    fingers = {}
    for finger in FINGERS_FROM_THUMB:
        chain = _longest_chain([bone for bone in bones if bone in near and is_named(bone, finger)])
        if phalanges := _phalanges(chain, is_thumb=finger == "thumb"):
            fingers[finger] = phalanges
    return fingers if len(fingers) > 1 else {}


def _fingers_by_shape(rig: bpy.types.Object, side: str) -> dict[str, Chain]:
    """Return the fingers of the bone that ends in five chains, or else in four. Of several, it lies furthest out."""

    def chains_from(bone: Bone) -> list[Chain]:
        leaves = [descendant for descendant in bone.children_recursive if not descendant.children]
        return [chain for leaf in leaves if len(chain := [*_between(bone, leaf), leaf]) > 1]

    def leftwards(bone: Bone) -> float:
        return float((rig.matrix_world.to_3x3() @ bone.head_local).x)

    def is_hand(bone: Bone, fingers: int) -> bool:
        if len(bone.children) < 2 or len(bone.children_recursive) > MOST_BONES_IN_A_HAND or is_named(bone, "not_hand"):
            return False
        lies_on = "left" if leftwards(bone) > 0 else "right"
        return (named_side(bone) or lies_on) == side and len(chains_from(bone)) == fingers

    def is_compact(bone: Bone) -> bool:
        """A chest may end in four chains too, but they reach much further than the bones that lead to it."""
        above = bone.parent_recursive[:2]
        size = max(dist(bone.head_local, descendant.head_local) for descendant in bone.children_recursive)
        return bool(above) and size < dist(bone.head_local, above[-1].head_local)

    hands = [bone for bone in rig.data.bones if is_hand(bone, 5)]
    hands = hands or [bone for bone in rig.data.bones if is_hand(bone, 4) and is_compact(bone)]
    if not hands:
        return {}
    hand = max(hands, key=lambda bone: abs(leftwards(bone)))
    branches = chains_from(hand)
    chains = [[bone for bone in branch if sum(bone in other for other in branches) == 1] for branch in branches]
    thumb = min(chains, key=lambda chain: dist(_phalanges(chain)[0].head_local, hand.head_local))
    others = [_phalanges(chain) for chain in chains if chain is not thumb]
    others.sort(key=lambda chain: dist(chain[0].head_local, thumb[min(1, len(thumb) - 1)].head_local))
    names = [finger for finger in FINGERS_FROM_THUMB if finger != "ring" or len(chains) == 5]
    return dict(zip(names, [_phalanges(thumb, is_thumb=True), *others], strict=True))


def _phalanges(chain: Chain, is_thumb: bool = False) -> Chain:
    """Return up to three bones of a finger, without a metacarpal or a bone that marks the tip."""
    if not is_thumb and len(chain) > 2 and chain[0].parent:
        wrist, start, knuckle = (bone.head_local for bone in (chain[0].parent, *chain[:2]))
        if dist(start, knuckle) > dist(wrist, start):  # a metacarpal starts nearer to the wrist than to the knuckle
            chain = chain[1:]
    return [bone for bone in chain if not is_named(bone, "end")][:3]


def _arm(chain: Chain) -> dict[str, Bone]:
    """Return the collar, the shoulder and the elbow, among the bones between the chest and a wrist."""
    main = [bone for bone in chain if not is_named(bone, "twist")]
    if len(main) < 2:
        return {}
    elbow = next((bone for bone in main[1:] if is_named(bone, "forearm")), main[-1])
    above = main[: main.index(elbow)]
    upper = next((bone for bone in above if is_named(bone, "upper_arm") and not is_named(bone, "collar")), above[-1])
    return {"shoulder": upper, "elbow": elbow} | ({"collar": above[0]} if above[0] != upper else {})


def _head(chest: Bone, arms: list[Bone]) -> dict[str, Bone]:
    """Return the neck, the head, the jaw and the eyes, as far as the rig has them."""
    off_the_arms = [bone for bone in chest.children_recursive if not set(arms) & {bone, *_between(chest, bone)}]
    head = _highest(bone for bone in off_the_arms if is_named(bone, "head") and not is_named(bone, "end"))
    if not head:  # take the second bone of the largest branch that is no arm
        necks = [bone for bone in chest.children if bone in off_the_arms and bone.children and not named_side(bone)]
        neck = max(necks, key=lambda bone: len(bone.children_recursive), default=None)
        if not (head := neck and max(neck.children, key=lambda bone: len(bone.children_recursive))):
            return {}
    face = head.children_recursive
    found = {"head": head, "neck": next(iter(_between(chest, head)), None)}
    found["jaw"] = _highest(bone for bone in face if is_named(bone, "jaw") and not is_named(bone, "not_jaw"))
    eyes = [bone for bone in face if is_named(bone, "eye") and not is_named(bone, "not_eye")]
    for side in SIDES:
        found[f"{side}_eye_smplhf"] = _highest(eye for eye in eyes if named_side(eye) == side)
    return {joint: bone for joint, bone in found.items() if bone}


def _trunk(chest: Bone, bones: Iterable[Bone]) -> dict[str, Bone]:
    """Return the spine, the pelvis and the hips, as far as the rig has them."""
    thighs = [bone for bone in bones if is_named(bone, "thigh") and not is_named(bone, "twist", "helper")]
    hips = {f"{side}_hip": _highest(bone for bone in thighs if named_side(bone) == side) for side in SIDES}
    named_pelvis = next((bone for bone in chest.parent_recursive if is_named(bone, "pelvis")), None)
    pelvis = _common_ancestor([chest, *hips.values()]) or named_pelvis or [chest, *chest.parent_recursive][-1]
    spine = _between(pelvis, chest)
    found = hips | {
        "pelvis": pelvis if pelvis != chest else None,
        "spine1": spine[len(spine) // 2 - 1] if len(spine) > 1 else None,
        "spine2": spine[-1] if spine else None,
        "spine3": chest,
    }
    return {joint: bone for joint, bone in found.items() if bone}


def _highest(bones: Iterable[Bone]) -> Bone | None:
    """Return the bone that is nearest to the root of the tree."""
    return min(bones, key=lambda bone: len(bone.parent_recursive), default=None)


def _common_ancestor(bones: Sequence[Bone | None]) -> Bone | None:
    """Return the lowest bone that each of these is or descends from, or None if any is missing."""
    if not bones or not all(bones):
        return None
    first, *others = ([bone, *bone.parent_recursive] for bone in bones if bone)
    return next((bone for bone in first if all(bone in lineage for lineage in others)), None)


def _between(ancestor: Bone, bone: Bone) -> Chain:
    """Return the bones from the ancestor's child down to the bone's parent."""
    lineage = bone.parent_recursive
    return lineage[: lineage.index(ancestor)][::-1] if ancestor in lineage else []


def _longest_chain(bones: list[Bone]) -> Chain:
    chains = ([parent for parent in bone.parent_recursive[::-1] if parent in bones] + [bone] for bone in bones)
    return max(chains, key=len, default=[])
