import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glos_core import GlosError
from glos_core.language.asl.glosser import AslGlosser
from glos_core.language.glossary import Glossary, read_glossary
from glos_core.language.lexicon import Lexicon

CASES = """
Hello, my name is Ana. => HELLO MY NAME fs-ANA
Thank you! I love you. => THANK-YOU / ME LOVE YOU
The children are reading books. => CHILDREN READ BOOK
I am hard of hearing. => ME HARD-OF-HEARING
Do you like ice cream? => YOU LIKE ICE-CREAM
What is your name? => YOUR NAME WHAT
How many books do you have? => YOU HAVE HOW-MANY BOOK
We will go to school next week. => NEXT-WEEK WE GO SCHOOL
I am going to study. => ME WILL STUDY
She was sick. => PAST IX SICK
Close the door. => CLOSE-DOOR
Bill paid. Rose is my friend. Will you come? => PAST fs-BILL PAY / fs-ROSE MY FRIEND / YOU COME
I met Mr. Brown. => PAST ME MEET fs-MR fs-BROWN
The dog was bitten by the man. => PAST MAN BITE DOG
I was robbed. => PAST ME ROB ME
Was John hit by Mary? => PAST fs-MARY HIT fs-JOHN
Tom and Mary were invited by Sam. => PAST fs-SAM INVITE fs-TOM AND fs-MARY
She's eaten. => IX FINISH EAT
Turn left at the corner. => TURN-LEFT CORNER
I have worked here for two years. => ME WORK HERE 2 YEAR
You may not enter. => YOU NOT ALLOW ENTER
You don't have to pay. => YOU DON'T-NEED PAY
We moved from Texas to Florida. => PAST WE MOVE FROM TEXAS TO FLORIDA
The price was 40 dollars in 2020. => PAST PRICE 40 DOLLAR 20 20
The odds are 1 in 2000. => CHANCE 1 FROM 2 THOUSAND
The water is sugar-free. => WATER WITHOUT SUGAR
I need to park the car. => ME NEED PARKING CAR
Hope you feel better. => HOPE YOU FEEL BETTER
Rose Smith is here. => fs-ROSE fs-SMITH HERE
Take this only if you have a fever. => ONLY IF YOU HAVE FEVER SWALLOW THIS
Give 5 ml, or 10 ml if he is six. => GIVE 5 fs-ML OR 10 fs-ML IF IX 6
Do not run, jump or swim, and rest. => NOT RUN NOT JUMP NOT SWIM REST
Avoid alcohol and driving. => AVOID ALCOHOL AND DRIVE
Neither food nor drink is allowed. => FOOD OR DRINK NOT ALLOW
Stop and ask a doctor if it bleeds. => IF BLEED STOP ASK DOCTOR
Take one tablet daily with food. => SWALLOW 1 PILL DAILY WITH FOOD
When she came home, the dog barked. => PAST IX COME HOME DOG BARK
Oliver is here. => fs-OLIVER HERE
You should rest. => YOU SHOULD REST
I was born in Texas. => PAST ME BIRTH TEXAS
Did your mother call? => PAST YOUR MOTHER CALL
I am a doctor and I was a teacher. => ME DOCTOR PAST TEACHER
I was a teacher and I am a doctor. => PAST ME TEACHER NOW DOCTOR
He is the father of my friend. => IX MY FRIEND FATHER
We ran out of milk. => PAST WE RUN-OUT MILK
Run out of the room. => RUN OUT ROOM
He has AIDS. => IX HAVE fs-AIDS
Wait until 5 pm. => WAIT UNTIL 5-O'CLOCK AFTERNOON
5 thousand => 5 THOUSAND
$3.5 million => 3 POINT FIVE MILLION DOLLAR
three thirty pm => 3-O'CLOCK 30 AFTERNOON
9am-5pm => 9-O'CLOCK MORNING TO 5-O'CLOCK AFTERNOON
1 1/2 cups => 1 AND 1-OVER-2 CUP
5 - 3 = 2 => 5 MINUS 3 EQUAL 2
Wake me up. Don't give up! => WAKE-UP ME / NOT GIVE-UP
José’s shop isn’t open. => fs-JOSE WORK PLACE NOT OPEN
I DON'T WANT COFFEE => ME DON'T-WANT COFFEE
I can't swim and won't try. => ME CANNOT SWIM WILL NOT TRY
I haven't eaten yet. => ME NOT-YET EAT
I have no money. => ME HAVE NONE MONEY
He is unhappy. => IX NOT HAPPY
My vehicle is bigger. => MY CAR MORE BIG
I have 25 cats. => ME HAVE 25 CAT
twenty-five => 25
one hundred and five => ONE ZERO FIVE
5,000 => 5 THOUSAND
$3.50 => 3-DOLLAR 50 CENT
-2.5% => NEGATIVE 2 POINT FIVE PERCENT
3rd, 21st => 3RD 21 fs-ST
Come at 3:30 pm => 3-O'CLOCK 30 AFTERNOON COME
Buy 0.25mg. => BUY 0 POINT TWO FIVE fs-MG
.5ml or 2,5 ml => POINT FIVE fs-ML OR 2 POINT FIVE fs-ML
2,000IU => 2 THOUSAND fs-IU
5in, 12A => 5 fs-IN 12 fs-A
10mg/day => 10 fs-MG EACH DAY
1-2mg => 1 TO 2 fs-MG
5mg-10mg => 5 fs-MG TO 10 fs-MG
50µg => 50 fs-UG
98.6°F => 98 POINT SIX TEMPERATURE fs-F
−4℃ => NEGATIVE 4 TEMPERATURE fs-C
$2.5M => 2 POINT FIVE MILLION DOLLAR
$5M-$10M => 5 MILLION DOLLAR TO 10 MILLION DOLLAR
2 mg/kg/day => 2 fs-MG EACH fs-KG EACH DAY
<b>AT&T</b> => fs-AT fs-AND fs-T
a $20 T-bone => 20 DOLLAR fs-TBONE
1-2 tsp (1 tsp = 5 ml) => 1 TO 2 fs-TSP 1 fs-TSP EQUAL 5 fs-ML
500-1000 mg => 500 TO 1 THOUSAND fs-MG
10 mg/5 mL => 10 fs-MG EACH 5 fs-ML
1,5 million => 1 POINT FIVE MILLION
$2-3 million => 2 MILLION DOLLAR TO 3 MILLION DOLLAR
£3bn => 3 BILLION POUND
$40k => 40 THOUSAND DOLLAR
US$5.50 => 5-DOLLAR 50 CENT
USD1.5 => 1 POINT FIVE DOLLAR
$-5 => NEGATIVE 5-DOLLAR
4,50 € => 4 POINT FIVE ZERO fs-EURO
₹500 => 500 fs-RUPEE
v2.5 => fs-V 2 POINT FIVE
10⁶ => 10 fs-POWER 6
10⁻³ => 10 fs-POWER NEGATIVE 3
2e3 => 2 MULTIPLY 10 fs-POWER 3
5 m² => 5 fs-M SQUARE
$200² => 200 DOLLAR
In 1999¹², 45[3] died. => 19 99 45 DIE
20 000 => 20 THOUSAND
2½ => 2 AND 1-OVER-2
1-1/2 => 1 AND 1-OVER-2
3x4 => 3 MULTIPLY 4
≤5 => LESS-THAN OR EQUAL 5
Ask bo@red.com now. => NOW ASK fs-BO fs-AT fs-RED fs-DOT fs-COM
Read https://a.org/b. Eat. => READ fs-A fs-DOT fs-ORG fs-SLASH fs-B / EAT
2027-01-02 => 20 27 1 2
"""


def glossed(generator, text, **options):
    """Without places, which test_places.py holds."""
    sentences = generator.gloss(text, **options)
    return " / ".join(" ".join(sign.typed().partition("@")[0] for sign in sentence) for sentence in sentences)


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_rules(generator, case):
    text, wanted = case.split(" => ")
    assert glossed(generator, text) == wanted


def test_a_substitution_is_shown(generator):
    my, car = generator.gloss("my vehicle")[0]
    assert (my.substituted, car.substituted, car.words) == (False, True, "vehicle")


def test_marks(generator):
    def marks(text):
        return [set(gloss.marks) - {"phrase-end"} for gloss in generator.gloss(text)[0]]

    assert marks("Are you deaf?") == [{"yes-no"}] * 2
    assert marks("Do you know where?") == [{"yes-no"}] * 3
    assert marks("Hello, where is the school?") == [set(), {"wh"}, {"wh"}]
    assert marks("I do not love you.") == [set(), {"negation"}, {"negation"}, {"negation"}]


def test_typed_glosses(generator):
    assert glossed(generator, "hello#2 FS-Ana zorp . YOU DEAF ?", glosses=True) == "HELLO#2 fs-ANA fs-ZORP / YOU DEAF"


@pytest.mark.parametrize("text", ["", "  \n", "?!", "你好", "привет", "😀", "a" * 101, "go " * 110_000])
def test_what_cannot_be_signed_is_refused_in_one_line(generator, text):
    with pytest.raises(GlosError) as refusal:
        generator.gloss(text)
    assert re.fullmatch(r"[^\n]+: [^\n]+\.", str(refusal.value))


@given(st.text(max_size=60) | st.text("ab I's.,-$5:/?\n\"", max_size=30), st.booleans())
def test_any_text_gives_signs_or_a_clear_error(generator, text, glosses):
    try:
        sentences = generator.gloss(text, glosses=glosses)
    except GlosError:
        return
    assert all(sentences)
    assert all(
        gloss.name.startswith("fs-") or gloss.name in generator.info.vocabulary
        for sentence in sentences
        for gloss in sentence
    )


@given(
    st.sampled_from(["I", "She", "The dogs", "Ana", "Why", "Tomorrow we"]),
    st.sampled_from(
        ["do not", "didn't", "can’t", "never", "won't", "cannot", "DON'T", "dont", "no longer", "shouldn't"]
    ),
    st.sampled_from(["want", "give up", "have to go", "look for", "zorp", "be able to pay", "come back", "like"]),
    st.sampled_from(["", " it", " a lot", " yet", " today?", " the vehicle."]),
)
def test_no_negation_is_lost(generator, subject, negation, verb, rest):
    assert any(
        map(generator.info.language.is_negative, glossed(generator, f"{subject} {negation} {verb}{rest}").split())
    )


GRAMMAR_WORDS = "the a of by was is did have not to and what who it I my yesterday on at yet , 's going 5 pm up".split()
CONTENT_WORDS = "dog bitten Ana sent zorp never house friend happy".split()


@given(st.lists(st.sampled_from(GRAMMAR_WORDS + CONTENT_WORDS), min_size=1, max_size=12), st.sampled_from(".?"))
def test_reordering_loses_no_content_word(generator, words, ending):
    words = ["Please", *words]
    sentences = generator.gloss(" ".join(words) + ending)
    accounted = " ".join(sign.words for sentence in sentences for sign in sentence).split()
    for word in [*CONTENT_WORDS, "not"]:
        assert accounted.count(word) >= words.count(word)  # a word with two signs is named by each


@pytest.mark.parametrize(
    "content",
    [
        "Big Apple,NEW-YORK\nAna,HAPPY fs-A\n",
        "\ufeffWord;Glosses\r\n\r\nbig apple ; NEW-YORK\r\nAna;HAPPY fs-A;\r\n;;\r\n",
        "English,ASL\nBig Apple,NEW-YORK\nAna,HAPPY fs-A",
        "Notes,English word(s),ASL gloss\ncity,Big Apple,NEW-YORK\n,Ana,HAPPY fs-A",
        "My terms\nglosses\tphrase\nNEW-YORK\tBig Apple\nHAPPY fs-A\tAna",
    ],
)
def test_a_glossary_overrides_the_rules(generator, tmp_path, content):
    (tmp_path / "terms.csv").write_text(content, encoding="utf-8", newline="")
    glossary = read_glossary(tmp_path / "terms.csv")
    assert len(glossary) == 2
    assert glossed(generator, "Ana loves the Big Apple", glossary=glossary) == "HAPPY fs-A LOVE NEW-YORK"


def test_a_glossary_overrides_numbers_and_abbreviations(generator):
    assert glossed(generator, "Dr. Lee is 20", glossary={"20": "HAPPY", "Dr.": "NURSE"}) == "NURSE fs-LEE HAPPY"


@pytest.mark.parametrize("content", ["a,GO\nb\n", "a,GO\nA,STOP\n"])
def test_a_glossary_fault_names_its_line(tmp_path, content):
    (tmp_path / "terms.csv").write_text(content)
    with pytest.raises(GlosError, match="line 2"):
        read_glossary(tmp_path / "terms.csv")


def test_a_name_that_the_model_was_taught_is_signed_and_others_are_spelled(generator):
    vocabulary = generator.info.vocabulary
    taught = vocabulary.choosing(vocabulary.choices | {"ANA": vocabulary.by_gloss["BOOK"]})
    lexicon = Lexicon(taught, generator.info.language)
    ((signs,),) = AslGlosser(lexicon).gloss(["Ana likes Bob."], lexicon, Glossary({}))
    assert [sign.gloss for sign in signs] == ["ANA", "LIKE", "fs-BOB"]
