"""Installs the built zip into each real Blender in GLOS_TEST_BLENDERS, and runs addon_scenarios.py there."""

import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT

import build_addon
from glos_core import __version__

PYTHONS = os.environ.get("GLOS_TEST_BLENDERS", sys.executable).split(os.pathsep)
SCRIPT = Path(__file__).with_name("addon_scenarios.py")
SOURCE = SCRIPT.read_text(encoding="utf-8")
IMPORTED = [SCRIPT.with_name(f"{name}.py") for name in re.findall(r"^import (\w+_scenarios)$", SOURCE, re.MULTILINE)]
SOURCES = [SOURCE, *(path.read_text(encoding="utf-8") for path in IMPORTED)]
SCENARIOS = re.findall(r"^def (check_\w+)", "".join(SOURCES), re.MULTILINE)


@pytest.fixture(scope="module", params=PYTHONS, ids=lambda path: Path(path).parent.parent.name)
def outcomes(request, tmp_path_factory, extension, rigs):
    folder = tmp_path_factory.mktemp("blender")
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(folder / "profile"), "PATH": os.defpath}
    result = subprocess.run(
        [request.param, SCRIPT, extension, rigs],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert (folder / "outcomes.json").exists(), result.stdout + result.stderr
    return json.loads((folder / "outcomes.json").read_text())


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_in_blender(outcomes, scenario):
    assert outcomes[scenario] == "passed", outcomes[scenario]


UPGRADE = """
import os, sys, bpy
for path in sys.argv[1:]:
    bpy.ops.extensions.package_install_files(filepath=path, repo="user_default", enable_on_install=True)
print(bpy.ops.glos.generate(text="Hello"), flush=True)
os._exit(0)  # Blender's module can hang as Python ends
"""


def test_the_zip_replaces_an_earlier_version_in_a_running_blender(tmp_path, monkeypatch, extension):
    core, addon = tmp_path / "glos_core", tmp_path / "addon"
    for path, text in {
        tmp_path / "LICENSE": "",
        core / "__init__.py": "",
        core / "errors.py": "",  # it lacks every name that this version imports from it
        addon / "__init__.py": "import glos_core.errors\nregister = unregister = lambda: None",
        addon / build_addon.MANIFEST: (build_addon.ADDON / build_addon.MANIFEST).read_text(encoding="utf-8"),
    }.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
    for name, value in {"ROOT": tmp_path, "CORE": core, "ADDON": addon, "__version__": "0.1.0"}.items():
        monkeypatch.setattr(build_addon, name, value)
    monkeypatch.setattr(build_addon, "downloaded_wheels", lambda _: [])
    earlier = build_addon.build(tmp_path / "dist")
    result = subprocess.run(
        [PYTHONS[-1], "-I", "-c", UPGRADE, earlier, extension],  # the oldest Blender, which has no GLOS of its own
        env=os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "profile")},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert "FINISHED" in result.stdout, result.stdout + result.stderr


def test_a_zip_that_is_too_large_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(build_addon, "LARGEST_ZIP_BYTES", 1000)
    monkeypatch.setattr(build_addon, "CORE", ROOT / "glos_core" / "motion")
    monkeypatch.setattr(build_addon, "downloaded_wheels", lambda _: [])
    with pytest.raises(SystemExit, match="would have"):
        build_addon.build(tmp_path)
    assert not list(tmp_path.iterdir())


def test_each_platforms_zip_holds_what_its_backend_needs(tmp_path):
    subprocess.run([sys.executable, ROOT / "build_addon.py", "--all", "-o", tmp_path], check=True)
    for platform, tag, library in (
        ("linux", "manylinux", ".so"),
        ("windows", "win_amd64", ".pyd"),
        ("macos", "arm64", ".so"),
        ("macos-intel", "x86_64", ".so"),
    ):
        (path,) = tmp_path.glob(f"*{platform}.zip")
        archive = zipfile.ZipFile(path)
        manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
        wheels = {
            Path(entry).name: zipfile.ZipFile(archive.open(entry.removeprefix("./"))).namelist()
            for entry in manifest["wheels"]
        }
        assert path.stat().st_size < 150e6
        assert manifest["version"] == __version__
        assert all(entry.startswith(platform.removesuffix("-intel")) for entry in manifest["platforms"])
        assert all(tag in name or name.endswith("none-any.whl") for name in wheels)
        for python in ("cp311", "cp313"):
            (files,) = (entry for name, entry in wheels.items() if name.startswith("onnxruntime") and python in name)
            assert any(entry.endswith(library) for entry in files)
        assert "cp311" in max(name for name in wheels if name.startswith("onnxruntime"))  # Blender 4.2.0's pick
        assert all("-cp311.cp313-" in name for name in wheels if "abi3" in name)  # or Blender 4.3 skips it
        files = [entry for names in wheels.values() for entry in names]
        assert {
            *(
                f"glos_core/data/{model}/{name}"
                for model in ("asl", "asl-free")
                for name in ("MODEL_CARD.md", "model.json", "weights.safetensors", "step.onnx", "checksums.json")
            ),
            "glos_core/data/signer.npz",
            "glos_core/data/video/Inter.woff2",
            *(f"{package}/__init__.py" for package in ("av", "glcontext", "moderngl", "PIL")),
        } <= set(files)
        assert max(map(len, files)) < 140  # Windows allows 260, with the user's folder
