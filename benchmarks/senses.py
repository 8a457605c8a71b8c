"""How often an ambiguous word gets the right signs, in sentences that the reader never trained on.

python -m benchmarks.senses

The first set is every twentieth sentence of recipes/english, in which rare senses are as common as usual ones.
The second, ambiguous-words.txt, is everyday sentences with all their ambiguous words labelled.
"""

from collections import Counter
from pathlib import Path

from glos_core.language.asl.meanings import SURE, Meanings
from glos_core.language.asl.tables import ANY_SENSE, parse_targets, sign_meanings, word_entries
from glos_core.language.asl.words import linked_words
from glos_core.language.english.inventory import entry_of
from glos_core.language.english.reader import english_reader
from glos_training.english.corpora import Labelled, held_out_apart, read_written

HERE = Path(__file__).parent


def target_of(sense: str) -> str | None:
    targets = parse_targets(word_entries()[entry_of(sense)]) if entry_of(sense) in word_entries() else {}
    return targets.get(sense.rpartition(".")[2], targets.get(ANY_SENSE))


def score(name: str, sentences: list[Labelled]) -> None:
    """A word is ambiguous if its senses, in all its classes, lead to more than one target."""
    reader = english_reader()
    meanings, counts = Meanings(sign_meanings().keys(), reader.inventory), Counter[str]()
    for sentence in sentences:
        words = linked_words(sentence.words, reader.read(tuple(sentence.words)))
        for position, senses in sentence.senses.items():
            chances, right = meanings.chances(words[position]), set(map(target_of, senses))
            if len(chances) > 1:
                ((best, chance),) = chances.most_common(1)
                usual = target_of(f"{entry_of(min(senses))}.{ANY_SENSE}")
                is_doubtful = chance < SURE * chances.total()
                counts.update(words=1, right=best in right, usual=usual in right, doubtful=is_doubtful)
                counts.update(caught=is_doubtful and best not in right)
    print(
        f"{name}: {counts['right'] / counts['words']:.1%} of {counts['words']:,} words are right.",
        f"The usual sign of the right class is for {counts['usual'] / counts['words']:.1%}.",
        f"{counts['doubtful'] / counts['words']:.1%} are doubtful,",
        f"among them {counts['caught'] / (counts['words'] - counts['right']):.0%} of the wrong ones.",
    )


if __name__ == "__main__":
    score("Held-out senses", held_out_apart(read_written(sorted(HERE.parent.glob("recipes/english/*.txt"))))[1])
    score("Everyday sentences", read_written([HERE / "ambiguous-words.txt"]))
