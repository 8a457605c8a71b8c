"""The signs that a model knows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

REST = 0  # the first variant of every vocabulary is the resting pose, with the gloss ""
DIGIT_SIGNS = dict(zip("0123456789", "ZERO ONE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE".split(), strict=True))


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


class Vocabulary:
    """Variants are numbered by position. Each owns one learned vector, a knot, for each step of its length.

    A gloss has the variants that were trained for it, the first as its default, unless `choices` gives it others.
    With none, it is spelled.
    """

    def __init__(self, variants: Sequence[Variant], choices: Mapping[str, list[int]] | None = None) -> None:
        self.variants, self.choices = list(variants), dict(choices or {})
        self.trained: dict[str, list[int]] = {}
        for number, variant in enumerate(variants):
            self.trained.setdefault(variant.gloss, []).append(number)
        if any(not REST < number < len(variants) for numbers in self.choices.values() for number in numbers):
            raise ValueError("a choice names no variant")
        self.by_gloss = {gloss: own for gloss, own in (self.trained | self.choices).items() if gloss and own}
        text_rows = {gloss: row for row, gloss in enumerate(self.trained)}
        self.text_row = [text_rows[variant.gloss] for variant in variants]
        self.first_knot = np.cumsum([0] + [variant.steps for variant in variants])

    def __contains__(self, gloss: object) -> bool:
        return gloss in self.by_gloss

    @property
    def knots(self) -> int:
        return int(self.first_knot[-1])
