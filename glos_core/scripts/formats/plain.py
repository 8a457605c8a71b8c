"""Plain text."""

from ..script import Line, Page


def read_plain(text: str) -> Page:
    lines, after_blank = [], True
    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip():
            lines.append(Line(line, number, begins=after_blank))
        after_blank = not line.strip()
    return Page(lines)
