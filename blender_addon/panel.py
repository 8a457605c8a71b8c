"""The GLOS tab in the 3D view's sidebar."""

from typing import Any

import bpy

from glos_core.errors import GlosError
from glos_core.motion.motion import SPELLING_PREFIX

from .backend import Job
from .preferences import preferences
from .rig import find_rig


class SignList(bpy.types.UIList):
    bl_idname = "GLOS_UL_signs"

    def draw_item(
        self, context: Any, layout: Any, signing: Any, sign: Any, icon_id: int, active: Any, active_name: str
    ) -> None:
        icon, note = "VIEW_PAN", ""
        if sign.name.startswith(SPELLING_PREFIX):
            icon, note = "SORTALPHA", "spelled"
        elif sign.substituted:
            icon, note = "ARROW_LEFTRIGHT", f"for “{sign.words}”"
        layout.label(text=sign.name, icon=icon, translate=False)
        if note:
            aside = layout.row()
            aside.alignment, aside.active = "RIGHT", False
            aside.label(text=note, translate=False)


class Sidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "GLOS"


class MainPanel(Sidebar, bpy.types.Panel):
    bl_idname, bl_label = "GLOS_PT_main", "Sign Language"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.prop(context.scene.glos, "text", text="", placeholder="Type a sentence")
        row = layout.row(align=True)
        row.scale_y = 1.5
        if job := Job.current:
            row.progress(factor=job.progress or 0, text="Starting..." if job.progress is None else "Signing...")
            row.operator("glos.cancel", text="", icon="X")
        else:
            row.operator("glos.generate", icon="VIEW_PAN")

        try:
            rig = find_rig(context)
        except GlosError:  # Generate says why
            rig = None
        action = rig and rig.animation_data and rig.animation_data.action
        if action and action.glos.signs:
            rows = min(len(action.glos.signs), 8)
            layout.template_list(
                SignList.bl_idname, "", action.glos, "signs", action.glos, "chosen", rows=rows, maxrows=8
            )
            playing = context.screen.is_animation_playing
            layout.operator(
                "screen.animation_play", text="Pause" if playing else "Play", icon="PAUSE" if playing else "PLAY"
            )

        buttons = layout.column(align=True)
        buttons.operator("glos.add_signer", icon="OUTLINER_OB_ARMATURE")
        buttons.operator("glos.export", icon="EXPORT")
        notes = layout.column(align=True)
        notes.scale_y = 0.8
        notes.label(text="A draft for a signer to review.")
        if not preferences(context).model.strip():
            notes.label(text="The bundled model is for")
            notes.label(text="non-commercial use only.")


class OptionsPanel(Sidebar, bpy.types.Panel):
    bl_idname, bl_label, bl_parent_id, bl_options = (
        "GLOS_PT_options",
        "Options",
        MainPanel.bl_idname,
        {"DEFAULT_CLOSED"},
    )

    def draw(self, context: bpy.types.Context) -> None:
        for name in ("speed", "seed", "face", "glosses", "play", "glossary"):
            self.layout.prop(context.scene.glos, name)


CLASSES = (SignList, MainPanel, OptionsPanel)
