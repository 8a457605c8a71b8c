"""Signing subtitles at their times, and signing their timelines again."""

import json

import numpy as np
import pytest
from conftest import glos
from hypothesis import given
from hypothesis import strategies as st
from test_scripts import SAVED, subrip

from glos_core import GlosError
from glos_core.pipeline.schedule import EARLIEST

SCENE = subrip("ANA: The cat was", "bitten by the dog. (barks)", "Go.", "Why did you", "come home?", seconds=3, gap=1.5)


@given(st.lists(st.tuples(st.floats(0, 4), st.floats(0, 4), st.integers(1, 4)), min_size=1, max_size=4))
def test_each_cue_is_signed_at_its_time_or_reported(generator, layout):
    cues, now = [], 1
    for gap, length, count in layout:
        cues.append({"text": "BOOK " * count, "start": now + gap, "end": (now := now + gap + length)})
    motion = generator.generate(cues=cues, glosses=True, face=False)
    finished = 0
    for index, (cue, (_, _, count)) in enumerate(zip(motion.cues, layout, strict=True)):
        signs = [sign for sign in motion.signs if sign.cue == index]
        assert len(signs) == count
        assert cue.start - EARLIEST - 0.04 <= signs[0].start / 30 <= max(cue.start, finished + 0.7) + 0.04
        assert 1 <= signs[0].speed < 2
        finished = signs[-1].end / 30
        assert finished < cue.end + 0.04 or count / (finished - signs[0].start / 30) > 1.7
        assert cue.overrun == pytest.approx(max(finished - cue.end, 0), abs=0.09)
    assert sum(note.startswith("The cue") for note in motion.notes) == sum(cue.overrun > 0 for cue in motion.cues)
    assert np.abs(np.diff(motion.rotations, axis=0)).max() < 1


def test_a_sentence_across_cues_is_glossed_whole_and_timed_across_them(generator):
    motion = generator.generate(SCENE)
    whole = generator.generate("The cat was bitten by the dog. Go. Why did you come home?")
    assert [(sign.gloss, sign.marks, sign.ends_sentence) for sign in motion.signs] == [
        (sign.gloss, sign.marks, sign.ends_sentence) for sign in whole.signs
    ]
    firsts = [next(sign for sign in motion.signs if sign.cue == index) for index in range(5)]
    assert [sign.start for sign in firsts] == [30, 165, 300, 435, 570]
    assert [cue.speaker for cue in motion.cues] == ["ANA", "", "", "", ""]


def test_the_api_reads_cues_as_it_reads_a_file(generator):
    cues = [{"text": "JOHN: You must not", "start": 1, "end": 3}, {"text": "go. [music]", "start": 3, "end": 5}]
    motion = generator.generate(cues=cues)
    assert [sign.gloss for sign in motion.signs] == ["YOU", "MUST", "NOT", "GO"]
    assert "negation" in motion.signs[-1].marks
    assert [(piece.kind, piece.time) for piece in motion.left_out] == [("speaker", 1), ("sound", 3)]


@pytest.mark.parametrize("scene", [SCENE, subrip(*["I like big books."] * 8, seconds=1)], ids=["calm", "late"])
def test_a_timeline_keeps_its_cues_when_it_is_signed_again(generator, scene):
    motion = generator.generate(scene)
    again = generator.generate(json.dumps(motion.timeline()))
    assert again.timeline() == motion.timeline()
    assert np.array_equal(again.features(), motion.features())


def test_an_edited_timeline_keeps_the_later_cues_times(generator):
    timeline = (motion := generator.generate(SCENE)).timeline()
    timeline["signs"][1:2] = [{"gloss": "BIG", "pause": 0.5}, {"gloss": "OLD"}]
    edited = generator.generate(signs=timeline["signs"], cues=timeline["cues"])
    assert [sign.start for sign in edited.signs if sign.cue] == [sign.start for sign in motion.signs if sign.cue]
    assert len(edited) == len(motion)
    timeline["signs"][0]["cue"] = 4
    with pytest.raises(GlosError, match="earlier cue"):
        generator.generate(signs=timeline["signs"], cues=timeline["cues"])


def test_signs_from_subtitles_without_their_cues_say_so(generator):
    timeline = generator.generate(subrip("Hi.", "Go.", gap=9)).timeline()
    assert "give their 'cues'" in generator.generate(signs=timeline["signs"]).notes[0]
    signs = [{key: value for key, value in sign.items() if key != "cue"} for sign in timeline["signs"]]
    assert "not kept" in generator.generate(json.dumps({"fps": 30, "signs": signs})).notes[0]


@pytest.mark.parametrize("clips", [[], ["--clips"]])
def test_many_late_cues_give_one_line(tmp_path, clips):
    (tmp_path / "a.srt").write_text(subrip(*(f"I like {count} big old books." for count in range(20)), seconds=0.2))
    result = glos("generate", "--input", "a.srt", "-o", "a.vtt", "--timeline", "a.json", *clips, cwd=tmp_path)
    (line,) = [line for line in result.stderr.splitlines() if "overrun" in line]
    assert line.startswith("20 of 20 cues overrun")
    cues = [cue for path in tmp_path.glob("*.json") for cue in json.loads(path.read_text())["cues"]]
    assert len([cue for cue in cues if cue["overrun"] > 0.5]) == 20


def test_subtitles_become_one_take_or_a_clip_each(tmp_path):
    (tmp_path / "a.srt").write_text(SAVED["clean"].replace("01:08,000", "01:05,000"), encoding="utf-16")
    result = glos("generate", "--input", "a.srt", "-o", "all.npz", "--timeline", "all.json", cwd=tmp_path)
    assert "The cue at 00:01:04.250 overruns by" in result.stderr
    first, _, pressed, *_ = json.loads((tmp_path / "all.json").read_text())["signs"]
    assert (first["start"], pressed["start"]) == (30, pytest.approx((64.25 - EARLIEST) * 30, abs=1))
    result = glos("generate", "--input", "a.srt", "--clips", "-o", "clip.vtt", cwd=tmp_path)
    assert result.stdout.splitlines()[0] == "HELLO MOTHER"
    assert sorted(path.name for path in tmp_path.glob("*.vtt")) == ["clip-001.vtt", "clip-002.vtt"]


def test_a_shorter_run_of_clips_sets_the_earlier_ones_aside_and_loses_none(tmp_path):
    for text in ("Hello.\nBook.\nCar.", "Go.", "Go.\nHouse.", "Go."):
        result = glos("generate", text, "--clips", "-o", "a.vtt", cwd=tmp_path)
    assert "a-002.vtt" in result.stderr
    files = {path.name: path.read_text().split()[-1] for path in tmp_path.iterdir()}
    assert files == {"a-001.vtt": "GO", "a-002.vtt.old": "BOOK", "a-003.vtt.old": "CAR", "a-002.vtt.1.old": "HOUSE"}
