"""Hands that would pass through each other between two signs."""

from dataclasses import replace

import numpy as np

from glos_core.motion.motion import Motion
from glos_core.motion.spec import Sign
from glos_core.notation.parser import parse_forms
from glos_core.notation.player import play
from glos_core.space.arms import Arms
from glos_core.space.clearance import gap
from glos_core.space.parting import part_hands

# Made up. The hands change places, so the straight way takes each through the other.
POSES = """
ABOVE: open-b, fingers across, palm down, at centre, up 8; weak open-b, fingers across, palm down, at centre, down 8
BELOW: open-b, fingers across, palm down, at centre, down 8; weak open-b, fingers across, palm down, at centre, up 8
APART: both open-b, fingers up, palm out, at wide
"""
HELD, BETWEEN = 12, 9  # frames
FINGER_WIDTH = 0.015  # metres


def straight_between(first, second):
    poses = {form.gloss: play(form).rotations[0] for form in parse_forms(POSES) if form.gloss in (first, second)}
    shares = np.r_[np.zeros(HELD), np.linspace(0, 1, BETWEEN), np.ones(HELD)].astype(np.float32)[:, None, None]
    signs = (Sign(first, 0, HELD), Sign(second, HELD + BETWEEN, len(shares)))
    return Motion(30, poses[first] + shares * (poses[second] - poses[first]), signs=signs)


def least_gap(motion):
    points = Arms.of(motion.rotations, np.arange(len(motion))).points
    return gap(points[:, 0], points[:, 1]).min()


def parted(motion):
    motion = replace(motion, rotations=motion.rotations.copy())
    part_hands(motion)
    return motion


def test_hands_that_change_places_go_round_each_other_and_the_signs_keep_their_middles():
    straight = straight_between("ABOVE", "BELOW")
    motion = parted(straight)
    assert least_gap(straight) < FINGER_WIDTH < least_gap(motion)
    for frames in (slice(HELD * 2 // 3), slice(-HELD * 2 // 3, None)):
        np.testing.assert_array_equal(motion.rotations[frames], straight.rotations[frames])


def test_hands_that_miss_each_other_are_left_alone():
    straight = straight_between("ABOVE", "APART")
    np.testing.assert_array_equal(parted(straight).rotations, straight.rotations)
