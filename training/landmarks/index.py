"""The index.csv that lists a folder's .pose files."""

import re
from dataclasses import dataclass
from pathlib import Path

from glos_core.errors import GlosError
from glos_core.tables import read_rows

NEEDED = {"path", "glosses"}


@dataclass(frozen=True)
class Entry:
    """One row of an index. `start` and `end` are milliseconds as typed; blank or 0 means the whole file."""

    folder: Path
    line: int
    path: str
    glosses: tuple[str, ...]
    start: str = ""
    end: str = ""
    spoken_language: str = ""
    signed_language: str = ""

    @property
    def name(self) -> str:
        """Unique among takes: a file's rows differ by where they start."""
        return f"{self.folder.resolve().name}/{self.path}" + (f"@{self.start}" if self.start.strip("0.") else "")

    @property
    def place(self) -> str:
        return f"{self.folder / 'index.csv'} line {self.line}, {self.path}"


def read_index(folder: Path) -> list[Entry]:
    """The rows of `folder`/index.csv, as a program or a spreadsheet saves it."""
    index = folder / "index.csv"
    if not index.is_file():
        raise GlosError(f"There is no {index}: give a folder of .pose files with an index.csv.")
    rows = read_rows(index)
    for position, (_, cells) in enumerate(rows):
        header = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]
        if set(header) >= NEEDED:
            if any(header.count(name) > 1 for name in NEEDED):
                raise GlosError(f"{index} has two 'path' or 'glosses' columns: remove one.")
            body = [(line, row) for line, row in rows[position + 1 :] if row != cells]
            return [_entry(folder, line, dict(zip(header, row, strict=False))) for line, row in body]
    raise GlosError(f"{index} has no header with the columns 'path' and 'glosses': add one.")


def _entry(folder: Path, line: int, row: dict[str, str]) -> Entry:
    optional = {key: row.get(key, "") for key in ("start", "end", "spoken_language", "signed_language")}
    glosses = tuple(row.get("glosses", "").replace("’", "'").upper().split())
    return Entry(folder, line, row.get("path", "").replace("\\", "/"), glosses, **optional)
