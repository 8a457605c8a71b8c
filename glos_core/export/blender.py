"""Writing FBX by running the add-on's own code in a child Blender."""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from ..backend.protocol import encode_motion
from ..errors import GlosError
from ..motion.motion import Motion


def blender_command() -> list[str]:
    """What runs a script in Blender: the program that GLOS_BLENDER names, the bpy module, or `blender` on PATH."""
    named = os.environ.get("GLOS_BLENDER")
    if not named and find_spec("bpy"):
        return [sys.executable, "-P"]
    if program := shutil.which(named or "blender"):
        return [program, "--background", "--factory-startup", "--python-exit-code", "1", "--python"]
    raise GlosError(
        "FBX needs Blender 4.2 or later: set GLOS_BLENDER to its program, install GLOS's 'blender' extra, "
        "or write .npz instead."
    )


def write_fbx(motion: Motion, path: Path) -> None:
    addon = find_spec("glos_blender")
    if not addon or not addon.origin:
        raise GlosError("The glos_blender package is missing: install GLOS again.")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "motion"
        source.write_bytes(encode_motion(motion))
        script, core = Path(addon.origin).with_name("headless.py"), Path(__file__).parents[1]
        arguments = [*blender_command(), str(script), "--", str(core), str(source), str(path.absolute())]
        child = subprocess.run(arguments, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    if child.returncode or not path.exists():
        last_words = child.stderr.decode(errors="replace").strip().splitlines()[-1:] or [
            f"exit status {child.returncode}"
        ]
        raise GlosError(
            f"Blender could not write the FBX ({last_words[0]}): check that Blender 4.2 or later runs here."
        )
