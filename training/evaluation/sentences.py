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
    split = settings.split or next((split for split in (TEST, DEV) if corpus.sentences(split)), TRAIN)
    clips, pairs = corpus.sentences(split), corpus.translations(split)
    rows, notes, predicted = {}, [], {}
    if split == TRAIN:
        notes.append("The model and its judge were trained on these very sentences, so the figures are flattered.")
    if pairs and generator.info.has_glosser:
        translator = Translator.load(generator.folder / GLOSSER_FOLDER).to(choose_device(generator.device))
        glossed = translator.translate([pair.text for pair in pairs])
        predicted = {pair.text: glosses for pair, glosses in zip(pairs, glossed, strict=True)}
        reference_glosses = [pair.glosses for pair in pairs]
        rows[GLOSSER] = {
            "wer": error_rate(glossed, reference_glosses),
            "bleu4": bleu(glossed, reference_glosses),
            "rouge": rouge(glossed, reference_glosses),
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

    gloss_sequences = [predicted[clip.text] if settings.glosses == "predicted" else clip.glosses for clip in clips]
    sentences = [
        _sentence(generator, clip, glosses, settings) for clip, glosses in zip(clips, gloss_sequences, strict=True)
    ]
    if unseen := sum(map(len, gloss_sequences)) - sum(map(len, sentences)):
        notes.append(f"{unseen} glosses that training never saw were left unsigned, and count as missed.")
    judge, skeleton = _judge(corpus, settings.epochs or EPOCHS, generator.device), corpus.skeleton
    points, readings = {}, {}
    for system, motions in _systems(generator, clips, sentences, settings.seed):
        points[system] = [places(motion, skeleton, POINTS) for motion in motions]
        readings[system] = [judge.read(motion.rotations.reshape(len(motion), -1)) for motion in motions]
        rows[system] = distance_figures(points[system], points[REAL]) | _back_translated(readings[system], clips, judge)
        if system not in (REAL, MODEL):
            del points[system]
    offset = f" {settings.length_offset:+} frames" if settings.length_offset else ""
    notes.append(
        f"{len(clips)} {split} sentences, from {settings.glosses} glosses, with lengths from the {settings.lengths} set"
        f"{offset}. They are read back by a network that "
        f"learnt the corpus's {len(corpus.sentences())} training sentences. DTW-JPE and travel are in cm."
    )
    recognised = [glosses for glosses, _ in readings[MODEL]]
    error_rates = [
        word_errors(glosses, clip.glosses) / len(clip.glosses) for glosses, clip in zip(recognised, clips, strict=True)
    ]
    worst = {}
    for number in np.argsort(np.negative(error_rates), kind="stable")[:MOST_PICTURED]:
        if error_rates[number]:
            caption = f"{' '.join(clips[number].glosses)}: read as {' '.join(recognised[number]) or 'nothing'}"
            worst[caption] = (points[REAL][number], points[MODEL][number])
    details = {
        clip.source: {"glosses": glosses, "words": words}
        for clip, (glosses, words) in zip(clips, readings[MODEL], strict=True)
    }
    return Evaluation(rows, notes, {"split": split, "readings": details}, worst)


def _sentence(generator: Generator, clip: Clip, glosses: Sequence[str], settings: Settings) -> Sentence:
    """Return a spec for each gloss, at the length that the settings ask for.

    A gloss that the model lacks is left out, unless the settings say to invent it.
    """
    config = generator.info.config
    known = [number for number, gloss in enumerate(glosses) if settings.invent or gloss in generator.info.vocabulary]
    vocabulary = generator.info_for([[SignSpec(glosses[number]) for number in known]]).vocabulary
    sentence, spans, remainder = [], spans_of(clip, config), 0.0
    for number in known:
        variants = vocabulary.by_gloss[glosses[number]]
        usual_steps = vocabulary.variants[variants[0]].steps
        if settings.lengths == "test":
            frames = spans[number].end - spans[number].start
        else:
            frames = usual_steps * config.frames_per_step
        exact_steps = (frames + settings.length_offset) / config.frames_per_step + remainder
        steps = max(1, round(exact_steps))
        sentence.append(SignSpec(glosses[number], length=steps / usual_steps))
        remainder = max(exact_steps - steps, -0.5)  # carried to the next sign, so that rounding errors do not add up
    return sentence


def _systems(
    generator: Generator, clips: Sequence[Clip], sentences: Sequence[Sentence], seed: int
) -> Iterator[tuple[str, list[Motion]]]:
    """Yield each system's name and its motions, trimmed to their signs. Real motion comes first."""
    info, stride = generator.info, generator.info.config.frames_per_step
    real = [_trimmed(clip.motion.with_channels(info.face_channels)) for clip in clips]
    yield REAL, real
    codec = load_networks(generator.folder, info).codec

    def from_features(features: np.ndarray) -> Motion:
        return Motion.from_features(info.fps, features, info.face_channels)

    @torch.no_grad()
    def reconstruct(motion: Motion) -> Motion:
        padded = np.pad(motion.features(), ((0, -len(motion) % stride), (0, 0)), "edge")
        tokens = codec.encode(torch.from_numpy(padded)[None])
        return from_features(codec.decode(tokens)[0, : len(motion)].numpy())

    yield CODEC, list(map(reconstruct, real))
    mean_poses = [from_features(np.tile(codec.mean.numpy(), (len(motion), 1))) for motion in real]
    yield MEAN, mean_poses
    info_with_invented = generator.info_for(sentences)
    signed = [number for number, sentence in enumerate(sentences) if sentence]
    plans = [make_plan([sentences[number]], info_with_invented, clips[number].text) for number in signed]
    generated = dict(zip(signed, generator.perform(plans, seed) if plans else [], strict=True))
    yield (
        MODEL,
        [
            _trimmed(generated[number]) if number in generated else mean_pose
            for number, mean_pose in enumerate(mean_poses)
        ],
    )


def _trimmed(motion: Motion) -> Motion:
    """Cut a motion from the start of its first sign to the end of its last."""
    return motion.cut(motion.signs[0].start, max(motion.signs[-1].end, motion.signs[0].start + 1))


def _judge(corpus: Corpus, epochs: int, device: str) -> BackTranslator:
    """Return a back-translator that has learnt the corpus's training sentences."""
    clips = corpus.sentences()
    if not clips:
        raise GlosError("The corpus has no training sentences, from which to learn to read the others: add some.")
    torch.manual_seed(0)
    judge = BackTranslator([_trimmed_clip(clip) for clip in clips], corpus.spoken_language).to(choose_device(device))
    digest = hashlib.sha256(repr((RECIPE_VERSION, epochs, clips, judge.texts)).encode())
    for clip in clips:
        digest.update(clip.features().data)
    load_or_train(digest.hexdigest(), judge, lambda: judge.learn(epochs))
    return judge


def _trimmed_clip(clip: Clip) -> Clip:
    """Cut a clip from the start of its first sign to the end of its last, without reading its frames."""
    start = min(clip.signs[0].start, clip.frames - 1)
    return replace(clip, first=clip.first + start, frames=max(clip.signs[-1].end - start, 1))


def _back_translated(
    readings: list[tuple[list[str], list[str]]], clips: Sequence[Clip], judge: BackTranslator
) -> Figures:
    """Score the glosses that were read from each clip by WER, and the words by BLEU-4 and ROUGE-L."""
    figures = {"wer": error_rate([glosses for glosses, _ in readings], [clip.glosses for clip in clips])}
    texts = [(words, judge.words_in(clip)) for (_, words), clip in zip(readings, clips, strict=True) if clip.text]
    if texts:
        hypotheses, references = zip(*texts, strict=True)
        figures |= {"bleu4": bleu(hypotheses, references), "rouge": rouge(hypotheses, references)}
    return figures
