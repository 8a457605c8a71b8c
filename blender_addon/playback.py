"""Showing which sign is playing."""

import blf
import bpy

from glos_core.errors import GlosError

from .editing.plan import Signing, signing_of
from .rigs.finding import LAST_KEYED, find_rig

TEXT_SIZE, HEIGHT = 26, 40  # pixels, before the interface's scale
_handles: list[object] = []


def shown_rig(context: bpy.types.Context) -> bpy.types.Object | None:
    try:
        return find_rig(context)
    except GlosError:  # Generate says why
        return None


def shown_signing(context: bpy.types.Context) -> Signing | None:
    return signing_of(shown_rig(context))


@bpy.app.handlers.persistent
def redraw_sidebars(*_: object) -> None:
    """Blender does not redraw them during playback by itself."""
    for window in bpy.context.window_manager.windows:
        for region in (region for area in window.screen.areas if area.type == "VIEW_3D" for region in area.regions):
            if region.type == "UI" and region.active_panel_category == "GLOS":
                region.tag_redraw()


def _draw_caption() -> None:
    context = bpy.context
    if not (context.scene.glos.caption and context.space_data.overlay.show_overlays and LAST_KEYED in context.scene):
        return
    if (signing := shown_signing(context)) and (gloss := signing.gloss_at(context.scene.frame_current)):
        scale = context.preferences.system.ui_scale
        blf.size(0, TEXT_SIZE * scale)
        blf.color(0, 1, 1, 1, 1)
        blf.enable(0, blf.SHADOW)
        blf.shadow(0, 5, 0, 0, 0, 1)
        blf.position(0, (context.region.width - blf.dimensions(0, gloss)[0]) / 2, HEIGHT * scale, 0)
        blf.draw(0, gloss)
        blf.disable(0, blf.SHADOW)


def register() -> None:
    if not bpy.app.background:
        bpy.app.handlers.frame_change_post.append(redraw_sidebars)
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw_caption, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    if _handles:
        bpy.app.handlers.frame_change_post.remove(redraw_sidebars)
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
