"""The user's licensed SMPL-X model file, which supplies a skeleton and the relaxed mean hands."""

import io
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch

from glos_core.errors import GlosError
from glos_core.files import scratch_folder
from glos_core.motion.skeleton import FINGERS, JOINTS, SIDES, Skeleton

FILE_NAME = "SMPLX_NEUTRAL.npz"
WHERE_TO_GET_IT = f"register at https://smpl-x.is.tue.mpg.de, download SMPL-X, and give --smplx its {FILE_NAME}"
_NEEDED_ARRAYS = (
    "v_template",
    "shapedirs",
    "posedirs",
    "J_regressor",
    "kintree_table",
    "weights",
    "f",
    "lmk_faces_idx",
    "lmk_bary_coords",
    "hands_componentsl",
    "hands_componentsr",
    "hands_meanl",
    "hands_meanr",
)


@dataclass(frozen=True)
class SmplxModel:
    """mean_hands: (30, 3), the finger joints' rotations in the relaxed pose."""

    skeleton: Skeleton
    mean_hands: np.ndarray


def read_smplx_model(path: Path) -> SmplxModel:
    """Read the model from `path`, which is its file or a folder that holds it."""
    import smplx
    from smplx.joint_names import JOINT_NAMES

    file = next(path.rglob(FILE_NAME), path / FILE_NAME) if path.is_dir() else path
    try:
        # The library would unpickle any object in the file, so it reads a copy of the arrays alone.
        with np.load(file) as stored, scratch_folder() as folder, redirect_stdout(io.StringIO()):
            np.savez(folder / FILE_NAME, **{name: stored[name] for name in _NEEDED_ARRAYS})
            model = smplx.SMPLX(str(folder), use_pca=False, flat_hand_mean=False)
        with torch.no_grad():
            flat_hands = {f"{side}_hand_pose": -getattr(model, f"{side}_hand_mean")[None] for side in SIDES}
            positions = dict(zip(JOINT_NAMES, model(**flat_hands).joints[0].double().numpy(), strict=False))
    except (OSError, LookupError, ValueError, TypeError, RuntimeError, EOFError, BadZipFile) as error:
        raise GlosError(f"{file} is not an SMPL-X model's .npz file: {WHERE_TO_GET_IT}.") from error
    markers: dict[str, tuple[str, np.ndarray]] = {}
    for side in SIDES:
        markers |= {f"{side}_{name}_tip": (f"{side}_{name}3", positions[f"{side}_{name}"]) for name in FINGERS}
        markers |= {f"{side}_{name}": ("head", positions[f"{side}_{name}"]) for name in ("eye", "ear")}
        markers[f"{side}_mouth"] = ("head", positions[f"{side}_mouth_1"])
    mean_hands = torch.cat([model.left_hand_mean, model.right_hand_mean]).view(-1, 3).numpy()
    return SmplxModel(Skeleton(np.array([positions[name] for name in JOINTS]), markers), mean_hands)
