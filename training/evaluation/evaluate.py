"""`glos evaluate`: a model beside real motion, its own codec and two baselines. docs/evaluation.md has the method."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from glos_core.errors import GlosError
from glos_core.language.glosses import Gloss
from glos_core.model.vocabulary import Vocabulary
from glos_core.motion.motion import Motion
from glos_core.motion.skeleton import Skeleton
from glos_core.pipeline.generator import Generator

from ..corpus.store import Corpus
from .distances import POINTS, dtw_jpe, word_errors
from .fluency import fluent_range, wrist_dynamics
from .front_view import hands_from_front, per_sign, places
from .judges import Judges, read_hands
from .systems import MODEL, REAL, random_sentences, systems

LANDMARKS = "source landmarks"
WORST_SIGNS = 24
JOIN = 2  # frames of each sign that count as part of a transition, since a bad join jolts there
WRISTS = [POINTS.index("left_wrist"), POINTS.index("right_wrist")]
Figures = dict[str, float]


@dataclass(frozen=True)
class Settings:
    """As the command's options."""

    signers: Path | None = None
    landmarks: Path | None = None
    sentences: Path | None = None
    first_takes: bool = False
    sentence_length: int = 8
    epochs: int = 150
    seed: int = 0


@dataclass(frozen=True)
class Evaluation:
    """ranks: for each judged gloss that the model signs, how many words were preferred to it.

    other_takes: how many glosses are compared with another take than the model learnt, which the corpus lacks.
    worst: for the least legible, POINTS (frames, points, 3) of the real take and of the model's sign.
    """

    rows: dict[str, Figures]
    judged_glosses: int
    judged_by: str
    other_takes: int
    ranks: dict[str, int]
    worst: dict[str, tuple[np.ndarray, np.ndarray]]
    fluent: dict[str, list[float]] | None


def evaluate_model(generator: Generator, corpus: Corpus, settings: Settings) -> Evaluation:
    info, skeleton = generator.info, generator.info.skeleton
    if (corpus.fps, corpus.face_channels) != (info.fps, info.face_channels):
        raise GlosError("The corpus has another frame rate or other face channels than the model: prepare it again.")
    if settings.first_takes:
        generator.info = info = replace(info, vocabulary=Vocabulary(info.vocabulary.variants))
    fluent = fluent_range(settings.sentences, skeleton) if settings.sentences else None
    landmarks = dict(read_hands(settings.landmarks)[::-1]) if settings.landmarks else None
    own_takes = ((clip.motion.signs[0].gloss, hands_from_front(clip.motion, skeleton)) for clip in corpus.clips)
    judges = Judges(read_hands(settings.signers) if settings.signers else list(own_takes), settings.epochs)

    # A gloss that the model lacks is judged all the same, and counts as missed.
    judged = {clip.motion.signs[0].gloss for clip in corpus.clips}.intersection(judges.words, landmarks or judges.words)
    glosses = [Gloss(name) for name in sorted(judged) if name in info.vocabulary]
    if not glosses:
        raise GlosError("The model, the corpus and the recogniser's takes have no gloss in common: check the folders.")
    sentences = random_sentences(glosses, settings.sentence_length, settings.seed)
    names = [gloss.name for sentence in sentences for gloss in sentence]

    def shares(ranks: np.ndarray) -> Figures:
        return {f"top{count}": float((ranks < count).sum() / len(judged)) for count in (1, 5)}

    rows, signs, ranks = {}, {}, {}
    if landmarks:
        rows[LANDMARKS] = shares(judges.recogniser.ranks([landmarks[name] for name in sorted(judged)], sorted(judged)))
    for system, motions in systems(generator, corpus, sentences, settings.seed):
        hands = [hands_from_front(motion, skeleton) for motion in motions]
        signs[system] = per_sign(motions, [places(motion, skeleton, POINTS) for motion in motions])
        ranks[system] = judges.recogniser.ranks(per_sign(motions, hands), names)
        errors = [dtw_jpe(own, real) for own, real in zip(signs[system], signs[REAL], strict=True)]
        read = map(judges.transcriber.transcribe, hands)
        wrong = sum(map(word_errors, read, ([gloss.name for gloss in sentence] for sentence in sentences)))
        travel = [np.linalg.norm(np.diff(own[:, WRISTS], axis=0), axis=-1).sum() for own in signs[system]]
        rows[system] = (
            shares(ranks[system])
            | {"wer": wrong / len(names), "travel_cm": 100 * float(np.mean(travel))}
            | {f"dtw_jpe_{part}_cm": float(np.mean([own[part] for own in errors])) for part in errors[0]}
            | (_movement(motions, skeleton) if system != REAL else {})  # takes laid end to end have no transitions
        )
    sources = {clip.source for clip in corpus.clips}
    worst = [number for number in np.argsort(-ranks[MODEL], kind="stable")[:WORST_SIGNS] if ranks[MODEL][number]]
    return Evaluation(
        rows,
        len(judged),
        f"other signers ({settings.signers.resolve().name})" if settings.signers else "the corpus's own takes",
        sum(info.vocabulary.variants[info.vocabulary.by_gloss[name][0]].source not in sources for name in names),
        dict(sorted(zip(names, ranks[MODEL].tolist(), strict=True))),
        {names[number]: (signs[REAL][number], signs[MODEL][number]) for number in worst},
        fluent,
    )


def _movement(motions: list[Motion], skeleton: Skeleton) -> Figures:
    """Over whole sentences, rest to rest, and over the frames between their signs."""
    whole, between = [], []
    for motion in motions:
        whole.append(wrist_dynamics(places(motion, skeleton, ["right_wrist"])[:, 0, :2], motion.fps))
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
