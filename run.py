"""Set GLOS up in .venv, if it is not yet, and run it.

python run.py generate "Hello" -o hello.fbx    any glos command
python run.py addon                            build the Blender extension
python run.py test                             lint, type-check and test
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
OLDER_BLENDERS = {".venv-bpy45": "4.5.*", ".venv-bpy42": "4.2.0"}  # that the add-on is also tested in
BPY_PYTHONS = ("3.11", "3.13")  # Blender's module exists for these only
TESTED_TORCH = "torch==2.13.0"
TRAINING_COMMANDS = ("prepare", "train", "teach", "choose", "evaluate")
VIDEO_SUFFIXES = (".mp4", ".mov", ".webm", ".png")
BLENDER_RENDERERS = ("workbench", "eevee")
# On Debian and Ubuntu: what Blender's module links to and renders with, and the tests' second FBX reader.
BLENDER_LIBRARIES = [
    "libegl1",
    "libgl1",
    "libgl1-mesa-dri",
    "libsm6",
    "libxfixes3",
    "libxi6",
    "libxkbcommon0",
    "libxrender1",
]
TEST_PROGRAMS = ["assimp-utils", "libglib2.0-0"]
TEST_BROWSER = "chromium"  # Debian's. Ubuntu has it only as a snap, and the tests that need it are then skipped
TEST_BODIES = "anny==0.6.2"  # only its data is read
PYTEST_WORKERS = ("--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile")
TEST_NODE_MODULES = {"gltf-validator": "2.0.0-dev.3.10", "three": "0.180.0"}


def call(*command: object, cwd: Path | None = None, quiet: bool = False) -> None:
    status = subprocess.call([str(part) for part in command], cwd=cwd, stdout=sys.stderr if quiet else None)
    if status:
        raise SystemExit(status)


def hand_over(executable: Path, arguments: list[str]) -> None:
    """Become `executable`, so that a signal to this process reaches it. Windows can only run it as a child."""
    if os.name == "nt":
        call(executable, *arguments)
    else:
        os.execv(executable, [str(executable), *arguments])


def program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if os.name == "nt" else environment / "bin" / name


def suitable_python(versions: tuple[str, ...]) -> str | None:
    """Find a working Python of one of `versions`, and prefer the one that runs this."""
    if "{}.{}".format(*sys.version_info) in versions:
        return sys.executable
    found = filter(None, (shutil.which(f"python{version}") for version in versions))
    return next((path for path in found if not subprocess.run([path, "-V"], capture_output=True).returncode), None)


def install(environment: Path, python: str, *requirements: str) -> None:
    """Install `requirements` in a virtual environment, unless that was done with the same pyproject.toml."""
    wanted = repr((requirements, str(ROOT))).encode() + (ROOT / "pyproject.toml").read_bytes()
    stamp = environment / f"installed-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if not stamp.exists():
        print(f"Setting up {environment}. This takes a few minutes, once.", file=sys.stderr)
        if not program(environment, "pip").exists():
            call(python, "-m", "venv", environment)
        call(program(environment, "python"), "-m", "pip", "install", "--quiet", *requirements, cwd=ROOT, quiet=True)
        stamp.touch()


def install_system_packages(packages: list[str]) -> None:
    """Install missing Debian or Ubuntu packages if this runs as root, as in a container. Otherwise name them."""
    if not shutil.which("apt-get") or not subprocess.run(["dpkg", "-s", *packages], capture_output=True).returncode:
        return
    if os.geteuid() == 0:
        call("apt-get", "update", "-qq", quiet=True)
        call("apt-get", "install", "-qqy", "--no-install-recommends", *packages, quiet=True)
    else:
        print("If Blender or a test fails, run: sudo apt-get install", *packages, file=sys.stderr)


def is_debian() -> bool:
    with suppress(OSError):
        return platform.freedesktop_os_release()["ID"] == "debian"
    return False


def set_up(*extras: str) -> Path:
    """Install GLOS in .venv with `extras`, and return that folder. A Python that has Blender's module is preferred."""
    python = suitable_python(BPY_PYTHONS) or sys.executable
    if python == sys.executable and sys.version_info[:2] < (3, 11):
        raise SystemExit("GLOS needs Python 3.11 or later: install one, and run this with it.")
    torch = [TESTED_TORCH] if "training" in extras else []
    install(ROOT / ".venv", python, *torch, "--editable", f".[{','.join(extras)}]" if extras else ".")
    return ROOT / ".venv"


def needs_blender_module(arguments: list[str]) -> bool:
    """Tell whether a command starts Blender, for a rig or for one of its renderers, and the user has named none."""
    # An option may be shortened, or joined to its value.
    uses_blender = any(word.startswith("--ri") or word.rpartition("=")[2] in BLENDER_RENDERERS for word in arguments)
    return arguments[0] == "generate" and uses_blender and not os.environ.get("GLOS_BLENDER")


def test(pytest_arguments: list[str]) -> None:
    """Lint, type-check and test. The add-on is tested in Blender 5, which the extra brings, and in OLDER_BLENDERS."""
    python311 = suitable_python(("3.11",))
    if not python311:
        raise SystemExit("The tests need Python 3.11 on PATH, for Blender 4.5's module.")
    browsers = [TEST_BROWSER] if is_debian() else []
    install_system_packages(BLENDER_LIBRARIES + TEST_PROGRAMS + browsers)
    python = program(set_up("blender", "training", "video", "dev"), "python")
    install(ROOT / ".venv", python311, "--no-deps", TEST_BODIES)
    build = ROOT / "build"
    if (npm := shutil.which("npm")) and not all((build / "node_modules" / name).exists() for name in TEST_NODE_MODULES):
        modules = [f"{name}@{version}" for name, version in TEST_NODE_MODULES.items()]
        call(
            npm, "install", "--silent", "--no-save", "--no-audit", "--no-fund", "--prefix", build, *modules, quiet=True
        )
    blenders = [python]
    for name, version in OLDER_BLENDERS.items():
        install(ROOT / name, python311, f"bpy=={version}", "numpy<2", "pillow")
        blenders.append(program(ROOT / name, "python"))
    os.environ["GLOS_TEST_BLENDERS"] = os.pathsep.join(map(str, blenders))
    for check in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]):
        call(python, "-m", *check, cwd=ROOT)
    call(program(ROOT / ".venv", "lint-imports"), "--no-cache", cwd=ROOT)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the workers share the cores
    call(python, "-m", "pytest", *PYTEST_WORKERS, *pytest_arguments, cwd=ROOT)


def main(arguments: list[str]) -> None:
    if not arguments:
        raise SystemExit(__doc__)
    if arguments[0] == "test":
        test(arguments[1:])
    elif arguments[0] == "addon":
        call(sys.executable, ROOT / "build_addon.py", *arguments[1:])
    else:
        extras = ["blender", "training"] if arguments[0] in TRAINING_COMMANDS else []
        if needs_blender_module(arguments):
            extras = ["blender"]
        if extras == ["blender"] or any(word.lower().endswith(VIDEO_SUFFIXES) for word in arguments):
            install_system_packages(BLENDER_LIBRARIES)  # videos draw with its OpenGL too
        environment = set_up(*extras)
        hand_over(program(environment, "glos"), arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        raise SystemExit(130) from None
