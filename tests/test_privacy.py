"""GLOS writes only in its own folders, and opens no connection unasked."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT, glos

# Prints the variable as it stands when ONNX Runtime is first looked for, and stops there.
WATCHING_THE_IMPORT = """
import os, sys
class Watcher:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
            os._exit(0)
sys.meta_path.insert(0, Watcher())
"""
ENTRY_POINTS = {
    "command line": "sys.argv[1:] = ['generate', 'Hi', '-o', 'a.npz']; import glos_core.__main__",
    "backend": "sys.argv[1:] = ['serve', '--port', '0', '--device', 'cpu']; import glos_core.__main__",
    "API": "from glos_core import Generator; Generator(device='cpu').generate('Hi')",
    "training": "import glos_training, onnxruntime",
    "benchmarks": "import benchmarks, onnxruntime",
    "tools": "import tools, onnxruntime",
}


def new_user(folder):
    """The environment of someone with an empty home and an empty temporary folder, both in `folder`."""
    for name in ("home", "temporary"):
        (folder / name).mkdir()
    kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH", "GLOS_BLENDER") if name in os.environ}
    return kept | {"HOME": str(folder / "home"), "TMPDIR": str(folder / "temporary")}


def contents(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*")}


@pytest.mark.parametrize("entry_point", ENTRY_POINTS)
def test_telemetry_is_off_before_onnx_runtime_is_imported(tmp_path, entry_point):
    result = subprocess.run(
        [sys.executable, "-c", WATCHING_THE_IMPORT + ENTRY_POINTS[entry_point]],
        cwd=tmp_path,
        env=new_user(tmp_path) | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert result.stdout == "1\n", result.stderr


@pytest.mark.parametrize("output", ["a.npz", "a.fbx"])
def test_generate_leaves_only_its_output(tmp_path, output):
    result = glos("generate", "Hello", "-o", output, cwd=tmp_path, env=new_user(tmp_path))
    assert result.returncode == 0, result.stderr
    assert contents(tmp_path) == {"home", "temporary", output}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' drivers keep their own shaders")
def test_a_video_leaves_only_shaders_in_our_cache(tmp_path):
    result = glos(
        "generate",
        "Hi",
        "--fps",
        5,
        "--speed",
        2,
        "--size",
        "64x64",
        "-o",
        "a.mp4",
        cwd=tmp_path,
        env=new_user(tmp_path),
    )
    assert result.returncode == 0, result.stderr
    shaders = Path("home/.cache/glos/shaders")
    others = {name for name in contents(tmp_path) if not Path(name).is_relative_to(shaders)}
    assert others == {"home", "home/.cache", "home/.cache/glos", "temporary", "a.mp4"}
    assert contents(tmp_path / shaders)
