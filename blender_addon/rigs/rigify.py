"""Blender's Rigify, in its three forms: the generated rig, its metarig, and its deforming bones alone."""

import bpy

from glos_core.motion.skeleton import SIDES

from .names import Mapping, table


def is_rigify(rig: bpy.types.Object) -> bool:
    """Tell whether it is a generated rig, whose controls move the deforming bones through constraints."""
    switch = rig.pose.bones.get("upper_arm_parent.L")
    return bool(switch and "IK_FK" in switch)


def is_rigify_skeleton(rig: bpy.types.Object) -> bool:
    """Tell whether it is what an FBX or a GLB keeps of a Rigify rig: bones that no longer follow one another."""
    return "DEF-upper_arm.L" in rig.data.bones and "DEF-spine.006" in rig.data.bones and not is_rigify(rig)


def rigify_bones(rig: bpy.types.Object) -> Mapping | None:
    """Return the mapping of any form of Rigify rig, or None for another rig."""
    names, bones = table("rigify"), rig.data.bones
    sided = {
        f"{side}_{joint}": f"{control}.{side[0].upper()}"
        for side in SIDES
        for joint, control in names["sided_controls"].items()
    }
    metarig = names["metarig"] | {joint: name.replace("_fk", "").removeprefix("ORG-") for joint, name in sided.items()}
    if is_rigify(rig):
        mapping = names["controls"] | sided
    elif is_rigify_skeleton(rig):
        mapping = {joint: f"DEF-{name}" for joint, name in metarig.items()}
    elif metarig["head"] in bones:
        mapping = metarig
    else:
        return None
    return {joint: name for joint, name in mapping.items() if name in bones} if mapping["left_wrist"] in bones else None


def still_controls(rig: bpy.types.Object) -> list[str]:
    """Return a generated rig's controls that must be at rest for the fingers to take a handshape."""
    names = (f"{control}.{side}" for control in table("rigify")["sided_still_controls"] for side in "LR")
    return [name for name in names if name in rig.pose.bones]


def rigify_switches(rig: bpy.types.Object) -> dict[str, float]:
    """Return the settings, by data path, that put a generated rig's FK controls in charge."""
    bones = rig.pose.bones
    return {
        f'{bones[name].path_from_id()}["{setting}"]': value
        for name, settings in table("rigify")["switches"].items()
        for setting, value in settings.items()
        if setting in bones.get(name, ())
    }


def skin_bones(mapping: Mapping) -> dict[str, str]:
    """Return the joint of each bone that moves the skin on behalf of a mapped one."""
    followers = {
        f"{layer}-{name.replace('_fk', '').removeprefix('DEF-')}": joint
        for joint, name in mapping.items()
        for layer in ("DEF", "ORG")
    }
    return followers | dict(table("rigify")["skin_bones"])
