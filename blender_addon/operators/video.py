"""Setting a stage, and watching and cancelling a video that renders while the user works on."""

from pathlib import Path

import bpy

from glos_core.errors import GlosError
from glos_core.export.delivery import Delivery

from ..export.video import VideoRender
from ..playback import redraw_sidebars
from ..rigs.finding import find_rig
from ..stage import set_stage
from .asking import refuse

REDRAW_SECONDS = 0.25


def start_render(context: bpy.types.Context, rig: bpy.types.Object, path: Path, delivery: Delivery) -> None:
    """Start a video, which the panel then shows. It goes on even if the scene changes or another file is opened."""
    if VideoRender.current and VideoRender.current.is_running:
        raise GlosError(f"{VideoRender.current.path.name} is still being rendered: wait for it, or cancel it.")
    VideoRender.current = VideoRender(context, rig, path, delivery)
    VideoRender.current.start()
    if not bpy.app.timers.is_registered(_watch):
        bpy.app.timers.register(_watch, persistent=True)


def stop_render() -> None:
    if VideoRender.current:
        VideoRender.current.cancel()
    VideoRender.current = None
    if bpy.app.timers.is_registered(_watch):
        bpy.app.timers.unregister(_watch)


def _watch() -> float | None:
    is_running = VideoRender.current and VideoRender.current.is_running
    redraw_sidebars()
    return REDRAW_SECONDS if is_running else None


class CancelVideo(bpy.types.Operator):
    """Stop rendering, and keep any earlier file of that name. Once it has ended, put this message away"""

    bl_idname, bl_label, bl_options = "glos.cancel_video", "Cancel", {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        stop_render()
        redraw_sidebars()
        return {"FINISHED"}


class Stage(bpy.types.Operator):
    """Add a camera, lights and a backdrop around the character, so that F12 shows it. Your objects are left alone"""

    bl_idname, bl_label, bl_options = "glos.stage", "Stage", {"REGISTER", "UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            if not find_rig(context):
                bpy.ops.glos.add_signer()
            camera = set_stage(context, find_rig(context), context.scene.glos_video.framing)
        except GlosError as error:
            return refuse(self, error)
        before, context.scene.camera = context.scene.camera, camera
        if before and before != camera:
            self.report({"INFO"}, f"The scene now renders through '{camera.name}'. '{before.name}' is still there")
        return {"FINISHED"}
