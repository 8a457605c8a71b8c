"""The formats of scripts: those that are read, and those that are known and refused."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath

from ...errors import GlosError
from ...limits import LARGEST_SCRIPT_BYTES, MOST_CHARACTERS
from ..script import Page
from .plain import read_plain
from .timeline import read_timeline

PLAIN = "text"
SIGNATURE_CHARACTERS = 20_000  # from the start, in which a signature is looked for


@dataclass(frozen=True)
class Format:
    """`signature` is a regular expression that only such a file matches. Without a reader, the format is refused."""

    title: str
    suffixes: str
    signature: str = ""
    reader: Callable[[str], Page] | None = None
    most_characters: int = 5_000_000  # with its markup. A longer text is refused before it is read


def _reader_in(module: str) -> Callable[[str], Page]:
    """The function read_MODULE of a module beside this one, which is imported only once a text needs it."""
    return lambda text: getattr(import_module(f".{module}", __package__), f"read_{module}")(text)


# Signatures are tried in this order.
FORMATS = {
    "timeline": Format(
        "a timeline",
        ".json",
        r'\A\s*\{\s*(?:"version"\s*:\s*\d+,\s*)?"(?:fps|signs|cues|frames)"\s*:',
        read_timeline,
        LARGEST_SCRIPT_BYTES,
    ),
    "ass": Format(
        "ASS", ".ass .ssa", r"(?mi)^\[Script Info\]|^Dialogue: ?[^,\n]{1,12},\d:\d\d:", _reader_in("substation")
    ),
    "ttml": Format("TTML", ".ttml .dfxp .itt", r"(?s)\A\s*<.{0,2000}?(?<=<)(?:\w{1,9}:)?tt[\s>]", _reader_in("ttml")),
    "subrip": Format(
        "SubRip or WebVTT",
        ".srt .vtt",
        r"\A\s*WEBVTT\b|(?m:^[ \t]*(?:\d+:\d+:\d+ ?-->|\d[\d:]{3,9}[.,]\d{1,4} ?[-–—]+ ?> ?\d+:))",
        _reader_in("subrip"),
    ),
    "rtf": Format("RTF", ".rtf", r"\A\s*\{\\rtf"),
    "sbv": Format("SubViewer (SBV)", ".sbv", r"(?m)^\d{1,2}:\d\d:\d\d\.\d{2,3},\d{1,2}:\d\d:\d\d\.\d{2,3}\s*$"),
    "microdvd": Format("MicroDVD", ".sub", r"(?m)^\{\d+\}\{\d*\}"),
    "mpl2": Format("MPL2", ".mpl", r"\A\s*\[\d+\]\[\d*\]"),
    "sami": Format("SAMI", ".smi .sami", r"(?i)\A\s*<sami>"),
    "scc": Format("Scenarist (SCC)", ".scc .mcc", r"\A\s*(?:Scenarist_SCC|File Format=MacCaption)"),
    "stl": Format("STL subtitles", ".stl", r"(?m)^\d\d(?::\d\d){3}\s{1,4},?\s{0,4}\d\d(?::\d\d){3}|\A\d{3}STL\d\d"),
    "lrc": Format("LRC lyrics", ".lrc", r"(?m)^\[\d\d:\d\d\.\d{2,3}\]"),
    "html": Format("HTML", ".html .htm .xhtml .mht", r"(?i)\A\s*<(?:!doctype html|html|head|body)\b"),
    "xml": Format("XML", ".fdx .xliff .xlf", r"\A\s*<\?xml\b"),
    "json": Format("JSON", ".jsonl", r'\A\s*\[?\s*\{\s*"[^"\n]{1,80}"\s*:'),
    "latex": Format("LaTeX", ".tex", r"(?m)^\\(?:documentclass|begin\{document\})"),
    "pdf": Format("PDF", ".pdf", r"\A%PDF-"),
    "word": Format("a word processor's document", ".doc .docx .odt .pages .epub .ppt .pptx", r"\APK\x03\x04"),
    "table": Format("a table", ".csv .tsv", reader=_reader_in("table"), most_characters=LARGEST_SCRIPT_BYTES),
    "spreadsheet": Format("a spreadsheet", ".xls .xlsx .ods .numbers"),
    "media": Format("a picture, a sound or a video", ".png .jpg .jpeg .wav .mp3 .mp4 .mov .mkv .sup .idx"),
    "markdown": Format(
        "Markdown",
        ".md .markdown",
        r"~~\S[^~\n]{0,200}~~|\]\((?:https?:|[./#])|(?m:^```|^\|? ?:?-{3,}:? ?\|)",
        _reader_in("markdown"),
        2 * MOST_CHARACTERS,
    ),
    PLAIN: Format("plain text", "", reader=read_plain, most_characters=2 * MOST_CHARACTERS),
}


def format_of_name(name: str) -> str:
    """The format that a file's suffix names, or '' if it names none. One that cannot be read is refused."""
    suffix = PurePath(name).suffix.lower()
    named = next((key for key, candidate in FORMATS.items() if suffix in candidate.suffixes.split()), "")
    if named and not FORMATS[named].reader:
        raise _refusal(name, FORMATS[named])
    return named


def read_page(text: str, named_format: str) -> Page:
    """Read `text` with its format's reader. Subtitles are often misnamed, so a signature overrules their name."""
    if named_format and named_format not in FORMATS:
        readable = ", ".join(key for key, candidate in FORMATS.items() if candidate.reader)
        raise GlosError(f"There is no format '{named_format[:20]}': use one of {readable}.")
    found = FORMATS[named_format or PLAIN]
    if named_format not in (PLAIN, "markdown", "timeline", "table"):
        start = text[:SIGNATURE_CHARACTERS]
        matching = (other for other in FORMATS.values() if other.signature and re.search(other.signature, start))
        found = next((other for other in matching if not (named_format and other is FORMATS["markdown"])), found)
    if not found.reader:
        raise _refusal("This", found)
    if len(text) > found.most_characters:
        raise GlosError(
            f"The text has {len(text):,} characters: split it into parts of {MOST_CHARACTERS:,} spoken ones."
        )
    return found.reader(text)


def _refusal(name: str, refused: Format) -> GlosError:
    return GlosError(
        f"{name} is {refused.title}, which GLOS does not read: "
        "save it as plain text, Markdown, CSV, SubRip, WebVTT, ASS or TTML."
    )
