"""SMPL-X parameters to Motion: SOKE's folders of frames, SignAvatars' clips and AMASS-style .npz files."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from glos_core.motion.motion import EXPRESSIONS, ROTATION_FEATURES, Motion
from glos_core.motion.skeleton import JOINT, JOINTS, SIDES, finger_joints

from ..landmarks.cutting import fill_gaps
from .entry import Unusable
from .pickles import read_pickle

# SOKE's keys, in the order of SignAvatars' columns.
_SIZES = {"root_pose": 3, "body_pose": 63, "lhand_pose": 45, "rhand_pose": 45, "jaw_pose": 3, "shape": 10, "expr": 10}
_FINGERS = [[JOINT[name] for name in finger_joints(side)] for side in SIDES]
_STANDING = [JOINT[name] for name in JOINTS if name.endswith(("pelvis", "hip", "knee", "ankle", "foot"))]
_RATE_KEYS = ("mocap_frame_rate", "mocap_framerate")
MOST_MISSING_FRAMES = 0.5


@dataclass(frozen=True)
class Conventions:
    """What the files do not say. fps: of SOKE's and SignAvatars' frames.

    mean_hands: (30, 3). hands: 'flat' or 'relaxed' for every file, or None for each format's own.
    """

    fps: float
    mean_hands: np.ndarray | None = None
    hands: str | None = None

    def is_relaxed(self, path: Path) -> bool:
        return self.hands == "relaxed" if self.hands else path.suffix.lower() != ".npz"


def read_smplx_motion(path: Path, conventions: Conventions) -> Motion:
    """At the file's own frame rate, with flat hands, standing upright and facing the front."""
    if path.suffix.lower() == ".npz":
        fps, rotations, face = _read_npz(path)
    else:
        rows = _read_frames(path) if path.is_dir() else _read_clip(path)
        root, body, left, right, jaw, _, expression = np.split(rows, np.cumsum(list(_SIZES.values()))[:-1], axis=1)
        rotations = np.hstack([root, body, jaw, np.zeros((len(rows), 6)), left, right])
        fps, face = conventions.fps, dict(zip(EXPRESSIONS, expression.T, strict=True))
    if len(rotations) < 2:
        raise Unusable("it has fewer than 2 frames")
    rotations = rotations.reshape(len(rotations), len(JOINTS), 3).astype(np.float64)
    rotations[:, _STANDING] = 0  # the root's is the camera's view or the room's axes, and legs are out of the picture
    if conventions.is_relaxed(path):
        assert conventions.mean_hands is not None
        rotations[:, np.ravel(_FINGERS)] += conventions.mean_hands
    seen = np.isfinite(rotations).all(-1)
    rotations[seen] = Rotation.from_rotvec(rotations[seen]).as_rotvec()  # the short way round
    if not seen.any(0).all():
        raise Unusable(f"its {JOINTS[int(seen.any(0).argmin())]} is never valid")
    face = {name: np.nan_to_num(fill_gaps(own[:, None].astype(np.float32)))[:, 0] for name, own in face.items()}
    return Motion(fps, fill_gaps(rotations).astype(np.float32), face)


def _array(values: Any) -> np.ndarray:
    return np.asarray(values.detach() if isinstance(values, torch.Tensor) else values, np.float32)


def _read_frames(folder: Path) -> np.ndarray:
    """(frames, 179), NaN where a frame's file is missing."""
    names = ((path, re.search(r"(\d+)(?:_3D)?\.pkl$", path.name)) for path in folder.iterdir())
    files = {int(number[1]): path for path, number in names if number and not path.name.startswith(".")}
    if not files:
        raise Unusable("its folder has no numbered .pkl frames")
    first = min(min(files), int(files[min(files)].name.startswith("images")))  # PHOENIX's pictures count from 1
    if len(files) < (1 - MOST_MISSING_FRAMES) * (max(files) + 1 - first):
        raise Unusable("most of its frames are missing")
    rows = np.full((max(files) + 1 - first, sum(_SIZES.values())), np.nan, np.float32)
    for number, path in files.items():
        fit = read_pickle(path)
        try:
            values = {name: _array(fit[f"smplx_{name}"]).ravel() for name in _SIZES}
        except (LookupError, TypeError, ValueError) as error:
            raise Unusable(f"a frame lacks one of SOKE's keys, such as smplx_body_pose ({error})") from error
        if wrong := next((name for name, size in _SIZES.items() if len(values[name]) != size), None):
            hint = ": convert PCA hands to axis-angle first" * ("hand" in wrong)
            raise Unusable(f"smplx_{wrong} has {len(values[wrong])} values, where {_SIZES[wrong]} are needed{hint}")
        rows[number - first] = np.concatenate(list(values.values()))
    return rows


def _read_clip(path: Path) -> np.ndarray:
    """(frames, 179), NaN in a hand that is not marked valid. A hand that never is keeps the estimator's guess."""
    clip = read_pickle(path)
    try:
        rows = _array(clip["smplx"]).copy()
        if rows.ndim != 2 or rows.shape[1] != 182:
            raise Unusable(f"its 'smplx' has the shape {rows.shape}, where SignAvatars' is (frames, 182)")
        for side, columns in zip(SIDES, (slice(66, 111), slice(111, 156)), strict=True):
            valid = _array(clip.get(f"{side}_valid", np.ones(len(rows)))).reshape(len(rows)) > 0
            rows[~valid & valid.any(), columns] = np.nan
    except (LookupError, TypeError, ValueError) as error:
        raise Unusable("it is not a SignAvatars clip, with 'smplx' and a validity for each frame") from error
    return rows[:, :179]


def _read_npz(path: Path) -> tuple[float, np.ndarray, dict[str, np.ndarray]]:
    try:
        with np.load(path) as stored:
            poses = _array(stored["poses"])
            poses = poses.reshape(len(poses), -1)
            fps = next((float(stored[key].item()) for key in _RATE_KEYS if key in stored), 0)
            face = dict(zip(EXPRESSIONS, stored["expressions"].T, strict=False)) if "expressions" in stored else {}
            if "face_names" in stored:
                face |= dict(zip(stored["face_names"].tolist(), stored["face_weights"].T, strict=True))
    except (FileNotFoundError, PermissionError) as error:
        raise Unusable(f"cannot read the file ({error.strerror})") from error
    except (OSError, LookupError, TypeError, ValueError, EOFError, BadZipFile) as error:
        raise Unusable("it is not an .npz file with 'poses' as plain numbers") from error
    if poses.shape[1] != ROTATION_FEATURES:
        raise Unusable(f"its poses have {poses.shape[1]} values, where SMPL-X with axis-angle hands has 165")
    if not 5 <= fps <= 1000:
        raise Unusable("it needs a mocap_frame_rate between 5 and 1000")
    return fps, poses, {name: own for name, own in face.items() if np.shape(own) == (len(poses),)}
