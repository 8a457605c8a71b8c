"""The reader's three kinds of training text: a treebank, SemCor, and sentences written for single senses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress
from operator import not_
from pathlib import Path
from zlib import crc32

import conllu

from glos_core.language.english.inventory import CLASS_OF_TAG, entry_of
from glos_core.language.english.pieces import LONGEST_READING
from glos_core.language.english.tokens import split_sentences
from glos_core.word_tables import word_table

from .wordnet import KINDS, Sense, WordNet

_SEMCOR_WORD = re.compile(r"<(?:wf|punc)([^>]*)>([^<]+)<")
_SPELLINGS = {"n't": "not", "nt": "not", "``": '"', "''": '"'}  # as the product's tokens are


@dataclass
class Labelled:
    """A sentence with whatever is known of it. The dictionaries are by a word's position.

    heads: counted from 1, with 0 for the root. senses: those that are right, or a whole entry if any of its are.
    """

    words: list[str]
    tags: list[str] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)
    heads: list[int] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)
    senses: dict[int, set[str]] = field(default_factory=dict)
    kinds: dict[int, str] = field(default_factory=dict)


def read_treebank(path: Path) -> list[Labelled]:
    """The sentences of a Universal Dependencies file that are short enough to read at once."""
    sentences = []
    for tree in conllu.parse(path.read_text(encoding="utf-8")):
        tokens = [token for token in tree if isinstance(token["id"], int)]
        sentences.append(
            Labelled(
                words=_as_product_tokens([token["form"] for token in tokens]),
                tags=[token["upos"] for token in tokens],
                forms=[token["xpos"] or "X" for token in tokens],
                heads=[token["head"] for token in tokens],
                relations=[token["deprel"] for token in tokens],
                senses={
                    position: {f"{token['lemma'].lower()}.{CLASS_OF_TAG[token['upos']]}"}
                    for position, token in enumerate(tokens)
                    if token["upos"] in ("NOUN", "VERB", "ADJ", "ADV")
                },
            )
        )
    return [sentence for sentence in sentences if len(sentence.words) <= LONGEST_READING]


def read_semcor(folder: Path, wordnet: WordNet) -> tuple[list[Labelled], list[Labelled]]:
    """Sentences to train on, and those of every twentieth fully labelled text, which are held out."""
    names = {sense.key: sense.name for sense in wordnet.rows()}
    texts = sorted(folder.glob("brown[12]/tagfiles/*"))
    training = [text for number, text in enumerate(texts) if number % 20]

    def sentences(paths: list[Path]) -> list[Labelled]:
        found = (sentence for path in paths for sentence in _semcor_text(path, names))
        return [sentence for sentence in found if sentence.senses and len(sentence.words) <= 60]

    return sentences(training), sentences(texts[::20])


def read_written(paths: list[Path]) -> list[Labelled]:
    """Lines such as 'watch.n.2,3 -> Who has the night *watch*?'. The senses are those of the word between stars."""
    sentences = []
    for path in paths:
        for line in path.read_text(encoding="utf-8").splitlines():
            if line and not line.startswith("#"):
                labels, _, text = line.partition(" -> ")
                before, word, after = text.split("*")
                senses = {f"{entry_of(labels)}.{label}" for label in labels.rpartition(".")[2].split(",")}
                sentences.append(Labelled(_tokens(before + word + after), senses={len(_tokens(before)): senses}))
    return sentences


def held_out_apart(written: list[Labelled]) -> tuple[list[Labelled], list[Labelled]]:
    """Those to train on, and about every twentieth. A sentence's own words decide, so adding others moves none."""
    is_held_out = [crc32(" ".join(sentence.words).encode()) % 20 == 0 for sentence in written]
    return list(compress(written, map(not_, is_held_out))), list(compress(written, is_held_out))


def senses_beyond(wordnet: WordNet, written: list[Labelled]) -> list[Sense]:
    """The senses that written sentences name and WordNet lacks. Each is defined by its name, as in 'post.v.online'."""
    known = {sense.name for sense in wordnet.rows()}
    names = {name for sentence in written for senses in sentence.senses.values() for name in senses} - known
    parts = [(name, *name.split(".")) for name in sorted(names)]
    return [Sense(name, (lemma,), label.replace("-", " "), kind="thing") for name, lemma, _, label in parts]


def _tokens(text: str) -> list[str]:
    return [str(token) for sentence in split_sentences(text) for token in sentence]


def _semcor_text(path: Path, names: dict[str, str]) -> Iterator[Labelled]:
    for markup in path.read_text(encoding="latin-1").split("<s snum")[1:]:
        sentence = Labelled([])
        for attribute_text, text in _SEMCOR_WORD.findall(markup):
            attributes = dict(re.findall(r'(\w+)="?([^\s"]+)', attribute_text))
            position, parts = len(sentence.words), [part for part in text.split("_") if part]
            sentence.words += parts
            if places := attributes.get("lexsn", "").replace(";", " ").split():
                kind = KINDS[int(places[0].split(":")[1])]
                # A compound noun's head is its last word, and a phrasal verb's is its first.
                sentence.kinds[position if kind.startswith("verb") else len(sentence.words) - 1] = attributes.get(
                    "pn", kind
                ).replace("other", "thing")
                senses = {names[key] for place in places if (key := f"{attributes.get('lemma')}%{place}") in names}
                if senses and len(parts) == 1 and "pn" not in attributes:
                    sentence.senses[position] = senses
        sentence.words = _as_product_tokens(sentence.words)
        yield sentence


def _as_product_tokens(words: list[str]) -> list[str]:
    """The corpora write "ca n't" where the product's tokens are 'can not'."""
    hosts = word_table("english/hosts-of-not.txt")
    words = [_SPELLINGS.get(word.lower().replace("’", "'"), word.replace("’", "'")) for word in words]
    return [
        hosts.get(word.lower(), [word])[0] if following == "not" else word
        for word, following in zip(words, [*words[1:], ""], strict=True)
    ]
