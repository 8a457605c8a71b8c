"""Motion capture as input: known signing, played by a woman of another build, comes back as the signer's."""

import json
from dataclasses import replace

import bpy
import numpy as np
import pytest
from conftest import write_index
from test_rigs import registered  # noqa: F401  (a fixture)

from glos_blender.actions import play
from glos_blender.addons import enabled_addon
from glos_blender.export.export import export
from glos_blender.keyframes import key_motion
from glos_blender.rigs.humanoid import Humanoid
from glos_core.export.delivery import Delivery
from glos_core.motion.skeleton import JOINT, SIDES, signer_skeleton
from glos_core.retargeting.body import HANDS, TIPS, rotvecs_to_world, signer_body
from glos_core.retargeting.retarget import left_handed
from glos_training.importers.entry import Entry
from glos_training.importers.index import read_index, read_named_takes
from glos_training.importers.mocap import NO_BLENDER, retargeting_mocap
from glos_training.importers.smplx_motion import Conventions
from glos_training.landmarks.front_view import places
from glos_training.preparing.clips import whole_motion
from glos_training.preparing.prepare import Options, prepare
from tools.sample_rigs import WOMAN, Figure

FPS = 25  # which is neither Blender's default nor a corpus's
WRISTS = [f"{side}_wrist" for side in SIDES]
USABLE = ("take.fbx", "take.glb", "take.bvh", "loose-thumbs.fbx", "unnamed.bvh")
UNUSABLE = {
    "cut.fbx": "cannot open",
    "cut.glb": "cut short",
    "cut.bvh": "cut short",
    "empty.bvh": "not a BVH file",
    "absent.fbx": "No such file",
    "cube.glb": "no armature",
    "still.fbx": "no animation",
    "two-takes.fbx": "2 animations",
    "armless.bvh": "no finger bones",
}


@pytest.fixture(scope="module")
def motion(generator):
    """A sign in depth, one on the face, and one of two hands that touch, with brows and a jaw."""
    signing = generator.generate("GIVE MOTHER NAME", glosses=True, fps=FPS, face=False)
    swell = np.sin(np.linspace(0, np.pi, len(signing)), dtype=np.float32)
    rotations = signing.rotations.copy()
    rotations[:, JOINT["jaw"]] = 0.2 * swell[:, None] * [1, 0, 0]
    return replace(signing, rotations=rotations, face={"browInnerUp": swell})


def export_bvh(rig, path, frames):
    bpy.context.view_layer.objects.active = rig
    with enabled_addon("io_anim_bvh"):
        bpy.ops.export_anim.bvh(filepath=str(path), frame_start=1, frame_end=frames, root_transform_only=True)


def export_skeleton(path, **options):
    with enabled_addon("io_scene_fbx"):
        bpy.ops.export_scene.fbx(filepath=str(path), object_types={"ARMATURE"}, bake_anim_simplify_factor=0, **options)


def export_with_loose_thumbs(rig, path):
    """Write a skeleton whose thumbs hang from its forearms, and follow its hands by their keys alone."""
    loose = rig.copy()
    loose.data = rig.data.copy()
    loose.animation_data_clear()
    bpy.context.collection.objects.link(loose)
    bpy.ops.object.select_all(action="DESELECT")
    loose.select_set(True)
    bpy.context.view_layer.objects.active = loose
    bpy.ops.object.mode_set(mode="EDIT")
    bones = loose.data.edit_bones
    for side in ("Left", "Right"):
        bones[f"mixamorig:{side}HandThumb1"].parent = bones[f"mixamorig:{side}ForeArm"]
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in loose.pose.bones:
        constraint = bone.constraints.new("COPY_TRANSFORMS")
        constraint.target, constraint.subtarget = rig, bone.name
    export_skeleton(path, use_selection=True, bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, motion, performances):
    folder, figure = tmp_path_factory.mktemp("mocap"), Figure(WOMAN, "mixamo")
    figure.skin(rig := figure.armature())
    scene, humanoid = bpy.context.scene, Humanoid(rig)
    scene.render.fps = FPS
    export_skeleton(folder / "still.fbx", bake_anim=False)
    action = key_motion(scene, humanoid, motion, "Take")
    for suffix in (".fbx", ".glb"):
        export(bpy.context, rig, folder / f"take{suffix}", Delivery())
    export_bvh(rig, folder / "take.bvh", len(motion))
    left_handed_sign = left_handed(performances["MOTHER"].retimed(FPS))
    second_action = key_motion(scene, humanoid, left_handed_sign, "Second")
    export_bvh(rig, folder / "mother.bvh", len(left_handed_sign))
    export_skeleton(folder / "two-takes.fbx", bake_anim_step=8)
    bpy.data.actions.remove(second_action)
    play(action, rig)
    scene.frame_end = len(motion)
    export_with_loose_thumbs(rig, folder / "loose-thumbs.fbx")

    text = (folder / "take.bvh").read_text()
    (folder / "unnamed.bvh").write_text(text.replace("mixamorig:Head", "Left_Kopf").replace("mixamorig:Neck", "L_Hals"))
    (folder / "mapping.json").write_text(
        json.dumps({"format": "glos-mapping", "version": 1, "bones": {"head": "Left_Kopf", "neck": "L_Hals"}})
    )
    (folder / "cut.bvh").write_text("\n".join(text.splitlines()[:-5]))
    (folder / "empty.bvh").touch()
    (folder / "armless.bvh").write_text(
        "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xrotation Yrotation Zrotation\n"
        "End Site\n{\nOFFSET 0 1 0\n}\n}\nMOTION\nFrames: 2\nFrame Time: 0.04\n0 0 0\n0 9 0\n"
    )
    for suffix in (".fbx", ".glb"):
        (folder / f"cut{suffix}").write_bytes((folder / f"take{suffix}").read_bytes()[:50_000])
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.export_scene.gltf(filepath=str(folder / "cube.glb"))
    return folder


@pytest.fixture(scope="module")
def outcomes(folder):
    """Each file's whole motion, or its reason. The bad files come first, and must not harm the others."""
    entries = [Entry(name, name, folder / name, ("SIGN",)) for name in (*UNUSABLE, *USABLE)]
    with retargeting_mocap(entries, folder / "mapping.json") as entries:
        return {entry.name: entry.mocap_fault or whole_motion(entry, Conventions(30)) for entry in entries}


def nearest_gaps(motion):
    """Return the least distance between the hands' joints in each frame, (frames,)."""
    left, right = signer_body().posed(rotvecs_to_world(motion.rotations))[HANDS]
    return np.linalg.norm(left[:, None] - right, axis=-1).min((0, 1))


@pytest.mark.parametrize("name", USABLE)
def test_wrists_fingers_and_contact_come_back(outcomes, motion, name):
    imported = outcomes[name]
    assert (imported.fps, len(imported)) == (FPS, len(motion))
    signing = slice(motion.signs[0].start, motion.signs[-1].end)
    wrists, true_wrists = (places(take, signer_skeleton(), WRISTS)[signing] for take in (imported, motion))
    assert np.ptp(true_wrists[:, 1, 2]) > 0.1
    tips, true_tips = (
        places(take, signer_skeleton(), TIPS)[signing].reshape(-1, 2, 5, 3) for take in (imported, motion)
    )
    tip_errors = np.linalg.norm((tips - wrists[:, :, None]) - (true_tips - true_wrists[:, :, None]), axis=-1)
    gaps, true_gaps = nearest_gaps(imported), nearest_gaps(motion)
    assert np.linalg.norm(wrists - true_wrists, axis=-1)[:, 1].mean() < 0.02
    assert np.abs(wrists - true_wrists)[..., 2].mean() < 0.012
    assert tip_errors.max() < 0.01
    assert np.abs(gaps - true_gaps)[true_gaps < 0.03].max() < 0.005


@pytest.mark.parametrize("name", ["take.fbx", "take.glb"])
def test_the_face_comes_back(outcomes, motion, name):
    imported = outcomes[name]
    assert np.allclose(imported.face["browInnerUp"], motion.face["browInnerUp"], atol=0.01)
    assert np.allclose(imported.rotations[:, JOINT["jaw"]], motion.rotations[:, JOINT["jaw"]], atol=0.01)


@pytest.mark.parametrize("name", UNUSABLE)
def test_an_unusable_file_gets_its_reason(outcomes, name):
    assert UNUSABLE[name] in outcomes[name] and "\n" not in outcomes[name]


def test_a_take_is_cut_and_mirrored_and_keeps_its_face(folder, tmp_path):
    write_index(folder, [("mother.bvh", "MOTHER"), ("take.glb", "GIVE MOTHER NAME"), ("cut.bvh", "CUT")])
    mother, sentence, cut = read_index(folder)
    entries = [mother, replace(sentence, spans=((0, 9), (9, 18), (18, 27))), cut]
    corpus = prepare(entries, tmp_path / "corpus", Options(hands="relaxed"))
    take, sentence = corpus.clips
    assert take.mirrored and take.frames <= 26
    thumb, mouth = places(take.motion, signer_skeleton(), ["right_thumb_tip", "right_mouth"]).swapaxes(0, 1)
    assert np.linalg.norm(thumb - mouth, axis=1).min() < 0.08
    assert sentence.motion.face["browInnerUp"].max() > 0.95
    assert list(corpus.skipped) == [cut.place]


def test_takes_to_teach_are_named_by_their_files(tmp_path):
    for name in ("thank_you.FBX", "thank_you_2.bvh", "zebra.glb", "notes.txt"):
        (tmp_path / name).touch()
    assert [entry.glosses for entry in read_named_takes(tmp_path)] == [("THANK-YOU",), ("THANK-YOU",), ("ZEBRA",)]


def test_without_blender_only_the_motion_capture_is_skipped(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("GLOS_BLENDER", str(tmp_path / "blender"))
    entries = [Entry(name, name, folder / name, ("SIGN",)) for name in ("take.fbx", "take.pose")]
    with retargeting_mocap(entries) as entries:
        assert [entry.mocap_fault for entry in entries] == [NO_BLENDER, ""]
