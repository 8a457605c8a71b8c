"""Retargeting, on characters of other builds and conventions, as Blender poses and deforms them."""

import json
import struct

import bpy
import numpy as np
import pytest
from conftest import glos
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import glos_blender
from glos_blender.keyframes import key_motion
from glos_blender.rigs.face import channel_of
from glos_blender.rigs.humanoid import Humanoid
from glos_blender.rigs.mapping import mapping_of
from glos_blender.rigs.names import table
from glos_blender.rigs.opening import open_character
from glos_core import GlosError, save
from glos_core.export.delivery import Character
from glos_core.motion.rotations import matrix_to_euler, matrix_to_rotvec, rotvec_to_matrix, twist_angle, unit
from glos_core.motion.skeleton import SIDES
from glos_training.kinematics import HAND_POINTS
from glos_training.landmarks.front_view import places
from tools.measuring import Measured

RIGS = ("mixamo.fbx", "unreal.blend", "vroid.vrm", "makehuman.glb", "rigify.blend", "rigify-skeleton.glb")
TOUCHES = {"MOTHER": "head", "FATHER": "head", "PLEASE": "trunk", "NAME": "hand", "HOUSE": "hand"}


@pytest.fixture(scope="module", autouse=True)
def registered():
    if not hasattr(bpy.types.Object, "glos_bones"):
        glos_blender.register_data()


@pytest.fixture(scope="module")
def motion(generator):
    return generator.generate(" ".join(TOUCHES) + " fs-FLY ?", glosses=True, fps=24)


def opened(path, **options):
    bpy.ops.wm.read_homefile(use_empty=True)
    return open_character(Character(path, **options))


def posed_vertices(mesh):
    vertices = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    return np.array([mesh.matrix_world @ vertex.co for vertex in vertices])


def keyed(rig, motion):
    bpy.context.scene.frame_start = 0
    key_motion(bpy.context.scene, humanoid := Humanoid(rig), motion, "Test")
    return humanoid


@given(st.integers(0, 999), st.floats(0, np.pi - 1e-4))
def test_rotations_equal_scipys(seed, angle):
    rotvec = angle * unit(np.random.default_rng(seed).normal(size=3))
    np.testing.assert_allclose(rotvec_to_matrix(rotvec), Rotation.from_rotvec(rotvec).as_matrix(), atol=1e-9)
    np.testing.assert_allclose(matrix_to_rotvec(rotvec_to_matrix(rotvec)), rotvec, atol=1e-7)


@pytest.mark.parametrize("name", RIGS)
def test_handshapes_and_contacts_survive_an_export(tmp_path, generator, motion, rigs, name):
    save(motion, tmp_path / "a.fbx", rig=rigs / name)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "a.fbx"), anim_offset=0)
    exported = bpy.context.selected_objects[0].find_armature() or bpy.context.selected_objects[0]
    if name != "rigify-skeleton.glb":  # which comes with loose bones, and keeps them
        assert sum(not bone.parent for bone in exported.data.bones) == 1
    bpy.context.scene.frame_set(40)
    skin = posed_vertices(exported.children[0])

    measured = Measured(keyed(opened(rigs / name), motion))
    bpy.context.scene.frame_set(40)
    assert np.abs(skin - posed_vertices(measured.meshes[0])).max() < (0.03 if "rigify" in name else 0.002)
    wanted = places(motion, generator.info.skeleton, HAND_POINTS)[:, 21:]
    for sign in motion.signs:
        gaps = []
        for frame in range(sign.start, sign.end, 2):
            bpy.context.scene.frame_set(frame)
            gaps.append(measured.gap(TOUCHES[sign.gloss]) if sign.gloss in TOUCHES else 0)
            ours, theirs = (
                unit(np.diff(hand[5:].reshape(4, 4, 3), axis=1)) for hand in (measured.hands()[21:], wanted[frame])
            )
            assert (ours * theirs).sum(-1).min() > 0.98, sign.gloss
        assert min(gaps) < 0.03, sign.gloss


def test_contact_would_be_lost_by_copying_rotations(motion, rigs, monkeypatch):
    monkeypatch.setattr("glos_core.retargeting.retarget.keep_places", lambda *_: None)
    measured, nearest = Measured(keyed(opened(rigs / "unreal.blend"), motion)), []
    for sign in motion.signs[:-1]:
        site, frames = TOUCHES[sign.gloss], range(sign.start, sign.end, 2)
        nearest.append(min((bpy.context.scene.frame_set(frame), measured.gap(site))[1] for frame in frames))
    assert max(nearest) > 0.03  # the most that the test above allows


def test_twist_bones_take_the_forearms_twist_and_arkit_shapes_move(motion, rigs):
    humanoid = keyed(rig := opened(rigs / "unreal.blend"), motion)
    bpy.context.scene.frame_set(motion.signs[2].start + 4)
    upper, lower, helper, hand = (
        np.array((rig.pose.bones[name].matrix @ rig.data.bones[name].matrix_local.inverted()).to_3x3())
        for name in ("upperarm_r", "lowerarm_r", "lowerarm_twist_01_r", "hand_r")
    )
    axis = np.array((rig.data.bones["hand_r"].head_local - rig.data.bones["lowerarm_r"].head_local).normalized())
    at_elbow, midway, at_wrist = twist_angle(np.array([upper.T @ lower, lower.T @ helper, lower.T @ hand]), axis)
    assert abs(at_elbow) < 0.01 < 0.2 < abs(at_wrist)
    assert midway == pytest.approx(0.6 * at_wrist, abs=0.05)
    assert rig.children[0].data.shape_keys.key_blocks["browInnerUp"].value > 0.5
    assert humanoid.mapping["left_index1"] == "index_01_l"


@pytest.mark.parametrize("name", ["browDownLeft", "blendShape1.BrowDown_L", "Face_browDownLeft", "Brow_Drop_L"])
def test_shapes_are_known_by_any_usual_spelling(name):
    assert channel_of(name) == "browdownleft"


def test_a_tall_hat_and_a_ponytail_do_not_move_the_hands(motion, rigs):
    rig = opened(rigs / "mixamo.fbx")
    frames = [(sign.start + sign.end) // 2 for sign in motion.signs[:2]]
    head = rig.matrix_world @ rig.data.bones["mixamorig:Head"].head_local

    def wrists():
        keyed(rig, motion)
        wrist = rig.pose.bones["mixamorig:RightHand"]
        return np.array([(bpy.context.scene.frame_set(at), rig.matrix_world @ wrist.head)[1] for at in frames])

    bare = wrists()
    for offset, size in (((0, 0, 0.33), (0.07, 0.07, 0.2)), ((0, 0.16, -0.2), (0.04, 0.04, 0.3))):
        bpy.ops.mesh.primitive_uv_sphere_add(location=np.add(head, offset), scale=size)
        worn = bpy.context.object
        worn.vertex_groups.new(name="mixamorig:Head").add(range(len(worn.data.vertices)), 1, "REPLACE")
        worn.modifiers.new("Armature", "ARMATURE").object = rig
    bpy.context.view_layer.objects.active = rig
    assert np.linalg.norm(wrists() - bare, axis=1).max() < 0.03


def test_an_export_applies_modifiers_and_leaves_hidden_meshes_out(tmp_path, motion, rigs):
    rig = opened(rigs / "unreal.blend")
    rig.children[0].modifiers.new("Mask", "MASK")
    for name in ("Badge", "Spare"):
        bpy.ops.mesh.primitive_cube_add()
        cube = bpy.context.object
        cube.name, cube.hide_render = name, name == "Spare"
        cube.modifiers.new("Array", "ARRAY")
        cube.parent, cube.parent_type, cube.parent_bone = rig, "BONE", "foot_l"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    assert "without its Mask" in save(motion, tmp_path / "a.fbx", rig=tmp_path / "a.blend")[-1]
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "a.fbx"))
    assert (len(bpy.data.objects["Badge"].data.vertices), "Spare" in bpy.data.objects) == (16, False)


def test_bones_with_no_telling_names_are_found_by_shape(rigs):
    rig = opened(rigs / "mixamo.fbx")
    named = {joint: rig.data.bones[name] for joint, name in mapping_of(rig).items()}
    for number, bone in enumerate(rig.data.bones):
        bone.name = f"骨{number}"
    assert mapping_of(rig) == {joint: bone.name for joint, bone in named.items() if "_hip" not in joint}


def test_a_vrm_files_own_bone_list_is_used(tmp_path, rigs):
    data = (rigs / "vroid.vrm").read_bytes()
    length = int.from_bytes(data[12:16], "little")
    content = json.loads(data[20 : 20 + length])
    node_numbers = {node["name"]: number for number, node in enumerate(content["nodes"])}
    listed = {joint: node_numbers[name] for joint, name in mapping_of(opened(rigs / "vroid.vrm")).items()}
    sided = table("vrm_bones")["sided"].items()
    names = table("vrm_bones")["middle"] | {side + name: f"{side}_{joint}" for side in SIDES for name, joint in sided}
    bones = [
        {"bone": name, "node": listed[joint]} for name, joint in names.items() if joint in listed and name != "neck"
    ]
    content["extensions"] = {"VRM": {"humanoid": {"humanBones": bones}}}
    text = json.dumps(content).encode().ljust(4 * length)
    (tmp_path / "a.vrm").write_bytes(
        data[:8] + struct.pack("<2I", len(data) + 3 * length, len(text)) + b"JSON" + text + data[20 + length :]
    )
    mapping = mapping_of(opened(tmp_path / "a.vrm"))
    assert "neck" not in mapping
    assert mapping["left_pinky2"] == "J_Bip_L_Little2"


def test_a_rig_without_fingers_or_brows_says_so(tmp_path, motion, rigs):
    assert "questions will not show" in save(motion, tmp_path / "a.pose", rig=rigs / "vroid.vrm")[0]
    rig = opened(rigs / "unreal.blend")
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in [finger for side in "lr" for finger in rig.data.edit_bones[f"hand_{side}"].children_recursive]:
        rig.data.edit_bones.remove(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mittens.blend"))
    with pytest.raises(GlosError, match="no finger bones"):
        save(motion, tmp_path / "a.fbx", rig=tmp_path / "mittens.blend")
    (tmp_path / "junk.glb").write_text("junk")
    with pytest.raises(GlosError, match=r"cannot open junk\.glb"):
        save(motion, tmp_path / "a.fbx", rig=tmp_path / "junk.glb")
    assert not (tmp_path / "a.fbx").exists()


def test_opening_a_blend_runs_none_of_its_scripts(tmp_path, rigs):
    rig, touch = opened(rigs / "unreal.blend"), f"open({str(tmp_path / 'ran')!r}, 'w')"
    text = bpy.data.texts.new("start.py")
    text.from_string(touch)
    text.use_module = True
    rig.driver_add("location", 0).driver.expression = f"{touch}.write('')"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    before = (tmp_path / "a.blend").read_bytes()
    (tmp_path / "ran").unlink(missing_ok=True)
    assert glos("generate", "hello", "--rig", tmp_path / "a.blend", "-o", tmp_path / "a.glb").returncode == 0
    assert not (tmp_path / "ran").exists()
    assert (tmp_path / "a.blend").read_bytes() == before


def test_an_npz_from_another_rig_comes_back_to_the_signer(tmp_path, generator, motion, rigs):
    save(motion, tmp_path / "a.npz", rig=rigs / "mixamo.fbx")
    back = type(motion)(24, np.load(tmp_path / "a.npz")["poses"].reshape(-1, 55, 3))
    apart = np.subtract(*(places(signing, generator.info.skeleton, HAND_POINTS[21:]) for signing in (back, motion)))
    assert np.median(np.linalg.norm(apart, axis=-1)) < 0.015


@given(st.integers(0, 999), st.sampled_from(["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]))
def test_euler_angles_are_exact_and_follow_a_turn_through_gimbal_lock(seed, order):
    first, last = np.random.default_rng(seed).uniform(-3, 3, 2)
    middle = np.radians(np.r_[1:720:4])
    turn = Rotation.from_euler(order.lower(), np.c_[first + 0 * middle, middle, last + 0 * middle])
    locked = Rotation.from_euler(order.lower(), [[first, np.pi / 2, last]])
    for rotations in (locked, turn):
        angles = matrix_to_euler(rotations.as_matrix().astype(np.float32), order)
        again = Rotation.from_euler(order.lower(), angles[:, ["XYZ".index(axis) for axis in order]])
        assert (again * rotations.inv()).magnitude().max() < 1e-5
    assert np.abs(np.diff(angles, axis=0)).max() < np.radians(4.1)
