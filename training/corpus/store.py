"""The corpus on disk: corpus.json, and every clip's frames end to end in motion.npy."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from glos_core.errors import GlosError
from glos_core.files import read_versioned_json, replacing, write_json
from glos_core.motion.motion import Motion, Sign
from glos_core.motion.skeleton import Skeleton

VERSION = 1
FILES = ("corpus.json", "motion.npy")


@dataclass(frozen=True)
class Clip:
    source: str
    motion: Motion
    mirrored: bool = False


@dataclass(frozen=True)
class Corpus:
    """All clips share a frame rate and face channels. rest: (55, 3), the pose between sentences."""

    clips: list[Clip]
    skeleton: Skeleton
    rest: np.ndarray
    spoken_language: str = ""
    signed_language: str = ""
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def fps(self) -> float:
        return self.clips[0].motion.fps

    @property
    def face_channels(self) -> tuple[str, ...]:
        return tuple(self.clips[0].motion.face)

    def save(self, folder: Path) -> None:
        clips = [
            {
                "source": clip.source,
                "frames": len(clip.motion),
                "mirrored": clip.mirrored,
                "signs": [{"gloss": sign.gloss, "start": sign.start, "end": sign.end} for sign in clip.motion.signs],
            }
            for clip in self.clips
        ]
        content = {
            "format": "glos-corpus",
            "version": VERSION,
            "fps": self.fps,
            "spoken_language": self.spoken_language,
            "signed_language": self.signed_language,
            "face_channels": self.face_channels,
            "skeleton": self.skeleton.to_json(),
            "rest": self.rest.tolist(),
            "clips": clips,
            "skipped": self.skipped,
        }
        with replacing(folder / "motion.npy") as draft:
            np.save(draft, np.concatenate([clip.motion.features() for clip in self.clips]))
        write_json(folder / "corpus.json", content)

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        if not (folder / "corpus.json").is_file():
            raise GlosError(f"There is no corpus in {folder}: make one with 'glos prepare'.")
        content = read_versioned_json(folder / "corpus.json", "corpus", VERSION)
        try:
            frames = np.load(folder / "motion.npy", mmap_mode="r")
            *parts, beyond = np.split(frames, np.cumsum([clip["frames"] for clip in content["clips"]]))
            if len(beyond) or len(parts[-1]) != content["clips"][-1]["frames"]:
                raise ValueError("the frame counts differ")
            clips = []
            for clip, part in zip(content["clips"], parts, strict=True):
                signs = tuple(Sign(**sign) for sign in clip["signs"])
                motion = Motion.from_features(content["fps"], part, content["face_channels"], signs)
                clips.append(Clip(clip["source"], motion, clip["mirrored"]))
            skeleton, rest = Skeleton.from_json(content["skeleton"]), np.array(content["rest"], np.float32)
            return cls(
                clips, skeleton, rest, content["spoken_language"], content["signed_language"], content["skipped"]
            )
        except (OSError, EOFError, ValueError, LookupError, TypeError) as error:
            raise GlosError(f"The corpus in {folder} is damaged: prepare it again.") from error
