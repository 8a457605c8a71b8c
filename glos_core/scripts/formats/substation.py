"""Advanced SubStation Alpha (ASS), and the older SSA."""

import re

from ...errors import GlosError
from ...motion.cues import LeftOut
from ..script import Caption, Line, Page

_USUAL_COLUMNS = ["layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text"]
_TIME = re.compile(r"(\d{1,3}):(\d{1,2}):(\d{1,2}(?:\.\d{1,3})?)")
_DRAWING = re.compile(r"\{[^{}]*\\p[1-9][^{}]*\}[^{]*")
_STRUCK = re.compile(r"\{\\s1\}([^{]+)(?:\{\\s0\})?")
_ON_SCREEN_STYLE = re.compile(
    r"(?i)(?<![a-z])(?:signs?|on-?screen)(?![a-z])"
)  # of what the picture shows, and nobody says
_BRACES = re.compile(r"\{([^{}]*)\}")


def read_substation(text: str) -> Page:
    """The columns are those that the file's own Format line lists."""
    page, columns = Page(), _USUAL_COLUMNS
    for number, line in enumerate(text.splitlines(), start=1):
        kind, _, values = line.strip().partition(":")
        if kind.lower() == "format" and "text" in (titles := [title.strip() for title in values.lower().split(",")]):
            columns = titles
        elif kind.lower() == "dialogue":
            event = dict(zip(columns, values.split(",", len(columns) - 1), strict=False))
            start, end = (_TIME.fullmatch(event.get(name, "").strip()) for name in ("start", "end"))
            if not (start and end and "text" in event):
                raise GlosError(f"The dialogue on line {number} must have the columns {', '.join(columns)}: mend it.")
            spoken = _STRUCK.sub(r"~~\1~~", _DRAWING.sub("", event["text"]))
            if _ON_SCREEN_STYLE.search(event.get("style", "")):
                page.left_out.append(LeftOut(_BRACES.sub("", spoken), "on-screen text", number, _seconds(start)))
                continue
            remarks = [inside for inside in _BRACES.findall(spoken) if inside.strip() and "\\" not in inside]
            page.left_out += [LeftOut(remark, "remark", number, _seconds(start)) for remark in remarks]
            speaker = event.get("name", event.get("actor", "")).strip()
            shown = re.split(r"\\[Nn]", _BRACES.sub("", spoken).replace("\\h", " "))
            lines = [Line(part, number, speaker=speaker) for part in shown]
            page.captions.append(Caption(_seconds(start), _seconds(end), lines))
    return page


def _seconds(time: re.Match[str]) -> float:
    return 3600 * int(time[1]) + 60 * int(time[2]) + float(time[3])
