import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT, glos

from glos_training.landmarks.front_view import places


def test_gloss_prints_a_line_a_sentence(tmp_path):
    (tmp_path / "script.txt").write_bytes("\ufeffMy name is Zoë.\r\n\r\nI need a\r\nvehicle!".encode())
    result = glos("gloss", "--input", tmp_path / "script.txt")
    assert result.stdout == "MY NAME fs-ZOE\nME NEED CAR\n"
    assert "vehicle" in result.stderr


def test_any_text_is_printed_to_a_pipe_as_utf8(tmp_path):
    """Windows gives a pipe a code page that has no Ł."""
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "utf-8"}
    assert "Wrote żółw.npz" in glos("generate", "Hello", "-o", "żółw.npz", **options).stderr
    # The bundled model's glosses are all ASCII, so the program is given one more line to print.
    script = "import atexit; atexit.register(print, 'ŻÓŁW'); import glos_core.__main__"
    result = subprocess.run([sys.executable, "-c", script, "--version"], capture_output=True, **options)
    assert result.stdout.endswith("\nŻÓŁW\n"), result.stderr


def test_npz_and_timeline(tmp_path, generator):
    result = glos(
        "generate",
        "HELLO fs-ANA",
        "--glosses",
        "--fps",
        60,
        "--seed",
        2,
        "-o",
        "a.npz",
        "--timeline",
        "a.json",
        cwd=tmp_path,
    )
    assert result.returncode == 0, result.stderr
    stored, timeline = np.load(tmp_path / "a.npz"), json.loads((tmp_path / "a.json").read_text())
    motion = generator.generate("HELLO fs-ANA", glosses=True, fps=60, seed=2)
    np.testing.assert_allclose(stored["poses"], motion.rotations.reshape(-1, 165), atol=1e-5)
    assert stored["mocap_frame_rate"] == timeline["fps"] == 60
    assert stored["trans"].shape == (timeline["frames"], 3)
    assert [sign["gloss"] for sign in timeline["signs"]] == ["HELLO", "fs-ANA"]


def test_fbx_holds_the_motion_and_assimp_reads_it(tmp_path, generator):
    import bpy

    path = tmp_path / "it's $(a) file.fbx"
    result = glos("generate", "Is this your book?", "-o", path, "--fps", 25)
    assert result.returncode == 0, result.stderr
    motion = generator.generate("Is this your book?", fps=25)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    rig, body = bpy.data.objects["Signer"], bpy.data.objects["Signer Body"]
    assert (bpy.context.scene.render.fps, len(bpy.data.objects), len(rig.data.bones)) == (25, 2, 55)
    wanted = places(motion, generator.info.skeleton, rig.data.bones.keys())[..., [0, 2, 1]] * [1, -1, 1]
    for frame in range(len(motion)):
        bpy.context.scene.frame_set(frame)
        assert np.abs([rig.matrix_world @ bone.head for bone in rig.pose.bones] - wanted[frame]).max() < 0.001
        assert body.data.shape_keys.key_blocks["browInnerUp"].value == pytest.approx(
            motion.face["browInnerUp"][frame], abs=0.01
        )

    if not shutil.which("assimp"):
        pytest.skip("assimp is not installed")
    report = subprocess.run(["assimp", "info", path, "--raw"], capture_output=True, text=True, check=True).stdout
    assert "right_index3" in report
    assert [line.split()[-1] for line in report.splitlines() if line.startswith("Animations:")] == ["1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([""], "type a sentence"),
        (["你好"], "cannot sign or spell '你好'"),
        (["hi", "--model", "nowhere"], "no model in nowhere"),
        (["hi", "--speed", "0"], "speed must be"),
        (["hi", "--timeline", "nowhere/a.json"], "does not exist"),
        (["hi", "--timeline", "/proc/a.json"], "Cannot write"),
        (["hi", "--model", "m" * 300], "too long"),
        (["hi", "--timeline", "kept.fbx"], "name of its own"),
        (["hi", "--rig", "kept.fbx"], "rig's own file"),
        (["hi", "--rig", "none.glb"], "no none.glb"),
        (["hi", "--captions"], "option of .mp4"),
        (["hi", "-o", "kept.mp3"], "one of .fbx, .glb"),
    ],
)
def test_a_fault_is_one_line_and_harms_no_file(tmp_path, arguments, message):
    (tmp_path / "kept.fbx").write_text("earlier work")
    result = glos("generate", "-o", "kept.fbx", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier work"]


def test_a_blender_that_fails_harms_no_file(tmp_path):
    (tmp_path / "kept.mp4").write_text("earlier work")
    arguments = ["hi", "-o", "kept.mp4", "--renderer", "workbench"]
    result = glos("generate", *arguments, cwd=tmp_path, env=os.environ | {"GLOS_BLENDER": "false"})
    assert "Blender could not write" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier work"]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_the_wheel_built_from_git_works_outside_the_checkout(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "--no-build-isolation", f"git+{ROOT.as_uri()}"], cwd=tmp_path, check=True
    )
    subprocess.run(
        [*pip, "install", "--no-deps", "--target", "site", *tmp_path.glob("*.whl")], cwd=tmp_path, check=True
    )
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}, "check": True}
    where = "import glos_core, glos_training; print(glos_core.__file__, glos_training.__file__)"
    assert (
        subprocess.run([sys.executable, "-c", where], capture_output=True, text=True, **options).stdout.count(
            str(tmp_path)
        )
        == 2
    )
    (tmp_path / "site" / "torch.py").write_text("raise SystemExit('the light runtime must not import PyTorch')")
    subprocess.run([tmp_path / "site/bin/glos", "generate", "Hello", "--model=free", "-o", "hello.fbx"], **options)
    assert (tmp_path / "hello.fbx").stat().st_size > 500_000
