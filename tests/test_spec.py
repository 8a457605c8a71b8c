"""The sign spec's JSON and typed forms, and languages as data."""

import io
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glos_core import Generator, GlosError
from glos_core.backend.protocol import encode_motion, encode_requests, read_answer, read_requests
from glos_core.language.glosses import read_typed, write_typed
from glos_core.model.bundled import model_folder
from glos_core.model.folder import ModelInfo
from glos_core.model.language import signed_language
from glos_core.motion.skeleton import JOINT
from glos_core.motion.spec import SignSpec, filled_cues
from glos_core.pipeline.request import Request

ASL = signed_language("ase")
glosses = st.sampled_from(["BOOK", "DON'T-WANT", "WHERE", "NOT", "书"])
specs = st.builds(
    SignSpec,
    glosses,
    words=st.text(max_size=5),
    marks=st.sampled_from([(), ("wh",), ("negation", "phrase-end")]),
    variant=st.integers(1, 999),
    length=st.floats(0.5, 2),
    ends_sentence=st.booleans(),
    cue=st.none() | st.integers(0, 9),
)


@given(specs)
def test_a_spec_survives_its_json_and_its_typed_form(spec):
    assert SignSpec.from_json(json.loads(json.dumps(spec.to_json()))) == spec
    typed = SignSpec.from_typed(spec.typed().lower().replace("'", "’"))
    assert (typed.gloss, typed.variant) == (spec.gloss, spec.variant)


@given(st.lists(st.tuples(glosses, st.sampled_from(["", " ,", " .", " ?"])), min_size=1, max_size=8))
def test_typed_sentences_read_back_as_they_were_written(words):
    signs = [sign for sentence in read_typed(" ".join(map("".join, words)), ASL) for sign in sentence]
    assert [sign for sentence in read_typed(write_typed(signs), ASL) for sign in sentence] == signs


@pytest.mark.parametrize(
    ("key", "value"), [("variant", 0), ("variant", 1.5), ("length", "2"), ("marks", "wh"), ("cue", -1), ("lenght", 1)]
)
def test_a_wrong_field_is_named(key, value):
    with pytest.raises(GlosError, match=key):
        SignSpec.from_json({"gloss": "BOOK", key: value})


@pytest.mark.parametrize("gloss", ["3.5", "-5", "1/2", "fs-0.5"])
def test_a_number_in_a_plan_is_never_spelled_as_another(generator, gloss):
    with pytest.raises(GlosError, match="not a gloss"):
        generator.gloss(signs=[{"gloss": gloss}])


def test_a_sign_without_a_cue_goes_with_its_sentence():
    signs = [
        SignSpec("A"),
        SignSpec("B", cue=1),
        SignSpec("C", ends_sentence=True),
        SignSpec("D"),
        SignSpec("E", cue=2),
    ]
    assert filled_cues([*signs, SignSpec("F")]) == [1, 1, 1, 2, 2, 2]


def test_requests_survive_the_wire():
    requests = [
        Request("Hi.", fps=24, format="markdown", glossary={"a": "BOOK"}, left_out=[{"text": "©", "kind": "symbol"}]),
        Request(signs=[SignSpec("GO", cue=0)], cues=[{"text": "Go", "start": 1, "end": 2, "speaker": "A"}], fps=24),
    ]
    assert read_requests(encode_requests(requests).encode()) == requests
    assert json.loads(encode_requests([Request("Hi.")])) == {"text": "Hi."}


def test_an_answer_with_keys_from_a_later_version_is_read(generator):
    motion = generator.generate(cues=[{"text": "Hi ©", "start": 1, "end": 2}])
    header, _, floats = bytes(encode_motion(motion)).partition(b"\n")
    header = json.loads(header)
    timeline = header["motion"]
    for record in (header, timeline, *timeline["signs"], *timeline["cues"], *timeline["left_out"]):
        record["later"] = 1
    received = read_answer(io.BytesIO(b'{"later": 1}\n' + json.dumps(header).encode() + b"\n" + floats))
    assert received.timeline(tokens=True) == motion.timeline(tokens=True)


def model_with(tmp_path, **changes):
    folder = shutil.copytree(model_folder("recorded"), tmp_path / "model")
    replace(ModelInfo.load(folder), **changes).save(folder)
    return folder


@pytest.mark.parametrize("language", ["bfi", "gsg"])
def test_another_signed_language_never_gets_asls_grammar(tmp_path, language):
    other = Generator(model_with(tmp_path, signed_language=language))
    with pytest.raises(GlosError, match=f"for '{language}', and has no glosser"):
        other.gloss("Where is the book?")
    assert [sign.marks for sign in other.gloss("NOT WHERE ?", glosses=True)[0]] == [
        ("yes-no",),
        ("yes-no", "phrase-end"),
    ]


def test_a_model_that_names_no_language_says_whose_grammar_it_gets(tmp_path):
    assert "ASL's grammar" in Generator(model_with(tmp_path, signed_language="")).generate("Hello").notes[0]


def test_a_language_file_gives_a_model_its_own_marks_and_a_caseless_alphabet(tmp_path, generator):
    vocabulary = generator.info.vocabulary
    letters = {"א": vocabulary.by_gloss["A"], "ב": vocabulary.by_gloss["B"]}
    folder = model_with(tmp_path, signed_language="isr", vocabulary=vocabulary.choosing(letters))
    (folder / "language.toml").write_text(
        'alphabet = ["א", "ב"]\nnegative_signs = ["BOOK"]\n[marks.squint.shapes]\ncheekSquintLeft = 0.7', "utf-8"
    )
    other = Generator(folder)
    spelled = other.generate("אבא", glosses=True)
    assert spelled.signs[0].gloss == "fs-אבא"
    difference = spelled.rotations - generator.generate("fs-ABA", glosses=True).rotations
    assert np.abs(np.delete(difference, JOINT["jaw"], 1)).max() < 1e-4  # only ASL mouths the word
    assert "negation" in other.gloss("BOOK", glosses=True)[0][0].marks
    plan = [{"gloss": "HOUSE", "marks": ["squint"]}]
    assert other.generate(signs=plan).face["cheekSquintLeft"].max() == pytest.approx(0.7)
    with pytest.raises(GlosError, match="marks of HOUSE"):
        generator.generate(signs=plan)
