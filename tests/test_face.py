"""The face, the mouth, the trunk and the gaze."""

from dataclasses import replace

import numpy as np
import pytest

from glos_core import GlosError, Motion, Sign
from glos_core.backend.protocol import encode_requests, read_requests
from glos_core.cli.main import main
from glos_core.model.language import language_table, signed_language
from glos_core.motion.rotations import inverse, rotated
from glos_core.motion.skeleton import JOINT
from glos_core.motion.spec import MOODS, MOUTH_SHAPES
from glos_core.pipeline.face import with_face
from glos_core.pipeline.face.mouthing import mouthed_words
from glos_core.pipeline.face.visemes import visemes_of
from glos_core.pipeline.request import Request
from glos_core.retargeting.body import HANDS, POINT, rotvecs_to_world, signer_body

FPS = 100
MIDDLES = (125, 195, 265, 335)


def faced(*signs, language="ase", smile=0, **options):
    """The face over a body in the zero pose. Sign n lasts half a second, from frame 100 + 70 n."""
    signs = [{"gloss": sign} if isinstance(sign, str) else sign for sign in signs]
    timed = tuple(
        Sign(**{"gloss": "BOOK"} | sign, start=100 + 70 * n, end=150 + 70 * n) for n, sign in enumerate(signs)
    )
    frames = timed[-1].end + 100
    recorded = {"mouthSmileLeft": np.full(frames, smile, np.float32)}
    motion = Motion(FPS, np.zeros((frames, 55, 3), np.float32), recorded, timed)
    return with_face(motion, signed_language(language), Request("a", **options))


def yaw(motion, joint):
    """How far the joint faces to the signer's left, (frames,)."""
    forwards = rotvecs_to_world(motion.rotations)[JOINT[joint], :, :, 2]
    return np.arctan2(forwards[:, 0], forwards[:, 2])


def jaw(motion):
    return motion.rotations[:, JOINT["jaw"], 0]


@pytest.mark.parametrize(
    ("mark", "shape", "rise", "lead", "fall"),
    [
        ("topic", "browInnerUp", 17, 7, 17),
        ("condition", "browInnerUp", 20, 13, 17),
        ("rhetorical", "browInnerUp", 13, 3, 17),
        ("yes-no", "browInnerUp", 20, 7, 22),
        ("wh", "browDownLeft", 17, 7, 23),
        ("negation", "mouthFrownLeft", 23, 0, 14),
    ],
)
def test_a_mark_leads_holds_and_fades_as_signers_do(mark, shape, rise, lead, fall):
    weights = faced({"marks": (mark,)}, {"marks": (mark,)}, {}).face[shape]
    full, shown = np.flatnonzero(weights == weights.max()), np.flatnonzero(weights)
    assert np.allclose(
        [shown[0], full[0], full[-1], shown[-1]], [100 - lead - rise, 100 - lead, 219, 219 + fall], atol=1
    )
    assert (np.diff(full) == 1).all()


def test_a_condition_thrusts_on_its_last_sign_alone_and_a_topic_tilts():
    plain = faced({}, {}, {}).rotations
    condition, topic = (faced({"marks": (m,)}, {"marks": (m,)}, {}).rotations - plain for m in ("condition", "topic"))
    first, last, after = condition[MIDDLES[:3], JOINT["neck"], 0]
    assert first == after == 0
    assert last > 0.1
    assert (np.abs(topic[MIDDLES[:2], JOINT["head"], 2]) > 0.05).all()


def test_signs_of_feeling_carry_their_face_unless_they_are_denied():
    assert faced("HAPPY").face["mouthSmileLeft"][125] > 0.6
    hate = faced("ME", "HATE", "YOU", smile=0.5, mood="happy")
    assert hate.face["mouthSmileLeft"][list(MIDDLES[:3])].max() < 0.01
    assert hate.face["browDownLeft"][195] > 0.4
    for denied in (
        ("NOT", "HAPPY"),
        ("NOT", "VERY", "HAPPY"),
        ("HAPPY", "NOT"),
        ({"gloss": "HAPPY", "marks": ("negation",)},),
    ):
        assert faced(*denied, smile=0.5).face["mouthSmileLeft"][list(MIDDLES[: len(denied)])].max() < 0.01
    assert not faced("NOT", "ANGRY").face["noseSneerLeft"].any()
    assert faced({"gloss": "NO", "marks": ("phrase-end",)}, "HAPPY").face["mouthSmileLeft"][195] > 0.6
    assert faced({"gloss": "HAPPY", "mood": "sad"}).face["mouthSmileLeft"][125] == 0
    assert faced({"inflection": "intense"}).face["eyeSquintLeft"][125] > 0.4


def test_a_feeling_stays_on_the_pronoun_after_it():
    def is_angry(*signs, **options):
        return (faced(*signs, **options).face["noseSneerLeft"][list(MIDDLES[: len(signs)])] > 0.3).tolist()

    assert is_angry("ME", "HATE", "YOU", "NOW") == [False, True, True, False]
    assert is_angry("HATE", "BOOK") == [True, False]
    assert is_angry({"gloss": "HATE", "marks": ("phrase-end",)}, "YOU") == [True, False]
    assert is_angry("HATE", {"gloss": "YOU", "mood": "sad"}, "NOW") == [True, False, False]
    assert is_angry("HATE", "YOU", mood="sad") == [True, False]
    assert is_angry({"mood": "angry"}, "YOU") == [True, False]


def test_the_tables_name_real_moods_and_another_language_gets_none_of_them():
    assert {mood for mood, _ in language_table("ase", "feelings.txt").values()} == set(MOODS)
    other = faced("HAPPY", "fs-ANA", {"source": "written"}, language="gsg")
    assert not any(weights.any() for weights in other.face.values())
    assert not jaw(other).any()


@pytest.mark.parametrize("mood", MOODS)
def test_grammar_shows_through_a_mood(mood):
    face = faced({"marks": ("yes-no",)}, {}, {"marks": ("wh",)}, mood=mood).face
    raised, plain, lowered = (face["browOuterUpLeft"] - face["browDownLeft"])[list(MIDDLES[:3])]
    assert raised - 0.35 > plain > lowered + 0.35
    assert face["browDownLeft"][125] == face["browInnerUp"][265] == 0
    full, half = (sum(faced({}, mood=name).face.values()) for name in (mood, f"{mood}:0.5"))
    assert full.min() > 1
    assert np.allclose(half, full / 2)


def test_words_are_mouthed_as_they_sound():
    words = {
        "PHOEBE": "fipi",
        "KNOW": "to",
        "THUMB": "Tep",
        "JOSÉ": "kote",
        "20": "tueti",
        "ZORPHIM": "torfip",
        "אב": "",
    }
    assert {word: visemes_of(word) for word in words} == words
    for face in (True, False):
        bob = faced("fs-BOB", face=face)
        assert jaw(bob)[125] > 0.1
        assert jaw(bob)[[100, 149]].max() < 0.01
        assert bob.face["mouthPressLeft"][[100, 149]].min() > 0.4
    assert faced({"gloss": "MOON", "source": "written"}).face["mouthPucker"].max() > 0.6
    for silent in ("MOON", {"gloss": "IX", "source": "written"}, {"gloss": "CL-PERSON-GO", "source": "written"}):
        assert not jaw(faced(silent)).any()


@pytest.mark.parametrize(
    ("gloss", "words"),
    [("300", "three hundred"), ("1ST", "first"), ("3RD", "third"), ("1-OVER-2", "half"), ("2-OVER-3", "two thirds")],
)
def test_a_number_is_mouthed_as_it_is_said(gloss, words):
    sign = Sign(gloss=gloss, source="written", start=0, end=10)
    assert visemes_of(mouthed_words(sign, signed_language("ase"))) == visemes_of(words)


def test_a_mouth_shape_takes_the_place_of_the_word():
    mouths = {name: faced({"gloss": "fs-ANA", "mouth": name}, smile=0.5) for name in MOUTH_SHAPES}
    assert jaw(mouths["mm"]).max() == 0
    assert mouths["oo"].face["mouthPucker"][125] > 0.8
    assert jaw(mouths["cha"])[140] > 0.2
    assert mouths["th"].face["tongueOut"][125] > 0.6
    assert mouths["th"].face["mouthSmileLeft"][125] < 0.01


@pytest.mark.parametrize("left_handed", [False, True])
def test_roles_glances_and_the_viewer_are_on_the_signers_own_sides(generator, left_handed):
    point = {"gloss": "IX", "place": "left"}
    signs = [
        {"gloss": "BOOK", "role": "right", "length": 2},
        {"gloss": "HOUSE"},
        point | {"optional": True},
        {"gloss": "CAR"},
        point,
    ]
    motion = generator.generate(signs=signs, left_handed=left_handed)
    role, _, glance, _, pronoun = (sign.start + (sign.end - sign.start) // 2 for sign in motion.signs)
    gaze = yaw(motion, "left_eye_smplhf")
    assert yaw(motion, "spine3")[role] < -0.15
    assert gaze[role] < -0.35
    assert gaze[glance] > 0.35
    assert abs(gaze[pronoun]) < 0.05
    turned = generator.generate("BOOK", glosses=True, viewer=(1, 0, 2), left_handed=left_handed)
    assert np.allclose(yaw(turned, "left_eye_smplhf"), np.arctan(0.5), atol=0.05)
    assert 0.1 < yaw(turned, "spine3").mean() < yaw(turned, "head").mean() < 0.4


def test_cues_give_their_signs_a_side_and_a_mood(generator):
    speakers = ("Ann", "Bo", "", "ANN", "Cy")
    cues = [{"text": "BOOK", "start": 2 * n, "end": 2 * n + 2, "speaker": name} for n, name in enumerate(speakers)]
    cues[1] |= {"text": "BOOK HAPPY", "mood": "sad:0.5"}
    motion = generator.generate(cues=cues, glosses=True)
    assert [sign.role for sign in motion.signs] == ["right", "left", "left", "left", "right", "left"]
    assert [(sign.mood, sign.mood_strength) for sign in motion.signs[:3]] == [(None, 1), ("sad", 0.5), (None, 1)]
    again = generator.generate(signs=[replace(motion.signs[0], role="left")], cues=motion.cues)
    assert again.signs[0].role == "left"
    assert again.cues[1].mood == "sad"
    assert generator.generate(cues=cues[:1], glosses=True).signs[0].role is None


def test_the_head_stays_with_a_hand_that_touches_it_and_the_feet_stay_put(generator):
    marks = {"marks": ["condition", "phrase-end"], "role": "left"}
    signs = [{"gloss": gloss} | marks for gloss in ("KNOW", "MOTHER", "FATHER", "EAT")]
    in_head, feet = [], []
    for motion in (
        generator.generate(signs=signs, viewer=(1, 1, 2)),
        generator.generate(signs=[{**s, "role": None} for s in signs], face=False),
    ):
        world = rotvecs_to_world(motion.rotations)
        points = signer_body().posed(world)
        in_head.append(rotated(inverse(world[JOINT["head"]]), points[HANDS[1]] - points[POINT["head"]]))
        feet.append(points[[POINT["left_foot"], POINT["right_foot"]]])
    touching = np.linalg.norm(in_head[1] - [0, 0.02, 0.03], axis=-1).min(0) < 0.13
    assert touching.sum() > 10
    assert np.linalg.norm(in_head[0] - in_head[1], axis=-1)[:, touching].max() < 0.003
    assert np.array_equal(*feet)


def test_the_body_sways_within_a_take_and_no_face_leaves_it_still():
    rotations = faced({}, {}, {}, {}).rotations
    assert 0.03 < np.ptp(rotations[:, JOINT["spine1"], 2]) < 0.12
    assert np.ptp(rotations[:, JOINT["spine2"], 0]) > 0.01
    assert not rotations[[0, -1]].any()
    still = faced({"marks": ("wh", "phrase-end")}, "HAPPY", face=False, mood="angry")
    assert not still.rotations.any()
    assert not any(weights.any() for weights in still.face.values())


def test_the_options_reach_the_backend_and_the_command_line(tmp_path):
    (request,) = read_requests(encode_requests([Request("a", mood="Angry:0.6", viewer=np.array([1, 0, 2]))]).encode())
    assert (request.mood, request.mood_strength, request.viewer) == ("angry", 0.6, (1, 0, 2))
    assert Request("a").to_json() == {"text": "a"}
    for mood in ("stern:0.5", "stern:0"):
        assert not main(["generate", "BOOK", "--glosses", "--mood", mood, "-o", str(tmp_path / f"{mood[-1]}.npz")])
    with np.load(tmp_path / "5.npz") as stern, np.load(tmp_path / "0.npz") as neutral:
        assert any(not np.array_equal(stern[name], neutral[name]) for name in stern)


@pytest.mark.parametrize(
    "options",
    [
        *({"mood": mood} for mood in ("glum", "sad:2", "sad:", "sad:nan", ":1", 3)),
        *({"viewer": viewer} for viewer in ((0, 0, 0), (1, 2), "abc", None, (0, float("nan"), 1), (10**400, 0, 1))),
        {"mood_strength": -1},
    ],
)
def test_a_wrong_option_is_refused(options):
    with pytest.raises(GlosError, match=r"mood|viewer"):
        Request("a", **options)
