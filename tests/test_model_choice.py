"""The two bundled models: naming one, and keeping each one's motion and terms apart."""

import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from glos_core import Generator, GlosError, read_library, save, save_sign
from glos_core.cli.main import main
from glos_core.model.bundled import BUNDLED_MODELS, model_folder
from glos_core.motion.provenance import Provenance
from glos_core.motion.skeleton import JOINT
from glos_core.word_tables import word_table

RECORDED, FREE = "GLOS ASL model", "GLOS free ASL model"


@pytest.fixture(scope="module")
def free():
    return Generator("free", device="cpu")


def models_of(motion):
    return [credit.model for credit in motion.provenance.credits]


def test_a_name_stands_for_a_bundled_model_unless_the_user_has_a_model_of_that_name(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "free").mkdir()
    assert (model_folder(None), model_folder("free")) == (BUNDLED_MODELS["recorded"], BUNDLED_MODELS["free"])
    for name in ("model.json", "MODEL_CARD.md"):
        shutil.copy(BUNDLED_MODELS["recorded"] / name, tmp_path / "free")
    assert Generator("free").name == f"{RECORDED} (free)"
    assert "not GLOS's free model" in caplog.text


@pytest.mark.parametrize("command", ["generate Hello -o a.npz --model", "train corpus -o model --start-from"])
def test_an_empty_name_does_not_pass_for_the_recorded_model(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        main([*command.split(), ""])
    assert "it is empty" in capsys.readouterr().err


@pytest.mark.parametrize("name", BUNDLED_MODELS)
def test_choose_leaves_a_bundled_model_alone(name, tmp_path, capsys):
    (tmp_path / "takes.csv").touch()
    assert main(["choose", name, "--prefer", str(tmp_path / "takes.csv")]) == 1
    assert f"GLOS's own {name} model" in capsys.readouterr().err


def test_the_free_model_decodes_no_token_of_the_recorded_one(generator, free):
    signs = generator.generate("MOTHER LIKE BOOK", glosses=True).signs
    again = free.generate(signs=signs)
    assert any("tokens of another model" in note for note in again.notes)
    assert np.array_equal(again.rotations, free.generate(signs=[replace(sign, tokens="") for sign in signs]).rotations)
    assert models_of(again) == [FREE]
    assert "any use" in again.provenance.terms


@pytest.mark.parametrize("plan", ["take.json", "take.csv"])
def test_a_plan_goes_back_to_its_model_unless_another_is_given(plan, free, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save(take := free.generate("I like books."), "take.csv")
    (tmp_path / "take.json").write_text(json.dumps(take.timeline()))
    for options, model in ([], FREE), (["--model", "recorded"], RECORDED):
        assert main(["generate", "--input", plan, "-o", "again.csv", *options]) == 0
        with (tmp_path / "again.csv").open(encoding="utf-8-sig", newline="") as file:
            assert next(csv.DictReader(file))["model"].startswith(f"Signed by {model}.")
        said = capsys.readouterr().err
        assert f"Signed by {model}." in said
        assert (f"was signed by {FREE}, and is now" in said) == bool(options)


@pytest.mark.parametrize("options", [[], ["--clips"]])
def test_a_sheet_with_rows_of_both_models_says_that_some_change(options, generator, free, tmp_path, capsys):
    sheet, other = tmp_path / "sheet.csv", tmp_path / "other.csv"
    save(generator.generate("Hello."), sheet)
    save(free.generate("I like books."), other)
    sheet.write_bytes(sheet.read_bytes() + other.read_bytes().split(b"\n", 1)[1])
    assert main(["generate", "--input", str(sheet), "-o", str(tmp_path / "again.vtt"), *options]) == 0
    assert f"was signed by {FREE}, and is now signed by {RECORDED}" in capsys.readouterr().err


def test_a_plan_of_another_model_is_signed_with_what_this_one_has(free):
    plan = [{"gloss": "BOOK", "variant": 9}, {"gloss": "ZORB"}]
    moved = free.generate(signs=plan, signed_by=RECORDED)
    assert [sign.typed() for sign in moved.signs] == ["BOOK", "fs-ZORB"]
    assert all(any(name in note for note in moved.notes) for name in (RECORDED, "BOOK#9", "ZORB"))
    with pytest.raises(GlosError, match="no variant 9"):
        free.generate(signs=plan, signed_by=FREE)


def test_an_own_sign_brings_the_terms_of_its_model(generator, free, tmp_path):
    for gloss, model in ("ANA", generator), ("EVA", free):
        take = model.generate("BOOK", glosses=True)
        save_sign(take.cut(take.signs[0].start, take.signs[0].end), gloss, tmp_path)
    library = read_library(tmp_path)
    clean, mixed = (free.generate(f"HELLO {name}", glosses=True, library=library) for name in ("EVA", "ANA"))
    assert (models_of(clean), clean.notes) == ([FREE], ())
    assert mixed.notes == (f"This take has your own ANA, saved from {RECORDED}. Non-commercial use only.",)
    assert Provenance.from_json(mixed.timeline()["provenance"]).also == (generator.credit,)
    save(mixed, tmp_path / "mixed.html")
    assert main(["signs", "ANA", "--model", "free", "--signs", str(tmp_path), "-o", str(tmp_path / "signs.html")]) == 0
    for page in ("mixed.html", "signs.html"):
        assert mixed.provenance.statement() in (tmp_path / page).read_text(encoding="utf-8")


def test_a_file_with_takes_of_both_models_is_reported(generator, free, tmp_path):
    takes = {"ours": free.generate("Hello"), "theirs": generator.generate("Hello")}
    (note,) = save(takes, tmp_path / "both.glb")
    assert note == f"In 'theirs', this file holds motion from {RECORDED}. Non-commercial use only."


def test_the_free_model_has_each_recorded_sign_or_a_stand_in(generator, free):
    stand_ins, known = word_table("languages/ase/stand-ins.txt"), free.info.vocabulary
    lacking = [gloss for gloss in generator.info.vocabulary.by_gloss if gloss not in known]
    signed = {sign for gloss in lacking for sign in stand_ins.get(gloss, [gloss])}
    assert [gloss for gloss in signed if gloss not in known and not gloss.startswith("fs-")] == []
    (signs,) = free.gloss("The waterfall is big.")
    assert [sign.gloss for sign in signs if sign.substituted] == ["WATER", "FLOW", "DOWN"]


@pytest.mark.parametrize("face", [True, False])
def test_the_free_model_has_a_face_though_it_learnt_none(free, face):
    motion = free.generate("Is the dog big? Anna is angry.", face=face)
    shown = {name for name, weights in motion.face.items() if weights.max() > 0.3}
    grammar = {"browInnerUp", "browDownLeft", "eyeBlinkLeft"}
    assert shown & grammar == (grammar if face else set())
    jaw = motion.rotations[:, JOINT["jaw"], 0]
    assert [sign.gloss for sign in motion.signs if jaw[sign.start : sign.end].max() < 0.05] == []


@pytest.fixture
def recorded_take(generator, tmp_path):
    save(generator.generate("fs-WHO", glosses=True, speed=0.5, face=False), tmp_path / "ana.npz")
    return str(tmp_path / "ana.npz")


def test_a_library_that_is_taught_a_recorded_take_keeps_its_terms(recorded_take, free, tmp_path):
    assert main(["teach", recorded_take, "--model", "free", "--signs", str(tmp_path / "signs")]) == 0
    assert models_of(free.generate("ANA", glosses=True, library=read_library(tmp_path / "signs"))) == [FREE, RECORDED]


def test_teaching_the_free_model_keeps_the_takes_terms_and_says_that_it_loses_the_mouth(
    recorded_take, tmp_path, capsys
):
    assert main(["teach", recorded_take, "--model", "free", "-o", str(tmp_path / "model")]) == 0
    assert Generator(tmp_path / "model").info.terms.endswith(f"is from {RECORDED}. Non-commercial use only.")
    assert "learnt no face channel for" in (said := capsys.readouterr().out) and "mouthPucker" in said
