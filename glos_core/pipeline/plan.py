"""Signs to a plan: which variant is signed when, and for how long."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from ..language.lexicon import Lexicon
from ..model.folder import ModelInfo
from ..model.track import Segment
from ..model.vocabulary import LIBRARY, RECORDED, REST, WRITTEN, Vocabulary
from ..motion.spec import PHRASE_END, Sentence, Sign, SignSpec
from ..space.inflection import inflected_segments

REST_STEPS = 2
LAST_LETTER_HOLD = 1  # more steps, which show where a spelled word ends
PHRASE_PAUSE = 1  # more steps, in the transition after a phrase


@dataclass(frozen=True)
class PlannedSign:
    """A spec with its segments: one for a sign, or one a letter. The first has no transition into it yet."""

    spec: SignSpec
    segments: tuple[Segment, ...]

    @property
    def steps(self) -> int:
        return sum(segment.lead_in + segment.steps for segment in self.segments)

    @property
    def is_spelling(self) -> bool:
        """Whether its segments are a word's letters."""
        return self.spec.spelled and len(self.segments) > 1


@dataclass(frozen=True)
class Plan:
    """`signs` counts frames at the model's rate. `text` is what a sentence-level condition reads."""

    vocabulary: Vocabulary
    segments: list[Segment]
    signs: tuple[Sign, ...]
    frames: int
    text: str = ""
    planned: tuple[PlannedSign, ...] = ()


def plan_sign(spec: SignSpec, lexicon: Lexicon) -> PlannedSign:
    vocabulary, variants = lexicon.vocabulary, lexicon.variants(spec)
    segments = []
    for number, variant in enumerate(variants):
        steps = vocabulary.variants[variant].steps
        if spec.spelled and number == len(variants) - 1:
            steps += LAST_LETTER_HOLD
        lead_in = vocabulary.transition_steps(variants[number - 1], variant) if number else 0
        segments.append(Segment(variant, max(1, round(steps * spec.length)), lead_in))
    library_sign = spec.gloss if vocabulary.variants[variants[0]].source == LIBRARY and not spec.spelled else None
    if library_sign != spec.library_sign:
        spec = replace(spec, library_sign=library_sign)
    return PlannedSign(spec, inflected_segments(spec, segments, lexicon.language.code))


def transition_steps(before: PlannedSign | None, after: PlannedSign | None, vocabulary: Vocabulary) -> int:
    """From the end of one sign straight to the start of the next. None is the pose of rest."""
    steps = vocabulary.transition_steps(
        before.segments[-1].variant if before else REST, after.segments[0].variant if after else REST
    )
    return steps + PHRASE_PAUSE if before and after and PHRASE_END in before.spec.marks else steps


def lay_out(planned: Iterable[PlannedSign], info: ModelInfo, text: str = "") -> Plan:
    """The signs one after another. The hands start at rest, and rest where a sign says so and after the last."""
    planned = list(planned)
    planned[-1:] = [replace(last, spec=replace(last.spec, ends_sentence=True, runs_on=False)) for last in planned[-1:]]
    stride, segments, signs = info.config.frames_per_step, [Segment(REST, REST_STEPS, 0)], []
    step, before = REST_STEPS, None
    for sign in planned:
        lead_in = transition_steps(before, sign, info.vocabulary)
        segments += [replace(sign.segments[0], lead_in=lead_in), *sign.segments[1:]]
        start, rise, fall = step + lead_in, 0 if before else lead_in, 0
        step = end = start + sign.steps
        before = sign
        if sign.spec.rests:
            fall = transition_steps(sign, None, info.vocabulary)
            segments.append(Segment(REST, REST_STEPS, fall))
            step, before = end + fall + REST_STEPS, None
        origins = {info.vocabulary.variants[segment.variant].origin for segment in sign.segments}
        source = origins.pop() if origins in ({WRITTEN}, {LIBRARY}) else RECORDED
        played = {"rise": rise * stride, "fall": fall * stride, "source": source}
        signs.append(Sign.of(sign.spec, start * stride, end * stride, **played))
    return Plan(info.vocabulary, segments, tuple(signs), step * stride, text, tuple(planned))


def make_plan(sentences: Sequence[Sentence], info: ModelInfo, text: str = "") -> Plan:
    """A plan of whole sentences, whose signs the model has or can spell."""
    lexicon = Lexicon(info.vocabulary, info.language)
    specs = (spec for *body, last in sentences for spec in (*body, replace(last, ends_sentence=True)))
    return lay_out((plan_sign(spec, lexicon) for spec in specs), info, text)


def plan_of_variants(variants: Sequence[int], info: ModelInfo) -> Plan:
    """One sentence of these variants, whether or not any gloss defaults to them."""
    vocabulary = info.vocabulary.choosing({f"#{number}": [number] for number in variants})
    return make_plan([[SignSpec(f"#{number}") for number in variants]], replace(info, vocabulary=vocabulary))


def planned_of(plans: Sequence[Plan]) -> list[PlannedSign]:
    return [sign for plan in plans for sign in plan.planned]


def signs_of(plans: Sequence[Plan]) -> list[Sign]:
    """The signs of the plans, with the plans laid end to end."""
    starts = accumulate((plan.frames for plan in plans), initial=0)
    return [
        sign.moved(start) if start else sign for plan, start in zip(plans, starts, strict=False) for sign in plan.signs
    ]
