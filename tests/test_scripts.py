import json

import numpy as np
import pytest
from conftest import glos
from hypothesis import given
from hypothesis import strategies as st

from glos_core import GlosError
from glos_core.language.subtitles import Cue, read_subtitles
from glos_core.pipeline.scripts import script_requests
from glos_core.pipeline.timing import FASTEST_READABLE

CUES = [Cue("Hello, mother.", 1, 3.5), Cue("I like books & 3 cats. Do you?", 64.25, 68)]
SAVED = {
    "clean": "1\n00:00:01,000 --> 00:00:03,500\nHello, mother.\n\n"
    "2\n00:01:04,250 --> 00:01:08,000\nI like books & 3 cats.\nDo you?\n",
    "sloppy": "\n1\r\n0:00:01.0 -> 0:00:03.5 X1:4\r\n{\\an8}<i>Hello,  mother.</i> \r\n"
    "2\r\n00:01:04,25-->00:01:08,000\r\n\r\n"
    '- <font color="red">I like books & 3 cats.</font>\r\n- Do you?',
    "for the deaf": "7\n00:01:04,250 --> 00:01:08,000\nANA: I like books & 3 cats. (LAUGHS)\n>> Do you?\n\n"
    "8\n00:00:09,000 --> 00:00:10,000\n♪ [upbeat\nmusic] ♪\n\n"
    "9\n00:00:01,000 --> 00:00:03,500\n(softly) Hello, mother.",
    "webvtt": "WEBVTT - Title\nKind: captions\n\nSTYLE\n::cue { color: red }\n\n"
    "intro\n00:01.000 --> 00:03.500 align:start\n"
    "<v Ana>Hello,<00:00:02.000><c> mother.</c>\n\nNOTE check this\nline\n\nthe second\n01:04.250 --> 01:08.000\n"
    "I like books &amp; 3&nbsp;cats.<br>Do you?\n\nNOTE end",
    "rolling": "WEBVTT\n\n00:01.000 --> 00:03.490\n \nHello, mother.\n\n00:03.490 --> 00:03.500\nHello, mother.\n \n\n"
    "01:04.250 --> 01:08.000\nI like books & 3 cats. Do you?",
    "labelled": "00:01,0 --> 00:03,5\nMAN (on TV):\nHello, mother. (laughs)\n\n"
    "01:04,25 --> 01:08,0\n*music* I like books & 3 cats. Do you?",
}
SAVED["doubled"] = SAVED["clean"].replace("\n", "\r\r\n")


@pytest.mark.parametrize("form", SAVED)
def test_subtitles_as_people_save_them(form):
    assert read_subtitles(SAVED[form], "a.srt") == CUES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Hello", "no line like"),
        ("00:02,0 --> 00:01,0\nHi", "line 1 ends before"),
        ("\n00:01,0 --> soon\nHi", "line 2 must"),
    ],
)
def test_faults_in_subtitles_are_placed(text, message):
    with pytest.raises(GlosError, match=message):
        read_subtitles(text, "a.srt")


def test_clips_share_the_limit_on_text():
    with pytest.raises(GlosError, match="50,000 characters"):
        script_requests(("book " * 6000 + "\n") * 2, "a.txt", clips=True)


@given(st.lists(st.tuples(st.floats(0, 4), st.floats(0, 4), st.integers(1, 4)), min_size=1, max_size=4))
def test_each_cue_is_signed_at_its_time_or_reported(generator, layout):
    cues, now = [], 1
    for gap, length, signs in layout:
        cues.append({"text": "BOOK " * signs, "start": now + gap, "end": (now := now + gap + length)})
    motion = generator.generate(cues=cues, glosses=True, face=False)
    signs, overruns, finished = iter(motion.signs), 0, 0
    for cue, (_, _, count) in zip(cues, layout, strict=True):
        own = [next(signs) for _ in range(count)]
        assert cue["start"] - 0.04 <= own[0].start / 30 <= max(cue["start"], finished + 0.7) + 0.04
        assert 1 <= own[0].speed <= FASTEST_READABLE
        finished = own[-1].end / 30
        assert finished < cue["end"] + 0.04 or own[0].speed == FASTEST_READABLE
        overruns += finished > cue["end"] + 0.09
    assert len(motion.notes) >= overruns
    assert np.abs(np.diff(motion.rotations, axis=0)).max() < 1


def test_subtitles_become_one_take_or_a_clip_each(tmp_path):
    (tmp_path / "a.srt").write_text("\ufeff" + SAVED["clean"].replace("01:08,000", "01:05,000"), encoding="utf-8")
    result = glos("generate", "--input", "a.srt", "-o", "all.npz", "--timeline", "all.json", cwd=tmp_path)
    assert "The cue at 00:01:04.250 overruns by" in result.stderr
    assert [own["start"] for own in json.loads((tmp_path / "all.json").read_text())["signs"][:3:2]] == [30, 1927]
    result = glos("generate", "--input", "a.srt", "--clips", "-o", "clip.vtt", cwd=tmp_path)
    assert result.stdout.splitlines()[0] == "HELLO MOTHER"
    assert sorted(own.name for own in tmp_path.glob("*.vtt")) == ["clip-001.vtt", "clip-002.vtt"]
