"""The script with which a Blender of its own draws a video's frames in Workbench or EEVEE.

glos_core/export/video/blender_renderer.py sends it lines of JSON: the settings, and then one for each frame. Its
arguments are the scene's frame at which the video starts, and the length of the scene's unit in metres.
"""

import json
import os
import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix

AMBIENT = (0.25, 0.26, 0.28)
SAMPLES = 8


def set_up(scene: bpy.types.Scene, settings: dict[str, Any]) -> None:
    render = scene.render
    eevee = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
    render.engine = eevee if settings["renderer"] == "eevee" else "BLENDER_WORKBENCH"
    scene.eevee.taa_render_samples, scene.display.shading.color_type = SAMPLES, "TEXTURE"
    scene.display.render_aa = "OFF"
    scene.view_settings.view_transform = "Standard"
    scene.view_settings.exposure = 0 if settings["renderer"] == "eevee" else 0.6
    scene.world = bpy.data.worlds.new("Studio")
    scene.world.color = AMBIENT
    if scene.world.node_tree:  # from Blender 5
        background = next(node for node in scene.world.node_tree.nodes if node.type == "BACKGROUND")
        background.inputs[0].default_value = (*AMBIENT, 1)
    (render.resolution_x, render.resolution_y), render.resolution_percentage = settings["size"], 100
    render.film_transparent, render.dither_intensity = True, 0
    render.image_settings.file_format, render.image_settings.color_mode = "TARGA_RAW", "RGBA"


def main(first_frame: float, metres_per_unit: float) -> None:
    studio, settings = runpy.run_path(str(Path(__file__).parents[1] / "studio.py")), json.loads(input())
    scene, distance, picture = bpy.context.scene, settings["distance"], Path(settings["picture"])
    bpy.data.batch_remove(bpy.data.objects)
    with bpy.data.libraries.load(settings["scene"]) as (stored, loaded):
        loaded.collections = [name for name in stored.collections if name.startswith("GLOS Shot")]
    for collection in loaded.collections:
        scene.collection.children.link(collection)
    set_up(scene, settings)

    def add(data: bpy.types.ID) -> bpy.types.Object:
        added = bpy.data.objects.new(data.name, data)
        scene.collection.objects.link(added)
        return added

    scene.camera = add(bpy.data.cameras.new("Camera"))
    studio["set_lens"](scene.camera.data, settings["window"], distance)
    directions = {scene.camera: (0, 0, 1)}
    for name, direction, strength in settings["lights"]:
        light = add(bpy.data.lights.new(name, "SUN"))
        light.data.energy, light.data.angle, directions[light] = strength, 0.3, direction
    for line in sys.stdin:
        request = json.loads(line)
        signer_to_world = Matrix.Scale(1 / metres_per_unit, 4) @ Matrix(request["signer_to_world"])
        for thing, direction in directions.items():
            studio["place"](thing, signer_to_world, direction, distance)
        reach = signer_to_world.median_scale
        scene.camera.data.clip_start, scene.camera.data.clip_end = reach * distance / 4, reach * distance * 2
        whole, fraction = divmod(first_frame + request["frame"], 1)
        scene.frame_set(int(whole), subframe=fraction)
        bpy.ops.render.render()
        if picture.parent.exists():  # Blender would make it again after a cancelled render
            bpy.data.images["Render Result"].save_render(str(picture))
        print(f"\n{settings['drawn']}", flush=True)


if __name__ == "__main__":
    try:
        main(*map(float, sys.argv[-2:]))
    except Exception:
        traceback.print_exc()
    sys.stderr.flush()
    os._exit(0)  # Blender's module can hang as Python ends
