"""Which armature is to sign, and which meshes belong to it."""

import bpy

from glos_core.errors import GlosError

from .mapping import fault_of, mapping_of

LAST_KEYED = "glos_last_keyed"  # a scene property: the name of the rig that was keyed last


def find_rig(context: bpy.types.Context) -> bpy.types.Object | None:
    """Return the selected armature, or that of the selected mesh; or else the only humanoid, or the one keyed last."""
    objects = context.view_layer.objects
    for selected in sorted(objects.selected, key=lambda candidate: candidate != objects.active):
        if armature := selected if selected.type == "ARMATURE" else selected.find_armature():
            return armature
    rigs = humanoids([candidate for candidate in objects if candidate.type == "ARMATURE"])
    if len(rigs) > 1:
        rigs = [rig for rig in rigs if rig.name == context.scene.get(LAST_KEYED)]
        if not rigs:
            raise GlosError("The scene has several characters: select the one that should sign.")
    return rigs[0] if rigs else None


def humanoids(armatures: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """Return the armatures that can sign. A Rigify metarig is left out beside the rig that was generated from it."""
    able = [rig for rig in armatures if not fault_of(rig, mapping_of(rig))]
    generated = [rig for rig in able if "rig_id" in rig.data]
    return [rig for rig in able if rig in generated or not generated or meshes_of(rig)]


def meshes_of(rig: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the meshes that the rig deforms or carries, without Rigify's widgets."""
    meshes = (candidate for candidate in bpy.data.objects if candidate.type == "MESH" and candidate.users_collection)
    return [mesh for mesh in meshes if _belongs(mesh, rig) and not mesh.name.startswith("WGT-")]


def _belongs(part: bpy.types.Object, rig: bpy.types.Object) -> bool:
    if armature := part.find_armature():
        return bool(armature == rig)
    return part.parent == rig or bool(part.parent and part.parent.type != "ARMATURE" and _belongs(part.parent, rig))
