"""`Motion`, the one currency between the corpus, the networks, the backend and the rig."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import GlosError
from ..limits import MOST_FRAMES
from .cues import Cue, LeftOut, known_keys
from .provenance import Provenance
from .sentences import ScriptSentence
from .skeleton import JOINTS
from .spec import Sign

TIMELINE_VERSION = 2  # the first had no number, and no cues
FRAMES_A_BLOCK = 2048  # that are resampled at once, so that they stay in the processor's cache
ROTATION_FEATURES = 3 * len(JOINTS)
EXPRESSIONS = tuple(f"Exp{number:03}" for number in range(10))  # SMPL-X's coefficients, as its add-ons name them


@dataclass(frozen=True)
class Motion:
    """rotations: (frames, 55, 3), local axis-angle vectors from SMPL-X's zero pose, with flat hands.

    face: ARKit shape names or EXPRESSIONS, each with its weights (frames,).
    notes: what the user should be told about it.
    cues: the subtitles that it signs, which its signs name by index.
    left_out: the parts of its script that are not signed.
    language: the code of its signed language.
    sentences: those of its script, which its signs name by index.
    provenance: the model that signed it, if one did.
    """

    fps: float
    rotations: np.ndarray
    face: dict[str, np.ndarray] = field(default_factory=dict)
    signs: tuple[Sign, ...] = ()
    notes: tuple[str, ...] = ()
    cues: tuple[Cue, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    language: str = ""
    sentences: tuple[ScriptSentence, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)

    def __len__(self) -> int:
        return len(self.rotations)

    def features(self) -> np.ndarray:
        """(frames, 165 + face channels): the rotations, then the face."""
        columns = [self.rotations.reshape(len(self), -1), *(weights[:, None] for weights in self.face.values())]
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
        face = {name: weights[start:end] for name, weights in self.face.items()}
        return Motion(self.fps, self.rotations[start:end], face, signs, provenance=self.provenance)

    def with_channels(self, names: Sequence[str]) -> "Motion":
        """With exactly these face channels. One that it lacks is 0."""
        return replace(self, face={name: self.face.get(name, np.zeros(len(self), np.float32)) for name in names})

    def timeline(self, tokens: bool = False) -> dict[str, Any]:
        """All of the motion but its frames, as JSON. The signs' tokens are in it only if they are asked for."""
        signs = [sign.to_json() for sign in self.signs]
        if not tokens:
            for sign in signs:
                del sign["tokens"]
        return {
            "version": TIMELINE_VERSION,
            "fps": int(self.fps) if float(self.fps).is_integer() else self.fps,
            "frames": len(self),
            "language": self.language,
            "signs": signs,
            "cues": [dict(vars(cue)) for cue in self.cues],
            "left_out": [dict(vars(piece)) for piece in self.left_out],
            "sentences": [sentence.to_json() for sentence in self.sentences],
            "provenance": self.provenance.to_json(),
            "notes": self.notes,
        }

    @classmethod
    def from_timeline(cls, timeline: dict[str, Any], features: np.ndarray, face_channels: Sequence[str]) -> "Motion":
        """The inverse of `timeline` and `features`. Keys from a later version are ignored."""
        signs = tuple(map(Sign.from_json, timeline["signs"]))
        return replace(
            cls.from_features(timeline["fps"], features, face_channels, signs),
            notes=tuple(map(str, timeline["notes"])),
            cues=tuple(Cue(**known_keys(Cue, cue)) for cue in timeline.get("cues", ())),
            left_out=tuple(LeftOut(**known_keys(LeftOut, piece)) for piece in timeline.get("left_out", ())),
            language=timeline.get("language", ""),
            sentences=tuple(
                ScriptSentence(**known_keys(ScriptSentence, sentence)) for sentence in timeline.get("sentences", ())
            ),
            provenance=Provenance.from_json(timeline.get("provenance", {})),
        )

    def retimed(self, fps: float, speed: float = 1) -> "Motion":
        """The same signing at another frame rate, `speed` times as fast."""
        if not (0 < fps < np.inf and 0 < speed < np.inf):
            raise GlosError("A frame rate and a speed must be numbers above 0.")
        if len(self) / self.fps / speed * fps > max(len(self), 2 * MOST_FRAMES):  # an export may double the rate
            raise GlosError(f"That would take over {2 * MOST_FRAMES:,} frames: lower the frame rate, or split it.")
        signs = tuple(replace(sign, speed=sign.speed * speed) for sign in self.signs)
        cues = tuple(replace(cue, start=cue.start / speed, end=cue.end / speed) for cue in self.cues)
        faster = replace(self, signs=signs, cues=cues)
        ends = np.array([0, len(self)])
        return faster.warped(fps, ends, ends / self.fps / speed)

    def warped(self, fps: float, frames: np.ndarray, seconds: np.ndarray) -> "Motion":
        """The motion at `fps`, with each of `frames`, which run from 0 to its length, played at the matching time."""
        count = max(1, int(np.ceil(np.interp(len(self) - 1, frames, seconds) * fps - 1e-6)) + 1)
        source_frames = np.interp(np.arange(count) / fps, seconds, frames)
        if len(frames) > 2:  # ease into each change of pace
            reach = round(0.07 * fps)
            padded = np.pad(source_frames, reach, "reflect", reflect_type="odd")
            source_frames = np.convolve(padded, np.full(2 * reach + 1, 1 / (2 * reach + 1)), "valid")
        borders = [(sign.start - sign.rise, sign.start, sign.end, sign.end + sign.fall) for sign in self.signs]
        played_borders = np.rint(np.interp(np.array(borders), frames, seconds) * fps).astype(int).tolist()
        signs = []
        for sign, (rises, starts, ends, rests) in zip(self.signs, played_borders, strict=True):
            start = min(starts, count - 1)
            end = min(max(ends, start + 1), count)
            rise, fall = max(start - rises, 0), max(min(rests, count) - end, 0)
            signs.append(replace(sign, start=start, end=end, rise=rise, fall=fall))
        rotations, face = self.rotations, self.face
        if count != len(self) or not np.allclose(source_frames, np.arange(count), rtol=0, atol=1e-6):
            rotations = sample(rotations, source_frames)
            face = {name: sample(weights, source_frames) for name, weights in face.items()}
        face = {name: weights if name in EXPRESSIONS else weights.clip(0, 1) for name, weights in face.items()}
        return replace(self, fps=fps, rotations=rotations, face=face, signs=tuple(signs))


def joined(motions: Sequence[Motion]) -> Motion:
    """The motions end to end. They must share a frame rate and face channels."""
    if len(motions) == 1:
        return motions[0]
    starts = np.cumsum([0, *map(len, motions)]).tolist()
    signs = [sign.moved(start) for motion, start in zip(motions, starts, strict=False) for sign in motion.signs]
    features = np.concatenate([motion.features() for motion in motions])
    return Motion.from_features(motions[0].fps, features, list(motions[0].face), tuple(signs))


def sample(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """(frames, ...) at fractional frame numbers (n,) -> (n, ...), on a Catmull-Rom spline that holds its ends."""
    if len(times) > FRAMES_A_BLOCK:
        result = np.empty((len(times), *values.shape[1:]), values.dtype)
        for start in range(0, len(times), FRAMES_A_BLOCK):
            result[start : start + FRAMES_A_BLOCK] = sample(values, times[start : start + FRAMES_A_BLOCK])
        return result
    times = times.clip(0, len(values) - 1)
    whole = times.astype(int)
    t = (times - whole).astype(values.dtype).reshape(-1, *[1] * (values.ndim - 1))
    a, b, c, d = (values[(whole + shift).clip(0, len(values) - 1)] for shift in (-1, 0, 1, 2))
    return np.asarray(b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))))
