import json
import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from conftest import WORDS, glos
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

from glos_core import Generator
from glos_core.cli.main import main
from glos_core.networks.runtime import load_unverified_networks
from glos_training.evaluation.distances import least_path
from glos_training.evaluation.fluency import wrist_dynamics
from glos_training.onnx_export import export_graphs
from glos_training.text_scores import bleu, rouge, word_errors


@given(st.integers(1, 6), st.integers(1, 6), st.integers(0, 99))
def test_the_least_path_equals_plain_recursion(rows, columns, seed):
    costs = np.random.default_rng(seed).random((rows, columns))

    @cache
    def plain(row, column):
        if row < 0 or column < 0:
            return 0 if row == column else np.inf
        return costs[row, column] + min(plain(row - 1, column), plain(row, column - 1), plain(row - 1, column - 1))

    assert least_path(costs) == pytest.approx(plain(rows - 1, columns - 1))


@pytest.mark.parametrize(
    ("read", "meant", "errors"), [("kitten", "sitting", 3), ("", "abc", 3), ("abcd", "bc", 2), ("ab", "ab", 0)]
)
def test_word_errors(read, meant, errors):
    assert word_errors(read, meant) == errors


def test_bleu_and_rouge_by_hand():
    assert bleu(["abcde"], ["abcdx"]) == pytest.approx(100 * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)
    precision, recall = 2 / 3, 2 / 4
    assert rouge(["axc", ""], ["abcd", "a"]) == pytest.approx(
        50 * 2.44 * precision * recall / (recall + 1.44 * precision)
    )


def test_sentences_are_back_translated(tmp_path, german_model, sentence_corpus):
    def rows(*options):
        arguments = ["evaluate", str(german_model), str(sentence_corpus.file.path.parent), "-o", str(tmp_path)]
        assert main([*arguments, *options]) == 0
        return json.loads((tmp_path / "report.json").read_text())["rows"]

    usual = rows()
    assert list(usual) == ["text to gloss", "real motion", "codec", "mean pose", "model"]
    assert usual["model"]["wer"] < 0.2 < 0.7 < usual["mean pose"]["wer"]
    assert usual["model"]["bleu4"] > 30 > usual["mean pose"]["bleu4"]
    assert usual["model"]["rouge"] > usual["mean pose"]["rouge"] + 20
    stretched = rows("--lengths", "test", "--length-offset", "8")
    assert stretched["model"]["dtw_jpe_all_cm"] > 1.2 * usual["model"]["dtw_jpe_all_cm"]
    assert rows("--glosses", "predicted", "--split", "train")["model"]["wer"] < 0.5


@pytest.mark.parametrize("fps", [24, 60])
def test_dynamics_of_a_circle(fps):
    angle = 2 * np.arange(6 * fps) / fps
    np.testing.assert_allclose(wrist_dynamics(np.c_[np.cos(angle), np.sin(angle)], fps)[3 * fps], [2, 4, 8], rtol=0.03)


def test_evaluate_tells_the_model_from_the_mean_pose(tmp_path, tiny_model, corpus_folder, pose_folder):
    folders = ["--signers", pose_folder, "--landmarks", pose_folder, "--sentences", pose_folder]
    result = glos("evaluate", tiny_model, corpus_folder, "-o", tmp_path, "--epochs", 120, *folders)
    assert result.returncode == 0, result.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["format"], report["version"]) == ("glos-evaluation", 2)
    rows = report["rows"]
    baselines = ["source landmarks", "real motion", "codec", "look up and stitch", "mean pose"]
    assert list(rows) == [*baselines, "networks alone", "model"]
    assert rows["model"]["pace"] > 1.1 * rows["networks alone"]["pace"]
    assert rows["real motion"]["dtw_jpe_all_cm"] == pytest.approx(0, abs=1e-6)
    assert rows["model"]["dtw_jpe_all_cm"] < rows["mean pose"]["dtw_jpe_all_cm"] / 3
    assert rows["model"]["top1"] > 0.6 > rows["mean pose"]["top1"]
    assert rows["model"]["wer"] < rows["mean pose"]["wer"] - 0.2
    assert rows["model"]["travel_cm"] == pytest.approx(rows["real motion"]["travel_cm"], rel=0.25)
    assert rows["mean pose"]["travel_cm"] == 0
    assert "look up and stitch" in (tmp_path / "report.html").read_text()


def test_choose_prefers_the_take_that_other_signers_agree_with(tmp_path, tiny_model, pose_folder):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    info, hello = Generator(model).info, 1 + WORDS.index("HELLO")
    info.vocabulary.variants[hello] = replace(info.vocabulary.variants[hello], gloss="BOOK")  # a wrong first take
    info.save(model)
    weights = model / "weights.safetensors"
    tensors = load_file(weights)
    save_file(tensors | {"condition.text": tensors["condition.text"][[0, 4, 2, 3, 5, 6, 7, 8]]}, weights)
    export_graphs(model, load_unverified_networks(model, Generator(model).info))
    (tmp_path / "prefer.csv").write_text(f"gloss,take\nDAD,{pose_folder.name}/FATHER.pose\nNAME,spell\n")
    result = glos("choose", model, "--signers", pose_folder, "--epochs", 120, "--prefer", tmp_path / "prefer.csv")
    assert result.returncode == 0, result.stderr
    signs = Generator(model).info.vocabulary.by_gloss
    assert signs["BOOK"] == [1 + WORDS.index("BOOK"), 1 + WORDS.index("HELLO")]
    assert signs["DAD"] == signs["FATHER"]
    assert "NAME" not in signs
    assert glos("choose", model, "--signers", pose_folder, "--epochs", 120).returncode == 0
    assert Generator(model).info.vocabulary.by_gloss == signs
