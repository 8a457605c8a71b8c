"""Text to Motion."""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import GlosError
from ..language.any_language import language_code, sentences_of
from ..language.glosser import Glosser
from ..language.glosses import ANY_SIGN, Sentence, read_sentences
from ..language.trained import TrainedGlosser
from ..limits import MOST_FRAMES
from ..model.config import LEARNED, SENTENCE_TEXT
from ..model.folder import BUNDLED_MODEL, GLOSSER, ModelInfo
from ..motion.motion import SPELLING_PREFIX, Motion, joined
from .conditions import Conditioner
from .face import with_face_marks, with_neutral_face
from .plan import Plan, make_plan
from .request import Request
from .sampling import Progress, Runtime, sample_tokens


class Generator:
    """A model, ready to sign. Its networks load at their first use, and stay loaded."""

    def __init__(self, model: Path | str | None = None, device: str = "auto") -> None:
        self.folder, self.device = Path(model or BUNDLED_MODEL), device
        self.info = ModelInfo.load(self.folder)
        self._conditioner = Conditioner(self.info, device)

    @cached_property
    def runtime(self) -> Runtime:
        from ..networks.runtime import TorchRuntime  # PyTorch is slow to import, and glossing does not need it

        return TorchRuntime(self.folder, self.info, self.device)

    @cached_property
    def glosser(self) -> Glosser | TrainedGlosser:
        if self.info.has_glosser:
            return TrainedGlosser(self.folder / GLOSSER, self.device)
        if language_code(self.info.spoken_language) not in ("", "en"):
            raise GlosError(f"This model is for '{self.info.spoken_language}', and has no glosser: type glosses.")
        return Glosser(self.info.vocabulary.by_gloss)

    def gloss(self, text: str, **options: Any) -> list[Sentence]:
        """The glosses that `generate` would sign, a list for each sentence."""
        request = Request(text, **options)
        sentences = self._sentences(request)
        make_plan(sentences, self.info_for(sentences))  # refuses what cannot be signed
        return sentences

    def generate(self, text: str, progress: Progress | None = None, **options: Any) -> Motion:
        """`options` are the fields of `Request`. The same request gives the same motion."""
        request = Request(text, **options)
        plans = self._plans(request)
        frames = sum(plan.frames for plan in plans) * max(1, request.fps / self.info.fps / request.speed)
        if frames > MOST_FRAMES:
            raise GlosError(f"That would take {frames:,.0f} frames: split the text to stay under {MOST_FRAMES:,}.")
        motion = joined(self.perform(plans, request.seed, progress)).retimed(request.fps, request.speed)
        motion = replace(motion, notes=self.notes(request))
        if request.face:
            return with_face_marks(motion)
        return replace(with_neutral_face(motion), signs=tuple(replace(sign, marks=()) for sign in motion.signs))

    def perform(self, plans: Sequence[Plan], seed: int = 0, progress: Progress | None = None) -> list[Motion]:
        """What the networks make of each plan, at the model's frame rate."""
        conditions = self._conditioner.conditions(self.runtime, plans)
        tokens = sample_tokens(self.runtime, self.info.config, conditions, seed, progress or (lambda _: None))
        features: list[np.ndarray] = [self.runtime.decode(own) for own in tokens]
        return [
            Motion.from_features(self.info.fps, own, self.info.face_channels, plan.signs)
            for own, plan in zip(features, plans, strict=True)
        ]

    def info_for(self, sentences: Sequence[Sentence]) -> ModelInfo:
        """With a variant for each gloss that is neither known nor spelled, and so is to be invented."""
        names = dict.fromkeys(gloss.name for sentence in sentences for gloss in sentence)
        unseen = [name for name in names if name not in self.info.vocabulary and not name.startswith(SPELLING_PREFIX)]
        if unseen and self.info.config.condition == LEARNED:
            raise GlosError(f"Only a model with the paper's condition can invent a sign for {unseen[0]}: spell it.")
        return replace(self.info, vocabulary=self.info.vocabulary.with_average_signs(unseen)) if unseen else self.info

    def notes(self, request: Request) -> tuple[str, ...]:
        if not request.glosses and isinstance(self.glosser, TrainedGlosser):
            if unknown := self.glosser.unknown_words(request.text):
                return (f"The glosser never learnt these words, and may have left them out: {', '.join(unknown)}",)
        return ()

    def _plans(self, request: Request) -> list[Plan]:
        if self.info.config.condition == SENTENCE_TEXT:
            if request.glosses:
                raise GlosError("This model is conditioned on a sentence's text: give it text, not glosses.")
            texts = sentences_of(request.text)
            parts = [self._sentences(replace(request, text=text)) for text in texts] or [[]]
        else:
            sentences = self._sentences(request)
            parts = [[own] for own in sentences] if self.info.config.whole_sentences and sentences else [sentences]
            texts = []
        info = self.info_for([sentence for part in parts for sentence in part])
        return [make_plan(part, info, texts[number] if texts else "") for number, part in enumerate(parts)]

    def _sentences(self, request: Request) -> list[Sentence]:
        signs: Container[str] = ANY_SIGN if request.invent else self.info.vocabulary
        if request.glosses:
            return read_sentences(request.text, signs)
        if isinstance(self.glosser, TrainedGlosser):
            return self.glosser.gloss(request.text, signs, request.glossary)
        return self.glosser.gloss(request.text, request.glossary)
