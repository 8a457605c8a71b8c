"""What GLOS 0.1.0 stored opens whole. released/README.md says how the files were made.

These tests use only the public API, the command line and the operators, so that they outlast any change inside.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from glos_core import Generator
from glos_core.cli.main import main

RELEASED = Path(__file__).with_name("released")
BLENDERS = os.environ.get("GLOS_TEST_BLENDERS", sys.executable).split(os.pathsep)
SCRIPT = Path(__file__).with_name("released_scenarios.py")
SCENARIOS = [line[4:].partition("(")[0] for line in SCRIPT.read_text().splitlines() if line.startswith("def check_")]


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("model", "spans"),
    [("model", [(14, 22), (26, 34), (54, 62), (68, 76)]), ("paper-model", [(16, 24), (24, 32), (64, 76), (76, 88)])],
)
def test_a_model_gives_the_same_motion(model, spans):
    generator = Generator(RELEASED / model, "cpu")
    motion = generator.generate("HALLO MUTTER\n\nDANKE BUCH", glosses=True, face=False, seed=1, fps=25)
    assert [(sign.start, sign.end) for sign in motion.signs] == spans
    np.testing.assert_allclose(motion.rotations, np.load(RELEASED / "rotations.npz")[model], atol=2e-3)


def test_a_glosser_gives_the_same_glosses():
    motion = Generator(RELEASED / "model", "cpu").generate("Hallo, Mutter. Zwölf Vater.")
    assert [sign.gloss for sign in motion.signs] == ["HALLO", "MUTTER", "DANKE", "VATER"]


def test_a_corpus_trains_with_the_same_signs_text_and_frames(tmp_path, text_encoder):
    """The released model learnt from this corpus, so it holds what the release read there."""
    briefly = [f"--set={stage}.updates=1" for stage in ("codec", "denoiser", "glosser")]
    briefly += [f"--set={stage}.validations=1" for stage in ("codec", "denoiser")]
    options = ["-o", str(tmp_path), "--preset=tiny", f"--text-encoder={text_encoder}", *briefly]
    assert main(["train", str(RELEASED / "corpus"), *options]) == 0
    trained, released = read_json(tmp_path / "model.json"), read_json(RELEASED / "model" / "model.json")
    for key in ("fps", "spoken_language", "signed_language", "face_channels", "rest"):
        assert trained[key] == released[key]
    steps = {variant["gloss"]: variant["steps"] for variant in trained["vocabulary"]}
    assert steps == {"": 1, "HALLO": 4, "MUTTER": 4, "DANKE": 4, "VATER": 5, "BUCH": 4}
    assert read_json(tmp_path / "glosser" / "glosser.json")["words"] == ["bücher", "hallo", "mutter", "vater", "zwölf"]
    weights, released_weights = (load_file(folder / "weights.safetensors") for folder in (tmp_path, RELEASED / "model"))
    for statistic in ("codec.mean", "codec.lowest", "codec.highest"):
        np.testing.assert_allclose(weights[statistic], released_weights[statistic], atol=2e-3)


def test_a_timeline_is_signed_again_with_all_that_it_says(tmp_path):
    outputs = ["-o", str(tmp_path / "again.npz"), "--timeline", str(tmp_path / "again.json")]
    assert main(["generate", "--input", str(RELEASED / "timeline.json"), *outputs]) == 0
    keys = ("gloss", "words", "substituted", "marks", "variant", "length", "pause", "ends_sentence")
    again, released = (
        [{key: sign[key] for key in keys} for sign in read_json(path)["signs"]]
        for path in (tmp_path / "again.json", RELEASED / "timeline.json")
    )
    assert [sign["gloss"] for sign in again] == ["YOU", "NEED", "CAR", "ME", "NOT", "fs-ANA"]
    assert again == released


@pytest.fixture(scope="module", params=BLENDERS, ids=lambda path: Path(path).parent.parent.name)
def outcomes(request, tmp_path_factory, extension):
    folder = tmp_path_factory.mktemp("released")
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(folder / "profile"), "PATH": os.defpath}
    command = [request.param, SCRIPT, extension]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)
    assert (folder / "outcomes.json").exists(), result.stdout + result.stderr
    return read_json(folder / "outcomes.json")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_in_blender(outcomes, scenario):
    assert outcomes[scenario] == "passed", outcomes[scenario]
