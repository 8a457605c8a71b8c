"""Build the Blender extension, with its models and its backend's wheels, as dist/glos-VERSION-PLATFORM.zip."""

import argparse
import base64
import hashlib
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from platform import machine

from glos_core import __version__
from glos_core.cli.main import print_any_text
from glos_core.files import replacing, scratch_folder

ROOT = Path(__file__).resolve().parent
ADDON, CORE = ROOT / "blender_addon", ROOT / "glos_core"
MANIFEST = "blender_manifest.toml"
PYTHONS = ("3.11", "3.13")  # Blender's, up to 5.0 and from 5.1
# Blender brings NumPy and charset-normalizer, and inference needs none of ONNX Runtime's other dependencies.
WHEELS = {
    "anyascii": "0.3.3",
    "av": "18.1.1",
    "glcontext": "3.3.0",
    "markdown-it-py": "4.0.0",
    "mdurl": "0.1.2",
    "moderngl": "5.13.0",
    "onnxruntime": "1.20.1",
    "pillow": "13.0.0",
    "safetensors": "0.5.3",
}
# ONNX Runtime's earlier wheels for Macs hold both processors' code. Those for Intel Macs are each package's last.
OTHER_VERSIONS = {
    "macos": {"onnxruntime": "1.23.2"},
    "macos-intel": {"onnxruntime": "1.23.2", "glcontext": "3.0.0", "moderngl": "5.12.0"},
}
# For each zip, Blender's name of its platform, and the wheel tags that it takes.
PLATFORMS = {
    "linux": ("linux-x64", ("manylinux_2_28_x86_64", "manylinux2014_x86_64")),
    "windows": ("windows-x64", ("win_amd64",)),
    "macos": ("macos-arm64", ("macosx_14_0_arm64",)),
    "macos-intel": ("macos-x64", ("macosx_13_0_x86_64",)),
}
LARGEST_ZIP_BYTES = 150_000_000
OLDEST_BLENDER = "4.2.0"
THIS_MAC = "macos" if machine() == "arm64" else "macos-intel"
THIS_PLATFORM = {"win32": "windows", "darwin": THIS_MAC}.get(sys.platform, "linux")


def source_files(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)


def build_core_wheel(folder: Path, version: str) -> Path:
    path, info = folder / f"glos_core-{version}-py3-none-any.whl", f"glos_core-{version}.dist-info"
    sources = [source for source in source_files(CORE) if source.suffix != ".fbx"]  # the panel exports its own
    files = {source.relative_to(ROOT).as_posix(): source.read_bytes() for source in sources} | {
        f"{info}/LICENSE": (ROOT / "LICENSE").read_bytes(),
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: glos-core\nVersion: {version}\n".encode(),
        f"{info}/WHEEL": b"Wheel-Version: 1.0\nGenerator: glos\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = ""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
            record += f"{name},sha256={digest},{len(content)}\n"
        wheel.writestr(f"{info}/RECORD", f"{record}{info}/RECORD,,\n")
    return path


def downloaded_wheels(platform: str) -> list[Path]:
    """The backend's wheels for a platform. pip fetches them once, and they are then kept in build/."""
    wheels = [f"{name}=={version}" for name, version in (WHEELS | OTHER_VERSIONS.get(platform, {})).items()]
    _, tags = PLATFORMS[platform]
    key = hashlib.sha256(repr((wheels, PYTHONS, tags)).encode()).hexdigest()[:8]
    cache = ROOT / "build" / "wheels" / f"{platform}-{key}"
    if not cache.exists():
        cache.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(cache.parent, private=False) as scratch:
            for python in PYTHONS:
                options = ["--quiet", "--no-deps", "--only-binary=:all:", f"--python-version={python}"]
                options += [f"--dest={scratch / 'wheels'}", *(f"--platform={tag}" for tag in tags)]
                if subprocess.call([sys.executable, "-m", "pip", "download", *options, *wheels], stdout=sys.stderr):
                    raise SystemExit(f"pip could not fetch the wheels for {platform}: check the network.")
            (scratch / "wheels").rename(cache)
    return sorted(cache.glob("*.whl"))


def name_in_zip(wheel: Path) -> str:
    """A wheel's name, changed so that early versions of Blender choose the right wheels."""
    name = re.sub(r"-cp\d+-abi3-", "-cp311.cp313-abi3-", wheel.name)  # 4.3 skips a tag for an older Python
    name = name.replace("-cp313-cp313-", "-0-cp313-cp313-")  # 4.2.0 takes the last name, whatever its Python
    return f"wheels/{name}"


def build(output: Path, platform: str = THIS_PLATFORM) -> Path:
    output.mkdir(parents=True, exist_ok=True)
    path = output / f"glos-{__version__}-{platform}.zip"
    with replacing(path) as draft:
        wheels = [build_core_wheel(draft.parent, __version__), *downloaded_wheels(platform)]
        built = {
            "version": __version__,
            "blender_version_min": OLDEST_BLENDER,
            "platforms": [PLATFORMS[platform][0]],
            "wheels": [f"./{name_in_zip(wheel)}" for wheel in wheels],
        }
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            manifest = (ADDON / MANIFEST).read_text(encoding="utf-8")
            archive.writestr(
                MANIFEST, "".join(f"{key} = {json.dumps(value)}\n" for key, value in built.items()) + manifest
            )
            for wheel in wheels:
                archive.write(wheel, name_in_zip(wheel), zipfile.ZIP_STORED)
            for source in source_files(ADDON):
                if source.name not in (MANIFEST, "headless.py"):
                    archive.write(source, source.relative_to(ADDON).as_posix())
        if (size := draft.stat().st_size) > LARGEST_ZIP_BYTES:
            limit = f"{LARGEST_ZIP_BYTES / 1e6:.0f} MB"
            raise SystemExit(f"{path.name} would have {size / 1e6:.1f} MB, over {limit}: look for what has grown.")
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="DIR")
    parser.add_argument("--all", action="store_true", help="for Linux, Windows and macOS, and not only for this system")
    arguments = parser.parse_args()
    print_any_text()
    for name in PLATFORMS if arguments.all else [THIS_PLATFORM]:
        print(build(arguments.output, name))
