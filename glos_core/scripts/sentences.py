"""Lines and cues to whole sentences: where one runs on into the next, and where a sentence ends."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from ..word_tables import word_set
from .characters import SOFT_HYPHEN
from .script import Caption, Line, Utterance

LONGEST_GAP, LONGEST_DOUBTFUL_GAP = 5, 2  # seconds between two cues of one sentence
LINES_TO_AN_END = 6  # if no sentence ends within so many lines, the text does not use full stops
FULL_LINE = 0.75  # of the longest line nearby. A shorter one was not wrapped
WRAPPED_LINE = 45  # characters. A full line this long was wrapped, even if a capital follows
MOST_WORDS = 60  # after which a sentence that spans cues is cut at a cue's end, so that its signs stay near their cues
_CLOSERS = "\"'”»)]*_"
_STOP_WITHOUT_SPACE = re.compile(r"(?<=[。!?])(?=[^\x00-\x7f。」』”])")
_NEGATION_AT_END = re.compile(r"(?i)(?:\b(?:do|does|did|must|should|can|will|may|is|are) ?not|n't|\bnever)$")
_ELLIPSES = ("...", "…", "--")
_PROHIBITION_AT_END = re.compile(r"(?i)(?:^|\byou |\bplease )(?:do|must|should) ?(?:not|n't|never)$")


class Join(Enum):
    """Whether a sentence runs on from one line into the next."""

    NO, MAYBE, YES = range(3)


class _Word(NamedTuple):
    text: str
    line: Line
    ends_line: bool
    opens_passage: bool


def is_finished(text: str) -> bool:
    """Whether the text ends as a sentence does."""
    return text.rstrip(_CLOSERS).endswith((".", "?", "!", "。", "…"))


def paragraphs_of(
    lines: Sequence[Line], cue_of: Mapping[Caption | None, int], joins_in_doubt: bool
) -> Iterator[tuple[Utterance, ...]]:
    """The lines' sentences, in runs that share no line or cue with the next run."""
    paragraph: list[Utterance] = []
    words: list[_Word] = []
    for index, line in enumerate(lines):
        words += _line_words(line, words)
        following = lines[index + 1] if index + 1 < len(lines) else None
        join = _join(lines, index) if following else Join.NO
        is_too_long = following and following.caption is not line.caption and _open_length(words) > MOST_WORDS
        if (join is Join.YES or (join is Join.MAYBE and joins_in_doubt)) and not is_too_long:
            continue
        paragraph += _utterances(words, cue_of)
        words = []
        if not (following and line.caption and following.caption is line.caption):
            yield tuple(paragraph)
            paragraph = []


def with_negated_items(lines: list[Line]) -> list[Line]:
    """Under 'Do not:', every item of a list gets those words. Without them, each would say the opposite."""
    result: list[Line] = []
    lead_in = ""
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if (
            following
            and following.is_item
            and not line.is_item
            and _NEGATION_AT_END.search(line.text[-20:].rstrip(":"))
        ):
            earlier, lead_in = re.fullmatch(r"(?s)(.*[.?!] )?(.*?):?", line.text).groups("")  # type: ignore[union-attr]
            result += [replace(line, text=earlier.strip())] if earlier else []
            following.opens_passage = line.opens_passage and not earlier
            continue
        if line.is_item and lead_in:
            line.text = re.sub(r"^(?:\d{1,2}[.)] )?", lambda number: f"{number[0]}{lead_in} ", line.text)  # noqa: B023
        elif line.opens_block or line.after_blank or not line.text[0].islower():
            lead_in = ""
        result.append(line)
    return result


def _join(lines: Sequence[Line], index: int) -> Join:
    """Whether a sentence runs on from `lines[index]` into the next line."""
    before, after = lines[index], lines[index + 1]
    gap = after.caption.start - before.caption.end if after.caption and before.caption else 0
    if after.opens_block or gap > LONGEST_GAP:
        return Join.NO
    if before.caption and after.caption is before.caption and not after.after_blank:
        return Join.YES
    first_word, last_word = after.text.split()[0].lstrip("\"'“(["), before.text.split()[-1]
    if after.after_blank:  # as at a page's end, or in double-spaced text
        goes_on = first_word[:1].islower() and not (is_finished(last_word) or before.text.istitle())
        return Join.YES if goes_on and _ends_soon(_paragraph_ahead(lines, index + 1)) else Join.NO
    if last_word.endswith(_ELLIPSES):
        return Join.YES if first_word[:1].islower() or first_word.startswith(_ELLIPSES) else Join.NO
    if is_finished(last_word):
        is_cut_short = _is_abbreviation(last_word) and (first_word[:1].islower() or _is_title(last_word))
        return Join.YES if is_cut_short else Join.NO
    if last_word.endswith((",", ";", ":", "(", SOFT_HYPHEN)) or _rejoined(last_word, first_word, before, after):
        return Join.YES
    negation = _PROHIBITION_AT_END if _opens_a_sentence(after.text) else _NEGATION_AT_END
    if negation.search(before.text[-20:]):
        return Join.YES  # cut off from its verb, a negation would leave the opposite

    ahead = _paragraph_ahead(lines, index + 1)
    ends_later = _ends_soon(ahead)
    if first_word[:1].islower():
        return Join.YES if ends_later or not before.text[0].islower() else Join.MAYBE
    is_open_ended = last_word.lower() in word_set("english/open-ended-words.txt")
    if is_open_ended and ends_later:
        return Join.YES
    is_heading_in_capitals = before.text.isupper() and not after.text.isupper()
    is_full = len(before.text) + 1 + len(first_word) >= FULL_LINE * max(len(line.text) for line in ahead)
    is_wrapped = is_full and ends_later and len(before.text) >= WRAPPED_LINE and not before.caption
    if is_wrapped and not before.text.istitle() and first_word not in word_set("english/sentence-openers.txt"):
        return Join.YES
    if gap > LONGEST_DOUBTFUL_GAP or is_heading_in_capitals or _opens_a_sentence(after.text):
        return Join.NO
    if not ends_later:
        return Join.MAYBE if is_open_ended else Join.NO
    has_earlier_sentence = bool(re.search(r"[.?!] ", before.text))
    is_heading = before.text.istitle() and first_word.isalpha()
    return Join.YES if before.caption or has_earlier_sentence or (is_full and not is_heading) else Join.NO


def _ends_soon(lines: Sequence[Line]) -> bool:
    return any(re.search(r"[.?!。](?:\W|$)", line.text) for line in lines)


def _paragraph_ahead(lines: Sequence[Line], first: int) -> Sequence[Line]:
    ahead = lines[first : first + LINES_TO_AN_END]
    return ahead[: next((at for at, line in enumerate(ahead) if at and line.opens_block), len(ahead))]


def _opens_a_sentence(text: str) -> bool:
    """Whether its first word has a capital only because a sentence begins: 'The', but not 'I', 'Ana' or 'New York'."""
    first, second, *_ = [*re.findall(r"[^\W_]+", text[:80].replace("n't", "")), "", ""]
    is_capitalised = first.istitle() and first != "I" and not text.isupper()
    if not is_capitalised or first.lower() in word_set("english/names.txt"):
        return False
    if first in word_set("english/sentence-openers.txt"):
        return True
    return first.lower() in word_set("english/words.txt") and not (second.istitle() and second != "I")


def _rejoined(last_word: str, first_word: str, before: Line, after: Line) -> str:
    """The one word that a hyphen at a line's end split into these two, or '' if it did not."""
    if last_word.endswith(SOFT_HYPHEN):
        return last_word[:-1] + first_word
    head, tail = re.search(r"[^\W_]+(?=-$)", last_word), re.match(r"[^\W_]+", first_word)
    if not (head and tail) or tail[0].lower() in ("and", "or"):  # 'first- and second-class'
        return ""
    if tail[0][0].isupper() and not head[0].isupper():
        return ""
    words = word_set("english/words.txt")
    if (head[0] + tail[0]).lower() in words:
        return last_word[:-1] + first_word
    if before.caption is not after.caption:
        return ""  # the speaker broke off
    is_compound = not (head[0] + tail[0]).isalpha() or (tail[0].lower() in words and len(tail[0]) > 2)
    return last_word + first_word if is_compound else last_word[:-1] + first_word


def _line_words(line: Line, earlier: list[_Word]) -> list[_Word]:
    """A line's words. Where it runs on from the `earlier` ones, the last of those is mended or taken into its first."""
    texts = _STOP_WITHOUT_SPACE.sub(" ", line.text).split()
    if earlier and texts:
        last = earlier[-1]
        if whole := _rejoined(last.text, texts[0], last.line, line):
            texts[0] = whole
            earlier.pop()
        elif last.text.endswith(_ELLIPSES) and (texts[0][0].islower() or texts[0].startswith(_ELLIPSES)):
            earlier[-1], texts[0] = last._replace(text=last.text.rstrip(".…-")), texts[0].lstrip(".…-")
    return [_Word(text, line, at == len(texts) - 1, line.opens_passage and not at) for at, text in enumerate(texts)]


def _open_length(words: Sequence[_Word]) -> int:
    """The words since a sentence last ended, counted no further than just past MOST_WORDS."""
    recent = words[: -MOST_WORDS - 2 : -1]
    return next((count for count, word in enumerate(recent) if is_finished(word.text)), len(recent))


def _utterances(words: Sequence[_Word], cue_of: Mapping[Caption | None, int]) -> Iterator[Utterance]:
    start = 0
    for end, word in enumerate(words, start=1):
        if end == len(words) or _ends_sentence(word, words[end].text):
            sentence, start = words[start:end], end
            text = " ".join(word.text for word in sentence).replace(SOFT_HYPHEN, "")
            if re.search(r"[^\s.?!,;:…。\"'“”()\[\]*_|/\\=~<>^#+—–-]", text):  # and not only a rule or an ornament
                cues = tuple(cue_of[word.line.caption] for word in sentence) if cue_of else ()
                yield Utterance(text, sentence[0].line.number, cues, sentence[0].opens_passage)


def _ends_sentence(word: _Word, following: str) -> bool:
    """Only where that is sure. A glosser that knows the language may still cut an utterance further."""
    text = word.text.rstrip(_CLOSERS)
    if text.endswith(("?", "!", "。")):
        is_reported = word.text.endswith(('"', "”")) and following[:1].islower()  # '"Why?" she asked'
        return not (following.startswith(("?", "!")) or is_reported)
    if not text.endswith(".") or _is_abbreviation(text) or (text == "No." and following[:1].isdigit()):
        return False
    is_ordinal = text[:-1].isdigit() and (
        following[:1].islower() or following[:3] in word_set("months-after-ordinals.txt")
    )
    return word.ends_line or not is_ordinal  # as in '12. August'


def _is_title(word: str) -> bool:
    return word.lstrip("\"'(").rstrip(".").lower() in word_set("english/titles.txt")


def _is_abbreviation(word: str) -> bool:
    """'Dr.', 'approx.', an initial or 'p.m.'."""
    bare = word.lstrip("\"'(").removesuffix(".").lower()
    is_listed = bare in word_set("english/short-forms.txt") or bare in word_set("abbreviations.txt")
    return is_listed or _is_title(word) or bool(re.fullmatch(r"(?:\d*[^\W\d_]\.)*[^\W\d_]", bare))
