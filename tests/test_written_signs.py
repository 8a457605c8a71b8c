"""Written signs in a corpus and in a model, and the recordings that they guide."""

import numpy as np
import pytest
from conftest import as_learnt, film, glos, write_index, write_pose

from glos_core import Generator
from glos_core.motion.skeleton import signer_skeleton
from glos_core.notation.parser import parse_forms
from glos_core.notation.player import play
from glos_training.corpus.store import Corpus
from glos_training.landmarks.front_view import places

# Made up. The first goes straight at the camera, and the last is not the sign that is filmed under its gloss.
SIGNS = """
PUSH: open-8, fingers up, palm out, at spelling, in 5 > 8, out 22, down 8
LIFT: both s, fingers out, palm up, at space, down 5 > up 20
DIP: v, fingers up, palm in, at before-face > down 25
"""
FILMED = {"PUSH": "PUSH", "LIFT": "LIFT", "DIP": "PUSH"}
POINTS = ["right_wrist", "right_thumb_tip", "right_middle_tip"]


def depth_and_closure(motion):
    wrist, thumb, middle = places(motion, signer_skeleton(), POINTS).transpose(1, 0, 2)
    return wrist[-1, 2] - wrist[0, 2], np.linalg.norm(thumb - middle, axis=1)[-1]


@pytest.fixture(scope="module")
def corpus_path(tmp_path_factory):
    folder, forms = tmp_path_factory.mktemp("written"), {form.gloss: form for form in parse_forms(SIGNS)}
    (folder / "made-up.signs").write_text(SIGNS)
    for gloss, shown in FILMED.items():
        points = film(play(forms[shown], 50), signer_skeleton())
        points[..., 2] = 0  # the tracker has lost all depth
        write_pose(folder / f"{gloss}.pose", points)
    write_index(folder, [(f"{gloss}.pose", gloss) for gloss in FILMED])
    result = glos("prepare", "pose", folder, "--written", folder / "made-up.signs", "-o", folder / "corpus")
    assert "Of their 3 takes, 2 were guided" in result.stdout, result.stderr
    return folder / "corpus"


@pytest.fixture(scope="module")
def encoded_model(tmp_path_factory, corpus_path):
    folder = tmp_path_factory.mktemp("encoded")
    result = glos("train", corpus_path, "-o", folder, "--preset", "tiny", "--set", "model.condition=encoded")
    assert result.returncode == 0, result.stderr
    return folder


def test_a_description_gives_a_flat_take_its_depth_and_its_closure(corpus_path):
    clips = {(clip.glosses[0], clip.origin): clip.motion for clip in Corpus.load(corpus_path).clips}
    assert set(clips) == {("PUSH", "guided"), ("LIFT", "guided"), ("DIP", "recorded")} | {
        (g, "written") for g in FILMED
    }
    described_depth, described_gap = depth_and_closure(clips["PUSH", "written"])
    depth, gap = depth_and_closure(clips["PUSH", "guided"])
    assert described_depth > 0.18
    assert depth == pytest.approx(described_depth, abs=0.04)
    assert gap == pytest.approx(described_gap, abs=0.002)
    assert abs(depth_and_closure(clips["DIP", "recorded"])[0]) < depth / 2  # the same take, unguided


def test_a_take_that_disagrees_is_not_the_default_and_the_timeline_says_what_is_written(encoded_model):
    timeline = Generator(encoded_model).generate("PUSH DIP DIP#2", glosses=True).timeline()
    assert [sign["source"] for sign in timeline["signs"]] == ["recorded", "written", "recorded"]


def test_a_model_takes_another_corpus_without_training(tmp_path, corpus_path, encoded_model):
    (tmp_path / "a.signs").write_text(SIGNS.replace("PUSH", "SHOVE"))
    assert glos("prepare", "written", tmp_path / "a.signs", "-o", tmp_path / "corpus").returncode == 0
    no_updates = [part for stage in ("codec", "denoiser") for part in ("--set", f"{stage}.updates=0")]
    options = ["--preset", "tiny", "--set", "model.condition=encoded", "--start-from", encoded_model, *no_updates]
    result = glos("train", tmp_path / "corpus", "-o", tmp_path / "model", *options)
    assert result.returncode == 0, result.stderr
    renamed = as_learnt(Generator(tmp_path / "model"), ["SHOVE"])
    before = as_learnt(Generator(encoded_model), ["PUSH#2"])
    apart = places(renamed, signer_skeleton(), POINTS) - places(before, signer_skeleton(), POINTS)
    assert np.linalg.norm(apart, axis=-1).mean() < 0.01


def test_a_written_sign_is_taught_and_no_other_changes(tmp_path, generator):
    (tmp_path / "a.signs").write_text(SIGNS.replace("PUSH", "ZORP").split("LIFT")[0])
    result = glos("teach", tmp_path / "a.signs", "-o", tmp_path / "model")
    assert result.returncode == 0, result.stderr
    taught = Generator(tmp_path / "model")
    motion = taught.generate("ZORP", glosses=True)
    depth, gap = depth_and_closure(motion.cut(motion.signs[0].start, motion.signs[0].end))
    assert (depth > 0.15, gap < 0.025, motion.signs[0].source) == (True, True, "written")
    assert np.array_equal(*(model.generate("Where is the book?").rotations for model in (generator, taught)))
