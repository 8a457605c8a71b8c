"""Which words are names, and so are spelled even if they are words too."""

from ...motion.spec import SPELLING_PREFIX
from ...word_tables import word_set
from ..english.tables import ACRONYMS, PERSONAL_PRONOUNS, TITLES
from ..english.tokens import Spelled
from .meanings import Meanings
from .words import Word, word_at


def find_names(words: list[Word], meanings: Meanings) -> None:
    is_shouted = " ".join(word.text for word in words).isupper()
    for position, word in enumerate(words):
        is_acronym = word.text in ACRONYMS and not is_shouted
        before = word_at(words, position - 1)
        word.is_name = isinstance(word.text, Spelled) or is_acronym or _is_name(word, before, meanings)


def settle_name(word: Word, meanings: Meanings) -> None:
    """A taught name, a place, a month or the like has its sign, and any other name is spelled."""
    if isinstance(word.text, Spelled):
        word.glosses = tuple(SPELLING_PREFIX + part for part in word.text.parts())
    elif word.lower.upper() in meanings.own_signs:
        word.glosses = (word.lower.upper(),)
    elif (target := meanings.name_target(word.lower.replace(".", ""))) and not _is_someone(word):
        word.glosses = tuple(target.split())
    else:
        word.glosses = (SPELLING_PREFIX + word.text,)


def _is_someone(word: Word) -> bool:
    """'April' and 'Washington' may be people, where 'God' and 'Santa' keep their signs."""
    return word.kind == "person" and (word.lower in _given_names() or word.relation == "flat")


def _is_name(word: Word, before: Word, meanings: Meanings) -> bool:
    """The reader takes most capitalised nouns for proper ones. 'Mom', 'Gate' and 'Weather Service' are signed."""
    if not word.text[0].isalpha() or word.lower.rstrip(".") in TITLES:
        return False
    if word.text[0].isupper() and (before.lower.rstrip(".") in TITLES or before.lower in ("named", "called")):
        return word.tag in ("PROPN", "NOUN", "ADJ") and (word.text.istitle() or word.tag == "PROPN")
    if word.text == "A" and before.text and not before.text.isupper() and before.tag != "PUNCT":
        return True  # 'Press A', 'vitamin A'
    if word.tag != "PROPN" or (word.text.islower() and word.lower in PERSONAL_PRONOUNS):
        return False
    if word.has("the", "a", "an") and not word.text[0].isupper() and meanings.knows(word.lower):
        return False  # 'the king'
    if word.text.istitle() and word.kind == "person" and word.lower in word_set("english/names.txt"):
        return True  # 'Oliver' is no comparative of 'olive'
    if word.lower in _given_names() or not meanings.knows(word.lower) or meanings.name_target(word.lower):
        return True
    if word.relation == "compound" and word.head and word.head.tag == "PROPN":
        return word.head.kind in ("location", "object", "person")  # Baker Street
    if word.dependents("compound", "amod", "det", "nummod") and word.relation != "flat":
        return False
    return word.relation == "flat" or (word.kind in ("group", "location") and word.text[0].isupper())


def _given_names() -> frozenset[str]:
    return word_set("english/given-names.txt")
