"""Saving what a character plays as a sign of the user's own."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from glos_core.errors import GlosError
from glos_core.library.folder import split_words, store
from glos_core.library.signs import SavedSign, checked_name
from glos_core.model.language import signed_language
from glos_core.space.grammar import spatial_grammar

from ..editing.plan import signing_of
from ..own_signs.capture import capture
from ..own_signs.libraries import library_folders, look_again
from ..preferences import absolute_path
from ..properties import RELATIVE_PATH
from .asking import refuse
from .files import OnRig

ONCE = {"SKIP_SAVE"}
USUAL_FOLDER = "//signs"  # beside the .blend file


class SaveSign(OnRig, bpy.types.Operator):
    """Save some frames of the character as a sign in your library. Every sentence and character can then use it"""

    bl_idname, bl_label, bl_options = "glos.save_sign", "Save Sign", {"UNDO"}
    gloss: StringProperty(
        name="Name", description="Its gloss, as in ANA. BOOK replaces the model's, and BOOK#2 joins it", options=ONCE
    )
    words: StringProperty(
        name="Words",
        description="The English that leads to it, with commas between. If empty, its name. Give a name its capital",
        options=ONCE,
    )
    start: IntProperty(name="First Frame", description="The hands are already in place", options=ONCE)
    end: IntProperty(name="Last Frame", description="The hands have not yet left", options=ONCE)
    left_handed: BoolProperty(name="Left-Handed", description="It is keyed with the left hand leading", options=ONCE)
    folder: StringProperty(
        name="Library",
        description="A folder, which is made if need be",
        subtype="DIR_PATH",
        options=ONCE | RELATIVE_PATH,
    )

    def invoke(self: bpy.types.Operator, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        try:
            self._fill_in(context, self._rig(context))
        except GlosError as error:
            return refuse(self, error)
        return set(context.window_manager.invoke_props_dialog(self))

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in ("gloss", "words", "start", "end", "left_handed", "folder"):
            self.layout.prop(self, name)

    def act(self: bpy.types.Operator, context: bpy.types.Context, rig: bpy.types.Object) -> None:
        self._fill_in(context, rig)
        gloss, signing = checked_name(self.gloss).gloss, signing_of(rig)
        language = signing.signed_language() if signing else signed_language()
        if self.left_handed and gloss in spatial_grammar(language.code).fixed_directions:
            raise GlosError(f"A mirror would turn {gloss} into its opposite: key it right-handed.")
        if not self.folder.strip() or (self.folder.startswith("//") and not bpy.data.filepath):
            raise GlosError("There is nowhere to save the sign: choose a folder for the library, or save the .blend.")
        captured = capture(context, rig, range(self.start, self.end + 1), self.left_handed)
        sign = SavedSign.of(captured.motion, self.gloss, split_words(self.words), resting_arms=captured.resting_arms)
        saved, notes = store(sign, folder := Path(absolute_path(self.folder))), captured.notes
        if folder not in library_folders(context):
            if context.scene.glos.library.strip():
                notes.append("This scene uses another library: choose this one under Own Signs to sign with it.")
            else:
                context.scene.glos.library = self.folder if self.folder.startswith("//") else str(folder)
        look_again()
        self.report({"WARNING" if notes else "INFO"}, " ".join([saved.report(), *notes]))

    def _fill_in(self: bpy.types.Operator, context: bpy.types.Context, rig: bpy.types.Object) -> None:
        """What is not given comes from the preview range, or else the chosen sign, or else the whole action."""
        scene, signing, action = context.scene, signing_of(rig), rig.animation_data and rig.animation_data.action
        gloss, frames, is_left_handed = "", action.frame_range if action else (scene.frame_current,) * 2, False
        if signing and signing.signed:
            is_left_handed = signing.stored()[0]["options"]["left_handed"]
            if 0 <= signing.chosen < len(signing.signs):
                entry, offset = signing.signs[signing.chosen], signing.offset()
                gloss, frames = "" if entry.spelled else entry.name, (entry.start + offset, entry.end + offset - 1)
        if scene.use_preview_range:
            frames = scene.frame_preview_start, scene.frame_preview_end
        folders = [str(folder) for folder in library_folders(context)] or [USUAL_FOLDER if bpy.data.filepath else ""]
        usual = {
            "gloss": gloss,
            "start": round(frames[0]),
            "end": round(frames[1]),
            "left_handed": is_left_handed or (not signing and scene.glos.left_handed),
            "folder": folders[-1],
        }
        for name, value in usual.items():
            if not self.properties.is_property_set(name):
                setattr(self, name, value)
