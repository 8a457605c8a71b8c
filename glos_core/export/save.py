"""Saving Motions in the format that a file's extension names.

To add a file format, put its extension and title in FORMAT_TITLES, in delivery.py, and give it a writer:

- If it can be written from a Motion alone, add the writer to WRITERS below.
- A review page needs a model too, for the signs that it offers. glos_core/pages writes it.
- FBX and GLB hold takes. The built-in signer's are written by signer_files.py.
- Videos are made by video/saving.py.
- Every other format is written by a child Blender, which calls blender_addon/export/export.py. The panel exports
  through that file too, so every format needs a writer there.
"""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import GlosError
from ..files import replacing
from ..motion.motion import Motion
from ..pipeline.credits import mixing_notes
from ..signals import cleaning_up_on_signals
from .blender import blender_command, write_in_blender, write_takes_in_blender
from .delivery import TAKE_FORMATS, Character, Delivery
from .parameters import SMPLX_ADDON_FPS, write_npz, write_vtt
from .pose import write_signer_pose
from .sheet import write_sheet
from .take import DEFAULT_NAME
from .video.options import RENDERERS, is_video
from .video.progress import Progress

if TYPE_CHECKING:
    from ..pages.clips import Performer

PAGE = ".html"


@dataclass(frozen=True)
class Writer:
    """How a format is written without Blender.

    shows_body: the file depends on the character's body, so Blender writes it when the user gives a rig.
    """

    write: Callable[[Path, Motion], None]
    shows_body: bool


WRITERS = {
    ".npz": Writer(write_npz, shows_body=True),
    ".pose": Writer(write_signer_pose, shows_body=True),
    ".vtt": Writer(lambda path, motion: write_vtt(path, motion.signs, motion.fps), shows_body=False),
    ".csv": Writer(write_sheet, shows_body=False),
}


def save(
    motion: Motion | Mapping[str, Motion], path: Path | str, progress: Progress | None = None, **options: Any
) -> list[str]:
    """Write `motion` to `path`, and return notes for the user. `options` are the fields of Character and Delivery.

    Several motions, by name, become the takes of one FBX or GLB.
    While a video renders, `progress` is called with the share done, and may raise to cancel.
    For a review page, the option `generator` is the one that made the motion.
    """
    generator = options.pop("generator", None)
    character_options = {field.name: options.pop(field.name) for field in fields(Character) if field.name in options}
    path, character, delivery = Path(path), Character(**character_options), Delivery(**options)
    if isinstance(motion, Mapping):
        notes = save_takes({path: motion}, character, delivery)
        return notes + mixing_notes({name: take.provenance for name, take in motion.items()})
    if path.suffix.lower() == PAGE:
        from ..pages.local import performer_for

        return save_pages({path: motion}, character, delivery, performer_for(motion, generator))
    return save_all({path: motion}, character, delivery, progress)


def check_output(path: Path, character: Character, delivery: Delivery) -> None:
    """Refuse what `save_all` would refuse, before the motion is made."""
    delivery.check(path)
    character.check()
    if character.rig and path.exists() and path.samefile(character.rig):
        raise GlosError(f"That would replace the rig's own file, {path}: give the output another name.")
    if path.suffix.lower() == PAGE:
        return
    is_made_by_core = path.suffix.lower() in TAKE_FORMATS or (is_video(path) and delivery.renderer == RENDERERS[0])
    if not _writer_for(path, character) and (character.rig or not is_made_by_core):
        blender_command()


def save_all(
    motions: Mapping[Path, Motion], character: Character, delivery: Delivery, progress: Progress | None = None
) -> list[str]:
    """Write files of one format, and return notes for the user. No file takes its place until all are written."""
    first_path = next(iter(motions))
    if first_path.suffix.lower() in TAKE_FORMATS:
        return save_takes({path: {DEFAULT_NAME: motion} for path, motion in motions.items()}, character, delivery)
    for path in motions:
        check_output(path, character, delivery)
    if is_video(first_path):
        from .video.saving import save_videos

        with cleaning_up_on_signals():
            return save_videos(motions, character, delivery, progress or (lambda _: None))
    notes: list[str] = []
    with cleaning_up_on_signals(), ExitStack() as stack:
        drafts = {stack.enter_context(replacing(path)): motion for path, motion in motions.items()}
        if writer := _writer_for(first_path, character):
            for draft, motion in drafts.items():
                writer.write(draft, motion)
        else:
            notes += write_in_blender(drafts, character, delivery)
    if first_path.suffix.lower() == ".npz" and motions[first_path].fps % SMPLX_ADDON_FPS:
        notes.append(
            f"The SMPL-X add-on expects a multiple of {SMPLX_ADDON_FPS} fps: set its target frame rate to this file's."
        )
    return notes


def save_takes(files: Mapping[Path, Mapping[str, Motion]], character: Character, delivery: Delivery) -> list[str]:
    """As `save_all`, for FBX or GLB files that each have their takes' motions by name."""
    for path, motions in files.items():
        check_output(path, character, delivery)
        if path.suffix.lower() not in TAKE_FORMATS:
            raise GlosError(f"{path.name} cannot hold several takes: write an FBX or a GLB.")
        if not motions or not all(isinstance(name, str) and name and name.isprintable() for name in motions):
            raise GlosError("Give at least one take, and name each with printable text.")
        if len({motion.fps for motion in motions.values()}) > 1:
            raise GlosError("The takes of one file must have one frame rate: retime them.")
    with cleaning_up_on_signals(), ExitStack() as stack:
        drafts = {stack.enter_context(replacing(path)): motions for path, motions in files.items()}
        if character.rig:
            return write_takes_in_blender(drafts, character, delivery)
        from .signer_files import write_signer

        for draft, motions in drafts.items():
            write_signer(draft, motions, character.built_in(), delivery)
    return []


def save_pages(
    motions: Mapping[Path, Motion], character: Character, delivery: Delivery, performer: "Performer | None"
) -> list[str]:
    """As `save_all`, for review pages. The `performer` signs the other variants and senses that they offer."""
    from ..pages.review import write_review

    notes = ["A review page shows the built-in signer, and not the rig."] if character.rig else []
    if not performer:
        notes.append("The page offers no other variants or senses: give 'save' the take's generator.")
    for path in motions:
        check_output(path, character, delivery)
    with cleaning_up_on_signals(), ExitStack() as stack:
        for path, motion in motions.items():
            notes += write_review(stack.enter_context(replacing(path)), motion, character.built_in(), performer)
    return notes


def _writer_for(path: Path, character: Character) -> Writer | None:
    """Return the writer for `path`'s format, or None if Blender must write it."""
    writer = WRITERS.get(path.suffix.lower())
    if writer and writer.shows_body and character.rig:
        return None
    return writer
