"""A timeline with a reviewer's work in it, read back as a plan."""

import json

import pytest

from glos_core import GlosError
from glos_core.language.glosses import write_typed
from glos_core.language.retyping import retyped
from glos_core.motion.sentences import ScriptSentence, signs_by_sentence
from glos_core.motion.spec import SignSpec

CUES = [
    {"text": "My mother has", "start": 1.0, "end": 3.0},
    {"text": "a book.", "start": 3.2, "end": 5.0},
    {"text": "Where is the house?", "start": 9.0, "end": 12.0},
]


@pytest.fixture(scope="module")
def take(generator):
    return generator.generate(cues=CUES)


def saved(take):
    return json.loads(json.dumps(take.timeline())) | {"review": {"version": 1}}


def test_signs_name_their_english_and_the_take_its_model(take):
    sentences = signs_by_sentence(take.signs, take.sentences)
    assert [sentence.text for sentence, _ in sentences] == ["My mother has a book.", "Where is the house?"]
    assert [signs[-1].gloss for _, signs in sentences] == ["BOOK", "WHERE"]
    assert (take.provenance.model, take.provenance.terms) == ("GLOS ASL model", "Non-commercial use only.")


def test_a_review_comes_back_on_time_with_its_remarks(generator, take):
    review = saved(take)
    review["sentences"][0] |= {"status": "approved"}
    review["sentences"][1] |= {"status": "needs-work", "notes": "Too\n\x1b[31mfast", "retyped": "YOUR HOUSE WHERE ?"}
    review["signs"][-1] |= {"comment": "Lower brows", "chosen": True}
    again = generator.generate(json.dumps(review))
    assert [(sign.gloss, sign.cue, sign.sentence) for sign in again.signs[-3:]] == [
        (gloss, 2, 1) for gloss in ("YOUR", "HOUSE", "WHERE")
    ]
    assert again.signs[:-3] == take.signs[:-2]
    assert again.signs[-3].start / again.fps == pytest.approx(9, abs=0.3)
    assert (again.signs[-1].comment, again.signs[-1].chosen) == ("Lower brows", True)
    assert again.sentences[1] == ScriptSentence("Where is the house?", None, "needs-work", "Too\n\x1b[31mfast")
    assert again.notes[-3:] == (
        "Approved in review: 1 of 2 sentences.",
        r"Sentence 2 (Where is the house?) needs work: Too \x1b[31mfast",
        "Sentence 2, WHERE: Lower brows",
    )


def test_a_comment_outlives_the_sign_that_is_typed_away(generator, take):
    review = saved(take)
    review["signs"][-2]["comment"] = "Wrong sign"
    review["sentences"][1] |= {"notes": "Reworded", "retyped": "HOME WHERE ?"}
    assert generator.generate(json.dumps(review)).sentences[1].notes == "Reworded\nHOUSE: Wrong sign"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"review": {"version": 2}}, "newer GLOS"),
        ({"review": []}, "not a timeline"),
        ({"sentences": [{"status": "fine"}]}, "approved or needs-work"),
        ({"sentences": [{"notes": 3}]}, "must be text"),
        ({"sentences": [{"note": ""}]}, "cannot have 'note'"),
        ({"sentences": [{}, {"retyped": "GO@up"}]}, "entence 2.*names no place"),
    ],
)
def test_a_faulty_review_is_refused(generator, take, change, message):
    with pytest.raises(GlosError, match=message):
        generator.gloss(json.dumps(saved(take) | change))


def test_a_line_may_be_written_with_a_point():
    assert ScriptSentence.from_json({"text": "Hi.", "line": 2.0, "notes": None}) == ScriptSentence("Hi.", 2)


def test_retyping_keeps_what_text_cannot_show(generator):
    signs = [
        SignSpec("NOT", marks=("negation",), cue=0),
        SignSpec("GO", marks=("negation",), length=1.5, cue=0),
        SignSpec("HOME", words="home", marks=("negation", "phrase-end"), ends_sentence=True, cue=1),
    ]
    assert retyped(signs, write_typed(signs), generator.info.language) == signs
    first, _, go, home = retyped(signs, "YOU NOT GO#2 HOME ?", generator.info.language)
    assert (first.gloss, first.cue, go.variant, go.length) == ("YOU", 0, 2, 1.5)
    assert (set(home.marks), home.words, home.cue) == ({"negation", "phrase-end", "yes-no"}, "home", 1)


def test_a_sign_that_names_no_sentence_goes_with_its_neighbours():
    signs = [
        SignSpec("A"),
        SignSpec("B", sentence=0, ends_sentence=True),
        SignSpec("C", sentence=0),
        SignSpec("D", ends_sentence=True),
        SignSpec("E", sentence=7, ends_sentence=True),
        SignSpec("F", sentence=1),
    ]
    runs = signs_by_sentence(signs, [ScriptSentence("One"), ScriptSentence("Two")])
    assert [(sentence.text, "".join(sign.gloss for sign in run)) for sentence, run in runs] == [
        ("One", "ABCD"),
        ("", "E"),
        ("Two", "F"),
    ]
