"""A reviewer's choices of sense and of variant, and the glossary's entries that keep them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache
from itertools import groupby

from ..motion.plan_code import signs_to_code
from ..motion.spec import SignSpec
from ..word_tables import DATA, read_table
from .asl.tables import SPELL, parse_targets, word_entries
from .english.inventory import Inventory
from .glossary import with_last_mark
from .glosses import write_typed
from .word_signs import signs_by_word


def with_choices_marked(before: Sequence[SignSpec], after: Sequence[SignSpec]) -> list[SignSpec]:
    """The retyped signs `after`, `chosen` wherever they are another variant or another sense of what was `before`."""
    marked = list(after)
    matcher = SequenceMatcher(None, [sign.gloss for sign in before], [sign.gloss for sign in after], autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old, new = before[old_start:old_end], after[new_start:new_end]
        if kind == "equal":
            marked[new_start:new_end] = [
                sign if sign.variant == former.variant else replace(sign, chosen=True)
                for former, sign in zip(old, new, strict=True)
            ]
        elif kind == "replace":
            pairs = zip(([sign] for sign in old), ([sign] for sign in new), strict=False)
            runs = list(pairs) if len(old) == len(new) and len({sign.words for sign in old}) > 1 else [(old, new)]
            marked[new_start:new_end] = [sign for former, run in runs for sign in _as_sense(former, run)]
    return marked


def _as_sense(old: Sequence[SignSpec], new: Sequence[SignSpec]) -> Sequence[SignSpec]:
    """`new`, with the words of `old` if it is one of the other senses of those."""
    word, sense = old[0], " ".join(sign.gloss for sign in new)
    if len({sign.words for sign in old}) > 1 or sense not in word.other_senses:
        return new
    others = (" ".join(sign.gloss for sign in old), *(other for other in word.other_senses if other != sense))
    return [replace(sign, words=word.words, other_senses=others, chosen=True) for sign in new]


def chosen_words(signs: Sequence[SignSpec]) -> Iterator[list[SignSpec]]:
    """The signs of each word in which a reviewer chose something."""
    return (word for word in signs_by_word(signs) if any(sign.chosen for sign in word))


def variant_entry(sign: SignSpec) -> tuple[str, str]:
    """The glossary's entry that puts a sign's variant wherever its first would be signed."""
    return f"{sign.gloss}#1", f"{sign.gloss}#{sign.variant}"


def sense_entry(word: Sequence[SignSpec]) -> tuple[str, str]:
    """The glossary's entry that gives a word these signs. It is the dictionary form's, if they are a sense of that."""
    glosses = " ".join(gloss for gloss, _ in groupby(sign.gloss for sign in word))  # 'run, run' has one twice
    words = " ".join(word[0].words.lower().split())
    target = SPELL if word[0].spelled and " " not in glosses else glosses
    inventory = _inventory()
    for entry in (entry for text in words.split() for entry in inventory.possible_entries(text)):
        if target in parse_targets(word_entries().get(entry, "")).values():
            return entry[:-2], glosses
    return words, glosses


@cache
def _inventory() -> Inventory:
    """It knows the words' forms alone, so that no network need be loaded."""
    return Inventory({}, read_table(DATA / "reader" / "irregular.txt"))


def sentence_entry(text: str, signs: Sequence[SignSpec]) -> tuple[str, str]:
    """The glossary's entry that signs a whole sentence just so. What only its place in one take gave it is dropped."""
    plain = [
        replace(sign, cue=None, sentence=None, comment=None, chosen=False, doubtful=False, runs_on=False)
        for sign in signs
    ]
    plain[-1] = replace(plain[-1], ends_sentence=True)
    return with_last_mark(text), f"{write_typed(plain)} {signs_to_code(plain)}"
