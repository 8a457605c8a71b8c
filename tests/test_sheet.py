"""The sheet, as it comes back from a spreadsheet."""

import csv
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glos_core import GlosError, save
from glos_core.cli.main import main
from glos_core.motion.cues import clock_time
from glos_core.pipeline.clips import script_clips
from glos_core.pipeline.request import Request
from glos_core.scripts.cells import guarded, is_unchanged, unguarded

CUES = [
    {"text": "Hello, José’s friend.", "start": 1.234, "end": 3.5, "speaker": "=ANA"},
    {"text": "If you don't like the bank,", "start": 4.05, "end": 6.001, "speaker": "BEN", "mood": "angry"},
    {"text": 'then say "no". Why wait?', "start": 6.001, "end": 9.75, "speaker": "BEN"},
    {"text": "3/4", "start": 12.5, "end": 14.449},
]
PROSE = "The doctor is my friend. She doesn't like books. 😊\n\nWhere is the bank? 007"


def rows_of(motion, path):
    save(motion, path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def as_text(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def edited(rows, position, **cells):
    return [row | cells if number == position else row for number, row in enumerate(rows)]


def read_back(generator, rows, **dialect):
    request = Request(as_text(rows, **dialect), format="table")
    return request.script.cues, generator.gloss_request(request)


def typed_by_cue(signs, count=4):
    return [" ".join(sign.typed() for sign in signs if sign.cue == cue) for cue in range(count)]


def as_planned(signs):
    return [(sign.typed(), set(sign.marks), sign.inflection, sign.optional, sign.words, sign.cue) for sign in signs]


@pytest.fixture(scope="module")
def timed(generator):
    return generator.generate(cues=CUES)


@pytest.fixture(scope="module")
def rows(timed, tmp_path_factory):
    return rows_of(timed, tmp_path_factory.mktemp("sheet") / "sheet.csv")


@pytest.fixture(scope="module")
def prose_rows(generator, tmp_path_factory):
    return rows_of(generator.generate(PROSE), tmp_path_factory.mktemp("sheet") / "sheet.csv")


def test_it_has_a_row_for_each_cue_or_sentence(rows, prose_rows):
    assert list(rows[0]) == ["start", "end", "speaker", "english", "glosses", "notes", "status", "model", "plan"]
    assert [(row["start"], row["speaker"]) for row in rows[:2]] == [("00:00:01.234", "'=ANA"), ("00:00:04.050", "BEN")]
    assert rows[0]["glosses"].startswith("HELLO")
    assert not any("+as-" in row["glosses"] or "+angry" in row["glosses"] for row in rows[:2])  # the cues give those
    assert "Spelled: José" in rows[0]["notes"]
    assert [row["english"] for row in prose_rows[2:]] == ["Where is the bank?", "'007"]
    assert "Left out: 😊" in prose_rows[1]["notes"]


@pytest.mark.parametrize("source", [{"cues": CUES}, {"text": PROSE}, {"text": "NOT GO . YOU DEAF ?", "glosses": True}])
def test_an_unchanged_sheet_gives_the_same_motion(generator, source, tmp_path):
    first = generator.generate(**source)
    rows = rows_of(first, tmp_path / "sheet.csv")
    second = generator.generate(script=tmp_path / "sheet.csv")
    assert np.array_equal(first.features(), second.features())
    assert second.timeline() == first.timeline()
    assert rows_of(second, tmp_path / "again.csv") == rows


def seconds_of(cell):
    hours, minutes, seconds = map(float, cell.split(":"))
    return 3600 * hours + 60 * minutes + seconds


TIME_FORMS = {
    "Excel": lambda time: f"{int(time // 60 % 60):02}:{time % 60:04.1f}",
    "LibreOffice": lambda time: f"12:{int(time // 60):02}:{time % 60:05.2f} AM",
    "whole seconds": lambda time: f"0:{int(time // 60):02}:{round(time % 60):02}",
    "decimal comma": lambda time: clock_time(time).replace(".", ","),
    "with a date": lambda time: f"1899-12-30 {clock_time(time)}",
    "days": lambda time: f"{time / 86400:.5E}",
    "an exponent": lambda time: f"{time:.4E}",
    "seconds": lambda time: f"{time:g}",
}


@pytest.mark.parametrize("form", TIME_FORMS)
def test_a_spreadsheets_times_are_known_again_and_edits_are_seen(generator, timed, rows, prose_rows, form):
    def rewritten(rows):
        return [row | {key: TIME_FORMS[form](seconds_of(row[key])) for key in ("start", "end")} for row in rows]

    cues, _ = read_back(generator, rewritten(edited(rows, 3, end="00:01:15.000")), delimiter=";")
    assert [(cue.start, cue.end) for cue in cues] == [*((cue.start, cue.end) for cue in timed.cues[:3]), (12.5, 75)]
    assert not read_back(generator, rewritten(prose_rows))[0]


def test_the_hours_that_excel_drops_come_back(generator, timed, tmp_path):
    late = replace(timed, cues=tuple(replace(cue, start=cue.start + 3590, end=cue.end + 3590) for cue in timed.cues))
    rows = edited(rows_of(late, tmp_path / "sheet.csv"), 3, end="01:00:09.000")
    rows = [row | {key: TIME_FORMS["Excel"](seconds_of(row[key])) for key in ("start", "end")} for row in rows]
    cues, _ = read_back(generator, rows)
    assert [cue.start for cue in cues] == [cue.start for cue in late.cues]
    assert cues[3].end == 3609


def test_rewritten_text_and_sorted_rows_change_nothing(generator, timed, rows):
    rows = edited(rows, 0, speaker="#NAME?", english=rows[0]["english"].encode("ascii", "replace").decode())
    rows = edited(edited(rows, 2, english="then say “no”.  Why wait?"), 3, english="04-Mar")
    cues, glossed = read_back(generator, rows[::-1], delimiter="\t", quoting=csv.QUOTE_ALL)
    assert [cue.to_json() for cue in cues] == [cue.to_json() for cue in timed.cues]
    assert as_planned(glossed.signs) == as_planned(timed.signs)
    assert glossed.script_sentences == timed.sentences


@pytest.mark.parametrize(
    ("original", "cell", "same"),
    [
        ("007", "7", True),
        ("1.50", "1,5", True),
        ("1,000", "1000", True),
        ("3:30 pm", "03:30:00 PM", True),
        ("True", "TRUE", True),
        ("5", "6", False),
        ("3/4", "3/5", False),
        ("20 27", "20 28", False),
        ("No.", "No?", False),
    ],
)
def test_a_rewritten_value_is_told_from_an_edit(original, cell, same):
    assert is_unchanged(cell, original) == same


@given(st.text("=+-@';\t\n \"a1.", max_size=8))
def test_no_cell_can_run_as_a_formula_and_text_comes_back(text):
    cell = guarded(text)
    assert unguarded(cell) == text.strip()
    assert not re.search(r"(^\s*|[;\t\n][\s\"]*)[=+\-@]", cell)


def test_retyped_glosses_stay_in_their_cues(generator, timed, rows):
    rows = edited(rows, 2, glosses=f"BOOK zorp {rows[2]['glosses']}", status="OK", notes=f"{rows[2]['notes']} Slower!")
    _, glossed = read_back(generator, edited(rows, 1, status="Approved"))
    before = typed_by_cue(timed.signs)
    assert typed_by_cue(glossed.signs) == [*before[:2], f"BOOK fs-ZORP {before[2]}", before[3]]
    kept = [sign for sign in glossed.signs if sign.gloss not in ("BOOK", "fs-ZORP")]
    assert as_planned(kept) == as_planned(timed.signs)
    assert [sentence.status for sentence in glossed.script_sentences] == ["", "approved", "approved", ""]
    assert [sentence.notes for sentence in glossed.script_sentences] == ["", "Slower!", "", ""]


def test_new_english_is_glossed_with_the_rest_of_its_sentence(generator, timed, rows):
    rows = edited(rows, 1, english="If you don't like the book, (sighs)", status="approved")
    added = dict.fromkeys(rows[0], "") | {"start": "20", "end": "0:22", "english": "Thank you."}
    cues, glossed = read_back(generator, [added, *edited(rows, 2, status="approved")])
    now, before = typed_by_cue(glossed.signs, 5), typed_by_cue(timed.signs)
    assert (now[0], now[3], now[4], cues[4].end) == (before[0], before[3], "THANK-YOU", 22)
    assert "BOOK" in now[1] + now[2]
    assert not any(sentence.status for sentence in glossed.script_sentences)  # nobody has seen the new signs
    assert [piece.text for piece in glossed.left_out] == ["(sighs)"]


def test_rows_can_be_removed_added_and_timed(generator, rows, prose_rows):
    cues, glossed = read_back(generator, [*rows[:2], rows[3]])
    assert [sentence.text for sentence in glossed.script_sentences] == [cue.text for cue in cues]
    assert len(glossed.sentences) == 3
    added = dict.fromkeys(rows[0], "") | {"glosses": "HELLO#1 , YOU DEAF ?"}
    cues, glossed = read_back(generator, [prose_rows[2], added, prose_rows[0]])
    assert not cues
    assert [sign.gloss for sign in glossed.sentences[1]] == ["HELLO", "YOU", "DEAF"]
    cues, _ = read_back(generator, edited(prose_rows, 3, start="30", end="33"))
    assert (len(cues), cues[3].start) == (4, 30)


def test_a_sheet_made_by_hand_gives_named_clips(generator):
    text = "id,english,glosses\nhi,Hello,\nbook,A tome.,BOOK ?\n"
    clips = script_clips(text, True, format="table")
    assert [(clip.id, generator.gloss_request(clip.request).signs[0].gloss) for clip in clips] == [
        ("hi", "HELLO"),
        ("book", "BOOK"),
    ]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"start": "soon"}, "line 3: 'soon' is not a time"),
        ({"end": ""}, "Line 3 lacks its start or its end"),
        ({"end": "00:00:01.000"}, "line 3: In seconds, the end of the cue"),
        ({"glosses": "BOOK#99"}, "line 3: BOOK has no variant 99"),
        ({"glosses": "GO@there"}, "line 3: 'GO@there' names no place"),
        ({"plan": "glos1:AAAA"}, "line 3: Its 'plan' cell is damaged"),
        ({"plan": "glos2:AAAA"}, "newer GLOS"),
    ],
)
def test_a_fault_names_its_line(generator, rows, cells, message):
    with pytest.raises(GlosError, match=message):
        read_back(generator, edited(rows, 1, **cells))


def test_the_command_line_writes_and_reads_it(tmp_path, capsys):
    sheet = tmp_path / "sheet.csv"
    assert main(["generate", "I like my book.", "-o", str(sheet)]) == 0
    sheet.write_bytes(sheet.read_bytes().replace(b"BOOK,", b"HOUSE,").replace(b",draft", b",ask Ana"))
    assert main(["generate", "--input", str(sheet), "--clips", "-o", str(tmp_path / "line.vtt")]) == 0
    assert "HOUSE" in (tmp_path / "line-001.vtt").read_text()
    assert main(["generate", "--input", str(sheet), "-o", str(tmp_path / "all.vtt")]) == 0
    assert "Status: ask Ana" in capsys.readouterr().err


def test_a_comment_on_a_sign_that_is_retyped_away_becomes_a_note(generator, tmp_path):
    motion = generator.generate(signs=[{"gloss": "MY", "comment": "Stays"}, {"gloss": "BOOK", "comment": "Smaller"}])
    _, glossed = read_back(generator, edited(rows_of(motion, tmp_path / "sheet.csv"), 0, glosses="MY HOUSE"))
    assert [sign.comment for sign in glossed.signs] == ["Stays", None]
    assert [sentence.notes for sentence in glossed.script_sentences] == ["BOOK: Smaller"]


@pytest.mark.parametrize(
    "edit", [lambda rows: edited(rows, 0, status="approved"), lambda rows: rows[1:], lambda rows: rows[::-1]]
)
def test_an_edited_sheet_is_not_written_over(timed, tmp_path, edit):
    path = tmp_path / "scene.csv"
    rows_of(timed, path)
    text = as_text(edit(rows_of(timed, path)))
    path.write_text(text, encoding="utf-8", newline="")
    with pytest.raises(GlosError, match="has been edited"):
        save(timed, path)
    assert path.read_bytes() == text.encode()
