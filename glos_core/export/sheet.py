"""The sheet: a row for each cue, or else for each sentence, which `scripts/formats/sheet.py` reads back."""

import csv
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from ..errors import GlosError
from ..language.glosses import write_typed
from ..model.vocabulary import WRITTEN
from ..motion.cues import Cue, LeftOut, clock_time
from ..motion.motion import Motion
from ..motion.sentences import ScriptSentence, signs_by_sentence
from ..motion.spec import Sign, filled_cues
from ..pipeline.cue_manner import CueManners
from ..scripts.cells import guarded
from ..scripts.formats.sheet_rows import Written

TITLES = ("start", "end", "speaker", "english", "glosses", "notes", "status", "model", "plan")


def write_sheet(path: Path, motion: Motion) -> None:
    """Write UTF-8 with a byte order mark, by which Excel knows it. The motion's frames are not used."""
    if not motion.signs:
        raise GlosError("There are no signs to list: generate a sentence first.")
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(TITLES)
        writer.writerows([*_shown_cells(row), row.code()] for row in _rows(motion))


def check_replaceable(path: Path) -> None:
    """Refuse to write over a table that holds someone's work: any but a sheet that is still as GLOS wrote it."""
    if not path.is_file() or not path.stat().st_size:
        return
    with suppress(GlosError, csv.Error, ValueError), path.open(encoding="utf-8-sig", newline="") as file:
        titles, *rows = csv.reader(file)
        if titles == list(TITLES) and all(map(_is_as_written, rows, count())):
            return
    raise GlosError(f"{path} has been edited, and would be lost: give the sheet another name, or remove that file.")


def _is_as_written(row: Sequence[str], position: int) -> bool:
    *cells, code = row
    written = Written.from_code(code)
    return written.position == position and cells == _shown_cells(written)


def _shown_cells(row: Written) -> list[str]:
    texts = map(guarded, (row.cue.speaker, row.cue.text, row.glosses, row.notes))
    return [clock_time(row.cue.start), clock_time(row.cue.end), *texts, row.status, guarded(row.provenance.statement())]


def _rows(motion: Motion) -> Iterator[Written]:
    runs = signs_by_sentence(motion.signs, motion.sentences)
    sentences = [sentence for sentence, _ in runs]
    signs = [replace(sign, sentence=number, cue=None) for number, (_, run) in enumerate(runs) for sign in run]
    if motion.cues:
        cues, rows_of_signs = list(motion.cues), filled_cues(motion.signs)
        manners = CueManners(motion)
        signs = list(map(manners.removed, signs, rows_of_signs))
    else:
        cues = [Cue(sentence.text, run[0].start / motion.fps, run[-1].end / motion.fps) for sentence, run in runs]
        rows_of_signs = [sign.sentence or 0 for sign in signs]
    signs_by_row: list[list[Sign]] = [[] for _ in cues]
    for sign, row in zip(signs, rows_of_signs, strict=True):
        signs_by_row[row].append(sign)
    spans = _sentences_by_row(signs_by_row)
    left_out = _left_out_by_row(motion, sentences, cues)
    for position, (cue, row_signs, span) in enumerate(zip(cues, signs_by_row, spans, strict=True)):
        yield Written(
            cue=cue,
            is_timed=bool(motion.cues),
            signs=[replace(sign, sentence=(sign.sentence or 0) - span.start) for sign in row_signs],
            sentences=sentences[span.start : span.stop],
            left_out=left_out[position],
            glosses=write_typed(row_signs),
            remarks=_remarks(cue, row_signs, left_out[position]),
            position=position,
            language=motion.language,
            provenance=motion.provenance,
            continues=position > 0 and span.start in spans[position - 1],
            runs_on=position + 1 < len(spans) and spans[position + 1].start in span,
        )


def _sentences_by_row(signs_by_row: Sequence[Sequence[Sign]]) -> list[range]:
    """The sentences that each row has a part of. A cue without signs goes with the sentence before it."""
    spans, last = [], 0
    for signs in signs_by_row:
        first, last = (signs[0].sentence or 0, signs[-1].sentence or 0) if signs else (last, last)
        spans.append(range(first, last + 1))
    return spans


def _left_out_by_row(motion: Motion, sentences: Sequence[ScriptSentence], cues: Sequence[Cue]) -> list[list[LeftOut]]:
    starts = [cue.start for cue in cues] if motion.cues else [sentence.line or 0 for sentence in sentences]
    pieces: list[list[LeftOut]] = [[] for _ in cues]
    for piece in motion.left_out:
        pieces[max(bisect_right(starts, (piece.time if motion.cues else piece.line) or 0) - 1, 0)].append(piece)
    return pieces


def _remarks(cue: Cue, signs: Sequence[Sign], left_out: Sequence[LeftOut]) -> str:
    """What a reviewer should look at in a row."""
    listed = {
        "Doubtful": [f"{sign.words} (or {' / '.join(sign.other_senses)})" for sign in signs if sign.doubtful],
        "Synonym": [f"{sign.gloss} for {sign.words}" for sign in signs if sign.substituted],
        "Spelled": [sign.words or sign.gloss for sign in signs if sign.spelled],
        "Written": [sign.gloss for sign in signs if sign.source == WRITTEN and not sign.spelled],
        "Left out": [piece.text[:200] for piece in left_out],
        "Overruns": [f"{cue.overrun:.1f} s"] if cue.overrun else [],
        "Comment": [f"{sign.gloss}: {sign.comment}" for sign in signs if sign.comment],
    }
    remarks = " ".join(f"{title}: {', '.join(dict.fromkeys(items))}." for title, items in listed.items() if items)
    return " ".join(remarks.split())
