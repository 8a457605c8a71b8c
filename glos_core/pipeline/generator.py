"""Text to Motion."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from ..errors import GlosError
from ..language.glosser import Glosser
from ..language.glosses import Sentence, read_sentences
from ..limits import MOST_FRAMES
from ..model.folder import BUNDLED_MODEL, ModelInfo
from ..motion.motion import Motion
from .face import with_face_marks, with_neutral_face
from .plan import Plan, make_plan
from .request import Request
from .sampling import Progress, Runtime, sample_tokens
from .track import build_track


class Generator:
    """A model, ready to sign. Its networks load at their first use, and stay loaded."""

    def __init__(self, model: Path | str | None = None, device: str = "auto") -> None:
        self.folder, self.device = Path(model or BUNDLED_MODEL), device
        self.info = ModelInfo.load(self.folder)
        self._glosser = Glosser(self.info.vocabulary.by_gloss)

    @cached_property
    def runtime(self) -> Runtime:
        from ..networks.runtime import TorchRuntime  # PyTorch is slow to import, and glossing does not need it

        return TorchRuntime(self.folder, self.info, self.device)

    def gloss(self, text: str, **options: Any) -> list[Sentence]:
        """The glosses that `generate` would sign, a list for each sentence."""
        request = Request(text, **options)
        sentences = self._sentences(request)
        make_plan(sentences, self.info)  # refuses what cannot be signed
        return sentences

    def generate(self, text: str, progress: Progress | None = None, **options: Any) -> Motion:
        """`options` are the fields of `Request`. The same request gives the same motion."""
        request = Request(text, **options)
        plan = make_plan(self._sentences(request), self.info)
        frames = plan.frames * max(1, request.fps / self.info.fps / request.speed)
        if frames > MOST_FRAMES:
            raise GlosError(f"That would take {frames:,.0f} frames: split the text to stay under {MOST_FRAMES:,}.")
        motion = self.perform(plan, request.seed, progress).retimed(request.fps, request.speed)
        if request.face:
            return with_face_marks(motion)
        return replace(with_neutral_face(motion), signs=tuple(replace(sign, marks=()) for sign in motion.signs))

    def perform(self, plan: Plan, seed: int = 0, progress: Progress | None = None) -> Motion:
        """What the networks make of a plan, at the model's frame rate."""
        track = build_track(self.info.vocabulary, plan.segments)
        tokens = sample_tokens(self.runtime, self.info.config, track, seed, progress or (lambda _: None))
        return Motion.from_features(self.info.fps, self.runtime.decode(tokens), self.info.face_channels, plan.signs)

    def _sentences(self, request: Request) -> list[Sentence]:
        if request.glosses:
            return read_sentences(request.text, self.info.vocabulary)
        language = self.info.spoken_language
        if language.replace("_", "-").partition("-")[0] not in ("", "en", "eng", "english"):
            raise GlosError(
                f"Only English can be turned into glosses, and this model is for '{language}': type glosses."
            )
        return self._glosser.gloss(request.text, request.glossary)
