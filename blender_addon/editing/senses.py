"""Signing a word in another of its senses."""

from dataclasses import replace

from glos_core.errors import GlosError
from glos_core.motion.spec import PHRASE_END, Sign, SignSpec

from .entry import recording
from .plan import Signing


def choose_sense(signing: Signing, index: int, sense: str) -> int:
    """Put the typed glosses `sense` in place of all the signs of one word. Return the index of the first.

    They keep the word's marks and cue, and its former signs become one of its other senses.
    """
    chosen = signing.signs[index].spec()
    if sense not in chosen.other_senses:
        raise GlosError(f"'{sense[:40]}' is not one of that sign's other senses: choose one from its list.")

    def is_same_word(other: int) -> bool:
        entry = signing.signs[other] if 0 <= other < len(signing.signs) else None
        return bool(entry and (entry.words, entry.other_senses()) == (chosen.words, chosen.other_senses))

    start, end = index, index + 1
    while is_same_word(start - 1) and not signing.signs[start - 1].phrase_end:
        start -= 1
    while is_same_word(end) and not signing.signs[end - 1].phrase_end:
        end += 1
    former = " ".join(entry.spec().typed() for entry in signing.signs[start:end])
    last, frame, glosses = signing.signs[end - 1].spec(), signing.signs[start].start, sense.split()
    other_senses = (former, *(other for other in chosen.other_senses if other != sense))
    for _ in range(start, end):
        signing.signs.remove(start)
    for position, typed in enumerate(glosses):
        sign = SignSpec.from_typed(typed)
        spec = replace(last, gloss=sign.gloss, variant=sign.variant, doubtful=False, other_senses=other_senses)
        if position < len(glosses) - 1:
            marks = tuple(mark for mark in spec.marks if mark != PHRASE_END)
            spec = replace(spec, marks=marks, pause=0, ends_sentence=False)
        with recording():
            entry = signing.signs.add()
            entry.show(Sign.of(replace(spec, substituted=not sign.spelled), frame, frame))
            entry.keyed, entry.changed = "", True
        signing.signs.move(len(signing.signs) - 1, start + position)
    return start
