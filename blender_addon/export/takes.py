"""FBX and GLB files. Blender's exporters write the character, and the core writes the takes into their file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from glos_core.export.character_file import write_takes
from glos_core.export.take import DEFAULT_NAME
from glos_core.files import scratch_folder

from .fbx import write_fbx_character
from .glb import write_glb_character
from .job import Job
from .recording import Recording, record
from .stand_in import losses

CHARACTER_WRITERS = {".fbx": write_fbx_character, ".glb": write_glb_character}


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
