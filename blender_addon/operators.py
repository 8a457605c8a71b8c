"""The panel's buttons. Called from a script, each blocks until it is done."""

from math import pi
from pathlib import Path

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy_extras.io_utils import ExportHelper
from mathutils import Euler

from glos_core.errors import Cancelled, GlosError
from glos_core.language.glossary import read_glossary
from glos_core.pipeline.request import Request

from .actions import OURS
from .backend import Job
from .fbx import export_fbx
from .keyframes import key_motion, scene_fps
from .preferences import preferences
from .rig import find_rig
from .signer import add_signer

POLL_SECONDS = 0.02


def _refuse(operator: bpy.types.Operator, error: GlosError) -> set[str]:
    operator.report({"INFO" if isinstance(error, Cancelled) else "ERROR"}, str(error))
    return {"CANCELLED"}


def _look_at(context: bpy.types.Context, rig: bpy.types.Object) -> None:
    """Face the new signer in the view whose button was clicked."""
    if context.area and context.area.type == "VIEW_3D" and context.space_data.region_3d.view_perspective != "CAMERA":
        view = context.space_data.region_3d
        view.view_location = rig.location + rig.scale.z * rig.data.bones["spine3"].head_local
        view.view_rotation, view.view_distance = Euler((pi / 2, 0, 0)).to_quaternion(), 1.9 * rig.scale.z


class AddSigner(bpy.types.Operator):
    """Add the built-in signer at the 3D cursor"""

    bl_idname, bl_label, bl_options = "glos.add_signer", "Add Signer", {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        _look_at(context, add_signer(context))
        return {"FINISHED"}


class Generate(bpy.types.Operator):
    """Sign the sentence as a new action on the selected SMPL-X armature. A signer is added if there is none"""

    bl_idname, bl_label, bl_options = "glos.generate", "Generate", {"UNDO"}

    # What a script leaves out comes from the panel.
    text: StringProperty(options={"SKIP_SAVE"})
    glosses: BoolProperty(options={"SKIP_SAVE"})
    seed: IntProperty(options={"SKIP_SAVE"})
    speed: FloatProperty(default=1, options={"SKIP_SAVE"})
    face: BoolProperty(default=True, options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("A sentence is being generated")
        return Job.current is None

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self._start(context)
            self._key(context)
        except GlosError as error:
            return _refuse(self, error)
        return {"FINISHED"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        try:
            self._start(context)
        except GlosError as error:
            return _refuse(self, error)
        Job.current = self._job
        self._timer = context.window_manager.event_timer_add(POLL_SECONDS, window=context.window)
        self._shown: float | None = -1
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            self._job.cancelled = True
        if not self._job.done or (event.type != "TIMER" and not self._job.cancelled):
            if self._shown != self._job.progress:
                self._shown = self._job.progress
                _redraw_sidebars(context)
            return {"PASS_THROUGH"}
        self._stop_watching(context)
        try:
            self._key(context)
        except GlosError as error:
            return _refuse(self, error)
        if context.scene.glos.play and not context.screen.is_animation_playing:
            bpy.ops.screen.animation_play()
        return {"FINISHED"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this when another file is opened."""
        self._job.cancelled = True
        self._stop_watching(context)

    def _stop_watching(self, context: bpy.types.Context) -> None:
        Job.current = None
        context.window_manager.event_timer_remove(self._timer)
        _redraw_sidebars(context)

    def _start(self, context: bpy.types.Context) -> None:
        settings = context.scene.glos
        options = {
            name: getattr(self if self.properties.is_property_set(name) else settings, name)
            for name in ("text", "glosses", "seed", "speed", "face")
        }
        glossary = read_glossary(Path(bpy.path.abspath(settings.glossary))) if settings.glossary else {}
        request = Request(**options, fps=scene_fps(context.scene), glossary=glossary)
        rig = find_rig(context)
        if rig and rig.library:
            raise GlosError(f"'{rig.name}' is linked from another file: make a library override of it first.")
        # Undo makes references stale, so remember what survives it.
        self._scene, self._rig = context.scene.session_uid, rig and rig.session_uid
        chosen = preferences(context)
        self._job = Job(request, chosen.remote_backend() or chosen.serve_command())

    def _key(self, context: bpy.types.Context) -> None:
        motion, scene = self._job.result(), context.scene
        rig = next((own for own in scene.objects if own.session_uid == self._rig), None)
        if scene.session_uid != self._scene or (self._rig and not rig):
            raise GlosError("The armature or its scene went away while the signing was made: generate again.")
        if not rig:
            rig = add_signer(context)
            _look_at(context, rig)
        if motion.fps != scene_fps(scene):
            motion = motion.retimed(scene_fps(scene))
        if (earlier := rig.animation_data and rig.animation_data.action) and OURS not in earlier:
            self.report(
                {"WARNING"}, f"'{earlier.name}' no longer plays on {rig.name}. It is kept in the Action Editor."
            )
        for note in motion.notes:
            self.report({"WARNING"}, note)
        text = self._job.request.text
        key_motion(scene, rig, motion, text).glos.record(text, motion, scene.frame_start)


def _redraw_sidebars(context: bpy.types.Context) -> None:
    for window in context.window_manager.windows:
        for region in (region for area in window.screen.areas if area.type == "VIEW_3D" for region in area.regions):
            if region.type == "UI":
                region.tag_redraw()


class Cancel(bpy.types.Operator):
    """Stop generating, and leave the scene as it is"""

    bl_idname, bl_label, bl_options = "glos.cancel", "Cancel", {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        if Job.current:
            Job.current.cancelled = True
        return {"FINISHED"}


class Export(bpy.types.Operator, ExportHelper):
    """Export the signer, with its meshes, face shapes and current action"""

    bl_idname, bl_label = "glos.export", "Export FBX"
    filename_ext = ".fbx"
    filter_glob: StringProperty(default="*.fbx", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        try:
            self._rig(context)
        except GlosError as error:
            return _refuse(self, error)
        return set(ExportHelper.invoke(self, context, event))

    def execute(self, context: bpy.types.Context) -> set[str]:
        path = Path(bpy.path.abspath(self.filepath))
        try:
            if path.suffix.lower() != ".fbx":
                raise GlosError(f"Cannot export to '{path.name}': end the name with .fbx.")
            export_fbx(context, self._rig(context), path)
        except GlosError as error:
            return _refuse(self, error)
        self.report({"INFO"}, f"Exported {path.name}")
        return {"FINISHED"}

    def _rig(self, context: bpy.types.Context) -> bpy.types.Object:
        if rig := find_rig(context):
            return rig
        raise GlosError("There is no signer to export: generate a sentence first.")


CLASSES = (AddSigner, Generate, Cancel, Export)
