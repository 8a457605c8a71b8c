"""The formats that need no rig: SMPL-X's .npz, and the glosses as WebVTT."""

import json
from collections.abc import Sequence
from html import escape
from pathlib import Path

import numpy as np

from ..motion.cues import clock_time
from ..motion.motion import EXPRESSIONS, Motion
from ..motion.spec import Sign

SMPLX_ADDON_FPS = 30  # the official add-on refuses a slower file, unless its sign setting is lowered


def write_npz(path: Path, motion: Motion) -> None:
    """Write SMPL-X parameters in AMASS's layout, Y up and with flat hands, and ARKit's face weights beside them."""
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
            glos_provenance=json.dumps(motion.provenance.to_json()),
        )


def write_vtt(path: Path, signs: Sequence[Sign], fps: float) -> None:
    """Write each gloss as a WebVTT cue."""
    cues = (
        f"{clock_time(sign.start / fps)} --> {clock_time(sign.end / fps)}\n{escape(sign.gloss, False)}\n"
        for sign in signs
    )
    path.write_text("\n".join(["WEBVTT\n", *cues]), encoding="utf-8")
