"""What any format's annotations say of one clip."""

import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from glos_core.notation.form import Form

from ..corpus.store import DEV, TEST, TRAIN

Spans = tuple[tuple[int, int], ...]  # for each gloss, its first frame in the source and the one after its last
SPLIT_NAMES = {TRAIN: (TRAIN,), DEV: (DEV, "val", "valid", "validation"), TEST: (TEST,)}
# No sign is shorter than this, and no clip's length in seconds is as large.
SHORTEST_CUT_MILLISECONDS = 100
FRAME_MILLISECONDS = 30
NO_GLOSS = "it has no gloss"


class Unusable(Exception):
    """A clip that cannot be used. The message is the reason."""


@dataclass(frozen=True)
class Entry:
    """One clip, as its annotations describe it.

    name: unique among a corpus's clips.
    place: where a message can send the user to find it.
    file: its motion, if it has any.
    sentence: whether it is continuous signing, and not a take of one sign.
    start, end: the part of the file to use, in milliseconds as typed. A blank or 0 cuts nothing.
    fault: why its annotation cannot be used, if it cannot.
    form: a written sign, in place of a file.
    retargeted: for a file of motion capture, an .npz file of its motion on the signer.
    mocap_fault: why there is no such file, if there is none.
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
    form: Form | None = None
    retargeted: Path | None = None
    mocap_fault: str = ""

    def frame_range(self, fps: float) -> slice:
        """Return the frames from `start` to `end`, in a file at that frame rate."""
        typed_times = self.start or "0", self.end or "0"
        if not all(map(_is_plain_number, typed_times)):
            raise Unusable(f"start '{self.start}' and end '{self.end}' must be plain milliseconds, such as 1200")
        start, end = map(float, typed_times)
        if end and end <= start:
            raise Unusable(f"start {self.start} and end {self.end} enclose nothing")
        if (end - start < SHORTEST_CUT_MILLISECONDS) if end else (0 < start < FRAME_MILLISECONDS):
            raise Unusable("its start and end look like seconds: give them in milliseconds, as in 1200 for 1.2 s")
        return slice(round(start * fps / 1000), round(end * fps / 1000) if end else None)


def _is_plain_number(typed: str) -> bool:
    is_ambiguous = re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", typed)  # 1.200 may be 1.2 or 1200
    return bool(re.fullmatch(r"\d{1,12}(\.\d+)?", typed)) and not is_ambiguous


def read_glosses(typed: str) -> tuple[str, ...]:
    """Split an annotation into glosses, in the form that a user types them: capitals, with plain apostrophes."""
    return tuple(unicodedata.normalize("NFKC", typed).replace("’", "'").upper().split())


def gloss_fault(glosses: tuple[str, ...]) -> str:
    """Return why a clip cannot have these glosses, or '' if it can."""
    if not glosses:
        return NO_GLOSS
    if any(re.search(r"^FS-|[.,?!]|#\d+$", gloss) for gloss in glosses):
        return "a gloss cannot begin with 'fs-', end with '#' and a number, or hold a full stop, a comma, '?' or '!'"
    return ""


def allowing_unglossed(entries: list[Entry]) -> list[Entry]:
    """If no entry has a gloss, they are continuous signing. Among glossed ones, a lacking gloss stays a fault."""
    if any(entry.glosses for entry in entries):
        return entries
    return [replace(entry, sentence=True, fault="") if entry.fault == NO_GLOSS else entry for entry in entries]


def split_named(name: str) -> str | None:
    """Return the split that goes by this name, or None if none does."""
    return next((split for split, names in SPLIT_NAMES.items() if name.strip().lower() in names), None)
