"""Build the Blender extension as dist/glos-VERSION.zip. It is pure Python, so one zip serves every platform."""

import argparse
import base64
import hashlib
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ADDON, CORE = ROOT / "blender_addon", ROOT / "glos_core"
MANIFEST = "blender_manifest.toml"


def source_files(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)


def build_core_wheel(folder: Path, version: str) -> Path:
    """glos_core without its model, which only the backend loads."""
    path, info = folder / f"glos_core-{version}-py3-none-any.whl", f"glos_core-{version}.dist-info"
    sources = [source for source in source_files(CORE) if not source.is_relative_to(CORE / "data" / "asl")]
    files = {source.relative_to(ROOT).as_posix(): source.read_bytes() for source in sources} | {
        f"{info}/LICENSE": (ROOT / "LICENSE").read_bytes(),
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: glos-core\nVersion: {version}\n".encode(),
        f"{info}/WHEEL": b"Wheel-Version: 1.0\nGenerator: glos\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = ""
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
            record += f"{name},sha256={digest},{len(content)}\n"
        wheel.writestr(f"{info}/RECORD", f"{record}{info}/RECORD,,\n")
    return path


def build(output: Path) -> Path:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    output.mkdir(parents=True, exist_ok=True)
    path = output / f"glos-{version}.zip"
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        wheel = build_core_wheel(Path(folder), version)
        archive.write(wheel, f"wheels/{wheel.name}")
        manifest = (ADDON / MANIFEST).read_text(encoding="utf-8")
        archive.writestr(MANIFEST, f'version = "{version}"\nwheels = ["./wheels/{wheel.name}"]\n{manifest}')
        for source in source_files(ADDON):
            if source.name not in (MANIFEST, "headless.py"):
                archive.write(source, source.relative_to(ADDON).as_posix())
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="DIR")
    parser.add_argument("--all", action="store_true", help="for every platform, which this one zip already is")
    print(build(parser.parse_args().output))
