"""Run by test_released.py inside Blender, with the extension's zip as its argument."""

import json
from pathlib import Path

import bpy
import numpy as np
from scenario_runner import run_scenarios

RELEASED = Path(__file__).with_name("released")
QUESTION, SUBTITLES = "Do you like my book?", "Hello. Thank you."


def choose(name):
    rig = bpy.data.objects[name]
    for other in bpy.context.view_layer.objects:
        other.select_set(other == rig)
    bpy.context.view_layer.objects.active = rig
    return rig


def markers(action):
    return {marker.name: marker.frame for marker in action.pose_markers}


def last_frame(action):
    return round(action.frame_range[1])


def played(frames):
    """(frames, values): all that the signer's action and its face's action drive, as Blender plays them."""
    rig, shapes, rows = bpy.data.objects["Signer"], bpy.data.objects["Face"].data.shape_keys.key_blocks, []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        rotations = [value for bone in rig.pose.bones for value in bone.rotation_quaternion]
        rows.append([*rotations, *rig.location, *(shape.value for shape in shapes)])
    return np.array(rows)


def saved_mapping():
    path = Path("saved.json").absolute()
    bpy.ops.glos.save_mapping(filepath=str(path))
    return json.loads(path.read_text(encoding="utf-8"))["bones"]


def check_the_plan_and_the_keys_open():
    rig = choose("Signer")
    signs = rig.animation_data.action.glos.signs
    assert [sign.name for sign in signs] == ["YOU", "LIKE", "MY", "BOOK"]
    assert "Non-commercial" in rig.animation_data.action.glos.provenance().terms
    np.testing.assert_allclose([(sign.length, sign.pause) for sign in signs], [(1, 0)] * 3 + [(1.2, 0.25)], atol=1e-6)
    for frame, wrist in ((10, 0.255668), (20, -0.094326), (30, 0.366524)):
        bpy.context.scene.frame_set(frame)
        assert abs(rig.pose.bones["right_wrist"].rotation_quaternion.x - wrist) < 1e-5


def check_a_sign_is_changed_and_every_other_key_stays():
    action = choose("Signer").animation_data.action
    end_of_you, start_of_my, end = 12, 22, 44
    before = played(range(1, end + 1))
    action.glos.signs[1].name, action.glos.signs[1].length = "THANK-YOU", 2
    bpy.ops.glos.apply()
    shift = last_frame(action) - end
    after = played(range(1, end + shift + 1))
    assert [sign.name for sign in action.glos.signs] == ["YOU", "THANK-YOU", "MY", "BOOK"]
    assert abs(action.glos.signs[3].pause - 0.25) < 1e-6
    assert shift >= 2
    kept = {"YOU": 7, "MY": start_of_my + shift, "BOOK": 31 + shift, "mine": 32 + shift}
    assert kept.items() <= markers(action).items()
    np.testing.assert_allclose(after[: end_of_you - 1], before[: end_of_you - 1], atol=1e-5)
    np.testing.assert_allclose(after[start_of_my + shift - 1 :], before[start_of_my - 1 :], atol=1e-5)
    changed = slice(end_of_you + 2, start_of_my - 3)
    assert np.abs(after[changed] - before[changed]).max() > 0.2


def check_a_plan_is_signed_anew_with_its_face_marks():
    rig = choose("Signer")
    bpy.ops.glos.sign_plan()
    action = rig.animation_data.action
    assert action.name != QUESTION
    assert [sign.name for sign in action.glos.signs] == ["YOU", "LIKE", "MY", "BOOK"]
    bpy.context.scene.frame_set(markers(action)["MY"])
    assert bpy.data.objects["Face"].data.shape_keys.key_blocks["browInnerUp"].value > 0.5


def check_a_later_cue_keeps_its_time_and_its_keys():
    rig, action = choose("Signer"), bpy.data.actions[SUBTITLES]
    rig.animation_data.action = action
    bpy.context.view_layer.update()
    assert markers(action) == {"HELLO": 13, "THANK-YOU": 49}
    second_cue = range(49, last_frame(action) + 1)
    before = played(second_cue)
    assert np.ptp(before, axis=0).max() > 0.2
    bpy.ops.glos.insert_sign(index=0, gloss="MY")
    bpy.ops.glos.apply()
    assert [sign.name for sign in action.glos.signs] == ["HELLO", "MY", "THANK-YOU"]
    assert markers(action)["HELLO"] == 13 < markers(action)["MY"] < markers(action)["THANK-YOU"] == 49
    np.testing.assert_allclose(played(second_cue), before, atol=1e-5)


def check_a_mapping_opens_from_its_file_and_from_its_rig():
    released = json.loads((RELEASED / "mapping.json").read_text(encoding="utf-8"))["bones"]
    assert (released["left_ring1"], "jaw" in released) == ("left_pinky1", False)
    choose("Puppet")
    assert saved_mapping() == released
    choose("Signer")
    assert saved_mapping()["left_ring1"] == "left_ring1"
    bpy.ops.glos.load_mapping(filepath=str(RELEASED / "mapping.json"))
    assert saved_mapping() == released


if __name__ == "__main__":
    run_scenarios(globals(), lambda: bpy.ops.wm.open_mainfile(filepath=str(RELEASED / "plan.blend")))
