"""Saving Motions as videos."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ...errors import GlosError
from ...files import scratch_folder
from ...motion.motion import Motion
from ..blender import write_in_blender
from ..delivery import Character, Delivery
from ..signer_files import write_signer
from ..take import DEFAULT_NAME
from .captions import captions_of, check_captions
from .options import RENDERERS
from .progress import Progress
from .rendering import drafting, render
from .shot import CHARACTER, DESCRIPTION, Shot, signing_seconds


def save_videos(
    motions: Mapping[Path, Motion], character: Character, delivery: Delivery, progress: Progress
) -> list[str]:
    """Write the videos, and return notes for the user. No file takes its place until all are written."""
    if delivery.over and len(motions) > 1:
        raise GlosError("Only one take can be laid over a video: leave out --clips.")
    notes: list[str] = []
    all_frames, frames_done = sum(map(len, motions.values())), 0
    with ExitStack() as stack:
        folders = {path: stack.enter_context(scratch_folder()) for path in motions}
        captions = {
            path: captions_of(delivery.captions, motion.signs, motion.cues, motion.sentences, motion.fps)
            for path, motion in motions.items()
        }
        check_captions(delivery.captions, [caption for shown in captions.values() for caption in shown])
        in_blender = bool(character.rig) or delivery.renderer != RENDERERS[0]
        if in_blender:
            shots = {folders[path] / DESCRIPTION: motion for path, motion in motions.items()}
            notes += write_in_blender(shots, character, replace(delivery, captions=False))
        else:
            for path, motion in motions.items():
                write_signer(folders[path] / CHARACTER, {DEFAULT_NAME: motion}, character.built_in(), Delivery())
        for path, motion in motions.items():
            shot = Shot.read(folders[path]) if in_blender else Shot(motion.fps, (), None, is_closed=True)
            seconds = signing_seconds(motion.signs, motion.fps)
            replace(shot, fps=motion.fps, captions=captions[path], signing_seconds=seconds).write(folders[path])

            def report(share: float, before: int = frames_done, frames: int = len(motion)) -> None:
                progress((before + share * frames) / all_frames)

            notes += render(folders[path], stack.enter_context(drafting(path, notes)), delivery, report)
            frames_done += len(motion)
    return notes
