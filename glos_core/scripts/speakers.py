"""Who speaks: dialogue dashes, list markers and labels such as 'JOHN:'. A label in doubt is taken to be said."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ..motion.cues import LeftOut
from ..word_tables import word_set
from .script import Line
from .sentences import is_finished

MOST_WORDS = 4  # in one name
_MARKER = re.compile(r"(?:>>+ ?|[-–—]+ |—|[-–]+(?![-–]|[$€£]?\.?\d)|[*+] |> (?![$€£]?\d)|#{1,6} (?!of\b)|>$)+")
_DASH_AND_NUMBER = re.compile(r"[-–](?=[$€£]?\.?\d)")
_MEASURE = re.compile(r"[-–][\d.,]+ ?(?:°|%|degrees?\b|percent\b|below\b|celsius|fahrenheit|[CF]\b|[-+*/=×<>^])", re.I)
_ITEM_NUMBER = re.compile(r"\d{1,2}[.)] ")
_LATER_TURN = re.compile(r" (?=>>)")
_LATER_DASH = re.compile(r"(?<=[.?!]) (?=[-–—])")
_LABEL = re.compile(
    r"(?P<name>[^\W\d_][^:()\[\],!?]{0,40}?)(?: ?[(\[][^()\[\]]{1,40}[)\]])? ?:(?: |$|(?=[A-Za-z]))"
    r"|[(\[](?P<bracketed>[^\W\d_][^:()\[\],!?]{0,40})[)\]]:?(?: (?![a-z])|$)"
)


def with_turns(lines: list[Line]) -> list[Line]:
    """The lines without their markers. Each item of a list, and each new speaker, begins a line."""
    lines = [part for line in lines for part in _cut_at_turns(line)]
    texts = ["", *(line.text for line in lines), ""]
    after_heading = False
    for index, line in enumerate(lines):
        nearby = (other for other in (index - 1, index + 1) if 0 <= other < len(lines))
        neighbours = [texts[other + 1] for other in nearby if lines[other].caption is line.caption]
        marker = _MARKER.match(line.text) or _dialogue_dash(line, texts[index], neighbours)
        continues_quotation = line.text.startswith("> ") and texts[index].startswith("> ")
        line.opens_block |= after_heading or bool(_ITEM_NUMBER.match(line.text) and _may_precede_item(texts[index]))
        after_heading = line.text.startswith("#") and bool(marker)
        line.is_item = bool(_ITEM_NUMBER.match(line.text) or (marker and not after_heading and not line.caption))
        if marker:
            line.text = line.text[marker.end() :].strip()
            # Some subtitlers end a cue with a dash, and begin the next with one, where a sentence goes on.
            continues_cue = index > 0 and texts[index].endswith((" -", " –")) and line.text[:1].islower()
            if continues_cue:
                lines[index - 1].text = lines[index - 1].text[:-2]
            line.opens_block |= not (continues_quotation or continues_cue)
            if after_heading:
                line.text = line.text.rstrip("# ")  # in subtitles, these enclose a song
        elif _DASH_AND_NUMBER.match(line.text):
            line.text = "−" + line.text[1:]
    return lines


def take_labels(lines: list[Line], left_out: list[LeftOut]) -> None:
    """Move each speaker's label from its line's text to its `speaker`."""
    labels = [(line, label) for line in lines if (label := _LABEL.match(line.text))]
    is_list = not (lines and lines[0].caption) and 2 * sum(not is_finished(line.text) for line, _ in labels) > len(
        labels
    )
    recurring = {name for name, count in Counter(_name_in(label) for _, label in labels).items() if count > 1}
    within_sentence = {
        id(line) for before, line in pairwise(lines) if not (is_finished(before.text) or line.opens_block)
    }
    labels = [
        (line, label)
        for line, label in labels
        if line.speaker.lower() in ("", _name_in(label).lower())
        # 'The winner is / Ana Lee: our best student.'
        and not (id(line) in within_sentence and _name_in(label) not in recurring and _goes_on(line, label))
    ]
    speakers = [(line, label) for line, label in labels if _is_speaker(line, label, in_dialogue=False)]
    possible = [(line, label) for line, label in labels if _is_speaker(line, label, in_dialogue=True)]
    # Names that no table has are speakers where there are others, or where they come back. 'TYLENOL:' alone is said.
    counts = Counter(_name_in(label).lower() for _, label in possible)
    if speakers or (len(possible) > 2 and len(counts) < len(possible)):
        speakers = possible
    if is_list or (len(speakers) == 1 and not speakers[0][0].caption):
        return  # in prose, 'Mother: Jane' is an entry in a form, and 'Mom: Call me.' is addressed to her
    for line, label in speakers:
        left_out.append(line.left_out(label[0].strip(), "speaker"))
        line.text, line.speaker = line.text[label.end() :], _name_in(label)
        line.opens_block |= not line.caption


def _cut_at_turns(line: Line) -> Iterator[Line]:
    if not line.caption:
        yield line
        return
    for turn in _LATER_TURN.split(line.text):
        yield from (replace(line, text=text) for text in _LATER_DASH.split(turn))


def _dialogue_dash(line: Line, text_before: str, neighbours: list[str]) -> re.Match[str] | None:
    """The dash of '-5 people came', unless it is a minus. `neighbours` share the line's cue or paragraph."""
    if not (dash := _DASH_AND_NUMBER.match(line.text)):
        return None
    dashed = [text for text in neighbours if text.startswith(("-", "–", "—"))]
    if not all(_DASH_AND_NUMBER.match(text) for text in dashed):
        return dash
    if _MEASURE.match(line.text):
        return None
    if line.caption:
        is_debt = line.text[1] in "$€£" and not dashed
        return dash if not is_debt and (dashed or not text_before or is_finished(text_before)) else None
    return dash if dashed and re.search("[A-Za-z]", line.text) else None


def _may_precede_item(text: str) -> bool:
    """In 'Go to room / 5. Then wait', the number ends a sentence and begins no item."""
    return is_finished(text) or text.endswith(":") or bool(_ITEM_NUMBER.match(text)) or len(text.split()) < 3


def _goes_on(line: Line, label: re.Match[str]) -> bool:
    """Whether the line reads as the rest of a sentence: lower case after a label that is not in capitals."""
    return line.text[label.end() :][:1].islower() and not label[0].isupper()


def _name_in(label: re.Match[str]) -> str:
    return (label["name"] or label["bracketed"]).strip()


def _is_speaker(line: Line, label: re.Match[str], in_dialogue: bool) -> bool:
    said = line.text[label.end() :]
    if not line.caption and said and not said.lstrip("\"'([")[:1].isupper():
        return False  # an entry in a list: 'Ana: 555-1234'
    if re.match(r"[$€£]", said) or not word_set("english/instruction-words.txt").isdisjoint(
        re.findall(r"[a-z']+", label[0].lower().removeprefix("will"))
    ):
        return False
    has_more_evidence = (in_dialogue or (line.opens_block and line.caption is not None)) and not re.match(
        r"[\da-z]", said
    )
    return all(_is_person(name, has_more_evidence) for name in re.split(r"(?i) (?:and|&) ", _name_in(label)))


def _is_person(name: str, has_more_evidence: bool) -> bool:
    """With more evidence, such as a dash before it, a word that English lacks is taken for a name too."""
    as_written = re.sub(r"(?:[ _]?#? ?\d{1,2}| [A-Z]| (?i:(?:on|over) (?:tv|phone|radio)))$", "", name).split()
    words = [word.lower().rstrip(".") for word in as_written]
    if not 0 < len(words) <= MOST_WORDS:
        return False
    roles, titles, names = (word_set(f"english/{table}.txt") for table in ("speaker-roles", "titles", "names"))
    if words[-1] in roles:
        described = (word.removesuffix("'s") for word in words[:-1])
        return all(
            word in word_set("english/speaker-adjectives.txt") or word in roles or word in names for word in described
        )
    if not (as_written[0][0].isupper() and as_written[-1][0].isupper()):
        return False
    if words[0] in titles or words[0] in roles or words[0] in names or re.match("mc|o'", words[0]):
        is_titled = words[0] in titles and len(words) == 2
        return is_titled or all(word in names or _may_be_surname(word) for word in words[1:])
    return all(map(_is_no_word, words)) and (len(words) > 1 or (has_more_evidence and len(words[0]) > 3))


def _may_be_surname(word: str) -> bool:
    return len(word) == 1 or word in word_set("english/second-names.txt") or _is_no_word(word)


def _is_no_word(word: str) -> bool:
    tables = (word_set(f"english/{table}.txt") for table in ("words", "days", "months"))
    return re.sub("['-]", "", word).isalpha() and not any(word.removesuffix("'s") in table for table in tables)
