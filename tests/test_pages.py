"""The review page and the dictionary, in headless Chromium and from the command line."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from browser import PHONE, chromium, opened

from glos_core import GlosError, save
from glos_core.cli.main import main
from glos_core.library.folder import save_sign
from glos_core.motion.provenance import Provenance
from glos_core.motion.rotations import rotvec_to_matrix
from glos_core.motion.skeleton import PARENTS, signer_skeleton
from glos_core.motion.spec import SignSpec
from glos_core.pages.document import SOURCES
from glos_core.pages.local import performer_of
from glos_core.pages.lookup import Dictionary
from glos_core.pipeline.request import Request

MARKUP = "</script><img src=x onerror=alert(1)><!-- $title"
SUBTITLES = """1
00:00:01,000 --> 00:00:04,000
[door opens] I don't run a restaurant.

2
00:00:06,000 --> 00:00:09,000
Where is Ana's vehicle?
"""
# Software rendering is slow, and no test but the phone's is about the layout.
SMALL_SCREEN = {"viewport": {"width": 800, "height": 600}, "device_scale_factor": 0.25}


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture(scope="module")
def take(generator):
    motion = generator.generate(SUBTITLES)
    cues = (motion.cues[0], replace(motion.cues[1], speaker=MARKUP))
    return replace(motion, cues=cues, notes=(MARKUP,))


@pytest.fixture(scope="module")
def review_page(take, generator, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "scene & <b>.html"
    assert save(take, path, generator=generator) == []
    return path


@pytest.fixture(scope="module")
def dictionary(generator):
    variants = {gloss: len(numbers) for gloss, numbers in generator.info.vocabulary.by_gloss.items()}
    return Dictionary(variants, generator.info.language)


def page_data(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text(encoding="utf-8"))[1])


def evaluated(page, scripts, expression):
    """The value of a JavaScript expression, with a second copy of these of the page's scripts."""
    source = "\n".join((SOURCES / f"{name}.js").read_text(encoding="utf-8") for name in ("elements", *scripts))
    return page.evaluate(f"async () => {{ {source}\n return {expression}; }}")


def picture(page):
    page.locator("#screen-message").wait_for(state="hidden")
    return page.evaluate("new Promise(requestAnimationFrame).then(() => document.getElementById('view').toDataURL())")


def joint_places(rotations):
    """(55, 3) for one frame's rotations, (55, 3)."""
    rest, world, places = signer_skeleton().joints, [], []
    for joint, (parent, local) in enumerate(zip(PARENTS, rotvec_to_matrix(rotations), strict=True)):
        world.append(world[parent] @ local if joint else local)
        places.append(places[parent] + world[parent] @ (rest[joint] - rest[parent]) if joint else rest[0])
    return np.array(places)


def test_the_page_plays_the_take_and_shows_text_as_text(browser, review_page, take, generator):
    with opened(browser, review_page, SMALL_SCREEN) as page:
        assert page.title() == "scene & <b>"
        assert page.locator(".about b").text_content() == page.locator("#take-notes li").text_content() == MARKUP
        assert page.locator("img, audio, video").count() == 0
        assert "GLOS ASL model. Non-commercial use only." in page.locator("footer").text_content()
        assert "[door opens]" in page.locator(".pieces").text_content()
        assert "substituted" in page.locator(".sign", has_text="vehicle").text_content()
        assert "spelled" in page.locator(".sign", has_text="fs-ANA").text_content()
        assert page.locator(".english .unsigned").all_text_contents() == ["a", "is"]

        at_rest, sign = picture(page), next(sign for sign in take.signs if sign.gloss == "CAR")
        page.locator("#seek").fill(str(sign.start + 2))
        signing = picture(page)
        assert page.locator("#caption").text_content().endswith("Where is Ana's vehicle?")
        assert page.locator("#caption .current").text_content() == "vehicle?"
        assert page.locator(".sign.current b").text_content().startswith("CAR")
        page.keyboard.press(".")
        stepped = picture(page)
        assert page.locator("#seek").input_value() == str(sign.start + 3)
        page.keyboard.press("3")
        assert len({at_rest, signing, stepped, picture(page)}) == 4

        posing = f"""(async () => {{
            const body = new Body(await unpackedSigner(DATA.footage.signer), await unpackedFrames(DATA.footage.frames));
            body.pose([[{sign.start}, 1]]);
            const of = (values, size, joint) => [...values.slice(size * joint, size * joint + size)];
            return body.signer.joints.map((place, joint) =>
                plus(rotated(of(body.rotations, 4, joint), place), of(body.translations, 3, joint)));
        }})()"""
        places = np.array(evaluated(page, ["unpacking", "geometry", "body"], posing))
        assert np.linalg.norm(places - joint_places(take.rotations[sign.start]), axis=1).max() < 0.003

        # The page takes just the glosses that will be signed when they come back.
        texts = ["HELLO , fs-ANA ?", "give@me>left+repeated+angry:60", "ZORP josé", "3-WEEK 3-O'CLOCK", "GO@up", "3.5"]
        texts += ["BOOK#99", "BOOK+loudly", "BOOK+angry:200", "日本", "fs-"]
        faults = evaluated(page, ["typed"], f"{json.dumps(texts)}.map((text) => readTyped(text).some((s) => s.fault))")
        assert faults == [False] * 4 + [True] * 7
        generator.gloss("\n".join(texts[:4]), glosses=True)
        for text in texts[4:]:
            with pytest.raises(GlosError):
                generator.gloss(text, glosses=True)


def test_a_review_by_keyboard_survives_a_reload_and_comes_back(browser, review_page, take, generator, tmp_path):
    with opened(browser, review_page, SMALL_SCREEN) as page:
        keyboard = page.keyboard
        for key in (
            "ArrowRight",
            "ArrowRight",
            "v",
            "Tab",
            "Tab",
        ):  # to the third sign, and past the first of its choices
            keyboard.press(key)
        chosen = page.locator(".watch:focus b").text_content().removeprefix("▸ ")
        keyboard.press("Enter")
        page.locator("#caption", has_text=f"{chosen} on its own").wait_for()
        for key in ("Tab", "Enter", "Escape", "a", "ArrowDown", "c"):
            keyboard.press(key)
        keyboard.insert_text(MARKUP)
        for key in ("Escape", "w", "g", "Control+Home"):
            keyboard.press(key)
        keyboard.insert_text("NOW@up")
        assert "names no place" in page.locator(".fault").text_content()
        for key in ("Backspace", "Backspace", "Backspace", " ", "Enter", "n"):
            keyboard.press(key)
        keyboard.insert_text("Say when.\nZażółć")

        page.reload()
        assert page.locator("#tally").text_content() == "1 of 2 approved, 1 needs work"
        assert page.locator(".sign.unshown b").text_content() == "NOW"
        with page.expect_download() as download:
            keyboard.press("Control+s")
        download.value.save_as(tmp_path / "review.json")

    again = generator.generate(script=tmp_path / "review.json")
    assert [(cue.start, cue.end) for cue in again.cues] == [(1, 4), (6, 9)]
    assert [(sentence.status, sentence.notes) for sentence in again.sentences] == [
        ("approved", ""),
        ("needs-work", "Say when.\nZażółć"),
    ]
    assert " ".join(sign.typed() for sign in again.signs if sign.chosen) == chosen != take.signs[2].typed()
    now, commented, *others = (sign for sign in again.signs if sign.sentence == 1)
    assert (now.gloss, now.cue, commented.comment) == ("NOW", 1, MARKUP)
    assert [sign.gloss for sign in (commented, *others)] == [sign.gloss for sign in take.signs if sign.sentence == 1]
    assert now.start / again.fps == pytest.approx(6, abs=0.3)


def test_on_a_phone_all_fits_and_an_untouched_review_gives_the_same_motion(browser, review_page, take, generator):
    with opened(browser, review_page, PHONE, device_scale_factor=0.25) as page:
        page.locator(".sign").nth(1).tap()
        outside = """[...document.querySelectorAll("button, canvas, textarea")]
            .filter((control) => control.getBoundingClientRect().right > 390).map((control) => control.outerHTML)"""
        assert page.evaluate(outside) == []
        with page.expect_download() as download:
            page.locator("#save").tap()
        again = generator.generate(download.value.path().read_text(encoding="utf-8"))
    unreviewed = generator.generate(json.dumps(take.timeline()))
    assert again.timeline() == unreviewed.timeline()
    assert np.array_equal(again.features(), unreviewed.features())


def test_the_player_slows_and_loops_and_a_choice_is_spliced_in(browser, review_page, take):
    playing = """(() => {
        const sentences = DATA.sentences.map((sentence, index) => new Sentence(sentence, index));
        const untouched = cutTake(sentences).from;
        const word = sentences[0].words.findIndex((word) => word.choices.length);
        sentences[0].pick(word, 1);
        const player = new Player(() => {});
        player.load(cutTake(sentences));
        Object.assign(player, { speed: 0.5, loops: true }).playStretch(10, 16);
        const positions = Array.from({ length: 6 }, () => (player.advance(0.2), player.position));
        player.pause();
        const chosen = sentences[0].words[word].choices[1].signs.map((sign) => sign.frames[0]);
        return { untouched, positions, chosen, spliced: player.reel.from };
    })()"""
    with opened(browser, review_page, SMALL_SCREEN) as page:
        played = evaluated(page, ["reel", "player", "typed", "work", "cutting"], playing)
    assert played["untouched"] == list(range(len(take)))
    assert played["positions"] == [13, 16, 16, 10, 13, 16]
    assert set(played["chosen"]) <= set(played["spliced"])
    assert max(played["chosen"]) >= len(take)


def test_frames_are_small_enough_for_ten_minutes_with_alternatives(review_page):
    frames = page_data(review_page)["footage"]["frames"]
    ten_minutes_with_three_alternatives_a_sign = 4 * 600 * 30
    assert len(frames["codes"]) / frames["rows"] * ten_minutes_with_three_alternatives_a_sign < 10e6
    assert review_page.stat().st_size < 1.5e6


def test_another_models_take_is_not_offered_the_bundled_signs(take, tmp_path):
    (note,) = save(replace(take.retimed(60), provenance=Provenance("<i>Ours")), tmp_path / "a.html")
    data = page_data(tmp_path / "a.html")
    assert "generator" in note
    assert data["footage"]["fps"] == 30
    assert not any(word["choices"] for sentence in data["sentences"] for word in sentence["words"])
    assert "Signed by &lt;i&gt;Ours. Its terms are not stated." in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "first"),
    [("automobile", "CAR"), ("Mice", "MOUSE"), ("gave up", "GIVE-UP"), ("thank-you", "THANK-YOU"), ("26", "26")],
)
def test_signs_are_found_by_meaning(dictionary, text, first):
    assert dictionary.search(text)[0].glosses == first


def test_the_command_lists_senses_variants_and_a_librarys_signs(take, tmp_path, capsys):
    save_sign(take.cut(take.signs[0].start, take.signs[0].end), "ACME", tmp_path, "Acme, our firm")
    assert main(["signs", "our", "firm", "--signs", str(tmp_path)]) == 0
    assert capsys.readouterr().out.splitlines()[:4] == [
        "ACME  Acme, our firm",
        "    Senses:   our firm (your word)",
        "    Also for: Acme",
        "    Variants: ACME, library",
    ]
    assert main(["signs", "zzyzx"]) == main(["signs", "-o", str(tmp_path / "a.pdf")]) == 1
    assert capsys.readouterr().err.count("\n") == 2


def test_the_dictionary_page_searches_as_the_command_does(browser, dictionary, tmp_path):
    assert main(["signs", "bank", "-o", str(tmp_path / "signs.html")]) == 0
    with opened(browser, tmp_path / "signs.html", SMALL_SCREEN) as page:
        assert page.locator(".entry b").all_text_contents() == [match.glosses for match in dictionary.search("bank")]
        at_rest = picture(page)
        page.locator("#search").fill("banks")
        assert page.locator(".card.current .entry b").text_content() == "BANK"
        page.locator("#seek").fill("16")
        assert picture(page) != at_rest
        page.locator("#search").fill("zzyzx")
        assert page.locator("#nothing").is_visible()


def test_a_speakers_side_is_not_typed_after_each_gloss_and_still_comes_back(generator, tmp_path):
    cues = [
        {"text": "Hello.", "start": 1, "end": 2, "speaker": "A"},
        {"text": "No.", "start": 3, "end": 4, "speaker": "B"},
    ]
    save(motion := generator.generate(cues=cues), tmp_path / "talk.html", generator=generator)
    words = [word for sentence in page_data(tmp_path / "talk.html")["sentences"] for word in sentence["words"]]
    assert not any("+as-" in sign["typed"] for word in words for sign in word["signs"])
    again = generator.generate(cues=cues, signs=[sign["spec"] for word in words for sign in word["signs"]])
    assert [sign.role for sign in again.signs] == [sign.role for sign in motion.signs] == ["right", "left"]


def test_a_clip_is_not_quickened_for_following_the_same_sign(generator):
    book, house = (SignSpec("BOOK"),), (SignSpec("HOUSE"),)
    clips = list(performer_of(generator, Request("a")).clips([book, book, house, book + house], 60))
    assert [[sign.gloss for sign in clip.signs] for clip in clips] == [["BOOK"], ["BOOK"], ["HOUSE"], ["BOOK", "HOUSE"]]
    assert len(clips[0]) == len(clips[1])
