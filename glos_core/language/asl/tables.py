"""The lexicon of meanings: what each sign means, and which signs each sense of an English word leads to."""

from functools import cache, lru_cache

from ...word_tables import DATA, read_table
from ..english.inventory import Inventory

LANGUAGE = DATA / "languages" / "ase"
SPELL, NOTHING, ANY_SENSE = "spell", "-", "*"


@cache
def sign_meanings() -> dict[str, str]:
    """What each bundled sign means, in plain words."""
    return read_table(LANGUAGE / "signs.txt")


@cache
def word_entries() -> dict[str, str]:
    return read_table(*sorted((LANGUAGE / "words").glob("*.txt")))


@lru_cache(maxsize=8192)
def parse_targets(line: str) -> dict[str, str]:
    """'RUN | 4 6: MANAGE' has the target MANAGE for the labels 4 and 6, and RUN for ANY_SENSE."""
    usual, *others = line.split(" | ")
    targets = {label: other.split(": ")[1] for other in others for label in other.split(": ")[0].split()}
    return targets | {ANY_SENSE: usual}


def senses_by_sign(inventory: Inventory) -> dict[str, list[str]]:
    """The senses that each sign carries on its own. An entry stands for all its senses, if the reader has none."""
    carried: dict[str, list[str]] = {}
    for entry, line in word_entries().items():
        targets, labels = parse_targets(line), inventory.entries.get(entry, "").split()[1:]
        for label in labels:
            carried.setdefault(targets.get(label, targets[ANY_SENSE]), []).append(f"{entry}.{label}")
        if not labels:
            carried.setdefault(targets[ANY_SENSE], []).append(entry)
    return {gloss: carried.get(gloss, []) for gloss in sign_meanings()}
