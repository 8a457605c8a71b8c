"""The signs that a model knows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import dist

import numpy as np

REST = 0  # the first variant of every vocabulary is the resting pose, with the gloss ""
DIGIT_SIGNS = dict(zip("0123456789", "ZERO ONE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE".split(), strict=True))
Travel = Sequence[float]  # the steps that a transition takes: at least, and for each metre that a wrist goes
USUAL_TRAVEL = (2, 6.3)  # at USUAL_STEP_RATE
USUAL_STEP_RATE = 15


def is_letter(gloss: str) -> bool:
    """A gloss of one capital is that letter of the manual alphabet."""
    return len(gloss) == 1 and gloss.isupper()


@dataclass(frozen=True)
class Variant:
    """One way to sign a gloss. `enter` and `leave` are the wrists' places (left xyz, right xyz) at its two ends."""

    gloss: str
    steps: int
    enter: Sequence[float]
    leave: Sequence[float]
    source: str = ""


def wrist_travel(before: Variant, after: Variant) -> float:
    """In metres, of the wrist that goes further."""
    return max(dist(before.leave[:3], after.enter[:3]), dist(before.leave[3:], after.enter[3:]))


class Vocabulary:
    """Variants are numbered by position. Each owns one learned vector, a knot, for each step of its length.

    A gloss has the variants that were trained for it, the first as its default, unless `choices` gives it others.
    With none, it is spelled. `travel` times the transitions between two signs, and those from or to rest.
    """

    def __init__(
        self,
        variants: Sequence[Variant],
        choices: Mapping[str, list[int]] | None = None,
        travel: Sequence[Travel] = (USUAL_TRAVEL, USUAL_TRAVEL),
    ) -> None:
        self.variants, self.choices = list(variants), dict(choices or {})
        self.travel = tuple((float(least), float(per_metre)) for least, per_metre in travel)
        self.trained: dict[str, list[int]] = {}
        for number, variant in enumerate(variants):
            self.trained.setdefault(variant.gloss, []).append(number)
        if any(not REST < number < len(variants) for numbers in self.choices.values() for number in numbers):
            raise ValueError("a choice names no variant")
        self.by_gloss = {gloss: own for gloss, own in (self.trained | self.choices).items() if gloss and own}
        text_rows = {gloss: row for row, gloss in enumerate(self.trained)}
        self.text_row = np.array([text_rows[variant.gloss] for variant in variants])
        self.first_knot = np.cumsum([0] + [variant.steps for variant in variants])

    def __contains__(self, gloss: object) -> bool:
        return gloss in self.by_gloss

    @property
    def knots(self) -> int:
        return int(self.first_knot[-1])

    def transition_steps(self, before: int, after: int) -> int:
        least, per_metre = self.travel[REST in (before, after)]
        return round(least + per_metre * wrist_travel(self.variants[before], self.variants[after]))

    def choosing(self, choices: Mapping[str, list[int]]) -> "Vocabulary":
        return Vocabulary(self.variants, choices, self.travel)

    def with_variants(self, variants: Sequence[Variant]) -> "Vocabulary":
        """Each added variant's gloss now defaults to the first that is added for it."""
        added: dict[str, list[int]] = {}
        for number, variant in enumerate(variants, start=len(self.variants)):
            added.setdefault(variant.gloss, []).append(number)
        ours = self.trained | self.choices
        choices = self.choices | {gloss: own + ours[gloss] for gloss, own in added.items() if gloss in ours}
        return Vocabulary([*self.variants, *variants], choices, self.travel)

    def with_average_signs(self, glosses: Sequence[str]) -> "Vocabulary":
        """As the paper treats a gloss that training never saw: it gets the mean length of all the others."""
        steps, enter, leave = (
            np.mean([getattr(own, name) for own in self.variants[1:]], axis=0) for name in ("steps", "enter", "leave")
        )
        return self.with_variants([Variant(gloss, round(steps), enter, leave) for gloss in glosses])
