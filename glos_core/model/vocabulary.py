"""The signs that a model knows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

REST = 0  # the first variant of every vocabulary is the resting pose, with the gloss ""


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
    rank: int = 0  # a gloss's variant of lowest rank is its default


class Vocabulary:
    """Variants are numbered by position. Each owns one learned vector, a knot, for each step of its length."""

    def __init__(self, variants: Sequence[Variant]) -> None:
        self.variants = list(variants)
        self.by_gloss: dict[str, list[int]] = {}
        for number, variant in enumerate(variants):
            self.by_gloss.setdefault(variant.gloss, []).append(number)
        for numbers in self.by_gloss.values():
            numbers.sort(key=lambda number: variants[number].rank)
        self.glosses = list(self.by_gloss)
        text_rows = {gloss: row for row, gloss in enumerate(self.glosses)}
        self.text_row = [text_rows[variant.gloss] for variant in variants]
        self.first_knot = np.cumsum([0] + [variant.steps for variant in variants])

    def __contains__(self, gloss: object) -> bool:
        return bool(gloss) and gloss in self.by_gloss

    @property
    def knots(self) -> int:
        return int(self.first_knot[-1])
