"""The glosses of a number, once its kind is known. A number's gloss is its numeral, as in 26, 300 and 3-WEEK."""

import re
from collections.abc import Set

from ..english.tables import NUMBER_WORDS

BREAK = ","  # among a number's glosses: a pause between two groups of digits
DIGIT_SIGNS = {digit: NUMBER_WORDS[digit][0].upper() for digit in "0123456789"}
_SCALES = ((), ("THOUSAND",), ("MILLION",), ("BILLION",), ("TRILLION",))  # of each group of three digits, lowest first
_NUMERALS = frozenset(map(str, [*range(100), *range(100, 1000, 100)]))
_COMPOUND = re.compile(r"\d+-(OVER-\d+|YEAR-OLD|O'CLOCK|DOLLAR|CENT|MINUTE|HOUR|DAY|WEEK|MONTH)")


def digit_by_digit(digits: str) -> list[str]:
    """The palm-out digits that spell a code."""
    return [DIGIT_SIGNS[digit] for digit in digits]


class NumberSigns:
    """Signs numbers with what one model has. A model without ASL's numerals signs them digit by digit.

    has_numerals: whether the model has 0 to 99 and the hundreds.
    compounds: its signs with a number inside, such as 3-WEEK. They are used only if it has the numerals.
    """

    def __init__(self, signs: Set[str]) -> None:
        self._signs = signs
        self.has_numerals = signs >= _NUMERALS
        self.compounds = frozenset(filter(_COMPOUND.fullmatch, signs) if self.has_numerals else ())

    def cardinal(self, digits: str) -> list[str]:
        """257100 is 200 57 THOUSAND 100. Leading zeros are kept, by signing each digit."""
        if not self.has_numerals:
            return self._without_numerals(digits)
        if digits == "0":
            return [digits]
        if digits.startswith("0") or len(digits) > 3 * len(_SCALES):
            return digit_by_digit(digits)
        groups = [int(group) for group in f"{int(digits):,}".split(",")]
        scales = reversed(_SCALES[: len(groups)])
        return [
            gloss
            for group, scale in zip(groups, scales, strict=True)
            if group
            for gloss in (*_below_a_thousand(group), *scale)
        ]

    def year(self, digits: str) -> list[str]:
        """A year of four digits, in pairs: 19 59, 19 ZERO FIVE, 19 HUNDRED. 2000 to 2009 are cardinals."""
        century, rest = digits[:2], digits[2:]
        if digits[1:3] == "00":
            return self.cardinal(digits)
        return [*self.cardinal(century), *(["HUNDRED"] if rest == "00" else self.cardinal(rest))]

    def part_of_date(self, digits: str) -> list[str]:
        """A year, or a month or a day without its leading zero."""
        return self.year(digits) if len(digits) == 4 else self.cardinal(str(int(digits)))

    def ordinal(self, digits: str, ending: str, english: str) -> list[str]:
        """The one sign for an ordinal, or [] if there is none. english: the ordinal as the text has it."""
        value = digits.lstrip("0")
        word = NUMBER_WORDS[value][1].upper() if value in NUMBER_WORDS and int(value) < 20 else ""
        numeral = value + ending.upper() if self.has_numerals else ""
        choices = (word, numeral) if english.upper() == word else (numeral, word)
        return [gloss for gloss in choices if gloss in self._signs][:1]

    def fraction(self, numerator: str, denominator: str) -> list[str]:
        if gloss := self.compound(numerator, f"OVER-{denominator}"):
            return [gloss]
        if (numerator, denominator) == ("1", "2"):
            return ["HALF"]
        return [*self.cardinal(numerator), "OVER", *self.cardinal(denominator)]

    def amount(self, digits: str, unit: str) -> list[str]:
        """3-DOLLAR is one sign, and 30 DOLLAR is two."""
        gloss = self.compound(digits, unit)
        return [gloss] if gloss else [*self.cardinal(digits), unit]

    def clock_time(self, numeral: str, suffix: str) -> list[str]:
        """The hour, the minutes and the seconds, and the part of the day if the suffix is 'am' or 'pm'."""
        if self.has_numerals:
            numeral = re.sub(r"(?<=\d)(?=(?:\d\d)+$)", ":", numeral)  # '330 pm'
        hour, *rest = re.findall(r"\d+", numeral)
        hour = str(int(hour))
        if not (self.has_numerals and rest and int(rest[-1])):
            rest = [group for group in rest if int(group)]
        hour_sign = self.compound(hour, "O'CLOCK")
        glosses = [hour_sign] if hour_sign else ["TIME", *self.cardinal(hour)]
        glosses += [gloss for group in rest for gloss in (BREAK, *self.cardinal(group))]
        if suffix == "am":
            glosses.append("NIGHT" if hour == "12" else "MORNING")
        elif suffix == "pm":
            glosses.append("AFTERNOON" if int(hour) % 12 < 6 else "NIGHT")
        return glosses

    def compound(self, digits: str, unit: str) -> str:
        """The sign that has the number inside the unit, or '' if there is none."""
        gloss = f"{digits}-{unit}"
        return gloss if gloss in self.compounds else ""

    def _without_numerals(self, digits: str) -> list[str]:
        if not digits.startswith("0"):
            if len(digits) == 2 and int(digits) < 20 and NUMBER_WORDS[digits][0].upper() in self._signs:
                return [NUMBER_WORDS[digits][0].upper()]
            if 6 < len(digits) < 10 and digits.endswith("000000"):
                return [*self._without_numerals(digits[:-6]), "MILLION"]
            if 3 < len(digits) < 7 and digits.endswith("000") and "THOUSAND" in self._signs:
                return [*self._without_numerals(digits[:-3]), "THOUSAND"]
        return digit_by_digit(digits)


def _below_a_thousand(value: int) -> list[str]:
    hundreds, rest = divmod(value, 100)
    if hundreds and 0 < rest < 10:
        return digit_by_digit(str(value))  # 105 shows its zero
    return [str(part) for part in (hundreds * 100, rest) if part]
