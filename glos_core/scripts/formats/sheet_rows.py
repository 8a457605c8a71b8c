"""A sheet's rows, each beside what GLOS wrote in it. docs/review.md describes the sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...checks import located
from ...errors import GlosError
from ...motion.cues import Cue, LeftOut
from ...motion.plan_code import DAMAGED, code_to_signs, signs_to_code
from ...motion.provenance import Provenance
from ...motion.sentences import APPROVED, NEEDS_WORK, ScriptSentence
from ...motion.spec import SignSpec
from ...word_tables import word_table
from ..cell_times import CellTime, read_time, restored_times
from ..cells import is_unchanged, unguarded

DRAFT = "draft"
NOTE_SEPARATOR = " | "


@dataclass(frozen=True)
class Written:
    """A row as GLOS wrote it, which its `plan` cell keeps.

    cue: its English, its speaker and its times. They only show when it was signed unless it `is_timed`.
    signs: their `sentence` counts in `sentences`.
    remarks: what GLOS says in its notes.
    position: its place in the sheet, from 0.
    continues, runs_on: its first sentence began in the row before; its last goes on in the next.
    """

    cue: Cue
    is_timed: bool
    signs: Sequence[SignSpec]
    sentences: Sequence[ScriptSentence]
    left_out: Sequence[LeftOut]
    glosses: str
    remarks: str
    position: int
    continues: bool = False
    runs_on: bool = False
    language: str = ""
    provenance: Provenance = field(default_factory=Provenance)

    @property
    def status(self) -> str:
        return shared_status([sentence.status for sentence in self.sentences]) or DRAFT

    @property
    def notes(self) -> str:
        """GLOS's, and then a reviewer's."""
        return NOTE_SEPARATOR.join(filter(None, [self.remarks, *(sentence.notes for sentence in self.sentences)]))

    def code(self) -> str:
        values: dict[str, Any] = vars(self) | {
            "cue": self.cue.to_json(),
            "sentences": [sentence.to_json() for sentence in self.sentences],
            "left_out": [vars(piece) for piece in self.left_out],
            "provenance": self.provenance.to_json(),
        }
        return signs_to_code(**values)

    @staticmethod
    def from_code(code: str) -> "Written":
        signs, values = code_to_signs(code)
        try:
            written = Written(
                cue=Cue.from_json(values["cue"]),
                is_timed=bool(values["is_timed"]),
                signs=signs,
                sentences=list(map(ScriptSentence.from_json, values["sentences"])),
                left_out=list(map(LeftOut.from_json, values["left_out"])),
                glosses=str(values["glosses"]),
                remarks=str(values["remarks"]),
                position=int(values["position"]),
                continues=bool(values["continues"]),
                language=str(values["language"]),
                runs_on=bool(values["runs_on"]),
                provenance=Provenance.from_json(values.get("provenance", {})),
            )
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise GlosError(DAMAGED) from error
        if any(sign.sentence not in range(len(written.sentences)) for sign in signs):
            raise GlosError(DAMAGED)
        return written


@dataclass(frozen=True)
class Row:
    """A row as it is now. A cell that has not been edited has just what GLOS wrote.

    written: None in a row that has been added.
    times: its start and end in seconds, if the sheet is timed.
    status, notes: None unless they have been edited. The notes are then the reviewer's alone.
    """

    line: int
    id: str
    english: str
    speaker: str
    glosses: str
    status: str | None
    notes: str | None
    written: Written | None = field(repr=False)
    times: tuple[float, float] | None = None

    @property
    def is_reworded(self) -> bool:
        return self.english != (self.written.cue.text if self.written else "")

    @property
    def is_retyped(self) -> bool:
        return self.glosses != (self.written.glosses if self.written else "")

    def cue(self) -> Cue:
        assert self.times
        start, end = self.times
        cue = replace(self.written.cue if self.written else Cue("", 0, 0), start=start, end=end)
        with located(f"line {self.line}"):
            return Cue.from_json(vars(replace(cue, text=self.english, speaker=self.speaker)))


def shared_status(statuses: Sequence[str]) -> str:
    """That of several sentences or rows together."""
    if NEEDS_WORK in statuses:
        return NEEDS_WORK
    return APPROVED if set(statuses) == {APPROVED} else ""


def read_sheet_rows(records: Sequence[tuple[int, Mapping[str, str]]]) -> list[Row]:
    """The rows that have something to sign. In a timed sheet they come in the order of their times."""
    rows, time_cells = [], []
    for line, cells in records:
        with located(f"line {line}"):
            row = _row(line, cells)
        if row.english or row.glosses:
            rows.append(row)
            time_cells.append((cells.get("start", ""), cells.get("end", "")))
    if not (times := _times(rows, time_cells)):
        return rows
    timed = (replace(row, times=row_times) for row, row_times in zip(rows, times, strict=True))
    return sorted(timed, key=lambda row: (row.cue().start, row.written.position if row.written else len(rows)))


def _row(line: int, cells: Mapping[str, str]) -> Row:
    written = Written.from_code(cells["plan"]) if cells.get("plan") else None

    def cell(column: str, original: str) -> str:
        """A column that has been removed is as it was."""
        text = unguarded(cells[column]) if column in cells else original
        return original if is_unchanged(text, original) else text

    was = written or Written(Cue("", 0, 0), False, (), (), (), "", "", 0)
    notes, typed_status = cell("notes", was.notes), cell("status", was.status)
    status = _status(typed_status)
    is_noted = notes != was.notes or status is None
    notes = notes.replace(was.remarks, "").strip(NOTE_SEPARATOR)
    if status is None:
        notes, status = NOTE_SEPARATOR.join(filter(None, [notes, f"Status: {typed_status}"])), DRAFT
    return Row(
        line=line,
        id=" ".join(cells.get("id", "").split()),
        english=cell("text", was.cue.text),
        speaker=cell("speaker", was.cue.speaker),
        glosses=cell("glosses", was.glosses),
        status=None if status == was.status else status.removeprefix(DRAFT),
        notes=notes if is_noted else None,
        written=written,
    )


def _status(cell: str) -> str | None:
    """The status that a cell names, or None if it is a word of the user's own."""
    word = "-".join(cell.lower().replace("_", " ").split()).strip(".!") or DRAFT
    return next(
        (status for status, words in word_table("sheet-statuses.txt").items() if word in (status, *words)), None
    )


def _times(rows: Sequence[Row], cells: Sequence[tuple[str, str]]) -> list[tuple[float, float]]:
    """Each row's times, or none if the sheet is not timed. One that was not becomes so when any time is edited."""
    shown: list[CellTime] = []
    originals: list[float | None] = []
    blank_lines = []
    for row, pair in zip(rows, cells, strict=True):
        if not all(pair):
            blank_lines.append(row.line)
            continue
        with located(f"line {row.line}"):
            shown += map(read_time, pair)
        originals += (row.written.cue.start, row.written.cue.end) if row.written else (None, None)
    times = restored_times(shown, originals)
    if not times or (times == originals and not any(row.written and row.written.is_timed for row in rows)):
        return []
    if blank_lines:
        raise GlosError(f"Line {blank_lines[0]} lacks its start or its end: give every row both, or no row either.")
    return list(zip(times[::2], times[1::2], strict=True))
