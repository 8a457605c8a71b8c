"""What any format's annotations say of one clip."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from ..corpus.store import DEV, SPLITS, TRAIN

Spans = tuple[tuple[int, int], ...]  # for each gloss, its first frame in the source and the one after its last
_SPLIT_NAMES = dict(zip(SPLITS, SPLITS, strict=True)) | dict.fromkeys(("val", "valid", "validation"), DEV) | {"": TRAIN}


class Unusable(Exception):
    """A clip that cannot be used. The message is the reason."""


@dataclass(frozen=True)
class Entry:
    """name: unique among a corpus's clips. place: where a message can send the user to find it.

    file: its motion, if it has any. `start` and `end` cut that, in milliseconds as typed; blank or 0 is no cut.
    sentence: continuous signing, and not a take of one sign.
    fault: why its annotation cannot be used, if it cannot.
    """

    name: str
    place: str
    file: Path | None
    glosses: tuple[str, ...]
    sentence: bool = False
    text: str = ""
    split: str = TRAIN
    spans: Spans = ()
    start: str = ""
    end: str = ""
    spoken_language: str = ""
    signed_language: str = ""
    fault: str = ""

    def frame_range(self, fps: float) -> slice:
        times = self.start or "0", self.end or "0"
        # 1.200 may be 1.2 or 1200.
        if not all(
            re.fullmatch(r"\d{1,12}(\.\d+)?", own) and not re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", own) for own in times
        ):
            raise Unusable(f"start '{self.start}' and end '{self.end}' must be plain milliseconds, such as 1200")
        start, end = (round(float(own) * fps / 1000) for own in times)
        if float(times[1]) and end <= start:
            raise Unusable(f"start {self.start} and end {self.end} enclose nothing")
        return slice(start, end or None)


def read_glosses(typed: str) -> tuple[str, ...]:
    """In the form that typed glosses take, so that each can be typed."""
    return tuple(unicodedata.normalize("NFKC", typed).replace("’", "'").upper().split())


def gloss_fault(glosses: tuple[str, ...]) -> str:
    if not glosses:
        return "it has no gloss"
    if any(re.search(r"^FS-|[.,?!]|#\d+$", gloss) for gloss in glosses):
        return "a gloss cannot begin with 'fs-', end with '#' and a number, or hold a full stop, a comma, '?' or '!'"
    return ""


def split_named(name: str) -> str | None:
    return _SPLIT_NAMES.get(name.strip().lower())
