"""Own signs, the sheet and corrections in Blender. addon_scenarios.py runs these with its own."""

import csv
import shutil
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from clicks import click, draw
from mathutils import Quaternion
from scenes import ADDON, RIGS, preferences, refusal

LIBRARY = Path("own-signs").absolute()
PANEL = "GLOS_PT_own_signs"


def bone_names(rig):
    return sys.modules[f"{ADDON}.rigs.mapping"].mapping_of(rig)


def hands(rig, frames, sides=("left", "right")):
    """(frames, bones, 3): where the wrists and the fingers' joints are, in metres."""
    parts = ("wrist", "thumb3", "index3", "middle2", "pinky3")
    names = [bone_names(rig)[f"{side}_{part}"] for side in sides for part in parts]
    places = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        places.append([rig.matrix_world @ rig.pose.bones[name].head for name in names])
    return np.array(places)


def turn(rig, joint, frame, axis, angle):
    """Turn a bone further, and key it."""
    bpy.context.scene.frame_set(frame)
    bone = rig.pose.bones[bone_names(rig)[joint]]
    bone.rotation_quaternion = bone.rotation_quaternion @ Quaternion(axis, angle)
    bone.keyframe_insert("rotation_quaternion", frame=frame)


def frames_of(rig, gloss):
    sign = next(sign for sign in rig.animation_data.action.glos.signs if sign.name == gloss)
    return range(sign.start, sign.end)


def distance(first, second):
    return np.linalg.norm(first - second, axis=-1).max()


def check_a_sign_keyed_from_nothing_is_used_at_once():
    bpy.ops.glos.add_signer()
    rig = bpy.context.object
    assert "Neither arm" in refusal(bpy.ops.glos.save_sign, gloss="ANA", start=1, end=5, folder=str(LIBRARY))
    for frame, angle in ((10, 0.8), (18, 0.7), (27, -0.6)):
        turn(rig, "right_shoulder", frame, (1, 0, 0), angle)
        turn(rig, "right_elbow", frame, (0, 0, 1), angle)
        turn(rig, "right_index1", frame, (1, 0, 0), -angle)
    keyed = hands(rig, range(10, 28), ["right"])
    assert "nowhere to save" in refusal(bpy.ops.glos.save_sign, gloss="ANA", start=10, end=27)
    assert "before its first" in refusal(bpy.ops.glos.save_sign, gloss="ANA", start=27, end=10, folder=str(LIBRARY))
    assert not LIBRARY.exists()
    bpy.ops.glos.save_sign(gloss="Ana", start=10, end=27, folder=str(LIBRARY))
    rig.animation_data_clear()
    bpy.ops.glos.generate(text="Hello, Ana.")
    assert distance(hands(rig, frames_of(rig, "ANA"), ["right"]), keyed) < 0.002
    assert hands(rig, frames_of(rig, "ANA"), ["left"])[..., 2].max() < 1  # it rests, and is not held out in a T
    assert "label Your signs: 1" in draw(PANEL)

    signs = rig.animation_data.action.glos.signs
    signs[0].name = "ANA"
    bpy.ops.glos.apply()
    assert distance(hands(rig, frames_of(rig, "ANA"), ["right"]), keyed) < 0.01


def check_a_sign_corrected_on_another_character_comes_back_on_it():
    bpy.ops.import_scene.fbx(filepath=str(RIGS / "mixamo.fbx"))
    rig = next(candidate for candidate in bpy.data.objects if candidate.type == "ARMATURE")
    preferences().library = tempfile.mkdtemp(dir=Path.cwd())
    bpy.ops.glos.generate(text="MOTHER BOOK", glosses=True, left_handed=True)
    for frame in (frames := frames_of(rig, "BOOK")):
        turn(rig, "left_elbow", frame, (1, 0, 0), 0.3)
    keyed = hands(rig, frames)
    rig.animation_data.action.glos.chosen = 1
    offered = []
    click(bpy.ops.glos.save_sign, lambda dialog: offered.append((dialog.gloss, dialog.start, dialog.end)))
    assert offered == [("BOOK", frames[0], frames[-1])]
    assert not bpy.context.scene.glos.library
    bpy.ops.glos.generate(text="I like my book.", left_handed=True)
    assert distance(hands(rig, frames_of(rig, "BOOK")), keyed) < 0.01

    bpy.ops.glos.generate(text="MOTHER", glosses=True)
    for frame in (frames := frames_of(rig, "MOTHER")):
        turn(rig, "right_elbow", frame, (1, 0, 0), 0.25 * np.sin((frame - frames[0]) / 3))
    keyed = hands(rig, frames, ["right"])
    bpy.ops.glos.save_sign(gloss="ZORP", start=frames[0], end=frames[-1])
    bpy.ops.glos.generate(text="HOUSE ZORP", glosses=True)  # where the weak hand waits, and does not hang
    assert distance(hands(rig, frames_of(rig, "ZORP"), ["right"]), keyed) < 0.005


def check_an_action_says_what_has_gone_with_its_library():
    bpy.ops.glos.generate(text="MOTHER", glosses=True)
    frames = frames_of(bpy.context.object, "MOTHER")
    bpy.ops.wm.save_as_mainfile(filepath=str(LIBRARY.with_name("project.blend")))
    bpy.ops.glos.save_sign(gloss="ZORP", start=frames[0], end=frames[-1])
    assert bpy.context.scene.glos.library == "//signs"
    bpy.ops.glos.generate(text="ZORP HELLO PLEASE", glosses=True)
    keyed = hands(bpy.context.object, frames := frames_of(bpy.context.object, "ZORP"))
    bpy.ops.wm.save_mainfile()
    shutil.rmtree(LIBRARY.with_name("signs"))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    sys.modules[f"{ADDON}.own_signs.libraries"].look_again()
    shown = " ".join(line.removeprefix("label ") for line in draw(PANEL))
    assert "There is no library of signs" in shown
    assert "No library in use has ZORP." in shown
    assert "There is no library of signs" in refusal(bpy.ops.glos.generate, text="A zorp.")
    bpy.context.scene.glos.library = ""
    assert "your own ZORP" in refusal(bpy.ops.glos.sign_plan)
    bpy.context.object.animation_data.action.glos.signs[1].name = "BOOK"
    bpy.ops.glos.apply()
    assert distance(hands(bpy.context.object, frames), keyed) < 1e-5
    assert "No library in use has ZORP." in " ".join(line.removeprefix("label ") for line in draw(PANEL))


def planned():
    return [sign.spec().typed() for sign in bpy.context.object.animation_data.action.glos.signs]


def check_a_sheet_goes_out_and_comes_back_and_its_corrections_are_kept():
    folder = Path(tempfile.mkdtemp(dir=Path.cwd()))
    (folder / "scene.srt").write_text(
        "1\n00:00:01,000 --> 00:00:03,000\nHello.\n\n2\n00:00:05,000 --> 00:00:07,000\nBook."
    )
    bpy.ops.glos.generate_script(filepath=str(folder / "scene.srt"))
    rig = bpy.context.object
    rig.animation_data.action.glos.signs[0].name = "PLEASE"
    bpy.ops.glos.apply()
    start = frames_of(rig, "BOOK")[0]
    bpy.ops.glos.export(filepath=str(sheet := folder / "sheet.csv"))
    bpy.ops.glos.export(filepath=str(sheet))  # nobody has edited it yet
    header, *rows = csv.reader(sheet.read_text("utf-8-sig").splitlines())
    assert [row[3:5] for row in rows] == [["Hello.", "PLEASE"], ["Book.", "BOOK"]]
    rows[0][6], rows[1][4] = "approved", "MY BOOK"
    with sheet.open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *rows])
    edited = sheet.read_bytes()
    assert "has been edited" in refusal(bpy.ops.glos.export, filepath=str(sheet))
    assert sheet.read_bytes() == edited
    bpy.ops.glos.generate_script(filepath=str(sheet))
    assert (planned(), frames_of(rig, "MY")[0]) == (["PLEASE", "MY", "BOOK"], start)

    assert "no glossary to keep it in" in refusal(bpy.ops.glos.keep_review, filepath=str(sheet))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "project.blend"))
    bpy.ops.glos.keep_review(filepath=str(sheet))
    bpy.ops.glos.generate(text="Hello! She runs a restaurant.")
    signing = rig.animation_data.action.glos
    assert planned()[0] == "PLEASE"
    signing.chosen = next(index for index, sign in enumerate(signing.signs) if sign.words == "runs")
    sense = next(sense for sense in signing.signs[signing.chosen].other_senses() if " " not in sense)
    bpy.ops.glos.choose_sense(sense=sense)
    assert draw("GLOS_PT_signs").count("operator glos.keep") == 3
    bpy.ops.glos.keep(what="SENSE")
    signing.signs[0].name = "THANK-YOU"
    bpy.ops.glos.keep(what="SENTENCE", index=0)
    bpy.ops.glos.generate(text="I ran a hotel. Hello.")
    assert sense in planned()
    assert planned()[-1] == "THANK-YOU"
    assert len((folder / "glossary.csv").read_text().splitlines()) == 3
