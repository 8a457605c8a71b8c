"""Finding a sentence's numbers, prices, times, dates and ages, and giving each its glosses."""

import re
from collections.abc import Callable

from ..english.tables import CURRENCIES, CURRENCY_SYMBOL, MEASURES, PROPORTION_WORDS
from ..english.tokens import Spelled
from .number_signs import BREAK, NumberSigns, digit_by_digit
from .numerals import is_code, is_year, written_fraction, written_out
from .words import Word, settle_together, word_at

_NUMERAL = re.compile(
    rf"(?P<minus>-?)(?P<currency>{CURRENCY_SYMBOL}?)(?P<digits>[0-9.][0-9.,:/-]*?)(?P<ending>st|nd|rd|th|s)?",
    re.IGNORECASE,
)
_FRACTION = re.compile(r"([1-7])/([2-9]|10|16)")
_TWO_NUMBERS = re.compile(r"([1-9]\d?)/([1-9]\d?|100)")
_DATE = re.compile(r"[12]\d{3}([-/])[01]?\d\1[0-3]?\d|[0-3]?\d([-/])[0-3]?\d\2[12]\d{3}")
_CLOCK = ("am", "pm", "o'clock")
_SCALES = ("hundred", "thousand", "million", "billion", "trillion")


def settle_numbers(words: list[Word], signs: NumberSigns) -> None:
    """Give each number's words its glosses. A unit that is signed inside the number is one of them."""
    position, previous = 0, None
    while position < len(words):
        glosses, end = _number_at(words, position, signs) or ([], position + 1)
        if glosses:
            if previous and previous.lower != "first":  # 'the first two' needs no pause to tell them apart
                link = "AND" if _FRACTION.fullmatch(words[position].text) else BREAK
                previous.glosses = (*(previous.glosses or ()), link)
            for word in words[position:end]:
                word.is_number = True
        previous = settle_together(words[position:end], glosses) if glosses else None
        position = end


def _number_at(words: list[Word], start: int, signs: NumberSigns) -> tuple[list[str], int] | None:
    """The glosses of the number that begins at `start`, and where it ends; or None if none begins there."""
    word, before, after = words[start], word_at(words, start - 1), word_at(words, start + 1)
    if word.glosses is not None or isinstance(word.text, Spelled):
        return None
    if word.lower == "second" and (before.tag == "NUM" or before.lower in ("a", "per", "every")):
        if not after.is_a("NN", "JJ"):
            return None  # the length of time
    if word.lower == "one" and (before.lower == "no" or after.lower == "another" or word.tag in ("NOUN", "PRON")):
        return None
    if word.lower == "one" and after.lower in ("day", "night", "morning", "evening") and not after.dependents("case"):
        if after.relation == "obl:unmarked" and (not start or word_at(words, start + 2).tag == "PUNCT"):
            return None  # 'One day, ...' counts nothing
    numeral, end = _numeral_at(words, start, signs)
    parts = _NUMERAL.fullmatch(numeral)
    if not parts or not parts["digits"].strip("."):
        return None

    following = _without_stops(word_at(words, end))
    units: list[Word] = []
    if _is_clock_time(words, start, numeral, following):
        glosses = signs.clock_time(parts["digits"], following)
        end += following in _CLOCK
    elif "/" in numeral and _is_fraction(words, start, numeral):
        glosses = signs.fraction(*numeral.split("/"))
    elif following in _SCALES:
        glosses = _quantity(parts, signs, word.text, scale=following.upper())
        end += 1
    elif signs.has_numerals and is_year(words, start):
        glosses = signs.year(parts["digits"]) + _spelled_ending(parts)
    elif signs.has_numerals and numeral.isdigit():
        glosses, units = _whole_number(numeral, words, start, end, signs)
    else:
        glosses = _quantity(parts, signs, word.text)
    return glosses, end + len(units)


def _numeral_at(words: list[Word], start: int, signs: NumberSigns) -> tuple[str, int]:
    """The text from `start` as a numeral, if it is in words, and where it ends."""
    fraction, length = written_fraction(words, start) if signs.has_numerals else ("", 0)
    if fraction:
        return fraction, start + length
    numeral, length = written_out(words, start)
    if not length:
        return words[start].text, start + 1
    end = start + length
    minutes, minute_words = written_out(words, end)
    if minutes.isdigit() and _without_stops(word_at(words, end + minute_words)) in _CLOCK:
        return f"{numeral}:{int(minutes):02}", end + minute_words  # 'three thirty pm'
    return numeral, end


def _without_stops(word: Word) -> str:
    return word.lower.replace(".", "")


def _is_clock_time(words: list[Word], start: int, numeral: str, following: str) -> bool:
    if following in _CLOCK and re.fullmatch(r"\d\d?(?:[.:]?\d\d){0,2}", numeral):
        return True
    is_verse = word_at(words, start - 1).is_name
    return bool(re.fullmatch(r"[0-2]?\d:[0-5]\d", numeral)) and not is_verse and not _is_proportion(words, start)


def _is_proportion(words: list[Word], start: int) -> bool:
    """Whether a word such as 'ratio' or 'reduce' comes shortly before, and no 'at' or 'on' just before."""
    is_timed = word_at(words, start - 1).lower in ("at", "on", "until", "since", "before", "after")
    return not is_timed and any(near.lemma in PROPORTION_WORDS for near in words[max(start - 4, 0) : start])


def _is_fraction(words: list[Word], start: int, numeral: str) -> bool:
    """'on 3/4' and '9/11' are dates. 'by 1/4 cup', '9/10 of them' and 'cut it by 1/2' are not."""
    if words[start].text.isalpha():
        return True
    parts = _TWO_NUMBERS.fullmatch(numeral)
    following = word_at(words, start + 1)
    if parts and int(parts[1]) < int(parts[2]) and (following.lower == "of" or following.lemma in MEASURES):
        return True
    before = word_at(words, start - 1).lower
    is_dated = before in ("on", "until", "since") or (before == "by" and not _is_proportion(words, start))
    return bool(_FRACTION.fullmatch(numeral)) and not is_dated


def _whole_number(
    digits: str, words: list[Word], start: int, end: int, signs: NumberSigns
) -> tuple[list[str], list[Word]]:
    """The glosses of a code, an age or a count, and the words after it that they also sign."""
    before = word_at(words, start - 1)
    if before.lower == "point" and len(digits) == 1 and not word_at(words, start - 2).is_a("DT"):
        return digit_by_digit(digits), []  # 'two point five hours'
    is_hyphenated = word_at(words, end).text == "-" and word_at(words, end + 1).is_a("NN")
    unit_at = end + is_hyphenated
    unit, after = word_at(words, unit_at), word_at(words, unit_at + 1)
    if not is_hyphenated and is_code(words, start, end):
        return digit_by_digit(digits), []
    if unit.glosses is not None or unit.is_name:
        return signs.cardinal(digits), []

    if unit.lemma == "year" and after.lower in ("old", "olds") and after.glosses is None:
        if age := signs.compound(digits, "YEAR-OLD"):
            return [age], words[end : unit_at + 2]
        if before.lower not in ("to", "or", "and", "point") and before.tag != "NUM":  # OLD would split '10 to 12'
            return ["OLD", *signs.cardinal(digits)], words[end : unit_at + 2]
    counts_next_word = not is_hyphenated and unit.lower == unit.lemma and after.is_a("NNS")  # 'two day passes'
    if (gloss := signs.compound(digits, unit.lemma.upper())) and not counts_next_word:
        return [gloss], words[end : unit_at + 1]
    return signs.cardinal(digits), words[end:unit_at]


def _quantity(parts: re.Match[str], signs: NumberSigns, english: str, scale: str = "") -> list[str]:
    """The glosses of a numeral with its sign, its scale, and its currency or its ending."""
    minus, currency, digits, ending = parts.groups("")
    glosses = ["NEGATIVE"] if minus else []
    unit = CURRENCIES[currency][0].upper() if currency else ""
    if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?", digits):
        digits = digits.replace(",", "")
    if ending.lower() not in ("", "s") and (ordinal := signs.ordinal(digits, ending, english)):
        return glosses + ordinal
    if currency == "$" and not scale and (price := re.fullmatch(r"(\d*)\.(\d\d)", digits)):
        dollars, cents = price[1].lstrip("0"), price[2].lstrip("0")
        if dollars or not cents:
            glosses += signs.amount(dollars or "0", unit)
        return glosses + (signs.amount(cents, "CENT") if cents else [])
    if unit and not scale and digits.isdigit():
        return glosses + signs.amount(digits, unit) + _spelled_ending(parts)
    return glosses + _groups(digits, signs) + list(filter(None, (scale, unit))) + _spelled_ending(parts)


def _groups(digits: str, signs: NumberSigns) -> list[str]:
    """A decimal, or groups of digits with a pause between them: a date, a telephone number or a ratio."""
    sign_group: Callable[[str], list[str]] = signs.cardinal
    if signs.has_numerals and _DATE.fullmatch(digits):
        sign_group = signs.part_of_date
    elif signs.has_numerals and re.search("[-,]", digits):
        sign_group = digit_by_digit
    glosses = []
    for separator, group in re.findall(r"(\D?)(\d+)", digits):
        if separator == ".":
            glosses += ["POINT", *digit_by_digit(group)]
        else:
            glosses += [*([BREAK] if separator else []), *sign_group(group)]
    return glosses


def _spelled_ending(parts: re.Match[str]) -> list[str]:
    return [f"fs-{parts['ending'].upper()}"] if parts["ending"] else []
