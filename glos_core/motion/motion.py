"""`Motion`, the one currency between the corpus, the networks, the backend and the rig."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import GlosError
from ..limits import MOST_FRAMES
from .skeleton import JOINTS

SPELLING_PREFIX = "fs-"
ROTATION_FEATURES = 3 * len(JOINTS)
EXPRESSIONS = tuple(f"Exp{number:03}" for number in range(10))  # SMPL-X's coefficients, as its add-ons name them


@dataclass(frozen=True)
class Sign:
    """One gloss on the timeline. Frames count from 0, and `end` is exclusive.

    words: the text that it stands for. substituted: it is another word's sign.
    variant: which way to sign it, from 1. length: times its usual length. pause: seconds for which its end is held.
    ends_sentence: the hands then come to rest. rise, fall: the frames that they take from and to rest, if they do.
    speed: as it is played. tokens: the networks' own form of it, from which its neighbours can be signed again.
    """

    gloss: str
    start: int
    end: int
    words: str = ""
    substituted: bool = False
    marks: tuple[str, ...] = ()
    variant: int = 1
    length: float = 1
    pause: float = 0
    ends_sentence: bool = False
    rise: int = 0
    fall: int = 0
    speed: float = 1
    tokens: str = field(default="", repr=False, compare=False)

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
        columns = [self.rotations.reshape(len(self), -1), *(own[:, None] for own in self.face.values())]
        return np.concatenate(columns, 1, dtype=np.float32)

    @classmethod
    def from_features(
        cls, fps: float, features: np.ndarray, face_channels: Sequence[str], signs: tuple[Sign, ...] = ()
    ) -> "Motion":
        face = dict(zip(face_channels, features[:, ROTATION_FEATURES:].T, strict=True))
        return cls(fps, features[:, :ROTATION_FEATURES].reshape(len(features), len(JOINTS), 3), face, signs)

    def cut(self, start: int, end: int) -> "Motion":
        """Its frames from `start` to before `end`, with the signs that lie wholly among them."""
        signs = tuple(sign.moved(-start) for sign in self.signs if start <= sign.start and sign.end <= end)
        face = {name: own[start:end] for name, own in self.face.items()}
        return Motion(self.fps, self.rotations[start:end], face, signs)

    def with_channels(self, names: Sequence[str]) -> "Motion":
        """With exactly these face channels. One that it lacks is 0."""
        return replace(self, face={name: self.face.get(name, np.zeros(len(self), np.float32)) for name in names})

    def timeline(self) -> dict[str, Any]:
        fps = int(self.fps) if float(self.fps).is_integer() else self.fps
        signs = [{key: own for key, own in vars(sign).items() if key != "tokens"} for sign in self.signs]
        return {"fps": fps, "frames": len(self), "signs": signs, "notes": self.notes}

    def retimed(self, fps: float, speed: float = 1) -> "Motion":
        """The same signing at another frame rate, `speed` times as fast."""
        if not (0 < fps < np.inf and 0 < speed < np.inf):
            raise GlosError("A frame rate and a speed must be numbers above 0.")
        if len(self) / self.fps / speed * fps > max(len(self), 2 * MOST_FRAMES):  # an export may double the rate
            raise GlosError(f"That would take over {2 * MOST_FRAMES:,} frames: lower the frame rate, or split it.")
        faster = replace(self, signs=tuple(replace(sign, speed=sign.speed * speed) for sign in self.signs))
        ends = np.array([0, len(self)])
        return faster.warped(fps, ends, ends / self.fps / speed)

    def warped(self, fps: float, frames: np.ndarray, seconds: np.ndarray) -> "Motion":
        """At `fps`, with each of its `frames`, from 0 to its length, played at the matching time."""
        count = max(1, int(np.ceil(np.interp(len(self) - 1, frames, seconds) * fps - 1e-6)) + 1)
        times = np.interp(np.arange(count) / fps, seconds, frames)
        if len(frames) > 2:  # ease into each change of pace
            reach = round(0.07 * fps)
            held = np.pad(times, reach, "reflect", reflect_type="odd")
            times = np.convolve(held, np.full(2 * reach + 1, 1 / (2 * reach + 1)), "valid")
        borders = [(own.start - own.rise, own.start, own.end, own.end + own.fall) for own in self.signs]
        signs = []
        for sign, own in zip(
            self.signs, np.rint(np.interp(borders, frames, seconds) * fps).astype(int).tolist(), strict=True
        ):
            start = min(own[1], count - 1)
            end = min(max(own[2], start + 1), count)
            signs.append(
                replace(sign, start=start, end=end, rise=max(start - own[0], 0), fall=max(min(own[3], count) - end, 0))
            )
        unchanged = count == len(self) and np.allclose(times, np.arange(count), rtol=0, atol=1e-6)
        played = self if unchanged else Motion.from_features(fps, sample(self.features(), times), list(self.face))
        face = {name: own if name in EXPRESSIONS else own.clip(0, 1) for name, own in played.face.items()}
        return Motion(fps, played.rotations, face, tuple(signs), self.notes)


def joined(motions: Sequence[Motion]) -> Motion:
    """End to end. They share a frame rate and face channels."""
    if len(motions) == 1:
        return motions[0]
    starts = np.cumsum([0, *map(len, motions)]).tolist()
    signs = [sign.moved(start) for motion, start in zip(motions, starts, strict=False) for sign in motion.signs]
    features = np.concatenate([motion.features() for motion in motions])
    return Motion.from_features(motions[0].fps, features, list(motions[0].face), tuple(signs))


def sample(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """(frames, ...) at fractional frame numbers (n,) -> (n, ...), on a Catmull-Rom spline that holds its ends."""
    if len(times) > 4096:  # in blocks, which stay in the processor's cache
        return np.concatenate([sample(values, own) for own in np.array_split(times, len(times) // 2048)])
    times = times.clip(0, len(values) - 1)
    whole = times.astype(int)
    t = (times - whole).astype(values.dtype).reshape(-1, *[1] * (values.ndim - 1))
    a, b, c, d = (values[(whole + shift).clip(0, len(values) - 1)] for shift in (-1, 0, 1, 2))
    return np.asarray(b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))))
