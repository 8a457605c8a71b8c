import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import WORDS, film, glos, prepare_pose, write_index, write_pose
from scipy.spatial.transform import Rotation

from glos_core import GlosError, save
from glos_core.cli.main import main
from glos_core.model.language import signed_language
from glos_core.motion.skeleton import JOINT, JOINTS, PARENTS, signer_skeleton
from glos_training.corpus.store import Corpus
from glos_training.evaluation.distances import POINTS, dtw_jpe
from glos_training.fitting.anatomy import Anatomy, per_freedom
from glos_training.fitting.hints import Contact, Hint, read_asl_lex
from glos_training.importers.index import read_index
from glos_training.kinematics import Kinematics
from glos_training.landmarks.cleaning import without_lost_hands
from glos_training.landmarks.cutting import MOVING_LETTER_FRAMES, STILL_LETTER_FRAMES, find_sign
from glos_training.landmarks.front_view import places, take_from_front
from glos_training.landmarks.take import RIGHT, SHOULDER, read_take
from glos_training.preparing.prepare import Options, prepare

SKELETON = signer_skeleton()


def test_kinematics_equal_a_plain_chain():
    rotations = np.random.default_rng(0).normal(0, 0.6, (55, 3))
    rotations[0] = 0
    world_rotations, points = [Rotation.identity()], [SKELETON.joints[0]]
    for joint, parent in list(enumerate(PARENTS))[1:]:
        points.append(points[parent] + world_rotations[parent].apply(SKELETON.joints[joint] - SKELETON.joints[parent]))
        world_rotations.append(world_rotations[parent] * Rotation.from_rotvec(rotations[joint]))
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


def test_a_sign_that_ends_by_dropping_keeps_its_drop_and_loses_the_fall_to_rest(performances):
    """The hand rises, waits, drops, slows without stopping, and falls. Speeds are in shoulder widths a second."""
    drop, fall = [1, 2, 2, 2, 2, 2, 2, 1.5, 1, 0.9, 0.9], [0.9, 1, 2, *[2.5] * 20]
    downward_speeds = np.r_[np.full(20, -2.5), np.zeros(15), drop, fall]
    motion = performances["HELLO"]
    take = take_from_front(motion, SKELETON)
    still = np.full(len(downward_speeds), motion.signs[0].start)
    arms, hands = take.arms[still], take.hands[still]
    lowered = (downward_speeds.cumsum() - downward_speeds[:20].sum()) / take.fps * SKELETON.shoulder_width
    hands[:, RIGHT, :, 1] += (lowered + arms[0, RIGHT, SHOULDER, 1] - hands[0, RIGHT, :, 1].mean())[:, None]
    found = find_sign(replace(take, arms=arms, hands=hands, face=take.face[still]), "DROP", signed_language("ase"))
    assert found.frames.stop == pytest.approx(35 + len(drop), abs=2)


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


def test_a_lexicon_brings_a_hand_onto_the_chest(tmp_path, pose_folder):
    write_index(tmp_path, [(pose_folder / "PLEASE.pose", gloss) for gloss in ("NEAR", "FAR")])
    clips = prepare_pose([tmp_path], {"NEAR": Hint(Contact.TRUNK)}).clips
    near, far = (places(clip.motion, SKELETON, ["right_index1"]) for clip in clips)
    assert near[:, 0, 2].min() < far[:, 0, 2].min() - 0.02


HEBREW = replace(signed_language("isr"), alphabet=["א", "ז"], moving_letters=["ז"], digits=["EFES"] * 10)


@pytest.mark.parametrize(
    ("column", "options", "still", "moving"),
    [
        ("", Options(), "AÄ", "J"),
        ("", Options(language="de"), "AÄ", "J"),
        ("ASL", Options(), "AÄ", "J"),
        ("DGS", Options(), "A", "JÄ"),
        ("DGS", Options(signed_language="csl"), "AJÄ", ""),
        ("", Options(described_language=HEBREW), "א", "ז"),
    ],
)
def test_the_signed_language_says_which_takes_are_letters_and_which_move(
    tmp_path, performances, column, options, still, moving
):
    save(performances["HELLO"], tmp_path / "take.npz")
    rows = [f"take.npz,{gloss},{column}" for gloss in ("HELLO", *"AJÄאז")]
    (tmp_path / "index.csv").write_text("\n".join(["path,glosses,signed_language", *rows]), encoding="utf-8")
    word, *clips = prepare(read_index(tmp_path), tmp_path / "corpus", options).clips
    assert word.frames not in (STILL_LETTER_FRAMES, MOVING_LETTER_FRAMES)
    expected = dict.fromkeys("AJÄאז", word.frames)
    expected |= dict.fromkeys(still, STILL_LETTER_FRAMES) | dict.fromkeys(moving, MOVING_LETTER_FRAMES)
    assert {clip.glosses[0]: clip.frames for clip in clips} == expected


def test_only_the_languages_digits_move_to_the_spelling_place(tmp_path, pose_folder):
    write_index(tmp_path, [(pose_folder / "FATHER.pose", gloss) for gloss in ("FATHER", "ZERO", "EFES")])
    clips = prepare(read_index(tmp_path), tmp_path / "corpus", Options(described_language=HEBREW)).clips
    word, asl_digit, digit = (places(clip.motion, SKELETON, ["right_wrist"])[:, 0, 1].mean() for clip in clips)
    assert asl_digit == pytest.approx(word, abs=0.005)
    assert digit < word - 0.05  # FATHER is made at the forehead, and spelling at the shoulder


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


def test_a_corpus_stores_only_a_signs_gloss_and_span_and_damage_is_named(corpus, corpus_folder, tmp_path):
    copy = shutil.copytree(corpus_folder, tmp_path / "copy")
    content = json.loads((copy / "corpus.json").read_text())
    assert content["version"] == 2
    assert content["clips"][0]["signs"] == [{"gloss": "HELLO", "start": 0, "end": corpus.clips[0].frames}]
    features = np.concatenate([clip.features() for clip in Corpus.load(copy).clips])
    assert np.array_equal(features, np.load(copy / "motion.npy"))
    np.save(copy / "motion.npy", features[:-1])
    with pytest.raises(GlosError, match="damaged"):
        Corpus.load(copy)


def test_prepare_leaves_other_folders_alone(pose_folder):
    result = glos("prepare", "pose", pose_folder, "-o", pose_folder)
    assert result.returncode == 1
    assert "folder of its own" in result.stderr


@pytest.fixture
def two_indexes(tmp_path, performances):
    """Folders that each list one take: HELLO, and BOOK."""
    for word in ("HELLO", "BOOK"):
        (tmp_path / word).mkdir()
        save(performances[word], tmp_path / word / "take.npz")
        write_index(tmp_path / word, [("take.npz", word)])
    return tmp_path / "HELLO", tmp_path / "BOOK"


def contents(folder):
    """Return the glosses and frames of the only clip of the corpus in `folder`."""
    (clip,) = Corpus.load(folder).clips
    return clip.glosses, clip.features().tobytes()


def test_a_corpus_is_only_replaced_when_asked(tmp_path, capsys, two_indexes):
    hello, book = two_indexes
    folder = tmp_path / "corpus"
    assert main(["prepare", "amass", str(hello), "-o", str(folder)]) == 0
    (folder / "motion.npy").chmod(0o600)
    before, mode = contents(folder), (folder / "motion.npy").stat().st_mode
    assert main(["prepare", "amass", str(book), "-o", str(folder)]) == 1
    assert "already holds a corpus: choose another folder, or give --replace" in capsys.readouterr().err
    with pytest.raises(GlosError, match="already holds"):
        prepare(read_index(book), folder)
    write_index(tmp_path, [("missing.npz", "BOOK")])
    assert main(["prepare", "amass", str(tmp_path), "-o", str(folder), "--replace"]) == 1
    assert contents(folder) == before
    assert main(["prepare", "amass", str(book), "-o", str(folder), "--replace"]) == 0
    assert contents(folder)[0] == ("BOOK",)
    assert (folder / "motion.npy").stat().st_mode == mode
    assert sorted(path.name for path in folder.iterdir()) == ["corpus.json", "motion.npy"]


def test_a_replacement_that_is_cut_off_at_any_step_leaves_a_whole_corpus(tmp_path, monkeypatch, two_indexes):
    hello, book = two_indexes
    folder, snapshots = tmp_path / "corpus", []
    prepare(read_index(hello), folder)
    old = contents(folder)

    def after_a_snapshot(move):
        """A snapshot is what the folder would hold if the process were killed at that moment."""

        def moved(source, target):
            snapshots.append(shutil.copytree(folder, tmp_path / f"snapshot{len(snapshots)}"))
            return move(source, target)

        return moved

    with monkeypatch.context() as patch:
        for name in ("rename", "replace"):
            patch.setattr(Path, name, after_a_snapshot(getattr(Path, name)))
        prepare(read_index(book), folder, Options(replace=True))
    new = contents(folder)
    assert {contents(snapshot) for snapshot in snapshots} == {old, new}
    for snapshot in snapshots:
        prepare(read_index(hello), snapshot, Options(replace=True))
        assert contents(snapshot) == old


@pytest.mark.parametrize(("users_policy", "policy"), [(None, "PASSIVE"), ("ACTIVE", "ACTIVE")])
def test_openmp_is_told_not_to_spin_before_pytorch_loads(tmp_path, users_policy, policy):
    """A stand-in for PyTorch prints what the real one would read as it loads."""
    (tmp_path / "torch.py").write_text("import os; print(os.environ['OMP_WAIT_POLICY'], flush=True); os._exit(0)")
    environment = {name: value for name, value in os.environ.items() if name != "OMP_WAIT_POLICY"}
    environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path), *sys.path])
    if users_policy:
        environment["OMP_WAIT_POLICY"] = users_policy
    for arguments in (
        ["-m", "glos_core", "prepare", "pose", ".", "-o", "corpus"],
        ["-m", "glos_core", "teach", ".", "-o", "model"],
        ["-c", "import glos_training.kinematics"],
    ):
        result = subprocess.run([sys.executable, *arguments], env=environment, cwd=tmp_path, capture_output=True)
        assert result.stdout.decode().strip() == policy, result.stderr
