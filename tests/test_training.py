from dataclasses import replace

import numpy as np
import pytest
from conftest import WORDS

from glos_core import Generator, GlosError
from glos_core.pipeline.track import build_track
from glos_training.evaluation.distances import POINTS, dtw_jpe
from glos_training.evaluation.front_view import places
from glos_training.stages import loop
from glos_training.stages.composer import Composer
from glos_training.stages.presets import PRESETS, Schedule
from glos_training.stages.train import train

SHORT = replace(PRESETS["tiny"], codec=Schedule(4, 2, 1e-3), denoiser=Schedule(4, 2, 1e-3))


def test_a_trained_model_signs_its_corpus(tiny_model, corpus):
    motion = Generator(tiny_model).generate(" ".join(WORDS[::-1]), glosses=True)
    points = places(motion, corpus.skeleton, POINTS)
    takes = [places(clip.motion, corpus.skeleton, POINTS) for clip in corpus.clips]
    for sign in motion.signs:
        errors = [dtw_jpe(points[sign.start : sign.end], take)["all"] for take in takes]
        assert WORDS[np.argmin(errors)] == sign.gloss


def test_a_model_without_an_alphabet_names_the_word(tiny_model):
    with pytest.raises(GlosError, match="'zebra' and no alphabet"):
        Generator(tiny_model).generate("hello zebra")


def test_composed_sentences_vary_and_line_up_with_their_track(tiny_model, corpus):
    composer = Composer(corpus, Generator(tiny_model).info)
    segments = composer.random_segments(3000, np.random.default_rng(0))
    features = composer.features(segments)
    assert len(features) == 2 * len(build_track(composer.vocabulary, segments).knots)
    assert len({segment.steps for segment in segments if segment.variant == 1}) > 1
    assert np.abs(np.diff(features, axis=0)).max() < 0.8


@pytest.mark.parametrize("stop_at", [2, 4, 7])
def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, corpus, text_encoder, monkeypatch, stop_at):
    train(corpus, tmp_path / "whole", SHORT, text_encoder=text_encoder)
    batches, batch = iter(range(stop_at)), Composer.batch
    with monkeypatch.context() as patch:
        patch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(Composer, "batch", lambda *arguments: (next(batches), batch(*arguments))[1])
        with pytest.raises(StopIteration):
            train(corpus, tmp_path / "stopped", SHORT, text_encoder=text_encoder)
    with pytest.raises(GlosError, match="other settings"):
        train(corpus, tmp_path / "stopped", SHORT, text_encoder=text_encoder, seed=1)
    calls = []
    monkeypatch.setattr(Composer, "batch", lambda *arguments: (calls.append(1), batch(*arguments))[1])
    train(corpus, tmp_path / "stopped", SHORT, text_encoder=text_encoder)
    assert len(calls) == 8 - stop_at
    assert (tmp_path / "stopped/weights.safetensors").read_bytes() == (
        tmp_path / "whole/weights.safetensors"
    ).read_bytes()


def test_a_finished_model_is_never_overwritten(tiny_model, corpus):
    with pytest.raises(GlosError, match="finished model"):
        train(corpus, tiny_model, SHORT)
