"""The sub-panel in which the plan is edited."""

import textwrap
from dataclasses import replace
from typing import Any

import bpy

from glos_core.language.asl.tables import sign_meanings
from glos_core.model.vocabulary import WRITTEN
from glos_core.pages.choices import MOST_VARIANTS

from ..backend import VOCABULARY
from ..editing.entry import NO_CHOICE, SignEntry
from ..editing.plan import Signing
from ..playback import shown_signing
from ..preferences import chosen_backend
from .dictionary import PREVIEW, draw_previewing
from .main import Folded, paragraph

MOST_TYPED_SIGNS = 100  # that the field of glosses shows
LONGEST_MEANING = 20  # letters, on a sense's button
FOLDS = {
    "Space and Movement": ("place", "target", "inflection", "role"),
    "Face": ("question", "mouth", "mood", "negation", "phrase_end"),
}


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
        row.template_list(SignList.bl_idname, "", signing, "signs", signing, "chosen", rows=5, maxrows=6)
        buttons = row.column(align=True)
        buttons.enabled = chosen = 0 <= signing.chosen < len(signing.signs)
        buttons.operator("glos.insert_sign", text="", icon="ADD")
        buttons.operator("glos.delete_sign", text="", icon="REMOVE")
        buttons.separator()
        buttons.operator("glos.move_sign", text="", icon="TRIA_UP").by = -1
        buttons.operator("glos.move_sign", text="", icon="TRIA_DOWN").by = 1
        row = layout.row()
        changes = row.row(align=True)
        changes.enabled = signing.pending
        changes.operator("glos.apply", icon="CHECKMARK", depress=signing.pending)
        changes.operator("glos.revert", text="", icon="LOOP_BACK")
        row.operator("glos.sign_plan", text="", icon="DUPLICATE")
        variants = VOCABULARY.of(chosen_backend(context, signing.model_choice(), quietly=True))
        if chosen:
            self._draw_sign(signing, signing.signs[signing.chosen], variants)

    def _draw_sign(self, signing: Signing, sign: SignEntry, variants: dict[str, int]) -> None:
        column = self.layout.column()
        column.separator()
        row = column.row(align=True)
        row.prop(sign, "name", text="", icon="VIEWZOOM")
        row.operator("glos.apply", text="", icon="FILE_REFRESH").redo = signing.chosen
        row.operator(PREVIEW, text="", icon="PLAY")
        draw_previewing(column)
        count = variants.get(sign.name)
        if variants and not count and not sign.spelled:
            column.label(text="No sign: it will be spelled", icon="INFO")
        if senses := sign.other_senses():
            self._draw_senses(sign, senses)
        numbers = self.layout.column(align=True)
        if (count != 1 and not sign.spelled) or sign.variant > 1:
            row = numbers.row(align=True)
            row.alert = sign.variant > (count or sign.variant)
            row.prop(sign, "variant", text=f"Variant (of {count})" if count else "Variant")
        if (count or 0) > 1:
            row = numbers.row(align=True)
            for variant in range(1, min(count or 0, MOST_VARIANTS) + 1):
                row.operator(PREVIEW, text=f"#{variant}", icon="PLAY").variant = variant
            numbers.separator()
        row = numbers.row(align=True)
        row.prop(sign, "length")
        row.prop(sign, "pause")
        grid = self.layout.grid_flow(columns=2, even_columns=True, row_major=True, align=True)
        for name in ("spelled", "optional", "ends_sentence"):
            grid.prop(sign, name, toggle=True)
        hands = grid.row(align=True)
        hands.active = sign.ends_sentence
        hands.prop(sign, "runs_on", toggle=True)
        for title, names in FOLDS.items():
            self._draw_fold(title, sign, names)
        header, body = self.layout.panel("GLOS_keep", default_closed=True)
        header.label(text="Keep in Glossary")
        if body:
            row = body.row(align=True)
            for what in ("SENSE", "VARIANT", "SENTENCE"):
                row.operator("glos.keep", text=what.title()).what = what

    def _draw_senses(self, sign: SignEntry, senses: tuple[str, ...]) -> None:
        """A button for each other sense of the sign's word, with what it means, and one that previews it."""
        column = self.layout.column(align=True)
        column.label(text=f"Or sign “{sign.words}” as:", translate=False)
        for sense in senses:
            meaning = sign_meanings().get(sense, "")
            text = f"{sense}: {textwrap.shorten(meaning, LONGEST_MEANING, placeholder='…')}" if meaning else sense
            row = column.row(align=True)
            row.operator("glos.choose_sense", text=text, translate=False).sense = sense
            row.operator(PREVIEW, text="", icon="PLAY").glosses = sense

    def _draw_fold(self, title: str, sign: SignEntry, names: tuple[str, ...]) -> None:
        """Some of a sign's controls, folded away. The heading counts those that are set."""
        header, body = self.layout.panel(f"GLOS_{title}", default_closed=True)
        count = sum(getattr(sign, name) not in (NO_CHOICE, False) for name in names)
        header.label(text=f"{title} ({count} set)" if count else title)
        if body:
            body.use_property_split, body.use_property_decorate = True, False
            column = body.column()
            for name in names:
                column.prop(sign, name)
                if name == "mood" and sign.mood != NO_CHOICE:
                    column.prop(sign, "mood_strength")
