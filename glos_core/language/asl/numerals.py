"""How English writes a number, and what the words around it say of its kind: a count, a year or a code."""

import re

from ..english.tables import (
    CODE_WORDS,
    DENOMINATORS,
    MONTHS,
    NUMBER_WORDS,
    STREET_WORDS,
    TIME_UNITS,
    UNIT_SYMBOLS,
    YEAR_WORDS,
)
from .words import EDGE, Word, word_at

_VALUES = {words[0]: int(value) for value, words in NUMBER_WORDS.items()}
_ORDINAL_VALUES = {words[1]: int(value) for value, words in NUMBER_WORDS.items() if words[1:]}
_YEAR = re.compile(r"1[1-9]\d\d|20\d\d")
_DIGIT_GROUP = re.compile(r"\d[\d-]*")
TELEPHONE_DIGITS = 7  # the fewest
COIN_WORDS = ("dime", "nickel", "penny", "coin", "cent", "dollar", "pocket", "cost", "insert")
LONGEST_CODE = 12  # tokens


def written_out(words: list[Word], start: int) -> tuple[str, int]:
    """The numeral that the words from `start` spell, such as '125' or '21st', and how many words that took."""
    thousands = value = length = 0
    room = 100  # the next word must be worth less than this, or it begins another number
    for position in range(start, min(start + 12, len(words))):
        parts = words[position].lower.split("-")
        if parts == ["and"] and length and room == 100:
            continue
        if words[position].glosses is not None:
            break
        if not all(part in _VALUES or part in _ORDINAL_VALUES or part in ("hundred", "thousand") for part in parts):
            break
        for part in parts:
            worth = _VALUES.get(part, _ORDINAL_VALUES.get(part, 0))
            if part == "hundred" and value < 100:
                value, room = max(value, 1) * 100, 100
            elif part == "thousand" and not thousands:
                thousands, value, room = max(value, 1) * 1000, 0, 100
            elif part in ("hundred", "thousand") or worth >= room or (length and part in ("zero", "second")):
                return (str(thousands + value), length) if len(parts) == 1 else ("", 0)
            elif part in _ORDINAL_VALUES:
                return f"{thousands + value + worth}{_ordinal_ending(value + worth)}", position + 1 - start
            else:
                value, room = value + worth, 10 if worth >= 20 else 0
        length = position + 1 - start
    return (str(thousands + value) if length else ""), length


def _ordinal_ending(value: int) -> str:
    return "th" if value % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")


def written_fraction(words: list[Word], start: int) -> tuple[str, int]:
    """The fraction that the words from `start` spell, such as '2/3', and how many words that took."""
    first, second, after = (word_at(words, start + offset) for offset in range(3))
    numerator = 1 if first.lower == "a" else _VALUES.get(first.lower, 0)
    name = second.lower.removesuffix("s")
    if not 0 < numerator < 10 or name not in DENOMINATORS or second.glosses is not None:
        return "", 0
    agrees = (numerator > 1) == second.lower.endswith("s")
    # 'a third try', 'three quarters and a dime' and 'one fifth grader' are not fractions.
    is_coin = name == "quarter" and any(word.lemma in COIN_WORDS for word in words)
    needs_of = first.lower == "a" or is_coin
    is_fraction = after.lower == "of" or not (needs_of or (numerator == 1 and after.is_a("NN", "JJ")))
    return (f"{numerator}/{DENOMINATORS[name][0]}", 2) if agrees and is_fraction else ("", 0)


def is_year(words: list[Word], position: int) -> bool:
    """Whether the word is a year, as in 'in 1859' and 'the 2024 election', and not as in 'in 1500 homes'."""
    word, before, after = words[position], word_at(words, position - 1), word_at(words, position + 1)
    if not _YEAR.fullmatch(word.lower.removesuffix("s")):
        return False
    in_date = before.lower in MONTHS or (before.text == "," and word_at(words, position - 3).lower in MONTHS)
    if in_date or word.lower.endswith("s"):
        return True
    follows_one_in = before.lower == "in" and word_at(words, position - 2).lower in ("1", "one")
    if _counts_something(words, position + 1) or (follows_one_in and word.text.endswith("00")):  # odds of 1 in 2000
        return False
    if before.lower in ("to", "and", "or") and _YEAR.fullmatch(word_at(words, position - 2).text):
        return is_year(words[: position - 1], position - 2)
    if before.lower in YEAR_WORDS:
        return int(word.text) >= int(YEAR_WORDS[before.lower][0])
    if before.tag in ("EDGE", "PUNCT") and before.text != "-" and after.tag in ("EDGE", "PUNCT") and len(words) > 2:
        return int(word.text) >= 1400  # as on a label: 'Oil on canvas, 1889'
    describes = before.is_a("DT", "PRP$") and after.form in ("NN", "NNP", "JJ")
    return int(word.text) >= 1900 and (describes or (before is EDGE and after.is_a("V")))


def is_code(words: list[Word], start: int, end: int) -> bool:
    """Whether the whole number from `start` to `end` is a label, such as a room, a telephone or a house number."""
    first, last = start, end
    while start - first < LONGEST_CODE and _is_in_code(word_at(words, first - 1)):
        first -= 1
    while last - end < LONGEST_CODE and _is_in_code(word_at(words, last)):
        last += 1
    before, text = word_at(words, first - 1), words[start].text
    if before.lemma == "be" or before.text == ":":
        before = word_at(words, first - 2)
        is_named = CODE_WORDS.get(before.lemma) == ("is",)
    else:
        is_named = before.lower in CODE_WORDS
    if _counts_something(words, end):
        is_noun = is_named and CODE_WORDS.get(before.lower) != ("verb",)
        return is_noun and first == start and word_at(words, end).lemma not in TIME_UNITS
    digits = "".join(re.findall(r"\d", "".join(word.text for word in words[first:last])))
    is_telephone = len(digits) >= TELEPHONE_DIGITS and "," not in text and not text.endswith("0000")
    is_postcode = len(text) == 5 and text.isdigit() and before.text.isupper() and len(before.text) == 2
    street = [word.lower.rstrip(".") for word in words[end : end + 3] if word.text[0].isupper()]
    is_house = word_at(words, end).text[:1].isupper() and not STREET_WORDS.isdisjoint(street)
    return is_named or is_telephone or is_postcode or is_house or text == "911"


def _is_in_code(word: Word) -> bool:
    return word.text in ("(", ")", "#") or word.lower in _VALUES or bool(_DIGIT_GROUP.fullmatch(word.text))


def _counts_something(words: list[Word], position: int) -> bool:
    """Whether the words from `position` are what a number counts, as in 'new homes', 'kg' or 'to 2000 people'."""
    if word_at(words, position).lower in ("to", "and", "or") and word_at(words, position + 1).text[:1].isdigit():
        position += 2
    while word_at(words, position).is_a("JJ"):
        position += 1
    counted = word_at(words, position)
    return counted.is_a("NNS") or counted.lower in UNIT_SYMBOLS - {"in"} or counted.lower == "percent"
