"""SubRip and WebVTT subtitles, reduced to the words that are spoken and their times."""

import html
import re
from dataclasses import dataclass, replace

from ..errors import GlosError
from ..limits import MOST_CHARACTERS, MOST_CUES

_TIME = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3}))?"
_TIMING = re.compile(rf"{_TIME}\s*[-–—]+\s*>\s*{_TIME}(?![\d:.,])")
_ARROW = re.compile(r"\d\s*[-–—]+\s*>|-->")
_MARKUP = re.compile(r"<rt>[^<]{0,200}</rt>|</?[a-zA-Z][^<>]{0,200}>|<[\d:.]+>|\{\\[^{}]{0,200}\}|\{/?[ibu]\}")
_NOISES = "laugh|sigh|chuckl|cough|gasp|groan|sob|scream|applau|cheer|music|inaudible"
_SOUNDS = re.compile(
    r"\[[^][]{0,200}\]|\([^()a-z]{4,200}\)|(?m:^[- ]*\([^()]{1,200}\))|[♩♪♫♬]|(?m:^#\s|\s#$)"
    rf"|(?i:[(*] ?(?:{_NOISES})\w{{0,9}}(?: \w{{1,20}})? ?[)*])"
)
_SPEAKER = re.compile(r"^(?:(?:[-–—](?!\d)|>>+)\s*)?(?:[A-Z][A-Z .'#]{0,24}\d?(?:\([^()]{0,40}\))?:(?:\s+|$))?")
_NO_CUE = ("WEBVTT", "NOTE", "STYLE", "REGION")


@dataclass(frozen=True)
class Cue:
    """Times are in seconds."""

    text: str
    start: float
    end: float


def clock_time(seconds: float) -> str:
    """As WebVTT writes it."""
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{thousandths:03}"


def looks_like_subtitles(text: str) -> bool:
    return any(_TIMING.match(line.strip()) for line in text.splitlines())


def read_subtitles(text: str, name: str) -> list[Cue]:
    """In order of time, without markup, speakers' names or sounds. `name` is the file's, for messages."""
    lines = [line.strip("\ufeff\u200e\u200f \t\xa0") for line in text.splitlines()]
    if not any(lines[1::2]):  # converted twice, so that each line ends twice
        lines = lines[::2]
    starts = [number for number, line in enumerate(lines) if _ARROW.search(line) and re.match(r"-?\d+[:.]\d", line)]
    if not starts:
        raise GlosError(f"{name} has no line like 00:00:01,000 --> 00:00:03,000: save it as SubRip or WebVTT.")
    cues: list[Cue] = []
    shown, characters = list[str](), 0
    for first, following in zip(starts, [*starts[1:], None], strict=True):
        start, end = _times(lines[first], f"{name} line {first + 1}")
        spoken = _spoken(_body(lines[first + 1 : following], last=following is None))
        # Rolling captions show the line before again, above the new one.
        rolls = bool(cues and shown and spoken and start - cues[-1].end < 0.05) and spoken[0] == shown[-1]
        fresh, shown = spoken[rolls and (len(spoken) > 1 or end - start < 0.1) :], spoken
        if fresh:
            cues.append(Cue(" ".join(fresh), start, end))
            if (characters := characters + len(cues[-1].text)) > MOST_CHARACTERS or len(cues) > MOST_CUES:
                limit = f"{MOST_CUES:,} cues" if len(cues) > MOST_CUES else f"{MOST_CHARACTERS:,} characters"
                raise GlosError(f"{name} passes {limit} at line {first + 1}: split it there.")
        elif rolls:
            cues[-1] = replace(cues[-1], end=end)
    if not cues:
        raise GlosError(f"{name} has no spoken words: there is nothing to sign.")
    return sorted(cues, key=lambda cue: cue.start)


def _times(line: str, place: str) -> tuple[float, float]:
    if not (match := _TIMING.match(line)):
        raise GlosError(f"{place} must give its times as in 00:00:01,000 --> 00:00:03,000: mend it.")
    start, end = (
        3600 * int(hours or 0) + 60 * int(minutes) + int(seconds) + float(f"0.{fraction or 0}")
        for hours, minutes, seconds, fraction in (match.groups()[:4], match.groups()[4:])
    )
    if end < start:
        raise GlosError(f"{place} ends before it starts: mend its times.")
    return start, end


def _body(lines: list[str], last: bool) -> str:
    """Of the lines between two timings, not the next cue's number or name, nor WebVTT's remarks and styles."""
    if not last and lines and (lines[-1].isdigit() or (lines[-1] and lines[-2:-1] == [""])):
        lines = lines[:-1]
    blocks = re.split(r"\n{2,}", "\n" + "\n".join(lines))
    return "\n".join([blocks[0], *(own for own in blocks[1:] if not own.startswith(_NO_CUE))])


def _spoken(body: str) -> list[str]:
    plain = _SOUNDS.sub(" ", html.unescape(_MARKUP.sub("", re.sub(r"<br\s*/?>|\\[Nn]", "\n", body))))
    lines = (_SPEAKER.sub("", " ".join(line.split())) for line in plain.splitlines())
    return [line for line in lines if any(character.isalnum() for character in line)]
