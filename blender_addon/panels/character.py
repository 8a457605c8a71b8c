"""The sub-panel that shows, and corrects, which bone is which."""

import bpy

from ..playback import shown_rig
from ..rigs.mapping import GROUPS, fault_of, label, mapping_of
from ..rigs.recognition import smplx_bones
from .main import Folded, paragraph


class CharacterPanel(Folded, bpy.types.Panel):
    bl_idname, bl_label = "GLOS_PT_character", "Character"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.glos
        row = layout.row(align=True)
        row.prop(settings, "signer", text="")
        row.prop(settings, "skin", text="")
        layout.operator("glos.add_signer", icon="OUTLINER_OB_ARMATURE")
        if not (rig := shown_rig(context)):
            paragraph(layout, context, "Or select a humanoid of your own.")
            return
        mapping = mapping_of(rig)
        fault = fault_of(rig, mapping)
        layout.label(text=rig.name, icon="ERROR" if fault else "CHECKMARK", translate=False)
        if fault:
            paragraph(layout, context, f"It cannot sign, as {fault}.")
        if smplx_bones(rig):
            layout.prop(settings, "correctives")
        row = layout.row(align=True)
        row.operator("glos.reset_mapping" if rig.glos_bones else "glos.correct_mapping")
        row.operator("glos.load_mapping")
        row.operator("glos.save_mapping")
        layout.row().prop(settings, "bone_group", expand=True)
        column = layout.column(align=True)
        for joint in GROUPS[settings.bone_group]:
            row = column.split(factor=0.36, align=True)
            row.label(text=label(joint).removeprefix(f"{settings.bone_group.lower()} ").capitalize())
            if joint in rig.glos_bones:
                row.prop_search(rig.glos_bones[joint], "bone", rig.data, "bones", text="")
            else:
                row.label(text=mapping.get(joint, "").rpartition(":")[2] or "-", translate=False)
