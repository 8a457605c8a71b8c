"""Keeping corrections in the project's glossary."""

from pathlib import Path

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from glos_core.errors import GlosError
from glos_core.files import check_writable
from glos_core.language.choices import sense_entry, variant_entry
from glos_core.language.glossary import read_glossary
from glos_core.language.word_signs import word_around
from glos_core.model.language import signed_language
from glos_core.motion.cues import Cue
from glos_core.motion.sentences import signs_by_sentence
from glos_core.motion.spec import SignSpec
from glos_core.pipeline.corrections import Corrections, add_approved, read_corrections

from ..editing.plan import Signing, signing_of
from ..editing.sentences import with_sentences
from ..playback import shown_signing
from ..preferences import absolute_path
from ..rigs.finding import find_rig
from .asking import MOST_REPORTS, refuse

USUAL_GLOSSARY = "//glossary.csv"  # beside the .blend file
KINDS = {
    "SENSE": "Always sign this word with these signs, in any of its forms",
    "VARIANT": "Always use this variant of the sign",
    "SENTENCE": "Approve this sentence, and sign it just so wherever it appears",
}


class Keeping:
    """Writes to the scene's glossary. If it has none, one is made beside the .blend file."""

    bl_options = {"UNDO"}

    def corrections(self, context: bpy.types.Context, glossary: Path) -> Corrections:
        raise NotImplementedError

    def execute(self: bpy.types.Operator, context: bpy.types.Context) -> set[str]:
        typed = context.scene.glos.glossary.strip() or USUAL_GLOSSARY
        try:
            if typed == USUAL_GLOSSARY and not bpy.data.filepath:
                raise GlosError("There is no glossary to keep it in: save the .blend, or name one under Options.")
            check_writable(path := Path(absolute_path(typed)))
            corrections = self.corrections(context, path)
            if not corrections.entries:
                raise GlosError(corrections.passed_over[0])
            lines = corrections.keep(path)
        except GlosError as error:
            return refuse(self, error)
        if not context.scene.glos.glossary.strip():
            context.scene.glos.glossary = typed
        for line in lines[-MOST_REPORTS:]:
            self.report({"WARNING" if line in corrections.passed_over else "INFO"}, line)
        return {"FINISHED"}


class Keep(Keeping, bpy.types.Operator):
    """Keep this in the glossary"""

    bl_idname, bl_label = "glos.keep", "Keep in Glossary"
    what: EnumProperty(name="What", items=[(kind, kind.title(), text) for kind, text in KINDS.items()])
    index: IntProperty(default=-1, options={"SKIP_SAVE", "HIDDEN"})

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return KINDS[properties.what]

    def corrections(self, context: bpy.types.Context, glossary: Path) -> Corrections:
        signing = signing_of(find_rig(context))
        index = self.index if self.index >= 0 or not signing else signing.chosen
        if not (signing and 0 <= index < len(signing.signs)):
            raise GlosError("Generate a sentence, and click a sign in the list first.")
        signs = signing.planned()
        if self.what == "SENTENCE":
            return _approving(signing, signs, index)
        if self.what == "SENSE":
            if not signs[index].words:
                raise GlosError(
                    "That sign stands for no word: choose one of a word's other senses, or keep the sentence."
                )
            return Corrections(dict([sense_entry(signs[word_around(signs, index)])]))
        if signs[index].spelled:
            raise GlosError("A spelled word has no variants: choose a sign.")
        return Corrections(dict([variant_entry(signs[index])]))


class KeepReview(Keeping, bpy.types.Operator, ImportHelper):
    """Keep the choices and the approved sentences of a saved review or a sheet in the glossary"""

    bl_idname, bl_label = "glos.keep_review", "Keep a Review"
    filter_glob: StringProperty(default="*.json;*.csv;*.tsv", options={"HIDDEN"})

    def corrections(self, context: bpy.types.Context, glossary: Path) -> Corrections:
        signing = shown_signing(context)
        language = signing.signed_language() if signing else signed_language()
        entries = read_glossary(glossary) if glossary.exists() else {}
        return read_corrections(Path(absolute_path(self.filepath)), language, entries)


def _approving(signing: Signing, signs: list[SignSpec], index: int) -> Corrections:
    state, corrections = signing.stored()[0], Corrections()
    numbered, sentences = with_sentences(state, signs)
    sentence = signs_by_sentence(numbered, sentences)[numbered[index].sentence or 0]
    add_approved(corrections, [sentence], list(map(Cue.from_json, state.get("cues", ()))))
    return corrections
