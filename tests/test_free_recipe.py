"""The free model's recipe, as the manual gives it: what it learns, and that it opens no other data."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, write_index

from glos_core import Generator, save
from glos_core.motion.motion import sample
from glos_core.motion.skeleton import JOINT, signer_skeleton
from glos_core.notation.geometry import eased
from glos_core.notation.manner import Overshoot, easing_terms, manner
from glos_core.notation.parser import parse_forms
from glos_core.notation.player import play
from glos_training.kinematics import HAND_POINTS
from glos_training.landmarks.front_view import places
from glos_training.manner.fingers import measure_postures, posed_hands, with_postures
from glos_training.manner.strokes import PROGRESS, find_strokes, learn_easing, learn_overshoot
from glos_training.manner.takes import FPS

MANUAL = (ROOT / "docs/training.md").read_text("utf-8")
RECIPE = re.search(r"## The free model's recipe.*?```sh\n(.*?)```", MANUAL, re.DOTALL)[1].splitlines()
SMALL = "--preset tiny --set codec.updates=2 --set denoiser.updates=2"
# All the data that the recipe may read, from its working folder. The last two are our own lists of top-level domains
# and of HTML's tags, which the code that starts Blender loads with its imports.
ALLOWED = re.compile(
    r"asl-mocap/.*|handshapes\.json|recipes/free\.toml|glos_core/data/"
    r"(forms/asl/.*\.signs|notation/.*|skeleton\.json|signer\.npz|languages/(ase/language|default)\.toml"
    r"|domains\.txt|markup-tags\.txt)"
)
# Every Python process that the recipe starts runs this first.
WATCHER = """
import os, sys
log = os.open(os.environ["OPENED"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
def watch(event, arguments):
    if event == "open" and not isinstance(arguments[0], int) and not arguments[2] & os.O_CREAT:
        os.write(log, os.fsencode(os.path.abspath(arguments[0])) + b"\\n")
    elif event in ("socket.connect", "socket.getaddrinfo"):
        os.write(log, b"a connection\\n")
sys.addaudithook(watch)
"""
LEAN = 0.2  # radians by which the made-up performer's trunk turns, for each metre that the right hand goes across


def played(text):
    return play(parse_forms(f"MADE-UP: {text}")[0], FPS)


def write_posed_hands(path, names):
    hands = {name: places(played(f"{name}, fingers up, palm out"), signer_skeleton(), HAND_POINTS) for name in names}
    path.write_text(json.dumps({"joints": {f"letters/{name}": hand[0, 21:].tolist() for name, hand in hands.items()}}))


def write_mocap(folder):
    folder.mkdir()
    strokes = ["side 20", "across 20", "up 20", "palm in"]
    for number, stroke in enumerate(strokes):
        motion = played(f"5, fingers up, palm out, at space > {stroke}")
        rotations = sample(motion.rotations, np.arange(-30, len(motion) + 30).clip(0, len(motion) - 1))
        motion = replace(motion, rotations=rotations, signs=())
        rotations[:, JOINT["spine1"], 1] = LEAN * places(motion, signer_skeleton(), ["right_middle1"])[:, 0, 0]
        save(motion, folder / f"{number}.npz")
    write_index(folder, [(f"{number}.npz", "MADE-UP") for number in range(len(strokes))])


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    """A folder in which the recipe has run. It has no weights or graphs, which libraries could open unseen."""
    folder = tmp_path_factory.mktemp("recipe").resolve()
    shutil.copytree(ROOT / "glos_core", folder / "glos_core", ignore=shutil.ignore_patterns("*.safetensors", "*.onnx"))
    shutil.copytree(ROOT / "training", folder / "glos_training")
    shutil.copytree(ROOT / "recipes", folder / "recipes")
    for path in (folder / "glos_core/data/forms/asl").iterdir():
        path.write_text(re.search(r"^[A-Z0-9].*\n( .*\n)*", path.read_text("utf-8"), re.MULTILINE)[0], "utf-8")
    write_mocap(folder / "asl-mocap")
    write_posed_hands(folder / "handshapes.json", "b")
    (folder / "sitecustomize.py").write_text(WATCHER)
    (folder / "temp").mkdir()
    settings = {"PYTHONPATH": folder, "OPENED": folder / "opened.txt", "TMPDIR": folder / "temp"}
    for command in RECIPE:
        words = shlex.split(f"{command} {SMALL}" if command.startswith("glos train") else command)
        program = [sys.executable, *(["-m", "glos_core"] if words[0] == "glos" else [])]
        environment = os.environ | {name: str(value) for name, value in settings.items()}
        result = subprocess.run([*program, *words[1:]], cwd=folder, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
    return folder


def test_the_recipe_opens_no_other_data(workshop):
    opened = set(map(Path, (workshop / "opened.txt").read_text("utf-8").splitlines()))
    assert Path("a connection") not in opened
    system = [sys.prefix, sys.base_prefix, "/proc", "/sys", "/dev", "/etc", "/usr/lib", "/usr/share/zoneinfo"]
    products = [workshop / name for name in ("temp", "corpus", "model")]
    data = {
        Path(os.path.relpath(path, workshop)).as_posix()
        for path in opened
        if (path.is_file() or path.is_relative_to(workshop / "glos_core/data"))  # a checkout may have what this lacks
        and path.suffix not in (".py", ".pyc")
        and not any(map(path.is_relative_to, system + products))
    }
    assert {"asl-mocap/0.npz", "handshapes.json", "glos_core/data/forms/asl/c.signs"} <= data
    assert [name for name in data if not ALLOWED.fullmatch(name)] == []


def test_the_bundled_free_model_is_of_the_recipes_making(workshop):
    made, bundled = Generator(workshop / "model").info, Generator("free").info
    assert (made.terms, made.language, made.face_channels) == (bundled.terms, bundled.language, bundled.face_channels)
    assert {variant.origin for variant in bundled.vocabulary.variants[1:]} == {"written"}


def test_the_recipe_learns_the_performers_manner(workshop):
    learnt = json.loads((workshop / "glos_core/data/notation/manner.json").read_bytes())
    assert learnt["travel"]["share"] == pytest.approx(manner().travel.share, abs=0.006)
    assert learnt["riding"] == pytest.approx(1, abs=0.4)
    assert learnt["body"][3][1] == pytest.approx(LEAN, abs=0.08)  # from the right hand's x to the trunk's turn


def strokes_along(shares):
    return list(find_strokes(np.outer(shares, [0.2, 0.1, 0]), np.ones(len(shares), bool), 0.06))


@pytest.mark.parametrize("skew", [0.6, 2])
def test_the_learnt_easing_follows_a_lopsided_stroke_better_than_minimum_jerk(skew):
    (stroke,) = strokes_along(eased((np.arange(-FPS, 2 * FPS) / FPS).clip(0, 1) ** skew))
    plain_error = eased(PROGRESS) - stroke.during
    learnt_error = plain_error + easing_terms(PROGRESS) @ learn_easing([stroke])
    assert np.abs(learnt_error).max() < np.abs(plain_error).max() / 3


@pytest.mark.parametrize("share", [0.02, 0.06])
def test_a_strokes_overshoot_is_found(share):
    seconds = np.arange(-FPS, FPS) / FPS
    strokes = strokes_along(eased(1 + 2 * seconds) + Overshoot(share, 0.15).shares(seconds, 0.5))
    assert learn_overshoot(strokes).share == pytest.approx(share, rel=0.25)


def test_finger_postures_are_measured_and_written_into_the_table(tmp_path):
    write_posed_hands(tmp_path / "hands.json", ["b", "5", "4", "open-b", "flat-hand", "x"])
    postures = measure_postures(posed_hands(tmp_path / "hands.json"))
    assert list(postures) == ["straight"]  # the others are too rare
    assert postures["straight"] == pytest.approx([14, -5, -2], abs=3)
    assert with_postures("lax, 1\nstraight, 0\n", {"straight": np.array([9.6, 1, 2])}).split() == [
        *("lax,", "1", "straight,", "10,", "1,", "2")
    ]
