"""The review page, previews and the dictionary in Blender. addon_scenarios.py runs these with its own."""

import io
import json
import re
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np
from clicks import ESCAPE, TIMER, Proxy, WindowManager, click, draw, is_shown, window_context
from scenes import ADDON, RIGS, curves, refusal, snapshot


def page_data(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text(encoding="utf-8"))[1])


def held_pose(rig):
    bpy.context.view_layer.update()
    return np.array([bone.matrix for bone in rig.pose.bones])


def check_a_review_is_read_back_and_exported_again():
    folder = Path(tempfile.mkdtemp(dir=".")).absolute()
    review = {
        "version": 2,
        "review": {"version": 1},
        "cues": [{"text": "Hello.", "start": 1, "end": 2}, {"text": "My book.", "start": 3, "end": 5}],
        "sentences": [
            {"text": "Hello.", "status": "approved"},
            {"text": "My book.", "status": "needs-work", "notes": "Whose?", "retyped": "YOUR BOOK"},
        ],
        "signs": [
            {"gloss": "HELLO", "cue": 0, "sentence": 0, "ends_sentence": True},
            {"gloss": "MY", "cue": 1, "sentence": 1},
            {"gloss": "BOOK", "cue": 1, "sentence": 1, "comment": "Smaller", "ends_sentence": True},
        ],
    }
    (folder / "review.json").write_text(json.dumps(review))
    with redirect_stdout(io.StringIO()) as printed:
        bpy.ops.glos.generate_script(filepath=str(folder / "review.json"))
    reports = printed.getvalue().splitlines()
    assert [line for line in reports if "Approved" in line] == ["Info: Approved in review: 1 of 2 sentences."]
    assert reports[-1].startswith("Warning: 2 things need a look"), reports
    assert {"label 1 of 2 sentences approved", "label Whose?", "label Smaller"} <= set(draw("GLOS_PT_review"))

    before = snapshot()
    assert bpy.ops.glos.export(filepath=str(folder / "again.html")) == {"FINISHED"}
    assert snapshot() == before
    assert "Signed by GLOS ASL model. Non-commercial" in (folder / "again.html").read_text(encoding="utf-8")
    data = page_data(folder / "again.html")
    assert [(cue["start"], cue["end"]) for cue in data["timeline"]["cues"]] == [(1, 2), (3, 5)]
    first, second = data["sentences"]
    assert (first["record"]["status"], second["record"]["notes"]) == ("approved", "Whose?")
    your, book = (word["signs"][0] for word in second["words"])
    assert (your["typed"], book["spec"]["comment"]) == ("YOUR", "Smaller")
    assert abs(your["frames"][0] / data["footage"]["fps"] - 3) < 0.3
    assert any(word["choices"] for word in (*first["words"], *second["words"]))


def check_a_comment_and_a_choice_outlast_edits():
    book = {
        "gloss": "BOOK",
        "words": "book",
        "other_senses": ["MAKE RESERVATION"],
        "comment": "Smaller",
        "chosen": True,
    }
    (path := Path("commented.json").absolute()).write_text(json.dumps({"version": 2, "signs": [{"gloss": "MY"}, book]}))
    bpy.ops.glos.generate_script(filepath=str(path))
    signing = bpy.context.object.animation_data.action.glos

    def applied():
        bpy.ops.glos.apply()
        return [(sign.gloss, sign.comment, sign.chosen) for sign in signing.as_keyed()[1:]]

    signing.signs[1].length = 1.5
    signing.glosses = "MY BOOK#2"
    assert (applied(), signing.as_keyed()[1].length) == ([("BOOK", "Smaller", True)], 1.5)
    bpy.ops.glos.choose_sense(index=1, sense="MAKE RESERVATION")
    assert applied() == [("MAKE", None, True), ("RESERVATION", "Smaller", True)]
    signing.signs[1].name = "HELLO"
    signing.glosses = "MY HELLO HOUSE"
    assert applied() == [("HELLO", None, False), ("HOUSE", "Smaller", False)]


def check_a_page_is_signed_while_blender_goes_on():
    bpy.ops.glos.generate(text="My mother runs a restaurant.")
    kind = bpy.types.Operator.bl_rna_get_subclass_py("GLOS_OT_export")
    (path := Path("waited.html").absolute()).write_text("earlier")
    drawn, execute = [], kind.execute

    def export(first_event):
        def as_from_the_file_browser(operator, _):
            running = Proxy(operator, kind, options=SimpleNamespace(is_invoke=True))
            context = window_context(WindowManager())
            assert execute(running, context) == {"RUNNING_MODAL"}
            drawn.extend(draw("GLOS_PT_main"))
            result = running.modal(context, first_event)
            running.job._thread.join()
            return running.modal(context, TIMER) if result == {"PASS_THROUGH"} else result

        kind.execute = as_from_the_file_browser
        try:
            return bpy.ops.glos.export(filepath=str(path))
        finally:
            kind.execute = execute

    assert (export(ESCAPE), path.read_text()) == ({"CANCELLED"}, "earlier")
    assert "operator glos.cancel" in drawn
    assert export(TIMER) == {"FINISHED"}
    assert any(word["choices"] for word in page_data(path)["sentences"][0]["words"])


def check_a_preview_moves_the_rig_and_leaves_nothing():
    assert "no character" in refusal(bpy.ops.glos.preview_sign, glosses="HELLO")
    bpy.ops.glos.generate(text="BOOK", glosses=True)
    rig, preview = bpy.context.object, sys.modules[f"{ADDON}.reviewing.preview"]
    signing = rig.animation_data.action.glos
    assert not is_shown("GLOS_PT_review")
    signing.chosen = 0
    signing.signs[0].name = "FATHER"
    assert "operator glos.preview_sign" in draw("GLOS_PT_signs")
    rig.pose.bones["left_elbow"].rotation_quaternion = (0.8, 0.6, 0, 0)  # posed, and not keyed
    before = snapshot(), [len(curve.keyframe_points) for curve in curves(rig.animation_data.action)]
    pose = held_pose(rig)

    def show_middle():
        assert preview.tick()
        preview.Preview.current.started = (
            time.monotonic() - preview.Preview.current.frames / 2 / preview.Preview.current.fps
        )
        assert preview.tick()
        bpy.context.view_layer.update()
        assert rig.pose.bones["right_wrist"].head.z > rig.data.bones["spine3"].head_local.z + 0.1  # at the forehead

    assert click(bpy.ops.glos.preview_sign)[0] == {"FINISHED"}
    show_middle()
    assert "label Previewing FATHER" in draw("GLOS_PT_signs")
    preview.Preview.current.started -= 60
    assert preview.tick() is None
    assert np.allclose(held_pose(rig), pose, atol=1e-6)

    bpy.ops.glos.preview_sign(glosses="FATHER")
    show_middle()
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("previewed.blend").absolute()), copy=True)
    assert preview.Preview.current is None
    assert np.allclose(held_pose(rig), pose, atol=1e-6)
    assert (snapshot(), [len(curve.keyframe_points) for curve in curves(rig.animation_data.action)]) == before
    assert (signing.pending, signing.signs[0].keyed) == (True, "BOOK")
    assert "no variant 99" in refusal(bpy.ops.glos.preview_sign, variant=99)


def check_rigify_is_previewed_and_two_of_its_takes_share_a_page():
    bpy.ops.wm.open_mainfile(filepath=str(RIGS / "rigify.blend"))
    rig, preview = bpy.data.objects["rig"], sys.modules[f"{ADDON}.reviewing.preview"]
    pose = held_pose(rig)
    bpy.ops.glos.preview_sign(glosses="FATHER")
    preview.tick()
    preview.Preview.current.show(preview.Preview.current.frames // 2)
    bpy.context.view_layer.update()
    assert rig.pose.bones["DEF-hand.R"].head.z > rig.data.bones["DEF-upper_arm.R"].head_local.z - 0.1
    preview.stop()
    assert np.allclose(held_pose(rig), pose, atol=1e-5)

    bpy.ops.glos.generate(text="Hello.")
    bpy.context.scene.frame_set(61)
    bpy.ops.glos.generate(text="My book.", at_playhead=True)
    bpy.ops.glos.export(filepath=str(path := Path("takes.html").absolute()))
    first, second = page_data(path)["sentences"]
    assert (first["record"]["text"], second["record"]["text"]) == ("Hello.", "My book.")
    keyed = rig.animation_data.action.glos.signs[0]
    assert second["words"][0]["signs"][0]["frames"][0] == keyed.start - bpy.context.scene.frame_start


def check_the_dictionary_finds_signs_by_meaning():
    backend = sys.modules[f"{ADDON}.backend"]
    backend.VOCABULARY._fetch(sys.modules[f"{ADDON}.preferences"].chosen_backend(bpy.context, "recorded"))
    bpy.context.scene.glos.look_up = "automobiles"
    drawn = draw("GLOS_PT_dictionary")
    assert "operator glos.preview_sign" in drawn
    assert any(line.startswith("label a car") for line in drawn), drawn
    bpy.context.scene.glos.look_up = "zzyzx"
    assert "label No sign means that." in draw("GLOS_PT_dictionary")
