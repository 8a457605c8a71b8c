"""Keeping a reviewer's choices and approved sentences in the glossary."""

import json
from dataclasses import replace

import numpy as np
import pytest

from glos_core import GlosError, read_library, save, save_sign
from glos_core.cli.main import main
from glos_core.language.glossary import read_glossary
from glos_core.language.glossary_file import add_entries
from glos_core.language.glosses import write_typed


def typed(generator, text, glossary):
    sentences = generator.gloss(text, glossary=read_glossary(glossary))
    return write_typed(sign for sentence in sentences for sign in sentence)


def keep(review, tmp_path):
    """`review` is a timeline, as the review page saves it, or a sheet's path."""
    if isinstance(review, dict):
        (tmp_path / "review.json").write_text(json.dumps(review))
        review = tmp_path / "review.json"
    assert main(["keep", str(review), "--glossary", str(tmp_path / "glossary.csv")]) == 0
    return tmp_path / "glossary.csv"


@pytest.fixture(scope="module")
def with_variants(generator):
    """An English word whose one sign has several variants."""
    by_gloss = generator.info.vocabulary.by_gloss
    words = (gloss for gloss in ("MOTHER", "FATHER", "BOOK", "DOG", "CAT", "APPLE") if len(by_gloss[gloss]) > 1)
    return next(words)


def test_a_chosen_sense_holds_for_every_form_of_its_word(generator, tmp_path):
    review = generator.generate("She ran a restaurant.").timeline()
    sign = next(sign for sign in review["signs"] if sign["words"] == "ran")
    sense, former = next(sense for sense in sign["other_senses"] if " " not in sense), sign["gloss"]
    sign.update(gloss=sense, other_senses=[former], chosen=True)
    glossary = keep(review, tmp_path)
    assert read_glossary(glossary) == {"run": sense}
    assert sense in typed(generator, "They are running a hotel.", glossary).split()


def test_choices_are_found_in_a_sheets_retyped_glosses(generator, with_variants, tmp_path, capsys):
    motion = generator.generate(f"{with_variants.title()}.\n\nShe runs a restaurant.")
    sign = next(sign for sign in motion.signs if sign.words == "runs")
    save(motion, sheet := tmp_path / "sheet.csv")
    text = sheet.read_text("utf-8-sig").replace(f",{with_variants},", f",{with_variants}#2,")
    sheet.write_text(text.replace(f"{sign.gloss} RESTAURANT", f"{sign.other_senses[0]} RESTAURANT"), "utf-8")
    glossary = keep(sheet, tmp_path)
    assert read_glossary(glossary) == {f"{with_variants.lower()}#1": f"{with_variants}#2", "run": sign.other_senses[0]}
    assert f"{with_variants}#2" in typed(generator, f"My {with_variants.lower()}s!", glossary)
    assert generator.gloss(with_variants, glosses=True, glossary=read_glossary(glossary))[0][0].variant == 1
    before = glossary.read_bytes()
    assert keep(sheet, tmp_path).read_bytes() == before
    assert "has that already" in capsys.readouterr().out

    review = generator.generate(with_variants.lower(), glossary=read_glossary(glossary)).timeline()
    review["signs"][0].update(variant=1, chosen=True, other_senses=[])
    assert typed(generator, with_variants.lower(), keep(review, tmp_path)) == with_variants


def test_a_word_chosen_in_two_ways_is_not_kept(generator, tmp_path, capsys):
    signs = [{"gloss": gloss, "words": "zorp", "other_senses": [gloss], "chosen": True} for gloss in ("BOOK", "HOUSE")]
    assert not keep({"signs": signs}, tmp_path).exists()
    assert "chosen in several ways: BOOK, HOUSE" in capsys.readouterr().out


def test_an_approved_sentence_is_signed_the_same_way_everywhere(generator, tmp_path):
    cues = [
        {"text": "Hello.", "start": 1, "end": 3, "speaker": "ANA"},
        {"text": "Don't touch my book,", "start": 4, "end": 7, "speaker": "BEN", "mood": "angry"},
        {"text": "please.", "start": 7, "end": 10, "speaker": "BEN", "mood": "angry"},
    ]
    review = generator.generate(cues=cues).timeline()
    review["sentences"][1] |= {"status": "approved", "retyped": "MY BOOK+topic , NOT TOUCH"}
    next(sign for sign in review["signs"] if sign["gloss"] == "TOUCH").update(length=1.5, pause=0.4)
    glossary = keep(review, tmp_path)
    motion = generator.generate(
        "I am Ana.\nDON’T touch my book ,\nplease! Touch my book.", glossary=read_glossary(glossary)
    )
    signs = [sign for sign in motion.signs if sign.sentence == 1]
    assert write_typed(signs) == "MY BOOK+topic , NOT TOUCH"
    assert (signs[3].length, signs[3].pause, signs[3].words) == (1.5, 0.4, "touch")
    assert [sentence.status for sentence in motion.sentences] == ["", "approved", ""]
    assert "+topic" not in typed(generator, "Don't touch my book, please?", glossary)

    glossary.write_text(glossary.read_text("utf-8-sig").replace("NOT TOUCH", "NOT TOUCH PLEASE"), "utf-8")
    assert typed(generator, "Don't touch my book, please", glossary) == "MY BOOK+topic , NOT TOUCH PLEASE"
    glossary.write_text(glossary.read_text("utf-8").replace("PLEASE", "PLEASE#99"), "utf-8")
    with pytest.raises(GlosError, match="glossary's entry for 'Don't touch"):
        typed(generator, "Don't touch my book, please.", glossary)


def test_an_approved_sentence_gives_the_motion_that_was_approved(generator, tmp_path):
    text = "If the doctor doesn't come, where will she go?"
    first = generator.generate(text)
    save(replace(first, sentences=(replace(first.sentences[0], status="approved"),)), tmp_path / "sheet.csv")
    glossary = read_glossary(keep(tmp_path / "sheet.csv", tmp_path)) | {"doctor": "BOOK"}
    assert np.array_equal(generator.generate(text, glossary=glossary).features(), first.features())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Ours\nLorry,TRUCK\nAna,fs-A", "# Ours\nlorry,CAR\nAna,fs-A\n'=x;y,'TRUE,glos1:AA\n"),
        (
            'Why;ASL;English\r\n"café\r\nbar";TRUCK;Lorry\r\n',
            'Why;ASL;English\r\n"café\r\nbar";CAR;lorry\r\n;\'TRUE;"\'=x;y";glos1:AA\r\n',
        ),
        ("", "english,glosses,plan\nlorry,CAR\n'=x;y,'TRUE,glos1:AA\n"),
    ],
)
def test_the_rest_of_the_glossary_stays_as_it_was(tmp_path, before, after):
    (path := tmp_path / "glossary.csv").write_bytes(before.encode("cp1252"))
    entries = {"lorry": "CAR", "=x;y": "TRUE glos1:AA"}
    add_entries(path, entries)
    assert path.read_bytes().decode("utf-8-sig") == after
    assert entries.items() <= read_glossary(path).items()


def test_a_file_with_nothing_to_keep_is_refused(tmp_path, capsys):
    (tmp_path / "script.txt").write_text("Hello.")
    assert main(["keep", str(tmp_path / "script.txt"), "--glossary", str(tmp_path / "glossary.csv")]) == 1
    assert "No sentence is approved" in capsys.readouterr().err


def test_a_sheet_is_not_written_into_as_a_glossary(generator, tmp_path, capsys):
    motion = generator.generate("Hello.")
    save(replace(motion, sentences=(replace(motion.sentences[0], status="approved"),)), sheet := tmp_path / "sheet.csv")
    before = sheet.read_bytes()
    assert main(["keep", str(sheet), "--glossary", str(sheet)]) == 1
    assert "is a sheet" in capsys.readouterr().err
    assert sheet.read_bytes() == before


def test_a_sense_is_not_kept_if_another_is_approved_elsewhere(tmp_path, capsys):
    signs = [
        {"gloss": "BOOK", "words": "zorp", "other_senses": ["HOUSE"], "chosen": True, "sentence": 0},
        {"gloss": "HOUSE", "words": "zorp", "other_senses": ["BOOK"], "sentence": 1},
    ]
    sentences = [{"text": "A zorp."}, {"text": "The zorp.", "status": "approved"}]
    assert list(read_glossary(keep({"signs": signs, "sentences": sentences}, tmp_path))) == ["the zorp."]
    assert "several ways: BOOK, HOUSE" in capsys.readouterr().out


def test_a_kept_variant_that_hides_your_own_sign_is_reported(generator, tmp_path):
    save_sign(generator.generate("Hello.").cut(10, 20), "BOOK", tmp_path)
    motion = generator.generate("Book.", library=read_library(tmp_path), glossary={"BOOK#1": "BOOK#2"})
    assert any("in place of your own BOOK" in note for note in motion.notes)
