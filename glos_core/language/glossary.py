"""A user's glossary: rows of a word or a phrase, then its glosses."""

import re
from pathlib import Path

from ..errors import GlosError
from ..tables import read_rows

HEADER = re.compile(r"gloss(es)?", re.IGNORECASE)


def read_glossary(path: Path) -> dict[str, str]:
    """Columns are separated by commas, semicolons or tabs. A header row, blank rows and # comments may be there."""
    rows = [(line, [cell for cell in cells if cell]) for line, cells in read_rows(path)]
    headers = [line for line, cells in rows if len(cells) > 1 and any(map(HEADER.fullmatch, cells))]
    header = next((cells for line, cells in rows if line in headers), ["word", "glosses"])
    glosses_first = bool(HEADER.fullmatch(header[0]))
    glossary: dict[str, str] = {}
    for line, cells in rows:
        if headers and (line <= headers[0] or cells == header):
            continue
        if len(cells) != 2:
            raise GlosError(f"{path} line {line} needs two columns, as in: New York City, NEW-YORK CITY")
        words, glosses = (" ".join(cell.split()) for cell in (cells[::-1] if glosses_first else cells))
        if glossary.setdefault(words.lower(), glosses) != glosses:
            raise GlosError(f"{path} line {line} gives '{words}' other glosses than an earlier line: remove one.")
    return glossary
