"""An English word on its way to ASL: what the reader made of it, and the signs that the rules have given it so far."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..english.inventory import CLASS_OF_TAG, entry_of
from ..english.reader import ROOT, ReadWord
from ..english.tables import AUXILIARY_LEMMAS, PERSONAL_PRONOUNS
from ..letters import folded

TAG_WEIGHT = 3  # how much likelier a sense is for being of the class that the word's tag says


@dataclass(eq=False)
class Word:
    """The first fields are a `ReadWord`'s. `position` is None for a sign that a rule has added.

    glosses: its signs, once a rule has settled them. () leaves it out.
    english: the words that those signs stand for, if there are more than its own.
    other_senses: the typed glosses of what else it could have meant. It is `doubtful` if one of them is likely.
    is_from_glossary: the user chose its signs, so a rule may move them but not change them.
    antecedent: the noun that a pronoun stands for. rival: another that is nearly as likely.
    The fields from `referent` on are its signs', as `SignSpec` explains them.
    """

    text: str
    position: int | None = None
    tag: str = ""
    form: str = ""
    relation: str = ""
    kind: str = ""
    lemma: str = ""
    senses: dict[str, float] = field(default_factory=dict)
    head: "Word | None" = field(default=None, repr=False)
    children: list["Word"] = field(default_factory=list, repr=False)

    glosses: tuple[str, ...] | None = None
    english: str = ""
    substituted: bool = False
    other_senses: tuple[str, ...] = ()
    doubtful: bool = False
    marks: list[str] = field(default_factory=list)
    ends_phrase: bool = False
    is_from_glossary: bool = False
    is_name: bool = False
    is_number: bool = False
    is_quoted: bool = False
    antecedent: "Word | None" = field(default=None, repr=False)
    rival: "Word | None" = field(default=None, repr=False)
    referent: str | None = None
    subject: str | None = None
    object: str | None = None
    place: str | None = None
    target: str | None = None
    role: str | None = None
    inflection: str | None = None
    mouth: str | None = None
    optional: bool = False

    def __post_init__(self) -> None:
        self.lower = folded(self.text)

    def is_a(self, *forms: str) -> bool:
        """Whether its Penn Treebank tag is one of `forms`, or begins so: 'NN' is any noun."""
        return self.form.startswith(forms)

    def dependents(self, *relations: str) -> list["Word"]:
        """Its children in these relations. 'aux' finds 'aux:pass' too."""
        return [
            child
            for child in self.children
            if child.relation in relations or child.relation.partition(":")[0] in relations
        ]

    def dependent(self, *relations: str) -> "Word | None":
        return next(iter(self.dependents(*relations)), None)

    def has(self, *lemmas: str) -> bool:
        """Whether one of these words depends on it."""
        return any(child.lemma in lemmas for child in self.children)

    def subtree(self) -> Iterator["Word"]:
        yield self
        for child in self.children:
            yield from child.subtree()

    def ancestors(self) -> Iterator["Word"]:
        word = self.head
        while word:
            yield word
            word = word.head

    def precedes(self, other: "Word") -> bool:
        """In the English."""
        return (self.position or 0) < (other.position or 0)


EDGE = Word("", tag="EDGE", form="EDGE")


def word_at(words: Sequence[Word], position: int) -> Word:
    return words[position] if 0 <= position < len(words) else EDGE


def linked_words(tokens: Sequence[str], readings: Sequence[ReadWord]) -> list[Word]:
    """The tokens as a tree of words, in their English order."""
    words = [_word(token, position, read) for position, (token, read) in enumerate(zip(tokens, readings, strict=True))]
    for word, read in zip(words, readings, strict=True):
        if read.head != ROOT:
            word.head = words[read.head]
            word.head.children.append(word)
    return words


def attach(word: Word, head: Word, relation: str) -> None:
    """Move a word to another place in the tree, unless it would then depend on itself."""
    if word is head or word in head.ancestors():
        return
    if word.head:
        word.head.children.remove(word)
    word.head, word.relation = head, relation
    head.children = sorted([*head.children, word], key=lambda child: child.position or 0)


def settle_together(words: Sequence[Word], glosses: Sequence[str], substituted: bool = False) -> Word:
    """Give several words one run of signs. The highest of them in the tree bears it, and is returned."""
    bearer = min(words, key=lambda word: sum(1 for _ in word.ancestors()))
    for word in words:
        word.glosses = ()
    bearer.glosses, bearer.substituted = tuple(glosses), substituted
    bearer.english = " ".join(word.text for word in words)
    return bearer


def _word(token: str, position: int, read: ReadWord) -> Word:
    word = Word(token, position, read.tag, read.form, read.relation, read.kind)
    word_class = CLASS_OF_TAG.get(read.tag)
    word.senses = {
        sense: chance * TAG_WEIGHT if entry_of(sense)[-1] == word_class else chance
        for sense, chance in read.senses.items()
    }
    if word.lower in AUXILIARY_LEMMAS and read.form.startswith(("VB", "MD")):
        is_perfect = (word.lower == "'s" and read.relation == "aux") or (word.lower == "'d" and read.form == "VBD")
        word.lemma = "have" if is_perfect else AUXILIARY_LEMMAS[word.lower]
    elif word_class and read.form != "MD" and word.senses:
        word.lemma = entry_of(max(word.senses, key=word.senses.__getitem__))[:-2]
    else:
        word.lemma = word.lower
    if read.tag == "PRON":
        word.kind = "person" if word.lower in PERSONAL_PRONOUNS else "thing"
    return word
