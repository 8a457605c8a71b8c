"""Scoring an exported reader on labelled sentences that it never trained on."""

from collections.abc import Callable
from statistics import mean

from glos_core.language.english.inventory import entry_of
from glos_core.language.english.reader import EnglishReader

from .corpora import Labelled


def tree_scores(
    reader: EnglishReader, treebank: list[Labelled], as_typed: Callable[[str], str] = str
) -> dict[str, float]:
    """Percentages of words, punctuation included. As in CoNLL's shared tasks, a relation's subtype is not scored."""
    verdicts = []
    for sentence in treebank:
        read = reader.read(tuple(map(as_typed, sentence.words)))
        for word, tag, head, relation in zip(read, sentence.tags, sentence.heads, sentence.relations, strict=True):
            is_attached = word.head + 1 == head
            verdicts.append((word.tag == tag, is_attached, is_attached and _main(word.relation) == _main(relation)))
    columns = zip(("tags", "UAS", "LAS"), zip(*verdicts, strict=True), strict=True)
    return {name: round(100 * mean(column), 1) for name, column in columns}


def sense_scores(reader: EnglishReader, sentences: list[Labelled]) -> dict[str, float]:
    """Percentages of the labelled words that have several senses, given their dictionary form and class."""
    by_reader, by_first_sense = [], []
    for sentence in sentences:
        read = reader.read(tuple(sentence.words))
        for position, right in sentence.senses.items():
            entries, chances = set(map(entry_of, right)), read[position].senses
            if len(candidates := [sense for sense in chances if entry_of(sense) in entries]) > 1:
                by_reader.append(max(candidates, key=chances.__getitem__) in right)
                by_first_sense.append(candidates[0] in right)
    return {"senses": round(100 * mean(by_reader), 1), "first sense": round(100 * mean(by_first_sense), 1)}


def _main(relation: str) -> str:
    return relation.partition(":")[0]
