"""The corpus on disk: corpus.json, and every clip's frames end to end in motion.npy.

Frames are read when they are asked for, so memory does not grow with the corpus.
"""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from glos_core.errors import GlosError
from glos_core.files import read_versioned_json, write_json
from glos_core.model.vocabulary import RECORDED
from glos_core.motion.motion import ROTATION_FEATURES, Motion
from glos_core.motion.skeleton import Skeleton
from glos_core.motion.spec import Sign

from .folder import DESCRIPTION, FRAMES, corpus_file

VERSION = 2
TRAIN, DEV, TEST = SPLITS = ("train", "dev", "test")
_VALUE_TYPE = np.dtype("<f4")
# What corpus.json holds of a clip, and of each of its signs. A change to either is a new VERSION.
_CLIP_KEYS = ("source", "frames", "mirrored", "sentence", "text", "split", "aligned")
_SIGN_KEYS = ("gloss", "start", "end")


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

    def byte_of(self, frame: int) -> int:
        return self.offset + frame * self.width * _VALUE_TYPE.itemsize

    def read(self, first: int, frames: int) -> np.ndarray:
        """Return the features (frames, width) from frame `first` on."""
        values = np.fromfile(self.path, _VALUE_TYPE, frames * self.width, offset=self.byte_of(first))
        return values.reshape(frames, self.width)


class FrameWriter:
    """Writes a FrameFile one motion at a time."""

    def __init__(self, stream: BinaryIO, fps: float, face_channels: tuple[str, ...]) -> None:
        self.stream, self.frames, self.width = stream, 0, ROTATION_FEATURES + len(face_channels)
        self._write_header()
        self.file = FrameFile(Path(stream.name), stream.tell(), fps, face_channels)

    def add(self, motion: Motion) -> int:
        """Append a motion, and return the number of its first frame. A face channel that it lacks is 0."""
        self.stream.write(motion.with_channels(self.file.face_channels).features().astype(_VALUE_TYPE).tobytes())
        self.frames += len(motion)
        return self.frames - len(motion)

    def finish(self) -> None:
        self.stream.seek(0)
        self._write_header()  # NumPy leaves room in it for the first axis to grow
        self.stream.flush()

    def _write_header(self) -> None:
        header = {"descr": _VALUE_TYPE.str, "fortran_order": False, "shape": (self.frames, self.width)}
        np.lib.format.write_array_header_1_0(self.stream, header)


@dataclass(frozen=True)
class Clip:
    """A take of one sign or, with `sentence`, continuous signing. That has no signs if it has no glosses.

    first: the number of its first frame in `file`.
    mirrored: whether its signer was left-handed, and was mirrored.
    aligned: whether its signs' spans were found by alignment, and not given.
    origin: as a model's `Variant` has it. The file has this key only where it is not 'recorded'.
    """

    source: str
    signs: tuple[Sign, ...]
    frames: int
    first: int
    file: FrameFile = field(repr=False, compare=False)
    mirrored: bool = False
    sentence: bool = False
    text: str = ""
    split: str = TRAIN
    aligned: bool = False
    origin: str = RECORDED

    def to_json(self) -> dict[str, Any]:
        signs = [{key: getattr(sign, key) for key in _SIGN_KEYS} for sign in self.signs]
        content = {key: getattr(self, key) for key in _CLIP_KEYS} | {"signs": signs}
        return content if self.origin == RECORDED else content | {"origin": self.origin}

    @classmethod
    def from_json(cls, content: dict[str, Any], first: int, file: FrameFile) -> "Clip":
        signs = tuple(Sign(**{key: sign[key] for key in _SIGN_KEYS}) for sign in content["signs"])
        origin = content.get("origin", RECORDED)
        return cls(signs=signs, first=first, file=file, origin=origin, **{key: content[key] for key in _CLIP_KEYS})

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
    """A sentence's text and glosses, from which a glosser learns."""

    source: str
    text: str
    glosses: tuple[str, ...]
    split: str = TRAIN


@dataclass(frozen=True)
class Corpus:
    """Clips of signing, at one frame rate and on one skeleton.

    rest: (55, 3), the pose between sentences.
    signed_language: its ISO 639-3 code, such as 'ase', or '' if it is not known.
    unfilmed: sentences with text and glosses, but no motion.
    skipped: the reason that each unusable entry was left out, by its place in the annotations.
    """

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
        """Return the split's sentences that have glosses."""
        return [clip for clip in self.continuous(split) if clip.signs]

    def continuous(self, split: str = TRAIN) -> list[Clip]:
        """Return the split's sentences, with or without glosses."""
        return [clip for clip in self.clips if clip.split == split and clip.sentence]

    def translations(self, split: str = TRAIN) -> list[Translation]:
        """Return the split's sentences that have text, with or without motion."""
        with_text = [clip for clip in self.sentences(split) if clip.text]
        filmed = [Translation(clip.source, clip.text, clip.glosses, split) for clip in with_text]
        return filmed + [translation for translation in self.unfilmed if translation.split == split]

    def describe_in(self, path: Path) -> None:
        """Write all but the frames to `path`, as corpus.json."""
        content = {
            "format": "glos-corpus",
            "version": VERSION,
            "fps": self.fps,
            "spoken_language": self.spoken_language,
            "signed_language": self.signed_language,
            "face_channels": self.face_channels,
            "skeleton": self.skeleton.to_json(),
            "rest": self.rest.tolist(),
            "clips": [clip.to_json() for clip in self.clips],
            "unfilmed": [asdict(translation) for translation in self.unfilmed],
            "skipped": self.skipped,
        }
        write_json(path, content, indent=None)

    @classmethod
    def load(cls, folder: Path) -> "Corpus":
        description = corpus_file(folder, DESCRIPTION)
        if not description.is_file():
            raise GlosError(f"There is no corpus in {folder}: make one with 'glos prepare'.")
        content = read_versioned_json(description, "corpus", VERSION)
        try:
            return cls._from_json(content, corpus_file(folder, FRAMES))
        except (OSError, EOFError, ValueError, LookupError, TypeError) as error:
            raise GlosError(f"The corpus in {folder} is damaged: prepare it again, with --replace.") from error

    @classmethod
    def _from_json(cls, content: dict[str, Any], frames_path: Path) -> "Corpus":
        with frames_path.open("rb") as stream:
            np.lib.format.read_magic(stream)
            shape, _, _ = np.lib.format.read_array_header_1_0(stream)
            file = FrameFile(frames_path, stream.tell(), content["fps"], tuple(content["face_channels"]))
        clips, frames = [], 0
        for stored_clip in content["clips"]:
            clips.append(Clip.from_json(stored_clip, frames, file))
            frames += clips[-1].frames
        if shape != (frames, file.width) or frames_path.stat().st_size != file.byte_of(frames):
            raise ValueError("the frame counts differ")
        return cls(
            file=file,
            clips=clips,
            skeleton=Skeleton.from_json(content["skeleton"]),
            rest=np.array(content["rest"], np.float32),
            spoken_language=content["spoken_language"],
            signed_language=content["signed_language"],
            unfilmed=[Translation(**stored | {"glosses": tuple(stored["glosses"])}) for stored in content["unfilmed"]],
            skipped=content["skipped"],
        )
