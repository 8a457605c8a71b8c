"""The script behind `glos generate`'s rigs and exports.

glos_core/export/blender.py starts a Blender that runs it, with the arguments `-- GLOS_CORE_FOLDER WORK_FOLDER`.
"""

import importlib.util
import json
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import bpy

FILES_AT_ONCE = 200  # that share one export of the character. Their poses are in memory together


def load_package(name: str, folder: Path) -> None:
    """Import one package by its path. Those beside it stay out of reach, as they may be built for another Python."""
    spec = importlib.util.spec_from_file_location(name, folder / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


def deliver(folder: Path, order: dict[str, Any]) -> list[str]:
    """Key each motion in `folder` on the order's character and export it. Return the notes for the user."""
    import glos_blender
    from glos_blender.actions import OURS
    from glos_blender.export.export import export
    from glos_blender.export.job import Job
    from glos_blender.export.recording import Recording, record_action
    from glos_blender.export.takes import write_recordings
    from glos_blender.keyframes import key_motion
    from glos_blender.rigs.face import face_notes
    from glos_blender.rigs.face_bones import has_brow_bones
    from glos_blender.rigs.humanoid import Humanoid
    from glos_blender.rigs.opening import open_character
    from glos_blender.signer import add_signer
    from glos_core.backend.protocol import read_answer
    from glos_core.export.blender import MOTIONS
    from glos_core.export.delivery import Character, Delivery
    from glos_core.pipeline.request import Request

    character, delivery, notes = Character(**order["character"]), Delivery(**order["delivery"]), []
    glos_blender.register_data()
    bpy.data.batch_remove(bpy.data.objects)
    humanoid = Humanoid(open_character(character) if character.rig else add_signer(bpy.context, character.built_in()))
    scene = bpy.context.scene
    scene.name, scene.frame_start = "Scene", 0

    def key_next(stream: BinaryIO) -> bpy.types.Action:
        motion = read_answer(stream)
        scene.render.fps = round(motion.fps)
        scene.render.fps_base = scene.render.fps / motion.fps
        bpy.data.batch_remove([action for action in bpy.data.actions if OURS in action and action not in in_file])
        action = key_motion(scene, humanoid, motion, "Source", character.correctives)
        action.glos.record(Request("Source"), motion, 0, character.correctives)
        notes.extend(face_notes(humanoid.rig, motion, has_brow_bones(humanoid)))
        return action

    rig, outputs, in_file = humanoid.rig, list(map(Path, order["outputs"])), set(bpy.data.actions)
    with (folder / MOTIONS).open("rb") as stream:
        if "takes" not in order:
            for output in outputs:
                key_next(stream)
                notes += export(bpy.context, rig, output, delivery, keep_rate=True)
            return notes
        files: dict[Path, list[Recording]] = {}
        for output, names in zip(outputs, order["takes"], strict=True):
            files[output] = [record_action(bpy.context, rig, key_next(stream), name) for name in names]
            if len(files) == FILES_AT_ONCE or output == outputs[-1]:
                notes += write_recordings(Job(bpy.context, rig, output, delivery, keep_rate=True), files)
                files.clear()
    return notes


def main(folder: Path) -> None:
    from glos_core.errors import GlosError
    from glos_core.export.blender import ORDER, OUTCOME
    from glos_core.processes import end_with_parent

    order = json.loads((folder / ORDER).read_bytes())
    end_with_parent(leftovers=[folder, *(Path(draft).parent for draft in order["outputs"])])
    try:
        outcome: dict[str, object] = {"notes": deliver(folder, order)}
    except GlosError as error:
        outcome = {"error": str(error)}
    (folder / OUTCOME).write_text(json.dumps(outcome), encoding="ascii")


def run_and_exit(job: Callable[[Path], None]) -> None:
    """Load both packages, run `job` on the work folder, and end Blender. The files in that folder tell how it went."""
    try:
        core, folder = map(Path, sys.argv[-2:])
        load_package("glos_core", core)
        load_package("glos_blender", Path(__file__).parent)
        job(folder)
    except Exception:
        traceback.print_exc()
    sys.stderr.flush()
    os._exit(0)  # Blender's module can hang as Python ends


if __name__ == "__main__":
    run_and_exit(main)
