"""The GLOS tab in the 3D view's sidebar: a sentence and one button, with the rest folded away."""

import textwrap

import blf
import bpy

from glos_core.model.bundled import FREE, RECORDED
from glos_core.pipeline.credits import is_free

from ..backend import Job
from ..editing.plan import Signing, signing_of
from ..export.sampling import played_takes, provenance_of
from ..layers.blending import is_layered
from ..layers.takes import can_layer
from ..models import chosen_credit, chosen_model_text, usual_model_label
from ..playback import shown_rig
from ..properties import NO_MOOD

MARGINS = 56  # pixels of the sidebar's width that its tabs and its padding take, before the interface's scale
MOST_LINES, MOST_LETTERS = 6, 2000  # of the typed text, until it is asked for whole


class Sidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "GLOS"


class Folded(Sidebar):
    bl_parent_id, bl_options = "GLOS_PT_main", {"DEFAULT_CLOSED"}


def wrapped(context: bpy.types.Context, text: str, indent: int = 0) -> list[str]:
    """Return the text in lines that fit the sidebar, less `indent` pixels. Blender's labels do not wrap."""
    scale = context.preferences.system.ui_scale
    width = max(context.region.width - (MARGINS + indent) * scale, 100 * scale)
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    lines = [""]
    for word in text.split():
        if blf.dimensions(0, longer := f"{lines[-1]} {word}".strip())[0] <= width:
            lines[-1] = longer
        else:
            letters = max(int(len(word) * width / max(blf.dimensions(0, word)[0], 1)) - 1, 1)
            lines += textwrap.wrap(word, len(word) if blf.dimensions(0, word)[0] <= width else letters)
    return list(filter(None, lines))


def paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, indent: int = 0) -> None:
    _draw_lines(layout, wrapped(context, text, indent))


def faint_paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str) -> None:
    column = layout.column()
    column.active = False
    paragraph(column, context, text)


def _draw_lines(layout: bpy.types.UILayout, lines: list[str]) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.75
    for line in lines:
        column.label(text=line, translate=False)


class MainPanel(Sidebar, bpy.types.Panel):
    bl_idname, bl_label = "GLOS_PT_main", "Sign Language"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings, rig = self.layout, context.scene.glos, shown_rig(context)
        signing = signing_of(rig)
        layout.prop(settings, "text", text="", placeholder="Type a sentence")
        if not signing or signing.text.split() != settings.text.split():  # once signed, it stands under Sentences
            self._draw_long_text(context)
        if rig and can_layer(rig):
            switches = layout.column(align=True)
            row = switches.row()
            row.prop(settings, "layer")
            if signing and is_layered(signing.id_data) and not signing.pending:
                row.operator("glos.apply", text="", icon="FILE_REFRESH").blend = True
            switches.prop(settings, "at_playhead")
        row = layout.row(align=True)
        row.prop_enum(settings, "model", RECORDED, text=usual_model_label(context))
        row.prop_enum(settings, "model", FREE, text="Free Model")
        row = layout.row(align=True)
        row.scale_y = 1.5
        if job := Job.current:
            row.progress(factor=job.progress or 0, text="Starting..." if job.progress is None else "Signing...")
            row.operator("glos.cancel", text="", icon="X")
        else:
            row.operator("glos.generate", icon="VIEW_PAN")
        if signing:
            playing = context.screen.is_animation_playing
            row = layout.row()
            row.operator("screen.animation_play", text="", icon="PAUSE" if playing else "PLAY")
            row.label(text=signing.gloss_at(context.scene.frame_current), translate=False)
            row.operator("glos.export", text="Export...", icon="EXPORT")
        self._draw_terms(context, played_takes(rig) if rig else [], signing)
        faint_paragraph(layout, context, "A draft for a signer to review.")

    def _draw_terms(self, context: bpy.types.Context, takes: list[bpy.types.Action], editable: Signing | None) -> None:
        """Say who signed the takes that play, and who signs the next if that differs. Surprising terms are red.

        `editable` is the plan that Sign Plan Anew would sign. A take that plays only as an NLA strip is not offered it.
        """
        choice = context.scene.glos.model
        if not takes:
            paragraph(self.layout, context, f"Takes are signed by {chosen_model_text(context)}")
            return
        signing, provenance, column = takes[-1].glos, provenance_of(takes), self.layout.column()
        expects_free = FREE in (choice, signing.model_choice())
        column.alert = expects_free and not all(map(is_free, provenance.credits))
        paragraph(column, context, provenance.statement())
        if choice != signing.model_choice() or chosen_credit(context) not in (None, provenance.credit):
            paragraph(self.layout, context, f"New takes are signed by {chosen_model_text(context)}")
            if signing == editable:
                self.layout.operator("glos.sign_plan", icon="DUPLICATE")

    def _draw_long_text(self, context: bpy.types.Context) -> None:
        """Show the typed text under its field, if the field is too short for it."""
        settings = context.scene.glos
        lines = wrapped(context, settings.text if settings.whole_text else settings.text[:MOST_LETTERS])
        if len(lines) > 1:
            _draw_lines(self.layout, lines if settings.whole_text else lines[:MOST_LINES])
        if len(lines) > MOST_LINES:
            self.layout.prop(settings, "whole_text")


class ScriptPanel(Folded, bpy.types.Panel):
    bl_idname, bl_label = "GLOS_PT_script", "Script"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.glos
        layout.row().prop(settings, "script_source", expand=True)
        layout.prop(settings, "script_file" if settings.script_source == "FILE" else "script_text", text="")
        layout.prop(settings, "clips")
        layout.operator("glos.generate_script", icon="TEXT")
        layout.operator("glos.keep_review", text="Keep a Review...", icon="CHECKMARK")
        if (rig := shown_rig(context)) and rig.animation_data:
            layout.prop(rig.animation_data, "action", text="Playing")


class OptionsPanel(Folded, bpy.types.Panel):
    bl_idname, bl_label = "GLOS_PT_options", "Options"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.glos
        layout.use_property_split, layout.use_property_decorate = True, False
        column = layout.column(align=True)
        for name in ("speed", "seed"):
            column.prop(settings, name)
        face = layout.column()
        face.active = settings.face
        face.prop(settings, "mood")
        if settings.mood != NO_MOOD:
            face.prop(settings, "mood_strength")
        face.prop(settings, "viewer")
        layout.prop(settings, "glossary")
        switches = layout.column(align=True)
        switches.use_property_split = False
        for name in ("left_handed", "face", "glosses", "at_playhead", "play", "caption"):
            switches.prop(settings, name)
