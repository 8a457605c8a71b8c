"""Places, agreeing verbs, inflection and the waiting weak hand, in both bundled models. +X is the signer's left."""

from dataclasses import replace

import numpy as np
import pytest
from conftest import as_learnt
from pose_format import Pose

from glos_core import Generator, save
from glos_core.language.asl.tables import sign_meanings
from glos_core.model.bundled import BUNDLED_MODELS
from glos_core.motion.skeleton import JOINT
from glos_core.motion.spec import SignSpec
from glos_core.notation.parser import FORMS, read_forms
from glos_core.notation.places import body_surface
from glos_core.pipeline.plan import make_plan
from glos_core.retargeting.body import HANDS, POINT, Body, rotvecs_to_world, signer_body
from glos_core.retargeting.retarget import retarget
from glos_core.retargeting.skin import signer_with_skin, with_skin
from glos_core.space.arms import ARM_JOINTS, Arms
from glos_core.space.clearance import gap
from glos_core.space.grammar import spatial_grammar
from glos_core.space.signing import in_space
from glos_training.landmarks.front_view import hands_from_front

ASL, FPS = spatial_grammar("ase"), 30
X, Y, Z = range(3)
KNUCKLE, WEAK_WRIST = POINT["right_middle1"], POINT["left_wrist"]
PATHS = ("me>you", "you>me", "left>right", "right>left")


@pytest.fixture(scope="module", params=BUNDLED_MODELS)
def generator(request):
    return Generator(request.param, device="cpu")


def signed(generator, *signs, **options):
    """Each sign is a typed gloss, or a dictionary."""
    specs = [{"gloss": sign} if isinstance(sign, str) else sign for sign in signs]
    return generator.generate(signs=specs, fps=FPS, face=False, **options)


def unhurried(generator, *signs, language_code="ase", inpaint=False):
    """At the networks' own pace, where a sign's first and last frames hold nothing of its transitions."""
    plan = make_plan([[SignSpec.from_typed(sign) if isinstance(sign, str) else sign for sign in signs]], generator.info)
    return in_space(generator.perform([plan])[0], plan.signs, plan.segments, language_code, inpaint=inpaint)


def positions(motion):
    """(frames, points, 3), with the trunk upright."""
    rotations = motion.rotations.copy()
    rotations[:, [JOINT[name] for name in ("pelvis", "spine1", "spine2", "spine3")]] = 0
    return signer_body().posed(rotvecs_to_world(rotations)).swapaxes(0, 1)


def by_sign(motion, values=None):
    values = positions(motion) if values is None else values
    return [values[sign.start : sign.end] for sign in motion.signs]


def travel(points, point=KNUCKLE):
    return points[-1, point] - points[0, point]


def bearing(direction):
    return np.degrees(np.arctan2(direction[..., X], direction[..., Z]))


def index_bearing(points, side="right"):
    return bearing(points[:, POINT[f"{side}_index_tip"]] - points[:, POINT[f"{side}_index1"]])


def between_hands(points):
    return gap(points[:, HANDS[0]], points[:, HANDS[1]])


def from_body(points):
    """On the signer's mesh, and not on the boxes that the motion was made with. The least of all frames."""
    hands = points[:, HANDS[0] + HANDS[1]]
    return body_surface().clearance(hands[hands[..., Z] < 0.23])[0].min(initial=1)


@pytest.fixture(scope="module")
def verbs(generator):
    """Every agreeing verb: plain, and along each path."""
    return {path: unhurried(generator, *(f"{verb}@{path}".rstrip("@") for verb in ASL.verbs)) for path in ("", *PATHS)}


def test_there_are_verbs_of_each_kind_and_the_model_has_them(generator):
    assert len(ASL.verbs) >= 25
    assert {kind for kind, *_ in ASL.verbs.values()} == {"regular", "backward", "object"}
    assert [gloss for gloss in (*ASL.verbs, *ASL.inflections) if gloss not in generator.info.vocabulary] == []


def test_every_agreeing_verb_goes_opposite_ways(verbs):
    strokes = zip(*(by_sign(verbs[path]) for path in PATHS), strict=True)
    for (verb, (kind, *_)), (to_you, to_me, to_right, to_left) in zip(ASL.verbs.items(), strokes, strict=True):
        if kind == "object":
            assert to_you[-1, KNUCKLE, Z] > to_me[-1, KNUCKLE, Z] + 0.05, verb
            assert from_body(to_me[-1:]) < 0.07, verb
            assert travel(to_you)[Z] > 0.05 and travel(to_me)[Y] < -0.03, verb
        else:
            onward = -1 if kind == "backward" else 1
            assert onward * travel(to_you)[Z] > 0.05 and onward * travel(to_me)[Z] < -0.03, verb
            to_left, to_right = (to_left, to_right)[::onward]
        leftward, rightward = travel(to_left)[X], -travel(to_right)[X]  # hands that part, as in INFORM, favour one side
        assert min(leftward, rightward) > 0.04 and leftward + rightward > 0.2, verb


def test_verbs_still_go_opposite_ways_at_a_signers_pace(generator):
    travelling = [verb for verb, (kind, *_) in ASL.verbs.items() if kind != "object"]
    motion = signed(generator, *(f"{verb}@{path}" for verb in travelling for path in PATHS[:2]))
    depths = np.array([travel(points)[Z] for points in by_sign(motion)]).reshape(-1, 2)
    assert [verb for verb, (to_you, to_me) in zip(travelling, depths, strict=True) if to_you * to_me >= 0] == []


@pytest.mark.parametrize("path", PATHS)
def test_aimed_verbs_keep_their_contacts_and_stay_smooth_and_out_of_the_body(verbs, path):
    points = positions(verbs[path])
    assert from_body(points) > min(from_body(positions(verbs[""])), 0) - 0.01
    assert np.linalg.norm(np.diff(points[:, [KNUCKLE, WEAK_WRIST]], 2, axis=0), axis=-1).max() * FPS**2 < 150
    for (verb, (kind, *_)), plain, aimed in zip(
        ASL.verbs.items(), by_sign(verbs[""]), by_sign(verbs[path], points), strict=True
    ):
        if kind == "object":
            assert np.linalg.norm(aimed[0, KNUCKLE] - plain[0, KNUCKLE]) < 0.035, verb
        elif (contact := between_hands(plain).min()) < 0.025:
            assert between_hands(aimed).min() == pytest.approx(contact, abs=0.01), verb


def test_a_verb_may_lack_either_end_and_may_turn(generator):
    motion = signed(generator, "GIVE@>left", "GIVE@left", "GIVE@>me", "ASK@me>you", "ASK@you>me")
    to_left, from_left, to_me, *_ = map(travel, by_sign(motion))
    assert to_left[X] > 0.15 and from_left[X] < -0.15 and to_me[Z] < -0.1
    palms = by_sign(motion, -rotvecs_to_world(motion.rotations)[JOINT["right_wrist"], :, :, Y])
    assert palms[3][:, Z].mean() > 0.4 and palms[4][:, Z].mean() < -0.2


def test_two_handed_verbs_turn_toward_the_signer_and_their_hands_stay_apart(generator):
    free = ("TEACH", "HATE", "PITY", "MOCK")
    motion = unhurried(generator, *(f"{verb}@{path}" for verb in (*free, "BLAME") for path in PATHS[:2]))
    hands = rotvecs_to_world(motion.rotations)[[JOINT["left_wrist"], JOINT["right_wrist"]]].swapaxes(0, 1)
    middles = hands[[(sign.start + sign.end) // 2 for sign in motion.signs]]
    turns = middles[1::2] @ middles[::2].swapaxes(-1, -2)
    degrees = np.degrees(np.arccos((np.einsum("...ii", turns) - 1) / 2))
    assert degrees[:-1].min() > 60 and degrees[-1, 1] > 60 > degrees[-1, 0]
    assert min(between_hands(points).min() for points in by_sign(motion)[: 2 * len(free)]) > 0.02


def test_hands_that_pass_near_each_other_both_turn_toward_the_signer(generator):
    """How near they pass depends on the signs before and after."""
    motion = signed(generator, *(sign for verb in ASL.verbs for sign in ("PITY@you>me", verb)))
    palms = -rotvecs_to_world(motion.rotations)[[JOINT["left_wrist"], JOINT["right_wrist"]], :, Z, Y].T
    assert max(stroke.mean(0).max() for stroke in by_sign(motion, palms)[::2]) < 0


@pytest.mark.parametrize("subject", ["left", "right", "you"])
def test_a_verb_on_the_weak_hand_ends_at_the_chest_and_not_toward_a_side(generator, subject):
    motion = signed(generator, *(f"{verb}@{subject}>me" for verb in ("SEND", "BLAME", "INFLUENCE", "CHOOSE")))
    *regular, backward = (points[-1] for points in by_sign(motion))
    for points in regular:
        assert abs(points[KNUCKLE, X]) < 0.07 and bearing(points[KNUCKLE] - points[POINT["right_wrist"]]) > 115
    assert backward[KNUCKLE, Z] > 0.4


@pytest.mark.parametrize("mover", ["VEHICLE", "PERSON"])
def test_classifiers_travel_between_places(generator, mover):
    typed = "GO@left>right", "GO@right>left", "STOP@>left", "TURN@>right", "COME@left", "COME@right", "MEET@left"
    motion = unhurried(generator, *(f"CL-{mover}-{phrase}" for phrase in typed))
    to_right, to_left, stops, turns, from_left, from_right, meets = by_sign(motion)
    assert travel(to_right)[X] < -0.3 and travel(to_left)[X] > 0.3
    assert stops[-1, KNUCKLE, X] > 0.1 and turns[-1, KNUCKLE, X] < -0.2
    assert meets[-1, [KNUCKLE, POINT["left_middle1"]], X].mean() > 0.07
    assert from_left[0, KNUCKLE, X] > 0.1 and from_right[0, KNUCKLE, X] < -0.2
    assert travel(from_left)[Z] < -0.08 and travel(from_right)[Z] < -0.08
    assert from_body(positions(motion)) > 0
    if mover == "VEHICLE":
        assert np.median(index_bearing(to_left)) > 50 and np.median(index_bearing(to_right)) < -20
        assert index_bearing(turns)[-1] < index_bearing(turns)[0] - 30


@pytest.mark.parametrize("strong_side", ["right", "left"])
def test_west_is_to_the_left_with_either_hand(generator, strong_side):
    motion = signed(generator, *ASL.fixed_directions, left_handed=strong_side == "left")
    for (gloss, (side, *pointing)), points in zip(ASL.fixed_directions.items(), by_sign(motion), strict=True):
        assert travel(points, POINT[f"{strong_side}_middle1"])[X] * (1 if side == "left" else -1) > 0.05, gloss
        if pointing:
            assert index_bearing(points, strong_side)[-3] * (1 if side == "left" else -1) > 15, gloss


def test_quick_repeats_still_make_their_contacts(generator):
    glosses = [gloss for gloss, inflections in ASL.inflections.items() if "repeated" in inflections][:30]
    plain = np.array([between_hands(points).min() for points in by_sign(unhurried(generator, *glosses))])
    repeated = signed(generator, *({"gloss": gloss, "inflection": "repeated"} for gloss in glosses))
    misses = [max(half.min() for half in np.array_split(between_hands(points), 2)) for points in by_sign(repeated)]
    assert (plain < 0.03).sum() > 4 and np.mean((misses - plain)[plain < 0.03]) < 0.007


def test_plain_verbs_and_signs_on_the_body_stay_where_they_are(generator):
    plain = signed(generator, "LIKE", "WANT", "KNOW", "MOTHER", "MY", "TELL")
    aimed = signed(generator, "LIKE@>left", "WANT@>me", "KNOW@>right", "MOTHER@left", "MY@right", "TELL@left")
    for before, after in zip(by_sign(plain), by_sign(aimed), strict=True):
        assert np.abs(before[:, KNUCKLE] - after[:, KNUCKLE]).max() < 0.02


@pytest.mark.parametrize("strong_side", ["right", "left"])
def test_points_aim_at_the_signers_own_left_and_right(generator, strong_side):
    typed = [f"{gloss}@{place}" for gloss in ("IX", "SHE", "THERE", "THEY") for place in ("left", "right")]
    motion = signed(generator, *typed, left_handed=strong_side == "left")
    for sign, points in zip(motion.signs, by_sign(motion), strict=True):
        bearings, wanted = index_bearing(points, strong_side), 40 if sign.place == "left" else -40
        assert points[-1, POINT[f"{strong_side}_index_tip"], X] * np.sign(wanted) > 0.05
        if sign.gloss == "THEY":
            assert bearings.min() < wanted - 10 and bearings.max() > wanted + 10
        else:
            assert np.median(bearings[len(bearings) // 2 :]) == pytest.approx(wanted, abs=8), sign.typed()


def test_possessives_and_self_face_their_places(generator):
    motion = signed(generator, *(f"{gloss}@{place}" for gloss in ("HIS", "HERSELF") for place in ("left", "right")))
    hands = rotvecs_to_world(motion.rotations)[JOINT["right_wrist"], [sign.end - 3 for sign in motion.signs]]
    assert bearing(-np.r_[hands[:2, :, Y], hands[2:, :, X]]) == pytest.approx([40, -40, 40, -40], abs=15)


@pytest.mark.parametrize("gloss", ["CAR", "fs-ANA"])
def test_a_contrast_uses_both_sides(generator, gloss):
    left, plain, right = by_sign(signed(generator, f"{gloss}@left", gloss, f"{gloss}@right"))
    left, plain, right = (points[:, KNUCKLE, X].mean() for points in (left, plain, right))
    assert left > plain + 0.06 and right < plain - 0.04


def test_directions_hold_in_an_exported_file_and_on_another_body(generator, tmp_path):
    motion = signed(generator, "GIVE@me>you", "GIVE@you>me", "IX@left", "IX@right")
    save(motion, tmp_path / "give.pose")
    exported = Pose.read((tmp_path / "give.pose").read_bytes()).get_components(["POSE_LANDMARKS"])
    wrist = exported.body.data[:, 0, exported.header.components[0].points.index("RIGHT_WRIST")]
    wrist = wrist * [1, -1, -exported.header.dimensions.width]
    points = signer_body().points * [1, 0.8, 1]
    points[:, X] = np.interp(points[:, X], [-1, -0.17, 0.17, 1], [-0.9, -0.2, 0.2, 0.9])  # broad, with short arms
    stocky = with_skin(Body(points), *np.zeros((2, 0, 3, 3)))
    retargeted = stocky.posed(retarget(rotvecs_to_world(motion.rotations), signer_with_skin(), stocky, FPS))
    for path in (wrist, retargeted[POINT["right_wrist"]]):
        to_you, to_me, left, right = by_sign(motion, path)
        width = left[-1, X] - right[-1, X]
        assert width > 0 and to_you[-1, Z] - to_you[0, Z] > 0.2 * width and to_me[-1, Z] - to_me[0, Z] < -0.2 * width


@pytest.mark.parametrize("hand", ["RIGHT", "LEFT"])
def test_two_people_keep_opposite_sides_through_an_exported_paragraph(generator, tmp_path, hand):
    text = "The king met a girl. He was tired. She was happy. Later he slept, and she sang."
    motion = generator.generate(text, fps=FPS, left_handed=hand == "LEFT")
    save(motion, tmp_path / "story.pose")
    exported = Pose.read((tmp_path / "story.pose").read_bytes()).get_components([f"{hand}_HAND_LANDMARKS"])
    tips = exported.body.data[:, 0, exported.header.components[0].points.index("INDEX_FINGER_TIP"), X]
    sides = {"king": [], "girl": []}
    for sign in motion.signs:
        if sign.gloss == "IX":
            sides[sign.referent].append(np.sign(tips[sign.end - 2] - exported.header.dimensions.width / 2))
    assert min(map(len, sides.values())) >= 3
    assert set(sides["king"]) == {-side for side in sides["girl"]} and len(set(sides["king"])) == 1


def test_inflections(generator):
    def inflected(gloss, inflection):
        motion = unhurried(generator, gloss, replace(SignSpec.from_typed(gloss), inflection=inflection))
        return (points[:, KNUCKLE] for points in by_sign(motion))

    def beats(values):
        is_far = values > (values.min() + values.max()) / 2
        return int((is_far[1:] & ~is_far[:-1]).sum())

    def speeds(path):
        return np.linalg.norm(np.diff(path, axis=0), axis=1)

    _, repeated = inflected("GIVE@me>left", "repeated")
    assert beats(repeated[:, X]) == 3
    _, continuing = inflected("LOOK-AT@me>left", "continuing")
    assert beats(continuing[:, X]) == 3
    quick, slow = signed(
        generator, *({"gloss": "LOOK-AT", "inflection": kind} for kind in ("repeated", "continuing"))
    ).signs
    assert quick.end - quick.start < 0.9 * (slow.end - slow.start)
    plain, circling = inflected("WAIT", "continuing")
    assert len(circling) > 1.5 * len(plain) and (np.ptp(circling, axis=0)[[Y, Z]] > 0.07).all()
    plain, plural = inflected("PERSON", "plural")
    assert beats(-plural[:, Y]) >= 2 and plural[-1, X] - plural[0, X] < plain[-1, X] - plain[0, X] - 0.12
    plain, swept = inflected("YOU", "sweep")
    assert np.ptp(swept[:, X]) > np.ptp(plain[:, X]) + 0.15
    plain, intense = inflected("GIVE", "intense")
    assert speeds(intense).sum() > 1.15 * speeds(plain).sum() and speeds(intense).max() > 1.15 * speeds(plain).max()
    assert speeds(intense)[: len(intense) // 5].sum() < 0.01


def test_a_sign_that_does_not_take_an_inflection_is_plain_and_says_so(generator):
    motion = signed(generator, {"gloss": "MOTHER", "inflection": "continuing"})
    assert np.array_equal(motion.rotations, signed(generator, "MOTHER").rotations)
    assert any("MOTHER (continuing)" in note for note in motion.notes)


def test_the_weak_hand_waits_clear_of_the_strong_one_until_the_hands_rest(generator):
    passage = ["MOTHER", "BOOK", "IX@left", "HUNGRY", "ABDOMEN", "KNOW", "HOUSE"]
    motion = signed(generator, *passage, {"gloss": "FATHER", "ends_sentence": True}, "MOTHER")
    first, book, *_, house, last, after_rest = motion.signs
    points = positions(motion)
    heights = points[:, WEAK_WRIST, Y]
    assert heights[book.start : last.end].min() > 1.03
    assert max(heights[: first.end].max(), heights[last.end + last.fall : after_rest.end].max()) < 0.97
    assert between_hands(points[motion.signs[2].start : motion.signs[5].end]).min() > 0.03
    assert (
        from_body(points[book.end : house.start]) > min(from_body(positions(as_learnt(generator, passage))), 0) - 0.01
    )
    assert body_surface().clearance(points[book.end : house.start, HANDS[0]].reshape(-1, 3))[0].min() > 0.01
    assert np.abs(np.diff(heights, 2)).max() * FPS**2 < 80


def test_the_waiting_hand_is_too_low_to_be_read_as_a_part_of_a_sign(generator):
    motion = generator.generate("BOOK KNOW HOUSE MOTHER SCHOOL YELLOW", glosses=True)
    is_seen = np.isfinite(hands_from_front(motion, generator.info.skeleton)[:, 0, 0, 0])
    assert [seen.mean() > 0.1 for seen in by_sign(motion, is_seen)] == [True, False] * 3


def test_an_edit_joins_its_neighbours_as_they_were_keyed(generator):
    """The two-handed sign that made the weak hand wait is not in the request."""
    keyed = unhurried(generator, "BOOK", "IX@left", "KNOW", "GIVE@left>right", "MOTHER")
    _, before, _, after, _ = keyed.signs
    edit = unhurried(generator, before, "ASK@right>me", after, inpaint=True)
    seams = positions(edit)[[edit.signs[0].end - 1, edit.signs[2].start]]
    jumps = np.abs(seams - positions(keyed)[[before.end - 1, after.start]])
    assert jumps[:, WEAK_WRIST].max() < 0.001 and jumps[:, KNUCKLE, [X, Z]].max() < 0.01
    assert positions(edit)[edit.signs[0].end : edit.signs[2].start, WEAK_WRIST, Y].min() > 1.03


def test_another_language_gets_no_asl_rule(generator):
    typed = "BOOK", "GIVE@>left", "KNOW"
    (plain,) = generator.perform([make_plan([list(map(SignSpec.from_typed, typed))], generator.info)])
    for code, is_changed in (("gsg", False), ("../ase", False), ("ase", True)):
        assert np.array_equal(unhurried(generator, *typed, language_code=code).rotations, plain.rotations) != is_changed


def test_arms_that_reach_for_where_they_are_stay_as_they_are(verbs):
    rotations, frames = verbs[""].rotations, np.arange(0, len(verbs[""]), 7)
    arms = Arms.of(rotations, frames)
    reposed = arms.reaching(arms.wrists, arms.hands, arms.swivels).rotvecs()
    assert np.abs(reposed - rotations[frames[:, None, None], ARM_JOINTS]).max() < 1e-3


def test_classifier_phrases_are_written_and_have_meanings():
    actions = [f"CL-{who}-{what}" for who in ("VEHICLE", "PERSON") for what in "GO COME TURN STOP FALL MEET".split()]
    written = read_forms([FORMS / "asl" / "classifiers.signs"]).keys()
    assert written == {*actions, "CL-THING-ON", "CL-THING-UNDER", "CL-THING-BESIDE"}
    assert written <= sign_meanings().keys()
