"""The GLOS tab in the 3D view's sidebar: a sentence and one button, with the rest folded away."""

import textwrap

import bpy

from ..backend import Job
from ..layers.tracks import users_animation
from ..playback import shown_rig, shown_signing
from ..preferences import preferences
from ..properties import NO_MOOD


class Sidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "GLOS"


class Folded(Sidebar):
    bl_parent_id, bl_options = "GLOS_PT_main", {"DEFAULT_CLOSED"}


def paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.75
    for line in textwrap.wrap(text, max(16, int(context.region.width / context.preferences.system.ui_scale / 7.2) - 5)):
        column.label(text=line, translate=False)


class MainPanel(Sidebar, bpy.types.Panel):
    bl_idname, bl_label = "GLOS_PT_main", "Sign Language"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.prop(context.scene.glos, "text", text="", placeholder="Type a sentence")
        if (rig := shown_rig(context)) and users_animation(rig):
            layout.prop(context.scene.glos, "layer")
        row = layout.row(align=True)
        row.scale_y = 1.5
        if job := Job.current:
            row.progress(factor=job.progress or 0, text="Starting..." if job.progress is None else "Signing...")
            row.operator("glos.cancel", text="", icon="X")
        else:
            row.operator("glos.generate", icon="VIEW_PAN")
        if signing := shown_signing(context):
            playing = context.screen.is_animation_playing
            row = layout.row()
            row.operator("screen.animation_play", text="", icon="PAUSE" if playing else "PLAY")
            row.label(text=signing.gloss_at(context.scene.frame_current), translate=False)
            row.operator("glos.export", text="Export...", icon="EXPORT")
        terms = "" if preferences(context).model.strip() else " The bundled model is for non-commercial use only."
        notes = layout.column()
        notes.active = False
        paragraph(notes, context, f"A draft for a signer to review.{terms}")


class ScriptPanel(Folded, bpy.types.Panel):
    bl_idname, bl_label = "GLOS_PT_script", "Script"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.glos
        layout.row().prop(settings, "script_source", expand=True)
        layout.prop(settings, "script_file" if settings.script_source == "FILE" else "script_text", text="")
        layout.prop(settings, "clips")
        layout.operator("glos.generate_script", icon="TEXT")
        if (rig := shown_rig(context)) and rig.animation_data:
            layout.prop(rig.animation_data, "action", text="Playing")


class OptionsPanel(Folded, bpy.types.Panel):
    bl_idname, bl_label = "GLOS_PT_options", "Options"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.glos
        for name in ("speed", "seed", "left_handed", "face"):
            layout.prop(settings, name)
        mood = layout.column(align=True)
        mood.active = settings.face
        mood.prop(settings, "mood")
        if settings.mood != NO_MOOD:
            mood.prop(settings, "mood_strength")
        for name in ("viewer", "at_playhead", "glosses", "play", "caption", "glossary"):
            layout.prop(settings, name)
