"""What a Motion keeps of its script: the cues, and whatever was left out."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from ..checks import check_number
from ..errors import GlosError
from ..limits import MOST_HOURS
from .mood import checked_mood


def clock_time(seconds: float) -> str:
    """A time as WebVTT writes it: 00:01:04.250."""
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{thousandths:03}"


@dataclass(frozen=True)
class Cue:
    """One subtitle. Times are in seconds.

    late, overrun: once it is signed, how long after its start its signs begin, and how long after its end they end.
    mood, mood_strength: the feeling that the face shows over its signs.
    """

    text: str
    start: float
    end: float
    speaker: str = ""
    late: float = 0
    overrun: float = 0
    mood: str = ""
    mood_strength: float = 1

    def to_json(self) -> dict[str, Any]:
        """As a request gives it."""
        timed = {"text": self.text, "start": self.start, "end": self.end}
        if self.mood:
            timed |= {"mood": self.mood, "mood_strength": self.mood_strength}
        return timed | {"speaker": self.speaker} if self.speaker else timed

    @staticmethod
    def from_json(content: Mapping[str, Any]) -> "Cue":
        """A cue of a user's request, checked. How late it was in an earlier timeline is ignored."""
        text, speaker = content.get("text"), content.get("speaker", "")
        if not (isinstance(text, str) and isinstance(speaker, str) and set(content) <= set(vars(Cue("", 0, 0)))):
            raise GlosError(
                "A cue must have 'text', 'start' and 'end', and may have only 'speaker', 'mood' and 'mood_strength'."
            )
        start, end, latest = content.get("start"), content.get("end"), MOST_HOURS * 3600
        if isinstance(end, int | float) and end > latest:
            raise GlosError(f"The cue '{text[:20]}' ends after {MOST_HOURS} hours: split the script.")
        check_number(f"In seconds, the start of the cue '{text[:20]}'", start, (0, latest))
        check_number(f"In seconds, the end of the cue '{text[:20]}'", end, (content["start"], latest))
        mood, strength = checked_mood(content.get("mood"), content.get("mood_strength", 1))
        return Cue(text, float(content["start"]), float(content["end"]), speaker, mood=mood, mood_strength=strength)


@dataclass(frozen=True)
class LeftOut:
    """A piece of the script that is not signed.

    kind: what it is, such as 'sound' or 'emoji'. docs/scripts.md lists them.
    line: the script's line, from 1, or that on which its cue's times stand.
    time: the start of its cue, in seconds.
    """

    text: str
    kind: str
    line: int | None = None
    time: float | None = None

    @staticmethod
    def from_json(content: Mapping[str, Any]) -> "LeftOut":
        """An entry of a user's request, checked."""
        text, kind, line, time = (content.get(name) for name in ("text", "kind", "line", "time"))
        is_placed = isinstance(line, int | None) and isinstance(time, int | float | None)
        if not (isinstance(text, str) and isinstance(kind, str) and is_placed):
            raise GlosError("What is left out must have 'text' and 'kind', and may have a 'line' and a 'time'.")
        return LeftOut(text, kind, line, time)


def known_keys(record: type, content: Mapping[str, Any]) -> dict[str, Any]:
    """The entries of `content` that are fields of the dataclass `record`. A later version may have written more."""
    return {declared.name: content[declared.name] for declared in fields(record) if declared.name in content}
