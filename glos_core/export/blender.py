"""Rigging and exporting by running the add-on's own code in a child Blender."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..backend.protocol import encode_motion
from ..errors import GlosError
from ..files import cache_folder, scratch_folder
from ..motion.motion import Motion
from ..processes import KEY_VARIABLE, end_child, last_line, start_child, wait_for_child
from ..signals import postponing_signals
from .delivery import Character, Delivery

# The files in the work folder through which this process and blender_addon/headless.py talk.
ORDER, MOTIONS, OUTCOME = "order.json", "motions", "outcome.json"
BLENDER_OPTIONS = ("--background", "--factory-startup", "--disable-autoexec", "--python-exit-code", "1", "--python")
# The variables that say where Blender and the graphics driver keep settings, thumbnails, caches and temporary files.
FOLDER_VARIABLES = ("BLENDER_USER_RESOURCES", "XDG_CACHE_HOME", "TMPDIR", "TEMP", "TMP")
SHADER_CACHE_VARIABLES = ("MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH")  # Mesa's and NVIDIA's, on Linux


def blender_command() -> list[str]:
    """Return the command that runs a script in Blender.

    The first choice is the program that GLOS_BLENDER names, then the bpy module, then `blender` on PATH.
    """
    named = os.environ.get("GLOS_BLENDER")
    if not named and find_spec("bpy"):
        return [sys.executable, "-P"]
    if program := shutil.which(named or "blender"):
        return [program, *BLENDER_OPTIONS]
    raise GlosError(
        "That needs Blender 4.2 or later: set GLOS_BLENDER to its program, install GLOS's 'blender' extra, "
        "or write the built-in signer as .fbx or .glb instead."
    )


def write_in_blender(motions: Mapping[Path, Motion], character: Character, delivery: Delivery) -> list[str]:
    """Have a child Blender write each motion to its draft, and return the notes for the user.

    The drafts must come from `replacing`: if this process is killed, the child removes their folders.
    """
    return _order({"outputs": list(motions)}, motions.values(), character, delivery)


def write_takes_in_blender(
    files: Mapping[Path, Mapping[str, Motion]], character: Character, delivery: Delivery
) -> list[str]:
    """As `write_in_blender`, for FBX or GLB drafts that each have their takes' motions by name."""
    job = {"outputs": list(files), "takes": [list(takes) for takes in files.values()]}
    return _order(job, (motion for takes in files.values() for motion in takes.values()), character, delivery)


def _order(job: dict[str, Any], motions: Iterable[Motion], character: Character, delivery: Delivery) -> list[str]:
    first_draft = job["outputs"][0]
    with scratch_folder() as folder:
        order = job | {"character": asdict(character), "delivery": asdict(delivery)}
        (folder / ORDER).write_text(json.dumps(order, default=os.fspath), encoding="ascii")
        with (folder / MOTIONS).open("wb") as file:
            file.writelines(map(encode_motion, motions))
        cause = run_in_blender("headless.py", folder)
        outcome = json.loads((folder / OUTCOME).read_bytes()) if (folder / OUTCOME).exists() else {}
    if "notes" in outcome:
        return list(outcome["notes"])
    if "error" in outcome:
        raise GlosError(outcome["error"])
    raise GlosError(f"Blender could not write {first_draft.name} ({cause}): check that Blender 4.2 or later runs here.")


def child_environment(folder: Path, renders: bool = False) -> dict[str, str]:
    """Keep all that a child writes in `folder`, except compiled shaders, which make the next render quicker."""
    environment = os.environ | dict.fromkeys(FOLDER_VARIABLES, str(folder)) | {"PYTHONIOENCODING": "utf-8"}
    environment.pop(KEY_VARIABLE, None)  # an export has no use for the translator's key
    if renders and sys.platform == "linux":
        with suppress(OSError, RuntimeError):  # without a home to write in, they are compiled each time
            shaders = cache_folder() / "shaders"
            shaders.mkdir(parents=True, exist_ok=True)
            environment = dict.fromkeys(SHADER_CACHE_VARIABLES, str(shaders)) | environment
    return environment


def run_in_blender(script_name: str, folder: Path) -> str:
    """Have a script of the add-on carry out the order in `folder`. Return its last error line, or its exit status."""
    addon = find_spec("glos_blender")
    if not addon or not addon.origin:
        raise GlosError("The glos_blender package is missing: install GLOS again.")
    script, core = Path(addon.origin).parent / script_name, Path(__file__).parents[1]
    command = [*blender_command(), str(script), "--", str(core), str(folder)]
    # Its errors are not kept in `folder`, which Windows could not remove while that file is open.
    with tempfile.TemporaryFile() as errors, ExitStack() as stack:
        with postponing_signals():
            child = start_child(command, child_environment(folder), subprocess.DEVNULL, errors)
            stack.callback(end_child, child)
        wait_for_child(child)
        return last_line(errors) or f"exit status {child.returncode}"
