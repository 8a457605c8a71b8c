"""Plain text, which may have the tags that games and web pages use for emphasis."""

from ..script import Line, Page
from .tags import without_tags


def read_plain(text: str) -> Page:
    lines, after_blank = [], True
    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip():
            lines.append(Line(without_tags(line).replace("\n", " "), number, begins=after_blank))
        after_blank = not line.strip()
    return Page(lines)
