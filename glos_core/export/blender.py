"""Rigging and exporting by running the add-on's own code in a child Blender."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from ..backend.protocol import encode_motion
from ..errors import GlosError
from ..motion.motion import Motion
from .delivery import Character, Delivery

ORDER, MOTIONS, OUTCOME = "order.json", "motions", "outcome.json"  # the files through which the two talk


def blender_command() -> list[str]:
    """What runs a script in Blender: the program that GLOS_BLENDER names, the bpy module, or `blender` on PATH."""
    named = os.environ.get("GLOS_BLENDER")
    if not named and find_spec("bpy"):
        return [sys.executable, "-P"]
    if program := shutil.which(named or "blender"):
        return [
            program,
            "--background",
            "--factory-startup",
            "--disable-autoexec",
            "--python-exit-code",
            "1",
            "--python",
        ]
    raise GlosError(
        "That needs Blender 4.2 or later: set GLOS_BLENDER to its program, install GLOS's 'blender' extra, "
        "or write .npz or .pose instead."
    )


def write_in_blender(motions: Mapping[Path, Motion], character: Character, delivery: Delivery) -> list[str]:
    addon = find_spec("glos_blender")
    if not addon or not addon.origin:
        raise GlosError("The glos_blender package is missing: install GLOS again.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        order = {"outputs": list(motions), "character": asdict(character), "delivery": asdict(delivery)}
        (folder / ORDER).write_text(json.dumps(order, default=os.fspath), encoding="ascii")
        with (folder / MOTIONS).open("wb") as file:
            file.writelines(map(encode_motion, motions.values()))
        script, core = Path(addon.origin).with_name("headless.py"), Path(__file__).parents[1]
        arguments = [*blender_command(), str(script), "--", str(core), name]
        child = subprocess.run(arguments, capture_output=True, stdin=subprocess.DEVNULL, check=False)
        outcome = json.loads((folder / OUTCOME).read_bytes()) if (folder / OUTCOME).exists() else {}
    if "notes" in outcome:
        return list(outcome["notes"])
    if "error" in outcome:
        raise GlosError(outcome["error"])
    last_words = child.stderr.decode(errors="replace").strip().splitlines()[-1:] or [f"exit status {child.returncode}"]
    advice = "check that Blender 4.2 or later runs here"
    if next(iter(motions)).suffix.lower() == ".mp4":
        advice = "rendering needs OpenGL, which on a Linux server is libegl1 and libgl1-mesa-dri"
    raise GlosError(f"Blender could not write {next(iter(motions)).name} ({last_words[0]}): {advice}.")
