"""Opening a character's file in a Blender of our own. None of a .blend file's scripts is run."""

import struct
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from glos_core.errors import GlosError
from glos_core.export.delivery import Character

from ..faults import cause_of
from .face import face_keys, is_expression
from .fbx_file import open_fbx
from .finding import humanoids
from .gltf_file import open_gltf
from .mapping import apply_mapping, checked_mapping, lowest_bone, mapping_of, read_mapping
from .names import Mapping
from .source import Source

UPRIGHT = np.cos(np.radians(30))
NEAR_THE_FLOOR = 0.15  # of the height of the head's joint. A skeleton may end at its ankles


def _open_blend(path: Path, with_animation: bool) -> tuple[None, Mapping]:
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    if bpy.context.view_layer.objects.active and bpy.context.view_layer.objects.active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    return None, {}


# For each of RIG_FORMATS, what brings such a file into the scene, and is told whether its animation is wanted. It
# returns the conventions that an export should keep, and the bones that the file itself lists.
OPENERS: dict[str, Callable[[Path, bool], tuple[Source | None, Mapping]]] = {
    ".fbx": open_fbx,
    ".glb": open_gltf,
    ".gltf": open_gltf,
    ".vrm": open_gltf,
    ".blend": _open_blend,
}


def open_character(character: Character) -> bpy.types.Object:
    """Return the file's rig, standing where the file has it, with its own animation only if that is to be layered."""
    path = Path(character.rig or "").absolute()
    try:
        source, listed_bones = OPENERS[path.suffix.lower()](path, character.layer)
    except (RuntimeError, ValueError, LookupError, TypeError, AttributeError, struct.error) as error:
        raise GlosError(f"Blender cannot open {path.name} ({cause_of(error)}).") from error
    armatures = _armatures(path, character.armature)
    given_bones = read_mapping(Path(character.mapping)) if character.mapping else {}
    for armature in armatures:
        if _fits(listed_bones, armature):
            apply_mapping(armature, listed_bones)
        if _fits(given_bones, armature) or (given_bones and len(armatures) == 1):
            apply_mapping(armature, given_bones)
    rig, *others = humanoids(armatures) or [max(armatures, key=lambda armature: len(armature.data.bones))]
    if others:
        names = ", ".join(armature.name for armature in (rig, *others))
        raise GlosError(f"{path.name} has several characters ({names}): name one with --armature.")
    if rig.library:
        raise GlosError(f"'{rig.name}' is linked from another file: give that file, or make a library override.")
    checked_mapping(rig)
    was_animated = not character.layer and _stop_animation(rig)
    if source:
        source.store_on(rig)
        _relax_face(rig)
        if source.was_animated and not character.layer:
            _leave_default_pose(rig)
    elif was_animated:  # a .blend file's still pose is the user's, and stays
        _relax_face(rig)
        for bone in rig.pose.bones:
            bone.matrix_basis = Matrix.Identity(4)
    bpy.context.view_layer.update()
    return rig


def _armatures(path: Path, name: str) -> list[bpy.types.Object]:
    """Return the scene's armatures, or the one with this name."""
    armatures = [candidate for candidate in bpy.context.view_layer.objects if candidate.type == "ARMATURE"]
    if name:
        armatures = [armature for armature in armatures if armature.name == name]
    if not armatures:
        wanted = f"armature named {name!r}" if name else "armature"
        raise GlosError(f"{path.name} has no {wanted} in its scene.")
    return armatures


def _fits(mapping: Mapping, rig: bpy.types.Object) -> bool:
    return bool(mapping) and all(name in rig.data.bones for name in mapping.values() if name)


def _stop_animation(rig: bpy.types.Object) -> bool:
    """Take the actions off the rig and its face, and mute their tracks. Tell whether the rig had any."""
    was_animated = bool(rig.animation_data and (rig.animation_data.action or rig.animation_data.nla_tracks))
    for owner in (rig, *face_keys(rig)):
        if owner.animation_data:
            owner.animation_data.use_tweak_mode, owner.animation_data.action = False, None
            for track in owner.animation_data.nla_tracks:
                track.mute = True
    return was_animated


def _relax_face(rig: bpy.types.Object) -> None:
    for keys in face_keys(rig):
        for shape in keys.key_blocks:
            if is_expression(shape.name):
                shape.value = 0


def _leave_default_pose(rig: bpy.types.Object) -> None:
    """Change from an imported file's default pose to its bind pose, if the limbs of the two differ.

    An importer makes the bind pose the rest pose. That may lie anywhere, as in a glTF file with quantised vertices.
    Then only the default pose stands the character in its place, and it is kept.
    """
    mapping = mapping_of(rig)
    limbs = [rig.pose.bones[name] for joint, name in mapping.items() if joint != "pelvis"]
    is_bent = any(abs(bone.matrix_basis.to_quaternion().w) < np.cos(np.radians(0.5)) for bone in limbs)
    if is_bent and _rest_pose_stands(rig, mapping):
        for bone in rig.pose.bones:  # a rest pose holds no scale, so the file's stays in the pose
            bone.matrix_basis = Matrix.Diagonal(bone.scale).to_4x4()


def _rest_pose_stands(rig: bpy.types.Object, mapping: Mapping) -> bool:
    """Tell whether the rest pose is upright, with its lowest bone on the floor."""
    positions = {bone.name: rig.matrix_world @ bone.head_local for bone in rig.data.bones}
    head = positions[mapping["head"]]
    is_upright = (head - positions[lowest_bone(mapping)]).normalized().z > UPRIGHT
    return bool(is_upright and abs(min(position.z for position in positions.values())) < NEAR_THE_FLOOR * head.z)
