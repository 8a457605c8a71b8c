"""Video and the stage, from the zip. addon_scenarios.py runs these."""

import sys
import time
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from clicks import draw
from mathutils import Vector
from scenes import ADDON, refusal, snapshot


def check_a_video_renders_aside_and_can_be_cancelled():
    video, operators = (sys.modules[f"{ADDON}.{package}.video"] for package in ("export", "operators"))
    scene, folder = bpy.context.scene, Path("video").absolute()
    folder.mkdir()
    scene.render.fps = 2
    bpy.ops.glos.generate(text="Hello.")
    rig, before = bpy.context.object, snapshot()
    assert "operator glos.stage" in draw("GLOS_PT_video")
    settings = scene.glos_video.export_properties()
    assert "cannot be transparent" in refusal(
        bpy.ops.glos.export, filepath=str(folder / "a.mp4"), **settings | {"background": "transparent"}
    )

    delivery = video.Delivery(size="64x64", background="blue", captions="english")
    operators.start_render(bpy.context, rig, folder / "a.png", delivery)
    assert "progress 0%" in draw("GLOS_PT_render")
    bpy.ops.glos.cancel_video()
    assert not list(folder.iterdir())

    operators.start_render(bpy.context, rig, folder / "a.png", delivery)
    assert snapshot() == before
    bpy.ops.wm.read_homefile(use_empty=True)  # the render needs nothing more of the scene
    while video.VideoRender.current.is_running:
        time.sleep(0.02)
    assert "label Wrote a.png" in draw("GLOS_PT_render"), video.VideoRender.current.error
    bpy.ops.glos.cancel_video()
    pixels = np.reshape(bpy.data.images.load(str(folder / "a.00001.png")).pixels, (64, 64, 4))
    assert pixels[-1, 0].tolist() == [0, 0, 1, 1]
    assert pixels[32, 32, 2] < 0.9  # the signer
    assert pixels[:20, :, :3].min(-1).max() > 0.7  # the caption's white letters


def check_the_stage_shows_the_signer_and_harms_nothing():
    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=(9, 9, 9))
    scene.camera = users_camera = bpy.context.object
    bpy.ops.glos.add_signer()
    rig, before = bpy.context.object, set(scene.objects)
    for place, angle in (((0, 0, 0), 0), ((5, -3, 1), 2)):
        rig.location, rig.rotation_euler.z = place, angle
        bpy.ops.glos.stage()
        bpy.context.view_layer.update()
        added = set(scene.objects) - before
        assert sorted(thing.type for thing in added) == ["CAMERA", "LIGHT", "LIGHT", "LIGHT", "MESH"]
        seen = {
            bone.name: world_to_camera_view(scene, scene.camera, rig.matrix_world @ bone.head)
            for bone in rig.pose.bones
        }
        assert all(0 < seen[name][axis] < 1 for name in ("left_middle3", "right_middle3", "head") for axis in (0, 1))
        assert seen["head"].y - seen["pelvis"].y > 0.35
        assert seen["left_shoulder"].x > 0.5 > seen["right_shoulder"].x
        (backdrop,) = (thing for thing in added if thing.type == "MESH")
        for vertex in backdrop.data.vertices:
            corner = world_to_camera_view(scene, scene.camera, backdrop.matrix_world @ vertex.co)
            assert min(abs(corner.x - 0.5), abs(corner.y - 0.5)) > 0.5
            assert corner.z > seen["head"].z
    assert (users_camera.location, bpy.context.object, scene.world) == (Vector((9, 9, 9)), rig, None)
    assert before <= set(scene.objects)
