"""Signing over other animation. addon_scenarios.py runs these with its own."""

import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler
from scenes import ADDON, RIGS, clear, curves, plan_of, play_bones

PERIOD, STRIDE = 20, 1.2
LEGS, ARMS = ("pelvis", "left_knee", "right_foot"), ("left_wrist", "right_wrist", "right_index3", "head")


def walker(mode="QUATERNION", travel=0.0, frames=PERIOD):
    """The signer with a walk that leans and turns its trunk, and with a bent elbow that is posed but not keyed."""
    bpy.ops.glos.add_signer()
    rig = bpy.context.object
    for bone in rig.pose.bones:
        bone.rotation_mode = mode
    rig.pose.bones["right_elbow"].matrix_basis = Euler((0, 0, 0.7)).to_matrix().to_4x4()
    for frame in range(frames + 1):
        swing = np.sin(2 * np.pi * frame / PERIOD)
        angles = {"left_hip": (0.5 * swing, 0, 0), "right_hip": (-0.5 * swing, 0, 0), "pelvis": (0, 0.1 * swing, 0)}
        angles |= {"spine1": (0.25, 0.3 * swing, 0), "spine3": (0.1, 0.1 * swing, 0)}
        angles |= {f"{side}_shoulder": (-1, 0, 0.4 * swing) for side in ("left", "right")}
        for name, euler in angles.items():
            bone = rig.pose.bones[name]
            bone.matrix_basis = Euler(euler).to_matrix().to_4x4()
            bone.keyframe_insert("rotation_quaternion" if mode == "QUATERNION" else "rotation_euler", frame=1 + frame)
        rig.location.y = -travel * frame / PERIOD
        rig.keyframe_insert("location", frame=1 + frame)
    bpy.context.scene.frame_end = 30
    return rig, rig.animation_data.action


def places(rig, names, frames, carrier=None):
    """(frames, names, 3): where the bones are in the world, or as seen from the bone `carrier`."""
    rows = []
    for _ in play_bones(frames):
        into = rig.pose.bones[carrier].matrix.inverted() if carrier else rig.matrix_world
        rows.append([(into @ rig.pose.bones[name].head)[:] for name in names])
    return np.array(rows)


def looped(cycle, frames, travel=0.0):
    """What a cycle of places, (PERIOD, names, 3), gives at these frames if it goes on."""
    cycles, phases = np.divmod(np.array(frames) - 1, PERIOD)
    return cycle[phases] - cycles[:, None, None] * [0, travel, 0]


def keys_of(action):
    return [
        (curve.data_path, len(curve.modifiers), [key.co[:] for key in curve.keyframe_points])
        for curve in curves(action)
    ]


def assert_near(actual, wanted, metres=1e-3):
    np.testing.assert_allclose(actual, wanted, atol=metres)


def assert_layered(rig, cycle, travel=0.0):
    """The legs walk throughout, the arms and the head do outside the take, and no joint jumps."""
    first, last = map(round, rig.animation_data.action.frame_range)
    bpy.context.scene.frame_end = max(bpy.context.scene.frame_end, last)
    frames = range(1, bpy.context.scene.frame_end + 1)
    played, walked = places(rig, LEGS + ARMS, frames), looped(cycle, frames, travel)
    assert_near(played[:, : len(LEGS)], walked[:, : len(LEGS)])
    assert_near(played[:first], walked[:first])
    assert_near(played[last - 1 :], walked[last - 1 :])
    assert np.abs(played - walked).max() > 0.3
    assert np.linalg.norm(np.diff(played - played[:, :1], axis=0), axis=-1).max() < 0.3


def check_the_walk_goes_on_under_the_signing_and_the_hands_keep_their_contacts():
    for mode, travel in (("QUATERNION", STRIDE), ("XYZ", 0)):
        clear()
        bpy.ops.glos.generate(text="MOTHER PLEASE", glosses=True)
        during = [frame for _, start, end in plan_of(bpy.context.object) for frame in range(start, end)]
        standing = [places(bpy.context.object, ARMS, during, carrier) for carrier in ("head", "spine3")]
        rig, walk = walker(mode, travel)
        cycle, keys = places(rig, LEGS + ARMS, range(1, PERIOD + 1)), keys_of(walk)
        bpy.context.scene.frame_end = 70
        bpy.ops.glos.generate(text="MOTHER PLEASE", glosses=True)
        assert_layered(rig, cycle, travel)
        assert_near([places(rig, ARMS, during, carrier) for carrier in ("head", "spine3")], standing)
        assert_near(places(rig, ["neck"], during), looped(places(rig, ["neck"], range(1, 21)), during, travel), 0.08)
        assert places(rig, ["neck"], during, "pelvis")[..., 2].min() > 0.08  # it still leans
        assert keys_of(walk) == keys

        rig.animation_data.action = walk
        bpy.context.view_layer.update()
        assert (len(rig.animation_data.nla_tracks), rig.animation_data.action_extrapolation) == (0, "HOLD")
        assert_near(places(rig, LEGS + ARMS, range(1, PERIOD + 1)), cycle)


def check_a_layered_take_is_edited_made_again_undone_and_exported():
    rig, _ = walker()
    cycle = places(rig, LEGS + ARMS, range(1, PERIOD + 1))
    bpy.ops.glos.generate(text="HELLO", glosses=True)
    tracks = len(rig.animation_data.nla_tracks)
    bpy.ops.glos.generate(text="MOTHER LIKE BOOK", glosses=True)
    assert len(rig.animation_data.nla_tracks) == tracks
    bpy.ops.ed.undo_push()
    before, start_of_like = places(rig, ARMS, range(1, 60)), plan_of(rig)[0][2]
    for _ in range(2):  # with nothing changed, blending again changes nothing
        bpy.ops.glos.apply()
    assert_near(places(rig, ARMS, range(1, 60)), before, 1e-4)
    book = places(rig, ARMS, range(*plan_of(rig)[2][1:]), "spine3")
    sign = rig.animation_data.action.glos.signs[1]
    sign.name, sign.pause = "THANK-YOU", 0.5
    bpy.ops.glos.apply()
    assert_layered(rig, cycle)
    assert_near(places(rig, ARMS, range(1, start_of_like)), before[: start_of_like - 1])
    assert_near(places(rig, ARMS, range(*plan_of(rig)[2][1:]), "spine3"), book)

    frames = range(1, round(rig.animation_data.action.frame_range[1]) + 1)
    played = places(rig, LEGS + ARMS, frames)
    bpy.ops.glos.export(filepath=str(Path("layered.fbx").absolute()))
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert_near(places(bpy.data.objects["Signer"], ARMS, range(1, 60)), before)
    clear()
    bpy.ops.import_scene.fbx(filepath="layered.fbx", anim_offset=0)
    assert_near(places(bpy.data.objects["Signer"], LEGS + ARMS, frames), played)


def check_takes_at_the_playhead_share_a_walk_in_the_users_strips():
    rig, walk = walker()
    scene, cycle = bpy.context.scene, places(rig, LEGS + ARMS, range(1, PERIOD + 1))
    strip = rig.animation_data.nla_tracks.new().strips.new("Walk", 1, walk)
    rig.animation_data.action, strip.repeat, scene.frame_current = None, 1.5, 12
    bpy.ops.glos.generate(text="Hello", at_playhead=True)
    hello, (_, start, end) = rig.animation_data.action, plan_of(rig)[0]
    assert hello.frame_range[0] == 12 < start
    assert_layered(rig, cycle)
    greeting, scene.frame_current = places(rig, ARMS, range(start, end)), 70
    bpy.ops.glos.generate(text="HOUSE ?", glosses=True, at_playhead=True)
    question = plan_of(rig)[0][1] + 2
    assert_near(places(rig, ARMS, range(start, end)), greeting)
    assert_near(places(rig, LEGS + ARMS, [65]), looped(cycle, [65]))
    bpy.ops.glos.choose_take(name=hello.name)
    assert rig.animation_data.action == hello
    for frame, is_raised in ((65, False), (question, True)):
        bpy.context.view_layer.update()
        scene.frame_set(frame)
        assert (bpy.data.shape_keys[0].key_blocks["browInnerUp"].value > 0.5) == is_raised, frame
    assert (strip.action, strip.frame_start, strip.frame_end) == (walk, 1, 31)


def check_the_arms_walk_in_a_long_rest_and_a_cycle_may_be_cyclic_or_end_a_frame_early():
    bpy.data.texts.new("Cues").from_string(
        "00:00:00,500 --> 00:00:01,500\nHello\n\n00:00:08,000 --> 00:00:09,000\nBook"
    )
    for is_cyclic in (True, False):
        rig, walk = walker(frames=PERIOD if is_cyclic else PERIOD - 1)
        cycle = places(rig, LEGS + ARMS, range(1, PERIOD + 1))
        for curve in curves(walk) if is_cyclic else ():
            curve.modifiers.new("CYCLES")
        walk.update_tag()
        bpy.ops.glos.generate_script(text_block="Cues")
        assert_near(places(rig, LEGS + ARMS, range(100, 130)), looped(cycle, range(100, 130)))


def check_a_movement_that_does_not_loop_is_held_and_layering_can_be_turned_off():
    rig, step = walker(frames=5)
    last_pose = places(rig, LEGS, [6])
    bpy.ops.glos.generate(text="Hello")
    assert_near(places(rig, LEGS, [12, 25]), np.repeat(last_pose, 2, 0))
    bpy.ops.glos.generate(text="Hello", layer=False)
    assert not rig.animation_data.nla_tracks and step.use_fake_user
    assert np.abs(places(rig, LEGS, [12]) - last_pose).max() > 0.1


def check_rigifys_ik_arms_come_back_after_the_signing():
    bpy.ops.wm.open_mainfile(filepath=str(RIGS / "rigify.blend"))
    rig = bpy.data.objects["rig"]
    rig.pose.bones["hand_ik.R"].location.z, rig.pose.bones["chest"].rotation_quaternion.x = 0.2, 0.2
    rig.pose.bones["hand_ik.R"].keyframe_insert("location", frame=1)
    rig.pose.bones["chest"].keyframe_insert("rotation_quaternion", frame=1)
    names = ("DEF-hand.R", "DEF-hand.L", "DEF-spine.006")
    posed = places(rig, names, [1, 1, 100])
    bpy.context.scene.frame_current = 10
    bpy.ops.glos.generate(text="father", at_playhead=True)
    assert_near(places(rig, names, [1, 10, 100]), posed)
    hand, _, head = places(rig, names, [plan_of(rig)[0][1] + 2])[0]
    assert np.linalg.norm(hand - head) < 0.3 < np.linalg.norm(posed[0, 0] - head)
    assert_near(head, posed[0, 2], 0.08)


def check_imported_characters_carry_the_signing_on_a_turning_trunk_but_not_on_a_t_pose():
    for name, load in (("rigify-skeleton.glb", bpy.ops.import_scene.gltf), ("mixamo.fbx", bpy.ops.import_scene.fbx)):
        clear()
        load(filepath=str(RIGS / name))
        (rig,) = (candidate for candidate in bpy.data.objects if candidate.type == "ARMATURE")
        mapping = sys.modules[f"{ADDON}.rigs.mapping"].mapping_of(rig)
        hands = [mapping[joint] for joint in ("left_wrist", "right_index3")]
        for bone in rig.pose.bones:
            bone.keyframe_insert("rotation_quaternion", frame=1)
        bpy.ops.glos.generate(text="MOTHER BOOK", glosses=True)
        assert not rig.animation_data.nla_tracks
        during = range(plan_of(rig)[0][1], plan_of(rig)[1][2], 3)
        standing = places(rig, hands, during, mapping["head"])

        rig.animation_data.action = None
        for frame, angle in ((1, 0), (30, 0.5)):
            for joint in ("pelvis", "spine2"):
                bone = rig.pose.bones[mapping[joint]]
                bone.rotation_quaternion = Euler((angle / 2, angle, 0)).to_quaternion()
                bone.keyframe_insert("rotation_quaternion", frame=frame)
        bpy.ops.glos.generate(text="MOTHER BOOK", glosses=True)
        bpy.ops.glos.apply()
        assert_near(places(rig, hands, during, mapping["head"]), standing, 2e-3 * np.abs(standing).max())
        assert rig.pose.bones[mapping["spine2"]].rotation_quaternion.angle > 0.4


def check_the_users_own_face_plays_outside_a_layered_take_and_comes_back():
    rig, walk = walker()
    keys = bpy.data.shape_keys[0]
    lowered, raised = keys.key_blocks["browDownLeft"], keys.key_blocks["browInnerUp"]
    lowered.value, raised.value = 0.6, 0.2
    lowered.keyframe_insert("value", frame=1)
    frown, bpy.context.scene.frame_current = keys.animation_data.action, 10
    bpy.ops.glos.generate(text="HOUSE ?", glosses=True, at_playhead=True)
    last = round(rig.animation_data.action.frame_range[1])
    for frame in (1, 10, last, last + 5, plan_of(rig)[0][1] + 2):
        bpy.context.scene.frame_set(frame)
        is_asking = lowered.value < 0.1 and raised.value > 0.5
        assert is_asking if 10 < frame < last else np.allclose((lowered.value, raised.value), (0.6, 0.2), atol=1e-4)
    rig.animation_data.action = walk
    bpy.context.view_layer.update()
    bpy.context.scene.frame_set(20)
    assert keys.animation_data.action == frown
    assert_near((lowered.value, raised.value), (0.6, 0.2))
