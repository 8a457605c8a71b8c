"""Which armature is to sign, and which meshes are its own."""

import bpy

from glos_core.errors import GlosError

from .mapping import fault_of, mapping_of

LAST_KEYED = "glos_last_keyed"  # a scene property: the name of the rig that was keyed last


def find_rig(context: bpy.types.Context) -> bpy.types.Object | None:
    """The selected armature, or that of the selected mesh; failing that the one keyed last, or the only humanoid."""
    objects = context.view_layer.objects
    selected = sorted(objects.selected, key=lambda own: own != objects.active)
    armatures = [own if own.type == "ARMATURE" else own.find_armature() for own in selected]
    if rig := next((armature for armature in armatures if armature), None):
        return rig
    rigs = humanoids([own for own in objects if own.type == "ARMATURE"])
    if len(rigs) > 1:
        rigs = [rig for rig in rigs if rig.name == context.scene.get(LAST_KEYED)]
        if not rigs:
            raise GlosError("The scene has several characters: select the one that should sign.")
    return rigs[0] if rigs else None


def humanoids(armatures: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """Those that can sign. A Rigify metarig is left out beside the rig that was generated from it."""
    able = [rig for rig in armatures if not fault_of(rig, mapping_of(rig))]
    generated = [rig for rig in able if "rig_id" in rig.data]
    return [rig for rig in able if rig in generated or not generated or meshes_of(rig)]


def meshes_of(rig: bpy.types.Object) -> list[bpy.types.Object]:
    meshes = (own for own in bpy.data.objects if own.type == "MESH" and own.users_collection)
    return [own for own in meshes if _belongs(own, rig) and not own.name.startswith("WGT-")]


def _belongs(own: bpy.types.Object, rig: bpy.types.Object) -> bool:
    if armature := own.find_armature():
        return bool(armature == rig)
    return own.parent == rig or bool(own.parent and own.parent.type != "ARMATURE" and _belongs(own.parent, rig))
