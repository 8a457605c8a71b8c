"""A user's glossary: rows of a word or a phrase, then its glosses."""

import re
from collections.abc import Mapping
from pathlib import Path

from ..errors import GlosError
from ..tables import Row, read_rows
from ..word_tables import word_set

ROWS_ABOVE_HEADER = 10


class Glossary(dict[str, str]):
    """A checked copy of a user's glossary, which a script's requests share.

    library_words: the keys that come from a library of signs. One word with a capital there is a name.
    """

    library_words: frozenset[str] = frozenset()

    def __init__(self, entries: Mapping[str, str]) -> None:
        if not isinstance(entries, Mapping) or not all(
            isinstance(cell, str) for row in entries.items() for cell in row
        ):
            raise GlosError("The glossary must map words to glosses, both as text.")
        super().__init__(entries)

    def with_library_words(self, words: Mapping[str, str]) -> "Glossary":
        """With a library's words too, each with its typed gloss. The glossary's own entries win."""
        taken = {phrase.lower() for phrase in self}
        added = {phrase: typed for phrase, typed in words.items() if phrase.lower() not in taken}
        glossary = Glossary(added | self)
        glossary.library_words = frozenset(added)
        return glossary


def read_glossary(path: Path) -> dict[str, str]:
    """A file with two columns. Under a header that names the words and the glosses, it may have others too."""
    glossary: dict[str, str] = {}
    for line, cells in _entries(read_rows(path)):
        if len(cells) != 2:
            raise GlosError(f"{path} line {line} needs a word and its glosses, as in: Big Apple, NEW-YORK")
        words, glosses = (" ".join(cell.split()) for cell in cells)
        if glossary.setdefault(words.lower(), glosses) != glosses:
            raise GlosError(f"{path} line {line} gives '{words}' other glosses than an earlier line: remove one.")
    return glossary


def _entries(rows: list[Row]) -> list[Row]:
    """Each entry's line, with its words and its glosses as far as it has them."""
    for position, (_, header) in enumerate(rows[:ROWS_ABOVE_HEADER]):
        words, glosses = _column(header, "word"), _column(header, "gloss")
        # 'sign,SIGN' is an entry, as are 'word,WORD' and 'text,TEXT'.
        if words is not None and glosses is not None and header[words].upper() != header[glosses]:
            body = [(line, cells) for line, cells in rows[position + 1 :] if cells != header]
            return [(line, list(filter(None, cells[words:][:1] + cells[glosses:][:1]))) for line, cells in body]
    return [(line, list(filter(None, cells))) for line, cells in rows]


def _column(header: list[str], kind: str) -> int | None:
    """The first column whose title is made only of words that name this kind of column, as 'ASL gloss' is."""
    titles = word_set(f"english/glossary-{kind}-titles.txt")
    for index, cell in enumerate(header):
        if (words := re.findall(r"[^\W_]+", cell.lower().replace("(s)", ""))) and titles.issuperset(words):
            return index
    return None
