"""A camera that renders the open Blender scene from the front or the side."""

import tempfile
from math import radians
from pathlib import Path

import bpy
from mathutils import Euler, Vector
from PIL import Image

VIEWS = {"front": 0, "angled": -30, "side": -90}


def render(view: str, size: tuple[int, int], centre: tuple[float, float, float], span: float) -> Image.Image:
    """`span` is the picture's longer side in metres."""
    scene = bpy.context.scene
    if scene.camera is None:
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.collection.objects.link(scene.camera)
    camera = scene.camera
    camera.data.type, camera.data.ortho_scale = "ORTHO", span
    camera.rotation_euler = Euler((radians(90), 0, radians(VIEWS[view])))
    camera.location = Vector(centre) + camera.rotation_euler.to_matrix() @ Vector((0, 0, 3))
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.render.resolution_x, scene.render.resolution_y = (2 * side for side in size)
    scene.render.film_transparent = True
    scene.display.render_aa = "OFF"
    scene.view_settings.view_transform, scene.view_settings.exposure = "Standard", 0.7
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "frame.png")
        bpy.ops.render.render(write_still=True)
        with Image.open(scene.render.filepath) as frame:
            return Image.alpha_composite(Image.new("RGBA", frame.size, "#c9d3da"), frame).convert("RGB").reduce(2)
