"""The table of handshapes, measured on the skinned mesh."""

import shutil
import string
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glos_core.errors import GlosError
from glos_core.motion.rotations import matrix_to_rotvec
from glos_core.motion.skeleton import FINGERS, JOINT, JOINTS, finger_joints
from glos_core.notation.geometry import distances, over_quads, vertex_normals
from glos_core.notation.hand import ANGLE, LONG_FINGERS, finger_rotations
from glos_core.notation.handshapes import LIMITS, SPOTS, changing_angles, handshape_angles, handshapes, read_handshapes
from glos_core.notation.mesh import mesh_gap, quads_of, skinned_vertices
from glos_core.notation.tables import TABLES

ASL_LEX = """1 3 4 5 7 8 a baby_o bent_1 bent_l bent_v c closed_b closed_e curved_1 curved_4 curved_5 curved_h curved_l
curved_v d e f flat_1 flat_4 flat_b flat_h flat_horns flat_ily flat_m flat_n flat_o flat_v flatspread_5 g goody_goody h
horns i ily k l o open_8 open_b open_e open_f open_h p r s spread_e spread_open_e stacked_5 t v w y""".split()
ROWS = sorted({shape: name for name, shape in reversed(handshapes().items())}.values())


def posed_mesh(angles):
    rotations = np.zeros((len(JOINTS), 3))
    rotations[[JOINT[name] for name in finger_joints("right")]] = matrix_to_rotvec(finger_rotations(angles))
    return skinned_vertices(rotations)


def finger_quads(finger, segments):
    return quads_of(tuple(f"right_{finger}{segment}" for segment in segments))


def deepest_overlap(vertices):
    """How far the last two bones' skin of any finger lies behind the nearest skin of another."""
    deepest = 0
    values = np.c_[vertices, vertex_normals(vertices, quads_of(tuple(finger_joints("right"))))]
    surfaces = {finger: over_quads(values, finger_quads(finger, (1, 2, 3)), 1) for finger in FINGERS}
    for finger, other in permutations(FINGERS, 2):
        points, surface = vertices[np.unique(finger_quads(finger, (2, 3)))], surfaces[other]
        nearest = surface[distances(points, surface[:, :3]).argmin(1)]
        offsets = nearest[:, :3] - points
        depths, lengths = (offsets * nearest[:, 3:]).sum(1), np.linalg.norm(offsets, axis=1)
        deepest = depths[(depths > 0.7 * lengths) & (lengths < 0.009)].max(initial=deepest)
    return deepest


def test_it_has_asl_lexs_handshapes_the_letters_and_the_digits():
    assert len(ASL_LEX) == 58
    assert {name.replace("_", "-") for name in ASL_LEX} | set(string.ascii_lowercase + string.digits) <= set(
        handshapes()
    )


@pytest.mark.parametrize("name", ROWS)
def test_the_thumb_touches_and_no_finger_is_inside_another(name):
    vertices = posed_mesh(handshape_angles(name))
    for finger, spot in handshapes()[name].touches:
        assert mesh_gap(vertices, finger_quads("thumb", [3]), finger_quads(finger, [SPOTS[spot][0]])) < 0.005
    assert deepest_overlap(vertices) < 0.004


def test_the_measure_of_overlap_sees_fingers_that_cross():
    angles = handshape_angles("v")
    angles[[ANGLE["index", "spread"], ANGLE["middle", "spread"]]] = np.radians([-10, 10])
    assert deepest_overlap(posed_mesh(angles)) > 0.005


@pytest.mark.parametrize(("name", "touched"), [("6", "pinky"), ("7", "ring"), ("8", "middle"), ("9", "index")])
def test_a_digit_closes_on_its_own_finger_alone(name, touched):
    vertices = posed_mesh(handshape_angles(name))
    for finger in LONG_FINGERS:
        gap = mesh_gap(vertices, finger_quads("thumb", [3]), finger_quads(finger, [3]))
        assert gap < 0.005 if finger == touched else gap > 0.02


def test_the_fist_letters_differ_as_seen_from_the_front():
    """By at least a finger's width, somewhere. That is 40 pixels in a 1080p picture of the head and the hand."""
    fronts = {name: posed_mesh(handshape_angles(name))[:, [0, 2]] for name in "aemnst"}
    for first, second in combinations(fronts, 2):
        assert np.linalg.norm(fronts[first] - fronts[second], axis=1).max() > 0.018, (first, second)


@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.sampled_from(ROWS), st.sampled_from(ROWS))
def test_a_change_of_shape_joins_its_ends_within_the_joints_limits(first, last):
    angles = changing_angles(first, last, np.linspace(0, 1, 9))
    assert np.allclose(angles[[0, -1]], [handshape_angles(first), handshape_angles(last)])
    assert np.allclose(angles, angles.clip(*LIMITS))
    assert np.abs(np.diff(angles, axis=0)).max() < np.radians(45)


@pytest.mark.parametrize(("first", "last"), [("s", "5"), ("s", "1"), ("a", "s"), ("b", "s"), ("cocked-1", "1")])
def test_the_thumb_goes_round_fingers_that_open_or_close(first, last):
    assert (
        max(deepest_overlap(posed_mesh(angles)) for angles in changing_angles(first, last, np.linspace(0, 1, 9)))
        < 0.005
    )


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("new, strait, closed, closed, closed, out,", "did you mean straight"),
        ("new, straight +80, closed, closed, closed, out,", "from -35 to 35"),
        ("new, straight, closed, closed, closed, out, index elbow", "not a spot"),
        ("new, straight, closed", "needs 7 cells"),
        ("s, closed, closed, closed, closed, out,", "already in the table"),
    ],
)
def test_a_mistake_in_the_table_is_named_with_its_line(tmp_path, row, complaint):
    table = shutil.copytree(TABLES, tmp_path / "tables") / "handshapes.csv"
    lines = [*table.read_text("utf-8").splitlines(), row]
    table.write_text("\n".join(lines), "utf-8")
    with pytest.raises(GlosError, match=rf"handshapes\.csv line {len(lines)}: .*{complaint}"):
        read_handshapes(table.parent)
