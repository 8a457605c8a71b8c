"""The sub-panel that lists what a reviewer wrote about the take."""

from typing import NamedTuple

import bpy

from glos_core.errors import GlosError
from glos_core.motion.sentences import APPROVED, NEEDS_WORK, signs_by_sentence

from ..editing.plan import Signing
from ..editing.sentences import with_sentences
from ..playback import shown_signing
from .main import Sidebar, paragraph

MOST_REMARKS = 8


class Remark(NamedTuple):
    """sign: the index of the sign that it is about, or of its sentence's first."""

    sign: int
    heading: str
    text: str


class Review(NamedTuple):
    sentences: int
    approved: int
    remarks: list[Remark]


_last_shown: dict[str, Review] = {}  # by the JSON of its plan


def _review(signing: Signing) -> Review:
    try:
        sentences = signs_by_sentence(*with_sentences(*signing.stored()))
    except GlosError:  # it comes from a newer GLOS
        sentences = []
    remarks, first = [], 0
    for number, (sentence, signs) in enumerate(sentences, start=1):
        if sentence.status == NEEDS_WORK or sentence.notes:
            verdict = " needs work" if sentence.status == NEEDS_WORK else ""
            remarks.append(Remark(first, f"Sentence {number}{verdict}", sentence.notes))
        for index, sign in enumerate(signs, start=first):
            if sign.comment:
                remarks.append(Remark(index, f"Sentence {number}, {sign.gloss}", sign.comment))
        first += len(signs)
    return Review(len(sentences), sum(sentence.status == APPROVED for sentence, _ in sentences), remarks)


def _shown_review(context: bpy.types.Context) -> Review | None:
    keyed = signing.signed if (signing := shown_signing(context)) else ""
    if not (signing and keyed):
        return None
    if not (review := _last_shown.get(keyed)):
        _last_shown.clear()
        review = _last_shown[keyed] = _review(signing)
    return review if review.approved or review.remarks else None


class ReviewPanel(Sidebar, bpy.types.Panel):
    bl_idname, bl_label, bl_parent_id = "GLOS_PT_review", "Review", "GLOS_PT_main"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return _shown_review(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        if not ((review := _shown_review(context)) and (signing := shown_signing(context))):
            return
        self.layout.label(text=f"{review.approved:,} of {review.sentences:,} sentences approved", icon="CHECKMARK")
        # A long list begins just before the chosen sign, so that clicking down it brings up the rest.
        earlier = sum(remark.sign < signing.chosen for remark in review.remarks)
        top = max(min(earlier - 1, len(review.remarks) - MOST_REMARKS), 0)
        for remark in review.remarks[top : top + MOST_REMARKS]:
            column = self.layout.box().column(align=True)
            column.operator("glos.go_to_sign", text=remark.heading, translate=False).index = remark.sign
            paragraph(column, context, remark.text, indent=10)
        if len(review.remarks) > MOST_REMARKS:
            self.layout.label(text=f"{top + 1} to {top + MOST_REMARKS} of {len(review.remarks):,} remarks")
