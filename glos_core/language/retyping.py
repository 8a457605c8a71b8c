"""Bringing signs into line with glosses that a reviewer has typed over them."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from ..errors import GlosError
from ..model.language import SignedLanguage
from ..motion.spec import SignSpec
from .glosses import read_typed, write_typed

# The fields that typed glosses show, beside the gloss and its variant.
TYPED_FIELDS = ("marks", "place", "target", "role", "inflection", "mood", "mood_strength", "mouth", "ends_sentence")


def retyped(signs: Sequence[SignSpec], text: str, language: SignedLanguage) -> list[SignSpec]:
    """The signs of `text`, in place of one or more whole sentences. They are not yet looked up in any vocabulary.

    A sign that stays keeps all that the typing did not change. A new one takes the cue of the sign that it replaces, or
    else of its neighbour. So `write_typed(signs)` gives back `signs`.
    """
    if text.split() == write_typed(signs).split():
        return list(signs)
    if not (typed := typed_signs(text, language)):
        raise GlosError(f"There are no glosses in '{text[:40]}': type some, as in HELLO , MY NAME fs-ANA.")
    implied, result = as_read_back(signs, language), []
    matcher = SequenceMatcher(None, [sign.gloss for sign in signs], [sign.gloss for sign in typed], autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        for position, spec in enumerate(typed[new_start:new_end]):
            if kind == "equal":
                result.append(_with_differences(signs[old_start + position], implied[old_start + position], spec))
                continue
            replaced = old_start + position * (old_end - old_start) // (new_end - new_start)
            beside = signs[replaced if kind == "replace" else max(old_start - 1, 0)]
            result.append(replace(spec, words="", cue=beside.cue, sentence=beside.sentence, runs_on=spec.ends_sentence))
    return [*result[:-1], replace(result[-1], ends_sentence=True, runs_on=signs[-1].runs_on)]


def typed_signs(text: str, language: SignedLanguage) -> list[SignSpec]:
    """The signs of all the sentences in some typed glosses."""
    return [spec for sentence in read_typed(text, language) for spec in sentence]


def as_read_back(signs: Sequence[SignSpec], language: SignedLanguage) -> Sequence[SignSpec]:
    """The signs as their typed form reads back. A corpus's gloss may have punctuation in it, and then it does not."""
    try:
        reread = typed_signs(write_typed(signs), language)
    except GlosError:
        return signs
    return reread if len(reread) == len(signs) else signs


def _with_differences(sign: SignSpec, implied: SignSpec, typed: SignSpec) -> SignSpec:
    """`sign`, changed wherever what is `typed` now differs from what its former typed form `implied`."""
    changes = {name: getattr(typed, name) for name in TYPED_FIELDS if getattr(typed, name) != getattr(implied, name)}
    if "marks" in changes:
        kept = (mark for mark in sign.marks if mark in typed.marks or mark not in implied.marks)
        changes["marks"] = tuple(dict.fromkeys([*kept, *(mark for mark in typed.marks if mark not in implied.marks)]))
    if "ends_sentence" in changes:
        changes["runs_on"] = typed.ends_sentence
    return replace(sign, variant=typed.variant, **changes)
