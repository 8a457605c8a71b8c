"""The base of the operators that ask the backend: modal from the panel, and blocking from a script."""

from typing import Any

import bpy

from glos_core.errors import Cancelled, GlosError
from glos_core.motion.motion import Motion
from glos_core.pipeline.notes import approval_notes, combined_notes, details
from glos_core.pipeline.request import Request

from ..backend import Job
from ..models import model_of_take
from ..own_signs.libraries import chosen_library
from ..playback import redraw_sidebars
from ..preferences import chosen_backend
from ..rigs.finding import find_rig
from ..rigs.mapping import checked_mapping

POLL_SECONDS = 0.01
MOST_REPORTS = 20
REPORT = "GLOS Report"  # the text that lists them all


def refuse(operator: bpy.types.Operator, error: GlosError) -> set[str]:
    operator.report({"INFO" if isinstance(error, Cancelled) else "ERROR"}, str(error))
    return {"CANCELLED"}


class Watching:
    """An operator that waits for its `job` while the user works on. The panel shows its progress. Esc cancels it."""

    job: Any = None  # a Job, once it has started

    def job_ended(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def watch(self: bpy.types.Operator, context: bpy.types.Context) -> set[str]:
        Job.current = self.job
        self._timer = context.window_manager.event_timer_add(POLL_SECONDS, window=context.window)
        self._shown = -1
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self: bpy.types.Operator, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            self.job.cancelled = True
        if not self.job.done or (event.type != "TIMER" and not self.job.cancelled):
            if self._shown != self.job.progress:
                self._shown = self.job.progress
                redraw_sidebars()
            return {"PASS_THROUGH"}
        self._stop_watching(context)
        try:
            self.job_ended(context)
        except GlosError as error:
            return refuse(self, error)
        return {"FINISHED"}

    def cancel(self: bpy.types.Operator, context: bpy.types.Context) -> None:
        """Blender calls this when another file is opened, or a file browser is closed."""
        if self.job:
            self.job.cancelled = True
            self._stop_watching(context)

    def _stop_watching(self: bpy.types.Operator, context: bpy.types.Context) -> None:
        Job.current = None
        context.window_manager.event_timer_remove(self._timer)
        redraw_sidebars()


class Asking(Watching):
    """A subclass gives `requests` and `use`. Nothing changes in the scene until the answers have all come."""

    bl_options = {"UNDO"}

    def requests(self, context: bpy.types.Context, rig: bpy.types.Object | None) -> list[Request]:
        raise NotImplementedError

    def use(self, context: bpy.types.Context, rig: bpy.types.Object | None, motions: list[Motion]) -> list[str]:
        """Returns what the user should be told."""
        raise NotImplementedError

    def model_choice(self, context: bpy.types.Context) -> str:
        """Which model is asked. A take keeps the one that signed it."""
        return model_of_take(context)

    @classmethod
    def poll(cls: bpy.types.Operator, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Signing is being generated")
        return Job.current is None

    def execute(self: bpy.types.Operator, context: bpy.types.Context) -> set[str]:
        try:
            self._start(context)
            self._finish(context)
        except GlosError as error:
            return refuse(self, error)
        return {"FINISHED"}

    def invoke(self: bpy.types.Operator, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        try:
            self._start(context)
        except GlosError as error:
            return refuse(self, error)
        return set(self.watch(context))

    def job_ended(self: bpy.types.Operator, context: bpy.types.Context) -> None:
        self._finish(context)
        if context.scene.glos.play and not context.screen.is_animation_playing:
            bpy.ops.screen.animation_play()

    def _start(self: bpy.types.Operator, context: bpy.types.Context) -> None:
        if rig := find_rig(context):
            if rig.library or (rig.override_library and rig.override_library.is_system_override):
                raise GlosError(
                    f"'{rig.name}' is linked from another file: make an editable library override of it first."
                )
            checked_mapping(rig)
        # Undo makes references stale, so remember what survives it.
        self._scene, self._rig = context.scene.session_uid, rig and rig.session_uid
        choice = self.model_choice(context)
        requests, backend = self.requests(context, rig), chosen_backend(context, choice)
        assert backend
        self.job = Job(requests, backend, choice, chosen_library(context))

    def _finish(self: bpy.types.Operator, context: bpy.types.Context) -> None:
        motions, scene = self.job.result(), context.scene
        rig = next((candidate for candidate in scene.objects if candidate.session_uid == self._rig), None)
        if scene.session_uid != self._scene or (self._rig and not rig):
            raise GlosError("The armature or its scene went away while the signing was made: generate again.")
        notes = list(dict.fromkeys([*combined_notes(motions), *self.use(context, rig, motions)]))
        approvals = {note for motion in motions for note in approval_notes(motion)}
        for approval in [note for note in notes if note in approvals]:
            self.report({"INFO"}, approval)
            notes.remove(approval)
        for note in notes[:MOST_REPORTS]:
            self.report({"WARNING"}, note)
        lines = list(dict.fromkeys([*notes, *details(motions)]))
        if len(lines) > 1:  # the status bar shows only the last report
            text = bpy.data.texts.get(REPORT) or bpy.data.texts.new(REPORT)
            text.from_string("\n".join(lines))
            headline = notes[0] if len(notes) == 1 else f"{len(notes)} things need a look"
            self.report({"WARNING"}, f"{headline.rstrip('.')}. See '{text.name}' in the Text Editor.")


class Cancel(bpy.types.Operator):
    """Stop generating, and leave the scene as it is"""

    bl_idname, bl_label, bl_options = "glos.cancel", "Cancel", {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        if Job.current:
            Job.current.cancelled = True
        return {"FINISHED"}
