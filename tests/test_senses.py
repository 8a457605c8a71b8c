import pytest
from test_numbers import glossing_with

from glos_core.language.asl.phrases import SIGN_PHRASES
from glos_core.language.asl.senses import PLACES, SENSES
from glos_core.model.vocabulary import WRITTEN

# English => with the bundled model => with only its recorded words, as an older model has, where that differs
CASES = """
I don't know. => ME DON'T-KNOW => ME NOT KNOW
I didn't know his name. => PAST ME DON'T-KNOW HIS NAME => PAST ME NOT KNOW HIS NAME
I don't know yet. => ME NOT-YET KNOW
She doesn't like fish. => IX DON'T-LIKE FISH => IX NOT LIKE FISH
It is not like that. => IX NOT SAME THAT
He is not liked. => SOMEONE NOT LIKE IX
It doesn't matter. => IX DOESN'T-MATTER => IX NOT fs-MATTER
You don't have to pay. => YOU DON'T-NEED PAY => YOU NOT NEED PAY
Don't touch that. => NOT TOUCH THAT
How many books do you have? => YOU HAVE HOW-MANY BOOK => YOU HAVE HOW MANY BOOK
Why not go home? => WHY NOT GO HOME
Excuse me, are you all right? => EXCUSE-ME YOU ALL-RIGHT => EXCUSE ME YOU OK
We leave next week. => NEXT-WEEK WE LEAVE => NEXT WEEK WE LEAVE
I work on Monday. => MONDAY ME WORK => fs-MONDAY ME WORK
I left at noon yesterday. => NOON YESTERDAY ME LEAVE
The party is at midnight. => PARTY MIDNIGHT
Turn right at the corner. => TURN RIGHT-SIDE CORNER => TURN fs-RIGHT CORNER
You are right. => YOU RIGHT
You left, right? => YOU FINISH LEAVE RIGHT
I know my rights. => ME KNOW MY RIGHTS => ME KNOW MY fs-RIGHTS
You have the right to vote. => YOU HAVE RIGHTS VOTE => YOU HAVE fs-RIGHT VOTE
I will be right back. => ME WILL fs-RIGHT BACK => ME WILL fs-RIGHT fs-BACK
Sit in the back. => SIT IN BACK-BEHIND => SIT IN fs-BACK
My back hurts. => MY fs-BACK HURT
I missed the bus. => ME FINISH MISS-CATCH BUS => ME FINISH fs-MISSED BUS
I miss you. => ME MISS YOU => ME fs-MISS YOU
I missed her birthday. => ME FINISH fs-MISSED HER BIRTHDAY
The soup is too hot. => SOUP fs-TOO HOT
Me too. => ME ALSO
The bag is light. => BAG LIGHT-WEIGHT => fs-BAG fs-LIGHT
light blue => fs-LIGHT BLUE
The light is red. => LIGHT RED
This box is lighter. => THIS BOX MORE LIGHT-WEIGHT => THIS BOX fs-LIGHTER
Do you have a lighter? => YOU HAVE LIGHTER => YOU HAVE fs-LIGHTER
He swung the bat. => IX FINISH SWING BAT => IX FINISH SWING fs-BAT
I saw a bat. => ME FINISH SEE fs-BAT
We beat their team. => WE FINISH BEAT THEIR TEAM => WE FINISH DEFEAT THEIR TEAM
My heart beats fast. => MY HEART fs-BEATS FAST
Charge your phone. => fs-CHARGE YOUR PHONE
He was fired. => SOMEONE FINISH FIRED IX => SOMEONE FINISH DISMISS IX
He fired the gun. => IX FINISH SHOOT GUN
She is very kind. => IX VERY KIND-GENTLE => IX VERY NICE
What kind of dog is it? => IX WHAT KIND DOG => IX WHAT CATEGORY DOG
Don't tear the paper. => NOT TEAR PAPER => NOT fs-TEAR PAPER
There is a tear in my shirt. => HAVE fs-TEAR IN MY SHIRT
She waved at me. => IX FINISH WAVE-HAND ME => IX FINISH fs-WAVED ME
The waves are big. => WAVE BIG => fs-WAVES BIG
The plane takes off. => AIRPLANE TAKE-OFF => AIRPLANE LEAVE
Take your coat off. => REMOVE YOUR COAT
I cut my nails. => ME CUT MY fs-NAILS
Take a tablet daily. => TAKE PILL DAILY => TAKE MEDICINE DAILY
She runs a restaurant. => IX RUN-MANAGE RESTAURANT => IX MANAGE RESTAURANT
I ran to the store. => ME FINISH RUN STORE
I got a flu shot. => ME FINISH GET fs-FLU SHOT-INJECTION => ME FINISH GET fs-FLU fs-SHOT
We play pool. => WE PLAY POOL-GAME => WE PLAY fs-POOL
We swam in the pool. => WE FINISH SWIM IN fs-POOL
The boat sank. => BOAT FINISH SINK-DOWN => BOAT FINISH fs-SANK
Park the car. => PARKING CAR => fs-PARK CAR
What is it called? => IX CALL-NAME WHAT => IX NAME WHAT
I was called yesterday. => YESTERDAY ME CALL
The weather is cool. => WEATHER COOL-TEMPERATURE => WEATHER fs-COOL
Birds fly. => BIRD FLY-WINGS => BIRD fs-FLY
He is lying on the floor. => IX LIE-DOWN ON FLOOR => IX fs-LYING ON FLOOR
He lied about the bed. => IX FINISH LIE ABOUT BED
Be patient. => PATIENT-CALM => fs-PATIENT
I spent the day there. => ME FINISH fs-SPENT DAY THERE
I speak Polish. => ME SPEAK fs-POLISH
He left alone. => IX FINISH LEAVE ALONE
They have all gone home. => THEY HAVE ALL GO HOME
Everyone is here. => EVERYONE HERE => ALL PEOPLE HERE
"""


@pytest.fixture(scope="module")
def with_later_signs(generator):
    return glossing_with(generator, {})


@pytest.fixture(scope="module")
def without_later_signs(generator):
    vocabulary = generator.info.vocabulary
    recorded = {variant.gloss for variant in vocabulary.variants if variant.origin != WRITTEN}
    older = (recorded | {"IX"}) - {"BACK", "MISS", "MONDAY"}  # it borrowed a take for IX, and spelled those three
    return glossing_with(generator, {gloss: [] for gloss in vocabulary.trained if gloss not in older})


def typed(signs):
    return " ".join(sign.typed() for sign in signs)


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_senses(with_later_signs, without_later_signs, case):
    text, *wanted = case.split(" => ")
    assert typed(with_later_signs(text)) == wanted[0]
    assert typed(without_later_signs(text)) == wanted[-1]


@pytest.mark.parametrize("verb", ["know", "like it", "care", "mind", "need it", "matter", "have to go", "want it"])
@pytest.mark.parametrize("frame", ["I don't {}.", "It didn't {} yet.", "Doesn't she {}?", "Why do you not {}?"])
def test_a_negation_is_signed_once_with_a_head_shake(generator, with_later_signs, frame, verb):
    signs = with_later_signs(frame.format(verb))
    (negative,) = [sign for sign in signs if generator.info.language.is_negative(sign.gloss)]
    assert "negation" in negative.marks


@pytest.mark.parametrize("text", ["How many books do you have?", "Why not?", "What for?"])
def test_a_joined_question_keeps_its_mark(with_later_signs, text):
    assert all("wh" in sign.marks for sign in with_later_signs(text))


@pytest.mark.parametrize("text", ["call name", "run manage", "miss catch", "kind gentle", "period final", "even equal"])
def test_the_name_of_a_sense_is_no_phrase(with_later_signs, text):
    assert len(with_later_signs(text)) == 2


def test_a_sense_without_its_sign_is_spelled(generator):
    assert typed(glossing_with(generator, {"WRISTWATCH": []})("my watch")) == "MY fs-WATCH"


def test_a_glossary_overrides_a_cue(generator):
    assert typed(generator.gloss("I miss the bus.", glossary={"miss": "SKIP"})[0]) == "ME SKIP BUS"


def test_the_tables_name_only_signs_and_places_that_exist(generator):
    senses = [sense for of_word in SENSES.values() for sense in of_word]
    glosses = {gloss for sense in senses for choice in sense.choices for gloss in choice} | set(SIGN_PHRASES)
    assert not {gloss for gloss in glosses - set(generator.info.vocabulary.by_gloss) if not gloss.startswith("fs-")}
    assert {cues.place for sense in senses for cues in sense.conditions} == set(PLACES)
