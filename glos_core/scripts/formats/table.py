"""A table, as a spreadsheet saves it in CSV. Its header tells its kind.

To add a kind, list it in KINDS. To give a column other titles, add them to data/table-columns.txt.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...errors import GlosError
from ...tables import DELIMITERS, Row, split_rows
from ...word_tables import word_table
from ..script import Line, Page
from .plain import read_plain
from .sheet import read_sheet

COLUMN_TITLES = "table-columns.txt"
ROWS_ABOVE_HEADER = 20
_LAST_ROW = "end of the table"  # added to the text. A quotation mark that is never closed swallows it


class Record(NamedTuple):
    """A row under the header. `cells` has every titled column, by its name in snake_case, and is trimmed."""

    line: int
    cells: dict[str, str]


class Kind(NamedTuple):
    """A table is of this kind if its header has all of `columns`."""

    columns: tuple[str, ...]
    reader: Callable[[Sequence[Record]], Page]


def _read_lines(records: Sequence[Record]) -> Page:
    """A game's lines. Each row is a passage of its own, and no two have one id."""
    page, lines_by_id = Page(), dict[str, int]()
    for number, cells in records:
        row_id = page.row_ids[number] = " ".join(cells.get("id", "").split())
        if row_id and lines_by_id.setdefault(row_id, number) != number:
            raise GlosError(f"Lines {lines_by_id[row_id]} and {number} have one id, '{row_id[:40]}': change one.")
        cell = read_plain(cells["text"].replace("\\n", "\n"))  # as a game's tables write a line break
        page.left_out += [Line("", number).left_out(piece.text, piece.kind) for piece in cell.left_out]
        for position, line in enumerate(cell.lines):
            line.number = number
            line.opens_block = line.opens_passage = position == 0
            page.lines.append(line)
    return page


KINDS = (Kind(("glosses",), read_sheet), Kind(("text",), _read_lines))  # the first that fits is taken


def read_table(text: str) -> Page:
    """The delimiter is the one under which a header comes first, and has the most columns."""
    tables = []
    for delimiter in DELIMITERS:
        try:
            rows = split_rows(f"{text}\n{_LAST_ROW}", delimiter)
        except GlosError:
            continue
        for position, (line, titles) in enumerate(rows[:ROWS_ABOVE_HEADER]):
            columns = _column_names(titles)
            if kind := next((kind for kind in KINDS if set(kind.columns) <= set(columns)), None):
                known = len(set(columns) & {*word_table(COLUMN_TITLES), *kind.columns})
                tables.append(((known, -line, len(columns)), kind, rows[position:]))
    if not tables:
        raise GlosError("The table has no header with a column 'text': add a first row, such as id,text.")
    _, kind, rows = max(tables, key=lambda table: table[0])
    if rows[-1][1] != [_LAST_ROW]:
        raise GlosError(
            f"A quotation mark after line {rows[-2][0]} is never closed: close it, or save the table again."
        )
    return kind.reader(_records(rows[0][1], rows[1:-1]))


def _records(titles: list[str], rows: Sequence[Row]) -> list[Record]:
    columns, records = _column_names(titles), []
    for line, cells in rows:
        if any(cells[len(columns) :]):
            raise GlosError(f"Line {line} has more cells than the header: put its text in quotation marks.")
        if cells != titles:  # which some programs repeat on each page
            padded = [*cells, *[""] * len(columns)]
            records.append(Record(line, {name: cell for name, cell in zip(columns, padded, strict=False) if name}))
    return records


def _column_names(titles: Sequence[str]) -> list[str]:
    """Each title in snake_case. Of the titles that could stand for a known column, the likeliest takes its name."""
    names = ["_".join(re.findall(r"[^\W_]+", re.sub(r"\(.*\)", "", title[:100]).lower())) for title in titles]
    names = [name if name not in names[:position] else "" for position, name in enumerate(names)]
    for column, other_titles in word_table(COLUMN_TITLES).items():
        if title := next((title for title in (column, *other_titles) if title in names), None):
            names[names.index(title)] = column
    return names
