"""Signing a word in another of its senses."""

from glos_core.errors import GlosError
from glos_core.language.word_signs import in_sense, word_around
from glos_core.motion.spec import Sign

from .entry import recording
from .plan import Signing


def choose_sense(signing: Signing, index: int, sense: str) -> int:
    """Put the typed glosses `sense` in place of all the signs of one word. Return the index of the first."""
    signs = signing.specs()
    if sense not in signs[index].other_senses:
        raise GlosError(f"'{sense[:40]}' is not one of that sign's other senses: choose one from its list.")
    word = word_around(signs, index)
    start, frame = int(word.start), signing.signs[word.start].start
    for _ in signs[word]:
        signing.signs.remove(start)
    for position, spec in enumerate(in_sense(signs[word], sense), start):
        with recording():
            entry = signing.signs.add()
            entry.show(Sign.of(spec, frame, frame))
            entry.keyed, entry.changed = "", True
        signing.signs.move(len(signing.signs) - 1, position)
    return start
