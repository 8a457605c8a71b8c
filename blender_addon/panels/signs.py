"""The sub-panel in which the plan is edited."""

from dataclasses import replace
from typing import Any

import bpy

from glos_core.model.vocabulary import WRITTEN

from ..backend import VOCABULARY
from ..editing.entry import NO_CHOICE, SignEntry
from ..editing.plan import Signing
from ..playback import shown_signing
from ..preferences import chosen_backend
from .main import Folded, paragraph

MOST_TYPED_SIGNS = 100  # that the field of glosses shows


class SignList(bpy.types.UIList):
    bl_idname = "GLOS_UL_signs"

    def draw_item(
        self, context: Any, layout: Any, signing: Any, sign: Any, icon_id: int, active: Any, active_name: str
    ) -> None:
        icon, note = "VIEW_PAN", ""
        if sign.doubtful:
            icon, note = "QUESTION", f"“{sign.words}”?"
        elif sign.spelled:
            icon, note = "SORTALPHA", "spelled"
        elif sign.substituted:
            icon, note = "ARROW_LEFTRIGHT", f"for “{sign.words}”"
        elif sign.library_sign == sign.name:
            icon, note = "USER", "yours"
        elif sign.source == WRITTEN:
            icon, note = "TEXT", "written"
        if sign.changed:
            icon, note = "GREASEPENCIL", "changed"
        elif sign.start <= context.scene.frame_current < sign.end:
            icon = "PLAY"
        name = replace(sign.spec(), variant=1).typed()
        layout.label(text=f"{name} ." if sign.ends_sentence else name, icon=icon, translate=False)
        if note:
            aside = layout.row()
            aside.alignment, aside.active = "RIGHT", False
            aside.label(text=note, translate=False)


class SignsPanel(Folded, bpy.types.Panel):
    bl_idname, bl_label = "GLOS_PT_signs", "Signs"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        if not (signing := shown_signing(context)):
            layout.label(text="Generate a sentence first.")
            return
        if len(signing.signs) <= MOST_TYPED_SIGNS:
            typed = layout.column()
            typed.alert = bool(signing.glosses_fault)
            typed.prop(signing, "glosses", text="")
            if signing.glosses_fault:
                paragraph(typed, context, signing.glosses_fault)
        row = layout.row()
        row.template_list(SignList.bl_idname, "", signing, "signs", signing, "chosen", rows=5, maxrows=8)
        buttons = row.column(align=True)
        buttons.enabled = chosen = 0 <= signing.chosen < len(signing.signs)
        buttons.operator("glos.insert_sign", text="", icon="ADD")
        buttons.operator("glos.delete_sign", text="", icon="REMOVE")
        buttons.separator()
        buttons.operator("glos.move_sign", text="", icon="TRIA_UP").by = -1
        buttons.operator("glos.move_sign", text="", icon="TRIA_DOWN").by = 1
        row = layout.row(align=True)
        row.enabled = signing.pending
        row.operator("glos.apply", icon="CHECKMARK", depress=signing.pending)
        row.operator("glos.revert", text="", icon="LOOP_BACK")
        variants = VOCABULARY.of(chosen_backend(context, quietly=True))
        if chosen:
            self._draw_sign(signing, signing.signs[signing.chosen], variants)
        layout.operator("glos.sign_plan", icon="DUPLICATE")

    def _draw_sign(self, signing: Signing, sign: SignEntry, variants: dict[str, int]) -> None:
        column = self.layout.box().column()
        row = column.row(align=True)
        row.prop(sign, "name", text="", icon="VIEWZOOM")
        row.operator("glos.apply", text="", icon="FILE_REFRESH").redo = signing.chosen
        if senses := sign.other_senses():
            column.label(text=f"Other senses of “{sign.words}”:", translate=False)
            choices = column.grid_flow(columns=2, row_major=True, align=True)
            for sense in senses:
                choices.operator("glos.choose_sense", text=sense, translate=False).sense = sense
        count, numbers = variants.get(sign.name), column.column(align=True)
        if variants and not count and not sign.spelled:
            numbers.label(text="No sign: it will be spelled", icon="INFO")
        row = numbers.row(align=True)
        row.active, row.alert = count != 1 and not sign.spelled, sign.variant > (count or sign.variant)
        row.prop(sign, "variant", text=f"Variant (of {count})" if count else "Variant")
        numbers.prop(sign, "length")
        numbers.prop(sign, "pause")
        for name in ("place", "target", "inflection", "question", "mouth", "role", "mood"):
            column.prop(sign, name)
        if sign.mood != NO_CHOICE:
            column.prop(sign, "mood_strength")
        grid = column.grid_flow(columns=2, row_major=True, align=True)
        for name in ("spelled", "negation", "phrase_end", "optional", "ends_sentence", "runs_on"):
            grid.prop(sign, name, toggle=True)
