"""Exporting a rig's animation in the format that a file's extension names."""

from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np

from glos_core.errors import GlosError
from glos_core.export.delivery import Delivery
from glos_core.export.parameters import SMPLX_ADDON_FPS, write_npz, write_vtt
from glos_core.export.pose import write_pose
from glos_core.export.sheet import write_sheet
from glos_core.export.video.options import is_video
from glos_core.export.video.shot import DESCRIPTION
from glos_core.files import replacing
from glos_core.motion.motion import Motion

from ..editing.plan import signing_of
from ..rigs.humanoid import Humanoid
from .job import Job
from .sampled_face import sampled_face
from .sampling import keeping_the_pose, played_signs, played_takes, provenance_of, sample
from .takes import write_played
from .video import VideoRender, write_shot


def export(
    context: bpy.types.Context, rig: bpy.types.Object, path: Path, delivery: Delivery, keep_rate: bool = False
) -> list[str]:
    """Write the file, and return notes for the user.

    The scene is left as it was, and so is any file at `path` if the export fails.
    Unless `keep_rate`, an .npz is brought to a frame rate that the SMPL-X add-on plays.
    """
    if path.name == DESCRIPTION:  # the command line renders the shot itself
        return write_shot(context, rig, path.parent, delivery)
    if is_video(path):
        return VideoRender(context, rig, path, delivery).run()
    delivery.check(path)
    with replacing(path) as draft, keeping_the_pose(context, rig):
        return WRITERS[path.suffix.lower()](Job(context, rig, draft, delivery, keep_rate))


def _write_npz(job: Job) -> list[str]:
    humanoid = Humanoid(job.rig)
    world_rotations, face = _performance(job, humanoid)
    provenance = provenance_of(played_takes(job.rig))
    motion = Motion(job.fps, humanoid.motion_rotations(world_rotations, job.fps), face, provenance=provenance)
    rate = job.fps if job.keep_rate else SMPLX_ADDON_FPS * max(1, round(job.fps / SMPLX_ADDON_FPS))
    write_npz(job.path, motion.retimed(rate))
    return []


def _write_pose(job: Job) -> list[str]:
    humanoid = Humanoid(job.rig)
    write_pose(job.path, humanoid.body, *_performance(job, humanoid), job.fps)
    return []


def _write_vtt(job: Job) -> list[str]:
    if not (signs := played_signs(job.context.scene, job.rig)):
        raise GlosError(f"'{job.rig.name}' plays no signs: generate a sentence first.")
    write_vtt(job.path, signs, job.fps)
    return []


def _write_sheet(job: Job) -> list[str]:
    if not (signing := signing_of(job.rig)):
        raise GlosError(f"'{job.rig.name}' has no plan to list: generate a sentence first.")
    write_sheet(job.path, signing.keyed_timeline())
    return ["The sheet has the plan as it is keyed, without the changes that wait."] if signing.pending else []


# For each of FORMATS but the videos, the function that writes it and returns notes for the user.
WRITERS: dict[str, Callable[[Job], list[str]]] = {
    ".fbx": write_played,
    ".glb": write_played,
    ".npz": _write_npz,
    ".pose": _write_pose,
    ".vtt": _write_vtt,
    ".csv": _write_sheet,
}


def _performance(job: Job, humanoid: Humanoid) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return what the rig plays: its joints' world rotations, (55, frames, 3, 3), and a Motion's face."""
    samples = sample(job.context.scene, job.rig, list(humanoid.mapping.values()))
    return humanoid.world_rotations_of_poses(samples.poses), sampled_face(samples)
