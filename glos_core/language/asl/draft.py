"""A sentence whose words are being put in ASL's order, and the clauses in its tree.

Every rule moves, adds or leaves out whole words of one list. So a wrong tree can misplace a word, but never lose one.
"""

from collections.abc import Collection, Iterable, Iterator, Set

from .words import Word, word_at

SUBORDINATE = ("advcl", "ccomp", "acl", "csubj")
SEPARATE = ("conj", "parataxis", "advcl", "list")  # clauses that a rule about their head does not reach into
OPENERS = ("cc", "mark", "punct", "discourse", "vocative")


class Draft:
    """words: in the English order. order: in the order of signing. signs: the glosses that the model has."""

    def __init__(self, words: list[Word], signs: Set[str]) -> None:
        self.words, self.order, self.signs = words, list(words), signs
        self.root = next(word for word in words if not word.head)
        self.clauses = [word for word in words if is_clause(word)]

    def span(self, word: Word) -> list[Word]:
        """The word and all that depend on it, in the order of signing."""
        return self.in_order(word.subtree())

    def in_order(self, words: Iterable[Word]) -> list[Word]:
        wanted = set(words)
        return [word for word in self.order if word in wanted]

    def body(self, clause: Word) -> list[Word]:
        """A clause without the words that open it, its adverbial clauses, and those that are joined to it."""
        return self.in_order(self._body(clause))

    def _body(self, head: Word) -> Iterator[Word]:
        yield head
        for child in head.children:
            if child.relation == "xcomp":
                yield from child.dependents("mark")
                yield from self._body(child)
            elif not self._opens(child) and not (child.relation in SEPARATE and is_clause(child)):
                yield from child.subtree()

    def _opens(self, word: Word) -> bool:
        """As 'but' and 'well' do, and a sentence's first word if it is set off, as 'First,' is."""
        is_set_off = (
            word.position == 0
            and not word.children[1:]
            and word.tag in ("ADV", "ADJ")
            and word_at(self.words, 1).text == ","
        )
        return word.relation in OPENERS or is_set_off

    def move_before(self, words: Collection[Word], anchor: Word) -> None:
        self._move(words, anchor, 0)

    def move_after(self, words: Collection[Word], anchor: Word) -> None:
        self._move(words, anchor, 1)

    def add_before(self, gloss: str, anchor: Word, head: Word) -> Word:
        """Add a sign that no one word stands for, if the model has it. It moves with `head` from then on."""
        word = Word("", relation="added", head=head, glosses=(gloss,) if gloss in self.signs else ())
        head.children.append(word)
        self.order.insert(self.order.index(anchor), word)
        return word

    def add_after(self, gloss: str, anchor: Word, head: Word) -> Word:
        word = self.add_before(gloss, anchor, head)
        self.move_after([word], anchor)
        return word

    def set_apart(self, words: list[Word], mark: str = "") -> None:
        """Make these neighbours a phrase of their own, under a mark."""
        if start := self.order.index(words[0]):
            self.order[start - 1].ends_phrase = True
        words[-1].ends_phrase = True
        for word in words if mark else ():
            word.marks.append(mark)

    def _move(self, words: Collection[Word], anchor: Word, offset: int) -> None:
        if anchor not in words:
            moved, self.order = self.in_order(words), [word for word in self.order if word not in words]
            at = self.order.index(anchor) + offset
            self.order[at:at] = moved


def is_clause(word: Word) -> bool:
    """Whether the word heads a clause. An infinitive that completes a verb is part of that verb's."""
    if not word.head or word.dependents("nsubj", "cop") or word.relation.split(":")[0] in (*SUBORDINATE, "parataxis"):
        return True
    return word.relation == "conj" and word.tag == "VERB" and (is_clause(word.head) or bool(word.dependents("aux")))


def clause_of(word: Word) -> Word:
    return next(filter(is_clause, (word, *word.ancestors())))


def is_main(clause: Word) -> bool:
    return all(word.relation in ("root", "conj", "parataxis") for word in (clause, *clause.ancestors()))


def subject_of(word: Word) -> Word | None:
    """A verb's own subject, or the one that it shares with the verb that it is joined to or completes."""
    if subject := word.dependent("nsubj"):
        return subject
    if word.head and word.relation in ("conj", "xcomp"):
        return (word.relation == "xcomp" and word.head.dependent("obj", "iobj")) or subject_of(word.head)
    return None


def conjuncts(word: Word) -> Iterator[Word]:
    """What is joined to the word by 'and', 'or' or commas."""
    for conjunct in word.dependents("conj"):
        yield conjunct
        yield from conjuncts(conjunct)


def is_signed(words: Iterable[Word]) -> bool:
    return any(word.glosses for word in words)
