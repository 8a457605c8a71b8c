import json
import shutil

import numpy as np
import pytest
import torch
from conftest import WORDS, film, glos, prepare_pose, write_index, write_pose
from scipy.spatial.transform import Rotation

from glos_core import GlosError
from glos_core.motion.skeleton import JOINT, JOINTS, PARENTS, signer_skeleton
from glos_training.corpus.store import Corpus
from glos_training.evaluation.distances import POINTS, dtw_jpe
from glos_training.evaluation.front_view import places
from glos_training.fitting.anatomy import Anatomy, per_freedom
from glos_training.fitting.hints import POINTING, Contact, Hint, read_asl_lex
from glos_training.importers.index import read_index
from glos_training.kinematics import Kinematics
from glos_training.landmarks.cleaning import without_lost_hands
from glos_training.landmarks.take import read_take

SKELETON = signer_skeleton()


def test_kinematics_equal_a_plain_chain():
    rotations = np.random.default_rng(0).normal(0, 0.6, (55, 3))
    rotations[0] = 0
    turns, points = [Rotation.identity()], [SKELETON.joints[0]]
    for joint, parent in list(enumerate(PARENTS))[1:]:
        points.append(points[parent] + turns[parent].apply(SKELETON.joints[joint] - SKELETON.joints[parent]))
        turns.append(turns[parent] * Rotation.from_rotvec(rotations[joint]))
    ours, _ = Kinematics(SKELETON, JOINTS).from_rotvecs(torch.tensor(rotations[None]).float())
    np.testing.assert_allclose(ours[..., 0], points, atol=1e-5)


def test_anatomical_angles_give_the_same_pose_on_the_smplx_skeleton():
    torch.manual_seed(0)
    anatomy = Anatomy(SKELETON)
    angles = per_freedom("low").lerp(per_freedom("high"), torch.rand(len(per_freedom("low")), 20))
    on_t = Kinematics(anatomy.t_pose, POINTS)
    converted, _ = Kinematics(SKELETON, POINTS).from_rotvecs(torch.tensor(anatomy.smplx_rotations(angles)))
    torch.testing.assert_close(converted, on_t(anatomy.matrices(angles, on_t.joints))[0], atol=1e-4, rtol=0)


def test_the_fit_recovers_the_filmed_signs(corpus, performances):
    assert [clip.motion.signs[0].gloss for clip in corpus.clips] == WORDS
    for clip, filmed in zip(corpus.clips, performances.values(), strict=True):
        sign = filmed.signs[0]
        fitted, true = places(clip.motion, SKELETON, POINTS), places(filmed, SKELETON, POINTS)[sign.start : sign.end]
        assert dtw_jpe(fitted, true)["hands"] < 1.5, sign.gloss
        assert dtw_jpe(fitted * [1, 1, 0], true * [1, 1, 0])["all"] < 2.5, sign.gloss
        assert fitted[:, POINTS.index("right_wrist"), 1].min() > true[:, POINTS.index("right_wrist"), 1].min() - 0.08


def test_an_idle_arm_rests_and_the_forearm_shares_the_twist(corpus):
    arm = [JOINT[name] for name in JOINTS if name.startswith("left")]
    hello, book = (corpus.clips[WORDS.index(word)].motion.rotations for word in ("HELLO", "BOOK"))
    assert np.abs(hello[:, arm] - corpus.rest[arm]).max() < 1e-5
    assert np.abs(book[:, arm] - corpus.rest[arm]).max() > 0.5
    assert np.abs(book[:, JOINT["right_wrist"], 0]).max() < np.radians(60)


def test_left_handed_takes_are_mirrored_and_holds_are_cut(tmp_path, performances, corpus):
    points = film(performances["THANK-YOU"], SKELETON, mirrored=True)
    middle = len(points) // 2
    write_pose(tmp_path / "left.pose", points)
    write_pose(tmp_path / "held.pose", np.insert(points, [middle] * 30, points[middle], axis=0))
    write_index(tmp_path, [("left.pose", "THANK-YOU"), ("held.pose", "THANK-YOU")])
    left, held = prepare_pose([tmp_path]).clips
    right = corpus.clips[WORDS.index("THANK-YOU")]
    assert (left.mirrored, right.mirrored) == (True, False)
    assert dtw_jpe(places(left.motion, SKELETON, POINTS), places(right.motion, SKELETON, POINTS))["all"] < 1
    assert len(held.motion) <= len(left.motion) + 6


def test_a_lexicon_brings_a_hand_onto_the_chest_and_aims_a_finger(tmp_path, pose_folder):
    write_index(tmp_path, [(pose_folder / "PLEASE.pose", gloss) for gloss in ("NEAR", "FAR", "POINT")])
    hints = {"NEAR": Hint(Contact.TRUNK), "POINT": Hint(aim=(0, 0, 1), handshape=POINTING)}
    near, far, point = (
        places(clip.motion, SKELETON, ["right_index1", "right_index_tip"])
        for clip in prepare_pose([tmp_path], hints).clips
    )
    assert near[:, 0, 2].min() < far[:, 0, 2].min() - 0.02
    finger = point[:, 1] - point[:, 0]
    assert (finger[:, 2] / np.linalg.norm(finger, axis=1)).min() > 0.9


def test_asl_lex(tmp_path):
    columns = (
        "EntryID,Contact.2.0,MajorLocation.2.0,FlexionChange.2.0,NumberOfMorphemes.2.0,SelectedFingers.2.0,Flexion.2.0"
    )
    (tmp_path / "lex.csv").write_text(f"{columns}\nice_cream_1,1,Head,0,1,im,Flat\nice_cream_2,0,Body,0,1,i,Bent\n")
    assert read_asl_lex(tmp_path / "lex.csv")["ICE-CREAM"] == Hint(Contact.HEAD, ("index", "middle"))


def test_a_hand_frozen_away_from_its_arm_is_distrusted(tmp_path, performances):
    points = film(performances["HELLO"], SKELETON)
    end = performances["HELLO"].signs[0].end
    points[end:, -21:] = points[end - 1, -21:]
    write_pose(tmp_path / "a.pose", points)
    write_index(tmp_path, [("a.pose", "HELLO")])
    seen = np.isfinite(without_lost_hands(read_take(read_index(tmp_path)[0])).hands[:, 1, 0, 0])
    assert seen[end - 5]
    assert not seen[end:].any()


def test_unusable_takes_are_reported_and_the_rest_go_on(tmp_path, pose_folder, performances):
    folder = tmp_path / "takes"
    folder.mkdir()
    shutil.copy(pose_folder / "HELLO.pose", folder)
    (folder / "junk.pose").write_bytes(b"junk")
    handless = film(performances["HELLO"], SKELETON)
    handless[:, -42:] = np.nan
    write_pose(folder / "handless.pose", handless)
    write_index(folder, [(f"{name}.pose", "HELLO") for name in ("junk", "HELLO", "gone", "handless")])
    result = glos("prepare", "pose", folder, "-o", tmp_path / "corpus")
    for line in ("junk.pose: not a valid", "gone.pose: cannot read", "handless.pose: no hand", "3 skipped"):
        assert line in result.stdout
    assert [clip.source for clip in Corpus.load(tmp_path / "corpus").clips] == ["takes/HELLO.pose"]


def test_an_index_from_a_spreadsheet_reads_like_a_clean_one(tmp_path):
    (tmp_path / "index.csv").write_bytes(
        b"\xef\xbb\xbfMy signs;;\r\nPath ;Words;GLOSSES\r\n;;\r\n a\\b.pose;x, y;thank-you \r\n"
    )
    assert [(entry.file, entry.glosses) for entry in read_index(tmp_path)] == [(tmp_path / "a/b.pose", ("THANK-YOU",))]


def test_a_corpus_of_version_1_opens_and_damage_is_named(corpus, corpus_folder, tmp_path):
    copy = shutil.copytree(corpus_folder, tmp_path / "copy")
    content = json.loads((copy / "corpus.json").read_text()) | {"version": 1}
    del content["unfilmed"]
    content["clips"] = [
        {key: own[key] for key in ("source", "frames", "mirrored", "signs")} for own in content["clips"]
    ]
    (copy / "corpus.json").write_text(json.dumps(content))
    assert Corpus.load(copy).clips == corpus.clips
    assert np.array_equal(
        np.concatenate([own.features() for own in Corpus.load(copy).clips]), np.load(copy / "motion.npy")
    )
    np.save(copy / "motion.npy", np.load(copy / "motion.npy")[:-1])
    with pytest.raises(GlosError, match="damaged"):
        Corpus.load(copy)


def test_prepare_leaves_other_folders_alone(pose_folder):
    result = glos("prepare", "pose", pose_folder, "-o", pose_folder)
    assert result.returncode == 1
    assert "folder of its own" in result.stderr
