"""The notation's words for directions."""

from itertools import combinations_with_replacement

import numpy as np

from ..errors import GlosError
from ..motion.rotations import unit
from .form import Vector
from .tables import known_word

DIRECTIONS = {
    "side": (1, 0, 0),
    "across": (-1, 0, 0),
    "up": (0, 1, 0),
    "down": (0, -1, 0),
    "out": (0, 0, 1),
    "in": (0, 0, -1),
}


def as_vector(values: np.ndarray) -> Vector:
    side, up, out = (np.round(values, 6) + 0.0).tolist()
    return side, up, out


def is_direction(text: str) -> bool:
    return all(word in DIRECTIONS for word in text.split("-"))


def parse_direction(text: str) -> Vector:
    """A unit vector, from a word or from several joined by hyphens: up-out lies halfway, up-up-out nearer to up."""
    total = np.sum([DIRECTIONS[known_word(word, DIRECTIONS, "direction")] for word in text.split("-")], 0)
    if not total.any():
        raise GlosError(f"'{text}' points nowhere, as its words cancel: remove one.")
    return as_vector(total / np.linalg.norm(total))


def direction_words(vector: np.ndarray) -> str:
    """The direction of up to three words that is nearest to a (side, up, out) vector."""
    combinations = (words for count in (1, 2, 3) for words in combinations_with_replacement(DIRECTIONS, count))
    sums = {"-".join(words): np.sum([DIRECTIONS[word] for word in words], 0) for words in combinations}
    return max(sums, key=lambda text: round(float(unit(sums[text]) @ vector), 6))
