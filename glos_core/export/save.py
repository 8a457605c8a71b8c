"""Saving a Motion in the format that a file's extension names."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..errors import GlosError
from ..files import check_writable, replacing
from ..motion.motion import EXPRESSIONS, Motion
from .blender import blender_command, write_fbx


def write_npz(motion: Motion, path: Path) -> None:
    """SMPL-X parameters in AMASS's layout, Y up and with flat hands. ARKit's face weights ride along."""
    frames = len(motion)
    arkit = {name: weights for name, weights in motion.face.items() if name not in EXPRESSIONS}
    with path.open("wb") as file:
        np.savez(
            file,
            poses=motion.rotations.reshape(frames, -1).astype(np.float32),
            trans=np.zeros((frames, 3), np.float32),
            betas=np.zeros(10, np.float32),
            expressions=np.array([motion.face.get(name, np.zeros(frames)) for name in EXPRESSIONS], np.float32).T,
            gender="neutral",
            surface_model_type="smplx",
            mocap_frame_rate=float(motion.fps),
            mocap_framerate=float(motion.fps),
            face_names=np.array(list(arkit), str),
            face_weights=np.array(list(arkit.values()), np.float32).reshape(-1, frames).T,
        )


WRITERS: dict[str, Callable[[Motion, Path], None]] = {".fbx": write_fbx, ".npz": write_npz}


def check_output(path: Path) -> None:
    """Refuse what `save` would refuse, before the motion is made."""
    if path.suffix.lower() not in WRITERS:
        raise GlosError(f"Cannot tell the format of {path.name}: end its name with {' or '.join(WRITERS)}.")
    check_writable(path)
    if path.suffix.lower() == ".fbx":
        blender_command()


def save(motion: Motion, path: Path | str) -> None:
    """The file is written whole or not at all."""
    path = Path(path)
    check_output(path)
    with replacing(path) as draft:
        WRITERS[path.suffix.lower()](motion, draft)
