"""Run by test_addon.py inside Blender, with the extension's zip as its argument."""

import json
import sys
import threading
import time
import traceback
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

ADDON = "bl_ext.user_default.glos"


def preferences():
    return bpy.context.preferences.addons[ADDON].preferences


def backend():
    return sys.modules[f"{ADDON}.backend"].LOCAL


def clear():
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.wm.read_homefile(use_empty=True)
    preferences().model = preferences().address = preferences().program = ""


def joints(rig, frames):
    places = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        places.append([rig.matrix_world @ rig.pose.bones[name].head for name in sorted(rig.pose.bones.keys())])
    return np.array(places)


def curves(action):
    if not hasattr(action, "slots"):
        return list(action.fcurves)
    return [curve for bag in action.layers[0].strips[0].channelbags for curve in bag.fcurves]


def snapshot():
    scene = bpy.context.scene
    return (
        bpy.data.objects.keys(),
        bpy.data.actions.keys(),
        scene.frame_start,
        scene.frame_end,
        scene.timeline_markers.keys(),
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


def check_generate_twice_and_export():
    scene = bpy.context.scene
    scene.timeline_markers.new("mine", frame=3)
    bpy.ops.glos.add_signer()
    rig = bpy.context.object
    bpy.ops.glos.generate(text="Hello, my name is Ana.")
    first, before = rig.animation_data.action, joints(rig, range(1, 30))
    bpy.ops.glos.generate(text="Do you like books?")
    second = rig.animation_data.action
    assert second != first
    assert first.use_fake_user
    assert [sign.name for sign in first.glos.signs] == ["HELLO", "MY", "NAME", "fs-ANA"]
    assert scene.timeline_markers.keys() == ["mine", "YOU", "LIKE", "BOOK"]
    assert scene.frame_end == second.frame_range[1]
    frames = range(1, scene.frame_end + 1)
    wanted = joints(rig, frames)
    assert np.abs(wanted[:29] - before).max() > 0.1
    quaternions = [
        [key.co.y for key in curve.keyframe_points] for curve in curves(second) if "right_wrist" in curve.data_path
    ]
    assert (np.multiply(np.array(quaternions)[:, 1:], np.array(quaternions)[:, :-1]).sum(0) > 0.5).all()

    bpy.ops.mesh.primitive_cube_add()
    scene.frame_end = 20
    state = snapshot()
    bpy.ops.glos.export(filepath=str(Path("out.fbx").absolute()))
    assert snapshot() == state
    assert bpy.context.selected_objects == [bpy.data.objects["Cube"]]
    vertices = len(rig.children[0].data.vertices)
    clear()
    bpy.ops.import_scene.fbx(filepath="out.fbx", anim_offset=0)
    assert bpy.data.objects.keys() == ["Signer", "Signer Body"]
    assert np.linalg.norm(joints(bpy.data.objects["Signer"], frames) - wanted, axis=-1).max() < 0.001
    mesh = bpy.data.objects["Signer Body"].data
    bpy.context.scene.frame_set(20)
    assert (len(mesh.vertices), len(mesh.shape_keys.key_blocks)) == (vertices, 53)
    assert mesh.shape_keys.key_blocks["browInnerUp"].value > 0.5


def check_the_scene_sets_the_frame_rate():
    seconds = []
    for fps, base in ((24, 1), (60, 1.001)):
        bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = fps, base
        bpy.ops.glos.generate(text="Thank you, mother")
        start, end = bpy.data.objects["Signer"].animation_data.action.frame_range
        seconds.append((end - start) * base / fps)
    assert abs(seconds[0] - seconds[1]) < 1 / 24
    assert len(bpy.data.armatures) == 1


def check_the_users_own_smplx_armature_is_keyed():
    """As Meshcapade's: Y up, centimetres, every bone along +Y. Some bones use other rotation modes."""
    bpy.ops.glos.generate(text="book father")
    ours = bpy.context.object
    bpy.ops.glos.add_signer()
    theirs = bpy.context.object
    to_theirs = Matrix.Scale(100, 4) @ Matrix.Rotation(-np.pi / 2, 4, "X")
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in theirs.data.edit_bones[:]:
        bone.head = to_theirs @ bone.head
        bone.tail, bone.roll = (bone.head.x, bone.head.y + 10, bone.head.z), 0
        bone.name = bone.name.removesuffix("_smplhf")
    bpy.ops.object.mode_set(mode="POSE")
    theirs.matrix_world = to_theirs.inverted()
    theirs.pose.bones["right_elbow"].rotation_mode = "YXZ"
    theirs.pose.bones["left_wrist"].rotation_mode = "AXIS_ANGLE"
    theirs.animation_data_create().action = bpy.data.actions.new("Theirs")
    bpy.ops.glos.generate(text="book father")
    assert np.abs(joints(theirs, range(1, 50)) - joints(ours, range(1, 50))).max() < 0.001
    assert bpy.data.actions["Theirs"].use_fake_user


def check_each_action_has_its_own_face():
    def brows():
        bpy.context.view_layer.update()
        bpy.context.scene.frame_set(25)
        return bpy.data.shape_keys[0].key_blocks["browInnerUp"].value

    bpy.ops.glos.generate(text="Do you like books?")
    rig = bpy.context.object
    question = rig.animation_data.action
    assert brows() > 0.5
    bpy.ops.glos.generate(text="I like books.", face=False)
    assert brows() == 0
    rig.animation_data.action = question
    assert brows() > 0.5


def check_the_face_follows_nla_strips_and_other_rigs():
    def brows(body, frame):
        bpy.context.view_layer.update()
        bpy.context.scene.frame_set(frame)
        return [body.data.shape_keys.key_blocks[name].value > 0.5 for name in ("browInnerUp", "browDownLeft")]

    actions = []
    for text in ("Do you like books?", "Where is the book?"):
        bpy.ops.glos.generate(text=text)
        rig = bpy.context.object
        actions.append(rig.animation_data.action)
    track = rig.animation_data.nla_tracks.new()
    for action, start in zip(actions, (51, 201), strict=True):
        track.strips.new("Strip", start, action)
    rig.animation_data.action = None
    wanted = [[False, False], [True, False], [False, True]]
    assert [brows(rig.children[0], frame) for frame in (25, 75, 225)] == wanted

    bpy.ops.glos.add_signer()
    other = bpy.context.object
    other.animation_data_create().action = actions[0]
    assert brows(other.children[0], 25) == [True, False]
    assert np.abs(joints(other, [25]) - joints(rig, [75])).max() < 0.001


def check_export_from_an_nla_strip_in_rest_position_and_centimetres():
    bpy.context.scene.unit_settings.scale_length = 0.01
    bpy.ops.glos.generate(text="father")
    rig = bpy.context.object
    wanted = joints(rig, range(1, 30)) / 100
    rig.animation_data.nla_tracks.new().strips.new("Strip", 1, rig.animation_data.action)
    rig.animation_data.action, rig.data.pose_position = None, "REST"
    bpy.ops.glos.export(filepath=str(Path("nla.fbx").absolute()))
    assert rig.data.pose_position == "REST"
    clear()
    bpy.ops.import_scene.fbx(filepath="nla.fbx", anim_offset=0)
    assert np.abs(joints(bpy.data.objects["Signer"], range(1, 30)) - wanted).max() < 0.001
    assert wanted[..., 2].max() > 1.6


def check_signing_is_saved_with_the_file():
    bpy.ops.glos.generate(text='I need a "vehicle"')
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("saved.blend").absolute()))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    signing = bpy.data.objects["Signer"].animation_data.action.glos
    assert [(sign.name, sign.substituted) for sign in signing.signs] == [("ME", False), ("NEED", False), ("CAR", True)]
    signing.chosen = 2
    assert bpy.context.scene.frame_current == signing.signs[2].start


def check_faults_leave_the_scene_and_files_alone():
    generate = bpy.ops.glos.generate
    Path("kept.fbx").write_text("earlier work")
    assert "generate a sentence first" in refusal(bpy.ops.glos.export, filepath="kept.fbx")
    assert Path("kept.fbx").read_text() == "earlier work"
    assert "type a sentence" in refusal(generate, text=" ")
    assert "cannot sign or spell" in refusal(generate, text="你好")
    preferences().model = "/no/such/model"
    assert "no model" in refusal(generate, text="hello")
    preferences().program = "/no/such/program"
    assert "preferences" in refusal(generate, text="hello")
    bpy.ops.object.armature_add()
    assert "not an SMPL-X armature" in refusal(generate, text="hello")


def check_a_backend_that_dies():
    bpy.ops.glos.generate(text="hello")
    threading.Timer(0.3, backend()._process.kill).start()
    assert "backend stopped" in refusal(bpy.ops.glos.generate, text="I love books. " * 900)
    time.sleep(0.5)
    assert bpy.ops.glos.generate(text="hello") == {"FINISHED"}


def check_a_remote_backend():
    running = backend().client(preferences().serve_command())
    preferences().address, preferences().token = running.address, "wrong"
    assert "refused the token" in refusal(bpy.ops.glos.generate, text="hello")
    preferences().token = running.token
    assert bpy.ops.glos.generate(text="hello") == {"FINISHED"}
    bpy.ops.wm.save_userpref()
    assert all(running.token.encode() not in path.read_bytes() for path in Path("profile").rglob("*.blend"))


def check_disabling_stops_the_backend():
    bpy.ops.glos.generate(text="hello")
    process = backend()._process
    bpy.ops.preferences.addon_disable(module=ADDON)
    assert process.poll() is not None
    assert "torch" not in sys.modules


if __name__ == "__main__":
    bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
    outcomes = {}
    for name, check in list(globals().items()):
        if name.startswith("check_"):
            try:
                clear()
                check()
                outcomes[name] = "passed"
            except Exception:
                outcomes[name] = traceback.format_exc()
    Path("outcomes.json").write_text(json.dumps(outcomes))
