"""A user's glossary: rows of a word or a phrase, then its glosses.

It also keeps a reviewer's corrections. 'BOOK#1,BOOK#2' changes a sign's variant. An approved sentence has a plan's code
after its glosses, which in the file is a cell of its own.
"""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from ..errors import GlosError
from ..motion.plan_code import PLAN_CODE
from ..motion.spec import SignSpec
from ..scripts.cells import plain_text, unguarded
from ..tables import Row, read_rows
from ..word_tables import word_set

ROWS_ABOVE_HEADER = 10
SHEET_TITLES = frozenset({"start", "end", "glosses"})  # a sheet would pass for a glossary, and be written into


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

    @cached_property
    def sentences(self) -> dict[str, str]:
        """The approved sentences' entries, by `sentence_key`."""
        return {sentence_key(words): entry for words, entry in self.items() if split_entry(entry)[1]}

    @cached_property
    def variants(self) -> dict[tuple[str, int], int]:
        """The variant to sign in place of each of these glosses and variants."""
        pairs = (map(SignSpec.from_typed, entry) for entry in self.items() if _changes_variant(*entry))
        return {(usual.gloss, usual.variant): chosen.variant for usual, chosen in pairs}

    @cached_property
    def of_words(self) -> "Glossary":
        """Its words and phrases alone, which are what a glosser takes."""
        if not (self.sentences or self.variants):
            return self
        return Glossary(
            {
                words: entry
                for words, entry in self.items()
                if not (split_entry(entry)[1] or _changes_variant(words, entry))
            }
        )

    def with_library_words(self, words: Mapping[str, str]) -> "Glossary":
        """With a library's words too, each with its typed gloss. The glossary's own entries win."""
        taken = {phrase.lower() for phrase in self}
        added = {phrase: typed for phrase, typed in words.items() if phrase.lower() not in taken}
        glossary = Glossary(added | self)
        glossary.library_words = frozenset(added)
        return glossary


def split_entry(entry: str) -> tuple[str, str]:
    """An entry's typed glosses, and its plan's code, which only an approved sentence has."""
    glosses, _, last = entry.rpartition(" ")
    return (glosses, last) if PLAN_CODE.fullmatch(last) else (entry, "")


def with_last_mark(sentence: str) -> str:
    """With a full stop if it ends on a word, so that its entry is never also a word's."""
    sentence = " ".join(sentence.split())
    return f"{sentence}." if sentence[-1:].isalnum() else sentence


def sentence_key(sentence: str) -> str:
    """What two copies of a sentence share. Case, spaces and a last '.' or '!' do not count, but a '?' does."""
    return " ".join(re.findall(r"\w+|\S", plain_text(sentence).lower())).rstrip(" .!")


def _changes_variant(words: str, glosses: str) -> bool:
    if not re.fullmatch(r"\S+#[1-9]\d{0,2}", words):
        return False
    return SignSpec.from_typed(words).gloss == SignSpec.from_typed(glosses).gloss


def read_glossary(path: Path) -> dict[str, str]:
    """A file with two columns. Under a header that names the words and the glosses, it may have others too."""
    glossary, rows = dict[str, str](), read_rows(path)
    if rows and SHEET_TITLES.issubset(title.lower() for title in rows[0][1]):
        raise GlosError(f"{path} is a sheet, and not a glossary: name another file as the glossary.")
    for line, cells in entry_rows(rows):
        if len(cells) != 2:
            raise GlosError(f"{path} line {line} needs a word and its glosses, as in: Big Apple, NEW-YORK")
        words, glosses = (" ".join(cell.split()) for cell in cells)
        if glossary.setdefault(words.lower(), glosses) != glosses:
            raise GlosError(f"{path} line {line} gives '{words}' other glosses than an earlier line: remove one.")
    return glossary


def entry_rows(rows: list[Row]) -> list[Row]:
    """Each entry's line, with its words and its glosses as far as it has them. Any plan's code follows its glosses."""
    position, entries = _header_position(rows), []
    header, (words, glosses, _) = None if position is None else rows[position][1], glossary_columns(rows)
    for line, cells in rows if position is None else rows[position + 1 :]:
        if cells == header:
            continue
        code = next(filter(PLAN_CODE.fullmatch, cells), "")
        given = [
            cell for cell in (cells[words:][:1] + cells[glosses:][:1] if header else cells) if cell not in ("", code)
        ]
        given = list(map(unguarded, given))
        if code and len(given) == 2:
            given[1] += f" {code}"
        entries.append((line, given))
    return entries


def glossary_columns(rows: list[Row]) -> tuple[int, int, int]:
    """The columns of the words, of the glosses and of a plan's code."""
    if (position := _header_position(rows)) is None:
        return 0, 1, 2
    header = rows[position][1]
    plan = next((column for column, title in enumerate(header) if title.lower() == "plan"), len(header))
    return _column(header, "word") or 0, _column(header, "gloss") or 0, plan


def _header_position(rows: list[Row]) -> int | None:
    for position, (_, header) in enumerate(rows[:ROWS_ABOVE_HEADER]):
        words, glosses = _column(header, "word"), _column(header, "gloss")
        # 'sign,SIGN' is an entry, as are 'word,WORD' and 'text,TEXT'.
        if words is not None and glosses is not None and header[words].upper() != header[glosses]:
            return position
    return None


def _column(header: list[str], kind: str) -> int | None:
    """The first column whose title is made only of words that name this kind of column, as 'ASL gloss' is."""
    titles = word_set(f"english/glossary-{kind}-titles.txt")
    for index, cell in enumerate(header):
        if (words := re.findall(r"[^\W_]+", cell.lower().replace("(s)", ""))) and titles.issuperset(words):
            return index
    return None
