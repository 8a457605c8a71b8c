from dataclasses import replace

import numpy as np
import pytest
import torch
from conftest import GERMAN, WORDS, as_learnt, film, write_index, write_pose
from safetensors.torch import load_file

from glos_core import Generator, GlosError, save
from glos_core.cli.main import main
from glos_core.model.track import Segment, build_track
from glos_core.motion.skeleton import JOINTS, finger_joints
from glos_core.motion.spec import SignSpec
from glos_core.networks.denoiser import Denoiser
from glos_core.networks.glos import GLOS
from glos_core.networks.runtime import TorchRuntime, load_networks
from glos_core.pipeline.plan import make_plan
from glos_training.corpus.store import Corpus
from glos_training.evaluation.distances import POINTS, dtw_jpe
from glos_training.landmarks.front_view import places
from glos_training.running.presets import PRESETS
from glos_training.running.settings import read_settings
from glos_training.stages.batches import Batches
from glos_training.stages.composer import Composer, stretched
from glos_training.stages.denoiser import denoiser_stage
from glos_training.stages.hiding import HiddenStretches, is_between_signs, partly_hidden
from glos_training.stages.train import train
from glos_training.stages.vocabulary import corpus_vocabulary


def test_a_trained_model_signs_its_corpus(tiny_model, corpus):
    motion = as_learnt(Generator(tiny_model), WORDS[::-1])
    points = places(motion, corpus.skeleton, POINTS)
    takes = [places(clip.motion, corpus.skeleton, POINTS) for clip in corpus.clips]
    for sign in motion.signs:
        errors = [dtw_jpe(points[sign.start : sign.end], take)["all"] for take in takes]
        assert WORDS[np.argmin(errors)] == sign.gloss


def test_a_model_without_an_alphabet_names_the_word(tiny_model):
    with pytest.raises(GlosError, match="'zebra' and no alphabet"):
        Generator(tiny_model).generate("zebra")
    assert [part.text for part in Generator(tiny_model).generate("hello zebra").left_out] == ["zebra"]


def test_composed_sentences_vary_and_line_up_with_their_track(tiny_model, corpus):
    composer = Composer(corpus.takes(), Generator(tiny_model).info)
    segments = composer.random_segments(3000, np.random.default_rng(0))
    features = composer.features(segments)
    assert len(features) == 2 * build_track(composer.vocabulary, segments).steps
    assert len({segment.steps for segment in segments if segment.variant == 1}) > 1
    assert np.abs(np.diff(features, axis=0)).max() < 0.8


def test_a_hidden_stretch_leaves_no_trace_in_the_condition(generator, performances):
    features = performances["BOOK"].with_channels(generator.info.face_channels).features()
    signing = partly_hidden([features, features[:1]], 2, np.random.default_rng(0))
    is_hidden = signing.track.phase[:, 0].repeat(2) > 0
    assert len(is_hidden) == len(signing.features) and 0.2 < is_hidden.mean() < 0.6
    networks = load_networks(generator.folder, generator.info)
    condition = signing.condition(networks)
    for changed, is_same in ((is_hidden, True), (~is_hidden, False)):
        other = replace(signing, features=signing.features + np.float32(0.3) * changed[:, None])
        assert torch.equal(other.condition(networks), condition) == is_same


def test_transitions_are_learnt_from_sentences_without_glosses(tmp_path, capsys, corpus_folder, generator):
    save(generator.generate(" ".join(WORDS), glosses=True), tmp_path / "talk.npz")
    write_index(tmp_path, [("talk.npz", "")])
    sentences = str(tmp_path / "sentences")
    assert main(["prepare", "amass", str(tmp_path), "-o", sentences]) == 0
    training = ["train", str(corpus_folder), "-o", str(tmp_path / "model"), "--preset", "tiny"]
    assert main([*training, "--transitions-from", sentences]) and "condition=encoded" in capsys.readouterr().err
    assert main(["train", sentences, *training[2:]]) and "--transitions-from" in capsys.readouterr().err

    assert main(["teach", str(tmp_path), "-o", str(tmp_path / "taught")]) and "no gloss" in capsys.readouterr().err

    corpus, hidden = Corpus.load(corpus_folder), Corpus.load(tmp_path / "sentences").continuous()
    config = replace(PRESETS["tiny"].model, condition="encoded")
    info = replace(generator.info, config=config, face_channels=corpus.face_channels)
    info = replace(info, vocabulary=corpus_vocabulary(corpus, config))
    torch.manual_seed(0)
    networks, batches = GLOS(info), Batches(info, Composer(corpus.takes(), info), torch.device("cpu"))
    stage = denoiser_stage(networks, batches, batches, PRESETS["tiny"].denoiser, HiddenStretches(hidden, info))
    stage.begin()
    optimiser, random, losses = torch.optim.Adam(stage.state.parameters(), 8e-3), np.random.default_rng(0), []
    for _ in range(15):
        optimiser.zero_grad()
        loss, _ = stage.loss(random, 4)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    assert losses[-1] < 0.9 * losses[0]


def test_only_transitions_between_two_signs_are_left_to_the_sentences(generator):
    segments = [Segment(0, 1, 0), Segment(1, 2, 1), Segment(2, 2, 1), Segment(2, 2, 1), Segment(0, 1, 1)]
    track = [torch.from_numpy(field) for field in build_track(generator.info.vocabulary, segments)]
    assert is_between_signs(track).nonzero().tolist() == [[4]]


def test_a_finished_model_is_never_overwritten(tiny_model, corpus):
    with pytest.raises(GlosError, match="finished model"):
        train(corpus, tiny_model, PRESETS["tiny"])


PAPER_IN_SMALL = [
    *("model.codes=[24,32,32,8]", "model.codec_width=32", "model.codec_blocks=1", "model.width=48", "model.layers=1"),
    *("model.heads=2", "model.sampling_steps=5", "model.temperature=0.3", "glosser.updates=0"),
    *("codec.updates=500", "codec.batch=6", "codec.learning_rate=6e-3"),
    *("denoiser.updates=400", "denoiser.batch=6", "denoiser.learning_rate=6e-3"),
    *("codec.validations=1", "denoiser.validations=1"),
]


@pytest.fixture(scope="module")
def paper_model(tmp_path_factory, sentence_corpus, text_encoder):
    folder = tmp_path_factory.mktemp("paper")
    train(sentence_corpus, folder, read_settings("paper", None, [*PAPER_IN_SMALL, f"text_encoder={text_encoder}"]))
    return folder


def nearest_glosses(motion, corpus):
    """For each of its signs, the gloss of the corpus's most similar sign."""

    def cut(sentence):
        points = places(sentence, corpus.skeleton, POINTS)
        return [(sign.gloss, points[sign.start : sign.end]) for sign in sentence.signs]

    known = dict(pair for clip in corpus.sentences()[:8] for pair in cut(clip.motion))
    return [min(known, key=lambda gloss: dtw_jpe(points, known[gloss])["all"]) for _, points in cut(motion)]


def test_the_papers_model_signs_new_sentences_in_order(paper_model, sentence_corpus):
    motion = Generator(paper_model).generate("BUCH VATER HALLO . DANKE MUTTER", glosses=True)
    assert nearest_glosses(motion, sentence_corpus) == ["BUCH", "VATER", "HALLO", "DANKE", "MUTTER"]
    assert [sign.end for sign in motion.signs[:2]] == [sign.start for sign in motion.signs[1:3]]


def test_an_unseen_gloss_is_invented_only_on_request(paper_model, tiny_model):
    generator = Generator(paper_model)
    with pytest.raises(GlosError, match="no sign for 'HOUSE'"):
        generator.generate("BUCH HOUSE", glosses=True)
    differences = []
    for seed in range(8):  # one draw can move the known sign as much
        options = {"glosses": True, "invent": True, "fps": 25, "seed": seed}
        house, please = (generator.generate(f"BUCH {gloss}", **options) for gloss in ("HOUSE", "PLEASE"))
        differences.append(np.abs(house.rotations - please.rotations).max((1, 2)))
    mean_steps = np.mean([variant.steps for variant in generator.info.vocabulary.variants[1:]])
    assert house.signs[1].end - house.signs[1].start == 4 * round(mean_steps)
    difference = np.mean(differences, 0)
    known, invented = (difference[sign.start : sign.end].mean() for sign in house.signs)
    assert invented > 0.1  # radians
    assert invented > 2 * known
    with pytest.raises(GlosError, match="paper's condition"):
        Generator(tiny_model).generate("ZEBRA", glosses=True, invent=True)


@pytest.mark.parametrize(
    "setting",
    ["condition=sentence-text", "condition=sentence-glosses", "fusion=cross-attention", "fusion=linear", "ipa=[]"],
)
def test_each_ablation_trains_and_signs(tmp_path, paper_model, sentence_corpus, text_encoder, setting):
    changes = [
        f"model.{setting}",
        "denoiser.updates=200",
        "glosser.updates=20",
        "glosser.model=scratch",
        "glosser.validations=1",
    ]
    preset = read_settings("paper", None, [*PAPER_IN_SMALL, *changes, f"text_encoder={text_encoder}"])
    train(sentence_corpus, tmp_path, preset, codec_from=paper_model)
    generator = Generator(tmp_path)
    plans = [make_plan([[SignSpec(gloss)]], generator.info, GERMAN[gloss]) for gloss in ("MUTTER", "VATER")]
    mother, father = generator.perform(plans)
    signed = slice(mother.signs[0].start, mother.signs[0].end)
    difference = np.abs(mother.rotations[signed] - father.rotations[signed]).max()
    assert difference > 0.1  # radians
    assert generator.generate("Hallo, Mutter.").signs
    ours, theirs = (
        load_file(folder / "weights.safetensors")["codec.codebooks.1.vectors"] for folder in (tmp_path, paper_model)
    )
    assert ours.equal(theirs)
    generator.runtime = TorchRuntime(tmp_path, generator.info, "cpu")
    np.testing.assert_allclose(generator.perform(plans)[0].features(), mother.features(), atol=1e-4)


def test_the_paper_preset_has_the_papers_size():
    with torch.device("meta"):
        assert sum(weights.numel() for weights in Denoiser(PRESETS["paper"].model).parameters()) == pytest.approx(
            176e6, rel=0.02
        )


def test_other_splits_are_not_trained_on_and_long_sentences_are_cut(
    tmp_path, sentence_corpus, text_encoder, monkeypatch
):
    held_out = [clip for clip in sentence_corpus.clips if clip.split != "train"]
    renamed = [replace(clip, signs=(replace(clip.signs[0], gloss="ONLY-HERE"), *clip.signs[1:])) for clip in held_out]
    changes = ["most_frames=50", "codec.updates=3", "denoiser.updates=3", "glosser.updates=0"]
    seen, recorded = [], Batches.recorded
    monkeypatch.setattr(
        Batches, "recorded", lambda self, clip, *rest: (seen.append(clip), recorded(self, clip, *rest))[1]
    )
    preset = read_settings("tiny", None, [*changes, f"text_encoder={text_encoder}"])
    info = train(replace(sentence_corpus, clips=sentence_corpus.sentences() + renamed), tmp_path, preset)
    assert set(info.vocabulary.by_gloss) == set(GERMAN)
    assert "test" not in {clip.split for clip in seen}
    assert 30 < max(clip.signs[-1].end - clip.signs[0].start for clip in seen) <= 50


def test_a_taught_copy_signs_the_new_take_and_keeps_the_old_signs(tmp_path, generator, performances):
    """The new sign is one that the model lacks: PLEASE's movement with NAME's handshape."""
    base, frames = performances["PLEASE"], len(performances["PLEASE"])
    rotations = base.rotations.copy()
    hand = [JOINTS.index(name) for name in finger_joints("right")]
    rotations[:, hand] = stretched(performances["NAME"].rotations, frames)[:, hand]
    wanted = replace(base, rotations=rotations)
    write_pose(tmp_path / "ana_maria_2.pose", film(wanted, generator.info.skeleton))
    assert main(["teach", str(tmp_path / "ana_maria_2.pose"), "-o", str(tmp_path / "model")]) == 0
    taught, skeleton = Generator(tmp_path / "model"), generator.info.skeleton
    assert taught.info.terms == f"{generator.info.terms} Its taught signs also have the terms of their takes."

    def first_sign(motion):
        return places(motion, skeleton, POINTS)[motion.signs[0].start : motion.signs[0].end]

    def error(motion):
        return dtw_jpe(first_sign(motion), first_sign(wanted))["hands"]

    assert error(taught.generate("Ana Maria")) < error(taught.generate("please")) / 2
    assert np.array_equal(*(model.generate("I like the book.").rotations for model in (taught, generator)))
