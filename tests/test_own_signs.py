"""A library of the user's own signs: its folder, and signing with it."""

import json
import re
import shutil
import subprocess
import threading
from dataclasses import replace

import numpy as np
import pytest
from chat_mock import ChatMock
from conftest import ROOT

from glos_core import Generator, GlosError, Motion, read_library, save, save_sign
from glos_core.backend.client import Client
from glos_core.backend.protocol import encode_requests, read_requests
from glos_core.backend.server import Backend
from glos_core.cli.main import main
from glos_core.language.choices import sentence_entry
from glos_core.language.glossary import Glossary
from glos_core.language.retyping import retyped
from glos_core.library.contents import Library
from glos_core.library.folder import file_stem
from glos_core.library.packing import features_to_text, text_to_features
from glos_core.library.signs import SavedSign
from glos_core.motion.skeleton import JOINT
from glos_core.pipeline.request import Request
from glos_core.retargeting.body import HANDS, rotvecs_to_world, signer_body

BOTH_HANDS = [*HANDS[0], *HANDS[1]]


def strange_sign(frames=23, fps=30, seed=0):
    """Like nothing in a dictionary: both arms over the head, a bowed trunk, and fingers that flutter at random."""
    random, time = np.random.default_rng(seed), np.linspace(0, 1, frames)[:, None]
    rotations = np.zeros((frames, 55, 3), np.float32)
    rotations[:, JOINT["left_index1"] :] = random.uniform(-0.8, 0.8, (30, 3)) * np.cos(9 * time)[..., None]
    rotations[:, JOINT["spine2"]] = [0.2, 0.1, 0] * time
    rotations[:, JOINT["left_shoulder"]] = [0, -0.3, 1.1] + np.sin(7 * time) * [0, 0.3, 0.2]
    rotations[:, JOINT["right_shoulder"]] = [0, 0.4, -1.2] + np.sin(11 * time) * [0, 0.3, 0.2]
    rotations[:, JOINT["right_elbow"]] = [0, 1, 0] * (0.6 + 0.6 * time)
    rotations[:, JOINT["right_wrist"]] = [1, 0, 0] * (2.6 + time)  # it passes half a turn
    face = {"cheekPuff": np.full(frames, 0.8, np.float32), "browInnerUp": np.ones(frames, np.float32)}
    return Motion(fps, rotations, face)


def points(rotations, chosen=BOTH_HANDS):
    return signer_body().posed(rotvecs_to_world(rotations))[chosen]


def played(motion, gloss):
    sign = next(sign for sign in motion.signs if sign.gloss == gloss)
    return motion.cut(sign.start, sign.end)


def error_of(motion, gloss, keyed):
    return np.linalg.norm(points(played(motion, gloss).rotations) - points(keyed.rotations), axis=-1).max()


def glosses(generator, text, **options):
    return " ".join(sign.typed() for sentence in generator.gloss(text, **options) for sign in sentence)


@pytest.fixture
def folder(tmp_path):
    save_sign(strange_sign(), "zorp", tmp_path / "signs")
    return tmp_path / "signs"


@pytest.mark.parametrize("text", ["ZORP", "MY BOOK ZORP HAPPY . HELLO", "YOU LIKE ZORP ?", "NOT ZORP ZORP , PLEASE"])
def test_a_strange_sign_comes_back_as_it_was_keyed(generator, folder, text):
    motion = generator.generate(text, glosses=True, library=read_library(folder))
    assert error_of(motion, "ZORP", strange_sign()) < 0.002
    assert played(motion, "ZORP").face["cheekPuff"] == pytest.approx(0.8, abs=0.1)
    assert [sign.source == "library" for sign in motion.signs] == [sign.gloss == "ZORP" for sign in motion.signs]
    wrists = points(motion.rotations, [JOINT["left_wrist"], JOINT["right_wrist"]])
    assert np.linalg.norm(np.diff(wrists, axis=1), axis=-1).max() < 0.2  # the arms travel there, and do not jump


def test_the_brows_are_the_sentences_and_not_the_signs(generator, folder):
    statement, question = (
        played(generator.generate(text, glosses=True, library=read_library(folder)), "ZORP").face["browInnerUp"].mean()
        for text in ("ZORP", "ZORP ?")
    )
    assert statement < 0.1 < 0.4 < question


def test_it_takes_every_option_that_a_sign_takes(generator, folder):
    library, keyed = read_library(folder), strange_sign()

    def signed(sign=None, **options):
        return generator.generate(signs=[{"gloss": "ZORP"} | (sign or {})], library=library, **options)

    assert [len(played(signed(**options), "ZORP")) for options in ({"fps": 60}, {"sign": {"length": 2}})] == [46, 46]
    assert len(played(signed(speed=2), "ZORP")) in (11, 12)
    held = played(signed({"pause": 1}), "ZORP").rotations
    assert len(held) == 53
    assert np.abs(points(held) - points(keyed.rotations[np.arange(53).clip(max=22)])).max() < 0.002
    assert len(played(signed({"inflection": "intense"}), "ZORP")) > 28
    mirrored = points(played(signed(left_handed=True), "ZORP").rotations, HANDS[0]) * [-1, 1, 1]
    assert np.abs(mirrored - points(keyed.rotations, HANDS[1])).max() < 0.03
    timed = generator.generate(cues=[{"text": "A zorp!", "start": 2, "end": 4}], library=library)
    assert timed.signs[0].start == 60
    assert error_of(timed, "ZORP", keyed) < 0.002


def test_a_library_changes_no_other_sign(generator, folder):
    plain, beside = (generator.generate("I like my book.", library=given) for given in ({}, read_library(folder)))
    assert np.array_equal(plain.features(), beside.features())


def test_it_is_found_from_its_words_in_any_inflection(generator, folder):
    save_sign(strange_sign(), "ROSE-NAME", folder, "Rose, Rose Lee; Will")
    save_sign(strange_sign(), "HOVERBOARD", folder, ["hover board", "levitate"])
    library = read_library(folder)
    for text in (
        "Two zorps.",
        "She zorped it.",
        "We are zorping.",
        "The Zorp's door.",
        "I levitated.",
        "Hover boards!",
    ):
        assert re.search("ZORP|HOVERBOARD", found := glosses(generator, text, library=library)), text
        assert "fs-" not in found
    for text in ("Rose is my friend.", "I saw Rose's dog.", "Ask Rose Lee.", "I met Will."):
        assert glosses(generator, text, library=library).count("ROSE-NAME") == 1, text
    for text in ("The sun rose.", "Will you come?"):
        assert glosses(generator, text, library=library) == glosses(generator, text)
    assert glosses(generator, "Zorps!", library=library, glossary={"zorp": "BOOK HOVERBOARD"}) == "BOOK HOVERBOARD"
    assert glosses(generator, "Zorp!") == "fs-ZORP"


def test_it_replaces_one_of_ours_or_stands_beside_it(generator, folder):
    save_sign(strange_sign(seed=1), "BOOK", folder)
    save_sign(strange_sign(seed=2), "HOUSE#2", folder)
    library = read_library(folder)
    assert error_of(generator.generate("I like my book.", library=library), "BOOK", strange_sign(seed=1)) < 0.002
    assert len(played(generator.generate("BOOK+plural", glosses=True, library=library), "BOOK")) > 40
    ours = generator.generate("BOOK HOUSE", glosses=True)
    assert np.array_equal(generator.generate("BOOK#2 HOUSE", glosses=True, library=library).rotations, ours.rotations)
    assert error_of(generator.generate("HOUSE#2", glosses=True, library=library), "HOUSE", strange_sign(seed=2)) < 0.002


def test_a_plan_says_which_of_its_signs_has_gone(generator, folder):
    save_sign(strange_sign(), "BOOK", folder)
    zorp, book = generator.generate("ZORP BOOK", glosses=True, library=read_library(folder)).timeline(True)["signs"]
    with pytest.raises(GlosError, match="your own ZORP, which no library in use has"):
        generator.generate(signs=[zorp, book])
    assert "No library in use has your own BOOK" in generator.generate(signs=[book]).notes[0]
    assert generator.generate(signs=[zorp | {"gloss": "HELLO"}]).signs[0].library_sign is None
    assert generator.generate(signs=[zorp, {"gloss": "HELLO"}], inpaint=True).signs[1].gloss == "HELLO"


def test_it_outlives_the_model(folder):
    released = next(path.parent for path in (ROOT / "tests/released").rglob("model.json"))
    motion = Generator(released, signs=folder).generate("ZORP", glosses=True)
    assert error_of(motion, "ZORP", strange_sign()) < 0.002


def test_signs_in_the_notation(generator, folder):
    (folder / "ours.signs").write_text("SALUTE-UP: flat-hand, fingers up, palm out, at high  # a name sign\n")
    motion = generator.generate("Salute up!", library=read_library(folder))
    assert [(sign.gloss, sign.source) for sign in motion.signs] == [("SALUTE-UP", "written")]
    left, right = points(played(motion, "SALUTE-UP").rotations, [JOINT["left_wrist"], JOINT["right_wrist"]])[..., 1]
    assert left.max() < 1 < 1.3 < right.min()
    (folder / "ours.signs").write_text("\nWAVE: 5, fingers sideways\n")
    with pytest.raises(GlosError, match=r"ours\.signs line 2"):
        read_library(folder)


def test_saving_over_a_sign_keeps_the_old_one_and_its_words(folder):
    first = save_sign(strange_sign(seed=1), "ANA", folder, "Ana").read_bytes()
    renamed = (folder / "ana.sign.json").rename(folder / "Ana's name.sign.json")
    for seed in (2, 2, 3):
        assert save_sign(strange_sign(seed=seed), "ana", folder) == renamed
    earlier = [path.read_bytes() for path in (folder / "earlier").iterdir()]
    assert len(earlier) == 2
    assert first in earlier
    ana, _ = read_library(folder).signs
    assert ana.words == ("Ana",)
    assert np.abs(points(ana.motion().rotations) - points(strange_sign(seed=3).rotations)).max() < 0.0005
    with pytest.raises(GlosError, match="'ANA' already leads to ANA"):
        save_sign(strange_sign(), "ANA-LEE", folder, "ANA")


def test_file_names_are_safe_and_distinct():
    names = [
        "CON",
        "NUL",
        "AC/DC",
        "AC-DC",
        "AC\\DC",
        "A:B",
        "JOSÉ",
        "JOSE",
        "你好",
        "X" * 90,
        "X" * 91,
        "JOSE#2",
        "-A",
    ]
    stems = [file_stem(SavedSign.of(strange_sign(2), name)) for name in names]
    assert len(set(stems)) == len(names)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,50}", stem) and stem not in ("con", "nul") for stem in stems)


@pytest.mark.parametrize("name", ["", "../UP", "fs-ANA", "A,B", "GO@left", "A\0", "3.5", "A#0", "--", "X" * 101])
def test_a_name_that_could_not_be_typed_is_refused(tmp_path, name):
    with pytest.raises(GlosError, match="cannot name a sign"):
        save_sign(strange_sign(2), name, tmp_path / "signs")
    assert not (tmp_path / "signs").exists()


@pytest.mark.skipif(not shutil.which("git"), reason="it needs git")
def test_two_people_add_signs_without_a_conflict(folder):
    def git(*arguments):
        identity = ["-c", "user.name=Ana", "-c", "user.email=ana@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)

    def commit():
        git("add", "-A")
        git("commit", "-m", "Add signs")

    git("init", "-b", "ana")
    commit()
    git("branch", "ben")
    for person in ("ben", "ana"):
        git("checkout", person)
        for seed in (1, 2):
            save_sign(strange_sign(seed=seed), person, folder)
        commit()
    git("merge", "ben", "--no-edit")
    assert read_library(folder).glosses == {"ANA", "BEN", "ZORP"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "zorp.sign.json: This sign comes from a newer GLOS"),
        ({"format": "other"}, "not a sign that GLOS saved"),
        ({"words": "zorp"}, "'words' is missing or of the wrong kind"),
        ({"words": ["?"]}, "cannot lead to ZORP"),
        ({"frames": 10**9}, "up to 10 s"),
        ({"fps": None}, "frame rate"),
        ({"face": ["<b>"]}, "face shapes"),
        ({"frames": 22}, "ZORP is damaged"),
        ({"packed": "AAAA"}, "ZORP is damaged"),
    ],
)
def test_a_damaged_sign_is_named(generator, folder, change, message):
    path = folder / "zorp.sign.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(GlosError, match=message):
        generator.generate("ZORP", glosses=True, library=read_library(folder))


def test_a_folder_at_fault_is_named(folder):
    with pytest.raises(GlosError, match="There is no library of signs at"):
        Generator(signs=folder / "gone")
    copy = shutil.copy(folder / "zorp.sign.json", folder / "copy.sign.json")
    with pytest.raises(GlosError, match="has ZORP twice"):
        read_library(folder)
    copy.write_text("<<<<<<< HEAD\n{}")
    with pytest.raises(GlosError, match=r"copy\.sign\.json is damaged, or has a merge conflict"):
        read_library(folder)


def test_packing_keeps_the_largest_changes():
    features = np.array([[3.14, -3.14, 0.00012], [-3.14, 3.14, 1]], np.float32)
    assert text_to_features(features_to_text(features), 2, 3) == pytest.approx(features, abs=5.1e-5)


def test_a_backend_takes_its_own_library_and_its_clients(folder, tmp_path):
    ana = Library((SavedSign.of(strange_sign(seed=1), "ANA"),))
    with Backend(Generator(signs=folder), "token", "127.0.0.1", 0) as backend:
        threading.Thread(target=backend.serve_forever, args=(0.01,), daemon=True).start()
        try:
            client = Client(backend.address, "token")
            save_sign(strange_sign(seed=2), "BLARG", folder)  # while it runs
            assert {"ZORP", "BLARG"} <= client.vocabulary().keys()
            motion = client.generate(Request("Ana likes blargs.", library=ana))
            assert error_of(motion, "ANA", strange_sign(seed=1)) < 0.002
            assert error_of(motion, "BLARG", strange_sign(seed=2)) < 0.002
            assert client.generate(Request("Ana!")).signs[0].gloss == "fs-ANA"  # no other client sees it
        finally:
            backend.shutdown()
    body = encode_requests([Request(text, library=read_library(folder)) for text in ("Hello", "Bye")])
    assert tmp_path.name not in body
    assert body.count('"packed"') == 2  # the clips share them
    for named in (str(folder), {"saved": [str(folder / "zorp.sign.json")]}, {"folder": str(folder)}):
        with pytest.raises(GlosError, match=r"and no path|not a sign"):
            read_requests(json.dumps({"text": "Zorp", "library": named}).encode())


def test_the_command_line_teaches_a_library_and_signs_with_it(generator, tmp_path, capsys):
    take = generator.generate("MOTHER", glosses=True, speed=0.45, face=False)
    save(replace(take, face={}), tmp_path / "take.npz")
    library = ["--signs", str(tmp_path / "signs")]
    assert main(["teach", f"ANA-NAME={tmp_path / 'take.npz'}", *library, "--words", "Ana"]) == 0
    assert main(["generate", "I like Ana.", *library, "-o", str(tmp_path / "ana.npz")]) == 0
    assert capsys.readouterr().out.endswith("LIKE ANA-NAME\n")
    taught = played(generator.generate("Ana!", library=read_library(tmp_path / "signs")), "ANA-NAME")
    highest = [points(motion.rotations, HANDS[1])[..., 1].max() for motion in (taught, take)]
    assert highest[0] == pytest.approx(highest[1], abs=0.02)
    assert main(["teach", str(tmp_path / "take.npz")]) == 1


def test_a_translator_must_keep_a_name_sign(folder):
    save_sign(strange_sign(), "ANA-NAME", folder, "Ana")
    with ChatMock() as server:
        server.answers |= {"Hello Ana.": "ANA-NAME , HELLO", "Thank you, Ana.": "fs-ANA THANK-YOU"}
        signed = glosses(Generator(signs=folder, translator=server.url), "Hello Ana. Thank you, Ana.")
    assert signed == "ANA-NAME HELLO THANK-YOU ANA-NAME"


def test_requests_that_share_a_glosser_keep_their_own_signs(generator, tmp_path):
    save_sign(strange_sign(), "ZORP", tmp_path)
    with_zorp, without = Generator(signs=tmp_path).lexicon(), generator.lexicon()
    first, second = (
        iter(generator.glosser.gloss(["Book."] * 2, lexicon, Glossary({"book": "ZORP"}), passage_starts={1}))
        for lexicon in (with_zorp, without)
    )
    assert [next(request)[0][0].gloss for request in (first, second) * 2] == ["ZORP", "fs-ZORP"] * 2


def test_a_glossary_is_checked_against_each_requests_signs(generator, tmp_path):
    save_sign(strange_sign(), "BOOK", tmp_path)
    last = f"BOOK#{len(generator.info.vocabulary.by_gloss['BOOK']) + 1}"
    assert glosses(generator, "Tome.", glossary={"tome": last}, library=read_library(tmp_path)) == last
    with pytest.raises(GlosError, match="glossary's entry for 'tome'"):
        glosses(generator, "Tome.", glossary={"tome": last})


@pytest.fixture
def name_signs(tmp_path):
    for gloss, words in {"ANA-NAME": "Ana", "BO-NAME": "Bo Lopez", "ZORP": "", "BOOK-OURS": "book"}.items():
        save_sign(strange_sign(), gloss, tmp_path, words)
    return read_library(tmp_path)


def test_an_approved_sentence_takes_own_signs_for_what_it_spelled_and_keeps_the_rest(generator, name_signs):
    text = "Did Ana give Bo Lopez a book and two zorps?"
    approved = [replace(sign, pause=0.5) for sign in generator.gloss(text)[0]]
    assert {"fs-ANA", "fs-BO", "fs-LOPEZ", "fs-ZORPS", "BOOK"} <= {sign.gloss for sign in approved}
    glossary = dict([sentence_entry(text, approved)])
    motion = generator.generate(text, glossary=glossary, library=name_signs)

    own = {"fs-ANA": "ANA-NAME", "fs-BO": "BO-NAME", "fs-ZORPS": "ZORP"}
    expected = [(own.get(sign.gloss, sign.gloss), sign.place, 0.5) for sign in approved if sign.gloss != "fs-LOPEZ"]
    assert [(sign.gloss, sign.place, sign.pause) for sign in motion.signs] == expected
    assert motion.signs[-1].marks == approved[-1].marks
    assert sum("An approved sentence spelled" in note for note in motion.notes) == 3
    assert "fs-ANA" in glosses(generator, text, glossary=glossary)


@pytest.mark.parametrize(("has_sign", "typed"), [(True, "MY NAME fs-ANA"), (False, "MY NAME fs-ANA ANA-NAME")])
def test_an_approved_sentence_keeps_a_spelling_that_its_reviewer_wanted(generator, name_signs, has_sign, typed):
    draft = generator.gloss("My name is Ana.", library=name_signs if has_sign else Library())[0]
    glossary = dict([sentence_entry("My name is Ana.", retyped(draft, typed, generator.info.language))])
    assert glosses(generator, "My name is Ana.", glossary=glossary, library=name_signs) == typed
