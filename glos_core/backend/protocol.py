"""What the backend and its clients send each other. docs/backend.md describes it."""

import json
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from ..errors import GlosError
from ..library.contents import NO_LIBRARY, Library
from ..limits import MOST_FRAMES
from ..motion.motion import ROTATION_FEATURES, Motion
from ..pipeline.clips import clip_requests
from ..pipeline.request import Request

GENERATE_PATH, MODEL_PATH = "/v1/generate", "/v1/model"
TOKEN_VARIABLE = "GLOS_TOKEN"
READY = "Listening on "  # begins the line that `glos serve` prints once the model is loaded
LONGEST_LINE = 128_000_000  # a timeline with its tokens takes about 1,500 bytes a sign
_last_library: list[tuple[Any, Library]] = []


class Stream(Protocol):
    def readline(self, limit: int, /) -> bytes: ...

    def read(self, size: int, /) -> bytes: ...


def is_sendable(token: str) -> bool:
    """Whether it can stand in an HTTP header."""
    return bool(token) and token.isascii() and token.isprintable()


def encode_requests(requests: Sequence[Request], library: Library = NO_LIBRARY) -> str:
    """The body that asks for these. Several go as `clips`, beside the options and the library that they share."""
    for_all = {"library": library.to_json()} if library else {}
    first, *others = contents = [for_all | request.to_json() for request in requests]
    if not others:
        return json.dumps(first)
    shared = {key: value for key, value in first.items() if all(other.get(key) == value for other in others)}
    clips = [{key: value for key, value in content.items() if key not in shared} for content in contents]
    return json.dumps(shared | {"clips": clips})


def read_requests(body: bytes) -> list[Request]:
    """The inverse of `encode_requests`. Raises ValueError or TypeError if the body is not a request."""
    shared = dict(**json.loads(body))
    clips = shared.pop("clips", [{}])
    if not clips or any("seed" in clip for clip in clips):
        raise GlosError("'clips' must list at least one clip, and they share one seed.")
    if "library" in shared:
        shared["library"] = _read_library(shared["library"])
    return clip_requests(clips, **shared)


def _read_library(content: Any) -> Library:
    """A client sends one library with each request. Knowing it again saves checking it and indexing its words."""
    for last_content, library in _last_library[:]:
        if content == last_content:
            return library
    _last_library[:] = [(content, library := Library.from_json(content))]
    return library


def encode_line(**message: Any) -> bytes:
    return json.dumps(message).encode() + b"\n"


def encode_motion(motion: Motion) -> bytes:
    """A line of JSON, then `Motion.features()` as little-endian float32."""
    header = encode_line(motion=motion.timeline(tokens=True), face=list(motion.face))
    return header + motion.features().astype("<f4", order="C", copy=False).data


def read_answer(stream: Stream, progress: Callable[[float], None] = lambda _: None) -> Motion:
    """Lines of progress, then a motion or an error. Raises ValueError if the stream breaks off or is not ours."""
    try:
        while "motion" not in (message := json.loads(stream.readline(LONGEST_LINE))):
            if "error" in message:
                raise GlosError(str(message["error"]))
            if "progress" in message:  # any other line comes from a later version
                progress(float(message["progress"]))
        timeline, face = message["motion"], message["face"]
        shape = (timeline["frames"], ROTATION_FEATURES + len(face))
        if not 0 < shape[0] <= 2 * MOST_FRAMES:
            raise ValueError("impossible length")
        features = np.frombuffer(stream.read(4 * shape[0] * shape[1]), "<f4").reshape(shape)
        return Motion.from_timeline(timeline, features, face)
    except (KeyError, TypeError) as error:
        raise ValueError("not a GLOS answer") from error
