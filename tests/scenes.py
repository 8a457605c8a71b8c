"""What the add-on's scenarios share. The sample rigs' folder is their script's second argument."""

import sys
from pathlib import Path

import bpy

ADDON = "bl_ext.user_default.glos"
RIGS = Path(sys.argv[2])


def preferences():
    return bpy.context.preferences.addons[ADDON].preferences


def clear():
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.wm.read_homefile(use_empty=True)
    preferences().model = preferences().address = preferences().program = preferences().library = ""


def play_bones(frames):
    """Go to each frame in turn. Meanwhile the meshes are hidden, as shaping and skinning are most of a frame's time."""
    meshes = [mesh for mesh in bpy.data.objects if mesh.type == "MESH" and not mesh.hide_viewport and len(frames) > 3]
    for mesh in meshes:
        mesh.hide_viewport = True
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        yield frame
    for mesh in meshes:
        mesh.hide_viewport = False


def curves(action):
    if not hasattr(action, "slots"):
        return list(action.fcurves)
    return [curve for bag in action.layers[0].strips[0].channelbags for curve in bag.fcurves]


def plan_of(rig):
    return [(sign.name, sign.start, sign.end) for sign in rig.animation_data.action.glos.signs]


def snapshot():
    scene = bpy.context.scene
    return (
        bpy.data.objects.keys(),
        bpy.data.actions.keys(),
        scene.frame_start,
        scene.frame_end,
        scene.timeline_markers.keys(),
        scene.frame_current,
        [len(getattr(bpy.data, kind)) for kind in ("scenes", "meshes", "armatures", "cameras", "worlds", "shape_keys")],
    )


def refusal(operator, **options):
    before = snapshot()
    try:
        operator(**options)
    except RuntimeError as error:
        assert snapshot() == before
        assert "\n" not in str(error).strip(), error
        return str(error)
    raise AssertionError("not refused")
