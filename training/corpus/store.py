"""The corpus on disk: corpus.json, and every clip's frames end to end in motion.npy.

Frames are read when they are asked for, so memory does not grow with the corpus.
"""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from glos_core.errors import GlosError
from glos_core.files import read_versioned_json, write_json
from glos_core.motion.motion import ROTATION_FEATURES, Motion, Sign
from glos_core.motion.skeleton import Skeleton

VERSION = 2
DESCRIPTION, FRAMES = FILES = ("corpus.json", "motion.npy")
TRAIN, DEV, TEST = SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class FrameFile:
    """A .npy file of float32 (frames, 165 + face channels), whose values start at byte `offset`."""

    path: Path
    offset: int
    fps: float
    face_channels: tuple[str, ...]

    @property
    def width(self) -> int:
        return ROTATION_FEATURES + len(self.face_channels)

    def read(self, first: int, frames: int) -> np.ndarray:
        values = np.fromfile(self.path, "<f4", frames * self.width, offset=self.offset + 4 * first * self.width)
        return values.reshape(frames, self.width)


class FrameWriter:
    def __init__(self, stream: BinaryIO, fps: float, face_channels: tuple[str, ...]) -> None:
        self.stream, self.frames, self.width = stream, 0, ROTATION_FEATURES + len(face_channels)
        self._write_header()
        self.file = FrameFile(Path(stream.name), stream.tell(), fps, face_channels)

    def add(self, motion: Motion) -> int:
        """Returns the number of its first frame. A face channel that it lacks is 0."""
        self.stream.write(motion.with_channels(self.file.face_channels).features().astype("<f4").tobytes())
        self.frames += len(motion)
        return self.frames - len(motion)

    def finish(self) -> None:
        self.stream.seek(0)
        self._write_header()  # NumPy leaves room in it for the first axis to grow
        self.stream.flush()

    def _write_header(self) -> None:
        header = {"descr": "<f4", "fortran_order": False, "shape": (self.frames, self.width)}
        np.lib.format.write_array_header_1_0(self.stream, header)


@dataclass(frozen=True)
class Clip:
    """A take of one sign or, with `sentence`, continuous signing."""

    source: str
    signs: tuple[Sign, ...]
    frames: int
    first: int
    file: FrameFile = field(repr=False, compare=False)
    mirrored: bool = False
    sentence: bool = False
    text: str = ""
    split: str = TRAIN
    aligned: bool = False  # its spans were found, and not given

    @property
    def glosses(self) -> tuple[str, ...]:
        return tuple(sign.gloss for sign in self.signs)

    def features(self) -> np.ndarray:
        return self.file.read(self.first, self.frames)

    @property
    def motion(self) -> Motion:
        return Motion.from_features(self.file.fps, self.features(), self.file.face_channels, self.signs)


@dataclass(frozen=True)
class Translation:
    source: str
    text: str
    glosses: tuple[str, ...]
    split: str = TRAIN


@dataclass(frozen=True)
class Corpus:
    """rest: (55, 3), the pose between sentences. unfilmed: sentences with text and glosses, but no motion."""

    file: FrameFile
    clips: list[Clip]
    skeleton: Skeleton
    rest: np.ndarray
    spoken_language: str = ""
    signed_language: str = ""
    unfilmed: list[Translation] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def fps(self) -> float:
        return self.file.fps

    @property
    def face_channels(self) -> tuple[str, ...]:
        return self.file.face_channels

    def takes(self, split: str = TRAIN) -> list[Clip]:
        return [clip for clip in self.clips if clip.split == split and not clip.sentence]

    def sentences(self, split: str = TRAIN) -> list[Clip]:
        return [clip for clip in self.clips if clip.split == split and clip.sentence]

    def translations(self, split: str = TRAIN) -> list[Translation]:
        filmed = [Translation(own.source, own.text, own.glosses, split) for own in self.sentences(split) if own.text]
        return filmed + [own for own in self.unfilmed if own.split == split]

    def describe_in(self, path: Path) -> None:
        clips = [
            {
                name: getattr(clip, name)
                for name in ("source", "frames", "mirrored", "sentence", "text", "split", "aligned")
            }
            | {"signs": [{"gloss": sign.gloss, "start": sign.start, "end": sign.end} for sign in clip.signs]}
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
            "unfilmed": [asdict(own) for own in self.unfilmed],
            "skipped": self.skipped,
        }
        write_json(path, content, indent=None)

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        """What version 2 added has defaults, which are right for version 1."""
        if not (folder / DESCRIPTION).is_file():
            raise GlosError(f"There is no corpus in {folder}: make one with 'glos prepare'.")
        content = read_versioned_json(folder / DESCRIPTION, "corpus", VERSION)
        try:
            return cls._from_json(content, folder / FRAMES)
        except (OSError, EOFError, ValueError, LookupError, TypeError) as error:
            raise GlosError(f"The corpus in {folder} is damaged: prepare it again.") from error

    @classmethod
    def _from_json(cls, content: dict[str, Any], path: Path) -> "Corpus":
        with path.open("rb") as stream:
            np.lib.format.read_magic(stream)
            shape = np.lib.format.read_array_header_1_0(stream)[0]
            file = FrameFile(path, stream.tell(), content["fps"], tuple(content["face_channels"]))
        firsts = np.cumsum([0] + [clip["frames"] for clip in content["clips"]]).tolist()
        if shape != (firsts[-1], file.width) or path.stat().st_size != file.offset + 4 * firsts[-1] * file.width:
            raise ValueError("the frame counts differ")
        clips = [
            Clip(**clip | {"signs": tuple(Sign(**sign) for sign in clip["signs"])}, first=first, file=file)
            for clip, first in zip(content["clips"], firsts, strict=False)
        ]
        return cls(
            file,
            clips,
            Skeleton.from_json(content["skeleton"]),
            np.array(content["rest"], np.float32),
            content["spoken_language"],
            content["signed_language"],
            [Translation(**own | {"glosses": tuple(own["glosses"])}) for own in content.get("unfilmed", ())],
            content["skipped"],
        )
