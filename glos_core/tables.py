"""Reading a CSV file as a program, a person or a spreadsheet saves it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from .errors import GlosError
from .files import read_text

Row = tuple[int, list[str]]  # a line number, and trimmed cells
DELIMITERS = "\t;,|"


def read_rows(path: Path) -> list[Row]:
    """The rows that are neither empty nor # comments. The delimiter is the one that splits most of them alike."""
    text = read_text(path)
    faults, tables = [], []
    for delimiter in DELIMITERS:
        try:
            tables.append(split_rows(text, delimiter))
        except GlosError as error:
            faults.append(f"{path} {error}")
    if not tables:
        raise GlosError(faults[0])
    return max(tables, key=lambda rows: max(Counter(len(cells) for _, cells in rows if cells[1:]).values(), default=0))


def split_rows(text: str, delimiter: str) -> list[Row]:
    """The rows that are neither empty nor # comments, each with the line on which it ends."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise GlosError(f"line {reader.line_num} is not CSV ({error}): mend that line.") from error
    return [(line, cells) for line, cells in rows if any(cells) and not _is_remark(cells)]


def read_records(path: Path, needed: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row under the header that has the `needed` columns: its line, and its cells by snake_case title."""
    rows, named = read_rows(path), " and ".join(f"'{name}'" for name in needed)
    for position, (_, cells) in enumerate(rows):
        header = [re.sub(r"[\s-]+", "_", cell.lower()) for cell in cells]
        if set(header) >= set(needed):
            if any(header.count(name) > 1 for name in needed):
                raise GlosError(f"{path} repeats one of the columns {named}: remove one.")
            return [(line, dict(zip(header, row, strict=False))) for line, row in rows[position + 1 :] if row != cells]
    raise GlosError(f"{path} has no header with the columns {named}: add one.")


def _is_remark(cells: list[str]) -> bool:
    return (
        cells[0].startswith("# ")
        or cells[0] in ("#", "sep=")
        or (cells[0].startswith(("#", "sep=")) and not any(cells[1:]))
    )
