"""The pace of signing: passages, holds, spelling, and hurrying for subtitles."""

from dataclasses import replace

import numpy as np
import pytest
from conftest import ROOT, as_learnt

from benchmarks.pace import NAMES, dialogue_cues, letters_a_second, signed, signs_a_second
from glos_core.model.folder import ModelInfo
from glos_core.model.track import Segment
from glos_core.model.vocabulary import Vocabulary
from glos_core.motion.cues import Cue
from glos_core.motion.skeleton import JOINT
from glos_core.motion.spec import SignSpec
from glos_core.pipeline.clock import steady_clock
from glos_core.pipeline.flow import drop_repetitions, round_joins, shape_letters
from glos_core.pipeline.notes import summary
from glos_core.pipeline.pace import Pace, total
from glos_core.pipeline.plan import make_plan
from glos_core.pipeline.request import Request
from glos_core.scripts.reading import read_script
from glos_core.space.arms import STRONG, WRIST, posed

SENTENCE = "MOTHER LIKE BOOK HOUSE FATHER WORK MORNING SCHOOL"


def frames_of(sign):
    return sign.end - sign.start


def timed_cues(generator, request):
    """The cues with how late each is, without running the networks."""
    return generator._clock(request, generator._plans(request, generator.gloss_request(request))).cues


@pytest.mark.parametrize(
    ("text", "named_format", "starts"),
    [
        ("Go. Come.\nEat.\n\n(laughs)\nShe left. He came.", "", {3}),
        ("She went to the\n\nshop. He came.\n\nDo not:\n- run\n- eat", "", {2}),
        ("# Title\n\nGo. Come.\n\n- Eat.\n- Run.\n\nStop.", "markdown", {1, 5}),
        ("0:01.0 --> 0:02.0\nGo.\n\n0:04.0 --> 0:05.0\nCome.\n\n0:09.0 --> 0:10.0\nEat. Run.", "subrip", {2}),
    ],
)
def test_a_passage_begins_after_a_blank_line_or_a_long_silence(text, named_format, starts):
    assert read_script(text.replace("0:", "00:00:"), named_format).passage_starts - {0} == starts


def test_sentences_of_a_passage_are_joined_by_a_pause(generator):
    text = "BOOK HOUSE . MOTHER\n\nFATHER"
    assert [len(sentence) for sentence in generator.gloss(text, glosses=True)] == [2, 1, 1]
    signs = generator.generate(text, glosses=True).signs
    assert [(sign.runs_on, sign.fall > 0) for sign in signs[1:]] == [(True, False), (False, True), (False, True)]
    unbroken = generator.generate("BOOK HOUSE , MOTHER", glosses=True).signs
    assert signs[2].start - unbroken[2].start == 9
    stored = generator.generate(signs=[{"gloss": "BOOK", "ends_sentence": True}, {"gloss": "HOUSE"}])
    assert stored.signs[0].fall > 0


def test_a_clauses_last_sign_is_held_and_a_repeated_one_is_quicker(generator):
    plain, held = (generator.generate(f"MOTHER{comma} BOOK", glosses=True).signs[0] for comma in ("", " ,"))
    assert frames_of(held) > 1.1 * frames_of(plain) + 2
    signs = generator.generate("HOUSE fs-MARTIN HOUSE fs-MARTIN GO", glosses=True).signs
    assert all(0.8 < frames_of(signs[first + 2]) / frames_of(signs[first]) < 0.96 for first in (0, 1))


@pytest.mark.parametrize("scale", [0.8, 1, 2])
def test_the_pace_follows_from_the_models_own_lengths(generator, scale):
    vocabulary = generator.info.vocabulary
    variants = [replace(variant, steps=max(round(variant.steps * scale), 1)) for variant in vocabulary.variants]
    info = replace(generator.info, vocabulary=Vocabulary(variants, vocabulary.choices, vocabulary.travel))
    words = np.random.default_rng(0).choice(sorted(vocabulary.by_gloss), 300, replace=False)
    assert 1.5 < 300 / steady_clock([make_plan([list(map(SignSpec, words))], info)], Pace(info)).now < 1.7


def test_a_model_of_whole_sentences_keeps_its_pace():
    info = ModelInfo.load(ROOT / "tests" / "released" / "paper-model")
    plan = make_plan([[SignSpec("HALLO"), SignSpec("HALLO", marks=("phrase-end",))]], info)
    assert steady_clock([plan], Pace(info)).now == pytest.approx(plan.frames / info.fps)


def test_hurrying_shortens_transitions_most_and_has_a_limit(generator):
    (easy, easy_names), (fast, fast_names) = (signed(generator, [SENTENCE, NAMES], hurry) for hurry in (False, True))
    assert 1.2 * signs_a_second([easy]) < signs_a_second([fast]) < 2.4
    assert 5 <= letters_a_second(easy_names) < 7 < letters_a_second(fast_names) <= 8.1
    # In seconds, as rounding to frames is as large as the difference.
    pace, plan = Pace(generator.info), make_plan([[SignSpec(gloss) for gloss in SENTENCE.split()]], generator.info)
    in_sign = total(pace.of_signs(plan.planned)[0])
    between = total(pace.of_transition(plan.signs[1].start - plan.signs[0].end, plan.signs[0]))
    assert in_sign.fastest / in_sign.easy > between.fastest / between.easy


def test_hurrying_smooths_the_arms_and_leaves_the_hands_facing_as_they_did(generator):
    jolts = []
    for hurry in (0, 1):
        motion = as_learnt(generator, SENTENCE.split())
        hands, _ = posed(motion.rotations, np.arange(len(motion)))
        round_joins(motion, 1, [hurry] * len(motion.signs))
        smoothed_hands, joints = posed(motion.rotations, np.arange(len(motion)))
        assert np.abs(smoothed_hands - hands)[:, :, WRIST].max() < 0.01
        jolts.append(np.linalg.norm(np.diff(joints[:, STRONG, WRIST], 3, axis=0), axis=1).mean())
    assert jolts[1] < 0.85 * jolts[0]


def test_the_first_and_last_letters_last_longest(generator):
    (word,) = Pace(generator.info).of_signs(make_plan([[SignSpec("fs-BACON")]], generator.info).planned)
    first, *middle, last = (stretch.easy for stretch in word[::2])
    assert min(first, last) > 1.3 * max(middle)
    assert total(word).easy <= 1


def test_a_letter_leans_towards_its_neighbours():
    rotations = np.zeros((26, 55, 3), np.float32)
    rotations[20:] = 1
    shape_letters(rotations, [Segment(1, 3, 0), Segment(2, 3, 2), Segment(3, 3, 2)])
    finger = rotations[:, JOINT["right_index1"], 0]
    assert 0.03 < finger[13] < 0.15
    assert 0.9 < finger[23] < 1
    assert not rotations[:20, JOINT["right_wrist"]].any()


@pytest.mark.parametrize(("taps", "left"), [(2, 2), (3, 2), (4, 3)])
def test_hurrying_drops_a_third_repetition_but_never_a_second(taps, left):
    rotations = np.zeros((10 * taps - 4, 55, 3), np.float32)
    elbow = rotations[:, JOINT["right_elbow"], 1]
    elbow[:] = -0.3 * np.cos(np.arange(len(elbow)) * 2 * np.pi / 10)
    drop_repetitions(rotations)
    assert np.sum(np.diff((elbow > 0).astype(int)) == 1) == left
    assert (elbow[0], elbow[-1]) == pytest.approx((-0.3, 0.3), abs=1e-5)


def test_only_a_pressed_cue_loses_its_optional_signs_and_repetitions(generator):
    signs = [
        {"gloss": "MOTHER", "cue": 0},
        {"gloss": "ASK", "inflection": "repeated", "length": 0.7},
        {"gloss": "IX", "optional": True, "marks": ["phrase-end"], "ends_sentence": True, "runs_on": True},
        {"gloss": "YES", "optional": True},
    ]
    calm, pressed = (generator.generate(signs=signs, cues=[Cue("", 2, end)]) for end in (9, 2.1))
    assert [sign.gloss for sign in calm.signs] == ["MOTHER", "ASK", "IX", "YES"]
    assert [(sign.gloss, sign.ends_sentence) for sign in pressed.signs] == [("MOTHER", 0), ("ASK", 1), ("YES", 1)]
    assert len(pressed.signs[1].tokens) < 0.8 * len(calm.signs[1].tokens)
    assert (calm.signs[0].start, pressed.signs[0].start) == (60, 30)


def test_a_silence_is_used_before_hurrying_and_a_long_one_is_a_rest(generator):
    cues = [Cue("BOOK HOUSE", 3, 3.75), Cue("GO", 5, 6), Cue("WORK", 10, 11)]
    signs = generator.generate(cues=cues, glosses=True).signs
    assert 60 <= signs[0].start < 90
    assert {sign.speed for sign in signs} == {1}
    assert [sign.rests for sign in signs[1:]] == [False, True, True]


def test_the_cues_that_cause_delay_are_named_and_not_those_that_suffer_it():
    cues = [Cue("a", 1, 2, overrun=1), Cue("b", 2, 3, late=1, overrun=4), Cue("c", 3, 9, late=4, overrun=0.5)]
    assert summary(cues, [])[-1] == "Most worth shortening: 00:00:02.000, by 3.0 s (b); 00:00:01.000, by 1.0 s (a)"


def test_a_films_dialogue_is_kept_up_with(generator):
    assert max(cue.overrun for cue in timed_cues(generator, Request(cues=dialogue_cues()))) < 2


def test_a_two_minute_talk_is_never_two_seconds_late(generator):
    if not (talk := ROOT.parent / "shared" / "cases" / "text" / "explainer.srt").exists():
        pytest.skip("The talk is not here")
    assert max(cue.overrun for cue in timed_cues(generator, Request(talk.read_text(encoding="utf-8")))) < 2
