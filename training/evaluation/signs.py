"""A model on single signs, beside real motion, its own codec and two baselines."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from glos_core.errors import GlosError
from glos_core.motion.motion import Motion
from glos_core.motion.spec import SignSpec
from glos_core.pipeline.generator import Generator

from ..corpus.store import TRAIN, Corpus
from ..landmarks.front_view import hands_from_front, per_sign, places, seen_from_front
from ..text_scores import error_rate
from .distances import POINTS
from .evaluation import MOST_PICTURED, Evaluation, Figures, Settings, distance_figures
from .fluency import fluent_range, wrist_dynamics
from .judges import Judges, read_hands
from .systems import MODEL, REAL, random_sentences, systems

LANDMARKS = "source landmarks"
EPOCHS = 150
TRANSITION_MARGIN = 2  # frames of each sign that count as part of a transition, since a bad join jolts there


def evaluate_signs(generator: Generator, corpus: Corpus, settings: Settings) -> Evaluation:
    info, skeleton = generator.info, generator.info.skeleton
    if settings.first_takes:
        generator.info = info = replace(info, vocabulary=info.vocabulary.choosing({}))
    fluent = fluent_range(settings.sentences, skeleton) if settings.sentences else None
    landmarks = dict(read_hands(settings.landmarks)[::-1]) if settings.landmarks else None
    corpus_takes = ((clip.glosses[0], hands_from_front(clip.motion, skeleton)) for clip in corpus.takes())
    judges = Judges(read_hands(settings.signers) if settings.signers else list(corpus_takes), settings.epochs or EPOCHS)

    if settings.split:  # held-out takes stand as the real motion
        corpus = replace(corpus, clips=[replace(clip, split=TRAIN) for clip in corpus.takes(settings.split)])

    # A gloss that the model lacks is judged all the same, and counts as missed.
    judged = {clip.glosses[0] for clip in corpus.takes()}.intersection(judges.words, landmarks or judges.words)
    specs = [SignSpec(gloss) for gloss in sorted(judged) if gloss in info.vocabulary]
    if not specs:
        raise GlosError("The model, the corpus and the recogniser's takes have no gloss in common: check the folders.")
    sentences = random_sentences(specs, settings.sentence_length, settings.seed)
    references = [[spec.gloss for spec in sentence] for sentence in sentences]
    glosses = [gloss for sentence in references for gloss in sentence]

    def accuracies(ranks: np.ndarray) -> Figures:
        return {f"top{count}": float((ranks < count).sum() / len(judged)) for count in (1, 5)}

    rows, signs, ranks = {}, {}, {}
    if landmarks:
        rows[LANDMARKS] = accuracies(
            judges.recogniser.ranks([landmarks[gloss] for gloss in sorted(judged)], sorted(judged))
        )
    for system, motions in systems(generator, corpus, sentences, settings.seed):
        points = [places(motion, skeleton, POINTS) for motion in motions]
        hands = [seen_from_front(sentence_points, skeleton) for sentence_points in points]
        signs[system] = per_sign(motions, points)
        ranks[system] = judges.recogniser.ranks(per_sign(motions, hands), glosses)
        transcripts = [judges.transcriber.transcribe(sentence_hands) for sentence_hands in hands]
        rows[system] = accuracies(ranks[system]) | {"wer": error_rate(transcripts, references)}
        rows[system] |= distance_figures(signs[system], signs[REAL])
        if system != REAL:  # takes laid end to end have no transitions
            rows[system] |= _movement(motions, points)
    sources = {clip.source for clip in corpus.clips}
    default_variants = [info.vocabulary.variants[info.vocabulary.by_gloss[gloss][0]] for gloss in glosses]
    other_takes = sum(variant.source not in sources for variant in default_variants)
    judged_by = f"other signers ({settings.signers.resolve().name})" if settings.signers else "the corpus's own takes"
    notes = [
        f"{len(judged)} glosses of the {settings.split or TRAIN} split, judged by recognisers trained on {judged_by}.",
        "DTW-JPE and travel are in cm, acceleration in m/s2, jerk in m/s3, and pace in signs a second.",
    ]
    if other_takes:
        notes.append(f"For {other_takes} glosses the corpus lacks the model's take, so another stands as real.")
    for name, (low, median, high) in (fluent or {}).items():
        notes.append(f"Fluent {name}: median {median:.2f}, and {low:.2f} to {high:.2f} in nine sentences of ten.")
    worst = {
        f"{glosses[number]}: guess number {ranks[MODEL][number] + 1}": (signs[REAL][number], signs[MODEL][number])
        for number in np.argsort(-ranks[MODEL], kind="stable")[:MOST_PICTURED]
        if ranks[MODEL][number]
    }
    by_gloss = dict(sorted(zip(glosses, ranks[MODEL].tolist(), strict=True)))
    return Evaluation(rows, notes, {"judged_glosses": len(judged), "ranks": by_gloss, "fluent": fluent}, worst)


def _movement(motions: list[Motion], points: list[np.ndarray]) -> Figures:
    """Return the pace, and the right wrist's acceleration and jerk over whole sentences and in their transitions.

    points: each motion's POINTS (frames, points, 3).
    """
    whole, transitions = [], []
    for motion, sentence_points in zip(motions, points, strict=True):
        dynamics = wrist_dynamics(sentence_points[:, POINTS.index("right_wrist"), :2], motion.fps)
        whole.append(dynamics)
        for before, after in pairwise(motion.signs):
            transitions.append(dynamics[before.end - TRANSITION_MARGIN : after.start + TRANSITION_MARGIN])
    figures = {
        "pace": sum(len(motion.signs) for motion in motions) / sum(len(motion) / motion.fps for motion in motions)
    }
    for prefix, frames in (("", whole), ("transition_", transitions)):
        if frames:
            _, acceleration, jerk = np.concatenate(frames).mean(0).tolist()
            figures |= {f"{prefix}acceleration": acceleration, f"{prefix}jerk": jerk}
    return figures
