"""The first minute in Blender, and the table of a curve's keys. addon_scenarios.py runs these with its own."""

import sys
from pathlib import Path

import bpy
import numpy as np
from clicks import draw
from scenes import ADDON, clear, curves, plan_of


def labels(panel):
    return " ".join(line.removeprefix("label ") for line in draw(panel) if line.startswith("label "))


def check_the_first_signer_stands_clear_of_objects_but_not_of_a_floor_or_a_room():
    for metres in (1, 0.01):
        clear()
        bpy.context.scene.unit_settings.scale_length = metres
        bpy.ops.mesh.primitive_plane_add(size=30 / metres)
        bpy.ops.mesh.primitive_cube_add(size=20 / metres)
        cubes = [(0, 0, 0), (3.5, -2, 0)]  # the second would hide a signer who stood to the right of the first
        for place in cubes:
            bpy.ops.mesh.primitive_cube_add(size=2 / metres, location=np.divide(place, metres))
        bpy.ops.glos.add_signer()
        rig = bpy.context.object
        assert -3 < rig.location.x * metres < -2 and rig.location.yz[:] == (0, 0)
    (view,) = (area.spaces.active.region_3d for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    assert abs(view.view_location.x - rig.location.x) < 1 and view.view_distance * metres < 3

    bpy.data.batch_remove([rig, *rig.children])
    bpy.context.scene.cursor.location = (0, 5 / metres, 0)
    bpy.ops.glos.generate(text="Hello")
    assert bpy.context.object.location == bpy.context.scene.cursor.location


def check_a_signer_that_stepped_aside_is_exported_at_the_origin_until_it_is_moved():
    def exported_hips(name, **options):
        bpy.ops.glos.export(filepath=str(Path(name).absolute()), animation_only=True, face_curves=False, **options)
        (bpy.ops.import_scene.fbx if name.endswith(".fbx") else bpy.ops.import_scene.gltf)(filepath=name)
        (copy,) = (other for other in bpy.data.objects if other.type == "ARMATURE" and other != rig)
        hips = copy.matrix_world @ copy.pose.bones["pelvis"].head
        bpy.data.objects.remove(copy)
        return np.round(hips.xy).tolist()

    bpy.context.scene.cursor.location = (0, 3, 0)
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.glos.add_signer()
    rig = bpy.context.object
    assert rig.location.x > 2
    assert exported_hips("unity.fbx", engine="unity") == exported_hips("unreal.fbx", engine="unreal") == [0, 0]
    assert exported_hips("as-is.fbx") == exported_hips("game.glb") == [0, 3]
    rig.location.x = 5
    assert exported_hips("moved.fbx", engine="unity") == [5, 3]


def check_an_export_leaves_the_camera_view_and_the_view_layer():
    bpy.ops.object.camera_add()
    window, scene = bpy.context.window_manager.windows[0], bpy.context.scene
    scene.camera, window.view_layer = bpy.context.object, scene.view_layers.new("Characters")
    bpy.ops.glos.add_signer()
    (view,) = (area.spaces.active.region_3d for area in window.screen.areas if area.type == "VIEW_3D")
    view.view_perspective = "CAMERA"
    bpy.ops.glos.export(filepath=str(Path("view.glb").absolute()), animation_only=True)
    assert (view.view_perspective, window.view_layer.name) == ("CAMERA", "Characters")


def check_a_long_text_and_its_glosses_are_read_whole_with_the_english_of_each_sentence():
    english = [f"My mother and my father like the {thing} very much." for thing in "book house car school".split()]
    bpy.context.scene.glos.text = " ".join(english * 2)
    assert english[0] in labels("GLOS_PT_main") and "prop whole_text" in draw("GLOS_PT_main")
    bpy.context.scene.glos.whole_text = True
    assert " ".join(english * 2) in labels("GLOS_PT_main")
    assert max(map(len, draw("GLOS_PT_main"))) < 60

    bpy.ops.glos.generate(text=" ".join(english))
    signing = bpy.context.object.animation_data.action.glos
    next(sign for sign in signing.signs if sign.name == "HOUSE").name = "TREE"
    bpy.ops.glos.apply()
    bpy.ops.glos.sign_plan()
    shown = labels("GLOS_PT_sentences")
    order = [shown.index(text) for text in ("1 to 3 of 4", english[0], "BOOK", english[1], "TREE", english[2], "CAR")]
    assert order == sorted(order) and "SCHOOL" not in shown
    bpy.ops.glos.go_to_sign(index=len(signing.signs) - 1)
    assert english[3] in labels("GLOS_PT_sentences") and "SCHOOL" in labels("GLOS_PT_sentences")


def check_keys_are_the_same_in_a_blender_whose_memory_is_laid_out_otherwise():
    keys, made = sys.modules[f"{ADDON}.keys"], []
    is_known = keys.has_known_layout
    assert is_known()
    try:
        for keys.has_known_layout in (is_known, lambda: False):
            bpy.ops.glos.generate(text="MOTHER LIKE BOOK", glosses=True)
            rig = bpy.context.object
            action = rig.animation_data.action
            key = next(curve for curve in curves(action) if "right_wrist" in curve.data_path).keyframe_points[-2]
            key.interpolation, key.type, key.back = "BACK", "JITTER", 3
            for action.glos.signs[1].length in (2, 0.5):
                bpy.ops.glos.apply()
            points = [key for curve in curves(action) for key in curve.keyframe_points]
            made.append([plan_of(rig), *((*key.co, key.interpolation, key.type, key.back) for key in points)])
    finally:
        keys.has_known_layout = is_known
    assert made[0] == made[1]
    assert sum(key[2:] == ("BACK", "JITTER", 3) for key in made[0]) == 1
