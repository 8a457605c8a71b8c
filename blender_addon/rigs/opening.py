"""Opening a character's file in a Blender of our own. None of a .blend file's scripts is run."""

import json
import struct
from pathlib import Path

import addon_utils
import bpy
from mathutils import Matrix

from glos_core.errors import GlosError
from glos_core.export.delivery import Character
from glos_core.motion.skeleton import FINGERS, SIDES

from ..faults import cause_of
from .face import face_keys, is_expression
from .finding import humanoids
from .mapping import checked_mapping, read_mapping, set_mapping
from .recognition import Mapping

_VRM = {"hips": "pelvis", "spine": "spine1", "chest": "spine2", "upperChest": "spine3", "neck": "neck", "head": "head"}
_VRM_SIDED = {"Shoulder": "collar", "UpperArm": "shoulder", "LowerArm": "elbow", "Hand": "wrist", "UpperLeg": "hip"}
_VRM_SIDED |= {"Eye": "eye_smplhf"} | {
    f"{finger.title().replace('Pinky', 'Little')}{part}": f"{finger}{knuckle}"
    for finger in FINGERS
    for knuckle, part in enumerate(("Proximal", "Intermediate", "Distal"), start=1)
}
_VRM_1_THUMB = {"ThumbMetacarpal": "thumb1", "ThumbProximal": "thumb2"}


def open_character(character: Character) -> bpy.types.Object:
    """Its rig, at rest and with none of its own animation playing."""
    path = Path(character.rig or "").absolute()
    try:
        mapping = _open(path)
    except (RuntimeError, ValueError, LookupError, TypeError, struct.error) as error:
        raise GlosError(f"Blender cannot open {path.name} ({cause_of(error)}).") from error
    armatures = [own for own in bpy.context.view_layer.objects if own.type == "ARMATURE"]
    if character.armature:
        armatures = [own for own in armatures if own.name == character.armature]
    if not armatures:
        raise GlosError(
            f"{path.name} has no armature{f' named {character.armature!r}' * bool(character.armature)} in its scene."
        )
    mapping = read_mapping(Path(character.mapping)) if character.mapping else mapping
    for rig in armatures:
        if (mapping and set(mapping.values()) - {""} <= set(rig.data.bones.keys())) or (
            character.mapping and len(armatures) == 1
        ):
            set_mapping(rig, mapping)
    rig, *others = humanoids(armatures) or [max(armatures, key=lambda own: len(own.data.bones))]
    if others:
        names = ", ".join(own.name for own in (rig, *others))
        raise GlosError(f"{path.name} has several characters ({names}): name one with --armature.")
    if rig.library:
        raise GlosError(f"'{rig.name}' is linked from another file: give that file, or make a library override.")
    checked_mapping(rig)
    _bring_to_rest(rig, imported=path.suffix.lower() != ".blend")
    return rig


def _open(path: Path) -> Mapping:
    """Returns the bones that the file itself names, if it does."""
    if path.suffix.lower() == ".blend":
        bpy.context.preferences.filepaths.use_scripts_auto_execute = False
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
        if bpy.context.view_layer.objects.active and bpy.context.view_layer.objects.active.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
    elif path.suffix.lower() == ".fbx":
        addon_utils.enable("io_scene_fbx")
        bpy.ops.import_scene.fbx(filepath=str(path), use_anim=False)
    else:
        addon_utils.enable("io_scene_gltf2")
        bpy.ops.import_scene.gltf(filepath=str(path))
    return _vrm_bones(path) if path.suffix.lower() == ".vrm" else {}


def _vrm_bones(path: Path) -> Mapping:
    with path.open("rb") as file:
        content = json.loads(file.read(struct.unpack("<12xI4x", file.read(20))[0]))
    extensions, sided = content.get("extensions", {}), _VRM_SIDED
    if "VRMC_vrm" in extensions:
        bones, sided = extensions["VRMC_vrm"]["humanoid"]["humanBones"], sided | _VRM_1_THUMB
    else:
        bones = {own["bone"]: own for own in extensions.get("VRM", {}).get("humanoid", {}).get("humanBones", ())}
    joints = _VRM | {f"{side}{name}": f"{side}_{joint}" for side in SIDES for name, joint in sided.items()}
    return {
        joints[name]: content["nodes"][own["node"]].get("name", "") for name, own in bones.items() if name in joints
    }


def _bring_to_rest(rig: bpy.types.Object, imported: bool) -> None:
    """A .blend file's still pose is the user's, and stays."""
    animated = bool(rig.animation_data and (rig.animation_data.action or rig.animation_data.nla_tracks))
    for owner in (rig, *face_keys(rig)):
        if owner.animation_data:
            owner.animation_data.use_tweak_mode, owner.animation_data.action = False, None
            for track in owner.animation_data.nla_tracks:
                track.mute = True
    if imported or animated:
        for bone in rig.pose.bones:
            bone.matrix_basis = Matrix.Identity(4)
        for shape in (shape for keys in face_keys(rig) for shape in keys.key_blocks if is_expression(shape.name)):
            shape.value = 0
    bpy.context.view_layer.update()
