"""Numbers, prices, times, dates and ordinals, signed digit by digit where there is no sign for the whole."""

import re
from collections.abc import Container
from dataclasses import replace

from .tables import CURRENCIES, CURRENCY_SYMBOL, NUMBER_WORDS
from .tagging import NAME, NUMBER, Word, word_at
from .tokens import Spelled

_VALUES = {words[0]: int(value) for value, words in NUMBER_WORDS.items()}
_ORDINAL_VALUES = {words[1]: int(value) for value, words in NUMBER_WORDS.items() if words[1:]}
DIGIT_SIGNS = {digit: NUMBER_WORDS[digit][0].upper() for digit in "0123456789"}
_NUMERAL = re.compile(rf"(-?)({CURRENCY_SYMBOL}?)([0-9.][0-9.,:/-]*?)(st|nd|rd|th|s)?", re.IGNORECASE)
_FRACTION = re.compile(r"([1-7])/([2-9]|10|16)")
_CLOCK = ("am", "pm", "o'clock")
_SCALES = {word: (word.upper(),) for word in ("hundred", "thousand", "million", "billion", "trillion")}
BREAK = ","  # among a number's glosses: a pause between two groups of digits


def settle_numbers(words: list[Word], signs: Container[str]) -> list[Word]:
    settled: list[Word] = []
    position = 0
    while position < len(words):
        word, length = _number_at(words, position, signs) if words[position].glosses is None else (words[position], 1)
        if settled and settled[-1].tag == word.tag == NUMBER:
            link = "AND" if _FRACTION.fullmatch(word.text) else BREAK
            settled[-1] = replace(settled[-1], glosses=(*(settled[-1].glosses or ()), link))
        settled.append(word)
        position += length
    return settled


def _number_at(words: list[Word], start: int, signs: Container[str]) -> tuple[Word, int]:
    """The number that begins at `start` as one settled word, or else that word as it is; and how many words it took."""
    word, before = words[start], word_at(words, start - 1)
    if word.lower == "second" and before.is_a("CRD", "AT0") and not word_at(words, start + 1).is_a("NN", "AJ"):
        if before.lower != "the":
            return replace(word, tag="NN1"), 1
    numeral, length = _written_out(words, start)
    numeral, end = numeral or word.text, start + (length or 1)
    minutes, minute_words = _written_out(words, end)
    if length and minutes.isdigit() and word_at(words, end + minute_words).lower.replace(".", "") in _CLOCK:
        numeral, end = f"{numeral}:{int(minutes):02}", end + minute_words  # 'three thirty pm'
    parts = _NUMERAL.fullmatch(numeral)
    if not parts or not parts[3].strip(".") or isinstance(word.text, Spelled):
        return word, 1

    following = word_at(words, end).lower.replace(".", "")
    cited = before.tag == NAME or any(near.lemma in ("ratio", "score") for near in words[max(start - 4, 0) : start])
    if (following in _CLOCK and re.fullmatch(r"\d\d?(?:[.:]?\d\d){0,2}", numeral)) or (
        re.fullmatch(r"[0-2]?\d:[0-5]\d", numeral) and not cited
    ):
        glosses, end = _clock_time(parts[3], following, signs), end + (following in _CLOCK)
    elif (fraction := _FRACTION.fullmatch(numeral)) and before.lower not in ("on", "by", "until", "since"):
        glosses = ["HALF"] if numeral == "1/2" else [*_whole(fraction[1], signs), "OVER", *_whole(fraction[2], signs)]
    else:
        glosses, end = _numeral(parts, _SCALES.get(following, ()), signs), end + (following in _SCALES)
    return Word(" ".join(part.text for part in words[start:end]), numeral, NUMBER, tuple(glosses)), end - start


def _written_out(words: list[Word], start: int) -> tuple[str, int]:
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


def _whole(digits: str, signs: Container[str]) -> list[str]:
    if digits and digits[0] != "0":
        if len(digits) == 2 and int(digits) < 20 and NUMBER_WORDS[digits][0].upper() in signs:
            return [NUMBER_WORDS[digits][0].upper()]
        if 6 < len(digits) < 10 and digits.endswith("000000"):
            return [*_whole(digits[:-6], signs), "MILLION"]
        if 3 < len(digits) < 7 and digits.endswith("000") and "THOUSAND" in signs:
            return [*_whole(digits[:-3], signs), "THOUSAND"]
    return [DIGIT_SIGNS[digit] for digit in digits]


def _clock_time(digits: str, suffix: str, signs: Container[str]) -> list[str]:
    hour, *rest = re.findall(r"\d+", digits)
    minutes = [gloss for group in rest if int(group) for gloss in (BREAK, *_whole(group, signs))]
    evening = "AFTERNOON" if int(hour) % 12 < 6 else "NIGHT"
    part_of_day = {"am": ["NIGHT" if int(hour) == 12 else "MORNING"], "pm": [evening]}.get(suffix, [])
    return ["TIME", *_whole(str(int(hour)), signs), *minutes, *part_of_day]


def _numeral(parts: re.Match[str], scale: tuple[str, ...], signs: Container[str]) -> list[str]:
    minus, currency, digits, ending = parts.groups("")
    glosses = ["NEGATIVE"] if minus else []
    unit = [CURRENCIES[currency][0].upper()] if currency else []
    if re.fullmatch(r"\d{1,3}(,\d{3})+(\.\d+)?", digits):
        digits = digits.replace(",", "")
    if ending.lower() not in ("", "s") and digits.isdigit() and 0 < int(digits) < 20:
        if (ordinal := NUMBER_WORDS[str(int(digits))][1].upper()) in signs:
            return [*glosses, ordinal]
    if currency == "$" and not scale and (price := re.fullmatch(r"(\d*)\.(\d\d)", digits)):
        dollars, cents = int(price[1] or 0), int(price[2])
        glosses += [*_whole(str(dollars), signs), *unit] if dollars or not cents else []
        return glosses + ([*_whole(str(cents), signs), "CENT"] if cents else [])
    for separator, group in re.findall(r"(\D?)(\d+)", digits):
        if separator == ".":
            glosses += ["POINT", *(DIGIT_SIGNS[digit] for digit in group)]
        else:
            glosses += [*([BREAK] if separator else []), *_whole(group, signs)]
    return glosses + [*scale, *unit] + ([f"fs-{ending.upper()}"] if ending else [])
