"""Exporting the animation, and correcting, saving and loading a rig's mapping."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from glos_core.errors import GlosError
from glos_core.export.delivery import FORMAT_TITLES, FORMATS, OPTION_FORMATS, TAKE_FORMATS, Delivery
from glos_core.export.video.options import is_video
from glos_core.model.bundled import FREE
from glos_core.pipeline.credits import mixing_notes

from ..backend import Job
from ..export.export import export
from ..export.sampling import played_takes
from ..export.takes import export_actions
from ..reviewing.page import PageJob, start_review
from ..rigs.finding import find_rig
from ..rigs.mapping import apply_mapping, mapping_of, read_mapping, save_mapping, set_mapping
from ..video_settings import VideoOptions
from .asking import Watching, refuse
from .choosing_takes import ChoosingTakes
from .video import start_render


class OnRig:
    """An operator that acts on the character that is to sign, and reports a GlosError as a refusal."""

    def act(self, context: bpy.types.Context, rig: bpy.types.Object) -> None:
        raise NotImplementedError

    def execute(self: bpy.types.Operator, context: bpy.types.Context) -> set[str]:
        try:
            self.act(context, self._rig(context))
        except GlosError as error:
            return refuse(self, error)
        return {"FINISHED"}

    def _rig(self, context: bpy.types.Context) -> bpy.types.Object:
        if rig := find_rig(context):
            return rig
        raise GlosError("There is no character yet: select one, or generate a sentence first.")


class Export(OnRig, Watching, ChoosingTakes, VideoOptions, bpy.types.Operator, ExportHelper):
    """Export the character with what it plays, or with several of its actions. The scene is left as it is"""

    bl_idname, bl_label = "glos.export", "Export"
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in FORMATS), options={"HIDDEN"})
    format: EnumProperty(
        name="Format", items=[(suffix, title, f"A {suffix} file") for suffix, title in FORMAT_TITLES.items()]
    )
    engine: EnumProperty(
        name="For",
        items=[
            ("blender", "As Is", "The rig's own scale, axes and frames"),
            ("unity", "Unity", "Metres and Y up, with no rotation or scale on the root"),
            ("unreal", "Unreal", "Centimetres and Z up, with no rotation or scale on the root"),
        ],
        options={"SKIP_SAVE"},
    )
    animation_only: BoolProperty(name="Animation Only", description="Leave out the meshes", options={"SKIP_SAVE"})
    face_curves: BoolProperty(
        name="Face Curves", description="Animate the shape keys", default=True, options={"SKIP_SAVE"}
    )

    @property
    def filename_ext(self) -> str:
        return str(self.format)

    def invoke(self: bpy.types.Operator, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        try:
            self.list_actions(self._rig(context))
        except GlosError as error:
            return refuse(self, error)
        self.filepath = str(Path(self.filepath or bpy.data.filepath or "signing").with_suffix(self.format))
        return set(ExportHelper.invoke(self, context, event))

    def check(self, context: bpy.types.Context) -> bool:
        """Match the name's extension to the format, or the format to a name that the user has just typed."""
        path, before = Path(self.filepath), self.filepath
        if path.suffix.lower() in FORMATS and getattr(self, "_format", self.format) == self.format:
            self.format = path.suffix.lower()
        elif path.name:
            self.filepath = str(path.with_suffix("") if path.suffix.lower() in FORMATS else path) + self.format
        self._format = self.format
        return bool(self.filepath != before)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in ("format", *(name for name, formats in OPTION_FORMATS.items() if self.format in formats)):
            self.layout.prop(self, name)
            if name == "captions":
                self.layout.prop(self, "english_captions")
        if self.format in TAKE_FORMATS:
            self.draw_takes(self.layout)

    def act(self, context: bpy.types.Context, rig: bpy.types.Object) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        # The file browser keeps the options of formats that were chosen before.
        names = [
            option.name
            for option in fields(Delivery)
            if not self.options.is_invoke or path.suffix.lower() in OPTION_FORMATS[option.name]
        ]
        converted = self.video_options()
        delivery = Delivery(**{name: converted.get(name, getattr(self, name)) for name in names})
        actions = played_takes(rig)
        if is_video(path) and self.options.is_invoke:
            start_render(context, rig, path, delivery)
            for note in _model_notes(context, actions):
                self.report({"WARNING"}, note)
            return
        if path.suffix.lower() == ".html" and (self.takes == "PLAYED" or self.options.is_invoke):
            if Job.current:
                raise GlosError("Signing is being generated: wait for it, or cancel it.")
            self.job = start_review(context, rig, path, delivery)
            return
        if self.takes == "PLAYED" or (self.options.is_invoke and path.suffix.lower() not in TAKE_FORMATS):
            notes = export(context, rig, path, delivery)
        else:
            notes = export_actions(context, rig, path, delivery, actions := self.chosen_actions(rig))
        self._report_export(path, notes + _model_notes(context, actions))

    def execute(self: bpy.types.Operator, context: bpy.types.Context) -> set[str]:
        """A review page takes a while to sign. Only a script waits for it."""
        result = OnRig.execute(self, context)
        if not self.job:
            return result
        if self.options.is_invoke:
            return set(self.watch(context))
        try:
            self.job_ended(context)
        except GlosError as error:
            return refuse(self, error)
        return result

    def job_ended(self, context: bpy.types.Context) -> None:
        assert isinstance(self.job, PageJob)
        self.job.result()
        self._report_export(self.job.path, self.job.notes)

    def _report_export(self, path: Path, notes: list[str]) -> None:
        self.report({"INFO"}, f"Exported {path.name}")
        for note in notes:
            self.report({"WARNING"}, note)


def _model_notes(context: bpy.types.Context, actions: Sequence[bpy.types.Action]) -> list[str]:
    """Notes on the exported takes, if they are of several models, or are not free in a scene that has chosen to be."""
    takes = {action.name: action.glos.provenance() for action in actions if action.glos.signed}
    return mixing_notes(takes, means_to_be_free=context.scene.glos.model == FREE)


class CorrectMapping(OnRig, bpy.types.Operator):
    """Choose the bones yourself. Your choices are saved with the rig"""

    bl_idname, bl_label, bl_options = "glos.correct_mapping", "Correct", {"UNDO"}

    def act(self, context: bpy.types.Context, rig: bpy.types.Object) -> None:
        set_mapping(rig, mapping_of(rig))


class ResetMapping(OnRig, bpy.types.Operator):
    """Drop your choices, and find the bones automatically"""

    bl_idname, bl_label, bl_options = "glos.reset_mapping", "Reset", {"UNDO"}

    def act(self, context: bpy.types.Context, rig: bpy.types.Object) -> None:
        rig.glos_bones.clear()


class SaveMapping(OnRig, bpy.types.Operator, ExportHelper):
    """Save which bone is which, for other rigs like this one and for the command line"""

    bl_idname, bl_label, filename_ext = "glos.save_mapping", "Save", ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def act(self, context: bpy.types.Context, rig: bpy.types.Object) -> None:
        save_mapping(rig, Path(bpy.path.abspath(self.filepath)))


class LoadMapping(OnRig, bpy.types.Operator, ImportHelper):
    """Load which bone is which from a saved file"""

    bl_idname, bl_label, bl_options = "glos.load_mapping", "Load", {"UNDO"}
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def act(self, context: bpy.types.Context, rig: bpy.types.Object) -> None:
        apply_mapping(rig, read_mapping(Path(bpy.path.abspath(self.filepath))))
