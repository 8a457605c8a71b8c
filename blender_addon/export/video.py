"""An MP4 preview, with a camera and lights of its added."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix, Vector

from glos_core.errors import GlosError
from glos_core.export.delivery import Delivery
from glos_core.motion.spec import Sign

from ..rigs.humanoid import Humanoid
from .job import Job
from .sampling import played_signs
from .stand_in import Placement, losses, stand_in

PIXELS = 640
PICTURE_HEIGHT, CAMERA_DISTANCE = 1.85, 5.0  # in lengths of the arm
# The strength of each light, by the direction that it shines from, in the body's axes.
LIGHTS = {(-0.5, 0.5, 1): 2.4, (0.8, 0.1, 1): 1.0, (0.3, 0.8, -1): 1.5}
BACKDROP = (0.3, 0.37, 0.44)


def write_mp4(job: Job) -> list[str]:
    """Render a copy of the character that stands in its body's axes, with its arm's length as the unit."""
    humanoid, signs = Humanoid(job.rig), played_signs(job.context.scene, job.rig)
    body, path, delivery = humanoid.body, job.path, job.delivery
    chest = (body["left_shoulder"] + body["right_shoulder"]) / 2 - [0, 0.15 * body.reach, 0]
    upright = Matrix.Scale(1 / body.reach, 4) @ Matrix.Translation(-chest) @ Matrix(humanoid.axes.T).to_4x4()
    placement = Placement(baked=upright, at_rest_position=True)  # as the body was measured at rest
    with stand_in(job.context, job.rig, placement, Delivery()), ExitStack() as stack:
        scene = bpy.context.scene

        def add(data: bpy.types.ID, direction: Sequence[float] = (0, 0, 1)) -> bpy.types.Object:
            added = bpy.data.objects.new("Preview", data)
            stack.callback(bpy.data.batch_remove, [added, data])
            scene.collection.objects.link(added)
            added.rotation_euler = Vector((0, 0, 1)).rotation_difference(direction).to_euler()
            return added

        scene.camera = add(bpy.data.cameras.new("Preview"))
        scene.camera.location.z, scene.camera.data.angle = (
            CAMERA_DISTANCE,
            2 * np.arctan(PICTURE_HEIGHT / 2 / CAMERA_DISTANCE),
        )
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
    return losses(job.context, job.rig)


def _set_up(scene: bpy.types.Scene, delivery: Delivery, path: Path) -> None:
    render = scene.render
    eevee = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
    render.engine = eevee if delivery.renderer == "eevee" else "BLENDER_WORKBENCH"
    scene.eevee.taa_render_samples, scene.display.shading.color_type = 8, "TEXTURE"
    scene.display.render_aa = "OFF"  # without a GPU, smoothing edges is two thirds of Workbench's time
    scene.world.color, scene.view_settings.view_transform = BACKDROP, "Standard"
    scene.view_settings.exposure = 0 if delivery.renderer == "eevee" else 0.6
    if scene.world.node_tree:  # from Blender 5
        background = next(node for node in scene.world.node_tree.nodes if node.type == "BACKGROUND")
        background.inputs[0].default_value = (*BACKDROP, 1)
    render.resolution_x, render.resolution_y, render.resolution_percentage = PIXELS, PIXELS, 100
    if hasattr(render.image_settings, "media_type"):
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format, render.ffmpeg.format, render.ffmpeg.codec = "FFMPEG", "MPEG4", "H264"
    render.filepath = str(path.absolute())


def _caption(scene: bpy.types.Scene, signs: Sequence[Sign], stack: ExitStack) -> None:
    """Show each gloss as the note that Blender stamps on a frame, until the next sign or for half a second more."""
    render, starts = scene.render, [sign.start for sign in signs]
    for name in [entry.identifier for entry in render.bl_rna.properties if entry.identifier.startswith("use_stamp_")]:
        setattr(render, name, name == "use_stamp_note")
    render.use_stamp, render.stamp_font_size, render.stamp_background = True, 32, (0, 0, 0, 0.7)
    render.stamp_foreground = (1, 1, 1, 1)

    def update(*_: object) -> None:
        sign = signs[max(int(np.searchsorted(starts, scene.frame_current, "right")) - 1, 0)] if signs else None
        shown = sign and sign.start <= scene.frame_current < sign.end + render.fps / 2
        render.stamp_note_text = f" {sign.gloss} " if sign and shown else ""

    bpy.app.handlers.frame_change_pre.append(update)
    stack.callback(bpy.app.handlers.frame_change_pre.remove, update)
