"""Tables of ids and lines, as spreadsheets save them."""

import pytest

from glos_core.errors import GlosError
from glos_core.pipeline.clips import file_clips

LINES = [("halt", ["Halt!", "Who goes there?"]), ("007", ['Yes, yes, "café"; go.'])]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ('id,text\nhalt,Halt! Who goes there?\n007,"Yes, yes, ""café""; go."\n', "utf-8"),
        ('ID;Text\r\nhalt;Halt! Who goes there?\r\n007;"Yes, yes, ""café""; go."\r\n;\r\n', "utf-8-sig"),
        ('sep=;\nText;Line ID\n"Halt!\nWho goes there?";halt\n"Yes, yes, ""café""; go.";007', "cp1252"),
        (
            'Text\t\t\n\nKey\tNote\tEnglish(en)\nhalt\tx\tHalt!\\nWho goes there?\n007\t\tYes, yes, "café"; go.',
            "utf-16",
        ),
    ],
)
def test_each_row_is_one_clip_with_its_id(tmp_path, content, encoding):
    (tmp_path / "lines.csv").write_text(content, encoding=encoding, newline="")
    clips = file_clips(tmp_path / "lines.csv", clips=True)
    assert [(clip.id, clip.request.script.texts) for clip in clips] == LINES


def test_rows_do_not_run_into_each_other_and_a_silent_one_is_reported(tmp_path):
    (tmp_path / "lines.csv").write_text("id,text\na,I need the\nb,\nc,[laughs]\nd,key to the door\n")
    first, second = file_clips(tmp_path / "lines.csv", clips=True)
    assert (first.id, second.id, second.request.text) == ("a", "d", "key to the door")
    assert [(piece.text, piece.line) for piece in first.request.left_out if piece.kind == "row"] == [("b", 3), ("c", 4)]
    (whole,) = file_clips(tmp_path / "lines.csv")
    assert whole.request.script.texts == ["I need the", "key to the door"]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("1,Hello\n2,Goodbye", "no header with a column 'text'"),
        ("id,text\na,Hello\na,Goodbye", "Lines 2 and 3 have one id"),
        ("id,text\na,Hello, friend", "Line 2 has more cells"),
        ('id,text\na,Hello\nb,"Goodbye\nc,Yes', "after line 2 is never closed"),
        ("id,text\n", "nothing to sign"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, content, complaint):
    (tmp_path / "lines.csv").write_text(content)
    with pytest.raises(GlosError, match=complaint):
        file_clips(tmp_path / "lines.csv", clips=True)
