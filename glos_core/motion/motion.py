"""`Motion`, the one currency between the corpus, the networks, the backend and the rig."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from .skeleton import JOINTS

SPELLING_PREFIX = "fs-"
ROTATION_FEATURES = 3 * len(JOINTS)


@dataclass(frozen=True)
class Sign:
    """One gloss on the timeline. Frames count from 0, and `end` is exclusive.

    `words` is the text that it stands for, and `substituted` says that it is another word's sign.
    """

    gloss: str
    start: int
    end: int
    words: str = ""
    substituted: bool = False
    marks: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Sign":
        return replace(cls(**content), marks=tuple(content.get("marks", ())))

    @property
    def spelled(self) -> bool:
        return self.gloss.startswith(SPELLING_PREFIX)


@dataclass(frozen=True)
class Motion:
    """rotations: (frames, 55, 3), local axis-angle vectors from SMPL-X's zero pose, with flat hands.

    face: ARKit shape names, each with its weights (frames,).
    """

    fps: float
    rotations: np.ndarray
    face: dict[str, np.ndarray] = field(default_factory=dict)
    signs: tuple[Sign, ...] = ()

    def __len__(self) -> int:
        return len(self.rotations)

    def features(self) -> np.ndarray:
        """(frames, 165 + face channels): the rotations, then the face."""
        return np.column_stack([self.rotations.reshape(len(self), -1), *self.face.values()]).astype(np.float32)

    @classmethod
    def from_features(
        cls, fps: float, features: np.ndarray, face_channels: Sequence[str], signs: tuple[Sign, ...] = ()
    ) -> "Motion":
        face = dict(zip(face_channels, features[:, ROTATION_FEATURES:].T, strict=True))
        return cls(fps, features[:, :ROTATION_FEATURES].reshape(len(features), len(JOINTS), 3), face, signs)

    def timeline(self) -> dict[str, Any]:
        fps = int(self.fps) if float(self.fps).is_integer() else self.fps
        return {"fps": fps, "frames": len(self), "signs": [asdict(sign) for sign in self.signs]}

    def retimed(self, fps: float, speed: float = 1) -> "Motion":
        """The same signing at another frame rate, `speed` times as fast."""
        step = self.fps * speed / fps
        times = np.arange(max(1, int(np.ceil((len(self) - 1) / step - 1e-6)) + 1)) * step
        signs = []
        for sign in self.signs:
            start = min(round(sign.start / step), len(times) - 1)
            signs.append(replace(sign, start=start, end=min(max(round(sign.end / step), start + 1), len(times))))
        face = {name: sample(weights, times).clip(0, 1) for name, weights in self.face.items()}
        return Motion(fps, sample(self.rotations, times), face, tuple(signs))


def sample(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """(frames, ...) at fractional frame numbers (n,) -> (n, ...), on a Catmull-Rom spline that holds its ends."""
    times = times.clip(0, len(values) - 1)
    whole = times.astype(int)
    t = (times - whole).astype(values.dtype).reshape(-1, *[1] * (values.ndim - 1))
    a, b, c, d = (values[(whole + shift).clip(0, len(values) - 1)] for shift in (-1, 0, 1, 2))
    return np.asarray(b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))))
