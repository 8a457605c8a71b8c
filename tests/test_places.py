import pytest
from hypothesis import given
from hypothesis import strategies as st

from glos_core import GlosError
from glos_core.language.glosses import TYPED_MARKS, read_typed, write_typed
from glos_core.motion.spec import INFLECTIONS, MOODS, MOUTH_SHAPES, PHRASE_END, PLACES, SignSpec


def signs_of(generator, text):
    return [sign for sentence in generator.gloss(text) for sign in sentence]


def sign(generator, text, gloss):
    return next(sign for sign in signs_of(generator, text) if sign.gloss == gloss)


def test_a_verb_goes_from_its_subject_to_its_object(generator):
    given_away, received = (sign(generator, f"{text} the book.", "GIVE") for text in ("I give you", "You give me"))
    assert (given_away.typed(), received.typed()) == ("GIVE@me>you", "GIVE@you>me")
    assert sign(generator, "I like you.", "LIKE").typed() == "LIKE"


def test_two_people_keep_opposite_sides(generator):
    signs = signs_of(generator, "The king met a girl. He helped her. She was happy, and she asked him a question.")
    sides = {name: {sign.place for sign in signs if sign.referent == name} for name in ("king", "girl")}
    assert sides == {"king": {"right"}, "girl": {"left"}}
    assert [sign.typed() for sign in signs if sign.target] == ["HELP@right>left", "ASK@left>right"]
    assert [(sign.gloss, sign.optional) for sign in signs if sign.referent == "king"][:2] == [
        ("KING", False),
        ("IX", True),
    ]


def test_a_name_tells_he_from_she(generator):
    (john, *_), (she, *_, him) = generator.gloss("John loves Mary. She hates him.")
    assert john.place == him.place != she.place


def test_a_classifier_is_made_at_its_movers_place(generator):
    fell, _ = generator.gloss("The boy fell down. Ana helped him.")
    assert (fell[-1].gloss, fell[-1].place) == ("CL-PERSON-FALL", "right")


def test_a_quoted_speaker_faces_the_other_person(generator):
    (tom, *_, ana, _), said = generator.gloss('Tom met Ana. He told her, "Sit down."')
    assert tom.place != ana.place == said[-1].role


def test_only_what_a_passage_returns_to_gets_a_place(generator):
    assert not any(sign.place for sign in signs_of(generator, "The king sleeps. The girl reads a book."))


def test_a_third_person_is_named_again(generator):
    text = "The king and the girl sleep. The doctors wait. They are tired. He is old. She is young."
    points = [sign for sign in signs_of(generator, text) if sign.gloss in ("IX", "THEY")]
    assert {sign.referent for sign in points} == {"king", "girl"}
    assert [sign.gloss for sign in signs_of(generator, text)].count("DOCTOR") == 2


def test_a_contrast_uses_both_sides(generator):
    placed = [sign.typed() for sign in signs_of(generator, "Cats are quiet, but dogs are loud.") if sign.place]
    assert placed == ["CAT@right", "DOG@left"]


def test_each_speaker_has_a_side(generator):
    signs = signs_of(generator, 'The king says, "I am hungry." The girl says, "I am tired."')
    assert {sign.gloss: sign.role for sign in signs if sign.gloss != "ME"} == {
        "KING": None,
        "SAY": None,
        "HUNGRY": "right",
        "GIRL": None,
        "TIRED": "left",
    }


@pytest.mark.parametrize(
    ("text", "gloss", "inflection"),
    [
        ("We wait for two hours.", "WAIT", "continuing"),
        ("The house is very big.", "BIG", "intense"),
        ("The house is not very big.", "BIG", None),
        ("The houses are old.", "HOUSE", "plural"),
        ("Two houses are old.", "HOUSE", None),
    ],
)
def test_english_sets_inflections(generator, text, gloss, inflection):
    assert sign(generator, text, gloss).inflection == inflection


def optional(choices):
    return st.none() | st.sampled_from(choices)


@given(
    st.builds(
        SignSpec,
        st.sampled_from(["GIVE", "fs-ANA", "A+B"]),
        place=optional(PLACES),
        target=optional(PLACES),
        role=optional(["left", "right"]),
        inflection=optional(INFLECTIONS),
        mouth=optional(MOUTH_SHAPES),
        mood=st.sampled_from(MOODS),
        mood_strength=st.sampled_from([0, 0.35, 1]),
        marks=st.sampled_from([(PHRASE_END,), *((mark, PHRASE_END) for mark in TYPED_MARKS)]),
    )
)
def test_a_typed_sign_reads_back(generator, spec):
    ((read,),) = read_typed(write_typed([spec]), generator.info.language)
    assert read.moves_like(spec)


@pytest.mark.parametrize("typed", ["IX@there", "GIVE@me>", "WORK+forever", "GO+happy:200"])
def test_a_mistyped_place_or_manner_is_refused(generator, typed):
    with pytest.raises(GlosError, match=r"use (me|one of)"):
        generator.gloss(typed, glosses=True)
