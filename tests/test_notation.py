"""Reading written signs, and playing them. What is played is measured on the Motion's own joints and mesh."""

import re
import string
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from glos_core.errors import GlosError
from glos_core.motion.skeleton import JOINT, finger_joints
from glos_core.notation.arm import HAND, POSTURE_LIMITS, TWIST, signer_arm
from glos_core.notation.directions import DIRECTIONS, direction_words, parse_direction
from glos_core.notation.faults import faults, measure
from glos_core.notation.form import Citation
from glos_core.notation.handshapes import LIMITS, handshapes
from glos_core.notation.mesh import mesh_gap, quads_of, skinned_vertices
from glos_core.notation.parser import parse_forms, read_forms, written_forms
from glos_core.notation.parts import parts
from glos_core.notation.places import places
from glos_core.notation.player import perform, play
from glos_core.notation.poses import FIRST_WORDS, MOVEMENTS
from glos_core.retargeting.body import POINT, rotvecs_to_world, signer_body
from tools.form_sheet import CELL, sign_row
from tools.sign_references import describe_asl_lex, describe_symbol, signpuddle_entries

POSE = "s, fingers up, palm out"
BASE = "weak open-b, fingers out-across, palm up"
MANUAL = (ROOT / "docs/notation.md").read_text("utf-8")


def form(text):
    return parse_forms(f"TEST: {text}")[0]


def path(motion, point):
    return signer_body().posed(rotvecs_to_world(motion.rotations))[POINT[point]]


def hand_quads(side):
    return quads_of((f"{side}_wrist", *finger_joints(side)))


def strokes_made(values, least):
    """How many times the values go down by at least that much."""
    steps = np.diff(values)
    runs = np.split(steps, np.flatnonzero(np.diff(steps < 0)) + 1)
    return sum(run.sum() < -least for run in runs)


def test_a_form_is_a_plain_record():
    text = f"""# a comment
#PAY/2: flat-o, fingers out-across, palm up, back touches weak palm  # another
  > 5, out 10 up 5, arc up 4; {BASE}; twice
  [asl-lex pay_2, signpuddle 12]"""
    (parsed,) = parse_forms(text, "mine.signs")
    (phrase,) = parsed.phrases
    first, last = phrase.strong
    assert (parsed.gloss, parsed.variant, parsed.origin, phrase.repeats) == ("#PAY", 2, "mine.signs line 2", 2)
    assert parsed.citations == (Citation("asl-lex", "pay_2"), Citation("signpuddle", "12"))
    assert (first.handshape, first.part, first.place, first.on_weak_hand) == ("flat-o", "back", "palm", True)
    assert (last.handshape, last.palm, last.shift) == ("5", (0, 1, 0), (0, 0.05, 0.1))
    assert (first.in_contact, last.in_contact) == (True, False)
    assert [key.place for key in phrase.weak] == ["base", "base"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("> flat-oh", "did you mean flat-o"),
        (", index touches chinn", "did you mean chin"),
        (", nose touches chin", "'nose' is not a part"),
        ("> palm up", "cannot point along one line"),
        ("> palm up-down", "points nowhere"),
        ("> palm upp", "not a direction"),
        ("> out", "its centimetres"),
        ("> out nan", "must be a number"),
        ("> out 5 >", "something is missing"),
        ("> 5 palm in", "commas between"),
        (", palm in", "palm twice"),
        (", tap", "needs something to touch"),
        (", circle up down", "across each other"),
        (", circle up", "as in 'circle"),
        (", shake up x99", "from 1 to 6"),
        ("> slide up 5", "pose that touches"),
        (", touches space", "in the air"),
        (", tips meet at centre", "start the sign with 'both'"),
        (", index touches weak palm", "describe the weak hand"),
        ("> up 5, through", "between two others"),
        ("; weak s, palm up", "needs its fingers"),
        (f"; weak {POSE}, touches weak palm", "only the strong hand"),
        ("> up 5, twice", "follow a semicolon"),
        (f", weak {POSE}", "follow a semicolon"),
        ("> up 5; 3 times; twice", "already given"),
        ("; thrice", "after a semicolon"),
        ("[asl-lex]", "citations"),
        ("[aslex give]", "did you mean asl-lex"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(text, complaint):
    with pytest.raises(GlosError, match=rf"^mine\.signs line 4: .*{complaint}") as caught:
        parse_forms(f"GOOD: {POSE}\n\nBAD: {POSE}\n  {text}\n", "mine.signs")
    assert "\n" not in str(caught.value)


def test_a_comma_may_follow_both():
    assert form(f"both, {POSE}").phrases == form(f"both {POSE}").phrases


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_are_read_as_editors_save_them_and_a_name_is_used_once(tmp_path, encoding):
    first, second = tmp_path / "first.signs", tmp_path / "second.signs"
    first.write_bytes(f"CAFÉ: {POSE}\r\n\t> Up 5\r\n".encode(encoding))
    second.write_bytes(f"\nCAFÉ: {POSE}".encode(encoding))
    assert read_forms([first])["CAFÉ"].phrases == form(f"{POSE} > up 5").phrases
    with pytest.raises(GlosError, match=r"second\.signs line 2: CAFÉ is already at .*first\.signs line 1"):
        read_forms([first, second])


WORDS = [*FIRST_WORDS, *"s 5 , , , > ; [ ] weak both then twice at touches meets chin tips 3 x2 -1 times".split()]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=8))
def test_any_text_is_read_or_refused_with_its_line(words):
    try:
        forms = parse_forms(f"TEST: {POSE} {' '.join(words)}")
    except GlosError as error:
        assert re.match(r"text line \d+: ", str(error))
    else:
        assert all(len(phrase.weak) in (0, len(phrase.strong)) for phrase in forms[0].phrases)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["side", "down", "out"]), min_size=1, max_size=3))
def test_a_direction_comes_back_from_its_words(words):
    vector = parse_direction("-".join(words))
    assert np.allclose(parse_direction(direction_words(np.array(vector))), vector, atol=1e-5)


@settings(max_examples=6, derandomize=True, deadline=None)
@given(st.sampled_from(list(DIRECTIONS)), st.integers(5, 12), st.sampled_from(["left", "right"]))
def test_a_hand_travels_as_far_as_is_written_and_eases(direction, centimetres, side):
    wrist = path(play(form(f"s, fingers out-up, palm across > {direction} {centimetres}"), 30, side), f"{side}_wrist")
    wanted = np.array(DIRECTIONS[direction]) * [1 if side == "left" else -1, 1, 1] * centimetres / 100
    assert np.linalg.norm(wrist[-1] - wrist[0] - wanted) < 0.006
    speeds = np.linalg.norm(np.diff(wrist, axis=0), axis=1)
    assert speeds[[0, 1, -2, -1]].max() < 0.25 * speeds.max()


@settings(max_examples=6, derandomize=True, deadline=None)
@given(
    st.sampled_from(["1", "5", "open-b", "flat-o", "x", "v"]),
    st.sampled_from(["forehead", "chin", "cheek", "nose", "temple", "chest", "far-shoulder"]),
    st.sampled_from(["left", "right"]),
)
def test_a_touch_is_real_and_the_joints_stay_within_their_limits(handshape, place, side):
    performance = perform(form(f"{handshape}, fingers up-across, palm in, tips touch {place}, tap"), side)
    vertices = skinned_vertices(performance.motion.rotations[-1])
    body = quads_of(("head", "jaw", "spine2", "spine3", "left_collar", "right_collar"))
    assert mesh_gap(vertices, hand_quads(side), body) < 0.005
    assert measure(performance)["strong"].in_body < 0.006
    assert np.allclose(performance.strong.postures, performance.strong.postures.clip(*POSTURE_LIMITS))


@pytest.mark.parametrize("kind", MOVEMENTS)
def test_a_movement_between_two_strokes_joins_them(kind):
    directions = " ".join(["across", "up"][: MOVEMENTS[kind].directions])
    sign = f"5, fingers across, palm in, near chest > tips touch chest > {kind} {directions} > out 10"
    assert np.abs(np.diff(play(form(sign)).rotations, 2, axis=0)).max() < 0.35


def test_taps_are_counted_and_the_base_hand_keeps_still():
    motion = play(form(f"1, fingers across, palm down, index touches weak palm, tap x3; {BASE}"))
    assert strokes_made(path(motion, "right_index_tip")[:, 1], 0.03) == 3
    assert np.ptp(path(motion, "left_index_tip"), axis=0).max() < 0.001


def test_a_slide_keeps_its_contact_and_a_second_touch_lifts():
    def widest_gap(way):
        sign = f"1, fingers across, palm down, index touches weak heel > {way} index touches weak pads; {BASE}"
        meshes = map(skinned_vertices, play(form(sign)).rotations)
        return max(mesh_gap(vertices, hand_quads("right"), hand_quads("left")) for vertices in meshes)

    assert widest_gap("slide,") < 0.005
    assert widest_gap("") > 0.015


def test_a_finger_that_is_in_the_other_hand_turns_there():
    sign = "1, fingers across-out, palm down, index at weak fork > palm up; weak 5, fingers up-out, palm across"
    tip = path(play(form(sign)), "right_index_tip")
    assert np.linalg.norm(tip[-1] - tip[0]) < 0.005
    assert np.ptp(tip[:, 1:], axis=0).max() < 0.005  # it may draw back along its own length, to get past


def test_a_hand_goes_round_the_other_and_not_through_it():
    sign = "s, fingers out-across, palm down, at base, up 14 > down 26; weak s, fingers out-across, palm down"
    performance = perform(form(sign))
    assert np.ptp(path(performance.motion, "right_wrist")[:, 1]) > 0.24
    assert measure(performance)["strong"].in_other_hand < 0.006


def test_a_hand_that_rests_on_the_other_goes_with_it():
    sign = f"s, fingers out-across, palm in-across, pinky-side touches weak palm; {BASE} > out 12, arc up 8"
    motion = play(form(sign))
    assert np.ptp(path(motion, "right_wrist") - path(motion, "left_wrist"), axis=0).max() < 0.03
    assert np.ptp(path(motion, "right_wrist")[:, 1]) > 0.06


@pytest.mark.parametrize(
    ("symmetry", "direction", "axis", "agreement"),
    [("both", "side", 0, -1), ("parallel", "side", 0, 1), ("both", "up", 1, 1), ("alternating", "up", 1, -1)],
)
def test_symmetry(symmetry, direction, axis, agreement):
    motion = play(form(f"{symmetry} s, fingers out, palm down > {direction} 8; twice"))
    right, left = (path(motion, f"{side}_wrist")[:, axis] for side in ("right", "left"))
    assert agreement * np.corrcoef(right, left)[0, 1] > 0.98


def test_a_circle_is_round_and_turns_as_written():
    wrist = path(play(form("s, fingers out, palm down, circle out down 12 x1")), "right_wrist")
    out, up = (wrist[:, axis] - (wrist[:, axis].min() + wrist[:, axis].max()) / 2 for axis in (2, 1))
    assert np.allclose(np.hypot(out, up), 0.06, atol=0.006)
    assert np.unwrap(np.arctan2(out, up))[-1] == pytest.approx(2 * np.pi, abs=0.2)


def test_a_hand_does_not_stop_at_a_pose_that_it_goes_through():
    def slowest(word):
        performance = perform(form(f"{POSE} > up 10, {word} > up 10"))
        corner = performance.borders[0][1]
        return np.diff(path(performance.motion, "right_wrist")[corner - 2 : corner + 3, 1]).min()

    assert slowest("through") > 0.01 > 0.003 > slowest("same")


@pytest.mark.parametrize(
    ("movement", "joint"),
    [("twist", "elbow"), ("nod", "wrist"), ("wag", "wrist"), ("wiggle", "ring1"), ("rub", "thumb1")],
)
def test_a_joint_moves_while_the_wrist_stays(movement, joint):
    motion = play(form(f"5, fingers up-out, palm across, {movement}"))
    assert np.ptp(motion.rotations[:, JOINT[f"right_{joint}"]], axis=0).max() > 0.25
    assert np.ptp(path(motion, "right_wrist"), axis=0).max() < 0.005


@pytest.mark.parametrize(
    ("sign", "fault"),
    [(f"{POSE}, out 60", "out of reach"), ("s, fingers in, palm side", "degrees from what is written")],
)
def test_what_an_arm_cannot_do_is_reported(sign, fault):
    assert fault in " ".join(faults(perform(form(sign))))


def test_every_bundled_sign_cites_an_entry():
    assert all(written.citations for written in written_forms().values())
    assert set(string.ascii_uppercase + string.digits) <= set(written_forms())


@pytest.mark.parametrize("gloss", ["MONEY", "MORE", "PLEASE", "BROTHER", "TREE", "HAPPY", "YEAR", "NO"])
def test_a_bundled_sign_plays_without_a_fault(gloss):
    assert faults(perform(written_forms()[gloss])) == []


def test_give_goes_out_and_want_comes_in():
    give, want = (path(play(written_forms()[gloss], 60), "right_wrist")[:, 2] for gloss in ("GIVE", "WANT"))
    assert give[-1] - give[0] > 0.08
    assert want[-1] - want[0] < -0.08


def test_the_manual_has_every_word_and_its_examples_play():
    named = {word for span in re.findall(r"`([^`\n]+)`", MANUAL) for word in span.replace(",", " ").split()}
    assert {*handshapes(), *parts(), *places(), *MOVEMENTS, *FIRST_WORDS} - named == set()
    examples = parse_forms("\n".join(re.findall(r"```text\n(.*?)```", MANUAL, re.DOTALL)))
    assert examples
    assert all(example.phrases == written_forms()[example.name].phrases for example in examples)


def test_the_player_needs_only_numpy():
    script = """import sys, numpy
before = set(sys.modules)
import glos_core.notation.faults, glos_core.notation.parser
print(*{name.split(".")[0] for name in set(sys.modules) - before} - set(sys.stdlib_module_names) - {"numpy"})"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split() == ["glos_core"]


def test_a_sheet_shows_the_hand_where_it_is():
    sign = form(f"{POSE}, at wide > at centre, across 20")
    row = np.asarray(sign_row(sign, perform(sign), close=False))[CELL[1] // 2 :].astype(int)
    skin = (row[..., 0] > row[..., 2] + 30) & (row[..., 1] > row[..., 2] + 10)
    first, last = (np.nonzero(skin[:, CELL[0] * still : CELL[0] * (still + 1)])[1].mean() for still in (0, 2))
    assert first < 0.25 * CELL[0] < 0.6 * CELL[0] < last


def test_references_are_put_in_words():
    assert describe_symbol("S10020") == "right HAND fist index, fingers up, palm out"
    assert describe_symbol("S1000a") == "left HAND fist index, fingers right, palm in"
    assert describe_symbol("S26504") == "right hand MOVES in, single straight small"
    rows = [{"id": "1", "terms": "2,000|two thousand"}, {"id": "2", "terms": "2|two"}]
    assert signpuddle_entries(rows, "2") == [rows[1]]
    entry = {"EntryID": "nod", "Handshape.2.0": "flat_o", "SignType.2.0": "OneHanded", "Contact.2.0": "1"}
    entry |= {"HandshapeM2.2.0": "NA", "SignBankEnglishTranslations": "", "SignFrequency(M)": "5"}
    assert re.fullmatch(r"asl-lex nod: flat-o, one hand, [^;]*contact \(.*", describe_asl_lex(entry))


@pytest.mark.parametrize("side", ["left", "right"])
def test_an_arm_reads_back_the_fingers_and_the_wrist_that_it_posed(side):
    arm, random = signer_arm(side), np.random.default_rng(0)
    angles, postures = random.uniform(*LIMITS, (20, 21)), random.uniform(*POSTURE_LIMITS, (20, 7))
    rotations = np.zeros((20, len(JOINT), 3))
    arm.write_fingers(rotations, angles)
    assert np.allclose(arm.read_fingers(rotations), angles, atol=1e-3)
    straight = np.c_[postures[:, :TWIST], np.zeros((20, 3))]
    assert np.allclose(arm.turned(straight, arm.links(postures).rotations[:, HAND]), postures, atol=1e-3)
