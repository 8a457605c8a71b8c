"""Folders in the datasets' own layouts, written from our motion."""

import gzip
import json
import os
import pickle
from dataclasses import replace
from itertools import combinations_with_replacement

import av
import numpy as np
import pytest
import smplx
import torch
from conftest import SHARED, WORDS, film, glos, write_index, write_pose
from hypothesis import given
from hypothesis import strategies as st
from smplx.joint_names import JOINT_NAMES
from smplx.vertex_ids import vertex_ids

from glos_core import GlosError, Motion, save
from glos_core.cli.main import main
from glos_core.motion.skeleton import JOINTS, PARENTS, signer_skeleton
from glos_core.retargeting.retarget import left_handed
from glos_training.corpus.store import Corpus
from glos_training.evaluation.distances import POINTS, dtw_jpe
from glos_training.importers.datasets import read_phoenix
from glos_training.importers.entry import Entry, Unusable
from glos_training.importers.pickles import read_pickle
from glos_training.importers.smplx_model import read_smplx_model
from glos_training.importers.video import upright_pictures
from glos_training.landmarks.front_view import places
from glos_training.reading.alignment import best_spans

MEAN_HANDS = np.random.default_rng(0).normal(0, 0.3, (2, 45)).astype("f4")
KEYS = ("root_pose", "body_pose", "lhand_pose", "rhand_pose", "jaw_pose", "shape", "expr")
needs_phoenix = pytest.mark.skipif(not (SHARED / "phoenix-2014t").is_dir(), reason="needs PHOENIX-2014T's annotations")


@pytest.fixture(scope="module")
def smplx_file(tmp_path_factory):
    """A made-up body in the licensed file's layout: a vertex on each joint and fingertip, 10% taller than ours."""
    skeleton, count = signer_skeleton(), 10475
    vertices, weights = np.zeros((count, 3), "f4"), np.zeros((count, 55), "f4")
    vertices[100:155], weights[:, 15] = 1.1 * skeleton.joints, 1
    for name, (joint, place) in skeleton.markers.items():
        if name.endswith("_tip"):
            vertex = vertex_ids["smplx"][name[0] + name.split("_")[1]]
            vertices[vertex], weights[vertex] = 1.1 * place, np.eye(55)[JOINTS.index(joint)]
    path = tmp_path_factory.mktemp("models") / "SMPLX_NEUTRAL.npz"
    np.savez(
        path,
        v_template=vertices,
        weights=weights,
        J_regressor=np.eye(55, count, 100, "f4"),
        kintree_table=np.array([PARENTS, range(55)]),
        shapedirs=np.zeros((count, 3, 20), "f4"),
        posedirs=np.zeros((count, 3, 486), "f4"),
        f=np.zeros((1, 3), int),
        lmk_faces_idx=np.zeros(51, int),
        lmk_bary_coords=np.full((51, 3), 1 / 3),
        hands_componentsl=np.eye(45),
        hands_componentsr=np.eye(45),
        hands_meanl=MEAN_HANDS[0],
        hands_meanr=MEAN_HANDS[1],
        joint2num=np.array({"Pelvis": 0}, object),
    )
    return path


def fits(motion):
    """Each frame's SOKE values, seen by an upside-down camera, with hands as offsets from the relaxed ones."""
    poses, frames = motion.rotations.reshape(len(motion), -1), len(motion)
    left, right = poses[:, 75:120] - MEAN_HANDS[0], poses[:, 120:] - MEAN_HANDS[1]
    expression = np.linspace(-2, 2, frames)[:, None].repeat(10, 1)
    values = [
        np.tile([np.pi, 0, 0], (frames, 1)),
        poses[:, 3:66],
        left,
        right,
        poses[:, 66:69],
        np.ones((frames, 10)),
        expression,
    ]
    return {f"smplx_{key}": part.astype("f4") for key, part in zip(KEYS, values, strict=True)}


def write_frames(folder, motion, pattern, first, missing=()):
    folder.mkdir(parents=True)
    values = fits(motion)
    for frame in set(range(len(motion))) - set(missing):
        (folder / pattern.format(first + frame)).write_bytes(
            pickle.dumps({key: part[frame] for key, part in values.items()})
        )


def glosses_of(motion):
    return " ".join(sign.gloss for sign in motion.signs)


def spans_of(signing):
    return [(sign.start, sign.end) for sign in signing.signs]


def signavatars_rows(motion):
    return np.hstack([*fits(motion).values(), np.ones((len(motion), 3), "f4")])


def prepared(capsys, folder, *arguments):
    assert main(["prepare", *map(str, arguments), "-o", str(folder / "corpus"), "--replace"]) == 0, (
        capsys.readouterr().err
    )
    return Corpus.load(folder / "corpus"), capsys.readouterr().out


def same_hands(clip, motion, atol=1e-5):
    return np.allclose(clip.motion.rotations[:, 1:23], motion.rotations[:, 1:23], atol=atol) and np.allclose(
        clip.motion.rotations[:, 25:], motion.rotations[:, 25:], atol=atol
    )


def test_phoenix_with_sokes_fits_is_aligned(tmp_path, capsys, sentences, smplx_file):
    (tmp_path / "annotations").mkdir()
    for split in ("train", "dev", "test"):
        rows = [
            "name|video|start|end|speaker|orth|translation",
            f"unfilmed-{split}|x|-1|-1|Signer01|neg-REGEN|kein regen",
        ]
        for name, (sentence_split, text, motion) in sentences.items():
            if sentence_split == split:
                rows.append(f"{name}|{name}/1/*.png|-1|-1|Signer01|{glosses_of(motion)}|{text}")
                write_frames(tmp_path / "Phoenix_2014T" / split / name, motion, "images{:04}.pkl", 1, missing=[7])
        (tmp_path / "annotations" / f"PHOENIX-2014-T.{split}.corpus.csv").write_text("\n".join(rows), encoding="utf-8")

    assert main(["prepare", "phoenix", str(tmp_path), "-o", str(tmp_path / "corpus")]) == 1
    assert "smpl-x.is.tue.mpg.de" in capsys.readouterr().err
    assert not (tmp_path / "corpus").exists()
    corpus, summary = prepared(capsys, tmp_path, "phoenix", tmp_path, "--smplx", smplx_file.parent)
    assert "60 clips, a vocabulary of 6 glosses; 0 mirrored, 3 skipped" in summary
    assert "unfilmed-dev: no motion" in summary
    assert (corpus.fps, corpus.spoken_language, corpus.signed_language) == (25, "de", "gsg")
    assert len(corpus.translations()) == 41
    errors = []
    for clip in corpus.clips:
        split, text, motion = sentences[clip.source]
        assert (clip.split, clip.text, clip.frames) == (split, text, len(motion))
        assert same_hands(clip, motion, atol=0.3)  # a frame is missing
        assert np.array_equal(clip.motion.face["Exp003"][[0, -1]], [-2, 2])
        errors += np.subtract(spans_of(clip), spans_of(motion)).ravel()[1:-1].tolist()
    assert np.median(np.abs(errors)) <= 3


def test_relaxed_and_flat_hands_agree_with_the_smplx_library(tmp_path, capsys, sentences, smplx_file):
    _, _, motion = next(iter(sentences.values()))
    write_frames(tmp_path / "a", motion, "a_{}_3D.pkl", 0)
    (tmp_path / "index.csv").write_text(f"path,glosses\na,{glosses_of(motion)}")
    values = {key.removeprefix("smplx_"): torch.tensor(part) for key, part in fits(motion).items()}
    for hands in ("relaxed", "flat"):
        corpus, _ = prepared(capsys, tmp_path, "soke", tmp_path, "--smplx", smplx_file, "--hands", hands)
        model = smplx.SMPLX(str(smplx_file), use_pca=False, flat_hand_mean=hands == "flat", batch_size=len(motion))
        theirs = model(
            body_pose=values["body_pose"], left_hand_pose=values["lhand_pose"], right_hand_pose=values["rhand_pose"]
        )
        wanted = theirs.joints[:, [JOINT_NAMES.index(name.removesuffix("_tip")) for name in POINTS]].detach()
        np.testing.assert_allclose(places(corpus.clips[0].motion, corpus.skeleton, POINTS), wanted, atol=1e-4)


def test_csl_daily_with_signavatars_clips_and_spoken2signs_spans(tmp_path, capsys, sentences, smplx_file):
    info, spans, chosen = [], [], list(sentences.items())[:4]
    for number, (_, (_, _, motion)) in enumerate(chosen):
        name, glosses = f"S00000{number}_P0000_T00", [f"词（{n}）" for n in range(len(motion.signs))]
        info.append({"name": name, "length": len(motion), "label_gloss": glosses, "label_char": list("你好！")})
        spans += [{"video_file": name, "label": "<blank>", "start": 0, "end": 1}]
        spans += [
            {"video_file": name, "label": gloss, "start": sign.start, "end": sign.end}
            for gloss, sign in zip(glosses, motion.signs, strict=True)
        ]
        rows = signavatars_rows(motion)
        rows[5, 66:111] = 9
        clip = {"smplx": rows, "left_valid": torch.arange(len(rows)) != 5, "right_valid": torch.ones(len(rows))}
        (tmp_path / f"{name}.pkl").write_bytes(pickle.dumps(clip))
    (tmp_path / "csl2020ct_v2.pkl").write_bytes(pickle.dumps({"info": info, "gloss_map": []}, protocol=2))
    (tmp_path / "csl_iso.train").write_bytes(pickle.dumps(spans))
    (tmp_path / "split_1.txt").write_text(
        "name|split\n" + "".join(f"S00000{n}_P0000_T00|train\n" for n in (0, 1, 2, 9))
    )
    corpus, summary = prepared(capsys, tmp_path, "csl-daily", tmp_path, "--smplx", smplx_file)
    assert "S000003_P0000_T00: split_1.txt gives it no split" in summary
    assert "S000009_P0000_T00: csl2020ct_v2.pkl lacks it" in summary
    assert (corpus.fps, corpus.clips[0].text, corpus.clips[0].glosses[0], corpus.unfilmed) == (
        30,
        "你好！",
        "词(0)",
        [],
    )
    for clip, (_, (_, _, motion)) in zip(corpus.clips, chosen[:3], strict=True):
        assert spans_of(clip) == spans_of(motion)
        assert same_hands(clip, motion, atol=0.3)


def test_signavatars_rows_lie_at_their_frames_of_the_video(tmp_path, capsys, sentences, smplx_file):
    _, _, motion = next(iter(sentences.values()))
    fitted_frames = np.setdiff1d(np.arange(len(motion)), [0, 1, 2, 3, 10, 11, 12, 20, 21])
    rows = signavatars_rows(motion)[fitted_frames]
    clips = {
        "gaps": torch.tensor(fitted_frames),
        "short": fitted_frames[1:],
        "unordered": fitted_frames[::-1],
        "vast": fitted_frames * 10**9,
        "sparse": fitted_frames * 3,
    }
    spans = " ".join(f"{start}-{end}" for start, end in spans_of(motion))
    for name, index in clips.items():
        (tmp_path / f"{name}.pkl").write_bytes(pickle.dumps({"smplx": rows, "total_valid_index": index}))
    index_rows = [f"{name}.pkl,{glosses_of(motion)},{spans}" for name in clips]
    (tmp_path / "index.csv").write_text("\n".join(["path,glosses,spans", *index_rows]))
    corpus, summary = prepared(capsys, tmp_path, "signavatars", tmp_path, "--smplx", smplx_file)
    (clip,) = corpus.clips
    assert (clip.frames, spans_of(clip)) == (len(motion), spans_of(motion))
    read, true = clip.motion.rotations[:, 12:22], motion.rotations[:, 12:22]
    np.testing.assert_allclose(read[fitted_frames], true[fitted_frames], atol=1e-5)
    np.testing.assert_allclose(read[0], true[4], atol=1e-5)
    np.testing.assert_allclose(read[11], (true[9] + true[13]) / 2, atol=1e-5)
    assert summary.count("its total_valid_index must") == 3
    assert "sparse.pkl: most of its frames are missing" in summary


@pytest.mark.parametrize("source_format", ["csl-daily", "soke"])
def test_csl_daily_as_soke_publishes_it(tmp_path, capsys, sentences, smplx_file, source_format):
    _, _, motion = next(iter(sentences.values()))
    for number, split in enumerate(("train", "val", "test")):
        name = f"S00000{number}_P0000_T00"
        record = {"name": name, "signer": 0, "gloss": "他 谁", "text": "他是 谁？", "sign": torch.zeros(1)}
        (tmp_path / f"csl_clean.{split}").write_bytes(gzip.compress(pickle.dumps([record])))
        timings = {"name": name, "segments": [["他", 0, 9], ["谁", 12, 20]]}
        (tmp_path / f"timings.{split}.jsonl").write_text(json.dumps(timings))
        write_frames(tmp_path / "poses" / name, motion, "{:06}.pkl", 0)
    corpus, _ = prepared(capsys, tmp_path, source_format, tmp_path, "--smplx", smplx_file)
    assert (corpus.fps, corpus.spoken_language, corpus.signed_language) == (30, "zh", "csl")
    assert [clip.split for clip in corpus.clips] == ["train", "dev", "test"]
    for clip in corpus.clips:
        assert (clip.glosses, clip.text, spans_of(clip)) == (("他", "谁"), "他是谁？", [(0, 9), (12, 20)])
        assert same_hands(clip, motion)


@pytest.mark.parametrize(("start", "end"), [("0", "2"), ("0.5", "2.25"), ("", "45"), ("125", "128.5"), ("1.5", "")])
def test_an_index_in_seconds_is_told_its_units(tmp_path, capsys, performances, start, end):
    save(performances["BOOK"], tmp_path / "book.npz")
    (tmp_path / "index.csv").write_text(f"path,glosses,start,end\nbook.npz,BOOK,{start},{end}")
    assert main(["prepare", "amass", str(tmp_path), "-o", str(tmp_path / "corpus")]) == 1
    assert "look like seconds: give them in milliseconds" in capsys.readouterr().err


def test_milliseconds_become_frames():
    assert Entry("a", "a", None, ("A",), start="400", end="1200").frame_range(25) == slice(10, 30)
    assert Entry("a", "a", None, ("A",), start="40").frame_range(25) == slice(1, None)


@pytest.mark.parametrize(
    ("column", "options", "code"),
    [
        ("", [], ""),
        ("A.S.L.", [], "ase"),
        ("German  Sign Language", [], "gsg"),
        ("SFS", [], "sfs"),
        ("ase", ["--signed-language", "DGS"], "gsg"),
    ],
)
def test_a_corpus_records_its_signed_language(tmp_path, capsys, performances, column, options, code):
    save(performances["BOOK"], tmp_path / "book.npz")
    (tmp_path / "index.csv").write_text(f"path,glosses,signed_language\nbook.npz,BOOK,{column}")
    corpus, summary = prepared(capsys, tmp_path, "amass", tmp_path, *options)
    assert corpus.signed_language == code
    assert (f"The signed language is {code}." if code else "give --signed-language") in summary


def test_smplx_takes_are_cut_and_mirrored_as_landmark_takes_are(tmp_path, capsys, performances, corpus):
    right = performances["THANK-YOU"]
    middle = len(right) // 2
    with_hold = np.insert(right.features(), [middle] * 30, right.features()[middle], axis=0)
    takes = {
        "right": right,
        "left": left_handed(right),
        "held": Motion.from_features(30, with_hold, list(right.face)),
        "fast": right.retimed(120),
    }
    for name, motion in takes.items():
        save(motion, tmp_path / f"{name}.npz")
    write_index(tmp_path, [*((f"{name}.npz", "THANK-YOU") for name in takes), ("right.npz", "B")])
    *clips, letter = prepared(capsys, tmp_path, "amass", tmp_path)[0].clips
    assert [clip.mirrored for clip in clips] == [False, True, False, False]
    filmed = corpus.clips[WORDS.index("THANK-YOU")]
    filmed_points, *points = (places(clip.motion, signer_skeleton(), POINTS) for clip in (filmed, *clips))
    wrist = POINTS.index("right_wrist")
    assert abs(clips[0].frames - filmed.frames) <= 2
    assert np.abs(points[0][[0, -1], wrist, :2] - filmed_points[[0, -1], wrist, :2]).max() < 0.04
    for clip, clip_points in zip(clips, points, strict=True):
        assert abs(clip.frames - clips[0].frames) <= 6
        assert dtw_jpe(clip_points, points[0])["all"] < 1.5
    assert letter.frames == 6
    assert np.ptp(letter.features(), axis=0).max() < 1e-6


def test_smplx_takes_keep_their_face_and_a_mirrored_one_swaps_its_sides(tmp_path, capsys, performances):
    right = performances["HELLO"]
    weights = {"browInnerUp": 0.8, "eyeSquintLeft": 0.5, "Exp002": -1.5, "cheekPuff": 0}
    face = {name: np.full(len(right), weight, "f4") for name, weight in weights.items()}
    save(replace(right, face=face), tmp_path / "right.npz")
    save(replace(left_handed(right), face=face), tmp_path / "left.npz")
    write_index(tmp_path, [("right.npz", "HELLO"), ("left.npz", "HELLO")])
    corpus, _ = prepared(capsys, tmp_path, "amass", tmp_path)
    assert "cheekPuff" not in corpus.face_channels
    for clip, squint in zip(corpus.clips, ("eyeSquintLeft", "eyeSquintRight"), strict=True):
        moving = {name: values.mean() for name, values in clip.motion.face.items() if values.any()}
        assert moving == pytest.approx({"browInnerUp": 0.8, squint: 0.5, "Exp002": -1.5}, abs=1e-5)


def write_tagged_video(path, picture, degrees, mirrored):
    """Store `picture` so that a player shows it upright by turning it `degrees` anticlockwise, then mirroring it."""
    stored = np.ascontiguousarray(np.rot90(picture[:, ::-1] if mirrored else picture, -degrees // 90))
    with av.open(str(path), "w") as video:
        stream = video.add_stream("mpeg4", 25, width=stored.shape[1], height=stored.shape[0])
        stream.set_display_rotation(degrees, hflip=mirrored)
        for _ in range(10):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(stored, "rgb24")))
        video.mux(stream.encode())


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_phone_video_is_read_as_a_player_shows_it(tmp_path, degrees, mirrored):
    picture = np.zeros((96, 64, 3), np.uint8)
    picture[:32, :32, 0] = picture[:32, 32:, 2] = 255
    write_tagged_video(tmp_path / "phone.mp4", picture, degrees, mirrored)
    with upright_pictures(Entry("a", "a", tmp_path / "phone.mp4", ("A",), start="80", end="280")) as (fps, pictures):
        read = np.array(list(pictures))
    assert (fps, read.shape) == (25, (5, *picture.shape))
    assert np.abs(read.astype(int) - picture).mean() < 5


def test_the_gzipped_annotations_and_timings(tmp_path):
    record = {"name": "train/a-1", "signer": "S", "gloss": "REGEN neg-HABEN", "text": "es regnet .", "num_frames": 9}
    (tmp_path / "phoenix14t.train").write_bytes(gzip.compress(pickle.dumps([record, record | {"name": "train/a-2"}])))
    lines = [{"name": "a-1", "segments": [["REGEN", 0, 4], ["neg-HABEN", 5, 9]]}, {"name": "a-2", "segments": None}]
    (tmp_path / "timings.train.jsonl").write_text("\n".join(map(json.dumps, lines)))
    timed, untimed = read_phoenix([tmp_path])
    assert (timed.name, timed.text, timed.glosses) == ("a-1", "es regnet", ("REGEN", "NEG-HABEN"))
    assert (timed.spans, untimed.spans) == (((0, 4), (5, 9)), ())


def test_a_pickle_cannot_run_anything(tmp_path):
    class Command:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    class InATensor:
        def __reduce__(self):
            return torch.storage._load_from_bytes, (pickle.dumps(Command(), 2),)

    for content in (Command(), np.array([Command()]), InATensor()):
        (tmp_path / "a.pkl").write_bytes(pickle.dumps(content))
        with pytest.raises(Unusable):
            read_pickle(tmp_path / "a.pkl")
    assert not (tmp_path / "ran").exists()


def test_amass_files_at_other_rates_and_their_faults(tmp_path, capsys, generator):
    motion = generator.generate("BOOK HOUSE", glosses=True, face=False)
    fast = motion.retimed(120)
    save(fast, tmp_path / "fast.npz")
    np.savez(tmp_path / "smplh.npz", poses=np.zeros((9, 156)), mocap_framerate=30)
    np.savez(tmp_path / "rateless.npz", poses=np.zeros((9, 165)))
    spans = " ".join(f"{sign.start}-{sign.end}" for sign in fast.signs)
    clean = (
        f"path,glosses,spans\nfast.npz,BOOK HOUSE,{spans}\nsmplh.npz,A B,\nrateless.npz,A B,\nfast.npz,A B,0-9 9-9999\n"
    )
    (tmp_path / "index.csv").write_text(clean)
    corpus, summary = prepared(capsys, tmp_path, "amass", tmp_path)
    assert all(reason in summary for reason in ("156 values", "mocap_frame_rate", "spans end after"))
    assert same_hands(corpus.clips[0], motion, atol=0.05)
    assert spans_of(corpus.clips[0]) == spans_of(motion)

    frames = (tmp_path / "corpus" / "motion.npy").read_bytes()
    saved = "\ufeff" + clean.replace("path,glosses,spans", "Path,GLOSSES,Spans").replace(",", ";").replace(
        "\n", "\r\n;;\r\n"
    )
    (tmp_path / "index.csv").write_text(saved, encoding="utf-8", newline="")
    assert prepared(capsys, tmp_path, "amass", tmp_path)[0].clips == corpus.clips
    assert (tmp_path / "corpus" / "motion.npy").read_bytes() == frames


def test_a_clip_cannot_stand_in_two_splits(tmp_path):
    (tmp_path / "index.csv").write_text("path,glosses,split\na.npz,A,train\n./a.npz,A,Test\n")
    assert "both the train and the test split" in glos("prepare", "amass", tmp_path, "-o", tmp_path / "corpus").stderr


def test_a_pose_sentence_is_fitted_frame_for_frame(tmp_path, capsys, sentences):
    _, text, motion = next(iter(sentences.values()))
    write_pose(tmp_path / "a.pose", film(motion, signer_skeleton()), fps=25)
    (tmp_path / "index.csv").write_text(f"path,words,glosses\na.pose,{text},{glosses_of(motion)}", encoding="utf-8")
    (clip,) = prepared(capsys, tmp_path, "pose", tmp_path, "--fps", 25)[0].clips
    fitted, true = (places(signing, signer_skeleton(), POINTS) for signing in (clip.motion, motion))
    assert (clip.sentence, clip.text, clip.frames) == (True, text, len(motion))
    assert np.median(np.linalg.norm(fitted - true, axis=-1)[:, 21:42]) < 0.08
    in_picture = np.isfinite(film(motion, signer_skeleton())[:, -42:, 0])  # no fit can place a hand below it
    assert np.linalg.norm((fitted - true)[:, :42, :2], axis=-1)[in_picture].mean() < 0.015


@given(st.integers(3, 9), st.integers(0, 99))
def test_viterbi_equals_trying_every_alignment(frames, seed):
    scores = np.random.default_rng(seed).normal(size=(frames, 3))

    def total(a, b, c, d):
        return scores[:, 2].sum() + (scores[a:b, 0] - scores[a:b, 2]).sum() + (scores[c:d, 1] - scores[c:d, 2]).sum()

    ways = [
        borders
        for borders in combinations_with_replacement(range(frames + 1), 4)
        if min(np.diff(borders)[::2]) >= min(3, frames // 2)
    ]
    assert np.ravel(best_spans(scores[:, :2], scores[:, 2])).tolist() == list(
        max(ways, key=lambda borders: total(*borders))
    )


@needs_phoenix
def test_the_real_phoenix_annotations():
    entries = read_phoenix([SHARED / "phoenix-2014t"])
    assert [sum(entry.split == split for entry in entries) for split in ("train", "dev", "test")] == [7096, 519, 642]
    assert sum(bool(entry.spans) for entry in entries) == 5918 + 421 + 215
    assert not any(entry.fault for entry in entries)


@needs_phoenix
def test_a_real_video_is_tracked_and_fitted(tmp_path):
    video = SHARED / "phoenix-2014t" / "videos" / "01April_2010_Thursday_heute-6694.mp4"
    (tmp_path / "broken.mp4").write_text("not a video")
    (tmp_path / "index.csv").write_text(f"path,glosses,spans\n{video},LIEB ABEND,0-20 20-50\nbroken.mp4,A,\n")
    result = glos("prepare", "video", tmp_path, "-o", tmp_path / "corpus", "--fps", 25)
    assert "broken.mp4: it is not a video" in result.stdout, result.stderr
    (clip,) = Corpus.load(tmp_path / "corpus").clips
    wrist = places(clip.motion, signer_skeleton(), ["right_wrist"])[:, 0]
    assert clip.frames == 53
    assert np.ptp(wrist[:, 1]) > 0.15


def test_a_video_with_nobody_in_it_is_skipped_and_tracking_writes_only_in_our_cache(tmp_path):
    write_tagged_video(tmp_path / "a.mp4", np.zeros((96, 64, 3), np.uint8), 90, mirrored=False)
    home, temporary = tmp_path / "home", tmp_path / "temporary"
    home.mkdir()
    temporary.mkdir()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MPL", "TORCH"))}
    environment |= {"HOME": str(home), "USERPROFILE": str(home), "TMPDIR": str(temporary)}
    result = glos("teach", tmp_path / "a.mp4", "-o", tmp_path / "model", env=environment)
    assert "a.mp4: no hand is seen" in result.stderr
    assert [path.relative_to(home).as_posix() for path in home.glob("*/*")] == [".cache/glos"]
    assert not list(temporary.iterdir())


def test_a_wrong_smplx_file_says_where_to_get_one(tmp_path):
    np.savez(tmp_path / "motion.npz", poses=np.zeros(3))
    for path in (tmp_path / "motion.npz", tmp_path / "none.pkl", tmp_path):
        with pytest.raises(GlosError, match=r"smpl-x\.is\.tue\.mpg\.de"):
            read_smplx_model(path)
