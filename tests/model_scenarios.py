"""Scenarios of addon_scenarios.py about the choice of model."""

import io
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

import bpy
import numpy as np
from clicks import click, draw
from scenes import ADDON, curves, preferences, refusal

RECORDED, FREE = "GLOS ASL model", "GLOS free ASL model"


def panel_text():
    return " ".join(line.removeprefix("label ") for line in draw("GLOS_PT_main") if line.startswith("label "))


def take():
    return bpy.context.object.animation_data.action


def models_of(action):
    return [credit.model for credit in action.glos.provenance().credits]


def codecs_of(action):
    return {sign.tokens.partition(":")[0] for sign in action.glos.stored()[1]}


def warnings_of(operator, **options):
    with redirect_stdout(io.StringIO()) as printed:
        assert operator(**options) == {"FINISHED"}
    return " ".join(line for line in printed.getvalue().splitlines() if line.startswith("Warning"))


def check_a_take_keeps_the_model_that_signed_it():
    assert f"Takes are signed by {RECORDED}. Non-commercial" in panel_text()
    bpy.context.scene.glos.model = "free"
    assert click(bpy.ops.glos.generate, text="MOTHER LIKE BOOK", glosses=True)[0] == {"FINISHED"}
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("free.blend").absolute()))
    bpy.ops.wm.open_mainfile(filepath=str(Path("free.blend").absolute()))
    assert bpy.context.scene.glos.model == "free"
    assert f"Signed by {FREE}. Free for any use" in panel_text()
    assert "New takes" not in panel_text()

    bpy.context.scene.glos.model, free_codec = "recorded", codecs_of(take())
    assert f"New takes are signed by {RECORDED}" in panel_text()
    preferences().model = "/no/such/model"
    take().glos.signs[1].name = "WANT"
    assert not warnings_of(bpy.ops.glos.apply)
    assert (models_of(take()), codecs_of(take())) == ([FREE], free_codec)
    for name in ("free.csv", "free.html"):
        assert not warnings_of(bpy.ops.glos.export, filepath=name)
        text = Path(name).read_text(encoding="utf-8")
        assert f"Signed by {FREE}." in text
        assert RECORDED not in text

    preferences().model = ""
    assert f"now signed by {RECORDED}. Non-commercial" in warnings_of(bpy.ops.glos.sign_plan)
    assert models_of(take()) == [RECORDED]
    assert codecs_of(take()) != free_codec
    assert f"motion from {RECORDED}" in warnings_of(bpy.ops.glos.export, filepath="both.glb", takes="ALL")


def check_the_panel_offers_to_move_a_take_to_the_chosen_model():
    def is_offered():
        return "operator glos.sign_plan" in draw("GLOS_PT_main")

    bpy.ops.glos.generate(text="BOOK", glosses=True)
    assert not is_offered()
    bpy.context.scene.glos.model, earlier = "free", take().name
    assert is_offered()
    curves(take())[0].keyframe_points[0].co.y = 0.25
    assert click(bpy.ops.glos.sign_plan)[0] == {"FINISHED"}
    assert (models_of(take()), is_offered()) == ([FREE], False)
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("moved.blend").absolute()))
    bpy.ops.wm.open_mainfile(filepath=str(Path("moved.blend").absolute()))
    assert curves(bpy.data.actions[earlier])[0].keyframe_points[0].co.y == 0.25

    bpy.context.scene.glos.model, animation = "recorded", bpy.context.object.animation_data
    animation.nla_tracks.new().strips.new("Take", 1, take())
    animation.action = None
    assert "New takes" in panel_text()
    assert not is_offered()


def check_a_sign_saved_from_a_recorded_take_brings_its_terms():
    bpy.ops.glos.generate(text="BOOK", glosses=True)
    take().glos.chosen = 0
    bpy.ops.glos.save_sign(gloss="NOVELLA", folder=str(Path("borrowed").absolute()))
    assert json.loads(Path("borrowed/novella.sign.json").read_text())["made_from"][0]["model"] == RECORDED
    bpy.ops.glos.generate(text="MOTHER LIKE HOUSE", glosses=True, model="free")
    take().glos.signs[2].name = "NOVELLA"
    assert f"NOVELLA, saved from {RECORDED}. Non-commercial" in warnings_of(bpy.ops.glos.apply)
    assert models_of(take()) == [FREE, RECORDED]
    assert f"Some motion is from {RECORDED}. Non-commercial" in panel_text()


def check_a_recorded_take_that_plays_beside_a_free_one_is_named():
    bpy.ops.glos.generate(text="BOOK", glosses=True)
    bpy.context.scene.frame_set(200)
    bpy.ops.glos.generate(text="HOUSE", glosses=True, model="free", at_playhead=True)
    assert models_of(take()) == [FREE]
    assert f"Some motion is from {RECORDED}. Non-commercial" in panel_text()
    assert f"motion from {RECORDED}" in warnings_of(bpy.ops.glos.export, filepath="both.npz")
    assert RECORDED in str(np.load("both.npz")["glos_provenance"])
    bpy.context.object.animation_data.action = None
    assert f"Signed by {RECORDED}. Non-commercial" in panel_text()


def check_a_take_that_names_no_model_moves_to_the_free_one():
    bpy.ops.glos.generate(text="BOOK#3", glosses=True)
    take().glos.signed_by = ""  # as in version 0.1.0
    assert "look at BOOK#3 again" in warnings_of(bpy.ops.glos.sign_plan, model="free")
    assert models_of(take()) == [FREE]


def check_a_remote_backend_signs_a_free_take_only_with_the_free_model():
    def use_as_remote(local, choice):
        running = local.client(preferences().serve_command(choice))
        preferences().address, preferences().token = running.address, running.token

    backends = sys.modules[f"{ADDON}.backend"]
    use_as_remote(backends.LOCAL_FREE, "free")
    bpy.ops.glos.generate(text="MOTHER LIKE BOOK", glosses=True)
    assert models_of(take()) == [FREE]
    use_as_remote(backends.LOCAL, "recorded")
    take().glos.signs[1].name = "WANT"
    assert "needs the free model" in refusal(bpy.ops.glos.apply)
    assert "needs the free model" in refusal(bpy.ops.glos.generate, text="hello", model="free")
    assert "no other variants" in warnings_of(bpy.ops.glos.export, filepath="remote.html")

    bpy.ops.glos.generate(text="MOTHER LIKE BOOK", glosses=True)
    use_as_remote(backends.LOCAL_FREE, "free")
    take().glos.signs[1].name = "WANT"
    assert "Another model than this take's" in warnings_of(bpy.ops.glos.apply)
    assert models_of(take()) == [RECORDED, FREE]
