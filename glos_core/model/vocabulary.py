"""The signs that a model knows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import dist

import numpy as np

REST = 0  # the first variant of every vocabulary is the resting pose, with the gloss ""
Travel = Sequence[float]  # the steps that a transition takes: at least, and for each metre that a wrist goes
USUAL_TRAVEL = (2, 6.3)  # at USUAL_STEP_RATE
USUAL_STEP_RATE = 15
# Where a variant comes from: a recording alone, a recording that agrees with a description, or a description alone.
RECORDED, GUIDED, WRITTEN = "recorded", "guided", "written"
LIBRARY = "library"  # a variant that is no part of the model, but of a user's library


@dataclass(frozen=True)
class Variant:
    """One way to sign a gloss. `enter` and `leave` are the wrists' places (left xyz, right xyz) at its two ends."""

    gloss: str
    steps: int
    enter: Sequence[float]
    leave: Sequence[float]
    source: str = ""
    origin: str = RECORDED


def wrist_travel(before: Variant, after: Variant) -> float:
    """The metres between one sign's end and the next one's start, for the wrist that goes further."""
    return max(dist(before.leave[:3], after.enter[:3]), dist(before.leave[3:], after.enter[3:]))


class Vocabulary:
    """A model's variants, numbered by their position. Each has one learned vector for each step of its length.

    trained: the variants that were trained for each gloss.
    choices: the glosses that use other variants than those, or another order. A gloss with none is spelled.
    by_gloss: the variants that each gloss uses, its default first.
    travel: the timing of transitions between two signs, and of those from or to rest.
    text_row, first_vector: each variant's row among the text embeddings, and its first among the learned vectors.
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
        in_use = self.trained | self.choices
        self.by_gloss = {gloss: numbers for gloss, numbers in in_use.items() if gloss and numbers}
        text_rows = {gloss: row for row, gloss in enumerate(self.trained)}
        self.text_row = np.array([text_rows[variant.gloss] for variant in variants])
        self.first_vector = np.cumsum([0] + [variant.steps for variant in variants])

    def __contains__(self, gloss: object) -> bool:
        return gloss in self.by_gloss

    @property
    def vector_count(self) -> int:
        return int(self.first_vector[-1])

    def transition_steps(self, before: int, after: int) -> int:
        between_signs, at_rest = self.travel
        least, per_metre = at_rest if REST in (before, after) else between_signs
        return round(least + per_metre * wrist_travel(self.variants[before], self.variants[after]))

    def choosing(self, choices: Mapping[str, list[int]]) -> "Vocabulary":
        """The same variants, with these choices in place of the present ones."""
        return Vocabulary(self.variants, choices, self.travel)

    def with_variants(self, variants: Sequence[Variant]) -> "Vocabulary":
        """With more variants. The first that is added for a gloss becomes its default."""
        added: dict[str, list[int]] = {}
        for number, variant in enumerate(variants, start=len(self.variants)):
            added.setdefault(variant.gloss, []).append(number)
        in_use = self.trained | self.choices
        reordered = {gloss: numbers + in_use[gloss] for gloss, numbers in added.items() if gloss in in_use}
        return Vocabulary([*self.variants, *variants], self.choices | reordered, self.travel)

    def with_average_signs(self, glosses: Sequence[str]) -> "Vocabulary":
        """With glosses that training never saw. As in the paper, each gets the mean length of the known signs."""
        signs = self.variants[REST + 1 :]
        steps = np.mean([sign.steps for sign in signs])
        enter = np.mean([sign.enter for sign in signs], axis=0)
        leave = np.mean([sign.leave for sign in signs], axis=0)
        return self.with_variants([Variant(gloss, round(steps), enter, leave) for gloss in glosses])
