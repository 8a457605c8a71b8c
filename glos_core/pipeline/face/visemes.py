"""How an English word looks on the lips: a string of visemes, which data/face/mouths.txt lists."""

import re
import unicodedata
from functools import cache, lru_cache

from ...word_tables import DATA, word_table

PRONUNCIATIONS = DATA / "english" / "visemes.txt"


@lru_cache(4096)
def visemes_of(words: str) -> str:
    """The visemes of any text, such as 'THANK-YOU' or '26'. Characters that English lacks have none."""
    plain = unicodedata.normalize("NFKD", words.lower()).encode("ascii", "ignore").decode()
    return without_repeats("".join(map(_of_word, re.findall(r"[a-z][a-z']*|\d\d?", plain))))


def by_letter_rules(word: str) -> str:
    """The visemes that a word's spelling suggests."""
    pattern, visemes = _letter_rules()
    return without_repeats("".join(visemes[(match.lastindex or 1) - 1] for match in pattern.finditer(word)))


def without_repeats(visemes: str) -> str:
    return re.sub(r"(.)\1+", r"\1", visemes)


def _of_word(word: str) -> str:
    """The table is searched as it lies, since splitting it would take longer than a sentence does."""
    table, key = _pronunciations(), f"\n{word} -> ".encode()
    if (found := table.find(key)) >= 0:
        return table[found + len(key) : table.index(b"\n", found + 1)].decode().strip()
    if len(word) > 1 and not re.search("[aeiouy]", word):  # an abbreviation, or digits
        return "".join(map(_of_word, word))
    return by_letter_rules(word)


@cache
def _pronunciations() -> bytes:
    return PRONUNCIATIONS.read_bytes()


@cache
def _letter_rules() -> tuple[re.Pattern[str], list[str]]:
    rules = word_table("english/letter-visemes.txt")
    return re.compile("|".join(f"({letters})" for letters in rules)), ["".join(shown) for shown in rules.values()]
