"""Matching a take with its descriptions, blending the two, and what is done for a sign that has only one of them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from glos_core.model.language import signed_language
from glos_core.motion.motion import Motion
from glos_core.motion.skeleton import JOINT, SPINE, finger_joints, signer_skeleton
from glos_core.notation.arm import signer_arm
from glos_core.notation.hand import ANGLE
from glos_core.notation.handshapes import handshape_angles
from glos_core.notation.mesh import mesh_gap, quads_of, skinned_vertices
from glos_core.notation.parser import parse_forms
from glos_training.fitting.blending import blended
from glos_training.fitting.descriptions import describe
from glos_training.fitting.guides import nearest_guide
from glos_training.fitting.handshape_prior import with_handshape_prior
from glos_training.fitting.trunk import HEAD
from glos_training.landmarks.cutting import CutSign
from glos_training.landmarks.front_view import places, take_from_front
from glos_training.preparing.playing import played_take

BASE = "weak open-b, fingers out-across, palm up"
KNOCK = f"s, fingers up, palm out, at spelling > up 12; {BASE}"


@cache
def described(text):
    return describe(parse_forms(f"TEST: {text}")[0])


def filmed(text):
    """A perfect tracker's take of that description, already cut."""
    description = described(text)
    take = take_from_front(description.motion, signer_skeleton())
    take = replace(take, hands=np.where(description.used[:, None, None], take.hands, np.nan))
    return CutSign(take, take, np.ones((len(take), 2)) * description.used)


def blend(take, description):
    return blended(described(take).motion, nearest_guide(filmed(take), [described(description)]))


def path(motion, point):
    return places(motion, signer_skeleton(), [point])[:, 0]


def test_a_take_is_guided_by_the_nearest_variant_or_by_none():
    variants = [described(f"{shape}, fingers up, palm out, at spelling > down 12") for shape in ("s", "5", "v")]
    assert (
        nearest_guide(filmed("5, fingers up-up-side, palm out, at spelling > down 9"), variants).description
        is variants[1]
    )
    assert nearest_guide(filmed("5, fingers down-out, palm up, at low > side 15"), variants) is None


@pytest.mark.parametrize("cut_as_left_handed", [False, True])
def test_a_description_says_which_hand_is_the_strong_one(cut_as_left_handed):
    wrong_way_round = replace(filmed(KNOCK).mirror_image(), mirrored=cut_as_left_handed)
    assert nearest_guide(wrong_way_round, [described(KNOCK)]).sign.mirrored != cut_as_left_handed
    assert not nearest_guide(filmed(KNOCK), [described(KNOCK)]).sign.mirrored


def test_a_blend_lies_between_the_take_and_the_description():
    def lean(motion):
        across, up, _ = (path(motion, "right_middle1") - path(motion, "right_wrist")).mean(0)
        return np.degrees(np.arctan2(across, up))

    take, description = (f"5, fingers {way}, palm out, at spelling > down 12" for way in ("up-across", "up"))
    assert lean(described(description).motion) + 8 < lean(blend(take, description)) < lean(described(take).motion) - 8


@pytest.mark.parametrize("movement", ["circle side down 8", "wiggle"])
def test_a_small_movement_that_the_take_lost_is_kept(movement):
    still = "5, fingers up, palm out, at spelling"
    description = f"{still}, {movement}"
    wanted, kept = (
        np.linalg.norm(np.diff(path(motion, "right_middle_tip"), axis=0), axis=1).sum()
        for motion in (described(description).motion, blend(still, description))
    )
    assert kept > 0.85 * wanted > 0.1


def test_a_blend_keeps_the_contact_and_the_spread_that_the_take_lacks():
    take = f"open-b, fingers across, palm down, tips at weak palm, up 14 > down 9; {BASE}"
    description = f"5, fingers across-down, palm down-in, tips at weak palm, up 12 > tips touch weak palm; {BASE}"
    rotations = blend(take, description).rotations
    right, left = (quads_of((f"{side}_wrist", *finger_joints(side))) for side in ("right", "left"))
    assert mesh_gap(skinned_vertices(rotations[-1]), right, left) < 0.005
    spreads = signer_arm("right").read_fingers(rotations)[:, [ANGLE["index", "spread"], ANGLE["pinky", "spread"]]]
    assert np.degrees(np.ptp(spreads, axis=1)).min() > 30


@pytest.mark.parametrize(("opening", "closes"), [(0.15, True), (0.8, False)])
def test_the_table_closes_a_thumb_that_nearly_touches_and_no_other(opening, closes):
    rotations = np.zeros((8, len(JOINT), 3), np.float32)
    angles = (1 - opening) * handshape_angles("f") + opening * handshape_angles("5")
    signer_arm("right").write_fingers(rotations, np.tile(angles, (8, 1)))
    drawn = with_handshape_prior(Motion(30, rotations), np.array([False, True]), "").rotations
    before, after = (
        mesh_gap(skinned_vertices(frames[4]), quads_of(("right_thumb3",)), quads_of(("right_index3",)))
        for frames in (rotations, drawn)
    )
    assert before > 0.005
    assert after < 0.003 if closes else after > 0.04


def test_a_written_sign_sways_but_keeps_a_touched_head_still():
    reaching, touching = (
        played_take(described(text), signed_language("ase")).rotations
        for text in ("s, fingers out, palm down > out 20", "1, fingers up, palm in, index touches chin > out 20")
    )
    for rotations, joints in ((reaching, SPINE), (reaching, HEAD), (touching, SPINE)):
        assert 0.1 < np.degrees(np.ptp(rotations[:, joints].sum(1), axis=0).max()) < 5
    assert not touching[:, HEAD].any()
