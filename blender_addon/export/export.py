"""Exporting a rig's animation in the format that a file's extension names."""

from pathlib import Path

import bpy
import numpy as np

from glos_core.errors import GlosError
from glos_core.export.delivery import Delivery
from glos_core.export.parameters import SMPLX_ADDON_FPS, write_npz, write_vtt
from glos_core.export.pose import write_pose
from glos_core.files import replacing
from glos_core.motion.motion import EXPRESSIONS, Motion
from glos_core.motion.signer import signer_arrays

from ..keyframes import scene_fps
from ..rigs.face import shapes_by_channel
from ..rigs.humanoid import Humanoid
from .engines import write_fbx, write_glb
from .sampling import Samples, keeping_the_pose, played_signs, sample
from .stand_in import lost_modifiers
from .video import write_mp4


def export(
    context: bpy.types.Context, rig: bpy.types.Object, path: Path, delivery: Delivery, keep_rate: bool = False
) -> list[str]:
    """The scene is left as it was, and so is any file at `path` if the export fails. Returns notes.

    Unless `keep_rate`, an .npz is brought to a rate that the SMPL-X add-on plays.
    """
    delivery.check(path)
    scene, suffix = context.scene, path.suffix.lower()
    fps = scene_fps(scene)
    with replacing(path) as draft, keeping_the_pose(context, rig):
        if suffix in (".fbx", ".glb"):
            (write_fbx if suffix == ".fbx" else write_glb)(context, rig, draft, delivery)
        elif suffix == ".mp4":
            write_mp4(context, Humanoid(rig), played_signs(scene, rig), draft, delivery)
        elif suffix == ".vtt":
            if not (signs := played_signs(scene, rig)):
                raise GlosError(f"'{rig.name}' plays no signs: generate a sentence first.")
            write_vtt(draft, signs, fps)
        else:
            humanoid = Humanoid(rig)
            samples = sample(scene, rig, list(humanoid.mapping.values()))
            turns, face = humanoid.turns_of(samples.poses), _face(samples)
            if suffix == ".pose":
                write_pose(draft, humanoid.body, turns, face, fps)
            else:
                motion = Motion(fps, humanoid.rotations_for(turns, fps), face)
                rate = fps if keep_rate else SMPLX_ADDON_FPS * max(1, round(fps / SMPLX_ADDON_FPS))
                write_npz(draft, motion.retimed(rate))
    return lost_modifiers(context, rig) if suffix in (".fbx", ".glb", ".mp4") and not delivery.animation_only else []


def _face(samples: Samples) -> dict[str, np.ndarray]:
    names = {str(name).lower(): str(name) for name in (*signer_arrays("shape_names")[0], *EXPRESSIONS)}
    face = {}
    for keys, values in samples.shapes.items():
        for channel, shape in shapes_by_channel(keys).items():
            if channel in names and (own := values[:, keys.key_blocks.find(shape.name)]).any():
                face[names[channel]] = own
    return face
