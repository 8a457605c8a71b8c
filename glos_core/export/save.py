"""Saving Motions in the format that a file's extension names."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..errors import GlosError
from ..files import replacing
from ..motion.motion import Motion
from ..retargeting.body import rotations_to_turns, signer_body
from .blender import blender_command, write_in_blender
from .delivery import Character, Delivery
from .parameters import SMPLX_ADDON_FPS, write_npz, write_vtt
from .pose import write_pose


def save(motion: Motion, path: Path | str, **options: Any) -> list[str]:
    """`options` are the fields of `Character` and `Delivery`. Returns what the user should be told."""
    of_character = {own.name: options.pop(own.name) for own in fields(Character) if own.name in options}
    return save_all({Path(path): motion}, Character(**of_character), Delivery(**options))


def check_output(path: Path, character: Character, delivery: Delivery) -> None:
    """Refuse what `save_all` would refuse, before the motion is made."""
    delivery.check(path)
    character.check()
    if character.rig and path.exists() and path.samefile(character.rig):
        raise GlosError(f"That would replace the rig's own file, {path}: give the output another name.")
    if _needs_blender(path, character):
        blender_command()


def save_all(motions: Mapping[Path, Motion], character: Character, delivery: Delivery) -> list[str]:
    """The files share a format. None takes its place until all are written."""
    for path in motions:
        check_output(path, character, delivery)
    with ExitStack() as stack:
        drafts = {stack.enter_context(replacing(path)): motion for path, motion in motions.items()}
        notes = write_in_blender(drafts, character, delivery) if _needs_blender(path, character) else _write(drafts)
    if path.suffix.lower() == ".npz" and motions[path].fps % SMPLX_ADDON_FPS:
        notes.append(
            f"The SMPL-X add-on expects a multiple of {SMPLX_ADDON_FPS} fps: set its target frame rate to this file's."
        )
    return notes


def _needs_blender(path: Path, character: Character) -> bool:
    return path.suffix.lower() in (".fbx", ".glb", ".mp4") or bool(character.rig and path.suffix.lower() != ".vtt")


def _write(motions: Mapping[Path, Motion]) -> list[str]:
    for path, motion in motions.items():
        if path.suffix.lower() == ".npz":
            write_npz(path, motion)
        elif path.suffix.lower() == ".vtt":
            write_vtt(path, motion.signs, motion.fps)
        else:
            write_pose(path, signer_body(), rotations_to_turns(motion.rotations), motion.face, motion.fps)
    return []
