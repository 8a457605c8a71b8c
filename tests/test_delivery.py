"""Each format is read back by a reader that is not ours."""

import json
import shutil
import subprocess
from functools import partial

import av
import numpy as np
import pytest
import webvtt
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from pose_format import Pose
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from glos_core import Motion, Sign, save
from glos_training.importers.smplx_motion import Conventions, read_smplx_motion
from glos_training.kinematics import HAND_POINTS
from glos_training.landmarks.front_view import places

VALIDATOR = ROOT / "build" / "node_modules" / "gltf-validator"
needs_assimp = pytest.mark.skipif(not shutil.which("assimp"), reason="assimp is not installed")


@pytest.fixture(scope="module")
def motion(generator):
    return generator.generate("Are you deaf?")


def through_assimp(path):
    subprocess.run(["assimp", "export", path, path.with_suffix(".json"), "-fassjson"], check=True, capture_output=True)
    return json.loads(path.with_suffix(".json").read_text())


def joint_at(scene, name, frame):
    """In the file's own axes and units, as an engine that ignored the root's transform would place it."""
    channels = {channel["name"]: channel for channel in scene["animations"][0]["channels"]}

    def find(node, matrix):
        local = np.reshape(node["transformation"], (4, 4)).astype(float)
        if channel := channels.get(node["name"]):
            place, (w, *xyz) = (
                channel[key][min(frame, len(channel[key]) - 1)][1] for key in ("positionkeys", "rotationkeys")
            )
            local[:3, :3], local[:3, 3] = Rotation.from_quat([*xyz, w]).as_matrix(), place
        found = [find(child, matrix @ local) for child in node.get("children", ())]
        return (
            (matrix @ local)[:3, 3] if node["name"] == name else next((hit for hit in found if hit is not None), None)
        )

    (root,) = (
        node
        for node in scene["rootnode"]["children"]
        if any(child["name"] == "pelvis" for child in node.get("children", ()))
    )
    np.testing.assert_allclose(np.reshape(root["transformation"], (4, 4)), np.eye(4), atol=1e-4)
    return find(root, np.eye(4))


@needs_assimp
@pytest.mark.parametrize(
    ("engine", "axes"), [("unity", np.eye(3)), ("unreal", 100 * np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]))]
)
def test_an_engines_fbx_has_its_units_and_axes_on_a_plain_root(tmp_path, generator, motion, engine, axes):
    save(motion, tmp_path / "a.fbx", engine=engine)
    scene = through_assimp(tmp_path / "a.fbx")
    wanted = places(motion, generator.info.skeleton, ["right_index3"])[25, 0]
    np.testing.assert_allclose(np.linalg.solve(axes, joint_at(scene, "right_index3", 25)), wanted, atol=1e-3)
    height = np.ptp(
        np.concatenate([np.reshape(mesh["vertices"], (-1, 3)) for mesh in scene["meshes"]]) @ np.linalg.inv(axes).T,
        axis=0,
    )[1]
    assert height == pytest.approx(1.73, abs=0.05)
    assert "_end" not in json.dumps(scene["rootnode"])


@needs_assimp
def test_animation_only_keeps_the_face_curves_unless_they_are_declined(tmp_path, motion):
    import bpy

    save(motion, tmp_path / "face.fbx", animation_only=True)
    save(motion, tmp_path / "bones.fbx", animation_only=True, face_curves=False)
    assert b"PolygonVertexIndex" in (tmp_path / "face.fbx").read_bytes()
    assert b"PolygonVertexIndex" not in (tmp_path / "bones.fbx").read_bytes()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "face.fbx"), anim_offset=0)
    bpy.context.scene.frame_set(25)
    mesh = bpy.data.objects["Signer Body"].data
    assert len(mesh.vertices) == 3
    assert mesh.shape_keys.key_blocks["browInnerUp"].value == pytest.approx(motion.face["browInnerUp"][25], abs=0.01)


@pytest.mark.skipif(not (VALIDATOR.exists() and shutil.which("node")), reason="needs Node.js and Khronos's validator")
@pytest.mark.parametrize("rig", [None, "rigify.blend", "mixamo.fbx"])
def test_glb_passes_the_khronos_validator_with_its_morph_animation(tmp_path, motion, rigs, rig):
    save(motion, tmp_path / "a.GLB", rig=rig and rigs / rig)
    script = "require(process.argv[1]).validateBytes(fs.readFileSync(process.argv[2]))"
    script += ".then(report => console.log(JSON.stringify(report)))"
    report = json.loads(
        subprocess.run(["node", "-e", script, VALIDATOR, tmp_path / "a.GLB"], capture_output=True).stdout
    )
    assert (report["issues"]["numErrors"], report["info"]["animationCount"]) == (0, 1), report["issues"]
    data = (tmp_path / "a.GLB").read_bytes()
    content = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    (animation,) = content["animations"]
    assert {"weights", "rotation"} <= {channel["target"]["path"] for channel in animation["channels"]}
    seconds = max(content["accessors"][sampler["input"]]["max"][0] for sampler in animation["samplers"])
    assert seconds == pytest.approx((len(motion) - 1) / 30)


@pytest.mark.parametrize("rig", [None, "unreal.blend", "vroid.vrm"])
def test_glb_and_fbx_move_the_skin_alike(tmp_path, motion, rigs, rig):
    import bpy

    corners = []
    for name, load in (
        ("a.glb", bpy.ops.import_scene.gltf),
        ("a.fbx", partial(bpy.ops.import_scene.fbx, anim_offset=0)),
    ):
        save(motion, tmp_path / name, rig=rig and rigs / rig)
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.context.scene.render.fps = 30
        load(filepath=str(tmp_path / name))
        bpy.context.scene.frame_set(25)
        (skinned,) = (candidate for candidate in bpy.data.objects if candidate.find_armature())
        mesh = skinned.evaluated_get(bpy.context.evaluated_depsgraph_get())
        corners.append(np.array([mesh.matrix_world @ vertex.co for vertex in mesh.data.vertices]))
    # A GLB keeps four weights a vertex, which moves a few.
    assert np.percentile(KDTree(corners[0]).query(corners[1])[0], 95) < 0.001


def test_the_preview_shows_a_moving_signer_and_its_captions(tmp_path, generator):
    motion = generator.generate("father", fps=8)
    save(motion, tmp_path / "#1.mp4", captions=True, size="320x320")
    with av.open(tmp_path / "#1.mp4") as video:
        frames = np.array([frame.to_ndarray(format="gray") for frame in video.decode(video=0)], float)
        assert (len(frames), video.streams.video[0].average_rate) == (len(motion), 8)
    change = np.abs(frames[motion.signs[0].start + 1] - frames[0]) > 30
    assert change[20:130, 80:160].mean() > 0.05  # the raised hand
    assert change[290:310, 130:190].mean() > 0.3  # the caption
    assert not change[:, -30:].any()


def test_pose_holds_what_a_camera_would_see(tmp_path, generator, motion):
    save(motion, tmp_path / "a.pose")
    pose = Pose.read((tmp_path / "a.pose").read_bytes())
    seen = np.asarray(pose.get_components(["LEFT_HAND_LANDMARKS", "RIGHT_HAND_LANDMARKS"]).body.data)[:, 0, :, :2]
    wanted = places(motion, generator.info.skeleton, HAND_POINTS)[..., :2] * [1, -1] * 512 / 1.25
    assert (pose.body.fps, pose.header.get_point_index("POSE_LANDMARKS", "RIGHT_WRIST")) == (30, 16)
    assert np.ptp(seen - wanted, axis=(0, 1)).max() < 0.01
    assert 0 < seen.min() < seen.max() < 512


def test_npz_has_what_the_smplx_add_on_asks_for(tmp_path, motion):
    assert not save(motion, tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as stored:
        assert (str(stored["gender"]), int(stored["mocap_frame_rate"]), stored["betas"].shape) == ("neutral", 30, (10,))
        assert [stored[key].shape for key in ("poses", "trans", "expressions")] == [
            (len(motion), n) for n in (165, 3, 10)
        ]
    assert "target frame rate" in save(motion.retimed(24), tmp_path / "a.npz")[0]


@given(
    st.lists(st.text(st.characters(exclude_categories=("Z", "C")), min_size=1), min_size=1, max_size=4),
    st.floats(5, 240),
)
def test_motion_survives_each_light_format(tmp_path_factory, glosses, fps):
    import html

    folder = tmp_path_factory.getbasetemp()
    rotations = np.random.default_rng(len(glosses)).normal(0, 0.4, (2 * len(glosses), 55, 3)).astype("f4")
    motion = Motion(fps, rotations, {}, tuple(Sign(gloss, 2 * n, 2 * n + 2) for n, gloss in enumerate(glosses)))
    for suffix in (".vtt", ".npz", ".pose"):
        save(motion, folder / f"any{suffix}")
    assert [html.unescape(cue.text) for cue in webvtt.read(folder / "any.vtt")] == glosses
    np.testing.assert_allclose(
        read_smplx_motion(folder / "any.npz", Conventions(30)).rotations[:, 12:], rotations[:, 12:], atol=1e-5
    )
    assert Pose.read((folder / "any.pose").read_bytes()).body.data.shape[0] == len(motion)
