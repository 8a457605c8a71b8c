"""Text to Motion."""

import threading
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, cast

from ..errors import GlosError
from ..language.any_language import language_code, sentences_of
from ..language.glossary import Glossary
from ..language.glosser import Glosser
from ..language.glosses import ANY_SIGN, Sentence, planned_sentences, read_sentences
from ..language.subtitles import Cue, clock_time
from ..language.trained import TrainedGlosser
from ..model.folder import BUNDLED_MODEL, GLOSSER, ModelInfo
from ..motion.motion import SPELLING_PREFIX, Motion, Sign, joined
from ..retargeting.retarget import left_handed
from .budget import FrameBudget
from .conditions import Conditioner
from .face import with_face_marks, with_neutral_face
from .plan import Plan, make_plan, signs_of
from .request import Request
from .runtimes import load_runtime
from .sampling import Progress, Runtime, decode, sample_tokens
from .timing import Clock, Schedule, steady_clock
from .tokens import known_tokens, with_tokens


@dataclass(frozen=True)
class _Order:
    """A request, planned and timed, before the networks have run."""

    request: Request
    plans: list[Plan]
    clock: Clock


@contextmanager
def _at(place: str) -> Iterator[None]:
    """Begin any refusal with where its cause lies."""
    try:
        yield
    except GlosError as error:
        raise GlosError(f"{place}{error}") from error


class Generator:
    """A model, ready to sign. Its networks load at their first use, and stay loaded."""

    def __init__(self, model: Path | str | None = None, device: str = "auto") -> None:
        self.folder, self.device = Path(model or BUNDLED_MODEL), device
        self.info = ModelInfo.load(self.folder)
        self._conditioner = Conditioner(self.info, device)

    @cached_property
    def runtime(self) -> Runtime:
        return load_runtime(self.folder, self.info, self.device)

    @cached_property
    def glosser(self) -> Glosser | TrainedGlosser:
        if self.info.has_glosser:
            return TrainedGlosser(self.folder / GLOSSER, self.device)
        if language_code(self.info.spoken_language) not in ("", "en"):
            raise GlosError(f"This model is for '{self.info.spoken_language}', and has no glosser: type glosses.")
        return Glosser(self.info.vocabulary.by_gloss)

    def load(self) -> None:
        """All that the first request would."""
        with (
            self._loading_networks(),
            suppress(GlosError),
        ):  # a model with no glosser that can run here still takes glosses
            self.gloss("a")
        _ = self.runtime

    def gloss(self, text: str = "", **options: Any) -> list[Sentence]:
        """The glosses that `generate` would sign, a list for each sentence or cue."""
        request = Request(text, **options)
        return list(self._schedule(request).glosses) if request.cues else self._sentences(request, request.text)

    def generate(self, text: str = "", progress: Progress | None = None, **options: Any) -> Motion:
        """`options` are the fields of `Request`. The same request gives the same motion."""
        return self.answer_all([Request(text, **options)], progress)[0]

    def answer_all(self, requests: Sequence[Request], progress: Progress | None = None) -> list[Motion]:
        """In shared batches. They have one seed."""
        budget, orders = FrameBudget(self.info), []
        with self._loading_networks():
            for number, request in enumerate(requests, start=1):
                with _at(f"In clip {number}: " if len(requests) > 1 and not request.signs else ""):
                    orders.append(self._order(request, budget))
        budget.settle(requests, [own.clock for own in orders])
        performed = iter(self.perform([plan for own in orders for plan in own.plans], requests[0].seed, progress))
        return [self._finished(joined(list(islice(performed, len(own.plans)))), own) for own in orders]

    def perform(self, plans: Sequence[Plan], seed: int = 0, progress: Progress | None = None) -> list[Motion]:
        """What the networks make of each plan, at the model's frame rate."""
        info, conditions = self.info, self._conditioner.conditions(self.runtime, plans)
        known = [known_tokens(plan.signs, plan.frames, info.config) for plan in plans]
        tokens = sample_tokens(self.runtime, info.config, conditions, known, seed, progress or (lambda _: None))
        del conditions, known  # so that the decoder's output can take their memory
        return [
            Motion.from_features(
                info.fps,
                decode(self.runtime, info.config, own),
                info.face_channels,
                with_tokens(plan.signs, own, info.config),
            )
            for own, plan in zip(tokens, plans, strict=True)
        ]

    def info_for(self, sentences: Sequence[Sentence]) -> ModelInfo:
        """With a variant for each gloss that is neither known nor spelled, and so is to be invented."""
        names = dict.fromkeys(gloss.name for sentence in sentences for gloss in sentence)
        unseen = [name for name in names if name not in self.info.vocabulary and not name.startswith(SPELLING_PREFIX)]
        if unseen and not self.info.config.condition_kind.can_invent:
            raise GlosError(f"Only a model with the paper's condition can invent a sign for {unseen[0]}: spell it.")
        return replace(self.info, vocabulary=self.info.vocabulary.with_average_signs(unseen)) if unseen else self.info

    def notes(self, request: Request) -> tuple[str, ...]:
        if not (request.glosses or request.signs) and isinstance(self.glosser, TrainedGlosser):
            if unknown := self.glosser.unknown_words(request.title):
                return (f"The glosser never learnt these words, and may have left them out: {', '.join(unknown)}",)
        return ()

    @contextmanager
    def _loading_networks(self) -> Iterator[None]:
        """Meanwhile, on another core. A fault is left for their first use to raise."""

        def load() -> None:
            with suppress(GlosError):
                _ = self.runtime

        loader = threading.Thread(target=load)
        # Two threads cannot safely import PyTorch at once, and a trained glosser needs it too.
        started = "runtime" not in vars(self) and not self.info.has_glosser
        if started:
            loader.start()
        try:
            yield
        finally:
            if started:
                loader.join()

    def _order(self, request: Request, budget: FrameBudget) -> _Order:
        if self.info.config.condition_kind.needs_text:
            if request.glosses or not request.text:
                raise GlosError("This model is conditioned on a sentence's text, and signs plain text only.")
            texts = sentences_of(request.text) or [request.text]
            parts = [(self._sentences(request, text, budget), text) for text in texts]
            plans = [make_plan(sentences, self.info_for(sentences), text) for sentences, text in parts]
        elif request.cues:
            schedule = self._schedule(request, budget)
            plans = self._plans(schedule.sentences(self._layout))
            return _Order(request, plans, schedule.clock(signs_of(plans), sum(plan.frames for plan in plans)))
        else:
            plans = self._plans(self._sentences(request, request.text, budget))
        frames = sum(plan.frames for plan in plans)
        return _Order(request, plans, steady_clock(signs_of(plans), frames, self.info.fps, request.speed))

    def _plans(self, sentences: Sequence[Sentence]) -> list[Plan]:
        info, apart = self.info_for(sentences), self.info.config.whole_sentences and sentences
        return [make_plan(own, info) for own in ([[own] for own in sentences] if apart else [sentences])]

    def _layout(self, sentences: Sequence[Sentence]) -> list[Sign]:
        return signs_of(self._plans(sentences))

    def _schedule(self, request: Request, budget: FrameBudget | None = None) -> Schedule:
        signed = []
        for cue in sorted((Cue(**own) for own in request.cues), key=lambda cue: cue.start):
            with _at(f"In the cue at {clock_time(cue.start)}: "):
                glosses = [gloss for sentence in self._sentences(request, cue.text, budget) for gloss in sentence]
            signed.append((cue, glosses))
        return Schedule([cue for cue, _ in signed], [own for _, own in signed], self.info.fps, request.speed)

    def _sentences(self, request: Request, text: str, budget: FrameBudget | None = None) -> list[Sentence]:
        """Each is planned on its own, which refuses what cannot be signed."""
        sentences = []
        for sentence in self._glossed(request, text):
            plan = make_plan([sentence], self.info_for([sentence]))
            if budget:
                budget.spend(request, plan)
            sentences.append(sentence)
        if not sentences:
            raise GlosError("There is nothing to sign: type a sentence.")
        return sentences

    def _glossed(self, request: Request, text: str) -> Iterable[Sentence]:
        signs: Container[str] = ANY_SIGN if request.invent else self.info.vocabulary
        if request.signs:
            return planned_sentences(request.signs, signs)
        if request.glosses:
            return read_sentences(text, signs)
        if isinstance(self.glosser, TrainedGlosser):
            return self.glosser.gloss(text, signs, request.glossary)
        return self.glosser.gloss(text, cast(Glossary, request.glossary))

    def _finished(self, motion: Motion, order: _Order) -> Motion:
        request = order.request
        motion = replace(order.clock.applied(motion, request.fps), notes=(*self.notes(request), *order.clock.notes))
        motion = with_face_marks(motion) if request.face else with_neutral_face(motion)
        return left_handed(motion) if request.left_handed else motion
