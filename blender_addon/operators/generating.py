"""Making new actions: from the sentence, from a script, or from an edited plan."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty

from glos_core.errors import GlosError
from glos_core.language.glossary import read_glossary
from glos_core.model.bundled import BUNDLED_MODELS, FREE, RECORDED
from glos_core.motion.looks import DEFAULT_SIGNER, DEFAULT_SKIN, SIGNERS, SKINS
from glos_core.motion.motion import Motion
from glos_core.motion.signer import Signer
from glos_core.pipeline.clips import Clip, file_clips, script_clips
from glos_core.pipeline.request import Request
from glos_core.scripts.formats.registry import format_of_name

from ..editing.plan import signing_of
from ..editing.sentences import with_sentences
from ..keyframes import key_motion, scene_fps
from ..layers.takes import can_layer, layer_notes
from ..layers.tracks import displaced_action
from ..placing import clear_spot, put_at, show_in_view
from ..properties import NO_MOOD, choice
from ..rigs.humanoid import Humanoid
from ..rigs.notes import rig_notes
from ..rigs.viewer import viewer_direction
from ..signer import add_signer
from .asking import Asking

ONCE = {"SKIP_SAVE"}  # what a script leaves out comes from the panel


def _place_signer(
    context: bpy.types.Context, signer: Signer | None = None, is_clicked: bool = False
) -> bpy.types.Object:
    """Add a signer and show it. It steps clear of other objects, unless a script adds it beside another armature."""
    is_first = not any(other.type == "ARMATURE" for other in context.scene.objects)
    spot = clear_spot(context) if is_first or is_clicked else context.scene.cursor.location
    rig = add_signer(context, signer)
    put_at(context, rig, spot)
    show_in_view(context, rig)
    return rig


class AddSigner(bpy.types.Operator):
    """Add the built-in signer at the 3D cursor, or beside any object that stands there"""

    bl_idname, bl_label, bl_options = "glos.add_signer", "Add Signer", {"UNDO"}
    signer: choice("Signer", "Which built-in signer", SIGNERS, DEFAULT_SIGNER, ONCE)
    skin: choice("Skin", "Its skin tone", SKINS, DEFAULT_SKIN, ONCE)

    def execute(self, context: bpy.types.Context) -> set[str]:
        signer = Signer(*(Generating.setting(self, context, name) for name in ("signer", "skin")))
        _place_signer(context, signer, self.options.is_invoke)
        return {"FINISHED"}


class Generating(Asking):
    model: choice("Model", "Which model signs", tuple(BUNDLED_MODELS), RECORDED, ONCE)
    glosses: BoolProperty(options=ONCE)
    seed: IntProperty(options=ONCE)
    speed: FloatProperty(default=1, options=ONCE)
    face: BoolProperty(default=True, options=ONCE)
    left_handed: BoolProperty(options=ONCE)
    correctives: BoolProperty(options=ONCE)
    layer: BoolProperty(default=True, options=ONCE)
    at_playhead: BoolProperty(options=ONCE)
    mood: StringProperty(options=ONCE)
    mood_strength: FloatProperty(default=1, options=ONCE)

    def setting(self: bpy.types.Operator, context: bpy.types.Context, name: str) -> Any:
        return getattr(self if self.properties.is_property_set(name) else context.scene.glos, name)

    def model_choice(self, context: bpy.types.Context) -> str:
        return str(self.setting(context, "model"))

    def request_options(self, context: bpy.types.Context, rig: bpy.types.Object | None) -> dict[str, Any]:
        path, self._playhead = context.scene.glos.glossary, context.scene.frame_current
        options = {name: self.setting(context, name) for name in ("glosses", "seed", "speed", "face", "left_handed")}
        if (mood := self.setting(context, "mood")) != NO_MOOD:
            options |= {"mood": mood, "mood_strength": round(self.setting(context, "mood_strength"), 3)}
        if viewer := context.scene.glos.viewer:
            context.view_layer.update()  # a script may just have moved it
            options["viewer"] = viewer_direction(context.scene, rig, viewer)
        return options | {
            "fps": scene_fps(context.scene),
            "glossary": read_glossary(Path(bpy.path.abspath(path))) if path else {},
        }

    def use(
        self: bpy.types.Operator, context: bpy.types.Context, rig: bpy.types.Object | None, motions: list[Motion]
    ) -> list[str]:
        scene, notes, correctives = context.scene, [], self.setting(context, "correctives")
        if motions[0].fps != scene_fps(scene):
            raise GlosError("The scene's frame rate changed while the signing was made: generate again.")
        if not rig:
            rig = _place_signer(context, is_clicked=True)
        layer, humanoid = self.setting(context, "layer"), Humanoid(rig)
        first_frame = self._playhead if self.setting(context, "at_playhead") else None
        if (earlier := displaced_action(rig)) and not (layer and can_layer(rig)):
            notes.append(f"'{earlier.name}' no longer plays on {rig.name}. It is kept in the Action Editor.")
        # The first clip is keyed last, so that it is the one that plays.
        for number, (request, motion) in reversed(
            list(enumerate(zip(self.job.requests, motions, strict=True), start=1))
        ):
            title = f"{number:03} {request.script.text}" if len(motions) > 1 else request.script.text
            title = getattr(self, "_ids", {}).get(number) or title
            action = key_motion(scene, humanoid, motion, title, correctives, layer=layer, first_frame=first_frame)
            action.glos.record(request, motion, round(action.frame_range[0]), correctives, humanoid.mapping)
            notes += rig_notes(humanoid, motion)
        return notes + layer_notes(rig)


class Generate(Generating, bpy.types.Operator):
    """Sign the sentence as a new action on the selected character. A signer is added if there is none"""

    bl_idname, bl_label = "glos.generate", "Generate"
    text: StringProperty(options=ONCE)

    def requests(self, context: bpy.types.Context, rig: bpy.types.Object | None) -> list[Request]:
        return [Request(self.setting(context, "text"), **self.request_options(context, rig))]


class GenerateScript(Generating, bpy.types.Operator):
    """Sign the whole script. Each subtitle is signed at its time, counted from the scene's first frame"""

    bl_idname, bl_label = "glos.generate_script", "Generate Script"
    filepath: StringProperty(options=ONCE)
    text_block: StringProperty(options=ONCE)
    clips: BoolProperty(options=ONCE)

    def requests(self, context: bpy.types.Context, rig: bpy.types.Object | None) -> list[Request]:
        clips = self._clips(context, rig)
        self._ids = {number: clip.id for number, clip in enumerate(clips, start=1)}  # a table's, which name the actions
        return [clip.request for clip in clips]

    def _clips(self, context: bpy.types.Context, rig: bpy.types.Object | None) -> list[Clip]:
        settings, clips, options = (
            context.scene.glos,
            self.setting(context, "clips"),
            self.request_options(context, rig),
        )
        if self.text_block or (not self.filepath and settings.script_source == "TEXT"):
            if not (block := bpy.data.texts.get(self.text_block) if self.text_block else settings.script_text):
                raise GlosError("There is no script to sign: choose a text block.")
            return script_clips(block.as_string(), clips, format=format_of_name(block.name), **options)
        if not (typed := self.filepath or settings.script_file):
            raise GlosError("There is no script to sign: choose a file.")
        return file_clips(Path(bpy.path.abspath(typed)), clips, **options)


class SignPlan(Generating, bpy.types.Operator):
    """Sign this plan as a new action, with the current model and options. Edits to keys stay behind"""

    bl_idname, bl_label = "glos.sign_plan", "Sign Plan Anew"

    def requests(self, context: bpy.types.Context, rig: bpy.types.Object | None) -> list[Request]:
        if not (signing := signing_of(rig)):
            raise GlosError("There is no plan to sign: generate a sentence first.")
        state = signing.stored()[0]
        signs, sentences = with_sentences(state, [replace(sign, tokens="") for sign in signing.planned()])
        # An action of version 0.1.0 names no model, but it cannot be the free one's.
        model = signing.provenance().model if signing.signed_by or self.model_choice(context) == FREE else ""
        options = self.request_options(context, rig)
        request = Request(signs=signs, cues=state.get("cues", ()), sentences=sentences, signed_by=model, **options)
        self._playhead = signing.first_frame + signing.offset()  # it takes the place of the plan's take
        return [request]
