"""Exporting several actions, with GLOS's exporter and with Blender's. addon_scenarios.py runs these with its own."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np
from clicks import click, draw
from layer_scenarios import places, walker
from scenes import ADDON, clear, refusal, snapshot


def sign_a_table():
    Path("lines.csv").write_text("id,text\nask,Deaf?\nwho,Who?\nthanks,Thank you!\n")
    bpy.ops.glos.generate_script(filepath=str(Path("lines.csv").absolute()), clips=True)
    return bpy.context.object


def glb_animations(path):
    """Return each animation's name, what it moves, and its extras."""
    data = Path(path).read_bytes()
    content = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    return [
        (entry["name"], {channel["target"]["path"] for channel in entry["channels"]}, entry.get("extras"))
        for entry in content["animations"]
    ]


def arrangement(rig):
    animations = (rig.animation_data, rig.children[0].data.shape_keys.animation_data)
    return [(each.action, {(track.name, track.mute) for track in each.nla_tracks}) for each in animations]


def check_all_actions_are_exported_as_they_play_over_a_walk():
    rig, walk = walker()
    walk.name, names = "walk", ["left_knee", "right_index3"]
    wanted = {"walk": places(rig, names, [15])}
    sign_a_table()
    wanted["ask"] = places(rig, names, [15])
    before, path = (snapshot(), arrangement(rig)), str(Path("all.fbx").absolute())
    assert "cannot hold several takes" in refusal(bpy.ops.glos.export, filepath=f"{path}.npz", takes="ALL")
    bpy.ops.glos.export(filepath=path, takes="ALL", animation_only=True)
    assert (snapshot(), arrangement(rig)) == before
    np.testing.assert_allclose(places(rig, names, [15]), wanted["ask"], atol=1e-5)
    listed = json.loads(Path("all.glosses.json").read_bytes())["clips"]
    assert {name: [sign["gloss"] for sign in clip["signs"]] for name, clip in listed.items()} == {
        name: bpy.data.actions[name].glos.signs.keys() for name in ("ask", "who", "thanks", "walk")
    }
    clear()
    bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    rig = bpy.data.objects["Signer"]
    for name, joints in wanted.items():
        sys.modules[f"{ADDON}.actions"].assign(bpy.data.actions[f"Signer|{name}"], rig)
        np.testing.assert_allclose(places(rig, names, [15]), joints, atol=2e-4)


def check_chosen_actions_keep_their_faces_in_our_glb_and_in_blenders():
    rig, drawn = sign_a_table(), []

    def tick_another(operator):
        operator.takes = "CHOSEN"
        assert [choice.name for choice in operator.actions if choice.is_chosen] == ["ask"]
        operator.actions["who"].is_chosen = True
        drawn.extend(draw(operator, type(operator)))

    click(bpy.ops.glos.export, tick_another, filepath=str(Path("two").absolute()), format=".glb", animation_only=True)
    assert drawn.count("prop is_chosen") == 3
    assert [
        (name, moved, extras["glos"]["signs"][-1]["gloss"]) for name, moved, extras in glb_animations("two.glb")
    ] == [
        ("ask", {"rotation", "weights"}, "DEAF"),
        ("who", {"rotation", "weights"}, "WHO"),
    ]
    before = arrangement(rig)
    bpy.ops.export_scene.gltf(
        filepath=str(Path("blenders.glb").absolute()), export_morph_normal=False, export_frame_step=10
    )
    assert arrangement(rig) == before
    faces = [name for name, moved, _ in glb_animations("blenders.glb") if "weights" in moved]
    if bpy.app.version >= (4, 4):
        assert sorted(faces) == ["ask", "thanks", "who"] == sorted(name for name, *_ in glb_animations("blenders.glb"))
    else:  # each face is an action of its own, and so an animation of its own
        assert len(faces) == 3
