"""SubRip and WebVTT, which differ little, and whose files often mix the two."""

import html
import re

from ...errors import GlosError
from ...limits import MOST_CUES
from ..script import Caption, Line, Page
from .tags import without_tags

MOST_SHOWN_CUES = 4 * MOST_CUES  # roll-up captions show each cue several times
_TIME = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,4}))?"
TIMING = re.compile(rf"{_TIME}\s*[-–—]+\s*>\s*{_TIME}(?![\d:.,])")
_MEANT_AS_TIMING = re.compile(r"-?\d+:\d.{0,30}?(?:\d\s{0,4}[-–—]{1,3}\s?>|-->)|\d+\.\d+\.\d[\d.,]* ?-->")
_SETTING = re.compile(r"\b\w+:\S+")  # of a cue's position, after its times
_OVERRIDE = re.compile(r"\{\\[^{}]{0,200}\}|\{/?[ibu]\}|\{[A-Za-z]:[^{}]{0,40}\}")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,80})?\s+([^<>]{1,200})>")
_NOT_A_CUE = ("WEBVTT", "NOTE", "STYLE", "REGION")


def read_subrip(text: str) -> Page:
    lines = [line.strip("\ufeff\u200e\u200f \t\xa0") for line in text.splitlines()]
    if not any(lines[1::2]):  # converted twice, so that each line ends twice
        lines = lines[::2]
    timings = [index for index, line in enumerate(lines) if _MEANT_AS_TIMING.match(line)]
    if not timings:
        raise GlosError("There is no line like 00:00:01,000 --> 00:00:03,000: save it as SubRip or WebVTT.")
    if len(timings) > MOST_SHOWN_CUES:
        raise GlosError(f"There are {len(timings):,} cues: split them into parts of at most {MOST_CUES:,}.")
    is_webvtt = text.lstrip().startswith("WEBVTT")
    page = Page()
    if not is_webvtt:
        before_first = (Line(line, number) for number, line in enumerate(lines[: timings[0]], start=1))
        page.left_out += [
            line.left_out(line.text, "remark") for line in before_first if re.search("[^\\d ]", line.text)
        ]
    for index, following in zip(timings, [*timings[1:], None], strict=True):
        said_after_times = _SETTING.sub("", TIMING.sub("", lines[index])).strip()
        body = [*filter(None, [said_after_times]), *lines[index + 1 : following]]
        body = _without_next_name(body, is_webvtt) if following else body
        page.captions.append(Caption(*_times(lines[index], index + 1), _shown_lines(body, index + 1, is_webvtt)))
    return page


def _times(line: str, number: int) -> tuple[float, float]:
    if not (match := TIMING.match(line)):
        raise GlosError(f"The times on line {number} must be as in 00:00:01,000 --> 00:00:03,000: mend them.")
    start, end = (
        3600 * int(hours or 0) + 60 * int(minutes) + int(seconds) + float(f"0.{fraction or 0}")
        for hours, minutes, seconds, fraction in (match.groups()[:4], match.groups()[4:])
    )
    return start, end


def _without_next_name(lines: list[str], is_webvtt: bool) -> list[str]:
    """The lines between two timings, less the second cue's number, or in WebVTT its name."""
    while not is_webvtt and lines[-1:] == [""] and lines[-3:-2] == [""] and lines[-2].isdigit() and any(lines[:-3]):
        lines = lines[:-1]  # a blank line stands between a number and its times
    if not lines:
        return lines
    is_name = is_webvtt and lines[-1] and lines[-2:-1] == [""]
    return lines[:-1] if is_name or lines[-1].isdigit() else lines


def _shown_lines(lines: list[str], number: int, is_webvtt: bool) -> list[Line]:
    """A cue's text, without markup or the remarks and styles that follow it."""
    first, *later = re.split(r"\n{2,}", "\n" + "\n".join(lines))
    body = "\n".join([first, *(block for block in later if not (is_webvtt and block.startswith(_NOT_A_CUE)))])
    body = re.sub(r"\\[Nn]", "\n", _OVERRIDE.sub("", body)).replace("\\h", " ")
    parts = ["", *_VOICE.split(body)]  # a speaker and a text, by turns
    return [
        Line(line, number, speaker=html.unescape(speaker).strip())
        for speaker, spoken in zip(parts[::2], parts[1::2], strict=True)
        for line in html.unescape(without_tags(spoken)).splitlines()
        if line.strip()
    ]
