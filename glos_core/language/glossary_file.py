"""Adding entries to a glossary's file. Every other line stays as its author wrote it."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path

from ..files import read_text, replacing
from ..scripts.cells import guarded
from ..tables import DELIMITERS, read_rows, split_rows
from .glossary import entry_rows, glossary_columns, read_glossary, split_entry

NEW_HEADER = "english,glosses,plan\n"


def add_entries(path: Path, entries: Mapping[str, str]) -> None:
    """Write each entry over the one that has its words, or else at the end. The file is made if there is none."""
    text, delimiter, columns, keys_by_line = NEW_HEADER, ",", (0, 1, 2), dict[int, str]()
    if path.exists() and (rows := read_rows(path)):
        read_glossary(path)  # one that is at fault is left for its author to mend
        text = read_text(path).rstrip("\n") + "\n"
        delimiter = next(mark for mark in DELIMITERS[::-1] if mark in text and split_rows(text, mark) == rows)
        columns = glossary_columns(rows)
        keys_by_line = {line: " ".join(cells[0].lower().split()) for line, cells in entry_rows(rows)}
    elif path.exists():
        text = (read_text(path).strip() + "\n" + NEW_HEADER).lstrip()

    def line_of(words: str, cells: list[str]) -> str:
        if columns == (0, 1, 2) and len(cells) > 2 and not cells[0]:  # without a header, a row may be indented
            cells = []
        cells += [""] * (max(columns) + 1 - len(cells))
        glosses, code = split_entry(entries[words])
        for column, cell in zip(columns, (guarded(words), guarded(glosses), code), strict=True):
            cells[column] = cell
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter, lineterminator="\n").writerow(cells if cells[-1] else cells[:-1])
        return line.getvalue()

    words_by_key, written, lines = {words.lower(): words for words in entries}, set(), list(io.StringIO(text))
    reader, start, kept = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0, []
    for cells in reader:
        if words := words_by_key.get(keys_by_line.get(reader.line_num, "")):
            kept.append(line_of(words, cells))
            written.add(words)
        else:
            kept += lines[start : reader.line_num]
        start = reader.line_num
    kept += [line_of(words, []) for words in entries if words not in written]
    newline = "\r\n" if path.exists() and b"\r" in path.read_bytes() else "\n"
    with replacing(path) as draft:
        draft.write_text("".join(kept), encoding="utf-8-sig", errors="replace", newline=newline)
