"""The Video panel, and the progress of a video."""

import bpy

from ..export.video import VideoRender
from .main import Folded, Sidebar, paragraph


class RenderPanel(Sidebar, bpy.types.Panel):
    bl_idname, bl_label = "GLOS_PT_render", "Rendering"
    bl_parent_id, bl_options = "GLOS_PT_main", {"HIDE_HEADER"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return VideoRender.current is not None

    def draw(self, context: bpy.types.Context) -> None:
        if not (video := VideoRender.current):
            return
        row = self.layout.row(align=True)
        if video.is_running:
            row.progress(factor=video.countdown.share, text=str(video.countdown), translate=False)
        elif video.error:
            row.label(text=f"{video.path.name} was not written", icon="ERROR", translate=False)
        else:
            row.label(text=f"Wrote {video.path.name}", icon="CHECKMARK", translate=False)
        row.operator("glos.cancel_video", text="", icon="X")
        for note in [video.error] if video.error else video.notes:
            paragraph(self.layout, context, note)


class VideoPanel(Folded, bpy.types.Panel):
    bl_idname, bl_label = "GLOS_PT_video", "Video"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.glos_video
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(settings, "format")
        layout.prop(settings, "over", placeholder="Your video")
        for name in ("corner", "inset") if settings.over else ("size",):
            layout.prop(settings, name)
        if settings.can_be_transparent():
            layout.prop(settings, "transparent")
        if not (settings.transparent and settings.can_be_transparent()):
            layout.prop(settings, "colour")
        for name in ("framing", "captions", "renderer"):
            layout.prop(settings, name)
        button = layout.operator("glos.export", text="Render Video...", icon="RENDER_ANIMATION")
        for name, value in settings.export_properties().items():
            setattr(button, name, value)
        layout.operator("glos.stage", icon="CAMERA_DATA")
