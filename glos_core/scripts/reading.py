"""Reading a script: its format's markup comes off, then all that is not said, and the rest is cut into sentences."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from ..errors import GlosError
from ..limits import MOST_CHARACTERS, MOST_CUES
from ..motion.cues import Cue
from ..motion.spec import SignSpec, filled_cues
from .captions import count_from_broadcast_hour, in_order, without_rolled_lines, without_strays
from .characters import SOFT_HYPHEN, plain_characters, without_unspoken
from .formats.registry import PLAIN, read_page
from .script import Caption, Line, Page, Script, Utterance
from .sentences import paragraphs_of, with_negated_items
from .sounds import without_sounds
from .speakers import take_labels, with_turns

LONG_SILENCE = 3  # seconds between two cues, which end a passage
_BEGINS_WITH_ORNAMENT = re.compile(r"[^\x00-\x7f\w“„«‘…−€£¥¿¡≤≥±≈]")
_OPEN_BRACKET = re.compile(r"[(\[][^()\[\]]*$")
_WORD_IN_ANGLES = re.compile(r"<([^\W\d][\w@.:/-]{0,200})>")


def read_script(text: str, named_format: str = "", *, typed: bool = False, for_clips: bool = False) -> Script:
    """`named_format` is a key of `formats.registry.FORMATS`, or '' if the text must tell.

    typed: the text is typed glosses, in which each line or cue stands alone.
    for_clips: lines are joined only where a sentence surely runs on.
    """
    text = text.lstrip("\ufeff")
    page = read_page(re.sub(r"\r\r?\n", "\n", text), named_format)
    if page.parts:
        return _sheet_script(page)
    if page.signs:
        plan = replace(plan_script(page.signs, page.cues), signed_by=page.signed_by)
        return replace(plan, left_out=tuple(page.left_out), notes=tuple(page.notes), sentences=tuple(page.sentences))
    if page.captions:
        page.captions = without_rolled_lines(without_strays(in_order(page.captions), page.left_out))
        page.notes += count_from_broadcast_hour(page.captions)
    return _spoken_script(page, typed, for_clips)


def cues_script(cues: Sequence[Cue], *, typed: bool = False) -> Script:
    """Cues that a program gave, read as a file's are once their markup is off."""
    page = Page()
    for cue in sorted(cues, key=lambda cue: cue.start):
        lines = read_page(cue.text, PLAIN).lines
        for line in lines:
            line.number, line.speaker = None, cue.speaker
        page.captions.append(Caption(cue.start, cue.end, lines, cue.mood, cue.mood_strength))
    return _spoken_script(page, typed, for_clips=False)


def plan_script(signs: Sequence[SignSpec], cues: Sequence[Cue]) -> Script:
    """A plan. With cues, its signs are checked to follow them in order."""
    if not cues:
        is_timed = any(sign.cue is not None for sign in signs)
        notes = ("These signs come from subtitles: give their 'cues' too, to keep their times.",) if is_timed else ()
        return Script(signs=tuple(replace(sign, cue=None) if is_timed else sign for sign in signs), notes=notes)
    timed, latest = [], next((sign.cue for sign in signs if sign.cue is not None), 0)
    for number, (sign, cue) in enumerate(zip(signs, filled_cues(signs), strict=True), start=1):
        if cue >= len(cues):
            raise GlosError(f"Sign {number}, {sign.gloss[:40]}, names cue {cue}: the last is {len(cues) - 1}.")
        if cues[cue].start < cues[latest].start:
            raise GlosError(f"Sign {number}, {sign.gloss[:40]}, has an earlier cue than the sign before it: mend one.")
        timed.append(replace(sign, cue=cue))
        latest = cue
    return Script(signs=tuple(timed), cues=tuple(cues))


def _sheet_script(page: Page) -> Script:
    """The English of each part that is to be glossed anew is read as a script of its own."""
    paragraphs, left_out = [], list(page.left_out)
    if sum(len(text) for part in page.parts for text in (part.english, *part.typed)) > MOST_CHARACTERS:
        raise GlosError(f"The text has over {MOST_CHARACTERS:,} characters: split it into parts.")
    for part in (part for part in page.parts if part.english):
        cues = [page.cues[index] for index in part.cues]
        script = cues_script(cues) if cues else read_script(part.english, PLAIN)
        by_time = {(page.cues[index].start, page.cues[index].end): index for index in reversed(part.cues)}
        indices = [by_time[cue.start, cue.end] for cue in script.cues]  # one that has no words is not among these
        utterances = (
            replace(utterance, line=part.line, cues=tuple(indices[cue] for cue in utterance.cues))
            for utterance in script.utterances
        )
        paragraphs.append(tuple(utterances))
        left_out += [replace(piece, line=part.line) for piece in script.left_out]
    return Script(
        tuple(filter(None, paragraphs)),
        cues=tuple(page.cues),
        left_out=tuple(left_out),
        notes=tuple(page.notes),
        parts=tuple(page.parts),
        signed_by=next((part.signed_by for part in page.parts if part.signed_by), ""),
    )


def _check_size(page: Page) -> None:
    if len(page.captions) > MOST_CUES:
        raise GlosError(f"There are {len(page.captions):,} cues: split them into parts of at most {MOST_CUES:,}.")
    lines = page.lines or [line for caption in page.captions for line in caption.lines]
    if sum(len(line.text) for line in lines) > MOST_CHARACTERS:
        raise GlosError(f"The text has over {MOST_CHARACTERS:,} characters: split it into parts.")


def _spoken_script(page: Page, typed: bool, for_clips: bool) -> Script:
    _check_size(page)
    lines = _spoken_lines(page, typed)
    shown = [(caption, list(group)) for caption, group in groupby(lines, lambda line: line.caption) if caption]
    cues = tuple(Cue.from_json(vars(_cue(caption, group))) for caption, group in shown)
    cue_of: dict[Caption | None, int] = {caption: index for index, (caption, _) in enumerate(shown)}
    if not typed:
        paragraphs = [paragraph for paragraph in paragraphs_of(lines, cue_of, not for_clips) if paragraph]
    elif cues:
        paragraphs = [
            (Utterance(" ".join(line.text for line in group), group[0].number, (index,), group[0].opens_passage),)
            for index, (_, group) in enumerate(shown)
        ]
    else:
        paragraphs = [(Utterance(line.text, line.number, opens_passage=line.opens_passage),) for line in lines]
    left_out = sorted(page.left_out, key=lambda piece: (piece.line or 0, piece.time or 0))
    return Script(tuple(paragraphs), cues=cues, left_out=tuple(left_out), notes=tuple(page.notes), row_ids=page.row_ids)


def _spoken_lines(page: Page, typed: bool) -> list[Line]:
    """The lines with only what is said. All else goes to `page.left_out`."""
    lines = page.lines or [line for caption in page.captions for line in _caption_lines(caption)]
    for line in lines:
        line.text = _WORD_IN_ANGLES.sub(r"(\1)", plain_characters(line, page.left_out))
    lines = with_turns(lines)
    if page.captions or not typed:
        for line in lines:
            line.text = without_sounds(line, page.left_out)
        take_labels(lines, page.left_out)
    for line in lines:
        if _BEGINS_WITH_ORNAMENT.match(line.text):  # a bullet, or a note that opens a song's line
            line.opens_block = line.is_item = True
        line.text = without_unspoken(line, page.left_out)
    lines = _lines_with_words(lines)
    _mark_silences(lines)
    return lines if typed else with_negated_items(lines)


def _mark_silences(lines: Sequence[Line]) -> None:
    """In subtitles, a line opens a passage if nobody has spoken for a while."""
    spoken_until = 0.0
    for before, line in pairwise(lines):
        if before.caption and line.caption:
            spoken_until = max(spoken_until, before.caption.end)
            line.opens_passage = line.caption.start - spoken_until >= LONG_SILENCE


def _caption_lines(caption: Caption) -> list[Line]:
    """Its lines, with a bracket that spans two of them on one."""
    lines: list[Line] = []
    for line in caption.lines:
        if lines and _OPEN_BRACKET.search(lines[-1].text[-200:]) and re.search(r"[)\]]", line.text):
            lines[-1].text += f" {line.text}"
        else:
            lines.append(replace(line, caption=caption))
    return lines


def _lines_with_words(lines: Sequence[Line]) -> list[Line]:
    """An emptied line hands its speaker and its break on to the next. A new speaker begins a turn."""
    kept: list[Line] = []
    speaker_waiting, break_waiting, speaking, blank_waiting = "", False, "", False
    for line in lines:
        blank_waiting |= line.opens_passage or (line.after_blank and not line.caption)
        line.opens_passage = blank_waiting
        speaker_waiting, break_waiting = line.speaker or speaker_waiting, line.opens_block or break_waiting
        if line.text.strip("-=_*#~|" + SOFT_HYPHEN + " "):
            line.speaker, line.opens_block = speaker_waiting, break_waiting or speaker_waiting not in ("", speaking)
            kept.append(line)
            speaker_waiting, break_waiting, speaking = "", False, line.speaker or speaking
            blank_waiting = False
        elif line.text:  # a rule
            break_waiting = True
    return kept


def _cue(caption: Caption, lines: Sequence[Line]) -> Cue:
    """Its text is one line, but for the breaks that matter: before a new turn, and within a hyphenated word."""
    text = lines[0].text
    for line in lines[1:]:
        if line.opens_block:
            text += f"\n- {line.text}"
        else:
            text += f"\n{line.text}" if text.endswith(("-", SOFT_HYPHEN)) else f" {line.text}"
    speakers = dict.fromkeys(line.speaker for line in lines if line.speaker)
    return Cue(
        text, caption.start, caption.end, ", ".join(speakers), mood=caption.mood, mood_strength=caption.mood_strength
    )
