"""`Motion`, the one currency between the corpus, the networks, the backend and the rig."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from .skeleton import JOINTS

SPELLING_PREFIX = "fs-"
ROTATION_FEATURES = 3 * len(JOINTS)
EXPRESSIONS = tuple(f"Exp{number:03}" for number in range(10))  # SMPL-X's coefficients, as its add-ons name them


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

    def moved(self, frames: int) -> "Sign":
        return replace(self, start=self.start + frames, end=self.end + frames)

    @property
    def spelled(self) -> bool:
        return self.gloss.startswith(SPELLING_PREFIX)


@dataclass(frozen=True)
class Motion:
    """rotations: (frames, 55, 3), local axis-angle vectors from SMPL-X's zero pose, with flat hands.

    face: ARKit shape names or EXPRESSIONS, each with its weights (frames,).
    notes: what the user should be told about it.
    """

    fps: float
    rotations: np.ndarray
    face: dict[str, np.ndarray] = field(default_factory=dict)
    signs: tuple[Sign, ...] = ()
    notes: tuple[str, ...] = ()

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

    def cut(self, start: int, end: int) -> "Motion":
        """Its frames from `start` to before `end`, with the signs that lie wholly among them."""
        signs = tuple(sign.moved(-start) for sign in self.signs if start <= sign.start and sign.end <= end)
        return Motion(
            self.fps, self.rotations[start:end], {name: own[start:end] for name, own in self.face.items()}, signs
        )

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
        face = {name: sample(weights, times) for name, weights in self.face.items()}
        face = {name: weights if name in EXPRESSIONS else weights.clip(0, 1) for name, weights in face.items()}
        return Motion(fps, sample(self.rotations, times), face, tuple(signs), self.notes)


def joined(motions: Sequence[Motion]) -> Motion:
    """End to end. They share a frame rate and face channels."""
    starts = np.cumsum([0, *map(len, motions)]).tolist()
    signs = [sign.moved(start) for motion, start in zip(motions, starts, strict=False) for sign in motion.signs]
    features = np.concatenate([motion.features() for motion in motions])
    return Motion.from_features(motions[0].fps, features, list(motions[0].face), tuple(signs))


def sample(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """(frames, ...) at fractional frame numbers (n,) -> (n, ...), on a Catmull-Rom spline that holds its ends."""
    times = times.clip(0, len(values) - 1)
    whole = times.astype(int)
    t = (times - whole).astype(values.dtype).reshape(-1, *[1] * (values.ndim - 1))
    a, b, c, d = (values[(whole + shift).clip(0, len(values) - 1)] for shift in (-1, 0, 1, 2))
    return np.asarray(b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))))
