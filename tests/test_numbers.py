import random
import re

import pytest

from glos_core.language.asl.glosser import AslGlosser
from glos_core.language.glossary import Glossary
from glos_core.language.glosses import write_typed
from glos_core.language.lexicon import Lexicon
from glos_core.notation.parser import FORMS, read_forms

DIGITS = "ZERO ONE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE".split()
SCALES = {"THOUSAND": 10**3, "MILLION": 10**6, "BILLION": 10**9, "fs-TRILLION": 10**12}

# English => with ASL's numerals => without them
CASES = """
0 => 0 => ZERO
twenty-six => 26 => TWO SIX
16 => 16 => SIXTEEN
007 => ZERO ZERO SEVEN => ZERO ZERO SEVEN
105 books => ONE ZERO FIVE BOOK => ONE ZERO FIVE BOOK
three hundred and twelve => 300 12 => THREE ONE TWO
1,005 => 1 THOUSAND 5 => ONE ZERO ZERO FIVE
257,100 => 200 57 THOUSAND 100 => TWO FIVE SEVEN ONE ZERO ZERO
5,000,000 => 5 MILLION => FIVE fs-MILLION
-2.05% => NEGATIVE 2 POINT ZERO FIVE PERCENT => NEGATIVE TWO POINT ZERO FIVE PERCENT
3/4 => 3-OVER-4 => THREE OVER FOUR
3/16 => 3 OVER 16 => THREE OVER SIXTEEN
1 1/2 hours => 1 AND 1-OVER-2 HOUR => ONE AND HALF HOUR
7/32 inch => 7 OVER 32 INCH => SEVEN OVER THREE TWO INCH
9/10 of them => 9 OVER 10 THEY => NINE OVER TEN THEY
by 1/4 cup => 1-OVER-4 CUP => ONE OVER FOUR CUP
two thirds => 2-OVER-3 => TWO fs-THIRDS
a third of them => 1-OVER-3 THEY => THIRD THEY
a third book => THIRD BOOK => THIRD BOOK
3rd => 3RD => THIRD
seventh => SEVENTH => SEVENTH
21st => 21 fs-ST => TWO ONE fs-ST
in 1959 => 19 59 => ONE NINE FIVE NINE
in 1905 => 19 ZERO FIVE => ONE NINE ZERO FIVE
in 1900 => 19 HUNDRED => ONE NINE ZERO ZERO
in 2005 => 2 THOUSAND 5 => TWO ZERO ZERO FIVE
the 1990s => 19 90 fs-S => ONE NINE NINE ZERO fs-S
from 1990 to 2010 => FROM 19 90 TO 20 10 => FROM ONE NINE NINE ZERO TO TWO ZERO ONE ZERO
in 1950 homes => IN 1 THOUSAND 900 50 HOME => IN ONE NINE FIVE ZERO HOME
2027-01-02 => 20 27 , 1 , 2 => TWO ZERO TWO SEVEN , ZERO ONE , ZERO TWO
She is 5 years old. => IX 5-YEAR-OLD => IX FIVE YEAR OLD
She is 25 years old. => IX OLD 25 => IX TWO FIVE YEAR OLD
a 5-year-old boy => 5-YEAR-OLD BOY => FIVE YEAR OLD BOY
10 to 12 years old => 10 TO 12 YEAR OLD => TEN TO ONE TWO YEAR OLD
5 years older => 5 YEAR MORE OLD => FIVE YEAR MORE OLD
We meet at 3:30 pm. => 3-O'CLOCK , 30 AFTERNOON WE MEET => TIME THREE , THREE ZERO AFTERNOON WE MEET
11:05 am => TIME 11 , ZERO FIVE MORNING => TIME ONE ONE , ZERO FIVE MORNING
seven o'clock => 7-O'CLOCK => TIME SEVEN
$3.50 => 3-DOLLAR 50 CENT => THREE DOLLAR FIVE ZERO CENT
$0.05 => 5-CENT => FIVE CENT
$12 => 12 DOLLAR => ONE TWO DOLLAR
five dollars => 5-DOLLAR => FIVE DOLLAR
$5 million => 5 MILLION DOLLAR => FIVE fs-MILLION DOLLAR
I left 3 weeks ago. => 3-WEEK AGO ME LEAVE => THREE WEEK AGO ME LEAVE
I left 23 weeks ago. => 23 WEEK AGO ME LEAVE => TWO THREE WEEK AGO ME LEAVE
Rest for the next 2 days. => REST NEXT 2-DAY => REST NEXT TWO DAY
twenty-one days => 21 DAY => TWO ONE DAY
3 years => 3 YEAR => THREE YEAR
2-3 hours => 2 TO 3-HOUR => TWO TO THREE HOUR
1.5 hours => 1 POINT FIVE HOUR => ONE POINT FIVE HOUR
two point five hours => 2 POINT FIVE HOUR => TWO POINT FIVE HOUR
a 3-day trip => 3-DAY TRIP => THREE DAY TRIP
I need two day tickets. => ME NEED 2 DAY TICKET => ME NEED TWO DAY TICKET
Go to room 214. => GO ROOM TWO ONE FOUR => GO ROOM TWO ONE FOUR
My number is 4821. => MY NUMBER FOUR EIGHT TWO ONE => MY NUMBER FOUR EIGHT TWO ONE
Call 555-1234. => CALL FIVE FIVE FIVE , ONE TWO THREE FOUR => CALL FIVE FIVE FIVE , ONE TWO THREE FOUR
Call 20 people. => CALL 20 PEOPLE => CALL TWO ZERO PEOPLE
"""
ROWS = [line.split(" => ") for line in CASES.strip().splitlines()]


@pytest.fixture(scope="module")
def number_glosses():
    return {form.gloss for form in read_forms((FORMS / "asl").glob("numbers*.signs")).values()}


def glossing_with(generator, choices):
    """A function from English to signs, for the bundled model with some glosses added or taken away."""
    vocabulary = generator.info.vocabulary
    lexicon = Lexicon(vocabulary.choosing(vocabulary.choices | choices), generator.info.language)
    glosser = AslGlosser(lexicon)
    return lambda text: [
        sign for sentences in glosser.gloss([text], lexicon, Glossary({})) for signs in sentences for sign in signs
    ]


@pytest.fixture(scope="module")
def with_numerals(generator, number_glosses):
    return glossing_with(generator, dict.fromkeys(number_glosses, generator.info.vocabulary.by_gloss["ONE"]))


@pytest.fixture(scope="module")
def without_numerals(generator, number_glosses):
    numerals = [gloss for gloss in number_glosses if gloss[0].isdigit()]
    return glossing_with(generator, {gloss: [] for gloss in [*numerals, "HUNDRED", "MILLION", "BILLION"]})


def typed(signs):
    """The glosses with their pauses, and without places or marks."""
    return re.sub(r"[@+]\S+", "", write_typed(signs))


def read_whole(glosses):
    """The value that a viewer would read. Each part must be smaller than the room that the one before leaves."""
    total = 0
    text = re.sub(r"\b(" + "|".join(DIGITS) + r")\b ?", lambda digit: str(DIGITS.index(digit[1])), " ".join(glosses))
    scales = []
    for group, scale in re.findall(r"([\d ]+)([A-Zfs-]*)", text):
        parts = [int(part) for part in group.split()]
        assert len(parts) == 1 or (len(parts) == 2 and parts[0] % 100 == 0 and 10 <= parts[1] < 100)
        scales.append(SCALES[scale] if scale else 1)
        total += sum(parts) * scales[-1]
    assert scales == sorted(set(scales), reverse=True)
    return total


def random_whole(rng, longest):
    """Zeros are common, since they are what the groups leave out."""
    return int("".join(rng.choice("0000123456789") for _ in range(rng.randint(1, longest))))


def parts_of(signs):
    """The glosses, with 3-WEEK as 3 and WEEK."""
    return [part for sign in signs for part in re.sub(r"^(\d+)-", r"\1 ", sign.gloss).split()]


@pytest.mark.parametrize(("english", "numerals", "digits"), ROWS, ids=[row[0] for row in ROWS])
def test_numbers_use_the_signs_that_the_model_has(with_numerals, without_numerals, english, numerals, digits):
    assert typed(with_numerals(english)) == numerals
    assert typed(without_numerals(english)) == digits


@pytest.mark.parametrize(
    ("english", "code"),
    [
        ("Flight 370 leaves now.", "370"),
        ("(800) 555-0199", "8005550199"),
        ("Try 800 555 0199.", "8005550199"),
        ("I live at 221 Baker Street.", "221"),
        ("Austin, TX 78701", "78701"),
        ("It was 911.", "911"),
    ],
)
def test_a_label_is_signed_digit_by_digit(with_numerals, english, code):
    assert "".join(str(DIGITS.index(sign.gloss)) for sign in with_numerals(english) if sign.gloss in DIGITS) == code


def test_a_number_keeps_its_value(with_numerals):
    rng = random.Random(0)
    for value in [*range(130), *(random_whole(rng, 18) for _ in range(300))]:
        assert read_whole(parts_of(with_numerals(f"{value:,}"))) == value


def test_a_decimal_keeps_its_value(with_numerals):
    rng = random.Random(1)
    for _ in range(100):
        whole, decimals = random_whole(rng, 7), f"{random_whole(rng, 3):03}"
        negative, *glosses = parts_of(with_numerals(f"-{whole}.{decimals}"))
        point = glosses.index("POINT")
        assert (negative, read_whole(glosses[:point])) == ("NEGATIVE", whole)
        assert glosses[point + 1 :] == [DIGITS[int(digit)] for digit in decimals]


def test_a_price_keeps_its_value(with_numerals):
    rng = random.Random(2)
    for _ in range(100):
        dollars, cents = 1 + random_whole(rng, 5), 1 + random_whole(rng, 2) % 99
        *glosses, last = parts_of(with_numerals(f"${dollars:,}.{cents:02}"))
        unit = glosses.index("DOLLAR")
        assert (read_whole(glosses[:unit]), read_whole(glosses[unit + 1 :]), last) == (dollars, cents, "CENT")


@pytest.mark.parametrize("unit", ["minute", "hour", "day", "week", "month", "year"])
def test_a_length_of_time_keeps_its_value_and_comes_first(with_numerals, unit):
    rng = random.Random(unit)
    for count in [*range(2, 12), *(2 + random_whole(rng, 4) for _ in range(15))]:
        signs = with_numerals(f"I left {count} {unit}s ago.")
        glosses = parts_of(signs)
        assert (read_whole(glosses[:-4]), glosses[-4:]) == (count, [unit.upper(), "AGO", "ME", "LEAVE"])
        assert (signs[0].gloss == f"{count}-{unit.upper()}") == (count < 10 and unit != "year")


def test_a_time_without_its_colon_is_still_a_time(with_numerals):
    assert write_typed(with_numerals("330 pm")) == "3-O'CLOCK , 30 AFTERNOON"


def test_a_sign_names_all_the_words_that_it_stands_for(with_numerals):
    assert [sign.words for sign in with_numerals("three weeks")] == ["three weeks"]


def test_a_few_taught_numerals_do_not_change_the_way_of_counting(generator, number_glosses):
    missing = {gloss: [] for gloss in number_glosses if gloss[0].isdigit()}
    taught = dict.fromkeys(["3", "26"], generator.info.vocabulary.by_gloss["ONE"])
    assert write_typed(glossing_with(generator, missing | taught)("326")) == "THREE TWO SIX"
