"""A name for what a model's tokens mean, so that stored tokens are never decoded by another model."""

import hashlib
from pathlib import Path

from safetensors import SafetensorError, safe_open

from .folder import WEIGHTS, ModelInfo, damaged

CODEC_PREFIX = "codec."


def model_fingerprint(folder: Path, info: ModelInfo) -> str:
    """Twelve hexadecimal digits, which two models share if they decode tokens to the same motion.

    They cover the codec's weights and the layout of its tokens and frames. So they stay the same in a copy of the
    folder, and after `glos teach` and `glos choose`, which leave the codec alone.
    """
    layout = (info.config.frames_per_step, info.config.part_digits, info.config.mask, float(info.fps))
    digest = hashlib.sha256(repr((layout, info.face_channels)).encode())
    try:
        with safe_open(folder / WEIGHTS, "numpy") as weights:
            names = weights.keys()
            for name in sorted(name for name in names if name.startswith(CODEC_PREFIX)):
                digest.update(weights.get_tensor(name).tobytes())
    except (OSError, SafetensorError, TypeError) as error:
        raise damaged(folder) from error
    return digest.hexdigest()[:12]
