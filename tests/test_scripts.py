"""Reading scripts: their formats, and what is said in them."""

import html
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glos_core import GlosError
from glos_core.files import read_text
from glos_core.motion.cues import Cue, clock_time
from glos_core.pipeline.clips import script_requests
from glos_core.pipeline.request import Request
from glos_core.scripts.reading import read_script


def subrip(*texts, seconds=2, gap=0, first=1):
    starts = (first + number * (seconds + gap) for number in range(len(texts)))
    times = (f"{clock_time(start)} --> {clock_time(start + seconds)}" for start in starts)
    return "".join(
        f"{number}\n{time}\n{text}\n\n" for number, (time, text) in enumerate(zip(times, texts, strict=True), 1)
    )


def said(text, named_format=""):
    return " / ".join(utterance.text for utterance in read_script(text, named_format).utterances)


def left_out(text):
    return [(piece.text, piece.kind) for piece in read_script(text).left_out]


CUES = [Cue("Hello, mother.", 1, 3.5), Cue("I like books & 3 cats. Do you?", 64.25, 68)]
SAVED = {
    "clean": "1\n00:00:01,000 --> 00:00:03,500\nHello, mother.\n\n"
    "2\n00:01:04,250 --> 00:01:08,000\nI like books & 3 cats.\nDo you?\n",
    "sloppy": "\n1\r\n0:00:01.0 -> 0:00:03.5 X1:4\r\n{\\an8}<i>Hello,  mother.</i> \r\n"
    "2\r\n00:01:04,25-->00:01:08,000\r\n\r\n"
    '- <font color="red">I like books & 3 cats.</font>\r\n- Do you?',
    "for the deaf": "7\n00:01:04,250 --> 00:01:08,000\nANA: I like books & 3 cats. (LAUGHS)\n>> Do you?\n\n"
    "8\n00:00:09,000 --> 00:00:10,000\n♪ [upbeat\nmusic] ♪\n\n"
    "9\n00:00:01,000 --> 00:00:03,500\n(softly) Hello, mother.",
    "webvtt": "WEBVTT - Title\nKind: captions\n\nSTYLE\n::cue { color: red }\n\n"
    "intro\n00:01.000 --> 00:03.500 align:start\n"
    "<v Ana>Hello,<00:00:02.000><c> mother.</c>\n\nNOTE check this\nline\n\nthe second\n01:04.250 --> 01:08.000\n"
    "I like books &amp; 3&nbsp;cats.<br>Do you?\n\nNOTE end",
    "rolling": "WEBVTT\n\n00:01.000 --> 00:03.490\n \nHello, mother.\n\n00:03.490 --> 00:03.500\nHello, mother.\n \n\n"
    "01:04.250 --> 01:08.000\nI like books & 3 cats. Do you?",
    "labelled": "00:01,0 --> 00:03,5\nMAN (on TV):\nHello, mother. (laughs)\n\n"
    "01:04,25 --> 01:08,0\n*music* I like books & 3 cats. Do you?",
}
SAVED["doubled"] = SAVED["clean"].replace("\n", "\r\r\n")
SAVED["ass"] = """[Script Info]\nTitle: x\n\n[V4+ Styles]\nFormat: Name, Fontname\nStyle: Default,Arial\n\n[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:03.50,Default,Ana,0,0,0,,{\\i1}Hello,\\hmother.{check this}
Dialogue: 1,0:00:01.00,0:00:03.50,Shadow,Ana,0,0,0,,{\\blur2}Hello,\\hmother.
Comment: 0,0:00:05.00,0:00:06.00,Default,,0,0,0,,Not said
Dialogue: 0,0:00:07.00,0:00:08.00,Sign,,0,0,0,,{\\p1}m 0 0 l 100 0{\\p0}
Dialogue: 0,0:01:04.25,0:01:08.00,Default,,0,0,0,,I like books & 3 cats.\\NDo you?"""
SAVED["ass with few columns"] = """[Events]\nFormat: Start, End, Text
Dialogue: 0:00:01.00,0:00:03.50,Hello, mother.\nDialogue: 0:01:04.25,0:01:08.00,I like books & 3 cats. Do you?"""
SAVED["ttml"] = """<?xml version="1.0" encoding="UTF-16"?>
<tt:tt xmlns:tt="http://www.w3.org/ns/ttml" xmlns:ttp="http://www.w3.org/ns/ttml#parameter" ttp:tickRate="10000"
  ttp:frameRate="24"><tt:head><tt:metadata>Not said</tt:metadata></tt:head><tt:body><tt:div>
  <tt:p begin="10000t" end="00:00:03:12">Hello,
     <tt:span>mother</tt:span>.</tt:p></tt:div>
  <tt:div begin="1m"><tt:p begin="4250ms" dur="3.75s">I like books &amp; 3 cats.<tt:br/>Do you?</tt:p></tt:div>
</tt:body></tt:tt>"""
SAVED["broadcast"] = SAVED["clean"].replace("\n00:", "\n10:").replace("> 00:", "> 10:")
SAVED["broadcast from one"] = SAVED["broadcast"].replace("10:", "01:")


@pytest.mark.parametrize("form", SAVED)
def test_subtitles_as_people_save_them(form):
    cues = read_script(SAVED[form]).cues
    assert [Cue(cue.text.replace("\n- ", " "), cue.start, cue.end) for cue in cues] == CUES


def test_broadcast_times_are_noted_and_a_second_reel_keeps_its_times():
    assert "from 10:00:00" in read_script(SAVED["broadcast"]).notes[0]
    assert read_script(subrip("Hi.", first=4500)).cues[0].start == 4500


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@given(st.lists(st.sampled_from("I don’t café £5 “so” € naïve – … go é. Zoë ½ ° \n".split(" ")), min_size=1))
def test_each_encoding_gives_the_same_text(tmp_path_factory, encoding, words):
    path, text = tmp_path_factory.getbasetemp() / "encoded.txt", " ".join(words)
    path.write_bytes(text.encode(encoding))
    assert read_text(path) == text


@pytest.mark.parametrize("stray", [b"\x81", b"\xff", b"\x00", b"\x1b", b"\xa9", "\U0001f9ea".encode()])
def test_one_stray_character_refuses_no_file(generator, tmp_path, stray):
    (tmp_path / "a.txt").write_bytes("Don’t drink “milk”. ".encode() + stray + b" Go home.")
    first, second = generator.gloss(script=tmp_path / "a.txt")
    assert [sign.gloss for sign in first + second[-2:]] == ["NOT", "DRINK", "MILK", "GO", "HOME"]


@pytest.mark.parametrize(
    ("name", "content", "title"),
    [
        ("a.txt", r"{\rtf1\ansi Hello.}", "RTF"),
        ("a.srt", "0:00:01.000,0:00:04.000\nHello.", "SBV"),
        ("a.txt", "{25}{75}Hello.", "MicroDVD"),
        ("a.txt", "<SAMI><BODY><SYNC Start=1000>Hello.", "SAMI"),
        ("a", "Scenarist_SCC V1.0\n\n00:00:01:00\t9420", "SCC"),
        ("a.txt", "[00:01.00]Hello", "LRC"),
        ("a.txt", "<!DOCTYPE html><p>Hello.", "HTML"),
        ("a.xml", '<?xml version="1.0"?><FinalDraft/>', "XML"),
        ("a.txt", "%PDF-1.7\n1 0 obj", "PDF"),
        ("a.DOCX", "PK\x03\x04\x00\x00\x00", "word processor"),
        ("a.xlsx", "id,text\n1,Hello", "spreadsheet"),
        ("a.txt", "H\0e\0l\0l\0o\0", "not text"),
    ],
)
def test_another_format_is_refused_by_name(generator, tmp_path, name, content, title):
    (tmp_path / name).write_text(content)
    with pytest.raises(GlosError, match=title):
        generator.gloss(script=tmp_path / name)


@pytest.mark.parametrize(
    ("text", "named_format", "message"),
    [
        ("Hello", "subrip", "no line like"),
        ("\n00:01,0 --> soon\nHi", "subrip", "line 2 must"),
        ("[Script Info]\nDialogue: Hi", "", "line 2 must"),
        ("<tt><body><p begin='1s'>Hi</p></body></tt>", "", "no end"),
        ("<tt><body>", "", "well-formed"),
        ('{"version": 3, "signs": []}', "", "newer GLOS"),
        (subrip("Hi", "Bye", seconds=8000), "", "4 hours"),
    ],
)
def test_faults_in_subtitles_are_placed(text, named_format, message):
    with pytest.raises(GlosError, match=message):
        read_script(text, named_format)


@pytest.mark.parametrize(
    "text",
    [
        "DANGER: Keep out.", "DO NOT TOUCH: the red wire.", "PART 2: Boil it.", "Ingredients: nuts.", "MONDAY: Rest.",
        "CALL YOUR DOCTOR: Today.", "JOHN SAID: Run.", "Dear Ana: I am well.", "METFORMIN: Take one.", "BILL: $50.",
        "(Do not run.)", "(Fire alarm test today)",
        "Add salt (2 TSP) now.", "(RING THE BELL)", "(stop talking)", "Use this [not that].",
        "Watch for signs (coughing, sneezing).", "Shake it (gently).", "If a <b and c> d, go.", "At 5: go.",
    ],
)  # fmt: skip
def test_words_that_only_look_like_labels_or_sounds_are_said(text):
    assert (said(subrip(text)), left_out(subrip(text))) == (text, [])


@pytest.mark.parametrize(
    ("label", "speaker"),
    [
        ("Maria:", "Maria"), ("- Woman:", "Woman"), ("MacLeod Farr:", "MacLeod Farr"), ("McKAY:", "McKAY"),
        (">> Anchor:", "Anchor"), ("YOUNG MAN #3:", "YOUNG MAN #3"), ("MRS. PARK (on TV):", "MRS. PARK"),
        ("Tom Stone:", "Tom Stone"), ("SPEAKER_01:", "SPEAKER_01"), ("[Priya]", "Priya"), ("<v Zed>", "Zed"),
        ("NARRATOR:\n", "NARRATOR"), (">> ZORAN:", "ZORAN"), ("WILL:", "WILL"),
    ],
)  # fmt: skip
def test_a_speaker_stays_on_the_cue_and_is_not_said(label, speaker):
    (cue,) = read_script(subrip(f"{label} Sit down.")).cues
    assert (cue.text, cue.speaker) == ("Sit down.", speaker)


def test_prose_has_speakers_only_if_it_is_a_dialogue():
    assert said("Mom: Call me.") == "Mom: Call me."
    assert said("ANA: Hi.\nZORAN: Hello.\nZORAN: Sit.") == "Hi. / Hello. / Sit."


@pytest.mark.parametrize(
    "sound",
    [
        "(door slams)",
        "[tires screeching on gravel]",
        "(SIGHS)",
        "[phone rings]",
        "(car door opens)",
        "*laughs*",
        "(in Spanish)",
    ],
)
def test_a_sound_is_left_out_with_its_place(sound):
    script = read_script(subrip("Hi.", f"{sound} Go home."))
    assert script.text == "Hi. Go home."
    assert [tuple(vars(piece).values()) for piece in script.left_out] == [(sound, "sound", 6, 3)]


@pytest.mark.parametrize(
    ("shown", "wanted"),
    [
        (["You must never", "mix these."], "You must never mix these."),
        (["WE DO NOT KNOW", "WHO DID IT."], "WE DO NOT KNOW WHO DID IT."),
        (["Did you call", "Ana today?"], "Did you call Ana today?"),
        (["I was going...", "...to call."], "I was going to call."),
        (["Ask Dr.", "Lee."], "Ask Dr. Lee."),
        (["Hello", "Where is it"], "Hello / Where is it"),
        (["I think that", "- No."], "I think that / No."),
        (["ANA: I think that", "TOM: no."], "I think that / no."),
        (["It is not poss-", "ible."], "It is not possible."),
        (["How many?", "-3 boxes."], "How many? / 3 boxes."),
        (["-4 dollars?\n-5."], "4 dollars? / 5."),
        (["-4 degrees is cold."], "−4 degrees is cold."),
        (["It fell to", "-4 at night."], "It fell to −4 at night."),
        (["Ready?\nThank you.", "Thank you.\nYou too."], "Ready? / Thank you. / Thank you. / You too."),
        (["TYLENOL: One.", "TYLENOL: No more."], "TYLENOL: One. / TYLENOL: No more."),
        (["ZORG: Hi.", "MIRBO: No.", "ZORG: Go."], "Hi. / No. / Go."),
        (["Run!", "Run! Run!", "Run! Run! Run!"], " / ".join(["Run!"] * 6)),
        (["I can't", "Help me!"], "I can't / Help me!"),
        (["You should not -", "- drink this."], "You should not drink this."),
        (["NURSE: Here.", "Tylenol: two tablets."], "Here. / Tylenol: two tablets."),
        (["The winner is", "Ana Lee: our best."], "The winner is Ana Lee: our best."),
        (["Your balance?", "-$50."], "Your balance? / −$50."),
        (["Take <s>two</s> 10<sup>3</sup>."], "Take 10^3."),
        (["No.", "No.", "No."], "No. / No. / No."),
        (["A B", "A B\nC D.", "A B\nC D.\nE F", "C D.\nE F\nG."], "A B C D. / E F G."),
        (["Yes.", "Yes.\nNo.", "No.\nGo.", "Go.\nStop."], "Yes. / No. / Go. / Stop."),
        (["we", "we are", "we are here."], "we are here."),
    ],
)
def test_cues_become_whole_sentences_each_said_once(shown, wanted):
    assert said(subrip(*shown)) == wanted


def test_one_bad_cue_refuses_no_film():
    body = subrip("One.", "Two.", "Three.", first=35_998, seconds=3)
    script = read_script(subrip("Title.", first=0) + body + "\n99:59:58,0 --> 99:59:59,0\nBy me\n")
    assert [(cue.text, cue.start) for cue in script.cues] == [("Title.", 0), ("One.", 0), ("Two.", 1), ("Three.", 4)]
    assert [(piece.text, piece.kind) for piece in script.left_out] == [("By me", "stray cue")]
    assert read_script("00:02,0 --> 00:01,0 Hi").cues == (Cue("Hi", 2, 2),)
    assert said("<tt><body><p end='1s'>A & B&nbsp;C.</p></body></tt>") == "A & B C."


def test_markdown_changes_no_number_and_hides_no_word():
    text = "1. It is 2*3*4.\n1. It is $5<sup>1</sup>.[^a]\n\n[^a]: Not here.\n\n<Danger>\nGo.\n\n[Warning]: hot"
    script = read_script(text, "markdown")
    assert script.text == "1. It is 2×3×4. 2. It is $5 . Not here. (Danger) Go."
    assert script.left_out[-1].text == "[WARNING]: hot"


def test_a_long_silence_ends_a_sentence():
    assert said(subrip("we went", "home.", gap=30)) == "we went / home."


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Never give it to\nTom. Take\n3 now.", "Never give it to Tom. / Take 3 now."),
        ("You must not tell\nAna.", "You must not tell Ana."),
        ("DO NOT\nDRINK IT", "DO NOT DRINK IT"),
        ("We flew from Paris over\nNew York today.", "We flew from Paris over New York today."),
        ("Safety\nWash your hands.", "Safety / Wash your hands."),
        ("Follow me\nI know the way.", "Follow me / I know the way."),
        ("It is un-\nlikely, in\xad\nvalid and sugar-\nfree.", "It is unlikely, invalid and sugar-free."),
        ("Call 555-\n1234.", "Call 555-1234."),
        ("Bring:\n- eggs\n* milk\n▪ salt\n2) oil", "Bring: / eggs / milk / salt / 2) oil"),
        ("# Title\nsome text\n\n> Do not\n> run.", "Title / some text / Do not run."),
        ("\x1b[1;31mDo not\x1b[0m go", "Do not go"),
        ("9:00 -> 10:00 Welcome.", "9:00 -> 10:00 Welcome."),
        ("Never\nTry again\nI don't\nOpen it", "Never / Try again / I don't / Open it"),
        ("You must not\nDrive it.", "You must not Drive it."),
        ("You must not\n\f\ndrive a car.", "You must not drive a car."),
        ("Rest. Do not:\n- drink wine\n- drive\nGo home.", "Rest. / Do not drink wine / Do not drive / Go home."),
        ("NEVER:\n1. Run\n2. Swim", "1. / NEVER Run / 2. / NEVER Swim"),
        ("It is run by the members of the Association of Muslim\nScholars and by us.", None),
        ("It is forty-\ntwo.", "It is forty-two."),
        ("Mother: Jane\nFather: Tom", "Mother: Jane / Father: Tom"),
        ("Children: Take one.\nWomen: Ask.", "Children: Take one. / Women: Ask."),
        ("Press <A> or <b>stop</b>.", "Press (A) or stop."),
        ("[00:00.000 --> 00:04.000] We go\n[00:04.000 --> 00:05.000] home.", "We go home."),
        ("0:03\ntoday we\n0:06\ncook", "today we cook"),
        ("Donâ€™t go", "Don't go"),
    ],
)
def test_lines_become_whole_sentences(text, wanted):
    assert said(text) == (wanted or text.replace("\n", " "))


def test_markdown_is_said_without_its_markup():
    text = """---\ntitle: x\n---\n# Rules\n\n> **Never** run\n> here.\n\n- [x] Read [this](http://a.b/c) `now`
1. Take ~~six~~ <del>ten</del> one.\n\n| Who | When |\n|---|---|\n\n<!-- draft -->\n\n```python\nx = 1\n```\n***\n"""
    script = read_script(text, "markdown")
    assert said(text, "markdown") == "Rules / Never run here. / Read this now / 1. / Take one. / Who / When"
    kinds = ["remark", "address", "struck text", "struck text", "remark", "code"]
    assert [(piece.kind, piece.line) for piece in script.left_out] == list(
        zip(kinds, [1, 9, 10, 10, 15, 17], strict=True)
    )


def test_what_cannot_be_signed_is_in_the_timeline_and_in_one_line(generator):
    address = "https://example.com/" + "x" * 80
    motion = generator.generate(f"▪ Go home 👍🏽\nRead 你好 now™.\nSee {address}")
    assert [sign.gloss for sign in motion.signs] == ["GO", "HOME", "NOW", "READ", "SEE"]
    pieces = {(piece["text"], piece["kind"], piece["line"]) for piece in motion.timeline()["left_out"]}
    assert pieces == {
        ("▪", "symbol", 1),
        ("👍🏽", "emoji", 1),
        ("你好", "word", 2),
        ("™", "symbol", 2),
        (address, "address", 3),
    }
    (note,) = motion.notes
    assert note.startswith("Left out: 2 symbols, ▪ ™; 1 emoji")


@pytest.mark.parametrize(
    ("text", "clips"),
    [
        ("He said that I must not\ndrive it.\nGo! Now.", ["He said that I must not drive it.", "Go! Now."]),
        ("hello\nthank you", ["hello", "thank you"]),
        (subrip("I do not", "want it.", "[music]", "Bye."), ["I do not want it.", "Bye."]),
        (subrip("It is im-\npossible."), ["It is impossible."]),
    ],
)
def test_a_clip_holds_whole_sentences(text, clips):
    requests = script_requests(text, clips=True)
    assert [request.script.text for request in requests] == clips
    assert sum(len(request.script.left_out) for request in requests) == text.count("[")


def test_the_limits_lie_above_a_long_film():
    film = subrip(*["I do not know what you are talking about, my old friend."] * 5000, seconds=2.8)
    assert len(Request(film).script.cues) == 5000
    with pytest.raises(GlosError, match="300,000"):
        script_requests(("book " * 31_000 + "\n") * 2, clips=True)


# docs/glossing.md names the words that grammar drops.
DROPPED = set("a an the is are was were be been am do does did have has had of at to that on by it so well oh".split())
DROPPED |= {"and", "or", "who", "what", "up", "i", "you", "she", "we"}  # where a pause or the clause before says them
PIECES = [
    *"I you she it we the a is was did have not never to of on by that so well and or if but who what".split(),
    *"dog bitten gave take water home yesterday free up out going yet Ana Zorp John man DANGER laughs music".split(),
    *[
        "don't",
        "(",
        ")",
        "[",
        "]",
        ":",
        ",",
        ".",
        "?",
        "-",
        "\n",
        "\n",
        "\n- ",
        "\n\n",
        "*",
        '"',
        "...",
        "/",
        "<",
        ">",
        "{",
        "|",
        "9:00",
        "->",
    ],
    *["7", "0.5mg", "$3", "²", "😀", "©", "→", "你", "é", "a@b.com", "x" * 120],
]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=25), st.sampled_from(["text", "markdown", "cues"]))
def test_every_word_is_signed_spelled_dropped_by_a_rule_or_reported(generator, pieces, form):
    text = "Please " + " ".join(pieces)
    if form == "cues":
        cues = [cue.strip(" \n") for cue in re.split(r"\n\s*\n", text)]
        request = Request(subrip(*map(html.escape, filter(None, cues)), gap=0.5))
    else:
        request = Request(text, format=form)
    glossed = generator.gloss_request(request)

    def words(texts):
        return Counter(
            re.findall(r"[^\W_²]+", " ".join(texts).lower().replace("don't", "do not").replace("0.5", "0.5 "))
        )

    accounted = words([sign.words for sign in glossed.signs] + [piece.text for piece in glossed.left_out])
    assert set(words([text]) - accounted) <= DROPPED | {"yet"}
