"""Plain text, which may have the tags that games and web pages use for emphasis."""

import re

from ...motion.cues import LeftOut
from ..script import Line, Page
from .tags import without_tags

_STAMP = r"\d{1,2}(?::\d\d){1,2}(?:[.,]\d{1,3})?"
_BRACKETED_STAMP = re.compile(rf"\s*[\[(]{_STAMP}(?: ?--> ?{_STAMP})?[\])]")
_LONE_STAMP = re.compile(rf"\s*{_STAMP}\s*$")


def read_plain(text: str) -> Page:
    """A transcript's time stamps are left out."""
    page, after_blank = Page(), False
    lines = without_tags(re.sub(r"(?i)<br\s*/?>", " ", text)).splitlines()
    stamp = _stamp_pattern(lines)
    for number, line in enumerate(lines, start=1):
        if stamp and (found := stamp.match(line)):
            page.left_out.append(LeftOut(found[0].strip(), "time stamp", number))
            line = line[found.end() :]
        else:
            after_blank |= not line.strip()
        if line.strip():
            page.lines.append(Line(line, number, after_blank=after_blank))
            after_blank = False
    return page


def _stamp_pattern(lines: list[str]) -> re.Pattern[str] | None:
    """How the text's time stamps look, if it has any. They count from zero, which tells them from a timetable's."""
    for pattern, fewest in ((_BRACKETED_STAMP, 1), (_LONE_STAMP, 2)):
        stamps = [found[0] for line in lines if (found := pattern.match(line))]
        if len(stamps) >= fewest and re.match(r"\W*00?:", stamps[0]):
            return pattern
    return None
