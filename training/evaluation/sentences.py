"""A model on a corpus's held-out sentences, as in the paper's tables."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch

from glos_core.errors import GlosError
from glos_core.model.folder import GLOSSER as GLOSSER_FOLDER
from glos_core.motion.motion import Motion
from glos_core.motion.spec import Sentence, SignSpec
from glos_core.networks.runtime import choose_device, load_networks
from glos_core.networks.translator import Translator
from glos_core.pipeline.generator import Generator
from glos_core.pipeline.plan import make_plan

from ..corpus.store import DEV, TEST, TRAIN, Clip, Corpus
from ..landmarks.front_view import places
from ..reading.back_translator import BackTranslator
from ..stages.vocabulary import spans_of
from ..text_scores import bleu, error_rate, rouge, word_errors
from .cache import load_or_train
from .distances import POINTS
from .evaluation import MOST_PICTURED, Evaluation, Figures, Settings, distance_figures
from .systems import CODEC, MEAN, MODEL, REAL

GLOSSER = "text to gloss"
EPOCHS = 30
RECIPE_VERSION = 1  # raise it when the back-translator or its training changes, so that no cached one is used


def evaluate_sentences(generator: Generator, corpus: Corpus, settings: Settings) -> Evaluation:
    split = settings.split or next(own for own in (TEST, DEV, TRAIN) if corpus.sentences(own) or own == TRAIN)
    clips, pairs = corpus.sentences(split), corpus.translations(split)
    rows, notes, predicted = {}, [], {}
    if split == TRAIN:
        notes.append("The model and its judge were trained on these very sentences, so the figures are flattered.")
    if pairs and generator.info.has_glosser:
        translator = Translator.load(generator.folder / GLOSSER_FOLDER).to(choose_device(generator.device))
        glossed = translator.translate([pair.text for pair in pairs])
        predicted = {pair.text: own for pair, own in zip(pairs, glossed, strict=True)}
        meant = [pair.glosses for pair in pairs]
        rows[GLOSSER] = {
            "wer": error_rate(glossed, meant),
            "bleu4": bleu(glossed, meant),
            "rouge": rouge(glossed, meant),
        }
        notes.append(f"'{GLOSSER}' compares the glosser's glosses with those of {len(pairs)} {split} sentences.")
    if settings.glosses == "predicted" or generator.info.config.condition_kind.needs_text:
        clips = [clip for clip in clips if clip.text]
    if not clips:
        if not rows:
            raise GlosError(
                f"The corpus has no {split} sentences that this model can be judged on: try another --split."
            )
        return Evaluation(rows, [*notes, f"No {split} sentence has motion, so only the glosser is judged."])
    if settings.glosses == "predicted" and (not predicted or settings.lengths == "test"):
        raise GlosError("--glosses predicted needs a model with a trained glosser, and cannot take --lengths test.")

    wanted = [predicted[clip.text] if settings.glosses == "predicted" else clip.glosses for clip in clips]
    sentences = [_sentence(generator, clip, own, settings) for clip, own in zip(clips, wanted, strict=True)]
    if unseen := sum(map(len, wanted)) - sum(map(len, sentences)):
        notes.append(f"{unseen} glosses that training never saw were left unsigned, and count as missed.")
    judge, skeleton = _judge(corpus, settings.epochs or EPOCHS, generator.device), corpus.skeleton
    points, readings = {}, {}
    for system, motions in _systems(generator, clips, sentences, settings.seed):
        points[system] = [places(motion, skeleton, POINTS) for motion in motions]
        readings[system] = [judge.read(motion.rotations.reshape(len(motion), -1)) for motion in motions]
        rows[system] = distance_figures(points[system], points[REAL]) | _back_translated(readings[system], clips, judge)
        if system not in (REAL, MODEL):
            del points[system]
    notes.append(
        f"{len(clips)} {split} sentences, from {settings.glosses} glosses, with lengths from the {settings.lengths} set"
        f"{f' {settings.length_offset:+} frames' * bool(settings.length_offset)}. They are read back by a network that "
        f"learnt the corpus's {len(corpus.sentences())} training sentences. DTW-JPE and travel are in cm."
    )
    read = [glosses for glosses, _ in readings[MODEL]]
    wrong = [word_errors(own, clip.glosses) / len(clip.glosses) for own, clip in zip(read, clips, strict=True)]
    worst = {
        f"{' '.join(clips[n].glosses)}: read as {' '.join(read[n]) or 'nothing'}": (points[REAL][n], points[MODEL][n])
        for n in np.argsort(np.negative(wrong), kind="stable")[:MOST_PICTURED]
        if wrong[n]
    }
    details = {
        clip.source: {"glosses": own, "words": words} for clip, (own, words) in zip(clips, readings[MODEL], strict=True)
    }
    return Evaluation(rows, notes, {"split": split, "readings": details}, worst)


def _sentence(generator: Generator, clip: Clip, glosses: Sequence[str], settings: Settings) -> Sentence:
    """At the lengths that the settings ask for. A gloss that the model lacks is left out, unless it is invented."""
    config = generator.info.config
    known = [number for number, name in enumerate(glosses) if settings.invent or name in generator.info.vocabulary]
    vocabulary = generator.info_for([[SignSpec(glosses[number]) for number in known]]).vocabulary
    sentence, spans, owed = [], spans_of(clip, config), 0.0
    for number in known:
        variants = vocabulary.by_gloss[glosses[number]]
        usual = vocabulary.variants[variants[0]].steps
        frames = (
            spans[number].end - spans[number].start if settings.lengths == "test" else usual * config.frames_per_step
        )
        exact = (frames + settings.length_offset) / config.frames_per_step + owed  # roundings must not add up
        steps = max(1, round(exact))
        sentence.append(SignSpec(glosses[number], length=steps / usual))
        owed = max(exact - steps, -0.5)
    return sentence


def _systems(
    generator: Generator, clips: Sequence[Clip], sentences: Sequence[Sentence], seed: int
) -> Iterator[tuple[str, list[Motion]]]:
    """Each from the start of its first sign to the end of its last."""
    info, stride = generator.info, generator.info.config.frames_per_step
    real = [_signing(clip.motion.with_channels(info.face_channels)) for clip in clips]
    yield REAL, real
    codec = load_networks(generator.folder, info).codec

    def like(motion: Motion, features: np.ndarray) -> Motion:
        return Motion.from_features(motion.fps, features[: len(motion)], info.face_channels)

    with torch.no_grad():
        whole_steps = (np.pad(own.features(), ((0, -len(own) % stride), (0, 0)), "edge") for own in real)
        rebuilt = [codec.decode(codec.encode(torch.from_numpy(own)[None]))[0].numpy() for own in whole_steps]
    yield CODEC, list(map(like, real, rebuilt))
    still = [like(own, np.tile(codec.mean.numpy(), (len(own), 1))) for own in real]
    yield MEAN, still
    grown = generator.info_for(sentences)
    signed = [number for number, sentence in enumerate(sentences) if sentence]
    plans = [make_plan([sentences[number]], grown, clips[number].text) for number in signed]
    made = dict(zip(signed, generator.perform(plans, seed) if plans else [], strict=True))
    yield MODEL, [_signing(made[number]) if number in made else own for number, own in enumerate(still)]


def _signing(motion: Motion) -> Motion:
    return motion.cut(motion.signs[0].start, max(motion.signs[-1].end, motion.signs[0].start + 1))


def _judge(corpus: Corpus, epochs: int, device: str) -> BackTranslator:
    clips = corpus.sentences()
    if not clips:
        raise GlosError("The corpus has no training sentences, from which to learn to read the others: add some.")
    torch.manual_seed(0)
    judge = BackTranslator([_signing_clip(clip) for clip in clips], corpus.spoken_language).to(choose_device(device))
    digest = hashlib.sha256(repr((RECIPE_VERSION, epochs, clips, judge.texts)).encode())
    for clip in clips:
        digest.update(clip.features().data)
    load_or_train(digest.hexdigest(), judge, lambda: judge.learn(epochs))
    return judge


def _signing_clip(clip: Clip) -> Clip:
    """As `_signing` cuts a motion, without reading it."""
    start = min(clip.signs[0].start, clip.frames - 1)
    return replace(clip, first=clip.first + start, frames=max(clip.signs[-1].end - start, 1))


def _back_translated(
    readings: list[tuple[list[str], list[str]]], clips: Sequence[Clip], judge: BackTranslator
) -> Figures:
    figures = {"wer": error_rate([glosses for glosses, _ in readings], [clip.glosses for clip in clips])}
    texts = [(words, judge.words_in(clip)) for (_, words), clip in zip(readings, clips, strict=True) if clip.text]
    if texts:
        made, meant = zip(*texts, strict=True)
        figures |= {"bleu4": bleu(made, meant), "rouge": rouge(made, meant)}
    return figures
