"""FBX and GLB files. Blender's exporters write the character, and the core writes the takes into their file."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path

import bpy

from glos_core.errors import GlosError
from glos_core.export.character_file import write_takes
from glos_core.export.delivery import TAKE_FORMATS, Delivery
from glos_core.export.glosses_file import ListedClip, glosses_json, glosses_path
from glos_core.export.take import DEFAULT_NAME
from glos_core.files import replacing, scratch_folder, write_json

from .fbx import write_fbx_character
from .glb import write_glb_character
from .job import Job
from .recording import Recording, record, record_action
from .sampling import keeping_the_pose
from .stand_in import losses

CHARACTER_WRITERS = {".fbx": write_fbx_character, ".glb": write_glb_character}


def export_actions(
    context: bpy.types.Context,
    rig: bpy.types.Object,
    path: Path,
    delivery: Delivery,
    actions: Sequence[bpy.types.Action],
) -> list[str]:
    """As `export`, with a take for each action, named as it is. An FBX gets a file of their glosses beside it."""
    delivery.check(path)
    if path.suffix.lower() not in TAKE_FORMATS:
        raise GlosError(f"{path.name} cannot hold several takes: export an FBX or a GLB.")
    with ExitStack() as stack:
        job = Job(context, rig, stack.enter_context(replacing(path)), delivery, keep_rate=True)
        stack.enter_context(keeping_the_pose(context, rig))
        recordings = [record_action(context, rig, action, action.name) for action in actions]
        if path.suffix.lower() == ".fbx":
            clips = {
                name: ListedClip(path.name, job.fps, len(played.frames), signs) for name, played, signs in recordings
            }
            write_json(stack.enter_context(replacing(glosses_path(path))), glosses_json(clips))
        return write_recordings(job, {job.path: recordings})


def write_played(job: Job) -> list[str]:
    """Write what the rig plays as one take."""
    return write_recordings(job, {job.path: [record(job.context, job.rig, DEFAULT_NAME)]})


def write_recordings(job: Job, files: Mapping[Path, Sequence[Recording]]) -> list[str]:
    """Write files of the job's format, each with its takes. The character is exported once, beside the job's draft."""
    with scratch_folder(job.path.parent) as folder:
        character = replace(job, path=folder / job.path.name)
        recordings = [recording for group in files.values() for recording in group]
        takes = iter(CHARACTER_WRITERS[job.path.suffix.lower()](character, recordings))
        for path, group in files.items():
            write_takes(character.path, list(islice(takes, len(group))), path)
    return [] if job.delivery.animation_only else losses(job.context, job.rig)
