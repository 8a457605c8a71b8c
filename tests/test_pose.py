"""The `.pose` format's face, as pose-format reads it."""

import tracemalloc

import numpy as np
import pytest
from conftest import write_index
from pose_format import Pose
from pose_format.utils.generic import reduce_holistic

from glos_core import Motion, save
from glos_core.export.face_contours import face_contours
from glos_core.export.pose import FRAMES_A_BLOCK, write_pose
from glos_core.motion.skeleton import JOINT
from glos_core.retargeting.body import Body, rotvecs_to_world, signer_body
from glos_training.importers.index import read_index
from glos_training.landmarks.take import read_take
from tools.build_face_contours import build

MILLIMETRES_A_PIXEL = 1250 / 512
# Points of MediaPipe's face mesh.
FOREHEAD, CHIN, UPPER_LIP, LOWER_LIP = 10, 152, 13, 14
LEFT_BROW, LEFT_UPPER_LID, LEFT_LOWER_LID, LEFT_LIP_CORNER = 334, 386, 374, 291
RIGHT_BROW, RIGHT_UPPER_LID, RIGHT_LOWER_LID, RIGHT_LIP_CORNER = 105, 159, 145, 61


def saved(motion, path):
    save(motion, path)
    return Pose.read(path.read_bytes())


def face_of(folder, shape=None, jaw=0.0):
    """The face's points in millimetres, by number, with x to the signer's left and y up."""
    rotations = np.zeros((1, 55, 3), "f4")
    rotations[0, JOINT["jaw"], 0] = jaw
    pose = saved(Motion(30, rotations, {shape: np.ones(1, "f4")} if shape else {}), folder / "face.pose")
    face = pose.get_components(["FACE_LANDMARKS"])
    places = np.asarray(face.body.data)[0, 0, :, :2] * [1, -1] * MILLIMETRES_A_PIXEL
    return dict(zip(map(int, face.header.components[0].points), places, strict=True))


def test_reduce_holistic_finds_every_point_that_it_keeps(tmp_path, generator):
    motion = generator.generate("Are you deaf?")
    reduced = reduce_holistic(saved(motion, tmp_path / "a.pose"))
    assert [len(component.points) for component in reduced.header.components] == [8, 128, 21, 21]
    assert reduced.body.data.shape == (len(motion), 1, 178, 3)
    assert (reduced.body.confidence == 1).all()


def test_the_contours_draw_a_face(tmp_path):
    face = face_of(tmp_path)
    downwards = (FOREHEAD, LEFT_BROW, LEFT_UPPER_LID, LEFT_LOWER_LID, UPPER_LIP, LOWER_LIP, CHIN)
    assert (np.diff([face[number][1] for number in downwards]) < 0).all()
    assert 150 < face[FOREHEAD][1] - face[CHIN][1] < 200
    assert 40 < face[LEFT_LIP_CORNER][0] - face[RIGHT_LIP_CORNER][0] < 60
    places = np.array(list(face.values()))
    assert np.linalg.norm(np.diff(places[face_contours().lines], axis=1), axis=-1).max() < 20


def test_the_lines_are_mediapipes():
    wanted = pytest.importorskip("mediapipe.python.solutions.face_mesh_connections").FACEMESH_CONTOURS
    contours = face_contours()
    assert set(map(frozenset, contours.numbers[contours.lines].tolist())) == set(map(frozenset, wanted))


@pytest.mark.parametrize(
    ("shape", "moved", "rise", "still"),
    [
        ("browOuterUpLeft", LEFT_BROW, (2, 12), RIGHT_BROW),
        ("browDownRight", RIGHT_BROW, (-12, -3), LEFT_BROW),
        ("mouthSmileLeft", LEFT_LIP_CORNER, (3, 20), LEFT_BROW),
        ("jawOpen", CHIN, (-45, -15), FOREHEAD),
    ],
)
def test_a_shape_moves_its_part_of_the_face(tmp_path, shape, moved, rise, still):
    rest, shaped = face_of(tmp_path), face_of(tmp_path, shape)
    assert rise[0] < shaped[moved][1] - rest[moved][1] < rise[1]
    assert np.abs(shaped[still] - rest[still]).max() < 1


def test_a_blink_shuts_one_eye(tmp_path):
    face = face_of(tmp_path, "eyeBlinkLeft")
    assert np.abs(face[LEFT_UPPER_LID] - face[LEFT_LOWER_LID]).max() < 0.1
    assert face[RIGHT_UPPER_LID][1] - face[RIGHT_LOWER_LID][1] > 7


def test_the_jaw_opens_the_mouth(tmp_path):
    rest, opened = face_of(tmp_path), face_of(tmp_path, jaw=0.2)
    assert np.abs(opened[UPPER_LIP] - rest[UPPER_LIP]).max() < 0.1
    assert 15 < rest[LOWER_LIP][1] - opened[LOWER_LIP][1] < 22


def test_a_body_in_centimetres_gives_the_same_picture_across_blocks(tmp_path):
    frames, random = FRAMES_A_BLOCK + 3, np.random.default_rng(0)
    motion = Motion(30, random.normal(0, 0.2, (frames, 55, 3)).astype("f4"), {"jawOpen": random.random(frames, "f4")})
    large = Body(signer_body().points * 100 + 7)
    write_pose(tmp_path / "large.pose", large, rotvecs_to_world(motion.rotations), motion.face, 30)
    seen = Pose.read((tmp_path / "large.pose").read_bytes()).body.data
    np.testing.assert_allclose(seen, saved(motion, tmp_path / "a.pose").body.data, atol=0.01)
    np.testing.assert_allclose(
        seen[-5:], saved(motion.cut(frames - 5, frames), tmp_path / "b.pose").body.data, atol=0.01
    )


def test_a_long_motion_is_written_in_little_memory(tmp_path):
    motion = Motion(30, np.zeros((10_000, 55, 3), "f4"), {"jawOpen": np.zeros(10_000, "f4")})
    tracemalloc.start()
    try:
        save(motion, tmp_path / "a.pose")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10e6 < (tmp_path / "a.pose").stat().st_size / 3


def test_prepare_finds_all_its_points_in_our_file(tmp_path, generator):
    save(generator.generate("mother"), tmp_path / "mother.pose")
    write_index(tmp_path, [("mother.pose", "MOTHER")])
    (entry,) = read_index(tmp_path)
    take = read_take(entry)
    assert all(np.isfinite(points).all() for points in (take.arms, take.hands, take.face))
    lip_gap = take.face_point("lower_lip")[0, 1] - take.face_point("upper_lip")[0, 1]
    assert 0 < lip_gap * MILLIMETRES_A_PIXEL < 3


def test_the_stored_points_lie_on_todays_signer():
    stored, rebuilt = face_contours(), build()
    for name in ("numbers", "lines", "rest", "jaw_weights", "shapes"):
        np.testing.assert_allclose(getattr(stored, name), getattr(rebuilt, name), atol=2e-5)
