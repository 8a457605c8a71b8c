"""A sheet that GLOS wrote, edited or not: what is kept of its plan, what was retyped, and what to gloss anew."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...errors import GlosError
from ...motion.sentences import APPROVED, ScriptSentence
from ...motion.spec import SignSpec
from ..script import Page, SheetPart
from .sheet_rows import NOTE_SEPARATOR, Row, read_sheet_rows, shared_status


def read_sheet(records: Sequence[tuple[int, Mapping[str, str]]]) -> Page:
    rows, page = read_sheet_rows(records), Page()
    lines_by_id: dict[str, int] = {}
    for row in rows:
        if row.id and lines_by_id.setdefault(row.id, row.line) != row.line:
            raise GlosError(f"Lines {lines_by_id[row.id]} and {row.line} have one id, '{row.id[:40]}': change one.")
    page.cues = [row.cue() for row in rows if row.times]
    first_row = 0
    for group in _groups(rows):
        cues = range(first_row, first_row + len(group)) if page.cues else ()
        page.parts.append(part := _part(group, tuple(cues)))
        if not part.english:
            page.left_out += [piece for row in group if row.written for piece in row.written.left_out]
        if part.typed and (lines := [row.line for row in group if row.is_reworded and not row.is_retyped]):
            page.notes.append(f"Line {lines[0]} has new English, but its sentence is signed as its glosses are typed.")
        first_row += len(group)
    return page


def _groups(rows: Sequence[Row]) -> list[list[Row]]:
    """The rows, in runs that share no sentence with another."""
    groups: list[list[Row]] = []
    for row in rows:
        if groups and _goes_on(groups[-1], row):
            groups[-1].append(row)
        else:
            groups.append([row])
    return groups


def _goes_on(group: Sequence[Row], row: Row) -> bool:
    before = group[-1]
    if before.written and row.written:
        is_later = before.written.position < row.written.position
        return before.written.runs_on and is_later and before.written.sentences[-1:] == row.written.sentences[:1]
    # Added cues with only English are read together, as a sentence may span them.
    return bool(row.times) and not any(added.written or added.glosses or added.id for added in (before, row))


def _part(rows: Sequence[Row], cues: tuple[int, ...]) -> SheetPart:
    signs, sentences = _as_written(rows, cues)
    is_retyped = any(row.is_retyped and row.glosses for row in rows)
    is_edited = any(row.is_reworded or row.is_retyped for row in rows)
    english = "\n".join(row.english for row in rows) if is_edited and not is_retyped else ""
    if any(row.is_reworded for row in rows) or not _is_whole(rows) or not sentences:
        signs, sentences = [replace(sign, sentence=0) for sign in signs], [_as_one(rows, sentences)]
    if english and sentences[0].status == APPROVED:  # nobody has seen how it will be signed
        sentences = [replace(sentence, status="") for sentence in sentences]
    if signs:
        signs[-1] = replace(signs[-1], ends_sentence=True, runs_on=signs[-1].runs_on or not signs[-1].ends_sentence)
    typed = tuple(map(_with_full_stop, rows)) if is_retyped else ()
    origin = (rows[0].written.language, rows[0].written.provenance.model) if rows[0].written else ("", "")
    return SheetPart(rows[0].line, rows[0].id, cues, tuple(signs), tuple(sentences), typed, english, *origin)


def _as_written(rows: Sequence[Row], cues: tuple[int, ...]) -> tuple[list[SignSpec], list[ScriptSentence]]:
    """The rows' signs and sentences as GLOS wrote them, with the statuses and the notes that the rows have now."""
    signs: list[SignSpec] = []
    versions: list[list[ScriptSentence]] = []  # of each sentence, as each of its rows has it
    for position, row in enumerate(rows):
        if not row.written:
            continue
        first = max(len(versions) - 1, 0)
        cue = cues[position] if cues else None
        signs += [replace(sign, cue=cue, sentence=first + (sign.sentence or 0)) for sign in row.written.signs]
        for number, sentence in enumerate(row.written.sentences):
            if row.status is not None:
                sentence = replace(sentence, status=row.status)
            if first + number == len(versions):
                versions.append([])
            versions[first + number].append(sentence)
    sentences = [
        replace(of_rows[0], status=shared_status([sentence.status for sentence in of_rows])) for of_rows in versions
    ]
    if sentences and any(row.notes is not None for row in rows):
        sentences = [replace(sentence, notes="") for sentence in sentences]
        sentences[0] = replace(sentences[0], notes=_notes(rows))
    return signs, sentences


def _as_one(rows: Sequence[Row], sentences: Sequence[ScriptSentence]) -> ScriptSentence:
    """One record for rows whose English is no longer that of their `sentences`."""
    statuses = [sentence.status for sentence in sentences] or [row.status or "" for row in rows]
    text = " ".join(" ".join(row.english for row in rows).split())
    return ScriptSentence(text, rows[0].line, shared_status(statuses), _notes(rows))


def _notes(rows: Sequence[Row]) -> str:
    notes: list[str] = []
    for row in rows:
        written = [sentence.notes for sentence in row.written.sentences] if row.written else []
        notes += written if row.notes is None else row.notes.split(NOTE_SEPARATOR)
    return NOTE_SEPARATOR.join(dict.fromkeys(filter(None, notes)))


def _is_whole(rows: Sequence[Row]) -> bool:
    """Whether no row of their sentences has been removed."""
    written = [row.written for row in rows if row.written]
    if not written:
        return True
    has_all_between = written[-1].position - written[0].position == len(written) - 1
    return has_all_between and not (written[0].continues or written[-1].runs_on)


def _with_full_stop(row: Row) -> str:
    """A row's glosses. Its cell leaves out a last full stop, which matters once the rows are read together."""
    ends_sentence = bool(row.written and row.written.signs and row.written.signs[-1].ends_sentence)
    return f"{row.glosses} ." if ends_sentence and not row.glosses.endswith((".", "?", "!", ",")) else row.glosses
