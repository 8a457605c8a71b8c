"""Exports held against what Blender plays: `--layer` over a file's own animation, and a rig's curves."""

import bpy
import numpy as np
import pytest
from mathutils import Euler
from test_character_files import Glb, build_character, write_fbx
from test_rigs import registered  # noqa: F401  (a fixture)

from glos_blender.export import sampling
from glos_blender.export.export import export
from glos_blender.keyframes import key_motion
from glos_blender.orders import Performer
from glos_blender.rigs.humanoid import Humanoid
from glos_core import GlosError, save
from glos_core.export.delivery import Character, Delivery

FILE_FPS, WALK_FRAMES = 24, 24


@pytest.fixture(scope="module")
def motion(generator):
    return generator.generate("FATHER MOTHER BOOK ?", glosses=True, fps=30)


def knee_angle(seconds):
    return 0.5 - 0.5 * np.cos(2 * np.pi * seconds * FILE_FPS / WALK_FRAMES)


def write_walker(path, as_strip=False):
    """Write a character with two animations from frame 1. In 'Walk', its left knee bends by `knee_angle`."""
    rig = build_character()
    bpy.context.scene.render.fps, bpy.context.scene.frame_end = FILE_FPS, 1 + WALK_FRAMES
    for name, bone in (("Kick", "right_knee"), ("Walk", "left_knee")):
        rig.animation_data_create().action = None
        for frame in range(WALK_FRAMES + 1):
            rig.pose.bones[bone].rotation_quaternion = Euler((knee_angle(frame / FILE_FPS), 0, 0)).to_quaternion()
            rig.pose.bones[bone].keyframe_insert("rotation_quaternion", frame=1 + frame)
        rig.animation_data.action.name, rig.animation_data.action.use_fake_user = name, True
    if as_strip:
        rig.animation_data.nla_tracks.new().strips.new("Walk", 1, rig.animation_data.action).repeat = 2
        rig.animation_data.action = None
    if path.suffix == ".fbx":
        write_fbx(path, bake_anim_simplify_factor=0)
    elif path.suffix == ".glb":
        bpy.ops.export_scene.gltf(filepath=str(path))
    else:
        bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.read_homefile(use_empty=True)
    return path


def assert_walks_and_signs(exported, motion):
    number = {node["name"]: number for number, node in enumerate(exported.content["nodes"])}
    knee = exported.tracks()[number["left_knee"], "rotation"].astype(float)
    angles = 2 * np.arcsin(np.linalg.norm(knee - knee[0], axis=1) / 2) * 2
    assert len(angles) >= len(motion) > 45  # so the walk has looped
    np.testing.assert_allclose(angles[: len(motion)], knee_angle(np.arange(len(motion)) / motion.fps), atol=0.01)
    nodes = exported.nodes(motion.signs[0].end - 1)
    assert np.linalg.norm((nodes[number["right_wrist"]][1] - nodes[number["head"]][1])[:3, 3]) < 0.35


@pytest.mark.parametrize(
    ("name", "over", "as_strip"),
    [("a.fbx", "walk", False), ("a.glb", "Walk", False), ("a.blend", "", False), ("a.blend", "", True)],
)
def test_a_files_walk_goes_on_at_its_own_speed_under_the_signing(tmp_path, motion, name, over, as_strip):
    character = Character(write_walker(tmp_path / name, as_strip), layer=True, layer_over=over)
    performer = Performer(character, iter([motion]))
    performer.key_next()
    export(bpy.context, performer.rig, tmp_path / "signed.glb", Delivery())
    assert_walks_and_signs(Glb(tmp_path / "signed.glb"), motion)


def test_the_choice_among_a_files_animations_is_told_and_a_wrong_name_is_refused(tmp_path, motion):
    rig = write_walker(tmp_path / "a.glb")
    with pytest.raises(GlosError, match=r"no animation 'Run'\. It has '(Kick|Walk)', '(Kick|Walk)'"):
        Performer(Character(rig, layer_over="Run"), iter([motion])).key_next()
    bpy.ops.wm.read_homefile(use_empty=True)
    performer = Performer(Character(rig, layer=True), iter([motion]))
    performer.key_next()
    assert "--layer-over chooses among" in performer.notes[0]


def test_each_clip_on_a_rig_is_a_take_over_its_walk(tmp_path, motion):
    rig = write_walker(tmp_path / "a.blend")
    save({"short": motion.cut(0, 20), "whole": motion}, tmp_path / "takes.glb", rig=rig, layer=True)
    short, whole = (exported := Glb(tmp_path / "takes.glb")).content["animations"]
    assert (short["name"], len(exported.read(short["samplers"][0]["input"])), whole["name"]) == ("short", 20, "whole")
    exported.content["animations"] = [whole]
    assert_walks_and_signs(exported, motion)


@pytest.mark.parametrize("habit", ["plain", "edited", "constrained", "handled"])
def test_curves_are_read_only_where_they_give_what_playing_gives(motion, habit, monkeypatch):
    rig, scene = build_character(), bpy.context.scene
    for bone, mode in zip(rig.pose.bones, ["QUATERNION", "ZXY", "AXIS_ANGLE"] * 20, strict=False):
        bone.rotation_mode = mode
    action = key_motion(scene, Humanoid(rig), motion, "Test")
    if habit == "edited":
        curves = action.layers[0].strips[0].channelbags[0].fcurves
        curves[-1].modifiers.new("NOISE")
        curves[-5].mute, rig.pose.bones["neck"].scale = True, (1, 1.2, 1)
        for frame, height in ((1, 0), (30, 0.3)):
            rig.pose.bones["pelvis"].location.y = height
            rig.pose.bones["pelvis"].keyframe_insert("location", frame=frame)
    if habit == "constrained":
        rig.pose.bones["head"].constraints.new("LIMIT_ROTATION").use_limit_x = True
    visited = []

    def note_frame(scene, _):
        visited.append(scene.frame_current)
        if habit == "handled":
            rig.location.x = scene.frame_current

    bpy.app.handlers.frame_change_pre.append(note_frame)
    try:
        read = sampling.sample(scene, rig, rig.data.bones.keys())
        assert (len(visited) < 6) == (habit in ("plain", "edited"))
        monkeypatch.setattr(sampling, "follows_curves_alone", lambda *_: False)
        played = sampling.sample(scene, rig, rig.data.bones.keys())
    finally:
        bpy.app.handlers.frame_change_pre.remove(note_frame)
    for got, wanted in zip(*([each.world, each.poses, *each.shapes.values()] for each in (read, played)), strict=True):
        np.testing.assert_allclose(got, wanted, atol=2e-5)


def test_the_cores_signer_has_the_skin_that_blender_plays(tmp_path, motion):
    def skin():
        bpy.context.scene.frame_set(motion.signs[-1].start + 3)
        body = bpy.data.objects["Signer Body"].evaluated_get(bpy.context.evaluated_depsgraph_get())
        return np.array([body.matrix_world @ vertex.co for vertex in body.data.vertices])

    bpy.ops.wm.read_homefile(use_empty=True)
    Performer(Character(), iter([motion])).key_next()
    played = skin()
    save(motion, tmp_path / "a.fbx")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "a.fbx"), anim_offset=0)
    np.testing.assert_allclose(skin(), played, atol=1e-4)
