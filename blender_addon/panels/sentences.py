"""The sub-panel in which each sentence's English is read above its glosses."""

from bisect import bisect_right
from itertools import accumulate

import bpy

from glos_core.language.glosses import write_typed
from glos_core.motion.spec import PHRASE_END, QUESTION_MARKS, SignSpec

from ..editing.plan import Signing
from ..layers.tracks import earlier_takes
from ..playback import shown_rig, shown_signing
from .main import Sidebar, paragraph

SENTENCES_A_PAGE = 3


def _plain(sign: SignSpec) -> SignSpec:
    """Return the sign with only its places and its punctuation, which is easier to read."""
    marks = tuple(mark for mark in sign.marks if mark in (*QUESTION_MARKS, PHRASE_END))
    return SignSpec(sign.gloss, place=sign.place, target=sign.target, marks=marks, ends_sentence=sign.ends_sentence)


class SentencesPanel(Sidebar, bpy.types.Panel):
    bl_idname, bl_label, bl_parent_id = "GLOS_PT_sentences", "Sentences", "GLOS_PT_main"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return shown_signing(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        if not (signing := shown_signing(context)):
            return
        self._draw_takes(shown_rig(context), signing)
        sentences = signing.sentences()
        firsts = [0, *accumulate(len(signs) for _, signs in sentences[:-1])]  # the index of each one's first sign
        starts, frame = signing.column("start"), context.scene.frame_current - signing.offset()
        playing = max(bisect_right([starts[first] for first in firsts], frame) - 1, 0)
        top = playing - playing % SENTENCES_A_PAGE
        shown = range(top, min(top + SENTENCES_A_PAGE, len(sentences)))
        if len(sentences) > SENTENCES_A_PAGE:
            row = self.layout.row(align=True)
            row.label(text=f"{shown.start + 1} to {shown.stop} of {len(sentences):,}")
            for icon, number in (("TRIA_LEFT", top - SENTENCES_A_PAGE), ("TRIA_RIGHT", shown.stop)):
                button = row.row(align=True)
                button.enabled = 0 <= number < len(sentences)
                button.operator("glos.go_to_sign", text="", icon=icon).index = firsts[number % len(firsts)]
        for number in shown:
            english, signs = sentences[number]
            row = self.layout.box().row(align=True)
            text = row.column(align=True)
            quiet = text.column()
            quiet.active = False
            paragraph(quiet, context, english, indent=30)
            paragraph(text, context, write_typed(map(_plain, signs)), indent=30)
            icon = "RADIOBUT_ON" if number == playing else "RADIOBUT_OFF"
            row.operator("glos.go_to_sign", text="", icon=icon, emboss=False).index = firsts[number]

    def _draw_takes(self, rig: bpy.types.Object, signing: Signing) -> None:
        """List the takes that share the timeline, if there are several."""
        if others := earlier_takes(rig):
            column = self.layout.column(align=True)
            for take in sorted({*others, signing.id_data}, key=lambda take: take.frame_range[0]):
                text = f"{take.frame_range[0]:.0f}: {take.name}"
                is_active = take == signing.id_data
                column.operator("glos.choose_take", text=text, translate=False, depress=is_active).name = take.name
