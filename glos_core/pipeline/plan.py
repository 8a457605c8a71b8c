"""Glosses to a plan: which variant is signed when, and for how long."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from ..errors import GlosError
from ..language.glosses import Gloss, Sentence
from ..model.folder import ModelInfo
from ..model.track import Segment
from ..model.vocabulary import DIGIT_SIGNS, REST, Vocabulary, is_letter
from ..motion.marks import PHRASE_END
from ..motion.motion import SPELLING_PREFIX, Sign

REST_STEPS = 2
LAST_LETTER_HOLD = 1  # more steps, which show where a spelled word ends


@dataclass(frozen=True)
class Plan:
    """`signs` counts frames at the model's rate. `text` is what a sentence-level condition reads."""

    vocabulary: Vocabulary
    segments: list[Segment]
    signs: tuple[Sign, ...]
    frames: int
    text: str = ""


def make_plan(sentences: Sequence[Sentence], info: ModelInfo, text: str = "") -> Plan:
    """Each sentence starts and ends at rest, and runs from sign to sign in between."""
    vocabulary, stride = info.vocabulary, info.config.frames_per_step
    segments, signs, step = [Segment(REST, REST_STEPS, 0)], [], REST_STEPS

    def append(variant: int, steps: int, pause: int = 0) -> int:
        """Returns the step at which the variant itself starts."""
        nonlocal step
        segments.append(Segment(variant, steps, vocabulary.transition_steps(segments[-1].variant, variant) + pause))
        step += segments[-1].lead_in + steps
        return step - steps

    for sentence in sentences:
        pause, rested = 0, step
        for gloss in sentence:
            variants = variants_of(gloss, vocabulary)
            lengths = [vocabulary.variants[variant].steps for variant in variants]
            lengths[-1] += LAST_LETTER_HOLD * gloss.name.startswith(SPELLING_PREFIX)
            lengths = [max(1, round(length * gloss.length)) for length in lengths]
            start = append(variants[0], lengths[0], pause)
            for variant, length in zip(variants[1:], lengths[1:], strict=True):
                append(variant, length)
            signs.append(_sign(gloss, start * stride, step * stride, (start - rested) * stride if rested else 0))
            pause, rested = int(PHRASE_END in gloss.marks), 0
        signs[-1] = replace(signs[-1], ends_sentence=True, fall=append(REST, REST_STEPS) * stride - signs[-1].end)
    return Plan(vocabulary, segments, tuple(signs), step * stride, text)


def _sign(gloss: Gloss, start: int, end: int, rise: int) -> Sign:
    shared = {key: own for key, own in vars(gloss).items() if key not in ("name", "variant")}
    variant = 1 if gloss.name.startswith(SPELLING_PREFIX) else gloss.variant + 1
    return Sign(gloss.name, start, end, variant=variant, rise=rise, **shared)


def signs_of(plans: Sequence[Plan]) -> list[Sign]:
    """With the plans laid end to end."""
    starts = accumulate((plan.frames for plan in plans), initial=0)
    return [
        sign.moved(start) if start else sign for plan, start in zip(plans, starts, strict=False) for sign in plan.signs
    ]


def plan_of_variants(variants: Sequence[int], info: ModelInfo) -> Plan:
    """One sentence of these variants, whether or not any gloss defaults to them."""
    vocabulary = info.vocabulary.choosing({f"#{number}": [number] for number in variants})
    return make_plan([[Gloss(f"#{number}") for number in variants]], replace(info, vocabulary=vocabulary))


def variants_of(gloss: Gloss, vocabulary: Vocabulary) -> list[int]:
    """One variant for a sign, or one a letter for a spelled word."""
    if known := vocabulary.by_gloss.get(gloss.name):
        if gloss.variant >= len(known):
            raise GlosError(f"{gloss.name} has no variant {gloss.variant + 1}: use a number up to {len(known)}.")
        return [known[gloss.variant]]
    letters = [DIGIT_SIGNS.get(letter, letter) for letter in gloss.name.removeprefix(SPELLING_PREFIX)]
    # A Chinese word's characters may each be a sign, but those do not spell it.
    missing = next((own for own in letters if own not in vocabulary or not own.isupper()), None)
    if missing:
        word = gloss.words or gloss.name
        if not any(map(is_letter, vocabulary.by_gloss)):
            raise GlosError(f"This model has no sign for '{word}' and no alphabet to spell it with: use another word.")
        raise GlosError(f"This model cannot sign or spell '{word}' (it has no '{missing}'): reword it in its alphabet.")
    return [vocabulary.by_gloss[letter][0] for letter in letters]
