"""SMPL-X parameters to Motion: SOKE's folders of frames, SignAvatars' clips and AMASS-style .npz files."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from glos_core.motion.motion import EXPRESSIONS, ROTATION_FEATURES, Motion
from glos_core.motion.provenance import Provenance
from glos_core.motion.skeleton import BOTH_HANDS_FINGERS, JOINT, JOINTS, SIDES

from ..gaps import fill_gaps
from .entry import Unusable
from .pickles import read_pickle

# The parts of one frame's fit. These are SOKE's keys, in the order of SignAvatars' columns.
_SIZES = {"root_pose": 3, "body_pose": 63, "lhand_pose": 45, "rhand_pose": 45, "jaw_pose": 3, "shape": 10, "expr": 10}
_COLUMNS = {part: slice(end - _SIZES[part], end) for part, end in zip(_SIZES, accumulate(_SIZES.values()), strict=True)}
FIT_WIDTH = sum(_SIZES.values())
SIGNAVATARS_WIDTH = FIT_WIDTH + 3  # the camera's translation follows
_ROOT_AND_LEGS = [JOINT[name] for name in JOINTS if name.endswith(("pelvis", "hip", "knee", "ankle", "foot"))]
_RATE_KEYS = ("mocap_frame_rate", "mocap_framerate")
MOST_MISSING_SHARE = 0.5
MOST_FRAMES = 100_000  # in the video that a SignAvatars clip was fitted to

Face = dict[str, np.ndarray]  # each channel's weights (frames,)


@dataclass(frozen=True)
class Conventions:
    """What the files do not say themselves.

    fps: the frame rate of SOKE's and SignAvatars' fits.
    mean_hands: (30, 3), the finger joints' rotations in SMPL-X's relaxed pose.
    hands: the pose of a hand whose values are 0. It is 'flat' or 'relaxed', or None for each format's usual one.
    """

    fps: float
    mean_hands: np.ndarray | None = None
    hands: str | None = None

    def is_relaxed(self, path: Path) -> bool:
        return self.hands == "relaxed" if self.hands else not _is_npz(path)


def is_smplx_motion(path: Path) -> bool:
    return path.suffix.lower() in (".npz", ".pkl") or path.is_dir()


def read_smplx_motion(path: Path, conventions: Conventions) -> Motion:
    """Return the motion at the file's frame rate, with flat hands, standing upright and facing the front."""
    if _is_npz(path):
        fps, poses, face = _read_npz(path)
    else:
        fps = conventions.fps
        poses, face = _poses_and_face(_read_soke_frames(path) if path.is_dir() else _read_signavatars_clip(path))
    if len(poses) < 2:
        raise Unusable("it has fewer than 2 frames")
    rotations = poses.reshape(len(poses), len(JOINTS), 3).astype(np.float64)
    # The root's rotation is the camera's view or the room's axes, and the legs are out of the picture.
    rotations[:, _ROOT_AND_LEGS] = 0
    if conventions.is_relaxed(path):
        assert conventions.mean_hands is not None
        rotations[:, BOTH_HANDS_FINGERS] += conventions.mean_hands
    known = np.isfinite(rotations).all(-1)
    long_way_round = known & (np.linalg.norm(rotations, axis=-1) > np.pi)
    if long_way_round.any():
        rotations[long_way_round] = Rotation.from_rotvec(rotations[long_way_round]).as_rotvec()
    if not known.any(0).all():
        raise Unusable(f"its {JOINTS[int(known.any(0).argmin())]} is never valid")
    face = {name: np.nan_to_num(fill_gaps(weights[:, None]))[:, 0] for name, weights in face.items()}
    return Motion(fps, fill_gaps(rotations).astype(np.float32), face)


def moving_face_channels(path: Path) -> list[str]:
    """Name the face channels that a file of SMPL-X motion uses, without reading its poses. A bad file has none."""
    if not _is_npz(path):
        return list(EXPRESSIONS)
    try:
        with _open_npz(path) as arrays:
            return [name for name, weights in _npz_face(arrays).items() if np.nan_to_num(weights).any()]
    except Unusable:
        return []


def read_provenance(path: Path) -> Provenance:
    """Which models signed an .npz that GLOS wrote. Any other file names none."""
    if _is_npz(path):
        with suppress(Unusable, AttributeError), _open_npz(path) as arrays:
            return Provenance.from_json(json.loads(str(arrays["glos_provenance"])))
    return Provenance()


def _is_npz(path: Path) -> bool:
    return path.suffix.lower() == ".npz"


def _array(values: Any) -> np.ndarray:
    return np.asarray(values.detach() if isinstance(values, torch.Tensor) else values, np.float32)


def _poses_and_face(fits: np.ndarray) -> tuple[np.ndarray, Face]:
    """Split fits (frames, FIT_WIDTH) into poses (frames, 165), in SMPL-X's order of joints, and the expression."""
    parts = {part: fits[:, columns] for part, columns in _COLUMNS.items()}
    parts["eyes"] = np.zeros((len(fits), 6))
    order = ("root_pose", "body_pose", "jaw_pose", "eyes", "lhand_pose", "rhand_pose")
    return np.hstack([parts[part] for part in order]), dict(zip(EXPRESSIONS, parts["expr"].T, strict=True))


def _check_coverage(fitted_frames: int, frames: int) -> None:
    if fitted_frames < (1 - MOST_MISSING_SHARE) * frames:
        raise Unusable("most of its frames are missing")


def _read_soke_frames(folder: Path) -> np.ndarray:
    """Return fits (frames, FIT_WIDTH), which are NaN where a frame's file is missing."""
    matches = ((path, re.search(r"(\d+)(?:_3D)?\.pkl$", path.name)) for path in folder.iterdir())
    files = {int(match[1]): path for path, match in matches if match and not path.name.startswith(".")}
    if not files:
        raise Unusable("its folder has no numbered .pkl frames")
    counts_from_one = min(files) > 0 and files[min(files)].name.startswith("images")  # as PHOENIX's pictures do
    first_number = 1 if counts_from_one else 0
    frames = max(files) + 1 - first_number
    _check_coverage(len(files), frames)
    fits = np.full((frames, FIT_WIDTH), np.nan, np.float32)
    for number, path in files.items():
        fits[number - first_number] = _read_soke_frame(path)
    return fits


def _read_soke_frame(path: Path) -> np.ndarray:
    """Return one frame's fit (FIT_WIDTH,)."""
    fit = read_pickle(path)
    try:
        parts = {part: _array(fit[f"smplx_{part}"]).ravel() for part in _SIZES}
    except (LookupError, TypeError, ValueError) as error:
        raise Unusable(f"a frame lacks one of SOKE's keys, such as smplx_body_pose ({error})") from error
    for part, size in _SIZES.items():
        if len(parts[part]) != size:
            advice = ": convert PCA hands to axis-angle first" if "hand" in part else ""
            raise Unusable(f"smplx_{part} has {len(parts[part])} values, where {size} are needed{advice}")
    return np.concatenate(list(parts.values()))


def _read_signavatars_clip(path: Path) -> np.ndarray:
    """Return fits (the video's frames, FIT_WIDTH), which are NaN in a frame with no row and in a hand that is invalid.

    A hand that is never marked valid keeps the estimator's guess.
    """
    clip = read_pickle(path)
    try:
        rows = _array(clip["smplx"]).copy()
        if rows.ndim != 2 or rows.shape[1] != SIGNAVATARS_WIDTH:
            raise Unusable(f"its 'smplx' has the shape {rows.shape}, where SignAvatars' is (frames, 182)")
        for side, part in zip(SIDES, ("lhand_pose", "rhand_pose"), strict=True):
            valid = _array(clip.get(f"{side}_valid", np.ones(len(rows)))).reshape(len(rows)) > 0
            if valid.any():
                rows[~valid, _COLUMNS[part]] = np.nan
        frame_of_row = _array(clip.get("total_valid_index", np.arange(len(rows)))).ravel()
    except (LookupError, TypeError, ValueError) as error:
        raise Unusable("it is not a SignAvatars clip, with 'smplx' and a validity for each frame") from error
    return _rows_on_frames(rows[:, :FIT_WIDTH], frame_of_row)


def _rows_on_frames(rows: np.ndarray, frame_of_row: np.ndarray) -> np.ndarray:
    """Put each of the rows (n, width) at its frame (n,) of the video, and NaN at the frames before and between."""
    are_frames = (frame_of_row >= 0) & (frame_of_row < MOST_FRAMES) & (frame_of_row == frame_of_row.round())
    if len(frame_of_row) != len(rows) or not are_frames.all() or (np.diff(frame_of_row) <= 0).any():
        raise Unusable("its total_valid_index must give a frame number for each row of 'smplx', in rising order")
    if not len(rows):
        return rows
    frames = frame_of_row.astype(int)
    _check_coverage(len(rows), frames[-1] + 1 - frames[0])
    fits = np.full((frames[-1] + 1, rows.shape[1]), np.nan, np.float32)
    fits[frames] = rows
    return fits


@contextmanager
def _open_npz(path: Path) -> Iterator[Mapping[str, np.ndarray]]:
    """Yield the file's arrays. Any fault in reading them makes the file Unusable."""
    try:
        with np.load(path) as arrays:
            yield arrays
    except (FileNotFoundError, PermissionError) as error:
        raise Unusable(f"cannot read the file ({error.strerror})") from error
    except (OSError, LookupError, TypeError, ValueError, EOFError, BadZipFile) as error:
        raise Unusable("it is not an .npz file with 'poses' as plain numbers") from error


def _read_npz(path: Path) -> tuple[float, np.ndarray, Face]:
    """Return the frame rate, the poses (frames, 165) and the face."""
    with _open_npz(path) as arrays:
        poses = _array(arrays["poses"])
        poses = poses.reshape(len(poses), -1)
        fps = next((float(arrays[key].item()) for key in _RATE_KEYS if key in arrays), 0)
        face = _npz_face(arrays)
    if poses.shape[1] != ROTATION_FEATURES:
        raise Unusable(f"its poses have {poses.shape[1]} values, where SMPL-X with axis-angle hands has 165")
    if not 5 <= fps <= 1000:
        raise Unusable("it needs a mocap_frame_rate between 5 and 1000")
    return fps, poses, {name: weights for name, weights in face.items() if len(weights) == len(poses)}


def _npz_face(arrays: Mapping[str, np.ndarray]) -> Face:
    """Read SMPL-X's first 10 expression coefficients, and the named shapes that `glos generate` writes."""
    face: Face = {}
    for key in ("expression", "expressions"):
        if key in arrays:
            face |= dict(zip(EXPRESSIONS, _array(arrays[key]).T, strict=False))
    if "face_names" in arrays:
        names = arrays["face_names"].astype(str).tolist()
        face |= dict(zip(names, _array(arrays["face_weights"]).T, strict=True))
    return {name: weights for name, weights in face.items() if np.ndim(weights) == 1}
