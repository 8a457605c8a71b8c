"""A user's glossary: rows of a word or a phrase, then its glosses."""

from collections.abc import Mapping
from pathlib import Path

from ..errors import GlosError
from ..tables import read_rows

GLOSS_TITLES = ("gloss", "glosses")
WORD_TITLES = ("word", "words", "phrase", "phrases", "word or phrase", "english", "term", "text")


class Glossary(dict[str, str]):
    """A checked copy of a user's, which a script's requests share."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        if not isinstance(entries, Mapping) or not all(isinstance(own, str) for row in entries.items() for own in row):
            raise GlosError("The glossary must map words to glosses, both as text.")
        super().__init__(entries)


def read_glossary(path: Path) -> dict[str, str]:
    """Two columns; or, under a header that names the words and the glosses, any others beside them."""
    rows = read_rows(path)
    entries = [(line, [cell for cell in cells if cell]) for line, cells in rows]
    for position, (_, header) in enumerate(rows[:10]):
        titles = [cell.lower() for cell in header]
        columns = [
            next((titles.index(own) for own in known if own in titles), -1) for known in (WORD_TITLES, GLOSS_TITLES)
        ]
        if min(columns) >= 0:
            body = [(line, cells) for line, cells in rows[position + 1 :] if cells != header]
            entries = [(line, [cell for at in columns for cell in cells[at : at + 1] if cell]) for line, cells in body]
            break
    glossary: dict[str, str] = {}
    for line, cells in entries:
        if len(cells) != 2:
            raise GlosError(f"{path} line {line} needs a word and its glosses, as in: Big Apple, NEW-YORK")
        words, glosses = (" ".join(cell.split()) for cell in cells)
        if glossary.setdefault(words.lower(), glosses) != glosses:
            raise GlosError(f"{path} line {line} gives '{words}' other glosses than an earlier line: remove one.")
    return glossary
