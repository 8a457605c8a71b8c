"""Run by test_addon.py inside Blender, with the extension's zip and the sample rigs' folder as arguments."""

import json
import sys
import threading
import time
from itertools import pairwise
from pathlib import Path

import bpy
import layer_scenarios
import model_scenarios
import numpy as np
import own_sign_scenarios
import panel_scenarios
import review_scenarios
import take_scenarios
import video_scenarios
from clicks import ESCAPE, click, draw, is_shown
from mathutils import Matrix, kdtree
from scenario_runner import run_scenarios
from scenes import ADDON, RIGS, clear, curves, plan_of, play_bones, preferences, refusal, snapshot


def backend():
    return sys.modules[f"{ADDON}.backend"].LOCAL


def joints(rig, frames):
    bones = sorted(rig.pose.bones, key=lambda bone: bone.name)
    return np.array([[(rig.matrix_world @ bone.head)[:] for bone in bones] for _ in play_bones(frames)])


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


def check_the_mood_and_the_viewer_last_through_an_edit():
    scene = bpy.context.scene
    bpy.ops.glos.add_signer()
    rig = bpy.context.object
    rig.rotation_euler.z = 1.5  # so that it faces +X, and +Y is its left
    scene.collection.objects.link(viewer := bpy.data.objects.new("Viewer", None))
    viewer.location = (2, 1, 1.6)
    scene.glos.viewer, scene.glos.mood, scene.glos.mood_strength = viewer, "stern", 0.5
    try:
        bpy.ops.glos.generate(text="BOOK HOUSE CAR", glosses=True)
        scene.glos.viewer = rig
        assert "itself" in refusal(bpy.ops.glos.generate, text="Hello")
    finally:
        scene.glos.viewer, scene.glos.mood, scene.glos.mood_strength = None, "NONE", 1
    rig.animation_data.action.glos.signs[1].name = "SCHOOL"
    bpy.ops.glos.apply()
    scene.frame_set(sum(plan_of(rig)[1][1:]) // 2)
    eye = rig.pose.bones["left_eye_smplhf"]
    gaze = (rig.matrix_world @ eye.matrix).col[1].xyz
    assert gaze.angle(viewer.location - rig.matrix_world @ eye.head) < 0.08
    assert abs(bpy.data.shape_keys[0].key_blocks["browDownLeft"].value - 0.225) < 0.01


def check_brow_bones_stand_in_for_shapes():
    bpy.ops.glos.add_signer()
    rig = bpy.context.object
    (body,) = rig.children
    body.shape_key_clear()
    bpy.ops.object.mode_set(mode="EDIT")
    for name, x in (("LInnerEyebrow", 0.02), ("brow_outer.R", -0.05)):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = (x, -0.13, 1.635), (x + 0.01, -0.14, 1.63), rig.data.edit_bones["head"]
        body.vertex_groups.new(name=name)
    bpy.ops.object.mode_set(mode="OBJECT")
    for text, least, most in (("HOUSE ?", 0.005, 0.01), ("WHAT ?", -0.006, -0.002), ("HOUSE", -1e-5, 1e-5)):
        bpy.ops.glos.generate(text=text, glosses=True)
        bpy.context.scene.frame_set(plan_of(rig)[0][1] + 2)
        head = rig.pose.bones["head"]
        for bone in (rig.pose.bones["LInnerEyebrow"], rig.pose.bones["brow_outer.R"]):
            moved = head.bone.matrix_local @ head.matrix.inverted() @ bone.head - bone.bone.head_local
            assert least < moved.z < most, (text, bone.name)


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


def values(action):
    """(frames, curves), from the action's first frame to its last."""
    start, end = map(round, action.frame_range)
    return np.array([[curve.evaluate(frame) for curve in curves(action)] for frame in range(start, end + 1)])


def check_changing_a_sign_keeps_every_other_frame():
    bpy.ops.glos.generate(text="MOTHER LIKE BOOK HOUSE . FATHER WORK", glosses=True)
    rig = bpy.context.object
    action, old = rig.animation_data.action, plan_of(rig)
    wrist, nod = (
        next(curve for curve in curves(action) if name in curve.data_path and curve.array_index == 1)
        for name in ("right_wrist", '"head"')
    )
    for key in wrist.keyframe_points:
        key.co.y += 0.05
    nod.keyframe_points.clear()  # as an animator would key it: a few smooth keys, one of them inside the change
    for frame, value in ((1, 0), (20, 0.1), (50, -0.1), (90, 0.2), (150, 0)):
        nod.keyframe_points.insert(frame, value)
    rig.keyframe_insert("location", frame=1)
    rig.location.x = 1
    rig.keyframe_insert("location", frame=round(action.frame_range[1]))
    action.pose_markers.new("mine").frame = old[4][1] + 1
    before = values(action)

    action.glos.signs[1].name = "thank you"
    action.glos.signs[1].length, action.glos.signs[1].pause = 1.5, 0.5
    assert action.glos.pending
    bpy.ops.glos.apply()
    after, new = values(action), plan_of(rig)
    shift = len(after) - len(before)
    assert [name for name, *_ in new] == ["MOTHER", "THANK-YOU", "BOOK", "HOUSE", "FATHER", "WORK"]
    assert shift > 12
    assert new[0] == old[0]
    assert new[2:] == [(name, start + shift, end + shift) for name, start, end in old[2:]]
    np.testing.assert_allclose(after[: old[0][2] - 1], before[: old[0][2] - 1], atol=1e-6)
    np.testing.assert_allclose(after[new[2][1] - 1 :], before[old[2][1] - 1 :], atol=1e-5)
    assert np.abs(np.diff(after, axis=0)).max() < 1.3 * np.abs(np.diff(before, axis=0)).max()
    assert np.ptp(after[new[1][2] - 9 : new[1][2] - 5, :220], axis=0).max() < 0.03  # the pause
    assert action.pose_markers["mine"].frame == old[4][1] + 1 + shift
    assert [(marker.name, marker.frame) for marker in bpy.context.scene.timeline_markers] == [sign[:2] for sign in new]
    assert (len(action.pose_markers), action.glos.pending, rig.animation_data.action) == (7, False, action)

    place = joints(rig, [new[1][2] - 3])[0] - rig.location
    bpy.ops.glos.sign_plan()
    assert rig.animation_data.action != action
    assert np.abs(joints(rig, [plan_of(rig)[1][2] - 3])[0] - rig.location - place).max() < 0.06


def check_an_edit_moves_bones_alike_in_every_rotation_mode():
    """Past gimbal lock, an action's angles may differ by half turns from those of a fresh sign."""
    text, moved = "MOTHER LIKE BOOK HOUSE FATHER WORK PLEASE NAME WHERE FINISH MORNING TREE CAR HELP SCHOOL DEAF", {}
    for mode in ("QUATERNION", "XYZ", "XZY", "YZX", "AXIS_ANGLE"):
        clear()
        bpy.ops.glos.add_signer()
        rig = bpy.context.object
        for bone in rig.pose.bones:
            bone.rotation_mode = mode
        bpy.ops.glos.generate(text=text, glosses=True)
        signs = rig.animation_data.action.glos.signs
        for number, gloss in zip(range(1, 16, 2), "BAD THINK TIME PAPER NIGHT DIE BIG ALL".split(), strict=True):
            signs[number].name = gloss
        bpy.ops.glos.apply()
        moved[mode] = joints(rig, range(1, bpy.context.scene.frame_end))
        assert np.abs(moved[mode] - moved["QUATERNION"]).max() < 0.001, mode
        angles = {curve.data_path: curve for curve in curves(rig.animation_data.action) if curve.array_index == 0}
        for curve in curves(rig.animation_data.action):  # no key leads through a half turn to the next
            keys = [(*key.co, key.interpolation == "CONSTANT") for key in curve.keyframe_points]
            seams = {sign.start for sign in signs}
            if mode == "AXIS_ANGLE" and curve.array_index:  # the axis of a straight joint is free to flip
                angle = angles[curve.data_path].evaluate
                seams = {seam for seam in seams if max(angle(seam - 1), angle(seam)) > 0.05}
            assert all(abs(b[1] - a[1]) < 2 or a[2] for a, b in pairwise(keys) if b[0] in seams), mode


def waiting_marks(action):
    return [(sign["tokens"].count("~"), sign["tokens"].count("^")) for sign in json.loads(action.glos.signed)["signs"]]


def check_every_kind_of_edit_ends_like_a_fresh_plan():
    glos = bpy.ops.glos
    glos.generate(text="MOTHER LIKE BOOK . FATHER WORK . HELLO", glosses=True, face=False)
    rig = bpy.context.object
    action = rig.animation_data.action
    signing = action.glos
    for curve in [*curves(action), *(curves(action["glos_face"]) if "glos_face" in action else ())]:
        for key in curve.keyframe_points:
            key.co.x += 10  # the animator has moved the whole take
    edits = {
        "LIKE BOOK . FATHER WORK . HELLO": lambda: glos.delete_sign(index=0),
        "LIKE BOOK NOW . FATHER WORK . HELLO": lambda: glos.insert_sign(index=1, gloss="now"),
        "LIKE BOOK FATHER . NOW WORK . HELLO": lambda: glos.move_sign(index=2, by=1),
        "LIKE fs-BOOK FATHER . NOW WORK . HELLO": lambda: setattr(signing.signs[1], "spelled", True),
        "LIKE fs-BOOK FATHER#2 . NOW WORK . HELLO": lambda: setattr(signing.signs[2], "variant", 2),
        "LIKE fs-BOOK FATHER#2 NOW WORK . HELLO": lambda: setattr(signing.signs[2], "ends_sentence", False),
        "LIKE fs-BOOK FATHER#2 NOW WORK": lambda: glos.delete_sign(index=5),
        "YOU . LIKE fs-ZQ . WORK . GOOD": lambda: setattr(signing, "glosses", "you . like zq . work . good"),
        "YOU . WORK . GOOD": lambda: setattr(signing, "glosses", "YOU . WORK . GOOD"),
    }
    for glosses, edit in edits.items():
        edit()
        glos.apply()
        assert signing.glosses.replace(" ,", "") == glosses
        edited = [joints(rig, [(start + end) // 2]) for _, start, end in plan_of(rig)]
        frames, jolt = len(values(action)), np.abs(np.diff(values(action), axis=0)).max()
        glos.sign_plan(face=False)
        fresh = [joints(rig, [(start + end) // 2]) for _, start, end in plan_of(rig)]
        errors = np.linalg.norm(np.subtract(edited, fresh), axis=-1)[:, 0]
        # An edit leaves the weak hand as it waited in other signs, where a fresh plan decides again.
        waits_otherwise = np.not_equal(*map(waiting_marks, (action, rig.animation_data.action))).any(1)
        on_weak_arm = [name.startswith("left_") for name in sorted(rig.pose.bones.keys())]
        assert errors[~np.outer(waits_otherwise, on_weak_arm)].mean() < 0.01, glosses
        assert abs(frames - len(values(rig.animation_data.action))) <= 4, glosses
        assert jolt < 0.35, glosses
        rig.animation_data.action = action
        bpy.context.view_layer.update()


def check_typed_glosses_set_and_clear_marks():
    bpy.ops.glos.generate(text="You like the book.")
    signing = bpy.context.object.animation_data.action.glos
    signing.signs[0].length, signing.signs[1].negation = 1.5, True

    def controls():
        return [(sign.name, sign.question, sign.negation, sign.phrase_end) for sign in signing.signs]

    signing.glosses = "you , like don’t-want book#2 ?"
    assert signing.glosses == "YOU , LIKE DON'T-WANT BOOK#2 ?"
    assert controls() == [
        ("YOU", "yes-no", False, True),
        ("LIKE", "yes-no", True, False),
        ("DON'T-WANT", "yes-no", True, False),
        ("BOOK", "yes-no", True, True),
    ]
    signing.glosses = "YOU LIKE DON'T-WANT BOOK#2 ."
    assert [row[1] for row in controls()] == ["NONE"] * 4
    assert (signing.signs[0].phrase_end, signing.signs[0].length, signing.signs[1].negation) == (False, 1.5, True)
    kept = controls()
    signing.glosses = "YOU 3.5"
    assert (controls(), signing.glosses) == (kept, "YOU 3.5")
    assert "THREE POINT FIVE" in refusal(bpy.ops.glos.apply)
    bpy.ops.glos.revert()
    assert signing.glosses == "YOU LIKE BOOK"


def check_another_sense_is_one_click_away():
    bpy.ops.glos.generate(text="If the bat is here, tell Ana.")
    rig = bpy.context.object
    signing = rig.animation_data.action.glos
    signing.chosen = next(index for index, sign in enumerate(signing.signs) if sign.words == "bat")
    before = [sign.spec() for sign in signing.signs]
    bat = before[signing.chosen]
    assert "operator glos.choose_sense" in " ".join(draw("GLOS_PT_signs"))
    assert "other senses" in refusal(bpy.ops.glos.choose_sense, sense="APPLE")
    bpy.ops.glos.choose_sense(sense=bat.other_senses[0])
    bpy.ops.glos.apply()
    chosen = [sign for sign in signing.as_keyed() if sign.words == "bat"]
    assert " ".join(sign.gloss for sign in chosen) == bat.other_senses[0]
    assert all(sign.marks == ("condition",) and not sign.doubtful for sign in chosen)
    assert (signing.as_keyed()[-2].subject, signing.as_keyed()[-2].object) == ("you", "Ana")
    bpy.ops.glos.choose_sense(sense=chosen[0].other_senses[0])
    assert [sign.name for sign in signing.signs] == [spec.gloss for spec in before]


def check_a_verb_is_turned_round_without_moving_the_other_signs():
    bpy.ops.glos.generate(text="HELLO MOTHER GIVE@me>you BOOK+topic HOUSE", glosses=True)
    rig = bpy.context.object
    signing = rig.animation_data.action.glos
    assert signing.glosses == "HELLO MOTHER GIVE@me>you BOOK+topic HOUSE"

    def outward():
        sign = signing.as_keyed()[2]
        start, end = joints(rig, [sign.start, sign.end - 1])[:, sorted(rig.pose.bones.keys()).index("right_wrist")]
        return start[1] - end[1]

    def first_sign():
        return joints(rig, range(signing.as_keyed()[0].start, signing.as_keyed()[0].end))

    away, before = outward(), first_sign()
    signing.glosses = "HELLO MOTHER GIVE@you>me+angry:50 BOOK+topic HOUSE"
    assert [sign.changed for sign in signing.signs] == [False, False, True, False, False]
    assert (signing.signs[2].target, signing.signs[2].mood, signing.signs[2].mood_strength) == ("me", "angry", 0.5)
    bpy.ops.glos.apply()
    assert away > 0.05 and outward() < -0.05
    np.testing.assert_allclose(first_sign(), before, atol=1e-5)
    signing.signs[2].place = signing.signs[2].target = signing.signs[2].mood = "NONE"
    assert signing.glosses == "HELLO MOTHER GIVE BOOK+topic HOUSE"


def check_the_head_shake_follows_the_negative_signs():
    bpy.ops.glos.generate(text="ME NOT EAT MEAT", glosses=True)
    signs = bpy.context.object.animation_data.action.glos.signs
    signs[3].negation = True  # the user's own
    for edit, shaken in (
        (lambda: setattr(signs[1], "name", "always"), ["MEAT"]),
        (lambda: setattr(signs[1], "name", "never"), ["NEVER", "EAT", "MEAT"]),
        (lambda: bpy.ops.glos.delete_sign(index=1), ["MEAT"]),
        (lambda: bpy.ops.glos.insert_sign(index=0, gloss="not"), ["NOT", "EAT", "MEAT"]),
    ):
        edit()
        assert [sign.name for sign in signs if sign.negation] == shaken


def check_a_plan_from_another_model_is_edited_without_a_jump():
    bpy.ops.glos.generate(text="MOTHER LIKE BOOK HOUSE", glosses=True)
    rig = bpy.context.object
    action, old = rig.animation_data.action, plan_of(rig)
    state = json.loads(action.glos.signed)
    for sign in state["signs"]:  # another codec's digits, and a variant that this model lacks
        sign["tokens"] = "A" * len(sign["tokens"].partition(":")[2])
    state["signs"][2]["variant"] = 9
    action.glos.store(
        state, [sys.modules["glos_core"].Sign.from_json(sign) for sign in state["signs"]], state["frames"]
    )
    before = values(action)
    action.glos.signs[1].name = "WANT"
    bpy.ops.glos.apply()
    after, new = values(action), plan_of(rig)
    np.testing.assert_allclose(after[: old[0][2] - 1], before[: old[0][2] - 1], atol=1e-6)
    np.testing.assert_allclose(after[new[2][1] - 1 :], before[old[2][1] - 1 :], atol=1e-5)
    frames = range(old[0][2] - 2, new[2][1] + 2)
    edited = joints(rig, frames)
    assert action.glos.signs[2].variant == 9
    bpy.ops.glos.generate(text="MOTHER WANT BOOK HOUSE", glosses=True)
    fastest, usual = (np.linalg.norm(np.diff(path, axis=0), axis=-1).max() for path in (edited, joints(rig, frames)))
    assert fastest < 1.15 * usual  # as in a take that was never edited


def check_an_edit_that_cannot_reach_a_renamed_bone_is_refused():
    for name, is_playing in (("right_index2", False), ("right_pinky3", False), ("jaw", True), ("head", True)):
        clear()
        bpy.ops.glos.generate(text="MOTHER LIKE BOOK", glosses=True)
        rig = bpy.context.object
        action = rig.animation_data.action
        bone = rig.data.bones[name]
        bone.name = "renamed"
        if not is_playing:  # Blender renames the curves only of an action that plays
            for curve in curves(action):
                curve.data_path = curve.data_path.replace('"renamed"', f'"{name}"')
        before = values(action)
        action.glos.signs[1].name = "WANT"
        if name == "head":  # once it is mapped again, its renamed curves serve
            rig.glos_bones.add().name = "head"
            rig.glos_bones["head"].bone = "renamed"
            assert bpy.ops.glos.apply() == {"FINISHED"}
        else:
            assert "bone" in refusal(bpy.ops.glos.apply)
            assert np.array_equal(values(action), before)


def check_redo_revert_and_face_marks():
    bpy.ops.glos.generate(text="You like books.")
    rig = bpy.context.object
    action, (_, (_, start, end), _) = rig.animation_data.action, plan_of(rig)
    curve = next(curve for curve in curves(action) if "right_elbow" in curve.data_path and curve.array_index == 1)
    wanted = curve.evaluate(start + 3)
    curve.keyframe_points.insert(start + 3, 0.9)
    bpy.ops.glos.apply(redo=1)
    assert abs(curve.evaluate(start + 3) - wanted) < 0.05
    action.glos.signs[0].variant = 99
    assert "no variant 99" in refusal(bpy.ops.glos.apply)
    bpy.ops.glos.revert()
    action.glos.signs[1].question = "wh"
    bpy.ops.glos.apply()
    bpy.context.scene.frame_set((start + end) // 2)
    assert bpy.data.shape_keys[0].key_blocks["browDownLeft"].value > 0.5
    for stretched in curves(action):
        stretched.keyframe_points[-1].co.x += 30
    assert "stretched" in refusal(bpy.ops.glos.apply, redo=0)


def check_subtitles_keep_their_times_through_an_edit():
    cues = "1\n00:00:01,000 --> 00:00:03,000\nHello, mother.\n\n2\n00:00:09,000 --> 00:00:09,100\nI like big books."
    bpy.data.texts.new("Scene 1").from_string(cues)  # the second is so short that it starts a second early
    bpy.ops.glos.generate_script(text_block="Scene 1")
    rig = bpy.context.object
    assert [plan_of(rig)[index][1] for index in (0, 2)] == [1 + 24, 1 + 8 * 24]
    bpy.ops.glos.insert_sign(index=0, gloss="MY")
    bpy.ops.glos.apply()
    assert plan_of(rig)[3][:2] == ("ME", 1 + 8 * 24)
    for pause in (8, 0):
        rig.animation_data.action.glos.signs[1].pause = pause
        bpy.ops.glos.apply()
        assert (plan_of(rig)[3][1] > 1 + 8 * 24) if pause else (plan_of(rig)[3][1] == 1 + 8 * 24)
    bpy.ops.glos.sign_plan()
    assert [plan_of(rig)[index][:2] for index in (0, 3)] == [("HELLO", 1 + 24), ("ME", 1 + 8 * 24)]
    Path("notes.md").write_text("# Don’t ~~run~~ go 😀", encoding="utf-16")
    bpy.ops.glos.generate_script(filepath=str(Path("notes.md").absolute()))
    assert [name for name, *_ in plan_of(rig)] == ["NOT", "GO"]
    assert "Line 1, emoji left out: 😀" in bpy.data.texts["GLOS Report"].as_string()
    Path("lines.txt").write_text("Hello.\n\nThank you.\n")
    bpy.ops.glos.generate_script(filepath=str(Path("lines.txt").absolute()), clips=True, left_handed=True)
    assert rig.animation_data.action.name == "001 Hello."
    assert [sign.name for sign in bpy.data.actions["002 Thank you."].glos.signs] == ["THANK-YOU"]
    bpy.context.scene.frame_set(plan_of(rig)[0][1])
    assert rig.pose.bones["left_wrist"].head.z > rig.pose.bones["right_wrist"].head.z + 0.3


def check_cues_of_one_passage_keep_their_times_through_an_edit():
    cues = "".join(
        f"00:00:0{start},000 --> 00:00:0{start + 2},500\n{text}\n\n"
        for start, text in ((1, "MY MOTHER WORK"), (4, "FATHER HOME"), (7, "GOOD"))
    )
    bpy.data.texts.new("Scene 2").from_string(cues)
    bpy.ops.glos.generate_script(text_block="Scene 2", glosses=True, face=False)
    action = bpy.context.object.animation_data.action
    signing, last_cue = action.glos, values(action)[7 * 24 :]
    jolt = np.abs(np.diff(values(action), axis=0)).max()
    for edit in (
        lambda: bpy.ops.glos.delete_sign(index=0),
        lambda: setattr(signing.signs[0], "length", 1.5),
        lambda: setattr(signing, "glosses", "MOTHER SLEEP . FATHER HOME . GOOD"),
        lambda: setattr(signing.signs[2], "name", "SISTER"),
    ):
        edit()
        bpy.ops.glos.apply()
        signs = signing.as_keyed()
        assert [signs[index].start for index in (2, 4)] == [1 + 4 * 24, 1 + 7 * 24]
        assert [sign.rests for sign in signs] == [False] * 4 + [True]
        np.testing.assert_allclose(values(action)[7 * 24 :], last_cue, atol=1e-5)
        assert np.abs(np.diff(values(action), axis=0)).max() < 1.3 * jolt


def check_an_edit_keeps_the_pace_of_a_plan_that_was_made_at_the_takes_pace():
    bpy.ops.glos.generate(text="MOTHER LIKE BOOK", glosses=True)
    signing = bpy.context.object.animation_data.action.glos
    state, signs = signing.stored()
    del state["paced"]
    signing.store(state, signs, state["frames"])
    vocabulary = sys.modules["glos_core.model.folder"].ModelInfo.load().vocabulary
    for gloss in ("HOUSE", "SCHOOL"):
        signing.signs[1].name = gloss
        bpy.ops.glos.apply()
        sign, seconds = signing.as_keyed()[1], vocabulary.variants[vocabulary.by_gloss[gloss][0]].steps / 15
        assert abs((sign.end - sign.start) / 24 / seconds - 1) < 0.15


def check_signs_are_found_where_their_keys_were_moved_to():
    bpy.ops.glos.generate(text="mother house")
    action = bpy.context.object.animation_data.action
    start = action.glos.signs[1].start
    for curve in curves(action):
        for key in curve.keyframe_points:
            key.co_ui.x += 1000
    action.glos.chosen = 1
    assert (bpy.context.scene.frame_current, action.glos.gloss_at(start + 1000)) == (start + 1000, "HOUSE")
    assert action.glos.as_keyed()[1].start == start + 1000


def check_the_users_own_face_action_comes_back_with_their_body_action():
    bpy.ops.glos.generate(text="hello")
    rig, keys = bpy.context.object, bpy.data.shape_keys[0]
    rig.animation_data.action = keys.animation_data.action = None
    rig.keyframe_insert("location")
    keys.key_blocks[1].keyframe_insert("value")
    walk, smile = rig.animation_data.action, keys.animation_data.action
    bpy.ops.glos.generate(text="Who are you?")
    assert keys.animation_data.action != smile
    rig.animation_data.action = walk
    bpy.context.view_layer.update()
    assert keys.animation_data.action == smile


def check_every_format_leaves_the_scene_alone():
    bpy.ops.glos.generate(text="Are you <deaf>?")
    bpy.ops.object.mode_set(mode="POSE")
    bpy.context.scene.frame_set(9)
    state = snapshot()
    exports = {f"a{suffix}": {} for suffix in (".glb", ".npz", ".pose", ".vtt")}
    for name, options in (exports | {"a.fbx": {"engine": "unreal"}, "b.fbx": {"animation_only": True}}).items():
        bpy.ops.glos.export(filepath=str(Path(name).absolute()), **options)
        assert (snapshot(), bpy.context.mode, Path(name).stat().st_size > 50) == (state, "POSE", True), name
    assert np.load("a.npz")["mocap_frame_rate"] == 30  # the scene's 24 would be refused by the SMPL-X add-on
    assert b'"weights"' in Path("a.glb").read_bytes()
    assert "option of .fbx" in refusal(bpy.ops.glos.export, filepath="a.glb", engine="unity")


def check_a_stretched_rig_with_a_muted_shape_is_exported_as_it_plays():
    def skin(frame):
        bpy.context.scene.frame_set(frame)
        (mesh,) = (candidate for candidate in bpy.data.objects if candidate.find_armature())
        vertices = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
        return [mesh.matrix_world @ vertex.co for vertex in vertices]

    bpy.ops.glos.generate(text="Are you deaf?")
    rig = bpy.context.object
    rig.scale, rig.rotation_euler.z = (1.2, 1, 0.9), 0.5
    rig.children[0].data.shape_keys.key_blocks["browInnerUp"].mute = True
    played = skin(26)
    tree = kdtree.KDTree(len(played))
    for number, place in enumerate(played):
        tree.insert(place, number)
    tree.balance()
    files = {"unity.fbx": {"engine": "unity"}, "unreal.fbx": {"engine": "unreal"}, "stretched.glb": {}}
    for name, options in files.items():
        bpy.ops.glos.export(filepath=name, **options)
    for name in files:
        clear()
        (bpy.ops.import_scene.gltf if name.endswith("glb") else bpy.ops.import_scene.fbx)(filepath=name)
        # A GLB starts at frame 0, and keeps four weights a vertex.
        misses = [tree.find(place)[2] for place in skin(25 if name.endswith("glb") else 26)]
        assert np.percentile(misses, 95 if name.endswith("glb") else 100) < 0.001, name


def check_smplx_expressions_and_correctives():
    bpy.ops.glos.add_signer()
    rig = bpy.context.object
    body = rig.children[0]
    body.shape_key_clear()
    body.data = bpy.data.meshes.new("One face")  # as 488 shapes of a whole body are slow to make
    body.data.from_pydata(np.eye(3).tolist(), [], [(0, 1, 2)])
    shapes = [body.shape_key_add(name=name) for name in ("Basis", "Exp000", *(f"Pose{n:03}" for n in range(486)))]
    bpy.ops.glos.generate(text="hello", correctives=True)
    bpy.context.scene.frame_set(20)
    elbow = rig.pose.bones["right_elbow"]
    axes = Matrix.Rotation(-np.pi / 2, 3, "X") @ elbow.bone.matrix_local.to_3x3()
    wanted = np.array(axes @ elbow.rotation_quaternion.to_matrix() @ axes.inverted()) - np.eye(3)
    np.testing.assert_allclose([shape.value for shape in shapes[2 + 9 * 18 : 2 + 9 * 19]], wanted.ravel(), atol=1e-4)
    keyframes, motion = (sys.modules[name] for name in (f"{ADDON}.keyframes", "glos_core.motion.motion"))
    smiling = motion.Motion(24, np.zeros((2, 55, 3), "f4"), {"Exp000": np.array([-2.5, 0], "f4")})
    keyframes.key_motion(bpy.context.scene, keyframes.Humanoid(rig), smiling, "Expression")
    assert shapes[1].value == -2.5


def check_rigify_keeps_its_rest_pose_and_its_other_actions():
    bpy.ops.wm.open_mainfile(filepath=str(RIGS / "rigify.blend"))
    rig = bpy.data.objects["rig"]
    rig.select_set(False)
    rig.pose.bones["hand_ik.R"].location.z = 0.2
    rig.pose.bones["hand_ik.R"].keyframe_insert("location", frame=1)
    theirs, rest = rig.animation_data.action, [bone.matrix_local.copy() for bone in rig.data.bones]

    def hand(frame):
        bpy.context.view_layer.update()
        bpy.context.scene.frame_set(frame)
        return rig.pose.bones["DEF-hand.R"].head.copy()

    reaching = hand(1)
    for _ in range(2):
        bpy.ops.glos.generate(text="father")
    assert hand(20).z > rig.pose.bones["DEF-upper_arm.R"].head.z
    assert not any(
        curve.data_path.split('"')[1].startswith(("DEF", "ORG", "MCH")) for curve in curves(rig.animation_data.action)
    )
    rig.animation_data.action = theirs
    assert (hand(1) - reaching).length < 0.02
    assert rest == [bone.matrix_local for bone in rig.data.bones]


def check_a_linked_rig_with_an_override_and_a_corrected_mapping():
    with bpy.data.libraries.load(str(RIGS / "unreal.blend"), link=True) as (_, linked):
        linked.objects = ["Armature"]
    bpy.context.collection.objects.link(linked.objects[0])
    assert "override" in refusal(bpy.ops.glos.generate, text="father")
    bpy.context.collection.objects.unlink(linked.objects[0])
    rig = linked.objects[0].override_create()
    rig.override_library.is_system_override = False
    bpy.context.collection.objects.link(rig)
    rig.select_set(True)
    bpy.ops.glos.correct_mapping()
    rig.glos_bones["head"].bone = "hand_l"
    assert "both its" in refusal(bpy.ops.glos.generate, text="father")
    rig.glos_bones["head"].bone, rig.glos_bones["neck"].bone = "head", ""
    bpy.ops.glos.save_mapping(filepath=str(Path("bones.json").absolute()))
    bpy.ops.glos.reset_mapping()
    bpy.ops.glos.load_mapping(filepath=str(Path("bones.json").absolute()))
    bpy.ops.glos.generate(text="father")
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("linked.blend").absolute()))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    rig = bpy.context.scene.objects[0]
    assert (rig.glos_bones["neck"].bone, rig.glos_bones["head"].bone) == ("", "head")
    assert not any(
        "neck" in curve.data_path
        for curve in curves(rig.animation_data.action)
        if np.ptp([k.co.y for k in curve.keyframe_points])
    )
    bpy.context.scene.frame_set(20)
    assert rig.pose.bones["hand_r"].head.z > rig.pose.bones["upperarm_r"].head.z
    bpy.ops.glos.export(filepath=str(Path("linked.fbx").absolute()))


def check_the_zip_alone_signs_and_shows_its_token_nowhere():
    bpy.ops.glos.generate(text="hello")
    process, token = Path(f"/proc/{backend()._process.pid}"), backend()._running[1].token
    loaded = [line.split()[-1] for line in (process / "maps").read_text().splitlines()]
    assert all(str(Path("profile").absolute()) in path for path in loaded if "onnxruntime" in path)
    assert any("onnxruntime" in path for path in loaded)
    assert not any("libtorch" in path for path in loaded)
    assert token.encode() not in (process / "cmdline").read_bytes() + (process / "environ").read_bytes()


def check_losing_the_rig_or_the_plan_meanwhile_harms_nothing():
    bpy.ops.glos.generate(text="hello mother")
    job = sys.modules[f"{ADDON}.backend"].Job
    result, rig = job.result, bpy.context.object
    rig.animation_data.action.glos.signs[0].name = "BOOK"
    try:
        job.result = lambda running: (result(running), setattr(rig.animation_data.action.glos.signs[1], "name", "CAT"))[
            0
        ]
        assert "plan changed" in refusal(bpy.ops.glos.apply)
        job.result = lambda running: (result(running), bpy.context.collection.objects.unlink(rig))[0]
        assert "went away" in refusal(bpy.ops.glos.generate, text="hello")
    finally:
        job.result = result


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
    assert "no finger bones" in refusal(generate, text="hello")


def check_a_click_shows_progress_and_then_keys_the_signs():
    bpy.context.scene.glos.text, shown = "Where is the vehicle?", []
    assert "operator glos.generate" in draw("GLOS_PT_main")

    def while_waiting(_):
        shown.extend([*draw("GLOS_PT_main"), bpy.ops.glos.generate.poll(), len(bpy.data.actions)])

    result, manager = click(bpy.ops.glos.generate, while_waiting)
    assert (result, len(manager.handlers), manager.timers) == ({"FINISHED"}, 1, [])
    assert "operator glos.cancel" in shown
    assert shown[-2:] == [False, 0]  # no second click is taken, and nothing is keyed yet
    assert [name for name, *_ in plan_of(bpy.context.object)] == ["CAR", "WHERE"]
    assert {"operator glos.generate", "operator glos.export"} <= set(draw("GLOS_PT_main"))


def check_escape_and_the_cancel_button_leave_the_scene_alone():
    before = snapshot()
    for cancel in (lambda _: ESCAPE, lambda _: bpy.ops.glos.cancel() and None):
        result, manager = click(bpy.ops.glos.generate, cancel, text="I love books. " * 200)
        assert (result, manager.timers, snapshot()) == ({"CANCELLED"}, [], before)
    assert "type a sentence" in refusal(lambda: click(bpy.ops.glos.generate))
    assert "cannot sign or spell" in refusal(lambda: click(bpy.ops.glos.generate, text="你好"))
    assert click(bpy.ops.glos.generate, text="hello")[0] == {"FINISHED"}


def check_every_panel_draws_with_and_without_a_plan():
    panels = [kind.bl_idname for kind in sys.modules[ADDON].INTERFACE if issubclass(kind, bpy.types.Panel)]
    assert all(draw(panel) for panel in panels if is_shown(panel))
    assert draw("GLOS_PT_signs") == ["label Generate a sentence first."]
    bpy.ops.glos.generate(text="Ana needs a vehicle.")
    signing = bpy.context.object.animation_data.action.glos
    signing.chosen, signing.signs[1].length = 1, 2
    wanted = {"label spelled", "label changed", "label for “vehicle”", "label CAR .", "prop length", "prop glosses"}
    assert wanted <= set(draw("GLOS_PT_signs"))
    signing.glosses = "3.5"
    assert any("not a gloss" in line for line in draw("GLOS_PT_signs"))
    bpy.ops.glos.correct_mapping()
    assert "prop bone" in draw("GLOS_PT_character")
    assert all(draw(panel) for panel in panels if is_shown(panel))
    assert "prop address" in draw(preferences(), type(preferences()))


def check_the_dialogs_of_insert_and_export():
    bpy.ops.glos.generate(text="mother house")
    drawn = []

    def type_a_sign(operator):
        drawn.extend(draw(operator, type(operator)))
        operator.gloss = "thank you"

    click(bpy.ops.glos.insert_sign, type_a_sign, index=0)
    assert click(bpy.ops.glos.apply)[0] == {"FINISHED"}
    assert [name for name, *_ in plan_of(bpy.context.object)] == ["MOTHER", "THANK-YOU", "HOUSE"]

    def choose_glosses(operator):
        drawn.extend(draw(operator, type(operator)))
        operator.check(bpy.context)
        operator.format = ".vtt"
        operator.check(bpy.context)

    click(bpy.ops.glos.export, choose_glosses, filepath=str(Path("clicked").absolute()))
    assert {"prop gloss", "prop format", "prop engine"} <= set(drawn)
    assert "THANK-YOU" in Path("clicked.vtt").read_text()


def check_a_backend_that_dies():
    bpy.ops.glos.generate(text="hello")
    threading.Timer(0.3, backend()._process.kill).start()
    assert "backend stopped" in refusal(bpy.ops.glos.generate, text="I love books. " * 1500)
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
    others = vars(layer_scenarios) | vars(own_sign_scenarios) | vars(panel_scenarios) | vars(take_scenarios)
    others |= vars(review_scenarios) | vars(model_scenarios)
    run_scenarios(others | vars(video_scenarios) | globals(), clear)  # the last of this file's own disables the add-on
