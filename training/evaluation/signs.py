"""A model on single signs, beside real motion, its own codec and two baselines."""

from dataclasses import replace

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
JOIN = 2  # frames of each sign that count as part of a transition, since a bad join jolts there


def evaluate_signs(generator: Generator, corpus: Corpus, settings: Settings) -> Evaluation:
    info, skeleton = generator.info, generator.info.skeleton
    if settings.first_takes:
        generator.info = info = replace(info, vocabulary=info.vocabulary.choosing({}))
    fluent = fluent_range(settings.sentences, skeleton) if settings.sentences else None
    landmarks = dict(read_hands(settings.landmarks)[::-1]) if settings.landmarks else None
    own_takes = ((clip.glosses[0], hands_from_front(clip.motion, skeleton)) for clip in corpus.takes())
    judges = Judges(read_hands(settings.signers) if settings.signers else list(own_takes), settings.epochs or EPOCHS)

    if settings.split:  # held-out takes stand as the real motion
        corpus = replace(corpus, clips=[replace(clip, split=TRAIN) for clip in corpus.takes(settings.split)])

    # A gloss that the model lacks is judged all the same, and counts as missed.
    judged = {clip.glosses[0] for clip in corpus.takes()}.intersection(judges.words, landmarks or judges.words)
    glosses = [SignSpec(name) for name in sorted(judged) if name in info.vocabulary]
    if not glosses:
        raise GlosError("The model, the corpus and the recogniser's takes have no gloss in common: check the folders.")
    sentences = random_sentences(glosses, settings.sentence_length, settings.seed)
    meant = [[gloss.name for gloss in sentence] for sentence in sentences]
    names = [name for sentence in meant for name in sentence]

    def shares(ranks: np.ndarray) -> Figures:
        return {f"top{count}": float((ranks < count).sum() / len(judged)) for count in (1, 5)}

    rows, signs, ranks = {}, {}, {}
    if landmarks:
        rows[LANDMARKS] = shares(judges.recogniser.ranks([landmarks[name] for name in sorted(judged)], sorted(judged)))
    for system, motions in systems(generator, corpus, sentences, settings.seed):
        points = [places(motion, skeleton, POINTS) for motion in motions]
        hands, signs[system] = [seen_from_front(own, skeleton) for own in points], per_sign(motions, points)
        ranks[system] = judges.recogniser.ranks(per_sign(motions, hands), names)
        read = [judges.transcriber.transcribe(own) for own in hands]
        rows[system] = (
            shares(ranks[system])
            | {"wer": error_rate(read, meant)}
            | distance_figures(signs[system], signs[REAL])
            | (_movement(motions, points) if system != REAL else {})  # takes laid end to end have no transitions
        )
    sources = {clip.source for clip in corpus.clips}
    other_takes = sum(info.vocabulary.variants[info.vocabulary.by_gloss[own][0]].source not in sources for own in names)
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
        f"{names[number]}: guess number {ranks[MODEL][number] + 1}": (signs[REAL][number], signs[MODEL][number])
        for number in np.argsort(-ranks[MODEL], kind="stable")[:MOST_PICTURED]
        if ranks[MODEL][number]
    }
    by_gloss = dict(sorted(zip(names, ranks[MODEL].tolist(), strict=True)))
    return Evaluation(rows, notes, {"judged_glosses": len(judged), "ranks": by_gloss, "fluent": fluent}, worst)


def _movement(motions: list[Motion], points: list[np.ndarray]) -> Figures:
    """Over whole sentences, rest to rest, and over the frames between their signs."""
    whole, between = [], []
    for motion, own in zip(motions, points, strict=True):
        whole.append(wrist_dynamics(own[:, POINTS.index("right_wrist"), :2], motion.fps))
        between += [
            whole[-1][one.end - JOIN : other.start + JOIN]
            for one, other in zip(motion.signs, motion.signs[1:], strict=False)
        ]
    figures = {
        "pace": sum(len(motion.signs) for motion in motions) / sum(len(motion) / motion.fps for motion in motions)
    }
    for prefix, frames in (("", whole), ("transition_", between)):
        if frames:
            _, acceleration, jerk = np.concatenate(frames).mean(0).tolist()
            figures |= {f"{prefix}acceleration": acceleration, f"{prefix}jerk": jerk}
    return figures
