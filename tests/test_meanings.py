import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_numbers import glossing_with

from glos_core.language.asl.grammar_words import grammar_words
from glos_core.language.asl.idioms import idiom_lines, parse_idiom
from glos_core.language.asl.tables import LANGUAGE, parse_targets, senses_by_sign, sign_meanings, word_entries
from glos_core.language.english.reader import english_reader
from glos_core.word_tables import read_entries

# English => signs that it must have => signs that it must not
CASES = """
A flood watch starts tonight. => FLOOD => WRISTWATCH WATCH
My watch is broken. => WRISTWATCH => WATCH
We watch the birds. => WATCH => WRISTWATCH
She runs a restaurant. => RUN-MANAGE => RUN
I ran to the store. => RUN STORE => RUN-MANAGE TO
Turn right at the corner. => TURN-RIGHT => RIGHT TURN
You are right. => RIGHT => RIGHT-SIDE RIGHTS
You have the right to vote. => RIGHTS => RIGHT
I missed the bus. => MISS-CATCH => MISS
I miss you. => MISS => MISS-CATCH
This bag is very light. => LIGHT-WEIGHT => LIGHT
She is very kind. => KIND-GENTLE => KIND
Birds fly south in the winter. => FLY-WINGS => FLY
He is lying on the floor. => LIE-DOWN => LIE
They evacuated the building. => LEAVE BUILDING =>
It's a piece of cake. => EASY => IX PIECE CAKE
I ate a piece of cake. => CAKE => EASY
I ran into an old friend. => MEET => RUN
He ran into a wall. => CRASH => MEET
She turned the job offer down. => => DOWN TURN DECREASE REDUCE
Take your coat off. => REMOVE COAT => TAKE OFF
The plane takes off at noon. => TAKE-OFF => REMOVE
Stop pulling my leg. => TEASE => LEG PULL
Give me a hand. => HELP ME => HAND GIVE
Wait 30 minutes. => 30 MINUTE =>
Take him to a safe place. => PLACE => HAPPEN
We go on Monday. => GO MONDAY => CONTINUE
Please put your bags down. => PLEASE BAG DOWN => FINISH PAST
PLEASE PUT YOUR BAGS DOWN => PLEASE BAG DOWN => FINISH PAST
Press A to jump. => fs-A JUMP =>
Take two pills a day. => 2 PILL EACH DAY =>
Do not take more than 8 pills. => NOT MORE-THAN 8 =>
Only staff may enter. => ONLY CAN => MAYBE
You may feel dizzy. => MAYBE => CAN
You may not enter. => NOT ALLOW => MAYBE CAN
You don't have to pay. => DON'T-NEED => MUST
She is too young to drive. => TOO-MUCH CANNOT =>
It is raining. => RAIN => IX
It is never too late to learn. => NEVER LEARN => CANNOT
Nobody may enter. => NOBODY ALLOW => MAYBE
You need not come. => DON'T-NEED => NEED
Keep the dog from running off. => PREVENT => KEEP
Provided you pay, you can stay. => IF => PROVIDE
We are ready, are you? => YOU => RIGHT
"""


@pytest.fixture(scope="module")
def glossed(generator):
    signs_of = glossing_with(generator, {})
    return lambda text: [sign for sign in signs_of(text) if sign.words or sign.gloss != "IX"]


def glosses(signs):
    return [sign.gloss for sign in signs]


def marked(signs, mark):
    return [sign.gloss for sign in signs if mark in sign.marks]


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_the_meaning_is_signed(glossed, case):
    text, wanted, unwanted = case.split("=>")
    signed = set(glosses(glossed(text.strip())))
    assert signed >= set(wanted.split())
    assert signed.isdisjoint(unwanted.split())


def test_an_unsure_sense_is_doubtful_and_has_the_others(glossed):
    signs = [sign for word in ("bat", "pitch", "seal", "bark", "spring", "match") for sign in glossed(f"The {word}.")]
    assert all(sign.other_senses and sign.gloss not in sign.other_senses for sign in signs)
    assert any(sign.doubtful for sign in signs)
    assert not any(sign.doubtful for sign in glossed("The dog ate an apple."))


def test_a_pronouns_noun_decides_an_idiom(glossed):
    quieter, refused = (glossed(f"{first} Turn it down.")[-1] for first in ("The music is loud.", "The offer is bad."))
    assert (quieter.gloss, refused.gloss) == ("REDUCE", "REJECT")


@given(
    st.permutations(["run", "jump", "shout", "swim", "sing"]), st.integers(2, 4), st.sampled_from(["Do not", "Never"])
)
def test_negation_reaches_every_verb_of_a_list(generator, glossed, verbs, count, negation):
    signs = glossed(f"{negation} {', '.join(verbs[: count - 1])} or {verbs[count - 1]}.")
    assert sum(map(generator.info.language.is_negative, glosses(signs))) == count
    assert marked(signs, "negation") == glosses(signs)


@pytest.mark.parametrize("text", ["Don't run, walk.", "Do not run, but walk.", "Don't run or I will walk."])
def test_negation_stops_at_what_is_wanted(glossed, text):
    assert marked(glossed(text), "negation") == ["NOT", "RUN"]


@pytest.mark.parametrize("verb", ["know", "like it", "care", "mind", "need it", "matter", "have to go", "want it"])
@pytest.mark.parametrize("frame", ["I don't {}.", "It didn't {} yet.", "Doesn't she {}?", "Why do you not {}?"])
def test_a_negation_is_signed_once_with_a_head_shake(generator, glossed, frame, verb):
    (negative,) = [sign for sign in glossed(frame.format(verb)) if generator.info.language.is_negative(sign.gloss)]
    assert "negation" in negative.marks


@pytest.mark.parametrize(
    ("text", "mark", "signs"),
    [
        ("Sit if you are tired or feel dizzy.", "condition", "IF YOU TIRED OR FEEL DIZZY"),
        ("Should you need help, wait.", "condition", "IF YOU NEED HELP"),
        ("In case of fire, wait outside.", "condition", "IF FIRE"),
        ("I don't know if you are tired.", "condition", ""),
        ("The game has been cancelled.", "topic", "GAME"),
        ("I walk because I am poor.", "rhetorical", "WHY"),
        ("You like coffee, don't you?", "yes-no", "RIGHT"),
        ("If it rains, do you walk?", "yes-no", "YOU WALK"),
        ('"Where is the dog?" she asks.', "wh", "DOG WHERE"),
    ],
)
def test_a_mark_covers_its_clause(glossed, text, mark, signs):
    assert marked(glossed(text), mark) == signs.split()


def test_time_is_set_once_for_a_passage(glossed):
    story = "A fox lived in the forest. He was hungry. He walked to the farm, and ate an egg. The farmer saw him."
    counts = Counter(glosses(glossed(story)))
    assert (counts["PAST"], counts["FINISH"], counts["AND"]) == (1, 0, 0)
    assert "PAST" not in glosses(glossed(f"Long ago, {story}"))


def test_the_plan_says_who_is_who(glossed):
    signs = glossed("The king helped a girl. She thanked him. Give the cake to her.")
    verbs = [(sign.subject, sign.object) for sign in signs if sign.subject]
    assert verbs == [("king", "girl"), ("girl", "king"), ("you", "girl")]
    assert [sign.referent for sign in signs if sign.gloss == "IX"] == ["girl", "king", "girl"]


def test_a_sense_without_its_sign_is_spelled(generator):
    assert glosses(glossing_with(generator, {"WRISTWATCH": []})("My watch is slow")) == ["MY", "fs-WATCH", "SLOW"]


def test_a_model_with_other_signs_uses_them(generator):
    one = generator.info.vocabulary.by_gloss["ONE"]
    signs_of = glossing_with(generator, {"VEHICLE": one, "ZORP": one, "BIG-APPLE": one, "MORE-THAN": []})
    assert glosses(signs_of("more than 5 vehicles")) == ["MORE", "THAN", "5", "VEHICLE"]
    assert glosses(signs_of("Zorps love the big apple.")) == ["ZORP", "LOVE", "BIG-APPLE"]


def test_no_rule_undoes_a_glossarys_entry(generator):
    glossary = {"and": "AND", "because": "BECAUSE", "will": "WILL"}
    signs = generator.gloss("Tomorrow we will eat and drink because we won.", glossary=glossary)[0]
    assert {"AND", "BECAUSE", "WILL"} <= {sign.gloss for sign in signs}


def test_a_glossary_overrides_a_sense(generator):
    assert glosses(generator.gloss("I miss the bus.", glossary={"miss": "SKIP"})[0]) == ["ME", "SKIP", "BUS"]


def test_the_tables_name_only_signs_that_the_model_has(generator):
    targets = [
        target
        for table in (word_entries(), grammar_words())
        for line in table.values()
        for target in parse_targets(line).values()
    ]
    targets += [parse_idiom(line).target for lines in idiom_lines().values() for line in lines]
    named = {gloss for target in targets for gloss in target.split() if re.match("[A-Z0-9]", gloss)}
    assert not named - set(generator.info.vocabulary.by_gloss)
    words = {gloss for gloss in generator.info.vocabulary.by_gloss if gloss[0].isalpha() and len(gloss) > 1}
    assert not words - set(sign_meanings())


def test_the_tables_name_only_senses_that_the_reader_has():
    inventory = english_reader().inventory
    for entry, line in word_entries().items():
        numbers = {label for label in parse_targets(line) if label.isdigit()}
        assert numbers <= set(inventory.entries.get(entry, "").split()[1:]), entry
    assert "watch.n.1" in senses_by_sign(inventory)["WRISTWATCH"]


def test_no_word_has_two_lines():
    entries = Counter(line.split()[0] for path in (LANGUAGE / "words").iterdir() for line in read_entries(path))
    assert [entry for entry, count in entries.items() if count > 1] == []
