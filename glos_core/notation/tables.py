"""The notation's own tables, and the words that they define."""

import csv
import difflib
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from ..errors import GlosError
from ..motion.skeleton import DATA

TABLES = DATA / "notation"
Entry = TypeVar("Entry")


def read_lines(path: Path) -> list[str]:
    try:
        content = path.read_bytes()
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except OSError as error:
        raise GlosError(f"Cannot read {path} ({error.strerror}): check the name.") from error
    except UnicodeDecodeError as error:
        raise GlosError(f"{path} is not UTF-8 text: save it as UTF-8.") from error
    return re.split(r"\r\n|\r|\n", text)


def read_table(path: Path, parse_row: Callable[[dict[str, str]], Entry]) -> dict[str, Entry]:
    """A CSV file's entries, under each of the names in their first column. A line that starts with # is a comment."""
    header: list[str] = []
    entries: dict[str, Entry] = {}
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip() or line.startswith("#"):
            continue
        cells = [cell.strip() for cell in next(csv.reader([line], skipinitialspace=True))]
        if not header:
            header = cells
            continue
        try:
            if len(cells) != len(header):
                raise GlosError(f"it needs {len(header)} cells ({', '.join(header)}).")
            entry = parse_row(dict(zip(header, cells, strict=True)))
            for name in cells[0].split():
                if name in entries:
                    raise GlosError(f"'{name}' is already in the table: rename one.")
                entries[name] = entry
        except GlosError as error:
            raise GlosError(f"{path} line {number}: {error}") from None
    return entries


def known_word(word: str, words: Iterable[str], kind: str) -> str:
    """The word, if it is one of `words`. Otherwise the error names the nearest of them."""
    words = list(words)
    if word in words:
        return word
    nearest = difflib.get_close_matches(word, words, 3, 0.5)
    advice = f"did you mean {' or '.join(nearest)}?" if nearest else f"use one such as {', '.join(words[:6])}."
    raise GlosError(f"'{word}' is not a {kind}: {advice}")


def number_within(text: str, lowest: float, highest: float) -> float:
    try:
        if lowest <= float(text) <= highest:
            return float(text)
    except ValueError:
        pass
    raise GlosError(f"'{text}' must be a number from {lowest:g} to {highest:g}.")


def whole_number_within(text: str, lowest: int, highest: int) -> int:
    if text not in map(str, range(lowest, highest + 1)):
        raise GlosError(f"'{text}' must be a whole number from {lowest} to {highest}.")
    return int(text)
