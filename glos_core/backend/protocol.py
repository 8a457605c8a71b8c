"""What the backend and its clients send each other. docs/backend.md describes it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from ..errors import GlosError
from ..limits import MOST_FRAMES
from ..motion.motion import ROTATION_FEATURES, Motion, Sign
from ..pipeline.request import Request
from ..pipeline.scripts import clip_requests

GENERATE_PATH, MODEL_PATH = "/v1/generate", "/v1/model"
TOKEN_VARIABLE = "GLOS_TOKEN"
READY = "Listening on "  # begins the line that `glos serve` prints once the model is loaded
LONGEST_LINE = 32_000_000


class Stream(Protocol):
    def readline(self, limit: int, /) -> bytes: ...

    def read(self, size: int, /) -> bytes: ...


def is_sendable(token: str) -> bool:
    """Whether it can stand in an HTTP header."""
    return bool(token) and token.isascii() and token.isprintable()


def encode_requests(requests: Sequence[Request]) -> str:
    """Several go as `clips`, beside the options that they share."""
    first, *others = map(vars, requests)
    shared = {key: value for key, value in first.items() if all(own[key] == value for own in others)}
    clips = [{key: own[key] for key in own.keys() - shared} for own in (first, *others)]
    return json.dumps(shared | {"clips": clips} if others else shared)


def read_requests(body: bytes) -> list[Request]:
    """Raises ValueError or TypeError if it is not a request."""
    shared = dict(**json.loads(body))
    clips = shared.pop("clips", [{}])
    if not clips or any("seed" in own for own in clips):
        raise GlosError("'clips' must list at least one clip, and they share one seed.")
    return clip_requests(clips, "The request", **shared)


def encode_line(**message: Any) -> bytes:
    return json.dumps(message).encode() + b"\n"


def encode_motion(motion: Motion) -> bytes:
    """A line of JSON, then `Motion.features()` as little-endian float32."""
    header = encode_line(motion=motion.timeline() | {"signs": list(map(vars, motion.signs))}, face=list(motion.face))
    return header + motion.features().astype("<f4", order="C", copy=False).data


def read_answer(stream: Stream, progress: Callable[[float], None] = lambda _: None) -> Motion:
    """Lines of progress, then a motion or an error. Raises ValueError if the stream breaks off or is not ours."""
    try:
        while "motion" not in (message := json.loads(stream.readline(LONGEST_LINE))):
            if "error" in message:
                raise GlosError(str(message["error"]))
            progress(float(message["progress"]))
        timeline, face = message["motion"], message["face"]
        shape = (timeline["frames"], ROTATION_FEATURES + len(face))
        if not 0 < shape[0] <= 2 * MOST_FRAMES:
            raise ValueError("impossible length")
        features = np.frombuffer(stream.read(4 * shape[0] * shape[1]), "<f4").reshape(shape)
        motion = Motion.from_features(timeline["fps"], features, face, tuple(map(Sign.from_json, timeline["signs"])))
        return replace(motion, notes=tuple(map(str, timeline["notes"])))
    except (KeyError, TypeError) as error:
        raise ValueError("not a GLOS answer") from error
