"""What a reviewer may choose for each word of a take: its signs as they are, another variant, or another sense."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from ..motion.spec import PHRASE_END, SignSpec
from .clips import Performer, Phrase

AS_SIGNED, VARIANT, SENSE = "as-signed", "variant", "sense"
MOST_VARIANTS = 8  # of one sign, that are offered. A corpus may have hundreds
Spec = TypeVar("Spec", bound=SignSpec)


@dataclass(frozen=True)
class Choice:
    """kind: AS_SIGNED, VARIANT or SENSE. signs: those that would take the place of all the word's signs.

    new: the positions among them of those that the take has no frames for.
    """

    kind: str
    signs: Phrase
    new: range

    def clip_phrase(self, in_context: bool) -> Phrase:
        """Its new signs, with only what shows in a clip. Unless `in_context`, they have no places, marks or moods."""
        signs = self.signs[self.new.start : self.new.stop]
        return tuple(_shown(sign) if in_context else SignSpec(sign.gloss, variant=sign.variant) for sign in signs)


def signs_by_word(signs: Sequence[Spec]) -> list[list[Spec]]:
    """A sentence's signs, in runs that each stand for one word or expression."""
    words: list[list[Spec]] = []
    for sign in signs:
        if words and _continues_word(words[-1][-1], sign):
            words[-1].append(sign)
        else:
            words.append([sign])
    return words


def choices_for(word: Phrase, performer: Performer | None) -> list[Choice]:
    """The first is the word as it is signed. There are none if the performer has nothing else to offer."""
    others = [*_variants(word, performer), *_senses(word, performer)] if performer else []
    return [Choice(AS_SIGNED, _chosen(word), range(0)), *others] if others else []


def _continues_word(before: SignSpec, sign: SignSpec) -> bool:
    is_typed_twice = sign.gloss == before.gloss == SignSpec.from_typed(sign.words).gloss
    is_same_word = bool(sign.words) and (sign.words, sign.other_senses) == (before.words, before.other_senses)
    return is_same_word and not (is_typed_twice or before.ends_sentence or PHRASE_END in before.marks)


def _variants(word: Phrase, performer: Performer) -> Iterator[Choice]:
    for position, sign in enumerate(word):
        for variant in range(1, min(performer.variants.get(sign.gloss, 0), MOST_VARIANTS) + 1):
            if variant != sign.variant:
                signs = (*word[:position], replace(sign, variant=variant), *word[position + 1 :])
                yield Choice(VARIANT, _chosen(signs), range(position, position + 1))


def _senses(word: Phrase, performer: Performer) -> Iterator[Choice]:
    """A sense's signs keep the word's marks and cue, and its former signs become one of its other senses."""
    last = word[-1]
    former = " ".join(SignSpec(sign.gloss, variant=sign.variant).typed() for sign in word)
    for sense in last.other_senses:
        typed = [SignSpec.from_typed(gloss) for gloss in sense.split()]
        if not (typed and all(map(performer.can_sign, typed))):
            continue
        other_senses = (former, *(other for other in last.other_senses if other != sense))
        ending = replace(last, other_senses=other_senses)
        leading = replace(
            ending,
            marks=tuple(mark for mark in last.marks if mark != PHRASE_END),
            cue=word[0].cue,
            place=None if last.target else last.place,  # only a paraphrase's last sign inflects or agrees
            target=None,
            inflection=None,
            pause=0,
            ends_sentence=False,
            runs_on=False,
        )
        models = [*[leading] * (len(typed) - 1), ending]
        signs = [
            replace(model, gloss=sign.gloss, variant=sign.variant, substituted=_is_synonym(sign, last.words))
            for model, sign in zip(models, typed, strict=True)
        ]
        yield Choice(SENSE, _chosen(signs), range(len(signs)))


def _is_synonym(sign: SignSpec, words: str) -> bool:
    """Whether the sign bears the name of another word than these, as MANAGE does for 'runs' and RUN-FLOW does not."""
    return not sign.spelled and not any(words.upper().startswith(part) for part in sign.gloss.split("-"))


def _chosen(signs: Sequence[SignSpec]) -> Phrase:
    return tuple(replace(sign, chosen=True, doubtful=False) for sign in signs)


def _shown(sign: SignSpec) -> SignSpec:
    names = ("variant", "place", "target", "role", "inflection", "mood", "mood_strength", "mouth")
    marks = tuple(sorted(mark for mark in sign.marks if mark != PHRASE_END))
    return SignSpec(sign.gloss, marks=marks, **{name: getattr(sign, name) for name in names})
