"""Timed Text (TTML), and its profiles DFXP, IMSC and iTT."""

import html
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...errors import GlosError
from ..script import Caption, Line, Page

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

DEEPEST = 100  # elements within one another
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d\d?):(\d\d(?:[.,]\d{1,9})?)(?:[:;](\d{1,3})(?:\.\d+)?)?")
_STRAY_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\w{1,8});)(?:\w{1,10};)?")  # or one of HTML's entities
_OFFSET = re.compile(r"(\d{1,18}(?:\.\d{1,9})?)(h|ms|m|s|f|t|)")


def read_ttml(text: str) -> Page:
    from xml.etree import ElementTree

    if "<!ENTITY" in text:
        raise GlosError("This TTML file declares entities: save it without them.")
    text = _STRAY_AMPERSAND.sub(lambda stray: html.escape(html.unescape(stray[0])), text)
    try:
        root = ElementTree.fromstring(re.sub(r"\A\s*<\?xml[^>]*>", "", text))
        for element in root.iter():  # profiles differ in their namespaces, and some files have none
            element.tag = element.tag.rpartition("}")[2]
            element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
        document = _Document(root)
    except (ElementTree.ParseError, ValueError, ZeroDivisionError) as error:
        raise GlosError(f"This is not well-formed TTML ({error}): mend it.") from error
    return Page(captions=[caption for body in root.findall("body") for caption in document.captions(body, 0, None)])


class _Document:
    """What a file's root says of all its paragraphs: the units of time, and the speakers' names."""

    def __init__(self, root: "Element") -> None:
        numerator, denominator = map(float, root.get("frameRateMultiplier", "1 1").split())
        frame_rate = float(root.get("frameRate", 30)) * numerator / denominator
        tick_rate = float(root.get("tickRate", frame_rate if root.get("frameRate") else 1))
        self.seconds_in = {"h": 3600, "m": 60, "s": 1, "": 1, "ms": 0.001, "f": 1 / frame_rate, "t": 1 / tick_rate}
        self.speakers = {agent.get("id"): agent.findtext("name", "").strip() for agent in root.iter("agent")}

    def captions(self, element: "Element", origin: float, latest: float | None, depth: int = 0) -> Iterator[Caption]:
        """The captions within an element whose times count from `origin`, and whose parent ends at `latest`."""
        if depth > DEEPEST:
            raise GlosError(f"This TTML file nests over {DEEPEST} elements: simplify it.")
        start, end = self._times(element, origin, latest)
        has_own_text = (element.text or "").strip() or any((child.tail or "").strip() for child in element)
        is_timed_in_parts = not has_own_text and all("begin" in child.attrib for child in element.findall("span"))
        if element.tag in ("body", "div") or (end is None and is_timed_in_parts):
            for child in element:
                if child.tag in ("div", "p", "span"):
                    for caption in self.captions(child, start, end, depth + 1):
                        yield caption
                        start = caption.end if element.get("timeContainer") == "seq" else start
            return
        shown = _text_of(element, depth)
        if end is None:
            raise GlosError(f"The paragraph '{shown[:20]}' has no end: give it 'end' or 'dur'.")
        speaker = self.speakers.get(element.get("agent")) or element.get("agent", "")
        yield Caption(start, end, [Line(line, speaker=speaker) for line in shown.splitlines()])

    def _times(self, element: "Element", origin: float, latest: float | None) -> tuple[float, float | None]:
        start = origin + self._seconds(element.get("begin", "0s"))
        if "end" in element.attrib:
            return start, origin + self._seconds(element.attrib["end"])
        return start, start + self._seconds(element.attrib["dur"]) if "dur" in element.attrib else latest

    def _seconds(self, time: str) -> float:
        if clock := _CLOCK.fullmatch(time.strip()):
            hours, minutes, seconds, frames = (float(part.replace(",", ".")) for part in clock.groups("0"))
            return 3600 * hours + 60 * minutes + seconds + frames * self.seconds_in["f"]
        if offset := _OFFSET.fullmatch(time.strip()):
            return float(offset[1]) * self.seconds_in[offset[2]]
        raise GlosError(f"'{time[:20]}' is not a TTML time: write it as 00:00:01.000.")


def _text_of(element: "Element", depth: int) -> str:
    """As it is shown: only <br> ends a line."""
    pieces = [re.sub(r"\s+", " ", element.text or "")]
    for child in element:
        if child.tag == "br":
            pieces.append("\n")
        elif child.tag != "metadata":
            pieces.append(_text_of(child, depth + 1) if depth < DEEPEST else "".join(child.itertext()))
        pieces.append(re.sub(r"\s+", " ", child.tail or ""))
    return "".join(pieces)
