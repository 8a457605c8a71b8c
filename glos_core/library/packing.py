"""A sign's frames as one line of text, which is small, and quick to read past.

Each of `Motion.features()` is rounded to a ten-thousandth. Channel by channel, the changes from frame to frame are
written as little-endian 16-bit integers, which wrap round. Those are compressed by zlib, and written in base64.
"""

import base64
import zlib

import numpy as np

UNIT = 1e-4
LARGEST = np.iinfo(np.int16).max


def features_to_text(features: np.ndarray) -> str:
    """features: (frames, channels). A value beyond 3.27 is clipped, so no rotation vector may be longer than pi."""
    levels = np.rint(features / UNIT).clip(-LARGEST, LARGEST).astype(np.int64)
    changes = np.diff(levels, axis=0, prepend=0).astype("<i2")
    return base64.b64encode(zlib.compress(changes.T.tobytes(), 9)).decode()


def text_to_features(text: str, frames: int, channels: int) -> np.ndarray:
    """Return (frames, channels). Raises ValueError if the text is damaged, or holds another number of values."""
    unpacker = zlib.decompressobj()
    try:
        data = unpacker.decompress(base64.b64decode(text), 2 * frames * channels + 1)
    except zlib.error as error:
        raise ValueError("not compressed by zlib") from error
    if not unpacker.eof:
        raise ValueError("too long, or cut short")
    changes = np.frombuffer(data, "<i2").reshape(channels, frames).T
    return (changes.cumsum(0).astype(np.int16) * UNIT).astype(np.float32)
