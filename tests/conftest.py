import csv
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from pose_format import Pose
from pose_format.numpy import NumPyPoseBody
from pose_format.pose_header import PoseHeader, PoseHeaderComponent, PoseHeaderDimensions

from glos_core import Generator, Sign, save
from glos_core.export.pose import HAND_NAMES as HAND_POINTS
from glos_core.motion.spec import SignSpec
from glos_core.pipeline.plan import make_plan
from glos_training.importers.index import read_index
from glos_training.kinematics import HAND_POINTS as SKELETON_HANDS
from glos_training.landmarks.front_view import places
from glos_training.preparing.prepare import Options, prepare

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared" / "data"
WORDS = ["HELLO", "MOTHER", "FATHER", "BOOK", "NAME", "THANK-YOU", "HOUSE", "PLEASE"]
# Made-up DGS glosses and German words, for the same signs.
GERMAN = {"HALLO": "hallo", "MUTTER": "mutter", "VATER": "vater", "BUCH": "bücher", "NAME": "heißt", "DANKE": "zwölf"}
BODY = {
    f"{side}_{joint}".upper(): f"{side}_{joint}"
    for side in ("left", "right")
    for joint in ("shoulder", "elbow", "wrist", "eye", "ear")
}
BODY |= {"MOUTH_LEFT": "left_mouth", "MOUTH_RIGHT": "right_mouth"}


def glos(*arguments, **options):
    return subprocess.run(
        [sys.executable, "-m", "glos_core", *map(str, arguments)], capture_output=True, text=True, **options
    )


def as_learnt(generator, glosses):
    """One sentence as the networks make it: at the pace of their takes, and with no waiting weak hand."""
    return generator.perform([make_plan([[SignSpec.from_typed(gloss) for gloss in glosses]], generator.info)])[0]


def prepare_pose(folders, hints=None):
    entries = [entry for folder in folders for entry in read_index(folder)]
    return prepare(entries, Path(tempfile.mkdtemp(dir=os.environ["XDG_CACHE_HOME"])), Options(hints=hints or {}))


def film(motion, skeleton, mirrored=False):
    """Return what a tracker would see from the front: points (frames, points, 3) in pixels, NaN below the picture."""
    names = [*BODY.values(), *SKELETON_HANDS]
    if mirrored:
        names = [name.replace("left", "right") if "left" in name else name.replace("right", "left") for name in names]
    points = places(motion, skeleton, names) * [-500 if mirrored else 500, -500, -500 / 640] + [320, 940, 0]
    for hand in np.split(points[:, len(BODY) :], 2, axis=1):
        hand[..., 2] -= hand[:, :1, 2].copy()
        hand[hand[..., 1].mean(1) > 460] = np.nan
    return points


def write_pose(path, points, fps=30):
    names = {"POSE_LANDMARKS": list(BODY), "LEFT_HAND_LANDMARKS": HAND_POINTS, "RIGHT_HAND_LANDMARKS": HAND_POINTS}
    parts = [
        PoseHeaderComponent(name, list(point_names), [(0, 1)], [(255, 0, 0)], "XYZC")
        for name, point_names in names.items()
    ]
    body = NumPyPoseBody(
        fps, np.nan_to_num(points)[:, None].astype("f4"), np.isfinite(points[:, None, :, 0]).astype("f4")
    )
    with path.open("wb") as file:
        Pose(PoseHeader(0.2, PoseHeaderDimensions(640, 480, 0), parts), body).write(file)


def write_index(folder, rows):
    with (folder / "index.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("path", "glosses"), *rows])


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
        os.environ[name] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def generator():
    return Generator(device="cpu")


@pytest.fixture(scope="session")
def performances(generator):
    """Slow signs from rest to rest, as in a dictionary."""
    return {word: generator.generate(word, glosses=True, speed=0.45, face=False) for word in WORDS}


@pytest.fixture(scope="session")
def pose_folder(tmp_path_factory, generator, performances):
    folder = tmp_path_factory.mktemp("takes")
    for word, motion in performances.items():
        write_pose(folder / f"{word}.pose", film(motion, generator.info.skeleton))
    write_index(folder, [(f"{word}.pose", word) for word in WORDS])
    return folder


@pytest.fixture(scope="session")
def corpus(pose_folder):
    return prepare_pose([pose_folder])


@pytest.fixture(scope="session")
def corpus_folder(corpus):
    return corpus.file.path.parent


@pytest.fixture(scope="session")
def text_encoder(tmp_path_factory):
    """A real transformers folder, small enough to need no download."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp("encoder")
    words = ["[PAD]", "[UNK]", *" ".join([*WORDS, *GERMAN, *GERMAN.values()]).replace("-", " ").lower().split()]
    words = list(dict.fromkeys(words))
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder)
    sizes = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    torch.manual_seed(0)  # or its weights would depend on which tests this process ran before
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, corpus_folder, text_encoder):
    folder = tmp_path_factory.mktemp("model")
    result = glos("train", corpus_folder, "-o", folder, "--preset", "tiny", "--text-encoder", text_encoder)
    assert result.returncode == 0, result.stderr
    return folder


@pytest.fixture(scope="session")
def sentences(generator):
    """Sixty sentences by name, each as (split, text, motion). The motion has German glosses and 25 frames a second."""
    random, german, made = np.random.default_rng(0), dict(zip(WORDS, GERMAN, strict=False)), {}
    for number in range(60):
        words = random.permutation(list(german))[: random.integers(3, 6)]
        motion = as_learnt(generator, words).retimed(25, random.uniform(0.85, 1.3))
        signs = tuple(Sign(german[sign.gloss], sign.start, sign.end) for sign in motion.signs)
        motion = replace(motion, signs=signs).cut(signs[0].start, signs[-1].end)
        text = " ".join(["und", *(GERMAN[sign.gloss] for sign in signs)])
        made[f"01May_2010_heute-{number}"] = ({0: "test", 1: "dev"}.get(number % 6, "train"), text, motion)
    return made


@pytest.fixture(scope="session")
def sentence_corpus(tmp_path_factory, sentences):
    folder = tmp_path_factory.mktemp("sentences")
    rows = [("path", "text", "glosses", "spans", "split", "spoken_language")]
    for name, (split, text, motion) in sentences.items():
        save(motion, folder / f"{name}.npz")
        glosses, spans = zip(*((sign.gloss, f"{sign.start}-{sign.end}") for sign in motion.signs), strict=True)
        rows.append((f"{name}.npz", text, " ".join(glosses), " ".join(spans), split, "de"))
    with (folder / "index.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return prepare(read_index(folder), tmp_path_factory.mktemp("sentence_corpus"), Options(fps=25))


@pytest.fixture(scope="session")
def german_model(tmp_path_factory, sentence_corpus, text_encoder):
    folder, corpus = tmp_path_factory.mktemp("german"), sentence_corpus.file.path.parent
    longer = ["--set", "glosser.updates=500", "--set", "glosser.batch=16"]
    result = glos("train", corpus, "-o", folder, "--preset", "tiny", "--text-encoder", text_encoder, *longer)
    assert result.returncode == 0, result.stderr
    return folder


@pytest.fixture(scope="session")
def extension(tmp_path_factory):
    """The add-on's zip for this system."""
    folder = tmp_path_factory.mktemp("extension")
    subprocess.run([sys.executable, ROOT / "build_addon.py", "-o", folder], check=True)
    return next(folder.glob("*.zip"))


@pytest.fixture(scope="session")
def rigs(tmp_path_factory):
    """A folder of sample characters. The oldest Blender under test builds them, so that every version opens them."""
    folder, python = (
        tmp_path_factory.mktemp("rigs"),
        os.environ.get("GLOS_TEST_BLENDERS", sys.executable).split(os.pathsep)[-1],
    )
    (links := folder / "path").mkdir()
    anny = distribution("anny")
    linked = {"glos_core": ROOT / "glos_core", "glos_blender": ROOT / "blender_addon", "tools": ROOT / "tools"}
    linked |= {name: anny.locate_file(name) for name in ("anny", f"anny-{anny.version}.dist-info")}
    for name, target in linked.items():
        (links / name).symlink_to(target)
    subprocess.run([python, "-m", "tools.sample_rigs", folder], cwd=links, check=True, timeout=120)
    return folder
