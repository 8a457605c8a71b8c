"""Text to Motion. `Generator.answer_all` is the one way through."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, cast

from ..checks import located
from ..errors import GlosError
from ..language.glossary import Glossary
from ..language.glosser import Glosser, TypedGlosser
from ..language.lexicon import Lexicon
from ..library.contents import NO_LIBRARY
from ..model.bundled import model_folder
from ..model.fingerprint import model_fingerprint
from ..model.folder import ModelInfo, model_name
from ..motion.motion import Motion, joined
from ..motion.provenance import Credit, Provenance
from ..motion.spec import Sentence
from ..retargeting.retarget import left_handed
from ..space.inflection import inflection_notes
from ..space.parting import part_hands
from ..space.signing import in_space
from .clips import file_requests
from .clock import Clock, steady_clock
from .conditions import Conditioner
from .corrections import gloss_corrected
from .credits import borrowed_signs, borrowing_notes
from .face import with_face
from .frame_limit import check_cue_times, check_frames, check_samples
from .glossers import load_glosser, translator_server
from .glossing import Glossed, gloss_plan, gloss_script
from .library_signs.pace import pace_of
from .library_signs.playing import plan_of_stand_ins, restore_stored_motion, with_same_channels, with_stored_motion
from .library_signs.sources import SignSources
from .library_signs.vocabulary import LibraryVocabulary
from .moving import for_model
from .notes import review_notes, summary
from .plan import Plan, lay_out, plan_sign
from .request import Request
from .runtimes import load_runtime
from .sampling import Progress, Runtime, decode, sample_tokens
from .schedule import Schedule
from .sheets import gloss_sheet
from .tokens import TokenText

TRANSLATING_SHARE = 0.8  # of the progress, when a language model translates


class Generator:
    """A model, ready to sign. Its networks load at their first use, and stay loaded.

    model: "recorded" (the default), "free", or a model's folder.
    signs: the folder of a library of the user's own signs. It is looked at again for each request.
    translator: the URL of an OpenAI-compatible server. If it is given, English text is sent there to be translated.
    translator_model: the name of that server's model.
    translator_key: its key. If None, the environment's or the key file's.
    """

    def __init__(
        self,
        model: Path | str | None = None,
        device: str = "auto",
        *,
        signs: Path | str | None = None,
        translator: str | None = None,
        translator_model: str = "",
        translator_key: str | None = None,
    ) -> None:
        self.folder, self.device = model_folder(model), device
        self.info = ModelInfo.load(self.folder)
        self.name = model_name(self.folder)
        self.credit = Credit(self.name, self.info.terms)
        self._sources = SignSources(self.info, None if signs is None else Path(signs))
        self._conditioner = Conditioner(self.info, device)
        self._pace = lru_cache(maxsize=4)(partial(pace_of, self.info))  # clips share one
        self._translator = translator_server(self.info, translator, translator_model, translator_key)

    @cached_property
    def runtime(self) -> Runtime:
        return load_runtime(self.folder, self.info, self.device)

    @cached_property
    def glosser(self) -> Glosser:
        """The glosser of the model's spoken language."""
        return load_glosser(self.folder, self.info, self.device)

    @cached_property
    def _token_text(self) -> TokenText:
        return TokenText(self.info.config, model_fingerprint(self.folder, self.info))

    def lexicon(self) -> Lexicon:
        """All that it can sign now: the model's signs, and its library's."""
        self._sources.refresh()
        return Lexicon(self._sources.with_library(NO_LIBRARY).vocabulary, self.info.language)

    def load(self) -> None:
        """Load the networks and the glosser now, so that the first request is quick."""
        # A model whose glosser cannot run here still takes typed glosses.
        with self._loading_networks(), suppress(GlosError):
            self._glossed(Request("a"), self.glosser)
        _ = self.runtime, self._token_text

    def gloss(self, text: str = "", script: Path | str | None = None, **options: Any) -> list[Sentence]:
        """The signs that `generate` would sign: a list for each sentence."""
        return self.gloss_request(_request(text, script, options)).sentences

    def generate(
        self, text: str = "", progress: Progress | None = None, script: Path | str | None = None, **options: Any
    ) -> Motion:
        """Sign `text`, or the file `script`. `options` are a `Request`'s. The same signs give the same motion."""
        return self.answer_all([_request(text, script, options)], progress)[0]

    def answer_all(self, requests: Sequence[Request], progress: Progress | None = None) -> list[Motion]:
        """Gloss, plan, time, sample and finish each request's script. They share batches, limits and one seed."""
        glossed, plans, clocks = [], [], []
        self._sources.refresh()
        report = progress or (lambda _: None)
        translating = TRANSLATING_SHARE if self._translator and any(map(_is_english, requests)) else 0
        check_cue_times(requests)
        with self._loading_networks():
            if not translating:  # a language model's signs may be fewer than the glosser's
                check_samples([one for one in requests if _is_english(one) and not one.script.parts], self._clock_alone)
            glossers = self._translated(requests, lambda share: report(translating * share))
            for number, request in enumerate(requests, start=1):
                with located(f"clip {number}" if len(requests) > 1 and not request.signs else ""):
                    glossed.append(self._glossed(request, glossers.get(number - 1), may_be_empty=len(requests) > 1))
                    plans.append(self._plans(request, glossed[-1]))
                    clocks.append(self._clock(request, plans[-1]))
        check_frames(requests, clocks)
        performed = self.perform(
            [plan for parts in plans for plan in parts],
            requests[0].seed,
            lambda share: report(translating + (1 - translating) * share),
        )
        performed.reverse()  # each is popped, so that its memory is free once it has been retimed
        return [
            self._finished(clock.applied(self._in_space(performed, parts, request), request.fps), request, signs, parts)
            for request, signs, parts, clock in zip(requests, glossed, plans, clocks, strict=True)
        ]

    def gloss_request(self, request: Request) -> Glossed:
        """The request's signs, with what is left out. No frames are made, so there is no limit on them."""
        self._sources.refresh()
        return self._glossed(request, self._translated([request], lambda _: None).get(0))

    def perform(self, plans: Sequence[Plan], seed: int = 0, progress: Progress | None = None) -> list[Motion]:
        """What the networks make of each plan, at the model's frame rate."""
        info, conditions = self.info, self._conditioner.conditions(self.runtime, list(map(plan_of_stand_ins, plans)))
        known = [self._token_text.known_tokens(plan.signs, plan.frames) for plan in plans]
        sampled = sample_tokens(self.runtime, info.config, conditions, known, seed, progress or (lambda _: None))
        del conditions, known  # so that the decoder's output can take their memory
        motions = (
            Motion.from_features(
                info.fps,
                decode(self.runtime, info.config, tokens),
                info.face_channels,
                self._token_text.written_into(plan.signs, tokens),
            )
            for tokens, plan in zip(sampled, plans, strict=True)
        )
        return list(map(with_stored_motion, motions, plans))

    def info_for(self, sentences: Sequence[Sentence]) -> ModelInfo:
        """The model with a variant for each gloss that is neither known nor spelled, and so is to be invented."""
        unspelled = dict.fromkeys(sign.gloss for sentence in sentences for sign in sentence if not sign.spelled)
        if not (unseen := [gloss for gloss in unspelled if gloss not in self.info.vocabulary]):
            return self.info
        if not self.info.config.condition_kind.can_invent:
            raise GlosError(f"Only a model with the paper's condition can invent a sign for {unseen[0]}: spell it.")
        return replace(self.info, vocabulary=self.info.vocabulary.with_average_signs(unseen))

    def _translated(self, requests: Sequence[Request], progress: Progress) -> dict[int, Glosser]:
        """The language model's work on each request of English, by its position. It is empty if there is no model."""
        english = {position: request for position, request in enumerate(requests) if _is_english(request)}
        if not (self._translator and english):
            return {}
        from ..language.translator.translation import translate

        scripts = [
            (request.script.texts, self._sources.glossary(request), request.script.passage_starts)
            for request in english.values()
        ]
        library = next(iter(english.values())).library  # clips share it
        lexicon = Lexicon(self._sources.with_library(library).vocabulary, self.info.language)
        return dict(zip(english, translate(scripts, self._translator, self.glosser, lexicon, progress), strict=True))

    def _glossed(self, request: Request, glosser: Glosser | None, may_be_empty: bool = False) -> Glossed:
        """The request's signs, by `glosser` if one is given, or else in the usual way.

        `may_be_empty`: it is one of several clips, and if none of its words can be signed, the signer rests.
        """
        lexicon = Lexicon(self._sources.with_library(request.library).vocabulary, self.info.language, request.invent)
        script, english = for_model(request.script, self.credit, lexicon), None
        if script.signs:
            return gloss_plan(script, lexicon, request.inpaint)
        if request.glosses and not script.parts:
            return gloss_script(script, TypedGlosser(), lexicon, Glossary({}), may_be_empty)
        glossaries = self._sources.glossary(request), cast(Glossary, request.glossary)
        if not script.parts:
            return gloss_corrected(script, glosser or self.glosser, lexicon, *glossaries, may_be_empty)
        if script.paragraphs:
            english = gloss_corrected(script, glosser or self.glosser, lexicon, *glossaries, may_be_empty=True)
        return gloss_sheet(script, english, lexicon)

    def _plans(self, request: Request, glossed: Glossed) -> list[Plan]:
        """One plan for the whole take, or one a sentence for a model that learnt whole sentences."""
        known = self._sources.with_library(request.library).vocabulary
        unknown = [sign for sign in glossed.signs if sign.gloss not in known]
        info = self._sources.with_library(request.library, self.info_for([unknown]))
        lexicon = Lexicon(info.vocabulary, info.language)
        if isinstance(info.vocabulary, LibraryVocabulary):
            info.vocabulary.load(number for spec in glossed.signs for number in lexicon.variants(spec))
        planned = [plan_sign(spec, lexicon) for spec in glossed.signs]
        if not planned:
            return [lay_out([], info)]
        if info.config.condition_kind.needs_text:
            if request.glosses or request.script.is_plan or request.script.cues:
                raise GlosError("This model is conditioned on a sentence's text, and signs plain text only.")
            remaining = iter(planned)
            return [lay_out(islice(remaining, len(signs)), info, text) for text, signs in glossed.passages]
        if request.script.cues:
            planned = Schedule(request.script.cues, self._pace(info.vocabulary, request.speed)).arranged(planned)
        elif info.config.whole_sentences and not request.script.is_plan:
            planned = [replace(sign, spec=replace(sign.spec, runs_on=False)) for sign in planned]
        if not info.config.whole_sentences:
            return [lay_out(planned, info)]
        ends = [number for number, sign in enumerate(planned, start=1) if sign.spec.rests]
        return [lay_out(planned[start:end], info) for start, end in zip([0, *ends], ends, strict=False)]

    def _clock(self, request: Request, plans: Sequence[Plan]) -> Clock:
        pace = self._pace(plans[0].vocabulary, request.speed)
        if plans[0].signs and request.script.cues:
            return Schedule(request.script.cues, pace).clock(plans)
        return steady_clock(plans, pace)

    def _clock_alone(self, request: Request) -> Clock:
        """The clock of a request that is only to be measured."""
        return self._clock(request, self._plans(request, self._glossed(request, None)))

    def _in_space(self, performed: list[Motion], plans: Sequence[Plan], request: Request) -> Motion:
        """The plans' motions, which are popped from `performed`, signed in space and joined."""
        settings = self.info.language.code, request.left_handed, request.inpaint
        parts = [in_space(performed.pop(), plan.signs, plan.segments, *settings) for plan in plans]
        return joined(with_same_channels(parts))

    def _finished(self, motion: Motion, request: Request, glossed: Glossed, plans: Sequence[Plan]) -> Motion:
        """A timed motion with its face, its handedness, and all that its user should be told."""
        language, notes = self.info.language, [*glossed.notes, *summary(motion.cues, glossed.left_out)]
        notes += inflection_notes(motion.signs, language.code)
        if not request.inpaint and any(map(self._token_text.is_foreign, request.script.signs)):
            notes.append("Some signs bring the tokens of another model, and so have been signed anew.")
        borrowed = borrowed_signs(plans)
        notes += borrowing_notes(borrowed, self.credit)
        provenance = Provenance(*self.credit, request.left_handed).with_credits(borrowed)
        motion = replace(motion, sentences=glossed.script_sentences, provenance=provenance)
        if request.script.is_plan and not request.inpaint:
            notes += review_notes(motion)
        motion = replace(motion, notes=tuple(notes), left_out=glossed.left_out, language=language.code)
        if not self._pace(self.info.vocabulary, request.speed).is_learnt:  # else it is played as the networks made it
            part_hands(motion)
        motion = with_face(motion, language, request)
        restore_stored_motion(motion, plans, request)
        return left_handed(motion) if request.left_handed else motion

    @contextmanager
    def _loading_networks(self) -> Iterator[None]:
        """Load the networks on another thread while the block runs. A fault is left for their first use to raise."""

        def load() -> None:
            with suppress(GlosError):
                _ = self.runtime, self._token_text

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


def _is_english(request: Request) -> bool:
    return bool(request.script.paragraphs and (request.script.parts or not request.glosses))


def _request(text: str, script: Path | str | None, options: dict[str, Any]) -> Request:
    if script is None:
        return Request(text, **options)
    if text:
        raise GlosError("Give only one of 'text' and 'script'.")
    return file_requests(Path(script), False, **options)[0]
