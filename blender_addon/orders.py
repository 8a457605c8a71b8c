"""Carrying out the command line's order in a Blender of its own: keying motions on a character, and exporting them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import bpy

from glos_core.backend.protocol import read_answer
from glos_core.export.blender import MOTIONS
from glos_core.export.delivery import Character, Delivery
from glos_core.motion.motion import Motion
from glos_core.pipeline.request import Request

from . import register_data
from .actions import FACE_ACTION
from .export.export import export
from .export.job import Job
from .export.recording import Recording, record, record_action
from .export.takes import write_recordings
from .keyframes import key_motion
from .layers.takes import layer_notes
from .own_animation import play_own_animation
from .rigs.humanoid import Humanoid
from .rigs.notes import rig_notes
from .rigs.opening import open_character
from .signer import add_signer

FILES_AT_ONCE = 200  # that share one export of the character. Their poses are in memory together


def deliver(folder: Path, order: dict[str, Any]) -> list[str]:
    """Key each motion in `folder` on the order's character and export it. Return the notes for the user."""
    character, delivery = Character(**order["character"]), Delivery(**order["delivery"])
    outputs = list(map(Path, order["outputs"]))
    register_data()
    bpy.data.batch_remove(bpy.data.objects)
    with (folder / MOTIONS).open("rb") as stream:
        performer = Performer(character, iter(lambda: read_answer(stream), None))
        if "takes" in order:
            _write_takes(performer, dict(zip(outputs, order["takes"], strict=True)), delivery)
        else:
            for output in outputs:
                performer.key_next()
                performer.notes += export(bpy.context, performer.rig, output, delivery, keep_rate=True)
    return performer.notes


class Performer:
    """A character that signs motions in turn, which share one frame rate. `notes` are for the user."""

    def __init__(self, character: Character, motions: Iterator[Motion]) -> None:
        self.rig = open_character(character) if character.rig else add_signer(bpy.context, character.built_in())
        self.notes: list[str] = []
        self._character, self._motions, self._humanoid = character, motions, Humanoid(self.rig)
        self._action: bpy.types.Action | None = None

    def key_next(self) -> bpy.types.Action:
        """Key the next motion from frame 0, in place of the last."""
        scene, character, motion = bpy.context.scene, self._character, next(self._motions)
        if character.layer and not self._action:
            self.notes += play_own_animation(scene, self.rig, character.layer_over, motion.fps)
        scene.name, scene.frame_start, scene.render.fps = "Scene", 0, round(motion.fps)
        scene.render.fps_base = scene.render.fps / motion.fps
        action = key_motion(scene, self._humanoid, motion, "Source", character.correctives, layer=character.layer)
        action.glos.record(Request("Source"), motion, 0, character.correctives)
        if self._action:
            bpy.data.batch_remove({self._action, self._action.get(FACE_ACTION, self._action)})
        self._action = action
        self.notes += rig_notes(self._humanoid, motion) + layer_notes(self.rig)
        return action


def _write_takes(performer: Performer, files: dict[Path, Sequence[str]], delivery: Delivery) -> None:
    """Write each file with its named takes. A clip lasts as long as its signing, and a lone take as all that plays."""
    context, rig, is_alone = bpy.context, performer.rig, sum(map(len, files.values())) == 1

    def record_next(name: str) -> Recording:
        action = performer.key_next()
        return record(context, rig, name) if is_alone else record_action(context, rig, action, name)

    paths = list(files)
    for start in range(0, len(paths), FILES_AT_ONCE):
        recorded = {path: list(map(record_next, files[path])) for path in paths[start : start + FILES_AT_ONCE]}
        performer.notes += write_recordings(Job(context, rig, paths[start], delivery, keep_rate=True), recorded)
