"""Editing an action's plan, and bringing its keys into line with it."""

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from glos_core.errors import GlosError
from glos_core.language.asl.tables import sign_meanings
from glos_core.motion.motion import Motion
from glos_core.pipeline.request import Request

from ..editing.applying import revise, revision_of
from ..editing.entry import suggest_glosses
from ..editing.plan import Signing, signing_of
from ..editing.senses import choose_sense
from ..keyframes import mark_timeline
from ..layers.takes import switch_to
from ..layers.tracks import earlier_takes
from ..playback import shown_signing
from ..rigs.finding import find_rig
from ..rigs.humanoid import Humanoid
from .asking import Asking, refuse

LEAD_IN_SECONDS = 0.5  # playback starts this long before the first change


def _signing(rig: bpy.types.Object | None) -> Signing:
    if not (signing := signing_of(rig)):
        raise GlosError("There is no plan to edit: generate a sentence first.")
    if signing.id_data.library:
        raise GlosError("This action is linked from another file: make it local, or use Sign Plan Anew.")
    return signing


class Apply(Asking, bpy.types.Operator):
    """Sign again only the changed signs and their transitions. Every other frame keeps its keys, yours included"""

    bl_idname, bl_label = "glos.apply", "Apply Changes"
    redo: IntProperty(
        name="Redo", description="The index of a sign to make again, changed or not", default=-1, options={"SKIP_SAVE"}
    )
    blend: BoolProperty(options={"SKIP_SAVE", "HIDDEN"})  # only for the tooltip: applying always blends again

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        if properties.redo >= 0:
            return "Make this sign and its two transitions again, in place of any edits to their keys"
        if properties.blend:
            return "Blend the take with the animation beneath it again, after you have changed that or moved the take"
        return ""  # which shows the docstring

    def requests(self, context: bpy.types.Context, rig: bpy.types.Object | None) -> list[Request]:
        revision = revision_of(_signing(rig), self.redo)
        self._seed = revision.state["options"]["seed"]
        if self.redo >= 0:
            self._seed += 1
        return revision.requests(self._seed)

    def use(self, context: bpy.types.Context, rig: bpy.types.Object | None, motions: list[Motion]) -> list[str]:
        revision = revision_of(signing := _signing(rig), self.redo)
        if revision.requests(self._seed) != self.job.requests:
            raise GlosError("The plan changed while its signs were made: apply it again.")
        revision.state["options"]["seed"] = self._seed
        notes = revise(context.scene, Humanoid(rig), signing, revision, motions)
        if revision.gaps:
            start = revision.first_changed_frame - round(LEAD_IN_SECONDS * context.scene.render.fps)
            context.scene.frame_set(max(start, revision.state["frames"][0]))
        return notes


class Editing:
    """Changes the plan alone. `index` is the chosen sign's, unless it is given."""

    bl_options = {"UNDO"}
    index: IntProperty(default=-1, options={"SKIP_SAVE", "HIDDEN"})

    def edit(self, signing: Signing, index: int) -> int:
        """Returns the index of the sign to choose."""
        raise NotImplementedError

    def execute(self: bpy.types.Operator, context: bpy.types.Context) -> set[str]:
        try:
            signing = _signing(find_rig(context))
            index = self.index if self.index >= 0 else signing.chosen
            if not 0 <= index < len(signing.signs):
                raise GlosError("Click a sign in the list first.")
            implied = dict(zip(map(_identity, signing.signs), signing.implied_shakes(), strict=True))
            signing.chosen, signing.pending = self.edit(signing, index), True
            signing.follow_negatives([implied.get(_identity(entry)) for entry in signing.signs])
        except GlosError as error:
            return refuse(self, error)
        return {"FINISHED"}


def _identity(entry: bpy.types.PropertyGroup) -> tuple[int, str, int]:
    """What tells a sign from the others once the list has changed."""
    return entry.number, entry.name, entry.start


def _ending(entry: bpy.types.PropertyGroup) -> tuple[bool, bool]:
    return entry.ends_sentence, entry.runs_on


def _end_sentence(entry: bpy.types.PropertyGroup, ends: bool, runs_on: bool = False) -> None:
    """Set whether a sentence ends here, and how, without marking the sign as changed."""
    changed, entry.ends_sentence, entry.runs_on = entry.changed, ends, runs_on
    entry.changed = changed


class Insert(Editing, bpy.types.Operator):
    """Insert a sign after the chosen one"""

    bl_idname, bl_label = "glos.insert_sign", "Insert Sign"
    gloss: StringProperty(
        name="Sign",
        description="Type to search the model's vocabulary. Any other word is fingerspelled",
        search=suggest_glosses,
        search_options={"SUGGESTION"},
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return set(context.window_manager.invoke_props_dialog(self))

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.activate_init = True
        self.layout.prop(self, "gloss", text="", icon="VIEWZOOM")

    def edit(self, signing: Signing, index: int) -> int:
        if not self.gloss.strip():
            raise GlosError("Type the sign to insert.")
        ending = _ending(signing.signs[index])
        _end_sentence(signing.insert(index + 1, self.gloss), *ending)
        _end_sentence(signing.signs[index], False)
        return index + 1


class ChooseSense(Editing, bpy.types.Operator):
    """Sign the word in this sense instead"""

    bl_idname, bl_label = "glos.choose_sense", "Choose Sense"
    sense: StringProperty(name="Sense", description="Its typed glosses", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        meanings = (
            f"{gloss}: {sign_meanings()[gloss]}" for gloss in properties.sense.split() if gloss in sign_meanings()
        )
        return "\n".join(meanings)  # or, if it is empty, the docstring

    def edit(self, signing: Signing, index: int) -> int:
        return choose_sense(signing, index, self.sense)


class Delete(Editing, bpy.types.Operator):
    """Delete the chosen sign"""

    bl_idname, bl_label = "glos.delete_sign", "Delete Sign"

    def edit(self, signing: Signing, index: int) -> int:
        if len(signing.signs) == 1:
            raise GlosError("A plan needs a sign: replace this one instead.")
        if index and signing.signs[index].ends_sentence and not signing.signs[index - 1].spec().rests:
            _end_sentence(signing.signs[index - 1], *_ending(signing.signs[index]))
        signing.signs.remove(index)
        return min(index, len(signing.signs) - 1)


class Move(Editing, bpy.types.Operator):
    """Sign the chosen sign earlier or later"""

    bl_idname, bl_label = "glos.move_sign", "Move Sign"
    by: IntProperty(default=1, options={"SKIP_SAVE"})

    def edit(self, signing: Signing, index: int) -> int:
        endings = [_ending(entry) for entry in signing.signs]
        place = min(max(index + self.by, 0), len(signing.signs) - 1)
        signing.signs.move(index, place)
        signing.signs[place].changed |= place != index
        for passed in range(min(index, place), max(index, place) + 1):
            _end_sentence(signing.signs[passed], *endings[passed])
        return int(place)


class GoToSign(bpy.types.Operator):
    """Go to this sentence"""

    bl_idname, bl_label, bl_options = "glos.go_to_sign", "Go to Sentence", {"INTERNAL"}
    index: IntProperty(options={"SKIP_SAVE"})

    def execute(self, context: bpy.types.Context) -> set[str]:
        if signing := shown_signing(context):
            signing.chosen = self.index
        return {"FINISHED"}


class ChooseTake(bpy.types.Operator):
    """Go to this take, and edit it. The others go on playing"""

    bl_idname, bl_label, bl_options = "glos.choose_take", "Choose Take", {"UNDO"}
    name: StringProperty(name="Take", description="Its action's name", options={"SKIP_SAVE"})

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            rig = find_rig(context)
            takes = [*earlier_takes(rig), rig.animation_data.action] if rig and earlier_takes(rig) else []
            if not (take := bpy.data.actions.get(self.name)) or take not in takes:
                raise GlosError(f"'{self.name[:40]}' is not one of the character's takes: choose one from the panel.")
        except GlosError as error:
            return refuse(self, error)
        switch_to(rig, take)
        mark_timeline(context.scene, take, take.glos.as_keyed())
        context.scene.frame_set(round(take.frame_range[0]))
        return {"FINISHED"}


class Revert(bpy.types.Operator):
    """Drop the changes to the plan that have not been applied"""

    bl_idname, bl_label, bl_options = "glos.revert", "Revert", {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            state, signs = (signing := _signing(find_rig(context))).stored()
            signing.store(state, signs, state["frames"])
        except GlosError as error:
            return refuse(self, error)
        return {"FINISHED"}
