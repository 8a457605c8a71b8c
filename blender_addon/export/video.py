"""An MP4 preview, with a camera and lights of its own."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Vector

from glos_core.errors import GlosError
from glos_core.export.delivery import Delivery
from glos_core.motion.motion import Sign

from ..rigs.humanoid import Humanoid
from .stand_in import Placement, stand_in

PIXELS = 640
SHOWN, DISTANCE = 1.85, 5.0  # the picture's height and the camera's distance, in lengths of the arm
LIGHTS = {
    (-0.5, 0.5, 1): 2.4,
    (0.8, 0.1, 1): 1.0,
    (0.3, 0.8, -1): 1.5,
}  # from where, in the body's axes, and how strong
BACKDROP = (0.3, 0.37, 0.44)


def write_mp4(
    context: bpy.types.Context, humanoid: Humanoid, signs: Sequence[Sign], path: Path, delivery: Delivery
) -> None:
    """The character is turned to stand in its own axes, an arm's length tall to a unit."""
    body, rig = humanoid.body, humanoid.rig
    chest = (body["left_shoulder"] + body["right_shoulder"]) / 2 - [0, 0.15 * body.reach, 0]
    upright = Matrix.Scale(1 / body.reach, 4) @ Matrix.Translation(-chest) @ Matrix(humanoid.axes.T).to_4x4()
    with stand_in(context, rig, Placement(upright, Matrix.Identity(4), 1), Delivery()), ExitStack() as stack:
        scene = bpy.context.scene

        def add(data: bpy.types.ID, direction: Sequence[float] = (0, 0, 1)) -> bpy.types.Object:
            own = bpy.data.objects.new("Preview", data)
            stack.callback(bpy.data.batch_remove, [own, data])
            scene.collection.objects.link(own)
            own.rotation_euler = Vector((0, 0, 1)).rotation_difference(direction).to_euler()
            return own

        scene.camera = add(bpy.data.cameras.new("Preview"))
        scene.camera.location.z, scene.camera.data.angle = DISTANCE, 2 * np.arctan(SHOWN / 2 / DISTANCE)
        for direction, strength in LIGHTS.items():
            add(bpy.data.lights.new("Preview", "SUN"), direction).data.energy = strength
        scene.world = bpy.data.worlds.new("Preview")
        stack.callback(bpy.data.worlds.remove, scene.world)
        _set_up(scene, delivery, path.with_name("preview.mp4"))
        if delivery.captions:
            _caption(scene, signs, stack)
        try:
            bpy.ops.render.render(animation=True, scene=scene.name)
        except RuntimeError as error:
            raise GlosError(f"Blender could not render {path.name} ({' '.join(str(error).split())}).") from error
    path.with_name("preview.mp4").replace(path)  # Blender would take a '#' in its name for the frame's number


def _set_up(scene: bpy.types.Scene, delivery: Delivery, path: Path) -> None:
    render = scene.render
    eevee = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
    render.engine = eevee if delivery.renderer == "eevee" else "BLENDER_WORKBENCH"
    scene.eevee.taa_render_samples, scene.display.shading.color_type = 8, "TEXTURE"
    scene.display.render_aa = "OFF"  # without a GPU, smoothing edges is two thirds of Workbench's time
    scene.world.color, scene.view_settings.view_transform = BACKDROP, "Standard"
    scene.view_settings.exposure = 0 if delivery.renderer == "eevee" else 0.6
    if scene.world.node_tree:  # from Blender 5
        next(own for own in scene.world.node_tree.nodes if own.type == "BACKGROUND").inputs[0].default_value = (
            *BACKDROP,
            1,
        )
    render.resolution_x, render.resolution_y, render.resolution_percentage = PIXELS, PIXELS, 100
    if hasattr(render.image_settings, "media_type"):
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format, render.ffmpeg.format, render.ffmpeg.codec = "FFMPEG", "MPEG4", "H264"
    render.filepath = str(path.absolute())


def _caption(scene: bpy.types.Scene, signs: Sequence[Sign], stack: ExitStack) -> None:
    """Blender burns its stamp's note into each frame. A gloss stays up until the next begins, or half a second."""
    render, starts = scene.render, [sign.start for sign in signs]
    for name in [own.identifier for own in render.bl_rna.properties if own.identifier.startswith("use_stamp_")]:
        setattr(render, name, name == "use_stamp_note")
    render.use_stamp, render.stamp_font_size, render.stamp_background = True, 32, (0, 0, 0, 0.7)
    render.stamp_foreground = (1, 1, 1, 1)

    def update(*_: object) -> None:
        sign = signs[max(int(np.searchsorted(starts, scene.frame_current, "right")) - 1, 0)] if signs else None
        shown = sign and sign.start <= scene.frame_current < sign.end + render.fps / 2
        render.stamp_note_text = f" {sign.gloss} " if sign and shown else ""

    bpy.app.handlers.frame_change_pre.append(update)
    stack.callback(bpy.app.handlers.frame_change_pre.remove, update)
