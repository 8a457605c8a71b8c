import base64
import json
from dataclasses import replace
from string import ascii_uppercase

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from glos_core import Generator, GlosError, Motion, Sign
from glos_core.errors import Cancelled
from glos_core.model.bundled import BUNDLED_MODELS
from glos_core.motion.skeleton import JOINT
from glos_core.networks.runtime import TorchRuntime
from glos_core.pipeline import frame_limit, sampling
from glos_core.pipeline.face import with_face
from glos_core.pipeline.onnx_runtime import OnnxRuntime
from glos_core.pipeline.pace import Pace
from glos_core.pipeline.request import Request
from glos_training.evaluation.distances import POINTS, dtw_jpe
from glos_training.fitting.surface import solid
from glos_training.kinematics import HAND_POINTS, Kinematics
from glos_training.landmarks.front_view import places

SENTENCE = "HELLO MOTHER FATHER BOOK NAME THANK-YOU HOUSE PLEASE"


def test_the_bundled_model(generator):
    signs = generator.info.vocabulary.by_gloss
    assert len(signs) >= 1950 + 26
    assert set(ascii_uppercase) <= set(signs)
    assert sum(path.stat().st_size for path in generator.folder.iterdir()) < 50e6


def test_the_seed_decides_the_motion(generator):
    first, again, other = (generator.generate(SENTENCE, seed=seed).features() for seed in (3, 3, 4))
    assert np.array_equal(first, again)
    assert 0.005 < np.abs(first - other).max() < 0.3  # other draws, but the same signs


def test_hands_go_where_the_signs_are_made(generator):
    motion = generator.generate("MOTHER FATHER PLEASE", glosses=True)
    thumb, eye, mouth, idle = places(
        motion, generator.info.skeleton, ["right_thumb_tip", "right_eye", "right_mouth", "left_wrist"]
    ).transpose(1, 0, 2)
    mother, father, please = ((sign.start + sign.end) // 2 for sign in motion.signs)
    assert np.linalg.norm(thumb[mother] - mouth[mother]) < 0.07
    assert thumb[father, 1] > eye[father, 1]
    assert thumb[please, 1] < mouth[please, 1] - 0.1
    assert idle[:, 1].max() < 1


def test_passages_rest_at_their_ends_only(generator):
    motion = generator.generate(f"{SENTENCE} . {SENTENCE}\n\n{SENTENCE}", glosses=True, face=False)
    height = places(motion, generator.info.skeleton, ["right_wrist"])[:, 0, 1]
    first, last, next_first = motion.signs[0], motion.signs[15], motion.signs[16]
    assert np.abs(motion.rotations[[0, -1]] - generator.info.rest).max() < 0.08
    assert height[first.start : last.end].min() > height[0] + 0.1
    assert height[last.end : next_first.start].min() < height[0] + 0.02


def test_the_pace_over_the_vocabulary_is_a_signers(generator):
    words = [gloss for gloss in generator.info.vocabulary.by_gloss if gloss.isalpha() and len(gloss) > 1]
    sentences = np.random.default_rng(0).choice(words, (25, 8))
    motion = generator.generate(" . ".join(map(" ".join, sentences)), glosses=True, face=False)
    seconds = (
        sum(last.end - first.start for first, last in zip(motion.signs[::8], motion.signs[7::8], strict=True)) / 30
    )
    assert 1.5 <= sentences.size / seconds <= 1.8


def test_a_sign_deep_in_a_long_sentence_is_as_good_as_alone(generator):
    def signs(text):
        motion = generator.generate(text, glosses=True, face=False)
        points = places(motion, generator.info.skeleton, POINTS)
        return [points[sign.start : sign.end] for sign in motion.signs]

    # Both start with a two-handed sign, after which the weak hand waits.
    short, long = signs(f"BOOK {SENTENCE}")[1:], signs(" ".join(["BOOK", *[SENTENCE] * 25]))[1:]
    assert max(dtw_jpe(sign, short[number % 8])["all"] for number, sign in enumerate(long)) < 1.5


def test_random_words_keep_a_human_shape(generator):
    words = np.random.default_rng(0).choice(sorted(generator.info.vocabulary.by_gloss), 150)
    motion = generator.generate(" ".join(words), glosses=True)
    for side, sign in (("left", -1), ("right", 1)):
        curls = [JOINT[f"{side}_{finger}{knuckle}"] for finger in ("index", "middle", "ring") for knuckle in (2, 3)]
        assert np.degrees(sign * motion.rotations[:, curls, 2]).min() > -15
        assert np.degrees(np.abs(motion.rotations[:, JOINT[f"{side}_wrist"], 0])).max() < 65
    kinematics = Kinematics(generator.info.skeleton, [*HAND_POINTS, "head", "spine3", "left_eye"])
    points, turns = kinematics.from_rotvecs(torch.tensor(motion.rotations))
    for number, joint in enumerate(("head", "spine3")):
        assert (
            solid(joint).distance(points[:42], points[42 + number], turns[joint]).amin(0) < -0.005
        ).float().mean() < 0.01


@pytest.mark.parametrize("model", BUNDLED_MODELS)
def test_a_doubled_letter_is_shown_twice(model):
    motion = Generator(model, device="cpu").generate("fs-OO fs-O", glosses=True)
    curl = motion.rotations[:, JOINT["right_middle2"], 2]
    doubled, single = (np.ptp(curl[sign.start + 1 : sign.end - 1]) for sign in motion.signs)
    assert doubled > single + 0.05


def test_face_marks(generator):
    asked, wh, denied = (generator.generate(text) for text in ("Are you deaf?", "Where is the book?", "I am not deaf."))
    assert asked.face["browInnerUp"][asked.signs[0].start : asked.signs[-1].end].min() > 0.5
    assert asked.face["browInnerUp"][[0, -1]].max() == 0
    assert wh.face["browDownLeft"].max() > 0.5
    assert not wh.face["browInnerUp"].any()
    assert denied.face["eyeBlinkLeft"].argmax() >= denied.signs[-1].end
    plain = generator.generate("I am not deaf.", face=False)
    unmarked = replace(plain, signs=tuple(replace(sign, marks=()) for sign in plain.signs))
    unshaken = with_face(unmarked, generator.info.language, Request("a"))
    carry_the_face = [JOINT[name] for name in ("spine1", "spine2", "spine3", "head")]
    shake = (denied.rotations - unshaken.rotations)[:, carry_the_face, 1].sum(1)
    assert shake.max() > 0.1
    assert shake.min() < -0.1
    assert not shake[: denied.signs[1].start - round(0.24 * denied.fps)].any()
    assert not plain.face["eyeBlinkLeft"].any()


@given(st.integers(2, 80), st.floats(1, 240), st.floats(0.25, 4))
def test_retiming_keeps_the_duration_the_ends_and_every_sign(frames, fps, speed):
    rotations = np.linspace(0, 1, frames, dtype=np.float32)[:, None, None] * np.ones((55, 3), np.float32)
    motion = Motion(30, rotations, {}, (Sign("A", 0, 1), Sign("B", frames - 1, frames))).retimed(fps, speed)
    assert abs((len(motion) - 1) / fps - (frames - 1) / 30 / speed) <= 1.001 / fps
    np.testing.assert_allclose(motion.rotations[[0, -1]], rotations[[0, -1]], atol=1e-4)
    assert all(0 <= sign.start < sign.end <= len(motion) for sign in motion.signs)


@pytest.mark.parametrize(
    "options", [{"fps": 0}, {"speed": float("nan")}, {"seed": -1}, {"seed": 1.5}, {"glossary": [1]}]
)
def test_bad_options_are_refused(generator, options):
    with pytest.raises(GlosError, match="must"):
        generator.generate("hello", **options)


def test_too_many_frames_are_refused_before_any_work(generator):
    with pytest.raises(GlosError, match="split the text"):
        generator.generate("book " * 2000, fps=240, speed=0.25, progress=pytest.fail)


@pytest.mark.parametrize("repeats", [1, 12])
def test_onnx_runtime_and_pytorch_agree(generator, repeats, monkeypatch):
    on_torch = Generator()
    on_torch.runtime = TorchRuntime(on_torch.folder, on_torch.info, "cpu")
    wanted = on_torch.generate(f"{SENTENCE} fs-AB . " * repeats, glosses=True).features()
    monkeypatch.setattr(sampling, "STEPS_A_BLOCK", 50)  # and blocks change nothing
    assert isinstance(generator.runtime, OnnxRuntime)
    assert np.abs(generator.generate(f"{SENTENCE} fs-AB . " * repeats, glosses=True).features() - wanted).max() < 1e-3


@pytest.mark.parametrize(("fps", "speed"), [(0, 1), (30, 0), (float("nan"), 1), (1e7, 1)])
def test_retiming_refuses_rates_that_make_no_motion(generator, fps, speed):
    with pytest.raises(GlosError, match="frame rate"):
        generator.generate("hello").retimed(fps, speed)


def test_signs_that_bring_tokens_are_held_and_steer_the_rest(generator):
    give, house = generator.generate("GIVE HOUSE", glosses=True).signs
    model, _, digits = give.tokens.partition(":")
    backwards = np.frombuffer(base64.b64decode(digits), "u1").reshape(-1, 72)[::-1]
    backwards = f"{model}:{base64.b64encode(backwards.tobytes()).decode()}"

    def signed(tokens):
        return generator.generate(signs=[{"gloss": "GIVE", "tokens": tokens}, {"gloss": "HOUSE"}])

    def wrists(motion):
        return places(motion, generator.info.skeleton, ["right_wrist", "right_index_tip"])

    usual, steered = signed(give.tokens), signed(backwards)
    assert (usual.signs[0].tokens, steered.signs[0].tokens) == (give.tokens, backwards)
    moved = np.linalg.norm(wrists(steered) - wrists(usual), axis=-1).max(1)
    within_give = slice(give.start + 2, give.end - 2)
    reversed_miss = np.linalg.norm(wrists(steered)[within_give] - wrists(usual)[within_give][::-1], axis=-1).mean()
    assert reversed_miss < moved[within_give].mean() / 2  # it is played backwards
    assert moved[give.end + 1] > moved[give.end - 1] / 3 > 0.005  # the transition leaves from where it now ends
    assert moved[house.start + 4 :].max() < 0.005


@pytest.mark.parametrize("prefix", ["", "0123456789ab:"])
def test_another_models_tokens_are_not_used(generator, prefix):
    plain = generator.generate("BOOK HOUSE", glosses=True)
    digits = np.zeros((plain.signs[0].end - plain.signs[0].start) // 2 * 72, "u1")  # they would fit
    foreign = {"gloss": "BOOK", "tokens": prefix + base64.b64encode(digits.tobytes()).decode()}
    motion = generator.generate(signs=[foreign, {"gloss": "HOUSE"}], face=False)
    wanted = generator.generate(signs=[{"gloss": "BOOK"}, {"gloss": "HOUSE"}], face=False)
    assert np.array_equal(motion.rotations, wanted.rotations)
    assert "another model" in motion.notes[0]


def test_an_edit_beside_signs_that_this_model_lacks_is_still_made(generator):
    neighbours = [{"gloss": "BOOK", "variant": 40, "tokens": "x"}, {"gloss": "书", "tokens": "x"}]
    plan = [neighbours[0], {"gloss": "HOUSE"}, neighbours[1]]
    with pytest.raises(GlosError, match="no variant 40"):
        generator.generate(signs=plan)
    motion = generator.generate(signs=plan, inpaint=True)
    assert (len(motion.signs), motion.signs[1].gloss, motion.notes) == (3, "HOUSE", ())


def test_a_timeline_signs_the_same_again(generator):
    motion = generator.generate("Do you need a vehicle? I am not Ana.")
    again = generator.generate(signs=json.loads(json.dumps(motion.timeline()))["signs"])
    assert again.signs == motion.signs
    assert np.array_equal(again.features(), motion.features())


def test_left_handed_signing_is_the_mirror_image(generator):
    right, left = (generator.generate(SENTENCE, glosses=True, left_handed=flag) for flag in (False, True))
    mirrored = places(left, generator.info.skeleton, [*HAND_POINTS[21:], *HAND_POINTS[:21]]) * [-1, 1, 1]
    assert np.abs(mirrored - places(right, generator.info.skeleton, HAND_POINTS)).max() < 0.01


def test_glossing_has_no_limit_on_frames(generator):
    assert sum(map(len, generator.gloss("apple " * 2000, fps=240, speed=0.25))) == 2000


@pytest.mark.parametrize("options", [{"fps": 60}, {"fps": 120, "speed": 0.5}])
def test_the_limit_on_frames_is_exact(generator, monkeypatch, options):
    frames = len(generator.generate("My name is Ana. Go.", **options))
    monkeypatch.setattr(frame_limit, "MOST_FRAMES", frames + 8)
    assert generator.generate("My name is Ana. Go.", **options).signs
    monkeypatch.setattr(frame_limit, "MOST_FRAMES", frames - 8)
    with pytest.raises(GlosError, match="split the text"):
        generator.generate("My name is Ana. Go.", progress=pytest.fail, **options)


LONG_TEXT = "My name is Ana. I went to the store with my mother. Do you like books? " * 4000


@pytest.mark.parametrize(
    "options",
    [
        [{"text": LONG_TEXT, "fps": 60}],
        [{"text": LONG_TEXT.replace(".", "").replace("?", ""), "fps": 60}],
        [{"text": LONG_TEXT[:1000], "fps": 60}] * 280,
        [{"cues": [{"text": LONG_TEXT[:1000], "start": n, "end": n + 1} for n in range(280)], "fps": 120}],
        [{"cues": [{"text": "Hello.", "start": 14_000, "end": 14_001}], "fps": 120}],
    ],
    ids=["prose", "one sentence", "clips", "pressed cues", "late cue"],
)
def test_far_too_many_frames_are_refused_without_glossing_the_text(generator, monkeypatch, options):
    monkeypatch.setattr(generator, "_translated", lambda *_: pytest.fail("The whole text was begun."))
    with pytest.raises(GlosError, match="900,000 frames"):
        generator.answer_all([Request(**fields) for fields in options])


@pytest.mark.parametrize("is_timed", [False, True])
def test_samples_do_not_refuse_a_text_that_just_fits(generator, monkeypatch, is_timed):
    """Its opening, which is all spelled, is no guide to the rest."""
    lines = ["Qzxkvjwpfh Wjvkxzqbgm."] * 20 + ["It is the one that was there."] * 60
    cues = [{"text": line, "start": n / 4, "end": n / 4 + 0.25} for n, line in enumerate(lines)]
    request = Request(cues=cues, fps=120) if is_timed else Request(" ".join(lines), fps=120)
    monkeypatch.setattr(frame_limit, "MOST_FRAMES", round(generator._clock_alone(request).now * 120) + 1)
    monkeypatch.setattr(frame_limit, "SHORTEST_SAMPLED_TEXT", 0)
    monkeypatch.setattr(frame_limit, "SAMPLE_CHARACTERS", 300)

    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        generator.answer_all([request], cancel)


def test_clips_share_their_pace_and_their_mirror_image_and_are_signed_as_if_alone(monkeypatch):
    paces, make_pace = [], Pace.__init__
    monkeypatch.setattr(Pace, "__init__", lambda pace, info, speed: paces.append(speed) or make_pace(pace, info, speed))
    generator, cue = Generator(), {"text": "Hello.", "start": 1, "end": 2}
    clips = [Request("Book.", speed=2), Request(cues=[cue]), Request("Book.")]
    clips = [replace(clip, left_handed=True) for clip in clips]
    alone = generator.answer_all(clips[-1:])[0]
    monkeypatch.setattr("glos_core.retargeting.retarget._arm_frames", lambda *_: pytest.fail("Measured again."))
    quick, _, last = generator.answer_all(clips)
    assert paces == [1, 2]
    assert len(quick) < len(last)
    assert np.allclose(last.rotations, alone.rotations, atol=1e-4)


def test_a_sentence_that_runs_on_is_cut_after_a_comma_and_loses_nothing(generator):
    sentences = generator.gloss("apple " * 100 + ", " + "car " * 200)
    assert [{sign.name for sign in sentence} for sentence in sentences] == [{"APPLE"}, {"CAR"}, {"CAR"}]
    assert sum(map(len, sentences)) == 300


def test_a_sentence_with_no_comma_is_cut_where_a_clause_begins(generator):
    sentences = generator.gloss("I like books " * 39 + "I do not want cake")
    assert [sign.name for sign in sentences[1]] == [sign.name for sign in generator.gloss("I do not want cake")[0]]


def test_a_glossary_that_is_changed_between_calls_is_read_again(generator):
    glossary = {"zed": "BOOK"}
    generator.gloss("zed", glossary=glossary)
    glossary["zed"] = "CAR"
    assert generator.gloss("zed", glossary=glossary)[0][0].name == "CAR"


def test_cues_are_limited(generator):
    with pytest.raises(GlosError, match="5,001 cues"):
        generator.generate(cues=[{"text": "go", "start": 0, "end": 1}] * 5001)


@pytest.mark.parametrize("fps", [12, 120])
def test_retargeting_in_blocks_leaves_no_seam(generator, monkeypatch, fps):
    whole = generator.generate("MOTHER NAME HOUSE", glosses=True, fps=fps, left_handed=True)
    monkeypatch.setattr("glos_core.retargeting.retarget.FRAMES_AT_ONCE", 11)
    in_blocks = generator.generate("MOTHER NAME HOUSE", glosses=True, fps=fps, left_handed=True)
    np.testing.assert_allclose(in_blocks.rotations, whole.rotations, atol=1e-4)
