"""WordNet 3.0's senses of the most frequent English words."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from wordfreq import get_frequency_dict, top_n_list

from glos_core.language.english.inventory import Inventory, entry_of

FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
CLASS_OF_DIGIT = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}  # the digit that follows '%' in a sense's key
# WordNet's lexicographer files, by number. They serve as broad kinds of meaning.
KINDS = (
    *("adjective", "adjective", "adverb", "thing", "act", "animal", "artifact", "attribute", "body", "cognition"),
    *("communication", "event", "feeling", "food", "group", "location", "motive", "object", "person", "phenomenon"),
    *("plant", "possession", "process", "quantity", "relation", "shape", "state", "substance", "time"),
    *("verb.body", "verb.change", "verb.cognition", "verb.communication", "verb.competition", "verb.consumption"),
    *("verb.contact", "verb.creation", "verb.emotion", "verb.motion", "verb.perception", "verb.possession"),
    *("verb.social", "verb.stative", "verb.weather", "adjective"),
)


@dataclass(frozen=True)
class Sense:
    """name: as in 'watch.n.1'. key: WordNet's own name. count: its uses in WordNet's tagged texts."""

    name: str
    synonyms: tuple[str, ...]
    definition: str
    kind: str
    key: str = ""
    rank: int = 0
    count: int = 0


@dataclass(frozen=True)
class WordNet:
    """senses: by entry, first sense first. irregular: the entries of each irregular form."""

    senses: dict[str, list[Sense]]
    irregular: dict[str, list[str]]

    @classmethod
    def read(cls, folder: Path) -> "WordNet":
        """Read the single words in a folder of WordNet's database files. Named people and places are left out."""
        synsets: dict[tuple[str, str], str] = {}
        irregular: dict[str, list[str]] = defaultdict(list)
        for word_class, name in FILES.items():
            synsets |= {(word_class, line[:8]): line for line in _lines(folder / f"data.{name}")}
            for form, *lemmas in map(str.split, _lines(folder / f"{name}.exc")):
                irregular[form] += [f"{lemma}.{word_class}" for lemma in lemmas]
        senses = defaultdict(list)
        for key, offset, number, count in map(str.split, _lines(folder / "index.sense")):
            lemma, _, place = key.partition("%")
            word_class = CLASS_OF_DIGIT[place[0]]
            pointers, _, gloss = synsets[word_class, offset].partition(" | ")
            if not lemma.replace("-", "").isalpha() or " @i " in pointers:
                continue
            fields = pointers.split()
            synonyms = tuple(word.split("(")[0].replace("_", " ") for word in fields[4::2][: int(fields[3], 16)])
            definition, kind = gloss.split('"')[0].strip(" ;"), KINDS[int(fields[1])]
            name = f"{lemma}.{word_class}.{number}"
            senses[entry_of(name)].append(Sense(name, synonyms, definition, kind, key, int(number), int(count)))
        ranked = {entry: sorted(group, key=lambda sense: sense.rank) for entry, group in senses.items()}
        return cls(ranked, dict(irregular))

    def frequent_lemmas(self, count: int) -> list[str]:
        """The most frequent dictionary forms. Each counts the uses of all its forms."""
        inventory, frequencies, totals = self.inventory(), get_frequency_dict("en"), Counter[str]()
        for word in top_n_list("en", 4 * count):
            entries = {entry for entry in inventory.possible_entries(word) if entry in self.senses}
            for lemma in {entry[:-2] for entry in entries}:
                totals[lemma] += frequencies[word]  # type: ignore[assignment]
        ranked = sorted(totals, key=lambda lemma: (-totals[lemma], lemma))
        return [lemma for lemma in ranked if len(lemma) > 1][:count]

    def of_lemmas(self, lemmas: set[str]) -> "WordNet":
        senses = {entry: group for entry, group in self.senses.items() if entry[:-2] in lemmas}
        irregular = {form: [entry for entry in entries if entry in senses] for form, entries in self.irregular.items()}
        return WordNet(senses, {form: entries for form, entries in irregular.items() if entries})

    def with_senses(self, added: list[Sense]) -> "WordNet":
        senses = {entry: list(group) for entry, group in self.senses.items()}
        for sense in added:
            senses.setdefault(entry_of(sense.name), []).append(sense)
        return WordNet(senses, self.irregular)

    def rows(self) -> list[Sense]:
        return [sense for entry in sorted(self.senses) for sense in self.senses[entry]]

    def inventory(self) -> Inventory:
        entries, row = {}, 0
        for entry in sorted(self.senses):
            entries[entry] = " ".join([str(row), *(sense.name.rpartition(".")[2] for sense in self.senses[entry])])
            row += len(self.senses[entry])
        return Inventory(entries, {form: " ".join(entries) for form, entries in sorted(self.irregular.items())})


def _lines(path: Path) -> list[str]:
    """Without the licence that opens a file, which is indented."""
    return [line for line in path.read_text(encoding="latin-1").splitlines() if not line.startswith(" ")]
