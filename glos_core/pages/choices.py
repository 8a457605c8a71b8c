"""What a reviewer may choose for each word of a take: its signs as they are, another variant, or another sense."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..language.word_signs import in_sense
from ..motion.spec import PHRASE_END, SignSpec
from .clips import Performer, Phrase

AS_SIGNED, VARIANT, SENSE = "as-signed", "variant", "sense"
MOST_VARIANTS = 8  # of one sign, that are offered. A corpus may have hundreds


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


def choices_for(word: Phrase, performer: Performer | None) -> list[Choice]:
    """The first is the word as it is signed. There are none if the performer has nothing else to offer."""
    others = [*_variants(word, performer), *_senses(word, performer)] if performer else []
    return [Choice(AS_SIGNED, _chosen(word), range(0)), *others] if others else []


def _variants(word: Phrase, performer: Performer) -> Iterator[Choice]:
    for position, sign in enumerate(word):
        for variant in range(1, min(performer.variants.get(sign.gloss, 0), MOST_VARIANTS) + 1):
            if variant != sign.variant:
                signs = (*word[:position], replace(sign, variant=variant), *word[position + 1 :])
                yield Choice(VARIANT, _chosen(signs), range(position, position + 1))


def _senses(word: Phrase, performer: Performer) -> Iterator[Choice]:
    for sense in filter(str.strip, word[-1].other_senses):
        signs = tuple(in_sense(word, sense))
        if all(map(performer.can_sign, signs)):
            yield Choice(SENSE, signs, range(len(signs)))


def _chosen(signs: Sequence[SignSpec]) -> Phrase:
    return tuple(replace(sign, chosen=True, doubtful=False) for sign in signs)


def _shown(sign: SignSpec) -> SignSpec:
    names = ("variant", "place", "target", "role", "inflection", "mood", "mood_strength", "mouth")
    marks = tuple(sorted(mark for mark in sign.marks if mark != PHRASE_END))
    return SignSpec(sign.gloss, marks=marks, **{name: getattr(sign, name) for name in names})
