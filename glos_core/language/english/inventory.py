"""The senses that the reader tells apart, and the dictionary forms that a word may have.

An entry is a dictionary form with its class, as in 'watch.n': n, v, a (adjective) or r (adverb).
A sense is an entry with WordNet 3.0's number, as in 'watch.n.1', or with a name if WordNet lacks it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

CLASS_OF_TAG = {"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "a", "ADV": "r"}
_ENDINGS = {
    "n": (("s", ""), ("es", ""), ("ies", "y"), ("men", "man")),
    "v": (("s", ""), ("es", ""), ("ies", "y"), ("ied", "y"), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
    "a": (("er", "e"), ("er", ""), ("est", "e"), ("est", ""), ("ier", "y"), ("iest", "y")),
    "r": (("er", ""), ("est", ""), ("ier", "y"), ("iest", "y")),
}


@dataclass(frozen=True)
class Inventory:
    """entries: for each, the row of its first sense and then its senses' labels, with spaces between.

    irregular: for a form such as 'went', its entries, with spaces between.
    """

    entries: Mapping[str, str]
    irregular: Mapping[str, str]

    def possible_entries(self, word: str) -> Iterator[str]:
        """Every entry of which a lower-case word could be a form, whether or not there is such an entry."""
        yield from self.irregular.get(word, "").split()
        for word_class, endings in _ENDINGS.items():
            yield f"{word}.{word_class}"
            for ending, restored in endings:
                if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1:
                    if ending == "es" and not stem.endswith(("s", "x", "z", "h", "o")):
                        continue
                    yield f"{stem}{restored}.{word_class}"
                    if ending in ("ed", "ing") and not restored and stem[-1] == stem[-2]:
                        yield f"{stem[:-1]}.{word_class}"

    def senses(self, word: str) -> dict[str, int]:
        """The senses that a lower-case word may have, with their rows."""
        rows: dict[str, int] = {}
        for entry in self.possible_entries(word):
            if entry in self.entries:
                first_row, *labels = self.entries[entry].split()
                rows |= {f"{entry}.{label}": row for row, label in enumerate(labels, int(first_row))}
        return rows


def entry_of(sense: str) -> str:
    """'watch.n' for 'watch.n.1'."""
    return sense.rpartition(".")[0]
